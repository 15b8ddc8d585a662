"""The names of a study's series."""

from collections.abc import Sequence

from bvdesk.core.formatting import format_value
from bvdesk.datasets.base import DATASET_PREFIX
from bvdesk.engine.study.series import Series

MAX_SETTINGS_IN_NAME = 2


def name_series(all_series: Sequence[Series]) -> tuple[str, ...]:
    """Name each series by its label, or else by what sets it apart. Names that are still equal are numbered."""
    kinds = _name_by_kind(all_series)
    names: list[str] = []
    for series, kind in zip(all_series, kinds, strict=True):
        twins = [other for other, other_kind in zip(all_series, kinds, strict=True) if other_kind == kind]
        name = series.label or ", ".join([kind, *_distinctive_settings(series, twins)])
        numbered = name
        count = 1
        while numbered in names:
            count += 1
            numbered = f"{name} ({count})"
        names.append(numbered)
    return tuple(names)


def _name_by_kind(all_series: Sequence[Series]) -> list[str]:
    """Name each series by its learner, its dataset or both: whichever is not the same in all."""
    learners = [series.learner.describe() for series in all_series]
    datasets = [series.dataset.describe().removeprefix("the ") for series in all_series]
    if len(set(datasets)) == 1:
        return learners
    if len(set(learners)) == 1:
        return datasets
    return [f"{learner}, {dataset}" for learner, dataset in zip(learners, datasets, strict=True)]


def _distinctive_settings(series: Series, twins: Sequence[Series]) -> list[str]:
    """State the first few numeric settings in which a series differs from an unlabelled twin, as "degree = 3"."""
    others = [_fixed_settings(twin) for twin in twins if twin is not series and not twin.label]
    if not others:
        return []
    differing = [
        statement
        for name, statement in _fixed_settings(series).items()
        if any(other.get(name, statement) != statement for other in others)
    ]
    return differing[:MAX_SETTINGS_IN_NAME]


def _fixed_settings(series: Series) -> dict[str, str]:
    """State each numeric setting that the series does not sweep, by its name."""
    sweep = series.sweep
    varied = {each.parameter for each in (sweep, sweep.against, sweep.follow) if each} if sweep else set()
    statements = {}
    for prefix, settings in (("", series.learner), (DATASET_PREFIX, series.dataset)):
        for name, spec in settings.numeric_specs().items():
            if varied.isdisjoint({name, prefix + name}):
                value = settings.value_of(name)
                text = spec.zero if spec.zero and not value else format_value(value)
                statements[prefix + name] = f"{spec.short_title} = {text.removesuffix('.0')}"
    return statements

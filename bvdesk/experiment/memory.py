"""Refusing a study that would not fit in memory, with the setting to lower."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import psutil

from bvdesk.datasets.table import MOST_PARTS
from bvdesk.errors import SettingError
from bvdesk.experiment.moments import BATCHES
from bvdesk.experiment.study import Series, Study
from bvdesk.experiment.tally import KEPT_BYTES

TASKS_AHEAD = 2  # for each worker


def free_bytes() -> int:
    return psutil.virtual_memory().available


def check_memory(study: Study, workers: int) -> None:
    needed, free = bytes_needed(study, workers), free_bytes()
    if needed > free:
        key = min(_lighter(study), key=lambda pair: bytes_needed(pair[1], workers))[0]
        raise SettingError(
            key,
            f"lower it: this study would need about {needed / 1e9:,.1f} GB of memory, and {free / 1e9:.1f} GB is free.",
        )


def bytes_needed(study: Study, workers: int) -> float:
    """The running sums, the outcomes that wait to join them, and the workers' scratch space."""
    options, held, scratch, datasets = study.options, 0.0, 0.0, {}
    for series in study.series:
        for dataset, learner in series.steps:
            domain, points = dataset.domain, dataset.evaluation_size
            outputs = domain.classes if domain.classes > 2 else 1
            variants = len(rivals[1]) if (rivals := learner.candidates()) else 1
            cells = max(outputs, domain.classes) + 1
            if study.of_tables:
                held += variants * points * (100 + 2 * cells * (TASKS_AHEAD + MOST_PARTS * options.seeds) * workers)
            else:
                batches = min(BATCHES, options.replicates) * (outputs + 1 + 3 * (options.seeds > 1))
                held += 8 * variants * points * (batches + cells * (3 + (TASKS_AHEAD + 2 * options.seeds) * workers))
                scratch = max(scratch, 8 * points * 4 * BATCHES * cells / workers)
            held += 8 * variants * dataset.drawn_size * (2 + (TASKS_AHEAD + 2 * options.seeds) * workers)
            datasets[dataset] = 8 * points * domain.dimensions
            data = 24 * (domain.size + points) * domain.dimensions
            scratch = max(scratch, data + learner.scratch_bytes(domain))
    return KEPT_BYTES + held + sum(datasets.values()) + workers * scratch


def _lighter(study: Study) -> Iterator[tuple[str, Study]]:
    """The study with each of its sizes halved in turn."""
    yield "seeds", replace(study, options=study.options.changed("seeds", max(1, study.options.seeds // 2)))
    names = {name: spec for series in study.series for name, spec in series.sweepable.items() if spec.type is int}
    for name in (*names, "sweep.values"):
        with suppress(SettingError):
            lighter = replace(study, series=tuple(_halved(series, name) for series in study.series))
            bytes_needed(lighter, 1)  # raises if halving made a setting invalid
            owner = "dataset." if any(name in series.dataset.numeric_specs() for series in study.series) else "learner."
            swept = any(series.sweep and series.sweep.parameter == name for series in study.series)
            yield f"sweep.values ({name})" if swept else name if name == "sweep.values" else owner + name, lighter


def _halved(series: Series, name: str) -> Series:
    sweep = series.sweep
    if sweep and name == "sweep.values":
        return replace(series, sweep=replace(sweep, values=sweep.values[::-2][::-1], names=()))
    if sweep and name == sweep.parameter:
        return replace(series, sweep=replace(sweep, values=tuple(-(-value // 2) for value in sweep.values)))
    if name in series.dataset.numeric_specs():
        return replace(series, dataset=series.dataset.changed(name, series.dataset.value_of(name) // 2))
    if name in series.learner.numeric_specs():
        return replace(series, learner=series.learner.changed(name, series.learner.value_of(name) // 2))
    return series

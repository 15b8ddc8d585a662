"""How a series' learner and sweep keep up with a change to its other parts."""

from dataclasses import replace
from typing import Any

import numpy as np

from bvdesk.core.settings import Spec
from bvdesk.datasets import Dataset
from bvdesk.engine.study.series import OF_THE_DATASET, Series
from bvdesk.engine.study.sweep import Sweep
from bvdesk.learners import Learner, build_learner, learners_for

FACTORS = (0.25, 0.5, 1, 2, 4)  # of its present value, for a setting that proposes no values of its own


def on_dataset(series: Series, dataset: Dataset) -> Series:
    """On another kind of dataset, or one that the learner cannot take, the learner starts from its defaults there."""
    moved = replace(series, dataset=dataset)
    if dataset.kind == series.dataset.kind and _suits(series.learner, dataset):
        return with_sweep_following(series, moved)
    suitable = learners_for(dataset.domain)
    kind = series.learner.kind if series.learner.kind in suitable else next(iter(suitable))
    fresh = with_learner(replace(moved, sweep=None), kind)
    sweep = series.sweep
    if sweep and not sweep.proposed and sweep.parameter in fresh.sweepable:  # values that the user chose stay
        return replace(fresh, sweep=_fitted(sweep.mapping(), fresh, proposed=False))
    return fresh


def with_learner(series: Series, kind: str, **settings: object) -> Series:
    """A fresh learner with its usual sweep. A sweep of the dataset stays."""
    domain, sweep = series.dataset.domain, series.sweep
    fresh = replace(series, label="", learner=build_learner({"kind": kind, **settings}, domain))
    if sweep and sweep.parameter in series.sweepable and series.owner_of(sweep.parameter) == "dataset":
        setting = sweep.parameter.removeprefix(OF_THE_DATASET)
        name = OF_THE_DATASET + setting if fresh.owner_of(setting) == "learner" else setting
        return replace(
            fresh, sweep=_fitted(sweep.mapping() | {"parameter": name, "follow": None}, fresh, sweep.proposed)
        )
    parameter = next(iter(fresh.learner.proposed_sweeps(domain)), None)
    return replace(fresh, sweep=proposed_sweep(fresh, parameter) if parameter else None)


def with_main_sweep(series: Series) -> Series:
    """For a learner whose main setting has changed. A sweep that the user chose stays, if it still can."""
    sweep = series.sweep
    if sweep is None:
        return series
    is_usable = sweep.parameter in series.sweepable
    if is_usable and not (sweep.proposed and series.owner_of(sweep.parameter) == "learner"):
        return replace(series, sweep=_fitted(sweep.mapping(), series, sweep.proposed))
    parameter = next(iter(series.learner.proposed_sweeps(series.dataset.domain)), None)
    return replace(series, sweep=proposed_sweep(series, parameter) if parameter else None)


def with_sweep_following(before: Series, after: Series) -> Series:
    """Values that were only proposed follow a change: another distance wants other bandwidths."""
    sweep = before.sweep
    if not (sweep and sweep.proposed and sweep.parameter in before.sweepable and sweep.parameter in after.sweepable):
        return after
    untouched = sweep == proposed_sweep(before, sweep.parameter)
    return replace(after, sweep=proposed_sweep(after, sweep.parameter)) if untouched else after


def proposed_sweep(series: Series, parameter: str) -> Sweep:
    """Values worth trying for `parameter`. The second axis of the series' present sweep stays."""
    setting = parameter.removeprefix(OF_THE_DATASET)
    if series.owner_of(parameter) == "dataset":
        proposals, present = series.dataset.proposed_sweeps(), series.dataset.value_of(setting)
    else:
        proposals, present = series.learner.proposed_sweeps(series.dataset.domain), series.learner.value_of(setting)
    values = proposals[setting] if setting in proposals else _around(present, series.sweepable[parameter])
    second_axis = series.sweep.against.mapping() if series.sweep and series.sweep.against else None
    return _fitted({"parameter": parameter, "values": values, "against": second_axis}, series, proposed=True)


def _around(present: float | None, spec: Spec) -> Any:
    values = np.multiply(present or 4, FACTORS).clip(spec.minimum, spec.maximum or np.inf)
    return values.round() if spec.type is int else values


def _fitted(settings: dict[str, Any], series: Series, proposed: bool) -> Sweep:
    """A setting that follows the swept one, or is swept against it, stays only if it is another one of this series."""
    others = set(series.sweepable) - {settings["parameter"]}
    kept = dict(settings)
    for part in ("follow", "against"):
        if not kept.get(part) or kept[part]["parameter"] not in others:
            kept.pop(part, None)
    return replace(Sweep.parse(kept), proposed=proposed)


def _suits(learner: Learner, dataset: Dataset) -> bool:
    """A wrapped learner must suit it too."""
    inside = getattr(learner, "learner", None)
    return learner.suits(dataset.domain) and (inside is None or _suits(inside, dataset))

"""How many workers fit in memory. A study that would not fit is refused, with the setting to lower."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from bvdesk.core.errors import SettingError
from bvdesk.datasets.base import DATASET_PREFIX
from bvdesk.engine.evaluation.planning import KEPT_BYTES, evaluation_class
from bvdesk.engine.execution.machine import free_bytes
from bvdesk.engine.study.series import Series
from bvdesk.engine.study.study import Study
from bvdesk.engine.study.sweep import Sweep

TASKS_AHEAD = 2  # for each worker: how many may be started and not yet accumulated
NUMBER_BYTES = 8
COPIES_IN_A_FIT = 3  # of its inputs and queries
PROCESS_BYTES = 180_000_000  # of Python, libraries and kernels in a worker process: 140 to 177 MB, measured on Linux


@dataclass(frozen=True)
class Processes:
    """A statement that each worker is a process on this computer, and not a thread."""

    started: int = 0  # these hold their memory already


def workers_that_fit(study: Study, max_workers: int, processes: Processes | None = None) -> int:
    """Return how many workers there is memory for, and at least one."""
    needed_by = partial(bytes_needed, study, processes=processes)
    return max(1, bisect_right(range(1, max_workers + 1), float(free_bytes()), key=needed_by))


def check_memory(study: Study, workers: int, processes: Processes | None = None) -> None:
    """Raise SettingError if the run would not fit, naming the setting whose lowering helps most."""
    needed = bytes_needed(study, workers, processes)
    free = free_bytes()
    if needed <= free:
        return
    if bytes_needed(study, 1, processes) <= free:
        key = "workers"
    else:
        needed_if_halved = {key: bytes_needed(lighter, workers, processes) for key, lighter in _lighter_studies(study)}
        key = min(needed_if_halved, key=needed_if_halved.__getitem__)
    raise SettingError(
        key,
        f"lower it: this study would need about {needed / 1e9:,.2f} GB of memory, and {free / 1e9:.2f} GB is free.",
    )


def bytes_needed(study: Study, workers: int, processes: Processes | None = None) -> float:
    """Add up the running sums, the outcomes that wait to join them, the workers' scratch space, and their processes."""
    resident = 0.0
    scratch = 0.0  # of each worker
    bytes_by_dataset = {}
    for case in (case for series in study.series for case in series.cases):
        dataset = case.dataset
        domain = dataset.domain
        footprint = evaluation_class(dataset).footprint(dataset, study.options, TASKS_AHEAD * workers, workers)
        candidates = case.learner.candidates()
        n_variants = len(candidates[1]) if candidates else 1
        resident += n_variants * footprint.resident
        point_bytes = NUMBER_BYTES * domain.dimensions
        bytes_by_dataset[dataset] = dataset.evaluation_size * point_bytes
        fit_bytes = COPIES_IN_A_FIT * (domain.size + dataset.evaluation_size) * point_bytes
        scratch = max(scratch, footprint.scratch / workers, fit_bytes + case.learner.scratch_bytes(domain))
    data_bytes = sum(bytes_by_dataset.values())
    needed = KEPT_BYTES + resident + data_bytes + workers * scratch
    if processes:  # each has its own copy of the data
        needed += workers * data_bytes + max(0, workers - processes.started) * PROCESS_BYTES
    return needed


def _lighter_studies(study: Study) -> Iterator[tuple[str, Study]]:
    """Yield the study with each of its sizes halved in turn, after that size's key."""
    yield "seeds", replace(study, options=study.options.changed("seeds", max(1, study.options.seeds // 2)))
    sizes = {name: series for series in study.series for name, spec in series.sweepable.items() if spec.type is int}
    halvings: dict[str, Callable[[Series], Series]] = {
        _setting_key(series, name): partial(_halve_setting, name=name) for name, series in sizes.items()
    }
    halvings["sweep.values"] = _drop_every_other_value
    for key, halve in halvings.items():
        with suppress(SettingError):
            lighter = replace(study, series=tuple(map(halve, study.series)))
            bytes_needed(lighter, 1)  # raises if halving made a setting invalid
            yield key, lighter


def _setting_key(series: Series, name: str) -> str:
    swept = [f"{axis.key}.values ({name})" for axis in series.axes if axis.sweep.parameter == name]
    return swept[0] if swept else f"{series.owner_of(name)}.{name.removeprefix(DATASET_PREFIX)}"


def _halve_setting(series: Series, name: str) -> Series:
    if name not in series.sweepable:
        return series
    if series.sweep and any(axis.sweep.parameter == name for axis in series.axes):
        return replace(series, sweep=_halve_values(series.sweep, name))
    if series.owner_of(name) == "learner":
        return replace(series, learner=series.learner.changed(name, series.learner.value_of(name) // 2))
    name = name.removeprefix(DATASET_PREFIX)
    return replace(series, dataset=series.dataset.changed(name, series.dataset.value_of(name) // 2))


def _halve_values(sweep: Sweep, name: str) -> Sweep:
    if sweep.against and sweep.parameter != name:
        return replace(sweep, against=_halve_values(sweep.against, name))
    return replace(sweep, values=tuple(math.ceil(value / 2) for value in sweep.values))


def _drop_every_other_value(series: Series) -> Series:
    if series.sweep is None:
        return series
    from_the_last = series.sweep.values[::-2]
    return replace(series, sweep=replace(series.sweep, values=from_the_last[::-1], names=()))

"""How many workers fit in memory. A study that would not fit is refused, with the setting to lower."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from bvdesk.core.errors import SettingError
from bvdesk.engine.evaluation.planning import KEPT_BYTES, evaluation_for
from bvdesk.engine.execution.machine import free_bytes
from bvdesk.engine.study.series import OF_THE_DATASET, Series
from bvdesk.engine.study.study import Study
from bvdesk.engine.study.sweep import Sweep

TASKS_AHEAD = 2  # for each worker
PROCESS_BYTES = 180_000_000  # of Python, libraries and kernels in a worker process: 140 to 177 MB, measured on Linux


@dataclass(frozen=True)
class Processes:
    """Says that each worker is a process on this computer, and not a thread."""

    started: int = 0  # these hold their memory already


def workers_that_fit(study: Study, most: int, processes: Processes | None = None) -> int:
    """As many as there is memory for, and at least one."""
    free = float(free_bytes())
    fitting = bisect_right(range(1, most + 1), free, key=lambda workers: bytes_needed(study, workers, processes))
    return max(1, fitting)


def check_memory(study: Study, workers: int, processes: Processes | None = None) -> None:
    needed, free = bytes_needed(study, workers, processes), free_bytes()
    if needed <= free:
        return
    if bytes_needed(study, 1, processes) <= free:
        key = "workers"
    else:
        key = min(_lighter(study), key=lambda pair: bytes_needed(pair[1], workers, processes))[0]
    raise SettingError(
        key,
        f"lower it: this study would need about {needed / 1e9:,.2f} GB of memory, and {free / 1e9:.2f} GB is free.",
    )


def bytes_needed(study: Study, workers: int, processes: Processes | None = None) -> float:
    """The running sums, the outcomes that wait to join them, the workers' scratch space, and their processes."""
    held, scratch, datasets = 0.0, 0.0, {}
    for case in (case for series in study.series for case in series.cases):
        dataset, domain, points = case.dataset, case.dataset.domain, case.dataset.evaluation_size
        footprint = evaluation_for(dataset).footprint(dataset, study.options, TASKS_AHEAD * workers, workers)
        _, candidates = case.learner.candidates() or ("", [0])
        held += len(candidates) * footprint.held
        datasets[dataset] = 8 * points * domain.dimensions
        fitting = 24 * (domain.size + points) * domain.dimensions + case.learner.scratch_bytes(domain)
        scratch = max(scratch, footprint.scratch / workers, fitting)
    data_bytes = sum(datasets.values())
    needed = KEPT_BYTES + held + data_bytes + workers * scratch
    if processes:  # each has its own copy of the data
        needed += workers * data_bytes + max(0, workers - processes.started) * PROCESS_BYTES
    return needed


def _lighter(study: Study) -> Iterator[tuple[str, Study]]:
    """The study with each of its sizes halved in turn, under that size's key."""
    yield "seeds", replace(study, options=study.options.changed("seeds", max(1, study.options.seeds // 2)))
    counts = {name: each for each in study.series for name, spec in each.sweepable.items() if spec.type is int}
    ways = {_key_of(series, name): partial(_halved, name=name) for name, series in counts.items()}
    for key, halve in (ways | {"sweep.values": partial(_with_fewer_values)}).items():
        with suppress(SettingError):
            lighter = replace(study, series=tuple(map(halve, study.series)))
            bytes_needed(lighter, 1)  # raises if halving made a setting invalid
            yield key, lighter


def _key_of(series: Series, name: str) -> str:
    swept = [f"{axis.key}.values ({name})" for axis in series.axes if axis.sweep.parameter == name]
    return swept[0] if swept else f"{series.owner_of(name)}.{name.removeprefix(OF_THE_DATASET)}"


def _halved(series: Series, name: str) -> Series:
    if name not in series.sweepable:
        return series
    if series.sweep and any(axis.sweep.parameter == name for axis in series.axes):
        return replace(series, sweep=_with_values_halved(series.sweep, name))
    if series.owner_of(name) == "learner":
        return replace(series, learner=series.learner.changed(name, series.learner.value_of(name) // 2))
    name = name.removeprefix(OF_THE_DATASET)
    return replace(series, dataset=series.dataset.changed(name, series.dataset.value_of(name) // 2))


def _with_values_halved(sweep: Sweep, name: str) -> Sweep:
    if sweep.against and sweep.parameter != name:
        return replace(sweep, against=_with_values_halved(sweep.against, name))
    return replace(sweep, values=tuple(math.ceil(value / 2) for value in sweep.values))


def _with_fewer_values(series: Series) -> Series:
    sweep = series.sweep
    return replace(series, sweep=replace(sweep, values=sweep.values[::-2][::-1], names=())) if sweep else series

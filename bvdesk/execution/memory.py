"""How many workers fit in memory. A study that would not fit is refused, with the setting to lower."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from bvdesk.core.errors import SettingError
from bvdesk.data.tables.dataset import MOST_PARTS
from bvdesk.decomposition.moments import BATCHES
from bvdesk.evaluation.known_truth.tally import KEPT_BYTES
from bvdesk.execution.machine import free_bytes
from bvdesk.study.study import Series, Study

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
    data_bytes = sum(datasets.values())
    needed = KEPT_BYTES + held + data_bytes + workers * scratch
    if processes:  # each has its own copy of the data
        needed += workers * data_bytes + max(0, workers - processes.started) * PROCESS_BYTES
    return needed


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

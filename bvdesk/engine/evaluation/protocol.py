"""What an evaluation provides, so that a study can be run.

An evaluation lists the work on one dataset as tasks. A task is a pure function of its replicates' indices, which also
give its seeds, so it does not matter who runs it, or when. An accumulator receives the outcomes, replicate by
replicate, and makes steps of them. All that happens in between belongs to `bvdesk.engine.execution`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from bvdesk.datasets import Dataset
from bvdesk.engine.results.result import Result
from bvdesk.engine.results.step import BestSetting, Step
from bvdesk.engine.study.options import Options
from bvdesk.engine.study.study import Study
from bvdesk.learners import Learner

DatasetT = TypeVar("DatasetT", bound=Dataset)
Outcome = TypeVar("Outcome")
Outcome_contra = TypeVar("Outcome_contra", contravariant=True)

KEPT_FITS = 30  # the first replicates, at most, whose fits and training sets charts show


@dataclass(frozen=True)
class PlannedStep:
    """One step of the result, and the variants that compete for it. Usually there is only one."""

    series: int
    case: int
    candidates: range  # indices into the evaluation's variants
    setting: str | None  # in which they differ

    def best_setting(self, winner: Learner) -> BestSetting | None:
        return BestSetting(self.setting, winner.value_of(self.setting)) if self.setting else None


@dataclass(frozen=True)
class Phase:
    """A stretch of replicates. A run may begin with a short pilot phase, which shows what the rest can do without."""

    replicates: range
    skipped: frozenset[int] = frozenset()  # the indices of variants that are no longer fitted
    batch_size: int = 1  # how many replicates to take at a time; at most the evaluation's `max_batch_size`


class Task(NamedTuple):
    """A small description of work, which `Evaluation.run` carries out."""

    replicates: range  # to which it contributes
    part: int = 0  # tells it from the evaluation's other tasks on these replicates
    skipped: frozenset[int] = frozenset()  # as in its phase


@dataclass(frozen=True)
class Footprint:
    """The bytes that one variant needs."""

    resident: float  # for the whole run: its sums, and its outcomes while they wait to be accumulated
    scratch: float = 0  # for a moment, while a step is made


class ParallelMap(Protocol):
    """The run's workers, as a follow-up may use them."""

    def __call__(self, function: Callable[[Any], Any], tasks: Sequence[Any], text: str, share: float) -> list[Any]:
        """Apply a function that cannot be interrupted to each task. `text` and `share` are for the progress bar."""


class Accumulator(Protocol[Outcome_contra]):
    """The running sums of one evaluation."""

    def add(self, outcome: Outcome_contra) -> None:
        """Take in one outcome. They come in the order of their replicates."""

    def next_phase(self, steps: Sequence[PlannedStep], remaining: range) -> Phase:
        """Decide, after the pilot phase, what is still worth doing of the `remaining` replicates."""

    def further_tasks(self) -> list[Task]:
        """List tasks that the replicates have shown the need of. It is asked again after their outcomes, until it has none."""

    def step(self, planned: PlannedStep) -> Step:
        """Make a step of the replicates so far. Later outcomes do not change it."""


@dataclass(frozen=True)
class Evaluation(ABC, Generic[DatasetT, Outcome]):
    """The evaluation of all the learners that train on one dataset, and so share its training sets. It can be pickled."""

    unit: ClassVar[str]  # what progress calls its replicates

    dataset: DatasetT
    variants: tuple[Learner, ...]
    steps: tuple[PlannedStep, ...]
    options: Options

    # The method.

    @abstractmethod
    def tasks(self, phase: Phase) -> Iterator[Task]:
        """List the tasks whose first replicate lies in the phase, ordered by that replicate and then by their part."""

    @abstractmethod
    def run(self, task: Task) -> Mapping[int, Outcome]:
        """Carry out a task, and return its outcomes by replicate. That of a whole batch goes under its first."""

    @abstractmethod
    def accumulator(self, n_kept: int) -> Accumulator[Outcome]:
        """Make an empty accumulator, which may keep the fits of the first `n_kept` replicates for charts."""

    @property
    @abstractmethod
    def pilot_replicates(self) -> int:
        """The length of the pilot phase; 0 if it would show nothing."""

    @property
    def max_replicates(self) -> int:
        return self.options.replicates

    def preparations(self) -> list[Callable[[], None]]:
        """List the work that all replicates share, and that must come first."""
        return []

    @classmethod
    def check_study(cls, study: Study) -> None:
        """Raise InputError, before a run, if this way of evaluating would misjudge the study's learners."""
        return

    @classmethod
    def follow_up(cls, result: Result, parallel_map: ParallelMap) -> object | None:
        """Do any work that can be chosen only once the study's replicates are all done."""
        return None

    # Its costs. These decide where and how tasks run, and change no number.

    @classmethod
    @abstractmethod
    def footprint(cls, dataset: DatasetT, options: Options, n_waiting: int, n_workers: int) -> Footprint:
        """Estimate the memory before any data are drawn. At most `n_waiting` outcomes wait to be accumulated."""

    @classmethod
    def needs_process(cls, learners: Iterable[Learner]) -> bool:
        """Tell whether Stop can end a task only by ending its process."""
        return not all(learner.interruptible for learner in learners)

    @property
    def max_batch_size(self) -> int:
        """How many replicates it may take at a time. That never depends on the workers."""
        return 1

    @property
    def kept_fit_bytes(self) -> int:
        """The memory that one replicate's fits take, if they are kept."""
        return 0


AnyEvaluation = Evaluation[Any, Any]


def sampling_seed(options: Options, replicate: int) -> np.random.SeedSequence:
    """Return the seed that draws a replicate's training data."""
    return np.random.SeedSequence(options.seed, spawn_key=(replicate, 0))


def fitting_seed(options: Options, replicate: int, *fit_key: int) -> np.random.SeedSequence:
    """Return the seed of a learner's own randomness. `fit_key` tells a replicate's fits apart."""
    return np.random.SeedSequence(options.seed, spawn_key=(replicate, 1, *fit_key))

"""What running a study needs to know about judging learners.

An evaluation cuts the work on one dataset into tasks. A task is a pure function of its replicates' numbers, which also
give its seeds, so it does not matter who runs it, or when. An accumulator folds the outcomes, in order, into steps.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Protocol, TypeVar

import numpy as np

from bvdesk.datasets import Dataset
from bvdesk.engine.evaluation.conditions import task_conditions
from bvdesk.engine.results.result import Result
from bvdesk.engine.results.step import BestSetting, Step
from bvdesk.engine.study.options import Options
from bvdesk.learners import Learner

D = TypeVar("D", bound=Dataset)
Work = TypeVar("Work")
Outcome = TypeVar("Outcome")
Folded = TypeVar("Folded", contravariant=True)


@dataclass(frozen=True)
class Slot:
    """One step of the result, and the variants that compete for it. Usually there is only one."""

    series: int
    case: int
    variants: range
    setting: str | None  # in which they differ

    def best_setting(self, winner: Learner) -> BestSetting | None:
        return BestSetting(self.setting, winner.value_of(self.setting)) if self.setting else None


@dataclass(frozen=True)
class RunStage:
    """A stretch of one evaluation's work. A run may have a short first stage, which shows what the second can do without."""

    replicates: range
    beaten: frozenset[int] = frozenset()  # the places of variants that are no longer fitted


@dataclass(frozen=True)
class Footprint:
    """The bytes that one variant needs."""

    held: float  # for the whole run: its sums, and its outcomes while they wait to be folded
    scratch: float = 0  # for a moment, while a step is made


class ParallelMap(Protocol):
    def __call__(self, function: Callable[[Any], Any], tasks: Sequence[Any], text: str, share: float) -> list[Any]:
        """The outcomes of tasks that cannot be interrupted, done by the run's workers. The rest is for the progress bar."""


class Accumulator(Protocol[Folded]):
    def add(self, outcome: Folded) -> None:
        """Outcomes come in the order of their tasks."""

    def reach(self, replicates: int) -> None:
        """So many are complete. What was done ahead for later ones waits, so a stopped run equals a shorter one."""

    def next_stage(self, slots: Sequence[Slot], remaining: range) -> RunStage:
        """What is still worth doing of the `remaining` replicates, after the first stage."""

    def step(self, slot: Slot) -> Step:
        """As it stands. Later outcomes do not change it."""


@dataclass(frozen=True)
class Evaluation(ABC, Generic[D, Work, Outcome]):
    """Of all the learners that train on one dataset, and so share its training sets. It can be pickled."""

    unit: ClassVar[str]  # what progress calls its replicates

    dataset: D
    variants: tuple[Learner, ...]
    slots: tuple[Slot, ...]
    options: Options

    @classmethod
    @abstractmethod
    def footprint(cls, dataset: D, options: Options, waiting: int, workers: int) -> Footprint:
        """Known before any data are drawn. At most `waiting` outcomes wait to be folded."""

    @classmethod
    def needs_process_for(cls, learners: Iterable[Learner]) -> bool:
        """Whether Stop can end a task only by ending its process."""
        return not all(learner.interruptible for learner in learners)

    @classmethod
    def is_faster_in_processes(cls, dataset: D) -> bool:
        """Whether its fits are mostly Python, so that threads would only take turns at them."""
        return False

    @property
    def needs_process(self) -> bool:
        return self.needs_process_for(self.variants)

    @property
    def kept_fit_bytes(self) -> int:
        """What keeping one replicate's fits would take."""
        return 0

    @classmethod
    def follow_up(cls, result: Result, spread: ParallelMap) -> object | None:
        """Work that can be chosen only once the study's replicates are all done."""
        return None

    def pending(self) -> list[Callable[[], None]]:
        """Work that all replicates share, and that must come first."""
        return []

    @classmethod
    def batch_for(cls, dataset: D, variants: Sequence[Learner]) -> int:
        """How many replicates a task may take. It never depends on the workers."""
        return 1

    @property
    @abstractmethod
    def first_stage(self) -> int:
        """How many replicates that has; 0 if it would show nothing."""

    @property
    def most_replicates(self) -> int:
        return self.options.replicates

    @abstractmethod
    def tasks_in(self, replicates: range, stage: RunStage) -> Sequence[Work]:
        """Those that are set going with this batch of the stage's replicates."""

    @abstractmethod
    def run(self, work: Work, /) -> Outcome: ...

    @abstractmethod
    def accumulator(self, keep: int) -> Accumulator[Outcome]:
        """An empty one, which may keep the fits of `keep` replicates."""

    def seed(self, replicate: int, *use: int) -> np.random.SeedSequence:
        return seed_of(self.options, replicate, *use)


def seed_of(options: Options, replicate: int, *use: int) -> np.random.SeedSequence:
    return np.random.SeedSequence(options.seed, spawn_key=(replicate, *use))


AnyEvaluation = Evaluation[Any, Any, Any]


@dataclass(frozen=True)
class TaskId:
    evaluation: int  # its number in the study's plan
    work: Any  # as that evaluation describes it
    done: int  # how many replicates are complete, once this task and those before it are
    is_last: bool  # of its batch


def tasks_of(evaluations: Sequence[AnyEvaluation], stages: Sequence[RunStage]) -> Iterator[TaskId]:
    """Batch by batch, so that a run can be shown, or stopped, after any of them. The stages have the same replicates."""
    batch, stretch = min(each.batch_for(each.dataset, each.variants) for each in evaluations), stages[0].replicates
    for start in stretch[::batch]:
        replicates = range(start, min(start + batch, stretch.stop))
        tasks = [(n, work) for n, each in enumerate(evaluations) for work in each.tasks_in(replicates, stages[n])]
        for count, (number, work) in enumerate(tasks, 1):
            is_last = count == len(tasks)
            yield TaskId(number, work, replicates.stop if is_last else start, is_last)


def run_task(evaluations: Sequence[AnyEvaluation], task: TaskId) -> Any:
    with task_conditions():
        return evaluations[task.evaluation].run(task.work)

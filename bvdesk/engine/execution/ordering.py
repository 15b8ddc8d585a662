"""The order in which tasks start, and the order in which their outcomes reach the accumulators."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from bvdesk.engine.evaluation.conditions import task_conditions
from bvdesk.engine.evaluation.protocol import AnyEvaluation, Phase, Task


class StudyTask(NamedTuple):
    """A task, with the index of its evaluation in the study's plan."""

    evaluation: int
    task: Task


def run_task(evaluations: Sequence[AnyEvaluation], study_task: StudyTask) -> Mapping[int, Any]:
    """Carry out a task, in whatever thread or process."""
    with task_conditions():
        return evaluations[study_task.evaluation].run(study_task.task)


def order_tasks(evaluations: Sequence[AnyEvaluation], phases: Sequence[Phase]) -> Iterator[StudyTask]:
    """List the tasks of every evaluation in the order in which they start. The phases have the same replicates.

    Tasks go replicate by replicate, so that a run can be shown, or stopped, after any of them. But a task that spans
    several replicates is long, and at the end of a phase it would leave the other workers idle. So it starts early: as
    soon as its predecessor's first replicate is complete. The tasks may be too many to hold, so they are merged lazily.
    """
    phase_start = phases[0].replicates.start

    def starting_turn(study_task: StudyTask) -> tuple[int, int, int]:
        evaluation, task = study_task
        head_start = len(task.replicates) - 1
        return max(phase_start, task.replicates.start - head_start), evaluation, task.part

    def list_tasks(index: int, are_long: bool) -> Iterator[StudyTask]:
        for task in evaluations[index].tasks(phases[index]):
            if (len(task.replicates) > 1) == are_long:
                yield StudyTask(index, task)

    # An evaluation's long tasks are already in order among themselves, and so are its short ones.
    queues = [list_tasks(index, are_long) for index in range(len(evaluations)) for are_long in (True, False)]
    return heapq.merge(*queues, key=starting_turn)


class OutcomeBuffer:
    """Passes outcomes on in the order of their replicates, and holds back those that were made ahead of their turn.

    Whenever `n_complete` has just grown, exactly that many replicates have been passed on. So a stopped run equals a
    shorter one. A task may reach beyond its phase; those outcomes wait for the next phase, if there is one.
    """

    def __init__(self, receiver: Callable[[int, Any], None]) -> None:
        """Pass the outcomes on to `receiver`, each after the index of its evaluation."""
        self.n_complete = 0
        self._receiver = receiver
        self._phase_end = 0
        self._n_unfinished: Counter[int] = Counter()  # tasks, by their first replicate
        self._waiting: dict[int, list[tuple[int, Any]]] = defaultdict(list)  # by replicate

    def begin_phase(self, evaluations: Sequence[AnyEvaluation], phases: Sequence[Phase]) -> int:
        """Note which tasks are to come, and return their number."""
        self._phase_end = phases[0].replicates.stop
        for evaluation, phase in zip(evaluations, phases, strict=True):
            self._n_unfinished.update(task.replicates.start for task in evaluation.tasks(phase))
        self._advance()
        return self._n_unfinished.total()

    def add(self, study_task: StudyTask, outcomes: Mapping[int, Any]) -> None:
        for replicate, outcome in outcomes.items():
            self._waiting[replicate].append((study_task.evaluation, outcome))
        self._n_unfinished[study_task.task.replicates.start] -= 1
        self._pass_on(self.n_complete)  # the replicate in progress; in one burst at its end, the workers would run dry
        self._advance()

    def _advance(self) -> None:
        while self.n_complete < self._phase_end and not self._n_unfinished[self.n_complete]:
            self._pass_on(self.n_complete)
            self.n_complete += 1

    def _pass_on(self, replicate: int) -> None:
        for evaluation, outcome in self._waiting.pop(replicate, ()):
            self._receiver(evaluation, outcome)

"""The order of tasks and of outcomes, on evaluations that do no statistics."""

from bvdesk.engine.evaluation.protocol import Phase, Task
from bvdesk.engine.execution.ordering import OutcomeBuffer, order_tasks


class Listing:
    """An evaluation whose parts take so many replicates at a time."""

    def __init__(self, *lengths):
        self.lengths = lengths

    def tasks(self, phase):
        for start in phase.replicates:
            for part, length in enumerate(self.lengths):
                if start % length == 0:
                    yield Task(range(start, start + length), part)


def test_a_long_task_starts_once_its_predecessors_first_replicate_is_complete():
    tasks = [task for _, task in order_tasks([Listing(3, 1)], [Phase(range(6))])]
    assert [(task.part, task.replicates.start) for task in tasks] == [
        (0, 0), (1, 0), (0, 3), (1, 1), (1, 2), (1, 3), (1, 4), (1, 5)
    ]  # fmt: skip


def test_exactly_the_complete_replicates_are_passed_on_also_across_phases():
    evaluations = [Listing(5, 1), Listing(1)]
    received = []
    buffer = OutcomeBuffer(lambda _, replicate: received.append(replicate))
    for replicates in (range(7), range(7, 12)):
        phases = [Phase(replicates)] * 2
        n_tasks = buffer.begin_phase(evaluations, phases)
        tasks = list(order_tasks(evaluations, phases))
        assert len(tasks) == n_tasks
        for study_task in tasks:
            n_before = buffer.n_complete
            buffer.add(study_task, {replicate: replicate for replicate in study_task.task.replicates})
            if buffer.n_complete > n_before:
                assert received == sorted(3 * list(range(buffer.n_complete)))
        assert buffer.n_complete == replicates.stop

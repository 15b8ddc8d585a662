"""The evaluation of a table, as the engine sees it. `bvdesk.diagnosis.rounds` describes the method."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from bvdesk.diagnosis.pretrained import check_starts_afresh
from bvdesk.diagnosis.records import Trials
from bvdesk.diagnosis.remedies.selection import try_remedies
from bvdesk.diagnosis.rounds.accumulator import RoundAccumulator
from bvdesk.diagnosis.rounds.fitting import RoundOutcome, run_rounds
from bvdesk.diagnosis.rounds.plans import FitPlan, count_pilot_rounds, plan_fits
from bvdesk.diagnosis.table import MAX_TRAINING_SETS, Table
from bvdesk.engine.evaluation.protocol import Evaluation, Footprint, ParallelMap, Phase, Task
from bvdesk.engine.results.result import Result
from bvdesk.engine.study.options import Options
from bvdesk.learners import Learner

# The largest table of which each worker process gets a copy.
MAX_COPIED_ROWS = 30_000
MAX_COPIED_CELLS = 2_000_000

# The memory for each row of the table and each variant, which is a learner at one value of the sweep.
SUM_BYTES = 108
OUTCOME_BYTES = 6  # for each number that an outcome holds of a test row


@dataclass(frozen=True)
class HeldOutEvaluation(Evaluation[Table, RoundOutcome]):
    """The evaluation of models on rows that they did not train on.

    One replicate is one round. `Task.part` is an index into `plans`.
    """

    unit: ClassVar[str] = "rounds"

    @cached_property
    def plans(self) -> tuple[FitPlan, ...]:
        return plan_fits(self.dataset, self.variants)

    def tasks(self, phase: Phase) -> Iterator[Task]:
        for round_index in phase.replicates:
            for part, plan in enumerate(self.plans):
                if plan.has_new_fits_in(round_index):
                    yield Task(range(round_index, round_index + plan.rounds_per_fit), part)

    def run(self, task: Task) -> dict[int, RoundOutcome]:
        outcomes = run_rounds(self.dataset, self.plans[task.part], task.replicates.start, self.options)
        return dict(zip(task.replicates, outcomes, strict=True))

    def accumulator(self, n_kept: int) -> RoundAccumulator:
        return RoundAccumulator(self.dataset, self.variants, self.options)

    @property
    def pilot_replicates(self) -> int:
        return count_pilot_rounds(self.dataset) if self.options.stop_early else 0

    @property
    def max_replicates(self) -> int:
        # With early stopping, `options.replicates` is ignored: it may have been set for other training sets.
        return self.dataset.default_replicates if self.options.stop_early else self.options.replicates

    @classmethod
    def check_learner(cls, dataset: Table, learner: Learner) -> None:
        check_starts_afresh(learner, dataset)

    @classmethod
    def follow_up(cls, result: Result, parallel_map: ParallelMap) -> Trials | None:
        return try_remedies(result, parallel_map)

    # Its costs.

    @classmethod
    def footprint(cls, dataset: Table, options: Options, n_waiting: int, n_workers: int) -> Footprint:
        numbers_per_row = max(1, dataset.domain.classes) + 2  # the predictions, the loss and the variance
        n_outcomes = n_waiting + MAX_TRAINING_SETS * options.seeds * n_workers
        return Footprint(dataset.evaluation_size * (SUM_BYTES + OUTCOME_BYTES * numbers_per_row * n_outcomes))

    @classmethod
    def needs_process(cls, learners: Iterable[Learner]) -> bool:
        return True  # the reference models are scikit-learn's

    @classmethod
    def is_faster_in_processes(cls, dataset: Table) -> bool:
        return len(dataset.frame) <= MAX_COPIED_ROWS and dataset.frame.inputs.size <= MAX_COPIED_CELLS

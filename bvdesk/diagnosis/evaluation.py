"""The evaluation of a table, as the engine sees it. `bvdesk.diagnosis.rounds` describes the method."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

from bvdesk.core.errors import SettingError
from bvdesk.diagnosis.pretrained import check_starts_afresh, count_probe_fits
from bvdesk.diagnosis.records import Trials
from bvdesk.diagnosis.remedies.selection import try_remedies
from bvdesk.diagnosis.rounds.accumulator import RoundAccumulator
from bvdesk.diagnosis.rounds.fitting import RoundOutcome, RoundRunner
from bvdesk.diagnosis.rounds.measurements import Measurements
from bvdesk.diagnosis.rounds.metrics import Scoring
from bvdesk.diagnosis.rounds.plans import FitPlan, count_pilot_rounds
from bvdesk.diagnosis.rounds.schedule import schedule_fits
from bvdesk.diagnosis.study_tables import tables_of
from bvdesk.diagnosis.table import MAX_TRAINING_SETS, Table
from bvdesk.engine.evaluation.planning import plan_evaluations
from bvdesk.engine.evaluation.protocol import Evaluation, Footprint, ParallelMap, Phase, Task
from bvdesk.engine.results.result import Result
from bvdesk.engine.study.options import Options
from bvdesk.engine.study.study import Study
from bvdesk.learners import Learner
from bvdesk.learners.families import group_into_families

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
        return self._schedule_fits()

    @cached_property
    def runner(self) -> RoundRunner:
        return RoundRunner(self.dataset, self.options, Scoring.of(self.dataset, self.variants, self.options))

    @property
    def _n_probe_fits(self) -> int:
        """The most fits that `check_study` has made, of the first variant of each series."""
        first_variants = [self.variants[step.candidates.start] for step in self.steps if step.case == 0]
        return sum(count_probe_fits(variant, self.dataset) for variant in first_variants)

    def _schedule_fits(self) -> tuple[FitPlan, ...]:
        return schedule_fits(self.dataset, self.variants, self.options, self._n_probe_fits)

    def tasks(self, phase: Phase) -> Iterator[Task]:
        for round_index in phase.replicates:
            for part, plan in enumerate(self.plans):
                if plan.has_new_fits_in(round_index):
                    yield Task(range(round_index, round_index + plan.rounds_per_fit), part)

    def run(self, task: Task) -> dict[int, RoundOutcome]:
        plan = self.plans[task.part]
        if task.skipped:
            kept = [None if index in task.skipped else variant for index, variant in enumerate(self.variants)]
            plan = replace(plan, families=tuple(group_into_families(kept)))
        outcomes = self.runner.run(plan, task.part, task.replicates.start)
        return dict(zip(task.replicates, outcomes, strict=True))

    def accumulator(self, n_kept: int) -> RoundAccumulator:
        measurements = Measurements(self.dataset, self.plans, self.runner.scoring, len(self.variants))
        budget = (self.dataset.max_fits or math.inf) - self._n_probe_fits
        return RoundAccumulator(measurements, self.variants, self.options, budget)

    @property
    def pilot_replicates(self) -> int:
        may_stop_early = self.options.stop_early and not self.dataset.has_fixed_fits
        return min(count_pilot_rounds(self.dataset), self.max_replicates) if may_stop_early else 0

    @property
    def max_replicates(self) -> int:
        # With early stopping, `options.replicates` is ignored: it may have been set for other training sets.
        wanted = self.dataset.default_replicates if self.options.stop_early else self.options.replicates
        return min(wanted, max(plan.n_rounds for plan in self.plans))

    @classmethod
    def check_study(cls, study: Study) -> None:
        tables = {case.dataset for series in study.series for case in series.cases if isinstance(case.dataset, Table)}
        if len(tables) > 1 and any(table.max_fits for table in tables):
            raise SettingError("max_fits", "is for one table at one training size, and this study has several.")
        if len({table.first_scorer for table in tables_of(study)}) > 1:
            raise SettingError("scoring", "must begin with the same scorer in every series, since that one ranks them.")
        if any(table.max_fits for table in tables):
            (evaluation,) = plan_evaluations(study)
            assert isinstance(evaluation, cls)
            evaluation._schedule_fits()  # which refuses too small a budget, before the probes below spend any of it
        for series in study.series:
            assert isinstance(series.dataset, Table)
            check_starts_afresh(series.learner, series.dataset)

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

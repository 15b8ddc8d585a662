"""Accumulating rounds into steps."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from bvdesk.core.cancel import checkpoint
from bvdesk.core.ranking import failed_last, index_of_lowest
from bvdesk.datasets.geometry import Rows
from bvdesk.diagnosis.forecast import AllRows, LearningPoint, extrapolate
from bvdesk.diagnosis.records import Coefficients, OnHeldOutRows
from bvdesk.diagnosis.rounds.fitting import MAX_DRAWN_FITS, ModelOutcome, RoundOutcome
from bvdesk.diagnosis.rounds.floor import Floor, ModelKey
from bvdesk.diagnosis.rounds.grid_predictions import DrawnFit, stack_drawn_fits
from bvdesk.diagnosis.rounds.plans import Role
from bvdesk.diagnosis.rounds.sums import MetricSums, ModelSums
from bvdesk.diagnosis.table import Table
from bvdesk.engine.evaluation.protocol import Phase, PlannedStep
from bvdesk.engine.losses.estimates import Estimate
from bvdesk.engine.results.notices import FitProblem
from bvdesk.engine.results.step import Measures, Pointwise, Step
from bvdesk.engine.study.options import Options
from bvdesk.learners import Learner
from bvdesk.tables.frame import Frame


class RoundAccumulator:
    """The running sums of every model in every role."""

    def __init__(self, table: Table, variants: Sequence[Learner], options: Options) -> None:
        self._table = table
        self._frame = table.frame
        self._variants = variants
        self._options = options
        self._sums: dict[ModelKey, ModelSums] = defaultdict(lambda: ModelSums(table.frame))
        self._records = [_VariantRecord(table.frame) for _ in variants]
        self._floor: Floor | None = None  # kept until the next outcome, since every step needs it

    def add(self, outcome: RoundOutcome) -> None:
        self._floor = None
        for index, model in outcome.models.items():
            checkpoint()
            sums = self._sums[ModelKey(outcome.role, outcome.size, outcome.names[index] if outcome.names else index)]
            if model.scores:
                sums.add(model.scores)
            if outcome.role is Role.MAIN:
                self._records[index].add_main(model)
            elif outcome.role is Role.ALL_DATA:
                self._records[index].add_all_data(model)

    def next_phase(self, steps: Sequence[PlannedStep], remaining: range) -> Phase:
        """Go on as far as each series' best model needs, since that one gets the verdict. Folds are tested equally often."""
        variants_by_series: dict[int, list[int]] = defaultdict(list)
        for step in steps:
            variants_by_series[step.series] += step.candidates
        best_variants = [min(variants, key=self._headline_error) for variants in variants_by_series.values()]
        n_needed = max(self._main(variant).count_rounds_needed() for variant in best_variants)
        n_folds = self._frame.fold_count
        n_rounds = n_folds * math.ceil(min(n_needed, remaining.stop) / n_folds)
        return Phase(remaining[: max(n_rounds - remaining.start, 0)])

    def step(self, planned: PlannedStep) -> Step:
        checkpoint()
        all_rows = {variant: self._extrapolate(variant) for variant in planned.candidates}
        variant = planned.candidates[index_of_lowest([model.error.value for model in all_rows.values()])]
        main = self._main(variant)
        record = self._records[variant]
        if self._floor is None:
            self._floor = Floor(self._frame, self._sums, self._options.loss_class.is_error_rate)

        has_classes = bool(self._frame.classes)
        mean_by_row = main.mean_by_row(record.sums_by_row)
        detail = OnHeldOutRows(
            observed=self._frame.target,
            learning_curve=self._learning_curve(variant),
            comparison=self._floor.compare(main, self._all_data(variant)),
            all_rows=all_rows[variant],
            mean_prediction=None if has_classes else mean_by_row,
            share_right=mean_by_row if has_classes else None,
            confusion=record.confusion.copy() if has_classes else None,
            drawn=stack_drawn_fits(record.drawn[:MAX_DRAWN_FITS]),
            coefficients=record.coefficients,
        )
        return Step(
            self._measures(variant),
            Pointwise(main.bias2_by_row(), main.variance_by_row()),
            Rows(self._frame.lines),
            detail,
            fits=record.n_fits,
            problems=dict(record.problems),
            failed=record.n_failed,
            best=planned.best_setting(self._variants[variant]),
        )

    def _main(self, variant: int) -> ModelSums:
        return self._sums[ModelKey(Role.MAIN, self._table.domain.size, variant)]

    def _all_data(self, variant: int) -> ModelSums:
        return self._sums[ModelKey(Role.ALL_DATA, self._table.n_train_rows, variant)]

    def _learning_curve(self, variant: int) -> tuple[LearningPoint, ...]:
        points = [
            sums.terms()
            for key, sums in self._sums.items()
            if key.model == variant and key.role in (Role.MAIN, Role.LEARNING_CURVE) and sums.has_rounds
        ]
        return tuple(sorted(points, key=lambda point: point.size))

    def _extrapolate(self, variant: int) -> AllRows:
        """Describe a variant as it would be if it were trained on all the rows."""
        all_data = self._all_data(variant)
        metrics = self._records[variant].metrics
        extrapolated = extrapolate(self._learning_curve(variant), all_data.terms(), len(self._frame))
        return AllRows(
            rows=len(self._frame),
            error=extrapolated.terms.total,
            bias2=extrapolated.terms.bias2,
            variance=extrapolated.terms.variance,
            bias2_exponent=extrapolated.bias2_exponent,
            variance_exponent=extrapolated.variance_exponent,
            is_shown=not self._table.size,
            loss_by_row=all_data.total_by_row(),
            train_error=Estimate(all_data.train_error.value),
            error_rate=metrics.estimate(metrics.error_rate) if self._frame.classes else None,
            auc=metrics.estimate(metrics.auc) if metrics.auc.count else None,
            scores={name: metrics.estimate(mean) for name, mean in metrics.by_scorer.items()},
        )

    def _headline_error(self, variant: int) -> float:
        """Return the error that a variant is ranked by, which is infinite if its fits failed."""
        all_rows = self._extrapolate(variant)
        error = all_rows.error.value if all_rows.is_shown else self._main(variant).total.value
        return float(failed_last(error))

    def _measures(self, variant: int) -> Measures:
        main = self._main(variant)
        terms = main.terms()
        has_seeds = self._options.seeds > 1
        return Measures.from_terms(
            terms.bias2,
            terms.variance,
            terms.total,
            diversity=Estimate(main.diversity.value) if math.isfinite(main.diversity.value) else None,
            sampling_variance=main.sampling_variance.estimate if has_seeds else None,
            optimisation_variance=main.optimisation_variance.estimate if has_seeds else None,
            training_size=Estimate(float(np.round(terms.size))),
            all_data_error=self._all_data(variant).terms().total,
            train_error=Estimate(main.train_error.value),
            error_rate=Estimate(self._records[variant].error_rate) if self._frame.classes else None,
        )


class _VariantRecord:
    """What is gathered of one of the user's variants, apart from its terms."""

    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        n_classes = len(frame.classes)
        self.sums_by_row = np.zeros(len(frame))  # of the predictions or, for classes, of the shares that are right
        self.confusion = np.zeros((n_classes, n_classes))
        self.problems: Counter[FitProblem] = Counter()
        self.n_fits = 0
        self.n_failed = 0  # rounds
        self.drawn: list[DrawnFit] = []
        self.metrics = MetricSums(frame)
        self.coefficients: Coefficients | None = None

    @property
    def error_rate(self) -> float:
        return float(1 - np.trace(self.confusion) / self.confusion.sum()) if self.confusion.any() else np.nan

    def add_main(self, outcome: ModelOutcome) -> None:
        self.problems.update(outcome.problems)
        self.n_fits += outcome.n_fits
        self.drawn += outcome.drawn
        scores = outcome.scores
        if scores is None:
            self.n_failed += 1
        elif self._frame.classes:
            labels = self._frame.target[scores.test_rows].astype(int)
            self.sums_by_row[scores.test_rows] += scores.predictions[np.arange(len(labels)), labels]
            np.add.at(self.confusion, labels, scores.predictions)
        else:
            self.sums_by_row[scores.test_rows] += scores.predictions[:, 0]

    def add_all_data(self, outcome: ModelOutcome) -> None:
        if outcome.metrics:
            self.metrics.add(outcome.metrics)
        if outcome.coefficients:
            self.coefficients = outcome.coefficients

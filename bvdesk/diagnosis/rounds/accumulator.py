"""Folding rounds, in order, into steps."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from bvdesk.core.cancel import checkpoint
from bvdesk.core.samples import Array
from bvdesk.datasets.geometry import Rows
from bvdesk.diagnosis.all_rows import AllRows
from bvdesk.diagnosis.extrapolation import with_all_rows
from bvdesk.diagnosis.records import ITSELF, Coefficients, Comparison, DrawnFits, LearningPoint, OnHeldOutRows
from bvdesk.diagnosis.rounds.fitting import DRAWN_FITS
from bvdesk.diagnosis.rounds.outcome import DrawnFit, Judged, Round
from bvdesk.diagnosis.rounds.plans import CONSTANT, Piece, Role
from bvdesk.diagnosis.rounds.sums import ModelSums, SideSums
from bvdesk.diagnosis.table import Table
from bvdesk.engine.evaluation.protocol import RunStage, Slot
from bvdesk.engine.losses.decompositions import LOSSES
from bvdesk.engine.losses.estimate import Estimate
from bvdesk.engine.results.measures import Measures
from bvdesk.engine.results.notices import FitProblem
from bvdesk.engine.results.step import Pointwise, Step
from bvdesk.engine.study.options import Options
from bvdesk.learners import Learner


class _Key(NamedTuple):
    role: Role
    size: int
    model: int | str  # a variant's place, or a reference's name


@dataclass
class _Answers:
    """What is gathered of a variant's own fits, besides their terms."""

    sums: Array  # (rows,): of the predictions or, for classes, of the shares that are right
    confusion: Array
    problems: Counter[FitProblem] = field(default_factory=Counter)
    fits: int = 0
    failed: int = 0
    drawn: list[DrawnFit] = field(default_factory=list)
    coefficients: Coefficients | None = None


@dataclass(frozen=True)
class _Field:
    """All the models together."""

    floor: ModelSums  # the one that sets it
    floor_name: str
    constant_error: float = np.nan
    lowest_error: float = np.nan
    signal: float = np.nan


class RoundAccumulator:
    def __init__(self, table: Table, pieces: Sequence[Piece], variants: Sequence[Learner], options: Options) -> None:
        self._table, self._frame, self._pieces = table, table.frame, pieces
        self._variants, self._has_seeds = variants, options.seeds > 1
        self._models: dict[_Key, ModelSums] = defaultdict(lambda: ModelSums(self._frame))
        classes = len(self._frame.classes)
        self._answers = [_Answers(np.zeros(len(self._frame)), np.zeros((classes, classes))) for _ in variants]
        self._beside = [SideSums(self._frame) for _ in variants]
        self._is_error_rate = LOSSES[options.loss].is_error_rate
        self._field: _Field | None = None  # as of the last outcome
        self._ahead: list[Round] = []  # of replicates that are not complete yet

    def add(self, outcome: list[Round]) -> None:
        self._ahead += outcome

    def reach(self, replicates: int) -> None:
        due = [each for each in self._ahead if each.number < replicates]
        self._ahead = [each for each in self._ahead if each.number >= replicates]
        for outcome in due:
            self._add_round(outcome)

    def _add_round(self, outcome: Round) -> None:
        piece, self._field = self._pieces[outcome.piece], None
        for place, judged in outcome.judged.items():
            checkpoint()
            sums = self._models[_Key(piece.role, piece.size, piece.names[place] if piece.names else place)]
            if judged.scores:
                sums.add(judged.scores)
            if judged.beside:
                self._beside[place].add(judged.beside)
            if judged.coefficients:
                self._answers[place].coefficients = judged.coefficients
            if piece.role is Role.MAIN:
                self._add_answers(self._answers[place], outcome, judged)

    def next_stage(self, slots: Sequence[Slot], remaining: range) -> RunStage:
        """As far as each series' best model needs, which is the one that gets a verdict. Every fold is held out as often."""
        by_series: dict[int, list[int]] = defaultdict(list)
        for slot in slots:
            by_series[slot.series] += slot.variants
        best = [self._main(min(places, key=self._error_shown)) for places in by_series.values()]
        folds = self._frame.fold_count
        needed = folds * math.ceil(min(max(sums.rounds_needed() for sums in best), remaining.stop) / folds)
        return RunStage(remaining[: max(needed - remaining.start, 0)])

    def step(self, slot: Slot) -> Step:
        checkpoint()
        outlooks = {place: self._all_rows(place) for place in slot.variants}
        place = min(outlooks, key=lambda each: np.nan_to_num(outlooks[each].error.value, nan=np.inf))
        model, whole, answers = self._main(place), self._whole(place), self._answers[place]
        is_classes = bool(self._frame.classes)
        detail = OnHeldOutRows(
            observed=self._frame.target,
            learning_curve=self._learning_curve(place),
            comparison=self._comparison(model, whole),
            all_rows=outlooks[place],
            mean_prediction=None if is_classes else model.per_round(answers.sums),
            share_right=model.per_round(answers.sums) if is_classes else None,
            confusion=answers.confusion.copy() if is_classes else None,
            drawn=_stacked(answers.drawn[:DRAWN_FITS]),
            coefficients=answers.coefficients,
        )
        return Step(
            self._measures(model, whole, detail.confusion),
            Pointwise(model.bias2_by_row(), model.variance_by_row()),
            Rows(self._frame.lines),
            detail,
            fits=answers.fits,
            problems=dict(answers.problems),
            failed=answers.failed,
            best=slot.best_setting(self._variants[place]),
        )

    def _error_shown(self, place: int) -> float:
        """Infinite if the fits failed."""
        all_rows = self._all_rows(place)
        return np.nan_to_num((all_rows.error if all_rows.is_shown else self._main(place).total).value, nan=np.inf)

    def _main(self, place: int) -> ModelSums:
        return self._models[_Key(Role.MAIN, self._table.domain.size, place)]

    def _whole(self, place: int) -> ModelSums:
        return self._models[_Key(Role.WHOLE, self._table.available, place)]

    def _learning_curve(self, place: int) -> tuple[LearningPoint, ...]:
        own = [sums for key, sums in self._models.items() if key.model == place and key.role in (Role.MAIN, Role.CURVE)]
        return tuple(sorted((sums.terms() for sums in own if sums.has_rounds), key=lambda point: point.size))

    def _all_rows(self, place: int) -> AllRows:
        whole, beside = self._whole(place), self._beside[place]
        carried = with_all_rows(self._learning_curve(place), whole.terms(), len(self._frame))
        return AllRows(
            rows=len(self._frame),
            error=carried.terms.total,
            bias2=carried.terms.bias2,
            variance=carried.terms.variance,
            bias2_exponent=carried.bias2_exponent,
            variance_exponent=carried.variance_exponent,
            is_shown=not self._table.size,
            loss_by_row=whole.total_by_row(),
            train_error=Estimate(whole.train_error.value),
            error_rate=beside.estimate(beside.error_rate) if self._frame.classes else None,
            auc=beside.estimate(beside.auc) if beside.auc.count else None,
            scores={name: beside.estimate(mean) for name, mean in beside.by_scorer.items()},
        )

    def _add_answers(self, answers: _Answers, outcome: Round, judged: Judged) -> None:
        answers.problems.update(judged.problems)
        answers.fits += outcome.fits
        answers.drawn += judged.drawn
        if judged.scores is None:
            answers.failed += 1
        elif self._frame.classes:
            labels = self._frame.target[outcome.held].astype(int)
            answers.sums[outcome.held] += judged.scores.answers[np.arange(len(labels)), labels]
            np.add.at(answers.confusion, labels, judged.scores.answers)
        else:
            answers.sums[outcome.held] += judged.scores.answers[:, 0]

    def _measures(self, model: ModelSums, whole: ModelSums, confusion: Array | None) -> Measures:
        terms, error_rate = model.terms(), None
        if confusion is not None:
            error_rate = Estimate(float(1 - np.trace(confusion) / confusion.sum()) if confusion.any() else np.nan)
        has_members = math.isfinite(model.diversity.value)
        return Measures(
            bias2=terms.bias2,
            variance=terms.variance,
            total=terms.total,
            training_size=Estimate(float(np.round(terms.size))),
            all_data_error=whole.terms().total,
            sampling_variance=model.sampling_variance.estimate if self._has_seeds else None,
            optimisation_variance=model.optimisation_variance.estimate if self._has_seeds else None,
            train_error=Estimate(model.train_error.value),
            error_rate=error_rate,
            member_bias2=terms.bias2 if has_members else None,
            member_variance=Estimate(terms.variance.value + model.diversity.value) if has_members else None,
            diversity=Estimate(model.diversity.value) if has_members else None,
        )

    def _comparison(self, model: ModelSums, whole: ModelSums) -> Comparison:
        self._field = field = self._field or self._survey()
        own = whole if whole.has_rounds and (self._is_error_rate or field.floor is whole) else model
        excess = self._bound_by_row(own) - self._bound_by_row(field.floor)
        return Comparison(
            constant_error=field.constant_error,
            lowest_error=field.lowest_error,
            signal=field.signal,
            floor=self._bound(field.floor),
            floor_model=ITSELF if field.floor in (model, whole) else field.floor_name,
            excess_se=self._frame.standard_error(excess),
            gap_se=self._frame.standard_error(excess - model.variance_by_row()),
            all_data_size=whole.size.value,
        )

    def _bound(self, sums: ModelSums) -> float:
        """What a model shows the floor to be at most: its bias² + noise or, under 0-1 loss, its error.

        A single fit shows no variance, so there the two are the same.
        """
        return (sums.total if self._is_error_rate else sums.bias2).value

    def _bound_by_row(self, sums: ModelSums) -> Array:
        return sums.total_by_row() if self._is_error_rate else sums.bias2_by_row()

    def _survey(self) -> _Field:
        models = {key: sums for key, sums in self._models.items() if key.role is not Role.CURVE and sums.has_rounds}
        if not models:
            return _Field(ModelSums(self._frame), "")
        best = min(models.values(), key=lambda sums: sums.total.value)
        best_by_row = self._bound_by_row(best)

        def safe_bound(key: _Key) -> float:
            """A model must be clearly below the best: the least of many noisy values would lie below the noise itself."""
            difference = self._bound_by_row(models[key]) - best_by_row
            return self._bound(models[key]) + 2 * np.nan_to_num(self._frame.standard_error(difference))

        lowest = min(models, key=safe_bound)
        constant = self._models[_Key(Role.REFERENCE, self._table.domain.size, CONSTANT)]
        return _Field(
            floor=models[lowest],
            floor_name=lowest.model if isinstance(lowest.model, str) else "another model that you tried",
            constant_error=constant.total.value,
            lowest_error=best.total.value,
            signal=max(self._lead(sums, constant) for sums in models.values()) if constant.has_rounds else np.nan,
        )

    def _lead(self, model: ModelSums, other: ModelSums) -> float:
        """By how many standard errors a model beats the other."""
        gain = other.total_by_row() - model.total_by_row()
        return float(np.nanmean(gain) / (self._frame.standard_error(gain) or 1e-300))


def _stacked(fits: Sequence[DrawnFit]) -> DrawnFits | None:
    if not fits:
        return None
    trained_on = np.full((len(fits), max(len(fit.trained_on) for fit in fits)), -1, np.int32)
    for rows, fit in zip(trained_on, fits, strict=True):
        rows[: len(fit.trained_on)] = fit.trained_on
    return DrawnFits(np.array([fit.values for fit in fits]), trained_on)

"""Running a round: fit the models to each training set, and score the fits on the test rows."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from bvdesk.core.samples import Array, Points, Sample
from bvdesk.datasets.base import MAX_SHOWN_POINTS
from bvdesk.diagnosis.input_grid import InputGrid, input_grid
from bvdesk.diagnosis.records import Coefficients
from bvdesk.diagnosis.rounds.grid_predictions import DrawnFit, attempt_fits_with_grid
from bvdesk.diagnosis.rounds.metrics import Metrics, Scoring
from bvdesk.diagnosis.rounds.plans import FitPlan, Role, count_full_rounds
from bvdesk.diagnosis.rounds.scoring import RoundScorer, RoundScores
from bvdesk.diagnosis.rounds.splits import RowSplit, split_rows
from bvdesk.diagnosis.table import Table
from bvdesk.engine.evaluation.conditions import task_conditions
from bvdesk.engine.evaluation.fitting import Attempt, attempt_fits
from bvdesk.engine.evaluation.protocol import fitting_seed
from bvdesk.engine.results.notices import FitProblem
from bvdesk.engine.study.options import Options
from bvdesk.learners import Fit, Learner
from bvdesk.learners.families import group_into_families
from bvdesk.learners.own import OwnModel
from bvdesk.tables.frame import Fold, Frame

MAX_DRAWN_FITS = 30  # of each model, to a table of one or two inputs


@dataclass(frozen=True)
class ModelOutcome:
    """How one model did in one round. A fit that rounds share is counted, and drawn, only in the first of them."""

    scores: RoundScores | None  # None if a fit failed
    n_fits: int
    problems: list[FitProblem]
    drawn: tuple[DrawnFit, ...]  # one for each training set, in the first rounds
    metrics: Metrics | None = None  # of the first fit; where sets are compared, only for a scorer that decides
    coefficients: Coefficients | None = None  # only for the role ALL_DATA, in the first round


@dataclass(frozen=True)
class RoundOutcome:
    """How the models of one plan did in one round."""

    plan: int  # its index
    round_index: int
    n_users_fits: int  # that it took; a fit that answers a whole sweep counts once
    models: dict[int, ModelOutcome]  # by the model's index


@dataclass(frozen=True)
class _SetFits:
    """Every model's fits to one training set. They predict at the test rows, and then at the training rows below."""

    test_rows: Array  # of every round that uses the set; ascending, if there are several
    train_rows: Array  # those of the set on which the training error is taken
    attempts: dict[int, list[Attempt]]  # by the model's index, then by seed
    drawn: dict[int, DrawnFit]

    def fits_for_round(self, model: int, test_rows: Array) -> list[Fit | None]:
        """Return a model's fits, without their predictions for other rounds."""
        fits = [attempt.fit for attempt in self.attempts[model]]
        if len(test_rows) == len(self.test_rows):
            return fits
        at_test_rows = np.searchsorted(self.test_rows, test_rows)
        at_train_rows = len(self.test_rows) + np.arange(len(self.train_rows))
        queries = np.concatenate([at_test_rows, at_train_rows])
        return [fit.at(queries) if fit else None for fit in fits]


@dataclass(frozen=True, eq=False)
class RoundRunner:
    """Runs the rounds of one table."""

    table: Table
    options: Options
    scoring: Scoring

    def run(self, plan: FitPlan, plan_index: int, first_round: int) -> list[RoundOutcome]:
        """Run a plan for one round or, if it shares its fits, for the five rounds that start with that one."""
        table = plan.split_table(self.table)
        options = self.options
        split = split_rows(table, plan, first_round, options)
        n_sets = len(split.training_sets)
        n_earlier_fits = first_round if plan.shares_fits else first_round * n_sets
        grid = input_grid(table.frame) if plan.role is Role.MAIN and n_earlier_fits < MAX_DRAWN_FITS else None
        n_seeds = options.seeds if plan.role.compares_sets else 1

        set_fits = []
        for set_index in range(n_sets):
            seeds = [fitting_seed(options, first_round, set_index, seed_index) for seed_index in range(n_seeds)]
            set_fits.append(_fit_set(table, plan, split, set_index, seeds, grid))
        n_users_fits = n_sets * n_seeds * len(plan.families) if plan.role.fits_users_models else 0

        outcomes = []
        for position in range(len(split.rounds)):
            round_index = first_round + position
            models = _score_round(table.frame, split, position, set_fits, options)
            models = self._add_details(models, plan, split, position, set_fits, round_index)
            outcomes.append(RoundOutcome(plan_index, round_index, 0 if position else n_users_fits, models))
        return outcomes

    def try_learner(self, learner: Learner, round_index: int, max_rows: int | None = None) -> ModelOutcome:
        """Fit a learner to one round's training rows, or to `max_rows` of them, and score it."""
        families = tuple(group_into_families([self.options.adapt_learner(learner)]))
        plan = FitPlan(Role.TRIAL, max_rows or len(self.table.frame), families, n_rounds=round_index + 1)
        with task_conditions():
            (outcome,) = self.run(plan, 0, round_index)
        return outcome.models[0]

    def _add_details(
        self,
        outcomes: dict[int, ModelOutcome],
        plan: FitPlan,
        split: RowSplit,
        position: int,
        set_fits: list[_SetFits],
        round_index: int,
    ) -> dict[int, ModelOutcome]:
        """Add what is measured on a round's first fit alone: its metrics, and its coefficients."""
        round_split = split.rounds[position]
        first_set = round_split.set_indices[0]
        fold = Fold(split.training_sets[first_set], round_split.test_rows)
        is_all_data = plan.role is Role.ALL_DATA
        outcomes = dict(outcomes)
        needs_metrics = self._needs_metrics(plan, round_index)
        for family in plan.families:
            if family.learner.predicts_training_rows and not needs_metrics:
                continue
            for model in family.indices:
                outcome = outcomes[model]
                fit = set_fits[first_set].fits_for_round(model, fold.test)[0]
                if fit is None:
                    continue
                if outcome.scores and not family.learner.predicts_training_rows:
                    outcome = replace(outcome, scores=replace(outcome.scores, train_error=math.nan))
                if needs_metrics:
                    metrics = self.scoring.measure(self.table, family.learner, fit, fold, must_work=is_all_data)
                    outcome = replace(outcome, metrics=metrics)
                if is_all_data and round_index == 0:
                    outcome = replace(outcome, coefficients=_name_coefficients(fit, self.table.frame, fold.train))
                outcomes[model] = outcome
        return outcomes

    def _needs_metrics(self, plan: FitPlan, round_index: int) -> bool:
        if plan.role.compares_sets:
            return bool(self.scoring.deciding) and round_index < count_full_rounds(self.table)
        return plan.role is not Role.NEARER  # whose folds are too small for a score


def _fit_set(
    table: Table,
    plan: FitPlan,
    split: RowSplit,
    set_index: int,
    seeds: list[np.random.SeedSequence],
    grid: InputGrid | None,
) -> _SetFits:
    """Fit the plan's models to one training set, once with each seed. With a grid, the first fits predict there too."""
    rows = split.training_sets[set_index]
    test_rows = split.test_rows_of(set_index)
    scored_train_rows = rows[:MAX_SHOWN_POINTS]
    sample, points = _encode_rows(table, plan, rows, test_rows)
    queries = points.take(slice(len(test_rows) + len(scored_train_rows)))

    attempts = defaultdict(list)
    drawn = {}
    for seed_index, seed in enumerate(seeds):
        if grid and seed_index == 0:
            (family,) = plan.families
            by_model, on_grid = attempt_fits_with_grid(family, sample, queries, seed, grid, table.frame, rows)
            drawn = {model: DrawnFit(values, scored_train_rows) for model, values in on_grid.items()}
        else:
            by_model = attempt_fits(plan.families, sample, queries, seed)
        for model, attempt in by_model.items():
            attempts[model].append(attempt)
    return _SetFits(test_rows, scored_train_rows, attempts, drawn)


def _encode_rows(table: Table, plan: FitPlan, train_rows: Array, test_rows: Array) -> tuple[Sample, Points]:
    """Return the training set, and the inputs of the test rows followed by those of the training rows."""
    frame = table.frame
    rows = np.concatenate([test_rows, train_rows])
    learners = [family.learner for family in plan.families]
    use_callers_inputs = all(isinstance(learner, OwnModel) and learner.takes_caller_inputs for learner in learners)
    if use_callers_inputs or plan.role is Role.BASELINE:
        inputs = np.empty((len(rows), 0))  # the rows are looked up in the caller's X, or are not needed
    else:
        inputs = frame.encode_rows(train_rows, rows)
    points = Points(inputs, frame.lines[rows])
    train_points = points.take(slice(len(test_rows), None))
    weights = None if frame.weights is None else frame.weights[train_rows]
    return Sample(train_points, frame.targets(train_rows), table.domain, weights, frame.groups[train_rows]), points


def _score_round(
    frame: Frame, split: RowSplit, position: int, set_fits: list[_SetFits], options: Options
) -> dict[int, ModelOutcome]:
    """Score every model in the round that has this position in the split."""
    test_rows = split.rounds[position].test_rows
    set_indices = split.rounds[position].set_indices
    used_before = {index for earlier in split.rounds[:position] for index in earlier.set_indices}
    compared = [set_fits[index] for index in set_indices]
    new = [set_fits[index] for index in set_indices if index not in used_before]
    scorer = RoundScorer(
        frame,
        options,
        test_rows,
        train_rows=[fits.train_rows for fits in compared],
        training_size=float(np.mean([len(split.training_sets[index]) for index in set_indices])),
        shares_fits=len(split.rounds) > 1,
    )

    outcomes = {}
    for model in compared[0].attempts:
        new_attempts = [attempt for fits in new for attempt in fits.attempts[model]]
        outcomes[model] = ModelOutcome(
            scorer.score([fits.fits_for_round(model, test_rows) for fits in compared]),
            n_fits=len(new_attempts),
            problems=[problem for attempt in new_attempts for problem in attempt.problems],
            drawn=tuple(fits.drawn[model] for fits in new if model in fits.drawn),
        )
    return outcomes


def _name_coefficients(fit: Fit, frame: Frame, train_rows: Array) -> Coefficients | None:
    if fit.coefficients is None or not frame.names:
        return None
    names = frame.encoded_names(train_rows)
    if len(names) != len(fit.coefficients):  # a polynomial's belong to its degrees, and not to the inputs
        names = tuple(f"degree {degree + 1}" for degree in range(len(fit.coefficients)))
    return Coefficients(names, fit.coefficients)

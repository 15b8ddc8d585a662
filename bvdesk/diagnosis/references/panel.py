"""Choosing the reference models that suit a table, and how many rows each of them may train on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, get_args

from bvdesk.diagnosis.references.columns import Inputs, read_inputs
from bvdesk.diagnosis.table import Table
from bvdesk.engine.study.options import Options
from bvdesk.learners import Learner
from bvdesk.learners.builtin.reference.learner import ReferenceModel
from bvdesk.learners.builtin.reference.recipes import (
    MAX_NARROW_INPUTS,
    MODEL_NAMES,
    Goal,
    ModelName,
    ObjectiveName,
    build_model,
)
from bvdesk.learners.own import OwnModel

MIN_FLEXIBLE_ROWS = 30  # for a model that is not linear
MAX_ROWS = 50_000
MIN_ROW_LIMIT = 1000  # a model may train on so many rows, however wide they are
MAX_CELLS = 2_000_000  # rows × features, in a training set
MAX_BOOSTING_CELLS = 5_000_000
MAX_HELD_OUT_CELLS = 40_000_000  # rows × features that a model makes, to predict one fold
MAX_NEIGHBOUR_ROWS = 5000
MAX_NEIGHBOUR_PAIRS = 100_000_000  # of a training row and a row of the table, all of which are compared
MAX_BOOSTED_OUTPUTS = 10  # each has its own trees

# The most inputs, after encoding, that each model is given.
MAX_WIDTHS: dict[ModelName, int] = {"pairs": 25, "lasso_pairs": 60, "gaussian_process": 60, "neighbours": 300}
MIN_WIDTHS: dict[ModelName, int] = {"lasso": 4, "lasso_pairs": 4}  # with fewer, there is little to select
MAX_SPLINE_FEATURES = 800
SPLINE_FEATURES = 13  # of each numeric input
KERNEL_FEATURES = 250


@dataclass(frozen=True)
class Reference:
    """A model that may set the floor, and is offered as a remedy."""

    name: str  # completes "Try ..."
    learner: Learner
    max_rows: int | None  # that it trains on; None if it takes all the training rows


def list_references(table: Table, variants: Sequence[Learner], options: Options) -> list[Reference]:
    """List the models that suit the table. They see the variants' columns, and are trained for the study's loss."""
    inputs = read_inputs(table.frame, variants)
    if not inputs.is_usable:
        return []
    goal = _goal_of(table, options)
    references = []
    for model in MODEL_NAMES:
        if goal.allows(model) and _suits(model, table, inputs, goal):
            limit = _limit_rows(model, table, inputs, goal)
            learner = _make_learner(model, goal, inputs, variants)
            references.append(Reference(MODEL_NAMES[model], learner, limit if limit < table.n_train_rows else None))
    return references


def can_read_inputs(table: Table, variants: Sequence[Learner]) -> bool:
    """Tell whether the whole panel gets all that the variants see. If not, its lowest error says little of the noise."""
    return read_inputs(table.frame, variants).is_complete


def _goal_of(table: Table, options: Options) -> Goal:
    frame = table.frame
    if frame.classes:
        return Goal(has_classes=True)
    objective: Any = options.loss if options.loss in get_args(ObjectiveName) else "squared"
    quantile = getattr(options, "quantile", 0.5) if objective == "quantile" else 0.5
    return Goal(False, objective, quantile, n_outputs=frame.targets(frame.lines[:0]).shape[1])


def _suits(model: ModelName, table: Table, inputs: Inputs, goal: Goal) -> bool:
    if inputs.may_be_sparse:
        return model == "linear" or (model == "lasso" and goal.family == "squared")
    if not MIN_WIDTHS.get(model, 1) <= inputs.width <= MAX_WIDTHS.get(model, math.inf):
        return False
    if model in ("linear", "lasso"):
        return True
    n_features = _count_features(model, inputs)
    n_held_out = len(table.frame) - table.n_train_rows
    fits_in_memory = n_features == inputs.width or n_features * n_held_out <= MAX_HELD_OUT_CELLS
    has_curves = model != "splines" or (inputs.n_numbers > 0 and n_features <= MAX_SPLINE_FEATURES)
    has_few_outputs = model != "boosting" or goal.n_outputs <= MAX_BOOSTED_OUTPUTS
    return table.n_train_rows >= MIN_FLEXIBLE_ROWS and fits_in_memory and has_curves and has_few_outputs


def _count_features(model: ModelName, inputs: Inputs) -> int:
    """Count the features that a model makes of the inputs."""
    if model in ("pairs", "lasso_pairs"):
        return inputs.width * (inputs.width + 3) // 2
    if model == "splines":
        return inputs.width + SPLINE_FEATURES * inputs.n_numbers
    return KERNEL_FEATURES if model == "gaussian_process" else inputs.width


def _limit_rows(model: ModelName, table: Table, inputs: Inputs, goal: Goal) -> int:
    """Return the most rows that a model trains on. Any model bounds the noise from above, however few it had."""
    if inputs.may_be_sparse:
        has_sparse_solver = model == "linear" and goal.family in ("classes", "squared")
        return MAX_ROWS if has_sparse_solver else MIN_ROW_LIMIT
    if model == "neighbours":
        affordable = min(MAX_NEIGHBOUR_ROWS, MAX_NEIGHBOUR_PAIRS // len(table.frame))
    elif model == "boosting":
        affordable = MAX_BOOSTING_CELLS // inputs.width
    else:
        affordable = MAX_CELLS // _count_features(model, inputs)
    return min(max(affordable, MIN_ROW_LIMIT), MAX_ROWS)


def _make_learner(model: ModelName, goal: Goal, inputs: Inputs, variants: Sequence[Learner]) -> Learner:
    """Make a scikit-learn model for a caller who gave one, and otherwise a learner that a study file can name."""
    if variants and all(isinstance(variant, OwnModel) and variant.caller for variant in variants):
        assert isinstance(variants[0], OwnModel)
        is_wide = inputs.may_be_sparse or inputs.width > MAX_NARROW_INPUTS
        estimator = inputs.before(build_model(model, goal, is_wide=is_wide))
        return variants[0].with_estimator(MODEL_NAMES[model], estimator)
    return ReferenceModel(model=model, objective=goal.objective, quantile=goal.quantile)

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

MAX_ROWS = 50_000
MIN_ROW_LIMIT = 1000  # a model may train on so many rows, however wide they are
MAX_HELD_OUT_CELLS = 40_000_000  # rows × the features that a model makes, to predict one fold
MAX_NEIGHBOUR_ROWS = 5000
MAX_NEIGHBOUR_PAIRS = 100_000_000  # of a training row and a row of the table, all of which are compared

# About how many features the parts make.
FEATURES_PER_CURVE = 25
MAX_CURVE_FEATURES = 375
KERNEL_FEATURES = 350


@dataclass(frozen=True)
class _Range:
    """The tables that a model suits. Inputs are counted after encoding."""

    min_rows: int = 30  # to train on
    min_inputs: int = 1
    max_inputs: float = math.inf
    min_numbers: int = 0  # inputs that are not categories
    max_numbers: float = math.inf
    max_outputs: float = math.inf  # numeric targets or classes, where each takes a fit of its own
    max_cells: int = 1_000_000  # rows × features in a training set; a larger table gives it only some of its rows


_RANGES: dict[ModelName, _Range] = {
    "linear": _Range(min_rows=0, max_cells=8_000_000),
    "lasso": _Range(min_rows=12, min_inputs=4, max_outputs=5, max_cells=2_000_000),
    "pairs": _Range(max_inputs=20),
    "lasso_pairs": _Range(min_inputs=4, max_inputs=60, max_outputs=5),
    "splines": _Range(min_rows=12, max_inputs=500, min_numbers=1),
    "splines_pairs": _Range(min_inputs=2, max_inputs=60, min_numbers=1, max_outputs=5),
    "gaussian_process": _Range(min_rows=12, max_inputs=500),
    "neighbours": _Range(min_rows=12, max_inputs=300),
    "boosting": _Range(max_cells=2_000_000),
    "linear_boosting": _Range(min_inputs=2, max_numbers=100, max_outputs=3, max_cells=6_000_000),
}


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
    quantile = options.quantile if objective == "quantile" else 0.5
    return Goal(False, objective, quantile, n_outputs=frame.targets(frame.lines[:0]).shape[1])


def _suits(model: ModelName, table: Table, inputs: Inputs, goal: Goal) -> bool:
    suited = _RANGES[model]
    if table.n_train_rows < suited.min_rows or max(goal.n_outputs, len(table.frame.classes)) > suited.max_outputs:
        return False
    if inputs.may_be_sparse:
        return model == "linear" or (model == "lasso" and goal.family == "squared")
    n_made = _count_features(model, inputs) - inputs.width
    return (
        suited.min_inputs <= inputs.width <= suited.max_inputs
        and suited.min_numbers <= inputs.n_numbers <= suited.max_numbers
        and n_made * (len(table.frame) - table.n_train_rows) <= MAX_HELD_OUT_CELLS
    )


def _count_features(model: ModelName, inputs: Inputs) -> int:
    """Count the inputs, and the features that a model makes of them."""
    n_pairs = inputs.width * (inputs.width + 1) // 2
    n_curves = min(FEATURES_PER_CURVE * inputs.n_numbers, MAX_CURVE_FEATURES)
    n_made = {
        "pairs": n_pairs,
        "lasso_pairs": n_pairs,
        "splines": n_curves,
        "splines_pairs": n_curves + n_pairs,
        "gaussian_process": KERNEL_FEATURES,
    }
    return inputs.width + n_made.get(model, 0)


def _limit_rows(model: ModelName, table: Table, inputs: Inputs, goal: Goal) -> int:
    """Return the most rows that a model trains on. Any model bounds the noise from above, however few it had."""
    if inputs.may_be_sparse:
        has_sparse_solver = model == "linear" and goal.family in ("classes", "squared")
        return MAX_ROWS if has_sparse_solver else MIN_ROW_LIMIT
    if model == "neighbours":
        affordable = min(MAX_NEIGHBOUR_ROWS, MAX_NEIGHBOUR_PAIRS // len(table.frame))
    else:
        affordable = _RANGES[model].max_cells // _count_features(model, inputs)
    return min(max(affordable, MIN_ROW_LIMIT), MAX_ROWS)


def _make_learner(model: ModelName, goal: Goal, inputs: Inputs, variants: Sequence[Learner]) -> Learner:
    """Make a scikit-learn model for a caller who gave one, and otherwise a learner that a study file can name."""
    if variants and all(isinstance(variant, OwnModel) and variant.caller for variant in variants):
        assert isinstance(variants[0], OwnModel)
        is_wide = inputs.may_be_sparse or inputs.width > MAX_NARROW_INPUTS
        estimator = inputs.before(build_model(model, goal, is_wide=is_wide))
        return variants[0].with_estimator(MODEL_NAMES[model], estimator, keeps_fit_params=False)
    return ReferenceModel(model=model, objective=goal.objective, quantile=goal.quantile)

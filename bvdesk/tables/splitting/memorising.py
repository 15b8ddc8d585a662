"""Measuring how much a model that memorises gains from having seen other rows of the same group.

The model is ridge regression, corrected by the residuals of the nearest rows. It never sees the column that gives the groups.
So a category with an effect of its own gains it nothing, unless the other inputs show which category a row is in.
"""

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.tables.frame import FOLDS
from bvdesk.tables.splitting.rows import LabelledRows
from bvdesk.tables.splitting.statistics import intraclass_correlation, standard_ranks

MAX_ONE_HOT = 10  # the commonest classes, or categories of an input, that get a column each
NEIGHBOURS = 10  # at most
RIDGE_PENALTY = 0.01  # for each row
MIN_INPUT_WEIGHT = 0.1  # in the distance, of an input that is not alike within the groups
NEGLIGIBLE_ERROR = 0.02  # of the target's variance: errors far below it count as equal


def memorising_gain(data: LabelledRows, groups: Array) -> float:
    """Return the share of the error on new groups that vanishes if a row's own group is among the training rows."""
    inputs = _encode_inputs(data)
    if not inputs.size:
        return 0.0
    target = _one_hot(data.target) if data.is_classification else standard_ranks(data.target)[:, None]
    target = target - target.mean(axis=0)
    residuals = _held_out_residuals(inputs, target, groups)

    weights = [max(intraclass_correlation(values, groups), MIN_INPUT_WEIGHT) for values in inputs.T]
    tie_breaker = np.random.default_rng(0).normal(0, 1e-4, inputs.shape)  # or the order of the file would settle ties
    points = inputs * weights + tie_breaker
    distances = squared_distances(points, points)
    np.fill_diagonal(distances, np.inf)
    known_error = _lowest_error(distances, target, residuals)
    distances[groups[:, None] == groups] = np.inf
    new_error = _lowest_error(distances, target, residuals)
    return (new_error - known_error) / (new_error + NEGLIGIBLE_ERROR * np.mean(target**2) or 1.0)


def _encode_inputs(data: LabelledRows) -> Array:
    blocks = [np.empty((len(data), 0))]
    for column, ranked in zip(data.inputs, data.ranked_inputs.values(), strict=False):
        blocks.append(_one_hot(column.values) if column.labels else ranked[:, None])
    inputs = np.hstack(blocks)
    return inputs - inputs.mean(axis=0)


def _one_hot(values: Array) -> Array:
    distinct, counts = np.unique(values, return_counts=True)
    commonest = distinct[np.argsort(-counts, kind="stable")[:MAX_ONE_HOT]]
    return (values[:, None] == commonest).astype(float)


def _held_out_residuals(inputs: Array, target: Array, groups: Array) -> Array:
    """Return each row's residuals from a ridge regression that was fitted to other groups."""
    residuals = target.copy()
    penalty = RIDGE_PENALTY * len(inputs) * np.eye(inputs.shape[1])
    for fold in range(FOLDS):
        is_test = groups % FOLDS == fold
        train = inputs[~is_test]
        residuals[is_test] -= inputs[is_test] @ np.linalg.solve(train.T @ train + penalty, train.T @ target[~is_test])
    return residuals


def squared_distances(first: Array, second: Array) -> Array:
    """Return the squared distance from each row of one array to each of another."""
    return np.sum(first**2, axis=1)[:, None] + np.sum(second**2, axis=1) - 2 * first @ second.T


def _lowest_error(distances: Array, target: Array, residuals: Array) -> float:
    """Return the mean squared error of the best way to predict from the nearest rows: of their targets, or their residuals."""
    nearest = np.argpartition(distances, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]
    nearest = np.take_along_axis(nearest, np.take_along_axis(distances, nearest, axis=1).argsort(axis=1), axis=1)
    errors = []
    for values in (target, residuals):
        for count in (1, 3, NEIGHBOURS):
            predictions = values[nearest[:, :count]].mean(axis=1)
            shrinkage = np.clip(np.sum(predictions * values) / (np.sum(predictions**2) or 1), 0, 1)
            errors.append(np.mean((values - shrinkage * predictions) ** 2))
    return float(min(errors))

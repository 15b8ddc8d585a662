"""Penalised logistic regression for any number of classes, by Newton's method with conjugate gradients.

It is algorithm 7.1 of Nocedal and Wright. Arrays have a row for each class and a column for each point or feature.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from bvdesk.core.cancel import checkpoint
from bvdesk.core.samples import Array

TOLERANCE = 1e-10  # the search ends with a step that promises to remove less than this share of the loss
MAX_STEPS = 100
MAX_HALVINGS = 30  # of a step. If none lowers the loss, rounding hides what is left to gain
SUFFICIENT_DECREASE = 1e-4  # of what a step promises


class PenalisedLogLoss(NamedTuple):
    """The sum of the log loss over the points, plus ½ Σ penalty·w²."""

    features: Array  # (features, N)
    indicators: Array  # (classes, N): 1 for each point's class, and 0 for the others
    penalties: Array  # (features,)

    def evaluate(self, weights: Array) -> tuple[float, Array]:
        """Return the loss, and the probabilities that the weights give."""
        logs = log_probabilities(weights, self.features)
        return np.vdot(weights, self.penalties * weights) / 2 - np.vdot(self.indicators, logs), np.exp(logs)

    def gradient(self, weights: Array, probabilities: Array) -> Array:
        return (probabilities - self.indicators) @ self.features.T + self.penalties * weights

    def hessian_times(self, probabilities: Array, direction: Array) -> Array:
        changes = direction @ self.features
        changes -= (probabilities * changes).sum(axis=0)
        return (probabilities * changes) @ self.features.T + self.penalties * direction


def log_probabilities(weights: Array, features: Array) -> Array:
    scores = weights @ features
    scores -= scores.max(axis=0)
    return scores - np.log(np.exp(scores).sum(axis=0))


def minimise(objective: PenalisedLogLoss) -> Array:
    """Return the weights with the lowest loss, (classes, features)."""
    weights = np.zeros((len(objective.indicators), len(objective.features)))
    loss, probabilities = objective.evaluate(weights)
    for _ in range(MAX_STEPS):
        gradient = objective.gradient(weights, probabilities)
        step = _solve_roughly(partial(objective.hessian_times, probabilities), -gradient)
        promised = -np.vdot(gradient, step)
        if promised <= TOLERANCE * loss:
            return weights + step
        for share in 0.5 ** np.arange(MAX_HALVINGS):
            new_loss, probabilities = objective.evaluate(weights + share * step)
            if new_loss < loss - SUFFICIENT_DECREASE * share * promised:
                break
        else:
            break
        weights, loss = weights + share * step, new_loss
    return weights


def _solve_roughly(times: Callable[[Array], Array], target: Array) -> Array:
    """Solve times(x) = target by conjugate gradients, until the residual is a tenth of the target."""
    solution = np.zeros_like(target)
    residual = direction = target
    first_square = square = np.vdot(residual, residual)
    for _ in range(2 * target.size):
        checkpoint()
        product = times(direction)
        curvature = np.vdot(direction, product)
        if curvature <= 0:
            break
        solution += square / curvature * direction
        residual = residual - square / curvature * product
        last_square, square = square, np.vdot(residual, residual)
        if square <= 0.1**2 * first_square:
            break
        direction = residual + square / last_square * direction
    return solution

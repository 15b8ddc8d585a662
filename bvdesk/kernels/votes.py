"""Turning class-coded outputs into decisions and probabilities."""

from bvdesk.core.samples import CODE, Array
from bvdesk.kernels.jit import helper, kernel

TIE = 1e-9  # votes this close differ only by the order in which they were added


@kernel
def decide(values: Array, shares: Array) -> None:
    """Set shares[i, c] to 1/t for each of the t classes with the largest of values[i], and to 0 for the others.

    `values` is (n, outputs). A single output stands for two classes, by its sign.
    """
    n_rows, n_outputs = values.shape
    if n_outputs == 1:
        signs, pairs = values.ravel(), shares.ravel()  # for a loop that vectorises
        for i in range(n_rows):
            share = 0.5 + 0.5 * (signs[i] > TIE) - 0.5 * (signs[i] < -TIE)
            pairs[2 * i] = 1 - share
            pairs[2 * i + 1] = share
        return
    for i in range(n_rows):
        best = values[i, 0]
        n_tied = 0
        for c in range(n_outputs):
            best = max(best, values[i, c])
        for c in range(n_outputs):
            n_tied += values[i, c] >= best - TIE
        share = 1 / n_tied
        for c in range(n_outputs):
            shares[i, c] = share if values[i, c] >= best - TIE else 0.0


@helper
def _clip(probability: float, floor: float) -> float:
    """Hold a number to [floor, 1]. NaN stays NaN."""
    return floor if probability < floor else 1.0 if probability > 1 else probability


@kernel
def to_probabilities(values: Array, probabilities: Array, floor: float) -> None:
    """Decode `values`, (n, outputs), into `probabilities`, (n, classes): clip them to [floor, 1], and normalise each row.

    A single output stands for two classes. A row that is all 0 stays so.
    """
    n_rows, n_outputs = values.shape
    if n_outputs == 1:
        codes, pairs = values.ravel(), probabilities.ravel()  # for a loop that vectorises
        for i in range(n_rows):
            unclipped = (codes[i] / CODE + 1) / 2
            first, second = _clip(1 - unclipped, floor), _clip(unclipped, floor)
            pairs[2 * i] = first / (first + second)
            pairs[2 * i + 1] = second / (first + second)
        return
    for i in range(n_rows):
        total = 0.0
        for c in range(n_outputs):
            probabilities[i, c] = _clip((values[i, c] / CODE + 1) / 2, floor)
            total += probabilities[i, c]
        for c in range(n_outputs if total else 0):
            probabilities[i, c] /= total


@kernel
def error_rates_by_sign(values: Array, margins: Array, rates: Array) -> None:
    """Fill `rates` with the probability of an error between two classes, for each row of `values`, (variants, n).

    `margins` holds the second class's probability less a half, times the point's weight. The weights sum to 1.
    """
    for v in range(len(values)):
        row = values[v]
        above_chance = 0.0
        for i in range(len(row)):
            above_chance += margins[i] * ((1.0 if row[i] > TIE else 0.0) - (1.0 if row[i] < -TIE else 0.0))
        rates[v] = 0.5 - above_chance

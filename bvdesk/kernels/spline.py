"""The linear algebra of a smoothing spline, in time linear in N.

The spline of order m is the posterior mean of an (m − 1)-times integrated Wiener process, observed with noise of variance λ
(Wahba 1978). A Kalman filter and smoother therefore solve with V = K + λI. Unlike the usual banded equations, they stay
accurate when inputs are repeated or very close.
"""

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.kernels.jit import kernel


@kernel
def solve_each(gaps: Array, smoothings: Array, cubic: bool, columns: Array, diagonals: Array) -> None:
    """`_solve` for each smoothing, with its own columns and diagonal."""
    for v in range(len(smoothings)):
        _solve(gaps, smoothings[v], cubic, columns[v], diagonals[v])


@kernel
def _solve(gaps: Array, smoothing: float, cubic: bool, columns: Array, diagonal: Array) -> None:
    """columns ← V⁻¹ columns, and diagonal ← that of V⁻¹. `columns` is (c, N); gaps[i] = x[i + 1] − x[i], ending in 0."""
    count = len(gaps)
    variances, gains = np.empty(count), np.empty((count, 2))
    p00, p01, p11 = 1.0, 0.0, 1.0 * cubic  # the state is (value, slope)
    for i in range(count):
        h, f = gaps[i], p00 + smoothing
        variances[i], gains[i, 0], gains[i, 1] = f, (p00 + h * p01) / f, p01 / f
        p00, p01, p11 = p00 * smoothing / f, p01 * smoothing / f, max(p11 - p01 * p01 / f, 0.0)
        if cubic:
            p00, p01, p11 = p00 + 2 * h * p01 + h * h * p11 + h * h * h / 3, p01 + h * p11 + h * h / 2, p11 + h
        else:
            p00 += h
    for c in range(columns.shape[0]):
        value = slope = 0.0
        for i in range(count):
            surprise = columns[c, i] = columns[c, i] - value
            value, slope = value + gaps[i] * slope + gains[i, 0] * surprise, slope + gains[i, 1] * surprise
        r0 = r1 = 0.0
        for i in range(count - 1, -1, -1):
            u = columns[c, i] = columns[c, i] / variances[i] - gains[i, 0] * r0 - gains[i, 1] * r1
            r0, r1 = r0 + u, r1 + gaps[i] * r0
    n00 = n01 = n11 = 0.0
    for i in range(count - 1, -1, -1):
        h, k0, k1 = gaps[i], gains[i, 0], gains[i, 1]
        diagonal[i] = 1 / variances[i] + k0 * k0 * n00 + 2 * k0 * k1 * n01 + k1 * k1 * n11
        a, b = (1 - k0) * n00 - k1 * n01, (1 - k0) * n01 - k1 * n11
        n00, n01, n11 = 1 / variances[i] + (1 - k0) * a - k1 * b, h * a + b, h * h * n00 + 2 * h * n01 + n11


@kernel
def natural_cubics(knots: Array, heights: Array, asked: Array, pieces: Array, out: Array) -> None:
    """out[v] ← the natural cubic spline through heights[v], at `asked`. It is straight beyond the knots.

    `pieces` numbers the gap between knots that each asked point lies in, or is nearest to.
    """
    count = len(knots)
    bends, pivots = np.zeros(count), np.ones(count)  # the second derivatives, by Thomas's algorithm
    for v in range(len(heights)):
        y = heights[v]
        for i in range(1, count - 1):
            before, after = knots[i] - knots[i - 1], knots[i + 1] - knots[i]
            share = before / pivots[i - 1] if i > 1 else 0.0
            pivots[i] = 2 * (before + after) - share * before
            bends[i] = 6 * ((y[i + 1] - y[i]) / after - (y[i] - y[i - 1]) / before) - share * bends[i - 1]
        for i in range(count - 2, 0, -1):
            bends[i] = (bends[i] - (knots[i + 1] - knots[i]) * bends[i + 1]) / pivots[i]
        for q in range(len(asked)):
            i = pieces[q]
            gap = knots[i + 1] - knots[i]
            inside = min(max(asked[q] - knots[i], 0.0), gap)
            jerk = (bends[i + 1] - bends[i]) / gap
            first_slope = (y[i + 1] - y[i]) / gap - gap * (2 * bends[i] + bends[i + 1]) / 6
            value = y[i] + inside * (first_slope + inside * (bends[i] / 2 + inside * jerk / 6))
            slope = first_slope + inside * (bends[i] + inside * jerk / 2)
            out[v, q] = value + slope * (asked[q] - knots[i] - inside)

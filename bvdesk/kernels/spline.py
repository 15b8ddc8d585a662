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
    """Call `_solve` for each smoothing, with columns[v] and diagonals[v]."""
    for v in range(len(smoothings)):
        _solve(gaps, smoothings[v], cubic, columns[v], diagonals[v])


@kernel
def _solve(gaps: Array, smoothing: float, cubic: bool, columns: Array, diagonal: Array) -> None:
    """Replace `columns`, (c, N), by V⁻¹ columns, and fill `diagonal` with that of V⁻¹.

    gaps[i] is x[i + 1] − x[i], and the last is 0. The filter's state is (value, slope).
    """
    n_points = len(gaps)
    variances = np.empty(n_points)
    gains = np.empty((n_points, 2))

    # Forward: the state's covariance P gives the innovations' variances and the Kalman gains.
    p00 = 1.0
    p01 = 0.0
    p11 = 1.0 * cubic
    for i in range(n_points):
        h = gaps[i]
        f = p00 + smoothing
        variances[i] = f
        gains[i, 0] = (p00 + h * p01) / f
        gains[i, 1] = p01 / f
        updated00 = p00 * smoothing / f
        updated01 = p01 * smoothing / f
        updated11 = max(p11 - p01 * p01 / f, 0.0)
        if cubic:
            p00 = updated00 + 2 * h * updated01 + h * h * updated11 + h * h * h / 3
            p01 = updated01 + h * updated11 + h * h / 2
            p11 = updated11 + h
        else:
            p00 = updated00 + h
            p01 = updated01
            p11 = updated11

    # Filter each column forward, and smooth it backward.
    for c in range(columns.shape[0]):
        value = slope = 0.0
        for i in range(n_points):
            innovation = columns[c, i] = columns[c, i] - value
            value = value + gaps[i] * slope + gains[i, 0] * innovation
            slope = slope + gains[i, 1] * innovation
        r0 = r1 = 0.0
        for i in range(n_points - 1, -1, -1):
            u = columns[c, i] = columns[c, i] / variances[i] - gains[i, 0] * r0 - gains[i, 1] * r1
            r1 = r1 + gaps[i] * r0
            r0 = r0 + u

    # Backward: N, the covariance of the smoother's r, gives the diagonal.
    n00 = n01 = n11 = 0.0
    for i in range(n_points - 1, -1, -1):
        h = gaps[i]
        k0 = gains[i, 0]
        k1 = gains[i, 1]
        diagonal[i] = 1 / variances[i] + k0 * k0 * n00 + 2 * k0 * k1 * n01 + k1 * k1 * n11
        a = (1 - k0) * n00 - k1 * n01
        b = (1 - k0) * n01 - k1 * n11
        next00 = 1 / variances[i] + (1 - k0) * a - k1 * b
        next01 = h * a + b
        n11 = h * h * n00 + 2 * h * n01 + n11
        n00 = next00
        n01 = next01


@kernel
def natural_cubics(knots: Array, heights: Array, queries: Array, intervals: Array, out: Array) -> None:
    """Fill out[v] with the natural cubic spline through heights[v], at the `queries`. It is straight beyond the knots.

    `intervals` holds the index of the gap between knots that each query lies in, or is nearest to.
    """
    n_knots = len(knots)
    curvatures = np.zeros(n_knots)  # the second derivatives, by Thomas's algorithm
    pivots = np.ones(n_knots)
    for v in range(len(heights)):
        y = heights[v]
        for i in range(1, n_knots - 1):
            before = knots[i] - knots[i - 1]
            after = knots[i + 1] - knots[i]
            factor = before / pivots[i - 1] if i > 1 else 0.0
            pivots[i] = 2 * (before + after) - factor * before
            curvatures[i] = 6 * ((y[i + 1] - y[i]) / after - (y[i] - y[i - 1]) / before) - factor * curvatures[i - 1]
        for i in range(n_knots - 2, 0, -1):
            curvatures[i] = (curvatures[i] - (knots[i + 1] - knots[i]) * curvatures[i + 1]) / pivots[i]
        for q in range(len(queries)):
            i = intervals[q]
            gap = knots[i + 1] - knots[i]
            inside = min(max(queries[q] - knots[i], 0.0), gap)
            jerk = (curvatures[i + 1] - curvatures[i]) / gap
            first_slope = (y[i + 1] - y[i]) / gap - gap * (2 * curvatures[i] + curvatures[i + 1]) / 6
            value = y[i] + inside * (first_slope + inside * (curvatures[i] / 2 + inside * jerk / 6))
            slope = first_slope + inside * (curvatures[i] + inside * jerk / 2)
            out[v, q] = value + slope * (queries[q] - knots[i] - inside)

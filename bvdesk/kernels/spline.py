"""The linear algebra of a smoothing spline, in time linear in N.

The spline of order m is the posterior mean of an (m − 1)-times integrated Wiener process, observed with noise of variance λ
(Wahba 1978). A Kalman filter and smoother therefore solve with V = K + λI. Unlike the usual banded equations, they stay
accurate when inputs are repeated or very close.
"""

import numpy as np

from bvdesk.kernels.jit import kernel
from bvdesk.samples import Array


@kernel
def solve(gaps: Array, smoothing: float, cubic: bool, columns: Array, diagonal: Array) -> None:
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

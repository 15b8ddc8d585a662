"""The lasso's exact path, by least-angle regression (Efron, Hastie, Johnstone and Tibshirani 2004).

The weights are piecewise linear in the penalty. Each piece ends where a feature joins the active ones, or leaves them.
"""

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.kernels.jit import kernel

DEPENDENT = 1e-13  # a feature with less than this share of its variance outside the active ones' span adds nothing


@kernel
def lasso_path(gram: Array, products: Array, penalties: Array, weights: Array) -> None:
    """weights[v] ← the w that minimises ½ wᵀ·gram·w − productsᵀw + penalties[v]·‖w‖₁. The penalties descend.

    NaN is left where the path does not end.
    """
    width = len(products)
    active, signs, factor = np.empty(width, np.int64), np.zeros(width), np.zeros((width, width))
    barred, current, direction = np.zeros(width, np.bool_), np.zeros(width), np.zeros(width)
    count = factored = answered = 0
    level, just_left = np.inf, -1
    for _ in range(50 * width + 50):
        # The Cholesky factor of the active features' Gram matrix, row by row.
        while factored < count:
            row = active[factored]
            for j in range(factored + 1):
                rest = gram[row, active[j]]
                for k in range(j):
                    rest -= factor[factored, k] * factor[j, k]
                factor[factored, j] = rest / factor[j, j] if j < factored else np.sqrt(max(rest, 0.0))
            if factored == count - 1 and not factor[factored, factored] ** 2 > DEPENDENT * gram[row, row]:
                barred[row], signs[row] = True, 0.0
                count -= 1
            else:
                factored += 1

        # On this piece, the active weights are current − penalty · direction.
        for i in range(count):
            current[i], direction[i] = products[active[i]], signs[active[i]]
            for k in range(i):
                current[i] -= factor[i, k] * current[k]
                direction[i] -= factor[i, k] * direction[k]
            current[i] /= factor[i, i]
            direction[i] /= factor[i, i]
        for i in range(count - 1, -1, -1):
            for k in range(i + 1, count):
                current[i] -= factor[k, i] * current[k]
                direction[i] -= factor[k, i] * direction[k]
            current[i] /= factor[i, i]
            direction[i] /= factor[i, i]

        # It ends at the highest penalty where a weight reaches 0, or a feature's correlation reaches the penalty.
        end, joining, sign, leaving = 0.0, -1, 0.0, -1
        for i in range(count):
            if direction[i] * signs[active[i]] < 0 and min(current[i] / direction[i], level) > end:
                end, leaving = min(current[i] / direction[i], level), i
        for j in range(width):
            if signs[j] != 0 or barred[j]:
                continue
            unexplained, slope = products[j], 0.0
            for i in range(count):
                unexplained -= gram[j, active[i]] * current[i]
                slope += gram[j, active[i]] * direction[i]
            side = 1.0 if unexplained > 0 else -1.0
            reached = min(abs(unexplained) / (1 - side * slope), level)
            if side * slope < 1 and reached > end and not (j == just_left and reached > level * (1 - 1e-9)):
                end, joining, sign, leaving = reached, j, side, -1

        while answered < len(penalties) and penalties[answered] >= end:
            for j in range(width):
                weights[answered, j] = 0.0
            for i in range(count):
                weights[answered, active[i]] = current[i] - penalties[answered] * direction[i]
            answered += 1
        if answered == len(penalties):
            return
        level = end
        if leaving >= 0:
            just_left, signs[active[leaving]] = active[leaving], 0.0
            count, factored = count - 1, leaving
            for i in range(leaving, count):
                active[i] = active[i + 1]
            for j in range(width):
                barred[j] = False
        elif joining >= 0:
            active[count], signs[joining], just_left = joining, sign, -1
            count += 1
    for v in range(answered, len(penalties)):
        for j in range(width):
            weights[v, j] = np.nan

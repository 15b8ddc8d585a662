"""The lasso's exact path, by least-angle regression (Efron, Hastie, Johnstone and Tibshirani 2004).

The weights are piecewise linear in the penalty. Each segment ends where a feature joins the active ones, or leaves them.
"""

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.kernels.jit import kernel

COLLINEAR = 1e-13  # a feature with less than this share of its variance outside the active ones' span adds nothing
MAX_SEGMENTS_PER_FEATURE = 50
NONE = -1  # in place of an index


@kernel
def lasso_path(gram: Array, products: Array, penalties: Array, weights: Array) -> None:
    """Fill weights[v] with the w that minimises ½ wᵀ·gram·w − productsᵀw + penalties[v]·‖w‖₁. The penalties descend.

    Penalties that the path does not reach within its limit of segments get NaN.
    """
    n_features = len(products)
    active = np.empty(n_features, np.int64)
    signs = np.zeros(n_features)
    cholesky = np.zeros((n_features, n_features))
    is_collinear = np.zeros(n_features, np.bool_)
    unpenalised = np.zeros(n_features)
    direction = np.zeros(n_features)
    n_active = n_factored = n_solved = 0
    start = np.inf  # the penalty at which this segment starts
    just_left = NONE
    for _ in range(MAX_SEGMENTS_PER_FEATURE * (n_features + 1)):
        # Extend the Cholesky factor of the active features' Gram matrix, row by row.
        while n_factored < n_active:
            feature = active[n_factored]
            for j in range(n_factored + 1):
                rest = gram[feature, active[j]]
                for k in range(j):
                    rest -= cholesky[n_factored, k] * cholesky[j, k]
                cholesky[n_factored, j] = rest / cholesky[j, j] if j < n_factored else np.sqrt(max(rest, 0.0))
            is_newest = n_factored == n_active - 1
            if is_newest and not cholesky[n_factored, n_factored] ** 2 > COLLINEAR * gram[feature, feature]:
                is_collinear[feature] = True
                signs[feature] = 0.0
                n_active -= 1
            else:
                n_factored += 1

        # On this segment, the active weights are unpenalised − penalty · direction. Solve for both.
        for i in range(n_active):
            unpenalised[i] = products[active[i]]
            direction[i] = signs[active[i]]
            for k in range(i):
                unpenalised[i] -= cholesky[i, k] * unpenalised[k]
                direction[i] -= cholesky[i, k] * direction[k]
            unpenalised[i] /= cholesky[i, i]
            direction[i] /= cholesky[i, i]
        for i in range(n_active - 1, -1, -1):
            for k in range(i + 1, n_active):
                unpenalised[i] -= cholesky[k, i] * unpenalised[k]
                direction[i] -= cholesky[k, i] * direction[k]
            unpenalised[i] /= cholesky[i, i]
            direction[i] /= cholesky[i, i]

        # It ends at the highest penalty where a weight reaches 0, or a feature's correlation reaches the penalty.
        end = joining_sign = 0.0
        joining = leaving = NONE
        for i in range(n_active):
            if direction[i] * signs[active[i]] < 0 and min(unpenalised[i] / direction[i], start) > end:
                end = min(unpenalised[i] / direction[i], start)
                leaving = i
        for j in range(n_features):
            if signs[j] != 0 or is_collinear[j]:
                continue
            unexplained = products[j]
            slope = 0.0
            for i in range(n_active):
                unexplained -= gram[j, active[i]] * unpenalised[i]
                slope += gram[j, active[i]] * direction[i]
            sign = 1.0 if unexplained > 0 else -1.0
            joins_at = min(abs(unexplained) / (1 - sign * slope), start)
            rejoins_at_once = j == just_left and joins_at > start * (1 - 1e-9)  # by rounding, which would cycle
            if sign * slope < 1 and joins_at > end and not rejoins_at_once:
                end = joins_at
                joining = j
                joining_sign = sign
                leaving = NONE

        # Write the weights for the penalties on this segment.
        while n_solved < len(penalties) and penalties[n_solved] >= end:
            for j in range(n_features):
                weights[n_solved, j] = 0.0
            for i in range(n_active):
                weights[n_solved, active[i]] = unpenalised[i] - penalties[n_solved] * direction[i]
            n_solved += 1
        if n_solved == len(penalties):
            return

        # Change the active features for the next segment.
        start = end
        if leaving >= 0:
            just_left = active[leaving]
            signs[just_left] = 0.0
            n_active -= 1
            n_factored = leaving
            for i in range(leaving, n_active):
                active[i] = active[i + 1]
            for j in range(n_features):
                is_collinear[j] = False
        elif joining >= 0:
            active[n_active] = joining
            signs[joining] = joining_sign
            just_left = NONE
            n_active += 1
    for v in range(n_solved, len(penalties)):
        for j in range(n_features):
            weights[v, j] = np.nan

"""Measures of how alike values are: within groups, and along an order."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bvdesk.core.samples import Array

SIGNIFICANCE = 1e-4  # the chance that independent rows look as alike within their groups
MIN_STANDARD_ERRORS = 3.3  # by which an autocorrelation must exceed 0
MIN_AUTOCORRELATION = 0.15
WANDER_LAGS = 1, 2, 4
WANDER_BLOCKS = 20  # of consecutive rows, whose scatter gives a standard error
MIN_WANDER_STANDARD_ERRORS = 2.5
# From the second lag to the third, over that before; a random walk has 1.4, and a curve 4 or more
MAX_WANDER_GROWTH = 2.8


def ranks(values: Array) -> Array:
    """Rank the values. Ties share their mean rank."""
    _, indices, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - counts / 2)[indices]


def standardise(values: Array) -> Array:
    """Scale to mean 0 and variance 1. Missing values become the mean."""
    present = values[~np.isnan(values)]
    return np.nan_to_num((values - present.mean()) / (present.std() or 1)) if len(present) else np.zeros(len(values))


def standard_ranks(values: Array) -> Array:
    """Rank the values, and scale the ranks to mean 0 and variance 1. Missing values become the mean."""
    return standardise(np.where(np.isnan(values), np.nan, ranks(values)))


def number_levels(values: Array) -> Array:
    """Replace each value by its index among the distinct ones, in ascending order."""
    return np.unique(values, return_inverse=True)[1]


def cross_levels(first: Array, second: Array) -> Array:
    """Number the combinations of two sets of levels, each counted from 0."""
    return number_levels(first * (second.max() + 1) + second)


def count_equal_pairs(values: Array) -> float:
    counts = np.unique(values, return_counts=True)[1].astype(float)
    return float(counts @ (counts - 1)) / 2


def is_sorted(values: Array) -> bool:
    steps = np.diff(values)
    return bool((steps >= 0).all() or (steps <= 0).all())


# Within groups. These are counted from 0, and none is empty.


def group_means(values: Array, groups: Array) -> Array:
    return np.bincount(groups, values) / np.bincount(groups)


def subtract_group_means(values: Array, groups: Array) -> Array:
    return (values - group_means(values, groups)[groups]).round(9)  # values that are fixed leave only rounding errors


def intraclass_correlation(values: Array, groups: Array, significance: float = SIGNIFICANCE) -> float:
    """Return the share of the variance that a group's rows have in common, or 0 if chance explains it (one-way ANOVA)."""
    from scipy.special import fdtrc

    counts = np.bincount(groups)
    df_between = len(counts) - 1
    df_within = len(values) - len(counts)
    if not (df_between and df_within and np.ptp(values)):
        return 0.0
    means = group_means(values, groups)
    between = counts @ (means - values.mean()) ** 2 / df_between
    within = max(np.sum((values - means[groups]) ** 2) / df_within, 1e-12 * between)
    if fdtrc(df_between, df_within, between / within) > significance:
        return 0.0
    typical_count = (len(values) - counts @ counts / len(values)) / df_between
    return float((between - within) / (between + (typical_count - 1) * within))


def evenness(groups: Array, levels: Array) -> float:
    """Return by how many standard errors two rows of a group share a level less often than chance would have it."""
    n_pairs = len(groups) * (len(groups) - 1) / 2
    n_expected = count_equal_pairs(groups) * count_equal_pairs(levels) / n_pairs
    n_from_sizes = np.cov(np.bincount(groups)[groups], np.bincount(levels)[levels])[0, 1]  # if large meet common ones
    n_found = count_equal_pairs(cross_levels(groups, levels))
    return float((n_expected + n_from_sizes - n_found) / np.sqrt(n_expected or np.inf))


# Along an order


def roughness(values: Array, lag: int = 1) -> float:
    """Return half the mean squared change over `lag` steps, as a share of the variance: about 1 for independent values."""
    variance = values.var()
    return float(np.mean((values[lag:] - values[:-lag]) ** 2) / (2 * variance)) if variance else 1.0


def autocorrelation(values: Array, standard_errors: float = MIN_STANDARD_ERRORS) -> float:
    """Return the correlation of neighbours, or 0 if it is slight or chance explains it."""
    correlation = 1 - roughness(values)
    return correlation if correlation > max(MIN_AUTOCORRELATION, standard_errors / np.sqrt(len(values))) else 0.0


def wanders(values: Array, positions: Array | None = None) -> bool:
    """Tell values that move by random steps from a smooth curve over their `positions`, with independent noise.

    A value misses the line between its neighbours h rows away. The miss grows as √h in a random walk. In noise it
    is level, and on a curve it grows as h².
    """
    positions = np.arange(len(values)) if positions is None else positions
    steps = sliding_window_view(np.diff(positions), 2 * WANDER_LAGS[-1])
    rows = np.flatnonzero((steps >= 0).all(axis=1) | (steps <= 0).all(axis=1)) + WANDER_LAGS[-1]
    if len(rows) < 2 * WANDER_BLOCKS:
        return False
    near, further, far = (_misses(values, positions, rows, lag) for lag in WANDER_LAGS)
    growth = np.array([block.mean() for block in np.array_split(further - near, WANDER_BLOCKS)])
    standard_error = growth.std(ddof=1) / np.sqrt(WANDER_BLOCKS)
    is_growing = growth.mean() > max(MIN_WANDER_STANDARD_ERRORS * standard_error, 1e-6 * values.std())
    return bool(is_growing and np.mean(far - further) < MAX_WANDER_GROWTH * growth.mean())


def _misses(values: Array, positions: Array, rows: Array, lag: int) -> Array:
    """Compare rows with the line between their neighbours. Under independent noise, uneven positions change nothing."""
    before, after = rows - lag, rows + lag
    span = positions[after] - positions[before]
    share = np.divide(positions[rows] - positions[before], span, out=np.full(len(rows), 0.5), where=span != 0)
    misses = values[rows] - (1 - share) * values[before] - share * values[after]
    return np.abs(misses) / np.sqrt(1 + share**2 + (1 - share) ** 2)

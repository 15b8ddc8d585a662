"""Finding rows that repeat another exactly, and more often than chance explains."""

from collections.abc import Sequence

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.tables.decisions import Omission
from bvdesk.tables.splitting.rows import LabelledRows
from bvdesk.tables.splitting.statistics import count_equal_pairs

MIN_COPY_SHARE = 0.02  # a smaller share of repeats comes by chance among rounded values, and hardly moves the error
MIN_FINE_VALUES = 20  # distinct values in a column that is too fine for chance repeats
MAX_COPY_COLUMNS = 40  # that are examined to tell copies from chance


def group_copies(data: LabelledRows) -> Array:
    """Give each row a group, counted from 0, that only its copies share. Their ids may differ."""
    inputs = [column.values for column in data.inputs]
    if len(inputs) <= 2:  # with so few inputs, free text may be what tells rows apart
        inputs += [column.values for column in data.columns if column.omission is Omission.FREE_TEXT]
    singletons = np.arange(len(data))
    if not inputs:
        return singletons
    columns = [data.target, *inputs]
    hashes = np.zeros(len(data), np.uint64)
    for index, values in enumerate(columns):
        hashes += _hash_column(values, index)
    distinct, groups = np.unique(hashes, return_inverse=True)
    if len(distinct) > (1 - MIN_COPY_SHARE) * len(data):
        return singletons
    columns = columns[:MAX_COPY_COLUMNS]
    are_copies = _has_fine_column(columns, len(distinct)) and _exceed_chance(hashes, columns)
    are_copies = are_copies or _has_repeats_beyond_chance(columns, hashes)
    return groups if are_copies else singletons


def _has_fine_column(columns: Sequence[Array], n_distinct_rows: int) -> bool:
    n_values = [len(np.unique(values)) for values in columns]
    is_one_input_and_a_class = len(columns) == 2 and n_values[0] < n_distinct_rows / 2
    return max(n_values) >= max(MIN_FINE_VALUES, n_distinct_rows / 2) and not is_one_input_and_a_class


def _has_repeats_beyond_chance(columns: Sequence[Array], hashes: Array) -> bool:
    """Say whether rows repeat more than chance explains.

    Independent inputs would repeat far less. Related ones repeat more, but then also in all but one column.
    """
    n_equal = count_equal_pairs(hashes)
    without_one_column = (hashes - _hash_column(values, index) for index, values in enumerate(columns))
    n_nearly_equal = sum(count_equal_pairs(partial) - n_equal for partial in without_one_column)
    return bool(n_equal >= 5 and _exceed_chance(hashes, columns[1:]) and n_equal > 2 * n_nearly_equal)


def _exceed_chance(hashes: Array, columns: Sequence[Array]) -> bool:
    """Say whether far more pairs of rows are equal than if these columns were independent."""
    n_pairs = len(hashes) * (len(hashes) - 1) / 2
    n_expected = n_pairs * np.prod([count_equal_pairs(values) / n_pairs for values in columns])
    return bool(count_equal_pairs(hashes) > 5 * n_expected)


def _hash_column(values: Array, index: int) -> Array:
    """Hash each value. A row's hash is the sum of these, so that one column can be taken out again."""
    bits = (values + 0.0).view(np.uint64) + np.uint64(index + 1)  # adding 0 turns −0 into 0
    for _ in range(2):
        bits = (bits ^ (bits >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15 + 2 * index)
    return bits ^ (bits >> np.uint64(31))

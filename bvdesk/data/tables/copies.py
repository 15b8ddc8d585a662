"""Noticing rows that are copies of each other, and not merely equal by chance."""

from collections.abc import Sequence

import numpy as np

from bvdesk.samples import Array

FINE = 20  # distinct values, at the least, in a column that is too fine for chance repeats
FEW = 0.02  # so small a share of repeats comes by chance among rounded values, and hardly moves the error
MOST_COMPARED = 40  # columns


def groups_of_copies(inputs: Sequence[Array], target: Array) -> Array:
    """A number for each row, from 0, which copies share."""
    each_alone = np.arange(len(target))
    if not inputs:
        return each_alone
    columns = [target, *inputs]
    hashes = sum((_hashed(column, place) for place, column in enumerate(columns)), np.zeros(len(target), np.uint64))
    distinct, groups = np.unique(hashes, return_inverse=True)
    if len(distinct) > (1 - FEW) * len(target):
        return each_alone
    are_copies = _has_a_fine_column(columns, len(distinct)) or _repeat_beyond_chance(columns, hashes)
    return groups if are_copies else each_alone


def _has_a_fine_column(columns: Sequence[Array], distinct_rows: int) -> bool:
    values = [len(np.unique(column)) for column in columns[:MOST_COMPARED]]
    is_one_input_and_a_class = len(columns) == 2 and values[0] < distinct_rows / 2
    return max(values) >= max(FINE, distinct_rows / 2) and not is_one_input_and_a_class


def _repeat_beyond_chance(columns: Sequence[Array], hashes: Array) -> bool:
    """Independent inputs would repeat far less. Related ones repeat more, but then also in all but one column."""
    exact, all_pairs = _equal_pairs(hashes), len(hashes) * (len(hashes) - 1) / 2
    by_chance = all_pairs * np.prod([_equal_pairs(column) / all_pairs for column in columns[1:MOST_COMPARED]])
    compared = enumerate(columns[:MOST_COMPARED])
    nearly = sum(_equal_pairs(hashes - _hashed(column, place)) - exact for place, column in compared)
    return bool(exact >= 5 and exact > 5 * by_chance and exact > 2 * nearly)


def _equal_pairs(values: Array) -> float:
    counts = np.unique(values, return_counts=True)[1].astype(float)
    return float(counts @ (counts - 1)) / 2


def _hashed(column: Array, place: int) -> Array:
    """A row's hash is the sum of these, so that one column can be taken out again."""
    bits = (column + 0.0).view(np.uint64) + np.uint64(place + 1)  # adding 0 turns −0 into 0
    for _ in range(2):
        bits = (bits ^ (bits >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15 + 2 * place)
    return bits ^ (bits >> np.uint64(31))

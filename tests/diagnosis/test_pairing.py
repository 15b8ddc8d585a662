"""Comparing two models row by row."""

import numpy as np
import pytest
from scipy.stats import ttest_rel

from bvdesk.diagnosis.pairing import pair_losses
from bvdesk.diagnosis.records import Performance
from bvdesk.tables.arrays import SplitArguments, frame_from_arrays

RANDOM = np.random.default_rng(0)
FRAME = frame_from_arrays(RANDOM.normal(size=(200, 3)), RANDOM.normal(size=200), SplitArguments(), None)


def lead(before, after):
    saving = pair_losses(Performance(before, {}), Performance(after, {}), FRAME)
    return saving.value / saving.se


def test_similar_losses_are_compared_as_by_a_paired_t_test():
    random = np.random.default_rng(1)
    misses = random.normal(size=200)
    before, after = (misses + 0.3 * random.normal(size=200)) ** 2, misses**2
    assert lead(before, after) == pytest.approx(ttest_rel(before, after).statistic, rel=0.1)
    assert lead(after, before) == pytest.approx(-lead(before, after))


def test_a_long_tail_does_not_hide_a_large_lead_and_one_row_does_not_make_one():
    after = np.random.default_rng(2).normal(size=200) ** 2
    long_tailed, one_slip = 5 * after, after.copy()
    long_tailed[:2] = 2000
    one_slip[0] = 400
    assert ttest_rel(long_tailed, after).statistic < 2 < 4 < lead(long_tailed, after)
    assert lead(one_slip, after) < 2

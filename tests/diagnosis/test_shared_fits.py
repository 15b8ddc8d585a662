"""Fits that the five rounds of a shuffle share."""

import itertools

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression

import bvdesk
from bvdesk.diagnosis.rounds.plans import Role, plan_fits
from bvdesk.diagnosis.rounds.splits import split_rows
from bvdesk.diagnosis.table import Table
from bvdesk.engine.study.options import Options
from bvdesk.learners import build_learner
from bvdesk.tables.arrays import SplitArguments, frame_from_arrays

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(403, 3))
Y = X[:, 0] + RANDOM.normal(size=403)


@pytest.mark.parametrize("groups", [None, np.arange(403) // 7])
def test_shared_fits_never_see_the_rows_that_they_are_compared_on(groups):
    table = Table(contents=frame_from_arrays(X, Y > 0, SplitArguments(groups), None))
    plans = [
        each
        for each in plan_fits(table, [build_learner({"kind": "tree"}, table.domain)], Options())
        if each.shares_fits
    ]
    assert {each.role for each in plans} == {Role.MAIN, Role.LEARNING_CURVE}
    for plan in plans:
        split = split_rows(table, plan, 5, Options())
        assert len(split.rounds) == len(split.training_sets) == 5
        for one_round in split.rounds:
            parts = [one_round.test_rows, *(split.training_sets[index] for index in one_round.set_indices)]
            assert len(parts) >= 3 and all(0.85 * plan.size <= len(rows) <= plan.size for rows in parts[1:])
            for one, other in itertools.combinations(parts, 2):
                assert not set(table.frame.groups[one]) & set(table.frame.groups[other])


def test_a_shuffles_five_rounds_take_five_fits_and_equal_a_plain_loop():
    trained_on = []

    class Noting(LinearRegression):
        def fit(self, inputs, outcome):
            trained_on.append(np.flatnonzero(np.isin(Y, outcome)))
            return super().fit(inputs, outcome)

    result = bvdesk.diagnose(lambda: Noting(), X, Y, advice=False, replicates=5, workers=1)
    halves = [rows for rows in trained_on if len(rows) > 150 and len(rows) < 200]
    held_out = [np.setdiff1d(range(403), rows) for rows in trained_on if len(rows) > 300]
    assert len(halves) == len(held_out) == result.steps[0][0].fits == 5
    variances, totals = [], []
    for held in held_out:
        (own,) = (pair for pair in itertools.combinations(halves, 2) if len({*held, *pair[0], *pair[1]}) > 390)
        predictions = np.array([LinearRegression().fit(X[rows], Y[rows]).predict(X[held]) for rows in own])
        variances.append(predictions.var(axis=0, ddof=1).mean())
        totals.append(np.mean((predictions - Y[held]) ** 2))
    assert result.table["variance"][0] == pytest.approx(np.mean(variances))
    assert result.table["total"][0] == pytest.approx(np.mean(totals))


def test_a_class_of_three_rows_is_in_every_training_set():
    labels = (np.arange(403) < 3).astype(int)
    assert bvdesk.diagnose(LogisticRegression(), X, labels, advice=False, replicates=10).steps[0][0].failed == 0

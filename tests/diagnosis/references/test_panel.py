"""The references set a floor near the noise, and are remedies that a user can take away."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import Ridge
from sklearn.metrics import make_scorer, mean_pinball_loss
from sklearn.pipeline import make_pipeline

import bvdesk
from bvdesk.diagnosis.references.panel import list_references
from bvdesk.diagnosis.table import Table
from bvdesk.engine.study.options import Options
from bvdesk.learners import build_learner
from bvdesk.learners.registry import is_installed
from bvdesk.tables.arrays import SplitArguments, frame_from_arrays


def draw(n_rows, n_inputs):
    random = np.random.default_rng(0)
    return random.normal(size=(n_rows, n_inputs)), random.normal(size=n_rows)


def diagnose(model, X, y, **options):
    return bvdesk.diagnose(model, X, y, replicates=5, remedy_seconds=0, workers=1, **options).diagnosis


def remedy_of_the_floor(diagnosis):
    return clone(next(remedy for remedy in diagnosis.remedies if remedy.name == diagnosis.floor_model).estimator)


def references_for(X, y, **options):
    table = Table(contents=frame_from_arrays(X, y, SplitArguments(groups="", time=""), None))
    references = list_references(table, [build_learner({"kind": "tree"}, table.domain)], Options(**options))
    return {reference.name: reference for reference in references}


def test_products_of_inputs_are_not_taken_for_noise():
    X, noise = draw(2500, 12)
    y = (X[:, ::2] * X[:, 1::2]).sum(axis=1) + 0.3 * noise
    diagnosis = diagnose(Ridge(), X[:500], y[:500])
    assert 0.7 * 0.09 < diagnosis.floor < 1.5 * 0.09
    predictions = remedy_of_the_floor(diagnosis).fit(X[:500], y[:500]).predict(X[500:])
    assert np.mean((predictions - y[500:]) ** 2) == pytest.approx(diagnosis.floor, rel=0.25)


def test_the_lasso_is_advised_for_a_sparse_truth_in_a_wide_table():
    X, noise = draw(120, 500)
    diagnosis = diagnose(Ridge(), X, X[:, :4] @ [2, -1.5, 1, 1] + 0.5 * noise)
    assert diagnosis.remedies[0].name == "the lasso"
    assert diagnosis.floor < 2 * 0.25


def test_a_column_that_the_model_drops_does_not_lower_the_floor():
    inputs, noise = draw(100, 2)
    y = inputs[:, 0] + noise
    X = pd.DataFrame({"a": inputs[:, 0], "b": inputs[:, 1], "known later": y + 0.2 * inputs[::-1, 1]})
    model = make_pipeline(make_column_transformer(("drop", ["known later"]), remainder="passthrough"), Ridge())
    diagnosis = diagnose(model, X, y)
    assert diagnosis.floor > 0.7
    assert not any(remedy.advised for remedy in diagnosis.remedies)


def test_the_remedy_for_a_quantile_model_lowers_its_pinball_loss():
    X, noise = draw(2200, 3)
    y = 3 * X[:, 0] + X[:, 1] + noise
    model = HistGradientBoostingRegressor(loss="quantile", quantile=0.9, max_iter=10)
    scorer = make_scorer(mean_pinball_loss, alpha=0.9, greater_is_better=False)
    remedy = remedy_of_the_floor(diagnose(model, X[:200], y[:200], scoring=scorer))
    before, after = (-scorer(each.fit(X[:200], y[:200]), X[200:], y[200:]) for each in (model, remedy))
    assert after < min(before, 1.25 * 0.1755)  # the least pinball loss of standard normal noise


def test_a_wide_sparse_matrix_still_gets_linear_remedies():
    X = sparse.random(100, 1200, density=0.02, format="csr", rng=0)
    y = X @ np.ones(1200) + draw(100, 1)[1]
    remedies = {remedy.name: remedy for remedy in diagnose(Ridge(), X, y).remedies}
    assert remedies["a linear model"].estimator.fit(X, y).predict(X).shape == (100,)


def test_the_references_of_a_study_can_be_stored_and_sent_to_workers():
    references = references_for(*draw(100, 5), loss="quantile", quantile=0.9)
    assert pickle.loads(pickle.dumps(references)) == references
    assert all(is_installed(each.learner) and each.learner.quantile == 0.9 for each in references.values())
    assert "nearest neighbours" not in references


def test_models_are_left_out_or_given_fewer_rows_where_they_would_be_slow():
    assert set(references_for(*draw(60, 600))) == {"a linear model", "the lasso", "gradient boosting"}
    long = references_for(*draw(20_000, 4))
    assert long["a linear model"].max_rows is None
    assert long["a Gaussian process"].max_rows < 5000

"""The verdict says how good the model is, what to do and why, and no sentence contradicts its numbers or another."""

import re
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.tree import DecisionTreeRegressor

import bvdesk
from bvdesk.diagnosis.finding import Doubt, Finding
from bvdesk.diagnosis.forecast import ForecastLimit
from bvdesk.diagnosis.verdict import rows_needed_text, verdict_on
from tests.diagnosis.made_up_diagnoses import made_up_diagnosis
from tests.diagnosis.reading_verdicts import NUMBER, assert_true_to, assert_written

SAVED = Path(__file__).parents[1] / "document" / "storage" / "saved"
QUICK = {"replicates": 5, "workers": 1, "remedy_seconds": 0}
X = np.random.default_rng(0).uniform(-2, 2, (120, 2))
NOISE = np.random.default_rng(1).normal(size=120)
MADE_UP = [made_up_diagnosis(Random(seed)) for seed in range(400)]


@settings(max_examples=500, derandomize=True, deadline=None, database=None)
@given(st.randoms(use_true_random=True), st.integers(1, 3))
def test_no_sentence_contradicts_the_numbers_or_another_sentence(random, best_of):
    diagnosis = made_up_diagnosis(random)
    assert_true_to(diagnosis, str(verdict_on(diagnosis, best_of)))


def test_the_made_up_diagnoses_reach_every_finding_and_doubt():
    assert {each.doubt or each.finding for each in MADE_UP} == {*Finding, *Doubt} - {Finding.UNSURE}
    assert {each.all_rows.limit for each in MADE_UP} == {None, *ForecastLimit}


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("far better than", "worse than"),
        ("is worse than", "is better than"),
        ("should lower", "should raise"),
        ("High bias", "High variance"),
        ("best confirmed", "best found"),
        ("later rows of known groups", "later rows"),
        (" of the earlier rows", ""),
        (" (bvdesk's self-tuned version)", ""),
        (", so the gain is no sign of a signal", ""),
        ("still worse than", "only about as good as"),
        ("may be flipped", "are fine"),
        ("It is trained for", "It is fit for"),
        ("reached by a spline", "reached by the tree"),
        ("Why not", "It has 3 parts."),
    ],
)
def test_the_reader_notices_a_false_sentence(true, false):
    texts = ((each, str(verdict_on(each)) + " Why not") for each in MADE_UP if each.error > 0)
    diagnosis, text = next((each, text) for each, text in texts if true in text)
    with pytest.raises(AssertionError, match="not true to its numbers"):
        assert_true_to(diagnosis, text.replace(true, false))


@pytest.mark.parametrize(
    ("model", "y", "arguments", "said"),
    [
        (LinearRegression(), 4e4 * (X[:, 0] ** 2 + NOISE / 9), {}, "High bias"),
        (LinearRegression(), X[:, 0] + NOISE, {"loss": "absolute", "advice": False}, "always guessing the median"),
        (LinearRegression(), X[:, 0] + NOISE, {"loss": "quantile", "quantile": 0.9, "advice": False}, "90% quantile"),
        (LinearRegression(), 9 + X[:, 0] + NOISE, {"loss": "squared-log", "advice": False}, "by a factor of"),
        (LogisticRegression(), X[:, 0] + NOISE > 0, {"advice": False}, "always guessing the commonest class"),
        (LinearRegression(), X[:, 0] + NOISE, {"scoring": "r2", "advice": False}, "its R² is"),
        (LinearRegression(), X[:, 0] + NOISE, {"quantile": 0.9}, "trained for the squared loss, not for the 90%"),
        (DecisionTreeRegressor(), NOISE, {}, "the gain is no sign of a signal"),
        (LogisticRegression(), np.arange(120) // 15 % 2, {"time": np.arange(120)}, "repeating the last known class"),
        (
            DecisionTreeRegressor(),
            X[:, 0] + NOISE,
            {"groups": np.arange(120) % 20, "time": np.arange(120) // 20, "advice": False},
            "On later rows of new groups",
        ),
        (DummyRegressor(), NOISE.cumsum(), {"time": np.arange(120)}, "worse than repeating the last known value"),
        (
            LogisticRegression(),
            np.where(X[:, 0] + NOISE > 1, "bad", "good"),
            {"scoring": "f1", "advice": False},
            'for the class "bad"',
        ),
        (LinearRegression(), X + NOISE[:, None], {"advice": False}, "its 2 targets"),
    ],
)
def test_a_real_verdict_is_true_to_its_numbers(model, y, arguments, said):
    result = bvdesk.diagnose(model, X, y, **QUICK, **arguments)
    assert said in result.verdict
    assert_true_to(result.diagnosis, result.verdict)


def test_the_lead_is_in_the_targets_units_and_against_the_baseline():
    y = 1e5 * (X[:, 0] + NOISE / 4)
    result = bvdesk.diagnose(LinearRegression(), X, y, advice=False, **QUICK)
    miss, baseline = re.findall(NUMBER, verdict_on(result.diagnosis).headline)
    assert float(miss.replace(",", "")) == pytest.approx(np.std(1e5 * NOISE / 4), rel=0.1)
    assert float(baseline.replace(",", "")) == pytest.approx(np.std(y), rel=0.1)


def test_the_probabilities_of_the_wrong_class_get_a_hint():
    y = X[:, 0] + NOISE / 2 > 0
    plan = bvdesk.plan(X, y, scoring="roc_auc", max_fits=12)
    flipped = [LogisticRegression().fit(X[train], y[train]).predict_proba(X[test])[:, 0] for train, test in plan.splits]
    result = plan.diagnose(flipped)
    assert "may be flipped" in result.verdict
    assert_true_to(result.diagnosis, result.verdict)


def test_a_verdict_is_short():
    lengths = [len(str(verdict_on(each)).split()) for each in MADE_UP if not (each.checks or each.other_splits)]
    assert np.median(lengths) <= 145


def test_a_scorer_that_gave_no_number_is_named_and_the_loss_speaks():
    scored = next(each for each in MADE_UP if each.score and each.error > 0)
    verdict = verdict_on(replace(scored, score=replace(scored.score, value=np.nan)))
    assert f'"{scored.score.name}" gave no number' in verdict.warning
    assert "unknown" not in str(verdict)


def test_a_verdict_goes_from_how_good_to_what_to_do_to_why():
    signs = ("That is", "Try ", "Twice the rows", "High bias")
    texts = (str(verdict_on(each)) for each in MADE_UP)
    text = next(text for text in texts if all(sign in text for sign in signs))
    places = list(map(text.index, signs))
    assert places == sorted(places)


@pytest.mark.parametrize("name", ["version-2.bvd", "version-3.bvd"])
def test_an_earlier_diagnosis_is_worded_with_the_numbers_that_it_had(name):
    result = bvdesk.load(SAVED / name, scene=1)
    assert_true_to(result.diagnosis, result.verdict)


def test_the_rows_for_an_error_are_counted_or_said_to_be_unknown():
    diagnosis = next(
        each
        for each in MADE_UP
        if each.has_advice
        and each.error > 0
        and each.rows > 100
        and each.forecast(3 * each.rows).error < 0.8 * each.error
    )
    goal = diagnosis.forecast(3 * diagnosis.rows).error
    assert_written(re.match(f"About ({NUMBER}) rows", rows_needed_text(diagnosis, goal))[1], 3 * diagnosis.rows)
    assert "already" in rows_needed_text(diagnosis, 2 * diagnosis.error)
    assert "not expected" in rows_needed_text(diagnosis, 0)
    in_time = replace(diagnosis, all_rows=replace(diagnosis.all_rows, limit=ForecastLimit.TIME))
    assert "cannot tell" in rows_needed_text(in_time, goal)

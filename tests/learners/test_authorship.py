"""What an author may leave out, and what becomes of an author's mistakes."""

from typing import ClassVar

import numpy as np
import pytest
from pydantic import Field
from sklearn.svm import LinearSVC

import bvdesk
from bvdesk.core.settings import field_specs
from bvdesk.learners import LEARNERS, build_learner, learners_for, plugin_problems
from tests.making import study

CURVE = bvdesk.Domain("regression", 20, 1)


class Bare(bvdesk.Learner):
    kind: str = "bare"
    share_kept: float = Field(0.5, gt=0, lt=1)
    rounds: int = 4

    def fit(self, sample, queries, random):
        return bvdesk.Fit(np.full(len(queries), self.share_kept))


def test_a_bare_learner_gets_words_sweeps_and_a_safe_stop(monkeypatch):
    monkeypatch.setitem(LEARNERS, "bare", Bare)
    learner = build_learner({"kind": "BARE"}, CURVE)
    assert (learner.kind, learner.describe(), learner.interruptible) == ("bare", "Bare", False)
    assert (field_specs(Bare)["share_kept"].title, bool(field_specs(Bare)["rounds"].description)) == (
        "Share kept",
        True,
    )
    assert learner.proposed_sweeps(CURVE) == {"share_kept": [0.05, 0.15, 0.5], "rounds": [1, 2, 4, 8, 16]}
    assert bvdesk.run(study("bare", {"kind": "curve", "function": "step"})).table["total"] == pytest.approx([0.25])


def test_a_learner_that_still_declares_sceneries_runs(monkeypatch):
    class Earlier(Bare):
        sceneries: ClassVar[tuple[str, ...]] = ("curve", "table")

    monkeypatch.setitem(LEARNERS, "bare", Earlier)
    assert bvdesk.run(study("bare", "curve")).table["variance"] == [0]


@pytest.mark.parametrize("learner", ["bare", {"kind": "bagging", "learner": "bare"}])
@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda count: bvdesk.Fit(np.zeros((1, 1))), r"Bare gave the shape \(1, 1\), where"),
        (lambda count: bvdesk.Fit(np.zeros((count, 2))), r"Bare gave the shape \(\d+, 2\)"),
        (lambda count: None, "Bare must return a Fit, not NoneType"),
        (lambda count: {}["weights"], "Bare raised KeyError: 'weights'"),
    ],
)
def test_a_mistake_in_fit_is_a_failed_fit_that_says_why(monkeypatch, learner, answer, message):
    monkeypatch.setitem(LEARNERS, "bare", Bare)
    monkeypatch.setattr(Bare, "fit", lambda self, sample, queries, random: answer(len(queries)))
    with pytest.raises(bvdesk.InputError, match=message):
        bvdesk.run(study(learner, "curve"))


def test_a_suits_that_raises_for_one_dataset_is_reported(monkeypatch):
    monkeypatch.setitem(LEARNERS, "bare", Bare)
    monkeypatch.setattr(LEARNERS, "_problems", [])
    monkeypatch.setattr(Bare, "suits", classmethod(lambda cls, domain: 1 / (domain.size - 20)))
    assert "bare" not in learners_for(CURVE)
    assert "ZeroDivisionError" in plugin_problems()[0]


@pytest.mark.parametrize("claims_probabilities", [True, False])
def test_an_estimators_hard_labels_are_never_scored_as_probabilities(monkeypatch, claims_probabilities):
    class Hard(bvdesk.Estimator):
        gives_probabilities = claims_probabilities
        kind: str = "hard"

        def build(self, classes, seed):
            return LinearSVC()

    monkeypatch.setitem(LEARNERS, "hard", Hard)
    assert bvdesk.run(study("hard", loss="zero-one")).table["error_rate"] < 0.25
    for loss in ("squared", "log"):
        with pytest.raises(bvdesk.InputError, match='the loss "zero-one"'):
            bvdesk.run(study("hard", loss=loss))

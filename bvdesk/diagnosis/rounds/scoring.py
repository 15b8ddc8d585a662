"""Scores that stand beside the loss: the error rate, the AUC, and any of scikit-learn's scorers."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bvdesk.core.errors import SettingError
from bvdesk.core.samples import Array, class_probabilities
from bvdesk.diagnosis.table import Table
from bvdesk.engine.losses.decompositions import decisions
from bvdesk.learners import Fit, Learner
from bvdesk.learners.adapter import load_scikit_learn
from bvdesk.learners.own import OwnModel
from bvdesk.tables.arrays import rows_of


@dataclass(frozen=True)
class RoundScores:
    """One model's fits of one round, at each held-out row."""

    test_rows: Array
    training_size: float
    shares_fits: bool
    loss: Array  # (held,)
    variance: Array  # (held,)
    answers: Array  # (held, 1): the mean number; or (held, classes): each class's share of the decisions
    train_error: float
    optimisation_variance: float  # the part of the mean variance that comes from the seed
    spread_between_sets: float  # the variance, between the training sets, of their true error; it may be < 0
    diversity: float = np.nan  # of an ensemble's members, averaged over the rows


def misclassified(answers: Array, labels: Array) -> Array:
    """At each row, from 0 to 1: a tie is partly wrong."""
    return 1 - decisions(answers)[np.arange(len(labels)), labels]


def area_under_roc(answers: Array, labels: Array, weights: Array) -> float:
    """With more than two classes, the mean of each against the rest. NaN if the rows are all of one class."""
    probabilities, areas = class_probabilities(answers), []
    for label in np.unique(labels):
        places = np.unique(probabilities[:, label], return_inverse=True)[1]
        own, others = (np.bincount(places, weights * members) for members in (labels == label, labels != label))
        if own.any() and others.any():
            areas.append(own @ (others.cumsum() - others / 2) / (own.sum() * others.sum()))
    return float(np.mean(areas)) if areas else np.nan


def scores_of(table: Table, learner: Learner, fit: Fit, held: Array) -> dict[str, float]:
    """By scorer. NaN where one has no value on these rows. Raises SettingError if one cannot be used at all."""
    caller = learner.caller if isinstance(learner, OwnModel) else None
    scorers = dict(zip(table.scoring, table.scoring, strict=True)) | dict(caller.scorers if caller else {})
    if not scorers:
        return {}
    load_scikit_learn()
    from sklearn import config_context
    from sklearn.metrics import get_scorer

    frame, found = table.frame, {}
    observed = frame.target[held].astype(int) if frame.classes else frame.target[held]
    if caller:
        model, inputs = fit.model, rows_of(caller.inputs, frame.lines[held])
        observed = caller.classes[observed] if frame.classes else observed
    else:
        model, inputs = _Answered(fit.values[: len(held)], len(frame.classes)), held[:, None]
    weighing = {} if frame.weights is None else {"sample_weight": frame.weights[held]}
    for name, scorer in scorers.items():
        try:
            with config_context(**(caller.config if caller else {})):
                found[name] = float(get_scorer(scorer)(model, inputs, observed, **weighing))
        except (ValueError, TypeError, AttributeError) as error:
            if not (frame.classes and len(np.unique(observed)) < len(frame.classes)):
                raise SettingError("scoring", f'"{name}" failed on {learner.describe()}: {error}') from None
            found[name] = np.nan
    return found


@dataclass(frozen=True)
class _Answered:
    """A fit's answers, dressed as the fitted estimator that a scorer asks."""

    answers: Array
    classes: int

    @property
    def classes_(self) -> Array:
        return np.arange(self.classes)

    def predict(self, _inputs: Any) -> Array:
        return self.predict_proba(_inputs).argmax(axis=1) if self.classes else self.answers[:, 0]

    def predict_proba(self, _inputs: Any) -> Array:
        probabilities = class_probabilities(self.answers).clip(1e-15, 1)
        return probabilities / probabilities.sum(axis=1, keepdims=True)

    def __sklearn_tags__(self) -> Any:
        from sklearn.dummy import DummyClassifier, DummyRegressor

        return (DummyClassifier() if self.classes else DummyRegressor()).__sklearn_tags__()

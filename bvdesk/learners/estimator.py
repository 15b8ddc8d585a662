"""A learner that is made of a scikit-learn model."""

from abc import abstractmethod
from typing import Any, Self

import numpy as np
from pydantic import PrivateAttr

from bvdesk.core.samples import Array, Points, Sample, class_code
from bvdesk.learners.adapter import Adapter, load_scikit_learn
from bvdesk.learners.base import LABEL_LOSSES, Fit, Learner


class Estimator(Learner):
    """A subclass needs only `build`. So that settings suit any unit, coordinates and numeric targets are standardised.

    Classes are answered by `predict_proba`. A model without it answers by `predict` under a 0-1 loss, and otherwise by
    `margins`, if the learner `gives_scores`.
    """

    _labels_suffice: bool = PrivateAttr(False)

    @abstractmethod
    def build(self, classes: bool, seed: int) -> Any:
        """An unfitted classifier if `classes`, and otherwise a regressor. Import scikit-learn here: it is slow to load."""

    def margins(self, model: Any, queries: Array) -> Array:
        """A fitted classifier's scores, whose targets are ±1: (queries,) for two classes, or (queries, classes)."""
        return model.decision_function(queries)

    def coefficients(self, model: Any) -> Array | None:
        """A fitted linear model's weight for each input, if their paths are worth showing."""
        return None

    def for_loss(self, loss: str) -> Self:
        learner = self.model_copy()
        learner._labels_suffice = loss in LABEL_LOSSES
        return learner

    def changed(self, name: str, value: object) -> Self:
        learner = super().changed(name, value)
        learner._labels_suffice = self._labels_suffice
        return learner

    def fit(self, sample: Sample, queries: Points, random: np.random.Generator) -> Fit:
        load_scikit_learn()
        classes = sample.domain.classes
        model = self.build(classes > 0, int(random.integers(2**31)))
        adapter = Adapter(model, self.describe(), np.arange(classes))
        inputs, asked = _features(sample, queries)
        if not classes:
            centre, scale = sample.targets.mean(), sample.targets.std() or 1.0
            adapter.fit(inputs, (sample.targets[:, 0] - centre) / scale)
            return Fit(adapter.numbers(asked) * scale + centre, coefficients=self.coefficients(model))
        labels = sample.labels
        if not np.ptp(labels):  # most classifiers refuse a single class
            return Fit(class_code(np.eye(classes)[np.full(len(queries), labels[0])]))
        adapter.fit(inputs, labels)
        if self._labels_suffice and not hasattr(model, "predict_proba"):
            answers = adapter.labels(asked)
        elif self.gives_scores and not hasattr(model, "predict_proba"):
            answers = adapter.scores(asked, self.margins)
        else:
            answers = adapter.probabilities(asked)
        return Fit(answers, coefficients=self.coefficients(model))


def one_row_of(weights: Array) -> Array | None:
    """None where each of several classes has its own."""
    return weights.ravel() if len(np.atleast_2d(weights)) == 1 else None


def _features(sample: Sample, queries: Points) -> tuple[Array, Array]:
    """The training inputs and the queries, as floats. Coordinates are standardised by the training set alone."""
    inputs, asked = np.asarray(sample.inputs.values, float), np.asarray(queries.values, float)
    if sample.domain.inputs != "coordinates":
        return inputs, asked
    centre, scale = inputs.mean(axis=0), np.where(np.ptp(inputs, axis=0) > 0, inputs.std(axis=0), 1.0)
    return (inputs - centre) / scale, (asked - centre) / scale

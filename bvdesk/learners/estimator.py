"""The base class of learners that build a scikit-learn model from their settings."""

from abc import abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import PrivateAttr

from bvdesk.core.samples import Array, Points, Sample, class_code
from bvdesk.learners.adapter import Adapter, load_scikit_learn
from bvdesk.learners.base import Fit, Learner
from bvdesk.learners.scaling import Scaling, reported_coefficients, target_scale


class Estimator(Learner):
    """A learner made of a scikit-learn model. A subclass needs only `build`.

    Coordinates and numeric targets are standardised, so that the settings suit any unit. Classes are predicted by
    `predict_proba`. A model without it uses `predict` under a 0-1 loss, and otherwise `margins`, if the learner
    `gives_scores`.
    """

    standardises_target: ClassVar[bool] = True  # whether the model of `build` is fitted to a standardised target

    _labels_suffice: bool = PrivateAttr(default=False)

    @abstractmethod
    def build(self, classes: bool, seed: int) -> Any:
        """Return an unfitted classifier if `classes`, or else a regressor. Import scikit-learn here: it is slow to load."""

    def margins(self, model: Any, queries: Array) -> Array:
        """Return a fitted classifier's scores, whose targets are ±1: (queries,) for two classes, or (queries, classes)."""
        return model.decision_function(queries)

    def coefficients(self, model: Any) -> Array | None:
        """Return a fitted linear model's weight for each input, if their paths are worth showing."""
        return None

    def for_labels(self) -> Self:
        learner = self.model_copy()
        learner._labels_suffice = True
        return learner

    def changed(self, name: str, value: object) -> Self:
        learner = super().changed(name, value)
        learner._labels_suffice = self._labels_suffice
        return learner

    def fit(self, sample: Sample, queries: Points, random: np.random.Generator) -> Fit:
        load_scikit_learn()
        n_classes = sample.domain.classes
        model = self._build_for_fit(n_classes > 0, int(random.integers(2**31)))
        adapter = Adapter(model, self.describe(), np.arange(n_classes))
        scaling = Scaling.of(sample)
        train_inputs = scaling.apply(sample.inputs.values)
        query_inputs = scaling.apply(queries.values)
        if not n_classes:
            centre = sample.targets.mean()
            scale = target_scale(sample)
            adapter.fit(train_inputs, (sample.targets[:, 0] - centre) / scale)
            return self._fit_of(model, sample, adapter.predict_numbers(query_inputs) * scale + centre)
        labels = sample.labels
        if np.ptp(labels) == 0:  # most classifiers refuse a single class
            return Fit(class_code(np.eye(n_classes)[np.full(len(queries), labels[0])]))
        adapter.fit(train_inputs, labels)
        if self._labels_suffice and not hasattr(model, "predict_proba"):
            predictions = adapter.predict_labels(query_inputs)
        elif self.gives_scores and not hasattr(model, "predict_proba"):
            predictions = adapter.predict_scores(query_inputs, self.margins)
        else:
            predictions = adapter.predict_probabilities(query_inputs)
        return self._fit_of(model, sample, predictions)

    def _build_for_fit(self, classes: bool, seed: int) -> Any:
        """Return the model of `build`, which exported scripts show, or one that gives its answers sooner."""
        return self.build(classes, seed)

    def _fit_of(self, model: Any, sample: Sample, predictions: Array) -> Fit:
        weights = self.coefficients(model)
        is_by_input = weights is not None and len(weights) == sample.inputs.values.shape[1]
        return Fit(
            predictions, coefficients=reported_coefficients(np.asarray(weights), sample) if is_by_input else weights
        )


def single_row(weights: Array) -> Array | None:
    """Return a linear model's weights as a vector, or None if each of several classes has a row of them."""
    return weights.ravel() if len(np.atleast_2d(weights)) == 1 else None

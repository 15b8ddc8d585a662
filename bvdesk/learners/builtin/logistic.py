"""Logistic regression."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from bvdesk.core.samples import Array, Domain, Points, Sample, TaskKind, class_code
from bvdesk.learners.base import Fit
from bvdesk.learners.estimator import Estimator, single_row
from bvdesk.learners.scaling import Scaling
from bvdesk.learners.softmax_regression import PenalisedLogLoss, log_probabilities, minimise


class Logistic(Estimator):
    """A linear classifier with a penalty on its weights."""

    title: ClassVar[str] = "Logistic regression"
    tasks: ClassVar[tuple[TaskKind, ...]] = ("classification",)
    interruptible: ClassVar[bool] = True  # a table's fits go to a process in any case
    is_quick: ClassVar[bool] = True

    kind: Literal["logistic"] = "logistic"
    c: float = Field(
        1,
        ge=1e-9,
        le=1e9,
        title="Inverse penalty C",
        description="The inverse of the penalty. Larger: less bias, more variance.",
    )

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        return {"c": (0.001, 0.01, 0.1, 1, 10, 100)}

    def build(self, classes: bool, seed: int) -> Any:
        from bvdesk.learners.builtin.reference.parts.classifiers import logistic_regression

        return logistic_regression(self.c, max_iter=1000)

    def coefficients(self, model: Any) -> Array | None:
        return single_row(model.coef_)

    def fit(self, sample: Sample, queries: Points, random: np.random.Generator) -> Fit:
        """Minimise ½Σw² + C times the sum of the log loss. A table gets the model of `build`, which does the same."""
        if sample.domain.inputs == "standardised":
            return super().fit(sample, queries, random)
        scale = Scaling.of(sample).scale
        scaling = Scaling(sample.inputs.values.mean(axis=0), scale)  # centring moves only the free constants
        features, query_features = (_with_constant(scaling.apply(each.values)) for each in (sample.inputs, queries))
        present = np.unique(sample.labels)
        indicators = (sample.labels == present[:, None]).astype(float)
        # With two classes, w is the difference of their weights, and its square is twice the sum of theirs.
        is_binary = len(present) == 2
        penalties = np.append(np.full(len(scale), (2 if is_binary else 1) / self.c), 0)
        weights = minimise(PenalisedLogLoss(features, indicators, penalties))

        probabilities = np.zeros((len(queries), sample.domain.classes))
        probabilities[:, present] = np.exp(log_probabilities(weights, query_features)).T
        coefficients = (weights[1, :-1] - weights[0, :-1]) / scale if is_binary else None
        return Fit(class_code(probabilities), coefficients=coefficients)


def _with_constant(inputs: Array) -> Array:
    """Return a row for each input, and a last row of ones."""
    return np.vstack([inputs.T, np.ones(len(inputs))])

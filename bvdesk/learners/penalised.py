"""The base class of ridge regression and the lasso."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

import numpy as np

from bvdesk.core.samples import CODE, Array, Points, Sample, class_code, class_probabilities
from bvdesk.learners.base import Fit
from bvdesk.learners.estimator import Estimator, single_row
from bvdesk.learners.linear import fit_linear_models


class PenalisedLinear(Estimator):
    """Least squares on the inputs, with a penalty `alpha` on their weights.

    A known truth needs many small fits, so one path serves a whole sweep. A table may be far too large for that, and
    gets the scikit-learn model of `build`, which minimises the same sum.
    """

    interruptible: ClassVar[bool] = True  # a table's fits go to a process in any case
    is_quick: ClassVar[bool] = True
    swept_at_once: ClassVar[str] = "alpha"

    @abstractmethod
    def path(self, alphas: Sequence[float], inputs: Array, targets: Array) -> Array:
        """Return the weights for each ascending penalty, (alphas, inputs, outputs), given centred and scaled data."""

    def coefficients(self, model: Any) -> Array | None:
        return single_row(model.coef_)

    def fit(self, sample: Sample, queries: Points, random: np.random.Generator) -> Fit:
        return self.fit_sweep([self.value_of("alpha")], sample, queries, random)[0]

    def fit_sweep(
        self, values: Sequence[float], sample: Sample, queries: Points, random: np.random.Generator
    ) -> list[Fit]:
        if sample.domain.inputs == "standardised":
            return [Estimator.fit(self.changed("alpha", alpha), sample, queries, random) for alpha in values]
        fits = fit_linear_models(partial(self.path, values), sample, queries)
        if not sample.domain.classes:
            return fits
        return [replace(fit, values=self._class_predictions(fit.values, sample.domain.classes)) for fit in fits]

    def _class_predictions(self, scores: Array, n_classes: int) -> Array:
        if self._labels_suffice:
            return class_code(np.eye(n_classes)[class_probabilities(scores).argmax(axis=1)])
        return scores.clip(-CODE, CODE)

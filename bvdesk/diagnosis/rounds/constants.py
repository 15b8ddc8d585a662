"""The constant guesses that give the baseline."""

from typing import ClassVar, Literal

import numpy as np

from bvdesk.core.samples import Points, Sample, class_code
from bvdesk.diagnosis.table import Table
from bvdesk.engine.study.options import Options
from bvdesk.learners import Fit, Learner

GUESSED_QUANTILES = (0.02, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.98)
MAX_GUESSED_CLASSES = 5  # of more, a scorer seldom favours any but the commonest


class Constant(Learner):
    """Predicts one value everywhere: by default, that with the least loss on its training set."""

    title: ClassVar[str] = "a constant guess"
    offered_to_users: ClassVar[bool] = False

    kind: Literal["constant"] = "constant"
    options: Options
    quantile: float | None = None  # of the training targets, to predict instead
    label: int | None = None  # the index of a class to predict instead

    def fit(self, sample: Sample, queries: Points, random: np.random.Generator) -> Fit:
        if self.label is not None:
            guess = class_code(np.eye(sample.domain.classes)[[self.label]])
        elif self.quantile is not None:
            guess = np.quantile(sample.targets, self.quantile, axis=0, method="nearest")
        else:
            guess = self.options.best_constant(sample.targets, sample.weights)
        return Fit(np.tile(guess, (len(queries), 1)))


def list_constants(table: Table, options: Options) -> list[Constant]:
    """List the constant that is best under the loss, and then those that the user's scorer may prefer."""
    constants = [Constant(options=options)]
    n_classes = len(table.frame.classes)
    if not table.first_scorer or n_classes > MAX_GUESSED_CLASSES:
        return constants
    if n_classes:
        return constants + [Constant(options=options, label=label) for label in range(n_classes)]
    return constants + [Constant(options=options, quantile=quantile) for quantile in GUESSED_QUANTILES]

"""The part shared by scikit-learn's models."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, ClassVar

import numpy as np
from threadpoolctl import ThreadpoolController

from bvdesk.learners.base import Fit, Learner
from bvdesk.samples import Points, Sample, class_code


class Estimator(Learner):
    """Subclasses import scikit-learn in `build`, since it is slow to load."""

    sceneries: ClassVar[tuple[str, ...]] = ("table",)

    @abstractmethod
    def build(self, classes: bool, seed: int) -> Any: ...

    def fit(self, sample: Sample, queries: Points, random: np.random.Generator) -> Fit:
        model, inputs = self.build(sample.domain.classes > 0, int(random.integers(2**31))), sample.inputs.values
        with one_openmp_thread():
            if not sample.domain.classes:
                centre, scale = sample.targets.mean(), sample.targets.std() or 1.0  # so that settings suit any unit
                return Fit(
                    model.fit(inputs, (sample.targets[:, 0] - centre) / scale).predict(queries.values)[:, None] * scale
                    + centre
                )
            labels, probabilities = sample.labels, np.zeros((len(queries), sample.domain.classes))
            if not np.ptp(labels):
                probabilities[:, labels[0]] = 1
            elif hasattr(model.fit(inputs, labels), "predict_proba"):
                probabilities[:, model.classes_] = model.predict_proba(queries.values)
            else:
                probabilities[np.arange(len(queries)), model.predict(queries.values)] = 1
            return Fit(class_code(probabilities))


@cache
def _openmp() -> ThreadpoolController:
    import sklearn.ensemble  # noqa: F401  (its OpenMP must be loaded to be found)

    return ThreadpoolController().select(user_api="openmp")


@contextmanager
def one_openmp_thread() -> Iterator[None]:
    """The workers already fill the cores. The limit belongs to the calling thread."""
    with _openmp().limit(limits=1):
        yield

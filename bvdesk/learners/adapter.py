"""The one adapter for models in scikit-learn's style, be they built in, a plug-in's or a Python caller's own."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from bvdesk.core.samples import CODE, Array, class_code
from bvdesk.core.settings import shown
from bvdesk.learners.checking import FailedFit, errors_as_failed_fits

_loading = Lock()


class Adapter:
    """Fits a model, and gives its answers as (queries, outputs). Whatever goes wrong raises FailedFit.

    Parameters
    ----------
    model : object
        Unfitted, with `fit` and `predict`.
    name : str
        What messages call it.
    classes : ndarray of shape (classes,)
        The label of every class, in the order of the class code; a training set may lack some. Empty for regression.
    """

    def __init__(self, model: Any, name: str, classes: Array) -> None:
        self.model, self.name, self.classes = model, name, classes

    def fit(self, inputs: Any, outcome: Array, **arguments: Any) -> None:
        """`outcome` is (N,): numbers, or labels from `classes`."""
        self._outcome = outcome
        with self._calling():
            self.model.fit(inputs, outcome, **arguments)

    def numbers(self, queries: Any) -> Array:
        """A regressor's predictions."""
        with self._calling():
            return self._predictions(queries).astype(float)

    def labels(self, queries: Any) -> Array:
        """The code of each predicted class."""
        with self._calling():
            predictions = self._predictions(queries)
        chosen = predictions == self.classes
        known = chosen.any(axis=1)
        if not known.all():
            stray = shown(np.asarray(predictions[known.argmin(), 0]).item())
            raise FailedFit(f'predict gave {stray}, which is not a class; for numbers, pass task="regression"')
        return class_code(chosen.astype(float))

    def probabilities(self, queries: Any) -> Array:
        """The expected class code."""
        if not hasattr(self.model, "predict_proba"):
            raise FailedFit(f'{self.name} has no predict_proba, which this loss needs; use the loss "zero-one"')
        with self._calling():
            return self._coded(np.asarray(self.model.predict_proba(queries), float))

    def scores(self, queries: Any, margins: Callable[[Any, Any], Array]) -> Array:
        """`margins(model, queries)`, whose targets are ±1, scaled to the class code and clipped to it."""
        with self._calling():
            found = np.asarray(margins(self.model, queries), float)
            of_each_class = np.column_stack([-found, found]) if found.ndim == 1 else found
            return self._coded((of_each_class + 1) / 2).clip(-CODE, CODE)

    def _predictions(self, queries: Any) -> Array:
        predictions = np.asarray(self.model.predict(queries))
        rows = queries.shape[0] if hasattr(queries, "shape") else len(queries)
        if predictions.shape not in ((rows,), (rows, 1)):
            raise FailedFit(f"predict gave the shape {predictions.shape} for {rows} rows")
        return predictions.reshape(-1, 1)

    def _coded(self, shares: Array) -> Array:
        """From a column for each class that the model saw. The others get 0."""
        seen = np.asarray(self.model.classes_) if hasattr(self.model, "classes_") else np.unique(self._outcome)
        return class_code(shares @ (seen[:, None] == self.classes))

    @contextmanager
    def _calling(self) -> Iterator[None]:
        """With a single OpenMP thread, since the workers already fill the cores. The limit is the calling thread's."""
        with errors_as_failed_fits(self.name), _openmp_libraries().limit(limits=1):
            yield


def load_scikit_learn() -> None:
    """Call this before importing any part of it in a worker: two threads that begin at different parts break its imports."""
    with _loading:
        import sklearn.ensemble  # noqa: F401  (which brings the linear models and the SVMs along)


@cache
def _openmp_libraries() -> ThreadpoolController:
    load_scikit_learn()  # its OpenMP must be loaded to be found
    return ThreadpoolController().select(user_api="openmp")

"""The one adapter for models in scikit-learn's style, be they built in, a plug-in's or a Python caller's."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from bvdesk.core.formatting import format_value
from bvdesk.core.samples import CODE, Array, class_code
from bvdesk.learners.failures import FailedFitError, errors_as_failed_fits

_import_lock = Lock()


class Adapter:
    """Fits a model, and gives its predictions as (queries, outputs). Whatever goes wrong raises FailedFitError.

    Parameters
    ----------
    model : object
        Unfitted, with `fit`, and `predict` or `score_samples`.
    name : str
        What messages call it.
    classes : ndarray of shape (classes,)
        The label of every class, in the order of the class code; a training set may lack some. Empty for regression.
    """

    def __init__(self, model: Any, name: str, classes: Array) -> None:
        self.model = model
        self.name = name
        self.classes = classes

    def fit(self, inputs: Any, y: Array, **fit_params: Any) -> None:
        """Fit the model to `y`, (N,): numbers, or labels from `classes`."""
        self._y = y
        with self._calling_model():
            self.model.fit(inputs, y, **fit_params)

    def predict_numbers(self, queries: Any) -> Array:
        with self._calling_model():
            return self._predict(queries).astype(float)

    def predict_labels(self, queries: Any) -> Array:
        """Return the class code of each predicted label."""
        with self._calling_model():
            predictions = self._predict(queries)
        one_hot = predictions == self.classes
        is_known = one_hot.any(axis=1)
        if not is_known.all():
            stray = format_value(np.asarray(predictions[is_known.argmin(), 0]).item())
            raise FailedFitError(f'predict gave {stray}, which is not a class; for numbers, pass task="regression"')
        return class_code(one_hot.astype(float))

    def predict_probabilities(self, queries: Any) -> Array:
        """Return the class code of the predicted probabilities."""
        if not hasattr(self.model, "predict_proba"):
            raise FailedFitError(f'{self.name} has no predict_proba, which this loss needs; use the loss "zero-one"')
        with self._calling_model():
            return self._encode(np.asarray(self.model.predict_proba(queries), float))

    def predict_scores(self, queries: Any, get_margins: Callable[[Any, Any], Array]) -> Array:
        """Return `get_margins(model, queries)`, whose targets are ±1, scaled to the class code and clipped to it."""
        with self._calling_model():
            margins = np.asarray(get_margins(self.model, queries), float)
            if margins.ndim == 1:
                margins = np.column_stack([-margins, margins])
            return self._encode((margins + 1) / 2).clip(-CODE, CODE)

    def estimate_density(self, inputs: Array, queries: Array) -> Array:
        """Fit a density estimator, and return its density at the queries."""
        with self._calling_model():
            self.model.fit(inputs)
            return np.exp(self.model.score_samples(queries)).reshape(-1, 1)

    def _predict(self, queries: Any) -> Array:
        predictions = np.asarray(self.model.predict(queries))
        n_rows = queries.shape[0] if hasattr(queries, "shape") else len(queries)
        if predictions.shape not in ((n_rows,), (n_rows, 1)):
            raise FailedFitError(f"predict gave the shape {predictions.shape} for {n_rows} rows")
        return predictions.reshape(-1, 1)

    def _encode(self, probabilities: Array) -> Array:
        """Return the class code, given a column for each class that the model was trained on. The others get 0."""
        trained_on = np.asarray(self.model.classes_) if hasattr(self.model, "classes_") else np.unique(self._y)
        return class_code(probabilities @ (trained_on[:, None] == self.classes))

    @contextmanager
    def _calling_model(self) -> Iterator[None]:
        """Catch the model's errors, and give the calling thread one OpenMP thread: the workers already fill the cores."""
        with errors_as_failed_fits(self.name), _find_openmp_libraries().limit(limits=1):
            yield


def load_scikit_learn() -> None:
    """Import scikit-learn. A worker must call this first: two threads that begin at different parts break its imports."""
    with _import_lock:
        import sklearn.ensemble  # noqa: F401  (which brings the linear models and the SVMs along)


@cache
def _find_openmp_libraries() -> ThreadpoolController:
    load_scikit_learn()  # its OpenMP must be loaded to be found
    return ThreadpoolController().select(user_api="openmp")

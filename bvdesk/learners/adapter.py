"""The one adapter for models in scikit-learn's style, be they built in, a plug-in's or a Python caller's."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any, Self

import numpy as np

from bvdesk.core.formatting import format_value
from bvdesk.core.samples import CODE, Array, class_code
from bvdesk.learners.failures import FailedFitError, errors_as_failed_fits
from bvdesk.learners.threads import one_openmp_thread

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
    n_outputs : int
        The number of targets, for a model that is fitted already.
    """

    def __init__(self, model: Any, name: str, classes: Array, n_outputs: int = 1) -> None:
        self.model = model
        self.name = name
        self.classes = classes
        self.n_outputs = n_outputs

    def fit(self, inputs: Any, y: Any, /, **fit_params: Any) -> None:
        """Fit the model to `y`, (N,) or (N, outputs): numbers, or labels from `classes`."""
        self._y = y
        self.n_outputs = y.shape[1] if len(np.shape(y)) == 2 else 1
        with self._calling_model():
            self.model.fit(inputs, y, **fit_params)

    def with_model(self, model: Any) -> Self:
        """Return the adapter of another model that was fitted to the same `y`, such as an earlier stage of this one."""
        adapter = copy.copy(self)
        adapter.model = model
        return adapter

    def for_scorers(self) -> Any:
        """Return the fitted model, with the tags and classes that scikit-learn's scorers ask of it, if it had none."""
        from sklearn.dummy import DummyClassifier, DummyRegressor

        attributes = getattr(self.model, "__dict__", {})
        if not hasattr(self.model, "__sklearn_tags__"):
            typical = DummyClassifier() if len(self.classes) else DummyRegressor()
            attributes["__sklearn_tags__"] = typical.__sklearn_tags__
        if len(self.classes) and not hasattr(self.model, "classes_"):
            attributes["classes_"] = np.unique(self._y)
        return self.model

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

    def predict_label_probabilities(self, queries: Any) -> Array:
        """Return the probability of each of a multilabel classifier's labels."""
        with self._calling_model():
            probabilities = self.model.predict_proba(queries)
            if not isinstance(probabilities, list):
                return np.asarray(probabilities, float)
            # Each label has a column for each of the values, of 0 and 1, that it had in the training set.
            by_label = zip(probabilities, self.model.classes_, strict=True)
            return np.column_stack([columns @ np.asarray(values, float) for columns, values in by_label])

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
        predictions = self.model.predict(queries)
        predictions = predictions.toarray() if hasattr(predictions, "toarray") else np.asarray(predictions)
        n_rows = queries.shape[0] if hasattr(queries, "shape") else len(queries)
        columns = predictions.reshape(-1, 1) if predictions.ndim == 1 else predictions
        if columns.shape != (n_rows, self.n_outputs):
            raise FailedFitError(f"predict gave the shape {predictions.shape} for {n_rows} rows")
        return columns

    def _encode(self, probabilities: Array) -> Array:
        """Return the class code, given a column for each class that the model was trained on. The others get 0."""
        trained_on = np.asarray(self.model.classes_) if hasattr(self.model, "classes_") else np.unique(self._y)
        return class_code(probabilities @ (trained_on[:, None] == self.classes))

    @contextmanager
    def _calling_model(self) -> Iterator[None]:
        """Catch the model's errors, and give the calling thread one OpenMP thread: the workers already fill the cores."""
        load_scikit_learn()  # its OpenMP must be loaded to be found
        with errors_as_failed_fits(self.name), one_openmp_thread():
            yield


def load_scikit_learn() -> None:
    """Import scikit-learn. A worker must call this first: two threads that begin at different parts break its imports."""
    with _import_lock:
        import sklearn.ensemble  # noqa: F401  (which brings the linear models and the SVMs along)

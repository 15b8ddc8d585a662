"""The objects that a Python caller passed in, and their rows."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from typing import Any, Self

import numpy as np

from bvdesk.core.samples import Array, take_rows
from bvdesk.learners import introspection
from bvdesk.learners.adapter import load_scikit_learn
from bvdesk.learners.own.building import build_model, is_factory
from bvdesk.learners.own.routing import carry_over
from bvdesk.learners.own.seeding import GlobalGenerators
from bvdesk.learners.own.stages import Stages
from bvdesk.learners.threads import one_openmp_thread


@dataclass(frozen=True, eq=False)
class CallerObjects:
    """The objects that a Python caller passed to `run` or `diagnose`. No file ever holds them.

    Rows are counted by their position in the caller's X, as `Frame.lines` has them.
    """

    estimator: Any  # or a function that makes one
    inputs: Any  # the X of `diagnose`; None if the estimator takes the dataset's inputs, as every learner does
    classes: Array  # the labels that it is trained on, in the order of the class code; empty unless it is a classifier
    sweep_values: dict[float, Any] = field(default_factory=dict)  # of `diagnose`, by their position on the axis
    scorers: Mapping[str, Any] = field(default_factory=dict)  # by name
    config: Mapping[str, Any] = field(default_factory=dict)  # scikit-learn's, which each thread has for itself
    target: Any = None  # the y of `diagnose`
    sample_weight: Array | None = None  # on the caller's scale, on which a penalty's strength depends
    fit_params: Mapping[str, Any] = field(default_factory=dict)
    is_pairwise: bool = False  # whether X holds a kernel or a distance, with a column for each row
    is_multilabel: bool = False  # whether y has a column of 0 and 1 for each of a classifier's labels
    stages: type[Stages] | None = None  # that the sweep counts, if one fit gives them all

    @cached_property
    def generators(self) -> GlobalGenerators:
        return GlobalGenerators(self.estimator)

    @cached_property
    def all_parameters(self) -> dict[str, Any]:
        """The estimator's parameters or, if it does not follow scikit-learn, its attributes that are neither private nor fitted."""
        attributes = getattr(self.estimator, "__dict__", {})
        public = {name: value for name, value in attributes.items() if name == name.strip("_")}
        return introspection.get_parameters(self.estimator) or public

    @cached_property
    def is_plain(self) -> bool:
        """Whether the estimator is scikit-learn's, and holds only single numbers and words, at every value of the sweep.

        Its class can then make each copy. Cloning one and searching its parameters take a sixth as long as a small fit.
        """
        if introspection.package_of(self.estimator) != "sklearn" or is_factory(self.estimator):
            return False
        values = [*vars(self.estimator).values(), *self.sweep_values.values()]
        return all(value is None or isinstance(value, Real | str) for value in values)

    @property
    def n_outputs(self) -> int:
        """The number of columns in y."""
        return self.target.shape[1] if self._has_target_columns else 1

    @property
    def _has_target_columns(self) -> bool:
        return self.target is not None and len(self.target.shape) == 2

    def select_rows(self, rows: Array, train_rows: Array) -> tuple[Any, Any]:
        """Return X and y at these rows, for a model that was fitted to `train_rows`, in that order."""
        return self.select_inputs(rows, train_rows), take_rows(self.target, rows)

    def select_inputs(self, rows: Array, train_rows: Array) -> Any:
        """Return X at these rows. A kernel or a distance keeps only the columns of the training rows."""
        if not self.is_pairwise:
            return take_rows(self.inputs, rows)
        matrix = self.inputs.tocsr() if hasattr(self.inputs, "tocsr") else np.asarray(self.inputs)
        return matrix[np.ix_(rows, train_rows)]

    def select_fit_params(self, fit_params: Mapping[str, Any], rows: Array) -> dict[str, Any]:
        """Return fit parameters for these rows. As in scikit-learn, any value that is as long as y is sliced."""
        n_rows = _count_rows(self.target)
        return {
            name: take_rows(value, rows) if _count_rows(value) == n_rows else value
            for name, value in fit_params.items()
        }

    @contextmanager
    def conditions(self) -> Iterator[None]:
        """Give this thread what the caller's models run under: the caller's settings of scikit-learn, and one core."""
        load_scikit_learn()
        from sklearn import config_context

        with config_context(**self.config), one_openmp_thread():
            yield

    def with_estimator(self, estimator: Any, fit_params: Mapping[str, Any]) -> Self:
        """Return the same data and scorers for another estimator, with those of the fit parameters that it can take."""
        if fit_params:
            with self.conditions():
                fit_params = carry_over(fit_params, build_model(self.estimator, {}), estimator)
        # A network may need its one target as a column, but scikit-learn's models and bvdesk's take a vector.
        package = introspection.package_of(introspection.follow_keywords(estimator)[1])
        wants_vector = self._has_target_columns and self.n_outputs == 1 and package in ("sklearn", "bvdesk")
        return replace(
            self,
            estimator=estimator,
            sweep_values={},
            stages=None,
            target=np.asarray(self.target).ravel() if wants_vector else self.target,
            fit_params=fit_params,
        )


def _count_rows(value: Any) -> int | None:
    """Count the rows of an array, a table or a list. Anything else has none."""
    if hasattr(value, "shape"):
        return value.shape[0] if len(value.shape) else None
    is_sequence = hasattr(value, "__len__") and hasattr(value, "__getitem__")
    return len(value) if is_sequence and not isinstance(value, str | Mapping) and not hasattr(value, "fit") else None

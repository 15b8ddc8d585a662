"""A Python caller's own model, as a learner: a scikit-learn estimator, or anything else with `fit` and `predict`."""

import copy
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral, Real
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, InstanceOf

from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.formatting import format_value
from bvdesk.core.plugins import error_text, unbounded_spec
from bvdesk.core.samples import Array, Domain, Points, Sample, TaskKind, take_rows
from bvdesk.core.settings import Spec
from bvdesk.learners import introspection
from bvdesk.learners.adapter import Adapter, load_scikit_learn
from bvdesk.learners.base import Fit, Learner
from bvdesk.learners.failures import errors_as_failed_fits

_STORED_KEYS = {  # what files call the fields of OwnModel
    "remark": "seeding",
    "swept_name": "parameter",
    "swept_position": "value",
    "numeric_parameters": "parameters",
    "use_probabilities": "soft",
}


@dataclass(frozen=True, eq=False)
class CallerObjects:
    """The objects that a Python caller passed to `run` or `diagnose`. No file ever holds them."""

    estimator: Any  # or a function that makes one
    inputs: Any  # the X of `diagnose`; None if the estimator takes the dataset's inputs, as every learner does
    classes: Array  # the labels that it is trained on, in the order of the class code; empty unless it is a classifier
    sweep_values: dict[float, Any] = field(default_factory=dict)  # of `diagnose`, by their position on the axis
    scorers: Mapping[str, Any] = field(default_factory=dict)  # by name
    config: Mapping[str, Any] = field(default_factory=dict)  # scikit-learn's, which each thread has for itself

    @cached_property
    def all_parameters(self) -> dict[str, Any]:
        """The estimator's parameters or, if it does not follow scikit-learn, its attributes that are neither private nor fitted."""
        attributes = getattr(self.estimator, "__dict__", {})
        public = {name: value for name, value in attributes.items() if name == name.strip("_")}
        return introspection.get_parameters(self.estimator) or public


class OwnModel(Learner):
    """A model that was given to bvdesk in Python. It can be looked at here, but run again only there."""

    title: ClassVar[str] = "Your model"
    tasks: ClassVar[tuple[TaskKind, ...]] = ("regression", "classification", "density")
    offered_to_users: ClassVar[bool] = False

    kind: Literal["own"] = "own"
    name: str = "Your model"
    remark: str = ""  # sentences, such as on its random_state or on weights that it cannot take
    swept_name: str = ""  # of the parameter that `diagnose` sweeps, whose values need not be numbers
    swept_position: float = 0  # of that parameter's value on the axis
    numeric_parameters: dict[str, int | float] = Field(default_factory=dict)  # which a study can sweep
    use_probabilities: bool = False  # whether it predicts by predict_proba
    caller: InstanceOf[CallerObjects] | None = Field(None, exclude=True, repr=False)

    @classmethod
    def from_estimator(cls, estimator: Any, domain: Domain) -> Self:
        """Wrap a copy of the estimator in a study. Raises SettingError unless it is a model that suits the dataset."""
        _check_is_model(estimator)
        load_scikit_learn()
        from sklearn import get_config

        name = type(introspection.final_step(estimator)).__name__
        try:
            estimator = _copy_unfitted(estimator)
        except Exception as error:  # an object may refuse to be copied in any way
            raise SettingError("learner", f"{name} cannot be copied for each fit: {error_text(error)}") from error
        is_classifier = _choose_task(estimator, name, domain) == "classification"
        classes = np.arange(domain.classes if is_classifier else 0)
        caller = CallerObjects(estimator, inputs=None, classes=classes, config=get_config())
        return cls(
            name=name,
            remark=_describe_freezing(name, estimator) or introspection.describe_seeding(name, estimator),
            numeric_parameters=_select_numbers(caller.all_parameters),
            use_probabilities=is_classifier and hasattr(estimator, "predict_proba"),
            caller=caller,
        )

    @classmethod
    def stand_in_for(cls, learner: Learner) -> Self:
        """Return what a file keeps of a learner that is not installed: enough to show its result."""
        specs = learner.numeric_specs()
        finite = _select_numbers({name: learner.value_of(name) for name in specs})
        numbers = {name: spec.type(finite.get(name, 0)) for name, spec in specs.items()}  # a sweep may name any of them
        return cls(name=learner.describe(), remark=" ".join(learner.remarks()), numeric_parameters=numbers)

    def with_estimator(self, name: str, estimator: Any) -> Self:
        """Return the learner of another estimator on the same inputs and classes, without a sweep or scorers."""
        assert self.caller
        caller = replace(self.caller, estimator=estimator, sweep_values={}, scorers={})
        return self.model_copy(update={"name": name, "swept_name": "", "numeric_parameters": {}, "caller": caller})

    # Settings

    def __hash__(self) -> int:
        return hash((self.name, self.swept_position, frozenset(self.numeric_parameters.items())))

    @classmethod
    def fill_defaults(cls, settings: Mapping[str, Any], domain: Domain) -> dict[str, Any]:
        names = {key: name for name, key in _STORED_KEYS.items()}
        return {names.get(key, key): value for key, value in settings.items()}

    def mapping(self) -> dict[str, Any]:
        table = {_STORED_KEYS.get(name, name): value for name, value in super().mapping().items()}
        if not self.numeric_parameters:
            del table["parameters"]
        return table

    def numeric_specs(self) -> dict[str, Spec]:
        if self.swept_name:
            return {self.swept_name: unbounded_spec(self.swept_name, float)}
        return {name: unbounded_spec(name, type(value)) for name, value in self.numeric_parameters.items()}

    def value_of(self, name: str) -> Any:
        return self.numeric_parameters.get(name, self.swept_position)

    def for_sweep(self, name: str, values: Sequence[float]) -> Self:
        """Make a parameter numeric, even if it is now None or text, and give it the type of the values.

        The type matters to scikit-learn: max_features=1 is one input, and max_features=1.0 is all of them.
        """
        if self.caller is None or self.takes_caller_inputs or name not in self.caller.all_parameters or not values:
            return self
        was_float = isinstance(self.caller.all_parameters[name], float)
        written_as_integers = all(isinstance(value, int) for value in values)
        may_be_shares = max(values) <= 1 and (was_float or not written_as_integers)
        are_integers = all(value == int(value) for value in values) and not may_be_shares
        return self._with_parameter(name, int(values[0]) if are_integers else float(values[0]))

    def changed(self, name: str, value: Any) -> Self:
        if name not in self.numeric_parameters:
            return super().changed("swept_position", value)
        is_integer = isinstance(self.numeric_parameters[name], int) and value == int(value)
        return self._with_parameter(name, int(value) if is_integer else float(value))

    def _with_parameter(self, name: str, value: float) -> Self:
        return self.model_copy(update={"numeric_parameters": self.numeric_parameters | {name: value}})

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        return {}

    def describe(self) -> str:
        return self.name

    def remarks(self) -> list[str]:
        return [self.remark] if self.remark else []

    # Fitting

    @property
    def takes_caller_inputs(self) -> bool:
        """Whether it is fitted to rows of the X of `diagnose`, and not to the values in a sample."""
        return self.caller is not None and self.caller.inputs is not None

    @property
    def gives_probabilities(self) -> bool:  # type: ignore[override]
        """Whether any loss may be used. `diagnose` has checked its loss already, and a saved model is never run."""
        return self.use_probabilities or self.takes_caller_inputs or self.caller is None

    @property
    def gives_scores(self) -> bool:  # type: ignore[override]
        """Whether it is a regressor, which learns two classes from their codes."""
        return self.caller is not None and not len(self.caller.classes)

    @property
    def ranks_rows(self) -> bool:
        return self.use_probabilities

    def for_labels(self) -> Self:
        return self.model_copy(update={"use_probabilities": False})

    def check_ready(self) -> None:
        if self.caller is None:
            raise InputError(
                f"{self.name} was given in Python, and can be run only there. Choose another model for these data."
            )

    def make_estimator(self) -> Any:
        """Return an unfitted copy of the estimator, at this value of the sweep. The caller's object is never touched."""
        assert self.caller
        estimator = self.caller.estimator
        model = _copy_unfitted(estimator) if hasattr(estimator, "fit") else estimator()
        original = self.caller.all_parameters  # compared by repr, since 1 and 1.0 may mean different things
        changes = {
            name: value for name, value in self.numeric_parameters.items() if repr(value) != repr(original[name])
        }
        if self.swept_name:
            changes[self.swept_name] = self.caller.sweep_values[self.swept_position]
        if changes and hasattr(model, "set_params"):
            model.set_params(**changes)
        else:
            for name, value in changes.items():
                setattr(model, name, value)
        return model

    def fit(self, sample: Sample, queries: Points, random: np.random.Generator) -> Fit:
        load_scikit_learn()
        from sklearn import config_context

        assert self.caller
        classes = self.caller.classes
        y = classes[sample.labels] if len(classes) else sample.targets[:, 0].copy()
        with config_context(**self.caller.config):
            with errors_as_failed_fits(self.name):
                model = self.make_estimator()
                train_inputs = self._select_inputs(sample.inputs)
                query_inputs = self._select_inputs(queries)
                parameters = introspection.get_parameters(model)
                _seed(model, parameters, random)
                _split_by_groups(model, parameters, train_inputs, y, sample.groups)
                weight_keyword = None if sample.weights is None else introspection.weight_argument(model)
            adapter = Adapter(model, self.name, classes)
            if sample.domain.task == "density":
                return Fit(adapter.estimate_density(train_inputs, query_inputs))
            adapter.fit(train_inputs, y, **({weight_keyword: copy.copy(sample.weights)} if weight_keyword else {}))
            return Fit(self._predict(adapter, query_inputs), model=model if self.takes_caller_inputs else None)

    def predict_with(self, model: Any, inputs: Any) -> Array:
        """Predict with the `model` of one of its fits, at inputs in the form of the caller's X."""
        from sklearn import config_context

        assert self.caller
        with config_context(**self.caller.config):
            return self._predict(Adapter(model, self.name, self.caller.classes), inputs)

    def _select_inputs(self, points: Points) -> Any:
        assert self.caller
        if self.takes_caller_inputs:
            return take_rows(self.caller.inputs, points.rows)
        return np.array(points.values, float)  # a copy, since a model may overwrite its inputs

    def _predict(self, adapter: Adapter, inputs: Any) -> Array:
        if not len(adapter.classes):
            return adapter.predict_numbers(inputs)
        return adapter.predict_probabilities(inputs) if self.use_probabilities else adapter.predict_labels(inputs)


def _check_is_model(estimator: Any) -> None:
    if isinstance(estimator, type) and hasattr(estimator, "fit"):
        raise SettingError("learner", f"must be an instance, such as {estimator.__name__}(), and not the class itself.")
    if not hasattr(estimator, "fit"):
        allowed = "a table of settings, such as [learner], or in Python a bvdesk.Learner or a model such as Ridge()"
        raise SettingError("learner", f"must be {allowed}, not {format_value(estimator)}.")


def _choose_task(estimator: Any, name: str, domain: Domain) -> TaskKind:
    """Return the task that the estimator is fitted for on this dataset. Raises SettingError if there is none."""
    declared = introspection.estimator_type(estimator)
    predicts = hasattr(estimator, "predict")
    if domain.task == "density":
        if declared in (None, "density_estimator") and hasattr(estimator, "score_samples"):
            return "density"
        needed = "a density estimator with score_samples, such as KernelDensity()"
    elif domain.task == "regression":
        if declared in (None, "regressor") and predicts:
            return "regression"
        needed = "a regressor, such as Ridge()"
    else:
        if declared in (None, "classifier") and predicts:
            return "classification"
        if declared == "regressor" and domain.classes == 2 and domain.inputs == "coordinates":
            return "regression"  # on the class code, as in the paper
        needed = "a classifier, such as LogisticRegression()"
    raise SettingError("learner", f"{name} does not suit this dataset, which needs {needed}.")


def _describe_freezing(name: str, estimator: Any) -> str:
    from sklearn.frozen import FrozenEstimator

    if not isinstance(estimator, FrozenEstimator):
        return ""
    return f"{name} is frozen and ignores the training sets, so it has no variance. Its error is that of its one fit."


def _copy_unfitted(estimator: Any) -> Any:
    from sklearn.base import clone

    return clone(estimator) if hasattr(estimator, "get_params") else copy.deepcopy(estimator)


def _select_numbers(parameters: Mapping[str, Any]) -> dict[str, int | float]:
    """Select the parameters that are finite numbers, as Python's int or float."""
    numbers: dict[str, int | float] = {}
    for name, value in parameters.items():
        if isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value):
            numbers[name] = int(value) if isinstance(value, Integral) else float(value)
    return numbers


def _seed(model: Any, parameters: Mapping[str, Any], random: np.random.Generator) -> None:
    """Seed whatever has no random_state yet, including an inner cross-validator that shuffles."""
    unseeded = [name for name, seed in introspection.select_seeds(parameters).items() if seed is None]
    if unseeded:
        model.set_params(**{name: int(random.integers(2**31)) for name in unseeded})
    for splitter in introspection.select_splitters(parameters).values():
        if getattr(splitter, "random_state", 0) is None and getattr(splitter, "shuffle", True):
            splitter.random_state = int(random.integers(2**31))


def _split_by_groups(model: Any, parameters: Mapping[str, Any], inputs: Any, y: Array, groups: Array | None) -> None:
    """Replace each inner splitter that needs groups by its splits, which every model takes, however deep it lies."""
    for name, splitter in introspection.select_splitters(parameters).items():
        if introspection.needs_groups(splitter):
            model.set_params(**{name: list(splitter.split(inputs, y, groups))})

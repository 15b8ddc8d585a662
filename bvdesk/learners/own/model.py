"""The learner that wraps a caller's model."""

import copy
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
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
from bvdesk.learners.own import routing
from bvdesk.learners.own.building import build_model, copy_unfitted
from bvdesk.learners.own.caller import CallerObjects
from bvdesk.learners.own.seeding import draw_seeds, seed_parameters
from bvdesk.learners.own.stages import with_final_step

_STORED_KEYS = {  # what files call the fields of OwnModel
    "remark": "seeding",
    "swept_name": "parameter",
    "swept_position": "value",
    "numeric_parameters": "parameters",
    "use_probabilities": "soft",
}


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
            estimator = copy_unfitted(estimator)
        except Exception as error:  # an object may refuse to be copied in any way
            raise SettingError("learner", f"{name} cannot be copied for each fit: {error_text(error)}") from error
        is_classifier = _choose_task(estimator, name, domain) == "classification"
        classes = np.arange(domain.classes if is_classifier else 0)
        caller = CallerObjects(estimator, inputs=None, classes=classes, config=get_config())
        return cls(
            name=name,
            remark=_describe_freezing(name, estimator) or introspection.describe_seeding(name, estimator),
            numeric_parameters=_select_numbers(caller.all_parameters),
            use_probabilities=is_classifier and introspection.gives_probabilities(estimator),
            caller=caller,
        )

    @classmethod
    def stand_in_for(cls, learner: Learner) -> Self:
        """Return what a file keeps of a learner that is not installed: enough to show its result."""
        specs = learner.numeric_specs()
        finite = _select_numbers({name: learner.value_of(name) for name in specs})
        numbers = {name: spec.type(finite.get(name, 0)) for name, spec in specs.items()}  # a sweep may name any of them
        return cls(name=learner.describe(), remark=" ".join(learner.remarks()), numeric_parameters=numbers)

    def with_estimator(self, name: str, estimator: Any, keeps_fit_params: bool = True) -> Self:
        """Return the learner of another estimator on the same data and scorers, without a sweep.

        It keeps the fit parameters only if it ends in the same class as this model.
        """
        assert self.caller
        caller = self.caller.with_estimator(estimator, self.fit_params if keeps_fit_params else {})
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

    @property
    def settings_swept_at_once(self) -> tuple[str, ...]:
        return ("swept_position",) if self.caller and self.caller.stages else ()

    @property
    def fit_params(self) -> dict[str, Any]:
        """The caller's keyword arguments for `fit`, of which one may be swept."""
        assert self.caller
        fit_params = dict(self.caller.fit_params)
        if self.swept_name in fit_params:
            fit_params[self.swept_name] = self.caller.sweep_values[self.swept_position]
        return fit_params

    def make_estimator(self) -> Any:
        """Return an unfitted copy of the estimator, at this value of the sweep. The caller's object is never touched."""
        assert self.caller
        return build_model(self.caller.estimator, self._changed_parameters())

    def _changed_parameters(self) -> dict[str, Any]:
        assert self.caller
        original = self.caller.all_parameters  # compared by repr, since 1 and 1.0 may mean different things
        changes = {
            name: value for name, value in self.numeric_parameters.items() if repr(value) != repr(original[name])
        }
        if self.swept_name and self.swept_name not in self.caller.fit_params:
            changes[self.swept_name] = self.caller.sweep_values[self.swept_position]
        return changes

    def fit(self, sample: Sample, queries: Points, random: np.random.Generator) -> Fit:
        with self._fitting(random):
            model = self._make_seeded_estimator(random)
            query_inputs = self._select_inputs(queries, sample)
            if sample.domain.task == "density":
                train_inputs = self._select_inputs(sample.inputs, sample)
                return Fit(self._adapt(model).estimate_density(train_inputs, query_inputs))
            return self._make_fit(self._train(model, sample), query_inputs)

    def fit_sweep(
        self, values: Sequence[float], sample: Sample, queries: Points, random: np.random.Generator
    ) -> list[Fit]:
        """Fit the model at the largest of the positions, and read the others from its stages."""
        assert self.caller and self.caller.stages
        counts = [self.caller.sweep_values[position] for position in values]
        longest = self.model_copy(update={"swept_position": values[-1]})
        with self._fitting(random):
            model = longest._make_seeded_estimator(random)
            stages = self.caller.stages(introspection.final_step(model), counts)
            adapter = longest._train(model, sample)
            return [
                self._make_fit(
                    adapter.with_model(with_final_step(model, stages.at(count))), self._select_inputs(queries, sample)
                )
                for count in counts
            ]

    def predict_with(self, model: Any, inputs: Any) -> Array:
        """Predict with the `model` of one of its fits, at inputs in the form of the caller's X."""
        assert self.caller
        with self.caller.conditions():
            return self._predict(self._adapt(model), inputs)

    @contextmanager
    def _fitting(self, random: np.random.Generator) -> Iterator[None]:
        """Provide what one fit runs under, from making the model to its last prediction."""
        assert self.caller
        generators = self.caller.generators.seeded(self.swept_position, random)
        with errors_as_failed_fits(self.name), self.caller.conditions(), generators:
            yield

    def _make_seeded_estimator(self, random: np.random.Generator) -> Any:
        assert self.caller
        if self.caller.is_plain:
            parameters = self.caller.all_parameters | self._changed_parameters()
            return type(self.caller.estimator)(**parameters | draw_seeds(parameters, random))
        model = self.make_estimator()
        seed_parameters(model, random)
        return model

    def _adapt(self, model: Any) -> Adapter:
        assert self.caller
        return Adapter(model, self.name, self.caller.classes, self.caller.n_outputs)

    def _train(self, model: Any, sample: Sample) -> Adapter:
        """Fit the model, with the sample's groups, weights and fit parameters."""
        from sklearn import config_context

        assert self.caller
        inputs = self._select_inputs(sample.inputs, sample)
        y = self._select_target(sample)
        weights = copy.copy(sample.weights)
        fit_params = {}
        if self.takes_caller_inputs:
            assert sample.inputs.rows is not None
            fit_params = self.caller.select_fit_params(self.fit_params, sample.inputs.rows)
            if weights is not None and self.caller.sample_weight is not None:
                weights = self.caller.sample_weight[sample.inputs.rows]
        if sample.domain.versions > 1:
            routing.keep_copies_together(model, sample)
        if not (self.caller.is_plain or routing.has_groups(fit_params)):
            routing.split_by_groups(model, inputs, y, sample.groups)
        fit_params, uses_routing = routing.route_arguments(model, fit_params, weights)
        adapter = self._adapt(model)
        with config_context(enable_metadata_routing=uses_routing):
            adapter.fit(inputs, y, **fit_params)
        return adapter

    def _select_inputs(self, points: Points, sample: Sample) -> Any:
        assert self.caller
        if not self.takes_caller_inputs:
            return np.array(points.values, float)  # a copy, since a model may overwrite its inputs
        assert points.rows is not None and sample.inputs.rows is not None
        return self.caller.select_inputs(points.rows, sample.inputs.rows)

    def _select_target(self, sample: Sample) -> Any:
        assert self.caller
        if self.caller.target is not None:
            rows = sample.inputs.rows if sample.target_rows is None else sample.target_rows
            assert rows is not None
            return take_rows(self.caller.target, rows)
        if len(self.caller.classes):
            return self.caller.classes[sample.labels]
        return np.array(sample.targets[:, 0] if sample.targets.shape[1] == 1 else sample.targets)

    def _make_fit(self, adapter: Adapter, query_inputs: Any) -> Fit:
        return Fit(
            self._predict(adapter, query_inputs), model=adapter.for_scorers() if self.takes_caller_inputs else None
        )

    def _predict(self, adapter: Adapter, inputs: Any) -> Array:
        assert self.caller
        if self.caller.is_multilabel and self.use_probabilities:
            return adapter.predict_label_probabilities(inputs)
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
    predicts = introspection.predicts(estimator)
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


def _select_numbers(parameters: Mapping[str, Any]) -> dict[str, int | float]:
    """Select the parameters that are finite numbers, as Python's int or float."""
    numbers: dict[str, int | float] = {}
    for name, value in parameters.items():
        if isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value):
            numbers[name] = int(value) if isinstance(value, Integral) else float(value)
    return numbers

"""A Python caller's own model: anything with fit and predict."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, InstanceOf

from bvdesk.core.errors import InputError
from bvdesk.core.samples import Array, Domain, Points, Sample
from bvdesk.core.settings import Spec
from bvdesk.learners.adapter import Adapter, load_scikit_learn
from bvdesk.learners.base import Fit, Learner
from bvdesk.learners.checking import errors_as_failed_fits
from bvdesk.learners.introspection import needs_groups, parameters_of, seeds_among, splitters_among, weight_argument
from bvdesk.tables.arrays import rows_of


@dataclass(frozen=True, eq=False)
class CallerObjects:
    """What was given to `diagnose`, as it was given. No file ever holds it."""

    estimator: Any  # or a function that makes one
    inputs: Any
    classes: Array  # the labels in y, in the order of the class code; empty for regression
    sweep_values: dict[float, Any]  # by their place on the axis
    scorers: Mapping[str, Any]  # by name
    config: Mapping[str, Any]  # scikit-learn's, which each thread has for itself


class OwnModel(Learner):
    """A model that was given to bvdesk.diagnose in Python. It can be looked at here, but run again only there."""

    title: ClassVar[str] = "Your model"
    offered_to_users: ClassVar[bool] = False

    kind: Literal["own"] = "own"
    name: str = "Your model"
    seeding: str = ""  # remarks on its random_state, and on weights that it cannot take
    parameter: str = ""
    value: float = 0
    use_probabilities: bool = False  # whether the loss needs predict_proba; files call it "soft"
    caller: InstanceOf[CallerObjects] | None = Field(None, exclude=True, repr=False)

    @classmethod
    def suits(cls, domain: Domain) -> bool:
        """It takes the rows of the caller's own table."""
        return domain.inputs == "standardised"

    @classmethod
    def completed(cls, given: Mapping[str, Any], domain: Domain) -> dict[str, Any]:
        return {"use_probabilities" if key == "soft" else key: value for key, value in given.items()}

    def mapping(self) -> dict[str, Any]:
        return {"soft" if key == "use_probabilities" else key: value for key, value in super().mapping().items()}

    def numeric_specs(self) -> dict[str, Spec]:
        return (
            {self.parameter: Spec(self.parameter, self.parameter, "", float, (), None, None)} if self.parameter else {}
        )

    def changed(self, name: str, value: object) -> Self:
        return super().changed("value", value)

    def value_of(self, name: str) -> Any:
        return self.value

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        return {}

    def describe(self) -> str:
        return self.name

    def remarks(self) -> list[str]:
        return [self.seeding] if self.seeding else []

    @property
    def ranks_rows(self) -> bool:
        return self.use_probabilities

    def check_ready(self) -> None:
        if self.caller is None:
            raise InputError(
                f"{self.name} was given in Python, and can be run only there. Choose another model for these data."
            )

    def fresh(self) -> Any:
        """An unfitted copy, at this value of the sweep. The caller's object is never touched."""
        from sklearn.base import clone

        assert self.caller
        estimator = self.caller.estimator
        if not hasattr(estimator, "fit"):
            model = estimator()
        else:
            model = clone(estimator) if hasattr(estimator, "get_params") else copy.deepcopy(estimator)
        if self.parameter and hasattr(model, "set_params"):
            model.set_params(**{self.parameter: self.caller.sweep_values[self.value]})
        elif self.parameter:
            setattr(model, self.parameter, self.caller.sweep_values[self.value])
        return model

    def fit(self, sample: Sample, queries: Points, random: np.random.Generator) -> Fit:
        load_scikit_learn()
        from sklearn import config_context

        assert self.caller and sample.inputs.rows is not None and queries.rows is not None
        classes = self.caller.classes
        outcome = classes[sample.labels] if len(classes) else sample.targets[:, 0].copy()
        with config_context(**self.caller.config):
            with errors_as_failed_fits(self.name):
                model = self.fresh()
                inputs, asked = (rows_of(self.caller.inputs, points.rows) for points in (sample.inputs, queries))
                parameters = parameters_of(model)
                _seed(model, parameters, random)
                _split_by_groups(model, parameters, inputs, outcome, sample.groups)
                weighing = None if sample.weights is None else weight_argument(model)
            adapter = Adapter(model, self.name, classes)
            adapter.fit(inputs, outcome, **({weighing: sample.weights} if weighing else {}))
            return Fit(self._answers(adapter, asked), model=model)

    def answers(self, model: Any, inputs: Any) -> Array:
        """Of the `model` of one of its fits, to inputs in the form of the caller's X."""
        from sklearn import config_context

        assert self.caller
        with config_context(**self.caller.config):
            return self._answers(Adapter(model, self.name, self.caller.classes), inputs)

    def _answers(self, adapter: Adapter, inputs: Any) -> Array:
        if not len(adapter.classes):
            return adapter.numbers(inputs)
        return adapter.probabilities(inputs) if self.use_probabilities else adapter.labels(inputs)


def _seed(model: Any, parameters: Mapping[str, Any], random: np.random.Generator) -> None:
    """Whatever has no random_state yet, also an inner cross-validator that shuffles."""
    if unset := [name for name, seed in seeds_among(parameters).items() if seed is None]:
        model.set_params(**{name: int(random.integers(2**31)) for name in unset})
    for splitter in splitters_among(parameters).values():
        if getattr(splitter, "random_state", 0) is None and getattr(splitter, "shuffle", True):
            splitter.random_state = int(random.integers(2**31))


def _split_by_groups(
    model: Any, parameters: Mapping[str, Any], inputs: Any, outcome: Array, groups: Array | None
) -> None:
    """An inner splitter that needs groups is replaced by its splits, which every model takes, however deep it lies."""
    for name, splitter in splitters_among(parameters).items():
        if needs_groups(splitter):
            model.set_params(**{name: list(splitter.split(inputs, outcome, groups))})

"""A Python caller's own model: anything with fit and predict."""

import copy
from collections.abc import Sequence
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import ConfigDict, Field

from bvdesk.core.errors import InputError
from bvdesk.core.settings import Spec, shown
from bvdesk.data.tables.arrays import rows_of
from bvdesk.learners.base import Fit, Learner
from bvdesk.learners.estimator import one_openmp_thread
from bvdesk.samples import Domain, Points, Sample, class_code


class Held:
    """The caller's objects, which no file ever holds."""

    def __init__(self, model: Any, data: Any, choices: dict[float, Any]) -> None:
        self.model, (self.inputs, self.labels) = model, data
        self.choices = choices  # each value of the sweep, as the caller gave it


class OwnModel(Learner):
    """A model that was given to bvdesk.diagnose in Python. It can be looked at here, but run again only there."""

    model_config = ConfigDict(arbitrary_types_allowed=True)
    title: ClassVar[str] = "Your model"
    sceneries: ClassVar[tuple[str, ...]] = ("table",)
    offered_to_users: ClassVar[bool] = False

    kind: Literal["own"] = "own"
    name: str = "Your model"
    seeding: str = ""  # a remark on its random_state
    parameter: str = ""
    value: float = 0
    soft: bool = False  # whether the loss wants its probabilities
    held: Held | None = Field(None, exclude=True, repr=False)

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

    def check_ready(self) -> None:
        if self.held is None:
            raise InputError(
                f"{self.name} was given in Python, and can be run only there. Choose another model for these data."
            )

    def fresh(self) -> Any:
        """An unfitted copy, at this value of the sweep. The caller's object is never touched."""
        from sklearn.base import clone

        assert self.held
        model = clone(self.held.model) if hasattr(self.held.model, "get_params") else copy.deepcopy(self.held.model)
        if self.parameter and hasattr(model, "set_params"):
            model.set_params(**{self.parameter: self.held.choices[self.value]})
        elif self.parameter:
            setattr(model, self.parameter, self.held.choices[self.value])
        return model

    def fit(self, sample: Sample, queries: Points, random: np.random.Generator) -> Fit:
        assert self.held and sample.inputs.rows is not None and queries.rows is not None
        labels = self.held.labels
        try:
            model = self.fresh()
            if unset := [name for name, seed in seeds_of(model).items() if seed is None]:
                model.set_params(**{name: int(random.integers(2**31)) for name in unset})
            with one_openmp_thread():
                model.fit(
                    rows_of(self.held.inputs, sample.inputs.rows),
                    labels[sample.labels] if len(labels) else sample.targets[:, 0].copy(),
                )
                asked = rows_of(self.held.inputs, queries.rows)
                if self.soft:
                    known = np.asarray(getattr(model, "classes_", np.unique(labels[sample.labels])))
                    return Fit(class_code(np.asarray(model.predict_proba(asked), float) @ (known[:, None] == labels)))
                answers = np.asarray(model.predict(asked))
        except MemoryError:
            raise
        except Exception as error:  # whatever the caller's model raises is a failed fit
            raise ValueError(
                f"{self.name} raised {type(error).__name__}: {str(error).strip().partition(chr(10))[0]}"
            ) from error
        if answers.shape not in ((len(queries),), (len(queries), 1)):
            raise ValueError(f"predict gave the shape {answers.shape} for {len(queries)} rows")
        if not len(labels):
            return Fit(answers.astype(float).reshape(-1, 1))
        probabilities = answers.reshape(-1, 1) == labels
        if not probabilities.any(axis=1).all():
            stray = answers.ravel()[probabilities.any(axis=1).argmin()]
            raise ValueError(
                f'predict gave {shown(np.asarray(stray).item())}, which is not a class; for numbers, pass task="regression"'
            )
        return Fit(class_code(probabilities * 1.0))


def seeds_of(model: Any) -> dict[str, Any]:
    settings = model.get_params() if hasattr(model, "get_params") and hasattr(model, "set_params") else {}
    return {name: value for name, value in settings.items() if name.rpartition("__")[2] == "random_state"}

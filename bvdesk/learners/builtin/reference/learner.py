"""A reference model, as a learner that a study can name."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from bvdesk.core.errors import SettingError
from bvdesk.core.formatting import capitalise
from bvdesk.core.samples import Domain, Points, Sample
from bvdesk.core.settings import choice_titles
from bvdesk.learners.adapter import Adapter, load_scikit_learn
from bvdesk.learners.base import Fit
from bvdesk.learners.builtin.reference.recipes import (
    MAX_NARROW_INPUTS,
    MODEL_NAMES,
    Goal,
    ModelName,
    ObjectiveName,
    build_model,
    with_plain_ridge,
)
from bvdesk.learners.estimator import Estimator
from bvdesk.learners.introspection import weight_argument

ROWS_AT_ONCE = 4096  # in a prediction, since splines and kernels make hundreds of features of each row


class ReferenceModel(Estimator):
    """One of the models that set the floor of a diagnosis. It tunes itself on each training set."""

    title: ClassVar[str] = "Reference model"
    standardises_target: ClassVar[bool] = False

    kind: Literal["reference"] = "reference"
    model: ModelName = Field(
        "linear",
        title="Model",
        description="Which of the reference models it is.",
        json_schema_extra=choice_titles(
            pairs="Ridge, with pairs",
            lasso_pairs="Lasso, with pairs",
            splines_pairs="Splines, with pairs",
            linear_boosting="Linear, then boosting",
        ),
    )
    objective: ObjectiveName = Field(
        "squared",
        title="Trained for",
        description="The loss that it is trained to lower, if the target is a number.",
        json_schema_extra=choice_titles(**{"squared-log": "Squared log"}),
    )
    quantile: float = Field(
        0.5,
        ge=0.0001,
        le=0.9999,
        title="Quantile",
        description="The share of the targets that should lie below its prediction.",
    )

    @classmethod
    def suits(cls, domain: Domain) -> bool:
        return domain.inputs == "standardised" and super().suits(domain)

    @classmethod
    def offered(cls, domain: Domain) -> dict[str, tuple[str, ...]]:
        goal = Goal(domain.classes > 0)
        return {"model": tuple(model for model in MODEL_NAMES if goal.allows(model))}

    def check(self, domain: Domain) -> None:
        super().check(domain)
        if not self._goal(domain.classes > 0).allows(self.model):
            raise SettingError("model", f'"{self.model}" cannot be trained for the loss "{self.objective}".')

    def ignored_settings(self, domain: Domain) -> set[str]:
        if domain.classes:
            return {"objective", "quantile"}
        return set() if self.objective == "quantile" else {"quantile"}

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        return {}

    def describe(self) -> str:
        name = MODEL_NAMES[self.model].removeprefix("a ").removeprefix("the ")
        return capitalise(name)

    def build(self, classes: bool, seed: int) -> Any:
        return with_plain_ridge(build_model(self.model, self._goal(classes), seed))

    def fit(self, sample: Sample, queries: Points, random: np.random.Generator) -> Fit:
        load_scikit_learn()
        n_classes = sample.domain.classes
        n_outputs = 1 if n_classes else sample.targets.shape[1]
        is_wide = sample.inputs.values.shape[1] > MAX_NARROW_INPUTS
        model = build_model(self.model, self._goal(n_classes > 0, n_outputs), int(random.integers(2**31)), is_wide)
        keyword = None if sample.weights is None else weight_argument(model)
        numbers = sample.targets if n_outputs > 1 else sample.targets[:, 0]
        adapter = Adapter(model, self.describe(), np.arange(n_classes))
        adapter.fit(
            sample.inputs.values,
            sample.labels if n_classes else numbers,
            **({keyword: sample.weights} if keyword else {}),
        )
        predict = adapter.predict_probabilities if n_classes else adapter.predict_numbers
        starts = range(0, len(queries), ROWS_AT_ONCE)
        return Fit(np.concatenate([predict(queries.values[start : start + ROWS_AT_ONCE]) for start in starts]))

    def _goal(self, has_classes: bool, n_outputs: int = 1) -> Goal:
        return Goal(has_classes, self.objective, self.quantile, n_outputs)

"""Logistic regression."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal

from pydantic import Field

from bvdesk.core.samples import Array, Domain, TaskKind
from bvdesk.learners.estimator import Estimator, single_row


class Logistic(Estimator):
    """A linear classifier with a penalty on its weights."""

    title: ClassVar[str] = "Logistic regression"
    tasks: ClassVar[tuple[TaskKind, ...]] = ("classification",)

    kind: Literal["logistic"] = "logistic"
    c: float = Field(
        1,
        ge=1e-9,
        le=1e9,
        title="Inverse penalty C",
        description="The inverse of the penalty. Larger: less bias, more variance.",
    )

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        return {"c": (0.001, 0.01, 0.1, 1, 10, 100)}

    def build(self, classes: bool, seed: int) -> Any:
        from sklearn.linear_model import LogisticRegression

        return LogisticRegression(C=self.c, max_iter=1000)

    def coefficients(self, model: Any) -> Array | None:
        return single_row(model.coef_)

"""The lasso."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal

from pydantic import Field

from bvdesk.core.samples import Array, Domain, TaskKind
from bvdesk.learners.estimator import Estimator


class Lasso(Estimator):
    """A linear model whose penalty sets the weights of weak inputs to 0."""

    title: ClassVar[str] = "Lasso"
    tasks: ClassVar[tuple[TaskKind, ...]] = ("regression",)

    kind: Literal["lasso"] = "lasso"
    alpha: float = Field(
        0.01,
        ge=0,
        le=1e12,
        title="Penalty α",
        description="Larger: fewer inputs, more bias, less variance. From 1 up, every weight is 0.",
    )

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        return {"alpha": (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1)}

    def build(self, classes: bool, seed: int) -> Any:
        from sklearn import linear_model

        return linear_model.Lasso(self.alpha, max_iter=10_000) if self.alpha else linear_model.LinearRegression()

    def coefficients(self, model: Any) -> Array:
        return model.coef_

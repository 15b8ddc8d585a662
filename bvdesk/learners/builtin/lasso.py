"""The lasso."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from bvdesk.core.samples import Array, Domain, TaskKind
from bvdesk.kernels import lasso
from bvdesk.learners.linear import least_squares
from bvdesk.learners.penalised import PenalisedLinear


class Lasso(PenalisedLinear):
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

    def path(self, alphas: Sequence[float], inputs: Array, targets: Array) -> Array:
        """Minimise Σ(y − f)²/2N + α Σ|w|. Without a penalty, the weights are those of least norm."""
        descending = np.array([alpha for alpha in reversed(alphas) if alpha], float)
        weights = np.empty((len(alphas), inputs.shape[1]))
        if len(descending):
            lasso.lasso_path(inputs.T @ inputs / len(inputs), targets[:, 0] @ inputs / len(inputs), descending, weights)
        if len(descending) < len(alphas):
            weights[len(descending) :] = least_squares(inputs, targets)[:, 0]
        return weights[::-1, :, None]

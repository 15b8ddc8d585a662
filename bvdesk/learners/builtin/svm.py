"""Support vector machines."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from bvdesk.core.samples import Array, Domain
from bvdesk.core.settings import AUTOMATIC, RARE
from bvdesk.learners.estimator import Estimator
from bvdesk.learners.support_vectors import MAX_PRECOMPUTED_SIZE, BlockwiseMachine

MIN_SHARE = 1e-6  # of a class in a pair, which keeps the odds finite


class SupportVectors(Estimator):
    """A support vector machine with a Gaussian kernel. Its time grows with the square of the rows."""

    title: ClassVar[str] = "SVM"
    gives_probabilities: ClassVar[bool] = False
    gives_scores: ClassVar[bool] = True

    kind: Literal["svm"] = "svm"
    c: float = Field(
        1,
        ge=1e-9,
        le=1e9,
        title="Cost of errors C",
        description="The price of an error. Larger: less bias, more variance.",
    )
    gamma: float = Field(
        0,
        ge=0,
        le=1e9,
        title="Kernel γ",
        description="Larger is narrower; 0 suits it to the inputs.",
        json_schema_extra=AUTOMATIC,
    )
    epsilon: float = Field(
        0.1,
        ge=0,
        le=1000,
        title="Tolerance ε",
        description="A miss costs nothing up to this many standard deviations of the target.",
        json_schema_extra=RARE,
    )

    @classmethod
    def defaults(cls, domain: Domain) -> dict[str, Any]:
        """Narrow the kernel for coordinates. The automatic one is as wide as the data, and cannot follow a curve."""
        return {"c": 10, "gamma": round(4 / domain.dimensions, 3)} if domain.inputs == "coordinates" else {}

    def ignored_settings(self, domain: Domain) -> set[str]:
        return {"epsilon"} if domain.classes else set()

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        c_values = (0.03, 0.1, 0.3, 1, 3, 10, 100)
        if domain.inputs == "coordinates":
            return {"gamma": (0.03, 0.1, 0.3, 1, 3, 10, 30, 100), "c": c_values}
        if domain.inputs == "pixels":
            return {"c": c_values, "gamma": (0.001, 0.003, 0.01, 0.03, 0.1)}
        return {"c": c_values, "gamma": (0.001, 0.01, 0.1, 1, 10)}

    def build(self, classes: bool, seed: int) -> Any:
        from sklearn.svm import SVC, SVR

        gamma = self.gamma or "scale"
        if classes:
            return SVC(C=self.c, gamma=gamma, decision_function_shape="ovo")
        return SVR(C=self.c, gamma=gamma, epsilon=self.epsilon)

    def _build_for_fit(self, classes: bool, seed: int) -> Any:
        return BlockwiseMachine(self.build(classes, seed))

    def scratch_bytes(self, domain: Domain) -> float:
        return 16 * min(domain.size, MAX_PRECOMPUTED_SIZE) ** 2

    def margins(self, model: Any, queries: Array) -> Array:
        """Couple the margins of the machines for each pair of classes, read as shares (Price et al. 1995)."""
        pair_margins = model.decision_function(queries)
        n_classes = len(model.classes_)
        if n_classes == 2:
            return pair_margins
        share_of_first = ((pair_margins + 1) / 2).clip(MIN_SHARE, 1 - MIN_SHARE)
        odds_of_first = share_of_first / (1 - share_of_first)
        first, second = np.triu_indices(n_classes, 1)
        odds_against = np.ones((len(queries), n_classes, n_classes))
        odds_against[:, first, second] = 1 / odds_of_first
        odds_against[:, second, first] = odds_of_first
        shares = 1 / odds_against.sum(axis=2)
        return 2 * shares / shares.sum(axis=1, keepdims=True) - 1

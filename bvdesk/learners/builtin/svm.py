"""Support vector machines."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal

from pydantic import Field

from bvdesk.core.settings import AUTOMATIC
from bvdesk.learners.estimator import Estimator
from bvdesk.samples import Domain


class SupportVectors(Estimator):
    """A support vector machine with a Gaussian kernel. Its time grows with the square of the rows."""

    title: ClassVar[str] = "SVM"

    kind: Literal["svm"] = "svm"
    c: float = Field(
        1, ge=1e-9, le=1e9, title="C", description="The price of an error. Larger: less bias, more variance."
    )
    gamma: float = Field(
        0,
        ge=0,
        le=1e9,
        title="Kernel γ",
        description="Larger is narrower; 0 suits it to the inputs.",
        json_schema_extra=AUTOMATIC,
    )

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        return {"c": (0.03, 0.1, 0.3, 1, 3, 10, 100), "gamma": (0.001, 0.01, 0.1, 1, 10)}

    def build(self, classes: bool, seed: int) -> Any:
        from sklearn.svm import SVC, SVR

        return (SVC if classes else SVR)(C=self.c, gamma=self.gamma or "scale")

"""Random forests."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal

from pydantic import Field

from bvdesk.learners.estimator import Estimator
from bvdesk.samples import Domain


class Forest(Estimator):
    """The mean of many randomised trees."""

    title: ClassVar[str] = "Random forest"

    kind: Literal["forest"] = "forest"
    max_depth: int = Field(1000, ge=1, le=1000, title="Depth, at most", description="Deeper: less bias, more variance.")
    trees: int = Field(40, ge=1, le=5000, title="Trees", description="More trees: less variance, and more time.")

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        return {"max_depth": (1, 2, 4, 8, 16), "trees": (1, 3, 10, 30, 100)}

    def scratch_bytes(self, domain: Domain) -> float:
        return self.trees * min(1.3 * domain.size, 2.0 ** (self.max_depth + 1)) * (72 + 8 * domain.classes)

    def build(self, classes: bool, seed: int) -> Any:
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        return (RandomForestClassifier if classes else RandomForestRegressor)(
            self.trees, max_depth=self.max_depth, random_state=seed
        )

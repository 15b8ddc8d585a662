"""Gradient boosting."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal

from pydantic import Field

from bvdesk.core.errors import SettingError
from bvdesk.core.samples import Domain
from bvdesk.core.settings import RARE, UNLIMITED
from bvdesk.learners.estimator import Estimator


class Boosting(Estimator):
    """Small trees, each fitted to the errors of those before it."""

    title: ClassVar[str] = "Gradient boosting"

    kind: Literal["boosting"] = "boosting"
    trees: int = Field(100, ge=1, le=10_000, title="Trees", description="More trees: less bias, more variance.")
    max_depth: int = Field(4, ge=1, le=100, title="Depth, at most", description="How many inputs can act together.")
    learning_rate: float = Field(
        0.1, ge=1e-4, le=1, title="Learning rate", description="The share of each tree that is added."
    )
    min_leaf: int = Field(
        5,
        ge=1,
        le=1_000_000,
        title="Leaf size, at least",
        description="The fewest training points in a leaf.",
        json_schema_extra=RARE,
    )
    max_leaves: int = Field(
        31,
        ge=0,
        le=1_000_000,
        title="Leaves, at most",
        description="Of each tree; 0 sets no limit.",
        json_schema_extra=UNLIMITED | RARE,
    )
    bins: int = Field(
        255,
        ge=2,
        le=255,
        title="Bins",
        description="An input with more distinct values is cut into this many ranges, and is split only between them.",
        json_schema_extra=RARE,
    )

    @classmethod
    def defaults(cls, domain: Domain) -> dict[str, Any]:
        """Let the depth alone limit a tree on a curve or a plane, and use few, small trees on images.

        Images are costly: each step grows a tree for every class, over hundreds of pixels.
        """
        if domain.inputs == "coordinates":
            return {"min_leaf": 1, "max_leaves": 0}
        return {"trees": 20, "max_depth": 2, "learning_rate": 0.3} if domain.inputs == "pixels" else {}

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        if domain.inputs == "pixels":
            return {"trees": (1, 3, 10, 30), "max_depth": (1, 2, 3, 4)}
        return {"trees": (3, 10, 30, 100, 200), "max_depth": (1, 2, 3, 4, 6, 8)}

    def check(self, domain: Domain) -> None:
        if self.max_leaves == 1:
            raise SettingError("max_leaves", "must be 0, for no limit, or at least 2.")

    def build(self, classes: bool, seed: int) -> Any:
        from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

        model_class = HistGradientBoostingClassifier if classes else HistGradientBoostingRegressor
        return model_class(
            max_iter=self.trees,
            max_depth=self.max_depth,
            learning_rate=self.learning_rate,
            min_samples_leaf=self.min_leaf,
            max_leaf_nodes=self.max_leaves or None,
            max_bins=self.bins,
            early_stopping=False,
            random_state=seed,
        )

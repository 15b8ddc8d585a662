"""CART (section 2.3 of the paper), as scikit-learn grows it."""

from collections.abc import Sequence
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from bvdesk.core.errors import SettingError
from bvdesk.core.settings import UNLIMITED
from bvdesk.learners.base import Fit, SweepingLearner
from bvdesk.samples import Domain, Points, Sample


class Tree(SweepingLearner):
    """Splits the inputs again and again, one at a time, and predicts the mean target of each leaf."""

    title: ClassVar[str] = "Tree (CART)"
    interruptible: ClassVar[bool] = True  # one tree grows in less time than a worker process starts
    slow_imports: ClassVar[tuple[str, ...]] = ("sklearn.tree",)
    swept_at_once: ClassVar[str] = "max_depth"

    kind: Literal["tree"] = "tree"
    max_depth: int = Field(1000, ge=0, le=1000, title="Depth, at most", description="Deeper: less bias, more variance.")
    max_leaves: int = Field(
        0, ge=0, le=1_000_000, title="Leaves, at most", description="0 sets no limit.", json_schema_extra=UNLIMITED
    )

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        return {
            "max_depth": (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20),
            "max_leaves": (2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64),
        }

    def check(self, domain: Domain) -> None:
        if self.max_leaves == 1:
            raise SettingError("max_leaves", "must be 0, for no limit, or at least 2.")

    def fit_sweep(
        self, values: Sequence[int], sample: Sample, queries: Points, random: np.random.Generator
    ) -> list[Fit]:
        """One tree is grown and cut at each depth. Squared error on the class code is the Gini criterion."""
        from sklearn import config_context
        from sklearn.tree import DecisionTreeRegressor  # late: scikit-learn is slow to load

        centre, scale = sample.targets.mean(axis=0), sample.targets.std() or 1.0  # its sums of squares need no offset
        grower = DecisionTreeRegressor(max_leaf_nodes=self.max_leaves or None, random_state=0)
        with config_context(skip_parameter_validation=True):  # for a small tree, checking takes longer than growing
            tree = grower.fit(
                sample.inputs.values.astype(np.float32), (sample.targets - centre) / scale, check_input=False
            ).tree_
        means, asked = tree.value[:, :, 0] * scale + centre, queries.values.astype(np.float32)
        nodes, moving, depth, fits = np.zeros(len(queries), int), np.arange(len(queries)), 0, []
        for wanted in values:
            while depth < min(wanted, tree.max_depth):
                moving = moving[tree.children_left[nodes[moving]] >= 0]
                at = nodes[moving]
                leftward = asked[moving, tree.feature[at]] <= tree.threshold[at]
                nodes[moving], depth = np.where(leftward, tree.children_left[at], tree.children_right[at]), depth + 1
            fits.append(Fit(means[nodes]))
        return fits

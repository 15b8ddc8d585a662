"""A histogram as an estimate of a density."""

from collections.abc import Sequence
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from bvdesk.core.samples import Array, Domain, Points, Sample, Task
from bvdesk.learners.base import Fit, Learner


class Histogram(Learner):
    """Counts the samples in equal cells."""

    title: ClassVar[str] = "Histogram"
    tasks: ClassVar[tuple[Task, ...]] = ("density",)
    interruptible: ClassVar[bool] = True

    kind: Literal["histogram"] = "histogram"
    bins: int = Field(
        10, ge=1, le=600, title="Bins", description="Along each axis. More bins: less bias, more variance."
    )
    pseudo_count: float = Field(
        0.5, ge=0, le=1e6, title="Pseudo-count", description="Added to every cell, so that none is impossible."
    )

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        return {
            "bins": (1, 2, 3, 4, 6, 8, 10, 12, 15, 20, 30, 40, 60, 100),
            "pseudo_count": (0.01, 0.03, 0.1, 0.3, 1, 3, 10),
        }

    def fit(self, sample: Sample, queries: Points, random: np.random.Generator) -> Fit:
        """Only occupied cells are stored: there may be 10¹⁶ of them."""
        seen, asked = np.sort(self._cells(sample.inputs.values)), self._cells(queries.values)
        counts = np.searchsorted(seen, asked, "right") - np.searchsorted(seen, asked, "left")
        cells = float(self.bins) ** sample.domain.dimensions
        return Fit(((counts + self.pseudo_count) * cells / (len(sample) + self.pseudo_count * cells))[:, None])

    def _cells(self, points: Array) -> Array:
        return np.minimum(points * self.bins, self.bins - 1).astype(np.int64) @ self.bins ** np.arange(points.shape[1])

"""The convolutional network for digits: the constrained architecture of the paper's section 6."""

from collections.abc import Sequence
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from bvdesk.core.samples import Domain, Points, Sample
from bvdesk.core.settings import RARE
from bvdesk.datasets.digits.bitmap import has_digit_images
from bvdesk.learners.base import Fit, SweepingLearner
from bvdesk.learners.builtin.networks.recipe import Recipe


class Convolutional(SweepingLearner):
    """Filters of 5 × 5 pixels, applied at every pixel. A softmax reads their largest responses in each 4 × 4 block."""

    title: ClassVar[str] = "Convolutional network"
    interruptible: ClassVar[bool] = True
    is_slow: ClassVar[bool] = True
    swept_at_once: ClassVar[str] = "iterations"

    kind: Literal["convolutional"] = "convolutional"
    filters: int = Field(12, ge=1, le=256, title="Filters", description="Each learns to detect one small pattern.")
    shared: bool = Field(
        True,
        title="Share weights",
        description="A filter is the same at every pixel. Otherwise each pixel has filters of its own to learn.",
    )
    iterations: int = Field(
        500, ge=1, le=1_000_000, title="Iterations", description="The steps of Adam, each on one batch of digits."
    )
    gain: float = Field(
        0.004, ge=1e-9, le=1e9, title="Learning rate", description="The step size of Adam.", json_schema_extra=RARE
    )
    batch_size: int = Field(
        32, ge=1, le=1_000_000, title="Batch size", description="The digits in each step.", json_schema_extra=RARE
    )
    weight_decay: float = Field(
        0, ge=0, le=100, title="Weight decay λ", description="Adds λ‖w‖² to the log loss.", json_schema_extra=RARE
    )

    @classmethod
    def suits(cls, domain: Domain) -> bool:
        return has_digit_images(domain)

    @property
    def recipe(self) -> Recipe:
        return Recipe(
            hidden=(),
            rate=self.gain,
            batch_size=self.batch_size,
            weight_decay=self.weight_decay,
            filters=self.filters,
            shared=self.shared,
        )

    def scratch_bytes(self, domain: Domain) -> float:
        return self.recipe.scratch_bytes(domain)

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        return {
            "filters": (2, 4, 8, 12, 16, 24),  # a lone filter sometimes dies
            "iterations": (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000),
            "gain": (0.00025, 0.0005, 0.001, 0.002, 0.004, 0.008),
            "weight_decay": (1e-5, 1e-4, 3e-4, 1e-3, 3e-3, 1e-2, 3e-2),
        }

    def describe(self) -> str:
        return self.title if self.shared else f"{self.title}, untied"

    def fit_sweep(
        self, values: Sequence[int], sample: Sample, queries: Points, random: np.random.Generator
    ) -> list[Fit]:
        from bvdesk.learners.builtin.networks.training import fit_networks  # late: it loads numba

        return fit_networks(self.recipe, values, sample, queries, random)

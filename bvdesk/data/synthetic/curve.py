"""A noisy function of one variable (section 3.2 of the paper)."""

from collections.abc import Callable, Sequence
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from bvdesk.core.settings import RARE
from bvdesk.data.base import MOST_SHOWN, KnownTruth, Problem, thinned
from bvdesk.data.geometry import Geometry, Interval
from bvdesk.samples import Array, Domain, Points, Sample

GRID = 400
DRAWN = 320  # evenly spaced points at which the fits of a fixed design are drawn
OFFSET = 2**0.5 - 1  # of those points, in steps: irrational, so that they fall between the inputs at every size
FUNCTIONS: dict[str, tuple[str, tuple[float, float], Callable[[Array], Array]]] = {
    "paper": ("the paper's curve", (0, 1), lambda x: 4.26 * (np.exp(-x) - 4 * np.exp(-2 * x) + 3 * np.exp(-3 * x))),
    "sine": ("a sine", (0, 1), lambda x: np.sin(2 * np.pi * x)),
    "step": ("a step", (0, 1), lambda x: (x > 0.5) * 1.0),
    "bumps": ("two bumps", (-5, 5), lambda x: np.exp(-(x**2)) + 1.5 * np.exp(-((x - 2) ** 2))),
}


class Curve(KnownTruth):
    """A known function of one input, observed with Gaussian noise."""

    title: ClassVar[str] = "Curve"
    geometry: ClassVar[type[Geometry]] = Interval

    kind: Literal["curve"] = "curve"
    function: Literal["paper", "sine", "step", "bumps"] = Field(
        "paper", title="Function", description="The regression."
    )
    noise: float = Field(0.2, ge=0, le=1000, title="Noise", description="The standard deviation of the noise in y.")
    size: int = Field(100, ge=2, le=100_000, title="Training size", description="N: the number of observations.")
    design: Literal["fixed", "random"] = Field(
        "fixed",
        title="Design",
        description="The same evenly spaced inputs in every training set, or uniform random ones.",
    )
    judged: Literal["at", "between"] = Field(
        "at",
        title="Judged",
        description="With a fixed design: at the inputs, or halfway between them. A random design is judged on a grid.",
        json_schema_extra=RARE,
    )

    @property
    def domain(self) -> Domain:
        return Domain("regression", self.size, 1, extent=FUNCTIONS[self.function][1])

    @property
    def evaluation_size(self) -> int:
        return GRID if self.design == "random" else self.size - (self.judged == "between")

    @property
    def drawn_size(self) -> int:
        return min(self.size, MOST_SHOWN) + (DRAWN + 1 if self.design == "fixed" else 0)

    def describe(self) -> str:
        return FUNCTIONS[self.function][0]

    def proposed_sweeps(self) -> dict[str, Sequence[float]]:
        return super().proposed_sweeps() | {"noise": (0, 0.1, 0.2, 0.3, 0.4, 0.5)}

    def problem(self) -> Problem:
        places = np.arange(self.evaluation_size)
        shares = (
            (places + 0.5) / GRID
            if self.design == "random"
            else (places + 1 + (self.judged == "between") / 2) / self.size
        )
        x, truth = self._along(shares)
        noise = np.full(len(x), self.noise**2)
        if self.design == "random":  # it is judged on a grid that is dense already
            return Problem(Points(x), truth, self.draw, Interval(x[:, 0]), noise)
        drawn = self._drawn_shares()
        dense_x, dense_truth = self._along(np.sort(drawn))
        geometry = Interval(x[:, 0], dense_x[:, 0], dense_truth[:, 0])
        return Problem(Points(x), truth, self.draw, geometry, noise, dense=Points(self._along(drawn)[0], even=DRAWN))

    def draw(self, random: np.random.Generator) -> Sample:
        x, truth = self._along(random.random(self.size) if self.design == "random" else self._fixed_shares())
        return Sample(Points(x), truth + self.noise * random.standard_normal(truth.shape), self.domain)

    def _fixed_shares(self) -> Array:
        return np.arange(1, self.size + 1) / self.size

    def _drawn_shares(self) -> Array:
        """With the inputs among them, so that a fit that interpolates is drawn through its points."""
        evenly = (np.arange(DRAWN) + OFFSET) / DRAWN
        return np.concatenate([evenly, [0], self._fixed_shares()[thinned(self.size)]])

    def _along(self, shares: Array) -> tuple[Array, Array]:
        _, (low, high), function = FUNCTIONS[self.function]
        x = (low + (high - low) * shares)[:, None]
        return x, function(x)

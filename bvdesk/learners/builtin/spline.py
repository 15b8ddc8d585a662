"""Smoothing splines (section 3.2 of the paper)."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal

import numpy as np
import scipy
from pydantic import Field

from bvdesk.kernels.spline import solve
from bvdesk.learners.base import Fit, Learner
from bvdesk.samples import Array, Domain, Points, Sample

SLIGHTEST = 1e-14  # smoothing, on inputs scaled to [0, 1], that stands in for none


class Spline(Learner):
    """Minimises the squared errors plus λ times the integral of a squared derivative."""

    title: ClassVar[str] = "Smoothing spline"
    max_dimensions: ClassVar[int | None] = 1
    interruptible: ClassVar[bool] = True

    kind: Literal["spline"] = "spline"
    smoothing: float = Field(
        1e-3, ge=0, le=1e12, title="Smoothing λ", description="Larger is smoother; 0 interpolates."
    )
    order: int = Field(
        2, ge=1, le=2, title="Order", description="The derivative: 1 gives straight pieces, and 2 cubic ones."
    )

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        scale = domain.span ** (2 * self.order - 1)
        powers = range(-7, 1) if self.order == 2 else range(-3, 2)
        return {"smoothing": [float(f"{digit * scale * 10.0**power:.3g}") for power in powers for digit in (1, 3)]}

    def fit(self, sample: Sample, queries: Points, random: np.random.Generator) -> Fit:
        x, asked = sample.inputs.values[:, 0], queries.values[:, 0]
        return Fit(np.column_stack([self._curve(x, y, asked) for y in sample.targets.T]))

    def _curve(self, x: Array, y: Array, asked: Array) -> Array:
        """The spline of one output, at `asked`."""
        knots, groups, counts = np.unique(x, return_inverse=True, return_counts=True)
        smoothed = y - self._residuals(x, y)[0] if self.smoothing else y
        heights = np.bincount(groups, smoothed) / counts
        if self.order == 1 or len(knots) == 1:
            return np.interp(asked, knots, heights)
        curve = scipy.interpolate.CubicSpline(knots, heights, bc_type="natural")
        inside = asked.clip(knots[0], knots[-1])
        return curve(inside) + curve(inside, 1) * (asked - inside)  # straight beyond the data

    def left_out(self, sample: Sample, random: np.random.Generator) -> Array:
        x = sample.inputs.values[:, 0]
        return sample.targets - np.column_stack([self._residuals(x, y)[1] for y in sample.targets.T])

    def _residuals(self, x: Array, y: Array) -> tuple[Array, Array]:
        """Those of the fit, λPy, and those of each point when it is left out, Py / diag P.

        P is V⁻¹ with the unpenalised polynomial, a constant or a line, projected out.
        """
        order, span = np.argsort(x), np.ptp(x) or 1.0
        along = (x[order] - x.min()) / span
        smoothing = max(self.smoothing / span ** (2 * self.order - 1), SLIGHTEST)
        free: Any = np.array([np.ones(len(x)), along][: self.order])
        solved, diagonal = np.vstack([y[order] - y.mean(), free]), np.empty(len(x))
        solve(np.diff(along, append=along[-1]), smoothing, self.order == 2, solved, diagonal)
        weights = np.linalg.pinv(free @ solved[1:].T) @ solved[1:]
        projected, back = solved[0] - (free @ solved[0]) @ weights, np.argsort(order)
        return smoothing * projected[back], (projected / (diagonal - (weights * solved[1:]).sum(axis=0)))[back]

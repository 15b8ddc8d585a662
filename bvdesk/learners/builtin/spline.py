"""Smoothing splines (section 3.2 of the paper)."""

from collections.abc import Sequence
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from bvdesk.core.cancel import checkpoint
from bvdesk.core.samples import Array, Domain, Points, Sample
from bvdesk.kernels.spline import natural_cubics, solve_each
from bvdesk.learners.base import Fit, SweepingLearner

SLIGHTEST = 1e-14  # smoothing, on inputs scaled to [0, 1], that stands in for none


class Spline(SweepingLearner):
    """Minimises the squared errors plus λ times the integral of a squared derivative."""

    title: ClassVar[str] = "Smoothing spline"
    max_dimensions: ClassVar[int | None] = 1
    interruptible: ClassVar[bool] = True
    swept_at_once: ClassVar[str] = "smoothing"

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

    def scratch_bytes(self, domain: Domain) -> float:
        return 8 * 16 * domain.size * len(self.proposed_sweeps(domain)["smoothing"])

    def fit_sweep(
        self, values: Sequence[float], sample: Sample, queries: Points, random: np.random.Generator
    ) -> list[Fit]:
        x, asked = sample.inputs.values[:, 0], queries.values[:, 0].astype(float)
        by_output = [self._curves(np.array(values, float), x, y, asked) for y in sample.targets.T]
        return [Fit(answers) for answers in np.stack(by_output, axis=-1)]

    def _curves(self, smoothings: Array, x: Array, y: Array, asked: Array) -> Array:
        """The splines of one output, (smoothings, asked)."""
        smoothed = y - self._residuals(smoothings, x, y)[0] * (smoothings > 0)[:, None]
        order = np.argsort(x)
        starts = np.flatnonzero(np.diff(x[order], prepend=-np.inf))  # of each run of equal inputs
        knots = x[order[starts]].astype(float)
        heights = np.add.reduceat(smoothed[:, order], starts, axis=1) / np.diff(starts, append=len(x))
        if self.order == 1 or len(knots) == 1:
            return np.array([np.interp(asked, knots, own) for own in heights])
        curves = np.empty((len(heights), len(asked)))
        natural_cubics(knots, np.ascontiguousarray(heights), asked, np.searchsorted(knots[1:-1], asked), curves)
        return curves

    def left_out_sweep(self, values: Sequence[float], sample: Sample) -> Array:
        x = sample.inputs.values[:, 0]
        by_output = [self._residuals(np.array(values, float), x, y)[1] for y in sample.targets.T]
        return sample.targets - np.stack(by_output, axis=-1)

    def _residuals(self, smoothings: Array, x: Array, y: Array) -> tuple[Array, Array]:
        """Those of the fit, λPy, and those of each point when it is left out, Py / diag P. Each is (smoothings, N).

        P is V⁻¹ with the unpenalised polynomial, a constant or a line, projected out.
        """
        order, span = np.argsort(x), np.ptp(x) or 1.0
        along = (x[order] - x.min()) / span
        scaled = np.maximum(smoothings / span ** (2 * self.order - 1), SLIGHTEST)
        free, gaps = np.array([np.ones(len(x)), along][: self.order]), np.diff(along, append=along[-1])
        solved = np.tile(np.vstack([y[order] - y.mean(), free]), (len(scaled), 1, 1))
        diagonals = np.empty((len(scaled), len(x)))
        checkpoint()
        solve_each(gaps, scaled, self.order == 2, solved, diagonals)
        of_targets, of_free = solved[:, :1], solved[:, 1:]
        weights = np.linalg.pinv(of_free @ free.T) @ of_free
        projected, back = (of_targets - (of_targets @ free.T) @ weights)[:, 0], np.argsort(order)
        left_out = projected / (diagonals - (weights * of_free).sum(axis=1))
        return scaled[:, None] * projected[:, back], left_out[:, back]

"""Smoothing splines (section 3.2 of the paper)."""

from collections.abc import Sequence
from typing import ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import Field

from bvdesk.core.cancel import checkpoint
from bvdesk.core.samples import Array, Domain, Points, Sample
from bvdesk.core.settings import RARE
from bvdesk.kernels import spline
from bvdesk.learners.base import Fit, SweepingLearner

MIN_SMOOTHING = 1e-14  # on inputs scaled to [0, 1]; it stands in for none


class _Residuals(NamedTuple):
    """What splines leave of the targets. Each is (smoothings, N)."""

    fitted: Array  # λPy
    left_out: Array  # Py / diag P
    shares: Array  # diag λP, which is 1 − leverage


class Spline(SweepingLearner):
    """Minimises the squared errors plus λ times the integral of a squared derivative."""

    title: ClassVar[str] = "Smoothing spline"
    max_dimensions: ClassVar[int | None] = 1
    interruptible: ClassVar[bool] = True
    is_quick: ClassVar[bool] = True
    swept_at_once: ClassVar[str] = "smoothing"

    kind: Literal["spline"] = "spline"
    smoothing: float = Field(
        1e-3, ge=0, le=1e12, title="Smoothing λ", description="Larger is smoother; 0 interpolates."
    )
    order: int = Field(
        2,
        ge=1,
        le=2,
        title="Spline order",
        description="The derivative: 1 gives straight pieces, and 2 cubic ones.",
        json_schema_extra=RARE,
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
        x = sample.inputs.values[:, 0]
        query_x = queries.values[:, 0].astype(float)
        by_output = [self._predict(np.array(values, float), x, y, query_x) for y in sample.targets.T]
        return [Fit(predictions) for predictions in np.stack(by_output, axis=-1)]

    def left_out_sweep(self, values: Sequence[float], sample: Sample) -> Array:
        x = sample.inputs.values[:, 0]
        by_output = [self._residuals(np.array(values, float), x, y).left_out for y in sample.targets.T]
        return sample.targets - np.stack(by_output, axis=-1)

    def is_linear_smoother(self, domain: Domain) -> bool:
        return True

    def hat_traces(self, values: Sequence[float], sample: Sample, random: np.random.Generator) -> Array:
        x = sample.inputs.values[:, 0]
        smoothings = np.array(values, float)
        leverages = 1 - self._residuals(smoothings, x, sample.targets[:, 0]).shares
        return np.where(smoothings > 0, leverages.sum(axis=1), len(np.unique(x)))

    def _predict(self, smoothings: Array, x: Array, y: Array, query_x: Array) -> Array:
        """Return the splines of one output at the queries, (smoothings, queries)."""
        residuals = self._residuals(smoothings, x, y).fitted
        smoothed = y - residuals * (smoothings > 0)[:, None]
        by_x = np.argsort(x)
        run_starts = np.flatnonzero(np.diff(x[by_x], prepend=-np.inf))  # equal inputs share one knot
        knots = x[by_x[run_starts]].astype(float)
        heights = np.add.reduceat(smoothed[:, by_x], run_starts, axis=1) / np.diff(run_starts, append=len(x))
        if self.order == 1 or len(knots) == 1:
            return np.array([np.interp(query_x, knots, row) for row in heights])
        curves = np.empty((len(heights), len(query_x)))
        spline.natural_cubics(
            knots, np.ascontiguousarray(heights), query_x, np.searchsorted(knots[1:-1], query_x), curves
        )
        return curves

    def _residuals(self, smoothings: Array, x: Array, y: Array) -> _Residuals:
        """Return the residuals of the splines of one output.

        V is the spline's kernel matrix plus λI. P is V⁻¹ with the unpenalised polynomial, a constant or a line,
        projected out.
        """
        by_x = np.argsort(x)
        span = np.ptp(x) or 1.0
        unit_x = (x[by_x] - x.min()) / span
        unit_smoothings = np.maximum(smoothings / span ** (2 * self.order - 1), MIN_SMOOTHING)
        polynomial = np.array([np.ones(len(x)), unit_x][: self.order])
        gaps = np.diff(unit_x, append=unit_x[-1])

        # The kernel multiplies each row of `solved` by V⁻¹, in place.
        solved = np.tile(np.vstack([y[by_x] - y.mean(), polynomial]), (len(smoothings), 1, 1))
        inverse_diagonals = np.empty((len(smoothings), len(x)))
        checkpoint()
        spline.solve_each(gaps, unit_smoothings, self.order == 2, solved, inverse_diagonals)
        solved_y = solved[:, :1]
        solved_polynomial = solved[:, 1:]

        weights = np.linalg.pinv(solved_polynomial @ polynomial.T) @ solved_polynomial
        projected = (solved_y - (solved_y @ polynomial.T) @ weights)[:, 0]
        diagonals = inverse_diagonals - (weights * solved_polynomial).sum(axis=1)
        unsort = np.argsort(by_x)
        projected = projected[:, unsort]
        diagonals = diagonals[:, unsort]
        with np.errstate(divide="ignore", invalid="ignore"):  # with only as many points as the polynomial has terms
            left_out = projected / diagonals
        return _Residuals(unit_smoothings[:, None] * projected, left_out, unit_smoothings[:, None] * diagonals)

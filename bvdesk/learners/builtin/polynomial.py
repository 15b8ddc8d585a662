"""Polynomials by least squares, plain or with a penalty."""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
import scipy
from pydantic import Field

from bvdesk.core.cancel import checkpoint
from bvdesk.core.errors import SettingError
from bvdesk.core.samples import Array, Domain, Points, Sample
from bvdesk.core.settings import RARE
from bvdesk.kernels import lasso, legendre
from bvdesk.learners.base import Fit, SweepingLearner
from bvdesk.learners.linear import BLOCK_SIZE, least_squares, leave_one_out, query_blocks, ridge_traces

MAX_LASSO_DEGREE = 100
MIN_PIVOT = 1e-5  # QR serves only if this share of a column's length lies outside the span of the lower degrees


class _Variant(NamedTuple):
    degree: int
    alpha: float


class Polynomial(SweepingLearner):
    """The polynomial of least squared error. Ridge shrinks all its coefficients, and the lasso sets some to 0."""

    title: ClassVar[str] = "Polynomial"
    max_dimensions: ClassVar[int | None] = 1
    interruptible: ClassVar[bool] = True
    is_quick: ClassVar[bool] = True
    swept_at_once: ClassVar[tuple[str, ...]] = ("degree", "alpha")

    kind: Literal["polynomial"] = "polynomial"
    degree: int = Field(3, ge=0, le=500, title="Degree", description="A higher degree: less bias, more variance.")
    penalty: Literal["none", "ridge", "lasso"] = Field(
        "none", title="Penalty", description="On the coefficients of the Legendre polynomials, but not on the constant."
    )
    alpha: float = Field(0.01, ge=0, le=1e12, title="Penalty α", description="Larger: more bias, less variance.")
    intercept: bool = Field(
        True,
        title="Constant term",
        description="Without it, every fit passes through x = 0, y = 0.",
        json_schema_extra=RARE,
    )

    def describe(self) -> str:
        name = self.title if self.intercept else f"{self.title} through the origin"
        return name if self.penalty == "none" else f"{name} ({self.penalty})"

    def ignored_settings(self, domain: Domain) -> set[str]:
        return {"alpha"} if self.penalty == "none" else set()

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        degrees = {"degree": range(min(16, domain.size))}
        if self.penalty == "none":
            return dict(degrees)
        powers = range(-3, 3) if self.penalty == "ridge" else range(-5, 0)
        return {"alpha": [float(f"{digit}e{power}") for power in powers for digit in (1, 3)], **degrees}

    def check(self, domain: Domain) -> None:
        if self.penalty == "lasso" and self.degree > MAX_LASSO_DEGREE:
            raise SettingError("degree", f"must be at most {MAX_LASSO_DEGREE} with the lasso, not {self.degree}.")
        if not self.intercept and domain.inputs == "standardised":
            raise SettingError("intercept", "must be true on a table: its input is centred, so its 0 is not yours.")

    def scratch_bytes(self, domain: Domain) -> float:
        width = self.degree + 1
        return 8 * (5 * domain.size * width + 4 * width**2 + 4 * BLOCK_SIZE)

    def fit_sweep(
        self, values: Sequence[tuple[int, float]], sample: Sample, queries: Points, random: np.random.Generator
    ) -> list[Fit]:
        is_penalised = self.penalty != "none"
        variants = [_Variant(degree, alpha if is_penalised else 0.0) for degree, alpha in values]
        max_degree = max(variant.degree for variant in variants)
        design = self._terms(sample.inputs.values, sample.domain, max_degree)
        n_outputs = sample.targets.shape[1]
        weights = np.zeros((len(variants), design.shape[1], n_outputs))
        if self.penalty == "lasso":
            _solve_lasso(design, sample, variants, weights, self._n_constants)
        else:
            _solve_ridge(design, sample.targets, variants, weights, self._n_constants)
        predictions = np.empty((len(variants), len(queries), n_outputs))
        for block in query_blocks(len(queries), max_degree + 1):
            predictions[:, block] = self._terms(queries.values[block], sample.domain, max_degree) @ weights
        fits = []
        for index, variant in enumerate(variants):
            shows_path = is_penalised and n_outputs == 1 and variant.degree > 0
            coefficients = weights[index, self._n_constants :, 0][: variant.degree] if shows_path else None
            fits.append(Fit(predictions[index], coefficients=coefficients))
        return fits

    @property
    def has_left_out_shortcut(self) -> bool:
        return self.penalty != "lasso"

    def left_out_sweep(self, values: Sequence[tuple[int, float]], sample: Sample) -> Array:
        design = self._terms(sample.inputs.values, sample.domain, max(degree for degree, _ in values))
        designs = [(design[:, : self._n_constants + degree], alpha) for degree, alpha in values]
        return np.array([self._left_out(columns, sample.targets, alpha) for columns, alpha in designs])

    def is_linear_smoother(self, domain: Domain) -> bool:
        return self.penalty != "lasso"

    def hat_traces(self, values: Sequence[tuple[int, float]], sample: Sample, random: np.random.Generator) -> Array:
        degrees = np.array([degree for degree, _ in values])
        design = self._terms(sample.inputs.values, sample.domain, degrees.max())
        if self.penalty == "none":
            return np.minimum(self._n_constants + degrees, ridge_traces(design, [0]))
        penalised = design[:, self._n_constants :]
        if self.intercept:
            penalised = penalised - penalised.mean(axis=0)
        traces = [
            ridge_traces(penalised[:, :degree], [alpha for _, alpha in pairs])
            for degree, pairs in groupby(values, itemgetter(0))
        ]
        return np.minimum(self._n_constants + np.concatenate(traces), len(sample))

    @property
    def _n_constants(self) -> int:
        return int(self.intercept)

    def _terms(self, inputs: Array, domain: Domain, degree: int) -> Array:
        """Return the constant, if there is one, and a term of each degree from 1 up, (n, terms).

        Without a constant, the terms are x times the Legendre polynomials of one degree less, with x in units of its
        largest size. All are 0 at the origin, and they stay distinct however far from it the span lies.
        """
        polynomials = _legendre(inputs, domain, degree)
        return (
            polynomials if self.intercept else polynomials[:, :degree] * (inputs[:, :1] / np.abs(domain.extent).max())
        )

    def _left_out(self, design: Array, targets: Array, alpha: float) -> Array:
        if not design.size:
            return np.zeros_like(targets)
        if self.penalty == "none" or not alpha:
            return leave_one_out(design, targets)
        orthonormal = np.linalg.qr(_append_penalty_rows(design, alpha, self._n_constants))[0][: len(design)]
        residuals = targets - orthonormal @ (orthonormal.T @ targets)
        leverages = np.square(orthonormal).sum(axis=1, keepdims=True)
        return targets - residuals / (1 - leverages)


def _legendre(inputs: Array, domain: Domain, degree: int) -> Array:
    """Return the Legendre polynomials at the inputs, (n, degree + 1), with the domain's extent mapped to [−1, 1]."""
    low, high = domain.extent
    rows = np.empty((degree + 1, len(inputs)))
    legendre.legendre_rows(2 * (inputs[:, 0] - low) / (high - low) - 1, rows)
    return rows.T


def _append_penalty_rows(design: Array, alpha: float, n_constants: int) -> Array:
    """Append the rows, with targets of 0, that turn ridge regression into least squares."""
    return np.vstack([design, np.sqrt(alpha) * np.eye(design.shape[1])[n_constants:]]) if alpha else design


def _group_indices(values: Sequence[Any]) -> dict[Any, list[int]]:
    """Return the indices at which each distinct value occurs."""
    indices: dict[Any, list[int]] = {}
    for index, value in enumerate(values):
        indices.setdefault(value, []).append(index)
    return indices


def _solve_ridge(design: Array, targets: Array, variants: Sequence[_Variant], weights: Array, n_constants: int) -> None:
    """Fill in the weights that minimise Σ(y − f)² + α Σw². The QR factors of the highest degree hold every lower one's."""
    n_columns = design.shape[1]
    reduced: Any = np.linalg.qr(np.hstack([design, targets]), "r")  # it has the same least squares, and few rows
    penalty_rows = np.eye(reduced.shape[1])[n_constants:n_columns]
    column_norms = np.linalg.norm(reduced[:, :n_columns], axis=0)
    for alpha, indices in _group_indices([variant.alpha for variant in variants]).items():
        checkpoint()
        triangle = scipy.linalg.lapack.dgeqrf(np.vstack([reduced, alpha**0.5 * penalty_rows]))[0] if alpha else reduced
        pivots = np.abs(triangle.diagonal()[:n_columns])
        is_independent = pivots > MIN_PIVOT * column_norms[: len(pivots)]
        n_independent = len(pivots) if is_independent.all() else is_independent.argmin()
        for index in indices:
            width = n_constants + variants[index].degree
            if not width:
                continue
            if width <= n_independent:
                solution, _ = scipy.linalg.lapack.dtrtrs(triangle[:width, :width], triangle[:width, n_columns:])
            else:
                rows = _append_penalty_rows(design[:, :width], alpha, n_constants)
                solution = least_squares(rows, np.pad(targets, ((0, len(rows) - len(targets)), (0, 0))))
            weights[index, :width] = solution


def _solve_lasso(design: Array, sample: Sample, variants: Sequence[_Variant], weights: Array, n_constants: int) -> None:
    """Fill in the weights that minimise Σ(y − f)²/2N + α Σ|w|.

    A table's target is measured in its standard deviations, as it is for the table's other learners.
    """
    penalised = design[:, n_constants:]
    column_means = n_constants * penalised.mean(axis=0)  # without a constant, nothing is centred
    target_means = n_constants * sample.targets.mean(axis=0)
    centred = penalised - column_means
    gram = centred.T @ centred / len(design)
    covariances = (sample.targets - target_means).T @ centred / len(design)  # (outputs, degree)
    unit = sample.targets.std() if sample.domain.inputs == "standardised" and not sample.domain.classes else 1.0
    for degree, by_rising_alpha in _group_indices([variant.degree for variant in variants]).items():
        checkpoint()
        indices = by_rising_alpha[::-1]
        alphas = unit * np.array([variants[index].alpha for index in indices], float)
        path = np.empty((len(indices), degree))
        for output, covariance in enumerate(covariances):
            lasso.lasso_path(gram[:degree, :degree].copy(), covariance[:degree], alphas, path)
            weights[indices, n_constants : n_constants + degree, output] = path
    if n_constants:
        weights[:, 0] = target_means - column_means @ weights[:, 1:]

"""Polynomials by least squares, plain or with a penalty."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal, NamedTuple, TypeVar

import numpy as np
import scipy
from pydantic import Field

from bvdesk.core.cancel import checkpoint
from bvdesk.core.errors import SettingError
from bvdesk.core.samples import Array, Domain, Points, Sample
from bvdesk.kernels.lasso import lasso_path
from bvdesk.kernels.legendre import legendre_rows
from bvdesk.learners.base import Fit, SweepingLearner
from bvdesk.learners.linear import BLOCK, least_squares, left_out_answers

T = TypeVar("T")

MOST_LASSO_DEGREE = 100
INDEPENDENT = 1e-5  # the least share of a power's length that must lie outside the lower powers' span, for QR to serve


class _Variant(NamedTuple):
    degree: int
    alpha: float


class Polynomial(SweepingLearner):
    """The polynomial of least squared error. Ridge shrinks all its coefficients, and the lasso sets some to 0."""

    title: ClassVar[str] = "Polynomial"
    max_dimensions: ClassVar[int | None] = 1
    interruptible: ClassVar[bool] = True
    swept_at_once: ClassVar[tuple[str, ...]] = ("degree", "alpha")

    kind: Literal["polynomial"] = "polynomial"
    degree: int = Field(3, ge=0, le=500, title="Degree", description="A higher degree: less bias, more variance.")
    penalty: Literal["none", "ridge", "lasso"] = Field(
        "none", title="Penalty", description="On the coefficients of the Legendre polynomials, but not on the constant."
    )
    alpha: float = Field(0.01, ge=0, le=1e12, title="Penalty α", description="Larger: more bias, less variance.")

    def describe(self) -> str:
        return self.title if self.penalty == "none" else f"{self.title} ({self.penalty})"

    def overruled(self, domain: Domain) -> set[str]:
        return {"alpha"} if self.penalty == "none" else set()

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        degrees = {"degree": range(min(16, domain.size))}
        if self.penalty == "none":
            return dict(degrees)
        powers = range(-3, 3) if self.penalty == "ridge" else range(-5, 0)
        return {"alpha": [float(f"{digit}e{power}") for power in powers for digit in (1, 3)], **degrees}

    def check(self, domain: Domain) -> None:
        if self.penalty == "lasso" and self.degree > MOST_LASSO_DEGREE:
            raise SettingError("degree", f"must be at most {MOST_LASSO_DEGREE} with the lasso, not {self.degree}.")

    def scratch_bytes(self, domain: Domain) -> float:
        width = self.degree + 1
        return 8 * (5 * domain.size * width + 4 * width**2 + 4 * BLOCK)

    def fit_sweep(
        self, values: Sequence[tuple[int, float]], sample: Sample, queries: Points, random: np.random.Generator
    ) -> list[Fit]:
        variants = [_Variant(degree, alpha * (self.penalty != "none")) for degree, alpha in values]
        design = _legendre(sample.inputs.values, sample.domain, max(variant.degree for variant in variants))
        weights = np.zeros((len(variants), len(design.T), sample.targets.shape[1]))
        if self.penalty == "lasso":
            _solve_lasso(design, sample, variants, weights)
        else:
            _solve_ridge(design, sample.targets, variants, weights)
        answers = np.empty((len(variants), len(queries), sample.targets.shape[1]))
        for start in range(0, len(queries), step := BLOCK // len(design.T)):
            checkpoint()
            block = _legendre(queries.values[start : start + step], sample.domain, len(design.T) - 1)
            answers[:, start : start + step] = block @ weights
        shows_path = self.penalty != "none" and weights.shape[2] == 1
        return [
            Fit(own, coefficients=found[1 : variant.degree + 1, 0] if shows_path and variant.degree else None)
            for own, found, variant in zip(answers, weights, variants, strict=True)
        ]

    @property
    def has_shortcut(self) -> bool:
        return self.penalty != "lasso"

    def left_out_sweep(self, values: Sequence[tuple[int, float]], sample: Sample) -> Array:
        design = _legendre(sample.inputs.values, sample.domain, max(degree for degree, _ in values))
        return np.array([self._left_out(design[:, : degree + 1], sample.targets, alpha) for degree, alpha in values])

    def _left_out(self, design: Array, targets: Array, alpha: float) -> Array:
        if self.penalty == "none" or not alpha:
            return left_out_answers(design, targets)
        orthonormal = np.linalg.qr(_with_penalty_rows(design, alpha))[0][: len(design)]
        residuals = targets - orthonormal @ (orthonormal.T @ targets)
        return targets - residuals / (1 - np.square(orthonormal).sum(axis=1, keepdims=True))


def _legendre(inputs: Array, domain: Domain, degree: int) -> Array:
    """(n, degree + 1), with the domain's extent mapped to [−1, 1]."""
    low, high = domain.extent
    rows = np.empty((degree + 1, len(inputs)))
    legendre_rows(2 * (inputs[:, 0] - low) / (high - low) - 1, rows)
    return rows.T


def _with_penalty_rows(design: Array, alpha: float) -> Array:
    """Ridge is least squares on these rows too, whose targets are 0."""
    return np.vstack([design, np.sqrt(alpha) * np.eye(len(design.T))[1:]]) if alpha else design


def _solve_ridge(design: Array, targets: Array, variants: Sequence[_Variant], weights: Array) -> None:
    """Minimises Σ(y − f)² + α Σw². The QR factors of the highest degree hold those of every lower one."""
    powers = len(design.T)
    reduced: Any = np.linalg.qr(np.hstack([design, targets]), "r")  # it has the same least squares, and few rows
    penalty_rows, lengths = np.eye(len(reduced.T))[1:powers], np.linalg.norm(reduced[:, :powers], axis=0)
    for alpha, places in _grouped([variant.alpha for variant in variants]).items():
        checkpoint()
        triangle = scipy.linalg.lapack.dgeqrf(np.vstack([reduced, alpha**0.5 * penalty_rows]))[0] if alpha else reduced
        pivots = np.abs(triangle.diagonal()[:powers])
        sound = np.append(pivots > INDEPENDENT * lengths[: len(pivots)], False).argmin()
        for place in places:
            width = variants[place].degree + 1
            if width <= sound:
                weights[place, :width] = scipy.linalg.lapack.dtrtrs(
                    triangle[:width, :width], triangle[:width, powers:]
                )[0]
            else:
                rows = _with_penalty_rows(design[:, :width], alpha)
                weights[place, :width] = least_squares(rows, np.pad(targets, ((0, len(rows) - len(targets)), (0, 0))))


def _grouped(values: Sequence[T]) -> dict[T, list[int]]:
    """The places of each distinct value."""
    places: dict[T, list[int]] = {}
    for place, value in enumerate(values):
        places.setdefault(value, []).append(place)
    return places


def _solve_lasso(design: Array, sample: Sample, variants: Sequence[_Variant], weights: Array) -> None:
    """Minimises Σ(y − f)²/2N + α Σ|w|. A table's target counts in its own standard deviations, as in its other learners."""
    means, centre = design[:, 1:].mean(axis=0), sample.targets.mean(axis=0)
    centred = design[:, 1:] - means
    gram, products = centred.T @ centred / len(design), (sample.targets - centre).T @ centred / len(design)
    unit = sample.targets.std() if sample.domain.inputs == "standardised" and not sample.domain.classes else 1.0
    for degree, rising in _grouped([variant.degree for variant in variants]).items():
        checkpoint()
        places = rising[::-1]
        alphas, path = (
            unit * np.array([variants[place].alpha for place in places], float),
            np.empty((len(places), degree)),
        )
        for output, own in enumerate(products):
            lasso_path(gram[:degree, :degree].copy(), own[:degree], alphas, path)
            weights[places, 1 : degree + 1, output] = path
    weights[:, 0] = centre - means @ weights[:, 1:]

"""Least squares on the inputs or on fixed features, and the base class of the learners that use it."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import scipy

from bvdesk.core.cancel import checkpoint
from bvdesk.core.samples import Array, Domain, Points, Sample
from bvdesk.kernels import elementary
from bvdesk.learners.base import Fit, Learner
from bvdesk.learners.scaling import Scaling, target_scale

Features = Callable[[Array], Array]
BLOCK_SIZE = 2_000_000  # feature values at a time, at most, when predicting
CACHED_BLOCK_SIZE = 100_000  # so many stay in the cache
MIN_BLOCK_QUERIES = 128  # with fewer, a matrix product is slow
MAX_GRAM_FACTORS = 3  # so many together are still quicker than a singular value decomposition
MAX_GRAM_CONDITION = 1e11  # up to which the normal equations, solved twice, give ten digits


class LinearLearner(Learner):
    """Least squares on the features that `basis` gives. With more features than points, it takes the least norm."""

    @abstractmethod
    def basis(self, sample: Sample, random: np.random.Generator) -> Features:
        """Return a map from inputs (n, dimensions) to features (n, P)."""

    @abstractmethod
    def width(self, domain: Domain) -> int:
        """Return P, the number of features."""

    @property
    def penalty(self) -> float:
        """The ridge penalty on the weights."""
        return 0.0

    def postprocess(self, predictions: Array, sample: Sample) -> Array:
        return predictions

    def scratch_bytes(self, domain: Domain) -> float:
        width = self.width(domain)
        factors = 5 * domain.size * width + 4 * min(domain.size, width) ** 2
        return 8 * (factors + width * domain.dimensions + 4 * BLOCK_SIZE)

    def fit(self, sample: Sample, queries: Points, random: np.random.Generator) -> Fit:
        features = self.basis(sample, random)
        weights = least_squares(features(sample.inputs.values), sample.targets, self.penalty)
        blocks = [features(queries.values[block]) @ weights for block in query_blocks(len(queries), len(weights))]
        return Fit(self.postprocess(np.vstack(blocks), sample))

    def left_out(self, sample: Sample, random: np.random.Generator) -> Array:
        design = self.basis(sample, random)(sample.inputs.values)
        return self.postprocess(leave_one_out(design, sample.targets, self.penalty), sample)

    def is_linear_smoother(self, domain: Domain) -> bool:
        return not (domain.classes and self.overrides(LinearLearner.postprocess))

    def hat_traces(self, values: Sequence[Any], sample: Sample, random: np.random.Generator) -> Array:
        return ridge_traces(self.basis(sample, random)(sample.inputs.values), [self.penalty])


def fit_linear_models(solve: Callable[[Array, Array], Array], sample: Sample, queries: Points) -> list[Fit]:
    """Fit models that are linear in the inputs, each with a free constant.

    `solve` takes the centred and scaled inputs and targets, and returns the weights, (models, inputs, outputs).
    """
    input_means = sample.inputs.values.mean(axis=0)
    target_means = sample.targets.mean(axis=0)
    scaling = Scaling.of(sample)
    unit = target_scale(sample)
    weights = solve(scaling.centred(sample.inputs.values), (sample.targets - target_means) / unit)
    n_models, n_inputs, n_outputs = weights.shape

    slopes = weights * unit / scaling.scale[:, None]
    slopes_by_row = slopes.transpose(0, 2, 1).reshape(-1, n_inputs)
    predictions = np.empty((n_models, len(queries), n_outputs))
    for block in query_blocks(len(queries), max(slopes_by_row.shape)):
        deviations = slopes_by_row @ (queries.values[block] - input_means).T
        predictions[:, block] = deviations.reshape(n_models, n_outputs, -1).transpose(0, 2, 1) + target_means

    if n_outputs > 1:
        return [Fit(values) for values in predictions]
    coefficients = (weights if sample.domain.inputs == "standardised" else slopes)[:, :, 0]
    return [Fit(values, coefficients=row) for values, row in zip(predictions, coefficients, strict=True)]


def query_blocks(n_queries: int, n_features: int, first: int = 0) -> Iterator[slice]:
    """Split the queries from `first` on into blocks whose features fit in memory, with a checkpoint before each."""
    step = max(1, CACHED_BLOCK_SIZE // n_features, min(MIN_BLOCK_QUERIES, BLOCK_SIZE // n_features))
    for start in range(first, n_queries, step):
        checkpoint()
        yield slice(start, start + step)


def cosines(inputs: Array, frequencies: Array, phases: Array) -> Array:
    """Return cos(w·x + b) for inputs x (n, dimensions), frequencies w (P, dimensions) and phases b (P,), as (n, P)."""
    angles = np.dot(np.asarray(inputs, float), frequencies.T)
    angles += phases
    elementary.apply_cos(angles.ravel())
    return angles


def least_squares(design: Array, targets: Array, penalty: float = 0.0) -> Array:
    """Return the weights, (features, outputs). Among equally good ones, they are those of least norm."""
    return ridge_path(design, targets, [penalty])[0]


def ridge_path(design: Array, targets: Array, penalties: Sequence[float]) -> list[Array]:
    """Return the weights of `least_squares` for each penalty, from one factorisation if they are many."""
    if len(penalties) <= MAX_GRAM_FACTORS:
        solutions = []
        for penalty in penalties:
            if (factor := _gram_factor(design, penalty)) is None:
                break
            solutions.append(_solve_normal_equations(design, targets, penalty, factor))
        else:
            return solutions
    if not any(penalties):  # LAPACK then spares the singular vectors, which are most of the work
        return [np.linalg.lstsq(design, targets, rcond=_rounding_level(design))[0]] * len(penalties)
    left, singular_values, right = _truncated_svd(design)
    projected = left.T @ targets
    filters = [singular_values / (singular_values**2 + penalty) for penalty in penalties]
    return [right.T @ (factors[:, None] * projected) for factors in filters]


def ridge_traces(design: Array, penalties: Sequence[float]) -> Array:
    """Return the trace of the hat matrix of `least_squares` for each penalty. Without one, it is the design's rank."""
    if not any(penalties) and _gram_factor(design, 0.0) is not None:
        return np.full(len(penalties), float(min(design.shape)))
    checkpoint()
    singular_values = np.linalg.svd(design, compute_uv=False)
    squares = singular_values[_exceeds_rounding(singular_values, design)] ** 2
    return (squares / np.add.outer(penalties, squares)).sum(axis=1)


def leave_one_out(design: Array, targets: Array, penalty: float = 0.0) -> Array:
    """Return, at each row, the prediction of `least_squares` on all the other rows."""
    left, singular_values, _ = _truncated_svd(design)
    if len(singular_values) == len(design):  # the inverse Gram matrix serves even where the fit interpolates
        shrunk = left / (singular_values**2 + penalty)
        residuals = shrunk @ (left.T @ targets)
        divisors = (shrunk * left).sum(axis=1)
    else:
        shrunk = left * (singular_values**2 / (singular_values**2 + penalty))
        residuals = targets - shrunk @ (left.T @ targets)
        divisors = 1 - (shrunk * left).sum(axis=1)  # 1 − leverage
    return targets - residuals / divisors[:, None]


def _gram_factor(design: Array, penalty: float) -> Array | None:
    """Return the upper Cholesky factor of XᵀX + penalty·I, or of XXᵀ + penalty·I for a wide design X.

    It is many times quicker to find than singular values. It is None if the matrix is too ill-conditioned to be trusted.
    """
    checkpoint()
    if not design.size:
        return None
    gram = design.T @ design if design.shape[1] <= len(design) else design @ design.T
    np.fill_diagonal(gram, gram.diagonal() + penalty)
    try:
        factor = np.linalg.cholesky(gram).T
    except np.linalg.LinAlgError:
        return None
    inverse_condition, _ = scipy.linalg.lapack.dpocon(factor, np.linalg.norm(gram, 1))
    return factor if inverse_condition * MAX_GRAM_CONDITION > 1 else None


def _solve_normal_equations(design: Array, targets: Array, penalty: float, factor: Array) -> Array:
    """Return the weights of `least_squares`. Solving again, for the residuals, restores the digits that squaring lost."""

    def solve(right_side: Array) -> Array:
        return scipy.linalg.lapack.dpotrs(factor, right_side)[0]

    if design.shape[1] <= len(design):
        weights = solve(design.T @ targets)
        return weights + solve(design.T @ (targets - design @ weights) - penalty * weights)
    duals = solve(targets)
    weights = design.T @ duals
    return weights + design.T @ solve(targets - design @ weights - penalty * duals)


def _truncated_svd(design: Array) -> tuple[Array, Array, Array]:
    """Return the singular value decomposition, without the directions that only rounding sets."""
    checkpoint()
    if design.shape[1] > 2 * len(design):  # LAPACK is quicker with a tall matrix
        right, singular_values, left = (factor.T for factor in np.linalg.svd(design.T, full_matrices=False))
    else:
        left, singular_values, right = np.linalg.svd(design, full_matrices=False)
    kept = _exceeds_rounding(singular_values, design)
    return left[:, kept], singular_values[kept], right[kept]


def _exceeds_rounding(singular_values: Array, design: Array) -> Array:
    return singular_values > singular_values.max(initial=0) * _rounding_level(design)


def _rounding_level(design: Array) -> float:
    """Return the share of the largest singular value below which one counts as 0."""
    return max(design.shape) * float(np.finfo(float).eps)

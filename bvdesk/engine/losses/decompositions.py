"""The losses, and how each splits into a bias term and variance. docs/methods.md gives the formulas.

To add a loss, subclass `Loss` and list the class in `LOSSES`. The study's options, the window, the charts and
`bvdesk.decompose` read all that they need from the class.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import ClassVar

import numpy as np

from bvdesk.core.errors import SettingError
from bvdesk.core.large_arrays import empty_on_huge_pages
from bvdesk.core.samples import CODE, Array, Domain, Members, class_code, class_probabilities
from bvdesk.datasets import Problem
from bvdesk.engine.losses.estimates import Moments, squared_norm, sum_of_products
from bvdesk.kernels import votes

TIE_TOLERANCE = 1e-9  # classes whose shares of the decisions differ by less are equally frequent
TINY = 1e-300  # stands in for a divisor of 0
MEDIAN = 0.5
STAND_IN_COUNT = 0.001  # as a share of the mean target: what a predicted count of 0 or less is taken for


class Needs(Enum):
    """What a loss looks at in a prediction."""

    VALUES = auto()  # real numbers; for classes, scores on the class code
    LABELS = auto()  # only the class that the fit decides on
    PROBABILITIES = auto()


@dataclass(frozen=True)
class Loss(ABC):
    """A loss at given evaluation points. It sees each fit through its *code*.

    A code is what `encode` makes of a fit's predictions: the predictions themselves, say, or their logarithms. It is not
    the *class code* of ±0.9, in which learners get and predict classes. Fits are not kept, so a loss's terms must follow
    from the mean of the codes and their spread (the sum of squared distances from that mean), as `Moments` holds them.
    They must be linear in the spread.

    Attributes
    ----------
    truth : array of shape (points, outputs)
        The regression if the loss needs values, and otherwise the classes' probabilities.
    corrected : bool
        Whether to correct the terms for the number of fits.
    min_probability : float
        Probabilities are raised to this before their logarithms are taken.
    weights : array of shape (points,), optional
        The points' weights, if they do not count alike.
    quantile : float
        The quantile that is to be predicted, under the quantile loss.
    """

    name: ClassVar[str]  # in a study file
    title: ClassVar[str]  # for a reader, next to any number that is measured in it
    description: ClassVar[str]  # a noun phrase, for the list of choices
    needs: ClassVar[Needs]
    article: ClassVar[str] = "a"  # before the title
    bias_name: ClassVar[str] = "bias²"
    variance_name: ClassVar[str] = "variance"
    noise_name: ClassVar[str] = "noise"
    noise_meaning: ClassVar[str] = "Noise: how far the data scatter around the truth. No model can remove it."
    is_error_rate: ClassVar[bool] = False
    has_correction: ClassVar[bool] = True  # whether `corrected` has any effect
    takes_logarithms: ClassVar[bool] = False  # whether `min_probability` has any effect
    takes_quantile: ClassVar[bool] = False  # whether `quantile` has any effect
    needs_observed_targets: ClassVar[bool] = False  # whether it has no meaning against a known regression
    allowed_targets: ClassVar[str] = "any number"  # those that `takes_target` accepts, in words
    has_signed_variance: ClassVar[bool] = False  # which may truly be negative, and has no parts
    has_stepwise_terms: ClassVar[bool] = False  # which jump with one fit, so the jackknife overstates their errors
    mean_hides_variance: ClassVar[bool] = False  # whether a mean of codes no longer shows how they varied

    truth: Array
    corrected: bool
    min_probability: float
    weights: Array | None = None
    quantile: float = MEDIAN

    @classmethod
    def suits(cls, domain: Domain) -> bool:
        return domain.task != "density" if cls.needs is Needs.VALUES else domain.classes > 0

    @classmethod
    def takes_target(cls, lowest: float) -> bool:
        """Tell whether the loss is defined for targets as low as this. NaN stands for targets that are not known."""
        return True

    @classmethod
    def for_problem(cls, problem: Problem, corrected: bool, min_probability: float) -> "Loss":
        """Build the loss at the evaluation points of a known truth."""
        truth = problem.truth if cls.needs is Needs.VALUES or problem.probabilities is None else problem.probabilities
        return cls(truth, corrected, min_probability, problem.weights)

    @classmethod
    def typical_miss(cls, error: float) -> float | None:
        """Convert an error to the target's own units, or return None if it needs or allows no such conversion."""
        return None

    @classmethod
    def typical_factor(cls, error: float) -> float | None:
        """Convert an error to the factor by which predictions are typically off, or return None if it is no ratio."""
        return None

    @abstractmethod
    def encode(self, predictions: Array) -> Array:
        """Turn a learner's predictions, (..., points, outputs), into codes with the same leading axes."""

    @abstractmethod
    def decompose(self, moments: Moments) -> tuple[Array, Array]:
        """Return the bias term and the variance at each point, from the moments of the codes."""

    @abstractmethod
    def risk(self, predictions: Array, targets: Array, at_evaluation_points: Array) -> Array:
        """Return the mean loss against observed targets. The last argument holds the same fit's other predictions."""

    def encode_probabilities(self, probabilities: Array) -> Array:
        """Turn class probabilities that were made elsewhere into codes. A label comes as a probability of 1."""
        return self.encode(class_code(probabilities))

    def check_truth(self) -> None:
        """Raise SettingError if a truth that the user gave does not suit the loss."""
        lowest = self.truth.min()
        if not self.takes_target(lowest):
            problem = (
                f'has negative values, down to {lowest:g}, and the loss "{self.name}" takes {self.allowed_targets}.'
            )
            raise SettingError("truth", problem)

    def best_constant(self, weights: Array | None = None) -> Array:
        """Return the one prediction, (outputs,), that has the least mean loss over the points."""
        return np.average(self.truth, axis=0, weights=weights)

    def noise(self) -> Array:
        """Return the noise at each point, as far as `truth` alone tells it."""
        return np.zeros(len(self.truth))

    def known_noise(self, problem: Problem) -> Array | None:
        """Return the noise at each of a problem's points, or None if the problem does not tell it."""
        return None if self.needs is Needs.VALUES or problem.noise is None else self.noise()

    def central_fit(self, mean_code: Array) -> Array:
        """Turn the mean code back into the units of a learner's predictions."""
        return class_code(mean_code)

    def diversity(self, members: Members) -> Array | None:
        """Return what averaging takes off the members' mean loss at each query, or None if there is no such exact term."""
        return None

    def integrate(self, at_points: Array) -> Array:
        """Average over the points, which lie along the last axis."""
        return at_points.mean(axis=-1) if self.weights is None else (at_points * self.weights).sum(axis=-1)

    def decompose_mean(self, moments: Moments) -> tuple[Array, Array]:
        """Return the bias term and the variance, averaged over the points."""
        bias2, variance = self.decompose(moments)
        return self.integrate(bias2), self.integrate(variance)

    def total_at_points(self, codes: Array) -> Array:
        bias2, variance = self.decompose(Moments(np.ones(1), codes, np.zeros(codes.shape[:-1])))
        return bias2 + variance

    def of_predictions(self, predictions: Array) -> Array:
        """Return the loss of a learner's predictions at each point, without the noise."""
        return self.total_at_points(self.encode(predictions))

    def merge_fits(self, moments: Moments) -> tuple[Array, Array]:
        """Return one code that stands for several fits, and the part of their variance that it no longer shows."""
        return moments.mean, moments.sum_of_squares / moments.count * self.mean_hides_variance

    def _decompose_squared_distance(self, target: Array, moments: Moments) -> tuple[Array, Array]:
        bias2 = squared_norm(moments.mean - target)
        variance = moments.sum_of_squares / moments.count
        if self.corrected:
            correction = self._correction(moments.sum_of_squares, moments.count)
            bias2 -= correction
            variance += correction
        return bias2, variance

    def _correction(self, sum_of_squares: Array, count: Array) -> Array | float:
        """Return variance/M, which the plug-in formulas count as bias² though it is variance."""
        return sum_of_squares / (count * np.maximum(count - 1, 1)) if self.corrected else 0.0


class Squared(Loss):
    """Squared error. A code is the prediction itself."""

    name = "squared"
    title = "squared loss"
    description = "squared error"
    needs = Needs.VALUES
    mean_hides_variance = True

    @classmethod
    def typical_miss(cls, error: float) -> float:
        return abs(error) ** 0.5

    def encode(self, predictions: Array) -> Array:
        return predictions

    def decompose(self, moments: Moments) -> tuple[Array, Array]:
        return self._decompose_squared_distance(self.truth, moments)

    def risk(self, predictions: Array, targets: Array, at_evaluation_points: Array) -> Array:
        residuals = predictions - targets
        return _mean_product(residuals, residuals)

    def known_noise(self, problem: Problem) -> Array | None:
        return problem.noise

    def central_fit(self, mean_code: Array) -> Array:
        return mean_code

    def diversity(self, members: Members) -> Array | None:
        return members.diversity


class MeanSquared(Squared):
    """Squared error of several numeric targets, averaged over them as in scikit-learn. `Squared` sums over its outputs."""

    def decompose(self, moments: Moments) -> tuple[Array, Array]:
        bias2, variance = super().decompose(moments)
        return bias2 / self._n_targets, variance / self._n_targets

    def merge_fits(self, moments: Moments) -> tuple[Array, Array]:
        code, hidden_variance = super().merge_fits(moments)
        return code, hidden_variance / self._n_targets

    def risk(self, predictions: Array, targets: Array, at_evaluation_points: Array) -> Array:
        return super().risk(predictions, targets, at_evaluation_points) / self._n_targets

    def diversity(self, members: Members) -> Array | None:
        return members.diversity / self._n_targets

    @property
    def _n_targets(self) -> int:
        return self.truth.shape[-1]


class ObservedLoss(Loss):
    """A loss against observed numbers, whose variance is the error that averaging the fits would remove (James 2003).

    A code holds the predictions, followed by their loss, which is the mean over the outputs. So the mean code gives both
    the mean of the fits and their mean loss. A subclass needs only `_elementwise`.
    """

    needs = Needs.VALUES
    bias_name = "bias"
    needs_observed_targets = True

    @classmethod
    def suits(cls, domain: Domain) -> bool:
        return domain.task == "regression"

    @abstractmethod
    def _elementwise(self, predictions: Array, targets: Array) -> Array:
        """Return the loss of each prediction, all of which are in range."""

    def _in_range(self, predictions: Array) -> Array:
        """Replace the predictions for which the loss is not defined."""
        return predictions

    def encode(self, predictions: Array) -> Array:
        predictions = self._in_range(predictions)
        losses = self._elementwise(predictions, self.truth).mean(axis=-1, keepdims=True)
        return np.concatenate([predictions, losses], axis=-1)

    def decompose(self, moments: Moments) -> tuple[Array, Array]:
        _, variance = self.merge_fits(moments)
        if self.corrected:
            variance = variance * moments.count / np.maximum(moments.count - 1, 1)
        return moments.mean[..., -1] - variance, variance

    def merge_fits(self, moments: Moments) -> tuple[Array, Array]:
        code = self.encode(self.central_fit(moments.mean))
        return code, moments.mean[..., -1] - code[..., -1]

    def risk(self, predictions: Array, targets: Array, at_evaluation_points: Array) -> Array:
        return self._elementwise(self._in_range(predictions), targets).mean(axis=(-2, -1))

    def central_fit(self, mean_code: Array) -> Array:
        return mean_code[..., :-1]


class Absolute(ObservedLoss):
    """Absolute error, which is least for the median."""

    name = "absolute"
    title = "absolute error"
    description = "absolute error"
    article = "an"

    @classmethod
    def typical_miss(cls, error: float) -> float:
        return abs(error)

    def best_constant(self, weights: Array | None = None) -> Array:
        return _weighted_quantile(self.truth, MEDIAN, weights)

    def _elementwise(self, predictions: Array, targets: Array) -> Array:
        return np.abs(predictions - targets)


class Quantile(ObservedLoss):
    """The pinball loss, which is least for a chosen quantile."""

    name = "quantile"
    title = "quantile loss"
    description = "the quantile (pinball) loss"
    takes_quantile = True

    def best_constant(self, weights: Array | None = None) -> Array:
        return _weighted_quantile(self.truth, self.quantile, weights)

    def _elementwise(self, predictions: Array, targets: Array) -> Array:
        shortfall = targets - predictions
        return np.maximum(self.quantile * shortfall, (self.quantile - 1) * shortfall)


class Poisson(ObservedLoss):
    """The Poisson deviance, for counts and rates."""

    name = "poisson"
    title = "Poisson deviance"
    description = "the Poisson deviance"
    allowed_targets = "only numbers of 0 or more"

    @classmethod
    def takes_target(cls, lowest: float) -> bool:
        return not lowest < 0

    def _in_range(self, predictions: Array) -> Array:
        stand_in = np.maximum(STAND_IN_COUNT * self.truth.mean(axis=0), TINY)
        return np.where(predictions <= 0, stand_in, predictions)

    def _elementwise(self, predictions: Array, targets: Array) -> Array:
        log_ratio = np.log(np.maximum(targets, TINY)) - np.log(predictions)
        return 2 * (targets * log_ratio - targets + predictions)


class SquaredLog(ObservedLoss):
    """The squared error of log(1 + y), which counts misses by their ratio."""

    name = "squared-log"
    title = "squared log error"
    description = "squared log error"
    allowed_targets = "only numbers above −1"

    @classmethod
    def takes_target(cls, lowest: float) -> bool:
        return not lowest <= -1

    @classmethod
    def typical_factor(cls, error: float) -> float:
        return math.exp(abs(error) ** 0.5)

    def best_constant(self, weights: Array | None = None) -> Array:
        return np.expm1(np.average(np.log1p(self.truth), axis=0, weights=weights))

    def _in_range(self, predictions: Array) -> Array:
        return np.where(predictions <= -1, 0, predictions)

    def _elementwise(self, predictions: Array, targets: Array) -> Array:
        return np.square(np.log1p(predictions) - np.log1p(targets))


class Brier(Loss):
    """The squared error of the probabilities: (p − y)² for two classes, and the sum over the classes for more."""

    name = "brier"
    title = "Brier score"
    description = "the Brier score"
    needs = Needs.PROBABILITIES
    mean_hides_variance = True

    def encode(self, predictions: Array) -> Array:
        probabilities = _bounded_probabilities(predictions, floor=0)
        probabilities *= self._scale
        return probabilities

    def encode_probabilities(self, probabilities: Array) -> Array:
        return self._scale * probabilities

    def decompose(self, moments: Moments) -> tuple[Array, Array]:
        return self._decompose_squared_distance(self.encode_probabilities(self.truth), moments)

    def risk(self, predictions: Array, targets: Array, at_evaluation_points: Array) -> Array:
        residuals = self.encode(predictions) - self.encode_probabilities(class_probabilities(targets))
        return _mean_product(residuals, residuals)

    def noise(self) -> Array:
        return self._scale**2 * (1 - squared_norm(self.truth))

    def central_fit(self, mean_code: Array) -> Array:
        return class_code(mean_code / self._scale)

    def diversity(self, members: Members) -> Array | None:
        # Predictions that overshoot are clipped, and the mean of clipped members is not the ensemble.
        return members.diversity / (2 * CODE) ** 2 if members.are_probabilities else None

    @property
    def _scale(self) -> float:
        """The factor by which the error of two classes, which is the same for both, counts only once."""
        return 0.5**0.5 if self.truth.shape[-1] == 2 else 1.0


class ZeroOne(Loss):
    """0-1 loss, split after Kohavi and Wolpert (1996). A code holds each class's share of the decision."""

    name = "zero-one"
    title = "0-1 loss"
    description = "0-1 loss, split after Kohavi and Wolpert"
    needs = Needs.LABELS
    noise_name = "Gini noise"
    noise_meaning = (
        "Gini noise: half of Gini's index of the true classes. It is not the best error: that is the Bayes rate."
    )
    is_error_rate = True

    def encode(self, predictions: Array) -> Array:
        return decision_shares(predictions)

    def encode_probabilities(self, probabilities: Array) -> Array:
        return probabilities

    def decompose(self, moments: Moments) -> tuple[Array, Array]:
        correction = self._correction(moments.sum_of_squares, moments.count)
        bias2 = (squared_norm(moments.mean - self.truth) - correction) / 2
        variance = (1 - squared_norm(moments.mean) + correction) / 2
        return bias2, variance

    def risk(self, predictions: Array, targets: Array, at_evaluation_points: Array) -> Array:
        return 1 - _mean_product(decision_shares(predictions), class_probabilities(targets))

    def noise(self) -> Array:
        return (1 - squared_norm(self.truth)) / 2


class Domingos(ZeroOne):
    """0-1 loss against observed labels, split after Domingos (2000). Equally frequent predictions share the bias."""

    name = "domingos"
    description = "0-1 loss, split after Domingos"
    bias_name = "bias"
    variance_name = "net variance"
    has_correction = False
    has_signed_variance = True
    has_stepwise_terms = True

    @classmethod
    def suits(cls, domain: Domain) -> bool:
        return domain.classes > 0 and not domain.ambiguous

    def check_truth(self) -> None:
        if not np.isin(self.truth, (0, 1)).all():
            raise SettingError("truth", "must be observed labels for Domingos's decomposition, not probabilities.")

    def decompose(self, moments: Moments) -> tuple[Array, Array]:
        is_main_prediction = moments.mean >= moments.mean.max(axis=-1, keepdims=True) - TIE_TOLERANCE
        bias = 1 - (is_main_prediction * self.truth).sum(axis=-1) / is_main_prediction.sum(axis=-1)
        error_rate = 1 - sum_of_products(moments.mean, self.truth)
        return bias, error_rate - bias


class Log(Loss):
    """Log loss. A code holds the logarithms of the classes' probabilities, so its mean is that of their geometric mean."""

    name = "log"
    title = "log loss"
    description = "log loss"
    needs = Needs.PROBABILITIES
    bias_name = "bias"
    has_correction = False
    takes_logarithms = True

    @classmethod
    def suits(cls, domain: Domain) -> bool:
        return domain.classes > 0 or domain.task == "density"

    @classmethod
    def for_problem(cls, problem: Problem, corrected: bool, min_probability: float) -> Loss:
        if problem.volumes is not None:
            return DensityLog(problem.truth, corrected, min_probability, problem.volumes)
        return super().for_problem(problem, corrected, min_probability)

    def encode(self, predictions: Array) -> Array:
        probabilities = _bounded_probabilities(predictions, self.min_probability)
        return np.log(probabilities, out=probabilities)

    def encode_probabilities(self, probabilities: Array) -> Array:
        clipped = probabilities.clip(self.min_probability, 1)
        return np.log(clipped / clipped.sum(axis=-1, keepdims=True))

    def decompose(self, moments: Moments) -> tuple[Array, Array]:
        normaliser = sum_of_products(np.exp(moments.mean), np.ones_like(self.truth))
        variance = -np.log(normaliser)  # which is the mean KL(q̄‖q)
        cross_entropy = -sum_of_products(self.truth, moments.mean)
        return cross_entropy - self.noise() - variance, variance

    def risk(self, predictions: Array, targets: Array, at_evaluation_points: Array) -> Array:
        return -_mean_product(self.encode(predictions), class_probabilities(targets))

    def noise(self) -> Array:
        return -sum_of_products(self.truth, np.log(np.where(self.truth > 0, self.truth, 1)))

    def central_fit(self, mean_code: Array) -> Array:
        geometric_mean = np.exp(mean_code)
        return class_code(geometric_mean / geometric_mean.sum(axis=-1, keepdims=True))


class DensityLog(Log):
    """Log loss where the outcome is the point itself. A code holds log q and q, with q normalised over the points.

    At a point the terms are p·log(p/q) − p + q, which is never negative and integrates to KL(p‖q). The `weights` are the
    volumes of space that the points stand for.
    """

    def encode(self, predictions: Array) -> Array:
        density = np.maximum(predictions, self.min_probability) / self._mass(predictions)
        return np.concatenate([np.log(density), density], axis=-1)

    def decompose(self, moments: Moments) -> tuple[Array, Array]:
        truth = self.truth[:, 0]
        central = self.central_fit(moments.mean)[..., 0]
        bias = truth * np.log(truth / central) - truth + central
        variance = central * (np.log(central) - moments.mean[..., 0]) - central + moments.mean[..., 1]
        return bias, variance

    def risk(self, predictions: Array, targets: Array, at_evaluation_points: Array) -> Array:
        density = np.maximum(predictions, self.min_probability) / self._mass(at_evaluation_points)
        return -np.log(density).mean(axis=(-2, -1))

    def noise(self) -> Array:
        return -self.truth[:, 0] * np.log(self.truth[:, 0])

    def known_noise(self, problem: Problem) -> Array | None:
        return self.noise()

    def central_fit(self, mean_code: Array) -> Array:
        geometric_mean = np.exp(mean_code[..., 0])
        return (geometric_mean / self.integrate(geometric_mean)[..., None])[..., None]

    def _mass(self, predictions: Array) -> Array:
        return self.integrate(np.maximum(predictions[..., 0], self.min_probability))[..., None, None]


LOSSES: dict[str, type[Loss]] = {
    loss.name: loss for loss in (Squared, Absolute, Quantile, Poisson, SquaredLog, Brier, ZeroOne, Domingos, Log)
}


def decision_shares(predictions: Array) -> Array:
    """Turn class-coded predictions, (..., outputs), into each class's share of the decision, (..., classes).

    The winning class has a share of 1, and classes that tie divide it.
    """
    return _for_each_class(votes.decide, predictions)


def _bounded_probabilities(predictions: Array, floor: float) -> Array:
    """Turn class-coded predictions, which may overshoot, into probabilities: clipped to [floor, 1], and normalised."""
    return _for_each_class(votes.to_probabilities, predictions, float(floor))


def _for_each_class(kernel: Callable[..., None], predictions: Array, *arguments: float) -> Array:
    """Apply a kernel that turns rows of outputs into rows of classes, to predictions with any leading axes."""
    n_outputs = predictions.shape[-1]
    n_classes = max(2, n_outputs)
    by_class = empty_on_huge_pages((*predictions.shape[:-1], n_classes))
    kernel(np.ascontiguousarray(predictions, float).reshape(-1, n_outputs), by_class.reshape(-1, n_classes), *arguments)
    return by_class


def _weighted_quantile(values: Array, quantile: float, weights: Array | None) -> Array:
    return np.quantile(values, quantile, axis=0, weights=weights, method="inverted_cdf")


def _mean_product(left: Array, right: Array) -> Array:
    """Multiply two arrays of shape (..., points, outputs), sum over the outputs, and average over the points."""
    return np.einsum("...nk,...nk->...", left, right) / left.shape[-2]

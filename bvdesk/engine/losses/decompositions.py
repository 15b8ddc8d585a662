"""How each loss splits into a bias term and variance. docs/methods.md gives the formulas."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from bvdesk.core.samples import CODE, Array, Domain, Members, class_code, class_probabilities
from bvdesk.engine.losses.estimate import Estimate
from bvdesk.engine.losses.moments import Moments, jackknife, squared_norm
from bvdesk.kernels.votes import decide


@dataclass(frozen=True)
class VariancePart:
    mean: Estimate  # over the evaluation points
    at: Array  # (points,)


@dataclass(frozen=True)
class MemberTerms:
    """Of an ensemble: its total is bias2 + variance − diversity (Wood et al. 2023)."""

    bias2: Estimate
    variance: Estimate
    diversity: Estimate


@dataclass(frozen=True)
class Terms:
    """Means over the evaluation points, each with its Monte Carlo standard error (`_se`), and the values at each (`_at`)."""

    bias2: float
    variance: float
    total: float  # bias2 + variance; the noise is not in it
    bias2_se: float
    variance_se: float
    total_se: float
    noise: float  # 0 unless the truth was given as probabilities
    bias2_at: Array
    variance_at: Array
    mean: Array  # of the encoded fits, (points, outputs)
    failed: int = 0  # fits that held NaN or infinity, and were left out
    sampling: VariancePart | None = None  # with several fits to each training set
    optimisation: VariancePart | None = None
    members: MemberTerms | None = None

    @property
    def total_at(self) -> Array:
        return self.bias2_at + self.variance_at


@dataclass(frozen=True)
class Loss(ABC):
    """Each fit is encoded so that the terms follow from the mean and the spread of the codes."""

    title: ClassVar[str]  # what a reader calls it, beside any number that is measured in it
    names: ClassVar[tuple[str, str]] = ("bias²", "variance")
    noise_name: ClassVar[str] = "noise"
    of_classes: ClassVar[bool] = True  # whether `truth` holds the classes' probabilities
    mean_hides_spread: ClassVar[bool] = False  # whether a mean code hides the spread of the codes behind it
    is_error_rate: ClassVar[bool] = False
    has_correction: ClassVar[bool] = True  # for the number of fits
    has_signed_variance: ClassVar[bool] = False  # which may truly be negative, and has no parts
    takes_logarithms: ClassVar[bool] = False

    truth: Array  # (points, outputs)
    corrected: bool
    least_probability: float  # where logarithms are taken
    weights: Array | None = None  # of the points, if they do not count alike

    @classmethod
    def suits(cls, domain: Domain) -> bool:
        return domain.classes > 0

    @abstractmethod
    def encode(self, values: Array) -> Array:
        """From a learner's answers, (..., points, outputs)."""

    @abstractmethod
    def split(self, moments: Moments) -> tuple[Array, Array]:
        """The bias term and the variance at each point."""

    @abstractmethod
    def noise(self) -> Array:
        """At each point, as far as `truth` tells it."""

    @abstractmethod
    def risk(self, values: Array, targets: Array, judged: Array) -> Array:
        """The mean loss of answers against observed targets. `judged` holds the same fit at the evaluation points."""

    def centre(self, mean: Array) -> Array:
        """The central fit, in the units of a learner's answers."""
        return class_code(mean)

    def diversity(self, members: Members) -> Array | None:
        """What averaging takes off the members' mean loss, at each query. None if the loss has no such exact term."""
        return None

    def integrate(self, at_points: Array) -> Array:
        return at_points.mean(axis=-1) if self.weights is None else (at_points * self.weights).sum(axis=-1)

    def integrated_split(self, moments: Moments) -> tuple[Array, Array]:
        bias2, variance = self.split(moments)
        return self.integrate(bias2), self.integrate(variance)

    def of_one(self, codes: Array) -> Array:
        """The total of each single fit."""
        return self.integrate(self.of_one_at(codes))

    def of_one_at(self, codes: Array) -> Array:
        """The same at each point."""
        return np.add(*self.split(Moments(np.ones(1), codes, np.zeros(codes.shape[:-1]))))

    def over_seeds(self, codes: Array) -> tuple[Array, Array]:
        """From several fits to one training set: their mean code, and (..., points, 2) for `terms`.

        The first column is their variance. The second is what the mean code hides of it.
        """
        offsets = codes - codes[0]  # so that equal fits give exactly 0
        centre = offsets.mean(axis=0)
        moments = Moments(np.array([len(codes)]), codes[0] + centre, squared_norm(offsets - centre).sum(axis=0))
        variance = np.where(moments.spread > 0, self.split(moments)[1], 0)
        return moments.mean, np.stack([variance, moments.spread / len(codes) * self.mean_hides_spread], axis=-1)

    def terms(
        self,
        samples: tuple[Moments, Moments],
        failed: int = 0,
        within: tuple[Moments, Moments] | None = None,
        diversity: tuple[Moments, Moments] | None = None,
    ) -> Terms:
        """From what `Batches.moments` gives.

        `within` holds what `over_seeds` gave, if each training set had several fits. `diversity` holds one number for each
        fit, if those are ensembles.
        """
        whole, left_out = samples
        (bias2_at, variance_at), (biases, variances) = self.split(whole), self.integrated_split(left_out)
        sampling = optimisation = None
        if within:
            (from_seeds, hidden), (from_seeds_left_out, hidden_left_out) = (
                np.moveaxis(each.mean, -1, 0) for each in within
            )
            variance_at, variances = variance_at + hidden, variances + self.integrate(hidden_left_out)
            of_seeds = self.integrate(from_seeds_left_out)
            sampling = self._part(variance_at - from_seeds, variances - of_seeds)
            optimisation = self._part(from_seeds, of_seeds)
        bias2, variance = float(self.integrate(bias2_at)), float(self.integrate(variance_at))
        members = None
        if diversity:  # members are drawn alike, so each has the ensemble's mean fit, and its bias²
            mean, means_left_out = diversity[0].mean.item(), diversity[1].mean.ravel()
            members = MemberTerms(
                bias2=Estimate(bias2, jackknife(biases)),
                variance=Estimate(variance + mean, jackknife(variances + means_left_out)),
                diversity=Estimate(mean, jackknife(means_left_out)),
            )
        return Terms(
            bias2=bias2,
            variance=variance,
            total=bias2 + variance,
            bias2_se=jackknife(biases),
            variance_se=jackknife(variances),
            total_se=jackknife(biases + variances),
            noise=float(self.integrate(self.noise())),
            bias2_at=bias2_at,
            variance_at=variance_at,
            mean=whole.mean,
            failed=failed,
            sampling=sampling,
            optimisation=optimisation,
            members=members,
        )

    def _part(self, at_points: Array, left_out: Array) -> VariancePart:
        return VariancePart(Estimate(float(self.integrate(at_points)), jackknife(left_out)), at_points)

    def _split_around(self, target: Array, moments: Moments) -> tuple[Array, Array]:
        """Of the squared distance between the codes and the target."""
        bias2, variance = squared_norm(moments.mean - target), moments.spread / moments.count
        if self.corrected:
            moved = self._scatter_of_mean(moments)
            bias2 -= moved
            variance += moved
        return bias2, variance

    def _scatter_of_mean(self, moments: Moments) -> Array | float:
        """What the plug-in formulas count as bias², though it is variance: variance/M."""
        return moments.spread / (moments.count * np.maximum(moments.count - 1, 1)) if self.corrected else 0.0


class Squared(Loss):
    title = "squared loss"
    of_classes = False
    mean_hides_spread = True

    @classmethod
    def suits(cls, domain: Domain) -> bool:
        return domain.task != "density"

    def encode(self, values: Array) -> Array:
        return values

    def split(self, moments: Moments) -> tuple[Array, Array]:
        return self._split_around(self.truth, moments)

    def integrated_split(self, moments: Moments) -> tuple[Array, Array]:
        """Both terms are linear in the spread, so that is integrated first."""
        count, spread = moments.count[..., 0], self.integrate(moments.spread)
        moved = self._scatter_of_mean(Moments(count, moments.mean, spread))
        return self.integrate(squared_norm(moments.mean - self.truth)) - moved, spread / count + moved

    def diversity(self, members: Members) -> Array | None:
        return members.diversity

    def noise(self) -> Array:
        return np.zeros(len(self.truth))

    def risk(self, values: Array, targets: Array, judged: Array) -> Array:
        return _mean_product(residuals := values - targets, residuals)

    def centre(self, mean: Array) -> Array:
        return mean


class Brier(Loss):
    """The squared error of the probabilities: (p − y)² for two classes, and the sum over the classes for more."""

    title = "Brier score"
    mean_hides_spread = True

    def encode(self, values: Array) -> Array:
        return self.scaled(_proper(class_probabilities(values)))

    def split(self, moments: Moments) -> tuple[Array, Array]:
        return self._split_around(self.scaled(self.truth), moments)

    def diversity(self, members: Members) -> Array | None:
        """Answers that overshoot are clipped, and the mean of clipped members is not the ensemble."""
        return members.diversity / (2 * CODE) ** 2 if members.are_probabilities else None

    def noise(self) -> Array:
        return self._scale**2 * (1 - squared_norm(self.truth))

    def risk(self, values: Array, targets: Array, judged: Array) -> Array:
        residuals = self.encode(values) - self.scaled(class_probabilities(targets))
        return _mean_product(residuals, residuals)

    def centre(self, mean: Array) -> Array:
        return class_code(mean / self._scale)

    @property
    def _scale(self) -> float:
        """Two classes have the same error twice, and it is counted once."""
        return 0.5**0.5 if self.truth.shape[-1] == 2 else 1.0

    def scaled(self, probabilities: Array) -> Array:
        return self._scale * probabilities


class ZeroOne(Loss):
    """Kohavi and Wolpert (1996). A code holds each class's share of the decision."""

    title = "0-1 loss"
    noise_name = "Gini noise"  # half of Gini's index, which is less than the Bayes rate
    is_error_rate = True

    def encode(self, values: Array) -> Array:
        return decisions(values)

    def split(self, moments: Moments) -> tuple[Array, Array]:
        moved = self._scatter_of_mean(moments)
        return (squared_norm(moments.mean - self.truth) - moved) / 2, (1 - squared_norm(moments.mean) + moved) / 2

    def noise(self) -> Array:
        return (1 - squared_norm(self.truth)) / 2

    def risk(self, values: Array, targets: Array, judged: Array) -> Array:
        return 1 - _mean_product(decisions(values), class_probabilities(targets))


class Domingos(ZeroOne):
    """Domingos (2000), against observed labels. Where several answers are the most frequent, they share the bias."""

    names = ("bias", "net variance")
    has_correction = False
    has_signed_variance = True

    @classmethod
    def suits(cls, domain: Domain) -> bool:
        return domain.classes > 0 and not domain.ambiguous

    def split(self, moments: Moments) -> tuple[Array, Array]:
        main = moments.mean >= moments.mean.max(axis=-1, keepdims=True) - 1e-9
        bias = 1 - (main * self.truth).sum(axis=-1) / main.sum(axis=-1)
        return bias, 1 - (moments.mean * self.truth).sum(axis=-1) - bias


class Log(Loss):
    """A code holds the logarithms of the classes' probabilities, so its mean is the geometric mean's."""

    title = "log loss"
    names = ("bias", "variance")
    has_correction = False
    takes_logarithms = True

    @classmethod
    def suits(cls, domain: Domain) -> bool:
        return domain.classes > 0 or domain.task == "density"

    def encode(self, values: Array) -> Array:
        return self.logarithms(class_probabilities(values))

    def logarithms(self, probabilities: Array) -> Array:
        probabilities = probabilities.clip(self.least_probability, 1)
        return np.log(probabilities / probabilities.sum(axis=-1, keepdims=True))

    def split(self, moments: Moments) -> tuple[Array, Array]:
        variance = -np.log(np.exp(moments.mean).sum(axis=-1))  # mean KL(q̄‖q) is minus the log of q̄'s normaliser
        return -(self.truth * moments.mean).sum(axis=-1) - self.noise() - variance, variance

    def noise(self) -> Array:
        return -(self.truth * np.log(np.where(self.truth > 0, self.truth, 1))).sum(axis=-1)

    def risk(self, values: Array, targets: Array, judged: Array) -> Array:
        return -_mean_product(self.encode(values), class_probabilities(targets))

    def centre(self, mean: Array) -> Array:
        return class_code(np.exp(mean) / np.exp(mean).sum(axis=-1, keepdims=True))


class DensityLog(Log):
    """Log loss where the outcome is the point itself. A code holds log q and q, with q normalised over the points.

    At a point the terms are p·log(p/q) − p + q, which is never negative and integrates to KL(p‖q). The `weights` are the
    volumes of space that the points stand for.
    """

    def encode(self, values: Array) -> Array:
        density = np.maximum(values, self.least_probability) / self._mass(values)
        return np.concatenate([np.log(density), density], axis=-1)

    def split(self, moments: Moments) -> tuple[Array, Array]:
        truth, central = self.truth[:, 0], self.centre(moments.mean)[..., 0]
        variance = central * (np.log(central) - moments.mean[..., 0]) - central + moments.mean[..., 1]
        return truth * np.log(truth / central) - truth + central, variance

    def noise(self) -> Array:
        return -self.truth[:, 0] * np.log(self.truth[:, 0])

    def risk(self, values: Array, targets: Array, judged: Array) -> Array:
        return -np.log(np.maximum(values, self.least_probability) / self._mass(judged)).mean(axis=(-2, -1))

    def centre(self, mean: Array) -> Array:
        geometric = np.exp(mean[..., 0])
        return (geometric / self.integrate(geometric)[..., None])[..., None]

    def _mass(self, values: Array) -> Array:
        return self.integrate(np.maximum(values[..., 0], self.least_probability))[..., None, None]


LOSSES: dict[str, type[Loss]] = {
    "squared": Squared,
    "brier": Brier,
    "zero-one": ZeroOne,
    "domingos": Domingos,
    "log": Log,
}


def decisions(values: Array) -> Array:
    """Class-coded answers (..., outputs) as each class's share of the decision, (..., classes)."""
    shares = np.empty((*values.shape[:-1], max(2, values.shape[-1])))
    decide(np.ascontiguousarray(values).reshape(-1, values.shape[-1]), shares.reshape(-1, shares.shape[-1]))
    return shares


def _proper(probabilities: Array) -> Array:
    """A learner that regresses on the class code may overshoot."""
    clipped = probabilities.clip(0, 1)
    return clipped / np.maximum(clipped.sum(axis=-1, keepdims=True), 1e-300)


def _mean_product(left: Array, right: Array) -> Array:
    """Summed over outputs, and averaged over points."""
    return np.einsum("...nk,...nk->...", left, right) / left.shape[-2]

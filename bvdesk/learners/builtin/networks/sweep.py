"""What the two trainers share: the scaling of the data, and the fits that are taken from a network as it trains."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from bvdesk.core.samples import Array, Points, Sample
from bvdesk.datasets.digits.bitmap import has_digit_images
from bvdesk.kernels import convolution
from bvdesk.learners.base import KEPT_FILTERS, Fit
from bvdesk.learners.builtin.networks.recipe import Recipe

OPERATIONS_PER_CALL = 2e8  # multiply-adds in one kernel call: about 10 ms
DIVERGENCE_FACTOR = 100  # a training error this many times its starting value has diverged
WARM_UP_ITERATIONS = 20  # by then, any sound gain has at least found the mean target
STUCK_FACTOR = 1.05  # a training error this many times a constant's has not learnt
SHRUNK_FACTOR = 0.5  # weights that are less than this many times their starting size have been shrunk
FLAT_SHARE = 0.01  # a fit with less than this share of its targets' variance is nearly constant
STUCK = "did not learn: their training error is above a constant's (check the learning rate)"
FLATTENED = "did not learn: the weight decay has shrunk them to nearly a constant"
DEAD = "did not learn: their ReLU units are dead, so that every input gets one answer (check the learning rate)"


class Scaling:
    """The units in which a network learns. A regression is standardised, and for scaled weights so are coordinates."""

    def __init__(self, sample: Sample, recipe: Recipe) -> None:
        domain = sample.domain
        self._scales_targets = not domain.classes
        self._scales_inputs = self._scales_targets or (recipe.init_range is None and domain.inputs == "coordinates")
        if self._scales_inputs:
            self._input_mean, self._input_scale = _mean_and_scale(sample.inputs.values)
            if domain.classes:  # coordinates share their units, so one scale keeps the shape of the plane
                self._input_scale = np.full_like(self._input_scale, self._input_scale.mean())
        if self._scales_targets:
            self._target_mean, self._target_scale = _mean_and_scale(sample.targets)

    def inputs(self, values: Array) -> Array:
        return (values - self._input_mean) / self._input_scale if self._scales_inputs else values

    def targets(self, values: Array) -> Array:
        return (values - self._target_mean) / self._target_scale if self._scales_targets else values

    def restore(self, outputs: Array) -> Array:
        """Convert a network's outputs to the units of the targets."""
        return outputs * self._target_scale + self._target_mean if self._scales_targets else outputs

    def restore_weights(self, first_layer: Array) -> Array:
        """Return the weights and biases that give the first layer the same sums from the inputs as they came."""
        if not self._scales_inputs:
            return first_layer.copy()
        weights = first_layer[:, :-1] / self._input_scale
        biases = first_layer[:, -1] - weights @ self._input_mean
        return np.column_stack([weights, biases]).astype(first_layer.dtype)


def _mean_and_scale(values: Array) -> tuple[Array, Array]:
    deviations = values.std(axis=0)
    return values.mean(axis=0), np.where(deviations > 0, deviations, 1.0)


class NetworkModel(ABC):
    """A network's weights, which training changes in place."""

    scaling: Scaling

    @abstractmethod
    def encode(self, values: Array) -> Any:
        """Scale points (n, dimensions), and convert them to the form that the kernels read."""

    @abstractmethod
    def outputs(self, encoded: Any, n_points: int) -> Array:
        """Return the estimates of the scaled targets at encoded points, (n, outputs)."""

    @abstractmethod
    def first_layer(self) -> Array:
        """Return the weights of the first dense layer, (units, inputs + 1). A unit's last weight is its bias."""

    def pictures(self) -> Array:
        """Return some of what the first layer has learnt from digits, as images (n, height, width)."""
        return self.first_layer()[:KEPT_FILTERS, :-1].reshape(-1, convolution.SIDE, convolution.SIDE).copy()

    def predict(self, points: Points) -> Array:
        return self.scaling.restore(self.outputs(self.encode(points.values), len(points)))


class Training(Protocol):
    """A network, and all that is needed to train it further."""

    @property
    def network(self) -> NetworkModel: ...

    @property
    def inputs(self) -> Any:
        """The encoded training points."""

    def descend(self, n_steps: int) -> None: ...


def fit_iterations(
    training: Training, recipe: Recipe, values: Sequence[int], sample: Sample, queries: Points
) -> list[Fit]:
    """Train the network, and return its fit after each of the ascending numbers of steps. The last can `predict`."""
    network = training.network
    domain = sample.domain
    targets = network.scaling.targets(sample.targets)
    encoded_queries = network.encode(queries.values)
    max_error = np.inf  # outputs for classes are bounded, and diverge only to NaN
    if not domain.classes:
        initial_error = _mean_squared_error(network.outputs(training.inputs, len(sample)), targets)
        max_error = DIVERGENCE_FACTOR * initial_error
    initial_size = _mean_first_weight(network) if recipe.weight_decay > 0 else 0.0

    fits = []
    completed_iterations = 0
    for iterations in values:
        training.descend(iterations - completed_iterations)
        completed_iterations = iterations
        fitted = network.outputs(training.inputs, len(sample))
        predictions = network.scaling.restore(network.outputs(encoded_queries, len(queries)))
        error = _mean_squared_error(fitted, targets)
        has_diverged = not error <= max_error  # also if it is NaN
        if has_diverged:
            predictions[:] = np.nan
        has_shrunk = recipe.weight_decay > 0 and _mean_first_weight(network) < SHRUNK_FACTOR * initial_size
        fits.append(
            Fit(
                predictions,
                flags=_flags(recipe, fitted, targets, error, has_shrunk) if iterations >= WARM_UP_ITERATIONS else (),
                unit_lines=network.scaling.restore_weights(network.first_layer()) if domain.dimensions == 2 else None,
                filters=network.pictures() if has_digit_images(domain) else None,
                predict=network.predict if iterations == values[-1] and not has_diverged else None,
            )
        )
    return fits


def _mean_squared_error(outputs: Array, targets: Array) -> float:
    residuals = outputs - targets
    return float(np.einsum("nk,nk", residuals, residuals)) / len(targets)


def _mean_first_weight(network: NetworkModel) -> float:
    return float(np.abs(network.first_layer()).mean())


def _flags(recipe: Recipe, fitted: Array, targets: Array, error: float, has_shrunk: bool) -> tuple[str, ...]:
    """Say how a network has failed to learn its training set, if it has."""
    constant_error = float(targets.var(axis=0).sum())
    if constant_error == 0:  # there was nothing to learn
        return ()
    if has_shrunk and fitted.var(axis=0).sum() < FLAT_SHARE * constant_error:
        return (FLATTENED,)
    if recipe.activation == "relu" and (fitted == fitted[0]).all():
        return (DEAD,)
    return (STUCK,) if error > STUCK_FACTOR * constant_error else ()

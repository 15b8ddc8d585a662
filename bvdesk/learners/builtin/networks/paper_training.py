"""The trainer of the paper's network: one hidden layer of tanh units, and full-batch gradient descent.

Its kernels are made for that one case, in which they are faster than the general trainer's.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bvdesk.core.cancel import checkpoint
from bvdesk.core.samples import Array, Domain, Points, Sample
from bvdesk.kernels import network as kernels
from bvdesk.kernels.lanes import aligned_zeros, round_up_to_lanes, transpose_to_lanes
from bvdesk.kernels.products import multiply
from bvdesk.learners.base import Fit
from bvdesk.learners.builtin.networks.recipe import Recipe
from bvdesk.learners.builtin.networks.sweep import OPERATIONS_PER_CALL, NetworkModel, Scaling, fit_iterations

ACTIVATIONS_AT_ONCE = 2**17  # in a prediction: so many stay in the cache
MIN_GRAM_STEPS = 48  # in one kernel call, since the Gram form pays a few steps' worth for each call


def is_paper_recipe(recipe: Recipe, domain: Domain) -> bool:
    """Tell whether the recipe is one that this trainer can follow."""
    is_paper_shape = len(recipe.hidden) == 1 and recipe.activation == "tanh"
    is_squared_error = recipe.output == "tanh" or not domain.classes
    return is_paper_shape and is_squared_error and recipe.optimizer == "gradient" and recipe.init_range is not None


def paper_scratch_bytes(recipe: Recipe, domain: Domain) -> float:
    gram = domain.size**2 if domain.size < 2 * domain.dimensions else 0
    return 4 * (4 * recipe.hidden[0] * (domain.size + domain.dimensions) + gram)


def fit_paper_networks(
    recipe: Recipe, values: Sequence[int], sample: Sample, queries: Points, random: np.random.Generator
) -> list[Fit]:
    """Train one network, and return its fit after each of the ascending numbers of steps."""
    return fit_iterations(_Training(recipe, sample, random), recipe, values, sample, queries)


@dataclass(frozen=True)
class _PaperNetwork(NetworkModel):
    """One hidden layer of tanh units. A unit's last weight is its bias."""

    hidden_weights: Array  # (hidden, inputs + 1)
    output_weights: Array  # (outputs, hidden + 1)
    has_linear_output: bool  # as targets that are not the class code need
    scaling: Scaling

    def first_layer(self) -> Array:
        return self.hidden_weights

    def encode(self, values: Array) -> Array:
        return _to_columns(self.scaling.inputs(values))

    def outputs(self, encoded: Array, n_points: int) -> Array:
        return self._forward(encoded)[:, :n_points].T.astype(float, order="C")

    def _forward(self, columns: Array) -> Array:
        outputs = np.empty((len(self.output_weights), columns.shape[1]), np.float32)
        step = round_up_to_lanes(ACTIVATIONS_AT_ONCE // len(self.hidden_weights))
        for start in range(0, columns.shape[1], step):
            checkpoint()
            block = columns if step >= columns.shape[1] else transpose_to_lanes(columns[:, start : start + step].T)
            hidden = np.empty((len(self.hidden_weights) + 1, block.shape[1]), np.float32)
            multiply(hidden[:-1], 0.0, self.hidden_weights, block)
            kernels.apply_tanh(hidden[:-1], hidden)
            hidden[-1] = 1
            sums = np.empty((len(self.output_weights), block.shape[1]), np.float32)
            multiply(sums, 0.0, self.output_weights, hidden)
            outputs[:, start : start + step] = sums
        if not self.has_linear_output:
            kernels.apply_tanh(outputs, outputs)
        return outputs


class _Training:
    """One network and its training set, in the kernels' layout: a column for each point, padded to whole lanes."""

    def __init__(self, recipe: Recipe, sample: Sample, random: np.random.Generator) -> None:
        self.rate = recipe.rate
        self.decay_factor = 1 - 2 * recipe.rate * recipe.weight_decay
        self.size, dimensions = sample.inputs.values.shape

        scaling = Scaling(sample, recipe)
        self.inputs = _to_columns(scaling.inputs(sample.inputs.values))
        self.targets = transpose_to_lanes(scaling.targets(sample.targets))
        self.sample_weight = transpose_to_lanes(np.full((self.size, 1), 2 / self.size))  # 0 in the padding

        (n_hidden,) = recipe.hidden
        limit = recipe.init_range
        assert limit is not None
        hidden_weights = random.uniform(-limit, limit, (n_hidden, len(self.inputs))).astype(np.float32)
        output_weights = random.uniform(-limit, limit, (len(self.targets), n_hidden + 1)).astype(np.float32)
        self.network = _PaperNetwork(hidden_weights, output_weights, not sample.domain.classes, scaling)
        self.gram = np.empty((0, 0), np.float32)
        if self.size < 2 * dimensions:
            self.gram = aligned_zeros(self.size, self.inputs.shape[1])
            np.matmul(self.inputs[:, : self.size].T, self.inputs, self.gram)

    def descend(self, n_steps: int) -> None:
        network = self.network
        n_inputs, n_columns = self.inputs.shape  # the inputs include the bias
        n_outputs = len(self.targets)
        operations_per_step = len(network.hidden_weights) * n_columns * (16 + 3 * n_outputs + 2 * n_inputs)
        steps_per_call = max(MIN_GRAM_STEPS if len(self.gram) else 1, int(OPERATIONS_PER_CALL / operations_per_step))
        state = (self.sample_weight, network.hidden_weights, network.output_weights, self.rate, self.decay_factor)
        for start in range(0, n_steps, steps_per_call):
            checkpoint()
            steps = min(steps_per_call, n_steps - start)
            if n_inputs == 3 and n_outputs == 1:
                kernels.descend_plane(self.inputs, self.targets, *state, network.has_linear_output, steps)
            else:
                kernels.descend(self.inputs, self.gram, self.targets, *state, network.has_linear_output, steps)


def _to_columns(values: Array) -> Array:
    """Convert points (n, dimensions) to the kernels' layout, with a last row of ones for the bias."""
    n_inputs = max(values.shape[1], 2)  # a single input gets a second that is always 0
    columns = transpose_to_lanes(values, n_inputs + 1)
    columns[-1] = 1
    return columns

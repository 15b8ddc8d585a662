"""The description of a network and of its training, and what they cost."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from bvdesk.core.samples import Domain
from bvdesk.kernels import convolution, lanes

MAX_TILE = 128  # the points of a batch that pass through the network together
_BYTES_PER_WEIGHT = 24  # with its gradient, Adam's two sums, and its draw as a float64


@dataclass(frozen=True)
class Recipe:
    """A network's shape, and how it is trained."""

    hidden: tuple[int, ...]  # the widths of the dense hidden layers
    activation: Literal["tanh", "relu"] = "relu"
    optimizer: Literal["gradient", "adam"] = "adam"
    rate: float = 0.004
    batch_size: int = 32  # 0 takes the whole sample in each step
    weight_decay: float = 0  # λ, which adds λ‖w‖² to the loss
    init_range: float | None = None  # weights start uniform within ± this; by default, it suits each layer's size
    output: Literal["softmax", "tanh"] = "softmax"  # for classes: with log loss, or with squared error
    filters: int = 0  # of a convolutional layer, which comes before the dense ones
    shared: bool = True  # whether a filter has the same weights at every pixel

    def batch(self, size: int) -> int:
        """Return the number of points in one step, for a sample of this size."""
        return min(self.batch_size or size, size)

    def sizes(self, n_inputs: int, n_outputs: int) -> tuple[int, ...]:
        """Count the inputs of the first dense layer, and the units of each."""
        return convolution.N_BLOCKS * self.filters or n_inputs, *self.hidden, n_outputs

    @property
    def n_filter_rows(self) -> int:
        """The number of filters with weights of their own."""
        return self.filters * (1 if self.shared else convolution.SIDE**2)

    def operations_per_step(self, domain: Domain) -> float:
        """Return roughly the multiply-adds that take as long as one step."""
        n_dense_weights = self._count_dense_weights(domain)
        per_point = 3 * n_dense_weights + self.filters * convolution.SIDE**2 * convolution.FILTER_PIXELS
        per_update = 32 * (n_dense_weights + self.n_filter_rows * convolution.FILTER_COLUMNS)
        return lanes.round_up_to_lanes(self.batch(domain.size)) * per_point + per_update

    def scratch_bytes(self, domain: Domain) -> float:
        n_weights = self._count_dense_weights(domain) + self.n_filter_rows * convolution.FILTER_COLUMNS
        tile_bytes = 12 * MAX_TILE * sum(self._sizes_for(domain))
        return _BYTES_PER_WEIGHT * n_weights + tile_bytes + 16 * domain.size * domain.dimensions

    def _sizes_for(self, domain: Domain) -> tuple[int, ...]:
        return self.sizes(domain.dimensions, domain.classes or 1)

    def _count_dense_weights(self, domain: Domain) -> int:
        """Count them with the most padding that the kernels may need."""
        return sum(
            (n_inputs + 1) * lanes.round_up_to_lanes(n_units) for n_inputs, n_units in pairwise(self._sizes_for(domain))
        )

"""A training set in the form that the kernel for trees takes."""

from dataclasses import dataclass

import numpy as np

from bvdesk.core.cancel import checkpoint
from bvdesk.core.samples import Array, Domain, Sample
from bvdesk.kernels import cart

# With more than this many inputs for each one that a split tries, keeping all of them in order costs more than sorting
# afresh at each split.
MAX_PRESORTED_RATIO = 24
VALUES_PER_SORT = 200_000  # between two checkpoints
VALUES_PER_CALL = 100_000  # of inputs and queries that one call's trees go through: a few milliseconds


@dataclass(frozen=True)
class SortedSample:
    """A sample with its inputs sorted. Squared error on the class code is the Gini criterion, so classes need no other."""

    columns: Array  # (inputs, N)
    orders: Array  # (inputs or 1, N): the kernel's sort keys
    targets: Array  # (N, outputs), less their centre, so that sums of squares lose no precision
    centre: Array  # (outputs,) or (1,)

    @classmethod
    def of(cls, sample: Sample, split_inputs: int) -> "SortedSample":
        """Prepare a sample for trees whose splits each try `split_inputs` of the inputs."""
        columns = np.ascontiguousarray(sample.inputs.values.T, float)
        is_one_hot = np.count_nonzero(columns) * cart.ROWS_PER_RAISED < columns.size  # such orders cost a split nothing
        presorted = columns if is_one_hot or len(columns) <= MAX_PRESORTED_RATIO * split_inputs else columns[:1]
        orders = np.empty(presorted.shape, np.int64)
        step = max(1, VALUES_PER_SORT // len(sample))
        for start in range(0, len(orders), step):
            checkpoint()
            block = presorted[start : start + step]
            orders[start : start + step] = _argsort_one_hot(block) if is_one_hot else block.argsort(axis=1)
        cart.make_keys(columns, orders)
        centre = np.zeros(1) if sample.domain.classes else sample.targets.mean(axis=0)
        return cls(columns, orders, np.ascontiguousarray(sample.targets - centre), centre)

    def trees_per_call(self, n_queries: int) -> int:
        """Return how many trees of an ensemble a kernel may grow between two checkpoints."""
        return max(1, VALUES_PER_CALL // (self.columns.size + n_queries))


def _argsort_one_hot(columns: Array) -> Array:
    """Sort columns that are likely to hold only 0 and 1. As booleans, those take a radix sort."""
    bits = columns.astype(bool)
    return bits.argsort(axis=1, kind="stable") if np.array_equal(bits, columns) else columns.argsort(axis=1)


def tree_scratch_bytes(domain: Domain) -> float:
    """Return the memory needed to grow one tree, which has at most two nodes for each point."""
    node_bytes = 64 + 8 * max(1, domain.classes)
    return domain.size * (24 * domain.dimensions + 2 * node_bytes)

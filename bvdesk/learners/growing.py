"""A training set as the kernel for trees takes it."""

from dataclasses import dataclass

import numpy as np

from bvdesk.core.cancel import checkpoint
from bvdesk.core.samples import Array, Domain, Sample
from bvdesk.kernels.cart import make_keys

SORTED_AFRESH = 24  # times as many inputs as a split tries, beyond which keeping them all in order costs more


@dataclass(frozen=True)
class SortedSample:
    """Squared error on the class code is the Gini criterion, so one kind of tree serves classes too."""

    columns: Array  # (inputs, N)
    orders: Array  # of keys
    targets: Array  # less their centre, so that sums of squares lose no precision
    centre: Array

    @classmethod
    def of(cls, sample: Sample, tried: int) -> "SortedSample":
        columns = np.ascontiguousarray(sample.inputs.values.T, float)
        orders = np.empty((1 if len(columns) > SORTED_AFRESH * tried else len(columns), len(sample)), np.int64)
        for start in range(0, len(orders), step := max(1, 200_000 // len(sample))):
            checkpoint()
            orders[start : start + step] = columns[: len(orders)][start : start + step].argsort(axis=1)
        make_keys(columns, orders)
        centre = np.zeros(1) if sample.domain.classes else sample.targets.mean(axis=0)
        return cls(columns, orders, np.ascontiguousarray(sample.targets - centre), centre)


def bytes_to_grow(domain: Domain) -> float:
    return domain.size * (24 * domain.dimensions + 2 * (64 + 8 * max(1, domain.classes)))

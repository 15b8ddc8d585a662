"""The part shared by learners that weigh training points by their distance from the query."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, Literal

import numpy as np
from pydantic import Field

from bvdesk.core.cancel import checkpoint
from bvdesk.core.samples import Array, Domain, Pairs, Points, Sample
from bvdesk.kernels import distances
from bvdesk.learners.base import PlainLearner

DIRECT = 8  # dimensions, up to which differences are taken one by one
BLOCK = 400_000  # distances at a time: a call of a millisecond or so, whatever N is


class MetricLearner(PlainLearner):
    metric: Literal["euclidean", "hamming", "elastic"] = Field(
        "euclidean",
        title="Distance",
        description="Hamming distance counts the pixels that differ. Elastic distance measures the deformation needed.",
    )

    @classmethod
    def defaults(cls, domain: Domain) -> dict[str, Any]:
        return {"metric": "hamming"} if domain.inputs == "pixels" else {}

    @classmethod
    def offered(cls, domain: Domain) -> dict[str, tuple[str, ...]]:
        return {} if domain.inputs == "pixels" else {"metric": ("euclidean",)}

    @property
    def needs_pairs(self) -> bool:
        return self.metric == "elastic"

    def scratch_bytes(self, domain: Domain) -> float:
        return 8 * (BLOCK + 16 * domain.size) + 4 * (600 + 3 * domain.size) ** 2 * self.needs_pairs

    def describe(self) -> str:
        return self.title + {"euclidean": "", "hamming": " (Hamming)", "elastic": " (elastic)"}[self.metric]

    @abstractmethod
    def answers(self, values: Sequence[Any], sample: Sample, queries: Points | None) -> Array:
        """(values, queries, outputs). Without queries, each training point is answered from the others."""

    def left_out_sweep(self, values: Sequence[Any], sample: Sample) -> Array:
        return self.answers(values, sample, None)

    def distance_blocks(self, asked: Points | None, inputs: Points, effort: int = 0) -> Iterator[tuple[int, Array]]:
        """(first query, distances) for a few queries at a time. Euclidean distances come squared.

        If nothing is asked, the inputs are, and each is infinitely far from itself. `effort` is the caller's further work
        for each query, counted in distances. The caller may overwrite a block.
        """
        queries = inputs if asked is None else asked
        fewest = 1
        measure: Callable[[Array, Array, Array], None]
        if self.metric == "elastic":
            assert queries.rows is not None and inputs.rows is not None and inputs.pairs
            measure, ours, theirs = partial(_looked_up, inputs.pairs), queries.rows, inputs.rows
        elif queries.values.dtype == np.uint8:  # between binary images, squared Euclidean distance is Hamming distance
            measure, ours, theirs = distances.hamming, _packed(queries.values), _packed(inputs.values)
        elif inputs.values.shape[1] > DIRECT:
            measure, ours, theirs = _by_products, queries.values, _with_norms(inputs.values)
            fewest = 16  # or the product would be no faster than the differences
        else:
            measure, ours, theirs = distances.squared_euclidean, queries.values, np.ascontiguousarray(inputs.values.T)
            effort += inputs.values.size // 16
        step = max(fewest, BLOCK // (len(inputs) + effort))
        buffer = np.empty((min(step, len(queries)), len(inputs)))
        for start in range(0, len(queries), step):
            checkpoint()
            block = buffer[: len(queries) - start]
            measure(np.ascontiguousarray(ours[start : start + step]), theirs, block)
            if asked is None:
                np.fill_diagonal(block[:, start:], np.inf)
            yield start, block


def _packed(images: Array) -> Array:
    return np.packbits(images, axis=1).view(np.uint64)


def _looked_up(pairs: Pairs, rows: Array, columns: Array, out: Array) -> None:
    out[:] = pairs.between(rows, columns)


def _with_norms(points: Array) -> Array:
    """Rows [−2x, ‖x‖², 1] as columns, whose product with [q, 1, ‖q‖²] is ‖q − x‖²."""
    return np.vstack([-2 * points.T, np.einsum("nd,nd->n", points, points), np.ones(len(points))])


def _by_products(queries: Array, columns: Array, out: Array) -> None:
    np.matmul(np.column_stack([queries, np.ones(len(queries)), np.einsum("nd,nd->n", queries, queries)]), columns, out)
    distances.settle(out)

"""The part shared by learners that weigh training points by their distance from the query."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from bvdesk.cancel import checkpoint
from bvdesk.kernels import distances
from bvdesk.learners.base import SweepingLearner
from bvdesk.samples import Array, Domain, Pairs, Points

BLOCK = 400_000  # distances at a time: a call of a millisecond or so, whatever N is


class MetricLearner(SweepingLearner):
    sceneries: ClassVar[tuple[str, ...]] = ("plane", "digits")

    metric: Literal["euclidean", "hamming", "elastic"] = Field(
        "euclidean",
        title="Distance",
        description="Hamming distance counts the pixels that differ. Elastic distance measures the deformation needed.",
    )

    @classmethod
    def defaults(cls, domain: Domain) -> dict[str, Any]:
        return {"metric": "hamming"} if domain.scenery == "digits" else {}

    @classmethod
    def offered(cls, domain: Domain) -> dict[str, tuple[str, ...]]:
        return {} if domain.scenery == "digits" else {"metric": ("euclidean",)}

    @property
    def needs_pairs(self) -> bool:
        return self.metric == "elastic"

    def describe(self) -> str:
        return self.title + {"euclidean": "", "hamming": " (Hamming)", "elastic": " (elastic)"}[self.metric]

    def distance_blocks(self, queries: Points, inputs: Points, effort: int = 0) -> Iterator[tuple[int, Array]]:
        """(first query, distances) for a few queries at a time. Euclidean distances come squared.

        `effort` is the caller's further work for each query, counted in distances. The caller may overwrite a block.
        """
        measure: Callable[[Array, Array, Array], None]
        if self.metric == "elastic":
            assert queries.rows is not None and inputs.rows is not None and inputs.pairs
            measure, ours, theirs = partial(_looked_up, inputs.pairs), queries.rows, inputs.rows
        elif queries.values.dtype == np.uint8:  # between binary images, squared Euclidean distance is Hamming distance
            measure, ours, theirs = distances.hamming, _packed(queries.values), _packed(inputs.values)
        else:
            measure, ours, theirs = distances.squared_euclidean, queries.values, np.ascontiguousarray(inputs.values.T)
            effort += inputs.values.size // 16
        step = max(1, BLOCK // (len(inputs) + effort))
        buffer = np.empty((min(step, len(queries)), len(inputs)))
        for start in range(0, len(queries), step):
            checkpoint()
            block = buffer[: len(queries) - start]
            measure(np.ascontiguousarray(ours[start : start + step]), theirs, block)
            yield start, block


def _packed(images: Array) -> Array:
    return np.packbits(images, axis=1).view(np.uint64)


def _looked_up(pairs: Pairs, rows: Array, columns: Array, out: Array) -> None:
    out[:] = pairs.between(rows, columns)

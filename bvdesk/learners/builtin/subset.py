"""Least squares on a subset of the inputs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from bvdesk.core.cancel import checkpoint
from bvdesk.core.errors import SettingError
from bvdesk.core.samples import CODE, Array, Domain, Points, Sample
from bvdesk.core.settings import choice_titles
from bvdesk.kernels import subsets as kernels
from bvdesk.learners.base import Fit, SweepingLearner
from bvdesk.learners.linear import fit_linear_models

MAX_SEARCHED_INPUTS = 30  # the best subset's time may double with each further input
MAX_QUICK_INPUTS = 20  # up to which it takes milliseconds, and is the default
MAX_PROPOSED_SIZE = 200
NODES_PER_CALL = 2000  # a few milliseconds


class Subset(SweepingLearner):
    """Least squares on the few inputs that fit the training set best."""

    title: ClassVar[str] = "Subset regression"
    interruptible: ClassVar[bool] = True
    swept_at_once: ClassVar[str] = "p"

    kind: Literal["subset"] = "subset"
    p: int = Field(
        5, ge=0, le=1000, title="Subset size p", description="The most inputs to keep. More: less bias, more variance."
    )
    search: Literal["best", "forward"] = Field(
        "best",
        title="Search",
        description=f"The best of all subsets, for up to {MAX_SEARCHED_INPUTS} inputs; or add the best input, one by one.",
        json_schema_extra=choice_titles(best="Best subset", forward="Forward selection"),
    )

    @classmethod
    def defaults(cls, domain: Domain) -> dict[str, Any]:
        may_double = domain.inputs == "standardised"  # each of a table's inputs may get a mark for missing values
        limit = MAX_SEARCHED_INPUTS // 2 if may_double else MAX_QUICK_INPUTS
        return {"search": "best" if domain.dimensions <= limit else "forward"}

    def describe(self) -> str:
        return "Best subset" if self.search == "best" else "Forward selection"

    def proposed_sweeps(self, domain: Domain) -> dict[str, Sequence[float]]:
        largest = max(1, min(domain.dimensions, domain.size - 2, MAX_PROPOSED_SIZE))
        if largest <= MAX_SEARCHED_INPUTS:
            return {"p": range(largest + 1)}
        return {"p": sorted({round(size) for size in np.geomspace(1, largest, 16)})}

    def check(self, domain: Domain) -> None:
        self._check_inputs(domain.dimensions)

    def _check_inputs(self, n_inputs: int) -> None:
        if self.search == "best" and n_inputs > MAX_SEARCHED_INPUTS:
            raise SettingError(
                "search", f'"best" takes at most {MAX_SEARCHED_INPUTS} inputs, not {n_inputs}; use "forward".'
            )

    def scratch_bytes(self, domain: Domain) -> float:
        return 8 * 5 * domain.size * domain.dimensions

    def fit_sweep(
        self, values: Sequence[int], sample: Sample, queries: Points, random: np.random.Generator
    ) -> list[Fit]:
        fits = fit_linear_models(partial(self._weights, values), sample, queries)
        return [replace(fit, values=fit.values.clip(-CODE, CODE)) for fit in fits] if sample.domain.classes else fits

    def _weights(self, sizes: Sequence[int], inputs: Array, targets: Array) -> Array:
        """Return the weights for each size, (sizes, inputs, outputs). Inputs that would lower no error are not added."""
        n_inputs = inputs.shape[1]
        self._check_inputs(n_inputs)  # missing values in a table add inputs
        lengths = np.linalg.norm(inputs, axis=0)
        lengths[lengths == 0] = 1
        unit_inputs = inputs / lengths
        select = _best_subsets if self.search == "best" else _forward_subsets
        subsets = select(unit_inputs, targets / (np.linalg.norm(targets) or 1), min(sizes[-1], n_inputs))

        is_ever_kept = subsets[-1] if self.search == "forward" else subsets.any(axis=0)
        used = unit_inputs[:, is_ever_kept]
        gram = used.T @ used
        products = used.T @ targets
        weights = np.zeros((len(sizes), n_inputs, targets.shape[1]))
        for index, size in enumerate(sizes):
            checkpoint()
            subset = subsets[min(size, len(subsets) - 1)]
            kept = subset[is_ever_kept]
            weights[index, subset] = np.linalg.solve(gram[kept][:, kept], products[kept])
        return weights / lengths[:, None]


def _best_subsets(inputs: Array, targets: Array, max_size: int) -> Array:
    """Mark the inputs of least squared error for each size from 0 up, (sizes, inputs)."""
    search = kernels.Search.start(inputs, targets, max_size)
    depth = 0
    while depth >= 0:
        checkpoint()
        depth = kernels.visit_nodes(search, depth, NODES_PER_CALL)
    return search.best_subsets


def _forward_subsets(inputs: Array, targets: Array, max_size: int) -> Array:
    """Mark the inputs that forward selection has taken after each step, (steps + 1, inputs)."""
    subsets = [np.zeros(inputs.shape[1], bool)]
    residuals = inputs.copy()  # what the taken inputs do not explain of each
    for _ in range(max_size):
        checkpoint()
        squares = np.einsum("ij,ij->j", residuals, residuals)
        gains = np.square(targets.T @ residuals).sum(axis=0) / np.where(squares > kernels.COLLINEAR, squares, np.inf)
        if gains.max() <= kernels.TIE:
            break
        taken = gains.argmax()
        residuals -= np.outer(residuals[:, taken], residuals[:, taken] @ residuals / squares[taken])
        subsets.append(subsets[-1] | (np.arange(len(gains)) == taken))
    return np.array(subsets)

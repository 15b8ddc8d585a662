"""Keeping the first few fits, for charts."""

import numpy as np

from bvdesk.evaluation.known_truth.outcome import Replicate
from bvdesk.results.step import KeptFits
from bvdesk.samples import Array


class _Stack:
    """Arrays of one shape, one for each replicate. They are only ever appended, so what was handed out stays as it was."""

    def __init__(self, depth: int) -> None:
        self._depth = depth
        self._values: Array | None = None

    def put(self, index: int, values: Array | None, sound: bool = True) -> None:
        """A fit that failed leaves NaN."""
        if values is None:
            return
        if self._values is None:
            self._values = np.full((self._depth, *values.shape), np.nan, np.float32)
        if sound:
            with np.errstate(over="ignore"):
                self._values[index] = values

    def first(self, count: int) -> Array | None:
        return None if self._values is None else self._values[:count]


class _VariantStacks:
    def __init__(self, depth: int) -> None:
        self.values, self.at_inputs, self.dense, self.unit_lines = (_Stack(depth) for _ in range(4))
        self.coefficients = _Stack(depth)


class Keeper:
    def __init__(self, variants: int, keep: int) -> None:
        self._keep, self._count = keep, 0
        self._inputs, self._targets = _Stack(keep), _Stack(keep)
        self._variants = [_VariantStacks(keep) for _ in range(variants)]

    def add(self, outcome: Replicate) -> None:
        if self._count == self._keep:
            return
        index = self._count
        if outcome.sample:
            self._inputs.put(index, outcome.sample.inputs)
            self._targets.put(index, outcome.sample.targets)
        for place, stacks in enumerate(self._variants):
            fit, sound = outcome.attempts[place].fit, outcome.sound[place]
            stacks.values.put(index, outcome.values[place], sound)
            stacks.at_inputs.put(index, None if outcome.at_inputs is None else outcome.at_inputs[place], sound)
            stacks.dense.put(index, None if outcome.dense is None else outcome.dense[place], sound)
            stacks.unit_lines.put(index, fit.unit_lines if fit else None, sound)
            stacks.coefficients.put(index, fit.coefficients if fit and outcome.sample else None, sound)
        self._count += 1

    def fits_of(self, place: int) -> KeptFits:
        stacks, count = self._variants[place], self._count
        values = stacks.values.first(count)
        assert values is not None
        return KeptFits(
            values,
            inputs=self._inputs.first(count),
            targets=self._targets.first(count),
            at_inputs=stacks.at_inputs.first(count),
            dense=stacks.dense.first(count),
            unit_lines=stacks.unit_lines.first(count),
            coefficients=stacks.coefficients.first(count),
        )

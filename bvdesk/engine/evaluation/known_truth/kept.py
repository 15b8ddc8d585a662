"""Keeping the first few fits, for charts."""

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.engine.evaluation.known_truth.outcome import Replicates
from bvdesk.engine.results.step import KeptFits


class _Stack:
    """Arrays of one shape, one for each replicate. They are only ever appended, so what was handed out stays as it was."""

    def __init__(self, depth: int) -> None:
        self._depth = depth
        self._values: Array | None = None

    def put(self, index: int, values: Array | None) -> None:
        """A replicate that is never put leaves NaN."""
        if values is None:
            return
        if self._values is None:
            self._values = np.full((self._depth, *values.shape), np.nan, np.float32)
        self._values[index] = values

    def first(self, count: int) -> Array | None:
        return None if self._values is None else self._values[:count]


class _Stacks:
    """The same for arrays that every variant has."""

    def __init__(self, depth: int) -> None:
        self._depth = depth
        self._values: Array | None = None  # (variants, depth, ...)

    def put(self, start: int, values: Array | None, sound: Array) -> None:
        """`values` is (replicates, variants, ...). A fit that failed leaves NaN."""
        if values is None:
            return
        if self._values is None:
            self._values = np.empty((values.shape[1], self._depth, *values.shape[2:]), np.float32)
        part = self._values[:, start : start + len(sound)].swapaxes(0, 1)
        part[:] = values[: len(sound)]
        part[~sound] = np.nan

    def first(self, place: int, count: int) -> Array | None:
        return None if self._values is None else self._values[place, :count]


class Keeper:
    def __init__(self, variants: int, keep: int, with_inputs: bool) -> None:
        """`with_inputs` if fits are drawn through their answers at the training inputs."""
        self._keep, self._count, self._with_inputs = keep, 0, with_inputs
        self._inputs, self._targets = _Stack(keep), _Stack(keep)
        self._values, self._at_inputs, self._dense = _Stacks(keep), _Stacks(keep), _Stacks(keep)
        self._unit_lines, self._coefficients = ([_Stack(keep) for _ in range(variants)] for _ in range(2))

    def add(self, outcome: Replicates) -> None:
        answers, start = outcome.answers, self._count
        sound = answers.sound[: self._keep - start]
        if not len(sound):
            return
        with np.errstate(over="ignore"):
            self._values.put(start, answers.values, sound)
            self._at_inputs.put(start, answers.at_inputs[..., 0] if self._with_inputs else None, sound)
            self._dense.put(start, answers.dense, sound)
            for index, sample in enumerate(outcome.samples[: len(sound)], start):
                self._inputs.put(index, sample.inputs)
                self._targets.put(index, sample.targets)
            for number, attempts in enumerate(answers.attempts[: len(sound)]):
                for place, (fit, _) in enumerate(attempts):
                    if fit and sound[number, place]:
                        self._unit_lines[place].put(start + number, fit.unit_lines)
                        self._coefficients[place].put(start + number, fit.coefficients if outcome.samples else None)
        self._count += len(sound)

    def fits_of(self, place: int) -> KeptFits:
        count = self._count
        values = self._values.first(place, count)
        assert values is not None
        return KeptFits(
            values,
            inputs=self._inputs.first(count),
            targets=self._targets.first(count),
            at_inputs=self._at_inputs.first(place, count),
            dense=self._dense.first(place, count),
            unit_lines=self._unit_lines[place].first(count),
            coefficients=self._coefficients[place].first(count),
        )

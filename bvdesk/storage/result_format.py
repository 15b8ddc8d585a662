"""A result's steps as JSON and arrays."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from bvdesk.results.result import Result, Step
from bvdesk.samples import Array
from bvdesk.study.study import Study


def stored_result(result: Result, put: Callable[[Array], str]) -> dict[str, Any]:
    """All but its study. `put` stores an array, and gives its name in the file."""

    def entry(step: Step) -> dict[str, Any]:
        arrays = {name: put(array) for name, array in step.arrays.items()}
        return {"numbers": _plain(step.numbers), "facts": _plain(step.facts), "flags": step.flags, "arrays": arrays}

    series = [[entry(step) for step in steps] for steps in result.steps]
    return {"bvdesk": result.version, "replicates": result.replicates, "series": series}


def restored_result(index: dict[str, Any], study: Study, get: Callable[[str], Array]) -> Result:
    steps = tuple(
        tuple(
            Step(
                {name: _number(value) for name, value in step["numbers"].items()},
                {name: get(file) for name, file in step["arrays"].items()},
                {flag: int(count) for flag, count in step["flags"].items()},
                {
                    name: value if isinstance(value, str) else _number(value)
                    for name, value in step.get("facts", {}).items()
                },
            )
            for step in stored
        )
        for stored in index["series"]
    )
    for series, own in zip(study.series, steps, strict=True):
        for (dataset, _), step in zip(series.steps, own, strict=True):
            optional = dataset.optional_shapes()
            _check(step, dataset.array_shapes() | (optional if optional.keys() & step.arrays else {}))
    return Result(study, steps, int(index["replicates"]), str(index["bvdesk"]))


def _number(value: Any) -> float:
    number = np.nan if value is None else float(value)
    return value if isinstance(value, int) and abs(value) < 2**63 else number


def _plain(values: Mapping[str, float | str]) -> dict[str, Any]:
    return {name: value if isinstance(value, str) or math.isfinite(value) else None for name, value in values.items()}


def _check(step: Step, shapes: dict[str, tuple[int | str, ...]]) -> None:
    """A length that is given by a name must be the same wherever that name stands."""
    lengths: dict[int | str, int] = {}
    for name, shape in shapes.items():
        found = step.arrays[name].shape
        wanted = [
            lengths.setdefault(each, length) if isinstance(each, str) else each
            for each, length in zip(shape, found, strict=False)
        ]
        if list(found) != wanted or len(found) != len(shape) or 0 in found:
            raise ValueError(f"the array {name} has the wrong shape, {found}")
    for term in ("variance", "total"):
        if term not in step.numbers:
            raise KeyError(term)

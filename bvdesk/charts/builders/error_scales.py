"""The colour scales of maps of errors, which are fitted so that no map is nearly blank or saturated.

An error is large in a few places, and along a sweep it often falls twentyfold. So a scale ends at a high quantile, not
at the maximum, and takes a root of the values if the faintest of its maps needs one.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from bvdesk.charts.builders.plane_grid import PlaneGrid
from bvdesk.charts.builders.terms import MAIN_TERMS, is_square, variance_parts
from bvdesk.charts.focus import Focus
from bvdesk.charts.raster import Scale
from bvdesk.core.samples import Array
from bvdesk.datasets.geometry import Geometry
from bvdesk.engine.results.step import Step

PEAK_QUANTILE = 0.98  # of a map's cells; the few above it may go beyond the scale
# For each root, how far along the palette it must take the peak of the faintest map, or else the next is tried. A higher
# root than needed would hide the change along a sweep.
MIN_PEAK_POSITIONS = {1: 0.5, 2: 0.17, 3: 0.17, 4: 0}
MAX_PEAK_RATIO = 30  # to the median peak: a map that is wilder than this must not blank all the others
ROOT_SIGNS = {1: "", 2: "√ ", 3: "∛ ", 4: "∜ "}
# Whose a scale is. The words are few, since they stand beside its bar. The chart's title and subject name term and loss.
OWN = "own"
SHARED = "shared"
OF_SWEEP = "sweep's"


class Levels(NamedTuple):
    """How low and how high the values of one map go."""

    least: float
    peak: float  # the quantile PEAK_QUANTILE of the cells that count
    most: float

    @classmethod
    def of(cls, values: Array, counts: Array | None = None) -> "Levels":
        """Measure the cells of a map, (n,). `counts` tells which cells count for the peak, if not all do."""
        is_finite = np.isfinite(values)
        counted = values[is_finite if counts is None else is_finite & counts]
        if not counted.size:
            return cls(0, 0, 0)
        rank = math.ceil(PEAK_QUANTILE * (counted.size - 1))
        counted.partition(rank)
        peak = float(counted[rank])
        return cls(
            float(np.fmin.reduce(values)), peak if peak > 0 else float(counted.max()), float(np.fmax.reduce(values))
        )


# A step never changes, and every move of the slider asks for the levels of all the steps.
_LEVELS: WeakKeyDictionary[Step, dict[str, Levels]] = WeakKeyDictionary()


def fit_scale(palette: str, maps: Sequence[Levels], owner: str) -> Scale:
    """Fit one scale from 0 to several maps. Its label starts with `owner`."""
    peaks = [levels.peak for levels in maps if levels.peak > 0] or [1]
    high = round_outward(min(max(peaks), MAX_PEAK_RATIO * float(np.median(peaks))), is_upper=True)
    faintest = min(peaks) / high
    root = next(root for root, position in MIN_PEAK_POSITIONS.items() if faintest ** (1 / root) >= position)
    scale = Scale(palette, 0, high, root=root, label=f"{owner} {ROOT_SIGNS[root]}scale")
    return scale.marked_for(np.array([levels.most for levels in maps]).clip(0))


def term_scale(focus: Focus, term: str, palette: str) -> Scale:
    """Return the scale of a term's map on a plane.

    Unless the view asks for the map's own, all the terms share it along the whole sweep, so that any two maps can be
    compared by eye.
    """
    if focus.view.own_scale:
        maps = [_levels_of(focus.step)[term]]
        owner = OWN
    else:
        steps = [step for step in focus.steps if not step.unsettled] or focus.steps
        maps = [levels for step in steps for levels in _levels_of(step).values()]
        owner = OF_SWEEP if len(focus.steps) > 1 else SHARED
    scale = fit_scale(palette, maps, owner)
    shown = _levels_of(focus.step)[term]
    # An estimate of a square is below zero only by chance, but a net variance can truly be.
    extends_below = not is_square(focus.result, term) and shown.least < 0
    return replace(scale.marked_for(np.array([max(shown.most, 0)])), extends_below=extends_below)


def round_outward(value: float, is_upper: bool) -> float:
    """Round an end of a scale to two digits, so that the scale grows."""
    if value == 0:
        return 0
    unit = 10.0 ** (math.floor(math.log10(abs(value))) - 1)
    multiple = round(value / unit, 6)
    return float(f"{(math.ceil(multiple) if is_upper else math.floor(multiple)) * unit:.3g}")


def _levels_of(step: Step) -> dict[str, Levels]:
    """Measure the map of each term. Where the data are spread unevenly, only the cells that they fall in count."""
    if step not in _LEVELS:
        has_data = _cells_with_data(step.geometry)
        values = step.pointwise.by_name()
        _LEVELS[step] = {term: Levels.of(values[term], has_data) for term in (*MAIN_TERMS, *variance_parts(step))}
    return _LEVELS[step]


@lru_cache(maxsize=1)  # the steps of a sweep mostly share their plane
def _cells_with_data(plane: Geometry) -> Array | None:
    return PlaneGrid(plane).has_data

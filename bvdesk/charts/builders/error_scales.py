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

PEAK_QUANTILE = 0.98  # of the cells that the data fall in; the few above it may go beyond the scale
TOP_QUANTILE = 0.95  # of all the cells, since errors are often largest where there are no data
# For each root, how far along the palette it must take the peak of the faintest map, or else the next is tried. A higher
# root than needed would hide the change along a sweep.
MIN_PEAK_POSITIONS = {1: 0.5, 2: 0.17, 3: 0.17, 4: 0}
MAX_PEAK_RATIO = 30  # to the median peak: a map that is wilder than this must not blank all the others
ROOT_NAMES = {1: "linear", 2: "square-root", 3: "cube-root", 4: "fourth-root"}


class Levels(NamedTuple):
    """How low and how high the values of one map go."""

    least: float
    peak: float  # the level that must be clearly visible
    top: float  # the level that a scale must reach
    most: float

    @classmethod
    def of(cls, values: Array, has_data: Array | None = None) -> "Levels":
        """Measure the cells of a map, (n,). `has_data` flags the cells that the data fall in, if not all do."""
        is_finite = np.isfinite(values)
        with_data = values[is_finite if has_data is None else is_finite & has_data]
        if not with_data.size:
            return cls(0, 0, 0, 0)
        peak = _quantile(with_data, PEAK_QUANTILE)
        if peak <= 0:
            peak = float(with_data.max())
        top = peak if has_data is None else max(peak, _quantile(values[is_finite], TOP_QUANTILE))
        return cls(float(np.fmin.reduce(values)), peak, top, float(np.fmax.reduce(values)))


# A step never changes, and every move of the slider asks for the levels of all the steps.
_LEVELS: WeakKeyDictionary[Step, dict[str, Levels]] = WeakKeyDictionary()


def fit_scale(palette: str, maps: Sequence[Levels], is_own: bool) -> Scale:
    """Fit one scale from 0 to several maps."""
    peaks = [levels.peak for levels in maps if levels.peak > 0] or [1]
    top = max(*peaks, *(levels.top for levels in maps))
    high = round_outward(min(top, MAX_PEAK_RATIO * float(np.median(peaks))), is_upper=True)
    faintest = min(peaks) / high
    root = next(root for root, position in MIN_PEAK_POSITIONS.items() if faintest ** (1 / root) >= position)
    scale = with_label(Scale(palette, 0, high, root=root), is_own)
    return scale.marked_for(np.array([levels.most for levels in maps]).clip(0))


def with_label(scale: Scale, is_own: bool) -> Scale:
    """Say how a scale spreads its values, and warn if it is one map's own. The chart names the term and the loss."""
    label = f"{'log' if scale.log else ROOT_NAMES[scale.root]} scale"
    return replace(scale, label=f"own {label}" if is_own else label)


def term_scale(focus: Focus, term: str, palette: str) -> Scale:
    """Return the scale of a term's map on a plane.

    Unless the view asks for the map's own, all the terms share it along the whole sweep, so that any two maps can be
    compared by eye.
    """
    if focus.view.own_scale:
        maps = [_levels_of(focus.step)[term]]
    else:
        steps = [step for step in focus.steps if not step.unsettled] or focus.steps
        maps = [levels for step in steps for levels in _levels_of(step).values()]
    scale = fit_scale(palette, maps, focus.view.own_scale)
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


def _quantile(values: Array, share: float) -> float:
    """Find the value at a quantile. This is several times quicker than np.quantile, and a touch measures every map."""
    rank = math.ceil(share * (values.size - 1))
    return float(np.partition(values, rank)[rank])


def _levels_of(step: Step) -> dict[str, Levels]:
    """Measure the map of each term."""
    if step not in _LEVELS:
        has_data = _cells_with_data(step.geometry)
        values = step.pointwise.by_name()
        _LEVELS[step] = {term: Levels.of(values[term], has_data) for term in (*MAIN_TERMS, *variance_parts(step))}
    return _LEVELS[step]


@lru_cache(maxsize=1)  # the steps of a sweep mostly share their plane
def _cells_with_data(plane: Geometry) -> Array | None:
    return PlaneGrid(plane).has_data

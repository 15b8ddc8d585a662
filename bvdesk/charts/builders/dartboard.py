"""The fits at two points, as darts thrown at the truth."""

from dataclasses import replace

import numpy as np

from bvdesk.charts.axis import Axis, tick_text
from bvdesk.charts.builders.point import CURRENT, FIT
from bvdesk.charts.chart import Chart, Pen, dots, strands, through
from bvdesk.charts.view import Focus
from bvdesk.core.samples import Array

RINGS = 4
RING = Pen("frame", 1)
BULLS_EYE = Pen("truth", 0, marker="circle", size=15)
CENTRE = Pen("paper", 0, marker="diamond", size=16, fill="bias")
MISS = Pen("bias", 3)
ON_THE_BOARD = 0.9  # of the darts, at the value of the sweep where they land farthest
OUTLIER = 4  # times the usual value's reach, beyond which a wild value's darts leave the board


def dartboard(focus: Focus, points: tuple[int, int], names: tuple[str, str]) -> Chart:
    """Across is the error at the first point, and up at the second. One size of board serves the whole sweep."""
    detail, chosen = focus.step.against_truth, list(points)
    darts = _darts(focus, chosen)[: focus.pile]
    centre = darts.mean(axis=0) if focus.view.pile else (detail.mean_fit - detail.truth)[chosen, 0]
    alike = [focus.at(focus.number, index) for index in focus.series.along_first_axis(focus.index)]
    reaches = [_reach(_darts(each, chosen)) for each in alike if each.case.dataset == focus.case.dataset]
    radius = float(f"{min(max(reaches), OUTLIER * np.median(reaches)) or 1:.2g}")
    turn = np.exp(2j * np.pi * np.linspace(0, 1, 73)) * radius * np.arange(1, RINGS + 1)[:, None] / RINGS
    layers = (
        strands(turn.real, turn.imag, RING),
        dots(0, 0, BULLS_EYE),
        through(darts, replace(FIT, size=7)),
        dots([0, centre[0]], [0, centre[1]], MISS),
        dots(centre[0], centre[1], CENTRE),
    )
    ticks = tuple((value, tick_text(value)) for value in (-radius, 0, radius))
    across, up = (Axis(f"miss at {name}", -1.12 * radius, 1.12 * radius, names=ticks) for name in names)
    legend = (("truth", replace(BULLS_EYE, size=10)), ("fits", FIT), ("mean", replace(CENTRE, size=11)))
    current = through(darts[focus.replicate : focus.replicate + 1], CURRENT)
    return Chart("Dartboard", across, up, layers, legend, subject=focus.subject(), equal=True, pointers=(current,))


def _darts(focus: Focus, points: list[int]) -> Array:
    detail = focus.step.against_truth
    return detail.kept.values[:, points, 0] - detail.truth[points, 0]


def _reach(darts: Array) -> float:
    return float(np.quantile(np.nan_to_num(np.hypot(*darts.T)), ON_THE_BOARD))

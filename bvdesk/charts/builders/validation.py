"""Cross-validation on the training set in view: its folds, and its curve."""

from dataclasses import replace

import numpy as np

from bvdesk.charts.axis import Axis
from bvdesk.charts.builders.curves import BEST, cursor_at, sweep_axis
from bvdesk.charts.builders.touched import TouchedSet
from bvdesk.charts.chart import Chart, Layer, Line, Pen, Probe, dots, strands, through
from bvdesk.charts.style import MARKERS, SERIES_INKS
from bvdesk.charts.view import Focus
from bvdesk.core.settings import figure_text
from bvdesk.datasets.base import thinned
from bvdesk.engine.evaluation.known_truth.validation import Validation
from bvdesk.engine.losses.decompositions import Squared

HELD_OUT = Pen("text", marker="circle")
TRUE_ERROR = Pen("sky", 1.6, (4.0, 2.0), marker="square", size=5)
WHOLE_FIT = Pen("purple", 1.6, marker="triangle", size=6)
MISREAD = Pen("wrong", 0, marker="circle", size=14, fill="")


def validation_curve(focus: Focus, validation: Validation) -> Chart:
    """Beside it is what it estimates: the test error of this one set's fits. Both are in squared loss, whatever the study's."""
    of_whole_fit = validation.whole_fit_errors
    true_name = "test error" if of_whole_fit is None else "test error of the folds' fits"
    values, errors = np.array(validation.axis.sweep.values, float), validation.errors
    x_axis = sweep_axis([validation.axis], [validation.axis])
    heights = np.concatenate([[0], errors, validation.test_errors])
    y_axis = Axis.around(Squared.title, np.minimum(heights, 8 * np.nanmedian(errors)), margin=0.06)
    lines = {
        true_name: Line(values, validation.test_errors, TRUE_ERROR),
        "on held-out points": Line(values, errors, HELD_OUT),
    }
    if of_whole_fit is not None:
        lines["test error of the fit to all points"] = Line(values, of_whole_fit, WHOLE_FIT)
    lines["its choice"] = dots(values[validation.chosen], errors[validation.chosen], BEST)
    steps = focus.series.along_first_axis(focus.index) if validation.axis in focus.series.axes else None

    def probe(x: float, _y: float) -> Probe:
        place = int(np.abs(x_axis.placed(values) - x_axis.placed(x)).argmin())
        text = f"{validation.axis.in_words(place)}:   on held-out points {figure_text(errors[place])}"
        text += f"   {true_name} {figure_text(validation.test_errors[place])}   ({Squared.title})"
        return Probe(text, step=steps[place] if steps else None)

    return Chart(
        f"Cross-validation of set {focus.replicate + 1}",
        x_axis,
        y_axis,
        tuple(lines.values()),
        tuple((name, replace(line.pen, size=min(line.pen.size, 11))) for name, line in lines.items()),
        pointers=cursor_at(focus.value if steps else None, y_axis),
        probe=probe,
    )


def folds(focus: Focus, validation: Validation, frame: Chart) -> Chart:
    """On the axes of `frame`, the chart of the fit. Each fold has a colour, shared by the fit that did not see it."""
    shown = thinned(len(validation.folds))
    points, answers, numbers = validation.points[shown], validation.answers[shown], validation.folds[shown]
    is_leave_one_out = validation.fold_count == len(validation.folds)
    layers: list[Layer] = []
    legend = []
    for fold in range(1 if is_leave_one_out else validation.fold_count):
        own = slice(None) if is_leave_one_out else numbers == fold
        pen = Pen(SERIES_INKS[fold % len(SERIES_INKS)], 0, marker=MARKERS[fold % len(MARKERS)], size=8)
        if not frame.equal:
            misses = np.column_stack([points[own, 1], answers[own]])
            layers.append(strands(points[own, :1], misses, Pen(pen.ink, 1.4)))
        if validation.x is not None and fold < len(validation.fold_fits):
            layers.append(Line(validation.x, validation.fold_fits[fold], Pen(pen.ink, 1.2, opacity=0.7)))
        layers.append(through(points[own], pen))
        legend.append((str(fold + 1), pen))
    if frame.equal:
        layers.append(through(points[(answers > 0) != points[:, 2]], MISREAD))
    title = "Each point, left out" if is_leave_one_out else f"{validation.fold_count} folds"
    keys = (*(legend if 1 < len(legend) <= len(SERIES_INKS) else ()), *([("misread", MISREAD)] if frame.equal else []))
    handles = TouchedSet.of(focus).on(frame, focus).handles
    title = f"{title}, {validation.axis.in_words(validation.shown)}"
    return Chart(title, frame.x, frame.y, tuple(layers), keys, equal=frame.equal, is_map=frame.is_map, handles=handles)

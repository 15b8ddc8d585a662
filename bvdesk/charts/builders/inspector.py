"""The point inspector: every kept fit at one evaluation point, beside their mean and the truth."""

from dataclasses import replace

import numpy as np

from bvdesk.charts.axis import Axis, category_axis
from bvdesk.charts.builders.terms import add_loss, describe_term
from bvdesk.charts.chart import Chart, Pen, make_line, multi_line
from bvdesk.charts.focus import Focus
from bvdesk.charts.style import DASHED

POINT_INSPECTOR = "Point inspector"
FIT_MARKER = Pen("variance", 0, marker="circle", size=7, opacity=0.75)
MEAN = Pen("bias", 2.4)
TRUTH = Pen("truth", 2, DASHED)
CURRENT = Pen("pick", 0, marker="circle", size=14, fill="")
LEGEND = (("fits", FIT_MARKER), ("mean", MEAN), ("truth", TRUTH))


def describe_point(focus: Focus, point: int) -> str:
    """Give the bias² and the variance at one evaluation point."""
    return add_loss(focus.result, ", ".join(describe_term(focus, term, point) for term in ("bias2", "variance")))


def single_output_inspector(focus: Focus, point: int, where: str, limits: tuple[float, float] | None = None) -> Chart:
    """Plot the fits against the replicate. Their scatter is the variance; the gap between the two lines is the bias."""
    detail = focus.step.against_truth
    fits = detail.kept.values[:, point, 0]
    mean = detail.mean_fit[point, 0]
    truth = detail.truth[point, 0]
    x_axis = Axis("training set", 0, len(fits) + 1, is_integer=True)
    y_axis = Axis.around("fit", np.array(limits) if limits else np.append(fits, [mean, truth]), margin=0.08)
    drawn_fits = fits[: focus.drawn_count]
    if focus.view.pile:
        mean = drawn_fits.mean()
    ends = [x_axis.low, x_axis.high]
    layers = (
        make_line(ends, [truth, truth], TRUTH, "truth"),
        make_line(ends, [mean, mean], MEAN, "mean"),
        make_line(1 + np.arange(len(drawn_fits)), drawn_fits, FIT_MARKER, "fits"),
    )
    current = make_line(focus.replicate + 1, fits[focus.replicate], CURRENT)
    return Chart(f"{where}: {describe_point(focus, point)}", x_axis, y_axis, layers, LEGEND, pointers=(current,))


def multi_output_inspector(focus: Focus, point: int, where: str, classes: tuple[str, ...]) -> Chart:
    """Plot the fits against the class, spread sideways by replicate."""
    detail = focus.step.against_truth
    fits = detail.kept.values[:, point]  # (kept, classes)
    centres = np.arange(len(classes))
    offsets = 0.6 * ((np.arange(len(fits))[:, None] + 0.5) / len(fits) - 0.5)
    x = centres + offsets
    ends = centres[:, None] + np.array([-0.42, 0.42])
    layers = (
        multi_line(ends, detail.truth[point][:, None], TRUTH, "truth"),
        multi_line(ends, detail.mean_fit[point][:, None], MEAN, "mean"),
        make_line(x.ravel(), fits.ravel(), replace(FIT_MARKER, size=4.5), "fits"),
    )
    return Chart(
        f"{where}: {describe_point(focus, point)}",
        category_axis("output for each class", classes),
        Axis("", -1.1, 1.1),
        layers,
        LEGEND,
        pointers=(make_line(x[focus.replicate], fits[focus.replicate], replace(CURRENT, size=7)),),
    )

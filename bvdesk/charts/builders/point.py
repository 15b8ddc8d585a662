"""The inspector: every kept fit at one evaluation point, beside their mean and the truth."""

from dataclasses import replace

import numpy as np

from bvdesk.charts.axis import Axis
from bvdesk.charts.builders.terms import in_loss, term_name, term_text
from bvdesk.charts.chart import Chart, Pen, dots, strands
from bvdesk.charts.style import DASHED
from bvdesk.charts.view import Focus

FIT = Pen("variance", 0, marker="circle", size=5.5, opacity=0.75)
MEAN = Pen("bias", 2.4)
TRUTH = Pen("truth", 2, DASHED)
CURRENT = Pen("pick", 0, marker="circle", size=12, fill="")
LEGEND = (("fits", FIT), ("mean", MEAN), ("truth", TRUTH))


def terms_at(focus: Focus, point: int) -> str:
    result, step = focus.result, focus.step
    terms = (f"{term_name(result, term)} {term_text(result, step, term, point)}" for term in ("bias2", "variance"))
    return in_loss(result, ", ".join(terms))


def one_output(focus: Focus, point: int, where: str, limits: tuple[float, float] | None = None) -> Chart:
    """Fits against the replicate's number. Their scatter is the variance; the gap between the two lines is the bias."""
    detail = focus.step.against_truth
    fits, mean, truth = detail.kept.values[:, point, 0], detail.mean_fit[point, 0], detail.truth[point, 0]
    x_axis = Axis("replicate", 0, len(fits) + 1, whole=True)
    y_axis = Axis.around("", np.array(limits) if limits else np.append(fits, [mean, truth]), margin=0.08)
    ends = [x_axis.low, x_axis.high]
    shown = fits[: focus.pile]
    mean = shown.mean() if focus.view.pile else mean
    layers = (dots(ends, [truth] * 2, TRUTH), dots(ends, [mean] * 2, MEAN), dots(1 + np.arange(len(shown)), shown, FIT))
    current = dots(focus.replicate + 1, fits[focus.replicate], CURRENT)
    return Chart(f"{where}: {terms_at(focus, point)}", x_axis, y_axis, layers, LEGEND, pointers=(current,))


def many_outputs(focus: Focus, point: int, where: str, classes: tuple[str, ...]) -> Chart:
    """Fits against the class, spread sideways by replicate."""
    detail = focus.step.against_truth
    fits, places = detail.kept.values[:, point], np.arange(len(classes))
    x = places + 0.6 * ((np.arange(len(fits))[:, None] + 0.5) / len(fits) - 0.5)
    bars = places[:, None] + np.array([-0.42, 0.42])
    layers = (
        strands(bars, detail.truth[point][:, None], TRUTH),
        strands(bars, detail.mean_fit[point][:, None], MEAN),
        dots(x.ravel(), fits.ravel(), replace(FIT, size=3.5)),
    )
    x_axis = Axis("output for each class", -0.6, len(classes) - 0.4, names=tuple(enumerate(classes)))
    current = dots(x[focus.replicate], fits[focus.replicate], replace(CURRENT, size=7))
    return Chart(f"{where}: {terms_at(focus, point)}", x_axis, Axis("", -1.1, 1.1), layers, LEGEND, pointers=(current,))

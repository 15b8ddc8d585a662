"""A few numbers as labelled bars."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bvdesk.charts.axis import Axis
from bvdesk.charts.builders.terms import TERMS, drawn, term_name, term_text
from bvdesk.charts.chart import Band, Chart, Label, Labels, Pen
from bvdesk.charts.view import Focus

OUTLIER = 4  # times the usual height, beyond which a bar is cut short
MOST_REMEDIES = 6
HEADROOM = 1.25  # of the tallest bar, for its label


@dataclass(frozen=True)
class Bar:
    name: str
    height: float
    text: str
    ink: str
    foot: float = 0


def term_bar(focus: Focus, term: str) -> Bar:
    height = drawn(focus.result, term, np.array(focus.step.terms.by_name()[term].value))
    return Bar(
        term_name(focus.result, term), float(height), term_text(focus.result, focus.step, term), TERMS[term].pen.ink
    )


def bar_chart(title: str, bars: Sequence[Bar], tallest: float = 0) -> Chart:
    """The scale reaches `tallest`, if that is given, and a bar beyond it is cut short under its label."""
    feet, heights = np.nan_to_num([[bar.foot, bar.height] for bar in bars]).T
    tallest = tallest or float((feet + heights).max()) or 1
    ends = np.minimum(feet + heights, 1.04 * tallest)
    layers = [
        Band(place + np.array([-0.35, 0.35]), np.full(2, feet[place]), np.full(2, ends[place]), bar.ink, 0.9)
        for place, bar in enumerate(bars)
    ]
    top = HEADROOM * tallest
    labels = (Label(place, max(ends[place], feet[place]) + 0.08 * top, bar.text) for place, bar in enumerate(bars))
    return Chart(
        title,
        Axis("", -0.6, len(bars) - 0.4, names=tuple(enumerate(bar.name for bar in bars))),
        Axis("error", HEADROOM * min(ends.min(), 0), top),
        (*layers, Labels(tuple(labels), top / 6)),
    )


def terms_chart(focus: Focus) -> Chart:
    """On a scale that holds most of the sweep."""
    terms = ["bias2", "variance", *(["noise"] if focus.step.terms.noise else [])]
    sweep = [focus.steps[index].terms.by_name() for index in focus.series.along_first_axis(focus.index)]
    heights = np.nan_to_num([max(each[term].value for term in terms) for each in sweep])
    tallest = min(heights.max(), OUTLIER * np.median(heights))
    return bar_chart(focus.setting or "The terms", [term_bar(focus, term) for term in terms], float(tallest))


def remedies_chart(focus: Focus) -> Chart | None:
    """The best of those that were tried, from the top down."""
    if not (focus.result.trials and (remedies := focus.result.trials.remedies[:MOST_REMEDIES][::-1])):
        return None
    gains = np.array([remedy.gain for remedy in remedies])
    x_axis = replace(Axis.around("share of the error removed", np.append(gains.clip(-0.5), 0)), percent=True)
    layers = tuple(
        Band(
            np.array([0, gain]),
            np.full(2, place - 0.35),
            np.full(2, place + 0.35),
            "indigo" if remedy.advised else "frame",
            0.9,
        )
        for place, (gain, remedy) in enumerate(zip(gains.clip(-0.5), remedies, strict=True))
    )
    names = tuple((float(place), remedy.name[:24]) for place, remedy in enumerate(remedies))
    return Chart(
        "Remedies", x_axis, Axis("", -0.6, len(names) - 0.4, names=names), layers, (("advised", Pen("indigo", 7)),)
    )

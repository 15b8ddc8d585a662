"""A few numbers as labelled bars."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bvdesk.charts.axis import Axis
from bvdesk.charts.builders.terms import TERMS, drawn, term_name, term_text
from bvdesk.charts.chart import Band, Chart, Label, Labels, Pen
from bvdesk.charts.view import Focus
from bvdesk.diagnosis.findings import trials_of
from bvdesk.engine.losses.decompositions import Loss

OUTLIER = 4  # times the usual height, beyond which a bar is cut short
MOST_REMEDIES = 6
HEADROOM = 1.25  # of the tallest bar, for its label
LABEL_ROOM = 0.14  # of the remedies' axis, for the same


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


def bar_chart(title: str, bars: Sequence[Bar], loss: type[Loss], tallest: float = 0) -> Chart:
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
        Axis(loss.title, HEADROOM * min(ends.min(), 0), top),
        (*layers, Labels(tuple(labels), top / 6)),
    )


def terms_chart(focus: Focus) -> Chart:
    """On a scale that holds most of the sweep."""
    terms = ["bias2", "variance", *(["noise"] if focus.step.terms.noise else [])]
    if focus.result.loss.is_error_rate and focus.step.terms.bayes_error:
        terms.append("bayes_error")
    sweep = [focus.steps[index].terms.by_name() for index in focus.series.along_first_axis(focus.index)]
    heights = np.nan_to_num([max(each[term].value for term in terms) for each in sweep])
    tallest = min(heights.max(), OUTLIER * np.median(heights))
    return bar_chart(
        focus.setting or "The terms", [term_bar(focus, term) for term in terms], focus.result.loss, float(tallest)
    )


def remedies_chart(focus: Focus) -> Chart | None:
    """The best of those that were tried, from the top down."""
    result = focus.result
    trials = trials_of(result)
    if not (trials and trials.remedies):
        return None
    remedies = trials.remedies[:MOST_REMEDIES][::-1]
    gains = np.array([remedy.gain for remedy in remedies])
    ends = np.append(gains.clip(-0.5), 0)
    room = LABEL_ROOM * (np.ptp(ends) or 1)
    title = f"share of the {result.loss.title} removed"
    x_axis = replace(Axis.around(title, np.append(ends, ends.max() + room)), percent=True)
    labels = (Label(max(gain, 0) + room / 2, place, share_text(gain)) for place, gain in enumerate(gains))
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
        f"Remedies for {result.model_name(trials.series, trials.index, in_words=True)}",
        x_axis,
        Axis("", -0.6, len(names) - 0.4, names=names),
        (*layers, Labels(tuple(labels), 0.7)),
        (("advised", Pen("indigo", 7)),),
    )


def share_text(share: float) -> str:
    return f"{round(100 * share):,}%".replace("-", "−")

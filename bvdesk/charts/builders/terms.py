"""The terms of the error as charts and captions name and show them. A term is called by its column's name.

An unbiased estimate of a square can fall below zero by chance. Tables keep that estimate; here it never reads as negative.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from bvdesk.charts.chart import Pen
from bvdesk.charts.view import Focus
from bvdesk.core.samples import Array
from bvdesk.core.settings import figure_text
from bvdesk.datasets import Dataset
from bvdesk.engine.results.result import Result
from bvdesk.engine.results.step import Step
from bvdesk.engine.study.opening import CURVES

NEAR_ZERO, NOT_SETTLED = "≈ 0", "not settled"
SLIGHT = 0.05  # of the total: an estimate further below zero than this says nothing about the term
MAIN_TERMS = ("bias2", "variance", "total")
RATES = ("error_rate", "bayes_error")  # shares of points that are misclassified, whatever the loss


@dataclass(frozen=True)
class TermStyle:
    name: str
    pen: Pen


TERMS = {
    "bias2": TermStyle("bias²", Pen("bias", marker="circle")),
    "variance": TermStyle("variance", Pen("variance", marker="cross", size=8)),
    "total": TermStyle("total, without noise", Pen("text", 3, marker="plus", size=12)),
    "noise": TermStyle("noise", Pen("noise", 1.4, marker="square", size=4)),
    "risk": TermStyle("error", Pen("text", 2, marker="square")),
    "train_error": TermStyle("training error", Pen("olive", marker="triangle")),
    "all_data_error": TermStyle("measured on four fifths", Pen("brown", marker="square")),
    "error_rate": TermStyle("misclassified", Pen("purple", marker="diamond", size=8)),
    "bayes_error": TermStyle("Bayes rate", Pen("purple", 1.2, marker="square", size=4)),
    "member_variance": TermStyle("a member's variance", Pen("wine", marker="cross", size=8)),
    "diversity": TermStyle("diversity", Pen("indigo", marker="diamond", size=8)),
}
TERM_PALETTES = {"bias2": "bias", "variance": "variance", "total": "ink"}
PARTS = {  # of the variance
    "sampling_variance": TermStyle("sampling", Pen("variance", 8, opacity=0.16)),
    "optimisation_variance": TermStyle("optimisation", Pen("variance", 8, opacity=0.45)),
}


def error_name(datasets: Iterable[Dataset]) -> str:
    """What the whole error is called. It is a test error only if it is measured on new inputs."""
    are_new = [dataset.judges_new_inputs for dataset in datasets]
    return "test error" if all(are_new) else "error" if any(are_new) else "error at the training inputs"


def error_term(result: Result) -> str:
    """The term that is the whole error. Where the noise is not known, that is the total."""
    return "risk" if any(steps[0].terms.noise for steps in result.steps) else "total"


def term_name(result: Result, term: str, beside: Iterable[Dataset] = ()) -> str:
    """`beside` holds the datasets of other results that share the name, as pinned ones do."""
    if term == error_term(result):
        return error_name([*result.study.datasets, *beside])
    if term in PARTS:
        return f"{PARTS[term].name} variance"
    bias, variance = result.loss.names
    if term == "bias2":
        return f"{bias} + noise" if result.study.bias_includes_noise else bias
    return {"variance": variance, "noise": result.loss.noise_name}.get(term, TERMS[term].name)


def in_loss(result: Result, numbers: str) -> str:
    """A text of numbers, with the loss that they are measured in."""
    return f"{numbers} ({result.loss.title})"


def available_terms(result: Result) -> list[str]:
    """Those that can be drawn as curves."""
    measured = {name for steps in result.steps for name in steps[0].terms.by_name()}
    return [term for term in CURVES if term in measured]


def shown_terms(focus: Focus) -> list[str]:
    usual = list(MAIN_TERMS) if len(focus.result.steps) <= 2 else ["total"]
    return [term for term in available_terms(focus.result) if term in focus.view.terms] or usual


def is_square(result: Result, term: str) -> bool:
    """Whether the term's true value is never negative, unlike a net variance or a density's log loss."""
    if term == "variance" or term in PARTS:
        return not result.loss.has_signed_variance
    return term in MAIN_TERMS


def drawn(result: Result, term: str, values: Array) -> Array:
    return np.maximum(values, 0) if is_square(result, term) else values


def term_text(result: Result, step: Step, term: str, point: int | None = None) -> str:
    """The term's value over all points, or at one."""
    if point is None:
        value, total = step.terms.by_name()[term].value, step.terms.total.value
    else:
        value, total = step.pointwise.by_name()[term][point], step.pointwise.total[point]
    if term in RATES:
        return f"{value:.1%}" if np.isfinite(value) else figure_text(value)
    if not (value < 0 and is_square(result, term)):
        return figure_text(value + 0)  # adding 0 takes the sign off −0.0
    far_below = term != "total" and -value > SLIGHT * total > 0
    return NOT_SETTLED if far_below or step.unsettled else NEAR_ZERO


def summary(focus: Focus) -> str:
    """The terms at the cursor."""
    values = {term_name(focus.result, term): term_text(focus.result, focus.step, term) for term in MAIN_TERMS}
    bias, variance, total = (f"{name} {value}" for name, value in values.items())
    if NOT_SETTLED in values.values():
        return in_loss(focus.result, f"{bias}, {variance}, {total}")
    return in_loss(focus.result, f"{bias} + {variance} = {term_text(focus.result, focus.step, 'total')}")

"""The error as a sum of its terms, with their values and their meanings."""

from dataclasses import dataclass

from bvdesk.charts.builders.terms import TERMS, error_name, in_loss, shown_terms, term_name, term_text
from bvdesk.charts.view import Focus

MEANINGS = {
    "bias2": "Bias²: how far the mean of the fits lies from the truth. It is the mistake that all the fits share.",
    "variance": "Variance: how far single fits lie from their own mean. It is what changes with the training set.",
    "noise": "Noise: how far the data scatter around the truth. No model can remove it.",
    "total": "Total: bias² + variance, which the curves show. It is the part of the error that a model can change.",
    "error_rate": "Misclassified: the share of new points that get the wrong class. It is not this sum, which has another loss.",
    "bayes_error": "Bayes rate: the share that even the best classifier gets wrong. No model can go below it.",
}
TEST_ERROR = "Test error: what a fit gets wrong on new inputs, on average over training sets."
AT_TRAINING_INPUTS = "What a fit gets wrong on new observations at its own training inputs. New inputs are not tried."
WITH_NOISE = "Bias² + noise: the error of the mean fit. Without a known truth, the two cannot be told apart."
GINI_NOISE = "Gini noise: half of Gini's index of the true classes. It is not the best error: that is the Bayes rate."
BESIDE = "|"  # the sign before a number that is no part of the sum


@dataclass(frozen=True)
class Term:
    key: str  # its column
    sign: str  # that stands before it
    name: str
    value: str
    meaning: str

    @property
    def ink(self) -> str:
        return "text" if self.sign == "" else TERMS[self.key].pen.ink

    def __str__(self) -> str:
        return f"{self.name} {self.value}"


def equation(focus: Focus) -> list[Term]:
    """The whole error, which names its loss, and its parts. Beside the sum stand the curves' total, and a rate for classes."""
    result, step, dataset = focus.result, focus.step, focus.case.dataset
    meanings = dict(MEANINGS)
    if result.study.bias_includes_noise:
        meanings["bias2"] = WITH_NOISE
    if result.loss.is_error_rate:
        meanings["noise"] = GINI_NOISE

    whole = "risk" if step.terms.noise else "total"  # where the noise is not known, the total has it all
    meaning = TEST_ERROR if dataset.judges_new_inputs else AT_TRAINING_INPUTS
    terms = [Term(whole, "", in_loss(result, error_name([dataset])), term_text(result, step, whole), meaning)]
    signs = {"bias2": "=", "variance": "+", "noise": "+"}
    if _curves_leave_out_noise(focus):
        signs["total"] = BESIDE
    if not result.study.bias_includes_noise:  # a table's rate is of fewer rows than its terms, as its verdict says
        signs["bayes_error" if result.loss.is_error_rate else "error_rate"] = BESIDE
    for key, sign in signs.items():
        if key in step.terms.by_name():
            terms.append(Term(key, sign, term_name(result, key), term_text(result, step, key), meanings[key]))
    return terms


def _curves_leave_out_noise(focus: Focus) -> bool:
    """Whether the sum that they show is not the equation's."""
    terms, noise = shown_terms(focus), focus.step.terms.noise
    has_curves = focus.layout != "chosen" or "curves" in focus.view.panels
    return has_curves and "total" in terms and "risk" not in terms and noise is not None and noise.value != 0


def equation_text(focus: Focus) -> str:
    return " ".join(f"{term.sign} {term}" for term in equation(focus)).strip()

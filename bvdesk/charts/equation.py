"""The error as a sum of its terms, with their values and their meanings."""

from dataclasses import dataclass

from bvdesk.charts.builders.terms import TERMS, term_name, term_text
from bvdesk.charts.view import Focus

MEANINGS = {
    "risk": "Test error: what a fit gets wrong on new data, on average over training sets.",
    "bias2": "Bias²: how far the mean of the fits lies from the truth. It is the mistake that all the fits share.",
    "variance": "Variance: how far single fits lie from their own mean. It is what changes with the training set.",
    "noise": "Noise: how far the data scatter around the truth. No model can remove it.",
}
WITH_NOISE = "Bias² + noise: the error of the mean fit. Without a known truth, the two cannot be told apart."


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
    """Where the noise is not known, the total is the whole test error."""
    result, has_noise = focus.result, focus.step.terms.noise is not None
    signs = {"risk" if has_noise else "total": "", "bias2": "=", "variance": "+"} | (
        {"noise": "+"} if has_noise else {}
    )
    meanings = (
        MEANINGS | {"total": MEANINGS["risk"]} | ({"bias2": WITH_NOISE} if result.study.bias_includes_noise else {})
    )
    return [
        Term(
            key,
            sign,
            term_name(result, key) if sign else "test error",
            term_text(result, focus.step, key),
            meanings[key],
        )
        for key, sign in signs.items()
    ]


def equation_text(focus: Focus) -> str:
    return " ".join(f"{term.sign} {term}" for term in equation(focus)).strip()

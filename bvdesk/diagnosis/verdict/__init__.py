"""A diagnosis as sentences for a reader who is no statistician. No logic depends on their wording.

A verdict says how good the model is (`quality`), then what to do (`actions`), and then why (`causes`). Its numbers are in the
reader's own units (`yardsticks`), are set against a baseline (`matches`), and speak of certain rows (`held_out`).
"""

import math
from dataclasses import dataclass, replace

from bvdesk.core.formatting import format_value
from bvdesk.diagnosis.finding import Diagnosis
from bvdesk.diagnosis.verdict.actions import advice_text, forecast_text, gain_text, gain_title, rows_needed_text
from bvdesk.diagnosis.verdict.causes import finding_text, split_text
from bvdesk.diagnosis.verdict.quality import (
    caveat_text,
    headline_text,
    other_splits_text,
    warning_text,
)
from bvdesk.diagnosis.verdict.yardsticks import loss_yardstick, plain_yardstick, scorer_title
from bvdesk.engine.losses.decompositions import Loss
from bvdesk.engine.results.step import Measures

__all__ = [
    "Verdict",
    "advice_text",
    "gain_text",
    "gain_title",
    "rows_needed_text",
    "scorer_title",
    "verdict_on",
    "verdict_without_diagnosis",
]

RUN_AGAIN = (
    "This diagnosis was saved by an earlier bvdesk. Run it again for a forecast and for remedies that are measured."
)


@dataclass(frozen=True)
class Verdict:
    """A diagnosis in words, part by part in the order of reading. Any part but the first may be empty."""

    headline: str  # how good the model is, and how that compares with the baseline
    warning: str = ""  # of what may mislead, such as a leak, or a model that is trained for another loss
    other_splits: str = ""  # the errors under other ways to hold rows out
    caveat: str = ""  # how sure the headline is
    advice: str = ""
    forecast: str = ""
    finding: str = ""
    split: str = ""  # the variance, the bias and the floor

    @property
    def quality(self) -> str:
        """What qualifies the headline."""
        return _join(self.other_splits, self.caveat)

    @property
    def actions(self) -> str:
        """What to do."""
        return _join(self.advice, self.forecast)

    @property
    def causes(self) -> str:
        """Why the model errs."""
        return _join(self.finding, self.split)

    @property
    def paragraphs(self) -> list[str]:
        return list(filter(None, [self.headline, self.warning, self.quality, self.actions, self.causes]))

    def __str__(self) -> str:
        return _join(*self.paragraphs)


def _join(*texts: str) -> str:
    return " ".join(filter(None, texts))


def verdict_on(diagnosis: Diagnosis, best_of: int = 1) -> Verdict:
    """Put a diagnosis into words. `best_of` is the number of models among which this one was picked."""
    if not math.isfinite(diagnosis.error):
        return Verdict(_failure_text(diagnosis.model), warning_text(diagnosis))
    if diagnosis.score and not math.isfinite(diagnosis.score.value):
        by_loss = verdict_on(replace(diagnosis, score=None, trials=None), best_of)
        failure = f"The scorer {format_value(diagnosis.score.name)} gave no number, so these figures are of the loss."
        return replace(by_loss, warning=_join(by_loss.warning, failure))
    return Verdict(
        headline=headline_text(diagnosis),
        warning=warning_text(diagnosis),
        other_splits=other_splits_text(diagnosis),
        caveat=caveat_text(diagnosis, best_of),
        advice=advice_text(diagnosis),
        forecast=forecast_text(diagnosis),
        finding=finding_text(diagnosis),
        split=split_text(diagnosis),
    )


def verdict_without_diagnosis(model: str, measures: Measures, loss: type[Loss]) -> Verdict:
    """Say what a result of format version 1 measured. It has no finding."""
    error = measures.total.value
    if not math.isfinite(error):
        return Verdict(_failure_text(model), advice=RUN_AGAIN)
    size = f"{measures.training_size.value:,.0f}" if measures.training_size else "some"
    plain = plain_yardstick(loss)
    return Verdict(
        f"Trained on {size} rows, {model} {loss_yardstick(loss).claim(error)}.",
        advice=RUN_AGAIN,
        finding="It has its numbers, but no finding.",
        split=f"Of its {plain.name} of {plain.format(error)}, {plain.format(max(measures.variance.value, 0))} is variance.",
    )


def _failure_text(model: str) -> str:
    return f"There is no verdict on {model}: its fits failed. The notes say why."

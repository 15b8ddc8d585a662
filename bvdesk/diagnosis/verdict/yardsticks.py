"""How a reader is told an error or a score: in the target's own units where the loss has them, and always by its name."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from bvdesk.core.formatting import READABLE_DIGITS, format_readable, format_value
from bvdesk.diagnosis.finding import Diagnosis
from bvdesk.engine.losses.decompositions import Absolute, Loss, Squared, SquaredLog

MAX_DIGITS = 5  # to tell two numbers apart
NEGATED = "neg_"  # scikit-learn's prefix for a loss that it turns into a score

# scikit-learn's scorers whose names do not read as words
_SCORER_TITLES = {
    "roc_auc": "AUC",
    "roc_auc_ovr": "one-vs-rest AUC",
    "roc_auc_ovo": "one-vs-one AUC",
    "roc_auc_ovr_weighted": "weighted one-vs-rest AUC",
    "roc_auc_ovo_weighted": "weighted one-vs-one AUC",
    "f1": "F1 score",
    "jaccard": "Jaccard index",
    "matthews_corrcoef": "Matthews correlation",
    "r2": "R²",
    "d2_absolute_error_score": "D² of the absolute error",
    "d2_brier_score": "D² of the Brier score",
    "d2_log_loss_score": "D² of the log loss",
    "neg_brier_score": "Brier score",
    "neg_max_error": "largest miss",
    "neg_mean_absolute_percentage_error": "average percentage miss",
    "neg_mean_poisson_deviance": "Poisson deviance",
}
_AVERAGINGS = ("macro", "micro", "weighted", "samples")  # over the classes, as in "f1_macro"
_PERCENTAGE_SCORERS = ("accuracy", "balanced_accuracy", "top_k_accuracy", "neg_mean_absolute_percentage_error")
_AFTER_AN = ("a", "e", "i", "u", "A", "F1", "R²")


@dataclass(frozen=True)
class Yardstick:
    """A measure of a model, as a reader is told it. Its methods take values as a diagnosis holds them."""

    name: str
    reading: Callable[[float], float] = float  # converts a value to the reader's units
    wording: str = ""  # of a claim, with places for the {target} and the {number}; by default it names the measure
    is_percentage: bool = False
    higher_is_better: bool = False  # of the reading
    perfect: float = 0.0  # the best reading; NaN if that is not known

    def format(self, value: float) -> str:
        return self.format_apart(value)[0]

    def format_apart(self, *values: float) -> list[str]:
        """Format values with the few digits that tell them from each other, and from a perfect one."""
        readings = [self.reading(value) for value in values]
        compared = {*readings, self.perfect}
        digits = READABLE_DIGITS
        while digits < MAX_DIGITS and len({self._format(reading, digits) for reading in compared}) < len(compared):
            digits += 1
        return [self._format(reading, digits) for reading in readings]

    def _format(self, reading: float, digits: int) -> str:
        if not self.is_percentage:
            return format_readable(reading, digits)
        return format_readable(100 * reading, digits if reading >= 0.1 else digits - 1) + "%"

    def claim(self, value: float, target: str = "") -> str:
        """Say what a model with this value does, as a predicate: 'typically misses "price" by 1,230'."""
        article = "an" if self.name.startswith(_AFTER_AN) else "a"
        if not self.wording:
            return f"has {article} {self.name} of {self.format(value)}"
        return self.wording.format(target=f" {target}" if target else "", number=self.format(value))

    def repeated_claim(self, value: float) -> str:
        """Say the same of a second model, without naming the measure again."""
        return self.claim(value) if self.wording else f"gets {self.format(value)}"

    @property
    def direction(self) -> str:
        """Which way is better, in words. Empty where a claim leaves no doubt."""
        if self.wording:
            return ""
        return "higher is better" if self.higher_is_better else "lower is better"

    def shortfall(self, value: float) -> float:
        """Return how far a value reads from a perfect one. NaN if that is not known."""
        return abs(self.reading(value) - self.perfect)


ERROR_RATE = Yardstick("error rate", wording="is wrong {number} of the time", is_percentage=True)
_IN_TARGET_UNITS: dict[type[Loss], Yardstick] = {
    Squared: Yardstick("typical miss", Squared.typical_miss, "typically misses{target} by {number}"),
    Absolute: Yardstick("average miss", Absolute.typical_miss, "misses{target} by {number} on average"),
    SquaredLog: Yardstick(
        "typical miss factor", SquaredLog.typical_factor, "typically misses{target} by a factor of {number}", perfect=1
    ),
}


def plain_yardstick(loss: type[Loss]) -> Yardstick:
    """Return the loss in its own units, in which bias and variance are measured."""
    return ERROR_RATE if loss.is_error_rate else Yardstick(loss.title)


def loss_yardstick(loss: type[Loss]) -> Yardstick:
    """Return the loss in the target's units, if it has such."""
    return _IN_TARGET_UNITS.get(loss) or plain_yardstick(loss)


def changes_units(loss: type[Loss]) -> bool:
    """Tell whether the reader is told another number than the loss itself, such as its square root."""
    return loss in (Squared, SquaredLog)


def scorer_title(name: str) -> str:
    """Name a scorer for a reader. A negated loss goes by the loss's name, so its sign must be turned."""
    stem, _, averaging = name.rpartition("_")
    if name not in _SCORER_TITLES and stem and averaging in _AVERAGINGS:
        return f"{averaging} {scorer_title(stem)}"
    return _SCORER_TITLES.get(name) or name.removeprefix(NEGATED).replace("_", " ")


def scorer_yardstick(name: str, perfect: float = math.nan, positive: str = "") -> Yardstick:
    """Return a scorer's yardstick. `perfect` is its best value, and `positive` a class that its name is to include."""
    title = scorer_title(name) + (f" for {format_value(positive)}" if positive else "")
    is_percentage = name in _PERCENTAGE_SCORERS
    if name.startswith(NEGATED):
        return Yardstick(title, lambda score: -score, is_percentage=is_percentage)
    return Yardstick(title, is_percentage=is_percentage, higher_is_better=True, perfect=perfect)


def deciding_yardstick(diagnosis: Diagnosis) -> Yardstick:
    """Return the yardstick of what ranks the models and chooses the remedies: the scorer, or else the loss."""
    if score := diagnosis.score:
        return scorer_yardstick(score.name, score.perfect)
    return loss_yardstick(diagnosis.loss)


def deciding_value(diagnosis: Diagnosis) -> float:
    """Return the model's value under `deciding_yardstick`."""
    return diagnosis.score.value if diagnosis.score else diagnosis.error

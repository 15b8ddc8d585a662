"""Whether the deciding scorer would gain if a classifier drew the line between the classes elsewhere.

A caller's scorer may be any function, so it is not known by its name. It is tried on made-up predictions.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from bvdesk.core.samples import Array, class_code
from bvdesk.diagnosis.rounds.metrics import Scoring
from bvdesk.diagnosis.table import Table
from bvdesk.engine.study.options import Options
from bvdesk.learners import Fit, Learner
from bvdesk.tables.frame import Fold

MIN_IMBALANCE = 1.5  # the commonest class's rows over the rarest's, from which balancing is worth a trial
STRENGTHS = {1.0: "balancing the classes", 0.5: "balancing the classes halfway"}
# The probabilities that made-up predictions give to the class that they name
USUAL, HESITANT, SURE = 0.9, 0.6, 0.99


@dataclass(frozen=True)
class Stakes:
    """What a scorer of labels takes off a perfect score for one mistake between the rarest and the commonest class."""

    miss: float  # a row of the rarest class is taken for the commonest
    false_alarm: float  # the other way round
    rarest: int  # the index of that class
    imbalance: float  # the commonest class's rows over the rarest's

    @property
    def is_one_sided(self) -> bool:
        """Whether one mistake is free, as in recall or precision alone, so that the best threshold is a useless extreme."""
        return min(self.miss, self.false_alarm) <= 0

    @property
    def are_equal(self) -> bool:
        """Whether the likeliest class is the best prediction, as under accuracy."""
        return math.isclose(self.miss, self.false_alarm, rel_tol=1e-7)

    @property
    def favours_balancing(self) -> bool:
        return self.imbalance >= MIN_IMBALANCE and self.miss > 0 and not self.are_equal

    @property
    def break_even(self) -> float:
        """The probability of the rarest class from which it pays to predict it, if the costs of mistakes add up."""
        return self.false_alarm / (self.false_alarm + self.miss)

    def with_caveat(self, name: str) -> str:
        """Add to the name of a remedy that favours the rarest class what it costs, if the scorer does not count that."""
        return f"{name} (at the price of more false alarms)" if self.is_one_sided else name


def find_stakes(learner: Learner, table: Table, options: Options) -> Stakes | None:
    """Try the deciding scorer on single mistakes. None unless there is one, and it looks only at predicted labels."""
    scoring = Scoring.of(table, [learner], options)
    deciding = scoring.deciding
    if not (table.frame.classes and deciding):
        return None
    scoring = replace(scoring, scorers={deciding: scoring.scorers[deciding]})
    unweighted = table.with_frame(replace(table.frame, weights=None))
    labels = table.frame.target.astype(int)
    class_sizes = np.bincount(labels, minlength=len(table.frame.classes))
    rarest, *_, commonest = class_sizes.argsort(kind="stable").tolist()
    rows = np.arange(len(labels))

    def score(mistakes: dict[int, int], sureness: float = SURE) -> float:
        fit = Fit(_made_up_predictions(labels, len(class_sizes), mistakes, sureness))
        return scoring.measure(unweighted, learner, fit, Fold(rows, rows), must_work=False).by_scorer[deciding]

    perfect = score({})
    after_miss = score({rarest: commonest})
    after_false_alarm = score({commonest: rarest})
    both = {rarest: commonest, commonest: rarest}
    ignores_probabilities = score(both, SURE) == score(both, HESITANT)
    if not (ignores_probabilities and math.isfinite(perfect + after_miss + after_false_alarm)):
        return None
    imbalance = float(class_sizes[commonest] / max(class_sizes[rarest], 1))
    return Stakes(perfect - after_miss, perfect - after_false_alarm, rarest, imbalance)


def _made_up_predictions(labels: Array, n_classes: int, mistakes: dict[int, int], sureness: float) -> Array:
    """Code predictions that are right, but for the first row of each class that `mistakes` maps to another."""
    predicted = labels.copy()
    for true_class, wrong_class in mistakes.items():
        predicted[np.argmax(labels == true_class)] = wrong_class
    highest = np.where(predicted == labels, USUAL, sureness)[:, None]
    return class_code(np.where(predicted[:, None] == np.arange(n_classes), highest, (1 - highest) / (n_classes - 1)))

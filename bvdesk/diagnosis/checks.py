"""What a diagnosis noticed about the data themselves."""

import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.tables.decisions import Decided
from bvdesk.tables.frame import Frame
from bvdesk.tables.wording import sentences

FEW_ROWS, MOST_OF_THE_ERROR = 0.01, 0.5
LISTED = 5


class Code(StrEnum):
    TIME_ORDER = "time-order"
    REPEATED_SUBJECTS = "repeated-subjects"
    COPIES = "copies"
    LEAK = "leak"
    DOMINANT_ROWS = "dominant-rows"
    LEFT_OUT = "left-out"


_CODES = {
    Decided.LEAK: Code.LEAK,
    Decided.TIME_ORDER: Code.TIME_ORDER,
    Decided.ROW_ORDER: Code.TIME_ORDER,
    Decided.SUBJECTS: Code.REPEATED_SUBJECTS,
    Decided.COPIES: Code.COPIES,
    Decided.LEFT_OUT: Code.LEFT_OUT,
    Decided.LEFT_OUT_OF_REFERENCES: Code.LEFT_OUT,
}


@dataclass(frozen=True)
class Check:
    code: Code
    column: str  # empty if it is about no column
    text: str


def checks_of(frame: Frame) -> list[Check]:
    about_the_data = (decision for decision in frame.decisions if decision.kind in _CODES)
    return [Check(_CODES[each.kind], each.column, sentences([each])[0]) for each in about_the_data]


def dominant_rows(frame: Frame, loss_by_row: Array) -> list[Check]:
    """Among classes, the few rows that a good model gets wrong always hold its error, which says nothing."""
    known = np.flatnonzero(~np.isnan(loss_by_row))
    if frame.classes or not len(known):
        return []
    losses, few = loss_by_row[known], math.ceil(FEW_ROWS * len(known))
    worst = known[np.argpartition(losses, -few)[-few:]]
    worst = worst[np.argsort(-loss_by_row[worst])]
    is_exact = losses.mean() <= 1e-12 * frame.target.var()
    if is_exact or (shares := loss_by_row[worst].cumsum() / losses.sum())[-1] <= MOST_OF_THE_ERROR:
        return []
    count = int(np.searchsorted(shares, max(MOST_OF_THE_ERROR, 0.9 * shares[-1]))) + 1  # the rest add little
    rows = ", ".join(map(str, frame.lines[worst[: min(count, LISTED)]])) + ", …" * (count > LISTED)
    subject = f"{count} rows ({rows}) hold" if count > 1 else f"Row {rows} holds"
    text = f"{subject} {shares[count - 1]:.0%} of the error, so every figure here is uncertain. Check for slips or outliers."
    return [Check(Code.DOMINANT_ROWS, "", text)]

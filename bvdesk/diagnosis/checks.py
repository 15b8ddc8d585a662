"""What a diagnosis noticed about the data themselves."""

import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.tables.decisions import DecisionKind, describe_decisions
from bvdesk.tables.frame import Frame

FEW_ROWS = 0.01  # the share of the rows that is suspicious...
DOMINANT_SHARE = 0.5  # ...if it holds more than this share of the error
NAMED_SHARE = 0.9  # of what those rows hold: the rest add little, and are not named
MAX_LISTED_ROWS = 5
EXACT = 1e-12  # of the target's variance: a smaller error is only rounding
_DOMINANT_ROWS_ADVICE = "so every figure here is uncertain. Check for slips or outliers."


class CheckCode(StrEnum):
    """The kinds of thing that can be noticed."""

    TIME_ORDER = "time-order"
    REPEATED_SUBJECTS = "repeated-subjects"
    IGNORED_GROUPS = "ignored-groups"
    COPIES = "copies"
    LEAK = "leak"
    DOMINANT_ROWS = "dominant-rows"
    LEFT_OUT = "left-out"


_CODES = {
    DecisionKind.LEAK: CheckCode.LEAK,
    DecisionKind.TIME_ORDER: CheckCode.TIME_ORDER,
    DecisionKind.ROW_ORDER: CheckCode.TIME_ORDER,
    DecisionKind.SUBJECTS: CheckCode.REPEATED_SUBJECTS,
    DecisionKind.RUNS: CheckCode.REPEATED_SUBJECTS,
    DecisionKind.CLUSTERS: CheckCode.REPEATED_SUBJECTS,
    DecisionKind.IGNORED_GROUPS: CheckCode.IGNORED_GROUPS,
    DecisionKind.COPIES: CheckCode.COPIES,
    DecisionKind.LEFT_OUT: CheckCode.LEFT_OUT,
    DecisionKind.LEFT_OUT_OF_REFERENCES: CheckCode.LEFT_OUT,
}


@dataclass(frozen=True)
class Check:
    """One thing that was noticed about the data."""

    code: CheckCode
    column: str  # empty if it is about no column
    text: str


# What a diagnosis without its rows says. A row's number and its share would give its error away.
UNNAMED_DOMINANT_ROWS = Check(
    CheckCode.DOMINANT_ROWS, "", f"A few rows hold most of the error, {_DOMINANT_ROWS_ADVICE}"
)


def checks_of(frame: Frame) -> list[Check]:
    """List what the reader of the table noticed, such as a time order or a leak."""
    about_the_data = (decision for decision in frame.decisions if decision.kind in _CODES)
    return [
        Check(_CODES[decision.kind], decision.column, describe_decisions([decision])[0]) for decision in about_the_data
    ]


def dominant_rows(frame: Frame, loss_by_row: Array) -> list[Check]:
    """Check whether a few rows hold most of the error. Among classes they always do, so that says nothing."""
    scored = np.flatnonzero(~np.isnan(loss_by_row))
    if frame.classes or not len(scored):
        return []
    losses = loss_by_row[scored]
    if losses.mean() <= EXACT * frame.target.var():
        return []
    n_worst = math.ceil(FEW_ROWS * len(scored))
    worst = scored[np.argpartition(losses, -n_worst)[-n_worst:]]
    worst = worst[np.argsort(-loss_by_row[worst])]
    shares = loss_by_row[worst].cumsum() / losses.sum()
    if shares[-1] <= DOMINANT_SHARE:
        return []
    count = int(np.searchsorted(shares, max(DOMINANT_SHARE, NAMED_SHARE * shares[-1]))) + 1
    return [Check(CheckCode.DOMINANT_ROWS, "", _dominant_rows_text(frame.lines[worst[:count]], shares[count - 1]))]


def _dominant_rows_text(row_numbers: Array, share: float) -> str:
    listed = ", ".join(map(str, row_numbers[:MAX_LISTED_ROWS]))
    if len(row_numbers) > MAX_LISTED_ROWS:
        listed += ", …"
    subject = f"{len(row_numbers)} rows ({listed}) hold" if len(row_numbers) > 1 else f"Row {listed} holds"
    return f"{subject} {share:.0%} of the error, {_DOMINANT_ROWS_ADVICE}"

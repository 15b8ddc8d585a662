"""Which rows a way of holding out asks about, in words that tell it from the diagnosis' other ways."""

from typing import NamedTuple

from bvdesk.core.formatting import format_value
from bvdesk.diagnosis.finding import Diagnosis
from bvdesk.diagnosis.records import OtherSplitError
from bvdesk.tables.decisions import DecisionKind
from bvdesk.tables.frame import Frame, SplitKind


class _GroupWords(NamedTuple):
    """The rows that are asked about if groups are kept apart, and if they are not."""

    new: str
    known: str


# For groups that no column names, by what was noticed
_UNNAMED_GROUPS = {
    DecisionKind.RUNS: _GroupWords("a new stretch of consecutive rows", "new rows amid known ones"),
    DecisionKind.CLUSTERS: _GroupWords("rows unlike any known one", "new rows much like known ones"),
    DecisionKind.COPIES: _GroupWords("new rows", "rows that may repeat known ones"),
}
# The other ways, where the diagnosis' own one keeps both the groups and the times apart
_BESIDE_GROUPS_AND_TIME = {
    SplitKind.TIME: "later rows of known groups",
    SplitKind.GROUPS: "new groups in the same period",
    SplitKind.RANDOM: "known groups in the same period",
}


def held_out_rows_text(diagnosis: Diagnosis, other: OtherSplitError | None = None) -> str:
    """Describe the rows whose error a way of holding out measures, such as "later rows". By default it is the own way."""
    frame = diagnosis.table.frame
    if diagnosis.split is SplitKind.TIME and frame.group_column:
        return _BESIDE_GROUPS_AND_TIME[other.name] if other else f"later rows of new {_groups(frame.group_column)}"
    own = (diagnosis.split, frame.split_column)
    kind, column = (other.name, other.column) if other else own
    if kind is SplitKind.GROUPS:
        return _group_words(frame, column).new
    if kind is SplitKind.TIME:
        return "later rows"
    if kind is SplitKind.GIVEN:
        return "the rows that you held out"
    # A random split is told by what the other ways keep apart.
    columns = dict(reversed([own, *((each.name, each.column) for each in diagnosis.other_splits)]))
    if SplitKind.GROUPS in columns:
        return _group_words(frame, columns[SplitKind.GROUPS]).known
    return "new rows from the same period" if SplitKind.TIME in columns else "new rows"


def _group_words(frame: Frame, column: str) -> _GroupWords:
    noticed = {decision.kind for decision in frame.decisions}
    unnamed = (words for kind, words in _UNNAMED_GROUPS.items() if kind in noticed and not column)
    return next(unnamed, _GroupWords(f"rows of new {_groups(column)}", f"new rows of known {_groups(column)}"))


def _groups(column: str) -> str:
    """Name the groups by their column, unless its name would only repeat the word."""
    return "groups" if column.casefold() in ("", "group", "groups") else f"{format_value(column)} groups"

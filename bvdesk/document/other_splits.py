"""The other ways to hold rows out that a diagnosis found to matter, as settings of its table."""

from dataclasses import dataclass

from bvdesk.diagnosis.finding import Diagnosis
from bvdesk.diagnosis.records import OtherSplitError
from bvdesk.tables.frame import SplitKind


@dataclass(frozen=True)
class SplitChoice:
    """The options `group` and `time` that make one way of holding rows out the table's own."""

    group: str = ""
    time: str = ""

    @property
    def title(self) -> str:
        """What completes "Split …"."""
        column = self.group or self.time
        return f"by {column}" if column else "at random"


def split_choices(diagnosis: Diagnosis) -> list[SplitChoice]:
    """List the other splits that reading the table's file again can give. A table from Python has no file."""
    if diagnosis.table.file is None:
        return []
    frame = diagnosis.table.frame
    columns = {*frame.names, *(decision.column for decision in frame.decisions if decision.column)}
    choices = (_choice_for(other, columns) for other in diagnosis.other_splits)
    return list(dict.fromkeys(filter(None, choices)))


def _choice_for(other: OtherSplitError, columns: set[str]) -> SplitChoice | None:
    """Return the options for a split. None for one that no single column gives, such as runs of rows or a date in parts."""
    if other.name is SplitKind.RANDOM:
        return SplitChoice()
    if other.column not in columns:
        return None
    return SplitChoice(time=other.column) if other.name is SplitKind.TIME else SplitChoice(group=other.column)

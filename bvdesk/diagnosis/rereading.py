"""A table holds its rows. These functions read them again once the file behind them has changed.

A table that came in someone else's document is not read again until the user agrees: its file here may be another, and private.
"""

from collections.abc import Iterable
from weakref import WeakKeyDictionary

from bvdesk.core.errors import InputError
from bvdesk.core.files import Stamp, stamp_of
from bvdesk.datasets import Dataset
from bvdesk.diagnosis.table import Table
from bvdesk.tables.frame import Frame

# Equal frames share an entry, so a file that was saved again unchanged is read only once more. If the first of them is
# collected, the entry goes with it, which costs one needless reading.
_read_from: WeakKeyDictionary[Frame, set[Stamp]] = WeakKeyDictionary()


def note_reading(table: Table, stamp: Stamp | None) -> None:
    """Say that the table's rows are those of its file as it was at `stamp`, which was taken before the reading."""
    if stamp:
        _read_from.setdefault(table.frame, set()).add(stamp)


def as_own(table: Table) -> Table:
    """The table, once the user has agreed that its file may be read."""
    return table.changed("is_received", False)


def read_afresh(table: Table) -> Table:
    stamp = stamp_of(table.file)
    fresh = as_own(table).changed("contents", None).loaded()
    note_reading(fresh, stamp)
    return fresh


def outdated(datasets: Iterable[Dataset]) -> list[Table]:
    """The user's own tables whose files may hold other rows by now. One whose file is gone keeps the rows that it has."""
    own = (table for table in _tables_among(datasets) if not table.is_received)
    return [table for table in own if (stamp := stamp_of(table.file)) and stamp not in _read_from.get(table.frame, ())]


def awaiting_consent(datasets: Iterable[Dataset]) -> list[Table]:
    """The received tables whose files have a namesake here."""
    return [table for table in _tables_among(datasets) if table.is_received and stamp_of(table.file)]


def reread(datasets: Iterable[Dataset], agreed: Iterable[Table] = ()) -> dict[Dataset, Dataset]:
    """Each table that is outdated, or that the user `agreed` to have read, with the one to take its place."""
    return {table: read_afresh(table) for table in [*outdated(datasets), *agreed]}


def check_has_rows(table: Table) -> None:
    """Raises InputError for a table that was saved without its rows, and has not been read since."""
    if table.has_rows:
        return
    if table.file is None:
        cause = "They were given in Python, so diagnose them there."
    elif stamp_of(table.file):
        cause = f"{table.file} was not read."
    else:
        cause = f"There is no {table.file} to read them from."
    raise InputError(f"This diagnosis cannot be run, since it was stored without its rows. {cause}")


def _tables_among(datasets: Iterable[Dataset]) -> list[Table]:
    return [dataset for dataset in dict.fromkeys(datasets) if isinstance(dataset, Table)]

"""A table holds its rows. These functions read them again once the file behind them has changed."""

from collections.abc import Iterable
from weakref import WeakKeyDictionary

from bvdesk.core.files import Stamp, stamp_of
from bvdesk.data import Dataset
from bvdesk.data.tables.dataset import Table
from bvdesk.data.tables.frame import Frame

# Equal frames share an entry, so a file that was saved again unchanged is read only once more. If the first of them is
# collected, the entry goes with it, which costs one needless reading.
_read_from: WeakKeyDictionary[Frame, set[Stamp]] = WeakKeyDictionary()


def note_reading(table: Table, stamp: Stamp | None) -> None:
    """Say that the table's rows are those of its file as it was at `stamp`, which was taken before the reading."""
    if stamp:
        _read_from.setdefault(table.frame, set()).add(stamp)


def read_afresh(table: Table) -> Table:
    stamp = stamp_of(table.file)
    fresh = table.changed("contents", None).loaded()
    note_reading(fresh, stamp)
    return fresh


def outdated(datasets: Iterable[Dataset]) -> list[Table]:
    """The tables whose files may hold other rows by now. One whose file is gone keeps the rows that it has."""
    tables = [dataset for dataset in dict.fromkeys(datasets) if isinstance(dataset, Table)]
    return [
        table for table in tables if (stamp := stamp_of(table.file)) and stamp not in _read_from.get(table.frame, ())
    ]


def reread(datasets: Iterable[Dataset]) -> dict[Dataset, Dataset]:
    """Each outdated table, with the one to take its place."""
    return {table: read_afresh(table) for table in outdated(datasets)}

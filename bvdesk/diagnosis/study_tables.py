"""The tables of a study, and reading them again once the file behind one has changed.

A table that came in someone else's document is not read again until the user agrees: its file here may be another, and private.
"""

from collections.abc import Iterable

from bvdesk.core.files import stamp_of
from bvdesk.datasets import Dataset
from bvdesk.diagnosis.table import Table
from bvdesk.engine.study.study import Study


def tables_of(study: Study) -> list[Table]:
    """List the study's datasets that are tables, one for each series."""
    return [dataset for dataset in study.datasets if isinstance(dataset, Table)]


def with_trusted_tables(study: Study, tables: Iterable[Table]) -> Study:
    """Copy the study, with these of its tables as the user's own, whose files are read unasked."""
    return study.with_datasets({table: table.without_provenance() for table in tables if table.is_received})


def with_current_rows(study: Study) -> Study:
    """Copy the study, with the rows that the files of the user's own tables hold now."""
    fresh = reread(study.datasets)
    return study.with_datasets(fresh).checked() if fresh else study


def read_afresh(table: Table) -> Table:
    return table.changed("contents", None).loaded()


def outdated_tables(datasets: Iterable[Dataset]) -> list[Table]:
    """The user's own tables whose files may hold other rows by now."""
    return [table for table in _tables_among(datasets) if not table.is_received and table.is_outdated]


def awaiting_consent(datasets: Iterable[Dataset]) -> list[Table]:
    """List the received tables for which a file of the same name is here."""
    return [table for table in _tables_among(datasets) if table.is_received and stamp_of(table.file)]


def reread(datasets: Iterable[Dataset], agreed: Iterable[Table] = ()) -> dict[Dataset, Dataset]:
    """Read the tables that are outdated, or that the user `agreed` to have read. Returns the new table for each old one."""
    return {table: read_afresh(table) for table in [*outdated_tables(datasets), *agreed]}


def _tables_among(datasets: Iterable[Dataset]) -> list[Table]:
    return [dataset for dataset in dict.fromkeys(datasets) if isinstance(dataset, Table)]

"""The parts of a result, as a notebook shows them. Each class here is, for a program, the plain one that it derives from.

A script uses them too, so what writes HTML is imported only when a notebook asks for it.
"""

from dataclasses import fields

from bvdesk.core.samples import Array
from bvdesk.diagnosis import finding
from bvdesk.diagnosis.records import Remedy
from bvdesk.diagnosis.verdict import verdict_on

MAX_ROWS = 200  # that a table shows


class Table(dict[str, Array]):
    """Columns of equal length, by name."""

    def _repr_html_(self) -> str:
        from bvdesk.export import markup
        from bvdesk.export.readable_tables import ReadableTable, setting_names, with_keys

        n_rows = max(map(len, self.values()), default=0)
        shown = {name: column[:MAX_ROWS] for name, column in self.items()}
        note = f"The first {MAX_ROWS} of {n_rows:,} rows." if n_rows > MAX_ROWS else ""
        settings = setting_names(self) if "series" in self else ()
        return markup.fragment(markup.table(ReadableTable(with_keys(shown, settings), note=note)))


class Remedies(tuple[Remedy, ...]):
    """The remedies that were tried, best first."""

    diagnosis: finding.Diagnosis

    def __reduce__(self) -> tuple[type, tuple[tuple[Remedy, ...]]]:
        """Copy and pickle as a plain tuple, since the diagnosis holds the table's rows."""
        return tuple, (tuple(self),)

    def _repr_html_(self) -> str:
        from bvdesk.export import markup, report_tables

        if not self:
            return markup.fragment(markup.element("p", "No remedy was tried."))
        return markup.fragment(markup.table(report_tables.remedies(self.diagnosis)))


class Diagnosis(finding.Diagnosis):
    """The finding on one model. `bvdesk.diagnosis.finding.Diagnosis` lists its attributes."""

    @classmethod
    def of(cls, diagnosis: finding.Diagnosis) -> "Diagnosis":
        return cls(**{field.name: getattr(diagnosis, field.name) for field in fields(diagnosis)})

    @property
    def remedies(self) -> Remedies:
        """The remedies that were tried, best first."""
        remedies = Remedies(super().remedies)
        remedies.diagnosis = self
        return remedies

    def _repr_html_(self) -> str:
        from bvdesk.export import markup, report_tables
        from bvdesk.export.web_pages import verdict_html

        return markup.fragment(verdict_html(verdict_on(self)), markup.table(report_tables.figures(self)))

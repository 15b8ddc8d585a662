"""Charts that are shown together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise

from bvdesk.charts.chart import Chart

Grid = tuple[tuple[str, ...], ...]
MAX_TITLE_LENGTH = 40  # characters, of a page's title that names all its charts


@dataclass(frozen=True, eq=False)
class Sheet:
    """Charts by name, in the order of their importance. The layout arranges them, unless they form a table.

    In a table, the titles of the first row head the columns.
    """

    grid: Grid  # a table's names, row by row; empty for any other sheet
    charts: Mapping[str, Chart]
    title: str = ""  # names it among the other pages of a layout
    panel_titles: Mapping[str, str] = field(default_factory=dict)  # by name. They have no numbers, and give no answer

    @classmethod
    def of(cls, charts: Mapping[str, Chart], title: str = "", panel_titles: Mapping[str, str] | None = None) -> "Sheet":
        """Make a sheet that the layout arranges."""
        return cls((), charts, title, panel_titles or {})

    @classmethod
    def table(cls, rows: Sequence[Mapping[str, Chart]], title: str = "") -> "Sheet":
        """Make a sheet whose charts keep their places, from rows of equal length."""
        charts = {name: chart for row in rows for name, chart in row.items()}
        return cls(tuple(tuple(row) for row in rows), charts, title)

    @property
    def n_columns(self) -> int:
        """The number of a table's columns; 0 for any other sheet."""
        return len(self.grid[0]) if self.grid else 0

    def only(self, names: Sequence[str]) -> "Sheet":
        """Keep some of the charts. Of a table, they must be whole rows or one chart, and keep their columns' titles."""
        charts = {name: self.charts[name] for name in names}
        if not self.n_columns:
            return replace(self, charts=charts)
        headers = {name: header for row in self.grid[1:] for name, header in zip(row, self.grid[0], strict=True)}
        first_row = [self.charts[headers[name]] for name in names[: self.n_columns] if name in headers]
        charts = dict(zip(names, with_column_titles(list(charts.values()), first_row), strict=True))
        return replace(self, grid=tuple(row for row in self.grid if charts.keys() >= set(row)), charts=charts)

    def split(self, lengths: Sequence[int]) -> list["Sheet"]:
        """Divide the charts among pages that have so many, and name each page after what it holds."""
        if len(lengths) == 1:
            return [self]
        names = list(self.charts)
        pages = []
        for start, end in pairwise(accumulate(lengths, initial=0)):
            pages.append(replace(self.only(names[start:end]), title=self._title_of(names[start:end])))
        return pages

    def _title_of(self, names: Sequence[str]) -> str:
        titles = list(dict.fromkeys(self.panel_titles[name] for name in names if name in self.panel_titles))
        in_full = " · ".join(titles)
        if len(titles) > 1 and len(in_full) > MAX_TITLE_LENGTH:
            return f"{titles[0]} · {len(titles) - 1} more"
        return in_full


def with_column_titles(charts: Sequence[Chart], first_row: Sequence[Chart]) -> list[Chart]:
    """Give the first charts the titles of a table's first row. Their own titles join their subjects."""
    retitled = [
        replace(chart, title=header.title, subject=", ".join(filter(None, [chart.title, chart.subject])))
        for chart, header in zip(charts, first_row, strict=False)
    ]
    return [*retitled, *charts[len(retitled) :]]


def charts_of(sheets: Sequence[Sheet]) -> dict[str, Chart]:
    """Gather the charts of several sheets, by name."""
    return {name: chart for sheet in sheets for name, chart in sheet.charts.items()}

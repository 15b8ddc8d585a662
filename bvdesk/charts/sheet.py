"""Charts that are shown together."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from bvdesk.charts.chart import Chart

Grid = tuple[tuple[str, ...], ...]


@dataclass(frozen=True, eq=False)
class Sheet:
    """Charts on a grid. A name that is repeated spans its cells."""

    grid: Grid  # the charts' names, row by row
    charts: Mapping[str, Chart]
    widths: tuple[float, ...] = ()  # of the columns, relative; equal if left out
    title: str = ""  # names it among the other pages of a layout

    @classmethod
    def of(cls, charts: Mapping[str, Chart], title: str = "") -> "Sheet":
        """Make a sheet that the layout arranges. The charts are in the order of their importance."""
        return cls((tuple(charts),), charts, title=title)

    @classmethod
    def in_a_row(cls, charts: Mapping[str, Chart]) -> "Sheet":
        return cls((tuple(charts),), charts)

    def cell(self, name: str) -> tuple[int, int, int, int]:
        """Return a chart's first row and column, and the numbers of rows and columns that it spans."""
        rows, columns = np.nonzero(np.array(self.grid) == name)
        return int(rows[0]), int(columns[0]), int(rows[-1] - rows[0] + 1), int(columns[-1] - columns[0] + 1)

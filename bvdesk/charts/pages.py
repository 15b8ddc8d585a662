"""The figures that can be made of a result, by name."""

from dataclasses import dataclass, field, replace

from bvdesk.charts.arrangements import LAYOUT_TITLES, layout_sheet
from bvdesk.charts.builders.error_curves import error_curves
from bvdesk.charts.builders.geometries import builder_for, inspector_chart, named_fit_charts, overview_sheet
from bvdesk.charts.catalogue import side_charts
from bvdesk.charts.chart import Chart
from bvdesk.charts.focus import Focus
from bvdesk.charts.registry import panels_named
from bvdesk.charts.sheet import Sheet

# The widths of pages, in inches.
NARROW_PAGE = 5.0  # for one column of charts
DEFAULT_PAGE = 7.0
MEDIUM_PAGE = 7.5
WIDE_PAGE = 8.0


@dataclass(frozen=True)
class Heading:
    """Plain text that is printed above a page's charts."""

    title: str = ""
    paragraphs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Page:
    """One figure: sheets of charts, one above the other."""

    title: str
    sheets: tuple[Sheet, ...]
    width: float = DEFAULT_PAGE  # the inches that suit it
    heading: Heading = field(default_factory=Heading)

    @property
    def shows_rows(self) -> bool:
        """Whether it shows single rows of a user's table."""
        return any(chart.shows_rows for sheet in self.sheets for chart in sheet.charts.values())


def single_chart_page(title: str, chart: Chart) -> Page:
    return Page(title, (Sheet.in_a_row({"only": chart}),), NARROW_PAGE)


def result_pages(focus: Focus, maps: Sheet | None = None) -> dict[str, Page]:
    """Build the page of each layout, of the overview's parts, and of each panel in them, by name.

    `maps` stands in for the overview's lower sheet, where the screen has zoomed that.
    """
    curves = error_curves(focus)
    inspector = inspector_chart(focus)
    sides = side_charts(focus)
    # Beside the maps, the cursor says which value they show.
    curves_with_cursor = replace(curves, layers=curves.layers + curves.pointers)
    upper = Sheet(
        (("curves", "side"),), {"curves": curves_with_cursor, "side": sides.get("choices", inspector)}, (1.15, 1)
    )

    maps = maps or overview_sheet(focus)
    table_fits = named_fit_charts(focus) if focus.table else {}
    lower = (Sheet.in_a_row(table_fits), maps) if table_fits else (maps,)
    has_maps = any(chart.zoomable for chart in maps.charts.values())

    layouts = _layout_pages(focus)
    panels = {}
    for page in layouts.values():
        for name, chart in page.sheets[0].charts.items():
            if panels_named(name) and name not in ("curves", "point") and name not in maps.charts:
                panels[name] = chart
    panels |= {**sides, **table_fits, **maps.charts}
    return {
        "curves": single_chart_page("Error curves", curves),
        **layouts,
        "maps": Page("All maps" if has_maps else "All panels", lower),
        "all": Page("Everything, as one sheet", (upper, *lower), WIDE_PAGE),
        "overview": Page("The upper row", (upper,), WIDE_PAGE),
        "point": single_chart_page(builder_for(focus).INSPECTOR_TITLE, inspector),
        **{name: single_chart_page(chart.title, chart) for name, chart in panels.items()},
    }


def _layout_pages(focus: Focus) -> dict[str, Page]:
    """Build a page for each layout that the result allows, whichever is in view."""
    pages: dict[str, Page] = {}
    for layout, title in LAYOUT_TITLES.items():
        if sheet := layout_sheet(focus.with_view(replace(focus.view, layout=layout))):
            pages[layout] = Page(title, (sheet,), WIDE_PAGE)
    return pages

"""The figures that can be made of a result, by name."""

from dataclasses import dataclass, field, replace

from bvdesk.charts.builders.curves import curves
from bvdesk.charts.chart import Chart, Sheet
from bvdesk.charts.layouts import LAYOUT_TITLES, layout_sheet
from bvdesk.charts.panels import fits, inspector, inspector_name, panels, side_charts
from bvdesk.charts.view import Focus
from bvdesk.diagnosis.records import all_rows_of
from bvdesk.engine.study.panel_names import PANELS


@dataclass(frozen=True)
class Heading:
    """Plain text that is printed above a page's charts."""

    title: str = ""
    paragraphs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Page:
    title: str
    sheets: tuple[Sheet, ...]
    width: float = 7.0  # inches that suit it
    heading: Heading = field(default_factory=Heading)

    @property
    def shows_rows(self) -> bool:
        return any(chart.shows_rows for sheet in self.sheets for chart in sheet.charts.values())


def alone(title: str, chart: Chart) -> Page:
    return Page(title, (Sheet((("only",),), {"only": chart}),), 5.0)


def pages(focus: Focus, maps: Sheet | None = None) -> dict[str, Page]:
    """`maps` stands in for the result's own, where the screen has zoomed them."""
    errors, point, maps = curves(focus), inspector(focus), maps or panels(focus)
    # Beside the maps, the cursor and the ring say which value and which point the others show.
    marked = replace(errors, layers=errors.layers + errors.pointers)
    sides = side_charts(focus)
    top = Sheet((("curves", "side"),), {"curves": marked, "side": sides.get("choices", point)}, (1.15, 1))
    of_table = fits(focus) if all_rows_of(focus.step) else {}
    lower = (Sheet((tuple(of_table),), of_table), maps) if of_table else (maps,)
    layouts = _layouts(focus)
    singles = {name: chart for page in layouts.values() for name, chart in page.sheets[0].charts.items()}
    singles = {name: chart for name, chart in singles.items() if name in PANELS and name not in maps.charts}
    singles.pop("curves", None)
    return {
        "curves": alone("Error curves", errors),
        **layouts,
        "maps": Page("All maps" if any(chart.zoomable for chart in maps.charts.values()) else "All panels", lower),
        "all": Page("Everything, as one sheet", (top, *lower), 8.0),
        "overview": Page("The upper row", (top,), 8.0),
        "point": alone(inspector_name(focus), point),
        **{name: alone(chart.title, chart) for name, chart in {**singles, **sides, **of_table, **maps.charts}.items()},
    }


def _layouts(focus: Focus) -> dict[str, Page]:
    """Those that the result allows, whichever is in view."""
    found: dict[str, Page] = {}
    for layout, title in LAYOUT_TITLES.items():
        if sheet := layout_sheet(Focus(focus.result, replace(focus.view, layout=layout), focus.refit, focus.index)):
            found[layout] = Page(title, (sheet,), 8.0)
    return found

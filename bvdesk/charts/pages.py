"""The figures that can be made of a result, by name."""

from dataclasses import dataclass, replace

from bvdesk.charts.builders.choices import choices
from bvdesk.charts.builders.curves import curves
from bvdesk.charts.chart import Chart, Sheet
from bvdesk.charts.panels import inspector, inspector_name, panels
from bvdesk.charts.view import Focus


@dataclass(frozen=True)
class Page:
    title: str
    sheets: tuple[Sheet, ...]
    width: float = 7.0  # inches that suit it


def alone(title: str, chart: Chart) -> Page:
    return Page(title, (Sheet((("only",),), {"only": chart}),), 5.0)


def pages(focus: Focus, maps: Sheet | None = None) -> dict[str, Page]:
    """`maps` stands in for the result's own, where the screen has zoomed them."""
    errors, point, maps = curves(focus), inspector(focus), maps or panels(focus)
    # Beside the maps, the cursor and the ring say which value and which point the others show.
    marked = replace(errors, layers=errors.layers + errors.pointers)
    chosen = choices(focus)
    top = Sheet((("curves", "side"),), {"curves": marked, "side": chosen or point}, (1.15, 1))
    return {
        "curves": alone("Error curves", errors),
        "maps": Page("All maps" if any(chart.zoomable for chart in maps.charts.values()) else "All panels", (maps,)),
        "all": Page("Everything, as one sheet", (top, maps), 8.0),
        "overview": Page("The upper row", (top,), 8.0),
        "point": alone(inspector_name(focus), point),
        **({"choices": alone(chosen.title, chosen)} if chosen else {}),
        **{name: alone(chart.title, chart) for name, chart in maps.charts.items()},
    }

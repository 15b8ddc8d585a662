"""Choosing a figure of a result, and drawing it."""

import json
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from bvdesk.charts.catalogue import chosen_charts, offered_panels
from bvdesk.charts.chart import Chart, Labels, Line, Sheet
from bvdesk.charts.pages import Heading, Page, alone, pages
from bvdesk.charts.panels import panels
from bvdesk.charts.view import Focus, View
from bvdesk.charts.zoom import zoomed_sheet
from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.settings import unknown
from bvdesk.engine.results.result import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_PIXELS = 100_000_000
STYLES = {"paper": "For a paper", "slide": "A slide, 16:9"}
SLIDE_WIDTH = 40 / 3  # inches, as presentation programs have it
SLIDE_MAGNIFICATION = 2.6  # which takes the smallest type from 7 points to over 18
MAX_SLIDE_LABELS = 25  # inside a chart; a matrix has no room for a number in each of more cells
MAX_DETAILED_CHARTS = 3  # on a slide; among more, maps lose their axes, bars and legends
MAX_CHARTS_WITH_AXES = 6
CROWDED_PEN_SCALE = 0.55


@dataclass(frozen=True)
class Size:
    """In inches. What is left out suits the figure. A slide of another width is the same picture, scaled."""

    width: float | None = None
    height: float | None = None
    dpi: float | None = None
    style: str = "paper"

    def __post_init__(self) -> None:
        for name, low, high in (("width", 2, 60), ("height", 1, 60), ("dpi", 30, 2400)):
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                raise SettingError(name, f"must be from {low} to {high}{' inches' * (name != 'dpi')}, not {value}.")
        if self.style not in STYLES:
            raise SettingError("style", unknown("style", self.style, STYLES))
        if self.is_slide and self.height:
            raise SettingError("height", "cannot be chosen for a slide, which is 16:9.")

    @property
    def is_slide(self) -> bool:
        return self.style == "slide"

    @property
    def resolution(self) -> float:
        """A slide is 1920 pixels wide by default."""
        return self.dpi or (144 if self.is_slide else 300)

    def for_animation(self) -> "Size":
        return replace(self, dpi=self.dpi or (96 if self.is_slide else 128))


def origin_of(result: Result) -> str:
    """What an export carries, so that it can be traced and made again."""
    study = result.study_as_run.public()
    return json.dumps({"bvdesk": result.version, "replicates_done": result.replicates, "study": study})


def pages_in_view(result: Result, view: View) -> dict[str, Page]:
    """The figures of a result as a window with this view shows them, by name."""
    focus = Focus(result, view).refitted()
    return pages(focus, zoomed_sheet(panels(focus), view.zoom))


def page_of(
    result: Result, plot: str, series: int | None = None, value: float | None = None, view: View | None = None
) -> Page:
    """One figure. `series` counts from 1. It and the sweep's value default to those of `view`, or of the study's opening."""
    view = view_of(result, series, value, view)
    available = pages_in_view(result, view)
    if plot in available:
        return available[plot]
    offered = offered_panels(Focus(result, view))
    if plot not in offered:
        raise SettingError("plot", unknown("plot", plot, dict.fromkeys([*available, *offered])))
    chart = chosen_charts(Focus(result, replace(view, layout="chosen", panels=(plot,))).refitted())[plot]
    return alone(chart.title, chart)


def view_of(result: Result, series: int | None, value: float | None, view: View | None) -> View:
    if series is not None and not 1 <= series <= len(result.steps):
        raise SettingError("series", f"must be from 1 to {len(result.steps)}, not {series}.")
    view = _moved(result, view or View().opening(result), series, value)
    sweep = Focus(result, view).series.sweep
    if value is not None and not (sweep and value in sweep.values):
        raise SettingError(
            "value", f"must be one of the sweep's values, {list(sweep.values) if sweep else 'and there is none'}."
        )
    return view


def _moved(result: Result, view: View, series: int | None, value: float | None) -> View:
    """To another series or value. A second axis stays where it was."""
    if series is None and value is None:
        return view
    before = Focus(result, view)
    opening = result.study.opening.changed("against", before.against)
    asked = view.at_opening_of(replace(result.study, opening=opening), series or before.number + 1, value)
    return replace(view, series=asked.series, step=asked.step)


def figure_of(page: Page, size: Size) -> "Figure":
    from bvdesk.export.matplotlib_renderer import draw_figure  # late: matplotlib is slow to load

    if not size.is_slide:
        return draw_figure(page.sheets, page.heading, size.width or page.width, size.height)
    heading = page.heading if page.heading.title else Heading(page.title)
    sheets = [_simplify_for_slide(sheet) for sheet in page.sheets]
    width = SLIDE_WIDTH / SLIDE_MAGNIFICATION
    return draw_figure(sheets, heading, width, width * 9 / 16, magnification=(size.width or SLIDE_WIDTH) / width)


def _simplify_for_slide(sheet: Sheet) -> Sheet:
    """Leave out what large type has no room for. The more charts there are, the more they give up."""
    charts = {}
    for index, (name, chart) in enumerate(sheet.charts.items()):
        charts[name] = _simplify_chart(chart, n_charts=len(sheet.charts), is_first=index == 0)
    return replace(sheet, charts=charts)


def _simplify_chart(chart: Chart, n_charts: int, is_first: bool) -> Chart:
    layers = [
        layer for layer in chart.layers if not (isinstance(layer, Labels) and len(layer.labels) > MAX_SLIDE_LABELS)
    ]
    if chart.is_map:
        chart = replace(chart, x=replace(chart.x, label=""), y=replace(chart.y, label=""))
    if n_charts > MAX_DETAILED_CHARTS:
        layers = [
            replace(layer, pen=layer.pen.magnified(CROWDED_PEN_SCALE)) if isinstance(layer, Line) else layer
            for layer in layers
        ]
        if not is_first:
            chart = replace(chart, subject="")
        if chart.is_map:
            chart = replace(chart, bare=True, bar=None, legend=())
        if chart.y.label == "y":
            chart = replace(chart, y=replace(chart.y, label=""))
    if n_charts > MAX_CHARTS_WITH_AXES and chart.x.label:  # the columns of a comparison
        chart = replace(chart, bare=True, is_map=True, legend=(), subject="")
    return replace(chart, layers=tuple(layers))


def encoded(page: Page, suffix: str, size: Size, origin: str) -> bytes:
    from bvdesk.export.matplotlib_renderer import encode_figure

    figure = figure_of(page, size)
    if suffix == ".png" and (pixels := figure.get_size_inches().prod() * size.resolution**2) > MOST_PIXELS:
        raise InputError(
            f"That would be {pixels / 1e6:.0f} megapixels; the limit is {MOST_PIXELS // 10**6}. Lower the dpi."
        )
    return encode_figure(figure, suffix[1:], size.resolution, page.title, origin)

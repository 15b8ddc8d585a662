"""The figures of a result: choosing one, sizing it for a paper or a slide, and encoding it."""

import json
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from bvdesk.charts.axis import Quantity
from bvdesk.charts.builders.geometries import overview_sheet
from bvdesk.charts.catalogue import build_panels, offered_panels
from bvdesk.charts.chart import Chart, Labels, Line
from bvdesk.charts.focus import Focus
from bvdesk.charts.pages import Heading, Page, result_pages, single_chart_page
from bvdesk.charts.sheet import Sheet
from bvdesk.charts.view import View
from bvdesk.charts.zoom import zoom_sheet
from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.formatting import describe_unknown
from bvdesk.engine.results.result import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

STYLES = {"paper": "For a paper", "slide": "A slide, 16:9"}
MAX_MEGAPIXELS = 100
MIN_DPI = 30
FIGURE_DPI = {"paper": 300, "slide": 144}  # by default, a slide is 1920 pixels wide
ANIMATION_DPI = {"paper": 128, "slide": 96}

SLIDE_WIDTH = 40 / 3  # inches, as presentation programs have it
SLIDE_MAGNIFICATION = 2.6  # which takes the smallest type from 7 points to over 18
MAX_SLIDE_LABELS = 25  # inside a chart; a matrix has no room for a number in each of more cells
MAX_DETAILED_CHARTS = 3  # on a slide; among more, maps lose their axes, bars and legends
MAX_CHARTS_WITH_AXES = 6
CROWDED_PEN_SCALE = 0.55


@dataclass(frozen=True)
class Size:
    """The size of a figure, in inches, and its style.

    What is left out is chosen to suit the figure. A slide of another width is the same picture, scaled.
    """

    width: float | None = None
    height: float | None = None
    dpi: float | None = None
    style: str = "paper"

    def __post_init__(self) -> None:
        _check_range("width", self.width, 2, 60, " inches")
        _check_range("height", self.height, 1, 60, " inches")
        _check_range("dpi", self.dpi, MIN_DPI, 2400)
        if self.style not in STYLES:
            raise SettingError("style", describe_unknown("style", self.style, STYLES))
        if self.is_slide and self.height:
            raise SettingError("height", "cannot be chosen for a slide, which is 16:9.")

    @property
    def is_slide(self) -> bool:
        return self.style == "slide"

    @property
    def resolution(self) -> float:
        """The dpi that was chosen, or else the style's default."""
        return self.dpi or FIGURE_DPI[self.style]

    def for_animation(self) -> "Size":
        """Copy the size, with an animation's lower default for the dpi."""
        return replace(self, dpi=self.dpi or ANIMATION_DPI[self.style])


def _check_range(name: str, value: float | None, low: int, high: int, unit: str = "") -> None:
    if value is not None and not low <= value <= high:
        raise SettingError(name, f"must be from {low} to {high}{unit}, not {value}.")


def result_origin(result: Result) -> str:
    """Describe a result in JSON, which an export carries so that it can be traced and made again."""
    study = result.study_as_run.public_mapping()
    return json.dumps({"bvdesk": result.version, "replicates_done": result.replicates, "study": study})


def pages_in_view(result: Result, view: View) -> dict[str, Page]:
    """Build the figures of a result as a window with this view shows them, by name."""
    focus = Focus(result, view).refitted()
    return result_pages(focus, zoom_sheet(overview_sheet(focus), view.zoom))


def choose_page(
    result: Result, plot: str, series: int | None = None, value: float | None = None, view: View | None = None
) -> Page:
    """Build the figure that `plot` names. The other arguments are those of `choose_view`."""
    view = choose_view(result, series, value, view)
    available = pages_in_view(result, view)
    if plot in available:
        return available[plot]
    offered = offered_panels(Focus(result, view))
    if plot not in offered:
        raise SettingError("plot", describe_unknown("plot", plot, dict.fromkeys([*available, *offered])))
    chart = build_panels(Focus(result, replace(view, layout="chosen", panels=(plot,))).refitted())[plot]
    return single_chart_page(chart.title, chart)


def choose_view(result: Result, series: int | None, value: float | None, view: View | None) -> View:
    """Move a view, by default the study's opening one, to a series (counted from 1) and a value of its sweep."""
    if series is not None and not 1 <= series <= len(result.steps):
        raise SettingError("series", f"must be from 1 to {len(result.steps)}, not {series}.")
    view = view or View().opening(result)
    if series is not None or value is not None:
        current = Focus(result, view)
        opening = result.study.opening.changed("against", current.against)  # a second axis stays where it was
        moved = view.at_opening_of(replace(result.study, opening=opening), series or current.series_index + 1, value)
        view = replace(view, series=moved.series, step=moved.step)
    sweep = Focus(result, view).series.sweep
    if value is not None and not (sweep and value in sweep.values):
        values = list(sweep.values) if sweep else "and there is none"
        raise SettingError("value", f"must be one of the sweep's values, {values}.")
    return view


def draw_page(page: Page, size: Size) -> "Figure":
    """Draw a page as a matplotlib figure."""
    from bvdesk.export.matplotlib_renderer import draw_figure

    if not size.is_slide:
        return draw_figure(page.sheets, page.heading, size.width or page.width, size.height)
    heading = page.heading if page.heading.title else Heading(page.title)
    sheets = [_simplify_for_slide(sheet) for sheet in page.sheets]
    width = SLIDE_WIDTH / SLIDE_MAGNIFICATION
    return draw_figure(sheets, heading, width, width * 9 / 16, magnification=(size.width or SLIDE_WIDTH) / width)


def encode_page(page: Page, suffix: str, size: Size, origin: str) -> bytes:
    """Draw a page as the content of a ".png", ".svg" or ".pdf" file, with `origin` in its metadata."""
    from bvdesk.export.matplotlib_renderer import encode_figure

    figure = draw_page(page, size)
    megapixels = figure.get_size_inches().prod() * size.resolution**2 / 1e6
    if suffix == ".png" and megapixels > MAX_MEGAPIXELS:
        raise InputError(f"That would be {megapixels:.0f} megapixels; the limit is {MAX_MEGAPIXELS}. Lower the dpi.")
    return encode_figure(figure, suffix.removeprefix("."), size.resolution, page.title, origin)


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
            chart = replace(chart, hides_axes=True, colour_bar=None, legend=())
        if chart.y.quantity is Quantity.TARGET:
            chart = replace(chart, y=replace(chart.y, label=""))
    if n_charts > MAX_CHARTS_WITH_AXES and chart.x.label:  # the columns of a comparison
        chart = replace(chart, hides_axes=True, is_map=True, legend=(), subject="")
    return replace(chart, layers=tuple(layers))

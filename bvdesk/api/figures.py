"""Choosing a figure of a result, and drawing it."""

import json
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from bvdesk.charts.pages import Page, pages
from bvdesk.charts.panels import panels
from bvdesk.charts.view import Focus, View
from bvdesk.charts.zoom import zoomed_sheet
from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.settings import unknown
from bvdesk.results.result import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_PIXELS = 100_000_000


@dataclass(frozen=True)
class Size:
    """In inches. What is left out suits the figure."""

    width: float | None = None
    height: float | None = None
    dpi: float = 300

    def __post_init__(self) -> None:
        for name, low, high in (("width", 2, 60), ("height", 1, 60), ("dpi", 30, 2400)):
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                raise SettingError(name, f"must be from {low} to {high}{' inches' * (name != 'dpi')}, not {value}.")


def origin_of(result: Result) -> str:
    """What an export carries, so that it can be traced and made again."""
    study = result.study_as_run.public()
    return json.dumps({"bvdesk": result.version, "replicates_done": result.replicates, "study": study})


def pages_in_view(result: Result, view: View) -> dict[str, Page]:
    """The figures of a result as a window with this view shows them, by name."""
    focus = Focus(result, view)
    return pages(focus, zoomed_sheet(panels(focus), view.zoom))


def page_of(
    result: Result, plot: str, series: int | None = None, value: float | None = None, view: View | None = None
) -> Page:
    """One figure. `series` counts from 1. It and the sweep's value default to those of `view`, or of the study's opening."""
    if series is not None and not 1 <= series <= len(result.steps):
        raise SettingError("series", f"must be from 1 to {len(result.steps)}, not {series}.")
    if view is None or series is not None or value is not None:
        view = _moved(result, view or View().opening(result), series, value)
    sweep = Focus(result, view).series.sweep
    if value is not None and not (sweep and value in sweep.values):
        raise SettingError(
            "value", f"must be one of the sweep's values, {list(sweep.values) if sweep else 'and there is none'}."
        )
    available = pages_in_view(result, view)
    if plot not in available:
        raise SettingError("plot", unknown("plot", plot, available))
    return available[plot]


def _moved(result: Result, view: View, series: int | None, value: float | None) -> View:
    """To another series or value. A second axis stays where it was."""
    if series is None and value is None:
        return view
    before = Focus(result, view)
    opening = result.study.opening.changed("against", before.against)
    asked = view.at_opening_of(replace(result.study, opening=opening), series or before.number + 1, value)
    return replace(view, series=asked.series, step=asked.step)


def figure_of(page: Page, size: Size) -> "Figure":
    from bvdesk.charts.paper import compose  # late: matplotlib is slow to load

    return compose(page.sheets, size.width or page.width, size.height)


def encoded(page: Page, suffix: str, size: Size, origin: str) -> bytes:
    from bvdesk.charts.paper import encode

    figure = figure_of(page, size)
    if suffix == ".png" and (pixels := figure.get_size_inches().prod() * size.dpi**2) > MOST_PIXELS:
        raise InputError(
            f"That would be {pixels / 1e6:.0f} megapixels; the limit is {MOST_PIXELS // 10**6}. Lower the dpi."
        )
    return encode(figure, suffix[1:], size.dpi, page.title, origin)

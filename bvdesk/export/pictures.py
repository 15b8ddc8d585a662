"""Charts as pictures on a web page, each with its alt text."""

from collections.abc import Iterable

from bvdesk.charts.pages import Page
from bvdesk.charts.sheet import Sheet
from bvdesk.core.cancel import checkpoint
from bvdesk.export import markup
from bvdesk.export.figures import lay_out
from bvdesk.export.size import Size

CHART_WIDTH = 3.4  # inches; narrow, so that the type is still legible on a phone
COLUMN_WIDTH = 2.4  # of one column of a table of charts
WIDENINGS = (1, 1.4, 2)  # that are tried on a chart whose text needs more room
DPI = 240  # enough for a phone's dense screen
SHOWN_DPI = 110  # at which a picture is shown where no style sheet sizes it


def chart_grid(sheets: Iterable[Sheet], origin: str, dpi: int = DPI) -> str:
    """Draw a picture of each chart, so that they stand side by side on a wide screen, and one below the other on a phone.

    A table of charts has a picture of each column.
    """
    grids = []
    for sheet in sheets:
        if sheet.n_columns:
            columns = [
                Sheet.table([{name: sheet.charts[name]} for name in names]) for names in zip(*sheet.grid, strict=True)
            ]
            images = "".join(_image(column, COLUMN_WIDTH, origin, dpi) for column in columns)
            grids.append(f'<div class="charts columns">{images}</div>')
        else:
            charts = [Sheet.of({name: chart}) for name, chart in sheet.charts.items()]
            images = "".join(_image(chart, CHART_WIDTH, origin, dpi) for chart in charts)
            grids.append(f'<div class="charts">{images}</div>')
    return "\n".join(grids)


def figure(page: Page, origin: str) -> str:
    """Draw a whole figure as one picture."""
    return _draw(page, [page.width], origin, DPI)


def _image(sheet: Sheet, width: float, origin: str, dpi: int) -> str:
    title = next(iter(sheet.charts.values())).title
    return _draw(Page(title, (sheet,)), [factor * width for factor in WIDENINGS], origin, dpi)


def _draw(page: Page, widths: list[float], origin: str, dpi: int) -> str:
    """Draw a figure at the first of the widths that has room for all its text, or else at the last."""
    checkpoint()
    for width in widths:
        printout = lay_out(page, Size(width, dpi=dpi))
        if not printout.layout.overflows:
            break
    printout.warn_of_text()
    png = printout.encode(printout.layout, ".png", origin)
    return markup.image(png, "image/png", printout.layout.description, round(min(dpi, SHOWN_DPI) * width))

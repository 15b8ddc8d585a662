"""Writing a result, or a figure of it, in the format that a file's suffix names."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from bvdesk.charts.pages import Page, pages
from bvdesk.charts.panels import panels
from bvdesk.charts.view import Focus, View
from bvdesk.charts.zoom import zoomed_sheet
from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.settings import listed, unknown
from bvdesk.core.writing import Inputs, check_companion, check_writable, replacing, write, write_companion
from bvdesk.results.result import Result
from bvdesk.storage.binary import as_arrays, as_workbook
from bvdesk.storage.latex import as_latex
from bvdesk.storage.studies import holds_settings, study_text
from bvdesk.storage.tables import as_csv, as_json

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FIGURES = {".png": "PNG image", ".svg": "SVG drawing", ".pdf": "PDF"}
TABLES = {".csv": "CSV", ".xlsx": "Excel workbook", ".json": "JSON", ".tex": "LaTeX"}
MAPS = {".npz": "NumPy arrays"}
MOST_PIXELS = 100_000_000

_WRITERS: dict[str, Callable[[Result], bytes]] = {
    ".json": lambda result: as_json(result).encode(),
    ".tex": lambda result: as_latex(result).encode(),
    ".xlsx": as_workbook,
    ".npz": as_arrays,
}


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


def write_page(page: Page, path: Path, size: Size, origin: str, inputs: Inputs) -> None:
    write(path, encoded(page, _suffix(path, FIGURES), size, origin), inputs)


def export(result: Result, path: Path, page: Callable[[], Page], size: Size, other_inputs: Inputs = ()) -> None:
    suffix = _suffix(path, FIGURES | TABLES | MAPS)
    if suffix in FIGURES:
        write_page(page(), path, size, origin_of(result), [*result.study.inputs(), *other_inputs])
    else:
        write_data(result, path, other_inputs)


def write_data(result: Result, path: Path, other_inputs: Inputs = ()) -> None:
    suffix, inputs = _suffix(path, TABLES | MAPS), [*result.study.inputs(), *other_inputs]
    if suffix == ".csv":
        _write_csv(result, path, inputs)
    else:
        write(path, _WRITERS[suffix](result), inputs)


def _write_csv(result: Result, path: Path, inputs: Inputs) -> None:
    """CSV has no place for the settings that every reader would pass over, so they go in a study file beside it."""
    table = _csv_bytes(as_csv(result.table))
    companion = path.with_name(path.name + ".study.toml")
    settings = study_text(result.study_as_run, companion.absolute().parent, result.version)
    check_writable(path, inputs)
    try:
        check_companion(companion, inputs)
    except InputError:
        if not holds_settings(companion, settings):
            raise
        write(path, table, inputs)  # the file that must stay repeats this table as it is
        return
    with replacing(path, inputs) as file:  # if the study file fails, the old table stays too
        file.write(table)
        file.flush()
        write_companion(companion, settings, inputs)


def _suffix(path: Path, formats: dict[str, str]) -> str:
    if path.suffix.lower() not in formats:
        raise InputError(f"Cannot tell the format of {path.name}: the name must end in one of {listed(formats)}.")
    return path.suffix.lower()


def _csv_bytes(text: str) -> bytes:
    return text.encode("ascii" if text.isascii() else "utf-8-sig")  # without the mark, Excel garbles what is not ASCII

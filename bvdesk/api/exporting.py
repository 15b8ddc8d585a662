"""Writing a result, or a figure of it, in the format that a file's suffix names."""

from collections.abc import Callable
from pathlib import Path

from bvdesk.api.figures import Size, encoded, origin_of
from bvdesk.api.report import as_report
from bvdesk.charts.pages import Page
from bvdesk.charts.view import View
from bvdesk.core.errors import InputError
from bvdesk.core.settings import listed
from bvdesk.core.writing import Inputs, check_companion, check_writable, replacing, write, write_companion
from bvdesk.results.result import Result
from bvdesk.storage.binary import as_arrays, as_workbook
from bvdesk.storage.latex import as_latex
from bvdesk.storage.studies import holds_settings, study_text
from bvdesk.storage.tables import as_csv, as_json

FIGURES = {".png": "PNG image", ".svg": "SVG drawing", ".pdf": "PDF"}
TABLES = {".csv": "CSV", ".xlsx": "Excel workbook", ".json": "JSON", ".tex": "LaTeX"}
MAPS = {".npz": "NumPy arrays"}
REPORTS = {".html": "Web page"}

_WRITERS: dict[str, Callable[[Result], bytes]] = {
    ".json": lambda result: as_json(result).encode(),
    ".tex": lambda result: as_latex(result).encode(),
    ".xlsx": as_workbook,
    ".npz": as_arrays,
}


def write_page(page: Page, path: Path, size: Size, origin: str, inputs: Inputs) -> None:
    write(path, encoded(page, _suffix(path, FIGURES), size, origin), inputs)


def write_report(result: Result, path: Path, view: View | None, other_inputs: Inputs = ()) -> None:
    write(path, as_report(result, view).encode(), [*result.study.inputs(), *other_inputs])


def export(result: Result, path: Path, page: Callable[[], Page], size: Size, other_inputs: Inputs = ()) -> None:
    suffix = _suffix(path, FIGURES | TABLES | MAPS | REPORTS)
    if suffix in FIGURES:
        write_page(page(), path, size, origin_of(result), [*result.study.inputs(), *other_inputs])
    elif suffix in REPORTS:
        write_report(result, path, None, other_inputs)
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

"""Writing a result, or a figure of it, in the format that a file's suffix names."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from bvdesk.charts.pages import Heading, Page
from bvdesk.charts.view import View
from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.safe_write import Inputs, check_companion, check_writable, replacing, write, write_companion
from bvdesk.core.settings import listed
from bvdesk.diagnosis.redaction import without_rows
from bvdesk.document import Document, Scene
from bvdesk.document.privacy.disclosure import RowsInside
from bvdesk.engine.results.result import Result
from bvdesk.export.binary import as_arrays, as_workbook
from bvdesk.export.figures import Size, encoded
from bvdesk.export.handout import as_handout
from bvdesk.export.latex import as_latex
from bvdesk.export.report import as_report
from bvdesk.export.scenes import (
    Animation,
    Report,
    origin_of_scene,
    rows_drawn,
    rows_in_scenes,
    scene_page,
    scenes_as_pdf,
    unreported,
    with_results,
)
from bvdesk.export.study_file import holds_settings, study_text
from bvdesk.export.tables import as_csv, as_json

FIGURES = {".png": "PNG image", ".svg": "SVG drawing", ".pdf": "PDF"}
TABLES = {".csv": "CSV", ".xlsx": "Excel workbook", ".json": "JSON", ".tex": "LaTeX"}
MAPS = {".npz": "NumPy arrays"}
ANIMATED = {".gif": "GIF animation"}
REPORTS = {".html": "Web page"}

_WRITERS: dict[str, Callable[[Result], bytes]] = {
    ".json": lambda result: as_json(result).encode(),
    ".tex": lambda result: as_latex(result).encode(),
    ".xlsx": as_workbook,
    ".npz": as_arrays,
}


def write_page(page: Page, scene: Scene, path: Path, size: Size, inputs: Inputs) -> RowsInside:
    content = encoded(page, _suffix(path, FIGURES), size, origin_of_scene(scene))
    return _written(path, content, inputs, rows_drawn(scene, [page]))


def write_animation(animation: Animation, path: Path, size: Size, inputs: Inputs, report: Report) -> RowsInside:
    return _written(path, animation.as_gif(size, report), inputs, animation.rows_drawn(size))


def write_handout(scenes: Sequence[Scene], path: Path, inputs: Inputs, report: Report = unreported) -> RowsInside:
    return _written(path, as_handout(scenes, report).encode(), inputs, rows_in_scenes(scenes, Size()))


def write_report(
    result: Result, path: Path, view: View | None, other_inputs: Inputs = (), with_rows: bool = False
) -> RowsInside:
    rows = RowsInside.of([result.study] if with_rows else [])
    return _written(path, as_report(result, view, with_rows).encode(), [*result.study.inputs(), *other_inputs], rows)


def write_data(result: Result, path: Path, other_inputs: Inputs = (), with_rows: bool = False) -> RowsInside:
    """The result's table, or its maps. Only the maps have a place for single rows."""
    suffix, inputs = _suffix(path, TABLES | MAPS), [*result.study.inputs(), *other_inputs]
    if not (with_rows and suffix in MAPS):
        result = without_rows(result)
    if suffix == ".csv":
        _write_csv(result, path, inputs)
        return RowsInside()
    return _written(path, _WRITERS[suffix](result), inputs, RowsInside.of([result.study]))


def export_scene(
    scene: Scene,
    path: Path,
    size: Size,
    plot: str | None = None,
    over: str | None = None,
    report: Report = unreported,
    with_rows: bool = False,
) -> RowsInside:
    """A scene with a result, in any format. Without a `plot`, a figure shows the scene's layout under its words.

    `with_rows` puts a table's single rows into a report or the maps. A figure has those that its charts draw.
    """
    result, suffix = scene.result, _suffix(path, FIGURES | ANIMATED | TABLES | MAPS | REPORTS)
    inputs = [file for each in scene.results for file in each.study.inputs()] + scene.study.inputs()
    if over and suffix not in ANIMATED:
        raise SettingError("over", "is for an animation, whose name ends in .gif.")
    check_writable(path, inputs)
    if suffix in FIGURES:
        page = scene_page(scene, size, plot)
        words = page.heading if plot is None or size.is_slide else Heading()
        return write_page(replace(page, heading=words), scene, path, size, inputs)
    if suffix in ANIMATED:
        return write_animation(Animation(scene, over, plot), path, size, inputs, report)
    if suffix in REPORTS and scene.has_words:
        return write_handout([scene], path, inputs)
    if result is None or scene.pad:
        raise InputError("This scene shows a drawing, and has no table.")
    if suffix in REPORTS:
        return write_report(result, path, None, inputs, with_rows)
    return write_data(result, path, inputs, with_rows)


def export_document(
    document: Document,
    path: Path,
    size: Size,
    plot: str | None = None,
    report: Report = unreported,
    other_inputs: Inputs = (),
) -> RowsInside:
    """Every scene, as a PDF or a handout. Those that have no result yet are run."""
    if path.suffix.lower() not in (".pdf", *REPORTS):
        raise SettingError("scene", '"all" is for a name that ends in .pdf or .html.')
    inputs = [*document.inputs(), *other_inputs]
    check_writable(path, inputs)
    scenes = with_results(document, report).scenes
    if path.suffix.lower() in REPORTS:
        return write_handout(scenes, path, inputs, report)
    return _written(path, scenes_as_pdf(scenes, size, plot, report), inputs, rows_in_scenes(scenes, size, plot))


def _written(path: Path, content: bytes, inputs: Inputs, rows: RowsInside) -> RowsInside:
    write(path, content, inputs, rows.permissions(path))
    return rows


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

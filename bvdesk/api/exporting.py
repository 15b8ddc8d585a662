"""Writing a result, or a figure of it, in the format that a file's suffix names."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from bvdesk.api.figures import Size, encoded
from bvdesk.api.handout import as_handout
from bvdesk.api.publishing import (
    Animation,
    Report,
    origin_of_scene,
    scene_page,
    scenes_as_pdf,
    unreported,
    with_results,
)
from bvdesk.api.report import as_report
from bvdesk.charts.pages import Heading, Page
from bvdesk.charts.view import View
from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.settings import listed
from bvdesk.core.writing import Inputs, check_companion, check_writable, replacing, write, write_companion
from bvdesk.document import Document, Scene
from bvdesk.results.result import Result
from bvdesk.storage.binary import as_arrays, as_workbook
from bvdesk.storage.latex import as_latex
from bvdesk.storage.studies import holds_settings, study_text
from bvdesk.storage.tables import as_csv, as_json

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


def write_page(page: Page, path: Path, size: Size, origin: str, inputs: Inputs) -> None:
    write(path, encoded(page, _suffix(path, FIGURES), size, origin), inputs)


def write_report(result: Result, path: Path, view: View | None, other_inputs: Inputs = ()) -> None:
    write(path, as_report(result, view).encode(), [*result.study.inputs(), *other_inputs])


def export_scene(
    scene: Scene, path: Path, size: Size, plot: str | None = None, over: str | None = None, report: Report = unreported
) -> None:
    """A scene with a result, in any format. Without a `plot`, a figure shows the scene's layout under its words."""
    result, suffix = scene.result, _suffix(path, FIGURES | ANIMATED | TABLES | MAPS | REPORTS)
    inputs = [file for each in scene.results for file in each.study.inputs()]
    if over and suffix not in ANIMATED:
        raise SettingError("over", "is for an animation, whose name ends in .gif.")
    check_writable(path, inputs)
    if suffix in FIGURES:
        page = scene_page(scene, size, plot)
        words = page.heading if plot is None or size.is_slide else Heading()
        write_page(replace(page, heading=words), path, size, origin_of_scene(scene), inputs)
    elif suffix in ANIMATED:
        write(path, Animation(scene, over, plot).as_gif(size, report), inputs)
    elif suffix in REPORTS and (scene.view.pad or not scene.script.is_empty):
        write(path, as_handout([scene]).encode(), inputs)
    elif result is None:
        raise InputError("This scene shows a drawing, and has no table.")
    elif suffix in REPORTS:
        write_report(result, path, None, inputs)
    else:
        write_data(result, path, inputs)


def export_document(
    document: Document,
    path: Path,
    size: Size,
    plot: str | None = None,
    report: Report = unreported,
    other_inputs: Inputs = (),
) -> None:
    """Every scene, as a PDF or a handout. Those that have no result yet are run."""
    if path.suffix.lower() not in (".pdf", *REPORTS):
        raise SettingError("scene", '"all" is for a name that ends in .pdf or .html.')
    inputs = [*document.inputs(), *other_inputs]
    check_writable(path, inputs)
    scenes = with_results(document, report).scenes
    is_pdf = path.suffix.lower() == ".pdf"
    write(path, scenes_as_pdf(scenes, size, plot, report) if is_pdf else as_handout(scenes, report).encode(), inputs)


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

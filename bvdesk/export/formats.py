"""The formats by suffix, and the writing of a result, a scene or a document in them.

Whatever writes a file takes the `inputs` that it must not replace, and returns the tables whose rows the file shows.
"""

from collections.abc import Callable, Collection
from dataclasses import replace
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from bvdesk.charts.heading import Heading
from bvdesk.charts.pages import Page
from bvdesk.charts.view import View
from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.formatting import format_names
from bvdesk.core.safe_write import Inputs, check_companion, check_writable, open_atomic, write_atomic, write_companion
from bvdesk.diagnosis.redaction import without_rows
from bvdesk.document import Document, Scene
from bvdesk.document.privacy.disclosure import RowsInside
from bvdesk.document.questions.withholding import without_answers
from bvdesk.engine.results.result import Result
from bvdesk.export.animation import Animation
from bvdesk.export.arrays import to_npz
from bvdesk.export.figures import encode_page
from bvdesk.export.handout import to_handout
from bvdesk.export.latex import to_latex
from bvdesk.export.scenes import (
    EncodedFile,
    ProgressCallback,
    describe_kind,
    ignore_progress,
    rows_drawn,
    run_scenes,
    scene_origin,
    scene_page,
    scenes_to_pdf,
)
from bvdesk.export.script import RemedyChoice, to_script
from bvdesk.export.size import Size
from bvdesk.export.study_file import has_same_settings, to_toml
from bvdesk.export.tables import Columns, exported_table, to_csv, to_json, to_workbook
from bvdesk.export.web_pages import to_report


class Kind(Enum):
    """What a format holds."""

    FIGURE = auto()
    ANIMATION = auto()
    TABLE = auto()
    ARRAYS = auto()
    WEB_PAGE = auto()
    SCRIPT = auto()


class Format(NamedTuple):
    """A format that can be exported. Those of tables and arrays have a function that encodes a result."""

    title: str
    kind: Kind
    encode: Callable[[Result], bytes] | None = None


def encode_csv(table: Columns) -> bytes:
    text = to_csv(table)
    return text.encode("ascii" if text.isascii() else "utf-8-sig")  # without the mark, Excel garbles what is not ASCII


FORMATS = {
    ".png": Format("PNG image", Kind.FIGURE),
    ".svg": Format("SVG drawing", Kind.FIGURE),
    ".pdf": Format("PDF", Kind.FIGURE),
    ".gif": Format("GIF animation", Kind.ANIMATION),
    ".csv": Format("CSV", Kind.TABLE, lambda result: encode_csv(exported_table(result))),
    ".xlsx": Format("Excel workbook", Kind.TABLE, to_workbook),
    ".json": Format("JSON", Kind.TABLE, lambda result: to_json(result).encode()),
    ".tex": Format("LaTeX", Kind.TABLE, lambda result: to_latex(result).encode()),
    ".npz": Format("NumPy arrays", Kind.ARRAYS, to_npz),
    ".html": Format("Web page", Kind.WEB_PAGE),
    ".py": Format("Python script", Kind.SCRIPT),
}
_OPTION_PURPOSES = {
    "over": ({Kind.ANIMATION}, "an animation, whose name ends in .gif"),
    "remedy": ({Kind.SCRIPT}, "a script, whose name ends in .py"),
    "page": ({Kind.FIGURE, Kind.ANIMATION}, "a figure or an animation"),
    "theme": ({Kind.FIGURE, Kind.ANIMATION}, "a figure or an animation"),
    "notes": ({Kind.WEB_PAGE}, "a handout, whose name ends in .html"),
}


def _titles_of(kind: Kind) -> dict[str, str]:
    return {suffix: entry.title for suffix, entry in FORMATS.items() if entry.kind is kind}


# The titles by suffix, as dialogs offer them.
FIGURE_FORMATS = _titles_of(Kind.FIGURE)
ANIMATION_FORMATS = _titles_of(Kind.ANIMATION)
TABLE_FORMATS = _titles_of(Kind.TABLE)
ARRAY_FORMATS = _titles_of(Kind.ARRAYS)
WEB_FORMATS = _titles_of(Kind.WEB_PAGE)
SCRIPT_FORMATS = _titles_of(Kind.SCRIPT)


def export_scene(
    scene: Scene,
    path: Path,
    size: Size,
    plot: str | None = None,
    over: str | None = None,
    on_progress: ProgressCallback = ignore_progress,
    with_rows: bool = False,
    remedy: RemedyChoice | None = None,
    with_notes: bool = False,
) -> RowsInside:
    """Write a scene that needs no run, in any format. Without a `plot`, a figure has the scene's charts and words.

    `with_rows` puts a table's single rows into a report or the arrays. A figure has those that its charts draw.
    A script holds the `remedy`, if there is one, in place of the model in view. Only a handout can be `with_notes`.
    """
    kind = FORMATS[check_suffix(path, FORMATS)].kind
    inputs = [file for result in scene.results for file in result.study.inputs()] + scene.study.inputs()
    _check_options(kind, size, over=over or None, remedy=remedy, notes=with_notes or None)
    if plot is not None and kind is Kind.FIGURE and not (scene.has_charts or scene.pad):
        raise SettingError("plot", "is for a scene of charts, and this one has none.")
    check_writable(path, inputs)
    if kind is Kind.FIGURE:
        page = scene_page(scene, size, plot)
        if plot is not None and not size.is_slide:
            page = replace(page, heading=Heading())
        return write_page(page, scene, path, size, inputs)
    if kind is Kind.ANIMATION:
        return write_encoded(Animation(scene, over, plot).to_gif(size, on_progress), path, inputs)
    if kind is Kind.WEB_PAGE and scene.has_words:
        return write_encoded(to_handout([scene], with_notes=with_notes), path, inputs)
    if scene.result is None or not scene.has_charts:
        raise InputError(f"This scene shows {describe_kind(scene)}, and has no table.")
    if kind is Kind.WEB_PAGE:
        return write_report(scene.result, path, None, inputs, with_rows)
    if kind is Kind.SCRIPT:
        return write_script(scene.result, path, scene.view, inputs, remedy)
    return write_data(scene.result, path, inputs, with_rows)


def export_document(
    document: Document,
    path: Path,
    size: Size,
    plot: str | None = None,
    on_progress: ProgressCallback = ignore_progress,
    other_inputs: Inputs = (),
    with_notes: bool = False,
    with_answers: bool = True,
) -> RowsInside:
    """Write every scene, as a PDF or a handout. Those that have no result yet are run first."""
    suffix = path.suffix.lower()
    if not with_answers:
        if suffix not in (".pdf", *WEB_FORMATS):
            raise SettingError("no_answers", "is for a name that ends in .pdf or .html.")
        if with_notes:
            raise SettingError("notes", "may give the answers away, so a handout without answers has none.")
        document = without_answers(document)
    if suffix not in (".pdf", *WEB_FORMATS):
        raise SettingError("scene", '"all" is for a name that ends in .pdf or .html.')
    if size.page:
        raise SettingError("page", "is for one scene.")
    _check_options(FORMATS[suffix].kind, size, notes=with_notes or None)
    inputs = [*document.inputs(), *other_inputs]
    check_writable(path, inputs)
    scenes = run_scenes(document, on_progress).scenes
    if suffix in WEB_FORMATS:
        return write_encoded(to_handout(scenes, on_progress, with_notes), path, inputs)
    return write_encoded(scenes_to_pdf(scenes, size, plot, on_progress), path, inputs)


def export_interactive(
    document: Document,
    path: Path,
    on_progress: ProgressCallback = ignore_progress,
    other_inputs: Inputs = (),
    with_answers: bool = True,
) -> RowsInside:
    """Write every scene as one interactive page. Those that have no result yet are run first."""
    from bvdesk.export.interactive.page import to_interactive  # late: the other formats need none of it

    check_page_name(path)
    inputs = [*document.inputs(), *other_inputs]
    check_writable(path, inputs)
    return write_encoded(to_interactive(document, on_progress, with_answers), path, inputs)


def check_page_name(path: Path) -> None:
    if path.suffix.lower() not in WEB_FORMATS:
        raise InputError(f"Cannot write {path.name}: the name of an interactive page must end in .html.")


def write_report(
    result: Result, path: Path, view: View | None, other_inputs: Inputs = (), with_rows: bool = False
) -> RowsInside:
    """Write a result as a web page."""
    rows = RowsInside.of([result.study]) if with_rows else RowsInside()
    content = to_report(result, view, with_rows).encode()
    return write_encoded(EncodedFile(content, rows), path, [*result.study.inputs(), *other_inputs])


def write_script(
    result: Result, path: Path, view: View | None, other_inputs: Inputs = (), remedy: RemedyChoice | None = None
) -> RowsInside:
    """Write the model in view, or a remedy, as a script for pandas and scikit-learn. It holds no rows."""
    content = to_script(result, view, remedy).encode()
    return write_encoded(EncodedFile(content, RowsInside()), path, [*result.study.inputs(), *other_inputs])


def write_data(result: Result, path: Path, other_inputs: Inputs = (), with_rows: bool = False) -> RowsInside:
    """Write a result's table, or its arrays. Only the arrays can hold single rows."""
    suffix = check_suffix(path, TABLE_FORMATS | ARRAY_FORMATS)
    _, kind, encode = FORMATS[suffix]
    assert encode
    inputs = [*result.study.inputs(), *other_inputs]
    if not (with_rows and kind is Kind.ARRAYS):
        result = without_rows(result)
    if suffix == ".csv":
        write_beside_study(encode(result), result, path, inputs)
        return RowsInside()
    return write_encoded(EncodedFile(encode(result), RowsInside.of([result.study])), path, inputs)


def _check_options(kind: Kind, size: Size, **options: object) -> None:
    """Refuse an option that was given, and is for other kinds of format."""
    options |= {"page": size.page, "theme": None if size.theme == Size.theme else size.theme}
    for name, value in options.items():
        kinds, purpose = _OPTION_PURPOSES[name]
        if value is not None and kind not in kinds:
            raise SettingError(name, f"is for {purpose}.")


def check_suffix(path: Path, allowed: Collection[str]) -> str:
    suffix = path.suffix.lower()
    if suffix not in allowed:
        raise InputError(f"Cannot tell the format of {path.name}: the name must end in one of {format_names(allowed)}.")
    return suffix


def write_encoded(file: EncodedFile, path: Path, inputs: Inputs) -> RowsInside:
    write_atomic(path, file.content, inputs, file.rows.permissions(path))
    return file.rows


def write_page(page: Page, scene: Scene, path: Path, size: Size, inputs: Inputs) -> RowsInside:
    content = encode_page(page, check_suffix(path, FIGURE_FORMATS), size, scene_origin(scene))
    return write_encoded(EncodedFile(content, rows_drawn(scene, [page])), path, inputs)


def write_beside_study(content: bytes, result: Result, path: Path, inputs: Inputs) -> None:
    """Write a CSV, with a study file beside it. CSV has no place for the settings that every reader would pass over."""
    companion = path.with_name(path.name + ".study.toml")
    settings = to_toml(result.study_as_run, companion.absolute().parent, result.version)
    check_writable(path, inputs)
    try:
        check_companion(companion, inputs)
    except InputError:
        if not has_same_settings(companion, settings):
            raise
        write_atomic(path, content, inputs)  # the study file must stay, and it repeats this table as it is
        return
    with open_atomic(path, inputs) as file:  # if the study file fails, the old table stays too
        file.write(content)
        file.flush()
        write_companion(companion, settings, inputs)

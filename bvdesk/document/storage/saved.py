"""Saving and opening .bvd files."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from numbers import Integral
from pathlib import Path

from bvdesk.charts.view import View
from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.formatting import format_value
from bvdesk.core.safe_write import Inputs
from bvdesk.document import Document, Scene
from bvdesk.document.privacy.disclosure import RowsInside, redact_for_saving, rows_of, without_table_paths
from bvdesk.document.storage.archive import read_archive, write_archive
from bvdesk.document.storage.document_format import (
    DocumentReader,
    DocumentWriter,
    SceneProgress,
    decode_script,
    has_charts,
    has_rows,
)
from bvdesk.document.storage.migrations import Json
from bvdesk.document.storage.result_format import encode_result
from bvdesk.document.storage.stacks import Arrays
from bvdesk.engine.results.result import Result
from bvdesk.engine.study.study import Study, is_same_run


def save_document(document: Document, path: Path, other_inputs: Inputs = (), with_rows: bool = True) -> RowsInside:
    """Write every scene. Raises InputError, also if `path` is one of the document's inputs or of `other_inputs`."""
    stored = redact_for_saving(document, with_rows)
    rows = rows_of(stored)
    arrays = Arrays()
    index = DocumentWriter(path, arrays).index(without_table_paths(stored) if stored.assignment else stored)
    inputs = [*document.inputs(saving="result"), *other_inputs]
    write_archive(path, index, arrays, inputs, rows.permissions(path))
    return rows


def load_document(path: Path) -> Document:
    """Read a file of any version. It reads no other file, and runs no code. Raises InputError."""
    with read_archive(path, whole=True) as (index, get):
        return DocumentReader(index, get, path).document()


def save_result(result: Result, path: Path, view: View | None = None, with_rows: bool = True) -> RowsInside:
    """Save a result as a document of one scene. Without a `view`, it opens where the result's study says."""
    check_holds_no_lecture(path)
    scene = Scene.of(result.study, result)
    return save_document(Document((replace(scene, view=view or scene.view),)), path, with_rows=with_rows)


def check_holds_no_lecture(path: Path) -> None:
    """Raise InputError if saving one result at `path` would replace words or several scenes."""
    if _ask_index(path, _is_a_lecture):
        raise InputError(f"Cannot write {path}: it would replace a document's words and scenes. Choose another name.")


def holds_rows(path: Path) -> bool:
    return _ask_index(path, has_rows)


def _is_a_lecture(index: Json) -> bool:
    first, *others = index["scenes"]
    return bool(others) or not decode_script(first).is_empty or not has_charts(first)


def _ask_index(path: Path, question: Callable[[Json], bool]) -> bool:
    """Answer a question about a file's index; False if the file cannot be read."""
    try:
        with read_archive(path) as (index, _):
            return question(index)
    except InputError:
        return False


def scene_index(number: object, count: int) -> int:
    """Turn a user's number of one of `count` scenes, from 1, into its index. Raises SettingError."""
    if isinstance(number, bool) or not isinstance(number, Integral) or not 1 <= int(number) <= count:
        raise SettingError("scene", f"must be a number from 1 to {count}, not {format_value(number)}.")
    return int(number) - 1


def load_scene(path: Path, number: int | None = None) -> Scene:
    """Read the scene with this number, from 1, or else the current one. Raises InputError, also if it lacks its result.

    A file that holds more than a result (other scenes, words, or a study that was edited since) becomes one of the result's
    inputs, since saving the result over it would lose that.
    """
    position = None if number is None else scene_index(number, scene_count(path))
    with read_archive(path) as (index, get):
        count = len(index["scenes"])
        scene = DocumentReader(index, get, path, trusts_moves=True).one_scene(position)
    if not scene.has_charts:  # any result is that of the study behind it
        return replace(scene, result=None)
    if scene.result is None:
        raise InputError(f"{path.name} holds a study, but no result yet. Open it in the window, run it, and save it.")
    if scene.stale:
        warnings.warn(
            f"The study in {path.name} was edited after its run. This result is of the earlier settings.", stacklevel=3
        )
    holds_only_the_result = count == 1 and not scene.stale and scene.script.is_empty
    if holds_only_the_result:
        return scene
    study = scene.result.study
    sources = replace(study.sources, data_files=(*study.sources.data_files, path.absolute()))
    result = replace(scene.result, study=replace(study, sources=sources))
    return replace(scene, result=result, view=scene.view.with_pin_replaced(scene.result, result))


def unfinished_in_place_of_finished(document: Document, path: Path) -> Scene | None:
    """Find a scene that has yet to finish its run, if saving the document would cost the file at `path` a finished result.

    Each of the file's results is looked for. One that was given up for another finished result, or with its scene, is no loss.
    """
    unfinished = [scene for scene in document.scenes if scene.has_charts and not scene.is_finished]
    if not unfinished:
        return None
    stored = _progress_in(path)
    finished_now = [result.study for scene in document.scenes for result in scene.results if result.complete]
    lost = [study for study, is_finished in stored if is_finished and not _is_among(study, finished_now)]
    if not lost:
        return None
    unfinished_before = [study for study, is_finished in stored if not is_finished]
    setbacks = (
        scene for scene in unfinished if _is_among(scene.study, lost) or not _is_among(scene.study, unfinished_before)
    )
    return next(setbacks, None)


def _progress_in(path: Path) -> list[SceneProgress]:
    """Tell how far each scene of a file has got; empty if the file cannot be read."""
    try:
        with read_archive(path) as (index, get):
            return DocumentReader(index, get, path).progress()
    except InputError:
        return []


def _is_among(study: Study, others: list[Study]) -> bool:
    return any(is_same_run(study, other) for other in others)


def array_bytes(result: Result) -> int:
    """The size of a result's arrays, which are nearly all of its memory."""
    arrays = Arrays()
    encode_result(result, arrays.put)
    return arrays.nbytes


def scene_count(path: Path) -> int:
    """Count a file's scenes, without reading any array. Raises InputError."""
    with read_archive(path) as (index, _):
        return len(index["scenes"])


def chartless_scene_in_view(path: Path) -> int | None:
    """The number, from 1, of the file's current scene, if that shows no charts, and so has no result."""
    with read_archive(path) as (index, _):
        current = index["current"]
        return None if has_charts(index["scenes"][current]) else current + 1

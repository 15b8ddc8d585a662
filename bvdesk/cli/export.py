"""bvdesk export."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

from bvdesk import api
from bvdesk.core.errors import RowsWarning, SettingError
from bvdesk.core.settings import shown
from bvdesk.core.windows_paths import reachable
from bvdesk.document import Document, Scene
from bvdesk.document.lessons import lessons
from bvdesk.document.storage.saved import load_document, load_scene, pad_scene_in_view, scene_count
from bvdesk.export.figures import Size, view_of
from bvdesk.export.formats import REPORTS, export_document, export_scene
from bvdesk.export.scenes import Report, with_results


def export_file(
    source: Path,
    out: Path,
    report: Report,
    scene: str | None,
    plot: str | None,
    series: int | None,
    value: float | None,
    over: str | None,
    rows: bool,
    **size: Any,
) -> None:
    """`source` is a .bvd file, or a lesson's name. Without a `scene`, a web page and a lesson take them all."""
    lesson = None if reachable(source).exists() else lessons().get(str(source).lower())
    if scene is None and (lesson or (out.suffix.lower() in REPORTS and scene_count(source) > 1)):
        scene = "all"
    if scene is None and (number := pad_scene_in_view(source)):
        scene = str(number)
    if scene is None:
        api.load(source).export(out, plot, series, value, over, rows or None, **size)
        return
    if scene == "all":
        for name, given in (("series", series), ("value", value), ("over", over)):
            if given is not None:
                raise SettingError(name, "is for one scene; choose it with --scene N.")
        document = lesson.document() if lesson else load_document(source)
        inside = export_document(document, out, Size(**size), plot, report)
    else:
        chosen = _of_lesson(lesson.document(), _number(scene)) if lesson else load_scene(source, _number(scene))
        if chosen.result:
            chosen = replace(chosen, view=view_of(chosen.result, series, value, chosen.view))
        inside = export_scene(chosen, out, Size(**size), plot, over, report, rows)
    if inside and not rows:
        warnings.warn(inside.shown_in(out), RowsWarning, stacklevel=1)


def _number(scene: str) -> int:
    if not (scene.isascii() and scene.isdecimal() and len(scene) < 10):
        raise SettingError("scene", f'must be a number, from 1, or "all", not {shown(scene)}.')
    return int(scene)


def _of_lesson(document: Document, number: int) -> Scene:
    if not 1 <= number <= len(document.scenes):
        raise SettingError("scene", f'must be from 1 to {len(document.scenes)}, or "all", not {number}.')
    return with_results(Document(document.scenes[number - 1 : number])).scene

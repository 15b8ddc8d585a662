"""Scenes as pages of charts under their words, and the pages as one PDF."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from bvdesk.charts.arrangements import layout_sheet
from bvdesk.charts.catalogue import with_main_panels
from bvdesk.charts.equation import equation_text
from bvdesk.charts.focus import Focus
from bvdesk.charts.pages import WIDE_PAGE, Heading, Page
from bvdesk.charts.recognition.pages import pad_pages, pad_scene_page
from bvdesk.charts.sheet import Sheet
from bvdesk.core.cancel import checkpoint
from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.formatting import describe_unknown
from bvdesk.document import Document, Scene
from bvdesk.document.narration import fill_placeholders
from bvdesk.document.privacy.disclosure import RowsInside
from bvdesk.engine.execution.runner import Run
from bvdesk.export.figures import Size, choose_page, draw_page, result_origin
from bvdesk.recognition.few_references import held_out_results
from bvdesk.recognition.pad import Pad, PadReading, read_pad
from bvdesk.recognition.recogniser import load_recogniser
from bvdesk.version import __version__

ProgressCallback = Callable[[str, float], None]  # is told what is happening, and the fraction that is done


class EncodedFile(NamedTuple):
    """The content of a file, and the users' tables whose single rows it shows."""

    content: bytes
    rows: RowsInside


def ignore_progress(_text: str, _fraction: float) -> None:
    """Do nothing. This is the default `ProgressCallback`."""


def run_scenes(document: Document, on_progress: ProgressCallback = ignore_progress) -> Document:
    """Run the scenes that have no result yet, or one that is out of date. A pad needs none."""
    for index in range(len(document.scenes)):
        scene = document.scenes[index]  # an earlier scene's run may have supplied its result
        if scene.pad or (scene.result and not scene.stale):
            continue
        on_progress(f"Running scene {index + 1}", index / len(document.scenes))
        try:
            document = document.supplied_with(Run(scene.study.checked()).execute())
        except InputError as error:
            raise InputError(f"Scene {index + 1} has no result, and cannot be run. {error}") from None
    return document


def scene_page(scene: Scene, size: Size, plot: str | None = None) -> Page:
    """Build the figure that `plot` names, or else what the scene shows, under the scene's words."""
    if scene.pad and plot:
        page = pad_page(scene.pad, plot)
    elif scene.pad:
        page = pad_scene_page(_read_pad(scene.pad), size.is_slide)
    else:
        page = _result_page(scene_focus(scene), size, plot)
    return replace(page, heading=scene_heading(scene, size))


def _result_page(focus: Focus, size: Size, plot: str | None) -> Page:
    if plot:
        return choose_page(focus.result, plot, view=focus.view)
    if focus.layout != "overview":
        return choose_page(focus.result, focus.layout, view=focus.view)
    if size.is_slide:
        return Page("Overview", (sheet_in_view(with_main_panels(focus)),))
    return choose_page(focus.result, "all", view=focus.view)


def pad_page(pad: Pad, plot: str | None) -> Page:
    """Build the figure of a drawing that `plot` names, or else the one that the pad shows."""
    pages = pad_pages(_read_pad(pad))
    if plot is not None and plot not in pages:
        raise SettingError("plot", describe_unknown("plot", plot, pages))
    return pages[plot or pad.charts]


def _read_pad(pad: Pad) -> PadReading:
    checkpoint()
    return read_pad(load_recogniser(), pad)


def scene_heading(scene: Scene, size: Size) -> Heading:
    """Word a scene's title and text. A slide always has a title. The task and the question are left to handouts."""
    script = scene.script
    paragraphs = [fill_placeholders(text, scene) for text in script.text.splitlines() if text.strip()]
    has_equation = "equation" in script.controls and scene.view.layout != "side-by-side"
    if script.text and scene.pad:
        paragraphs.append(held_out_results().sentence(scene.pad.references))
    elif script.text and scene.result and has_equation:
        paragraphs.append(equation_text(scene_focus(scene)))
    default_title = scene.default_title if size.is_slide else ""
    return Heading(fill_placeholders(script.title, scene) or default_title, tuple(paragraphs))


def scene_focus(scene: Scene) -> Focus:
    """Find what is in view in a scene that has a result."""
    assert scene.result
    return Focus(scene.result, scene.view)


def sheet_in_view(focus: Focus) -> Sheet:
    """Build the charts that are in view, which must not be the overview."""
    sheet = layout_sheet(focus.refitted())
    assert sheet
    return sheet


def scene_origin(scene: Scene) -> str:
    """Describe in JSON what a scene's exports are made from. A picture on the pad is left out."""
    if scene.pad:
        return json.dumps({"bvdesk": __version__, **scene.pad.model_dump(mode="json", exclude={"picture"})})
    return result_origin(scene.result) if scene.result else ""


def rows_drawn(scene: Scene, pages: Iterable[Page]) -> RowsInside:
    """Find the tables whose single rows are on these pages of a scene."""
    return rows_in_scenes((scene, page) for page in pages)


def rows_in_scenes(pages: Iterable[tuple[Scene, Page]]) -> RowsInside:
    """Find the tables whose single rows are on these pages, each of which comes with its scene."""
    return RowsInside.of(scene.result.study for scene, page in pages if scene.result and page.shows_rows)


def scenes_to_pdf(scenes: Sequence[Scene], size: Size, plot: str | None, on_progress: ProgressCallback) -> EncodedFile:
    """Draw each scene on a page of one PDF."""
    from bvdesk.export.matplotlib_renderer import encode_pdf

    pages = []
    figures = []
    for index, scene in enumerate(scenes):
        checkpoint()
        on_progress(f"Drawing scene {index + 1}", index / len(scenes))
        page = scene_page(scene, size, plot)
        pages.append((scene, page))
        figures.append(draw_page(replace(page, width=WIDE_PAGE), size))
    title = fill_placeholders(scenes[0].script.title, scenes[0]) or "Scenes"
    origins = [json.loads(scene_origin(scene) or "{}") for scene in scenes]
    return EncodedFile(encode_pdf(figures, title, json.dumps(origins)), rows_in_scenes(pages))

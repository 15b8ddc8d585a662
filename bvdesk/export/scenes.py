"""Scenes as pages of charts under their words, and the pages as one PDF."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from string import ascii_uppercase
from typing import NamedTuple

from bvdesk.charts.arrangements import LAYOUT_TITLES, sheets_of
from bvdesk.charts.equation import equation_text
from bvdesk.charts.focus import Focus
from bvdesk.charts.heading import Blocks, Heading
from bvdesk.charts.pages import WIDE_PAGE, Page
from bvdesk.charts.question import HiddenAnswer
from bvdesk.charts.recognition.pages import pad_pages, pad_scene_page
from bvdesk.charts.sheet import Sheet
from bvdesk.charts.zoom import zoom_sheet
from bvdesk.core.cancel import checkpoint
from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.formatting import describe_unknown
from bvdesk.document import Document, Scene, SceneKind
from bvdesk.document.narration import is_title_slide, narrate, narrate_line, narrate_title, plain_title
from bvdesk.document.privacy.disclosure import RowsInside
from bvdesk.engine.execution.runner import Run
from bvdesk.export.figures import choose_page, lay_out, result_origin
from bvdesk.export.size import Size
from bvdesk.prose.blocks import Style, labelled, plain, plain_text, restyled
from bvdesk.recognition.few_references import held_out_results
from bvdesk.recognition.pad import Pad, PadReading, read_pad
from bvdesk.recognition.recogniser import load_recogniser
from bvdesk.version import __version__

WRITING = "writing"  # the name of the chart of what is on the pad
_KIND_NAMES = {
    SceneKind.CHARTS: "charts",
    SceneKind.DRAWING: "a drawing",
    SceneKind.WORDS: "only words",
    SceneKind.PICTURE: "a picture",
}
MUTED = Style(ink="muted")

ProgressCallback = Callable[[str, float], None]  # is told what is happening, and the fraction that is done


class EncodedFile(NamedTuple):
    """The content of a file, and the users' tables whose single rows it shows."""

    content: bytes
    rows: RowsInside


def ignore_progress(_text: str, _fraction: float) -> None:
    """Do nothing. This is the default `ProgressCallback`."""


def run_scenes(document: Document, on_progress: ProgressCallback = ignore_progress) -> Document:
    """Run the scenes that have no result yet, or one that is out of date. Only scenes of charts need one."""
    for index in range(len(document.scenes)):
        scene = document.scenes[index]  # an earlier scene's run may have supplied its result
        if is_ready(scene):
            continue
        on_progress(f"Running scene {index + 1}", index / len(document.scenes))
        try:
            document = document.supplied_with(Run(scene.study.checked()).execute())
        except InputError as error:
            raise InputError(f"Scene {index + 1} has no result, and cannot be run. {error}") from None
    return document


def is_ready(scene: Scene) -> bool:
    """Tell whether a scene can be exported without a run."""
    return not scene.has_charts or (scene.result is not None and not scene.stale)


def describe_kind(scene: Scene) -> str:
    """Say what a scene shows, as the object of a sentence."""
    return _KIND_NAMES[scene.kind]


def scene_page(scene: Scene, size: Size, plot: str | None = None) -> Page:
    """Build the figure that `plot` names, or else what the scene shows and asks, with the scene's words."""
    page = replace(_figure_of(scene, size, plot), heading=scene_heading(scene, size))
    if plot or not scene.script.question:
        return page
    asking = Heading(page.heading.title, _question(scene), picture=scene.picture)
    question = replace(page, sheets=_given_with_question(scene, page.sheets), heading=asking)
    answering = replace(page.heading, words=right_answer(scene) + page.heading.words)
    return replace(page, heading=answering, question=question)


def _figure_of(scene: Scene, size: Size, plot: str | None) -> Page:
    if scene.pad:
        return pad_page(scene.pad, plot) if plot else pad_scene_page(_read_pad(scene.pad), size.is_slide)
    if not scene.has_charts:
        return Page(plain_title(scene), (), WIDE_PAGE)
    focus = scene_focus(scene)
    if plot:
        return choose_page(focus.result, plot, view=focus.view)
    sheet = sheet_in_view(focus)
    sheet = _with_pointers(sheet) if len(sheet.charts) > 1 else sheet
    return Page(LAYOUT_TITLES[focus.layout], (sheet,), WIDE_PAGE, turned_to=focus.view.turned_to)


def _given_with_question(scene: Scene, sheets: Sequence[Sheet]) -> tuple[Sheet, ...]:
    """Keep the charts that do not give a question's answer away. Of a drawing's, that is what is on the pad."""
    if not scene.has_charts:
        return tuple(sheet.only([WRITING]) for sheet in sheets if WRITING in sheet.charts)
    hidden = _hidden_answer(scene)
    return tuple(hidden.given(sheet) for sheet in sheets)


def answer_of(scene: Scene, sheets: Sequence[Sheet]) -> list[Sheet]:
    """Keep the charts that answer a scene's question. A table stays whole, since its columns' titles are part of the answer."""
    answers = []
    for sheet in sheets:
        hidden = _hidden_answer(scene).names if scene.has_charts else sheet.charts.keys() - {WRITING}
        if names := [name for name in sheet.charts if name in hidden or sheet.n_columns]:
            answers.append(sheet.only(names))
    return answers


def _hidden_answer(scene: Scene) -> HiddenAnswer:
    focus = scene_focus(scene).refitted()
    return HiddenAnswer(focus, sheets_of(focus))


def _question(scene: Scene) -> Blocks:
    """Word a scene's question, with a letter before each choice."""
    blocks = restyled(narrate_line(scene.script.question, scene), is_bold=True)
    for letter, choice in zip(ascii_uppercase, scene.script.choices, strict=False):
        blocks += labelled(f"{letter}.", narrate_line(choice, scene))
    return blocks


def right_answer(scene: Scene) -> Blocks:
    """Word the right choice of a scene's question, if there is one."""
    script = scene.script
    if not (script.question and script.answer):
        return ()
    index = script.answer - 1
    return labelled(f"Answer: {ascii_uppercase[index]}.", narrate_line(script.choices[index], scene))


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
    """Word a scene's title and text. A slide of charts always has a title. The task is left to handouts."""
    title = narrate_title(scene)
    if not title and size.is_slide and scene.kind in (SceneKind.CHARTS, SceneKind.DRAWING):
        title = plain(scene.default_title)
    words = narrate(scene.script.text, scene)
    return Heading(
        title, words, plain(scene_caption(scene), MUTED) if words else (), scene.picture, is_title_slide(scene)
    )


def scene_caption(scene: Scene) -> str:
    """Give the numbers that go with a scene's charts: the equation, or how well the digits are read."""
    if scene.pad:
        return held_out_results().sentence(scene.pad.references)
    has_equation = "equation" in scene.script.controls and scene.view.layout != "side-by-side"
    return equation_text(scene_focus(scene)) if scene.has_charts and scene.result and has_equation else ""


def scene_focus(scene: Scene) -> Focus:
    """Find what is in view in a scene that has a result."""
    assert scene.result
    return Focus(scene.result, scene.view)


def sheet_in_view(focus: Focus) -> Sheet:
    """Build the charts that the window shows: the enlarged one, or else the sheet that the view is turned to."""
    view = focus.view
    sheets = [zoom_sheet(sheet, view.zoom) for sheet in sheets_of(focus.refitted())]
    for sheet in sheets:
        if view.enlarged in sheet.charts:
            return sheet.only([view.enlarged])
    return next((sheet for sheet in sheets if view.turned_to in sheet.charts), sheets[0])


def _with_pointers(sheet: Sheet) -> Sheet:
    """Print the cursor and the inspected points, which say what the charts beside them show."""
    charts = {name: replace(chart, layers=chart.layers + chart.pointers) for name, chart in sheet.charts.items()}
    return replace(sheet, charts=charts)


def scene_origin(scene: Scene) -> str:
    """Describe in JSON what a scene's exports are made from. A picture on the pad is left out."""
    if scene.pad:
        return json.dumps({"bvdesk": __version__, **scene.pad.model_dump(mode="json", exclude={"picture"})})
    return result_origin(scene.result) if scene.result and scene.has_charts else ""


def rows_drawn(scene: Scene, pages: Iterable[Page]) -> RowsInside:
    """Find the tables whose single rows are on these pages of a scene."""
    return rows_in_scenes((scene, page) for page in pages)


def rows_in_scenes(pages: Iterable[tuple[Scene, Page]]) -> RowsInside:
    """Find the tables whose single rows are on these pages, each of which comes with its scene."""
    showing = (scene for scene, page in pages if page.shows_rows or (page.question and page.question.shows_rows))
    return RowsInside.of(scene.result.study for scene in showing if scene.result)


def scenes_to_pdf(scenes: Sequence[Scene], size: Size, plot: str | None, on_progress: ProgressCallback) -> EncodedFile:
    """Draw the pages of every scene as one PDF."""
    from bvdesk.export.matplotlib_renderer import encode_pdf

    pages = []
    figures = []
    for index, scene in enumerate(scenes):
        checkpoint()
        on_progress(f"Drawing scene {index + 1}", index / len(scenes))
        page = scene_page(scene, size, plot)
        pages.append((scene, page))
        printout = lay_out(replace(page, width=WIDE_PAGE), size)
        printout.warn_of_text()
        figures.extend([printout.draw(layout) for layout in printout.layouts])
    title = plain_text(narrate_title(scenes[0])) or "Scenes"
    origins = [json.loads(scene_origin(scene) or "{}") for scene in scenes]
    return EncodedFile(encode_pdf(figures, title, json.dumps(origins), size.resolution), rows_in_scenes(pages))

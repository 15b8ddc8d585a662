"""Scenes as pages, animations and handouts."""

import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from bvdesk.charts.animation import ANIMATIONS, animations, frame_seconds, frames, on_fixed_axes
from bvdesk.charts.catalogue import with_few_panels
from bvdesk.charts.chart import Sheet
from bvdesk.charts.equation import equation_text
from bvdesk.charts.layouts import layout_sheet
from bvdesk.charts.pages import Heading, Page
from bvdesk.charts.recognition.pages import PAD_ANIMATIONS, pad_frames, pad_pages, pad_scene_page
from bvdesk.charts.view import Focus
from bvdesk.core.cancel import checkpoint
from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.settings import listed, unknown
from bvdesk.diagnosis.rereading import tables_of
from bvdesk.document import Document, Scene
from bvdesk.document.narration import narrated
from bvdesk.document.privacy.disclosure import RowsInside
from bvdesk.engine.execution.runner import Run
from bvdesk.engine.results.result import Result
from bvdesk.export.figures import Size, encoded, figure_of, origin_of, page_of
from bvdesk.recognition.few_references import held_out
from bvdesk.recognition.pad import Pad, PadReading, read_pad
from bvdesk.recognition.recogniser import usual_recogniser
from bvdesk.version import __version__

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from PIL.Image import Image

Report = Callable[[str, float], None]  # told what is happening, and the share that is done

MOST_GIF_PIXELS = 400_000_000  # in all its frames
LAST_FRAME = 1.5  # seconds


def unreported(_text: str, _share: float) -> None:
    pass


def with_results(document: Document, report: Report = unreported) -> Document:
    """Scenes that have none yet, or one that is out of date, are run. A pad needs none."""
    for number in range(len(document.scenes)):
        scene = document.scenes[number]
        if (scene.result is None or scene.stale) and not scene.pad:
            report(f"Running scene {number + 1}", number / len(document.scenes))
            try:
                document = document.supplied_with(Run(scene.study.checked()).execute())
            except InputError as error:
                raise InputError(f"Scene {number + 1} has no result, and cannot be run. {error}") from None
    return document


def scene_page(scene: Scene, size: Size, plot: str | None = None) -> Page:
    """The figure `plot`, or else what the scene shows, under the scene's words."""
    if scene.pad:
        pad = scene.pad
        page = _pad_page(pad, plot) if plot else pad_scene_page(_reading_of(pad), size.is_slide)
        return replace(page, heading=heading_of(scene, size))
    focus = _focus_of(scene)
    if plot is None and focus.layout == "overview" and size.is_slide:
        page = Page("Overview", (_sheet_of(with_few_panels(focus)),))
    else:
        page = page_of(focus.result, plot or ("all" if focus.layout == "overview" else focus.layout), view=scene.view)
    return replace(page, heading=heading_of(scene, size))


def rows_drawn(scene: Scene, pages: Iterable[Page]) -> RowsInside:
    """The rows that these pages of a scene show."""
    return RowsInside.of([scene.result.study] if scene.result and any(page.shows_rows for page in pages) else [])


def rows_in_scenes(scenes: Iterable[Scene], size: Size, plot: str | None = None) -> RowsInside:
    """The rows that the scenes' own pages show."""
    results = ((scene, scene.result) for scene in scenes if not scene.pad)
    return RowsInside.of(
        result.study
        for scene, result in results
        if result and tables_of(result.study) and scene_page(scene, size, plot).shows_rows
    )


def heading_of(scene: Scene, size: Size) -> Heading:
    """A slide always has a title. The task and the question are for the window and the handout."""
    script = scene.script
    paragraphs = [narrated(text, scene) for text in script.text.splitlines() if text.strip()]
    if scene.pad:
        paragraphs += [held_out().sentence(scene.pad.references)] * bool(script.text)
    elif scene.result and "equation" in script.controls and script.text and scene.view.layout != "side-by-side":
        paragraphs.append(equation_text(_focus_of(scene)))
    title = narrated(script.title, scene) or (scene.usual_title if size.is_slide else "")
    return Heading(title, tuple(paragraphs))


def scenes_as_pdf(scenes: Sequence[Scene], size: Size, plot: str | None = None, report: Report = unreported) -> bytes:
    from bvdesk.export.matplotlib_renderer import encode_pdf

    def figures() -> Iterator["Figure"]:
        for number, scene in enumerate(scenes):
            checkpoint()
            report(f"Drawing scene {number + 1}", number / len(scenes))
            page = scene_page(scene, size, plot)
            yield figure_of(replace(page, width=8.0), size)

    origins = [json.loads(origin_of_scene(scene) or "{}") for scene in scenes]
    return encode_pdf(list(figures()), narrated(scenes[0].script.title, scenes[0]) or "Scenes", json.dumps(origins))


@dataclass(frozen=True)
class Animation:
    """Of one scene. Without a `plot`, it shows the scene's layout, or a few of the overview's panels."""

    scene: Scene
    over: str | None = None  # by default the first that the scene has
    plot: str | None = None

    def pages(self, size: Size) -> list[Page]:
        pages = self._of_pad(self.scene.pad) if self.scene.pad else self._of_result()
        rows = [on_fixed_axes([_marked(page.sheets[row]) for page in pages]) for row in range(len(pages[0].sheets))]
        heading = Heading(heading_of(self.scene, size).title)
        return [
            replace(page, sheets=sheets, heading=heading)
            for page, sheets in zip(pages, zip(*rows, strict=True), strict=True)
        ]

    def rows_drawn(self, size: Size) -> RowsInside:
        is_of_a_table = self.scene.result and tables_of(self.scene.result.study)
        return rows_drawn(self.scene, self.pages(size) if is_of_a_table else [])

    def _of_pad(self, pad: Pad) -> list[Page]:
        over = self.over or ("value" if pad.charts == "references" else "bending")
        if over not in PAD_ANIMATIONS:
            raise SettingError("over", f'a drawing has no "{over}" to animate; use {listed(list(PAD_ANIMATIONS))}.')
        plot = self.plot or ("match" if (over, pad.charts) == ("bending", "references") else None)
        return [_pad_page(frame, plot) for frame in pad_frames(pad, over)]

    def _of_result(self) -> list[Page]:
        focus, over = _focus_of(self.scene), self._over()
        if self.plot is None and (focus.layout == "overview" or (focus.layout, over) == ("side-by-side", "value")):
            focus = with_few_panels(focus, over)
        pages = []
        for view in frames(focus, over):
            checkpoint()
            if self.plot:
                pages.append(page_of(focus.result, self.plot, view=view))
            else:
                pages.append(Page(ANIMATIONS[over], (_sheet_of(Focus(focus.result, view)),), 7.5))
        return pages

    def as_gif(self, size: Size, report: Report = unreported, most_frames: int | None = None) -> bytes:
        """`most_frames` thins it out, for a preview."""
        from PIL import Image

        pages = self.pages(size)
        pages = pages[:: -(-len(pages) // (most_frames or len(pages)))]
        size = size.for_animation()
        if not size.is_slide:  # the frames must be alike, whatever their titles and legends need
            size = replace(size, height=float(figure_of(pages[-1], size).get_size_inches()[1]))
        pictures: list[Image.Image] = []
        for number, page in enumerate(pages):
            checkpoint()
            report(f"Drawing frame {number + 1} of {len(pages)}", number / len(pages))
            pictures.append(Image.open(io.BytesIO(encoded(page, ".png", size, ""))))
            if len(pages) * pictures[0].width * pictures[0].height > MOST_GIF_PIXELS:
                raise InputError(
                    f"The frames would have over {MOST_GIF_PIXELS // 10**6} megapixels in all. Lower the dpi."
                )
        return _gif_of(pictures, origin_of_scene(self.scene))

    def _over(self) -> str:
        possible = animations(_focus_of(self.scene))
        if self.over is not None and self.over not in ANIMATIONS:
            raise SettingError("over", unknown("animation", self.over, ANIMATIONS))
        if not possible:
            raise InputError("There is nothing to animate: this result has no sweep, and no fits to draw.")
        if self.over not in (None, *possible):
            raise SettingError("over", f'this result has no "{self.over}" to animate; use {listed(possible)}.')
        return self.over or possible[0]


def origin_of_scene(scene: Scene) -> str:
    """What an export was made from. A picture on the pad is left out."""
    if scene.pad:
        return json.dumps({"bvdesk": __version__, **scene.pad.model_dump(mode="json", exclude={"picture"})})
    return origin_of(scene.result) if scene.result else ""


def _reading_of(pad: Pad) -> PadReading:
    checkpoint()
    return read_pad(usual_recogniser(), pad)


def _pad_page(pad: Pad, plot: str | None) -> Page:
    pages = pad_pages(_reading_of(pad))
    if plot is not None and plot not in pages:
        raise SettingError("plot", unknown("plot", plot, pages))
    return pages[plot or pad.charts]


def _gif_of(pictures: Sequence["Image"], origin: str) -> bytes:
    """One palette serves every frame, so that no colour flickers."""
    from PIL import Image

    width, height = pictures[0].size
    samples = Image.new("RGB", (width, 3 * height))
    for place, picture in enumerate((pictures[0], pictures[len(pictures) // 2], pictures[-1])):
        samples.paste(picture, (0, place * height))
    palette = samples.quantize(255, Image.Quantize.MAXCOVERAGE)
    first, *others = (each.convert("RGB").quantize(palette=palette, dither=Image.Dither.NONE) for each in pictures)
    durations = [1000 * frame_seconds(len(pictures))] * len(others) + [1000 * LAST_FRAME]
    buffer = io.BytesIO()
    first.save(buffer, "GIF", save_all=True, append_images=others, duration=durations, loop=0, comment=origin)
    return buffer.getvalue()


def _focus_of(scene: Scene) -> Focus:
    assert isinstance(scene.result, Result)
    return Focus(scene.result, scene.view)


def _sheet_of(focus: Focus) -> Sheet:
    sheet = layout_sheet(focus.refitted())
    assert sheet
    return sheet


def _marked(sheet: Sheet) -> Sheet:
    """In an animation, the cursor on the curves is part of the story."""
    charts = dict(sheet.charts)
    for name, chart in charts.items():
        if chart.x.label != "x" and not chart.is_map:
            charts[name] = replace(chart, layers=chart.layers + chart.pointers)
    return replace(sheet, charts=charts)

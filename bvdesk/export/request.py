"""An export as the window asks for it: writing it, and previewing it."""

from dataclasses import dataclass, replace
from pathlib import Path

from bvdesk.charts.pages import WIDE_PAGE, Page
from bvdesk.core.cancel import checkpoint
from bvdesk.core.safe_write import Inputs
from bvdesk.document import Document
from bvdesk.document.privacy.disclosure import RowsInside
from bvdesk.export.animation import Animation
from bvdesk.export.figures import MIN_DPI, SLIDE_WIDTH, Size, encode_page
from bvdesk.export.formats import ANIMATION_FORMATS, WEB_FORMATS, export_document, write_encoded, write_page
from bvdesk.export.scenes import (
    ProgressCallback,
    scene_heading,
    scene_page,
)
from bvdesk.export.web_pages import IMAGE_SIZE, to_handout

THIS_SCENE = "this scene"
ALL_SCENES = "all scenes"
PREVIEW_FRAMES = 8
PREVIEW_OVERSAMPLING = 1.5  # of a single picture, which is quick to draw
PREVIEW_HANDOUT_SIZE = replace(IMAGE_SIZE, dpi=62)
PREVIEW_IMAGE_WIDTH = 560  # pixels, so that a handout's pictures fit the dialog


@dataclass(frozen=True)
class ExportRequest:
    """An export as the window's dialog describes it: what, in which format, and how large."""

    document: Document
    name: str  # of one of the scene's pages, or THIS_SCENE, or ALL_SCENES
    named_page: Page | None  # the page of that name
    suffix: str
    size: Size
    over: str | None = None  # what an animation runs through

    @property
    def is_long(self) -> bool:
        """Whether writing it takes long enough to need a progress bar."""
        return self.name == ALL_SCENES or self.suffix in ANIMATION_FORMATS

    @property
    def page(self) -> Page:
        """The page that a single figure shows."""
        scene = self.document.scene
        if self.named_page is None:
            return scene_page(scene, self.size)
        if self.size.is_slide:
            return replace(self.named_page, heading=scene_heading(scene, self.size))
        return self.named_page

    @property
    def _animation(self) -> Animation:
        return Animation(self.document.scene, self.over, None if self.name == THIS_SCENE else self.name)

    def write(self, path: Path, inputs: Inputs, on_progress: ProgressCallback) -> RowsInside:
        """Write the export in the format of the path's suffix, which the user may have changed."""
        suffix = path.suffix.lower()
        if self.name == ALL_SCENES:
            return export_document(self.document, path, self.size, None, on_progress, inputs)
        if suffix in ANIMATION_FORMATS:
            return write_encoded(self._animation.to_gif(self.size, on_progress), path, inputs)
        if suffix in WEB_FORMATS:
            return write_encoded(to_handout([self.document.scene]), path, inputs)
        return write_page(self.page, self.document.scene, path, self.size, inputs)

    def preview(self, pixels: float) -> list[bytes]:
        """Make small files, about `pixels` wide: a web page, a GIF, or a PNG for each page.

        No scene is run, and one that would need it has an empty file.
        """
        scenes = self.document.scenes if self.name == ALL_SCENES else (self.document.scene,)
        if self.suffix in WEB_FORMATS:
            return [to_handout(scenes, size=PREVIEW_HANDOUT_SIZE, image_width=PREVIEW_IMAGE_WIDTH).content]
        if self.suffix in ANIMATION_FORMATS:
            return [self._animation.to_gif(self._preview_size(pixels), max_frames=PREVIEW_FRAMES).content]
        size = self._preview_size(PREVIEW_OVERSAMPLING * pixels if len(scenes) == 1 else pixels)
        if self.name != ALL_SCENES:
            return [encode_page(self.page, ".png", size, origin="")]
        pictures = []
        for scene in scenes:
            checkpoint()
            is_ready = scene.pad or (scene.result and not scene.stale)
            pictures.append(encode_page(scene_page(scene, size), ".png", size, origin="") if is_ready else b"")
        return pictures

    def _preview_size(self, pixels: float) -> Size:
        inches = SLIDE_WIDTH if self.size.is_slide else max(self.size.width or WIDE_PAGE, self.size.height or 0)
        return replace(self.size, dpi=max(MIN_DPI, pixels / inches))

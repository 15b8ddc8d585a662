"""An export as the window's dialog describes it: what, in which format, and how large."""

from dataclasses import dataclass, replace
from pathlib import Path

from bvdesk.charts.pages import Page
from bvdesk.core.cancel import checkpoint
from bvdesk.core.safe_write import Inputs
from bvdesk.document import Document
from bvdesk.document.privacy.disclosure import RowsInside
from bvdesk.export.figures import SLIDE_WIDTH, Size, encoded
from bvdesk.export.formats import ANIMATED, REPORTS, export_document, write_animation, write_handout, write_page
from bvdesk.export.handout import as_handout
from bvdesk.export.scenes import Animation, Report, heading_of, scene_page

SCENE, ALL_SCENES = "this scene", "all scenes"
PREVIEWED_FRAMES = 8


@dataclass(frozen=True)
class Order:
    document: Document
    name: str  # of one of the scene's pages, or SCENE, or ALL_SCENES
    named_page: Page | None
    suffix: str
    size: Size
    over: str | None = None

    @property
    def is_long(self) -> bool:
        return self.name == ALL_SCENES or self.suffix in ANIMATED

    @property
    def page(self) -> Page:
        scene, page = self.document.scene, self.named_page
        if page is None:
            return scene_page(scene, self.size)
        return replace(page, heading=heading_of(scene, self.size)) if self.size.is_slide else page

    def write(self, path: Path, inputs: Inputs, report: Report) -> RowsInside:
        """In the format of the path's suffix."""
        suffix = path.suffix.lower()
        if self.name == ALL_SCENES:
            return export_document(self.document, path, self.size, None, report, inputs)
        if suffix in ANIMATED:
            return write_animation(self._animation, path, self.size, inputs, report)
        if suffix in REPORTS:
            return write_handout([self.document.scene], path, inputs)
        return write_page(self.page, self.document.scene, path, self.size, inputs)

    def preview(self, pixels: float) -> list[bytes]:
        """Small files, about so many pixels wide: a PNG for each page, a GIF or a web page. It runs no scene."""
        scenes = self.document.scenes if self.name == ALL_SCENES else (self.document.scene,)
        inches = SLIDE_WIDTH if self.size.is_slide else max(self.size.width or 8, self.size.height or 0)
        sharpness = 1.5 if len(scenes) == 1 and self.suffix not in ANIMATED else 1
        size = replace(self.size, dpi=max(30, sharpness * pixels / inches))
        if self.suffix in REPORTS:
            return [as_handout(scenes, dpi=62).encode()]
        if self.suffix in ANIMATED:
            return [self._animation.as_gif(size, most_frames=PREVIEWED_FRAMES)]
        if self.name != ALL_SCENES:
            return [encoded(self.page, ".png", size, "")]
        pictures = []
        for scene in scenes:
            checkpoint()
            is_ready = scene.pad or (scene.result and not scene.stale)
            pictures.append(encoded(scene_page(scene, size), ".png", size, "") if is_ready else b"")
        return pictures

    @property
    def _animation(self) -> Animation:
        return Animation(self.document.scene, self.over, None if self.name == SCENE else self.name)

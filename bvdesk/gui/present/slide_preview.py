"""A scene's slide in small, as an audience will see it."""

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from bvdesk.charts.focus import Focus
from bvdesk.controllers.stage import NO_CHOICE
from bvdesk.document import Scene
from bvdesk.gui.canvas.thumbnail import add_frame, draw_thumbnail, sketch_charts
from bvdesk.gui.present.slide import Slide
from bvdesk.gui.present.slide_layout import PRESENTED_FONT_SIZE, REFERENCE_SIZE
from bvdesk.gui.present.slide_words import KINDS_WITHOUT_CHARTS
from bvdesk.gui.widgets.theme import Theme
from bvdesk.recognition.pad import Pad

CONTROLS_HEIGHT = 0.08  # the share of a presented slide that its last line takes
THUMBNAIL_SOURCE_WIDTH = 640  # pixels, of the slide that is scaled down to a thumbnail


class _ChartSketch(QWidget):
    """A scene's charts without their words. They are drawn again only when they or the widget's size change."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self._scene: Scene | None = None
        self._drawn: tuple[object, QPixmap] | None = None
        theme.changed.connect(self._forget)

    def show_scene(self, scene: Scene) -> None:
        self._scene = scene
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._scene is None:
            return
        key = (thumbnail_key(self._scene), self.size())
        if self._drawn is None or self._drawn[0] != key:
            self._drawn = (
                key,
                sketch_charts(_charts_of(self._scene), self.size(), self._theme, self.devicePixelRatioF()),
            )
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._drawn[1])

    def _forget(self) -> None:
        self._drawn = None
        self.update()


class SlidePreview(QWidget):
    """A slide with a projector's proportions, in the middle of the widget."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self._sketch = _ChartSketch(theme)
        self.slide = Slide(self._sketch, theme)
        self.slide.setParent(self)
        for button in self.slide.choices:
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_scene(self, scene: Scene, is_asking: bool = False) -> None:
        self._sketch.show_scene(scene)
        self.slide.show_scene(scene, None if is_asking else NO_CHOICE)

    def minimumSizeHint(self) -> QSize:
        return REFERENCE_SIZE / 4

    def resizeEvent(self, event: QResizeEvent) -> None:
        frame = self._frame()
        self.slide.setGeometry(frame.adjusted(1, 1, -1, -round(CONTROLS_HEIGHT * frame.height())))
        self.slide.set_font_size(max(PRESENTED_FONT_SIZE * frame.width() // REFERENCE_SIZE.width(), 1))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(self._theme.colour("frame"))
            painter.setBrush(self._theme.colour("background"))
            painter.drawRect(self._frame().adjusted(0, 0, -1, -1))

    def _frame(self) -> QRect:
        size = REFERENCE_SIZE.scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
        return QRect((self.width() - size.width()) // 2, (self.height() - size.height()) // 2, *size.toTuple())


def thumbnail_key(scene: Scene) -> object:
    """Return what a scene's thumbnail is drawn from. Scenes with equal keys share one."""
    if scene.kind in KINDS_WITHOUT_CHARTS:
        return scene.script, scene.picture
    return scene.pad or (scene.result, scene.view)


def draw_scene_thumbnail(scene: Scene, size: QSize, theme: Theme, ratio: float = 1) -> QPixmap:
    """Draw a scene's charts; or, if it has none, its slide. `ratio` is the device pixel ratio."""
    if scene.kind not in KINDS_WITHOUT_CHARTS:
        return draw_thumbnail(_charts_of(scene), size, theme, ratio)
    preview = SlidePreview(theme)
    preview.resize(REFERENCE_SIZE * (THUMBNAIL_SOURCE_WIDTH / REFERENCE_SIZE.width()))
    preview.show_scene(scene)
    small = preview.grab().scaled(size * ratio, mode=Qt.TransformationMode.SmoothTransformation)
    preview.deleteLater()
    small.setDevicePixelRatio(ratio)
    add_frame(small, theme)
    return small


def _charts_of(scene: Scene) -> Focus | Pad | None:
    return scene.pad or (Focus(scene.result, scene.view) if scene.result else None)

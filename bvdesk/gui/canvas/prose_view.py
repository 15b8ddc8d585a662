"""The widget that shows an author's words."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QContextMenuEvent, QFontInfo, QGuiApplication, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QMenu, QSizePolicy

from bvdesk.gui.canvas.prose_painter import measure, paint_prose
from bvdesk.gui.widgets.factories import add_action
from bvdesk.gui.widgets.theme import Theme
from bvdesk.prose.blocks import Block, plain_text
from bvdesk.prose.lines import LINE_HEIGHT, ProseLayout, fit_prose


class ProseView(QAbstractScrollArea):
    """Blocks of words in the largest of its font sizes at which they fit. If they fit at none, they scroll."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.blocks: tuple[Block, ...] = ()
        self._theme = theme
        self._font_sizes: Sequence[int] = ()  # in pixels; without any, that of the widget's font
        self._is_centred = False
        self._max_lines = 0
        self.prose_layout = self._lay_out(0)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAutoFillBackground(False)
        theme.changed.connect(self.viewport().update)

    def text(self) -> str:
        """Return the words without their styles."""
        return plain_text(self.blocks)

    @property
    def scrolls(self) -> bool:
        return self.verticalScrollBar().maximum() > 0

    def show_blocks(self, blocks: Sequence[Block]) -> None:
        if tuple(blocks) != self.blocks:
            self.blocks = tuple(blocks)
            self.setAccessibleName(self.text())
            self._fit()

    def set_type(self, font_sizes: Sequence[int], is_centred: bool = False) -> None:
        """Set the font sizes to choose from, in pixels."""
        self._font_sizes = font_sizes
        self._is_centred = is_centred
        self._fit()

    def set_max_lines(self, count: int) -> None:
        """Have the widget ask for the height that its words need, up to that many lines."""
        self._max_lines = count
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._fit()

    def sizeHint(self) -> QSize:
        return QSize(0, math.ceil(min(self.prose_layout.height, self._room)))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            paint_prose(painter, self.prose_layout, QPointF(0, -self.verticalScrollBar().value()), self._theme)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        add_action(menu, "&Copy the words", lambda: QGuiApplication.clipboard().setText(self.text()))
        menu.popup(event.globalPos())

    @property
    def _sizes(self) -> Sequence[int]:
        return self._font_sizes or [QFontInfo(self.font()).pixelSize()]

    @property
    def _room(self) -> float:
        """The height of what is seen at one time. With a limit on lines, those are whole."""
        if not self._max_lines:
            return self.height()
        bottoms = self.prose_layout.line_bottoms
        return bottoms[self._max_lines - 1] if len(bottoms) > self._max_lines else self.prose_layout.height

    def _lay_out(self, width: int) -> ProseLayout:
        max_height = math.inf if self._max_lines else self.height()
        return fit_prose(self.blocks, width, max_height, self._sizes, measure, is_centred=self._is_centred)

    def _fit(self) -> None:
        height_before = self.sizeHint().height()
        bar = self.verticalScrollBar()
        width = self.width() - self.viewportMargins().left() - self.viewportMargins().right()
        self.prose_layout = self._lay_out(width)
        overflows = self.prose_layout.height > self._room
        if overflows:
            self.prose_layout = self._lay_out(width - bar.sizeHint().width())
        room = math.ceil(self._room)
        bar.setRange(0, max(math.ceil(self.prose_layout.height) - room, 0))
        bar.setPageStep(room)
        bar.setSingleStep(round(LINE_HEIGHT * self.prose_layout.size))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if overflows else Qt.FocusPolicy.NoFocus)
        self.viewport().update()
        if self._max_lines and self.sizeHint().height() != height_before:
            self.updateGeometry()

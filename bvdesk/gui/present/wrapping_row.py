"""A row of widgets that goes on in further lines when it is too long."""

from collections.abc import Sequence

from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from bvdesk.gui.widgets.factories import NO_MARGINS, fill_layout

SPACING = 6  # pixels


class WrappingRow(QWidget):
    """Widgets from left to right, each at least as wide as it needs. Those that can expand share a line's spare room."""

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._layout = fill_layout(QVBoxLayout(self), margins=NO_MARGINS, spacing=SPACING)
        self._lines: list[list[QWidget]] = []

    def arrange(self, widgets: Sequence[QWidget], width: int) -> None:
        """Put those of its children that are not hidden into as few lines of that width as they need."""
        lines = _break_into_lines([widget for widget in widgets if not widget.isHidden()], width)
        if lines == self._lines:
            return
        self._lines = lines
        while self._layout.count():
            self._layout.takeAt(0)
        for line in lines:
            layout = fill_layout(QHBoxLayout(), spacing=SPACING)
            self._layout.addLayout(layout)
            for widget in line:
                layout.addWidget(widget, int(widget.sizePolicy().horizontalPolicy() is QSizePolicy.Policy.Expanding))
            layout.addStretch(0)


def _break_into_lines(widgets: Sequence[QWidget], width: int) -> list[list[QWidget]]:
    lines: list[list[QWidget]] = []
    room = 0
    for widget in widgets:
        needed = widget.minimumWidth() or widget.minimumSizeHint().width()
        if needed > room or not lines:
            lines.append([])
            room = width
        lines[-1].append(widget)
        room -= needed + SPACING
    return lines

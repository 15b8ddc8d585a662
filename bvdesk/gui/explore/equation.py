"""The equation with its live numbers. Pointing at a term lights it in every chart."""

import html

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QEnterEvent, QFocusEvent, QFont, QFontMetricsF
from PySide6.QtWidgets import QHBoxLayout, QLabel, QWidget

from bvdesk.charts.equation import Term, equation
from bvdesk.charts.view import Focus
from bvdesk.gui.widgets.basic import made, plain_label
from bvdesk.gui.widgets.theme import Theme

MOST_TERMS = 6


class _TermLabel(QLabel):
    pointed_at = Signal(object)  # the term, or None once the pointer or the focus has left it

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText)
        self.term: Term | None = None
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.WhatsThisCursor)
        self.setProperty("role", "term")

    def enterEvent(self, event: QEnterEvent) -> None:
        self.pointed_at.emit(self.term)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed_at.emit(None)

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self.pointed_at.emit(self.term)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.pointed_at.emit(None)


class Equation(QWidget):
    explained = Signal(str)  # the meaning of the term that is pointed at; empty if none is

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme, self._terms = theme, list[Term]()
        self.labels = [made(_TermLabel) for _ in range(MOST_TERMS)]
        self._signs = [plain_label(role="muted") for _ in range(MOST_TERMS)]
        line = QHBoxLayout(self)
        line.setContentsMargins(0, 0, 0, 0)
        line.setSpacing(2)
        for sign, label in zip(self._signs, self.labels, strict=True):
            line.addWidget(sign)
            line.addWidget(label)
            label.pointed_at.connect(self._light)
        line.addStretch()
        theme.changed.connect(self._write)

    def text(self) -> str:
        return " ".join(f"{term.sign} {term}" for term in self._terms).strip()

    def largest_type(self, width: int) -> int:
        """The size in pixels at which it fills this width. That ignores its numbers, so as to hold still as they change."""
        font = QFont(self.font())
        font.setPixelSize(100)
        font.setBold(True)
        words = "".join(f" {term.sign} {term.name} 0.000 " for term in self._terms)
        return int(100 * width / max(QFontMetricsF(font).horizontalAdvance(words), 1))

    def show_focus(self, focus: Focus | None) -> None:
        terms = equation(focus) if focus else []
        if terms != self._terms:
            self._terms = terms
            self._write()

    def _write(self) -> None:
        for place, (sign, label) in enumerate(zip(self._signs, self.labels, strict=True)):
            term = label.term = self._terms[place] if place < len(self._terms) else None
            sign.setVisible(bool(term and term.sign))
            label.setVisible(term is not None)
            if term:
                colour = self._theme.colour(term.ink).name()
                sign.setText(term.sign)
                label.setText(f'<span style="color: {colour}"><b>{html.escape(term.name)}</b> {term.value}</span>')
                label.setAccessibleName(str(term))
                label.setAccessibleDescription(term.meaning)

    def _light(self, term: Term | None) -> None:
        self._theme.highlight(term.key if term else "")
        self.explained.emit(term.meaning if term else "")

"""The equation of the error with its live numbers. Pointing at a term highlights it in every chart."""

from dataclasses import replace
from itertools import zip_longest

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QEnterEvent, QFocusEvent, QFont, QFontMetricsF, QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout, QWidget

from bvdesk.charts.equation import SEPARATOR, Term, equation
from bvdesk.charts.focus import Focus
from bvdesk.gui.widgets.basic import is_mouse_down
from bvdesk.gui.widgets.factories import NO_MARGINS, STRETCH, fill_layout, make_label
from bvdesk.gui.widgets.theme import Theme

MAX_TERMS = 6
SPACING = 2  # pixels, as are the margins
TERM_MARGINS = (5, 0, 5, 0)
TRIAL_FONT_SIZE = 100  # pixels, at which the text is measured


class _TermLabel(QFrame):
    """One term, which the pointer or the Tab key can point at. Its labels are plain, since rich text is slow to measure."""

    pointed_at = Signal(object)  # the term, or None once the pointer or the focus has left it

    def __init__(self) -> None:
        super().__init__()
        self.term: Term | None = None
        self.name = make_label(role="title")
        self.value = make_label()
        fill_layout(QHBoxLayout(self), self.name, self.value, margins=TERM_MARGINS, spacing=0)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.WhatsThisCursor)
        self.setProperty("role", "term")

    def show_term(self, term: Term, colour: str) -> None:
        style = f"QLabel {{ color: {colour} }}"
        if style != self.styleSheet():
            self.setStyleSheet(style)
        self.name.setText(term.name)
        self.value.setText(f" {term.value}")  # the space grows with the font
        self.setAccessibleName(str(term))
        self.setAccessibleDescription(term.meaning)

    def enterEvent(self, event: QEnterEvent) -> None:
        self.pointed_at.emit(self.term)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed_at.emit(None)

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self.pointed_at.emit(self.term)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.pointed_at.emit(None)


class EquationBar(QWidget):
    """A row of the equation's terms, each in its colour and after its sign. If it `wraps`, it takes the lines it needs."""

    hovered = Signal(str)  # the meaning of the term that is pointed at; empty if none is

    def __init__(self, theme: Theme, wraps: bool = False) -> None:
        super().__init__()
        self._wraps = wraps
        self._theme = theme
        self.terms: list[Term] = []
        self.labels = [_TermLabel() for _ in range(MAX_TERMS)]
        self._signs = [make_label(role="muted") for _ in range(MAX_TERMS)]
        self._lines = [fill_layout(QHBoxLayout(), STRETCH, spacing=SPACING) for _ in range(MAX_TERMS)]
        self._line_numbers: list[int] = []  # of each term
        fill_layout(QVBoxLayout(self), *self._lines, margins=NO_MARGINS, spacing=0)
        self._move_to_lines([0] * MAX_TERMS)
        for label in self.labels:
            label.pointed_at.connect(self._highlight)
        theme.changed.connect(self._show_terms)

    def max_font_size(self, width: int) -> int:
        """Return the font size in pixels that fills a width. It ignores the numbers, so as to hold still as they change."""
        font = QFont(self.font())
        font.setPixelSize(TRIAL_FONT_SIZE)
        font.setBold(True)
        text = "".join(f" {term.sign} {term.name} 0.000 " for term in self.terms)
        return int(TRIAL_FONT_SIZE * width / max(QFontMetricsF(font).horizontalAdvance(text), 1))

    def show_focus(self, focus: Focus | None, hides_numbers: bool = False) -> None:
        terms = equation(focus) if focus else []
        if hides_numbers:
            terms = [replace(term, value="?") for term in terms]
        if terms != self.terms:
            self.terms = terms
            self._show_terms()

    def _show_terms(self) -> None:
        for sign, label, term in zip_longest(self._signs, self.labels, self.terms[:MAX_TERMS]):
            label.term = term
            sign.setVisible(bool(term and term.sign))
            label.setVisible(term is not None)
            if term:
                sign.setText(term.sign)
                label.show_term(term, self._theme.colour(term.ink).name())
        if self._wraps:
            self._wrap()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._wraps:
            self._wrap()

    def _wrap(self) -> None:
        """Break the equation before each term that would be cut. While the mouse is down, no line is given up."""
        line_numbers = []
        line = used = 0
        for label in self.labels:
            width = self._width_with_sign(label)
            if used and width and used + width > self.width():
                line += 1
                used = 0
            used += width
            line_numbers.append(line)
        would_move_charts = line < max(self._line_numbers) and is_mouse_down()
        if line_numbers != self._line_numbers and not would_move_charts:
            self._move_to_lines(line_numbers)
        self._hide_leading_separators()

    def _hide_leading_separators(self) -> None:
        for index, term in enumerate(self.terms[:MAX_TERMS]):
            if term.sign == SEPARATOR:
                starts_line = self._line_numbers[index] != self._line_numbers[index - 1]
                self._signs[index].setText("" if starts_line else SEPARATOR)

    def _width_with_sign(self, label: _TermLabel) -> int:
        if label.term is None:
            return 0
        return self.fontMetrics().horizontalAdvance(label.term.sign) + label.sizeHint().width() + 2 * SPACING

    def _move_to_lines(self, line_numbers: list[int]) -> None:
        self._line_numbers = line_numbers
        for sign, label, number in zip(self._signs, self.labels, line_numbers, strict=True):
            line = self._lines[number]
            for part in (sign, label):
                for other in self._lines:
                    other.removeWidget(part)
                line.insertWidget(line.count() - 1, part)  # before the stretch

    def _highlight(self, term: Term | None) -> None:
        self._theme.highlight(term.key if term else "")
        self.hovered.emit(term.meaning if term else "")

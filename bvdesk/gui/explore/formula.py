"""The box in which a curve's formula is typed."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QLineEdit, QVBoxLayout, QWidget

from bvdesk.controllers.session import Session
from bvdesk.datasets.curve.dataset import Curve
from bvdesk.datasets.curve.formula_tokens import FormulaError
from bvdesk.document import edits
from bvdesk.gui.widgets.basic import described, plain_label, row
from bvdesk.gui.widgets.editors import UndoKeyFilter
from bvdesk.gui.widgets.theme import Theme

TIP = "The truth, such as sin(2πx) + x^2, |x|, e^-x or x > 0.5. In a study file: formula."


class _MarkedLine(QLineEdit):
    """Underlines a stretch of its text."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme, self.marked = theme, (0, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        start, end = self.marked
        if end > start:
            advance, text = self.fontMetrics().horizontalAdvance, self.text()
            origin = self.cursorRect().center().x() + 1 - advance(text[: self.cursorPosition()])
            left, right = origin + advance(text[:start]), origin + advance(text[:end])
            with QPainter(self) as painter:
                painter.fillRect(left, 3, right - left, self.height() - 6, self._theme.colour("wrong", 0.25))
                painter.setPen(QPen(self._theme.colour("wrong"), 2))
                painter.drawLine(left, self.height() - 4, right, self.height() - 4)


class FormulaBox(QWidget):
    """Each keystroke that leaves a formula is an edit, and those up to Enter are one step of Undo."""

    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__()
        self._session, self._gestures = session, session.workspace.gestures
        self._curve: Curve | None = None
        self._gesture: int | None = None
        self._is_editing = False
        self.line = described(_MarkedLine(theme), "Formula", TIP)
        self.line.setPlaceholderText("sketched; type to replace it")
        UndoKeyFilter(self.line)
        self.line.textEdited.connect(self._typed)
        self.line.editingFinished.connect(self._end_gesture)
        self.mistake = plain_label(role="mistake", wrap=True)
        self.mistake.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.mistake.hide()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addWidget(row(plain_label("y =", role="heading"), self.line))
        layout.addWidget(self.mistake)

    def show_curve(self, curve: Curve) -> None:
        """A text that was refused stays while only other settings change. Another span may be all that it needed."""
        before, self._curve = self._curve, curve
        if self._is_editing:
            return
        self._end_gesture()
        is_same_truth = before is not None and (before.as_formula, before.knots) == (curve.as_formula, curve.knots)
        if not (is_same_truth and self.mistake.text()):
            self._mark(None)
            if self.line.text() != curve.as_formula:
                self.line.setText(curve.as_formula)
                self.line.setCursorPosition(0)

    def try_again(self) -> None:
        if self.mistake.text():
            self._typed(self.line.text())

    def _typed(self, text: str) -> None:
        self._gesture = self._gesture or self._gestures.new()
        self._is_editing = True
        try:
            with self._gestures.continuing(self._gesture):
                self._session.touch("type a formula", edits.set_dataset, "formula", text)
            self._mark(None)
        except FormulaError as error:
            self._mark(error)
        finally:
            self._is_editing = False

    def _mark(self, error: FormulaError | None) -> None:
        self.line.marked = (error.start, error.end) if error else (0, 0)
        self.line.update()
        self.mistake.setText(f"The formula {error.reason}{'' if error.reason.endswith('?') else '.'}" if error else "")
        self.mistake.setVisible(error is not None)

    def _end_gesture(self) -> None:
        self._gesture = None

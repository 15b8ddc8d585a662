"""One widget for each type of setting."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QWheelEvent
from PySide6.QtWidgets import QAbstractSpinBox, QCheckBox, QFileDialog, QLineEdit, QToolButton, QWidget

from bvdesk.core.number_lists import number_groups
from bvdesk.core.settings import Spec, number_text
from bvdesk.gui.widgets.basic import Dropdown, described, made, row


class UndoKeys(QObject):
    """Qt's fields always take Undo and Redo. This lets the keys through to the window unless the field has a use for them."""

    def __init__(self, field: QWidget, line: QLineEdit | None = None) -> None:
        """Without a `line`, what is typed in the field is an edit at once, and the keys always go through."""
        super().__init__(field)
        self._line = line
        field.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.ShortcutOverride:
            return False
        if event.matches(QKeySequence.StandardKey.Undo):
            return not (self._line and self._line.isUndoAvailable())
        if event.matches(QKeySequence.StandardKey.Redo):
            return not (self._line and self._line.isRedoAvailable())
        return False


def finish_typing(window: QWidget) -> None:
    """Enter what is being typed in the window, since a shortcut does not take the focus from the field."""
    field = window.focusWidget()
    if isinstance(field, NumberBox | TextBox):
        field.editingFinished.emit()


class NumberBox(QAbstractSpinBox):
    """Takes 1e-5 and 2⁶² alike. What is typed goes to the setting unclipped, so that a refusal can say what is allowed."""

    entered = Signal(object)

    def __init__(self, spec: Spec) -> None:
        super().__init__()
        self._spec, self._value = spec, 0.0
        self._typing, self._shown = False, ""
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        UndoKeys(self, self.lineEdit())
        self.lineEdit().textEdited.connect(self._note_typing)
        self.editingFinished.connect(self._typed)

    def show_value(self, value: float | None) -> None:
        """What is being typed is left alone. Otherwise the field's own Undo is emptied, for the document's to take over."""
        self._value = value or 0
        if not self._typing:
            text = "" if value is None else str(value) if isinstance(value, int) else number_text(value)
            self._shown = self._spec.zero if self._spec.zero and value == 0 else text
            self.lineEdit().setText(self._shown)
        self.update()

    def stepEnabled(self) -> QAbstractSpinBox.StepEnabledFlag:
        flag = QAbstractSpinBox.StepEnabledFlag
        up = flag.StepUpEnabled if self._spec.maximum is None or self._value < self._spec.maximum else flag.StepNone
        return up | (
            flag.StepDownEnabled if self._spec.minimum is None or self._value > self._spec.minimum else flag.StepNone
        )

    def stepBy(self, steps: int) -> None:
        """By the leading digit's unit, or a tenth of it where the number starts with 1."""
        self._typed()
        size = abs(self._value) * (0.5 if steps > 0 else 0.499)
        step = 10 ** math.floor(math.log10(size)) if size else 0.01
        if self._spec.type is int:
            value: float = self._value + steps * (
                1 if self._value < 50 or "seed" in self._spec.name else max(10, int(step))
            )
        else:
            value = float(f"{self._value + steps * step:.10g}")
        low, high = self._spec.minimum, self._spec.maximum
        self.entered.emit(min(max(value, -math.inf if low is None else low), math.inf if high is None else high))

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()

    def _note_typing(self) -> None:
        self._typing = self.lineEdit().isUndoAvailable()  # false again once the field's own Undo has taken it all back

    def _typed(self) -> None:
        if not self._typing:
            return
        self._typing, typed = False, self.text()
        self.entered.emit(self._as_number_text(typed))
        if self.text() == typed != self._shown:  # refused; Enter has emptied the field's Undo, which must take it back
            with QSignalBlocker(line := self.lineEdit()):
                line.setText(self._shown)
                line.selectAll()
                line.insert(typed)

    def _as_number_text(self, typed: str) -> str:
        text = typed.strip().replace("−", "-")
        if self._spec.zero and text in ("", self._spec.zero):
            return "0"
        may_separate_thousands = len(text.partition(",")[2]) == 3 and not text.startswith("0,")
        return text if may_separate_thousands else text.replace(",", ".")


class TextBox(QLineEdit):
    entered = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        UndoKeys(self, self)
        self.editingFinished.connect(self._typed)

    def show_value(self, text: str) -> None:
        """As NumberBox.show_value."""
        if not self._typing:
            cursor = self.cursorPosition() if text == self.text() else 0
            self.setText(text)
            self.setCursorPosition(cursor)

    @property
    def _typing(self) -> bool:
        return self.isModified() and self.isUndoAvailable()

    def _typed(self) -> None:
        if self._typing:
            self.setModified(False)
            self.entered.emit(self.text())


@dataclass(frozen=True)
class Editor:
    widget: QWidget
    show: Callable[[Any], None]


def editor_for(spec: Spec, choices: tuple[str, ...], changed: Callable[[Any], None]) -> Editor:
    tip = f"{spec.description} In a study file: {spec.name}" + (f", {spec.allowed}." if spec.numeric else ".")
    if spec.choices:
        choice = Dropdown(spec.title, tip)
        choice.on_choice(changed)
        return Editor(
            choice, lambda value: choice.offer({each: each.replace("_", " ").capitalize() for each in choices}, value)
        )
    if spec.type is bool:
        box = described(QCheckBox(), spec.title, tip)
        box.clicked.connect(lambda: changed(box.isChecked()))
        return Editor(box, box.setChecked)
    if spec.numeric:
        number = described(NumberBox(spec), spec.title, tip)
        number.entered.connect(changed)
        return Editor(number, number.show_value)
    if spec.type is Path:
        return _file_editor(spec, tip, changed)
    text = described(TextBox(), spec.title, tip)
    if spec.type is tuple:
        text.entered.connect(lambda typed: changed(" ".join(number_groups(typed)).split()))
        return Editor(text, lambda values: text.show_value(", ".join(map(number_text, values))))
    text.entered.connect(changed)
    return Editor(text, lambda value: text.show_value(value or ""))


def _file_editor(spec: Spec, tip: str, changed: Callable[[Any], None]) -> Editor:
    name = described(QLineEdit(readOnly=True, placeholderText="Built in"), spec.title, tip)
    UndoKeys(name)
    browse = described(made(QToolButton, text="…"), "Choose a file", tip)
    forget = described(made(QToolButton, text="✕"), "Go back to the built-in data")

    def choose() -> None:
        if path := QFileDialog.getOpenFileName(name, spec.description)[0]:
            changed(Path(path))

    def show(path: Path | None) -> None:
        name.setText(path.name if path else "")
        forget.setVisible(path is not None)

    browse.clicked.connect(choose)
    forget.clicked.connect(lambda: changed(None))
    return Editor(row(name, browse, forget), show)

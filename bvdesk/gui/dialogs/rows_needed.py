"""The dialog that answers "how many rows for this error?"."""

from pydantic import Field
from PySide6.QtWidgets import QDialog, QPushButton, QVBoxLayout, QWidget

from bvdesk.core.errors import SettingError
from bvdesk.core.settings import Settings, field_specs
from bvdesk.diagnosis.finding import Diagnosis
from bvdesk.diagnosis.verdict import rows_needed_text, scorer_title
from bvdesk.diagnosis.verdict.yardsticks import Yardstick, loss_yardstick
from bvdesk.gui.widgets.editors import NumberBox
from bvdesk.gui.widgets.factories import STRETCH, describe, fill_layout, make_label, make_row

FIRST_SHARE = 0.95  # of the present error: what is asked for at first
WIDTH = 72  # characters
ANSWER_LINES = 3


class _Question(Settings):
    """What the user types: an error, in the units in which the verdict gives it."""

    wanted: float = Field(ge=0)


class RowsNeededDialog(QDialog):
    """A field for the error that is wanted, above the answer. It changes nothing in the document."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("How many rows?")
        self.setMinimumWidth(WIDTH * self.fontMetrics().averageCharWidth())
        self._diagnosis: Diagnosis | None = None
        self._present = make_label(wrap=True)
        self._prompt = make_label()
        self.wanted = describe(NumberBox(field_specs(_Question)["wanted"]), "The error that you want")
        self.wanted.entered.connect(self._answer)
        self.answer = make_label(role="finding", wrap=True)
        self.answer.setMinimumHeight(ANSWER_LINES * self.fontMetrics().lineSpacing())
        close = QPushButton("Close", autoDefault=False)
        close.clicked.connect(self.reject)
        question = make_row(self._prompt, self.wanted, expanding=self.wanted)
        fill_layout(QVBoxLayout(self), self._present, question, self.answer, make_row(STRETCH, close))

    def ask_about(self, diagnosis: Diagnosis) -> None:
        """Open the dialog on a model, with an error that is a little below its own."""
        self._diagnosis = diagnosis
        yardstick = loss_yardstick(diagnosis.loss)
        claim = yardstick.claim(diagnosis.error)
        present = f"With {diagnosis.rows:,} rows, {diagnosis.model} {claim}."
        if diagnosis.score:
            present += f" Rows can be counted for that, but not for the {scorer_title(diagnosis.score.name)}."
        self._present.setText(present)
        self._prompt.setText(f"The {yardstick.name} that you want" + (", in %" if yardstick.is_percentage else ""))
        self._answer(f"{_as_typed(FIRST_SHARE * diagnosis.error, yardstick):.3g}")
        self.open()

    def _answer(self, entered: object) -> None:
        assert self._diagnosis
        try:
            wanted = _Question.parse({"wanted": entered}).wanted
        except SettingError:
            self.answer.setText("Give a number, 0 or more.")
            return
        self.wanted.show_value(wanted)
        self.answer.setText(rows_needed_text(self._diagnosis, _as_error(wanted, self._diagnosis)))


def _as_typed(error: float, yardstick: Yardstick) -> float:
    return yardstick.reading(error) * (100 if yardstick.is_percentage else 1)


def _as_error(typed: float, diagnosis: Diagnosis) -> float:
    """Convert a typed number back to the loss's units, between no error and the model's own."""
    from scipy.optimize import brentq

    yardstick = loss_yardstick(diagnosis.loss)

    def surplus(share: float) -> float:
        return _as_typed(share * diagnosis.error, yardstick) - typed

    if surplus(1) <= 0:
        return diagnosis.error
    return 0 if surplus(0) >= 0 else brentq(surplus, 0, 1) * diagnosis.error

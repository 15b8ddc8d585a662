"""What the dataset panel and the model panel share."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from bvdesk.core.errors import InputError
from bvdesk.gui.draft import Draft
from bvdesk.gui.jobs import explained


class EditingPanel(QWidget):
    edited = Signal()
    refused = Signal(str)

    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self.draft = draft
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(8, 2, 6, 4)
        self.column.setSpacing(4)

    def editing(self, change: Callable[..., None]) -> Callable[..., None]:
        """A slot that makes the change, and says how it went."""

        def slot(*arguments: object) -> None:
            try:
                change(*arguments)
            except InputError as error:
                self.refused.emit(explained(error))
            else:
                self.edited.emit()

        return slot

    def swept(self) -> tuple[str, ...]:
        sweep = self.draft.series.sweep
        return (
            () if sweep is None else (sweep.parameter, sweep.follow.parameter) if sweep.follow else (sweep.parameter,)
        )

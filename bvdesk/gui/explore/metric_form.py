"""The rows of the Dataset panel that choose what a table's models are judged by."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from bvdesk.core.formatting import capitalise
from bvdesk.diagnosis.metric import choose_positive_class
from bvdesk.diagnosis.table import Table
from bvdesk.diagnosis.verdict import scorer_title
from bvdesk.document.metrics import needs_positive_class, offered_metrics
from bvdesk.gui.widgets.basic import Dropdown
from bvdesk.gui.widgets.forms import FormLayout

METRIC_TIP = (
    "What chooses the best model and the remedies. For a quantile, set Loss in the Model panel. "
    "In a study file: scoring."
)
POSITIVE_TIP = "The class that the metric looks for. In a study file: positive."


class MetricForm(QWidget):
    """A dropdown of the metrics that suit the target, and one of its classes where the metric looks at one."""

    metric_chosen = Signal(str)
    positive_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.scorer = Dropdown("Metric", METRIC_TIP)
        self.scorer.on_choice(self.metric_chosen.emit)
        self.positive = Dropdown("Positive class", POSITIVE_TIP)
        self.positive.on_choice(self.positive_chosen.emit)
        self._layout = FormLayout(self)
        self._layout.add("Metric", self.scorer)
        self._layout.add("Positive class", self.positive)

    def show_table(self, table: Table, loss_title: str) -> None:
        titles = {name: capitalise(scorer_title(name)) for name in offered_metrics(table)}
        self.scorer.offer({"": capitalise(loss_title)} | titles, table.first_scorer)
        is_needed = needs_positive_class(table) and table.has_rows
        self._layout.setRowVisible(self.positive, is_needed)
        if is_needed:
            classes = table.frame.classes
            automatic = classes[choose_positive_class(table.frame, "")]
            current = classes[table.positive_class] if table.positive else ""
            self.positive.offer({"": f"Automatic ({automatic})"} | {name: name for name in classes}, current)

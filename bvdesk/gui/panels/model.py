"""The model panel: the series, its learner and its sweep, and how the study is run."""

from functools import partial
from inspect import getdoc

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFrame, QToolButton, QWidget

from bvdesk.experiment.study import MOST_SERIES
from bvdesk.experiment.sweep import write_values
from bvdesk.gui.draft import Draft
from bvdesk.gui.editors import TextBox
from bvdesk.gui.forms import Form, Rows
from bvdesk.gui.panels.editing import EditingPanel
from bvdesk.gui.widgets import Choice, described, made, row


class ModelPanel(EditingPanel):
    series_chosen = Signal(int)

    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self.series = Choice("Series", "The series that the panels edit and the maps show.")
        self.series.on_choice(self.series_chosen.emit)
        self.add = described(
            made(QToolButton, text="+"), "Add a series", "Add a series, to compare models on one plot."
        )
        self.remove = described(made(QToolButton, text="−"), "Remove this series")
        for button, change in ((self.add, draft.add_series), (self.remove, draft.remove_series)):
            button.clicked.connect(partial(lambda slot, _checked=False: slot(), self.editing(change)))
        self.label = described(TextBox(), "Label", "The series' name in legends and tables.")
        self.label.setMaxLength(100)
        self.label.entered.connect(self.editing(draft.rename_series))
        self._naming = QWidget()
        Rows(self._naming).add("Label", self.label)
        self.kind = Choice("Learner")
        self.kind.on_choice(self.editing(draft.choose_learner))
        self.form = Form()
        self.form.edited.connect(self.editing(draft.set_learner))

        self.parameter = Choice("Sweep", "The setting along the x axis of the curves.")
        self.parameter.on_choice(self.editing(draft.choose_sweep))
        set_sweep = self.editing(draft.set_sweep)
        self.values = described(TextBox(), "Sweep values", 'Such as "1, 2, 5", "1 to 10" or "0.5 to 10 by 0.5".')
        self.values.entered.connect(lambda text: set_sweep("values", text))
        self.log = described(QCheckBox(), "Log axis", "Plot the sweep on a logarithmic axis.")
        self.log.clicked.connect(lambda: set_sweep("log", self.log.isChecked()))
        sweep = QWidget()
        self._sweep_rows = Rows(sweep)
        self._sweep_rows.add("Sweep", self.parameter)
        self._sweep_rows.add("Values", self.values)
        self._sweep_rows.add("Log axis", self.log)

        self.options = Form()
        self.options.edited.connect(self.editing(draft.set_option))
        for widget in (
            row(self.series, self.add, self.remove),
            self._naming,
            self.kind,
            self.form,
            _rule(),
            sweep,
            _rule(),
            self.options,
        ):
            self.column.addWidget(widget)
        self.column.addStretch()

    def refresh(self) -> None:
        draft, series = self.draft, self.draft.series
        labels, several = draft.unchecked.labels, len(draft.all_series) > 1
        self.series.offer(
            {n: f"{n + 1}: {label}" if several else "One series" for n, label in enumerate(labels)}, draft.current
        )
        self.series.setEnabled(several)
        self.remove.setEnabled(several)
        self.add.setEnabled(len(labels) < MOST_SERIES)
        self._naming.setVisible(several or bool(series.label))
        self.label.show_value(series.label)
        self.label.setPlaceholderText(labels[draft.current])
        self.kind.offer({kind: cls.title for kind, cls in draft.learners().items()}, series.learner.kind)
        described(self.kind, "Learner", getdoc(series.learner) or "")
        self.form.show_settings(series.learner, series.learner.offered(series.dataset.domain), self.swept())
        titles = {"": "Nothing"} | {name: spec.title for name, spec in series.sweepable.items()}
        self.parameter.offer(titles, series.sweep.parameter if series.sweep else "")
        for widget in (self.values, self.log):
            self._sweep_rows.setRowVisible(widget, series.sweep is not None)
        if series.sweep:
            self.values.show_value(write_values(series.sweep.values))
            self.log.setChecked(series.sweep.log)
            self.log.setEnabled(series.sweep.values[0] > 0)
        self.options.show_settings(draft.options, {"loss": tuple(draft.losses())})


def _rule() -> QFrame:
    return QFrame(frameShape=QFrame.Shape.HLine, frameShadow=QFrame.Shadow.Sunken)

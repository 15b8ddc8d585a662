"""The model panel: the series, its learner and its sweep, and how the study is run."""

from functools import partial
from inspect import getdoc

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFrame, QToolButton, QWidget

from bvdesk.core.settings import specs
from bvdesk.gui.draft import Draft
from bvdesk.gui.editors import TextBox
from bvdesk.gui.forms import Form, Rows
from bvdesk.gui.panels.editing import EditingPanel
from bvdesk.gui.widgets import Dropdown, described, made, row
from bvdesk.learners import learners_for
from bvdesk.study.options import MOST_SERIES
from bvdesk.study.sweep import write_values


class ModelPanel(EditingPanel):
    series_chosen = Signal(int)

    def __init__(self, draft: Draft) -> None:
        super().__init__(draft)
        self.series = Dropdown("Series", "The series that the panels edit and the maps show.")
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
        self.kind = Dropdown("Learner")
        self.kind.on_choice(self.editing(draft.choose_learner))
        set_learner = self.editing(draft.set_learner)
        self.form, self.inner_form = Form(), Form()
        self.form.edited.connect(set_learner)
        self.inner_kind = Dropdown("The learner inside")
        self.inner_kind.on_choice(partial(set_learner, "learner.kind"))
        self.inner_form.edited.connect(lambda name, value: set_learner(f"learner.{name}", value))

        self.parameter = Dropdown("Sweep", "The setting along the x axis of the curves.")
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
        self.follower, self.follow_form = (
            Dropdown("Follows N", "A setting of the learner that changes with the training size."),
            Form(),
        )
        self.follower.on_choice(self.editing(draft.choose_follower))
        self.follow_form.edited.connect(self.editing(draft.set_follower))
        self._sweep_rows.add("Follows N", self.follower)

        self.options = Form()
        self.options.edited.connect(self.editing(draft.set_option))
        for widget in (
            row(self.series, self.add, self.remove),
            self._naming,
            self.kind,
            self.form,
            self.inner_kind,
            self.inner_form,
            _rule(),
            sweep,
            self.follow_form,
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
        self._show_learner()
        self._show_sweep()
        self.options.show_settings(draft.options, {"loss": tuple(draft.losses())}, hidden=draft.options.idle())

    def _show_learner(self) -> None:
        learner, domain = self.draft.series.learner, self.draft.series.dataset.domain
        suitable = learners_for(domain)
        self.kind.offer(
            {kind: cls.title for kind, cls in (suitable | {learner.kind: type(learner)}).items()}, learner.kind
        )
        described(self.kind, "Learner", getdoc(learner) or "")
        self.form.show_settings(
            learner,
            learner.offered(domain),
            self.swept(),
            {"learner", *learner.overruled(domain)},
            learner.completed({}, domain),
        )
        inner = getattr(learner, "learner", None)
        for widget in (self.inner_kind, self.inner_form):
            widget.setVisible(inner is not None)
        if inner:
            plain = {
                kind: cls.title for kind, cls in suitable.items() if "learner" not in specs(cls) or kind == inner.kind
            }
            self.inner_kind.offer(plain, inner.kind)
            swept, hidden = (
                {name[8:] for name in names if name.startswith("learner.")}
                for names in (self.swept(), learner.overruled(domain))
            )
            self.inner_form.show_settings(
                inner, inner.offered(domain), swept, {"learner", *hidden}, inner.completed({}, domain)
            )

    def _show_sweep(self) -> None:
        series, sweep = self.draft.series, self.draft.series.sweep
        titles = {"": "Nothing"} | {name: spec.title for name, spec in series.sweepable.items()}
        self.parameter.offer(titles, sweep.parameter if sweep else "")
        for widget in (self.values, self.log):
            self._sweep_rows.setRowVisible(widget, sweep is not None)
        self._sweep_rows.setRowVisible(self.follower, sweep is not None and sweep.parameter == "size")
        self.follow_form.setVisible(sweep is not None and sweep.follow is not None)
        if sweep:
            self.values.show_value(write_values(sweep.values))
            self.log.setChecked(sweep.log)
            self.log.setEnabled(sweep.values[0] > 0)
            own = {name: title for name, title in titles.items() if name not in series.dataset.numeric_specs()}
            self.follower.offer(own, sweep.follow.parameter if sweep.follow else "")
            if sweep.follow:
                self.follow_form.show_settings(sweep.follow)


def _rule() -> QFrame:
    return QFrame(frameShape=QFrame.Shape.HLine, frameShadow=QFrame.Shadow.Sunken)

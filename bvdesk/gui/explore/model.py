"""The model panel: the series, its learner and its sweep, and how the study is run."""

from collections.abc import Iterable
from inspect import getdoc

from PySide6.QtWidgets import QCheckBox, QFrame, QToolButton, QWidget

from bvdesk.controllers.workspace import Workspace
from bvdesk.core.settings import specs
from bvdesk.document import Scene, edits
from bvdesk.engine.study.options import MOST_SERIES
from bvdesk.engine.study.series import Series
from bvdesk.engine.study.sweep import write_values
from bvdesk.gui.explore.editing import EditingPanel, swept_settings
from bvdesk.gui.widgets.basic import Dropdown, described, made, row
from bvdesk.gui.widgets.editors import TextBox
from bvdesk.gui.widgets.forms import Form, Rows
from bvdesk.learners import learners_for

INSIDE = "learner."  # starts the name of a wrapped learner's setting


class ModelPanel(EditingPanel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.series = Dropdown("Series", "The series that the panels edit and the maps show.")
        self.series.on_choice(self.editing("choose a series", edits.choose_series))
        self.add = described(
            made(QToolButton, text="+"), "Add a series", "Add a series, to compare models on one plot."
        )
        self.remove = described(made(QToolButton, text="−"), "Remove this series")
        self.add.clicked.connect(lambda: self.edit("add a series", edits.add_series))
        self.remove.clicked.connect(lambda: self.edit("remove a series", edits.remove_series))
        self.label = described(TextBox(), "Label", "The series' name in legends and tables.")
        self.label.setMaxLength(100)
        self.label.entered.connect(self.editing("rename the series", edits.rename_series))
        self._naming = QWidget()
        Rows(self._naming).add("Label", self.label)
        self.kind = Dropdown("Learner")
        self.kind.on_choice(self.editing("change the learner", edits.choose_learner))
        self.form, self.inner_form = Form(), Form()
        self.connect_form(self.form, edits.set_learner)
        self.inner_kind = Dropdown("The learner inside")
        self.inner_kind.on_choice(self.editing("change the learner inside", edits.set_learner, "learner.kind"))
        self.connect_form(self.inner_form, edits.set_learner, prefix=INSIDE)

        self.parameter = Dropdown("Sweep", "The setting along the x axis of the curves.")
        self.parameter.on_choice(self.editing("change what is swept", edits.choose_sweep))
        self.values = described(TextBox(), "Sweep values", 'Such as "1, 2, 5", "1 to 10" or "0.5 to 10 by 0.5".')
        self.values.entered.connect(self.editing("change the sweep's values", edits.set_sweep, "values"))
        self.log = described(QCheckBox(), "Log axis", "Plot the sweep on a logarithmic axis.")
        set_log = self.editing("change the sweep's axis", edits.set_sweep, "log")
        self.log.clicked.connect(lambda: set_log(self.log.isChecked()))
        sweep = QWidget()
        self._sweep_rows = Rows(sweep)
        self._sweep_rows.add("Sweep", self.parameter)
        self._sweep_rows.add("Values", self.values)
        self._sweep_rows.add("Log axis", self.log)
        self.against = described(
            TextBox(), "Values of the second axis", "Each is tried with each of the sweep's values."
        )
        self.against.entered.connect(self.editing("change the second axis", edits.set_second_axis))
        self.second = Dropdown("Against", "A second setting to sweep, for a heat map.")
        self.second.on_choice(self.editing("change the second axis", edits.choose_second_axis))
        self._sweep_rows.add("Against", self.second)
        self._sweep_rows.add("Its values", self.against)
        self.follower, self.follow_form = (
            Dropdown("Follows N", "A setting of the learner that changes with the training size."),
            Form(),
        )
        self.follower.on_choice(self.editing("change what follows N", edits.choose_follower))
        self.connect_form(self.follow_form, edits.set_follower)
        self._sweep_rows.add("Follows N", self.follower)

        self.options = Form()
        self.connect_form(self.options, edits.set_option)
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
        self.follow()

    def show_scene(self, scene: Scene) -> None:
        series, options = scene.series, scene.study.options
        labels, several = scene.study.labels, len(scene.study.series) > 1
        self.series.offer(
            {n: f"{n + 1}: {label}" if several else "One series" for n, label in enumerate(labels)}, scene.series_number
        )
        self.series.setEnabled(several)
        self.remove.setEnabled(several)
        self.add.setEnabled(len(labels) < MOST_SERIES)
        self._naming.setVisible(several or bool(series.label))
        self.label.show_value(series.label)
        self.label.setPlaceholderText(labels[scene.series_number])
        self._show_learner(series, swept_settings(scene, "learner"))
        self._show_sweep(series)
        losses = tuple(edits.suitable_losses(scene.study))
        for_tables = set() if scene.study.bias_includes_noise else {"stop_early"}
        self.options.show_settings(options, {"loss": losses}, hidden=options.idle() | for_tables)

    def _show_learner(self, series: Series, swept: tuple[str, ...]) -> None:
        learner, domain = series.learner, series.dataset.domain
        suitable = learners_for(domain)
        self.kind.offer(
            {kind: cls.title for kind, cls in (suitable | {learner.kind: type(learner)}).items()}, learner.kind
        )
        described(self.kind, "Learner", getdoc(learner) or "")
        self.form.show_settings(
            learner,
            learner.offered(domain),
            swept,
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
            hidden = {"learner", *_inside(learner.overruled(domain))}
            self.inner_form.show_settings(
                inner, inner.offered(domain), _inside(swept), hidden, inner.completed({}, domain)
            )

    def _show_sweep(self, series: Series) -> None:
        sweep = series.sweep
        titles = {"": "Nothing"} | {name: spec.title for name, spec in series.sweepable.items()}
        self.parameter.offer(titles, sweep.parameter if sweep else "")
        for widget in (self.values, self.log, self.second):
            self._sweep_rows.setRowVisible(widget, sweep is not None)
        self._sweep_rows.setRowVisible(self.follower, sweep is not None and sweep.parameter == "size")
        against = sweep.against if sweep else None
        self._sweep_rows.setRowVisible(self.against, against is not None)
        if sweep:
            taken = (sweep.parameter, sweep.follow.parameter if sweep.follow else None)
            others = {name: title for name, title in titles.items() if name not in taken}
            self.second.offer(others, against.parameter if against else "")
        if against:
            self.against.show_value(write_values(against.values))
            titles.pop(against.parameter, None)  # for the follower
        self.follow_form.setVisible(sweep is not None and sweep.follow is not None)
        if sweep:
            self.values.show_value(write_values(sweep.values))
            self.log.setChecked(sweep.log)
            self.log.setEnabled(sweep.values[0] > 0)
            own = {name: title for name, title in titles.items() if not name or series.owner_of(name) == "learner"}
            self.follower.offer(own, sweep.follow.parameter if sweep.follow else "")
            if sweep.follow:
                self.follow_form.show_settings(sweep.follow)


def _inside(names: Iterable[str]) -> set[str]:
    return {name.removeprefix(INSIDE) for name in names if name.startswith(INSIDE)}


def _rule() -> QFrame:
    return QFrame(frameShape=QFrame.Shape.HLine, frameShadow=QFrame.Shadow.Sunken)

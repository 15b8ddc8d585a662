"""The Model panel: the series, its learner and its sweep, and how the study is run."""

from collections.abc import Iterable
from functools import partial
from inspect import getdoc

from PySide6.QtWidgets import QCheckBox, QFrame, QWidget

from bvdesk.controllers.workspace import Workspace
from bvdesk.core.settings import field_specs
from bvdesk.diagnosis.table import Table
from bvdesk.document import Scene, edits, metrics
from bvdesk.engine.study.options import MAX_SERIES
from bvdesk.engine.study.series import Series
from bvdesk.engine.study.study import MAX_LABEL_LENGTH
from bvdesk.engine.study.sweep import Sweep, write_values
from bvdesk.gui.explore.settings_panel import SettingsPanel, swept_settings
from bvdesk.gui.widgets.basic import Dropdown
from bvdesk.gui.widgets.editors import TextBox
from bvdesk.gui.widgets.factories import describe, make_row, make_tool_button
from bvdesk.gui.widgets.forms import FormLayout
from bvdesk.learners import learners_for

INNER_PREFIX = "learner."  # starts the name of a wrapped learner's setting
NO_PARAMETER = {"": "Nothing"}


class ModelPanel(SettingsPanel):
    """The panel that shows and edits the series in view, and the study's options."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.options = self.make_form(metrics.set_option)
        self.set_widgets(
            *self._make_series_section(),
            *self._make_learner_section(),
            _make_separator(),
            *self._make_sweep_section(),
            _make_separator(),
            self.options,
        )

    def _make_series_section(self) -> list[QWidget]:
        self.series = Dropdown("Series", "The series that the panels edit and the maps show.")
        self.series.on_choice(partial(self.edit, "choose a series", edits.choose_series))
        self.add = make_tool_button("+", "Add a series", "Add a series, to compare models on one plot.")
        self.add.clicked.connect(lambda: self.edit("add a series", edits.add_series))
        self.remove = make_tool_button("−", "Remove this series")
        self.remove.clicked.connect(lambda: self.edit("remove a series", edits.remove_series))
        self.label = describe(TextBox(), "Label", "The series' name in legends and tables.")
        self.label.setMaxLength(MAX_LABEL_LENGTH)
        self.label.entered.connect(partial(self.edit, "rename the series", edits.rename_series))
        self._label_row = QWidget()
        FormLayout(self._label_row).add("Label", self.label)
        return [make_row(self.series, self.add, self.remove), self._label_row]

    def _make_learner_section(self) -> list[QWidget]:
        self.kind = Dropdown("Learner")
        self.kind.on_choice(partial(self.edit, "change the learner", edits.choose_learner))
        self.form = self.make_form(edits.set_learner)
        self.inner_kind = Dropdown("The learner inside")
        self.inner_kind.on_choice(partial(self.edit, "change the learner inside", edits.set_learner, "learner.kind"))
        self.inner_form = self.make_form(edits.set_learner, prefix=INNER_PREFIX)
        return [self.kind, self.form, self.inner_kind, self.inner_form]

    def _make_sweep_section(self) -> list[QWidget]:
        self.parameter = Dropdown("Sweep", "The setting along the x axis of the curves.")
        self.parameter.on_choice(partial(self.edit, "change what is swept", edits.choose_sweep))
        self.values = describe(TextBox(), "Sweep values", 'Such as "1, 2, 5", "1 to 10" or "0.5 to 10 by 0.5".')
        self.values.entered.connect(partial(self.edit, "change the sweep's values", edits.set_sweep, "values"))
        self.log_axis = describe(QCheckBox(), "Log axis", "Plot the sweep on a logarithmic axis.")
        self.log_axis.clicked.connect(
            lambda: self.edit("change the sweep's axis", edits.set_sweep, "log", self.log_axis.isChecked())
        )
        self.second_parameter = Dropdown("Against", "A second setting to sweep, for a heat map.")
        self.second_parameter.on_choice(partial(self.edit, "change the second axis", edits.choose_second_axis))
        self.second_values = describe(
            TextBox(), "Values of the second axis", "Each is tried with each of the sweep's values."
        )
        self.second_values.entered.connect(partial(self.edit, "change the second axis", edits.set_second_axis))
        self.follower = Dropdown("Follows N", "A setting of the learner that changes with the training size.")
        self.follower.on_choice(partial(self.edit, "change what follows N", edits.choose_follower))
        self.follower_form = self.make_form(edits.set_follower)

        rows = QWidget()
        self._sweep_layout = FormLayout(rows)
        self._sweep_layout.add("Sweep", self.parameter)
        self._sweep_layout.add("Values", self.values)
        self._sweep_layout.add("Log axis", self.log_axis)
        self._sweep_layout.add("Against", self.second_parameter)
        self._sweep_layout.add("Its values", self.second_values)
        self._sweep_layout.add("Follows N", self.follower)
        return [rows, self.follower_form]

    def show_scene(self, scene: Scene) -> None:
        self._show_series(scene)
        self._show_learner(scene.series)
        self._show_sweep(scene.series)
        self._show_options(scene)

    def _show_series(self, scene: Scene) -> None:
        labels = scene.study.labels
        has_several = len(labels) > 1
        titles = [f"{index + 1}: {label}" for index, label in enumerate(labels)] if has_several else ["One series"]
        self.series.offer(dict(enumerate(titles)), scene.series_index)
        self.series.setEnabled(has_several)
        self.remove.setEnabled(has_several)
        self.add.setEnabled(len(labels) < MAX_SERIES)
        self._label_row.setVisible(has_several or bool(scene.series.label))
        self.label.show_value(scene.series.label)
        self.label.setPlaceholderText(labels[scene.series_index])

    def _show_learner(self, series: Series) -> None:
        learner = series.learner
        domain = series.dataset.domain
        suitable = learners_for(domain)
        swept = swept_settings(series, "learner")
        overruled = learner.ignored_settings(domain)
        titles = {kind: cls.title for kind, cls in suitable.items()} | {learner.kind: type(learner).title}
        self.kind.offer(titles, learner.kind)
        describe(self.kind, "Learner", getdoc(learner) or "")
        self.form.show_settings(
            learner,
            choices=learner.offered(domain),
            swept=swept,
            hidden={"learner", *overruled},
            defaults=learner.fill_defaults({}, domain),
        )

        inner = getattr(learner, "learner", None)
        self.inner_kind.setVisible(inner is not None)
        self.inner_form.setVisible(inner is not None)
        if inner is None:
            return
        wrappers = {kind for kind, cls in suitable.items() if "learner" in field_specs(cls)} - {inner.kind}
        self.inner_kind.offer({kind: cls.title for kind, cls in suitable.items() if kind not in wrappers}, inner.kind)
        self.inner_form.show_settings(
            inner,
            choices=inner.offered(domain),
            swept=_inner_names(swept),
            hidden={"learner", *_inner_names(overruled)},
            defaults=inner.fill_defaults({}, domain),
        )

    def _show_sweep(self, series: Series) -> None:
        sweep = series.sweep
        titles = {name: spec.title for name, spec in series.sweepable.items()}
        self.parameter.offer(NO_PARAMETER | titles, sweep.parameter if sweep else "")
        for widget in (self.values, self.log_axis, self.second_parameter):
            self._sweep_layout.setRowVisible(widget, sweep is not None)
        self._sweep_layout.setRowVisible(self.follower, sweep is not None and sweep.parameter == "size")
        self._sweep_layout.setRowVisible(self.second_values, sweep is not None and sweep.against is not None)
        self.follower_form.setVisible(sweep is not None and sweep.follow is not None)
        if sweep:
            self.values.show_value(write_values(sweep.values))
            self.log_axis.setChecked(sweep.log)
            self.log_axis.setEnabled(sweep.values[0] > 0)
            self._show_second_axis_and_follower(series, sweep, titles)

    def _show_second_axis_and_follower(self, series: Series, sweep: Sweep, titles: dict[str, str]) -> None:
        """Offer each of the two the settings that the other has not taken."""
        second = sweep.against.parameter if sweep.against else ""
        follower = sweep.follow.parameter if sweep.follow else ""
        second_titles = {name: title for name, title in titles.items() if name not in (sweep.parameter, follower)}
        self.second_parameter.offer(NO_PARAMETER | second_titles, second)
        if sweep.against:
            self.second_values.show_value(write_values(sweep.against.values))
        follower_titles = {
            name: title for name, title in titles.items() if name != second and series.owner_of(name) == "learner"
        }
        self.follower.offer(NO_PARAMETER | follower_titles, follower)
        if sweep.follow:
            self.follower_form.show_settings(sweep.follow)

    def _show_options(self, scene: Scene) -> None:
        options = scene.study.options
        hidden = options.unused_names()
        if not isinstance(scene.series.dataset, Table):
            hidden.add("stop_early")
        self.options.show_settings(options, choices={"loss": tuple(edits.losses_of_study(scene.study))}, hidden=hidden)


def _inner_names(names: Iterable[str]) -> set[str]:
    """Select the names of a wrapped learner's settings, and drop their prefix."""
    return {name.removeprefix(INNER_PREFIX) for name in names if name.startswith(INNER_PREFIX)}


def _make_separator() -> QFrame:
    return QFrame(frameShape=QFrame.Shape.HLine, frameShadow=QFrame.Shadow.Sunken)

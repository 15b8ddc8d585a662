"""The dataset panel."""

from inspect import getdoc

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QPushButton

from bvdesk.charts.builders.canvas import can_be_drawn
from bvdesk.charts.chart import Chart, words_alone
from bvdesk.charts.panels import preview
from bvdesk.controllers.session import Session
from bvdesk.datasets import DATASETS, Dataset
from bvdesk.datasets.curve.dataset import Curve
from bvdesk.diagnosis.table import Table
from bvdesk.document import Scene, edits
from bvdesk.gui.canvas.chart_view import ChartView
from bvdesk.gui.explore.editing import EditingPanel, swept_settings
from bvdesk.gui.explore.formula import FormulaBox
from bvdesk.gui.widgets.basic import Dropdown, described, plain_label
from bvdesk.gui.widgets.forms import Form
from bvdesk.gui.widgets.theme import Theme


class DatasetPanel(EditingPanel):
    table_wanted = Signal()
    reading_wanted = Signal()

    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__(session.workspace)
        self._jobs = session.jobs
        self._previewed: Dataset | None = None
        self.kind = Dropdown("Dataset")
        self.kind.on_choice(self._choose)
        self.reading = described(
            QPushButton("Target and columns…"), "Target and columns", "See how the file was read, and change it."
        )
        self.reading.clicked.connect(self.reading_wanted)
        self.preview = described(ChartView(theme), "Preview", "A sample of the data.")
        self.preview.setFixedHeight(68)
        self.form = Form()
        self.connect_form(self.form, edits.set_dataset)
        self.formula = FormulaBox(session, theme)
        self.form.edited.connect(self._try_formula_on_new_span)
        self.shared = described(QCheckBox("The same for every series"), "Changes here apply to every series")
        share = self.editing("change whether the series share a dataset", edits.share_dataset)
        self.shared.clicked.connect(lambda: share(self.shared.isChecked()))
        self.decisions = described(plain_label(role="muted", wrap=True), "How the table was read")
        for widget in (self.kind, self.formula, self.preview, self.reading, self.form, self.shared, self.decisions):
            self.column.addWidget(widget)
        self.column.addStretch()
        self.follow()

    def show_scene(self, scene: Scene) -> None:
        dataset = scene.series.dataset
        self.kind.offer({kind: cls.title for kind, cls in DATASETS.items()}, dataset.kind)
        described(self.kind, "Dataset", getdoc(dataset) or "")
        usual = {"span": dataset.extent} if isinstance(dataset, Curve) else {}
        self.form.show_settings(dataset, swept=swept_settings(scene, "dataset"), defaults=usual)
        self.formula.setVisible(isinstance(dataset, Curve))
        if isinstance(dataset, Curve):
            self.formula.show_curve(dataset)
        self.preview.setVisible(not can_be_drawn(dataset))  # those have their truth among the charts
        self.reading.setVisible(isinstance(dataset, Table) and dataset.file is not None)
        self.decisions.setText("\n".join(dataset.frame.notes) if isinstance(dataset, Table) else "")
        self.decisions.setVisible(isinstance(dataset, Table))
        self.shared.setVisible(len(scene.study.series) > 1)
        self.shared.setChecked(scene.one_dataset)
        if dataset != self._previewed and not can_be_drawn(dataset):
            self._previewed = dataset
            self._jobs.call("preview", lambda: _preview(dataset), self.preview.show_chart, self._no_preview)

    def _try_formula_on_new_span(self, name: str, _value: object) -> None:
        if name == "span":
            self.formula.try_again()

    def _choose(self, kind: str) -> None:
        scene = self._workspace.scene
        if DATASETS[kind] is Table and not edits.recalled(scene, kind):
            self.show_scene(scene)  # until a file has been read
            self.table_wanted.emit()
        else:
            self.edit("change the dataset", edits.choose_dataset, kind)

    def _no_preview(self, reason: str) -> None:
        """Quietly: a saved result needs no data file, and a run will say what is wrong."""
        self.preview.show_chart(words_alone("No preview"))


def _preview(dataset: Dataset) -> Chart:
    dataset.check()
    return preview(dataset)

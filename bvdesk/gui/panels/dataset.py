"""The dataset panel."""

from inspect import getdoc

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QPushButton

from bvdesk.charts.axis import Axis
from bvdesk.charts.chart import Chart, Label, Labels
from bvdesk.charts.panels import preview
from bvdesk.data import DATASETS, Dataset
from bvdesk.data.tables.dataset import Table
from bvdesk.document import Scene, edits
from bvdesk.gui.canvas.chart_view import ChartView
from bvdesk.gui.forms import Form
from bvdesk.gui.jobs import Jobs
from bvdesk.gui.models.workspace import Workspace
from bvdesk.gui.panels.editing import EditingPanel, swept_settings
from bvdesk.gui.theme import Theme
from bvdesk.gui.widgets import Dropdown, described, plain_label


class DatasetPanel(EditingPanel):
    table_wanted = Signal()
    reading_wanted = Signal()

    def __init__(self, workspace: Workspace, jobs: Jobs, theme: Theme) -> None:
        super().__init__(workspace)
        self._jobs = jobs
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
        self.shared = described(QCheckBox("The same for every series"), "Changes here apply to every series")
        share = self.editing("change whether the series share a dataset", edits.share_dataset)
        self.shared.clicked.connect(lambda: share(self.shared.isChecked()))
        self.decisions = described(plain_label(role="muted", wrap=True), "How the table was read")
        for widget in (self.kind, self.preview, self.reading, self.form, self.shared, self.decisions):
            self.column.addWidget(widget)
        self.column.addStretch()
        self.follow()

    def show_scene(self, scene: Scene) -> None:
        dataset = scene.series.dataset
        self.kind.offer({kind: cls.title for kind, cls in DATASETS.items()}, dataset.kind)
        described(self.kind, "Dataset", getdoc(dataset) or "")
        self.form.show_settings(dataset, swept=swept_settings(scene, "dataset"))
        self.reading.setVisible(isinstance(dataset, Table) and dataset.file is not None)
        self.decisions.setText("\n".join(dataset.frame.notes) if isinstance(dataset, Table) else "")
        self.decisions.setVisible(isinstance(dataset, Table))
        self.shared.setVisible(len(scene.study.series) > 1)
        self.shared.setChecked(scene.one_dataset)
        if dataset != self._previewed:
            self._previewed = dataset
            self._jobs.call("preview", lambda: _preview(dataset), self.preview.show_chart, self._no_preview)

    def _choose(self, kind: str) -> None:
        scene = self._workspace.scene
        if DATASETS[kind] is Table and not edits.recalled(scene, kind):
            self.show_scene(scene)  # until a file has been read
            self.table_wanted.emit()
        else:
            self.edit("change the dataset", edits.choose_dataset, kind)

    def _no_preview(self, reason: str) -> None:
        """Quietly: a saved result needs no data file, and a run will say what is wrong."""
        words = Labels((Label(0.5, 0.5, "No preview", "muted"),), 0.3)
        self.preview.show_chart(Chart("", Axis("", 0, 1), Axis("", 0, 1), (words,), bare=True))


def _preview(dataset: Dataset) -> Chart:
    dataset.check()
    return preview(dataset)

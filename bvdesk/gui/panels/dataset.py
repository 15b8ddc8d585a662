"""The dataset panel."""

from inspect import getdoc

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QPushButton

from bvdesk.charts.axis import Axis
from bvdesk.charts.chart import Chart, Label, Labels
from bvdesk.charts.panels import scenery_of
from bvdesk.data import DATASETS, Dataset
from bvdesk.data.tables.dataset import Table
from bvdesk.gui.canvas.chart_view import ChartView
from bvdesk.gui.draft import Draft
from bvdesk.gui.forms import Form
from bvdesk.gui.jobs import Jobs
from bvdesk.gui.panels.editing import EditingPanel
from bvdesk.gui.theme import Theme
from bvdesk.gui.widgets import Dropdown, described, plain_label


class DatasetPanel(EditingPanel):
    table_wanted = Signal()
    table_recalled = Signal(object)
    reading_wanted = Signal()

    def __init__(self, draft: Draft, jobs: Jobs, theme: Theme) -> None:
        super().__init__(draft)
        self._jobs = jobs
        self._last_table: Table | None = None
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
        self.form.edited.connect(self.editing(draft.set_dataset))
        self.shared = described(QCheckBox("The same for every series"), "Changes here apply to every series")
        share = self.editing(draft.share_dataset)
        self.shared.clicked.connect(lambda: share(self.shared.isChecked()))
        self.decisions = described(plain_label(role="muted", wrap=True), "How the table was read")
        for widget in (self.kind, self.preview, self.reading, self.form, self.shared, self.decisions):
            self.column.addWidget(widget)
        self.column.addStretch()

    def refresh(self) -> None:
        dataset = self.draft.series.dataset
        self.kind.offer({kind: cls.title for kind, cls in DATASETS.items()}, dataset.kind)
        described(self.kind, "Dataset", getdoc(dataset) or "")
        self.form.show_settings(dataset, swept=self.swept())
        self._last_table = dataset if isinstance(dataset, Table) else self._last_table
        self.reading.setVisible(isinstance(dataset, Table) and dataset.file is not None)
        self.decisions.setText("\n".join(dataset.frame.notes) if isinstance(dataset, Table) else "")
        self.decisions.setVisible(isinstance(dataset, Table))
        self.shared.setVisible(len(self.draft.all_series) > 1)
        self.shared.setChecked(self.draft.one_dataset)
        if dataset != self._previewed:
            self._previewed = dataset
            self._jobs.call("preview", lambda: _preview(dataset), self.preview.show_chart, self._no_preview)

    def _choose(self, kind: str) -> None:
        if DATASETS[kind] is Table and self._last_table:
            self.table_recalled.emit(self._last_table)
        elif DATASETS[kind] is Table:
            self.refresh()  # until a file has been read
            self.table_wanted.emit()
        else:
            self.editing(self.draft.choose_dataset)(kind)

    def _no_preview(self, reason: str) -> None:
        """Quietly: a saved result needs no data file, and a run will say what is wrong."""
        words = Labels((Label(0.5, 0.5, "No preview", "muted"),), 0.3)
        self.preview.show_chart(Chart("", Axis("", 0, 1), Axis("", 0, 1), (words,), bare=True))


def _preview(dataset: Dataset) -> Chart:
    dataset.check()
    return scenery_of(dataset).preview(dataset)

"""The Dataset panel: the kind of dataset, its settings and a preview."""

from collections.abc import Callable
from functools import cached_property, partial
from inspect import getdoc
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QPushButton, QSizePolicy, QVBoxLayout, QWidget

from bvdesk.charts.builders.geometries import dataset_preview
from bvdesk.charts.builders.truth import has_editable_truth
from bvdesk.charts.chart import Chart, message_chart
from bvdesk.controllers.session import Session
from bvdesk.datasets import DATASETS, Dataset
from bvdesk.datasets.curve.dataset import Curve
from bvdesk.diagnosis.table import Table
from bvdesk.document import Scene, edits, metrics
from bvdesk.gui.explore.formula_box import FormulaBox
from bvdesk.gui.explore.metric_form import MetricForm
from bvdesk.gui.explore.settings_panel import SettingsPanel, swept_settings
from bvdesk.gui.first_paint import after_first_paint
from bvdesk.gui.widgets.basic import Dropdown, NotesBox
from bvdesk.gui.widgets.factories import NO_MARGINS, describe, fill_layout
from bvdesk.gui.widgets.theme import Theme

if TYPE_CHECKING:
    from bvdesk.gui.canvas.chart_picture import LoneChart

PREVIEW_RETRY_MS = 100
PREVIEW_HEIGHT = 64  # pixels
TABLE_PREVIEW_LINES = 2.6  # a table's preview is text, and its settings need the room


class DatasetPanel(SettingsPanel):
    """The panel that shows and edits the dataset of the series in view."""

    table_file_requested = Signal()  # the user must choose a table's file
    table_preview_requested = Signal()  # the user wants to see how the table's file was read

    def __init__(self, session: Session, theme: Theme, is_launching: Callable[[], bool]) -> None:
        super().__init__(session.workspace)
        self._jobs = session.jobs
        self._theme = theme
        self._is_launching = is_launching
        self._previewed: Dataset | None = None
        self.kind = Dropdown("Dataset")
        self.kind.on_choice(self._choose_kind)
        self.formula = FormulaBox(session)
        self._preview_room = QWidget()
        self._preview_room.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.columns_button = describe(
            QPushButton("Target and columns…"), "Target and columns", "See how the file was read, and change it."
        )
        self.columns_button.clicked.connect(self.table_preview_requested)
        self.judging = MetricForm()
        self.judging.metric_chosen.connect(partial(self.edit, "change the metric", metrics.choose_metric))
        self.judging.positive_chosen.connect(
            partial(self.edit, "change the positive class", metrics.set_positive_class)
        )
        self.form = self.make_form(edits.set_dataset, "dataset")
        self.form.edited.connect(self.formula.retry)
        self.decisions = NotesBox("How the table was read", self)  # the dock puts it last, in the room that is left
        data = (self.kind, self.formula, self._preview_room, self.columns_button)
        self.set_widgets(self.make_heading("Dataset"), *data, self.judging, self.form)

    @cached_property
    def preview(self) -> "LoneChart":
        from bvdesk.gui.canvas.chart_picture import LoneChart  # late, since it loads pyqtgraph

        preview = describe(LoneChart(self._theme), "Preview", "A sample of the data.")
        fill_layout(QVBoxLayout(self._preview_room), preview, margins=NO_MARGINS)
        return preview

    def show_scene(self, scene: Scene) -> None:
        dataset = scene.series.dataset
        titles = {kind: cls.title for kind, cls in DATASETS.items()}
        titles[dataset.kind] = dataset.title  # a saved result may be of a plug-in that is not installed
        self.kind.offer(titles, dataset.kind)
        describe(self.kind, "Dataset", getdoc(dataset) or "")
        defaults = dict.fromkeys(("span", "test_span"), dataset.extent) if isinstance(dataset, Curve) else {}
        swept = swept_settings(scene.series, "dataset")
        self.form.show_settings(dataset, swept=swept, hidden=dataset.ignored_settings, defaults=defaults)
        self.more.setVisible(self.form.has_more)
        self.formula.show_dataset(dataset)
        self._show_preview(dataset)
        table = dataset if isinstance(dataset, Table) else None
        self.columns_button.setVisible(table is not None and table.file is not None)
        self.judging.setVisible(table is not None)
        if table:
            self.judging.show_table(table, scene.study.options.loss_title)
        notes = table.frame.notes if table else ()
        self.decisions.show_text("\n".join(["How the table was read:", *notes]) if notes else "")

    def _show_preview(self, dataset: Dataset) -> None:
        has_preview = not has_editable_truth(dataset)  # the others have their truth among the charts
        self._preview_room.setVisible(has_preview)
        text_height = round(TABLE_PREVIEW_LINES * self.fontMetrics().lineSpacing())
        self._preview_room.setFixedHeight(text_height if isinstance(dataset, Table) else PREVIEW_HEIGHT)
        if has_preview and dataset != self._previewed:
            self._previewed = dataset
            self._ask_for_preview(dataset)

    @after_first_paint
    def _ask_for_preview(self, dataset: Dataset) -> None:
        """Wait while a document is read at the launch. The first study's preview would load numba, and slow that down."""
        if self._is_launching():
            QTimer.singleShot(PREVIEW_RETRY_MS, self, partial(self._ask_for_preview, dataset))
        elif dataset is self._previewed:
            self._jobs.call("preview", partial(_build_preview, dataset), self.preview.show_chart, self._show_no_preview)

    def _show_no_preview(self, _reason: str) -> None:
        """Keep quiet about the reason: a saved result needs no data file, and a run will say what is wrong."""
        self.preview.show_chart(message_chart("No preview"))

    def _choose_kind(self, kind: str) -> None:
        scene = self._workspace.scene
        if DATASETS.get(kind) is Table and not edits.find_remembered(scene, kind):
            self.show_scene(scene)  # the old dataset stays until a file has been read
            self.table_file_requested.emit()
        else:
            self.edit("change the dataset", edits.choose_dataset, kind)


def _build_preview(dataset: Dataset) -> Chart:
    dataset.check()
    return dataset_preview(dataset)

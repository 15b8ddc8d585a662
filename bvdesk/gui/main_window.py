"""The main window: it wires the panels to the session."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QIcon, QImage, QKeySequence
from PySide6.QtWidgets import (
    QCheckBox,
    QDockWidget,
    QFileDialog,
    QFrame,
    QMainWindow,
    QScrollArea,
    QTabWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from bvdesk.core.assets import RESOURCES
from bvdesk.gui.dialogs.gallery import Gallery
from bvdesk.gui.dialogs.reproducing import Reproducing
from bvdesk.gui.documents import Documents
from bvdesk.gui.drawing.panel import DrawPanel
from bvdesk.gui.exports import Exports
from bvdesk.gui.menus import build_menus
from bvdesk.gui.models.preferences import Preferences
from bvdesk.gui.models.session import Session
from bvdesk.gui.panels.dataset import DatasetPanel
from bvdesk.gui.panels.explore import ExplorePanel
from bvdesk.gui.panels.model import ModelPanel
from bvdesk.gui.panels.status import StatusBar
from bvdesk.gui.panels.table import TablePanel
from bvdesk.gui.placement import Placement
from bvdesk.gui.theme import Theme
from bvdesk.gui.widgets import MessageBar, described, made, menu_button, plain_label, row
from bvdesk.results.result import Result
from bvdesk.study.presets import preset

FIRST_STUDY = "welcome"


class MainWindow(QMainWindow):
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
        self.setAcceptDrops(True)
        self.preferences = Preferences()
        self.theme = Theme(self.preferences.text("theme"), self)
        self.session = session = Session(preset(FIRST_STUDY), self)
        self._fresh = True  # the next result is of a newly loaded study, and opens where that study says

        self.dataset, self.model = DatasetPanel(session.draft, session.jobs, self.theme), ModelPanel(session.draft)
        self.explore, self.table = ExplorePanel(self.theme), TablePanel()
        self.draw = DrawPanel(session.jobs, self.theme)
        self.messages, self.status = MessageBar(), StatusBar(session)
        self.setStatusBar(self.status)
        self.documents, self.exports = Documents(self), Exports(self)
        self._build_results()
        self.docks = [self._dock("Dataset", self.dataset), self._dock("Model", self.model)]
        build_menus(self)

        for panel in (self.dataset, self.model):
            panel.edited.connect(session.edited)
            panel.refused.connect(self.messages.error)
        self.dataset.table_wanted.connect(self.documents.ask_for_table)
        self.dataset.table_recalled.connect(self.documents.diagnose)
        self.dataset.reading_wanted.connect(self.documents.examine_again)
        self.model.series_chosen.connect(self._choose_series)
        self.explore.hovered.connect(self.status.readout.setText)
        self.draw.results.hovered.connect(self.status.readout.setText)
        self.draw.said.connect(self.status.state.setText)
        self.draw.refused.connect(self.messages.error)
        for source in (self.explore, self.draw.results):
            source.menu_asked.connect(self.exports.offer_at)
        session.loaded.connect(self._start_afresh)
        session.changed.connect(self._refresh)
        session.produced.connect(self._show_result)
        session.refused.connect(self.messages.error)

        self.placement = Placement(self, self.docks)
        self.preferences.restore(self)
        self.placement.fit_when_shown()
        self._refresh()

    @cached_property
    def gallery(self) -> Gallery:
        found = Gallery(self.session.jobs, self)
        found.chosen.connect(self.session.load)
        return found

    def show_gallery(self) -> None:
        self.gallery.open()

    def ask_to_reproduce(self) -> None:
        title = "A folder for the figures and the scorecard"
        if folder := QFileDialog.getExistingDirectory(self, title, self.preferences.text("folder")):
            Reproducing(self.session.jobs, Path(folder), self.documents.inputs(), self).open()

    def toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        offered = event.mimeData()
        if offered.hasImage() or any(url.isLocalFile() for url in offered.urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if files := [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]:
            self.documents.open(Path(files[0]))
        else:
            self.tabs.setCurrentWidget(self.draw)
            self.draw.take_image(QImage(event.mimeData().imageData()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.session.may_discard():
            event.ignore()
            return
        self.preferences.remember(self)
        self.hide()  # a compile cannot be interrupted, and nobody should have to watch it end
        self.session.stop()
        self.session.jobs.shut_down()
        self.closed.emit()

    def _build_results(self) -> None:
        self.run_action = QAction("&Run", self, shortcut=QKeySequence("Ctrl+R"), toolTip="Run the study (Ctrl+R)")
        self.stop_action = QAction(
            "&Stop", self, shortcut=QKeySequence("Esc"), toolTip="Stop, and keep what is done (Esc)"
        )
        self.run_action.triggered.connect(self.session.run)
        self.stop_action.triggered.connect(self.session.stop)
        self.run_button, self.stop_button = QToolButton(), QToolButton()
        for button, action, text in (
            (self.run_button, self.run_action, " ▶ Run "),
            (self.stop_button, self.stop_action, " ■ Stop "),
        ):
            action.setIconText(text)
            button.setDefaultAction(action)
            button.setAccessibleName(action.text().replace("&", ""))
        self.run_on_change = described(
            made(QCheckBox, "Run on change", checked=True), "Run on change", "Run again whenever a setting changes."
        )
        self.run_on_change.toggled.connect(self._set_run_on_change)
        experiments = described(
            made(QToolButton, text=" Experiments… "), "Experiments", "The gallery of ready-made studies (Ctrl+G)."
        )
        experiments.clicked.connect(self.show_gallery)
        export = menu_button("Export", "Figures and tables, for slides and papers.", self.exports.menu)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.explore, "Explore")
        self.tabs.addTab(self.table, "Table")
        self.tabs.addTab(self.draw, "Draw")
        self.tabs.setCornerWidget(row(experiments, self.run_button, self.stop_button, self.run_on_change, export))
        centre = QWidget()
        layout = QVBoxLayout(centre)
        layout.setContentsMargins(0, 2, 6, 0)
        layout.setSpacing(4)
        layout.addWidget(self.tabs, 1)
        layout.addWidget(self.messages)  # below, so that its coming and going moves no button
        self.setCentralWidget(centre)

    def _dock(self, title: str, panel: QWidget) -> QDockWidget:
        scroller = made(QScrollArea, widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
        scroller.setWidget(panel)
        scroller.setMinimumWidth(34 * self.fontMetrics().averageCharWidth())
        dock = made(QDockWidget, title, self, objectName=title)
        dock.setFeatures(
            QDockWidget.DockWidgetFeature.DockWidgetClosable | QDockWidget.DockWidgetFeature.DockWidgetMovable
        )
        dock.setWidget(scroller)
        dock.setTitleBarWidget(row(plain_label(title, "heading"), margins=8))  # the View menu hides and shows it
        dock.titleBarWidget().setMinimumHeight(self.fontMetrics().height() + 8)
        self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, dock)
        return dock

    def _set_run_on_change(self, on: bool) -> None:
        self.session.run_on_change = on
        if on and self.session.stale:
            self.session.run()

    def _start_afresh(self) -> None:
        self._fresh = True
        if self.tabs.currentWidget() is self.draw:
            self.tabs.setCurrentWidget(self.explore)

    def _choose_series(self, number: int) -> None:
        self.session.draft.current = number
        self._refresh()
        self.explore.change(series=number)

    def _refresh(self) -> None:
        session = self.session
        self.dataset.refresh()
        self.model.refresh()
        self.stop_action.setEnabled(session.running)
        self.setWindowTitle(
            " – ".join(
                filter(
                    None,
                    [self.documents.path.name if self.documents.path else "", session.draft.options.title, "bvdesk"],
                )
            )
        )
        self._mark_stale()

    def _mark_stale(self) -> None:
        self.explore.set_stale(self.session.stale)
        self.table.table.setEnabled(not self.session.stale)

    def _show_result(self, result: Result) -> None:
        view = self.explore.view.opening(result) if self._fresh else self.explore.view
        self.explore.view, self._fresh = replace(view, series=self.session.draft.current), False
        self.explore.show_result(result, in_stages=self.session.running)
        self.table.show_result(result)
        self._mark_stale()
        if result.warnings:
            self.messages.note(" ".join(result.warnings[:3]))

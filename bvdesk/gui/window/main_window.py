"""The main window: it makes the models and the panels, and wires them together."""

from functools import cached_property
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QIcon, QImage, QKeySequence, QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QDockWidget,
    QFileDialog,
    QFrame,
    QMainWindow,
    QScrollArea,
    QSplitter,
    QTabWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from bvdesk.controllers.autosave import Autosave
from bvdesk.controllers.pad import PadModel
from bvdesk.controllers.preferences import Preferences
from bvdesk.controllers.preparing import Preparer
from bvdesk.controllers.session import Session
from bvdesk.controllers.stage import Mode, Stage
from bvdesk.controllers.workspace import Workspace
from bvdesk.core.assets import RESOURCES
from bvdesk.document import Document, Scene
from bvdesk.engine.results.result import Result
from bvdesk.engine.study.presets import preset
from bvdesk.gui.dialogs.gallery import Gallery
from bvdesk.gui.dialogs.recovery import RecoveryDialog
from bvdesk.gui.dialogs.reproducing import Reproducing
from bvdesk.gui.dialogs.scene import SceneDialog
from bvdesk.gui.draw.tab import DrawPanel
from bvdesk.gui.explore.dataset import DatasetPanel
from bvdesk.gui.explore.model import ModelPanel
from bvdesk.gui.explore.status import StatusBar
from bvdesk.gui.explore.tab import ExplorePanel
from bvdesk.gui.explore.table import TablePanel
from bvdesk.gui.present.controls import SceneControls
from bvdesk.gui.present.scene_strip import SceneStrip
from bvdesk.gui.present.window_modes import WindowModes
from bvdesk.gui.present.words import Words
from bvdesk.gui.widgets.basic import MessageBar, described, made, menu_button, plain_label, row
from bvdesk.gui.widgets.editors import finish_typing
from bvdesk.gui.widgets.keys import with_native_keys
from bvdesk.gui.widgets.theme import Theme
from bvdesk.gui.window import menus
from bvdesk.gui.window.documents import Documents
from bvdesk.gui.window.exports import Exports
from bvdesk.gui.window.placement import Placement
from bvdesk.gui.window.undo_menu import UndoActions
from bvdesk.learners import plugin_problems
from bvdesk.recognition.pad import Pad

FIRST_STUDY = "welcome"
MODIFIED_MARK = "[*]"  # where Qt puts its own


class MainWindow(QMainWindow):
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
        self.setAcceptDrops(True)
        self.preferences = Preferences()
        is_new = self.preferences.is_new
        self.theme = Theme(self.preferences.text("theme"), self)
        first = Scene.of(preset(FIRST_STUDY), style=self.preferences.style())
        self.workspace = workspace = Workspace(Document((first,)), self)
        self.session = session = Session(workspace, self)
        self.autosave, self.preparer = Autosave(session, self), Preparer(session, self)
        self.is_first_launch = is_new and self.autosave.folder.is_empty()
        self.stage = stage = Stage(workspace, self)

        self.dataset, self.model = DatasetPanel(session, self.theme), ModelPanel(workspace)
        self.explore, self.table = ExplorePanel(session, stage, self.theme), TablePanel(workspace)
        self.draw = DrawPanel(PadModel(workspace, session.jobs, self), session.jobs, self.theme)
        self.scenes, self.words = (
            SceneStrip(workspace, self._pad_in_view, self.theme),
            Words(workspace, stage, self.theme),
        )
        self.controls = SceneControls(session, stage, self.explore.player, self.explore.touching, self.theme)
        self.messages, self.status = MessageBar(), StatusBar(session)
        # Each of these has a bar of its own, since every run clears the other.
        self.broken_plugins, self.autosave_trouble, self.rows_notice = MessageBar(), MessageBar(), MessageBar()
        self.setStatusBar(self.status)
        self.documents = Documents(session, self.preferences, self.draw.opened, self)
        self.exports = Exports(session, self.documents, self.table, self.draw, self)
        self._build_results()
        self.docks = [self._dock("Dataset", self.dataset), self._dock("Model", self.model)]
        self.scene_dock = self._scene_dock()
        self.undoing = UndoActions(workspace.history, self.draw, self.tabs, self)
        self._build_menus()
        self._connect()

        self.placement = Placement(self, self.docks)
        self._restore_preferences()
        self.scene_dock.hide()
        all_docks = [*self.docks, self.scene_dock]
        self.dressing = WindowModes(
            self, stage, self.theme, (self.words, self.tabs, self.controls), self._docks_wanted, all_docks
        )
        self.dressing.type_size_changed.connect(self.draw.set_staged)
        self.placement.fit_when_shown()
        self._show_title()
        self._show_running()
        self.broken_plugins.note(" ".join(plugin_problems()))

    @cached_property
    def gallery(self) -> Gallery:
        found = Gallery(self)
        found.chosen.connect(self.session.load)
        found.lesson_chosen.connect(self.session.load_lesson)
        return found

    @cached_property
    def scene_dialog(self) -> SceneDialog:
        return SceneDialog(self.workspace, self)

    @cached_property
    def recovery_dialog(self) -> RecoveryDialog:
        dialog = RecoveryDialog(self.autosave.folder, self)
        dialog.chosen.connect(lambda path: self.autosave.recover(path, self.documents.may_leave))
        return dialog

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

    def showEvent(self, event: QShowEvent) -> None:
        self.windowHandle().installEventFilter(self.workspace.gestures)

    def closeEvent(self, event: QCloseEvent) -> None:
        """Nothing is asked, since the next launch goes on from here, unless the document could not be kept for it."""
        finish_typing(self)
        is_kept = self.autosave.write_last()
        unkept = [work.state.title for work in self.autosave.unkept]
        if (unkept and not self.documents.may_close_without(unkept)) or not (is_kept or self.documents.may_leave()):
            event.ignore()
            return
        self.remember_preferences()
        self.hide()  # a compile cannot be interrupted, and nobody should have to watch it end
        self.preparer.stop()
        self.explore.player.stop()
        self.session.stop()
        self.session.jobs.shut_down()
        self.autosave.release()
        self.closed.emit()

    def remember_preferences(self) -> None:
        self.stage.enter(Mode.LAB)
        self.dressing.restore_docks()
        values = {key: part.saveState() for key, part in self._layouts().items()} | self.workspace.scene.view.style()
        values |= {
            "geometry": self.saveGeometry(),
            "dock_widths": " ".join(map(str, self.placement.dock_widths)),
            "theme": self.theme.mode,
        }
        for key, value in values.items():
            self.preferences.setValue(key, value)
        self.preferences.sync()

    def _restore_preferences(self) -> None:
        preferences = self.preferences
        if geometry := preferences.layout("geometry"):
            self.restoreGeometry(geometry)
        for key, part in self._layouts().items():
            if state := preferences.layout(key):
                part.restoreState(state)
        self.placement.dock_widths = preferences.dock_widths(len(self.docks)) or self.placement.dock_widths
        self.run_on_change.setChecked(preferences.is_on("run_on_change"))

    def _layouts(self) -> dict[str, QMainWindow | QSplitter]:
        return {"panels": self, "rows": self.explore.splitter, "columns": self.explore.upper}

    def _connect(self) -> None:
        session, documents, messages = self.session, self.documents, self.messages
        for panel in (self.dataset, self.model):
            panel.accepted.connect(self._withdraw_refusal)
            panel.refused.connect(messages.error)
        for refusing in (self.explore, self.scenes, self.controls):
            refusing.refused.connect(messages.error)
        session.is_being_read = lambda: self.stage.is_on
        session.opened.connect(self.stage.begin)
        self.stage.changed.connect(self._follow_stage)
        self.words.leave_asked.connect(session.leave_lesson)
        self.controls.finished.connect(self.show_gallery)
        self.draw.scene_wanted.connect(self.scenes.add.trigger)
        self.scenes.words_wanted.connect(self._ask_for_words)
        self.scenes.presenting_wanted.connect(self._present)
        self.workspace.changed.connect(self._show_scenes)
        self._scene_shown = 0, False
        self.workspace.changed.connect(self._show_tab_of_scene)
        self.dataset.table_wanted.connect(documents.ask_for_table)
        self.dataset.reading_wanted.connect(documents.examine_again)
        documents.picture_opened.connect(self._open_picture)
        for charts in (self.explore, self.draw.results):
            charts.hovered.connect(self.status.readout.setText)
            charts.menu_asked.connect(self.exports.offer_at)
        for said in (self.draw.said, documents.said, self.exports.said):
            said.connect(self.status.state.setText)
        self.exports.noted.connect(messages.note)
        documents.told_of_rows.connect(self.rows_notice.note)
        self.autosave.trouble_changed.connect(self.autosave_trouble.error)
        self.autosave.noted.connect(self._note_unless_error)
        for failed in (session.refused, self.draw.refused, documents.failed, self.exports.failed, self.autosave.failed):
            failed.connect(messages.error)
        self.workspace.changed.connect(self._show_title)
        session.loaded.connect(self._leave_draw_tab)
        session.loaded.connect(self.rows_notice.clear)
        session.changed.connect(self._show_running)
        session.produced.connect(self._show_warnings)

    def _build_menus(self) -> None:
        bar, running = self.menuBar(), [self.run_action, self.stop_action]
        self.recent_menu = menus.recent_menu(bar, self.documents, self.preferences)
        self.recovery_menu = menus.recovery_menu(bar, self.documents, self.autosave, self._show_recovery)
        menus.add_file_menu(bar, self.documents, (self.recent_menu, self.recovery_menu), self.exports, self.close)
        menus.add_edit_menu(bar, self.undoing, self.exports, self.explore)
        menus.add_experiments_menu(bar, self.session, running, self.show_gallery, self.ask_to_reproduce)
        menus.add_scenes_menu(bar, self.scenes, self.stage, self.workspace, self.scene_dock)
        menus.add_view_menu(bar, self.explore, self.theme, self.docks, self.toggle_full_screen)
        menus.add_help_menu(bar)

    def _build_results(self) -> None:
        self.run_action = QAction(
            "&Run", self, shortcut=QKeySequence("Ctrl+R"), toolTip=with_native_keys("Run the study (Ctrl+R)")
        )
        self.stop_action = QAction(
            "&Stop", self, shortcut=QKeySequence("Esc"), toolTip="Stop, and keep what is done (Esc)"
        )
        self.run_action.triggered.connect(self._run)
        self.stop_action.triggered.connect(self._stop)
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
            made(QToolButton, text=" Gallery… "), "Gallery", "Lessons, and ready-made experiments (Ctrl+G)."
        )
        experiments.clicked.connect(self.show_gallery)
        scenes = described(made(QToolButton, text=" Scenes "), "Scenes", "Build a lecture out of several views.")
        scenes.clicked.connect(lambda: self.scene_dock.setVisible(self.scene_dock.isHidden()))
        export = menu_button("Export", "Figures and tables, for slides and papers.", self.exports.menu)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.explore, "Explore")
        self.tabs.addTab(self.table, "Table")
        self.tabs.addTab(self.draw, "Draw")
        self.tabs.setCornerWidget(
            row(experiments, scenes, self.run_button, self.stop_button, self.run_on_change, export)
        )
        centre = QWidget()
        layout = QVBoxLayout(centre)
        layout.setContentsMargins(0, 2, 6, 0)
        layout.setSpacing(4)
        layout.addWidget(self.words)
        layout.addWidget(self.tabs, 1)
        layout.addWidget(self.controls)
        layout.addWidget(self.messages)  # below, so that its coming and going moves no button
        layout.addWidget(self.rows_notice)
        layout.addWidget(self.autosave_trouble)
        layout.addWidget(self.broken_plugins)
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

    def _scene_dock(self) -> QDockWidget:
        dock = made(QDockWidget, "Scenes", self, objectName="Scenes")
        dock.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetClosable)
        dock.setWidget(self.scenes)
        dock.setTitleBarWidget(QWidget())
        self.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, dock)
        self._had_several_scenes = False
        return dock

    def _docks_wanted(self) -> list[QDockWidget]:
        """The Draw tab has no use for a dataset or a model."""
        return [self.scene_dock, *([] if self.tabs.currentWidget() is self.draw else self.docks)]

    def _show_scenes(self) -> None:
        """The strip comes with a second scene. Undo may take a lesson away from its reader."""
        has_several = len(self.workspace.document.scenes) > 1
        if has_several != self._had_several_scenes:
            self._had_several_scenes = has_several
            self.dressing.set_wanted(self.scene_dock, has_several)
            if self.stage.mode is Mode.READING and not self.workspace.document.is_lecture:
                self.stage.enter(Mode.LAB)

    def _follow_stage(self) -> None:
        if self.stage.mode is Mode.PRESENTING:
            self.rows_notice.clear()
        self._show_tab_of_scene(is_new=self.stage.is_on)
        self._show_running()

    def _pad_in_view(self) -> Pad | None:
        return self.draw.model.pad if self.tabs.currentWidget() is self.draw else None

    def _show_tab_of_scene(self, is_new: bool = False) -> None:
        """Once, when the scene comes into view; in the laboratory the user may then choose another."""
        shown = self.workspace.document.current, self.draw.model.is_in_scene
        if is_new or shown != self._scene_shown:
            self._scene_shown = shown
            if self.draw.model.is_in_scene:
                self.tabs.setCurrentWidget(self.draw)
            elif self.stage.is_on or self.tabs.currentWidget() is self.draw:
                self.tabs.setCurrentWidget(self.explore)

    def _present(self) -> None:
        """From the Draw tab, that is what is presented: it becomes a scene."""
        if not self.stage.is_on and self._pad_in_view() and not self.draw.model.is_in_scene:
            self.scenes.add.trigger()
        self.stage.toggle_presenting()

    def _show_recovery(self) -> None:
        self.recovery_dialog.open()

    def _ask_for_words(self) -> None:
        self.scene_dialog.show()
        self.scene_dialog.activateWindow()

    def _stop(self) -> None:
        """Esc also ends a presentation."""
        if self.stage.mode is Mode.PRESENTING:
            self.stage.toggle_presenting()
        else:
            self.preparer.stop()
            self.session.stop()

    def _run(self) -> None:
        finish_typing(self)
        self.session.run()

    def _set_run_on_change(self, on: bool) -> None:
        self.preferences.setValue("run_on_change", on)  # at once, so that it holds after a crash
        self.session.set_run_on_change(on)

    def _open_picture(self, path: Path) -> None:
        self.tabs.setCurrentWidget(self.draw)
        self.draw.open(path)

    def _leave_draw_tab(self) -> None:
        if self.tabs.currentWidget() is self.draw and not self.draw.model.is_in_scene:
            self.tabs.setCurrentWidget(self.explore)

    def _withdraw_refusal(self) -> None:
        """A value that was refused has been put right, even if only back to what it was."""
        if self.messages.is_error:
            self.session.checked()

    def _note_unless_error(self, text: str) -> None:
        if not self.messages.is_error:
            self.messages.note(text)

    def _show_title(self) -> None:
        scene = self.workspace.scene
        path, title = self.workspace.path, scene.script.title or ("" if scene.pad else scene.study.options.title)
        names = [name for name in (path.name if path else "", title, "bvdesk") if name]
        first, *others = (name.replace(MODIFIED_MARK, 2 * MODIFIED_MARK) for name in names)  # doubled, it is text
        self.setWindowTitle(" – ".join([first + MODIFIED_MARK, *others]))
        if (modified := self.workspace.modified) != self.isWindowModified():  # each call goes to the window manager
            self.setWindowModified(modified)

    def _show_running(self) -> None:
        self.stop_action.setEnabled(self.session.running or self.stage.mode is Mode.PRESENTING)

    def _show_warnings(self, result: Result) -> None:
        if result.warnings:
            self.messages.note(" ".join(result.warnings[:3]))

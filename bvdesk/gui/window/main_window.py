"""The main window: it makes the controllers and the panels, and wires them together."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSettings, Qt, Signal
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QIcon, QImage, QKeySequence, QShowEvent
from PySide6.QtWidgets import (
    QDockWidget,
    QFileDialog,
    QMainWindow,
    QMenu,
    QSizePolicy,
    QTabWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from bvdesk.controllers.assembly import Controllers
from bvdesk.controllers.field_errors import locate_error
from bvdesk.controllers.pad import PadController
from bvdesk.controllers.stage import Mode
from bvdesk.controllers.voting import ask_models
from bvdesk.core.assets import RESOURCES, data_folder
from bvdesk.core.errors import SettingMessage
from bvdesk.document import SceneKind
from bvdesk.document.narration import plain_title
from bvdesk.engine.results.result import Result
from bvdesk.gui.draw.tab import DrawPanel
from bvdesk.gui.event_loop import QtEventLoop
from bvdesk.gui.explore.dataset_panel import DatasetPanel
from bvdesk.gui.explore.explore_tab import ExploreTab
from bvdesk.gui.explore.model_panel import ModelPanel
from bvdesk.gui.explore.status_bar import StatusBar
from bvdesk.gui.explore.table_tab import TableTab
from bvdesk.gui.explore.what_if_menu import WhatIfMenu
from bvdesk.gui.first_paint import after_first_paint, catch_up
from bvdesk.gui.present.coursework import AnswerActions, AssignmentBar
from bvdesk.gui.present.picture_chooser import is_picture
from bvdesk.gui.present.presentation import Presentation
from bvdesk.gui.present.private_notes import PrivateNotes
from bvdesk.gui.present.scene_controls import SceneControls
from bvdesk.gui.present.scene_slide import SceneSlide
from bvdesk.gui.present.scene_strip import SceneStrip
from bvdesk.gui.present.slide_tab import SlideTab
from bvdesk.gui.present.slide_words import KINDS_WITHOUT_CHARTS
from bvdesk.gui.present.speaker import NotesBar
from bvdesk.gui.present.window_modes import WindowModes
from bvdesk.gui.widgets.basic import MessageBar
from bvdesk.gui.widgets.editors import finish_typing
from bvdesk.gui.widgets.factories import (
    add_action,
    fill_layout,
    make_menu_button,
    make_row,
    make_tool_button,
)
from bvdesk.gui.widgets.keys import with_native_keys
from bvdesk.gui.widgets.theme import Theme
from bvdesk.gui.window import menus
from bvdesk.gui.window.docks import add_dock, add_settings_dock
from bvdesk.gui.window.exports import Exports
from bvdesk.gui.window.placement import Placement
from bvdesk.gui.window.prompts import QtPrompts
from bvdesk.gui.window.undo import GestureFilter, UndoActions
from bvdesk.learners import plugin_problems
from bvdesk.recognition.own_digit import OwnDigit
from bvdesk.recognition.pad import Pad

if TYPE_CHECKING:
    from bvdesk.gui.dialogs.gallery import GalleryDialog
    from bvdesk.gui.dialogs.glossary import GlossaryDialog
    from bvdesk.gui.dialogs.mark import MarkDialog
    from bvdesk.gui.dialogs.recovery import RecoveryDialog
    from bvdesk.gui.dialogs.table_preview import TableDialog
    from bvdesk.gui.present.scene_script import SceneDialog

MODIFIED_MARK = "[*]"  # where Qt puts its own in a title; doubled, it is text
MAX_WARNINGS = 3  # of a result, in the message bar
KEY_STAYS = (
    "This scene's question is still about the settings that it came with. Its author can change that under Words…"
)


class MainWindow(QMainWindow):
    """A view of its `controllers`, which hold all of its state but the layout."""

    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
        self.setAcceptDrops(True)
        settings = QSettings(str(data_folder() / "window.ini"), QSettings.Format.IniFormat)
        self.loop = QtEventLoop(self)
        self.controllers = Controllers(self.loop, QtPrompts(self), settings)
        self.preferences = self.controllers.preferences
        self.workspace = self.controllers.workspace
        self.session = self.controllers.session
        self.stage = self.controllers.stage
        self.saver = self.controllers.saver
        self.opener = self.controllers.opener
        self.autosave = self.controllers.autosave
        self.answers = self.controllers.answers
        self.theme = Theme(self.preferences.text("theme"), self)
        self._gesture_filter = GestureFilter(self.workspace.gestures, self)
        self._remembered_style = self.workspace.scene.view.style()
        self._had_several_scenes = False
        self._tab_chosen_for = (0, SceneKind.CHARTS)  # the scene's index and kind

        self._build_panels()
        self._build_centre()
        self.settings_dock = add_settings_dock(self, self.dataset, self.model)
        self.scene_dock = add_dock(self, "Scenes", self.scenes, Qt.DockWidgetArea.RightDockWidgetArea)
        self.undoing = UndoActions(self.workspace.history, self.draw, self.tabs, self)
        self._build_menus()
        self._connect_messages()
        self._connect_commands()
        self._connect_state()
        catch_up(self.theme)  # only now, or Qt would style each widget anew whenever it gets another parent

        self.placement = Placement(self, self.settings_dock)
        self._restore_preferences()
        self.scene_dock.hide()
        self.presentation = Presentation(self, self.workspace, self.stage, self.theme)
        self.modes = WindowModes(
            self,
            self.stage,
            self.theme,
            presentation=self.presentation,
            slide=self.words,
            notes=self.notes,
            tabs=self.tabs,
            controls=self.controls,
            docks_wanted=self._docks_for_tab,
            docks=[self.settings_dock, self.scene_dock],
        )
        self.modes.font_size_changed.connect(self.draw.set_staged)
        self.draw.results.join_stage(self.stage)
        self.draw.results.charts.pressed.connect(self.explore.touch_handler.begin_click)
        self.draw.results.charts.click_withdrawn.connect(self.explore.touch_handler.withdraw_click)
        self.placement.fit_when_shown()
        self._update_title()
        self._update_run_actions()
        self._tell_of_broken_plugins()

    # Dialogs, each imported and made when it is first needed

    @cached_property
    def gallery(self) -> "GalleryDialog":
        from bvdesk.gui.dialogs.gallery import GalleryDialog

        gallery = GalleryDialog(self)
        gallery.chosen.connect(self.session.load)
        gallery.lesson_chosen.connect(self.session.load_lesson)
        return gallery

    @cached_property
    def scene_dialog(self) -> "SceneDialog":
        from bvdesk.gui.present.scene_script import SceneDialog

        return SceneDialog(self.workspace, self.answers, self.theme, self)

    @cached_property
    def glossary(self) -> "GlossaryDialog":
        from bvdesk.gui.dialogs.glossary import GlossaryDialog

        return GlossaryDialog(self)

    @cached_property
    def table_dialog(self) -> "TableDialog":
        from bvdesk.gui.dialogs.table_preview import TableDialog

        dialog = TableDialog(self.session.jobs, self)
        dialog.chosen.connect(self.opener.diagnose)
        return dialog

    @cached_property
    def recovery_dialog(self) -> "RecoveryDialog":
        from bvdesk.gui.dialogs.recovery import RecoveryDialog

        dialog = RecoveryDialog(self.autosave.folder, self)
        dialog.chosen.connect(self.autosave.recover)
        return dialog

    @cached_property
    def mark_dialog(self) -> "MarkDialog":
        from bvdesk.gui.dialogs.mark import MarkDialog

        return MarkDialog(self.session.jobs, self.preferences.folder, self)

    # Qt's events

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        offered = event.mimeData()
        if offered.hasImage() or any(url.isLocalFile() for url in offered.urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if self._is_on_slide_tab and is_picture(event.mimeData()):
            self.slide_tab.take_dropped(event.mimeData())
        elif files := [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]:
            self.opener.open(Path(files[0]))
        else:
            self.tabs.setCurrentWidget(self.draw)
            self.draw.take_image(QImage(event.mimeData().imageData()))

    def showEvent(self, event: QShowEvent) -> None:
        self.windowHandle().installEventFilter(self._gesture_filter)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.controllers.prepare_to_close():
            event.ignore()
            return
        self.remember_layout()
        self.hide()  # a compile cannot be interrupted, and nobody should have to watch it end
        self.explore.player.stop()
        self.controllers.shut_down()
        self.closed.emit()

    # Building

    def _build_panels(self) -> None:
        session = self.session
        self.dataset = DatasetPanel(session, self.theme, self.autosave.is_still_launching)
        self.model = ModelPanel(self.workspace)
        self.explore = ExploreTab(session, self.stage, self.controllers.voting, self.theme)
        self.table = TableTab(self.workspace)
        self.draw = DrawPanel(PadController(self.workspace, session.jobs), session.jobs, self.theme)
        self.saver.opened_pictures = self.draw.opened
        self.scenes = SceneStrip(self.workspace, self._pad_in_view, self.theme)
        self.slide_tab = SlideTab(self.workspace, self.theme)
        self.notes = NotesBar(self.workspace, self.stage, self.theme)
        self.controls = SceneControls(session, self.stage, self.explore.player, self.explore.touch_handler, self.theme)
        self.what_if = WhatIfMenu(session, self)
        self.status = StatusBar(session)
        self.setStatusBar(self.status)
        self.exports = Exports(session, self.saver, self.table, self.draw, self)
        self.coursework_menu = QMenu("&Coursework", self)
        self.answer_actions = AnswerActions(self.coursework_menu, self.workspace, self.stage, self.answers)
        self.assignment_bar = AssignmentBar(self.workspace, self.answer_actions)
        self.messages = MessageBar()
        self._private_notes = PrivateNotes(self.messages, self.stage)
        # Each of these has a bar of its own, since every run clears the first.
        self.notice = MessageBar()
        self.autosave_trouble = MessageBar()
        self.broken_plugins = MessageBar()

    def _build_centre(self) -> None:
        self.tabs = QTabWidget(usesScrollButtons=False)
        self.tabs.addTab(self.explore, "Explore")
        self.tabs.addTab(self.table, "Table")
        self.tabs.setTabVisible(self.tabs.addTab(self.slide_tab, "Slide"), False)
        self.tabs.addTab(self.draw, "Draw")
        self.tabs.currentChanged.connect(self._fit_tab_in_view)
        self._fit_tab_in_view()
        self.tabs.setCornerWidget(self._build_toolbar())
        self.words = SceneSlide(self.tabs, self.workspace, self.stage, self.answers, self.theme)
        centre = QWidget()
        # The bars are last, so that their coming and going moves no button.
        bars = (self.messages, self.notice, self.autosave_trouble, self.broken_plugins)
        parts = (self.assignment_bar, self.words, self.controls, self.notes, *bars)
        fill_layout(QVBoxLayout(centre), *parts, expanding=self.words, margins=(0, 2, 6, 0), spacing=4)
        self.setCentralWidget(centre)

    def _build_toolbar(self) -> QWidget:
        self.run_action = QAction("&Run", self, shortcut=QKeySequence("Ctrl+R"), iconText=" ▶ Run ")
        self.run_action.setToolTip(with_native_keys("Run the study (Ctrl+R)"))
        self.run_action.triggered.connect(self._run)
        self.run_button = _make_action_button(self.run_action, "Run")
        self.stop_action = QAction("&Stop", self, shortcut=QKeySequence("Esc"), iconText=" ■ Stop ")
        self.stop_action.setToolTip("Stop, and keep what is done (Esc)")
        self.stop_action.triggered.connect(self._stop)
        self.stop_button = _make_action_button(self.stop_action, "Stop")
        self.run_on_change = QAction("Run on &change", self, checkable=True, checked=True)
        self.run_on_change.toggled.connect(self._set_run_on_change)
        gallery = make_tool_button(" Gallery… ", "Gallery", "Lessons, and ready-made experiments (Ctrl+G).")
        gallery.clicked.connect(self.show_gallery)
        scenes = make_tool_button(" Scenes ", "Scenes", "Build a lecture out of several views.")
        scenes.clicked.connect(lambda: self.scene_dock.setVisible(self.scene_dock.isHidden()))
        export = make_menu_button("Export", "Figures and tables, for slides and papers.", self.exports.menu)
        return make_row(gallery, scenes, self.run_button, self.stop_button, export, spacing=2)

    def _build_menus(self) -> None:
        bar = self.menuBar()
        self.recent_menu = menus.make_recent_menu(bar, self.controllers)
        self.recovery_menu = menus.make_recovery_menu(bar, self.autosave, lambda: self.recovery_dialog.open())
        menus.add_file_menu(bar, self.controllers, [self.recent_menu, self.recovery_menu], self.exports)
        menus.add_edit_menu(bar, self.undoing, self.exports, self.explore)
        run_actions = [self.run_action, self.stop_action, self.run_on_change]
        experiments = menus.add_experiments_menu(
            bar, self.session, run_actions, self.show_gallery, self.ask_to_reproduce
        )
        experiments.aboutToShow.connect(self.controllers.prefetcher.prepare_lessons)
        bar.addMenu(self.what_if)
        menus.add_scenes_menu(bar, self.scenes, self.stage, self.workspace, self.scene_dock)
        bar.addMenu(self.coursework_menu)
        add_action(self.coursework_menu, "&Assign to a class…", self.ask_to_assign)
        add_action(self.coursework_menu, "&Mark the answers…", lambda: self.mark_dialog.open())
        menus.add_view_menu(bar, self.explore, self.theme, self.settings_dock)
        menus.add_help_menu(bar, lambda: self.glossary.bring_up())

    def _connect_messages(self) -> None:
        """Route what the controllers and the panels say to the message bars and the status bar."""
        for panel in (self.dataset, self.model, self.explore, self.scenes, self.controls, self.draw, self.session):
            panel.refused.connect(self._show_refusal)
        self.slide_tab.refused.connect(self.messages.error)
        for source in (self.opener, self.saver, self.exports, self.autosave, self.answers):
            source.failed.connect(self.messages.error)
        self.dataset.accepted.connect(self._withdraw_refusal)
        self.model.accepted.connect(self._withdraw_refusal)
        self.saver.study_accepted.connect(self.messages.clear)
        self.exports.noted.connect(self.messages.note)
        self.autosave.noted.connect(self._private_notes.note)
        self.session.produced.connect(self._show_warnings)
        self.autosave.trouble_changed.connect(self.autosave_trouble.error)
        self.opener.told_of_rows.connect(self.notice.note)
        self.saver.told_of_rows.connect(self.notice.note)
        self.answers.handed_in.connect(self.notice.note)
        self.workspace.study_edited.connect(self._tell_of_posed_study)
        self.session.noted.connect(self.notice.note)
        self.session.loaded.connect(self.notice.clear)
        self.undoing.undo.triggered.connect(self.notice.clear)
        self.draw.said.connect(self.status.state.setText)
        self.saver.said.connect(self.status.state.setText)
        self.explore.hovered.connect(self.status.readout.setText)
        self.draw.results.hovered.connect(self.status.readout.setText)

    def _connect_commands(self) -> None:
        """Route what one part asks for to the part that does it."""
        self.words.leave_requested.connect(self.session.leave_lesson)
        self.answer_actions.focus_requested.connect(self.words.focus_question)
        self.controls.finished.connect(self.show_gallery)
        self.draw.scene_wanted.connect(self.scenes.add.trigger)
        self.draw.votes_wanted.connect(self._ask_models)
        self.scenes.script_dialog_requested.connect(self._ask_for_words)
        self.slide_tab.script_dialog_requested.connect(self._ask_for_words)
        self.scenes.presentation_requested.connect(self._present)
        self.dataset.table_file_requested.connect(self.opener.ask_for_table)
        self.dataset.table_preview_requested.connect(self.opener.reopen_table)
        self.opener.picture_opened.connect(self._open_picture)
        self.opener.table_opened.connect(lambda table: self.table_dialog.examine(table))
        self.explore.advice.script_requested.connect(self.exports.ask_for_script)
        self.explore.advice.split_requested.connect(self.opener.split_table)
        self.explore.menu_opened.connect(self.exports.add_chart_actions)
        self.draw.results.charts.menu_opened.connect(self.exports.add_chart_actions)

    def _connect_state(self) -> None:
        """Have the window's own parts follow the controllers."""
        self.stage.changed.connect(self._on_stage_changed)
        self.workspace.changed.connect(self._update_scene_dock)
        self.workspace.changed.connect(self._show_tab_of_scene)
        self.workspace.changed.connect(self._update_title)
        self.workspace.changed.connect(self._remember_style)
        self.theme.changed.connect(self._remember_theme)
        self.session.loaded.connect(self._leave_draw_tab)
        self.session.loaded.connect(self.dataset.fold)
        self.session.loaded.connect(self.model.fold)
        for signal in (self.session.changed, self.controllers.voting.asked, self.controllers.voting.changed):
            signal.connect(self._update_run_actions)

    # Preferences. A choice is stored at once, so that it holds after a crash; the layout is stored on closing.

    def _remember_theme(self) -> None:
        self.preferences.remember({"theme": self.theme.mode})

    def _remember_style(self) -> None:
        style = self.workspace.scene.view.style()
        if style != self._remembered_style:
            self._remembered_style = style
            self.preferences.remember(style)

    def remember_layout(self) -> None:
        self.stage.enter(Mode.LAB)
        self.modes.restore_docks()
        values = {
            "panels": self.saveState(),
            "geometry": self.saveGeometry(),
            "dock_width": self.placement.dock_width,
        }
        self.preferences.remember(values)

    def _restore_preferences(self) -> None:
        for key, restore in {"geometry": self.restoreGeometry, "panels": self.restoreState}.items():
            state = self.preferences.value(key)
            if isinstance(state, QByteArray):
                restore(state)
        if width := self.preferences.dock_width():
            self.placement.dock_width = width
        self.run_on_change.setChecked(self.preferences.is_on("run_on_change", default=True))

    # Commands

    def show_gallery(self) -> None:
        self.gallery.open()
        self.controllers.prefetcher.prepare_lessons()

    def ask_to_reproduce(self) -> None:
        from bvdesk.gui.dialogs.reproduction import ReproductionDialog

        title = "A folder for the figures and the scorecard"
        if folder := QFileDialog.getExistingDirectory(self, title, self.preferences.folder):
            ReproductionDialog(self.session.jobs, Path(folder), self.saver.inputs(), self).open()

    def ask_to_assign(self) -> None:
        from bvdesk.gui.dialogs.assign import AssignDialog

        AssignDialog(self.session.jobs, self.workspace, self.preferences.folder, self).open()

    def _run(self) -> None:
        finish_typing(self)
        self.session.run()

    def _stop(self) -> None:
        """Stop the run, or end a presentation: Esc does both."""
        if self.stage.mode is Mode.PRESENTING:
            self.stage.toggle_presenting()
        else:
            self.controllers.stop()

    def _set_run_on_change(self, is_on: bool) -> None:
        self.preferences.remember({"run_on_change": is_on})
        self.session.set_run_on_change(is_on)

    def _present(self) -> None:
        """Begin or end a presentation. A scratch pad that is in view becomes a scene first."""
        if not self.stage.is_on and self._pad_in_view() and not self.draw.model.is_in_scene:
            self.scenes.add.trigger()
        self.stage.toggle_presenting()

    def _ask_for_words(self) -> None:
        self.scene_dialog.show()
        self.scene_dialog.activateWindow()

    def _ask_models(self, digit: OwnDigit) -> None:
        if ask_models(self.session, digit):
            self.tabs.setCurrentWidget(self.explore)

    def _open_picture(self, path: Path) -> None:
        self.tabs.setCurrentWidget(self.draw)
        self.draw.open(path)

    # Following the controllers

    @property
    def _is_on_draw_tab(self) -> bool:
        return self.tabs.currentWidget() is self.draw

    @property
    def _is_on_slide_tab(self) -> bool:
        return self.tabs.currentWidget() is self.slide_tab

    def _pad_in_view(self) -> Pad | None:
        return self.draw.model.pad if self._is_on_draw_tab else None

    def _docks_for_tab(self) -> list[QDockWidget]:
        """List the docks that go with the tab in view. A drawing or a slide has no use for a dataset or a model."""
        if self._is_on_draw_tab or self._is_on_slide_tab:
            return [self.scene_dock]
        return [self.scene_dock, self.settings_dock]

    def _update_scene_dock(self) -> None:
        """Show the strip of scenes when a second scene comes, and hide it when only one is left."""
        has_several = len(self.workspace.document.scenes) > 1
        if has_several == self._had_several_scenes:
            return
        self._had_several_scenes = has_several
        self.modes.set_wanted(self.scene_dock, has_several)
        if self.stage.mode is Mode.READING and not self.workspace.document.is_lecture:  # Undo took the lesson away
            self.stage.enter(Mode.LAB)

    def _on_stage_changed(self) -> None:
        if self.stage.mode is Mode.PRESENTING:
            self.notice.clear()
        self._show_tab_of_scene(force=self.stage.is_on)
        self._update_run_actions()

    def _show_tab_of_scene(self, force: bool = False) -> None:
        """Show a scene's tab once, when the scene comes into view. In the laboratory the user may then choose another."""
        kind = self.workspace.scene.kind
        scene_key = (self.workspace.document.current, kind)
        if scene_key == self._tab_chosen_for and not force:
            return
        self._tab_chosen_for = scene_key
        is_slide = kind in KINDS_WITHOUT_CHARTS
        if is_slide:
            tab: QWidget = self.slide_tab
        elif kind is SceneKind.DRAWING:
            tab = self.draw
        else:
            tab = self.table if self.tabs.currentWidget() is self.table and not self.stage.is_on else self.explore
        for page, is_offered in {
            self.explore: not is_slide,
            self.table: not is_slide,
            self.slide_tab: is_slide,
        }.items():
            self.tabs.setTabVisible(self.tabs.indexOf(page), is_offered)
        self.tabs.setCurrentWidget(tab)

    def _fit_tab_in_view(self) -> None:
        """Let only the tab in view set the least width. Draw needs more than a small screen has beside the settings."""
        for page in map(self.tabs.widget, range(self.tabs.count())):
            assert page
            policy = QSizePolicy.Policy.Preferred if page is self.tabs.currentWidget() else QSizePolicy.Policy.Ignored
            page.setSizePolicy(policy, QSizePolicy.Policy.Preferred)
        holder: QWidget | None = self.tabs.currentWidget()
        while holder:  # at once, or the returning settings would widen the window
            holder.updateGeometry()
            holder = holder.parentWidget()

    def _leave_draw_tab(self) -> None:
        if self._is_on_draw_tab and not self.draw.model.is_in_scene:
            self.tabs.setCurrentWidget(self.explore)

    def _update_title(self) -> None:
        scene = self.workspace.scene
        file_name = self.workspace.path.name if self.workspace.path else ""
        study_title = scene.study.options.title if scene.has_charts else ""
        title = plain_title(scene) if scene.script.title else study_title
        parts = [part for part in (file_name, title, "bvdesk") if part]
        parts = [part.replace(MODIFIED_MARK, 2 * MODIFIED_MARK) for part in parts]
        parts[0] += MODIFIED_MARK
        self.setWindowTitle(" – ".join(parts))
        is_modified = self.workspace.is_modified
        if is_modified != self.isWindowModified():  # each call goes to the window manager
            self.setWindowModified(is_modified)

    def _update_run_actions(self) -> None:
        self.run_action.setEnabled(self.workspace.scene.has_charts)
        is_busy = self.session.is_running or self.controllers.voting.is_counting
        self.stop_action.setEnabled(is_busy or self.stage.mode is Mode.PRESENTING)

    def _show_refusal(self, message: str) -> None:
        """Say why something was refused. A setting is named as its form does, and its field comes into view."""
        if isinstance(message, SettingMessage):
            field = locate_error(message.error, self.workspace.scene)
            self.dataset.reveal(field.key)
            self.model.reveal(field.key)
            message = field.message
        self.messages.error(message)

    def _withdraw_refusal(self) -> None:
        """Check the study again, since a value that was refused has been put right, even if only back to what it was."""
        if self.messages.is_error:
            self.session.checked_study()

    def _tell_of_posed_study(self) -> None:
        """Say in the laboratory that a changed setting does not change a question's key. A slide says so itself."""
        scene = self.workspace.scene
        if scene.posed_study and scene.script.key and not self.stage.is_on:
            self.notice.note(KEY_STAYS)
        elif self.notice.text == KEY_STAYS:
            self.notice.clear()

    @after_first_paint
    def _tell_of_broken_plugins(self) -> None:
        self.broken_plugins.note(" ".join(plugin_problems()))

    def _show_warnings(self, result: Result) -> None:
        if result.warnings:
            self.messages.note(" ".join(result.warnings[:MAX_WARNINGS]))


def _make_action_button(action: QAction, name: str) -> QToolButton:
    button = QToolButton()
    button.setDefaultAction(action)
    button.setAccessibleName(name)
    return button

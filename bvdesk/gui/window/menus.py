"""The menus. Each function is given the parts that its menu acts on."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QDockWidget, QMenu, QMenuBar, QMessageBox, QSlider, QSpinBox, QWidget

from bvdesk.charts.arrangements import LAYOUT_TITLES
from bvdesk.controllers.assembly import Controllers
from bvdesk.controllers.autosave import Autosave
from bvdesk.controllers.session import Session
from bvdesk.controllers.stage import Stage
from bvdesk.controllers.workspace import Workspace
from bvdesk.document.lessons import SECTIONS, lessons
from bvdesk.engine.study.presets import gallery, preset, preset_titles
from bvdesk.gui.dialogs.about import show_about
from bvdesk.gui.dialogs.recovery import format_work_name, format_work_time
from bvdesk.gui.explore.explore_tab import ExploreTab
from bvdesk.gui.present.scene_strip import SceneStrip
from bvdesk.gui.widgets.factories import add_action, escape_menu_text
from bvdesk.gui.widgets.keys import IS_MACOS, with_native_keys
from bvdesk.gui.widgets.theme import MODES, Theme
from bvdesk.gui.window.exports import Exports
from bvdesk.gui.window.undo import UndoActions

Slot = Callable[[], object]

KEYS = QKeySequence.StandardKey
MAX_RECOVERY_ENTRIES = 12
CONTROLS = """<table cellspacing=6>
<tr><td><b>Curves</b></td><td>Click or drag to choose a value; so do Ctrl+Left and Ctrl+Right.</td></tr>
<tr><td><b>Maps</b></td><td>Hover to read, and click to inspect a point.<br>
The wheel zooms, Shift and drag pans, and Reset zoom shows it all.</td></tr>
<tr><td><b>Any chart</b></td><td>A double click or Enter enlarges it. The same again, or Esc, returns.<br>
Tab reaches it, the arrows move the value or the point, + and − zoom, and 0 resets.<br>
Alt+Left and Alt+Right turn the pages of charts.</td></tr>
<tr><td><b>Hands on</b></td><td>Draw or paint on the truth. Drag a knot or a point,<br>
click to add one, and right-click to delete one.<br>
Ctrl+L lists them as numbers, and Ctrl+N draws a new sample.</td></tr>
<tr><td><b>Your digit</b></td><td>Draw on the pad. Or Tab to it:<br>
the arrows move a pen, with Shift it draws, and Delete clears.</td></tr>
<tr><td><b>Layouts</b></td><td>Ctrl+1 to Ctrl+5. Ctrl+Space plays.</td></tr>
<tr><td><b>Scenes</b></td><td>F5 presents them, the arrow keys move on and back, N shows the notes, and Esc ends it.</td></tr>
<tr><td><b>Questions</b></td><td>Ctrl+Return goes to the answer, Esc leaves it, and Ctrl+J finds the next unanswered one.</td></tr>
<tr><td><b>Training sets</b></td><td>Ctrl+Up and Ctrl+Down step through them.</td></tr>
<tr><td><b>Running</b></td><td>Ctrl+R runs, and Esc stops.</td></tr>
<tr><td><b>Any change</b></td><td>Ctrl+Z undoes it, and Ctrl+Shift+Z does it again.</td></tr></table>"""


def make_recent_menu(bar: QMenuBar, controllers: Controllers) -> QMenu:
    def list_entries() -> Iterable[tuple[str, Slot]]:
        for path in controllers.preferences.recent_files():
            yield str(path), partial(controllers.opener.open, path)

    return _make_list_menu(bar, "Open &recent", list_entries, "None yet")


def make_recovery_menu(bar: QMenuBar, autosave: Autosave, show_all: Slot) -> QMenu:
    def list_entries() -> Iterable[tuple[str, Slot]]:
        for unwritten in autosave.unwritten:
            yield f"{unwritten.state.title}, not on the disk", partial(autosave.recover_work, unwritten)
        for work in islice(autosave.folder.unsaved_work(), MAX_RECOVERY_ENTRIES):
            yield f"{format_work_name(work)}, {format_work_time(work)}", partial(autosave.recover, work.path)

    def add_last_entry() -> None:
        menu.addSeparator()
        add_action(menu, "Show all, or &delete…", show_all)

    menu = _make_list_menu(bar, "Recover &unsaved work", list_entries, "None")
    menu.aboutToShow.connect(add_last_entry)
    return menu


def add_file_menu(bar: QMenuBar, controllers: Controllers, submenus: list[QMenu], exports: Exports) -> None:
    menu = bar.addMenu("&File")
    add_action(menu, "&New", controllers.opener.new_document, "Ctrl+Shift+N")
    add_action(menu, "&Open…", controllers.opener.ask_to_open, KEYS.Open)
    add_action(menu, "&Diagnose a table…", controllers.opener.ask_for_table, "Ctrl+D")
    for submenu in submenus:
        menu.addMenu(submenu)
    menu.addSeparator()
    add_action(menu, "&Save", controllers.saver.save, KEYS.Save)
    add_action(menu, "Save &as…", controllers.saver.save_as, "Ctrl+Shift+S")
    add_action(menu, "Save a copy &without rows…", controllers.saver.save_without_rows)
    add_action(menu, "Save the s&tudy as TOML…", controllers.saver.save_study)
    menu.addMenu(exports.menu)
    menu.addSeparator()
    if IS_MACOS:
        add_action(menu, "&Close", bar.window().close, KEYS.Close)
    add_action(menu, "&Quit", bar.window().close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)


def add_edit_menu(bar: QMenuBar, undoing: UndoActions, exports: Exports, explore: ExploreTab) -> None:
    menu = bar.addMenu("&Edit")
    menu.addActions([undoing.undo, undoing.redo])
    menu.addSeparator()
    menu.addActions(exports.copy_actions)
    menu.addSeparator()
    add_action(menu, "&Pin the curves", explore.controls.pin, "Ctrl+P")
    add_action(menu, "U&npin all", explore.controls.unpin, "Ctrl+Shift+P")


def add_experiments_menu(
    bar: QMenuBar, session: Session, run_actions: list[QAction], show_gallery: Slot, reproduce: Slot
) -> QMenu:
    menu = bar.addMenu("E&xperiments")
    menu.addActions(run_actions)
    menu.addSeparator()
    add_action(menu, "&Gallery…", show_gallery, "Ctrl+G")
    add_action(menu, "Reproduce the &paper…", reproduce)
    menu.addSeparator()
    # On first use, so that the launch does not wait for all the presets to be read.
    menu.aboutToShow.connect(partial(_add_presets, menu, session), Qt.ConnectionType.SingleShotConnection)
    return menu


def add_scenes_menu(bar: QMenuBar, strip: SceneStrip, stage: Stage, workspace: Workspace, dock: QDockWidget) -> None:
    menu = bar.addMenu("&Scenes")
    menu.addActions([strip.edit_script, strip.add])
    menu.addMenu(strip.add_menu)
    menu.addActions([strip.duplicate, strip.earlier, strip.later, strip.delete])
    menu.addSeparator()
    add_action(menu, "Next scene", lambda: workspace.go_to(workspace.document.current + 1), "Ctrl+PgDown")
    add_action(menu, "Previous scene", stage.go_back, "Ctrl+PgUp")
    menu.addSeparator()
    menu.addAction(strip.present)
    add_action(menu, "&Read, or edit again", stage.toggle_reading, "Ctrl+E")
    menu.addAction(dock.toggleViewAction())


def add_view_menu(bar: QMenuBar, explore: ExploreTab, theme: Theme, dock: QDockWidget) -> None:
    menu = bar.addMenu("&View")
    menu.addMenu(explore.controls.menu)
    menu.addMenu(explore.bar.compare_menu)
    themes = menu.addMenu("&Theme")
    group = QActionGroup(menu)
    for mode, title in MODES.items():
        action = group.addAction(add_action(themes, title, partial(theme.choose, mode)))
        action.setCheckable(True)
        action.setChecked(mode == theme.mode)
    menu.addSeparator()
    for number, (layout, title) in enumerate(LAYOUT_TITLES.items(), 1):
        add_action(menu, title, partial(explore.bar.choose, layout), f"Ctrl+{number}")
    add_action(menu, "&Play or stop", explore.controls.play_or_stop, "Ctrl+Space")
    add_action(menu, "&New sample", explore.bar.new_sample, "Ctrl+N")
    add_action(menu, "&List the points…", explore.list_points, "Ctrl+L")
    menu.addSeparator()
    add_action(menu, "Next value", partial(_step, explore.controls.slider, 1), "Ctrl+Right")
    add_action(menu, "Previous value", partial(_step, explore.controls.slider, -1), "Ctrl+Left")
    add_action(menu, "Next training set", partial(_step, explore.controls.replicate, 1), "Ctrl+Up")
    add_action(menu, "Previous training set", partial(_step, explore.controls.replicate, -1), "Ctrl+Down")
    menu.addSeparator()
    menu.addAction(dock.toggleViewAction())
    add_action(menu, "&Full screen", partial(_toggle_full_screen, bar.window()), "F11")


def add_help_menu(bar: QMenuBar, show_glossary: Slot) -> None:
    menu = bar.addMenu("&Help")
    add_action(menu, "&Glossary", show_glossary, "Shift+F1")
    show_controls = partial(QMessageBox.about, bar.window(), "Mouse and keys", with_native_keys(CONTROLS))
    add_action(menu, "&Mouse and keys", show_controls, KEYS.HelpContents)
    add_action(menu, "&About bvdesk", partial(show_about, bar.window())).setMenuRole(QAction.MenuRole.AboutRole)


def _step(control: QSlider | QSpinBox, by: int) -> None:
    control.setValue(control.value() + by)


def _toggle_full_screen(window: QWidget) -> None:
    window.setWindowState(window.windowState() ^ Qt.WindowState.WindowFullScreen)


def _make_list_menu(
    bar: QMenuBar, title: str, list_entries: Callable[[], Iterable[tuple[str, Slot]]], placeholder: str
) -> QMenu:
    """Make a menu that is filled anew each time that it opens."""
    menu = QMenu(title, bar)

    def fill() -> None:
        menu.clear()
        for text, slot in list_entries():
            add_action(menu, escape_menu_text(text), slot)
        if menu.isEmpty():
            menu.addAction(placeholder).setEnabled(False)

    menu.aboutToShow.connect(fill)
    return menu


def _add_presets(menu: QMenu, session: Session) -> None:
    sections = {heading: menu.addMenu(heading) for heading in SECTIONS.values()}
    for lesson in lessons().values():
        add_action(sections[lesson.section], lesson.title, partial(session.load_lesson, lesson))
    titles = preset_titles()
    for heading, names in gallery().items():
        submenu = menu.addMenu(heading) if len(names) > 1 else menu
        for name in names:
            add_action(submenu, titles[name], partial(_load_preset, session, name))


def _load_preset(session: Session, name: str) -> None:
    session.load(preset(name))

"""The menus. Each function is given the parts that its menu works."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QDockWidget, QMenu, QMenuBar, QMessageBox

from bvdesk.charts.layouts import LAYOUT_TITLES
from bvdesk.controllers.autosave import Autosave
from bvdesk.controllers.preferences import Preferences
from bvdesk.controllers.session import Session
from bvdesk.controllers.stage import Mode, Stage
from bvdesk.controllers.workspace import Workspace
from bvdesk.document.lessons import lessons
from bvdesk.engine.study.presets import gallery, preset
from bvdesk.gui.dialogs.about import show_about
from bvdesk.gui.dialogs.recovery import name_of, time_of
from bvdesk.gui.explore.tab import ExplorePanel
from bvdesk.gui.present.scene_strip import SceneStrip
from bvdesk.gui.widgets.basic import add_action, menu_text
from bvdesk.gui.widgets.keys import IS_MACOS, with_native_keys
from bvdesk.gui.widgets.theme import MODES, Theme
from bvdesk.gui.window.documents import Documents
from bvdesk.gui.window.exports import Exports
from bvdesk.gui.window.undo_menu import UndoActions

Slot = Callable[[], object]

KEYS = QKeySequence.StandardKey
MOST_IN_MENU = 12  # of the unsaved work
CONTROLS = """<table cellspacing=6>
<tr><td><b>Curves</b></td><td>Click or drag to choose a value; so do Ctrl+Left and Ctrl+Right.</td></tr>
<tr><td><b>Maps</b></td><td>Hover to read, and click to inspect a point.<br>
The wheel zooms, Shift and drag pans, and a double click resets.</td></tr>
<tr><td><b>Hands on</b></td><td>Draw or paint on the truth. Drag a knot or a point,<br>
click to add one, and right-click to delete one.<br>
Ctrl+L lists them as numbers, and Ctrl+N draws a new sample.</td></tr>
<tr><td><b>Layouts</b></td><td>Ctrl+1 to Ctrl+5. Ctrl+Space plays.</td></tr>
<tr><td><b>Scenes</b></td><td>F5 presents them, the arrow keys move on and back, and Esc ends it.</td></tr>
<tr><td><b>Replicates</b></td><td>Ctrl+Up and Ctrl+Down step through them.</td></tr>
<tr><td><b>Running</b></td><td>Ctrl+R runs, and Esc stops.</td></tr>
<tr><td><b>Any change</b></td><td>Ctrl+Z undoes it, and Ctrl+Shift+Z does it again.</td></tr></table>"""


def recent_menu(bar: QMenuBar, documents: Documents, preferences: Preferences) -> QMenu:
    def entries() -> Iterable[tuple[str, Slot]]:
        return ((str(path), partial(documents.open, path)) for path in preferences.recent_files())

    return _listing(QMenu("Open &recent", bar), entries, "None yet")


def recovery_menu(bar: QMenuBar, documents: Documents, autosave: Autosave, show_all: Slot) -> QMenu:
    def entries() -> Iterable[tuple[str, Slot]]:
        for unkept in autosave.unkept:
            yield (
                f"{unkept.state.title}, not on the disk",
                partial(autosave.recover_unkept, unkept, documents.may_leave),
            )
        for work in islice(autosave.folder.unsaved_work(), MOST_IN_MENU):
            yield f"{name_of(work)}, {time_of(work)}", partial(autosave.recover, work.path, documents.may_leave)

    def add_last_entry() -> None:
        menu.addSeparator()
        add_action(menu, "Show all, or &delete…", show_all)

    menu = _listing(QMenu("Recover &unsaved work", bar), entries, "None")
    menu.aboutToShow.connect(add_last_entry)
    return menu


def add_file_menu(bar: QMenuBar, documents: Documents, lists: Iterable[QMenu], exports: Exports, close: Slot) -> None:
    menu = bar.addMenu("&File")
    add_action(menu, "&Open…", documents.ask_to_open, KEYS.Open)
    add_action(menu, "&Diagnose a table…", documents.ask_for_table, "Ctrl+D")
    for each in lists:
        menu.addMenu(each)
    menu.addSeparator()
    add_action(menu, "&Save", documents.save, KEYS.Save)
    add_action(menu, "Save &as…", documents.save_as, "Ctrl+Shift+S")
    add_action(menu, "Save a copy &without rows…", documents.save_without_rows)
    add_action(menu, "Save the s&tudy as TOML…", documents.save_study)
    menu.addMenu(exports.menu)
    menu.addSeparator()
    if IS_MACOS:
        add_action(menu, "&Close", close, KEYS.Close)
    add_action(menu, "&Quit", close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)


def add_edit_menu(bar: QMenuBar, undoing: UndoActions, exports: Exports, explore: ExplorePanel) -> None:
    menu = bar.addMenu("&Edit")
    menu.addActions([undoing.undo, undoing.redo])
    menu.addSeparator()
    menu.addActions(exports.copy_actions)
    menu.addSeparator()
    add_action(menu, "&Pin the result", explore.controls.pin, "Ctrl+P")
    add_action(menu, "U&npin all", explore.controls.unpin, "Ctrl+Shift+P")


def add_experiments_menu(
    bar: QMenuBar, session: Session, running: list[QAction], show_gallery: Slot, reproduce: Slot
) -> None:
    menu = bar.addMenu("E&xperiments")
    menu.addActions(running)
    menu.addSeparator()
    add_action(menu, "&Gallery…", show_gallery, "Ctrl+G")
    add_action(menu, "Reproduce the &paper…", reproduce)
    menu.addSeparator()
    menu.aboutToShow.connect(partial(_list_presets, menu, session))


def add_scenes_menu(bar: QMenuBar, strip: SceneStrip, stage: Stage, workspace: Workspace, dock: QDockWidget) -> None:
    menu = bar.addMenu("&Scenes")
    menu.addActions([strip.words, strip.add, strip.duplicate, strip.earlier, strip.later, strip.delete])
    menu.addSeparator()
    add_action(menu, "Next scene", lambda: workspace.go_to(workspace.document.current + 1), "Ctrl+PgDown")
    add_action(menu, "Previous scene", stage.go_back, "Ctrl+PgUp")
    menu.addSeparator()
    menu.addAction(strip.present)
    add_action(menu, "&Read, or edit again", lambda: stage.enter(Mode.LAB if stage.is_on else Mode.READING), "Ctrl+E")
    menu.addAction(dock.toggleViewAction())


def add_view_menu(
    bar: QMenuBar, explore: ExplorePanel, theme: Theme, docks: list[QDockWidget], toggle_full_screen: Slot
) -> None:
    menu = bar.addMenu("&View")
    menu.addMenu(explore.controls.menu)
    themes, group = menu.addMenu("&Theme"), QActionGroup(menu)
    for mode, title in MODES.items():
        choose = partial(lambda mode, _checked: theme.choose(mode), mode)
        group.addAction(add_action(themes, title, choose, checked=mode == theme.mode))
    menu.addSeparator()
    for number, (layout, title) in enumerate(LAYOUT_TITLES.items(), 1):
        add_action(menu, title, partial(explore.bar.choose, layout), f"Ctrl+{number}")
    add_action(menu, "&Play or stop", explore.player.toggle, "Ctrl+Space")
    add_action(menu, "&New sample", explore.bar.new_sample, "Ctrl+N")
    add_action(menu, "&List the points…", explore.list_points, "Ctrl+L")
    menu.addSeparator()
    controls = explore.controls
    for text, box, step, keys in (
        ("Next value", controls.slider, 1, "Ctrl+Right"),
        ("Previous value", controls.slider, -1, "Ctrl+Left"),
        ("Next replicate", controls.replicate, 1, "Ctrl+Up"),
        ("Previous replicate", controls.replicate, -1, "Ctrl+Down"),
    ):
        add_action(menu, text, partial(lambda box, step: box.setValue(box.value() + step), box, step), keys)
    menu.addSeparator()
    menu.addActions([dock.toggleViewAction() for dock in docks])
    add_action(menu, "&Full screen", toggle_full_screen, "F11")


def add_help_menu(bar: QMenuBar) -> None:
    menu, controls = bar.addMenu("&Help"), with_native_keys(CONTROLS)
    add_action(
        menu, "&Mouse and keys", partial(QMessageBox.about, bar.window(), "Mouse and keys", controls), KEYS.HelpContents
    )
    add_action(menu, "&About bvdesk", partial(show_about, bar.window())).setMenuRole(QAction.MenuRole.AboutRole)


def _listing(menu: QMenu, entries: Callable[[], Iterable[tuple[str, Slot]]], otherwise: str) -> QMenu:
    """It is filled each time that it opens."""

    def fill() -> None:
        menu.clear()
        for text, slot in entries():
            add_action(menu, menu_text(text), slot)
        if menu.isEmpty():
            menu.addAction(otherwise).setEnabled(False)

    menu.aboutToShow.connect(fill)
    return menu


def _list_presets(menu: QMenu, session: Session) -> None:
    """On first use, so that launching does not wait for them all to be read."""
    if not menu.property("listed"):
        menu.setProperty("listed", True)
        section = menu.addMenu("Lessons")
        for lesson in lessons().values():
            add_action(section, lesson.title, partial(session.load_lesson, lesson))
        for heading, names in gallery().items():
            section = menu.addMenu(heading) if len(names) > 1 else menu
            for name in names:
                add_action(section, preset(name).options.title, partial(session.load, preset(name)))

"""The menu bar."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox

from bvdesk.gui.theme import MODES
from bvdesk.gui.widgets import add_action
from bvdesk.study.presets import gallery, preset
from bvdesk.version import __version__

if TYPE_CHECKING:
    from bvdesk.gui.main_window import MainWindow

KEYS = QKeySequence.StandardKey
ABOUT = f"""<h3>bvdesk {__version__}</h3>
<p>A laboratory for the bias/variance dilemma, after Geman, Bienenstock and Doursat, <i>Neural Networks and the
Bias/Variance Dilemma</i>, Neural Computation 4 (1992).</p>
<p>MIT licence. The digits come from MNIST, by Yann LeCun and Corinna Cortes, under CC BY-SA 3.0. The window uses Qt, under
the LGPL.</p>"""
CONTROLS = """<table cellspacing=6>
<tr><td><b>Curves</b></td><td>Click or drag to choose a value; so do Ctrl+Left and Ctrl+Right.</td></tr>
<tr><td><b>Maps</b></td><td>Hover to read, and click to inspect a point.<br>
The wheel zooms, Shift and drag pans, and a double click resets.</td></tr>
<tr><td><b>Replicates</b></td><td>Ctrl+Up and Ctrl+Down step through them.</td></tr>
<tr><td><b>Running</b></td><td>Ctrl+R runs, and Esc stops.</td></tr></table>"""


def build_menus(window: "MainWindow") -> None:
    bar, explore = window.menuBar(), window.explore

    file = bar.addMenu("&File")
    add_action(file, "&Open…", window.documents.ask_to_open, KEYS.Open)
    add_action(file, "&Diagnose a table…", window.documents.ask_for_table, "Ctrl+D")
    file.addMenu(window.documents.recent_menu)
    file.addSeparator()
    add_action(file, "&Save", window.documents.save, KEYS.Save)
    add_action(file, "Save &as…", window.documents.save_as, "Ctrl+Shift+S")
    add_action(file, "Save the s&tudy as TOML…", window.documents.save_study)
    file.addMenu(window.exports.menu)
    file.addSeparator()
    add_action(file, "&Quit", window.close, "Ctrl+Q")

    edit = bar.addMenu("&Edit")
    edit.addActions(window.exports.menu.actions()[-2:])
    edit.addSeparator()
    add_action(edit, "&Pin the result", explore.pin, "Ctrl+P")
    add_action(edit, "&Unpin all", explore.unpin, "Ctrl+Shift+P")

    experiments = bar.addMenu("E&xperiments")
    experiments.addActions([window.run_action, window.stop_action])
    experiments.addSeparator()
    add_action(experiments, "&Gallery…", window.show_gallery, "Ctrl+G")
    add_action(experiments, "Reproduce the &paper…", window.ask_to_reproduce)
    experiments.addSeparator()
    experiments.aboutToShow.connect(partial(_list_presets, experiments, window))

    view = bar.addMenu("&View")
    view.addMenu(explore.menu)
    themes, group = view.addMenu("&Theme"), QActionGroup(window)
    for mode, title in MODES.items():
        choose = partial(lambda mode, _checked: window.theme.choose(mode), mode)
        group.addAction(add_action(themes, title, choose, checked=mode == window.theme.mode))
    view.addSeparator()
    for text, box, step, keys in (
        ("Next value", explore.slider, 1, "Ctrl+Right"),
        ("Previous value", explore.slider, -1, "Ctrl+Left"),
        ("Next replicate", explore.replicate, 1, "Ctrl+Up"),
        ("Previous replicate", explore.replicate, -1, "Ctrl+Down"),
    ):
        add_action(view, text, partial(lambda box, step: box.setValue(box.value() + step), box, step), keys)
    view.addSeparator()
    view.addActions([dock.toggleViewAction() for dock in window.docks])
    add_action(view, "&Full screen", window.toggle_full_screen, "F11")

    help_menu = bar.addMenu("&Help")
    add_action(
        help_menu, "&Mouse and keys", lambda: QMessageBox.about(window, "Mouse and keys", CONTROLS), KEYS.HelpContents
    )
    add_action(help_menu, "&About bvdesk", lambda: QMessageBox.about(window, "About bvdesk", ABOUT))


def _list_presets(menu: QMenu, window: "MainWindow") -> None:
    """On first use, so that launching does not wait for them all to be read."""
    if not menu.property("listed"):
        menu.setProperty("listed", True)
        for heading, names in gallery().items():
            section = menu.addMenu(heading) if len(names) > 1 else menu
            for name in names:
                add_action(section, preset(name).options.title, partial(window.session.load, preset(name)))

"""What macOS asks of the window, as far as another system can show it; and the About box."""

import subprocess
import sys

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMessageBox

import bvdesk
from bvdesk.gui.dialogs import about
from bvdesk.gui.widgets import keys
from tests.making import study

TAKEN_BY_MACOS = ("Ctrl+Space", "Ctrl+M", "Ctrl+H", "Ctrl+Tab", "F11")


FINDER = """
import sys
from PySide6.QtGui import QFileOpenEvent
from bvdesk.gui import app
app.IS_MACOS = True
running, window = app.application(), app.open_window()
running.sendEvent(running, QFileOpenEvent(sys.argv[1]))
while window.session.jobs.is_busy_with("open"):
    running.processEvents()
print(window.workspace.scene.study.options.title)
window.close()
"""


def test_a_file_from_the_finder_opens_in_place_of_the_first_lesson(tmp_path):
    bvdesk.run(study(title="From the Finder")).save(tmp_path / "a b.bvd")
    printed = subprocess.check_output([sys.executable, "-c", FINDER, tmp_path / "a b.bvd"], text=True, timeout=300)
    assert printed == "From the Finder\n"


def test_no_shortcut_on_macos_is_the_systems_or_used_twice(monkeypatch, new_window):
    monkeypatch.setattr(keys, "IS_MACOS", True)
    used = [each.toString() for action in new_window().findChildren(QAction) for each in action.shortcuts()]
    assert len(used) == len(set(used)) > 25 and not set(used) & set(TAKEN_BY_MACOS) and "F5" in used
    native = QKeySequence("Ctrl+Return").toString(QKeySequence.SequenceFormat.NativeText)
    assert keys.with_native_keys("Play (Ctrl+Space).") == f"Play ({native})."


def test_only_quit_and_about_move_to_the_applications_menu(window):
    entries = window.findChildren(QAction)
    moved = {
        each.text() for each in entries if each.menuRole() in (QAction.MenuRole.QuitRole, QAction.MenuRole.AboutRole)
    }
    assert moved == {"&Quit", "&About bvdesk"}


def test_the_about_box_leads_to_the_licences(window, tmp_path, monkeypatch):
    (tmp_path / "licences" / "Qt").mkdir(parents=True)
    (tmp_path / "licences" / "README.txt").write_bytes(b"overview")
    (tmp_path / "licences" / "Qt" / "LGPL").write_bytes(b"<b>\xa9 terms")
    monkeypatch.setattr(about, "licences_folder", lambda: tmp_path / "licences")
    box = about.show_about(window)
    next(each for each in box.buttons() if box.buttonRole(each) == QMessageBox.ButtonRole.ActionRole).click()
    dialog = window.findChild(about.LicencesDialog)
    assert dialog.isVisible() and "overview" in dialog.text.toPlainText()
    dialog.names.setCurrentRow(1)
    assert "<b>\ufffd terms" in dialog.text.toPlainText()

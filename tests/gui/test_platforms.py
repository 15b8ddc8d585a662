"""What macOS asks of the window, as far as another system can show it; and the About box."""

from PySide6.QtGui import QAction, QFileOpenEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QMessageBox

import bvdesk
from bvdesk.gui import keys
from bvdesk.gui.app import FinderFiles
from bvdesk.gui.dialogs import about
from tests.making import study

TAKEN_BY_MACOS = ("Ctrl+Space", "Ctrl+M", "Ctrl+H", "Ctrl+Tab", "F11")


def test_a_file_from_the_finder_opens(window, settle, tmp_path):
    bvdesk.run(study(title="From the Finder")).save(tmp_path / "a b.bvd")
    finder = FinderFiles(window)
    QApplication.sendEvent(QApplication.instance(), QFileOpenEvent(str(tmp_path / "a b.bvd")))
    QApplication.instance().removeEventFilter(finder)
    settle()
    assert window.session.result.study.options.title == "From the Finder"


def test_no_shortcut_on_macos_is_the_systems_or_used_twice(monkeypatch, new_window):
    monkeypatch.setattr(keys, "IS_MACOS", True)
    used = [each.toString() for action in new_window().findChildren(QAction) for each in action.shortcuts()]
    assert len(used) == len(set(used)) > 25 and not set(used) & set(TAKEN_BY_MACOS) and "F5" in used
    native = QKeySequence("Ctrl+Return").toString(QKeySequence.SequenceFormat.NativeText)
    assert keys.with_native_keys("Play (Ctrl+Space).") == f"Play ({native})."


def test_only_quit_and_about_move_to_the_applications_menu(window):
    entries = [action for top in window.menuBar().actions() for action in top.menu().actions()]
    moved = {each.text() for each in entries if each.menuRole() in (QAction.MenuRole.QuitRole, QAction.MenuRole.AboutRole)}
    assert moved == {"&Quit", "&About bvdesk"}


def test_the_about_box_leads_to_the_licences(window, tmp_path, monkeypatch):
    (tmp_path / "licences" / "Qt").mkdir(parents=True)
    (tmp_path / "licences" / "README.txt").write_bytes(b"overview")
    (tmp_path / "licences" / "Qt" / "LGPL").write_bytes(b"<b>\xa9 terms")
    monkeypatch.setattr(about, "licences_folder", lambda: tmp_path / "licences")
    box = about.show_about(window)
    next(each for each in box.buttons() if box.buttonRole(each) == QMessageBox.ButtonRole.ActionRole).click()
    dialog = window.findChild(about.Licences)
    assert dialog.isVisible() and "overview" in dialog.text.toPlainText()
    dialog.names.setCurrentRow(1)
    assert "<b>\ufffd terms" in dialog.text.toPlainText()

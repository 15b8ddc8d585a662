from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from bvdesk.document import edits, scene_order
from bvdesk.document.script import Script
from tests.making import study

SHIFT = Qt.KeyboardModifier.ShiftModifier


def test_new_asks_before_it_drops_work_and_forgets_the_file(person, window, settle, press, tmp_path):
    settle(study(dataset="curve", replicates=3))
    window.saver.save_to(tmp_path / "talk.bvd")
    window.workspace.edit("", edits.set_script, Script(title="Mine"))
    press(Qt.Key.Key_N)
    assert (window.explore.view.replicate, person.asked) == (1, [])  # Ctrl+N is still New sample

    person.chooses = QMessageBox.StandardButton.Cancel
    press(Qt.Key.Key_N, SHIFT)
    assert (len(person.asked), window.workspace.scene.script.title) == (1, "Mine")

    person.chooses = QMessageBox.StandardButton.Save
    press(Qt.Key.Key_N, SHIFT)
    assert settle().complete
    workspace = window.workspace
    assert (workspace.path, workspace.is_modified, workspace.scene.script.title) == (None, False, "")
    window.opener.open(tmp_path / "talk.bvd")
    settle()
    assert (len(person.asked), workspace.scene.script.title) == (2, "Mine")


def test_a_scene_of_words_offers_no_run(window):
    window.session.run_on_change = False
    workspace = window.workspace
    workspace.arrange("", scene_order.add_words_scene(workspace.document))
    assert (window.status.state.text(), window.run_button.isEnabled()) == ("", False)
    workspace.edit("", edits.show_charts)
    assert (window.status.state.text(), window.run_button.isEnabled()) == ("Press Run.", True)
    workspace.edit("", edits.show_words_only)
    assert (window.status.state.text(), window.run_button.isEnabled()) == ("", False)

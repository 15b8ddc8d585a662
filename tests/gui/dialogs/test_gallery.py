from PySide6.QtCore import Qt

from bvdesk.study.presets import gallery, preset

LEFT = Qt.MouseButton.LeftButton


def test_the_gallery_runs_each_next_experiment_from_the_keyboard(window, qtbot):
    chosen, dialog = [], window.gallery
    dialog.chosen.disconnect()
    dialog.chosen.connect(chosen.append)
    names = [name for section in gallery().values() for name in section]
    window.show_gallery()
    dialog.run.setFocus()
    qtbot.mouseClick(dialog.run, LEFT)
    for key in [Qt.Key.Key_Down] * (len(names) - 1) + [Qt.Key.Key_Up] * len(names):
        window.show_gallery()
        qtbot.keyClick(dialog.focusWidget(), key)
        qtbot.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)
    expected = [*names, *names[-2::-1], names[0]]
    assert [each.options.title for each in chosen] == [preset(name).options.title for name in expected]

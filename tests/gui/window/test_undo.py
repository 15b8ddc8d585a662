"""Undo and Redo, by the keys and the mouse."""

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QKeyEvent, QShortcut
from PySide6.QtTest import QTest

from bvdesk.charts.zoom import NO_ZOOM
from bvdesk.document import Document, Scene, edits
from bvdesk.document.storage.saved import save_document
from tests.making import drawn, flats, pad_of, study

SWEEP = study(dataset={"kind": "sinusoid", "grid": 24}, sweep=("k", range(1, 11)))
LEFT, PLAIN, SHIFT = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier
Z = Qt.Key.Key_Z


def steps(window):
    return [step.text for step in window.workspace.history.done]


def drag(window, widget, *shares):
    places = [widget.mapTo(window, QPoint(int(share * widget.width()), widget.height() // 2)) for share in shares]
    QTest.mousePress(window.windowHandle(), LEFT, PLAIN, places[0])
    for place in places:
        QTest.mouseMove(window.windowHandle(), place)
    QTest.mouseRelease(window.windowHandle(), LEFT, PLAIN, places[-1])


def hold(window, key, repeats):
    """As X11 has it: each repeat is a release and a press."""
    press, release = QEvent.Type.KeyPress, QEvent.Type.KeyRelease
    for kind, repeated in [(press, False), *[(release, True), (press, True)] * repeats, (release, False)]:
        QCoreApplication.sendEvent(window.windowHandle(), QKeyEvent(kind, key, PLAIN, "", repeated))


def test_undo_and_redo_bring_results_back_without_running(window, settle, enter, press):
    first = settle(SWEEP)
    box = enter("Training size", "50")
    second = settle()
    assert (window.undoing.undo.text(), window.isWindowModified()) == ("&Undo change Training size", True)
    press(Z)
    assert (window.session.is_running, window.explore.focus.result, box.text()) == (False, first, "100")
    assert (window.undoing.redo.text(), window.isWindowModified()) == ("&Redo change Training size", False)
    for redo in (lambda: press(Z, SHIFT), lambda: press(Qt.Key.Key_Y)):
        redo()
        assert (window.session.is_running, window.explore.focus.result, box.text()) == (False, second, "50")
        press(Z)


def test_undoing_everything_gives_the_first_document(window, settle, enter, tmp_path):
    first = window.workspace.document
    settle(SWEEP)
    window.explore.controls.pin_button.click()
    window.model.add.click()
    window.model.kind.setCurrentText("Parzen windows")
    window.dataset.kind.setCurrentText("Curve")
    window.opener.open(flats(tmp_path / "flats.csv"))
    settle()
    window.table_dialog.diagnose_button.click()
    enter("Replicates", "3")
    last = settle()
    assert steps(window) == [
        "load a study",
        "pin the result",
        "add a series",
        "change the learner",
        "change the dataset",
        "load flats.csv",
        "change Replicates",
    ]
    for _ in range(7):
        window.undoing.undo.trigger()
    assert (window.workspace.document.without_results(), window.isWindowModified()) == (first, False)
    for _ in range(7):
        window.undoing.redo.trigger()
    assert settle() is last


def test_a_drag_is_one_step_and_the_next_drag_another(window, settle):
    settle(SWEEP)
    slider = window.explore.controls.slider
    slider.setValue(0)
    drag(window, slider, 0.02, 0.3, 0.5, 0.98)
    drag(window, slider, 0.98, 0.7, 0.45)
    drag(window, window.explore.maps.views["curves"], 0.2, 0.3, 0.8)
    seen = []
    for _ in range(3):
        window.undoing.undo.trigger()
        seen.append(slider.value())
    assert seen == [4, 9, 0]
    before = steps(window)
    drag(window, slider, 0.02, 0.6, 0.02)
    assert steps(window) == before


def test_a_held_key_is_one_step_and_each_tap_another(window, settle, enter, press):
    first = settle(SWEEP)
    box = enter("Seed", "0")
    hold(window, Qt.Key.Key_Up, repeats=5)
    held_to = int(box.text())
    hold(window, Qt.Key.Key_Up, repeats=0)
    assert (int(box.text()), steps(window)[1:]) == (held_to + 1, ["change Seed"] * 2)
    press(Z)
    assert settle().study.options.seed == held_to > 5
    press(Z)
    assert settle() is first


def test_a_turn_of_the_wheel_is_one_step(window, settle):
    settle(SWEEP)
    views = window.explore.maps.views
    middle = QPointF(views["bias2"].mapTo(window, views["bias2"].rect().center()))
    for _ in range(3):
        QTest.wheelEvent(window.windowHandle(), middle, QPoint(0, 120))
    assert views["variance"].zoom.size == window.explore.view.zoom.size == pytest.approx(0.8**3)
    window.undoing.undo.trigger()
    assert views["variance"].zoom == NO_ZOOM


@pytest.mark.parametrize(("name", "typed", "shown"), [("Training size", "5", "100"), ("Sweep values", "2", "1 to 10")])
def test_a_field_keeps_undo_while_it_is_being_typed_in(window, settle, enter, press, name, typed, shown):
    settle(SWEEP)
    enter("Seed", "7")
    box = enter(name, typed, finish=False)
    press(Z)
    assert (box.text(), window.workspace.scene.study.options.seed) == (shown, 7)
    press(Z)
    assert window.workspace.scene.study.options.seed == 0
    enter(name, "x")
    assert window.messages.is_error
    press(Z)
    assert (box.text(), steps(window)) == (shown, ["load a study"])
    enter(name, typed + "0")
    press(Z)
    box.clearFocus()
    assert (box.text(), steps(window)) == (shown, ["load a study"])


def test_the_pad_keeps_undo_while_it_has_a_stroke(window, settle, enter, press):
    settle(SWEEP)
    enter("Seed", "7").clearFocus()
    enter("Seed", "8").clearFocus()
    window.draw.model.set("write", pad_of(drawn(0).strokes))

    def after_undo(tab):
        window.tabs.setCurrentWidget(tab)
        press(Z)
        return len(window.draw.model.pad.strokes), window.workspace.scene.study.options.seed

    assert [after_undo(tab) for tab in (window.explore, window.draw, window.draw)] == [(1, 7), (0, 7), (0, 0)]


def test_no_two_actions_share_a_shortcut(window):
    """A tab's own shortcuts work only while it is in view, so two tabs may have the same."""
    tabs = [window.tabs.widget(index) for index in range(window.tabs.count())]
    for tab in tabs:
        hidden = [shortcut for other in tabs if other is not tab for shortcut in other.findChildren(QShortcut)]
        shortcuts = [shortcut for shortcut in window.findChildren(QShortcut) if shortcut not in hidden]
        keys = [each for action in window.findChildren(QAction) for each in action.shortcuts()]
        keys += [each for shortcut in shortcuts for each in shortcut.keys()]  # noqa: SIM118
        names = [each.toString() for each in keys if not each.isEmpty()]
        assert "Ctrl+Z" in names
        assert len(names) == len(set(names))


def test_the_mark_and_the_file_name_follow_undo(window, settle, enter, tmp_path):
    def title():
        settle()
        return window.windowHandle().title().removesuffix(" – bvdesk")

    settle(SWEEP | {"title": "A [*] & B"})
    assert (title(), window.undoing.undo.text()) == ("A [*] & B", "&Undo load A [*] && B")
    enter("Seed", "1")
    assert title() == "A [*] & B*"
    window.saver.save_to(tmp_path / "r.bvd")
    settle(study(title="Other"))
    titles = [title()]
    for action in (window.undoing.undo, window.undoing.undo, window.undoing.redo):
        action.trigger()
        titles.append(title())
    assert titles == ["Other", "r.bvd – A [*] & B", "r.bvd* – A [*] & B", "r.bvd – A [*] & B"]


def test_a_study_that_cannot_run_and_has_no_result_opens_and_can_be_mended(window, settle, enter, tmp_path):
    unfit = edits.set_learner(Scene.of(settle(study()).study), "k", 500)
    save_document(Document((unfit,)), tmp_path / "r.bvd")
    window.opener.open(tmp_path / "r.bvd")
    assert (settle(), window.explore.maps.views) == (None, {})
    assert "training size" in window.messages.text
    enter("Neighbours k", "5")
    assert (settle().complete, window.messages.text) == (True, "")

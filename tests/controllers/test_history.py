"""Undo and Redo, by the keys and the mouse."""

import gc
import weakref
from dataclasses import replace

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QKeyEvent, QShortcut
from PySide6.QtTest import QTest

import bvdesk
from bvdesk.charts.zoom import WHOLE
from bvdesk.controllers import history, memory
from bvdesk.document import Document, Scene, edits
from bvdesk.document.script import Script
from bvdesk.document.storage.saved import array_bytes, load_document, save_document
from tests.document.comparing import contents
from tests.making import drawn, flats, pad_of, study

SWEEP = study(sweep=("k", range(1, 11)))
LEFT, PLAIN, SHIFT = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier
Z = Qt.Key.Key_Z


def steps(window):
    stack = window.workspace.history
    return [stack.text(number) for number in range(stack.index())]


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
    assert (window.session.running, window.explore.focus.result, box.text()) == (False, first, "100")
    assert (window.undoing.redo.text(), window.isWindowModified()) == ("&Redo change Training size", False)
    for redo in (lambda: press(Z, SHIFT), lambda: press(Qt.Key.Key_Y)):
        redo()
        assert (window.session.running, window.explore.focus.result, box.text()) == (False, second, "50")
        press(Z)


def test_undoing_everything_gives_the_first_document(window, settle, enter, tmp_path):
    first = window.workspace.document
    settle(SWEEP)
    window.explore.controls.pinning.click()
    window.model.add.click()
    window.model.kind.setCurrentText("Parzen windows")
    window.dataset.kind.setCurrentText("Curve")
    window.documents.open(flats(tmp_path / "flats.csv"))
    settle()
    window.documents.table_dialog.use.click()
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
    window.workspace.history.setIndex(0)
    assert (window.workspace.document.without_results(), window.isWindowModified()) == (first, False)
    window.workspace.history.setIndex(7)
    assert settle() is last


def test_a_drag_is_one_step_and_the_next_drag_another(window, settle):
    settle(SWEEP)
    slider = window.explore.controls.slider
    slider.setValue(0)
    drag(window, slider, 0.02, 0.3, 0.5, 0.98)
    drag(window, slider, 0.98, 0.7, 0.45)
    drag(window, window.explore.curves, 0.2, 0.3, 0.8)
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
    middle = QPointF(views["fit"].mapTo(window, views["fit"].rect().center()))
    for _ in range(3):
        QTest.wheelEvent(window.windowHandle(), middle, QPoint(0, 120))
    assert views["variance"].zoom.size == window.explore.view.zoom.size == pytest.approx(0.8**3)
    window.undoing.undo.trigger()
    assert views["variance"].zoom == WHOLE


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
    keys = [each for action in window.findChildren(QAction) for each in action.shortcuts()]
    keys += [each for shortcut in window.findChildren(QShortcut) for each in shortcut.keys()]  # noqa: SIM118
    names = [each.toString() for each in keys if not each.isEmpty()]
    assert "Ctrl+Z" in names
    assert len(names) == len(set(names))


def test_a_run_that_an_edit_cut_short_goes_on_after_undo_but_a_stopped_one_does_not(window, settle, enter, qtbot):
    settle(SWEEP)
    enter("Replicates", "100000")
    qtbot.waitUntil(lambda: not window.session.stale, timeout=60_000)
    enter("Replicates", "3")
    settle()
    window.undoing.undo.trigger()
    assert window.session.running
    with qtbot.waitSignal(window.session.produced, timeout=60_000):
        pass
    window.explore.controls.slider.setValue(5)
    window.undoing.undo.trigger()
    assert window.session.jobs.running  # undoing a view leaves the run alone
    window.stop_button.click()
    stopped = window.session.result
    enter("Replicates", "3")
    settle()
    window.undoing.undo.trigger()
    assert (window.session.running, window.session.result) == (False, stopped)


def test_with_run_on_change_off_undo_shows_the_result_that_was_shown_then(window, settle, enter):
    first = settle(SWEEP)
    window.run_on_change.setChecked(False)
    enter("Seed", "1")
    enter("Seed", "2")
    window.run_button.click()
    settle()
    window.undoing.undo.trigger()
    assert (settle(), window.session.stale) == (first, True)


def test_results_beyond_the_bound_are_let_go_and_run_again(window, settle, enter, monkeypatch):
    totals = settle(SWEEP).table["total"].tolist()
    monkeypatch.setattr(memory, "RESULT_BYTES", 2.5 * array_bytes(window.session.result))
    held = [weakref.ref(window.session.result)]
    for seed in range(1, 6):
        enter("Seed", str(seed))
        held.append(weakref.ref(settle()))
    gc.collect()
    assert [each() is not None for each in held] == [False, False, False, True, True, True]
    window.workspace.history.setIndex(1)
    assert settle().table["total"].tolist() == totals


def test_the_oldest_steps_go_when_their_pins_pass_the_bound(window, settle, enter, monkeypatch):
    monkeypatch.setattr(history, "HISTORY_BYTES", 2.5 * array_bytes(settle(SWEEP)))
    monkeypatch.setattr(memory, "RESULT_BYTES", 0)
    held = []
    for seed in range(1, 6):
        held.append(weakref.ref(window.session.result))
        window.explore.controls.pin()
        enter("Seed", str(seed))
        settle()
        window.explore.controls.unpin()
    gc.collect()
    assert [each() is not None for each in held] == [False, False, False, True, True]
    window.workspace.history.setIndex(0)
    assert (window.workspace.scene.study.options.seed, window.explore.view.pinned) == (3, ())


def test_the_mark_and_the_file_name_follow_undo(window, settle, enter, tmp_path):
    def title():
        settle()
        return window.windowHandle().title().removesuffix(" – bvdesk")

    settle(SWEEP | {"title": "A [*] & B"})
    assert (title(), window.undoing.undo.text()) == ("A [*] & B", "&Undo load A [*] && B")
    enter("Seed", "1")
    assert title() == "A [*] & B*"
    window.documents.save_to(tmp_path / "r.bvd")
    settle(study(title="Other"))
    titles = [title()]
    for action in (window.undoing.undo, window.undoing.undo, window.undoing.redo):
        action.trigger()
        titles.append(title())
    assert titles == ["Other", "r.bvd – A [*] & B", "r.bvd* – A [*] & B", "r.bvd – A [*] & B"]


def test_a_file_of_several_scenes_loses_none(window, settle, enter, tmp_path):
    results = [bvdesk.run(study(kind)) for kind in ("knn", "parzen", "tree")]
    scenes = [
        replace(Scene.of(result.study, result), script=Script(text=f"Step {n}")) for n, result in enumerate(results)
    ]
    lecture = Document((edits.pin(scenes[0]), scenes[1], scenes[2]), current=1)
    save_document(lecture, path := tmp_path / "lecture.bvd")
    window.documents.open(path)
    settle()
    window.words.edit.click()
    workspace, opened = window.workspace, window.workspace.document
    assert (window.model.kind.currentText(), window.explore.prose.text()) == ("Parzen windows", "Step 1")
    settle(study(dataset="curve"))
    window.documents.save()
    saved = load_document(path)
    assert (saved.current, saved.scene.series.dataset.kind, saved.scene.script.text) == (2, "curve", "")
    assert contents(Document((*saved.scenes[:2], saved.scenes[3]), current=1)) == contents(lecture)
    workspace.arrange("remove scenes", Document(workspace.document.scenes[:1]))
    assert window.model.kind.currentText() == "Nearest neighbours"
    gc.collect()
    workspace.history.setIndex(0)
    assert (workspace.document, window.session.running) == (opened, False)


def test_a_study_that_cannot_run_and_has_no_result_opens_and_can_be_mended(window, settle, enter, tmp_path):
    unfit = edits.set_learner(Scene.of(settle(study()).study), "k", 500)
    save_document(Document((unfit,)), tmp_path / "r.bvd")
    window.documents.open(tmp_path / "r.bvd")
    assert (settle(), window.explore.curves.chart) == (None, None)
    assert "training size" in window.messages.text
    enter("Neighbours k", "5")
    assert (settle().complete, window.messages.text) == (True, "")

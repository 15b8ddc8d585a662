"""Drawing a digit for a study's models to read, with the mouse, with the keys, and from the Draw tab."""

from functools import partial
from threading import current_thread, main_thread

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import bvdesk
from bvdesk.charts.builders import own_digit
from bvdesk.charts.description import describe_chart
from bvdesk.controllers import voting
from bvdesk.controllers.provenance import Origin
from bvdesk.controllers.stage import Mode
from bvdesk.datasets.digits.collection import load_shipped_digits
from bvdesk.document import Document, edits, touches
from bvdesk.document.storage.saved import load_document
from bvdesk.engine.study.study import Study
from bvdesk.gui.present.scene_strip import THUMBNAIL_SIZE
from bvdesk.gui.present.slide_preview import draw_scene_thumbnail, thumbnail_key
from bvdesk.recognition.own_digit import OwnDigit
from bvdesk.recognition.pad import Pad
from tests.making import drawn, pad_of, study

LEFT = Qt.MouseButton.LeftButton
SHIFT = Qt.KeyboardModifier.ShiftModifier
NEIGHBOURS = study({"kind": "knn", "k": 1}, {"kind": "digits", "flip": 0}, replicates=6)
SEVEN = [(20, 15), (50, 15), (80, 15), (45, 90)]
BAR = [(45, 55), (75, 55)]


@pytest.fixture
def pad(window, settle):
    settle(NEIGHBOURS)
    window.explore.bar.layouts["hands-on"].click()
    settle()
    return window.explore.maps.views["own_drawing"]


@pytest.fixture
def votes(window, qtbot):
    def wait():
        qtbot.waitUntil(lambda: window.session.is_idle and window.session.jobs.is_idle, timeout=60_000)
        return describe_chart(window.explore.maps.views["own_digit"].chart)

    return wait


def write(window, points, between=lambda: None):
    """Send a stroke by the way that a mouse's events take."""
    view = window.explore.maps.views["own_drawing"]
    places = [view.viewport().mapTo(window, view.position_of(x, -y).toPoint()) for x, y in points]
    QTest.mousePress(window.windowHandle(), LEFT, pos=places[0], delay=1000)
    for place in places[1:]:
        between()
        QTest.mouseMove(window.windowHandle(), place)
    QTest.mouseRelease(window.windowHandle(), LEFT, pos=places[-1])


def strokes(window):
    return window.workspace.scene.view.own_digit.strokes


def test_strokes_are_voted_on_undone_saved_and_cleared(window, pad, votes, person, tmp_path):
    result = window.session.result
    write(window, SEVEN)
    alone = votes()
    assert "6 of 6 fits have voted" in alone and "100% for 7" in alone
    write(window, BAR)
    for stroke, points in zip(strokes(window), [SEVEN, BAR], strict=True):
        np.testing.assert_allclose(stroke, points, atol=1)

    person.types = tmp_path / "seven.bvd"
    window.saver.save_as()
    votes()
    assert load_document(person.types).scene.view.own_digit.strokes == strokes(window)
    window.undoing.undo.trigger()
    assert votes() == alone and len(strokes(window)) == 1
    window.explore.bar.clear_digit.click()
    assert "no digit to read" in votes() and not strokes(window)
    assert window.session.result is result


def test_the_keys_draw_on_the_stage_without_turning_the_page(window, pad, votes, press):
    window.scenes.duplicate.trigger()
    window.workspace.go_to(0)
    window.stage.enter(Mode.READING)
    votes()
    window.explore.maps.views["own_drawing"].setFocus()
    keys = Qt.Key
    for key in [keys.Key_Right] * 4 + [keys.Key_Down] * 6:
        QTest.keyClick(window.windowHandle(), key, SHIFT)
    QTest.keyClick(window.windowHandle(), keys.Key_Right)
    QTest.keyClick(window.windowHandle(), keys.Key_Up, SHIFT)
    seven, tick = strokes(window)
    assert (seven[0], seven[4], seven[-1], tick) == ((30, 20), (70, 20), (70, 80), ((80, 80), (80, 70)))
    assert "6 of 6 fits" in votes() and window.controls.clear_digit.isVisible()
    QTest.keyClick(window.windowHandle(), keys.Key_Delete)
    assert not strokes(window) and window.workspace.document.current == 0


def test_clearing_on_the_stage_keeps_the_focus_and_a_blank_pad_needs_no_undo(window, pad, votes):
    write(window, SEVEN)
    window.stage.enter(Mode.READING)
    button = window.controls.clear_digit
    button.setFocus()
    button.click()
    n_steps = len(window.workspace.history.done)
    button.click()
    assert window.focusWidget() is button and not strokes(window) and len(window.workspace.history.done) == n_steps


def test_long_names_wrap_and_leave_the_width_to_the_votes(window, settle):
    label = "Ridge regression, with shifted copies, at a penalty of"
    series = [{"label": f"{label} {k}", "learner": {"kind": "knn", "k": k}} for k in (1, 2, 3)]
    window.resize(1280, 720)
    settle({"series": series, "dataset": {"kind": "digits"}, "replicates": 2, "view": {"layout": "hands-on"}})
    layout = window.explore.maps.sheet_layout.charts["own_digit"]
    assert layout.plot_area.width > 0.65 * layout.frame.width
    assert not any("…" in text.text for text in layout.texts)


def test_stop_ends_the_counting_and_the_next_stroke_counts_again(window, pad, votes):
    write(window, SEVEN)
    assert window.stop_action.isEnabled()
    window.stop_action.trigger()
    assert "0 of 6 fits" in votes() and not window.stop_action.isEnabled()
    write(window, BAR)
    assert "6 of 6 fits" in votes()


def test_exporting_leaves_the_counting_to_the_background(window, pad, votes, monkeypatch, tmp_path):
    counting_threads = set()
    count_votes = own_digit.count_votes
    monkeypatch.setattr(
        own_digit, "count_votes", lambda *given: counting_threads.add(current_thread()) or count_votes(*given)
    )
    write(window, SEVEN)
    window.stop_action.trigger()
    window.exports.copy_figure()
    window.exports.ask_for_figure("own_digit", ".svg")
    window.exports.write(window.exports.dialog.request, tmp_path / "votes.svg")
    window.exports.dialog.copy.click()
    votes()
    assert "100% for 7" in (tmp_path / "votes.svg").read_text("utf-8")
    assert counting_threads and main_thread() not in counting_threads


def test_the_thumbnail_of_a_scene_that_is_not_in_view_gets_its_votes(window, settle, qtbot):
    settle(NEIGHBOURS)
    first = window.workspace.scene
    second = touches.show_own_digit(first, OwnDigit.parse({"strokes": [SEVEN]}))
    before = draw_scene_thumbnail(second, THUMBNAIL_SIZE, window.theme).toImage()
    key = thumbnail_key(second)
    with qtbot.waitCallback(timeout=60_000) as counted:
        window.workspace.votes_counted.connect(counted)
        window.session.open(Document((first, second)), Origin())
    assert thumbnail_key(second) != key
    assert draw_scene_thumbnail(second, THUMBNAIL_SIZE, window.theme).toImage() != before


def test_a_model_may_be_pinned_in_the_middle_of_a_stroke(window, pad, votes):
    write(window, SEVEN)
    votes()
    pin = partial(window.workspace.edit, "pin", edits.change_view, pinned=(bvdesk.run(NEIGHBOURS | {"seed": 1}),))
    write(window, BAR, pin)
    assert "12 of 12 fits have voted, 6 in each row" in votes()


def test_the_draw_tab_hands_over_strokes_and_a_held_out_digit(window, settle, votes, monkeypatch):
    def hand_over(pad):
        window.tabs.setCurrentWidget(window.draw)
        window.draw.model.set("write", pad)
        settle()
        window.draw.ask_models.click()
        assert window.tabs.currentWidget() is window.explore
        return votes()

    monkeypatch.setattr(voting, "preset", lambda _: Study.parse(NEIGHBOURS))
    settle(study(replicates=2))
    assert "100% for 0" in hand_over(pad_of(drawn(0).strokes))
    hand_over(Pad(case=17))
    np.testing.assert_array_equal(window.workspace.scene.view.own_digit.image, load_shipped_digits().images[17])

    window.tabs.setCurrentWidget(window.draw)
    window.scenes.add.trigger()
    assert "6 of 6 fits" in hand_over(pad_of(drawn(7).strokes))
    assert [scene.pad is not None for scene in window.workspace.document.scenes] == [False, True, False]


def test_a_message_does_not_move_the_pad_in_the_middle_of_a_stroke(window, pad, qtbot):
    places = []

    def interrupt():
        window.autosave.noted.emit("An earlier window left work.")
        qtbot.wait(10)
        places.append((pad.mapTo(window, QPoint()), pad.plot_area))

    before = (pad.mapTo(window, QPoint()), pad.plot_area)
    write(window, SEVEN, interrupt)
    assert places == [before] * 3
    qtbot.waitUntil(window.messages.isVisible)


@pytest.mark.parametrize("comes_first", [True, False])
def test_the_offer_to_recover_work_waits_for_a_presentation_to_end(window, comes_first):
    steps = [lambda: window.autosave.noted.emit("An earlier window left work."), window.stage.toggle_presenting]
    for step in steps if comes_first else reversed(steps):
        step()
    assert not window.messages.isVisible()
    window.stage.toggle_presenting()
    assert window.messages.isVisible() and window.messages.text == "An earlier window left work."

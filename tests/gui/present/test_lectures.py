import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from bvdesk.controllers.stage import Mode
from bvdesk.export.request import THIS_SCENE, ExportRequest
from bvdesk.export.size import Size
from tests.gui.canvas.layout_events import finish_layout
from tests.making import study


@pytest.fixture
def lesson(window, settle):
    window.controllers.start()
    settle()
    return window


def key(window, name):
    window.activateWindow()
    assert QTest.qWaitForWindowActive(window)
    QTest.keyClick(window.windowHandle(), name)


def test_a_first_launch_opens_lesson_1_and_one_click_leaves_it_unasked(lesson, settle, person):
    assert lesson.words.title.text() == "One sample, and its fit" and not lesson.dataset.isVisible()
    for _ in range(4):
        lesson.controls.next.click()
    lesson.controls.value.slider.setValue(5)
    assert not lesson.isWindowModified()
    lesson.words.leave.click()
    settle()
    assert (len(lesson.workspace.document.scenes), person.asked) == (1, []) and lesson.dataset.isVisible()


def test_a_question_hides_its_answer_until_the_reader_predicts(lesson):
    lesson.workspace.go_to(5)
    finish_layout()
    assert "spread" not in lesson.words.text.text() and not lesson.explore.maps.sheet.charts["spread"].legend
    lesson.words.choices[0].click()
    assert "Not quite" in lesson.words.text.text() and lesson.explore.maps.sheet.charts["spread"].legend


def test_a_clicker_moves_through_a_presentation_and_escape_ends_it(lesson):
    key(lesson, Qt.Key.Key_F5)
    assert lesson.isFullScreen() and not lesson.statusBar().isVisible()
    for name in (Qt.Key.Key_PageDown, Qt.Key.Key_Right, Qt.Key.Key_Space, Qt.Key.Key_PageUp):
        key(lesson, name)
    assert lesson.workspace.document.current == 2
    assert lesson.controls.fits.isVisible() and not lesson.controls.value.isVisible()
    key(lesson, Qt.Key.Key_Escape)
    assert lesson.stage.mode is Mode.READING and not lesson.isFullScreen()


def test_play_piles_up_every_fit_as_one_step_of_undo(lesson, qtbot, monkeypatch):
    monkeypatch.setattr("bvdesk.charts.animation.SECONDS", 0.1)
    lesson.workspace.go_to(2)
    lesson.controls.play_buttons["replicate"].click()
    qtbot.waitUntil(lambda: lesson.explore.player.animation is None, timeout=30_000)
    assert lesson.explore.focus.drawn_count == 30
    lesson.undoing.undo.trigger()
    assert lesson.explore.focus.drawn_count == 3


def test_a_lecture_is_built_saved_and_reopened_with_its_results(window, settle, qtbot, new_window, tmp_path):
    first = settle(study())
    window.scenes.add.trigger()
    settle(study("tree", "curve"))
    window.scenes.edit_script.trigger()
    qtbot.keyClicks(window.scene_dialog.title, "<b>Trees</b>")
    window.scenes.earlier.trigger()
    window.saver.save_to(tmp_path / "talk.bvd")
    settle()
    other = new_window()
    other.opener.open(tmp_path / "talk.bvd")
    settle(window=other)
    assert other.stage.mode is Mode.READING and other.words.title.text() == "<b>Trees</b>"
    other.stage.go_forward()
    assert not other.session.is_running
    assert other.explore.focus.result.table["total"].tolist() == first.table["total"].tolist()


def test_a_long_export_that_is_stopped_writes_nothing(lesson, settle, tmp_path):
    request = ExportRequest(lesson.workspace.document, THIS_SCENE, None, ".gif", Size(), "replicate")
    lesson.exports.write(request, tmp_path / "a.gif")
    assert lesson.exports.progress.isVisible()
    lesson.exports.progress.reject()
    lesson.session.jobs.shut_down()
    assert not list(tmp_path.glob("*.gif*"))


def test_the_longest_equation_is_not_cut_short_on_a_projector(qtbot, window, settle):
    settle(study(dataset={"kind": "sinusoid", "ambiguous": True}, sweep=("k", [1, 3])))
    window.stage.enter(Mode.PRESENTING)
    window.showNormal()
    window.resize(1280, 720)

    def assert_that_it_fits():
        labels = [label for label in window.controls.equation.labels if label.isVisible()]
        assert window.width() == 1280
        assert len(labels) == 6 and all(label.width() >= label.sizeHint().width() for label in labels)
        assert labels[-1].mapTo(window, labels[-1].rect().topRight()).x() <= window.width()

    qtbot.waitUntil(assert_that_it_fits, timeout=30_000)  # the layout takes several turns of the event loop

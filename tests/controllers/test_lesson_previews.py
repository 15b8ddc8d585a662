"""A step of a lesson has a picture before anything has run."""

import bvdesk
from bvdesk.document import edits
from bvdesk.document.lessons import lessons
from bvdesk.document.storage.autosaves import Work
from bvdesk.document.storage.saved import load_document
from tests.document.comparing import result_contents


def test_a_step_opens_on_its_preview_and_the_run_overtakes_it(desk):
    desk.session.load_lesson(lessons()["lesson-2"])
    assert (desk.result.replicates, desk.session.is_running) == (2, True)
    assert result_contents(desk.settle())[1] == result_contents(bvdesk.run(desk.scene.study))[1]


def test_a_step_that_was_passed_over_keeps_no_preview_for_a_file_or_an_export(desk):
    desk.session.load_lesson(lessons()["lesson-2"])
    for index in (1, 2, 3, 0):
        desk.workspace.go_to(index)
        with_results = [number for number, scene in enumerate(desk.workspace.document.scenes) if scene.result]
        assert (with_results, desk.session.is_running) == ([index], True)


def test_stop_takes_the_preview_away_even_after_a_new_title(desk):
    desk.session.load_lesson(lessons()["lesson-2"])
    desk.set("title", "Mine")
    assert desk.result.replicates == 2
    desk.stop()
    assert desk.result is None


def test_no_pin_file_or_autosave_takes_a_preview(desk, tmp_path):
    desk.session.load_lesson(lessons()["lesson-2"])
    desk.edit(edits.pin)
    assert desk.saver.save_to(tmp_path / "mine.bvd") and desk.autosave.write_now()
    assert desk.scene.results == [desk.result]
    for document in (load_document(tmp_path / "mine.bvd"), Work.read(desk.autosave.folder.path).document):
        assert document.scene.results == []


def test_the_diagnoses_of_a_lesson_need_no_run(desk, monkeypatch):
    monkeypatch.setattr("bvdesk.controllers.run_states.Run", None)
    desk.session.load_lesson(lessons()["lesson-4"])
    desk.workspace.go_to(4)
    assert (desk.scene.is_finished, desk.session.is_running) == (True, False)
    desk.loop.run_out()
    assert all(scene.is_finished for scene in desk.workspace.document.scenes)

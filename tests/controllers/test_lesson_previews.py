"""A step of a lesson has a picture before anything has run."""

import bvdesk
from bvdesk.document.lessons import lessons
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


def test_the_diagnoses_of_a_lesson_need_no_run(desk, monkeypatch):
    monkeypatch.setattr("bvdesk.controllers.run_states.Run", None)
    desk.session.load_lesson(lessons()["lesson-4"])
    desk.workspace.go_to(4)
    assert (desk.scene.is_finished, desk.session.is_running) == (True, False)
    desk.loop.run_out()
    assert all(scene.is_finished for scene in desk.workspace.document.scenes)

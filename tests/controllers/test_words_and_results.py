"""Words, scenes and finished results go only if the user chose so, or one Undo away. Nothing is asked if nothing would be lost."""

import pytest
from PIL import Image

import bvdesk
from bvdesk.controllers.protocols import SaveAnswer
from bvdesk.controllers.provenance import Origin
from bvdesk.controllers.run_states import State
from bvdesk.controllers.stage import Mode
from bvdesk.document import Document, Scene, edits, scene_order
from bvdesk.document.lessons import lessons
from bvdesk.document.pictures import Picture, read_picture
from bvdesk.document.script import Script
from bvdesk.document.storage.autosaves import AutosaveFolder
from bvdesk.engine.study.presets import find_study, preset
from tests.controllers.harness import LONG, SEVERAL_BATCHES, SMALL, pretend_long_run
from tests.document.privacy.marked import holds_marker, staff, staff_study
from tests.making import command, drawn, pad_of, study

PRESET = "polynomial-degree"


def write_lecture(desk, n_scenes):
    desk.settle(SMALL)
    for index in range(n_scenes):
        if index:
            desk.add_scene()
        desk.write_words(title=f"Part {index + 1}", question="Why?")


@pytest.mark.parametrize("mode", Mode)
@pytest.mark.parametrize("n_scenes", [1, 5])
def test_an_experiment_becomes_a_new_scene_beside_words(desk, mode, n_scenes):
    write_lecture(desk, n_scenes)
    lecture = desk.workspace.document.scenes
    desk.stage.enter(mode)
    assert desk.settle(PRESET).study == preset(PRESET)
    assert (desk.workspace.document.scenes[:-1], desk.scene.script) == (lecture, Script())


def test_an_experiment_does_not_replace_a_drawing(desk):
    desk.settle(SMALL)
    desk.edit(edits.set_pad, pad := pad_of(drawn(4).strokes))
    desk.settle(study("parzen"))
    assert [scene.pad for scene in desk.workspace.document.scenes] == [pad, None]


def test_a_full_document_refuses_another_scene(desk, monkeypatch):
    monkeypatch.setattr(scene_order, "MAX_SCENES", 2)
    write_lecture(desk, 2)
    desk.settle(study("parzen"))
    assert (desk.titles, desk.message) == (["Part 1", "Part 2"], "A document may have at most 2 scenes.")


def test_a_lesson_asks_before_it_replaces_a_lecture_which_is_then_listed_by_its_title(desk, person):
    write_lecture(desk, 3)
    desk.session.load_lesson(lessons()["lesson-1"])
    assert (person.asked, len(desk.titles)) == (["“Part 1” has changes that are not saved. Save them first?"], 3)
    person.chooses = SaveAnswer.DISCARD
    desk.session.load_lesson(lessons()["lesson-1"])
    desk.settle()
    assert [(work.state.title, work.scenes) for work in desk.unsaved_work()] == [("Part 1", 3)]


def test_leaving_a_lesson_asks_only_if_its_words_were_changed(desk, person):
    desk.session.load_lesson(lessons()["lesson-1"])
    desk.settle()
    pretend_long_run(desk.session)
    desk.session.leave_lesson()
    assert (person.asked, desk.titles, desk.session.is_running) == ([], [""], False)
    desk.history.undo()
    desk.write_words(title="My own")
    desk.stage.enter(Mode.READING)
    desk.session.leave_lesson()
    assert (len(person.asked), desk.titles[0]) == (1, "My own")


def test_a_lecture_whose_file_has_gone_is_unsaved_work(desk, person, tmp_path):
    write_lecture(desk, 2)
    desk.saver.save_to(tmp_path / "talk.bvd")
    desk.close()
    assert list(AutosaveFolder().unsaved_work()) == []
    (tmp_path / "talk.bvd").unlink()
    assert [work.state.title for work in AutosaveFolder().unsaved_work()] == ["Part 1"]
    assert not desk.saver.may_close_document() and "talk.bvd is gone" in person.asked[0]


def test_one_result_is_not_written_over_a_lecture(desk, tmp_path):
    write_lecture(desk, 1)
    desk.saver.save_to(tmp_path / "talk.bvd")
    assert "words and scenes" in command("run", "welcome", "--out", tmp_path / "talk.bvd").stderr
    with pytest.raises(bvdesk.InputError, match="words and scenes"):
        bvdesk.run(SMALL).save(tmp_path / "talk.bvd")


def test_a_lesson_with_another_setting_is_left_unasked_after_a_relaunch(desk, relaunch):
    desk.session.load_lesson(lessons()["lesson-1"])
    desk.set("seed", 1)
    desk.settle()
    again = relaunch(desk)
    again.session.leave_lesson()
    assert again.titles == [""]


def test_an_untouched_experiment_never_asks(desk):
    desk.settle(PRESET)
    pretend_long_run(desk.session)
    assert desk.settle(SMALL).study == find_study(SMALL)


def test_a_long_run_of_the_users_own_is_guarded_in_a_lesson(desk, person):
    desk.session.load_lesson(lessons()["lesson-1"])
    desk.stage.enter(Mode.LAB)
    desk.settle(SMALL)
    pretend_long_run(desk.session)
    desk.set("seed", 1)
    desk.settle()
    assert "took 100 seconds" in person.asked[0]


def test_a_name_is_no_setting(desk, tmp_path):
    first = desk.settle(SMALL | {"series": [{}, {"learner": {"kind": "parzen"}}]})
    pretend_long_run(desk.session)
    desk.edit(edits.pin)
    desk.edit(edits.rename_series, "Mine")
    assert desk.scene.view.pinned == (desk.result,)
    assert (desk.session.is_running, desk.session.is_stale, desk.session.seconds) == (False, False, LONG)
    assert desk.result.steps is first.steps
    desk.saver.save_to(tmp_path / "r.bvd")
    assert bvdesk.load(tmp_path / "r.bvd").table["series"][0] == "Mine"
    desk.history.undo()
    assert desk.settle() is first


def test_returning_to_a_scene_that_was_left_in_mid_run_asks_nothing(desk):
    desk.settle(SMALL)
    desk.add_scene()
    desk.session.load(find_study(SMALL | {"replicates": SEVERAL_BATCHES}))
    desk.loop.time += LONG
    desk.wait_for_partial_result()
    assert desk.session.seconds == LONG
    desk.workspace.go_to(0)
    desk.workspace.go_to(1)
    desk.loop.run_until(lambda: desk.session.run_machine.state is State.RUNNING)


@pytest.mark.parametrize("keep", ["pin", "duplicate"])
def test_nothing_is_asked_about_a_long_run_that_stays_in_the_document(desk, keep):
    desk.settle(SMALL)
    pretend_long_run(desk.session)
    if keep == "pin":
        desk.edit(edits.pin)
    else:
        desk.workspace.arrange("duplicate", scene_order.duplicate_scene(desk.workspace.document))
    desk.set("seed", 1)
    assert desk.settle().study.options.seed == 1


RED = Picture(b"", "image/png", 1, 1, "Red")


@pytest.mark.parametrize("mode", Mode)
@pytest.mark.parametrize("edit", [(edits.show_words_only,), (edits.set_picture, RED)])
def test_an_experiment_does_not_replace_a_slide_which_is_unsaved_work(desk, mode, edit):
    desk.settle(PRESET)
    desk.edit(*edit)
    slide = desk.scene
    assert desk.saver.has_unsaved_work
    desk.stage.enter(mode)
    desk.settle(study("parzen"))
    assert desk.workspace.document.scenes[0] == slide and desk.scene.has_charts


def test_a_slide_runs_nothing_until_it_shows_charts(desk):
    desk.settle(SMALL)
    desk.workspace.arrange("add a scene", scene_order.add_words_scene(desk.workspace.document))
    desk.session.run()
    desk.set("replicates", 5)
    desk.settle()
    assert desk.result is None
    desk.edit(edits.show_charts)
    desk.settle()
    assert desk.scene.is_finished


def test_other_scenes_are_run_while_a_title_slide_is_in_view(desk):
    small = desk.settle(SMALL).study
    desk.session.open(scene_order.add_words_scene(Document((Scene.of(small),))), Origin())
    desk.loop.run_until(lambda: desk.workspace.document.scenes[0].is_finished)
    assert desk.result is None


def test_a_picture_comes_back_from_the_autosave(desk, relaunch, tmp_path):
    Image.new("RGB", (3, 2), "red").save(tmp_path / "red.png")
    picture = read_picture(tmp_path / "red.png", "Red")
    desk.start()
    desk.settle(SMALL)
    desk.workspace.arrange("add a picture", scene_order.add_picture_scene(desk.workspace.document, picture))
    again = relaunch(desk)
    assert (again.scene.picture, again.result) == (picture, None)


def test_leaving_a_lesson_at_a_slide_of_words_keeps_the_study_that_was_shown_before(desk):
    desk.session.load_lesson(lessons()["lesson-1"])
    taught = desk.scene.series
    desk.workspace.go_to(len(desk.titles) - 1)
    assert not desk.scene.has_charts
    desk.session.leave_lesson()
    assert desk.scene.has_charts and desk.scene.series == taught


def test_charts_behind_a_scenes_words_come_back_from_its_file(desk, tmp_path):
    result = desk.settle(SMALL)
    desk.edit(edits.pin)
    desk.edit(edits.show_words_only)
    desk.saver.save_to(path := tmp_path / "words.bvd")
    desk.open(path)
    desk.edit(edits.show_charts)
    assert desk.scene.is_finished and not desk.session.is_running and desk.scene.view.pinned
    assert repr(desk.result.table) == repr(result.table)


def test_save_asks_once_before_it_leaves_out_a_hidden_diagnosis_that_no_scene_shows(desk, person, tmp_path):
    desk.settle(staff_study(staff(tmp_path / "staff.csv"), advice=False))
    desk.add_scene()
    desk.edit(edits.show_words_only)
    desk.saver.save_to(path := tmp_path / "talk.bvd")
    desk.workspace.go_to(0)
    desk.edit(edits.show_words_only)
    person.is_present = True
    assert not desk.saver.save() and holds_marker(path)
    person.agrees = True
    assert desk.saver.save() and desk.saver.save() and not holds_marker(path)
    assert len(person.asked) == 2 and "hidden in scene 1 and scene 2" in person.asked[0]


@pytest.mark.parametrize("first", ["welcome", SMALL], ids=["the study behind the slide", "another study"])
def test_undo_gives_a_slide_of_words_no_result(desk, first):
    desk.settle(preset(first) if isinstance(first, str) else first)
    desk.workspace.arrange("add a scene", scene_order.add_words_scene(desk.workspace.document))
    desk.workspace.arrange("move the scene", scene_order.move_scene(desk.workspace.document, 0))
    desk.workspace.arrange("delete the scene", scene_order.delete_scene(desk.workspace.document))
    desk.history.undo()
    assert not desk.scene.has_charts and desk.result is None


def test_replacing_a_scene_is_noted_unless_it_was_only_just_added(desk):
    desk.session.noted.connect((notes := []).append)
    desk.settle(SMALL)
    desk.add_scene()
    desk.settle(study("parzen"))
    assert not notes
    desk.settle(SMALL)
    assert len(notes) == 1 and "replaced scene 2" in notes[0]

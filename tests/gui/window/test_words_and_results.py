"""Words, scenes and finished results go only if the user chose so, or one Undo away. Nothing is asked if nothing would be lost."""

import gc
import threading
from dataclasses import replace

import pytest
from PySide6.QtWidgets import QMessageBox

import bvdesk
from bvdesk.controllers import memory
from bvdesk.controllers.stage import Mode
from bvdesk.diagnosis.records import all_rows_of
from bvdesk.document import Document, Scene, edits
from bvdesk.document.lessons import lessons
from bvdesk.document.script import Script
from bvdesk.document.storage.autosaves import AutosaveFolder
from bvdesk.document.storage.saved import load_document, save_document, unfinished_in_place_of_finished
from bvdesk.engine.results.result import ResultId
from bvdesk.engine.study.presets import find_study, preset
from tests.document.comparing import contents
from tests.making import command, drawn, flats, pad_of, study, table_study

SMALL = study(dataset={"kind": "sinusoid", "grid": 24})
ENDLESS = SMALL | {"replicates": 100_000}
LONG = 100  # seconds


def write_lecture(window, settle, scenes):
    settle(SMALL)
    for number in range(scenes):
        if number:
            window.scenes.add.trigger()
        window.workspace.edit("write", edits.set_script, Script(title=f"Part {number + 1}", question="Why?"))


def titles(window):
    return [scene.script.title for scene in window.workspace.document.scenes]


@pytest.mark.parametrize("mode", list(Mode))
@pytest.mark.parametrize("scenes", [1, 5])
def test_an_experiment_becomes_a_new_scene_beside_words(window, settle, mode, scenes):
    write_lecture(window, settle, scenes)
    lecture = window.workspace.document.scenes
    window.stage.enter(mode)
    window.gallery.chosen.emit(preset("two-point-sine"))
    assert settle().study == preset("two-point-sine")
    assert (window.workspace.document.scenes[:-1], window.workspace.scene.script) == (lecture, Script())


def test_an_experiment_does_not_replace_a_drawing(window, settle):
    settle(SMALL)
    window.workspace.edit("draw", edits.set_pad, pad := pad_of(drawn(4).strokes))
    settle(study("parzen"))
    assert [scene.pad for scene in window.workspace.document.scenes] == [pad, None]


def test_a_full_document_refuses_another_scene(window, settle, monkeypatch):
    monkeypatch.setattr("bvdesk.document.arranging.MOST_SCENES", 2)
    write_lecture(window, settle, 2)
    settle(study("parzen"))
    assert (titles(window), window.messages.text) == (["Part 1", "Part 2"], "A document may have at most 2 scenes.")


def test_a_lesson_asks_before_it_replaces_a_lecture_which_is_then_listed_by_its_title(window, settle, person):
    write_lecture(window, settle, 3)
    window.gallery.lesson_chosen.emit(lessons()["lesson-1"])
    assert (person.asked, len(titles(window))) == (["“Part 1” has changes that are not saved. Save them first?"], 3)
    person.chooses = QMessageBox.StandardButton.Discard
    window.gallery.lesson_chosen.emit(lessons()["lesson-1"])
    settle()
    assert [(work.state.title, work.scenes) for work in window.autosave.folder.unsaved_work()] == [("Part 1", 3)]


def test_leaving_a_lesson_asks_only_if_its_words_were_changed(window, settle, person):
    window.session.load_lesson(lessons()["lesson-1"])
    settle()
    window.session.seconds = LONG
    window.words.leave.click()
    assert (person.asked, titles(window), window.session.running) == ([], [""], False)
    window.undoing.undo.trigger()
    window.workspace.edit("write", edits.set_script, Script(title="My own"))
    window.stage.enter(Mode.READING)
    window.words.leave.click()
    assert (len(person.asked), titles(window)[0]) == (1, "My own")


def test_a_lecture_whose_file_has_gone_is_unsaved_work(window, settle, person, tmp_path):
    write_lecture(window, settle, 2)
    window.documents.save_to(tmp_path / "talk.bvd")
    window.close()
    assert list(AutosaveFolder().unsaved_work()) == []
    (tmp_path / "talk.bvd").unlink()
    assert [work.state.title for work in AutosaveFolder().unsaved_work()] == ["Part 1"]
    assert not window.documents.may_leave() and "talk.bvd is gone" in person.asked[0]


def test_one_result_is_not_written_over_a_lecture(window, settle, tmp_path):
    write_lecture(window, settle, 1)
    window.documents.save_to(tmp_path / "talk.bvd")
    assert "words and scenes" in command("run", "welcome", "--out", tmp_path / "talk.bvd").stderr
    with pytest.raises(bvdesk.InputError, match="words and scenes"):
        bvdesk.run(SMALL).save(tmp_path / "talk.bvd")


def test_too_many_choices_do_not_cost_the_other_words(window, settle):
    settle(SMALL)
    window.scenes.words.trigger()
    window.scene_dialog.choices.setPlainText("a\nb\nc\nd\ne\n*f")
    window.scene_dialog.text.setPlainText("Some text")
    script = window.workspace.scene.script
    assert (script.text, len(script.choices), "first 5" in window.scene_dialog.mistake.text()) == ("Some text", 5, True)


def test_a_relaunch_remembers_the_long_runs_of_every_scene(window, settle, relaunch):
    settle(SMALL)
    window.session.seconds = LONG
    window.scenes.add.trigger()
    settle(SMALL | {"seed": 1})
    again = relaunch(window)
    assert again.session.long_runs_unsaved == [again.workspace.document.scenes[0].result]


def test_a_lesson_with_another_setting_is_left_unasked_after_a_relaunch(window, settle, relaunch):
    window.session.load_lesson(lessons()["lesson-1"])
    window.workspace.edit("change Seed", edits.set_option, "seed", 1)
    settle()
    again = relaunch(window)
    again.words.leave.click()
    assert titles(again) == [""]


def test_an_untouched_experiment_never_asks(window, settle, person):
    settle("two-point-sine")
    window.session.seconds = LONG
    settle(SMALL)
    assert person.asked == []


@pytest.mark.parametrize("is_finished", [True, False])
def test_run_and_stop_leaves_the_fuller_result(window, settle, qtbot, is_finished):
    few = bvdesk.run(SMALL)
    full = replace(few, study=find_study(ENDLESS), replicates=100_000 if is_finished else 99_000)
    window.workspace.start(Document((Scene.of(full.study, full),)))
    window.session.seconds = LONG
    with qtbot.waitSignal(window.session.jobs.partial_result, timeout=60_000):
        window.run_button.click()
    assert window.session.result is full  # as Save or the autosave would find it
    window.stop_button.click()
    assert settle() is full


def test_a_run_that_ends_replaces_a_result_of_more_rounds(window, settle, tmp_path):
    """As an earlier bvdesk may have needed."""
    settings = table_study(flats(tmp_path / "flats.csv")) | {"replicates": 100, "stop_early": True}
    result = bvdesk.run(settings)
    earlier = replace(result, replicates=result.replicates + 5, needed_no_more=True, id=ResultId())
    window.workspace.start(Document((Scene.of(earlier.study, earlier),)))
    window.run_button.click()
    assert settle().replicates == result.replicates


def test_a_long_run_of_the_users_own_is_guarded_in_a_lesson(window, settle, enter, person):
    window.session.load_lesson(lessons()["lesson-1"])
    window.stage.enter(Mode.LAB)
    settle(SMALL)
    window.session.seconds = LONG
    enter("Seed", "1")
    settle()
    assert "took 100 seconds" in person.asked[0]


def test_a_result_of_earlier_rows_is_one_undo_away(window, settle, tmp_path):
    earlier = settle(table_study(flats(tmp_path / "flats.csv")))
    flats(tmp_path / "flats.csv", rows=70)
    window.run_button.click()
    assert all_rows_of(settle().steps[0][0]).rows == 70
    window.undoing.undo.trigger()
    assert (settle(), window.session.stale) == (earlier, False)


def test_one_undo_brings_back_a_result_whatever_a_gesture_ran_since(window, settle, monkeypatch):
    monkeypatch.setattr(memory, "RESULT_BYTES", 0)
    first, gesture = settle(SMALL).id, window.workspace.gestures.new()
    for seed in (1, 2, 3):
        with window.workspace.gestures.continuing(gesture):
            window.workspace.edit("change Seed", edits.set_option, "seed", seed)
        settle()
    gc.collect()
    window.undoing.undo.trigger()
    assert (window.session.running, window.session.result.id) == (False, first)


def test_a_name_is_no_setting(window, settle, enter, tmp_path):
    first = settle(SMALL | {"series": [{}, {"learner": {"kind": "parzen"}}]})
    window.session.seconds = LONG
    window.explore.controls.pin()
    enter("Label", "Mine")
    assert window.workspace.scene.view.pinned == (window.session.result,)
    assert (window.session.running, window.session.stale, window.session.seconds) == (False, False, LONG)
    assert window.session.result.steps is first.steps
    assert "Mine" in dict(window.explore.curves.chart.legend)
    window.documents.save_to(tmp_path / "r.bvd")
    assert bvdesk.load(tmp_path / "r.bvd").table["series"][0] == "Mine"
    window.undoing.undo.trigger()
    assert settle() is first


def test_a_run_goes_on_through_a_renaming(window, enter, qtbot):
    window.session.load(find_study(ENDLESS | {"series": [{}, {}]}))
    qtbot.waitUntil(lambda: window.session.result is not None, timeout=60_000)
    enter("Label", "Mine")
    assert window.session.jobs.running
    with qtbot.waitSignal(window.session.produced, timeout=60_000):
        pass
    assert (window.session.result.study.labels[0], window.session.stale) == ("Mine", False)


def test_returning_to_a_scene_that_was_left_in_mid_run_asks_nothing(window, settle, qtbot):
    settle(SMALL)
    window.scenes.add.trigger()
    window.session.load(find_study(ENDLESS))
    qtbot.waitUntil(lambda: not window.session.stale, timeout=60_000)
    window.workspace.go_to(0)
    window.session.log.note_arrival(window.workspace.document.scenes[1].result, LONG)
    window.workspace.go_to(1)
    qtbot.waitUntil(lambda: window.session.jobs.running, timeout=60_000)


@pytest.mark.parametrize("keep", ["pin", "duplicate"])
def test_nothing_is_asked_about_a_long_run_that_stays_in_the_document(window, settle, enter, keep):
    settle(SMALL)
    window.session.seconds = LONG
    (window.explore.controls.pin if keep == "pin" else window.scenes.duplicate.trigger)()
    enter("Seed", "1")
    assert settle().study.options.seed == 1


@pytest.fixture(scope="module")
def scenes():
    """By name: two finished scenes, the first one stopped early, and one that was never run."""
    first, second = (bvdesk.run(SMALL | {"seed": seed}) for seed in (1, 2))
    return {
        "first": Scene.of(first.study, first),
        "second": Scene.of(second.study, second),
        "stopped": Scene.of(first.study, replace(first, replicates=2)),
        "unrun": Scene.of(find_study(SMALL)),
    }


@pytest.mark.parametrize(
    ("on_disk", "in_window", "asked_about"),
    [
        ("first", "stopped second", "stopped"),
        ("first unrun", "unrun second stopped", "stopped"),
        ("first", "unrun", "unrun"),
        ("first", "first unrun", None),
        ("first", "second", None),
        ("first unrun", "second unrun", None),
        ("stopped", "unrun", None),
    ],
)
def test_saving_compares_each_finished_result(scenes, tmp_path, on_disk, in_window, asked_about):
    stored, shown = (Document(tuple(map(scenes.get, names.split()))) for names in (on_disk, in_window))
    save_document(stored, tmp_path / "r.bvd")
    assert unfinished_in_place_of_finished(shown, tmp_path / "r.bvd") is scenes.get(asked_about)


def test_a_background_run_for_the_last_document_does_not_change_the_next(window, settle, scenes, qtbot, tmp_path):
    save_document(Document((scenes["first"], scenes["unrun"])), path := tmp_path / "r.bvd")
    may_end, result = threading.Event(), bvdesk.run(SMALL)
    window.session.jobs.work_of = lambda _study: lambda: may_end.wait(60) and result
    window.documents.open(path)
    qtbot.waitUntil(lambda: window.preparer.is_busy, timeout=60_000)
    window.run_on_change.setChecked(False)  # so that no new one starts
    with qtbot.waitSignal(window.session.opened, timeout=60_000):
        window.documents.open(path)
    may_end.set()
    settle()
    assert (contents(window.workspace.document), window.isWindowModified()) == (contents(load_document(path)), False)


def test_results_that_came_by_themselves_are_no_reason_to_ask(window, settle, scenes, qtbot, tmp_path):
    save_document(Document((scenes["first"], scenes["unrun"])), tmp_path / "r.bvd")
    window.documents.open(tmp_path / "r.bvd")
    qtbot.waitUntil(lambda: window.workspace.document.scenes[-1].result is not None, timeout=60_000)
    assert window.documents.may_leave()

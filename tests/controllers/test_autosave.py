"""The window reopens where it was left, and unsaved work can be recovered."""

import subprocess
import sys
import weakref
from pathlib import Path

import pytest

import bvdesk
from bvdesk.controllers.protocols import SaveAnswer
from bvdesk.core.assets import data_folder
from bvdesk.document import Document, Scene, edits
from bvdesk.document.storage import autosaves
from bvdesk.document.storage.autosaves import AutosaveFolder, WindowState, Work
from bvdesk.engine.study.presets import find_study
from tests.controllers.harness import SMALL, SWEEP, pretend_long_run
from tests.document.comparing import contents
from tests.making import study

# With "running", the run's job is dropped, so that it never ends.
WORKS_UNTIL_KILLED = """
import sys
from pathlib import Path
from bvdesk.document import edits
from tests.controllers.harness import Desk, Person

desk = Desk(Person())
desk.open(Path(sys.argv[1]))
desk.edit(edits.pin)
desk.set("replicates", 7)
desk.loop.run_until(lambda: desk.loop.jobs)
if sys.argv[2] == "running":
    desk.loop.jobs.clear()
desk.loop.run_until(lambda: desk.loop.is_quiet)
print("kept", "PySide6" in sys.modules, flush=True)
input()
"""


def recover_latest(desk):
    desk.autosave.recover(desk.unsaved_work()[0].path)
    return desk.settle()


@pytest.mark.parametrize("is_edited", [False, True])
def test_it_reopens_with_its_file_and_mark(desk, relaunch, tmp_path, is_edited):
    desk.settle(SWEEP)
    desk.edit(edits.pin)
    desk.saver.save_to(tmp_path / "r.bvd")
    if is_edited:
        desk.set("seed", 7)
        desk.settle()
    left = contents(desk.workspace.document)
    for _ in range(2):
        desk = relaunch(desk)
        assert contents(desk.workspace.document) == left
        assert (desk.workspace.path, desk.workspace.is_modified) == (tmp_path / "r.bvd", is_edited)
    desk.saver.save()
    assert bvdesk.load(tmp_path / "r.bvd").study.options.seed == (7 if is_edited else 0)
    assert len(list(desk.autosave.folder.folder.glob("*.bvd"))) == 1


@pytest.mark.parametrize("state", ["finished", "running"])
def test_it_reopens_after_being_killed(relaunch, tmp_path, state):
    bvdesk.run(SWEEP).save(tmp_path / "r.bvd")
    command = [sys.executable, "-c", WORKS_UNTIL_KILLED, tmp_path / "r.bvd", state]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as first:
        try:
            assert first.stdout.readline() == "kept False\n"
            assert AutosaveFolder().last_left() is None  # while it lives, its work is its own
        finally:
            first.kill()
    desk = relaunch()
    assert (desk.scene.study.options.replicates, len(desk.scene.view.pinned)) == (7, 1)
    assert (desk.workspace.path, desk.workspace.is_modified) == (tmp_path / "r.bvd", True)
    assert ("Press Run" in desk.message) == (state == "running")


@pytest.mark.parametrize("closed", [True, False])
def test_a_run_that_may_have_caused_a_crash_is_not_started_again(relaunch, closed):
    folder = AutosaveFolder()
    folder.write(Document((Scene.of(find_study(SMALL)),)), WindowState(running=True, closed=closed))
    folder.release()
    desk = relaunch()
    assert (desk.result is not None, "Press Run" in desk.message) == (closed, not closed)


def test_a_run_that_closing_cut_short_is_started_again(desk, relaunch):
    desk.session.load(find_study(SMALL))
    assert relaunch(desk).result.complete


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda whole: whole[:-99], lambda whole: whole[:99] + b"?!" + whole[101:]]
)
def test_a_damaged_autosave_is_reported_once_and_kept(desk, relaunch, damage):
    desk.settle(SWEEP)
    desk.close()
    path = desk.autosave.folder.path
    path.write_bytes(content := damage(path.read_bytes()))
    again = relaunch()
    assert "Your last work could not be reopened" in again.message
    assert (again.result.complete, "Welcome" in again.scene.study.options.title) == (True, True)
    assert path.with_suffix(".damaged").read_bytes() == content
    assert not relaunch(again).message


@pytest.mark.parametrize("damage", [Path.unlink, lambda part: part.write_bytes(part.read_bytes()[:-99])])
def test_a_damaged_result_costs_neither_the_words_nor_the_other_results(desk, relaunch, damage):
    desk.settle(SWEEP)
    desk.edit(edits.pin)
    desk.write_words(title="Mine")
    desk.loop.run_out()
    (part,) = desk.autosave.folder.folder.glob("*.parts/*")
    desk.add_scene()
    desk.set("seed", 1)
    desk.settle()
    desk.close()
    damage(part)
    again = relaunch()
    assert (again.titles[0], again.scene.view.pinned) == ("Mine", ())
    assert (again.scene.is_finished, again.session.seconds) == (True, 0)
    assert "were damaged on the disk" in again.message
    assert not relaunch(again).message


def test_two_windows_keep_their_own_work(desk, relaunch, person):
    desk.settle(SWEEP)
    desk.set("seed", 1)
    desk.loop.run_out()
    second = relaunch()
    assert (second.seed, second.unsaved_work()) == (0, [])
    second.set("seed", 2)
    second.close()
    third = relaunch(desk)
    assert (third.seed, len(third.unsaved_work())) == (1, 1)
    recover_latest(third)
    assert third.seed == 1
    person.chooses = SaveAnswer.DISCARD
    recover_latest(third)
    assert (third.seed, third.workspace.is_modified, third.unsaved_work()) == (2, True, [])


@pytest.mark.parametrize("is_file_slow", [False, True])
def test_a_launch_on_a_file_leaves_unsaved_work_and_keeps_the_datasets(desk, new_desk, tmp_path, is_file_slow):
    bvdesk.run(SWEEP).save(tmp_path / "r.bvd")
    desk.settle(study(dataset="curve"))
    desk.edit(edits.set_dataset, "size", 17)
    desk.settle()
    desk.close()
    again = new_desk()
    again.start(tmp_path / "r.bvd")
    if is_file_slow:
        again.loop.jobs.reverse()
    again.loop.run_out()
    assert "Recover unsaved work" in again.message
    assert (again.workspace.path.name, again.workspace.is_modified, len(again.unsaved_work())) == ("r.bvd", False, 1)
    again.edit(edits.choose_dataset, "curve")
    assert again.scene.series.dataset.size == 17


def test_work_that_a_preset_replaced_never_expires(desk, relaunch):
    for seed in range(1, 15):
        desk.settle(SWEEP | {"title": f"Try {seed}"})
        desk.set("seed", seed)
    desk.settle(SWEEP)
    desk.edit(edits.choose_step, 2)  # which is not worth keeping
    desk.settle(SWEEP)
    again = relaunch(desk)
    kept = again.unsaved_work()
    assert [work.state.title for work in kept] == [f"Try {seed}" for seed in range(14, 0, -1)]
    assert max(work.size for work in kept) < 20_000  # quick results are run again
    assert (recover_latest(again).complete, again.seed, again.workspace.is_modified) == (True, 14, True)


def test_one_replaced_scene_is_not_recovered_in_place_of_its_lecture(desk, tmp_path):
    desk.settle(SWEEP)
    desk.add_scene()
    desk.saver.save_to(tmp_path / "talk.bvd")
    desk.set("seed", 7)
    desk.settle(study("parzen"))
    desk.saver.save()
    recover_latest(desk)
    assert (desk.seed, len(desk.workspace.document.scenes), desk.workspace.path) == (7, 1, None)


def test_a_long_run_is_still_asked_about_after_a_restart(desk, relaunch, person):
    desk.settle(SWEEP)
    pretend_long_run(desk.session)
    again = relaunch(desk)
    assert person.asked == []
    again.set("seed", 1)
    again.settle()
    assert "took 100 seconds" in person.asked[0]


def test_a_relaunch_remembers_the_long_runs_of_every_scene(desk, relaunch):
    desk.settle(SMALL)
    pretend_long_run(desk.session)
    desk.add_scene()
    desk.settle(SMALL | {"seed": 1})
    again = relaunch(desk)
    assert again.saver.unsaved_long_runs == [again.workspace.document.scenes[0].result]


def test_a_file_that_changed_meanwhile_shows_as_modified(desk, relaunch, tmp_path):
    desk.settle(SWEEP)
    desk.saver.save_to(tmp_path / "r.bvd")
    desk.close()
    (tmp_path / "r.bvd").unlink()
    assert relaunch().workspace.is_modified


def test_closing_at_once_does_not_put_the_first_study_in_its_place(desk, new_desk, relaunch):
    desk.settle(SWEEP | {"seed": 5})
    desk.close()
    hasty = new_desk()
    hasty.start()
    assert relaunch(hasty).seed == 5


@pytest.fixture
def obstacle():
    """A file where the folder of autosaves should be."""
    data_folder().mkdir(exist_ok=True)
    (data_folder() / "autosave").write_text("in the way")
    return data_folder() / "autosave"


def test_a_failing_autosave_says_so_until_it_works_and_closing_asks(obstacle, desk, person):
    desk.settle(SWEEP)
    for seed in (7, 8):
        desk.set("seed", seed)
        desk.loop.run_out()
        assert "not being kept" in desk.trouble
    assert not desk.close()
    assert "not saved" in person.asked[0]
    obstacle.unlink()
    desk.set("seed", 9)
    desk.loop.run_out()
    assert not desk.trouble


@pytest.mark.parametrize("is_mended", [False, True])
def test_replaced_work_that_could_not_be_kept_waits_in_memory(obstacle, desk, person, is_mended):
    desk.settle(SWEEP | {"title": "Mine"})
    desk.set("seed", 7)
    desk.settle(SWEEP)
    assert not desk.close()
    assert "could not be kept: “Mine”" in person.asked.pop()
    if is_mended:
        obstacle.unlink()
        assert desk.close()
        assert ([work.state.title for work in AutosaveFolder().unsaved_work()], person.asked) == (["Mine"], [])
    else:
        desk.autosave.recover_work(desk.autosave.unwritten[0])
        assert (desk.seed, desk.autosave.unwritten) == (7, [])


def test_a_burst_of_edits_is_written_once_and_by_a_job(desk, monkeypatch):
    desk.settle(SWEEP)
    desk.loop.run_out()
    writes = []
    monkeypatch.setattr(autosaves, "_write", lambda *given: writes.append(given))
    for step in (0, 1, 2, 0, 1):
        desk.edit(edits.choose_step, step)
    desk.loop.run_until(lambda: desk.loop.jobs)
    assert not writes
    desk.loop.run_out()
    assert len(writes) == 1


def test_a_long_run_that_undo_puts_aside_can_be_recovered(desk):
    desk.settle(SMALL)
    desk.set("seed", 7)
    desk.settle()
    pretend_long_run(desk.session)
    desk.history.undo()
    desk.settle()
    (kept,) = desk.unsaved_work()
    assert Work.read(kept.path).document.scene.result.study.options.seed == 7


def test_settings_that_wait_for_a_file_to_open_are_remembered_and_then_let_go(desk, new_desk, tmp_path):
    desk.settle(SMALL)
    desk.saver.save_to(tmp_path / "a.bvd")
    desk.settle(study(dataset="curve"))
    assert desk.close()
    later = new_desk()
    later.start(tmp_path / "a.bvd")
    opening = later.loop.jobs.popleft()
    later.loop.run_until(lambda: not (later.loop.jobs or later.loop.deliveries))
    opening()
    later.loop.run_out()
    remembered = [weakref.ref(scene) for scene in later.scene.remembered]
    assert "curve" in [scene.series.dataset.kind for scene in later.scene.remembered]
    later.workspace.start(Document((Scene.of(later.scene.study),)))
    later.loop.run_out()
    assert not any(reference() for reference in remembered)

"""The window reopens where it was left."""

import subprocess
import sys
import threading

import pytest
from PySide6.QtWidgets import QMessageBox

import bvdesk
from bvdesk.core.assets import data_folder
from bvdesk.document import Document, Scene, edits
from bvdesk.document.storage import autosaves
from bvdesk.document.storage.autosaves import AutosaveFolder, WindowState, read_autosave
from bvdesk.engine.study.presets import preset
from bvdesk.gui.app import start
from tests.document.comparing import contents
from tests.making import flats, study, table_study

SWEEP = study(sweep=("k", [1, 3, 9]))
WORKS_UNTIL_KILLED = """
import sys
from pathlib import Path
from bvdesk.document import edits
from bvdesk.gui.app import application, open_window
from tests.benchmarks.window import wait

app, window = application(), open_window(Path(sys.argv[1]))
wait(lambda: window.session.idle)
window.explore.controls.pin()
window.workspace.edit("", edits.set_option, "replicates", int(sys.argv[2]))
wait(lambda: not window.autosave.pending and (window.session.idle or sys.argv[2] != "7"))
wait(lambda: not window.autosave.pending)
print("kept", flush=True)
app.exec()
"""


def seed_of(window):
    return window.workspace.scene.study.options.seed


def recoverable(window):
    window.recovery_menu.aboutToShow.emit()
    return [action for action in window.recovery_menu.actions() if action.isEnabled() and action.text()][:-1]


@pytest.mark.parametrize(("edited", "title"), [(False, "r.bvd – bvdesk"), (True, "r.bvd* – bvdesk")])
def test_it_reopens_with_its_file_name_and_mark(window, settle, enter, relaunch, person, tmp_path, edited, title):
    settle(SWEEP)
    window.explore.controls.pin()
    window.documents.save_to(tmp_path / "r.bvd")
    if edited:
        enter("Seed", "7")
        settle()
    left = contents(window.workspace.document)
    for _ in range(2):
        window = relaunch(window)
        assert (contents(window.workspace.document), window.windowHandle().title()) == (left, title)
    window.documents.save()
    assert (bvdesk.load(tmp_path / "r.bvd").study.options.seed, person.asked) == (7 if edited else 0, [])
    assert len(list(window.autosave.folder.folder.glob("*.bvd"))) == 1


@pytest.mark.parametrize("replicates", [7, 100_000])
def test_it_reopens_after_being_killed(relaunch, tmp_path, replicates):
    bvdesk.run(SWEEP).save(tmp_path / "r.bvd")
    command = [sys.executable, "-c", WORKS_UNTIL_KILLED, tmp_path / "r.bvd", str(replicates)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as first:
        try:
            assert first.stdout.readline() == "kept\n"
            assert AutosaveFolder().last_left() is None  # while it lives, its work is its own
        finally:
            first.kill()
    window = relaunch()
    scene = window.workspace.scene
    assert (scene.study.options.replicates, len(scene.view.pinned)) == (replicates, 1)
    assert window.windowHandle().title() == "r.bvd* – bvdesk"


@pytest.mark.parametrize("closed", [True, False])
def test_a_run_that_may_have_caused_a_crash_is_not_started_again(relaunch, closed):
    folder = AutosaveFolder()
    folder.write(Document((Scene.of(preset("figure-02")),)), WindowState(running=True, closed=closed))
    folder.release()
    window = relaunch()
    assert (window.session.result is not None, "Press Run" in window.messages.text) == (closed, not closed)


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda whole: whole[:-99], lambda whole: whole.replace(b"knn", b"kkk")]
)
def test_a_damaged_autosave_is_reported_once_and_kept(window, settle, relaunch, damage):
    settle(SWEEP)
    window.close()
    path = window.autosave.folder.path
    path.write_bytes(content := damage(path.read_bytes()))
    again = relaunch()
    assert "Your last work could not be reopened" in again.messages.text
    assert (again.session.result.complete, "Welcome" in again.windowTitle()) == (True, True)
    assert path.with_suffix(".damaged").read_bytes() == content
    assert not relaunch(again).messages.text


def test_two_windows_keep_their_own_work(window, settle, enter, relaunch, person, qtbot):
    settle(SWEEP)
    enter("Seed", "1")
    settle()
    qtbot.waitUntil(lambda: not window.autosave.pending, timeout=60_000)
    second = relaunch()
    assert (seed_of(second), recoverable(second)) == (0, [])
    enter("Seed", "2", second)
    settle(window=second)
    second.close()
    third = relaunch(window)
    assert seed_of(third) == 1
    (others_work,) = recoverable(third)
    person.chooses = QMessageBox.StandardButton.Cancel
    others_work.trigger()
    settle(window=third)
    assert seed_of(third) == 1
    person.chooses = QMessageBox.StandardButton.Discard
    others_work.trigger()
    settle(window=third)
    assert (seed_of(third), third.isWindowModified(), recoverable(third)) == (2, True, [])


def test_a_launch_on_a_file_leaves_unsaved_work_and_keeps_the_datasets(
    window, settle, enter, new_window, qtbot, tmp_path
):
    bvdesk.run(SWEEP).save(tmp_path / "r.bvd")
    settle(study(dataset="curve"))
    enter("Training size", "17")
    settle()
    window.close()
    again = new_window()
    start(again, tmp_path / "r.bvd")
    qtbot.waitUntil(lambda: "Recover unsaved work" in again.messages.text, timeout=60_000)
    assert (again.windowHandle().title(), len(recoverable(again))) == ("r.bvd – bvdesk", 1)
    again.dataset.kind.setCurrentText("Curve")
    assert again.workspace.scene.series.dataset.size == 17


def test_work_that_a_preset_replaced_never_expires(window, settle, enter, relaunch):
    for seed in range(1, 15):
        settle(SWEEP | {"title": f"Try {seed}"})
        enter("Seed", str(seed))
    settle(SWEEP)
    window.explore.controls.slider.setValue(2)  # which is not worth keeping
    settle(SWEEP)
    again = relaunch(window)
    kept = list(again.autosave.folder.unsaved_work())
    assert [work.state.title for work in kept] == [f"Try {seed}" for seed in range(14, 0, -1)]
    assert max(work.size for work in kept) < 20_000  # quick results are run again
    recoverable(again)[0].trigger()
    assert (settle(window=again).complete, seed_of(again), again.isWindowModified()) == (True, 14, True)


def test_unsaved_work_is_deleted_only_by_the_user(window, settle, enter, person):
    for seed in "123":
        settle(SWEEP | {"title": f"Try {seed}"})
        enter("Seed", seed)
    settle(SWEEP)
    folder, dialog = window.autosave.folder, window.recovery_dialog
    (folder.folder / "window-0.damaged").write_bytes(b"PK")
    dialog.open()
    dialog.delete_button.click()
    assert (person.asked, dialog.list.topLevelItemCount()) == (["Delete “Try 3”? This cannot be undone."], 3)
    person.agrees = True
    dialog.delete_button.click()
    assert [work.state.title for work in folder.unsaved_work()] == ["Try 2", "Try 1"]
    dialog.delete_all_button.click()
    assert {path.stem for path in folder.folder.iterdir()} == {folder.path.stem}


def test_one_replaced_scene_is_not_recovered_in_place_of_its_lecture(window, settle, enter, tmp_path):
    settle(SWEEP)
    window.scenes.add.trigger()
    window.documents.save_to(tmp_path / "talk.bvd")
    enter("Seed", "7")
    settle(study("parzen"))
    window.documents.save()
    recoverable(window)[0].trigger()
    settle()
    assert (seed_of(window), len(window.workspace.document.scenes), window.workspace.path) == (7, 1, None)


def test_a_long_run_is_still_asked_about_after_a_restart(window, settle, enter, relaunch, person):
    settle(SWEEP)
    window.session.seconds = 100
    again = relaunch(window)
    assert person.asked == []
    enter("Seed", "1", again)
    settle(window=again)
    assert "took 100 seconds" in person.asked[0]


def test_a_table_in_view_reopens_without_its_file(window, settle, enter, relaunch, tmp_path):
    settle(table_study(flats(tmp_path / "flats.csv")))
    (tmp_path / "flats.csv").unlink()
    again = relaunch(window)
    enter("Seed", "1", again)
    assert settle(window=again).study.options.seed == 1


def test_a_table_that_was_left_is_read_again_and_stays_an_input(window, settle, relaunch, tmp_path):
    totals = settle(table_study(flats(tmp_path / "flats.csv"))).table["total"].tolist()
    window.dataset.kind.setCurrentText("Curve")
    settle()
    again = relaunch(window)
    assert tmp_path / "flats.csv" in again.workspace.scene.study.inputs()
    again.dataset.kind.setCurrentText("Your table")
    assert settle(window=again).table["total"].tolist() == totals


def test_a_file_that_changed_meanwhile_shows_as_modified(window, settle, relaunch, tmp_path):
    settle(SWEEP)
    window.documents.save_to(tmp_path / "r.bvd")
    window.close()
    (tmp_path / "r.bvd").unlink()
    assert relaunch().isWindowModified()


def test_closing_at_once_does_not_put_the_first_study_in_its_place(window, settle, new_window, relaunch):
    settle(SWEEP | {"seed": 5})
    window.close()
    hasty = new_window()
    hasty.autosave.resume()
    assert seed_of(relaunch(hasty)) == 5


@pytest.fixture
def obstacle():
    """A file where the folder of autosaves should be."""
    data_folder().mkdir(exist_ok=True)
    (data_folder() / "autosave").write_text("in the way")
    return data_folder() / "autosave"


def test_a_failing_autosave_says_so_until_it_works_and_closing_asks(obstacle, window, settle, enter, person, qtbot):
    settle(SWEEP)
    enter("Seed", "7")
    qtbot.waitUntil(lambda: "not being kept" in window.autosave_trouble.text, timeout=60_000)
    enter("Seed", "8")
    settle()
    assert window.autosave_trouble.isVisible()
    person.chooses = QMessageBox.StandardButton.Cancel
    assert not window.close()
    assert "not saved" in person.asked[0]
    obstacle.unlink()
    enter("Seed", "9")
    qtbot.waitUntil(lambda: not window.autosave_trouble.text, timeout=60_000)


@pytest.mark.parametrize("is_mended", [False, True])
def test_replaced_work_that_could_not_be_kept_waits_in_memory(obstacle, window, settle, enter, person, is_mended):
    settle(SWEEP | {"title": "Mine"})
    enter("Seed", "7")
    settle(SWEEP)
    assert not window.close()
    assert "could not be kept: “Mine”" in person.asked.pop()
    if is_mended:
        obstacle.unlink()
        assert window.close()
        assert ([work.state.title for work in AutosaveFolder().unsaved_work()], person.asked) == (["Mine"], [])
    else:
        recoverable(window)[0].trigger()
        assert (seed_of(window), window.autosave.unkept) == (7, [])


def test_a_burst_of_edits_is_written_once_and_off_the_windows_thread(window, settle, qtbot, monkeypatch):
    settle(SWEEP)
    qtbot.waitUntil(lambda: not window.autosave.pending, timeout=60_000)
    writers = []
    monkeypatch.setattr(autosaves, "_write", lambda *_: writers.append(threading.current_thread()))
    for step in (0, 1, 2, 0, 1):
        window.explore.controls.slider.setValue(step)
    qtbot.waitUntil(lambda: not window.autosave.pending, timeout=60_000)
    assert [writer is threading.main_thread() for writer in writers] == [False]


def test_a_long_run_that_undo_puts_aside_can_be_recovered(window, settle):
    settle(study())
    window.workspace.edit("change Seed", edits.set_option, "seed", 7)
    settle()
    window.session.seconds = 600
    window.workspace.history.undo()
    settle()
    (kept,) = window.autosave.folder.unsaved_work()
    assert read_autosave(kept.path)[0].scene.result.study.options.seed == 7

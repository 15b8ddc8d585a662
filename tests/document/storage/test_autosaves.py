"""An autosave writes only what has changed, is whole at every moment, and leaves nothing behind."""

import itertools
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import bvdesk
from bvdesk.document import Document, Scene, edits
from bvdesk.document.script import Script
from bvdesk.document.storage.autosaves import AutosaveFolder, WindowState, Work
from bvdesk.document.storage.saved import load_document, save_document
from tests.document.comparing import contents
from tests.making import flats, study, table_study

SAVED = Path(__file__).parent / "saved"
UNSAVED = WindowState(unsaved=True)


def scene_of(settings):
    result = bvdesk.run(settings)
    return Scene.of(result.study, result)


@pytest.fixture(scope="module")
def lecture(tmp_path_factory):
    """Two results of their own, a diagnosis with its table, and a picture."""
    table = table_study(flats(tmp_path_factory.mktemp("data") / "flats.csv"), advice=False)
    picture = next(scene for scene in load_document(SAVED / "version-4.bvd").scenes if scene.picture)
    scenes = [scene_of(study(dataset="curve", seed=seed)) for seed in (1, 2)]
    return Document((*scenes, scene_of(table), replace(picture, result=None)))


@pytest.fixture
def new_window():
    folders = []
    yield lambda: folders.append(AutosaveFolder()) or folders[-1]
    for folder in folders:
        folder.release()


def left_behind(window, document):
    window.write(document, UNSAVED)
    window.release()
    return window.path


def parts_in(window):
    return {path: path.stat().st_mtime_ns for path in window.folder.glob("*.parts/*")}


def retitled(document):
    scene = edits.set_option(edits.set_script(document.scene, Script(title="Other words")), "title", "Another study")
    return document.with_scene(scene)


def test_an_edit_writes_no_result_table_or_picture_again_even_after_a_relaunch(lecture, new_window):
    first = new_window()
    first.write(lecture, UNSAVED)
    parts = parts_in(first)
    assert len(parts) == 5
    work = Work.read(left_behind(first, retitled(lecture)))
    assert (contents(work.document), parts_in(first)) == (contents(retitled(lecture)), parts)

    second = new_window()
    assert second.take_over(work)
    reordered = replace(work.document, scenes=work.document.scenes[::-1])
    second.write(reordered, UNSAVED)
    assert (contents(Work.read(second.path).document), parts_in(second)) == (contents(reordered), parts)


def test_parts_go_with_their_scenes_and_come_back_with_them(lecture, new_window):
    window = new_window()
    for document, n_parts in ((lecture, 5), (Document(lecture.scenes[:1]), 1), (lecture, 5)):
        window.write(document, UNSAVED)
        assert (contents(Work.read(window.path).document), len(parts_in(window))) == (contents(document), n_parts)


def test_parts_that_something_deleted_are_written_again(lecture, new_window):
    window = new_window()
    window.write(lecture, UNSAVED)
    shutil.rmtree(next(window.folder.glob("*.parts")))
    window.write(lecture, UNSAVED)
    assert contents(Work.read(window.path).document) == contents(lecture)


def test_a_crash_at_any_moment_leaves_one_whole_document_and_the_next_launch_clears_the_rest(
    lecture, new_window, monkeypatch, tmp_path
):
    """The folder is copied before each rename and each deletion, as a crash would leave it."""
    before, after = Document(lecture.scenes[:2]), Document(lecture.scenes[1:3])
    window = new_window()
    window.write(before, UNSAVED)
    numbers = itertools.count()

    def after_a_copy(change):
        def copy_and_change(*arguments, **options):
            copy = tmp_path / f"crash-{next(numbers)}" / "autosave"
            shutil.copytree(window.folder, copy, ignore=shutil.ignore_patterns("*.lock"))
            return change(*arguments, **options)

        return copy_and_change

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", after_a_copy(Path.replace))
        patch.setattr(Path, "unlink", after_a_copy(Path.unlink))
        window.write(after, UNSAVED)

    found = set()
    for crash in tmp_path.glob("crash-*"):
        monkeypatch.setenv("BVDESK_DATA", str(crash))
        launch = new_window()
        launch.tidy()
        recovered = contents(Work.read(launch.last_left()).document)
        is_new = recovered == contents(after)
        assert is_new or recovered == contents(before)
        assert sum(path.is_file() for path in launch.folder.rglob("*")) == (4 if is_new else 3)
        found.add(is_new)
    assert found == {False, True}


def test_what_a_crash_left_of_a_first_write_is_deleted(lecture, new_window):
    left_behind(new_window(), lecture).unlink()
    launch = new_window()
    launch.tidy()
    assert list(launch.folder.iterdir()) == []


def test_a_window_can_neither_delete_nor_take_what_another_has_open(lecture, new_window):
    path = left_behind(new_window(), lecture)
    quick, slow = new_window(), new_window()
    read_by_slow = Work.read(path)
    assert quick.take_over(Work.read(path))
    assert not slow.take_over(read_by_slow)
    slow.write(Document(read_by_slow.document.scenes[:1]), UNSAVED)
    slow.tidy()
    slow.delete_all()
    assert slow.put_away_damaged(path) is None
    assert contents(Work.read(quick.path).document) == contents(lecture)


def test_replaced_work_outlives_the_autosave_that_it_shares_parts_with(lecture, new_window):
    window = new_window()
    window.write(lecture, UNSAVED)
    window.keep_replaced(path := window.new_path(), lecture, UNSAVED)
    window.write(Document((Scene.of(lecture.scene.study),)), UNSAVED)
    (kept,) = window.unsaved_work()
    assert (kept.holds_rows, kept.size > sum(part.stat().st_size for part in parts_in(window))) == (True, True)
    assert contents(Work.read(path).document) == contents(lecture)
    window.delete(path)
    assert parts_in(window) == {}


def test_neither_the_document_nor_its_autosave_needs_the_file_that_was_opened(lecture, new_window, tmp_path):
    save_document(lecture, tmp_path / "talk.bvd")
    opened = load_document(tmp_path / "talk.bvd")
    (tmp_path / "talk.bvd").write_bytes(b"overwritten")
    assert contents(Work.read(left_behind(new_window(), opened)).document) == contents(lecture)


def test_an_autosave_of_the_release_is_taken_over_and_written_in_parts(new_window):
    window = new_window()
    window.prepare()
    work = Work.read(Path(shutil.copy(SAVED / "version-2/autosave.bvd", window.folder / "window-0123456789ab.bvd")))
    assert window.take_over(work)
    window.write(work.document, work.state)
    assert parts_in(window)
    assert contents(Work.read(window.path).document)[0] == contents(work.document)[0]

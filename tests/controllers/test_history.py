"""Undo and Redo. tests/gui/window/test_undo.py has the keys and the mouse."""

import gc
import weakref
from dataclasses import replace

import bvdesk
from bvdesk.controllers import history
from bvdesk.document import Document, Scene, edits
from bvdesk.document.script import Script
from bvdesk.document.storage.saved import array_bytes, load_document, save_document
from tests.controllers.harness import SMALL, SWEEP
from tests.document.comparing import contents
from tests.making import study


def alive(references):
    gc.collect()
    return [reference() is not None for reference in references]


def test_like_edits_of_one_gesture_are_one_step_and_none_if_it_ends_where_it_began(desk):
    gestures = desk.workspace.gestures
    for seeds, n_steps in (((1, 2), 1), ((3, 4), 2), ((5, 4), 2)):
        with gestures.continuing(gestures.new_id()):
            for seed in seeds:
                desk.set("seed", seed)
        assert len(desk.history.done) == n_steps
    desk.history.undo()
    assert desk.seed == 2
    desk.set("seed", 9)
    desk.history.redo()
    assert (desk.seed, desk.history.undone) == (9, [])


def test_with_run_on_change_off_undo_shows_the_result_that_was_shown_then(desk):
    first = desk.settle(SWEEP)
    desk.session.run_on_change = False
    desk.set("seed", 1)
    desk.set("seed", 2)
    desk.run()
    desk.history.undo()
    assert (desk.settle(), desk.session.is_stale) == (first, True)


def test_results_beyond_the_bound_are_let_go_and_run_again(desk, monkeypatch):
    totals = desk.settle(SWEEP).table["total"].tolist()
    monkeypatch.setattr(history, "MAX_RESULT_BYTES", 2.5 * array_bytes(desk.result))
    references = [weakref.ref(desk.result)]
    for seed in range(1, 6):
        desk.set("seed", seed)
        references.append(weakref.ref(desk.settle()))
    assert alive(references) == [False, False, False, True, True, True]
    for _ in range(5):
        desk.history.undo()
    assert desk.settle().table["total"].tolist() == totals


def test_the_oldest_steps_go_when_their_pins_pass_the_bound(desk, monkeypatch):
    monkeypatch.setattr(history, "MAX_HISTORY_BYTES", 2.5 * array_bytes(desk.settle(SWEEP)))
    monkeypatch.setattr(history, "MAX_RESULT_BYTES", 0)
    references = []
    for seed in range(1, 6):
        references.append(weakref.ref(desk.result))
        desk.edit(edits.pin)
        desk.set("seed", seed)
        desk.settle()
        desk.edit(edits.unpin)
    assert alive(references) == [False, False, False, True, True]
    desk.undo_all()
    assert (desk.seed, desk.scene.view.pinned) == (3, ())


def test_one_undo_brings_back_a_result_whatever_a_gesture_ran_since(desk, monkeypatch):
    monkeypatch.setattr(history, "MAX_RESULT_BYTES", 0)
    first = desk.settle(SMALL).id
    gesture = desk.workspace.gestures.new_id()
    for seed in (1, 2, 3):
        with desk.workspace.gestures.continuing(gesture):
            desk.set("seed", seed)
        desk.settle()
    gc.collect()
    desk.history.undo()
    assert (desk.session.is_running, desk.result.id) == (False, first)


def test_a_file_of_several_scenes_loses_none(desk, tmp_path):
    results = [bvdesk.run(SMALL | {"learner": {"kind": kind}}) for kind in ("knn", "parzen", "tree")]
    scenes = [
        replace(Scene.of(result.study, result), script=Script(text=f"Step {n}")) for n, result in enumerate(results)
    ]
    lecture = Document((edits.pin(scenes[0]), scenes[1], scenes[2]), current=1)
    save_document(lecture, path := tmp_path / "lecture.bvd")
    desk.open(path)
    desk.stage.toggle_reading()
    opened = desk.workspace.document
    desk.settle(study(dataset="curve"))
    desk.saver.save()
    saved = load_document(path)
    assert (saved.current, saved.scene.series.dataset.kind, saved.scene.script.text) == (2, "curve", "")
    assert contents(Document((*saved.scenes[:2], saved.scenes[3]), current=1)) == contents(lecture)
    desk.workspace.arrange("remove scenes", Document(desk.workspace.document.scenes[:1]))
    gc.collect()
    desk.undo_all()
    assert (desk.workspace.document, desk.session.is_running) == (opened, False)

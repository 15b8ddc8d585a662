"""A table's rows: read again when its file changes, stored only where the user is told, and never read in unasked."""

import shutil
from dataclasses import replace

import pytest

import bvdesk
from bvdesk.controllers.run_states import State
from bvdesk.core.assets import data_folder
from bvdesk.diagnosis.records import all_rows_of
from bvdesk.diagnosis.redaction import without_rows
from bvdesk.diagnosis.results import best_diagnosis
from bvdesk.diagnosis.study_tables import tables_of
from bvdesk.document import Document, Scene, edits
from bvdesk.document.storage.saved import load_document, save_document
from bvdesk.engine.results.result import ResultId
from bvdesk.engine.study.presets import find_study
from tests.controllers.harness import SMALL
from tests.document.privacy.marked import holds_marker, staff, staff_study
from tests.making import flats, table_study


def rows_in(result):
    return all_rows_of(result.steps[0][0]).rows


def autosaves_with_marker():
    return [path for path in data_folder().rglob("*") if path.is_file() and holds_marker(path)]


def test_run_reads_an_edited_table_again(desk, tmp_path):
    table = flats(tmp_path / "flats.csv")
    desk.settle(table_study(table, advice=False))
    flats(table, rows=70)
    desk.session.run()
    assert desk.session.run_machine.state is State.READING
    assert (rows_in(desk.settle()), desk.session.is_stale) == (70, False)
    desk.edit(edits.choose_dataset, "curve")
    desk.settle()
    flats(table, rows=80)
    desk.edit(edits.choose_dataset, "table")
    assert rows_in(desk.settle()) == 80
    table.write_text(table.read_text().replace(",y", ",price"))
    assert (rows_in(desk.run()), "price" in desk.message) == (80, True)


def test_a_result_of_earlier_rows_is_one_undo_away(desk, tmp_path):
    earlier = desk.settle(table_study(flats(tmp_path / "flats.csv"), advice=False))
    flats(tmp_path / "flats.csv", rows=70)
    assert rows_in(desk.run()) == 70
    desk.history.undo()
    assert (desk.settle(), desk.session.is_stale) == (earlier, False)


def test_a_run_that_ends_replaces_a_result_of_more_rounds(desk, tmp_path):
    """As an earlier bvdesk may have needed."""
    result = desk.settle(
        table_study(flats(tmp_path / "flats.csv"), advice=False) | {"replicates": 100, "stop_early": True}
    )
    earlier = replace(result, replicates=result.replicates + 5, needed_no_more=True, id=ResultId())
    desk.workspace.start(Document((Scene.of(earlier.study, earlier),)))
    assert desk.run().replicates == result.replicates


def test_a_touch_waits_for_a_rest_before_a_run_in_worker_processes(desk, tmp_path):
    desk.settle(staff_study(staff(tmp_path / "staff.csv"), replicates=6))
    desk.session.touch("change Seed", edits.set_option, "seed", 1)
    desk.loop.run_until(lambda: desk.session.run_machine.state is not State.PREVIEWING)
    assert (desk.session.run_machine.state, desk.result.complete) == (State.WAITING, False)
    assert desk.settle().complete


def test_a_table_in_view_reopens_without_its_file(desk, relaunch, tmp_path):
    desk.settle(table_study(flats(tmp_path / "flats.csv"), advice=False))
    (tmp_path / "flats.csv").unlink()
    again = relaunch(desk)
    again.set("seed", 1)
    assert again.settle().study.options.seed == 1


def test_a_table_that_was_left_is_read_again_and_stays_an_input(desk, relaunch, tmp_path):
    totals = desk.settle(table_study(flats(tmp_path / "flats.csv"), advice=False)).table["total"].tolist()
    desk.edit(edits.choose_dataset, "curve")
    desk.settle()
    again = relaunch(desk)
    assert tmp_path / "flats.csv" in again.scene.study.inputs()
    again.edit(edits.choose_dataset, "table")
    assert again.settle().table["total"].tolist() == totals


def test_a_result_that_is_out_of_date_does_not_take_its_table_along(desk, tmp_path):
    totals = desk.settle(staff_study(staff(tmp_path / "staff.csv"))).table["total"].tolist()
    desk.session.run_on_change = False
    desk.edit(edits.choose_dataset, "curve")
    desk.saver.save_to(tmp_path / "r.bvd")
    assert not holds_marker(tmp_path / "r.bvd")
    assert (desk.open(tmp_path / "r.bvd").table["total"].tolist(), desk.session.is_stale) == (totals, True)


@pytest.mark.parametrize("leave", ["dataset", "experiment"])
def test_a_table_that_was_left_is_in_no_autosave(desk, relaunch, tmp_path, leave):
    desk.settle(staff_study(staff(tmp_path / "staff.csv")))
    desk.set("seed", 1)
    desk.settle()
    desk = relaunch(desk)
    (parts,) = {path.parent for path in autosaves_with_marker()}
    assert desk.autosave.folder.path.name == f"window-{parts.stem}.bvd"
    desk.edit(edits.pin)
    if leave == "dataset":
        desk.edit(edits.choose_dataset, "curve")
    desk.settle(SMALL if leave == "experiment" else None)
    desk = relaunch(desk)
    assert autosaves_with_marker() == []
    desk.edit(edits.choose_dataset, "table")
    assert best_diagnosis(desk.settle())


def test_a_copy_without_rows_never_replaces_the_document(desk, person, tmp_path):
    desk.settle(staff_study(staff(tmp_path / "staff.csv"), advice=False))
    desk.saver.save_to(tmp_path / "r.bvd")
    person.types, person.agrees = tmp_path / "r.bvd", True
    desk.saver.save_without_rows()
    assert holds_marker(tmp_path / "r.bvd") and "would replace" in desk.message


def test_save_asks_before_a_diagnosis_without_rows_replaces_one_with_them(desk, person, tmp_path):
    result = desk.settle(staff_study(staff(tmp_path / "staff.csv"), advice=False))
    desk.saver.save_to(tmp_path / "r.bvd")
    bare = without_rows(result)
    desk.workspace.start(Document((Scene.of(bare.study, bare),)))
    assert not desk.saver.save_to(tmp_path / "r.bvd")
    assert holds_marker(tmp_path / "r.bvd") and "holds a table's rows" in person.asked[0]


@pytest.fixture
def receive(tmp_path):
    """Gives a document that was made from another staff.csv, and now lies beside the user's own."""

    def received(has_result=True, with_rows=True):
        theirs = find_study(staff_study(staff(tmp_path / "theirs" / "staff.csv", marked=False, seed=1), advice=False))
        scene = Scene.of(theirs, bvdesk.run(theirs) if has_result else None)
        save_document(Document((scene,)), tmp_path / "theirs" / "r.bvd", with_rows=with_rows)
        return shutil.copy(tmp_path / "theirs" / "r.bvd", staff(tmp_path / "mine" / "staff.csv").with_name("r.bvd"))

    return received


@pytest.mark.parametrize("has_result", [True, False])
@pytest.mark.parametrize("agrees", [False, True])
def test_another_files_rows_come_in_only_after_a_question_that_names_it(
    desk, person, relaunch, receive, has_result, agrees
):
    path, person.agrees = receive(has_result), agrees
    desk.open(path)
    for seed in (1, 2):
        desk.set("seed", seed)
        assert desk.settle().study.options.seed == seed
    desk.saver.save()
    (question,) = person.asked
    assert str(path.with_name("staff.csv")) in question
    assert holds_marker(path) == agrees

    relaunch(desk).run()
    assert len(person.asked) == (1 if agrees else 2)


def test_one_yes_holds_for_every_scene_and_for_the_saved_file(desk, person, receive):
    path, person.agrees = receive(), True
    scene = load_document(path).scene
    save_document(Document((scene, edits.set_option(scene, "seed", 1))), path)
    for index in (0, 1):
        desk.open(path)
        desk.workspace.go_to(index)
        desk.run()
        desk.saver.save()
    assert len([question for question in person.asked if "staff.csv" in question]) == 1


def test_the_preview_of_a_received_table_asks_too(desk, person, receive):
    desk.open(receive())
    desk.opener.table_opened.connect(lambda _: pytest.fail("It opened."))
    desk.opener.reopen_table()
    assert len(person.asked) == 1


def test_a_received_document_without_rows_asks_before_it_runs(desk, person, receive):
    desk.open(receive(with_rows=False))
    desk.run()
    assert "stored without its rows" in desk.message
    person.agrees = True
    assert (tables_of(desk.run().study)[0].has_rows, len(person.asked)) == (True, 2)


def test_the_users_own_document_reads_its_edited_table_unasked(desk, new_desk, tmp_path):
    desk.settle(staff_study(staff(tmp_path / "staff.csv", marked=False), advice=False))
    desk.saver.save_to(tmp_path / "r.bvd")
    staff(tmp_path / "staff.csv")
    other = new_desk()
    other.open(tmp_path / "r.bvd")
    other.run()
    other.saver.save()
    assert holds_marker(tmp_path / "r.bvd")

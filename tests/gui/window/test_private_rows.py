"""The window puts a table's rows only into files where it says so, and reads no table for a received document unasked."""

import shutil
import zipfile

import pytest

import bvdesk
from bvdesk.core.assets import data_folder
from bvdesk.diagnosis.findings import best_diagnosis, verdict_text
from bvdesk.diagnosis.redaction import without_rows
from bvdesk.diagnosis.rereading import tables_of
from bvdesk.document import Document, Scene, edits
from bvdesk.document.storage.saved import load_document, save_document
from bvdesk.engine.study.presets import find_study
from bvdesk.export.figures import Size
from bvdesk.export.formats import MAPS, TABLES
from bvdesk.export.orders import ALL_SCENES, SCENE, Order
from tests.document.privacy.marked import holds_marker, staff, staff_study
from tests.making import study

SMALL = study(dataset={"kind": "sinusoid", "grid": 24})


def autosaves_with_marker():
    return [path.name for path in data_folder().rglob("*") if path.is_file() and holds_marker(path)]


class Outputs:
    """Writes every kind of file that the window can, and notes which hold the marker and which the user was told of."""

    def __init__(self, window, person, settle, folder):
        self.window, self.person, self.settle, self.folder = window, person, settle, folder

    def marked_files(self, stage):
        window, documents, exports = self.window, self.window.documents, self.window.exports
        writers = {
            "copy.bvd": documents.save_without_rows,
            "document.bvd": documents.save_as,
            "study.toml": documents.save_study,
            **{f"table{suffix}": lambda: exports.ask_for_data(TABLES, "table") for suffix in TABLES},
            "maps.npz": lambda: exports.ask_for_data(MAPS, "maps"),
            "rows.npz": lambda: exports.ask_for_data(MAPS, "rows", with_rows=True),
            "report.html": exports.ask_for_report,
            "worst.html": lambda: exports.ask_for_report(with_rows=True),
            "scene.svg": lambda: self._order(SCENE),
            "handout.html": lambda: self._order(ALL_SCENES),
        }
        if "coefficients" in exports.pages():
            writers["coefficients.svg"] = lambda: self._order("coefficients")
        marked = set()
        for name, write in writers.items():
            self.person.types = path = self.folder / f"{stage}-{name}"
            window.rows_notice.clear()
            write()
            self.settle()
            if any(map(holds_marker, [path, *self.folder.glob(f"{path.name}.*")])):
                assert path.name in window.rows_notice.text and "staff.csv" in window.rows_notice.text
                marked.add(name)
        return marked

    def _order(self, name):
        path, exports = self.person.types, self.window.exports
        order = Order(self.window.workspace.document, name, exports.pages().get(name), path.suffix, Size(dpi=30))
        exports.write(order, path)


def test_a_marker_is_only_in_files_where_the_user_was_told_of_it(window, settle, person, enter, tmp_path):
    outputs = Outputs(window, person, settle, tmp_path)
    with_rows = {"document.bvd", "rows.npz", "worst.html", "scene.svg", "coefficients.svg"}
    settle(staff_study(staff(tmp_path / "staff.csv")))
    window.explore.controls.pin()
    assert outputs.marked_files("pinned") == with_rows

    settle("two-point-sine")
    assert outputs.marked_files("preset") == set()
    assert "staff" not in zipfile.Path(tmp_path / "preset-document.bvd", "result.json").read_text()
    assert load_document(tmp_path / "preset-document.bvd").scene.view.pinned == ()

    window.undoing.undo.trigger()
    settle()
    assert outputs.marked_files("undone") == with_rows

    staff(tmp_path / "staff.csv", marked=False)  # the pin is of the earlier rows, and is drawn
    window.run_button.click()
    settle()
    assert outputs.marked_files("edited") == set()
    assert len(load_document(tmp_path / "edited-document.bvd").scene.view.pinned) == 1


def test_a_result_that_is_out_of_date_does_not_take_its_table_along(window, settle, tmp_path):
    totals = settle(staff_study(staff(tmp_path / "staff.csv"))).table["total"].tolist()
    window.run_on_change.setChecked(False)
    window.dataset.kind.setCurrentText("Curve")
    window.documents.save_to(tmp_path / "r.bvd")
    assert not holds_marker(tmp_path / "r.bvd")
    window.documents.open(tmp_path / "r.bvd")
    assert (settle().table["total"].tolist(), window.session.stale) == (totals, True)


@pytest.mark.parametrize("leave", ["dataset", "experiment"])
def test_a_table_that_was_left_is_in_no_autosave(window, settle, enter, relaunch, tmp_path, leave):
    settle(staff_study(staff(tmp_path / "staff.csv")))
    enter("Seed", "1")
    settle()
    window = relaunch(window)
    assert autosaves_with_marker() == [window.autosave.folder.path.name]
    window.explore.controls.pin()
    if leave == "dataset":
        window.dataset.kind.setCurrentText("Curve")
    settle(SMALL if leave == "experiment" else None, window=window)
    window = relaunch(window)
    assert autosaves_with_marker() == []
    window.dataset.kind.setCurrentText("Your table")
    assert best_diagnosis(settle(window=window))


def test_a_copy_without_rows_never_replaces_the_document(window, settle, person, tmp_path):
    settle(staff_study(staff(tmp_path / "staff.csv")))
    window.documents.save_to(tmp_path / "r.bvd")
    person.types, person.agrees = tmp_path / "r.bvd", True
    window.documents.save_without_rows()
    assert holds_marker(tmp_path / "r.bvd") and "would replace" in window.messages.text


def test_save_asks_before_a_diagnosis_without_rows_replaces_one_with_them(window, settle, person, tmp_path):
    result = settle(staff_study(staff(tmp_path / "staff.csv")))
    window.documents.save_to(tmp_path / "r.bvd")
    bare = without_rows(result)
    window.workspace.start(Document((Scene.of(bare.study, bare),)))
    assert not window.documents.save_to(tmp_path / "r.bvd")
    assert holds_marker(tmp_path / "r.bvd") and "holds a table's rows" in person.asked[0]


def test_a_copied_figure_says_that_it_shows_rows(window, settle, tmp_path):
    settle(staff_study(staff(tmp_path / "staff.csv")))
    for name, is_told in (("curves", False), ("answers", True)):
        window.exports.copy_figure(name)
        settle()
        assert ("clipboard shows single rows" in window.rows_notice.text) == is_told


@pytest.fixture
def receive(tmp_path):
    """Gives a document that was made from another staff.csv, and now lies beside the user's own."""

    def received(has_result=True, with_rows=True):
        theirs = find_study(staff_study(staff(tmp_path / "theirs" / "staff.csv", marked=False, seed=1)))
        scene = Scene.of(theirs, bvdesk.run(theirs) if has_result else None)
        save_document(Document((scene,)), tmp_path / "theirs" / "r.bvd", with_rows=with_rows)
        return shutil.copy(tmp_path / "theirs" / "r.bvd", staff(tmp_path / "mine" / "staff.csv").with_name("r.bvd"))

    return received


@pytest.mark.parametrize("has_result", [True, False])
@pytest.mark.parametrize("agrees", [False, True])
def test_another_files_rows_come_in_only_after_a_question_that_names_it(
    window, settle, person, enter, relaunch, receive, has_result, agrees
):
    path, person.agrees = receive(has_result), agrees
    window.documents.open(path)
    settle()
    for seed in "12":
        enter("Seed", seed)
        assert settle().study.options.seed == int(seed)
    window.documents.save()
    (question,) = person.asked
    assert str(path.with_name("staff.csv")) in question
    assert holds_marker(path) == agrees

    again = relaunch(window)
    again.run_button.click()
    settle(window=again)
    assert len(person.asked) == (1 if agrees else 2)


def test_one_yes_holds_for_every_scene_and_for_the_saved_file(window, settle, person, receive):
    path, person.agrees = receive(), True
    scene = load_document(path).scene
    save_document(Document((scene, edits.set_option(scene, "seed", 1))), path)
    for number in (0, 1):
        window.documents.open(path)
        settle()
        window.workspace.go_to(number)
        window.run_button.click()
        settle()
        window.documents.save()
    assert len([question for question in person.asked if "staff.csv" in question]) == 1


def test_the_preview_of_a_received_table_asks_too(window, settle, person, receive):
    window.documents.open(receive())
    settle()
    window.dataset.reading.click()
    assert (len(person.asked), window.documents.table_dialog.isVisible()) == (1, False)


def test_a_received_document_without_rows_shows_its_diagnosis_and_asks_before_it_runs(window, settle, person, receive):
    window.documents.open(receive(with_rows=False))
    assert verdict_text(settle()).startswith(window.explore.advice.finding.text())
    window.tabs.setCurrentWidget(window.table)
    window.table.which.setCurrentText("The rows predicted worst")
    assert "without its rows" in window.table.notes.text()
    window.run_button.click()
    settle()
    assert "stored without its rows" in window.messages.text
    person.agrees = True
    window.run_button.click()
    assert (tables_of(settle().study)[0].has_rows, len(person.asked)) == (True, 2)


def test_the_users_own_document_reads_its_edited_table_unasked(window, settle, new_window, tmp_path):
    settle(staff_study(staff(tmp_path / "staff.csv", marked=False)))
    window.documents.save_to(tmp_path / "r.bvd")
    staff(tmp_path / "staff.csv")
    other = new_window()
    other.documents.open(tmp_path / "r.bvd")
    settle(window=other)
    other.run_button.click()
    settle(window=other)
    other.documents.save()
    assert holds_marker(tmp_path / "r.bvd")

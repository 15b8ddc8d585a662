"""What the user made stays: their files, their finished results, their text and their values."""

from pathlib import Path

import pytest
import tomli_w
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

import bvdesk
from bvdesk.diagnosis.findings import verdict_text
from bvdesk.document.storage.saved import load_document
from bvdesk.export.formats import TABLES
from tests.making import flats, study, table_study

PROSE = {"title": "My flats", "description": "What I tried on Monday."}


@pytest.fixture
def open_study(window, settle, tmp_path):
    def open_(settings):
        (tmp_path / "s.toml").write_text(tomli_w.dumps(settings))
        window.documents.open(tmp_path / "s.toml")
        return settle()

    return open_


def rows_in(result):
    return len(result.steps[0][0].pointwise.bias2)


@pytest.mark.parametrize("name", ["flats.csv", "run v1.2"])
def test_a_name_gains_its_suffix_and_the_question_is_about_that_file(window, settle, person, tmp_path, name):
    table = flats(tmp_path / "flats.csv").read_bytes()
    settle(table_study(tmp_path / "flats.csv"))
    person.types = tmp_path / name
    for suffix, action in [(".bvd", window.documents.save_as), (".toml", window.documents.save_study)]:
        final = tmp_path / (name + suffix)
        final.write_text("old")
        person.agrees, person.asked = False, []
        action()
        assert (person.asked, final.read_text()) == ([f"{final.name} already exists. Replace it?"], "old")
        person.agrees = True
        action()
        assert final.read_bytes() != b"old"
    assert (tmp_path / "flats.csv").read_bytes() == table


def test_an_export_gains_its_suffix(window, settle, person, tmp_path):
    settle(study())
    for name in ("run v1.2", "run.JSON"):
        person.types = tmp_path / name
        window.exports.ask_for_data(TABLES, "table")
        settle()
    assert {path.name for path in tmp_path.glob("run*")} == {"run v1.2.csv", "run v1.2.csv.study.toml", "run.JSON"}


def test_no_export_replaces_a_pinned_table_or_an_opened_picture(window, settle, person, tmp_path):
    settle(table_study(flats(tmp_path / "flats.csv")))
    window.explore.controls.pinning.click()
    Image.new("L", (40, 40), 255).save(tmp_path / "seven.png")
    window.documents.open(tmp_path / "seven.png")
    settle(study())
    person.agrees = True
    window.exports.ask_for_figure()
    for name, export in [
        ("seven.png", window.exports.dialog.save.click),
        ("flats.csv", lambda: window.exports.ask_for_data(TABLES, "table")),
    ]:
        person.types, before = tmp_path / name, (tmp_path / name).read_bytes()
        export()
        settle()
        assert f"would replace the input {person.types}" in window.messages.text
        assert person.types.read_bytes() == before


def test_a_study_is_saved_over_its_own_file_with_the_authors_text(window, settle, person, open_study, enter, tmp_path):
    open_study(table_study(flats(tmp_path / "flats.csv")) | PROSE)
    for kind in ("Curve", "Your table", "Sinusoid"):
        window.dataset.kind.setCurrentText(kind)
        settle()
        assert PROSE["title"] in window.windowTitle()
    enter("Training size", "50")
    settle()
    assert window.explore.caption.text() == PROSE["description"]
    person.types, person.agrees = tmp_path / "s.toml", True
    window.documents.save_study()
    assert all(text in Path(person.types).read_text() for text in (*PROSE.values(), "size = 50"))


def test_a_presets_text_goes_once_it_describes_another_study(window, settle, enter):
    settle("welcome")
    assert "A hundred training sets" in window.explore.caption.text()
    enter("Training size", "50")
    settle()
    assert "Welcome" not in window.windowTitle()
    assert "A hundred training sets" not in window.explore.caption.text()


@pytest.mark.parametrize("stop", [False, True])
def test_a_fragment_replaces_a_finished_result_only_by_consent(window, settle, person, enter, qtbot, tmp_path, stop):
    settle(study())
    person.types = tmp_path / "r.bvd"
    window.documents.save()
    enter("Replicates", "100000")
    qtbot.waitUntil(lambda: not window.session.result.complete, timeout=60_000)
    if stop:
        window.stop_button.click()
    window.documents.save()
    assert "r.bvd holds a finished result" in person.asked.pop()
    assert bvdesk.load(person.types).complete
    person.agrees = True
    window.documents.save()
    assert not bvdesk.load(person.types).complete
    window.documents.save()
    assert len(person.asked) == 1


@pytest.mark.parametrize("source", ["file", "typed", "proposed"])
def test_only_proposed_values_follow_a_change(window, settle, open_study, enter, source):
    """At size 2, the proposed degrees are the very ones that the user chose."""
    sweep = {"sweep": {"parameter": "degree", "values": [0, 1]}} if source == "file" else {}
    open_study(study({"kind": "polynomial", "degree": 1}, {"kind": "curve", "size": 2}) | sweep)
    if source != "file":
        window.model.parameter.setCurrentText("Degree")
    if source == "typed":
        enter("Sweep values", "0")
        enter("Sweep values", "0, 1")
    assert window.model.values.text() == "0, 1"
    enter("Training size", "5")
    settle()
    assert window.model.values.text() == ("0 to 4" if source == "proposed" else "0, 1")


def test_chosen_values_stay_on_another_dataset(window, settle, open_study):
    open_study(study(sweep=("k", [2, 7])))
    window.dataset.kind.setCurrentText("Curve")
    assert settle().table["k"].tolist() == [2, 7]


def test_run_reads_an_edited_table_again(window, settle, tmp_path):
    table = flats(tmp_path / "flats.csv")
    settle(table_study(table))
    flats(table, rows=70)
    window.run_button.click()
    assert (rows_in(settle()), window.session.stale) == (70, False)
    window.dataset.kind.setCurrentText("Curve")
    settle()
    flats(table, rows=80)
    window.dataset.kind.setCurrentText("Your table")
    assert rows_in(settle()) == 80
    table.write_text(table.read_text().replace(",y", ",price"))
    window.run_button.click()
    assert (rows_in(settle()), window.messages.is_error) == (80, True)


@pytest.mark.parametrize("entered", [True, False])
def test_what_is_saved_is_what_the_window_shows(window, settle, person, enter, press, new_window, tmp_path, entered):
    totals = settle(study()).table["total"]
    person.types = tmp_path / "r.bvd"
    press(Qt.Key.Key_S)
    window.run_on_change.setChecked(False)
    enter("Seed", "7", finish=entered)
    assert window.windowHandle().title() == ("r.bvd* – bvdesk" if entered else "r.bvd – bvdesk")
    press(Qt.Key.Key_S)
    assert (window.windowHandle().title(), window.status.state.text()) == ("r.bvd – bvdesk", "Saved r.bvd.")

    other = new_window()
    other.run_on_change.setChecked(True)
    other.documents.open(person.types)
    assert settle(window=other).table["total"].tolist() == totals.tolist()
    assert other.model.options.editors["seed"].widget.text() == "7"
    assert ("Out of date" in other.status.state.text(), other.isWindowModified()) == (True, False)


def test_pins_replicate_and_probe_return(window, settle, enter, new_window, qtbot, tmp_path):
    pinned = settle(study(sweep=("k", [1, 3, 9])))
    window.explore.controls.pinning.click()
    enter("Training size", "50")
    settle()
    window.explore.controls.slider.setValue(2)
    window.explore.controls.replicate.setValue(4)
    map_ = window.explore.maps.views["bias2"]
    qtbot.mouseClick(map_.viewport(), Qt.MouseButton.LeftButton, pos=map_.position_of(-2.95, 1.05).toPoint())
    window.documents.save_to(tmp_path / "r.bvd")

    other = new_window()
    other.documents.open(tmp_path / "r.bvd")
    settle(window=other)
    explore = other.explore
    assert (explore.controls.setting.text(), explore.controls.replicate.value()) == ("k = 9", 4)
    assert explore.inspector.chart.title.startswith("At (−2.95, 1.05)")
    assert "pinned: training size = 100" in dict(explore.curves.chart.legend)
    assert explore.view.pinned[0].table["total"].tolist() == pinned.table["total"].tolist()


@pytest.mark.parametrize("restart", [False, True])
def test_each_dataset_keeps_its_settings(window, settle, enter, relaunch, restart):
    settle(study("polynomial", "curve"))
    enter("Training size", "17")
    window.model.parameter.setCurrentText("Degree")
    enter("Sweep values", "1, 4")
    curve = settle().study
    window.dataset.kind.setCurrentText("Density")
    assert settle().study.options.loss == "log"
    window.dataset.kind.setCurrentText("Sinusoid")
    assert settle().study.options.loss == "squared"
    if restart:
        window = relaunch(window)
        assert window.dataset.kind.currentText() == "Sinusoid"
    window.dataset.kind.setCurrentText("Curve")
    assert settle(window=window).study == curve


@pytest.mark.parametrize("answer", ["Cancel", "Discard", "Save"])
def test_opening_another_file_asks_about_unsaved_work(window, settle, person, enter, tmp_path, answer):
    bvdesk.run(study("parzen")).save(tmp_path / "other.bvd")
    settle(study())
    window.documents.save_to(tmp_path / "mine.bvd")
    enter("Seed", "7")
    settle()
    person.chooses = getattr(QMessageBox.StandardButton, answer)
    window.documents.open(tmp_path / "other.bvd")
    settle()
    assert person.asked == ["mine.bvd has changes that are not saved. Save them first?"]
    assert window.windowHandle().title() == ("mine.bvd* – bvdesk" if answer == "Cancel" else "other.bvd – bvdesk")
    assert load_document(tmp_path / "mine.bvd").scene.study.options.seed == (7 if answer == "Save" else 0)


def test_a_preset_is_never_saved_over_the_file_that_was_open(window, settle, person, tmp_path):
    settle(study())
    window.documents.save_to(tmp_path / "mine.bvd")
    before = (tmp_path / "mine.bvd").read_bytes()
    settle(study("parzen"))
    person.types = tmp_path / "new.bvd"
    window.documents.save()
    assert ((tmp_path / "mine.bvd").read_bytes(), person.types.exists()) == (before, True)


def test_two_windows_on_one_file_do_not_overwrite_each_other_unasked(
    window, settle, person, enter, new_window, tmp_path
):
    settle(study())
    window.documents.save_to(tmp_path / "r.bvd")
    other = new_window()
    other.documents.open(tmp_path / "r.bvd")
    settle(window=other)
    for each, seed in ((other, "1"), (window, "2")):
        enter("Seed", seed, each)
        settle(window=each)
        each.documents.save()
    assert ["changed by another window" in question for question in person.asked] == [True]
    assert bvdesk.load(tmp_path / "r.bvd").study.options.seed == 1


def test_a_tables_description_is_shown_beside_its_verdict(window, open_study, tmp_path):
    result = open_study(table_study(flats(tmp_path / "flats.csv")) | PROSE)
    assert (window.explore.prose.isVisible(), window.explore.prose.text()) == (True, PROSE["description"])
    assert verdict_text(result).startswith(window.explore.advice.finding.text() + " " + window.explore.caption.text())

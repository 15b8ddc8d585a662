"""What the user made stays: their files, their finished results, their text and their values."""

from pathlib import Path

import pytest
import tomli_w
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

import bvdesk
from bvdesk.api.exporting import TABLES
from tests.making import flats, study, table_study

PROSE = {"title": "My flats", "description": "What I tried on Monday."}


class Person:
    """Answers the window's dialogs."""

    def __init__(self, monkeypatch):
        self.types, self.agrees, self.asked = None, False, []
        monkeypatch.setattr(QFileDialog, "exec", lambda _: True)
        monkeypatch.setattr(QFileDialog, "selectedFiles", lambda _: [str(self.types)])
        monkeypatch.setattr(QMessageBox, "question", self._answer)

    def _answer(self, _parent, _title, question, *_):
        self.asked.append(question)
        return QMessageBox.StandardButton.Yes if self.agrees else QMessageBox.StandardButton.No


@pytest.fixture
def person(monkeypatch):
    return Person(monkeypatch)


@pytest.fixture
def open_study(window, settle, tmp_path):
    def open_(settings):
        (tmp_path / "s.toml").write_text(tomli_w.dumps(settings))
        window.documents.open(tmp_path / "s.toml")
        return settle()

    return open_


@pytest.fixture
def enter(qtbot, window, settle):
    def enter_(name, text):
        boxes = (box for panel in (window.dataset, window.model) for box in panel.findChildren(QWidget))
        box = next(box for box in boxes if box.accessibleName() == name and box.isVisible())
        box.selectAll()
        qtbot.keyClicks(box, text)
        qtbot.keyClick(box, Qt.Key.Key_Return)

    return enter_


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
    window.explore.pinning.click()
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

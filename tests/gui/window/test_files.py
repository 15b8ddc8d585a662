"""Opening, saving and recovering, through the window's dialogs, menus and bars. tests/controllers has the rules."""

import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
import tomli_w
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QMessageBox

import bvdesk
from bvdesk.controllers.provenance import Origin
from bvdesk.core.assets import data_folder
from bvdesk.diagnosis.results import verdict_text
from bvdesk.document import Document, Scene
from bvdesk.document.lessons import lessons
from bvdesk.document.script import Script
from bvdesk.document.storage.saved import load_document, save_document
from bvdesk.export.formats import ARRAY_FORMATS, TABLE_FORMATS
from bvdesk.export.request import ALL_SCENES, THIS_SCENE, ExportRequest
from bvdesk.export.size import Size
from bvdesk.gui.window.exports import NOTHING_TO_EXPORT
from tests.controllers.harness import SMALL, pretend_long_run
from tests.document.privacy.marked import holds_marker, staff, staff_study
from tests.making import flats, study, table_study

SWEEP = study(sweep=("k", [1, 3, 10, 100]))
PROSE = {"title": "My flats", "description": "What I tried on Monday."}


@pytest.fixture
def open_study(window, settle, tmp_path):
    def open_(settings):
        (tmp_path / "s.toml").write_text(tomli_w.dumps(settings))
        window.opener.open(tmp_path / "s.toml")
        return settle()

    return open_


def test_a_lessons_preview_is_not_exported_and_goes_at_stop(window, person, tmp_path):
    window.session.load_lesson(lessons()["lesson-2"])
    assert window.session.result.replicates == 2
    person.types = tmp_path / "maps.npz"
    notes = []
    window.exports.noted.connect(notes.append)
    window.exports.ask_for_data(ARRAY_FORMATS, "maps")
    window.exports.ask_for_report()
    window.exports.ask_for_figure()
    assert notes == [NOTHING_TO_EXPORT] * 3
    window.stop_action.trigger()
    assert (window.session.result, window.explore.caption.text()) == (None, "")


def test_an_export_of_all_scenes_runs_those_that_were_cut_short_but_not_those_that_were_stopped(window):
    partial_results = [bvdesk.run(study(seed=seed, replicates=2)) for seed in (1, 2)]
    stopped, cut_short = (replace(result, study=result.study.cut_to(50)) for result in partial_results)
    window.session.open(Document(tuple(Scene.of(each.study, each) for each in (stopped, cut_short))), Origin())
    window.session.log.note_arrival(cut_short, seconds=0)
    window.exports.ask_for_figure(ALL_SCENES, ".html")
    assert [scene.result for scene in window.exports.dialog.request.document.scenes] == [stopped, None]


@pytest.mark.parametrize("name", ["flats.csv", "run v1.2"])
def test_a_name_gains_its_suffix_and_the_question_is_about_that_file(window, settle, person, tmp_path, name):
    table = flats(tmp_path / "flats.csv").read_bytes()
    settle(table_study(tmp_path / "flats.csv", advice=False))
    person.types = tmp_path / name
    for suffix, action in [(".bvd", window.saver.save_as), (".toml", window.saver.save_study)]:
        final = tmp_path / (name + suffix)
        final.write_text("old")
        person.agrees, person.asked = False, []
        action()
        assert (person.asked, final.read_text("utf-8")) == ([f"{final.name} already exists. Replace it?"], "old")
        person.agrees = True
        action()
        assert final.read_bytes() != b"old"
    assert (tmp_path / "flats.csv").read_bytes() == table


def test_an_export_gains_its_suffix(window, settle, person, tmp_path):
    settle(study())
    for name in ("run v1.2", "run.JSON"):
        person.types = tmp_path / name
        window.exports.ask_for_data(TABLE_FORMATS, "table")
        settle()
    assert {path.name for path in tmp_path.glob("run*")} == {"run v1.2.csv", "run v1.2.csv.study.toml", "run.JSON"}


def test_the_comparison_in_view_is_exported_without_any_row(window, settle, person, tmp_path):
    settle(study())
    notes = []
    window.exports.noted.connect(notes.append)
    window.exports.ask_for_comparison()
    assert "add a series or a sweep" in notes[0]

    sweep = {"parameter": "size", "values": [16, 32]}
    settle(staff_study(staff(tmp_path / "staff.csv"), advice=False, sweep=sweep))
    for suffix in TABLE_FORMATS:
        person.types = tmp_path / f"change{suffix}"
        window.exports.ask_for_comparison()
        settle()
    assert "bias2_plus_noise" in (tmp_path / "change.csv").read_text("utf-8")
    written = list(tmp_path.glob("change.*"))
    assert len(written) == len(TABLE_FORMATS) + 1 and not any(map(holds_marker, written))


def test_no_export_replaces_a_pinned_table_or_an_opened_picture(window, settle, person, tmp_path):
    settle(table_study(flats(tmp_path / "flats.csv"), advice=False))
    window.explore.controls.pin_button.click()
    Image.new("L", (40, 40), 255).save(tmp_path / "seven.png")
    window.opener.open(tmp_path / "seven.png")
    settle(study())
    person.agrees = True
    window.exports.ask_for_figure()
    for name, export in [
        ("seven.png", window.exports.dialog.save.click),
        ("flats.csv", lambda: window.exports.ask_for_data(TABLE_FORMATS, "table")),
    ]:
        person.types, before = tmp_path / name, (tmp_path / name).read_bytes()
        export()
        settle()
        assert f"would replace the input {person.types}" in window.messages.text
        assert person.types.read_bytes() == before


def test_a_study_is_saved_over_its_own_file_with_the_authors_text(window, settle, person, open_study, enter, tmp_path):
    open_study(table_study(flats(tmp_path / "flats.csv"), advice=False) | PROSE)
    for kind in ("Curve", "Your table", "Sinusoid"):
        window.dataset.kind.setCurrentText(kind)
        settle()
        assert PROSE["title"] in window.windowTitle()
    enter("Training size", "50")
    settle()
    assert window.explore.caption.text() == PROSE["description"]
    person.types, person.agrees = tmp_path / "s.toml", True
    window.saver.save_study()
    assert all(text in Path(person.types).read_text("utf-8") for text in (*PROSE.values(), "size = 50"))


def test_a_presets_text_goes_once_it_describes_another_study(window, settle, enter):
    settle("welcome")
    assert "A hundred training sets" in window.explore.caption.text()
    enter("Training size", "50")
    settle()
    assert "Welcome" not in window.windowTitle()
    assert "A hundred training sets" not in window.explore.caption.text()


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
    other.opener.open(person.types)
    assert settle(window=other).table["total"].tolist() == totals.tolist()
    assert other.model.options.editors["seed"].widget.text() == "7"
    assert ("Out of date" in other.status.state.text(), other.isWindowModified()) == (True, False)


def test_pins_replicate_and_probe_return(window, settle, enter, new_window, qtbot, tmp_path):
    pinned = settle(study(sweep=("k", [1, 3, 9])))
    window.explore.controls.pin_button.click()
    enter("Training size", "50")
    settle()
    window.explore.controls.slider.setValue(2)
    window.explore.controls.replicate.setValue(4)
    window.explore.maps.pager.tabs.setCurrentIndex(0)  # choosing a training set turned to its fit
    map_ = window.explore.maps.views["bias2"]
    qtbot.mouseClick(map_.viewport(), Qt.MouseButton.LeftButton, pos=map_.position_of(-2.95, 1.05).toPoint())
    window.saver.save_to(tmp_path / "r.bvd")

    other = new_window()
    other.opener.open(tmp_path / "r.bvd")
    settle(window=other)
    explore = other.explore
    assert (explore.controls.setting.text(), explore.controls.replicate.value()) == ("k = 9", 4)
    assert explore.maps.views["point"].chart.title.startswith("At (−2.95, 1.05)")
    assert "pinned: training size = 100" in dict(explore.maps.views["curves"].chart.legend)
    assert explore.view.pinned[0].table["total"].tolist() == pinned.table["total"].tolist()


def test_a_tables_description_is_shown_beside_its_verdict(window, open_study, tmp_path):
    result = open_study(table_study(flats(tmp_path / "flats.csv")) | PROSE)
    assert (window.explore.prose.isVisible(), window.explore.prose.text()) == (True, PROSE["description"])
    assert verdict_text(result).startswith(window.explore.advice.headline.text())
    assert window.explore.caption.isHidden()


def test_a_saved_result_reopens_where_it_was_left(window, settle, tmp_path):
    totals = settle(SWEEP).table["total"]
    window.explore.controls.slider.setValue(3)
    assert window.saver.save_to(tmp_path / "r.bvd")
    settle(study("parzen", "digits"))
    window.recent_menu.aboutToShow.emit()
    window.recent_menu.actions()[0].trigger()
    assert settle().table["total"].tolist() == totals.tolist()
    assert (window.explore.controls.setting.text(), window.dataset.kind.currentText(), window.session.is_stale) == (
        "k = 100",
        "Sinusoid",
        False,
    )


def test_a_lecture_opens_on_its_scene_and_the_panels_follow(window, settle, tmp_path):
    results = [bvdesk.run(SMALL | {"learner": {"kind": kind}}) for kind in ("knn", "parzen")]
    scenes = [replace(Scene.of(each.study, each), script=Script(text=f"Step {n}")) for n, each in enumerate(results)]
    save_document(Document(tuple(scenes), current=1), tmp_path / "lecture.bvd")
    window.opener.open(tmp_path / "lecture.bvd")
    settle()
    next(each for each in window.words.findChildren(QAbstractButton) if "all settings" in each.text()).click()
    assert (window.model.kind.currentText(), window.explore.prose.text()) == ("Parzen windows", "Step 1")
    window.workspace.arrange("remove scenes", Document(window.workspace.document.scenes[:1]))
    assert window.model.kind.currentText() == "Nearest neighbours"


def test_failures_to_open_and_to_save_are_shown(window, settle, tmp_path):
    settle(SMALL)
    (tmp_path / "r.bvd").write_text("nonsense")
    window.opener.open(tmp_path / "r.bvd")
    settle()
    assert "not a bvdesk result" in window.messages.text
    assert not window.saver.save_to(tmp_path / "no" / "r.bvd")
    assert "Cannot write" in window.messages.text


def test_each_button_of_the_question_about_a_long_run_does_what_it_says(window, settle, person, tmp_path):
    person.types = tmp_path / "r.bvd"
    for seed, button in enumerate(("Cancel", "Discard", "Save")):
        window.session.log.account_for(window.session.result or settle(SMALL))
        before = settle(SMALL | {"seed": seed + 1})
        pretend_long_run(window.session)
        person.chooses = getattr(QMessageBox.StandardButton, button)
        assert (settle(SMALL) is before, person.types.exists()) == (button == "Cancel", button == "Save")


def recoverable(window):
    window.recovery_menu.aboutToShow.emit()
    return [action for action in window.recovery_menu.actions() if action.isEnabled() and action.text()][:-1]


def test_a_relaunch_has_the_title_and_the_mark_and_its_menu_recovers_work(window, settle, enter, relaunch, tmp_path):
    settle(SMALL)
    enter("Seed", "5")
    settle(SWEEP)
    window.saver.save_to(tmp_path / "r.bvd")
    enter("Seed", "7")
    settle()
    again = relaunch(window)
    assert again.windowHandle().title() == "r.bvd* – bvdesk"
    again.saver.save()
    (entry,) = recoverable(again)
    entry.trigger()
    assert (settle(window=again).study.options.seed, again.isWindowModified(), recoverable(again)) == (5, True, [])


def test_unsaved_work_is_deleted_only_by_the_user(window, settle, enter, person):
    for seed in "123":
        settle(SMALL | {"title": f"Try {seed}"})
        enter("Seed", seed)
    settle(SMALL)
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


def test_a_failing_autosave_has_a_bar_of_its_own_and_holds_the_window_open(window, enter, settle, person):
    data_folder().mkdir(exist_ok=True)
    (data_folder() / "autosave").write_text("in the way")
    settle(SMALL)
    enter("Seed", "7")
    settle(SWEEP)
    assert "not being kept" in window.autosave_trouble.text
    assert (window.close(), window.isVisible(), window.autosave_trouble.isVisible()) == (False, True, True)
    recoverable(window)[0].trigger()
    assert (window.workspace.scene.study.options.seed, window.autosave.unwritten) == (7, [])


class Outputs:
    """Writes every kind of file that the window can, and notes which hold the marker and which the user was told of."""

    def __init__(self, window, person, settle, folder):
        self.window, self.person, self.settle, self.folder = window, person, settle, folder

    def marked_files(self, stage):
        window, saver, exports = self.window, self.window.saver, self.window.exports
        writers = {
            "copy.bvd": saver.save_without_rows,
            "document.bvd": saver.save_as,
            "study.toml": saver.save_study,
            **{f"table{suffix}": lambda: exports.ask_for_data(TABLE_FORMATS, "table") for suffix in TABLE_FORMATS},
            "maps.npz": lambda: exports.ask_for_data(ARRAY_FORMATS, "maps"),
            "rows.npz": lambda: exports.ask_for_data(ARRAY_FORMATS, "rows", with_rows=True),
            "report.html": exports.ask_for_report,
            "worst.html": lambda: exports.ask_for_report(with_rows=True),
            "scene.svg": lambda: self._export(THIS_SCENE),
            "handout.html": lambda: self._export(ALL_SCENES),
        }
        if "coefficients" in exports.pages():
            writers["coefficients.svg"] = lambda: self._export("coefficients")
        marked = set()
        for name, write in writers.items():
            self.person.types = path = self.folder / f"{stage}-{name}"
            window.notice.clear()
            write()
            self.settle()
            if any(map(holds_marker, [path, *self.folder.glob(f"{path.name}.*")])):
                assert path.name in window.notice.text and "staff.csv" in window.notice.text
                marked.add(name)
        return marked

    def _export(self, name):
        path, exports = self.person.types, self.window.exports
        request = ExportRequest(
            self.window.workspace.document, name, exports.pages().get(name), path.suffix, Size(dpi=30)
        )
        exports.write(request, path)


def test_a_marker_is_only_in_files_where_the_user_was_told_of_it(window, settle, person, enter, tmp_path):
    outputs = Outputs(window, person, settle, tmp_path)
    with_rows = {"document.bvd", "rows.npz", "worst.html", "scene.svg", "coefficients.svg", "handout.html"}
    settle(staff_study(staff(tmp_path / "staff.csv")))
    window.explore.controls.pin()
    assert outputs.marked_files("pinned") == with_rows

    settle("polynomial-degree")
    assert outputs.marked_files("preset") == set()
    assert "staff" not in zipfile.Path(tmp_path / "preset-document.bvd", "result.json").read_text("utf-8")
    assert load_document(tmp_path / "preset-document.bvd").scene.view.pinned == ()

    window.undoing.undo.trigger()
    settle()
    assert outputs.marked_files("undone") == with_rows

    staff(tmp_path / "staff.csv", marked=False)  # the pin is of the earlier rows, and is drawn
    window.run_button.click()
    settle()
    assert outputs.marked_files("edited") == set()
    assert len(load_document(tmp_path / "edited-document.bvd").scene.view.pinned) == 1


def test_a_copied_figure_says_that_it_shows_rows(window, settle, tmp_path):
    settle(staff_study(staff(tmp_path / "staff.csv"), advice=False))
    for name, is_told in (("curves", False), ("answers", True)):
        window.exports.copy_figure(name)
        settle()
        assert ("clipboard shows single rows" in window.notice.text) == is_told


def test_a_received_diagnosis_without_rows_is_shown_and_its_preview_asks_first(window, settle, person, tmp_path):
    theirs = bvdesk.run(staff_study(staff(tmp_path / "theirs" / "staff.csv")))
    save_document(Document((Scene.of(theirs.study, theirs),)), tmp_path / "theirs" / "r.bvd", with_rows=False)
    window.opener.open(
        shutil.copy(tmp_path / "theirs" / "r.bvd", staff(tmp_path / "mine" / "staff.csv").with_name("r.bvd"))
    )
    assert verdict_text(settle()).startswith(window.explore.advice.headline.text())
    window.tabs.setCurrentWidget(window.table)
    window.table.which.setCurrentText("The rows predicted worst")
    assert "without its rows" in window.table.notes.text()
    window.dataset.columns_button.click()
    assert (len(person.asked), window.table_dialog.isVisible()) == (1, False)

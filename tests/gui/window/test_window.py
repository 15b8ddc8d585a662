import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu

import bvdesk
from bvdesk.document import edits
from bvdesk.document.lessons import lessons
from bvdesk.engine.study.presets import find_study
from bvdesk.gui.window.main_window import MainWindow
from bvdesk.learners.builtin.knn import NearestNeighbours
from tests.making import study

SWEEP = study(sweep=("k", [1, 3, 9]))


def type_into(qtbot, widget, text):
    widget.selectAll()
    qtbot.keyClicks(widget, text)
    qtbot.keyClick(widget, Qt.Key.Key_Return)


def test_the_window_gives_pythons_numbers_and_copies_them(window, settle):
    settle(SWEEP)
    window.table.copy()
    header, *rows = (line.split("\t") for line in QGuiApplication.clipboard().text().splitlines())
    assert [float(row[header.index("total")]) for row in rows] == bvdesk.run(SWEEP, workers=1).table["total"].tolist()


def test_an_edit_runs_again_or_marks_the_result(qtbot, window, settle):
    settle(SWEEP)
    type_into(qtbot, window.dataset.form.editors["size"].widget, "40")
    assert settle().study.series[0].dataset.size == 40
    window.run_on_change.setChecked(False)
    type_into(qtbot, window.model.values, "2 to 5")
    assert "Out of date" in window.status.state.text()
    qtbot.mouseClick(window.run_button, Qt.MouseButton.LeftButton)
    assert settle().table["k"].tolist() == [2, 3, 4, 5]
    assert not window.session.is_stale


@pytest.mark.parametrize(
    ("typed", "message"), [("5", "at most the training size, 5"), ("1", "from 2 to"), ("x", "whole number")]
)
def test_a_bad_setting_is_named_and_nothing_runs(qtbot, window, settle, typed, message):
    result = settle(SWEEP)
    type_into(qtbot, window.dataset.form.editors["size"].widget, typed)
    assert message in window.messages.text
    assert settle() is result


def test_switching_dataset_brings_its_own_defaults_and_views(window, settle):
    settle(SWEEP)
    window.dataset.kind.setCurrentText("Handwritten digits")
    assert settle().study.series[0].learner.metric == "hamming"
    charts = {name: chart for page in window.explore.maps.pages for name, chart in page.charts.items()}
    assert set(charts) == {"curves", "point", "samples", "bias2", "variance", "confusion"}
    percent = charts["confusion"].layers[0].values[::-1]
    assert 1 - np.trace(percent) / 1000 == pytest.approx(window.explore.focus.step.measures.error_rate.value)


@pytest.mark.parametrize("closes", [True, False])
def test_the_theme_and_overlays_are_remembered_even_after_a_crash(qtbot, window, closes):
    window.theme.choose("dark")
    window.workspace.edit("", edits.change_view, palette="paper", true_boundary=False)
    if closes:
        window.close()
    qtbot.addWidget(again := MainWindow())
    assert (again.theme.mode, again.explore.view.palette, again.explore.view.true_boundary) == ("dark", "paper", False)
    assert again.theme.colour("background").lightness() < 60


def test_closing_in_the_middle_of_a_run_ends_the_process_cleanly(tmp_path):
    (tmp_path / "long.toml").write_text(
        'replicates = 100000\n[dataset]\nkind = "sinusoid"\n[learner]\nkind = "network"'
    )
    script = """
import sys
from bvdesk.cli import main
from bvdesk.gui.window.main_window import MainWindow
MainWindow._show_warnings = lambda window, result: window.close()
main()
"""
    ended = subprocess.run(
        [sys.executable, "-c", script, tmp_path / "long.toml"], capture_output=True, timeout=120, check=False
    )
    assert (ended.returncode, b"Traceback" in ended.stderr) == (0, False)


def test_series_can_be_added_changed_named_and_removed(qtbot, window, settle):
    settle(SWEEP)
    window.model.add.click()
    window.model.kind.setCurrentText("Parzen windows")
    type_into(qtbot, window.model.label, "<b>mine</b>")
    assert list(dict.fromkeys(settle().table["series"])) == ["Nearest neighbours", "<b>mine</b>"]
    window.model.series.setCurrentIndex(0)
    window.model.remove.click()
    assert set(settle().table["series"]) == {"<b>mine</b>"}


def test_only_what_fits_is_offered_and_a_wrapper_takes_the_learner_in(window, settle):
    settle(study("polynomial", "curve"))
    assert window.model.kind.findText("Histogram") == -1
    assert "loss" not in window.model.options.editors
    window.model.kind.setCurrentText("Cross-validated…")
    assert "chosen_degree" in settle().table
    assert any("choices" in page.charts for page in window.explore.maps.pages)
    window.dataset.kind.setCurrentText("Density")
    assert settle().study.options.loss == "log"


def test_smoothing_can_be_made_to_follow_the_size(window, settle):
    settle(study(sweep=("size", [25, 400])))
    window.model.follower.setCurrentText("Neighbours k")
    assert settle().table["k"].tolist() == [2, 10]


def test_a_broken_plugin_is_named_and_the_window_works(monkeypatch, new_window, qtbot):
    monkeypatch.setattr("bvdesk.learners.LEARNERS._problems", ['The plug-in "<b>odd" is left out.'])
    window = new_window()
    window.session.load(find_study(study()))
    qtbot.waitUntil(lambda: window.session.is_idle, timeout=120_000)
    assert window.session.result.complete
    assert window.broken_plugins.isVisible()
    assert window.broken_plugins.text == 'The plug-in "<b>odd" is left out.'


def test_an_error_in_a_worker_is_shown(window, settle, monkeypatch):
    monkeypatch.setattr(NearestNeighbours, "fit_sweep", lambda *_: {}["broken"])
    assert settle(SWEEP) is None
    assert "KeyError" in window.messages.text


def test_the_stop_button_keeps_what_has_arrived(qtbot, window):
    window.session.load(find_study(study(replicates=100_000)))
    qtbot.waitUntil(lambda: window.session.result is not None, timeout=60_000)
    qtbot.mouseClick(window.stop_button, Qt.MouseButton.LeftButton)
    assert window.status.state.text().startswith("Stopped after")


def test_a_new_name_is_in_the_legend_without_a_run(window, settle, enter):
    settle(study(series=[{}, {"learner": {"kind": "parzen"}}]))
    enter("Series name", "Mine")
    assert ("Mine" in dict(window.explore.maps.views["curves"].chart.legend), window.session.is_running) == (
        True,
        False,
    )


def test_the_gallery_and_the_menu_load_experiments_and_lessons(window, settle):
    window.gallery.lesson_chosen.emit(lessons()["lesson-1"])
    assert window.workspace.origin.is_lesson
    window.gallery.chosen.emit(find_study(SWEEP))
    assert settle().study == find_study(SWEEP)
    menu = next(menu for menu in window.findChildren(QMenu) if menu.title() == "E&xperiments")
    for _ in range(2):
        menu.aboutToShow.emit()
    assert [action.text() for action in menu.actions()].count("Lessons") == 1


def test_too_many_choices_do_not_cost_the_other_words(window):
    window.scenes.edit_script.trigger()
    window.scene_dialog.choices.setPlainText("a\nb\nc\nd\ne\n*f")
    window.scene_dialog.text.setPlainText("Some text")
    script = window.workspace.scene.script
    assert (script.text, len(script.choices), "first 5" in window.scene_dialog.mistake.text()) == ("Some text", 5, True)


def test_an_unexpected_exception_is_shown_and_logged(tmp_path):
    script = """
from PySide6.QtCore import QTimer
from bvdesk.gui.app import application, open_window
app, window = application(), open_window()
QTimer.singleShot(0, lambda: 1 / 0)
watch = QTimer(interval=10)
watch.timeout.connect(lambda: window.messages.text and app.exit())
watch.start()
app.exec()  # as in the app: before PySide 6.12, processEvents passes a slot's exception to its caller
print(window.isVisible(), window.messages.text)
window.close()
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120, check=True)
    assert ended.stdout.startswith("True Unexpected error. ZeroDivisionError")
    assert "Traceback" in (tmp_path / "user-data" / "bvdesk.log").read_text("utf-8")

"""The window leads with how good the model is, and one click acts on the advice."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

import bvdesk
from bvdesk.diagnosis.results import best_diagnosis, trials_of, verdict_text
from bvdesk.document import Scene, edits
from bvdesk.engine.study.presets import find_study
from tests.controllers.harness import pretend_long_run
from tests.making import flats, study, table_study

SAVED = Path(__file__).parents[2] / "document" / "storage" / "saved"


def test_the_split_comes_first_and_a_click_tries_the_advised_remedy(window, settle, person, tmp_path):
    arrived = []
    window.session.produced.connect(lambda result: arrived.append((result.complete, trials_of(result) is not None)))
    result = settle(
        table_study(flats(tmp_path / "t.csv", rows=200))
        | {"learner": {"kind": "tree"}, "replicates": 5, "remedy_seconds": 3600}
    )
    advice, winner = window.explore.advice, best_diagnosis(result).remedies[0]
    assert arrived[-2:] == [(True, False), (True, True)]
    assert verdict_text(result).startswith(advice.headline.text())
    assert f"Try {winner.name}" in advice.outlook.text()
    pretend_long_run(window.session)
    person.chooses = QMessageBox.StandardButton.Cancel
    advice.try_best.click()
    window.workspace.edit("skip the next remedies", edits.set_option, "remedy_seconds", 0)
    errors = settle().table["all_data_error"]
    assert 1 - errors[1] / errors[0] == pytest.approx(winner.gain)

    window.tabs.setCurrentWidget(window.table)
    for title, column in (
        ("Leaderboard", "behind"),
        ("By segment of an input", "segment"),
        ("The rows predicted worst", "row"),
    ):
        window.table.which.setCurrentText(title)
        assert column in window.table.table.cells.names


def test_the_metric_and_its_positive_class_are_chosen_in_the_panel_and_undone(window, settle, tmp_path):
    (tmp_path / "t.csv").write_text("x,y\n" + "".join(f"{n * 37 % 101},{'ab'[n % 4 == 0]}\n" for n in range(60)))
    table = {"kind": "table", "file": tmp_path / "t.csv", "target": "y", "advice": False}
    settings = study(dataset=table, sweep=("k", [1, 9]), replicates=5)
    settle(settings)
    form = window.dataset.judging
    assert not form.positive.isVisible()
    form.scorer.setCurrentText("Recall")
    assert form.positive.isVisible() and form.positive.currentText() == "Automatic (b)"
    form.positive.setCurrentText("a")
    in_python = bvdesk.run(settings | {"dataset": table | {"scoring": "recall", "positive": "a"}}, workers=1)
    assert settle().table["recall"].tolist() == in_python.table["recall"].tolist()
    assert "score" in window.explore.maps.views

    advice = window.explore.advice
    window.explore.controls.choose_step(0)
    advice.show_best.click()
    assert (window.explore.focus.value, advice.show_best.isVisible()) == (9, False)
    while form.scorer.currentData() and window.undoing.undo.isEnabled():
        window.undoing.undo.trigger()
    assert form.scorer.currentText() == "Brier score"
    assert "recall" not in settle().table and not form.positive.isVisible()


def test_another_model_s_advice_is_in_the_window_s_words_and_fades_with_its_charts(window, settle, tmp_path):
    tree = {"learner": {"kind": "tree"}, "sweep": {"parameter": "max_depth", "values": [1, 30, 31]}}
    settle(table_study(flats(tmp_path / "t.csv", rows=200)) | tree | {"replicates": 5, "remedy_seconds": 0})
    advice = window.explore.advice
    window.explore.controls.choose_step(0)
    assert "Try Tree (CART) at depth = 3" in advice.outlook.text()
    assert "max_depth" not in str(window.explore.focus.verdict(in_words=True))
    window.explore.controls.choose_step(2)  # as good as the best
    assert advice.outlook.text().startswith("Remedies were tried on the best model, Tree (CART) at depth = 30.")
    assert "one remedy" not in advice.outlook.text()

    assert advice.headline.isEnabled() and advice.causes.isEnabled()
    window.session.run_on_change = False
    window.workspace.edit("change Seed", edits.set_option, "seed", 1)
    assert not (advice.headline.isEnabled() or advice.causes.isEnabled())


def test_a_click_switches_to_the_split_that_changes_the_error(window, settle, tmp_path):
    random = np.random.default_rng(0)
    farms = random.normal(size=(20, 2))
    rows = [(farm, *(farms[farm] + random.normal(0, 0.02, 2))) for farm in random.permutation(120) % 20]
    (tmp_path / "t.csv").write_text("farm,x,y\n" + "".join(f"F{farm},{x},{y}\n" for farm, x, y in rows))
    table = {"kind": "table", "file": tmp_path / "t.csv", "target": "y", "group": "farm"}
    by_farm = best_diagnosis(settle(study({"kind": "knn", "k": 1}, table, replicates=5, remedy_seconds=0)))
    advice = window.explore.advice
    assert "farm" in advice.quality.text() and not advice.quality.isVisible()
    advice.details.click()
    assert advice.quality.isVisible() and advice.causes.isVisible()
    assert [button.text() for button in advice.other_splits if button.isVisible()] == ["Split at random"]
    advice.other_splits[0].click()
    at_random = best_diagnosis(settle())
    assert at_random.split == "random" and at_random.error < by_farm.error / 2
    window.undoing.undo.trigger()
    assert best_diagnosis(window.session.result) == by_farm


def test_rows_for_an_error_and_a_script_are_beside_the_remedies(qtbot, window, settle, person, tmp_path):
    found = best_diagnosis(settle(table_study(flats(tmp_path / "t.csv", rows=120)) | {"learner": {"kind": "tree"}}))
    advice = window.explore.advice
    advice.rows_needed.click()
    dialog = advice.rows_dialog
    typical_miss = found.forecast(300).error ** 0.5
    for typed, answer in (("much", "Give a number"), (f"{typical_miss:.6f}", "About 300 rows"), ("9", "already")):
        dialog.wanted.selectAll()
        qtbot.keyClicks(dialog.wanted, typed)
        qtbot.keyClick(dialog.wanted, Qt.Key.Key_Return)
        assert answer in dialog.answer.text() and dialog.isVisible()
    dialog.close()

    advice.script.click()
    person.types = tmp_path / "model.py"
    exporting = window.exports.dialog
    exporting.model.setCurrentIndex(0)
    exporting.save.click()
    settle()
    script = runpy.run_path(str(tmp_path / "model.py"))
    assert "DecisionTreeRegressor" in repr(script["make_model"]())


def test_a_version_1_diagnosis_offers_to_run_again_in_place_of_its_advice(window, settle):
    window.opener.open(SAVED / "version-1-table.bvd")
    assert "Run it again" in verdict_text(settle())
    assert window.explore.advice.run_again.isVisible()
    assert not window.explore.advice.remedies.isVisible()


def test_the_default_loss_follows_the_learner(tmp_path):
    (tmp_path / "t.csv").write_text("x,y\n" + "".join(f"{n * 37 % 101},{'ab'[n % 2]}\n" for n in range(40)))
    scene = Scene.of(find_study(study(dataset={"kind": "table", "file": tmp_path / "t.csv", "target": "y"})))
    for kind, loss in (("svm", "zero-one"), ("logistic", "brier")):
        scene = edits.choose_learner(scene, kind)
        assert scene.study.options.loss == loss

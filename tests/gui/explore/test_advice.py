"""The window leads with the finding, and one click tries a remedy."""

from pathlib import Path

import pytest
from PySide6.QtWidgets import QMessageBox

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
    assert verdict_text(result).startswith(advice.finding.text() + " Trained on all 200 rows")
    assert f"Try {winner.name}" in advice.outlook.text()
    pretend_long_run(window.session)
    person.chooses = QMessageBox.StandardButton.Cancel
    advice.try_best.click()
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

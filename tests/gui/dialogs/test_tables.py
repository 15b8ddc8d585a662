import multiprocessing
from dataclasses import replace

import numpy as np
import pandas as pd
from PySide6.QtCore import Qt
from sklearn.linear_model import Ridge

import bvdesk
from bvdesk.diagnosis.results import verdict_of
from bvdesk.engine.execution.machine import usable_cores
from tests.controllers.harness import SHARED_POOL

RANDOM = np.random.default_rng(0)
DATA = pd.DataFrame({"<b>x</b>": RANDOM.random(60), "kind": RANDOM.choice(["a", "b"], 60), "y": RANDOM.random(60)})


def test_from_a_file_to_a_verdict(window, settle, tmp_path):
    DATA.to_csv(tmp_path / "t.csv", sep=";", decimal=",", index=False)
    SHARED_POOL.close()  # or no worker would have to be started
    others = set(multiprocessing.active_children())
    window.opener.open(tmp_path / "t.csv")
    settle()
    dialog = window.table_dialog
    assert dialog.table.cells.names[1:] == ["<b>x</b>\nnumber", "kind\ncategory", "y\nTARGET: number"]
    dialog.choices["decimal"].setCurrentText("Point: 1.5")
    settle()
    assert (dialog.diagnose_button.isEnabled(), "is not a number" in dialog.messages.text) == (False, True)
    dialog.choices["decimal"].setCurrentText("Automatic")
    dialog.choices["target"].setCurrentText("kind")
    settle()
    started_ahead = set(multiprocessing.active_children()) - others
    dialog.diagnose_button.click()
    result = settle()
    assert started_ahead and started_ahead <= set(multiprocessing.active_children())
    assert len(set(multiprocessing.active_children()) - others) <= max(usable_cores(), len(started_ahead))
    without_remedies = replace(result.study, options=result.study.options.changed("remedy_seconds", 0))
    assert result.table["total"].tolist() == bvdesk.run(without_remedies, workers=1).table["total"].tolist()
    assert window.explore.advice.headline.text() == verdict_of(result, *result.best_step, in_words=True).headline


def test_a_diagnosis_from_python_opens_and_takes_another_model(window, settle, tmp_path):
    diagnosis = bvdesk.diagnose(Ridge(), DATA.iloc[:, :1], DATA.y, {"alpha": [1, 10]}, replicates=2, remedy_seconds=0)
    diagnosis.save(tmp_path / "r.bvd")
    window.opener.open(tmp_path / "r.bvd")
    assert settle().study.labels == ("Ridge",)
    window.model.kind.setCurrentText("Nearest neighbours")
    assert "k" in settle().table


def test_the_preview_shows_each_decision_and_takes_the_remedy_that_it_names(qtbot, window, settle, tmp_path):
    content = DATA.assign(y=[-999, -999, *DATA.y[2:]]).to_csv(index=False) + "1,a,2,3\n"
    (tmp_path / "t.data").write_text(content, "utf-8", newline="")
    window.opener.open(tmp_path / "t.data")
    settle()
    dialog = window.table_dialog
    assert dialog.messages.text.endswith("To leave out uneven rows, add 62 to Leave out rows.")

    def enter(name, text):
        dialog.text_boxes[name].setFocus()
        qtbot.keyClicks(dialog.text_boxes[name], text)
        qtbot.keyClick(dialog.text_boxes[name], Qt.Key.Key_Return)
        settle()

    enter("skip_rows", "62")
    assert dialog.notes.toPlainText().startswith("58 rows.\nLeft out as chosen: row 62.")
    assert dialog.table.cells.texts[0][-1] == "(missing: -999.0)"
    enter("missing", "NA")
    assert (dialog.isVisible(), dialog.table.cells.texts[0][-1]) == (True, "-999")
    dialog.diagnose_button.click()
    assert len(window.workspace.scene.series.dataset.frame) == 60
    assert window.dataset.decisions.isVisible()
    assert "Left out as chosen: row 62." in window.dataset.decisions.text()

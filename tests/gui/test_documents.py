import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QMessageBox

from bvdesk import reproduction
from bvdesk.api.exporting import Size, figure_of
from bvdesk.gui.dialogs.reproducing import Reproducing
from tests.making import study

SWEEP = study(sweep=("k", [1, 3, 10, 100]))


def test_a_saved_result_reopens_where_it_was_left(window, settle, tmp_path):
    totals = settle(SWEEP).table["total"]
    window.explore.slider.setValue(3)
    assert window.documents.save_to(tmp_path / "r.bvd")
    settle(study("parzen", "digits"))
    window.documents.recent_menu.aboutToShow.emit()
    window.documents.recent_menu.actions()[0].trigger()
    assert settle().table["total"].tolist() == totals.tolist()
    assert (window.explore.setting.text(), window.dataset.kind.currentText(), window.session.stale) == (
        "k = 100",
        "Sinusoid",
        False,
    )


def test_failing_to_open_or_save_keeps_the_result(window, settle, tmp_path):
    result = settle(SWEEP)
    (tmp_path / "r.bvd").write_text("nonsense")
    window.documents.open(tmp_path / "r.bvd")
    assert settle() is result
    assert "not a bvdesk result" in window.messages.text
    assert not window.documents.save_to(tmp_path / "no" / "r.bvd")
    assert "Cannot write" in window.messages.text


def test_a_long_run_is_not_discarded_unasked(window, settle, monkeypatch):
    result, window.session.seconds = settle(SWEEP), 100
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.Cancel)
    window.model.kind.setCurrentText("Parzen windows")
    assert settle() is result
    assert not window.close()
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.Discard)
    window.session.run()
    assert settle() is not result


def test_a_pinned_result_stays_beside_the_next(window, settle):
    totals = settle(SWEEP).table["total"]
    window.explore.pinning.click()
    settle(SWEEP | {"dataset": {"kind": "sinusoid", "size": 200}})
    chart = window.explore.curves.chart
    assert "pinned: size = 100" in dict(chart.legend)
    assert any(np.array_equal(getattr(layer, "y", None), totals) for layer in chart.layers)


def test_markers_on_a_log_axis_sit_where_the_export_puts_them(window, settle):
    variances = settle(SWEEP).table["variance"]
    window.explore.change(terms=("variance",), step=0)
    view, axes = window.explore.curves, figure_of(window.exports.pages()["curves"], Size()).axes[0]
    picture, box = view.grab().toImage(), view.box.geometry()
    assert view.chart.x.log
    for k, variance in zip((3, 10, 100), variances[1:], strict=True):
        across, up = (axes.transData + axes.transAxes.inverted()).transform((k, variance))
        colour = picture.pixelColor(int(box.left() + across * box.width()), int(box.bottom() - up * box.height()))
        assert colour.getRgb() == pytest.approx(window.theme.colour("red").getRgb(), abs=40)


def test_a_copied_figure_is_on_white_in_the_dark_theme(window, settle):
    window.theme.choose("dark")
    settle(SWEEP)
    window.exports.ask_for_figure("variance")
    window.exports.dialog.dpi.setValue(100)
    window.exports.dialog.copy.click()
    settle()
    image = QGuiApplication.clipboard().image()
    assert (image.width(), image.pixelColor(0, 0).name()) == (500, "#ffffff")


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
    assert "Traceback" in (tmp_path / "user-data" / "bvdesk.log").read_text()


def test_reproducing_shows_the_scorecard(window, settle, tmp_path, monkeypatch):
    monkeypatch.setattr(reproduction, "CLAIMS", reproduction.CLAIMS[:1])
    monkeypatch.setattr(reproduction, "RESOURCES", tmp_path)
    (tmp_path / "figures.toml").write_text('figure-05 = [[{ plot = "fit" }]]')
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    window.ask_to_reproduce()
    settle()
    assert "The best k is 2 or 3" in window.findChild(Reproducing).scorecard.toPlainText()
    assert (tmp_path / "figure-05.pdf").exists()

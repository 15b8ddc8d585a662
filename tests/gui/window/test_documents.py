import subprocess
import sys

from PySide6.QtWidgets import QMessageBox

from bvdesk.engine.study.presets import find_study
from tests.making import study

SWEEP = study(sweep=("k", [1, 3, 10, 100]))


def test_a_saved_result_reopens_where_it_was_left(window, settle, tmp_path):
    totals = settle(SWEEP).table["total"]
    window.explore.controls.slider.setValue(3)
    assert window.documents.save_to(tmp_path / "r.bvd")
    settle(study("parzen", "digits"))
    window.recent_menu.aboutToShow.emit()
    window.recent_menu.actions()[0].trigger()
    assert settle().table["total"].tolist() == totals.tolist()
    assert (window.explore.controls.setting.text(), window.dataset.kind.currentText(), window.session.stale) == (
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
    window.session.load(find_study(study()))
    assert settle() is result
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.Discard)
    window.session.run()
    assert settle() is not result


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

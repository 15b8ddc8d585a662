from PySide6.QtWidgets import QFileDialog

from bvdesk import reproduction
from bvdesk.gui.dialogs.reproduction import ReproductionDialog


def test_reproducing_shows_the_scorecard(window, settle, tmp_path, monkeypatch):
    monkeypatch.setattr(reproduction, "CLAIMS", reproduction.CLAIMS[:1])
    monkeypatch.setattr(reproduction, "RESOURCES", tmp_path)
    (tmp_path / "figures.toml").write_text('figure-05 = [[{ plot = "fit" }]]')
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    window.ask_to_reproduce()
    settle()
    assert "The best k is 2 or 3" in window.findChild(ReproductionDialog).scorecard.toPlainText()
    assert (tmp_path / "figure-05.pdf").exists()

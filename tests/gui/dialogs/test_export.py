from dataclasses import replace

import pytest
from PySide6.QtGui import QGuiApplication

from bvdesk.export.figures import Size
from tests.making import study

SWEEP = study(sweep=("k", [1, 3, 9]))


def test_a_copied_figure_is_on_white_in_the_dark_theme(window, settle):
    window.theme.choose("dark")
    settle(SWEEP)
    window.exports.ask_for_figure("variance")
    window.exports.dialog.dpi.setValue(100)
    window.exports.dialog.copy.click()
    settle()
    image = QGuiApplication.clipboard().image()
    assert (image.width(), image.pixelColor(0, 0).name()) == (500, "#ffffff")


@pytest.mark.filterwarnings("ignore::bvdesk.core.errors.MissingGlyphsWarning")
def test_the_window_names_characters_that_no_font_has(window, settle, tmp_path):
    settle(study(dataset="curve", series=[{"label": "a \U0010fff0"}]))
    window.exports.ask_for_figure()
    window.exports.write(replace(window.exports.dialog.request, size=Size(dpi=50)), tmp_path / "f.png")
    settle()
    assert "U+10FFF0" in window.messages.text
    assert "U+10FFF0" in window.exports.dialog.font_warning.text()
    assert (tmp_path / "f.png").exists()

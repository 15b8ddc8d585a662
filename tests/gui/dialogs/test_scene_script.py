import pytest
from PySide6.QtCore import Qt

MIN_CONTRAST = 60  # of lightness, out of 255


@pytest.mark.parametrize("mode", ["light", "dark"])
def test_an_unchecked_box_can_be_seen(window, mode):
    window.theme.choose(mode)
    window.scene_dialog.show()
    controls = window.scene_dialog.controls
    item = controls.item(2)
    item.setCheckState(Qt.CheckState.Unchecked)
    row = controls.viewport().grab(controls.visualItemRect(item)).toImage()
    lightness = [row.pixelColor(x, row.height() // 2).lightness() for x in range(row.height())]
    assert max(lightness) - min(lightness) > MIN_CONTRAST

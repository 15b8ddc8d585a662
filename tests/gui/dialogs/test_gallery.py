from PySide6.QtCore import Qt

import bvdesk
from bvdesk.core.assets import RESOURCES
from bvdesk.document.lessons import lessons
from bvdesk.gui.dialogs.gallery_entries import list_entries


def test_every_lesson_and_preset_has_a_thumbnail_and_one_sentence():
    assert sorted(entry.name for entry in list_entries()) == sorted([*lessons(), *bvdesk.presets()])
    for entry in list_entries():
        assert (RESOURCES / "thumbnails" / f"{entry.name}.png").exists()
        assert entry.summary.endswith((".", "?")) and ". " not in entry.summary


def test_searching_and_choosing_from_the_keyboard(window, qtbot):
    chosen, dialog = [], window.gallery
    dialog.chosen.disconnect()
    dialog.chosen.connect(chosen.append)
    for typed, keys in (("FIGURE 13", []), ("figure 1", [Qt.Key.Key_Down]), ("no such thing", [])):
        window.show_gallery()
        qtbot.keyClicks(dialog.search, typed)
        for key in (*keys, Qt.Key.Key_Return):
            qtbot.keyClick(dialog.search, key)
    assert [study.options.title.split(":")[0] for study in chosen] == ["Figure 13", "Figure 11"]
    assert dialog.isVisible() and dialog.no_match.isVisible() and '"no such thing"' in dialog.no_match.text()

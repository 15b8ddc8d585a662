import os
import shutil
import subprocess
import sys

import pytest
from PySide6.QtCore import QPoint, Qt

from bvdesk.api.exporting import Size
from bvdesk.gui.main_window import MainWindow
from bvdesk.study.presets import gallery, preset
from tests.making import drawn, study

LEFT = Qt.MouseButton.LeftButton
FIRST_LAUNCH = """
import time
from PySide6.QtTest import QTest
from bvdesk.gui.app import application
from bvdesk.gui.main_window import MainWindow

app, window = application(), MainWindow()
window.show()
QTest.qWaitForWindowExposed(window)
screen, deadline = window.screen().availableGeometry(), time.monotonic() + 20
while time.monotonic() < deadline:
    QTest.qWait(100)
    if framed := window.frameGeometry() != window.geometry() and screen.contains(window.frameGeometry()):
        break
print(framed, window.frameGeometry().size().toTuple())
window.close()
"""


@pytest.mark.skipif(not (shutil.which("Xvfb") and shutil.which("openbox")), reason="needs Xvfb and openbox")
def test_the_whole_frame_fits_a_small_screen(tmp_path, qtbot):
    xvfb = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24"]
    with subprocess.Popen(xvfb, stdout=subprocess.PIPE, text=True) as server:
        try:
            environment = os.environ | {"DISPLAY": ":" + server.stdout.readline().strip(), "QT_QPA_PLATFORM": "xcb"}
            with subprocess.Popen(["openbox", "--startup", f"touch '{tmp_path}/ready'"], env=environment) as manager:
                try:
                    qtbot.waitUntil((tmp_path / "ready").exists, timeout=60_000)
                    said = subprocess.check_output([sys.executable, "-c", FIRST_LAUNCH], env=environment, text=True)
                finally:
                    manager.terminate()
        finally:
            server.terminate()
    assert said.strip() == "True (1280, 720)"


def test_a_squeezed_layout_recovers_as_the_user_left_it(window, settle, qtbot):
    def layout(of, width=1280, height=720):
        of.resize(width, height)
        qtbot.wait(30)
        return [of.docks[0].width(), of.docks[0].height(), *of.explore.splitter.sizes(), *of.explore.upper.sizes()]

    settle(study(dataset="curve"))
    usual = layout(window)
    edge = QPoint(window.docks[0].geometry().right() + 2, 200)
    qtbot.mousePress(window, LEFT, pos=edge)
    qtbot.mouseMove(window, edge - QPoint(20, 0))
    qtbot.wait(30)
    qtbot.mouseRelease(window, LEFT, pos=edge - QPoint(20, 0))
    chosen = layout(window)
    assert chosen[0] == usual[0] - 20
    assert layout(window, 300, 200)[0] < chosen[0]
    window.preferences.remember(window)
    assert layout(window) == pytest.approx(chosen, abs=3)
    reopened = MainWindow()
    qtbot.addWidget(reopened)
    reopened.show()
    qtbot.wait(30)
    assert layout(reopened)[:2] == pytest.approx(chosen[:2], abs=3)


def test_the_gallery_runs_each_next_experiment_from_the_keyboard(window, qtbot):
    chosen, dialog = [], window.gallery
    dialog.chosen.disconnect()
    dialog.chosen.connect(chosen.append)
    names = [name for section in gallery().values() for name in section]
    window.show_gallery()
    dialog.run.setFocus()
    qtbot.mouseClick(dialog.run, LEFT)
    for key in [Qt.Key.Key_Down] * (len(names) - 1) + [Qt.Key.Key_Up] * len(names):
        window.show_gallery()
        qtbot.keyClick(dialog.focusWidget(), key)
        qtbot.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)
    expected = [*names, *names[-2::-1], names[0]]
    assert [each.options.title for each in chosen] == [preset(name).options.title for name in expected]


def test_a_presets_view_holds_beside_a_pin(window, settle):
    settle(study("polynomial", "curve", sweep=("degree", [0, 1, 2])))
    window.explore.pin()
    settle(preset("double-descent").mapping() | {"replicates": 3})
    chart = window.explore.curves.chart
    assert any(name.startswith("pinned") for name, _ in chart.legend)
    assert (chart.x.log, chart.y.log) == (True, True)


def test_an_export_holds_the_finished_match_of_the_latest_input(window, qtbot):
    draw = window.draw
    window.tabs.setCurrentWidget(draw)
    points = [QPoint(*point) for point in (2 * drawn(6).strokes[0] + 20).astype(int).tolist()]
    qtbot.mousePress(draw.pad, LEFT, pos=points[0])
    for point in points:
        qtbot.mouseMove(draw.pad, point)
    qtbot.mouseRelease(draw.pad, LEFT, pos=points[-1])
    qtbot.waitUntil(lambda: draw.reading is not None, timeout=120_000)
    upright = window.exports.pages()["drawing"].sheets[0].charts["only"].layers
    draw.sliders["Slant"].setValue(4)
    match = window.exports.pages()["match"].sheets[0].charts
    assert match["morph"].title == "Bent 100% of the way"
    assert match["drawing"].layers != upright
    draw.results.share.setValue(40)
    assert window.exports.pages()["morph"].title == "Bent 40% of the way"


@pytest.mark.filterwarnings("ignore::bvdesk.core.errors.MissingGlyphsWarning")
def test_the_window_names_characters_that_no_font_has(window, settle, tmp_path):
    settle(study(dataset="curve", series=[{"label": "a \U0010fff0"}]))
    window.exports.ask_for_figure()
    window.exports.save_figure(window.exports.dialog.page, Size(dpi=50), tmp_path / "f.png")
    settle()
    assert "U+10FFF0" in window.messages.text
    assert "U+10FFF0" in window.exports.dialog.fonts.text()
    assert (tmp_path / "f.png").exists()

import os
import shutil
import subprocess
import sys

import pytest
from PySide6.QtCore import QCoreApplication, QPoint, Qt

from bvdesk.gui.window.main_window import MainWindow
from tests.making import study

LEFT = Qt.MouseButton.LeftButton
FIRST_LAUNCH = """
import time
from PySide6.QtTest import QTest
from bvdesk.gui.app import application
from bvdesk.gui.window.main_window import MainWindow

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


def turn_event_loop():
    """A resize posts a layout, which starts a timer of no delay, which posts another."""
    for _ in range(10):
        QCoreApplication.processEvents()


def test_a_squeezed_layout_recovers_as_the_user_left_it(window, settle, qtbot):
    def layout(of, width=1280, height=720):
        of.resize(width, height)
        turn_event_loop()
        return [of.settings_dock.width(), of.settings_dock.height()]

    settle(study(dataset="curve"))
    usual = layout(window)
    edge = QPoint(window.settings_dock.geometry().right() + 2, 200)
    qtbot.mousePress(window, LEFT, pos=edge)
    qtbot.mouseMove(window, edge - QPoint(20, 0))
    turn_event_loop()
    qtbot.mouseRelease(window, LEFT, pos=edge - QPoint(20, 0))
    chosen = layout(window)
    assert chosen[0] == usual[0] - 20
    assert layout(window, 300, 200)[0] < chosen[0]
    window.remember_layout()
    assert layout(window) == pytest.approx(chosen, abs=3)
    reopened = MainWindow()
    qtbot.addWidget(reopened)
    reopened.show()
    turn_event_loop()
    qtbot.waitUntil(lambda: layout(reopened)[:2] == pytest.approx(chosen[:2], abs=3), timeout=60_000)

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication

from bvdesk.data.digits import taught
from tests.making import drawn

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def answer(qtbot, window):
    """Write a digit if one is given, and wait for the reading."""
    window.tabs.setCurrentWidget(window.draw)

    def wait(digit=None):
        for stroke in drawn(digit).strokes if digit is not None else ():
            points = [QPoint(*point) for point in (2 * stroke + 20).astype(int).tolist()]
            qtbot.mousePress(window.draw.pad, LEFT, pos=points[0])
            for point in points:
                qtbot.mouseMove(window.draw.pad, point)
            qtbot.mouseRelease(window.draw.pad, LEFT, pos=points[-1])
        qtbot.waitUntil(
            lambda: window.draw.reading is not None and not window.session.jobs.busy_with("picture"), timeout=120_000
        )
        window.grab()
        return window.draw.reading.digit

    return wait


def test_drawing_clearing_and_undoing(window, answer):
    assert answer(4) == 4
    assert window.draw.results.elastic.digit.text() == "4"
    window.draw.clear.click()
    assert answer() is None
    window.draw.undo.click()
    assert answer() == 4


def test_teaching_and_removing(window, answer):
    answer(9)
    window.draw.label.setCurrentIndex(4)
    window.draw.teach.click()
    assert answer() == 4
    window.draw.taught.click()
    window.draw.lessons.list.selectAll()
    window.draw.lessons.remove.click()
    assert (answer(), taught.lessons()) == (9, ())


def test_pasting_and_dropping_a_picture(window, answer, tmp_path):
    answer(7)
    picture = window.draw.pad.grab().toImage().copy(5, 5, 250, 250)
    picture.save(str(tmp_path / "seven.png"))
    QGuiApplication.clipboard().setImage(picture)
    window.draw.paste()
    assert (answer(), window.draw.pad.strokes) == (7, ())
    window.draw.clear.click()
    offered = QMimeData()
    offered.setUrls([QUrl.fromLocalFile(tmp_path / "seven.png")])
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, offered, LEFT, Qt.KeyboardModifier.NoModifier))
    assert answer() == 7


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

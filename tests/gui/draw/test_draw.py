import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication

from bvdesk.document.storage.saved import load_document
from bvdesk.recognition import taught
from tests.making import command, drawn, study

LEFT = Qt.MouseButton.LeftButton


def write(qtbot, surface, strokes, lift=True):
    for stroke in strokes:
        points = [QPoint(*point) for point in stroke.astype(int).tolist()]
        qtbot.mousePress(surface, LEFT, pos=points[0])
        for point in points:
            qtbot.mouseMove(surface, point)
        if lift:
            qtbot.mouseRelease(surface, LEFT, pos=points[-1])


@pytest.fixture
def answer(qtbot, window):
    """Write the digits, wait for the reading, and give what the window says that elastic matching reads."""
    window.tabs.setCurrentWidget(window.draw)

    def wait(*digits, lift=True):
        for index, digit in enumerate(digits):
            strokes = [1.5 * stroke + [20 + 170 * index, 20] for stroke in drawn(digit).strokes]
            write(qtbot, window.draw.surface, strokes, lift)
        qtbot.waitUntil(lambda: not window.draw.model.is_busy, timeout=120_000)
        window.grab()
        return window.draw.results.elastic.text()

    return wait


def test_drawing_clearing_and_undoing(window, answer):
    assert answer(4) == "4" and not window.isWindowModified() and not window.dataset.isVisible()
    window.draw.clear.click()
    assert answer() == ""
    window.draw.undo.click()
    assert answer() == "4"


def test_the_answer_comes_before_the_pen_lifts(window, answer):
    answer()
    assert (answer(6, lift=False), window.draw.model.pad.strokes) == ("6", ())


def test_a_click_on_one_of_several_digits_shows_its_match(window, answer, qtbot):
    def matched():
        return window.draw.results.charts.views["grid"].chart.title[-1]

    assert (answer(2, 6), matched()) == ("26", "6")
    qtbot.mouseClick(window.draw.surface, LEFT, pos=window.draw.surface.boxes()[0].center().toPoint())
    assert (answer(), matched()) == ("26", "2")


@pytest.mark.parametrize("index", [2, 10])
def test_the_digits_that_a_distance_is_said_to_misread_are_misread(window, answer, index):
    draw = window.draw
    draw.results.references.setValue(index)
    for distance, said in (("hamming", draw.results.hamming), ("elastic", draw.results.elastic)) * 2:
        draw.misread_buttons[distance].click()
        answer()
        assert said.text() not in ("", "?", str(draw.model.reading.label))


def test_teaching_and_removing(window, answer):
    answer(9)
    window.draw.label_choice.setCurrentIndex(4)
    window.draw.teach.click()
    assert answer() == "4"
    window.draw.list_taught.click()
    window.draw.taught_dialog.list.selectAll()
    window.draw.taught_dialog.remove.click()
    assert (answer(), taught.read_taught_digits()) == ("9", ())


def test_pasting_and_dropping_a_picture(window, answer, tmp_path):
    answer(7)
    picture = window.draw.surface.grab().toImage().copy(5, 5, 250, 250)
    picture.save(str(tmp_path / "seven.bmp"))
    QGuiApplication.clipboard().setImage(picture)
    window.draw.paste()
    assert (answer(), window.draw.model.pad.strokes) == ("7", ())
    window.draw.clear.click()
    offered = QMimeData()
    offered.setUrls([QUrl.fromLocalFile(tmp_path / "seven.bmp")])
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, offered, LEFT, Qt.KeyboardModifier.NoModifier))
    assert answer() == "7"


def test_an_export_holds_the_finished_match_of_the_latest_input(window, answer):
    def grid():
        return window.exports.pages()["grid"].sheets[0].charts["only"]

    answer(6)
    upright = grid()
    window.draw.sliders["slant"].setValue(4)
    assert "100% bent" in grid().title and grid().layers != upright.layers
    window.draw.results.bent.setValue(40)
    assert "40% bent" in grid().title


def test_the_pad_is_saved_only_once_it_is_a_scene_which_then_exports(window, answer, settle, tmp_path):
    settle(study())
    window.tabs.setCurrentWidget(window.draw)
    answer(5)
    window.saver.save_to(path := tmp_path / "talk.bvd")
    settle()
    assert load_document(path).scene.pad is None
    window.draw.add_scene.click()
    assert not window.draw.add_scene.isEnabled()
    window.draw.results.references.setValue(3)
    window.saver.save()
    settle()
    assert load_document(path).scene.pad == window.draw.model.pad
    for number, tab in ((0, window.explore), (1, window.draw)):
        window.workspace.go_to(number)
        assert window.tabs.currentWidget() is tab
    assert (
        command("export", path, tmp_path / "a.gif", "--over", "bending", "--plot", "grid", "--dpi", "30").exit_code == 0
    )
    assert Image.open(tmp_path / "a.gif").n_frames > 10

"""Nothing in the laboratory is cut off, and its charts keep the height."""

import pytest
from PySide6.QtCore import QCoreApplication
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication

import bvdesk
from bvdesk.controllers.provenance import Origin
from bvdesk.document import Document, Scene, edits
from bvdesk.engine.study.presets import preset
from tests.gui.cut_text import find_cut_text
from tests.making import flats, study, table_study

LONG_NAME = "A forest of very deep trees, with a name that nobody should have given it"


def lay_out(window, size=None):
    if size:
        window.resize(*size)
    for _ in range(10):  # a text that wraps asks for another layout
        QCoreApplication.processEvents()


def show(window, scene):
    window.session.open(Document((scene,)), Origin())


@pytest.fixture
def larger_font(qapp):
    usual = QApplication.font()
    font = QFont(usual)
    font.setPointSizeF(usual.pointSizeF() * 4 / 3)
    QApplication.setFont(font)
    yield
    QApplication.setFont(usual)


@pytest.fixture(scope="module")
def finished_scenes(tmp_path_factory):
    """Scenes that have every control between them: a diagnosis, brushes, two sliders, and columns with long names."""
    table = table_study(flats(tmp_path_factory.mktemp("table") / "flats.csv", rows=60))
    table["dataset"] |= {"advice": False}
    trees = [{"label": LONG_NAME, "learner": {"kind": "tree"}}, {"learner": {"kind": "knn"}}]
    two_axes = {"parameter": "k", "values": [1, 3], "against": {"parameter": "size", "values": [20, 40]}}
    results = [
        bvdesk.run(settings, workers=1)
        for settings in (
            table | {"series": trees, "replicates": 2, "loss": "quantile", "quantile": 0.9},
            study(dataset="plane", replicates=2) | {"sweep": two_axes},
        )
    ]
    diagnosis, plane = (Scene.of(result.study, result) for result in results)
    plane = edits.pin(plane)
    return [diagnosis, edits.choose_layout(diagnosis, "side-by-side"), plane, edits.choose_layout(plane, "hands-on")]


def test_the_settings_of_every_preset_fit_without_scrolling(window):
    cut = {}
    places = set()  # of the first field, which must not move from one study to the next
    for name in bvdesk.presets():
        study = preset(name)
        for index in range(len(study.series)):
            show(window, edits.choose_series(Scene.of(study), index))
            lay_out(window, (1280, 720))
            cut[name, index] = find_cut_text(window)
            places.add(window.dataset.kind.y())
    assert len(places) == 1
    assert {where: texts for where, texts in cut.items() if texts} == {}


def test_a_result_s_controls_fit_and_leave_the_charts_the_height(window, finished_scenes):
    for scene in finished_scenes:
        show(window, scene)
        lay_out(window, (1280, 720))
        assert (window.size().toTuple(), find_cut_text(window)) == ((1280, 720), [])
        assert window.explore.maps.height() >= 480


def test_a_small_screen_at_200_percent_cuts_nothing_though_the_settings_scroll(window, finished_scenes):
    window.dataset.more.click()
    window.model.more.click()
    window.scene_dock.show()
    for scene in finished_scenes:
        show(window, scene)
        lay_out(window, (960, 540))
        assert (window.size().toTuple(), find_cut_text(window, may_scroll=True)) == ((960, 540), [])
    for tab in (window.draw, window.table, window.explore):
        window.tabs.setCurrentWidget(tab)
        lay_out(window)
        assert window.width() == 960


def test_a_larger_font_cuts_nothing(larger_font, window, finished_scenes):
    window.dataset.more.click()
    window.model.more.click()
    for scene in [*finished_scenes, Scene.of(preset("figure-02")), Scene.of(preset("figure-16"))]:
        show(window, scene)
        lay_out(window, (1280, 720))
        assert (window.size().toTuple(), find_cut_text(window, may_scroll=True)) == ((1280, 720), [])

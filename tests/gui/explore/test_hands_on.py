"""Typing, sketching, painting and dragging, with the mouse and keys."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import bvdesk
from bvdesk.document.storage.saved import load_document
from tests.document.comparing import contents
from tests.making import study

LEFT = Qt.MouseButton.LeftButton
SKETCH = {"kind": "curve", "knots": [[0, 0], [0.5, 1], [1, 0]], "size": 12, "noise": 0.1}


@pytest.fixture
def drag(window, qtbot):
    def drag_(name, *places, between=lambda: None):
        view = window.explore.maps.views[name]
        first, *others = (view.position_of(*place).toPoint() for place in places)
        QTest.mousePress(view.viewport(), LEFT, pos=first)
        for place in others:
            QTest.mouseMove(view.viewport(), place)
            between()
        QTest.mouseRelease(view.viewport(), LEFT, pos=[first, *others][-1])

    def as_one_gesture(*given, **named):
        with (gestures := window.workspace.gestures).continuing(gestures.new_id()):
            drag_(*given, **named)

    return as_one_gesture


def right_click(view, place):
    at = view.position_of(*place).toPoint()
    QApplication.sendEvent(view.viewport(), QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, QPoint()))


def dataset(window):
    return window.workspace.scene.series.dataset


def test_a_formula_redraws_as_it_is_typed_and_a_mistake_keeps_the_picture(window, settle, enter):
    first = settle(study("tree", SKETCH, ("max_depth", [1, 2, 4]), replicates=20))
    enter("Formula", "x > 0.5 + sni", finish=False)
    box, truth = window.dataset.formula, window.explore.maps.views["truth"].chart.layers[-1]
    assert np.array_equal(truth.y, truth.x > 0.5)
    assert box.line.marked == (10, 13) and "sni" in box.mistake.text() and not window.messages.text
    result = settle()
    assert result.complete and result.best(0) == 0
    np.testing.assert_array_equal(result.table["total"], bvdesk.run(window.session.checked_study()).table["total"])
    window.undoing.undo.trigger()
    assert (window.session.result, box.line.text(), box.mistake.text()) == (first, "", "")


def test_a_refused_formula_is_taken_once_the_span_suits_it(window, settle, enter):
    settle(study(dataset={"kind": "curve", "formula": "x"}))
    enter("Formula", "log(x)")
    assert "not finite at x = 0" in window.dataset.formula.mistake.text()
    enter("Range of x", "1, 2pi")
    assert (dataset(window).formula, dataset(window).extent) == ("log(x)", (1, 2 * np.pi))


def test_knots_are_dragged_added_and_removed(window, settle, drag):
    settle(study(dataset=SKETCH))
    drag("truth", (0.5, 1), (0.4, 0.8), (0.3, 0.5))
    drag("truth", (0.8, 0.9))
    np.testing.assert_allclose(dataset(window).knots, [[0, 0], [0.3, 0.5], [0.8, 0.9], [1, 0]], atol=0.02)
    right_click(window.explore.maps.views["truth"], dataset(window).knots[1])
    drag("truth", dataset(window).knots[0], (0.5, 0), (0.95, 0))
    np.testing.assert_allclose(dataset(window).knots, [[0.8, 0], [0.8, 0.9], [1, 0]], atol=0.02)
    for _ in range(4):
        window.undoing.undo.trigger()
    assert dataset(window).knots == ((0, 0), (0.5, 1), (1, 0))


def test_a_stroke_reshapes_only_what_it_passes_over(window, settle, drag):
    settle(study(dataset={"kind": "curve", "formula": "sin(2πx)"}))
    x = np.linspace(0.55, 1, 25)
    drag("truth", *zip(x, 0.5 * np.cos(20 * x), strict=True))
    truth, untouched = dataset(window).truth(), np.linspace(0, 0.3, 9)
    np.testing.assert_allclose(truth(x), 0.5 * np.cos(20 * x), atol=0.12)
    np.testing.assert_allclose(truth(untouched), np.sin(2 * np.pi * untouched), atol=0.08)


def test_while_the_pointer_is_down_the_fits_follow_and_nothing_blanks_or_jumps(window, settle, drag, qtbot):
    settle(study("polynomial", SKETCH, ("degree", range(6)), replicates=60))
    views, seen = window.explore.maps.views, []
    axes = {name: view.chart.y for name, view in views.items()}
    window.session.produced.connect(lambda result: seen.append(result.replicates))

    def look():
        assert not any(view._faded for view in views.values())
        qtbot.waitUntil(lambda: not window.session.is_stale, timeout=60_000)
        assert {name: view.chart.y for name, view in views.items()} == axes

    drag("truth", (0.5, 1), (0.5, 0.5), (0.5, 0), (0.5, -0.3), between=look)
    assert seen[0] < 10 and settle().complete


def test_a_plane_is_painted_from_blank_and_erased(window, settle, drag):
    settle(study(dataset="plane"))
    bar = window.explore.bar
    bar.clear.click()
    assert settle() and not window.messages.text and not window.explore.maps.views["fit"].chart.handles
    drag("truth", (-0.8, 0.5), (0.8, 0.5))
    first, second, eraser = bar.brushes.buttons.values()
    second.click()
    drag("truth", (-0.8, -0.5), (0.8, -0.5))
    eraser.click()
    drag("truth", (0.1, -0.5), (0.9, -0.5))
    dabs = np.array(dataset(window).dabs)
    assert np.array_equal(dabs[:, 2], dabs[:, 1] < 0) and len(dabs[dabs[:, 2] == 0]) == 20
    assert -0.15 < dabs[dabs[:, 2] == 1, 0].max() < 0 and not first.isChecked()
    assert settle().table["error_rate"][0] < 0.01


def test_touching_the_data_changes_one_fit_and_is_saved_and_undone(window, settle, drag, tmp_path):
    result = settle(study({"kind": "knn", "k": 1}, SKETCH))
    view = window.explore.maps.views["fit"]
    points = view.chart.handles.positions
    drag("fit", points[5], (0.5, 0.5), (0.5, 0.1))
    drag("fit", (0.2, 1.2))
    right_click(view, points[9])
    assert settle() is result and not window.session.is_stale
    refit = window.explore.focus.refit
    np.testing.assert_allclose(np.interp([0.5, 0.2], refit.x, refit.values), [0.1, 1.2], atol=0.02)
    assert view.chart.title.startswith("What if") and len(view.chart.handles.positions) == 12
    assert window.saver.save_to(tmp_path / "r.bvd")
    assert contents(load_document(tmp_path / "r.bvd")) == contents(window.workspace.document)
    window.explore.bar.sample.click()
    assert view.chart.title == "Fit 2"
    window.undoing.undo.trigger()
    assert len(window.explore.view.what_if) == 3


def test_the_list_does_by_keys_what_the_pointer_does(window, settle):
    settle(study(dataset=SKETCH))
    window.explore.list_points()
    dialog = window.explore.point_list

    def type_in(row, column, text):
        dialog.cells.setData(dialog.cells.index(row, column), text)
        QApplication.processEvents()  # the edit is queued
        settle()

    type_in(1, 1, "−2,5")
    dialog.add.click()
    assert dataset(window).knots == ((0, 0), (0.25, -1.25), (0.5, -2.5), (1, 0))
    type_in(0, 0, "0.5")
    assert "two are at x = 0.5" in dialog.mistake.text()
    dialog.kind.setCurrentIndex(1)
    type_in(2, 1, "7")
    assert window.explore.view.what_if.moved == ((3, 0.25, 7),)


def test_the_heat_map_gets_a_second_axis_and_a_click_chooses_a_pair(window, settle):
    settle(study(dataset="curve", sweep=("k", [1, 10, 30])))
    window.explore.bar.layouts["heat-map"].click()
    assert settle().study.series[0].sweep.against.values == (50, 100, 200, 400, 800)
    view = window.explore.maps.views["heat_total"]
    QTest.mouseClick(view.viewport(), LEFT, pos=view.position_of(2, 3).toPoint())
    assert window.explore.focus.series.values_at(window.explore.focus.step_index) == (30, 400)


def test_columns_are_chosen_added_and_removed(window, settle):
    settle(study(dataset=SKETCH, sweep=("k", [1, 2, 4, 8, 12])))
    window.explore.bar.layouts["side-by-side"].click()
    columns = window.explore.columns
    columns.add.click()
    columns.dropdowns[3].setCurrentIndex(3)
    assert window.explore.maps.views["column4_1"].chart.title.startswith("k = 8")
    columns.remove.click()
    columns.remove.click()
    assert sum(len(page.charts) for page in window.explore.maps.pages) == 6 and not columns.remove.isEnabled()

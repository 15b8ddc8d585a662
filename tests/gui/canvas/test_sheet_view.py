"""Enlarging, pages and keys, by the way that a real mouse and keyboard take."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAccessible, QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bvdesk.charts.zoom import NO_ZOOM
from bvdesk.controllers.provenance import RunLog
from bvdesk.controllers.stage import Mode
from bvdesk.document import Document, edits, touches
from bvdesk.gui.canvas import accessibility
from tests.gui.canvas.layout_events import finish_layout
from tests.making import study

SWEEP = study(dataset={"kind": "sinusoid", "grid": 24}, sweep=("k", [1, 3, 9]))
SKETCH = study(dataset={"kind": "curve", "knots": [[0, 0], [0.5, 1], [1, 0]], "size": 12})
LEFT = Qt.MouseButton.LeftButton
Key = Qt.Key


@pytest.fixture
def maps(window):
    window.activateWindow()
    assert QTest.qWaitForWindowActive(window)
    return window.explore.maps


@pytest.fixture
def tap(window):
    return lambda *keys: QTest.keyClick(window.windowHandle(), *keys)


def place_of(window, name, x, y):
    view = window.explore.maps.views[name]
    return view.mapTo(window, view.position_of(x, y).toPoint())


def double_click(window, name, x, y):
    QTest.mouseDClick(window.windowHandle(), LEFT, pos=place_of(window, name, x, y))


@pytest.mark.parametrize(
    ("settings", "clicks"),
    [
        (SWEEP, [("curves", 9, 0.1), ("variance", 2, 0)]),  # a click on the map would move it, for the inspector
        (SKETCH, [("truth", 0.8, -0.1), ("truth", 0.5, 1), ("fit", 0.2, -0.1)]),
        (study(dataset="plane"), [("truth", 0.3, 0.3)]),
    ],
)
def test_a_double_click_enlarges_and_returns_and_does_nothing_else(window, settle, maps, settings, clicks):
    result = settle(settings)
    before, history, names = window.workspace.scene, window.workspace.history, list(maps.views)
    for name, x, y in clicks:
        n_steps = len(history.done)
        double_click(window, name, x, y)
        assert list(maps.views) == [name] and maps.views[name].width() > 0.5 * maps.width()
        double_click(window, name, x, y)
        assert [step.text for step in history.done[n_steps:]] == ["enlarge a chart", "go back to all charts"]
        assert settle() is result and list(maps.views) == names
        assert (window.workspace.scene.study, window.workspace.scene.view) == (before.study, before.view)


def test_a_click_waits_for_its_second_where_a_long_run_is_at_stake(window, settle, person, monkeypatch, qtbot):
    result = settle(study(dataset="plane"))
    monkeypatch.setattr(RunLog, "long_run_seconds", 0)
    double_click(window, "truth", 0.3, 0.3)
    assert (window.explore.view.enlarged, person.asked, settle()) == ("truth", [], result)
    QTest.mouseClick(window.windowHandle(), LEFT, pos=place_of(window, "truth", 0.3, 0.3))
    qtbot.waitUntil(lambda: bool(person.asked))
    assert window.workspace.history.done[-1].text == "paint"


def test_escape_the_button_and_the_menu_return_and_pages_turn(window, settle, maps, tap):
    settle(SWEEP)
    window.stage.enter(Mode.PRESENTING)
    window.workspace.edit("", edits.change_view, enlarged="mean")
    assert list(maps.views) == ["mean"]
    tap(Key.Key_Escape)
    assert "curves" in maps.views and window.stage.mode is Mode.PRESENTING
    tap(Key.Key_Right, Qt.KeyboardModifier.AltModifier)
    assert "regression" in maps.views
    tap(Key.Key_Escape)
    assert window.stage.mode is Mode.LAB

    QTest.mouseClick(maps.pager.tabs, LEFT, pos=maps.pager.tabs.tabRect(0).center())
    QApplication.sendEvent(
        maps.views["bias2"], QContextMenuEvent(QContextMenuEvent.Reason.Keyboard, QPoint(), QPoint())
    )
    menu = QApplication.activePopupWidget()
    entries = {action.text().replace("&", ""): action for action in menu.actions()}
    entries["Enlarge"].trigger()
    menu.close()
    assert list(maps.views) == ["bias2"] and "Copy" in entries and maps.pager.back.isVisible()
    maps.pager.back.click()
    assert "curves" in maps.views


def test_the_keys_reach_and_work_every_chart(window, settle, maps, tap):
    settle(SWEEP)
    window.explore.controls.slider.setValue(0)
    window.explore.controls.slider.setFocus()
    reached = []
    for _ in range(20):
        tap(Key.Key_Tab)
        reached += [name for name, view in maps.views.items() if view.hasFocus()]
        if "variance" in reached:
            break
    assert reached == ["curves", "bias2", "variance"]
    view = maps.views["variance"]
    assert view.grab().toImage().pixelColor(view.width() // 2, 0) == window.theme.colour("accent")

    tap(Key.Key_Right)
    start, (_, columns) = window.explore.view.point, window.explore.focus.step.geometry.shape
    for key in (Key.Key_Right, Key.Key_Right, Key.Key_Up):
        tap(key)
    assert window.explore.view.point == start + 2 + columns
    tap(Key.Key_Plus)
    assert window.explore.view.zoom.size == pytest.approx(0.8) and maps.pager.reset_zoom.isVisible()
    maps.pager.reset_zoom.click()
    assert window.explore.view.zoom == NO_ZOOM

    for name, setting in (("curves", "k = 3"), ("point", "k = 9")):
        maps.views[name].setFocus()
        tap(Key.Key_Right)
        assert window.explore.controls.setting.text() == setting
    tap(Key.Key_Return)
    assert list(maps.views) == ["point"] and maps.views["point"].hasFocus()
    tap(Key.Key_Right, Qt.KeyboardModifier.AltModifier)
    assert "point" in maps.views and "curves" not in maps.views  # the inspector comes along to the next page


def test_a_presenters_keys_turn_the_scenes_after_a_click_on_a_chart(window, settle, maps, tap):
    settle(SWEEP)
    window.workspace.arrange("", Document((window.workspace.scene,) * 3))
    window.stage.enter(Mode.PRESENTING)
    settle()
    for number, key in enumerate((Key.Key_Right, Key.Key_Space), 1):
        QTest.mouseClick(window.windowHandle(), LEFT, pos=place_of(window, "curves", 3, 0.1))
        assert maps.views["curves"].hasFocus()
        tap(key)
        assert window.workspace.document.current == number


def test_a_chart_is_described_when_a_screen_reader_asks_and_only_then(window, settle, maps, monkeypatch):
    described, describe = [], accessibility.describe_chart
    monkeypatch.setattr(accessibility, "describe_chart", lambda chart: described.append(chart) or describe(chart))
    settle(SWEEP)
    reader = QAccessible.queryAccessibleInterface(maps.views["variance"])
    for step, setting in enumerate(("k = 1", "k = 3")):
        window.explore.controls.slider.setValue(step)
        assert len(described) == step
        assert setting in reader.text(QAccessible.Text.Name) and setting in reader.text(QAccessible.Text.Description)


def test_a_touch_paints_what_placing_the_whole_sheet_would(window, settle, maps):
    settle(SKETCH)
    finish_layout()
    window.session.set_run_on_change(False)
    before = maps.views["truth"].grab().toImage()
    window.session.touch("", touches.move_knot, 1, 0.3, 1)
    touched = maps.views["truth"].grab().toImage()
    pages = maps.pages
    maps.show_sheets([])
    maps.show_sheets(pages)
    assert before != touched == maps.views["truth"].grab().toImage()

"""What the audience can see, hear and point at while a question is open."""

from dataclasses import replace

import pytest

from bvdesk.charts.chart import Line
from bvdesk.charts.description import describe_chart
from bvdesk.controllers.stage import Mode
from bvdesk.document import edits
from bvdesk.document.script import Script
from tests.gui.canvas.layout_events import finish_layout
from tests.making import flats, study, table_study

CURVE = study("polynomial", {"kind": "curve", "size": 15}, ("degree", [0, 3, 9]))
PLANE = study(dataset={"kind": "sinusoid", "grid": 24}, sweep=("k", [1, 3, 9]))
TELLING_WORDS = ("too simple", "too flexible", "about right", "lowest", "the spread:", "the gap:")


def ask(window, **view):
    window.workspace.edit("", lambda scene: replace(scene, script=Script(question="Which is larger?")))
    window.workspace.edit("", edits.change_view, **view)
    window.stage.enter(Mode.READING)
    finish_layout()


@pytest.mark.parametrize(
    ("settings", "layouts"), [(CURVE, ("overview", "hands-on", "side-by-side")), (PLANE, ("overview",))]
)
def test_every_page_shows_data_and_none_tells_the_answer(window, settle, settings, layouts):
    settle(settings)
    maps = window.explore.maps
    for layout in layouts:
        ask(window, layout=layout, turned_to="")
        for number in range(len(maps.pages)):
            maps.pager.page_chosen.emit(number)
            assert maps.page.number == number
            charts = [placed.chart for placed in maps.sheet_layout.charts.values()]
            pens = [layer.pen for chart in charts for layer in chart.layers if isinstance(layer, Line)]
            assert any(chart.raster for chart in charts) or any(pen.ink == "truth" for pen in pens)
            assert not any(chart.term or chart.probe for chart in charts)
            assert not any(pen.ink == "bias" for pen in pens)
            texts = [text.text for text in maps.sheet_layout.texts]
            texts += [page.title for page in maps.pages]
            texts += [describe_chart(view.chart) + view.accessibleName() for view in maps.views.values()]
            assert not [text for text in texts if any(word in text for word in TELLING_WORDS)]


def test_of_chosen_panels_only_the_last_is_hidden_and_nothing_moves_when_it_is_shown(window, settle):
    settle(CURVE)
    maps = window.explore.maps
    ask(window, layout="chosen", panels=("gap", "spread"))
    asking = maps.sheet_layout
    window.workspace.edit("", edits.change_view, enlarged="spread")
    assert not maps.sheet_layout.charts["spread"].chart.layers
    assert maps.views["given1"].chart.title.startswith("Fit 1")  # which stands in for it
    window.workspace.edit("", edits.change_view, enlarged="")
    maps.views["spread"].entered.emit()
    assert not maps.is_enlarged
    window.stage.predict(1)
    finish_layout()
    answered = maps.sheet_layout

    for name in ("gap", "spread"):
        assert asking.charts[name].plot_area == answered.charts[name].plot_area
    assert asking.charts["gap"].chart.layers == answered.charts["gap"].chart.layers
    assert not asking.charts["spread"].chart.layers and answered.charts["spread"].chart.layers
    assert [any("the spread:" in text.text for text in each.texts) for each in (asking, answered)] == [False, True]


def test_a_verdict_is_withheld_and_keeps_its_room(window, settle, tmp_path):
    settle(table_study(flats(tmp_path / "flats.csv"), advice=False))
    explore = window.explore
    ask(window)
    settle()
    room = explore.maps.geometry()
    assert not explore.advice.isVisible()
    window.stage.predict(1)
    finish_layout()
    settle()
    assert explore.advice.isVisible() and explore.maps.geometry() == room

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt

from bvdesk.engine.study.presets import preset
from tests.making import study

SWEEP = study(sweep=("k", [1, 3, 9]))


def click_at(qtbot, view, x, y):
    qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=view.position_of(x, y).toPoint())


def test_the_slider_moves_every_map_under_one_scale(window, settle):
    result, scales = settle(SWEEP), set()
    for step in range(3):
        window.explore.controls.slider.setValue(step)
        charts = {name: chart for page in window.explore.maps.pages for name, chart in page.charts.items()}
        assert np.array_equal(charts["variance"].layers[0].values.ravel(), result.steps[0][step].pointwise.variance)
        scales |= {
            replace(charts[name].colour_bar, palette="", extends_above=False) for name in ("bias2", "variance", "total")
        }
    assert len(scales) == 1
    assert window.session.result is result


def test_clicks_choose_a_value_and_inspect_a_point(qtbot, window, settle):
    settle(SWEEP)
    click_at(qtbot, window.explore.maps.views["curves"], 8.5, 0.1)
    click_at(qtbot, window.explore.maps.views["bias2"], -2.95, 1.05)
    assert window.explore.controls.setting.text() == "k = 9"
    assert window.explore.maps.views["point"].chart.title.startswith("At (−2.95, 1.05)")
    assert "variance" in window.status.readout.text()


def test_a_pinned_result_stays_beside_the_next(window, settle):
    totals = settle(SWEEP).table["total"]
    window.explore.controls.pin_button.click()
    settle(SWEEP | {"dataset": {"kind": "sinusoid", "size": 200}})
    chart = window.explore.maps.views["curves"].chart
    assert "pinned: training size = 100" in dict(chart.legend)
    assert any(np.array_equal(getattr(layer, "y", None), totals) for layer in chart.layers)


def test_a_presets_view_holds_beside_a_pin(window, settle):
    settle(study("polynomial", "curve", sweep=("degree", [0, 1, 2])))
    window.explore.controls.pin()
    settle(preset("double-descent").mapping() | {"replicates": 3})
    chart = window.explore.maps.views["curves"].chart
    assert any(name.startswith("pinned") for name, _ in chart.legend)
    assert (chart.x.log, chart.y.log) == (True, True)


def test_typed_lists_take_decimal_commas_or_refuse_them(window, settle, enter):
    settle(study("parzen", "curve", sweep=("bandwidth", [1, 2])))
    for typed in ("0,5; 1,25", "0,5, 2,5"):
        enter("Sweep values", typed)
        assert window.workspace.scene.series.sweep.values == (0.5, 1.25)
    for typed, span in {"0,5; 1,5": (0.5, 1.5), "0,2": (0, 2)}.items():
        enter("Range of x", typed)
        assert window.workspace.scene.series.dataset.span == span

    settle(study({"kind": "cross_validated", "values": [1, 2], "learner": {"kind": "parzen"}}, "curve"))
    for typed in ("0,5; 1,25", "2,5"):
        enter("Values to try", typed)
        assert window.workspace.scene.series.learner.values == (0.5, 1.25)

    settle(SWEEP)
    enter("Sweep values", "1,5")
    assert window.workspace.scene.series.sweep.values == (1, 5)

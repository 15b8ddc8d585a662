import pytest

from bvdesk.document import edits
from bvdesk.export.figures import Size, draw_page
from tests.making import study

SWEEP = study(sweep=("k", [1, 3, 10, 100]))


def test_maps_are_drawn_the_right_way_up(window, settle):
    settle(SWEEP)
    view = window.explore.maps.views["regression"]
    picture = view.grab().toImage()
    assert [picture.pixelColor(view.position_of(x, 0.4).toPoint()).red() for x in (-1, -3)] == [255, 0]


def test_markers_on_a_log_axis_sit_where_the_export_puts_them(window, settle):
    variances = settle(SWEEP).table["variance"]
    window.workspace.edit("", edits.change_view, terms=("variance",), step=0)
    view, axes = window.explore.curves, draw_page(window.exports.pages()["curves"], Size()).axes[0]
    picture, box = view.grab().toImage(), view.view_box.geometry()
    assert view.chart.x.log
    for k, variance in zip((3, 10, 100), variances[1:], strict=True):
        across, up = (axes.transData + axes.transAxes.inverted()).transform((k, variance))
        colour = picture.pixelColor(int(box.left() + across * box.width()), int(box.bottom() - up * box.height()))
        assert colour.getRgb() == pytest.approx(window.theme.colour("variance").getRgb(), abs=40)


def test_a_chart_that_is_about_to_go_is_not_painted_at_another_size(window, settle):
    settle(SWEEP)
    going, staying = (window.explore.maps.views[name] for name in ("regression", "variance"))
    going.mark_outdated()
    for view in (going, staying):
        view.resize(200, 100)
    assert going.chart is None and staying.chart is not None
    settle(study(dataset="digits", replicates=40))
    window.resize(1100, 700)
    settle()
    assert all(view.chart for view in window.explore.maps.views.values())

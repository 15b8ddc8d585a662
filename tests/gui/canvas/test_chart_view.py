import pytest
from PySide6.QtCore import QRectF

from bvdesk.document import edits
from bvdesk.export.figures import draw_page
from bvdesk.export.size import Size
from tests.making import study

SWEEP = study(sweep=("k", [1, 3, 10, 100]))


def test_maps_are_drawn_the_right_way_up(window, settle):
    settle(SWEEP)
    window.workspace.edit("", edits.change_view, turned_to="regression", palette="gray")
    view = window.explore.maps.views["regression"]
    picture = view.grab().toImage()
    assert [picture.pixelColor(view.position_of(x, 0.4).toPoint()).red() for x in (-1, -3)] == [255, 0]


def test_markers_on_a_log_axis_sit_where_the_export_puts_them(window, settle):
    variances = settle(SWEEP).table["variance"]
    window.workspace.edit("", edits.change_view, terms=("variance",), step=0)
    view, axes = window.explore.maps.views["curves"], draw_page(window.exports.pages()["curves"], Size()).axes[0]
    picture, box = view.grab().toImage(), QRectF(*view.plot_area)
    assert view.chart.x.log
    for k, variance in zip((3, 10, 100), variances[1:], strict=True):
        across, up = (axes.transData + axes.transAxes.inverted()).transform((k, variance))
        colour = picture.pixelColor(int(box.left() + across * box.width()), int(box.bottom() - up * box.height()))
        assert colour.getRgb() == pytest.approx(window.theme.colour("variance").getRgb(), abs=40)


def test_a_map_turns_dark_with_the_theme(window, settle):
    settle(SWEEP)
    view = window.explore.maps.views["bias2"]
    far_from_the_boundary = view.position_of(-1, 1.4).toPoint()
    lightness = {}
    for mode in ("dark", "light"):
        window.theme.choose(mode)
        lightness[mode] = view.grab().toImage().pixelColor(far_from_the_boundary).lightness()
    assert lightness["dark"] < 80 and lightness["light"] > 200

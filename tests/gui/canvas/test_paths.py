import numpy as np

from bvdesk.gui.canvas.paths import line_path


def test_a_line_breaks_at_points_that_are_not_finite_and_leaves_out_lone_ones():
    x = np.arange(9.0)
    y = np.array([5, 6, np.nan, 7, np.inf, np.nan, 8, 9, 10])
    pieces = [[point.toTuple() for point in piece] for piece in line_path(x, y).toSubpathPolygons()]
    assert pieces == [[(0, 5), (1, 6)], [(6, 8), (7, 9), (8, 10)]]
    assert line_path(x[:0], y[:0]).isEmpty()

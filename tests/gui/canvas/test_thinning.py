import numpy as np

from bvdesk.gui.canvas.layers import thin_out


def test_a_thinned_line_keeps_its_course_its_corners_and_its_breaks():
    x = np.linspace(0, 500, 400)
    y = 100 * np.sin(x / 60)
    y[101] += 30
    y[203] = np.nan
    thin_x, thin_y = thin_out(x, y)
    assert len(thin_x) < len(x) / 3
    np.testing.assert_allclose(np.interp(x, thin_x, thin_y), y, atol=0.2)

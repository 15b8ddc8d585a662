"""Maps show their structure, say what their colours mean, and follow the palette and the theme."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bvdesk
from bvdesk.charts.arrangements import sheets_of
from bvdesk.charts.builders.confusion import confusion_chart
from bvdesk.charts.builders.error_scales import Levels, fit_scale
from bvdesk.charts.builders.plane import PlaneMaps
from bvdesk.charts.focus import Focus
from bvdesk.charts.layout.boxes import to_position
from bvdesk.charts.raster import Raster, Scale
from bvdesk.charts.style import DARK, LIGHT, MAP_COLOURS, colour_of, colour_table
from bvdesk.charts.view import View
from bvdesk.datasets.geometry import Plane
from bvdesk.document.storage.autosaves import Work
from bvdesk.engine.study.presets import preset
from bvdesk.recognition.own_digit import OwnDigit
from tests.making import study

SAVED = Path(__file__).parents[1] / "document/storage/saved"
# Figures 3, 5, 6 and 7 show the steps of figure 4, 9 and 10 those of figure 11, and the welcome those of cross-validation.
REPEATS = {"figure-03", "figure-05", "figure-06", "figure-07", "figure-09", "figure-10", "welcome"}
PLANE_PRESETS = [name for name in bvdesk.presets() if preset(name).datasets[0].geometry is Plane]
THEMES = pytest.mark.parametrize("theme", [LIGHT, DARK], ids=["light", "dark"])
CLEAR_DIFFERENCE = 12  # in CIELAB, where 2.3 is just noticeable


def linear_light(colours):
    rgb = np.asarray(colours)[..., :3] / 255
    return np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)


def luminance(colours):
    return linear_light(colours) @ [0.2126, 0.7152, 0.0722]


def cielab(colours):
    to_xyz = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
    xyz = linear_light(colours) @ to_xyz.T / to_xyz.sum(axis=1)
    x, y, z = np.moveaxis(np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116), -1, 0)
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], axis=-1)


def rgb_of(ink, theme):
    return list(bytes.fromhex(colour_of(ink, theme)[1:]))


def contrast_and_saturation(raster, theme):
    """How far the strongest fiftieth of a map is from the background, and the share of it in the palette's last colour."""
    pixels = raster.pixels(theme).reshape(-1, 4)
    colours, counts = np.unique(pixels.view(np.uint32), return_counts=True)
    distances = np.linalg.norm(cielab(colours[:, None].view(np.uint8)) - cielab(rgb_of("background", theme)), axis=1)
    is_last = (pixels == colour_table(raster.scale.palette, theme)[-1]).all(axis=1)
    return np.quantile(distances.repeat(counts), 0.98), is_last.mean()


def read_number(text):
    digits = text.lstrip("≤≥ ").replace("×10⁻", "e-").replace("10⁻", "1e-")
    return float(digits.translate(str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")))


def term_maps(result, **view):
    for series, steps in enumerate(result.steps):
        for step in range(len(steps)):
            maps = PlaneMaps(Focus(result, View(series=series, step=step, **view)))
            yield from (maps.term(term) for term in maps.terms)


@cache
def small(name):
    return bvdesk.run(preset(name).cut_to(4))


@pytest.mark.parametrize("name", [name for name in PLANE_PRESETS if name not in REPEATS])
def test_no_term_map_of_a_preset_is_nearly_blank_or_saturated(name):
    for chart in term_maps(small(name)):
        for theme in (LIGHT, DARK):
            contrast, saturation = contrast_and_saturation(chart.raster, theme)
            assert contrast > CLEAR_DIFFERENCE and saturation < 0.08, chart.title


def test_one_scale_serves_the_sweep_so_that_one_map_deepens_as_the_other_fades():
    result = small("figure-11")
    charts = list(term_maps(result))
    assert len({replace(chart.colour_bar, palette="") for chart in charts}) == 1
    assert (charts[0].subject, charts[0].colour_bar.label) == ("squared loss", "square-root scale")
    lightness = {
        term: [cielab(chart.raster.pixels())[..., 0].mean() for chart in charts if chart.term == term]
        for term in ("bias2", "variance")
    }
    assert lightness["bias2"][-1] > lightness["bias2"][0] + 3
    assert lightness["variance"][-1] < lightness["variance"][0] - 10


def test_a_map_on_its_own_scale_fills_it_and_says_so():
    for chart in term_maps(small("figure-11"), own_scale=True):
        assert chart.colour_bar.high == pytest.approx(np.quantile(chart.raster.values, 0.98), rel=0.11)
        assert chart.colour_bar.label == "own linear scale"


def test_one_wild_map_does_not_blank_the_others():
    maps = [Levels.of(np.linspace(0, top, 101)) for top in (1, 2, 3, 1e9)]
    scale = fit_scale("variance", maps, is_own=False)
    assert contrast_and_saturation(Raster(np.ones((1, 1)), (0, 1, 0, 1), scale), LIGHT)[0] > CLEAR_DIFFERENCE
    assert scale.axis.ticks(5)[-1][1].startswith("≥")


@pytest.mark.parametrize("values", [[0, 0], [np.nan, np.nan], [-1e-3, 0], [np.inf, 1]])
def test_a_map_without_errors_or_without_numbers_has_a_scale(values):
    scale = fit_scale("bias", [Levels.of(np.array(values))], is_own=False)
    assert (scale.low, scale.high) == (0, 1)


@pytest.mark.parametrize(
    ("scale", "position_of"),
    [
        (Scale("bias", 0, 1.7, root=2), lambda value: (value / 1.7) ** 0.5),
        (Scale("bias", 0, 3e-7, root=3, extends_above=True), lambda value: (value / 3e-7) ** (1 / 3)),
        (Scale("bias", 0, 45, root=4), lambda value: (value / 45) ** 0.25),
        (Scale("bias", 102.5, 137.5, extends_below=True), lambda value: (value - 102.5) / 35),
        (Scale("bias", 0.02, 2000, log=True, extends_above=True), lambda value: np.log10(value / 0.02) / 5),
    ],
)
def test_each_number_on_a_bar_stands_at_its_colour(scale, position_of):
    places, texts = zip(*scale.axis.ticks(5), strict=True)
    numbers = np.array([read_number(text) for text in texts])
    positions = to_position(scale.axis, places, 0, 1)
    assert positions == pytest.approx(position_of(numbers)) == scale.normalise(numbers)
    assert np.diff(positions).min() > 0.12
    assert ("≤" in texts[0], "≥" in texts[-1]) == (scale.extends_below, scale.extends_above)


def test_an_end_is_marked_only_if_values_go_beyond_it():
    scale = Scale("bias", 0, 1, root=2)
    assert scale.marked_for(np.array([0, 1, np.nan])) == scale
    assert scale.marked_for(np.array([0.5, 1.01])) == replace(scale, extends_above=True)
    assert scale.marked_for(np.array([-0.01, 0.5])) == replace(scale, extends_below=True)


def test_nothing_lies_on_an_error_map_until_it_is_asked_for():
    def overlays(**view):
        chart = PlaneMaps(Focus(small("figure-11"), View(**view))).term("bias2")
        return [line for line in (*chart.layers[1:], *chart.pointers) if len(line.x)]

    assert not overlays()
    (boundary,) = overlays(boundary_on_errors=True)
    assert boundary.name == "true boundary" and boundary.pen.dash
    (ring,) = overlays(point=7)
    assert ring.pen.fill == ""


@pytest.mark.parametrize(
    ("control", "name"),
    [("true_boundary", "true boundary"), ("own_boundary", "fit's boundary"), ("unit_lines", "hidden units")],
)
def test_an_overlay_control_removes_its_own_line(control, name):
    def names(view):
        return {line.name for line in PlaneMaps(Focus(small("figure-11"), view)).fit().layers[1:]}

    assert names(View()) - names(View(**{control: False})) == {name}


@pytest.mark.parametrize(
    ("view", "count"),
    [(View(), 0), (View(pile=3), 3), (View(pile=3, own_boundary=False), 0)],
    ids=["all", "3", "hidden"],
)
def test_piled_fits_leave_their_boundaries_on_the_mean(view, count):
    result = small("equal-covariances")
    piled = [line for line in PlaneMaps(Focus(result, view)).mean().layers[1:] if line.name == "each fit"]
    assert len(piled) == count
    for replicate, line in enumerate(piled):
        layers = PlaneMaps(Focus(result, View(replicate=replicate))).fit().layers[1:]
        (own,) = [layer for layer in layers if layer.name == "fit's boundary"]
        assert np.array_equal(line.x, own.x, equal_nan=True)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    x, y = np.random.default_rng(0).uniform(-1, 1, (2, 90))
    targets = {"numbers": x + y, "two classes": np.where(x > y, "a", "b"), "three classes": np.array([*"abc"] * 30)}
    two_axes = {"parameter": "k", "values": [1, 3], "against": {"parameter": "size", "values": [20, 30]}}
    studies = {
        "sinusoid": study(dataset={"kind": "sinusoid", "grid": 24}) | {"sweep": two_axes},
        "painted": preset("painted-mixture").cut_to(3),
        "digits": study({"kind": "knn", "metric": "hamming"}, "digits", replicates=2),
    }
    for name, target in targets.items():
        file = tmp_path_factory.mktemp("table") / "table.csv"
        pd.DataFrame({"x": x, "y": y, "z": target}).to_csv(file, index=False)
        studies[name] = study(dataset={"kind": "table", "file": file, "target": "z", "advice": False}, replicates=2)
    return {name: bvdesk.run(each) for name, each in studies.items()}


def rasters(result, layout, palette):
    seven = OwnDigit(strokes=(((20, 15), (80, 15), (45, 90)),))
    sheets = sheets_of(Focus(result, View(layout=layout, palette=palette, own_digit=seven)))
    return {name: chart.raster for sheet in sheets for name, chart in sheet.charts.items() if chart.raster}


@pytest.mark.parametrize("name", ["sinusoid", "painted", "digits", "numbers", "two classes", "three classes"])
def test_the_palette_acts_on_every_map_and_the_layout_on_none(results, name):
    palettes_by_chart = {}
    for layout in ("overview", "hands-on", "side-by-side", "heat-map"):
        by_palette = {palette: rasters(results[name], layout, palette) for palette in MAP_COLOURS}
        for chart in by_palette["gray"]:
            pixels = {palette: found[chart].pixels() for palette, found in by_palette.items()}
            for palette, colours in pixels.items():
                is_gray = np.ptp(colours[..., :3], axis=-1).max() == 0
                assert is_gray == (palette in ("gray", "paper")), (layout, chart, palette)
            assert not np.array_equal(pixels["classes"], pixels["colour"])
            palettes_by_chart.setdefault(chart, set()).add(by_palette["classes"][chart].scale.palette)
    assert palettes_by_chart and all(len(palettes) == 1 for palettes in palettes_by_chart.values())


@THEMES
@pytest.mark.parametrize("colours", MAP_COLOURS.values(), ids=MAP_COLOURS)
def test_no_error_is_the_background_and_more_stands_out_more(colours, theme):
    for palette in (colours.bias, colours.variance, colours.total, colours.neutral):
        table = colour_table(palette, theme)
        assert table[0, :3].tolist() == rgb_of("background", theme)
        assert (np.diff(luminance(table[::8])) * (1 if theme is DARK else -1) > 0).all()


@THEMES
def test_bias_is_blue_and_variance_orange_as_on_the_curves(theme):
    def hue(colour):
        _, a, b = cielab(colour)
        return np.degrees(np.arctan2(b, a))

    for term, ink in (("bias2", "bias"), ("variance", "variance"), ("sampling_variance", "variance")):
        middle = colour_table(View().colours.of_term(term), theme)[160]
        assert hue(middle) == pytest.approx(hue(rgb_of(ink, theme)), abs=12)


def test_class_maps_in_colour_are_dark_in_the_middle_in_the_dark_theme():
    for colours in MAP_COLOURS.values():
        assert colours.is_gray or luminance(colour_table(colours.outputs, DARK)[128]) < 0.03


@THEMES
@pytest.mark.parametrize("colours", MAP_COLOURS.values(), ids=MAP_COLOURS)
def test_the_numbers_of_a_confusion_matrix_can_be_read_on_their_cells(colours, theme):
    for right in range(1, 51):
        cells, numbers = confusion_chart(np.array([[right, 100 - right], [0, 1]]), ("a", "b"), 0, colours).layers
        for label in numbers.labels:
            both = luminance([cells.pixels(theme)[label.y, label.x, :3], rgb_of(label.ink, theme)]) + 0.05
            assert both.max() / both.min() > 4.4


def test_a_study_can_name_a_palette_and_otherwise_keeps_the_readers():
    result = small("figure-11")
    in_grays = Focus(result, View(palette="paper")).study_opening_here()
    assert View().at_opening_of(in_grays).palette == "paper"
    assert View(palette="colour").opening(result).palette == "colour"


def test_views_saved_by_earlier_versions_keep_their_grays_and_their_colours():
    document = Work.read(SAVED / "version-2/autosave.bvd").document
    overview, hands_on_table = document.scenes
    assert (overview.view.palette, hands_on_table.view.palette) == ("gray", "classes")

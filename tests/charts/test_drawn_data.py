"""Each kind of exported chart holds the result's numbers, and its ink reaches the file."""

import io
import re
import zlib
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from PIL import Image

import bvdesk
from bvdesk.charts.pages import single_chart_page
from bvdesk.charts.recognition.matching import Morph, differing_pixels
from bvdesk.charts.style import LIGHT
from bvdesk.diagnosis.records import all_rows_of
from bvdesk.diagnosis.results import diagnosis_of
from bvdesk.export.figures import choose_page, encode_page
from bvdesk.export.size import Size
from bvdesk.recognition.comparison import Disturbance
from bvdesk.recognition.recogniser import Recogniser
from tests.making import drawn, study

TERM_INKS = {"bias2": "bias", "variance": "variance", "total": "text"}


def lines(axes, ink):
    return [line.get_xydata() for line in axes.lines if to_hex(line.get_color()) == LIGHT[ink]]


def line(axes, ink):
    (found,) = lines(axes, ink)
    return found[np.isfinite(found[:, 0])]


def corners(axes):
    """Of each filled area."""
    return [band.get_paths()[0].vertices for band in axes.collections]


def darkness(axes, shape):
    """From 0 for white to 1 for black, in each cell of the image, with row 0 at the bottom."""
    (image,) = axes.images
    assert image.origin == "lower"
    pixels = np.asarray(image.get_array())
    times = len(pixels) // shape[0]
    assert pixels.shape[:2] == (times * shape[0], times * shape[1])
    return 1 - pixels[::times, ::times, 0] / 255


def axes_of(result, plot, **where):
    return result.plot(plot, **where).axes[0]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    random, file = np.random.default_rng(0), tmp_path_factory.mktemp("table") / "t.csv"
    x = random.uniform(-3, 3, 120)
    pd.DataFrame({"x": x, "y": np.sin(x) + random.normal(0, 0.3, 120)}).to_csv(file, index=False)
    plain = {"corrected": False, "view": {"palette": "gray"}}
    studies = {
        "plane": study(dataset={"kind": "sinusoid", "grid": 24}, sweep=("k", [1, 3, 10]), **plain),
        "curve": study(dataset={"kind": "curve", "size": 30, "design": "random"}, **plain),
        "density": study("histogram", "density", loss="log"),
        "chooser": study("cross_validated", {"kind": "curve", "size": 30}),
        "digits": study({"kind": "knn", "metric": "hamming"}, "digits", replicates=3, **plain),
        "table": study(dataset={"kind": "table", "file": file, "target": "y"}, replicates=2, remedy_seconds=0),
    }
    return {name: bvdesk.run(each) for name, each in studies.items()}


@pytest.fixture(scope="module")
def morph():
    reading = Recogniser().read(drawn(3))
    return Morph(reading.comparison.image, reading.answer.nearest[0])


def test_error_curves_and_their_bands(results):
    table, axes = results["plane"].table, axes_of(results["plane"], "curves")
    for (term, ink), band in zip(
        sorted(TERM_INKS.items(), key=lambda pair: pair[0] != "total"), corners(axes), strict=True
    ):
        assert line(axes, ink) == pytest.approx(np.column_stack([[1, 3, 10], table[term]]))
        at_three = band[band[:, 0] == 3, 1]
        assert [at_three.min(), at_three.max()] == pytest.approx(table[term][1] + table[term + "_se"][1] * np.r_[-1, 1])
    assert line(axes, "amber")[0, 1] == table["total"].min()


def test_terms_without_a_sweep(results):
    table, axes = results["curve"].table, axes_of(results["curve"], "curves")
    for place, (term, ink) in enumerate(TERM_INKS.items()):
        bar, dot = lines(axes, ink)
        assert dot[0] == pytest.approx([place, table[term][0]])
        assert bar[1, 1] - dot[0, 1] == pytest.approx(table[term + "_se"][0])


@pytest.mark.parametrize("name", ["curve", "density"])
def test_panels_along_x(results, name):
    step = results[name].steps[0][0]
    x, (one, many, terms) = step.geometry.x, results[name].plot("maps").axes
    assert line(one, "truth") == pytest.approx(np.column_stack([x, step.detail.truth[:, 0]]))
    assert np.interp(x, *line(one, "variance").T) == pytest.approx(step.detail.kept.values[0, :, 0], abs=1e-6)
    assert line(many, "bias")[:, 1] == pytest.approx(step.detail.mean_fit[:, 0])
    for strand, fit in zip(np.split(line(many, "variance"), 6), step.detail.kept.values, strict=True):
        assert np.interp(x, *strand.T) == pytest.approx(fit[:, 0], abs=1e-6)
    assert line(terms, "bias")[:, 1] == pytest.approx(step.pointwise.bias2)
    assert line(terms, "variance")[:, 1] == pytest.approx(step.pointwise.variance)
    assert set(one.lines[-1].get_xydata()[:, 0]) >= set(step.detail.kept.inputs[0, :, 0].tolist())


def test_maps_of_the_plane(results):
    result = results["plane"]
    step = result.steps[0][1]
    totals = [each.pointwise.bias2 + each.pointwise.variance for each in result.steps[0]]
    top = np.ceil(10 * max(np.quantile(total, 0.98, method="higher") for total in totals)) / 10
    fits = {"regression": step.detail.truth, "fit": step.detail.kept.values[0], "mean": step.detail.mean_fit}
    terms = {
        "bias2": step.pointwise.bias2,
        "variance": step.pointwise.variance,
        "total": step.pointwise.bias2 + step.pointwise.variance,
    }
    expected = {name: (0.9 - values) / 1.8 for name, values in fits.items()}
    expected |= {name: np.sqrt(values / top).clip(max=1) for name, values in terms.items()}
    for name, shades in expected.items():
        axes = axes_of(result, name, value=3)
        assert darkness(axes, (6, 24)) == pytest.approx(shades.reshape(6, 24), abs=0.005)
        assert list(axes.images[0].get_extent()) == [-6, 6, -1.5, 1.5]
    (above,) = (each.get_xydata() for each in axes_of(result, "fit", value=3).lines if each.get_marker() == "^")
    assert above == pytest.approx(step.detail.kept.inputs[0][step.detail.kept.targets[0] > 0])


def test_the_point_inspector(results):
    step, axes = results["curve"].steps[0][0], axes_of(results["curve"], "point")
    point = 120
    assert line(axes, "variance")[:, 1] == pytest.approx(step.detail.kept.values[:, point, 0])
    assert line(axes, "bias")[:, 1] == pytest.approx([step.detail.mean_fit[point, 0]] * 2)
    assert line(axes, "truth")[:, 1] == pytest.approx([step.detail.truth[point, 0]] * 2)
    step, axes = results["digits"].steps[0][0], axes_of(results["digits"], "point")
    assert line(axes, "variance")[:, 1] == pytest.approx(step.detail.kept.values[:, 3].ravel())
    assert line(axes, "bias")[::2, 1] == pytest.approx(step.detail.mean_fit[3])


def test_the_hardest_digits_and_their_confusion(results):
    step, axes = results["digits"].steps[0][0], axes_of(results["digits"], "bias2")
    worst = step.pointwise.bias2.argmax()
    assert darkness(axes, (49, 92))[::-1][:16, :16].ravel().tolist() == step.geometry.images[worst].ravel().tolist()
    captions = [text.get_text() for text in axes.texts if re.fullmatch(r"\d→\d", text.get_text())]
    assert captions[0] == f"{step.geometry.labels[worst]}→{step.detail.votes[worst].argmax()}"
    shares = np.array([step.detail.votes[step.geometry.labels == label].mean(axis=0) for label in range(10)])
    axes = axes_of(results["digits"], "confusion")
    assert darkness(axes, (10, 10))[::-1] == pytest.approx(np.sqrt(shares), abs=0.005)
    to_cells = axes.transData.inverted()
    numbers = {
        tuple(to_cells.transform(text.get_window_extent().get_points().mean(axis=0)).round()): float(text.get_text())
        for text in axes.texts
        if text.get_text().isdigit()
    }
    assert [numbers[label, 9 - label] for label in range(10)] == pytest.approx(100 * shares.diagonal(), abs=0.501)


def test_the_choices(results):
    counts = results["chooser"].steps[0][0].choices.counts
    (bars,) = corners(axes_of(results["chooser"], "choices"))
    heights = [bars[np.abs(bars[:, 0] - place) < 0.5, 1].max() for place in range(len(counts))]
    assert heights == pytest.approx(100 * counts / 6)


def test_the_charts_of_a_table(results):
    step = results["table"].steps[0][0]
    sources, rows, answers = (axes_of(results["table"], plot) for plot in ("sources", "rows", "answers"))
    found = diagnosis_of(results["table"], 0, 0)
    heights = [np.ptp(bar[:, 1]) for bar in corners(sources)]
    assert heights == pytest.approx([found.floor, found.excess_bias, all_rows_of(step).variance.value])
    totals = np.nan_to_num(step.pointwise.bias2 + step.pointwise.variance)  # a row may never have been held out
    ends = [max(bar[:, 0].max() for bar in corners(rows) if abs(bar[0, 1] - place) < 0.5) for place in range(10)]
    assert ends == pytest.approx(np.sort(totals)[-10:])
    pairs = np.column_stack([step.detail.observed, step.detail.mean_prediction])
    assert lines(answers, "bias")[0] == pytest.approx(pairs[np.isfinite(pairs[:, 1])])
    learning = axes_of(results["table"], "point")
    for term, ink in TERM_INKS.items():
        curve = [(point.size, getattr(point, term).value) for point in step.detail.learning_curve]
        assert lines(learning, ink)[0][: len(curve)] == pytest.approx(np.array(curve))
    _, forecast, all_rows = lines(learning, "text")
    assert all_rows[0] == pytest.approx([all_rows_of(step).rows, all_rows_of(step).error.value])
    assert forecast[-1, 1] == pytest.approx(found.forecast(4 * found.rows).error)


def test_the_grid_goes_from_the_drawing_to_the_reference_and_is_coloured_by_strain(morph):
    for share, nodes in ((0, morph.match.starts), (1, morph.match.ends)):
        meshes = [np.column_stack([mesh.x, mesh.y]).reshape(-1, 3, 2)[:, :2] for mesh in morph.chart(share).layers[1:]]
        assert {(17 - y, x - 2) for x, y in np.vstack(meshes).reshape(-1, 2)} == set(map(tuple, nodes.tolist()))
        assert set(np.linalg.norm(meshes[0][:, 0] - meshes[0][:, 1], axis=1)) == {1}
        assert bool(len(meshes[1])) == bool(share)


def test_the_red_pixels_are_those_that_hamming_distance_counts():
    comparison = Recogniser().read(drawn(3)).comparison.disturbed(Disturbance(shift=2))
    nearest = comparison.by_hamming(comparison.references.rows(5)).nearest[0]
    chart = differing_pixels(comparison.image, nearest)
    red, green = chart.layers[0].pixels()[..., :2].astype(int).T
    assert (red > green + 30).sum() == nearest.distance and f"{nearest.distance:.0f} pixels" in chart.title


def ink_in(page, suffix):
    """The pixels of a PNG, and the numbers of strokes, fills and images in the other formats."""
    content = encode_page(page, suffix, Size(height=3.5, dpi=60), "")
    if suffix == ".png":
        return np.asarray(Image.open(io.BytesIO(content)).convert("L"), int)
    if suffix == ".svg":
        return sum(len(ElementTree.fromstring(content).findall(f".//{{*}}{tag}")) for tag in ("path", "use", "image"))
    first_page = zlib.decompress(re.search(rb"stream\n(.*?)endstream", content, re.DOTALL)[1])
    return sum(word in (b"S", b"f", b"B", b"Do") for word in first_page.split())


def with_charts_changed(page, **changes):
    (sheet,) = page.sheets
    charts = {name: replace(chart, **changes) for name, chart in sheet.charts.items()}
    return replace(page, sheets=(replace(sheet, charts=charts),))


@pytest.mark.parametrize(
    "chart",
    [
        *("plane curves", "plane variance", "plane point", "curve fit", "curve fits", "density terms"),
        *("digits samples", "digits confusion", "chooser choices", "table sources", "table rows", "table answers"),
        *("table point", "elastic match"),
    ],
)
def test_the_data_reach_the_file(results, morph, chart):
    name, plot = chart.split()
    page = single_chart_page("", morph.chart(1)) if name == "elastic" else choose_page(results[name], plot)
    # Embedding a font takes most of a PDF's time, and words would move the data about.
    wordless = with_charts_changed(page, title="", subject="", legend=(), colour_bar=None, hides_axes=True)
    darkening = ink_in(with_charts_changed(wordless, layers=()), ".png") - ink_in(wordless, ".png")
    assert (darkening > 20).mean() > 0.002
    for suffix in (".svg", ".pdf"):
        assert ink_in(wordless, suffix) > ink_in(with_charts_changed(wordless, layers=()), suffix), suffix

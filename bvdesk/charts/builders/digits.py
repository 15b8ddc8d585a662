"""The charts of digits, which stand in place of maps: samples, the hardest test digits, and a confusion matrix."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from bvdesk.charts.axis import Axis
from bvdesk.charts.builders.confusion import confusion_chart
from bvdesk.charts.builders.inspector import POINT_INSPECTOR, describe_point, multi_output_inspector
from bvdesk.charts.builders.plane_grid import is_inspecting
from bvdesk.charts.builders.terms import POINTWISE_PANEL_TITLES, term_name, variance_parts
from bvdesk.charts.chart import Chart, Label, Labels, Layer, Pen, Probe, make_line, multi_line
from bvdesk.charts.focus import Focus
from bvdesk.charts.raster import Raster, Scale
from bvdesk.charts.registry import Panel
from bvdesk.core.samples import Array
from bvdesk.datasets import KnownTruth
from bvdesk.datasets.digits.bitmap import SIDE
from bvdesk.datasets.geometry import Geometry, Images

INSPECTOR_TITLE = POINT_INSPECTOR

CLASS_NAMES = tuple("0123456789")
COLUMNS = 5
HARDEST_ROWS = 2
PREVIEW_COLUMNS = 10
FULL_INK = 1.35  # of a coloured scale: ink stops short of the palette's end, where its hue is lost
DEFAULT_POINT = 3  # that is inspected
TILE_GAP = 3  # in a digit's pixels
CAPTION_HEIGHT = 7
PLAIN_INK = Scale("ink", 0, 1)
INSPECTED = Pen("pick", 2.5)
_OUTLINE_X = np.array([0, 1, 1, 0, 0]) * SIDE
_OUTLINE_Y = np.array([0, 0, 1, 1, 0]) * SIDE


def tile_digits(
    title: str,
    images: Array,
    columns: int,
    captions: Sequence[tuple[str, str]] = (),
    chosen: int | None = None,
    probe: Callable[[int], Probe] | None = None,
    scale: Scale = PLAIN_INK,
) -> Chart:
    """Draw 16 × 16 digits in rows, as one chart.

    `captions` gives a text and its ink for each image. The image with the index `chosen` is outlined, and `probe` takes
    the index of the one under the pointer.
    """
    column_pitch = SIDE + TILE_GAP
    row_pitch = column_pitch + (CAPTION_HEIGHT if captions else 0)
    width = columns * column_pitch - TILE_GAP
    height = math.ceil(len(images) / columns) * row_pitch - TILE_GAP
    tile_rows, tile_columns = np.divmod(np.arange(len(images)), columns)
    lefts = tile_columns * column_pitch
    bottoms = height - SIDE - tile_rows * row_pitch

    pixels = np.full((height, width), np.nan)
    for image, left, bottom in zip(images, lefts, bottoms, strict=True):
        pixels[bottom : bottom + SIDE, left : left + SIDE] = image.reshape(SIDE, SIDE)[::-1]
    layers: list[Layer] = [
        Raster(pixels, (0, width, 0, height), scale),
        multi_line(lefts[:, None] + _OUTLINE_X, bottoms[:, None] + _OUTLINE_Y, Pen("frame", 1)),
    ]
    if captions:
        labels = tuple(
            Label(left + SIDE / 2, bottom - 0.55 * CAPTION_HEIGHT, text, ink)
            for left, bottom, (text, ink) in zip(lefts, bottoms, captions, strict=True)
        )
        layers.append(Labels(labels, height=0.8 * CAPTION_HEIGHT))
    if chosen is None:
        outline = make_line([], [], INSPECTED)
    else:
        outline = make_line(lefts[chosen] + _OUTLINE_X, bottoms[chosen] + _OUTLINE_Y, INSPECTED)

    def probe_at(x: float, y: float) -> Probe | None:
        row = int((height - y) // row_pitch)
        column = int(np.clip((x + TILE_GAP / 2) // column_pitch, 0, columns - 1))
        index = row * columns + column
        return probe(index) if probe and 0 <= index < len(images) else None

    x_axis = Axis("", -1, width + 1)
    y_axis = Axis("", -1, height + 1)
    return Chart(
        title, x_axis, y_axis, tuple(layers), equal_aspect=True, hides_axes=True, pointers=(outline,), probe=probe_at
    )


def fit_charts(focus: Focus) -> dict[str, Chart]:
    """Return no charts, since a fit to digits has no one picture."""
    return {}


def inspector(focus: Focus) -> Chart:
    point = focus.inspected_points(DEFAULT_POINT)[0]
    label = _as_images(focus.step.geometry).labels[point]
    return multi_output_inspector(focus, point, f"Test digit {point + 1} ({label})", CLASS_NAMES)


def preview(dataset: KnownTruth) -> Chart:
    return tile_digits("", _as_images(dataset.problem().geometry).images[: 2 * PREVIEW_COLUMNS], PREVIEW_COLUMNS)


def _samples(focus: Focus) -> Chart:
    """Show some test digits, which change with the replicate. Corrupted ones stand under their originals."""
    test = _as_images(focus.step.geometry)
    count = len(test.labels)
    palette = focus.view.colours.neutral
    points = (len(CLASS_NAMES) * focus.replicate + np.arange(len(CLASS_NAMES))) % count
    if np.array_equal(test.images, test.clean):
        points = np.append(points, points + count // 2) % count
        return _gallery(focus, "Test digits", points, test.clean[points], palette)
    rows = points.reshape(-1, COLUMNS)
    images = np.concatenate([version[row] for row in rows for version in (test.clean, test.images)])
    return _gallery(focus, "Test digits, clean and corrupted", rows.repeat(2, axis=0).ravel(), images, palette)


def _confusion(focus: Focus) -> Chart:
    one_hot_labels = np.eye(len(CLASS_NAMES))[_as_images(focus.step.geometry).labels]
    return focus.name_model(
        confusion_chart(one_hot_labels.T @ _votes(focus), CLASS_NAMES, training_size=0, colours=focus.view.colours)
    )


def _hardest_digits(focus: Focus, term: str) -> Chart:
    """Show the test digits that have most of a term."""
    test = _as_images(focus.step.geometry)
    points = np.argsort(-np.nan_to_num(focus.step.pointwise.by_name()[term]), kind="stable")[: HARDEST_ROWS * COLUMNS]
    captions = []
    for point in points:
        label = test.labels[point]
        prediction = _votes(focus)[point].argmax()
        captions.append((f"{label}→{prediction}", "muted" if prediction == label else "wrong"))
    title = f"Most {term_name(focus.result, term)}"
    chart = _gallery(focus, title, points, test.images[points], focus.view.colours.of_term(term), captions)
    return focus.name_model(replace(chart, subject="label → usual answer", term=term))


def _gallery(
    focus: Focus, title: str, points: Array, images: Array, palette: str, captions: Sequence[tuple[str, str]] = ()
) -> Chart:
    """Tile the images of some evaluation points, so that a click inspects one."""

    def probe(index: int) -> Probe:
        point = int(points[index])
        label = _as_images(focus.step.geometry).labels[point]
        accuracy = f"{_votes(focus)[point, label]:.0%} of fits read it right"
        return Probe(f"Test digit {point + 1}, labelled {label}: {describe_point(focus, point)}; {accuracy}", point)

    inspected = np.flatnonzero(points == focus.inspected_points(DEFAULT_POINT)[0])
    chosen = int(inspected[-1]) if len(inspected) and is_inspecting(focus) else None
    scale = PLAIN_INK if focus.view.colours.is_gray else Scale(palette, 0, FULL_INK)
    return tile_digits(title, images, COLUMNS, captions, chosen, probe, scale)


def _ranked_terms(focus: Focus) -> list[str]:
    return ["bias2", *(variance_parts(focus.step) or ["variance"])]


def _has_digits(focus: Focus) -> bool:
    return isinstance(focus.step.geometry, Images)


def _as_images(geometry: Geometry) -> Images:
    assert isinstance(geometry, Images)
    return geometry


def _votes(focus: Focus) -> Array:
    votes = focus.step.against_truth.votes
    assert votes is not None
    return votes


def _term_panel(term: str, title: str) -> Panel:
    def applies(focus: Focus) -> bool:
        return _has_digits(focus) and term in _ranked_terms(focus)

    return Panel(term, title, applies, partial(_hardest_digits, term=term))


PANELS = [
    Panel("samples", "Test digits", _has_digits, _samples),
    *(_term_panel(term, title) for term, title in POINTWISE_PANEL_TITLES.items()),
    Panel("confusion", "Confusion", _has_digits, _confusion),
]

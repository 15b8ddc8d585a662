"""What stands in place of maps for digits: samples, the hardest test digits, and a confusion matrix."""

import numpy as np

from bvdesk.datasets import Dataset
from bvdesk.figures.axis import Axis
from bvdesk.figures.chart import Chart, Label, Labels, Probe, Raster, Scale, Sheet
from bvdesk.figures.curves import term_name
from bvdesk.figures.point import many_outputs, terms_at
from bvdesk.figures.tiles import tiles
from bvdesk.figures.view import Focus
from bvdesk.samples import Array

NAMES = tuple("0123456789")
SHOWN = 10


def panels(focus: Focus) -> Sheet:
    arrays = focus.arrays
    first = SHOWN * focus.replicate
    points = np.arange(first, first + SHOWN) % len(arrays["labels"])
    if np.array_equal(arrays["images"], arrays["clean"]):
        points = np.append(points, points + len(arrays["labels"]) // 2) % len(arrays["labels"])
        samples = _gallery(focus, "Test digits", points, arrays["clean"][points])
    else:
        pairs = np.concatenate([arrays["clean"][points], arrays["images"][points]])
        samples = _gallery(focus, "Test digits, clean and corrupted", np.tile(points, 2), pairs)
    charts = {"samples": samples, "confusion": confusion(focus, NAMES, arrays["labels"])}
    for term in ("bias2", "variance"):
        worst = np.argsort(-np.nan_to_num(arrays[term]), kind="stable")[:SHOWN]
        title = f"Most {term_name(focus.result, term)}" + (f", {focus.setting}" if focus.setting else "")
        captions = [_reading(arrays["labels"][point], arrays["votes"][point]) for point in worst]
        charts[term] = _gallery(focus, f"{title} (label → usual answer)", worst, arrays["images"][worst], captions)
    return Sheet((("samples", "confusion"), ("bias2", "confusion"), ("variance", "confusion")), charts, (3, 2))


def inspector(focus: Focus) -> Chart:
    point = focus.point(3)
    return many_outputs(focus, point, f"Test digit {point + 1} ({focus.arrays['labels'][point]})", NAMES)


def preview(dataset: Dataset) -> Chart:
    return tiles("", dataset.problem().scene["images"][:20], SHOWN)


def confusion(focus: Focus, names: tuple[str, ...], labels: Array) -> Chart:
    count = len(names)
    members = np.eye(count)[labels]
    percent = 100 * members.T @ focus.arrays["votes"] / np.maximum(members.sum(axis=0), 1)[:, None]
    numbers = tuple(
        Label(answer, count - 1 - label, f"{share:.0f}", "white" if share > 50 else "black")
        for (label, answer), share in np.ndenumerate(percent)
        if share >= 0.5
    )

    def probe(x: float, y: float) -> Probe:
        label, answer = (int(np.clip(round(place), 0, count - 1)) for place in (count - 1 - y, x))
        return Probe(f"The label {names[label]} is read as {names[answer]} in {percent[label, answer]:.1f}% of cases")

    edges, scale = (-0.5, count - 0.5), Scale("ink", 0, 100)
    x_axis = Axis("answer", *edges, names=tuple(enumerate(names)))
    y_axis = Axis("label", *edges, names=tuple(enumerate(reversed(names))))
    layers = (Raster(percent[::-1], (*edges, *edges), scale), Labels(numbers, 0.5))
    title = f"Confusion in %: {100 * focus.step.numbers.get('error_rate', np.nan):.1f}% misclassified"
    return Chart(title, x_axis, y_axis, layers, bar=scale, equal=True, probe=probe)


def _reading(label: int, votes: Array) -> tuple[str, str]:
    return f"{label}→{votes.argmax()}", "muted" if votes.argmax() == label else "red"


def _gallery(
    focus: Focus, title: str, points: Array, images: Array, captions: list[tuple[str, str]] | None = None
) -> Chart:
    def probe(place: int) -> Probe:
        point = int(points[place])
        label = focus.arrays["labels"][point]
        right = focus.arrays["votes"][point, label]
        return Probe(
            f"Test digit {point + 1}, labelled {label}: {terms_at(focus, point)}; {right:.0%} of fits read it right",
            point,
        )

    chosen = np.flatnonzero(points == focus.point(3))
    return tiles(title, images, SHOWN, captions or (), int(chosen[-1]) if len(chosen) else None, probe)

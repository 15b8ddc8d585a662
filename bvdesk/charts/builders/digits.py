"""What stands in place of maps for digits: samples, the hardest test digits, and a confusion matrix."""

import numpy as np

from bvdesk.charts.builders.confusion import confusion
from bvdesk.charts.builders.curves import PARTS, term_name
from bvdesk.charts.builders.point import many_outputs, terms_at
from bvdesk.charts.builders.tiles import tiles
from bvdesk.charts.chart import Chart, Probe, Sheet
from bvdesk.charts.view import Focus
from bvdesk.data import Dataset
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
    charts = {"samples": samples, "confusion": confusion(np.eye(10)[arrays["labels"]].T @ arrays["votes"], NAMES)}
    ranked = ("bias2", *([part for part in PARTS if part in arrays] or ["variance"]))
    for term in ranked:
        worst = np.argsort(-np.nan_to_num(arrays[term]), kind="stable")[:SHOWN]
        title = f"Most {term_name(focus.result, term)}" + (f", {focus.setting}" if focus.setting else "")
        captions = [_reading(arrays["labels"][point], arrays["votes"][point]) for point in worst]
        charts[term] = _gallery(focus, f"{title} (label → usual answer)", worst, arrays["images"][worst], captions)
    return Sheet(tuple((name, "confusion") for name in ("samples", *ranked)), charts, (3, 2))


def inspector(focus: Focus) -> Chart:
    point = focus.point(3)
    return many_outputs(focus, point, f"Test digit {point + 1} ({focus.arrays['labels'][point]})", NAMES)


def preview(dataset: Dataset) -> Chart:
    return tiles("", dataset.problem().scene["images"][:20], SHOWN)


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

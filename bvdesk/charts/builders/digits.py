"""What stands in place of maps for digits: samples, the hardest test digits, and a confusion matrix."""

from dataclasses import replace

import numpy as np

from bvdesk.charts.builders.confusion import confusion
from bvdesk.charts.builders.point import many_outputs, terms_at
from bvdesk.charts.builders.terms import PARTS, term_name
from bvdesk.charts.builders.tiles import tiles
from bvdesk.charts.chart import Chart, Probe, Sheet
from bvdesk.charts.view import Focus
from bvdesk.core.samples import Array
from bvdesk.datasets import KnownTruth
from bvdesk.datasets.geometry import Geometry, Images

NAMES = tuple("0123456789")
SHOWN = 10
INSPECTOR = "Point inspector"


def panels(focus: Focus) -> Sheet:
    test, votes, by_point = _images(focus.step.geometry), _votes(focus), focus.step.pointwise.by_name()
    first = SHOWN * focus.replicate
    points = np.arange(first, first + SHOWN) % len(test.labels)
    if np.array_equal(test.images, test.clean):
        points = np.append(points, points + len(test.labels) // 2) % len(test.labels)
        samples = _gallery(focus, "Test digits", points, test.clean[points])
    else:
        pairs = np.concatenate([test.clean[points], test.images[points]])
        samples = _gallery(focus, "Test digits, clean and corrupted", np.tile(points, 2), pairs)
    charts = {"samples": samples, "confusion": confusion(np.eye(10)[test.labels].T @ votes, NAMES)}
    ranked = ("bias2", *([part for part in PARTS if part in by_point] or ["variance"]))
    for term in ranked:
        worst = np.argsort(-np.nan_to_num(by_point[term]), kind="stable")[:SHOWN]
        title = f"Most {term_name(focus.result, term)}" + (f", {focus.setting}" if focus.setting else "")
        captions = [_caption(test.labels[point], votes[point]) for point in worst]
        gallery = _gallery(focus, f"{title} (label → usual answer)", worst, test.images[worst], captions)
        charts[term] = replace(gallery, term=term)
    return Sheet(tuple((name, "confusion") for name in ("samples", *ranked)), charts, (3, 2))


def inspector(focus: Focus) -> Chart:
    point = focus.point(3)
    return many_outputs(focus, point, f"Test digit {point + 1} ({_images(focus.step.geometry).labels[point]})", NAMES)


def preview(dataset: KnownTruth) -> Chart:
    return tiles("", _images(dataset.problem().geometry).images[:20], SHOWN)


def _images(geometry: Geometry) -> Images:
    assert isinstance(geometry, Images)
    return geometry


def _votes(focus: Focus) -> Array:
    votes = focus.step.against_truth.votes
    assert votes is not None
    return votes


def _caption(label: int, votes: Array) -> tuple[str, str]:
    return f"{label}→{votes.argmax()}", "muted" if votes.argmax() == label else "wrong"


def _gallery(
    focus: Focus, title: str, points: Array, images: Array, captions: list[tuple[str, str]] | None = None
) -> Chart:
    def probe(place: int) -> Probe:
        point = int(points[place])
        label = _images(focus.step.geometry).labels[point]
        right = _votes(focus)[point, label]
        return Probe(
            f"Test digit {point + 1}, labelled {label}: {terms_at(focus, point)}; {right:.0%} of fits read it right",
            point,
        )

    chosen = np.flatnonzero(points == focus.point(3))
    return tiles(title, images, SHOWN, captions or (), int(chosen[-1]) if len(chosen) else None, probe)


def fits(focus: Focus) -> dict[str, Chart]:
    """A fit to digits has no one picture."""
    return {}

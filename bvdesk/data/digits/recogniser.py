"""Recognition a drawing by its elastically nearest references."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy

from bvdesk.core.assets import RESOURCES
from bvdesk.core.cancel import checkpoint
from bvdesk.data.digits.bitmap import SIDE
from bvdesk.data.digits.collection import shipped
from bvdesk.data.digits.drawing import Drawing, Form
from bvdesk.data.digits.elastic import Shapes
from bvdesk.data.digits.taught import Lesson
from bvdesk.samples import Array

SHORTLIST, FINALISTS = 224, 48  # references matched one way, and then both ways
WEIGHTS = np.array([0.3, 0.25, 0.2, 0.15, 0.1])  # of a digit's five nearest references, in its score
TAUGHT_VOTES = 3  # the user's own hand is the best evidence there is
FURTHEST = {"paths": 2.0, "scans": 2.65}  # beyond this distance from every reference, no digit is claimed
UNLIKE = "that is not like any digit"
SHOWN = 8
FRAME = 24  # pixels: room to shift and slant a 16 × 16 image


@dataclass(frozen=True)
class Neighbour:
    digit: int
    distance: float
    image: Array
    source: str  # "MNIST", "prototype" or "taught"


@dataclass(frozen=True)
class Answer:
    ranking: tuple[tuple[int, float], ...]  # each digit with its score, the lowest first
    nearest: tuple[Neighbour, ...]

    @property
    def digit(self) -> int:
        return self.ranking[0][0]


@dataclass(frozen=True)
class Recognition:
    objection: str  # why no digit is claimed; empty if one is
    drawing: Drawing
    image: Array | None = None  # as it was matched
    elastic: Answer | None = None
    hamming: Answer | None = None

    @property
    def digit(self) -> int | None:
        return self.elastic.digit if self.elastic and not self.objection else None


@dataclass(frozen=True)
class Disturbance:
    """Done to the normalised image, since normalising would undo most of it."""

    shift: int = 0  # pixels to the right
    slant: float = 0  # pixels to the right for each pixel up
    speckle: float = 0  # the share of pixels flipped

    def of(self, image: Array) -> Array:
        image = image ^ (np.random.default_rng(0).random(image.shape) < self.speckle)
        if not (self.shift or self.slant):
            return image
        rows, columns = np.nonzero(image)
        margin, moved = (FRAME - SIDE) // 2, np.zeros((FRAME, FRAME), np.uint8)
        columns = columns + margin + self.shift + np.rint(self.slant * ((SIDE - 1) / 2 - rows)).astype(int)
        inside = (columns >= 0) & (columns < FRAME)
        moved[rows[inside] + margin, columns[inside]] = 1
        return moved


class _References:
    def __init__(self, images: Array, labels: Array, sources: Array) -> None:
        self.images, self.labels, self.sources = images, labels, sources
        self.outlines = _blurred(images)
        self.bits = np.packbits(images.reshape(len(images), -1), axis=1).view(np.uint64)

    def answer(self, rows: Array, distances: Array) -> Answer:
        order = np.argsort(distances, kind="stable")
        rows, distances = rows[order], distances[order]
        scores = []
        for digit in range(10):
            own = np.flatnonzero(self.labels[rows] == digit)[: len(WEIGHTS)]
            near = distances[own].repeat(np.where(self.sources[rows[own]] == "taught", TAUGHT_VOTES, 1))
            near = np.append(near, np.full(len(WEIGHTS), np.inf))[: len(WEIGHTS)]
            scores.append(float(np.minimum(near, 1.5 * near[0] + 0.1) @ WEIGHTS))  # a rare style has few neighbours
        nearest = (
            Neighbour(int(self.labels[row]), float(distance), self.images[row], str(self.sources[row]))
            for row, distance in zip(rows[:SHOWN], distances, strict=False)
        )
        return Answer(tuple(sorted(enumerate(scores), key=lambda pair: pair[1])), tuple(nearest))

    def by_hamming(self, image: Array) -> Answer:
        margin = (len(image) - SIDE) // 2
        middle = image[margin : margin + SIDE, margin : margin + SIDE]
        differing = np.bitwise_count(self.bits ^ np.packbits(middle).view(np.uint64)).sum(axis=1)
        return self.answer(np.arange(len(self.bits)), differing.astype(float) + int(image.sum()) - int(middle.sum()))

    def by_elastic(self, image: Array) -> Answer:
        """A cheap shortlist is matched one way, and its best both ways. Every digit stays in, for the runners-up."""
        rows = self._best(
            np.arange(len(self.labels)),
            -np.einsum("np,p->n", self.outlines, _blurred(_centred(image)[None])[0]),
            SHORTLIST,
        )
        ours, theirs = Shapes(image[None]), Shapes(self.images[rows])
        there = ours.costs(0, theirs, np.arange(len(rows)))
        finalists = self._best(rows, there, FINALISTS)
        back = np.concatenate([theirs.costs(place, ours, np.zeros(1, int)) for place in finalists])
        return self.answer(rows[finalists], there[finalists] + back)

    def _best(self, rows: Array, costs: Array, count: int) -> Array:
        order = np.argsort(costs)
        return np.union1d(order[:count], order[np.unique(self.labels[rows[order]], return_index=True)[1]])


class Recogniser:
    def __init__(self, lessons: Sequence[Lesson] = ()) -> None:
        self.lessons = tuple(lessons)
        self._references: dict[Form, _References] = {}

    def read(self, *drawings: Drawing, disturbance: Disturbance | None = None, hamming: bool = False) -> Recognition:
        """The best reading of any of the drawings. Whether a digit is claimed is settled before the disturbance."""
        readings = [self._read(drawing) for drawing in drawings]
        best = min(readings, key=lambda reading: reading.elastic.ranking[0][1] if reading.elastic else np.inf)
        if best.image is None:
            return best
        references, image, elastic = self._in(best.drawing.form), best.image, best.elastic
        if disturbance and disturbance != Disturbance():
            image = disturbance.of(image)
            elastic = references.by_elastic(image)
        return Recognition(
            best.objection, best.drawing, image, elastic, references.by_hamming(image) if hamming else None
        )

    def _read(self, drawing: Drawing) -> Recognition:
        if drawing.objection:
            return Recognition(drawing.objection, drawing)
        image = drawing.image(drawing.form)
        answer = self._in(drawing.form).by_elastic(image)
        return Recognition(
            UNLIKE if answer.nearest[0].distance > FURTHEST[drawing.form] else "", drawing, image, answer
        )

    def _in(self, form: Form) -> _References:
        if form not in self._references:
            images, labels, sources = _shipped(form)
            own = []
            for lesson in self.lessons:
                checkpoint()
                own.append(lesson.drawing.image(form))
            self._references[form] = _References(
                np.concatenate([images, np.array(own, np.uint8).reshape(-1, SIDE, SIDE)]),
                np.append(labels, [lesson.digit for lesson in self.lessons]).astype(int),
                np.append(sources, np.full(len(own), "taught")),
            )
        return self._references[form]


@cache
def _shipped(form: Form) -> tuple[Array, Array, Array]:
    with np.load(RESOURCES / "digits" / "references.npz") as stored:
        images, labels = np.unpackbits(stored[form], axis=1).reshape(-1, SIDE, SIDE), stored["labels"]
    return images, labels, np.where(np.arange(len(labels)) < len(shipped().labels), "MNIST", "prototype")


def _blurred(images: Array) -> Array:
    """Unit vectors, whose products say roughly how alike two images are."""
    blurred = scipy.ndimage.gaussian_filter(images.astype(np.float32), (0, 1, 1), mode="constant").reshape(
        len(images), -1
    )
    return blurred / (np.linalg.norm(blurred, axis=1, keepdims=True) + 1e-9)


def _centred(image: Array) -> Array:
    """A shifted or slanted image back in 16 × 16, so that the shortlist forgives what the distance forgives."""
    if len(image) == SIDE or not image.any():
        return image[:SIDE, :SIDE]
    rows, columns = np.nonzero(image)
    down = rows - rows.mean()
    columns = columns - np.rint(down * (down @ columns) / (down @ down + 1e-9)).astype(int)
    rows, columns = (axis + (SIDE - 1 - axis.min() - axis.max()) // 2 for axis in (rows, columns))
    centred = np.zeros((SIDE, SIDE), np.uint8)
    centred[rows.clip(0, SIDE - 1), columns.clip(0, SIDE - 1)] = 1
    return centred

"""Recognising one digit by its elastically nearest references."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import scipy

from bvdesk.core.files import Stamp, stamp_of
from bvdesk.core.samples import Array
from bvdesk.datasets.digits.bitmap import SIDE
from bvdesk.datasets.digits.elastic import Shapes
from bvdesk.recognition.drawing import Drawing, Form
from bvdesk.recognition.portraits import edge_mismatches, outlines, portrait_of_scan
from bvdesk.recognition.references import LETTER, References, shipped_references
from bvdesk.recognition.taught import Lesson, lessons, taught_file

SHORTLIST, LETTERS = 40, 12  # references that are matched, of those with the most similar outlines
STRAIN, EDGES = 0.5, 1.5  # the weights, in the distance, of the grid's deformation and of the edges' mismatch
WEIGHTS = np.array([0.3, 0.25, 0.2, 0.15, 0.1])  # of a digit's five nearest references, in its score
TAUGHT_VOTES = 3  # the user's own hand is the best evidence there is
FURTHEST = {"paths": 2.1, "scans": 2.6}  # beyond this distance from every reference, no digit is claimed
LETTER_LEAD = {"paths": 1.1, "scans": 1.0}  # nor if a letter's score is below so many times the best digit's
UNLIKE, LIKE_A_LETTER = "that is not like any digit", "that looks like a letter"
UNSURE, BLOT = "a digit is unclear, or touches another mark", "that is a blot, and not a stroke"
WORST, WORST_IF_WIDE, WORST_ALONE = 2.0, 1.5, 2.2  # the highest scores that are trusted in a picture
CLEAR_LEAD = 1.2  # a lower lead is a close call
THICKEST = 0.45  # of a stroke, as a share of the digit's size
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

    @property
    def score(self) -> float:
        return self.ranking[0][1]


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


class Comparison:
    """One digit against the references. Each elastic distance is worked out once, when a set of rows first needs it."""

    def __init__(self, image: Array, portrait: Array, references: References) -> None:
        self.image, self._portrait, self.references = image, portrait, references
        self._shape = Shapes(image[None])
        self._likeness = np.einsum("np,p->n", references.outlines, outlines(portrait[None])[0])
        self._distances = np.full(len(references.labels), np.nan)

    def disturbed(self, disturbance: Disturbance) -> "Comparison":
        """The portrait is made afresh from the disturbed pixels, which are all that Hamming distance gets too."""
        if disturbance == Disturbance():
            return self
        image = disturbance.of(self.image)
        return Comparison(image, portrait_of_scan(_main_ink(image)), self.references)

    def by_hamming(self, rows: Array) -> Answer:
        return self._answer(rows, self._differing[rows])

    def by_elastic(self, rows: Array) -> Answer:
        """Every digit stays in the shortlist, for the runners-up."""
        rows = rows[np.argsort(-self._likeness[rows], kind="stable")]
        each_digits_best = np.unique(self.references.labels[rows], return_index=True)[1]
        rows = np.union1d(rows[:SHORTLIST], rows[each_digits_best])
        return self._answer(rows, self._elastic(rows))

    def letter_score(self) -> float:
        letters = self.references.letters
        return _score(np.sort(self._elastic(letters[np.argsort(-self._likeness[letters])[:LETTERS]])))

    @cached_property
    def _differing(self) -> Array:
        margin = (len(self.image) - SIDE) // 2
        middle = self.image[margin : margin + SIDE, margin : margin + SIDE]
        inside = np.bitwise_count(self.references.bits ^ np.packbits(middle).view(np.uint64)).sum(axis=1)
        return inside.astype(float) + int(self.image.sum()) - int(middle.sum())

    def _elastic(self, rows: Array) -> Array:
        if len(new := rows[np.isnan(self._distances[rows])]):
            theirs, first = Shapes(self.references.images[new]), np.zeros(1, int)
            there = self._shape.costs(0, theirs, np.arange(len(new)))
            back = np.concatenate([theirs.costs(place, self._shape, first) for place in range(len(new))])
            edges = edge_mismatches(self._portrait, self.references.portraits[new])
            self._distances[new] = STRAIN * (there + back) + EDGES * edges
        return self._distances[rows]

    def _answer(self, rows: Array, distances: Array) -> Answer:
        order, known = np.argsort(distances, kind="stable"), self.references
        rows, distances = rows[order], distances[order]
        scores, labels = [], known.labels[rows]
        for digit in range(LETTER):
            own = np.flatnonzero(labels == digit)[: len(WEIGHTS)]
            votes = np.where(known.sources[rows[own]] == "taught", TAUGHT_VOTES, 1)
            scores.append(_score(distances[own].repeat(votes)))
        nearest = (
            Neighbour(int(known.labels[row]), float(distance), known.images[row], str(known.sources[row]))
            for row, distance in zip(rows[:SHOWN], distances, strict=False)
        )
        return Answer(tuple(sorted(enumerate(scores), key=lambda pair: pair[1])), tuple(nearest))


@dataclass(frozen=True)
class Recognition:
    objection: str  # why no digit is claimed; empty if one is
    drawing: Drawing
    comparison: Comparison | None = None
    answer: Answer | None = None  # of elastic matching, from all the references
    is_disputed: bool = False  # whether the two forms of the drawing are read differently

    @property
    def digit(self) -> int | None:
        return self.answer.digit if self.answer and not self.objection else None

    @property
    def score(self) -> float:
        return self.answer.score if self.answer and not self.objection else np.inf

    @property
    def lead(self) -> float:
        """The runner-up's score over the best."""
        return self.answer.ranking[1][1] / max(self.answer.score, 1e-9) if self.answer else 0

    def doubt(self, is_alone: bool) -> str:
        """Why a picture's ink, which may be broken or joined to other ink, is not trusted as this digit; empty if it is."""
        ink = self.drawing.ink
        if ink is None or self.answer is None or self.answer.nearest[0].source == "taught":
            return ""
        is_wide = ink.shape[1] > 1.25 * len(ink)  # as two digits that touch are
        thickness = 2 * scipy.ndimage.distance_transform_edt(np.pad(ink, 1)).max() / max(ink.shape)
        if thickness > THICKEST or (is_wide and ink.mean() > 0.7):
            return BLOT
        if is_alone and self.drawing.form == "scans":  # as the references are, so its close calls are mostly right
            return UNSURE if self.score > WORST_ALONE else ""
        return UNSURE if self.is_disputed or self.score > (WORST_IF_WIDE if is_wide else WORST) else ""


class Recogniser:
    def __init__(self, lessons: Sequence[Lesson] = ()) -> None:
        self.lessons = tuple(lessons)
        self._references: dict[Form, References] = {}

    def read(self, drawing: Drawing) -> Recognition:
        """A close call on a picture's ink is matched in both forms, and the clearer reading stands."""
        if drawing.objection:
            return Recognition(drawing.objection, drawing)
        reading = self._matched(drawing, drawing.form)
        if drawing.ink is None or reading.lead >= CLEAR_LEAD:
            return reading
        second = self._matched(drawing, "scans" if drawing.form == "paths" else "paths")
        return replace(second if second.lead > reading.lead else reading, is_disputed=second.digit != reading.digit)

    def _matched(self, drawing: Drawing, form: Form) -> Recognition:
        comparison = Comparison(drawing.image(form), drawing.portrait(form), self.references(form))
        answer = comparison.by_elastic(comparison.references.rows())
        if answer.nearest[0].distance > FURTHEST[form]:
            return Recognition(UNLIKE, drawing, comparison, answer)
        is_taught = answer.nearest[0].source == "taught"
        is_letter = not is_taught and comparison.letter_score() < LETTER_LEAD[form] * answer.score
        return Recognition(LIKE_A_LETTER if is_letter else "", drawing, comparison, answer)

    def references(self, form: Form) -> References:
        if form not in self._references:
            self._references[form] = shipped_references(form).with_lessons(self.lessons, form)
        return self._references[form]


def usual_recogniser() -> Recogniser:
    """With the user's taught digits, as they are now."""
    return _recogniser_of(taught_file(), stamp_of(taught_file()))


@lru_cache(maxsize=1)
def _recogniser_of(_path: Path, _stamp: Stamp | None) -> Recogniser:
    return Recogniser(lessons())


def _score(ascending: Array) -> float:
    """The later distances are capped, since a rare style has few neighbours."""
    near = np.append(ascending, np.full(len(WEIGHTS), np.inf))[: len(WEIGHTS)]
    return float(np.minimum(near, 1.4 * near[0] + 0.1) @ WEIGHTS)


def _main_ink(image: Array) -> Array:
    """Without lone pixels, unless there is nothing else."""
    marks = scipy.ndimage.label(image, np.ones((3, 3)))[0]
    kept = (np.bincount(marks.ravel()) > 2)[marks] & (marks > 0)
    return kept if kept.any() else np.ones((1, 1), bool)

"""Ranking the ten digits by a drawing's nearest references, under elastic matching or Hamming distance."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.datasets.digits.bitmap import SIDE
from bvdesk.datasets.digits.elastic import Shapes
from bvdesk.recognition.imaging import label_marks
from bvdesk.recognition.portraits import edge_mismatches, outlines, portrait_of_scan
from bvdesk.recognition.references import N_DIGITS, References, Source

# Only the references with the most similar outlines are matched elastically.
DIGIT_SHORTLIST = 40
LETTER_SHORTLIST = 12
# The weights, in the elastic distance, of the grid's deformation and of the edges' mismatch.
STRAIN_WEIGHT = 0.5
EDGE_WEIGHT = 1.5
RANK_WEIGHTS = np.array([0.3, 0.25, 0.2, 0.15, 0.1])  # of a digit's five nearest references, in its cost
TAUGHT_VOTES = 3  # the user's own hand is the best evidence there is
N_NEAREST = 8  # references that an answer lists
FRAME_SIDE = 24  # pixels: room to shift and slant a 16 × 16 image


@dataclass(frozen=True)
class Neighbour:
    """A reference, and its distance from the drawing."""

    digit: int
    distance: float
    image: Array  # (16, 16), binary
    source: Source


class RankedDigit(NamedTuple):
    """A digit and its cost, which is a weighted mean distance to its nearest references."""

    digit: int
    cost: float


@dataclass(frozen=True)
class Answer:
    """What one distance makes of a drawing."""

    ranking: tuple[RankedDigit, ...]  # the lowest cost first
    nearest: tuple[Neighbour, ...]

    @property
    def digit(self) -> int:
        return self.ranking[0].digit

    @property
    def cost(self) -> float:
        return self.ranking[0].cost

    @property
    def runner_up_cost(self) -> float:
        return self.ranking[1].cost


@dataclass(frozen=True)
class Disturbance:
    """Deliberate damage to a drawing. It is done to the normalised image, since normalising would undo most of it."""

    shift: int = 0  # pixels to the right
    slant: float = 0  # pixels to the right for each pixel up
    speckle: float = 0  # the share of pixels flipped

    def apply(self, image: Array) -> Array:
        """Disturb a 16 × 16 image. If it is shifted or slanted, it comes back in a larger frame."""
        image = image ^ (np.random.default_rng(0).random(image.shape) < self.speckle)
        if not (self.shift or self.slant):
            return image
        margin = (FRAME_SIDE - SIDE) // 2
        rows, columns = np.nonzero(image)
        columns = columns + margin + self.shift + np.rint(self.slant * ((SIDE - 1) / 2 - rows)).astype(int)
        is_inside = (columns >= 0) & (columns < FRAME_SIDE)
        frame = np.zeros((FRAME_SIDE, FRAME_SIDE), np.uint8)
        frame[rows[is_inside] + margin, columns[is_inside]] = 1
        return frame


class Comparison:
    """One normalised drawing against the references. Each elastic distance is worked out once, when it is first needed."""

    def __init__(self, image: Array, portrait: Array, references: References) -> None:
        self.image = image
        self.references = references
        self._portrait = portrait
        self._shape = Shapes(image[None])
        self._similarities = np.einsum("np,p->n", references.outlines, outlines(portrait[None])[0])
        self._known_distances = np.full(len(references.labels), np.nan)

    def disturbed(self, disturbance: Disturbance) -> "Comparison":
        """Compare the disturbed image instead. Its portrait is made from its pixels, which are all that Hamming gets too."""
        if disturbance == Disturbance():
            return self
        image = disturbance.apply(self.image)
        return Comparison(image, portrait_of_scan(_despeckle(image)), self.references)

    def by_hamming(self, rows: Array) -> Answer:
        """Answer by Hamming distance, from those rows of the references."""
        return self._rank(rows, self._hamming_distances[rows])

    def by_elastic(self, rows: Array) -> Answer:
        """Answer by elastic matching, from a shortlist of those rows. Every digit stays on it, for the runners-up."""
        rows = rows[np.argsort(-self._similarities[rows], kind="stable")]
        _, best_of_each_digit = np.unique(self.references.labels[rows], return_index=True)
        shortlist = np.union1d(rows[:DIGIT_SHORTLIST], rows[best_of_each_digit])
        return self._rank(shortlist, self._elastic_distances(shortlist))

    def letter_cost(self) -> float:
        """Return the cost of all the letters together, as if they were an eleventh digit."""
        rows = self.references.letter_rows
        shortlist = rows[np.argsort(-self._similarities[rows])[:LETTER_SHORTLIST]]
        return _cost(np.sort(self._elastic_distances(shortlist)))

    @cached_property
    def _hamming_distances(self) -> Array:
        """The distance to every reference. Ink that a disturbance has moved beyond 16 × 16 differs from them all."""
        margin = (len(self.image) - SIDE) // 2
        middle = self.image[margin : margin + SIDE, margin : margin + SIDE]
        n_inside = np.bitwise_count(self.references.bits ^ np.packbits(middle).view(np.uint64)).sum(axis=1)
        n_outside = int(self.image.sum()) - int(middle.sum())
        return n_inside.astype(float) + n_outside

    def _elastic_distances(self, rows: Array) -> Array:
        missing = rows[np.isnan(self._known_distances[rows])]
        if len(missing):
            shapes = Shapes(self.references.images[missing])
            only_target = np.zeros(1, int)
            forward = self._shape.costs(0, shapes, np.arange(len(missing)))
            backward = np.concatenate([shapes.costs(index, self._shape, only_target) for index in range(len(missing))])
            edges = edge_mismatches(self._portrait, self.references.portraits[missing])
            self._known_distances[missing] = STRAIN_WEIGHT * (forward + backward) + EDGE_WEIGHT * edges
        return self._known_distances[rows]

    def _rank(self, rows: Array, distances: Array) -> Answer:
        references = self.references
        order = np.argsort(distances, kind="stable")
        rows = rows[order]
        distances = distances[order]
        labels = references.labels[rows]
        ranking = []
        for digit in range(N_DIGITS):
            best = np.flatnonzero(labels == digit)[: len(RANK_WEIGHTS)]
            votes = np.where(references.sources[rows[best]] == "taught", TAUGHT_VOTES, 1)
            ranking.append(RankedDigit(digit, _cost(distances[best].repeat(votes))))
        nearest = tuple(
            Neighbour(
                int(references.labels[row]), float(distance), references.images[row], references.sources[row].item()
            )
            for row, distance in zip(rows[:N_NEAREST], distances, strict=False)
        )
        return Answer(tuple(sorted(ranking, key=lambda ranked: ranked.cost)), nearest)


def _cost(distances: Array) -> float:
    """Average the first of the ascending distances. The later ones are capped, since a rare style has few neighbours."""
    nearest = np.append(distances, np.full(len(RANK_WEIGHTS), np.inf))[: len(RANK_WEIGHTS)]
    cap = 1.4 * nearest[0] + 0.1
    return float(np.minimum(nearest, cap) @ RANK_WEIGHTS)


def _despeckle(image: Array) -> Array:
    """Remove the marks of one or two pixels. If nothing is left, return a dot."""
    mark_map, _ = label_marks(image)
    is_kept = (np.bincount(mark_map.ravel()) > 2)[mark_map] & (mark_map > 0)
    return is_kept if is_kept.any() else np.ones((1, 1), bool)

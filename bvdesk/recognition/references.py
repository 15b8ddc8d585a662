"""What a drawing is compared with: the shipped digits, drawings of the prototypes, and the user's taught digits."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from bvdesk.core.assets import RESOURCES
from bvdesk.core.cancel import checkpoint
from bvdesk.core.samples import Array
from bvdesk.datasets.digits.bitmap import SIDE
from bvdesk.datasets.digits.collection import shipped
from bvdesk.recognition.drawing import Form
from bvdesk.recognition.portraits import outlines
from bvdesk.recognition.taught import Lesson

LETTER = 10  # the label of a reference that is there to be no digit
ALL = 0  # in place of a number of references for each digit
COUNTS = (1, 2, 3, 5, 10, 20, 50, 100, 200, 500, ALL)


@dataclass(frozen=True, eq=False)
class References:
    """The first rows are the shipped digits, in their order."""

    images: Array  # (n, 16, 16), binary
    portraits: Array
    labels: Array
    sources: Array  # "MNIST", "prototype" or "taught"
    outlines: Array

    @cached_property
    def bits(self) -> Array:
        return np.packbits(self.images.reshape(len(self.images), -1), axis=1).view(np.uint64)

    @cached_property
    def letters(self) -> Array:
        return np.flatnonzero(self.labels == LETTER)

    @cached_property
    def _of_digits(self) -> list[Array]:
        return [np.flatnonzero((self.labels == digit) & (self.sources != "taught")) for digit in range(10)]

    def rows(self, count: int = ALL, draw: int = 0) -> Array:
        """So many of each digit, at random. The sets of one `draw` are nested, and only ALL holds taught digits."""
        if count == ALL:
            return np.flatnonzero(self.labels != LETTER)
        random = np.random.default_rng(draw)
        return np.concatenate([random.permutation(own)[:count] for own in self._of_digits])

    def with_lessons(self, lessons: Sequence[Lesson], form: Form) -> "References":
        if not lessons:
            return self
        images, portraits = [], []
        for lesson in lessons:
            checkpoint()
            images.append(lesson.drawing.image(form))
            portraits.append(lesson.drawing.portrait(form))
        return References(
            np.concatenate([self.images, images]),
            np.concatenate([self.portraits, portraits]),
            np.append(self.labels, [lesson.digit for lesson in lessons]),
            np.append(self.sources, np.full(len(lessons), "taught")),
            np.concatenate([self.outlines, outlines(np.array(portraits))]),
        )


@cache
def shipped_references(form: Form) -> References:
    with np.load(RESOURCES / "digits" / "references.npz") as stored:
        images = np.unpackbits(stored[form], axis=1).reshape(-1, SIDE, SIDE)
        portraits, labels = stored[f"{form}_portraits"], stored["labels"].astype(int)
    sources = np.where(np.arange(len(labels)) < len(shipped().labels), "MNIST", "prototype")
    return References(images, portraits, labels, sources, outlines(portraits))

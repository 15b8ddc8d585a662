"""What a drawing is compared with: the shipped digits, drawings of the prototypes, and the user's taught digits."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal

import numpy as np

from bvdesk.core.assets import RESOURCES
from bvdesk.core.cancel import checkpoint
from bvdesk.core.samples import Array
from bvdesk.datasets.digits.bitmap import SIDE
from bvdesk.datasets.digits.collection import load_shipped_digits
from bvdesk.recognition.drawing import Form
from bvdesk.recognition.portraits import outlines
from bvdesk.recognition.taught import TaughtDigit

Source = Literal["MNIST", "prototype", "taught"]

N_DIGITS = 10
LETTER = 10  # the label of a reference that is there to be no digit
ALL = 0  # in place of a number of references for each digit
COUNTS = (1, 2, 3, 5, 10, 20, 50, 100, 200, 500, ALL)  # the numbers of references for each digit that are on offer


@dataclass(frozen=True, eq=False)
class References:
    """Labelled digits and letters, all in one form. The first rows are the shipped digits, in their order."""

    images: Array  # (n, 16, 16), binary
    portraits: Array  # (n, 24, 24)
    labels: Array  # (n,): a digit, or LETTER
    sources: Array  # (n,), of Source
    outlines: Array  # (n, features), of the portraits

    @cached_property
    def bits(self) -> Array:
        """The images packed into (n, 4) uint64."""
        return np.packbits(self.images.reshape(len(self.images), -1), axis=1).view(np.uint64)

    @cached_property
    def letter_rows(self) -> Array:
        return np.flatnonzero(self.labels == LETTER)

    @cached_property
    def _shipped_rows_by_digit(self) -> list[Array]:
        return [np.flatnonzero((self.labels == digit) & (self.sources != "taught")) for digit in range(N_DIGITS)]

    def rows(self, count: int = ALL, seed: int = 0) -> Array:
        """Draw so many rows of each digit at random. The sets of one seed are nested, and only ALL includes taught digits."""
        if count == ALL:
            return np.flatnonzero(self.labels != LETTER)
        rng = np.random.default_rng(seed)
        return np.concatenate([rng.permutation(rows)[:count] for rows in self._shipped_rows_by_digit])

    def with_taught(self, taught_digits: Sequence[TaughtDigit], form: Form) -> "References":
        """Return these references, followed by the taught digits."""
        if not taught_digits:
            return self
        images = []
        portraits = []
        for taught in taught_digits:
            checkpoint()
            images.append(taught.drawing.image(form))
            portraits.append(taught.drawing.portrait(form))
        return References(
            np.concatenate([self.images, images]),
            np.concatenate([self.portraits, portraits]),
            np.append(self.labels, [taught.digit for taught in taught_digits]),
            np.append(self.sources, np.full(len(taught_digits), "taught")),
            np.concatenate([self.outlines, outlines(np.array(portraits))]),
        )


@cache
def shipped_references(form: Form) -> References:
    """Load the references that packaging/make_references.py has stored."""
    with np.load(RESOURCES / "digits" / "references.npz") as stored:
        images = np.unpackbits(stored[form], axis=1).reshape(-1, SIDE, SIDE)
        portraits = stored[f"{form}_portraits"]
        labels = stored["labels"].astype(int)
    sources = np.where(np.arange(len(labels)) < len(load_shipped_digits().labels), "MNIST", "prototype")
    return References(images, portraits, labels, sources, outlines(portraits))

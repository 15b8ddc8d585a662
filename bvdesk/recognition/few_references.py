"""How each distance fares with few references: on held-out digits, and on one drawing."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from bvdesk.core.assets import RESOURCES
from bvdesk.core.cancel import checkpoint
from bvdesk.core.samples import Array
from bvdesk.recognition.recogniser import Comparison
from bvdesk.recognition.references import ALL, COUNTS, shipped_references

Distance = Literal["elastic", "hamming"]
DISTANCES: tuple[Distance, Distance] = ("elastic", "hamming")
HELD_OUT = np.arange(0, 5000, 5)  # rows of the shipped digits, each left out of the references in its turn
VOTERS = 20  # random sets of references


def held_out_comparison(row: int) -> Comparison:
    references = shipped_references("scans")
    return Comparison(references.images[row], references.portraits[row], references)


def held_out_answers(row: int) -> Array:
    """(draws, counts, distances). The first draw of references is the one in view, and the second this digit's own."""
    comparison = held_out_comparison(row)
    sets = [[comparison.references.rows(count, draw) for count in COUNTS] for draw in (0, 1 + row)]
    return np.array([[_answers(comparison, rows[rows != row]) for rows in own] for own in sets], np.uint8)


@dataclass(frozen=True, eq=False)
class HeldOut:
    """What `held_out_answers` gives takes a minute, so packaging/make_references.py stores it."""

    answers: Array  # (digits, draws, counts, distances)
    labels: Array
    most: int  # references for each digit in all, on average

    @property
    def counts(self) -> Array:
        return np.array([count or self.most for count in COUNTS])

    def errors(self, distance: Distance) -> Array:
        """The share misread, at each count."""
        return (self.answers[:, 1, :, DISTANCES.index(distance)] != self.labels[:, None]).mean(axis=0)

    def misread_by(self, distance: Distance, count: int) -> list[int]:
        """Rows of the digits that it gets wrong with the references in view; if possible, those that the other gets right."""
        is_wrong = self.answers[:, 0, COUNTS.index(count)] != self.labels[:, None]
        own = is_wrong[:, DISTANCES.index(distance)]
        alone = own & ~is_wrong.all(axis=1)
        return np.random.default_rng(0).permutation(HELD_OUT[alone if alone.any() else own]).tolist()

    def hamming_needs(self, count: int) -> int | None:
        """References for each digit, to equal elastic matching with `count`. None if all of them are too few."""
        goal, errors = self.errors("elastic")[COUNTS.index(count)], np.minimum.accumulate(self.errors("hamming"))
        if errors[-1] > goal:
            return None
        return int(float(f"{np.exp(np.interp(-goal, -errors, np.log(self.counts))):.2g}"))

    def sentence(self, count: int) -> str:
        elastic, hamming = (self.errors(distance)[COUNTS.index(count)] for distance in DISTANCES)
        given = "all the references" if count == ALL else f"{count} reference{'s' * (count > 1)} for each digit"
        found = f"With {given}, elastic matching misreads {elastic:.1%} of held-out digits, and Hamming distance {hamming:.1%}."
        if count == ALL:
            return found
        needs = self.hamming_needs(count)
        return f"{found} To do as well, Hamming needs {f'about {needs}' if needs else f'more than all {self.most:,}'}."


@cache
def held_out() -> HeldOut:
    with np.load(RESOURCES / "digits" / "held_out.npz") as stored:
        return HeldOut(stored["answers"], stored["labels"], int(stored["most"]))


def votes(comparison: Comparison, count: int, without: int | None = None) -> Array:
    """(distances, digits): how many random sets of references give each answer. Sets of ALL are drawn with replacement."""
    accumulator = np.zeros((len(DISTANCES), 10), int)
    for draw in range(VOTERS):
        checkpoint()
        rows = comparison.references.rows(count, draw)
        rows = np.random.default_rng(draw).choice(rows, len(rows)) if count == ALL else rows
        accumulator[
            range(len(DISTANCES)), _answers(comparison, rows[rows != (-1 if without is None else without)])
        ] += 1
    return accumulator


def _answers(comparison: Comparison, rows: Array) -> list[int]:
    return [comparison.by_elastic(rows).digit, comparison.by_hamming(rows).digit]

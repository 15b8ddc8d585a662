"""How each distance fares with few references: on held-out digits, and on one drawing."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from bvdesk.core.assets import RESOURCES
from bvdesk.core.cancel import checkpoint
from bvdesk.core.samples import Array
from bvdesk.recognition.comparison import Comparison
from bvdesk.recognition.references import ALL, COUNTS, N_DIGITS, shipped_references

Distance = Literal["elastic", "hamming"]
DISTANCES: tuple[Distance, Distance] = ("elastic", "hamming")
HELD_OUT_ROWS = np.arange(0, 5000, 5)  # of the shipped digits, each left out of the references in its turn
# A held-out digit is read from two sets of references: those that the pad uses, and a set of its own.
SET_IN_VIEW = 0
OWN_SET = 1
N_VOTING_SETS = 20


def compare_held_out(row: int) -> Comparison:
    """Compare one of the shipped digits with the references. The caller leaves its own row out."""
    references = shipped_references("scans")
    return Comparison(references.images[row], references.portraits[row], references)


def predict_held_out(row: int) -> Array:
    """Return the digits that a held-out one is read as, (sets, counts, distances)."""
    comparison = compare_held_out(row)
    predictions = np.empty((2, len(COUNTS), len(DISTANCES)), np.uint8)
    for which_set, seed in {SET_IN_VIEW: 0, OWN_SET: 1 + row}.items():
        for index, count in enumerate(COUNTS):
            rows = comparison.references.rows(count, seed)
            predictions[which_set, index] = _predict(comparison, rows[rows != row])
    return predictions


@dataclass(frozen=True, eq=False)
class HeldOutResults:
    """What `predict_held_out` gives for all the rows. That takes a minute, so packaging/make_references.py stores it."""

    predictions: Array  # (digits, sets, counts, distances)
    labels: Array  # (digits,)
    max_count: int  # how many references there are for each digit, on average

    @property
    def counts(self) -> Array:
        """COUNTS, with a number in place of ALL."""
        return np.array([self.max_count if count == ALL else count for count in COUNTS])

    def errors(self, distance: Distance) -> Array:
        """Return the share of digits misread, at each count."""
        return (self.predictions[:, OWN_SET, :, DISTANCES.index(distance)] != self.labels[:, None]).mean(axis=0)

    def misread_by(self, distance: Distance, count: int) -> list[int]:
        """List the rows that a distance misreads with the references in view; if possible, those that the other gets right."""
        is_wrong = self.predictions[:, SET_IN_VIEW, COUNTS.index(count)] != self.labels[:, None]
        is_misread = is_wrong[:, DISTANCES.index(distance)]
        is_misread_alone = is_misread & ~is_wrong.all(axis=1)
        rows = HELD_OUT_ROWS[is_misread_alone if is_misread_alone.any() else is_misread]
        return np.random.default_rng(0).permutation(rows).tolist()

    def hamming_needs(self, count: int) -> int | None:
        """Estimate the count at which Hamming distance equals elastic matching with `count`. None means that all are too few."""
        goal = self.errors("elastic")[COUNTS.index(count)]
        errors = np.minimum.accumulate(self.errors("hamming"))
        if errors[-1] > goal:
            return None
        needed = np.exp(np.interp(-goal, -errors, np.log(self.counts)))
        return int(float(f"{needed:.2g}"))

    def sentence(self, count: int) -> str:
        """Say in words how the two distances do with so many references."""
        elastic, hamming = (self.errors(distance)[COUNTS.index(count)] for distance in DISTANCES)
        rates = f"elastic matching misreads {elastic:.1%} of held-out digits, and Hamming distance {hamming:.1%}"
        if count == ALL:
            return f"With all the references, {rates}."
        references = "1 reference" if count == 1 else f"{count} references"
        needed = self.hamming_needs(count)
        needs = f"about {needed}" if needed else f"more than all {self.max_count:,}"
        return f"With {references} for each digit, {rates}. To do as well, Hamming needs {needs}."


@cache
def held_out_results() -> HeldOutResults:
    with np.load(RESOURCES / "digits" / "held_out.npz") as stored:
        return HeldOutResults(stored["answers"], stored["labels"], int(stored["most"]))


def count_votes(comparison: Comparison, count: int, held_out_row: int | None = None) -> Array:
    """Count how many random sets of references give each digit, (distances, digits). Sets of ALL are bootstrap samples."""
    votes = np.zeros((len(DISTANCES), N_DIGITS), int)
    for seed in range(N_VOTING_SETS):
        checkpoint()
        rows = comparison.references.rows(count, seed)
        if count == ALL:
            rows = np.random.default_rng(seed).choice(rows, len(rows))
        if held_out_row is not None:
            rows = rows[rows != held_out_row]
        votes[range(len(DISTANCES)), _predict(comparison, rows)] += 1
    return votes


def _predict(comparison: Comparison, rows: Array) -> list[int]:
    """Return the digit that each of the DISTANCES reads."""
    return [comparison.by_elastic(rows).digit, comparison.by_hamming(rows).digit]

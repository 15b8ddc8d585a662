"""Recognising one drawing, and deciding whether to trust the answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import scipy

from bvdesk.core.files import Stamp, stamp_of
from bvdesk.recognition.comparison import Answer, Comparison
from bvdesk.recognition.drawing import Drawing, Form
from bvdesk.recognition.objections import Objection
from bvdesk.recognition.references import References, shipped_references
from bvdesk.recognition.taught import TaughtDigit, read_taught_digits, taught_file

# No digit is claimed for a drawing that is further than this from every reference.
MAX_DISTANCE = {"paths": 2.1, "scans": 2.6}
# No digit is claimed unless the letters cost at least so many times as much as the best digit.
MIN_LEAD_OVER_LETTERS = {"paths": 1.1, "scans": 1.0}
CLEAR_LEAD = 1.2  # a lower lead over the runner-up is a close call

# The highest costs that are trusted in a picture.
MAX_COST = 2.0
MAX_COST_IF_WIDE = 1.5
MAX_COST_IF_ALONE = 2.2

WIDE_ASPECT = 1.25  # the ink's width over its height, beyond which it may be two digits that touch
MAX_WIDE_FILL = 0.7  # of its box; wide ink that fills more is a blot
MAX_THICKNESS = 0.45  # of a stroke, as a share of the digit's size; a thicker one is a blot


@dataclass(frozen=True)
class Recognition:
    """What the recogniser made of one drawing. A digit is claimed only if there is no objection."""

    drawing: Drawing
    comparison: Comparison | None = None  # None if the drawing was refused by its outline
    answer: Answer | None = None  # of elastic matching, from all the references
    objection: Objection | None = None
    is_disputed: bool = False  # whether the two forms of the drawing are read differently

    @property
    def digit(self) -> int | None:
        return self.answer.digit if self.answer and not self.objection else None

    @property
    def cost(self) -> float:
        return self.answer.cost if self.answer and not self.objection else np.inf

    @property
    def lead(self) -> float:
        """The runner-up's cost over the best."""
        return self.answer.runner_up_cost / max(self.answer.cost, 1e-9) if self.answer else 0

    def objection_to_ink(self, is_alone: bool) -> Objection | None:
        """Say why a picture's ink, which may be broken or joined to other ink, is not trusted as this digit."""
        ink = self.drawing.ink
        if ink is None or self.answer is None or self.answer.nearest[0].source == "taught":
            return None
        is_wide = ink.shape[1] > WIDE_ASPECT * len(ink)
        thickness = 2 * scipy.ndimage.distance_transform_edt(np.pad(ink, 1)).max() / max(ink.shape)
        if thickness > MAX_THICKNESS or (is_wide and ink.mean() > MAX_WIDE_FILL):
            return Objection.BLOT
        if is_alone and self.drawing.form == "scans":
            # The references are scans of single digits too, so even a close call on such a picture is mostly right.
            is_unclear = self.cost > MAX_COST_IF_ALONE
        else:
            is_unclear = self.is_disputed or self.cost > (MAX_COST_IF_WIDE if is_wide else MAX_COST)
        return Objection.UNCLEAR if is_unclear else None


class Recogniser:
    """A nearest-neighbour classifier of drawings, over the shipped references and some taught digits."""

    def __init__(self, taught_digits: Sequence[TaughtDigit] = ()) -> None:
        self.taught_digits = tuple(taught_digits)
        self._references: dict[Form, References] = {}

    def read(self, drawing: Drawing) -> Recognition:
        """Recognise a drawing. A close call on a picture's ink is matched in both forms, and the clearer one stands."""
        if drawing.objection:
            return Recognition(drawing, objection=drawing.objection)
        first = self._match(drawing, drawing.form)
        if drawing.ink is None or first.lead >= CLEAR_LEAD:
            return first
        second = self._match(drawing, "scans" if drawing.form == "paths" else "paths")
        clearer = second if second.lead > first.lead else first
        return replace(clearer, is_disputed=second.digit != first.digit)

    def _match(self, drawing: Drawing, form: Form) -> Recognition:
        if form not in self._references:
            self._references[form] = shipped_references(form).with_taught(self.taught_digits, form)
        references = self._references[form]
        comparison = Comparison(drawing.image(form), drawing.portrait(form), references)
        answer = comparison.by_elastic(references.rows())
        nearest = answer.nearest[0]
        objection = None
        if nearest.distance > MAX_DISTANCE[form]:
            objection = Objection.UNLIKE_ANY_DIGIT
        elif nearest.source != "taught" and comparison.letter_cost() < MIN_LEAD_OVER_LETTERS[form] * answer.cost:
            objection = Objection.LIKE_A_LETTER
        return Recognition(drawing, comparison, answer, objection)


def load_recogniser() -> Recogniser:
    """Return a recogniser with the user's taught digits, as they are now."""
    return _cached_recogniser(taught_file(), stamp_of(taught_file()))


@lru_cache(maxsize=1)
def _cached_recogniser(_path: Path, _stamp: Stamp | None) -> Recogniser:
    """Make a recogniser. The arguments are only the cache's key, so that a changed file is read again."""
    return Recogniser(read_taught_digits())

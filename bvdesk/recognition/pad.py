"""What is on the drawing pad, how it is looked at, and what the two distances make of it."""

import base64
import io
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Annotated, Any, Literal

import numpy as np
from PIL import Image
from pydantic import Field, field_validator

from bvdesk.core.errors import SettingError
from bvdesk.core.samples import Array
from bvdesk.core.settings import Settings, listed
from bvdesk.datasets.digits.collection import shipped
from bvdesk.recognition.drawing import Drawing
from bvdesk.recognition.few_references import held_out_comparison, votes
from bvdesk.recognition.numbers import Number, PlacedDigit, read_number
from bvdesk.recognition.pictures import WORKING
from bvdesk.recognition.recogniser import SHOWN, Answer, Comparison, Disturbance, Recogniser, Recognition
from bvdesk.recognition.references import ALL, COUNTS
from bvdesk.recognition.segmentation import writing_of, writings_in

MOST_STROKES, MOST_POINTS = 1000, 100_000
Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]
Stroke = Annotated[tuple[tuple[Coordinate, Coordinate], ...], Field(min_length=1, max_length=MOST_POINTS)]
TREMOR = 7.0  # a drawing smaller than this is a tap


class Pad(Settings):
    """It holds strokes, or a picture, or a held-out digit."""

    strokes: tuple[Stroke, ...] = Field((), max_length=MOST_STROKES)  # x, and y downward, on a pad about 400 high
    picture: str = Field("", max_length=8_000_000, repr=False)  # a PNG, in base 64
    case: int | None = Field(None, ge=0, lt=5000)  # a row of the shipped digits
    references: int = ALL  # for each digit
    shift: int = Field(0, ge=-4, le=4)  # pixels
    slant: int = Field(0, ge=-5, le=5)  # tenths
    speckle: int = Field(0, ge=0, le=20)  # percent
    digit: int = Field(0, ge=0, le=100)  # which of several is looked at
    neighbour: int = Field(0, ge=0, lt=SHOWN)  # which of its nearest references it is matched onto
    bent: int = Field(100, ge=0, le=100)  # percent of the way there
    charts: Literal["all", "match", "references"] = "all"

    @field_validator("references")
    @classmethod
    def _offered(cls, count: int) -> int:
        if count not in COUNTS:
            raise SettingError("references", f"must be {listed(list(map(str, COUNTS)))}.")
        return count

    @field_validator("picture")
    @classmethod
    def _readable(cls, picture: str) -> str:
        try:
            if picture:
                _decoded(picture)
        except Exception:  # Pillow's decoders raise many kinds
            raise SettingError("picture", "is damaged.") from None
        return picture

    @property
    def is_empty(self) -> bool:
        return not (self.strokes or self.picture or self.case is not None)

    @property
    def content(self) -> dict[str, Any]:
        return {"strokes": self.strokes, "picture": self.picture, "case": self.case}

    @property
    def image(self) -> Image.Image | None:
        if self.case is not None:
            ink = np.pad(shipped().images[self.case].reshape(16, 16), 3)
            return Image.fromarray(255 - 255 * ink).convert("RGBA")
        return _decoded(self.picture) if self.picture else None

    def with_(self, **changes: Any) -> "Pad":
        return self.model_copy(update=changes)

    def holding(self, **content: Any) -> "Pad":
        """In place of what it holds now."""
        emptied = self.with_(strokes=(), picture="", case=None, digit=0, neighbour=0, bent=100)
        return emptied.with_(**content)


def encoded_picture(picture: Image.Image) -> str:
    picture.save(file := io.BytesIO(), "PNG", compress_level=1, icc_profile=None)
    return base64.b64encode(file.getvalue()).decode()


@lru_cache(maxsize=2)
def _decoded(picture: str) -> Image.Image:
    with Image.open(io.BytesIO(base64.b64decode(picture)), formats=("PNG",)) as opened:
        if max(opened.size) > WORKING:
            raise ValueError("too large")
        return opened.convert("RGBA")


@dataclass(frozen=True, eq=False)
class Verdicts:
    """On one digit, after the disturbance, and from the references in view."""

    comparison: Comparison
    elastic: Answer
    hamming: Answer


@dataclass(frozen=True, eq=False)
class PadReading:
    """Whether a number is claimed is settled before the disturbance, and with all the references."""

    pad: Pad
    number: Number
    verdicts: tuple[Verdicts | None, ...]  # for each of its digits, unless that was not even matched

    @property
    def place(self) -> int:
        return min(self.pad.digit, len(self.verdicts) - 1)

    @property
    def chosen(self) -> Verdicts | None:
        return self.verdicts[self.place] if self.verdicts else None

    @property
    def texts(self) -> tuple[str, str]:
        """The number, by elastic matching and by Hamming distance."""
        if self.number.objection:
            return "?", "?"
        found = list(filter(None, self.verdicts))
        return "".join(str(each.elastic.digit) for each in found), "".join(str(each.hamming.digit) for each in found)

    @property
    def label(self) -> int | None:
        """Of a held-out digit."""
        return None if self.pad.case is None else int(shipped().labels[self.pad.case])

    @property
    def votes(self) -> Array | None:
        return _votes(self.chosen.comparison, self.pad.references, self.pad.case) if self.chosen else None

    def with_charts(self, charts: str) -> "PadReading":
        return replace(self, pad=self.pad.with_(charts=charts))


_votes = lru_cache(maxsize=16)(votes)
_disturbed = lru_cache(maxsize=8)(Comparison.disturbed)


def read_pad(recogniser: Recogniser, pad: Pad) -> PadReading:
    number = _number(recogniser, pad.strokes, pad.picture, pad.case)
    disturbance = Disturbance(pad.shift, pad.slant / 10, pad.speckle / 100)

    def verdicts(digit: PlacedDigit) -> Verdicts | None:
        if digit.recognition.comparison is None:
            return None
        comparison = _disturbed(digit.recognition.comparison, disturbance)
        rows = comparison.references.rows(pad.references)
        rows = rows if pad.case is None else rows[rows != pad.case]
        return Verdicts(comparison, comparison.by_elastic(rows), comparison.by_hamming(rows))

    return PadReading(pad, number, tuple(map(verdicts, number.digits)))


@lru_cache(maxsize=4)
def _number(recogniser: Recogniser, strokes: tuple[Stroke, ...], picture: str, case: int | None) -> Number:
    if case is not None:
        return Number((PlacedDigit((0, 0, 0, 0), Recognition("", Drawing(), held_out_comparison(case))),))
    if picture:
        return read_number(recogniser, *writings_in(_decoded(picture)))
    arrays = tuple(np.array(stroke, float) for stroke in strokes)
    is_tap = arrays and np.ptp(np.concatenate(arrays), axis=0).max() < TREMOR
    return read_number(recogniser, writing_of(Drawing((arrays[0][:1],) if is_tap else arrays)))

"""A number is claimed only when its digits account for all the ink. All the pictures are model-made."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from bvdesk.data.digits.ink import CLUTTERED, CUT
from bvdesk.data.digits.numbers import NOT_WHOLE, ROWS, read_number
from bvdesk.data.digits.pictures import shrunk
from bvdesk.data.digits.recogniser import BLOT, Recogniser
from bvdesk.data.digits.writing import writings_in
from tests.making import command, drawn

RECOGNISER = Recogniser()
PICTURES = Path(__file__).parent / "pictures"


def read(picture):
    return read_number(RECOGNISER, *writings_in(shrunk(picture)))


def sample(name):
    with Image.open(PICTURES / f"{name}.png") as picture:
        return picture.copy()


def written(*digits, size=(420, 220)):
    """Each digit is given with its left, top, height and colour."""
    picture = Image.new("RGB", size, (235, 235, 235))
    for digit, left, top, height, colour in digits:
        strokes = drawn(digit).strokes
        points = np.concatenate(strokes)
        for stroke in strokes:
            path = (stroke - points.min(axis=0)) * height / np.ptp(points[:, 1]) + (left, top)
            ImageDraw.Draw(picture).line(path.ravel().tolist(), colour, 2 + height // 30, joint="curve")
    return picture


@pytest.mark.parametrize(
    "name",
    ["control_0123456789", "small_zeros_3005", "slope_drop_58209360", "slope_5820936147", "patchy_73526", "uneven_62917",
     "uneven_4030", "desk_6", "margin_47", "neighbour_8", "round_4"],
)  # fmt: skip
def test_the_number_in_the_name_is_read(name):
    assert read(sample(name)).text == name.split("_")[-1]


def test_digits_that_touch_are_not_taken_for_one():
    assert read(sample("touch_500")).text in ("500", "?")


@pytest.mark.parametrize(
    ("name", "reason"),
    [("decimal_2.5", NOT_WHOLE), ("minus_-7", NOT_WHOLE), ("half", NOT_WHOLE), ("percent", NOT_WHOLE),
     ("blank_blob", BLOT), ("page_rows", ROWS)],
)  # fmt: skip
def test_what_is_no_whole_number_gets_the_true_reason(name, reason):
    outcome = command("classify", PICTURES / f"{name}.png")
    assert outcome.stdout.split()[-1] == "?"
    assert reason in outcome.stderr


@pytest.mark.parametrize("desk", ["black", "saddlebrown"])
@pytest.mark.parametrize("border", [(150, 0, 0, 0), (0, 0, 12, 0), (0, 90, 0, 0), (120, 100, 120, 100)])
def test_a_desk_on_any_side_is_no_digit(desk, border):
    picture = written((4, 90, 60, 100, "gray"), (7, 220, 60, 100, "gray"))
    assert read(ImageOps.expand(picture, border, desk)).text == "47"


def test_no_colour_of_ink_vanishes():
    assert read(written((3, 40, 60, 100, "red"), (5, 160, 60, 100, "green"), (7, 280, 60, 100, "blue"))).text == "357"


def test_a_raised_ring_is_no_zero():
    assert read(written((3, 60, 70, 100, "black"), (0, 170, 50, 36, "black"))).objection == NOT_WHOLE


def test_a_number_that_runs_off_the_picture_gets_no_answer():
    picture = written((2, 40, 60, 100, "black"), (5, 160, 60, 100, "black"), (8, 280, 60, 100, "black"))
    assert read(picture).text == "258"
    assert read(picture.crop((0, 0, 305, 220))).objection == CUT


def test_small_writing_around_a_digit_is_not_ignored():
    small = [(digit, 20 + 38 * digit, 230, 30, "black") for digit in range(10)]
    assert read(written((6, 160, 20, 130, "black"), *small, size=(420, 290))).objection == CLUTTERED

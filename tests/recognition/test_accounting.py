"""A number is claimed only when its digits account for all the ink. All the pictures are model-made."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from bvdesk.recognition.background import darkness_maps
from bvdesk.recognition.numbers import read_number
from bvdesk.recognition.objections import Objection
from bvdesk.recognition.pictures import to_working_size
from bvdesk.recognition.recogniser import Recogniser
from bvdesk.recognition.segmentation import segment_picture, segment_strokes
from tests.making import command, drawn

RECOGNISER = Recogniser()
PICTURES = Path(__file__).parent / "pictures"


def read(picture):
    return read_number(RECOGNISER, *segment_picture(to_working_size(picture)))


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
    [("decimal_2.5", Objection.STRAY_MARK), ("minus_-7", Objection.STRAY_MARK),
     ("half", Objection.STRAY_MARK), ("percent", Objection.STRAY_MARK),
     ("blank_blob", Objection.BLOT), ("page_rows", Objection.SEVERAL_ROWS)],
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


def test_red_green_and_blue_ink_are_read_alike():
    assert read(written((3, 40, 60, 100, "red"), (5, 160, 60, 100, "green"), (7, 280, 60, 100, "blue"))).text == "357"


def test_a_pale_digit_between_dark_ones_does_not_vanish():
    assert (
        read(written((3, 40, 60, 100, "black"), (5, 160, 60, 100, "darkgray"), (7, 280, 60, 100, "black"))).text
        == "357"
    )


@pytest.mark.parametrize(("keeps_margins", "answers"), [(False, {"21"}), (True, {"21", "?"})])
def test_a_straight_one_at_the_edge_does_not_vanish(keeps_margins, answers):
    picture = written((2, 40, 60, 100, "black"))
    ImageDraw.Draw(picture).line([180, 58, 178, 162], "black", 5)
    assert read(picture.crop((38, 0, 182, 220) if keeps_margins else (38, 58, 182, 162))).text in answers


def test_most_of_a_second_digit_is_no_sliver():
    assert (
        read(written((2, 40, 60, 100, "black"), (5, 160, 60, 100, "black")).crop((0, 0, 208, 220))).objection
        == Objection.CUT_OFF
    )


def test_the_shadow_of_a_sheets_edge_is_no_one():
    picture = written((4, 250, 60, 400, "black"), size=(700, 600))
    ImageDraw.Draw(picture).line([90, 250, 92, 560], (160, 160, 160), 3)
    assert read(picture).text == "4"


def test_a_cameras_sharpening_makes_no_band_of_shade():
    row = written(*((digit, 100 + 80 * digit, 300, 70, "black") for digit in range(7)), size=(1000, 700))
    sharpened = Image.eval(row.convert("L"), lambda level: 40 + level // 2).filter(ImageFilter.UnsharpMask(1, 150, 0))
    unevenly_lit = np.asarray(sharpened) * np.linspace(0.8, 1.1, 1000)
    (darkness,) = darkness_maps(Image.fromarray(unevenly_lit.astype(np.uint8)).convert("RGBA"))
    assert np.median(darkness[305:365, 120:540]) < 0.02


def test_a_minus_at_some_distance_is_no_speck():
    picture = written((7, 260, 60, 100, "black"))
    ImageDraw.Draw(picture).line([120, 110, 148, 110], "black", 5)
    assert read(picture).objection == Objection.STRAY_MARK


def test_a_drawn_four_keeps_an_arm_that_stands_off():
    strokes = np.array([(10.0, 5), (2, 50), (32, 50)]), np.array([(48.0, 0), (48, 100)])
    assert read_number(RECOGNISER, segment_strokes(strokes)).text == "4"


def test_a_disputed_digit_is_doubted():
    (digit,) = read(written((3, 160, 60, 100, "black"))).digits
    assert replace(digit.recognition, is_disputed=False).objection_to_ink(is_alone=False) is None
    assert replace(digit.recognition, is_disputed=True).objection_to_ink(is_alone=False) is Objection.UNCLEAR


def test_a_raised_ring_is_no_zero():
    assert read(written((3, 60, 70, 100, "black"), (0, 170, 50, 36, "black"))).objection == Objection.STRAY_MARK


def test_a_number_that_runs_off_the_picture_gets_no_answer():
    picture = written((2, 40, 60, 100, "black"), (5, 160, 60, 100, "black"), (8, 280, 60, 100, "black"))
    assert read(picture).text == "258"
    assert read(picture.crop((0, 0, 305, 220))).objection == Objection.CUT_OFF


def test_small_writing_around_a_digit_is_not_ignored():
    small = [(digit, 20 + 38 * digit, 230, 30, "black") for digit in range(10)]
    assert read(written((6, 160, 20, 130, "black"), *small, size=(420, 290))).objection == Objection.CLUTTERED

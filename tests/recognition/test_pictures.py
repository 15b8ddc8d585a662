"""Pictures of real kinds of paper, numbers and letters. All are model-made."""

import numpy as np
import pytest
from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from bvdesk.recognition.numbers import read_number
from bvdesk.recognition.objections import Objection
from bvdesk.recognition.pictures import to_working_size
from bvdesk.recognition.recogniser import Recogniser
from bvdesk.recognition.segmentation import segment_picture, segment_strokes
from tests.making import command, drawn
from tests.recognition.sheets import KINDS, in_a_row, sheet

RECOGNISER = Recogniser()


def read(picture):
    return read_number(RECOGNISER, *segment_picture(to_working_size(picture))).text


def strokes_of(text):
    return [drawn(int(digit)).strokes for digit in text]


def printed(text):
    picture = Image.new("L", (100 + 70 * len(text), 300 if "\n" in text else 180), 255)
    ImageDraw.Draw(picture).text((40, 30), text, 0, ImageFont.truetype(findfont("DejaVu Sans"), 100))
    return picture


@pytest.mark.parametrize("kind", KINDS)
def test_digits_on_any_paper_and_nothing_on_it_empty(kind):
    for seed, text in enumerate(["4", "1", "705", "2"], 10 * KINDS.index(kind)):
        assert read(sheet(kind, strokes_of(text), seed, is_photo=seed % 2)) == text
        assert read(sheet(kind, [], seed, is_photo=seed % 2)) == "?"


@pytest.mark.parametrize("text", ["11", "17", "2024", "90536", "48"])
def test_a_row_of_drawn_digits_is_one_number(text):
    strokes, spans = in_a_row(strokes_of(text), np.random.default_rng(0))
    number = read_number(RECOGNISER, segment_strokes(strokes))
    assert number.text == text
    np.testing.assert_allclose([digit.box[::2] for digit in number.digits], spans, atol=2)


def test_a_four_whose_strokes_do_not_touch_is_one_digit():
    strokes = np.array([[20.0, 0], [4, 40], [4, 62], [30, 64]]), np.array([[42.0, 30], [38, 100]])
    assert read_number(RECOGNISER, segment_strokes(strokes)).text == "4"


def test_print_is_read_but_not_letters_fractions_signs_or_two_rows():
    assert read(printed("2024")) == "2024"
    for text in [*"AEHKMNRWXkmw", "3.5", ".7", "-7", "12\n34", "4K"]:
        assert read(printed(text)) == "?", text


def test_pencil_that_is_pressed_hard_in_one_place():
    picture, (ring, stem) = Image.new("L", (140, 170), 245), (1.2 * stroke + 25 for stroke in drawn(9).strokes)
    for stroke, level in ((ring, 205), (stem, 205), (ring[len(ring) // 2 : -len(ring) // 4], 110)):
        ImageDraw.Draw(picture).line(stroke.ravel().tolist(), level, 4)
    assert read(picture.filter(ImageFilter.GaussianBlur(1))) == "9"


@pytest.mark.parametrize("digit", range(10))
def test_a_digit_cropped_to_its_ink_keeps_its_straight_strokes(digit):
    picture = Image.new("L", (300, 300), 0)
    for stroke in drawn(digit).strokes:
        ImageDraw.Draw(picture).line((2 * stroke + 30).ravel().tolist(), 255, 5)
    assert read(picture.crop(picture.getbbox()).point(lambda level: 255 - level)) == str(digit)


@pytest.mark.parametrize(
    "corners",
    [
        [(60, 30), (340, 30), (340, 270), (60, 270)],  # a sheet on a table
        [(140, 20), (260, 20), (260, 280), (140, 280)],
        [(110, 0), (400, 0), (400, 300), (110, 300)],  # its edge
        [(0, 0), (400, 0), (0, 300)],
        [(0, 0), (190, 0), (190, 300), (196, 300), (196, 0), (400, 0), (400, 300), (0, 300)],  # a fold
    ],
)
@pytest.mark.parametrize("table", [30, 170])
def test_an_empty_sheet_with_its_surroundings_gets_no_answer(corners, table):
    picture = Image.new("L", (400, 300), table)
    ImageDraw.Draw(picture).polygon(corners, 235)
    assert read(picture.filter(ImageFilter.GaussianBlur(1))) == "?"


@pytest.mark.parametrize("form", ["BMP", "WEBP", "TIFF", "GIF"])
def test_any_usual_format_whatever_its_suffix(tmp_path, form):
    printed("17").save(tmp_path / "scan.png", form)
    assert command("classify", tmp_path / "scan.png").stdout.split()[-1] == "17"


def test_two_rows_of_strokes_get_no_answer():
    strokes = tuple(np.array([[x, y], [x, y + 100.0]]) for x in (0, 50) for y in (0, 160))
    assert read_number(RECOGNISER, segment_strokes(strokes)).objection is Objection.SEVERAL_ROWS


def test_what_is_erased_to_transparency_is_forgotten():
    assert np.asarray(to_working_size(Image.new("RGBA", (9, 9), (200, 10, 10, 0)))).max() == 0

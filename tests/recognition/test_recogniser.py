"""The drawings here are model-made, and differ from the prototypes."""

import json

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

import bvdesk
from bvdesk.recognition import taught
from bvdesk.recognition.drawing import Drawing
from bvdesk.recognition.numbers import read_number
from bvdesk.recognition.pad import read_pad
from bvdesk.recognition.pictures import to_working_size
from bvdesk.recognition.recogniser import Recogniser
from bvdesk.recognition.segmentation import segment_picture
from tests.making import SAMPLE_STROKES, command, drawn, pad_of, study

RECOGNISER = Recogniser()


def page(digit, size=(300, 300), at=(200, 20), scale=0.5, pen=4, ink="black", ground="white", mode="RGB"):
    picture = Image.new(mode, size, ground)
    for stroke in drawn(digit).strokes:
        ImageDraw.Draw(picture).line((stroke * scale + at).ravel().tolist(), ink, pen, joint="curve")
    return picture


def photo(digit, chalk=False, zoom=1):
    """A sheet under uneven light, with a shadow, grain, dirt and the table's edge."""
    width, height = 400 * zoom, 300 * zoom
    picture = page(digit, (width, height), (175 * zoom, 75 * zoom), zoom, 3 * zoom, (40, 50, 120), (235, 230, 215))
    ImageDraw.Draw(picture).rectangle((0, 0, 15 * zoom, height), (70, 45, 30))
    ImageDraw.Draw(picture).circle((350 * zoom, 250 * zoom), 1.25 * zoom, (60, 60, 60))
    y, x = np.mgrid[:height, :width] / zoom
    light = (1 - 0.35 * x / 400) * (1 - 0.4 / (1 + np.exp((325 - x - y) / 6.25)))
    grain = np.random.default_rng(digit).normal(0, 4, (height, width, 1))
    pixels = np.asarray(picture.filter(ImageFilter.GaussianBlur(0.375 * zoom))) * light[..., None] + grain
    return Image.fromarray((255 - pixels if chalk else pixels).clip(0, 255).astype(np.uint8))


def read(picture):
    text = read_number(RECOGNISER, *segment_picture(to_working_size(picture))).text
    return None if text == "?" else int(text)


@pytest.mark.parametrize("digit", SAMPLE_STROKES)
def test_every_digit_at_any_size_and_place(digit):
    for scale, place in ((1, 0), (0.12, 3), (40, -9000), (0.01, 0)):
        assert RECOGNISER.read(Drawing(tuple(stroke * scale + place for stroke in drawn(digit).strokes))).digit == digit


@pytest.mark.parametrize("digit", SAMPLE_STROKES)
def test_every_digit_as_a_picture(digit):
    assert [read(page(digit, scale=2, at=(60, 40), pen=pen)) for pen in (2, 24)] == [digit, digit]


@pytest.mark.parametrize("digit", SAMPLE_STROKES)
def test_every_digit_in_a_photo_larger_than_the_working_size(digit):
    assert read(photo(digit, chalk=digit == 3, zoom=4)) == digit


def test_a_thin_small_one_in_a_corner():
    picture = Image.new("L", (400, 400), 255)
    ImageDraw.Draw(picture).line((5, 4, 5, 24), 0)
    assert read(picture) == RECOGNISER.read(Drawing((np.array([[5.0, 4], [5, 24]]),))).digit == 1


@pytest.mark.parametrize(
    ("ink", "ground"),
    [("black", "white"), ("white", "black"), ("black", "gray"), ("white", "gray"), ("#c00000", "#006000"),
     ("black", (0, 0, 0, 0)), ("white", (255, 255, 255, 0)), ("#b0b0b0", "#d0d0d0")],
)  # fmt: skip
def test_a_small_seven_on_any_ground(ink, ground):
    assert read(page(7, ink=ink, ground=ground, mode="RGBA")) == 7


def test_no_digit_is_claimed_for_a_blank_a_dot_or_a_scribble():
    random, turns = np.random.default_rng(0), np.linspace(0, 30, 300)
    dot = Image.new("L", (200, 200), 255)
    ImageDraw.Draw(dot).circle((50, 50), 6, 0)
    strokes = [
        [[5.0, 5]], [[100.0, 100], [101, 101], [100, 102]], [[0.0, 0], [90, 2]],
        np.column_stack([turns * np.cos(turns), turns * np.sin(turns)]),
        [[10.0 * step, 90 * (step % 2)] for step in range(10)],
        *random.uniform(0, 200, (10, 20, 2)), *random.normal(0, 9, (10, 80, 2)).cumsum(axis=1),
    ]  # fmt: skip
    assert {RECOGNISER.read(Drawing((np.array(stroke),))).digit for stroke in strokes} == {None}
    noise = Image.fromarray(random.normal(200, 8, (300, 300)).astype(np.uint8))
    scribble = Image.new("L", (220, 220), 255)
    ImageDraw.Draw(scribble).line(random.uniform(10, 200, 50).tolist(), 0, 4)
    assert {RECOGNISER.read(Drawing()).digit, *map(read, (Image.new("L", (50, 50), 9), dot, noise, scribble))} == {None}


def test_a_shift_fools_hamming_distance_alone():
    texts = [read_pad(RECOGNISER, pad_of(drawn(digit).strokes, shift=4)).texts for digit in range(10)]
    assert "".join(elastic for elastic, _ in texts) == "0123456789"
    assert sum(hamming == elastic for elastic, hamming in texts) < 7


def test_teaching_persists_changes_the_answer_and_leaves_experiments_alone():
    before = bvdesk.run(study("knn", "digits")).table["total"]
    taught.teach(4, drawn(9))
    taught.teach(2, segment_picture(to_working_size(page(7, pen=9)))[0].drawing_of([0]))
    nine, seven = taught.read_taught_digits()
    recogniser = Recogniser([nine, seven])
    assert [recogniser.read(drawing).digit for drawing in (drawn(9), seven.drawing)] == [4, 2]
    assert bvdesk.run(study("knn", "digits")).table["total"] == before
    taught.forget({nine.key})
    assert Recogniser(taught.read_taught_digits()).read(drawn(9)).digit == 9


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"format": "bvdesk taught digits", "version": 1, "digits": [{"di', "Unterminated"),
        ('{"format": "bvdesk taught digits", "version": 2}', "newer"),
        ('{"format": "bvdesk taught digits", "version": 1, "digits": [{"digit": 11}]}', "not a digit"),
        ("[]", "damaged"),
    ],
)
def test_a_damaged_file_of_taught_digits_is_never_overwritten(content, message):
    taught.taught_file().parent.mkdir()
    taught.taught_file().write_text(content)
    with pytest.raises(bvdesk.InputError, match=message):
        taught.teach(1, drawn(1))
    assert taught.taught_file().read_text() == content


def test_classify_prints_a_line_for_each_drawing(tmp_path):
    lines = [json.dumps({"strokes": [stroke.tolist() for stroke in drawn(digit).strokes]}) for digit in (3, 8)]
    (tmp_path / "d.jsonl").write_text("\r\n".join([*lines, "", '{"strokes": []}']))
    turned = Image.Exif()
    turned[0x0112] = 6
    page(7).rotate(90).save(tmp_path / "p.JPG", exif=turned)
    Image.fromarray(np.asarray(page(2, mode="L"), np.uint16) * 200 + 900).save(tmp_path / "deep.png")
    outcome = command("classify", *(tmp_path / name for name in ("d.jsonl", "p.JPG", "deep.png")))
    assert [line.split("\t")[-1] for line in outcome.stdout.splitlines()] == ["3", "8", "?", "7", "2"]


def test_unreadable_files_name_the_cause(tmp_path):
    page(7).save(tmp_path / "good.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "good.png").read_bytes()[:200])
    (tmp_path / "text.png").write_text("hello")
    (tmp_path / "bad.jsonl").write_text('{"strokes": [[[1, 2]]]}\n{"strokes": [[1, 2]]}')
    Image.new("1", (12_000, 12_000)).save(tmp_path / "huge.png")
    outcome = command("classify", *sorted(tmp_path.iterdir()))
    assert (outcome.exit_code, outcome.stdout[-2:]) == (2, "7\n")
    for cause in ("cut.png is a damaged", "text.png is not a PNG, JPEG", "bad.jsonl, line 2", "huge.png is too large"):
        assert cause in outcome.stderr

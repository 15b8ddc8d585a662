"""The recogniser's accuracy and speed on outside data, and on model-made pictures of it.

    python -m tests.benchmarks.recognition --strokes FILE.jsonl.gz --semeion FILE [--fonts FOLDER] [--tuning] [PART...]

A line of the first file holds "digit", "writer" and "strokes". Each source is in two halves: the one that chose the
recogniser's settings, with --tuning, and otherwise the other. The parts are pen, scans, paper, numbers, empty and letters.
"""

import argparse
import gzip
import json
import time
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from sklearn.datasets import load_digits

from bvdesk.data.digits.collection import read_semeion
from bvdesk.data.digits.drawing import Drawing, parse_strokes
from bvdesk.data.digits.numbers import read_number
from bvdesk.data.digits.pictures import shrunk
from bvdesk.data.digits.recogniser import Recogniser
from bvdesk.data.digits.writing import writing_of, writings_in
from tests.data.digits.paper import KINDS, in_a_row, sheet

RECOGNISER = Recogniser()
UNLIKE_DIGITS = "ACEFHKLMNPRTUVWXYacdefhkmnprtuvwxy"


def read(given):
    writings = [writing_of(given)] if isinstance(given, Drawing) else writings_in(shrunk(given))
    return read_number(RECOGNISER, *writings).text


def report(name, cases):
    """Each case is the right text, and a drawing or a picture."""
    right, unanswered, times = [], [], []
    for text, given in cases:
        start = time.perf_counter()
        answer = read(given)
        times.append(time.perf_counter() - start)
        right.append(answer == str(text))
        unanswered.append(answer == "?")
    shares = f"{np.mean(right):.1%} of {len(right)} right, {np.mean(unanswered):.1%} without an answer"
    print(f"{name}: {shares}; {1e3 * np.median(times):.0f} ms each", flush=True)


def as_picture(darkness, size=None):
    picture = Image.fromarray((255 - 255 * darkness).astype(np.uint8))
    return picture.resize((size, size), Image.Resampling.BICUBIC) if size else picture


def printed(texts, fonts):
    for path in fonts:
        for text in texts:
            picture = Image.new("L", (200 + 90 * len(text), 280), 255)
            ImageDraw.Draw(picture).text((90, 60), text, 0, ImageFont.truetype(path, 120))
            yield text, picture


def parts(given):
    half, seed = slice(int(not given.tuning), None, 2), 0 if given.tuning else 10_000
    with gzip.open(given.strokes) as lines:
        records = [each for each in map(json.loads, lines) if (each["writer"] <= 15) == given.tuning]
    pen = [(str(each["digit"]), parse_strokes(each["strokes"])) for each in records]
    random, semeion, blurred = np.random.default_rng(seed), read_semeion(given.semeion), load_digits()
    some = [pen[place] for place in random.permutation(len(pen))[: given.count]]
    rows = [[pen[place] for place in random.integers(len(pen), size=random.integers(2, 6))] for _ in some]
    rows = [("".join(text for text, _ in row), [drawing.strokes for _, drawing in row]) for row in rows]
    fonts = sorted(given.fonts.rglob("*.[ot]tf"))[half] if given.fonts else []

    yield "pen", "Pen strokes", pen
    scans = list(zip(semeion.labels, semeion.images.reshape(-1, 16, 16), strict=True))[half]
    yield "scans", "Semeion's scans", ((label, as_picture(image)) for label, image in scans)
    yield "scans", "The same, enlarged", ((label, as_picture(image, 96)) for label, image in scans[::3])
    small = list(zip(blurred.target, blurred.images / 16, strict=True))
    small = small[: len(small) // 2] if given.tuning else small[len(small) // 2 :]
    yield "scans", "8 × 8 blurred digits", ((label, as_picture(image)) for label, image in small)
    yield "scans", "The same, enlarged", ((label, as_picture(image, 96)) for label, image in small[::3])
    for kind in ("plain", "ruled", "squared", "box", "underline"):
        sheets = ((text, sheet(kind, [drawing.strokes], seed + number)) for number, (text, drawing) in enumerate(some))
        yield "paper", f"Pen digits on paper: {kind}", sheets
    yield "numbers", "Numbers, drawn", ((text, Drawing(tuple(in_a_row(row, random)[0]))) for text, row in rows)
    sheets = ((text, sheet(KINDS[number % len(KINDS)], row, seed + number)) for number, (text, row) in enumerate(rows))
    yield "numbers", "Numbers, on any paper", sheets
    yield "empty", "Empty paper", (("?", sheet(kind, [], seed + n)) for kind in KINDS for n in range(given.count // 4))
    if fonts:
        yield (
            "letters",
            f"Letters in {len(fonts)} fonts",
            (("?", picture) for _, picture in printed(UNLIKE_DIGITS, fonts)),
        )
        yield "letters", "Digits in those fonts", printed("0123456789", fonts)


def arguments():
    parser = argparse.ArgumentParser()
    for name in ("--strokes", "--semeion", "--fonts"):
        parser.add_argument(name, type=Path, required=name != "--fonts")
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--count", type=int, default=300, help="pictures of each kind")
    parser.add_argument("parts", nargs="*")
    return parser.parse_args()


if __name__ == "__main__":
    chosen = arguments()
    for part, title, its_cases in parts(chosen):
        if part in (chosen.parts or [part]):
            report(title, its_cases)

"""The recogniser's accuracy and speed on outside data, and on model-made pictures of it.

    python -m tests.benchmarks.recognition [--pictures FOLDER] [--postal FILE] [--strokes FILE.jsonl.gz] [--semeion FILE]
        [--fonts FOLDER] [--tuning] [PART...]

The folder of pictures holds labels.csv, with the columns "file" and "number"; "?" labels a picture that should get no answer.
A line of the postal file holds a digit and 256 grays from -1 to 1. A line of strokes holds "digit", "writer" and "strokes".
Each other source is in two halves: the one that chose the recogniser's settings, with --tuning, and otherwise the other.
The parts are pictures, postal, pen, paper, numbers, empty, scans and letters.
"""

import argparse
import csv
import gzip
import json
import time
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from sklearn.datasets import load_digits

from bvdesk.datasets.digits.collection import read_semeion
from bvdesk.recognition.drawing import Drawing
from bvdesk.recognition.numbers import read_number
from bvdesk.recognition.pictures import read_picture, to_working_size
from bvdesk.recognition.recogniser import Recogniser
from bvdesk.recognition.segmentation import segment_picture, segment_strokes
from bvdesk.recognition.strokes import parse_strokes
from tests.recognition.sheets import KINDS, in_a_row, sheet

RECOGNISER = Recogniser()
UNLIKE_DIGITS = "ACEFHKLMNPRTUVWXYacdefhkmnprtuvwxy"


def read(source):
    if isinstance(source, Drawing):
        return read_number(RECOGNISER, segment_strokes(source.strokes)).text
    picture = read_picture(source) if isinstance(source, Path) else to_working_size(source)
    return read_number(RECOGNISER, *segment_picture(picture)).text


def report(name, cases):
    """Each case is the right text, and a drawing, a picture or a picture's path."""
    counts, times = dict.fromkeys(("right", "wrong", "unanswered", "rightly refused"), 0), []
    for text, source in cases:
        start = time.process_time()
        answer = read(source)
        times.append(time.process_time() - start)
        if answer == "?":
            counts["rightly refused" if text == "?" else "unanswered"] += 1
        else:
            counts["right" if answer == str(text) else "wrong"] += 1
    shares = ", ".join(f"{count} {outcome} ({count / len(times):.1%})" for outcome, count in counts.items() if count)
    print(f"{name}: of {len(times)}, {shares}; {1e3 * np.median(times):.0f} ms each", flush=True)


def as_picture(darkness, size=None):
    picture = Image.fromarray((255 - 255 * darkness).astype(np.uint8))
    return picture.resize((size, size), Image.Resampling.BICUBIC) if size else picture


def printed(texts, fonts):
    for path in fonts:
        for text in texts:
            picture = Image.new("L", (200 + 90 * len(text), 280), 255)
            ImageDraw.Draw(picture).text((90, 60), text, 0, ImageFont.truetype(path, 120))
            yield text, picture


def parts(options):
    """Yield the name of a part, a title and its cases, for each source that is given."""
    half = slice(int(not options.tuning), None, 2)
    if options.pictures:
        rows = csv.DictReader((options.pictures / "labels.csv").read_text().splitlines())
        yield "pictures", "Labelled pictures", ((row["number"], options.pictures / row["file"]) for row in rows)
    if options.postal:
        rows = np.loadtxt(options.postal)[half]
        yield "postal", "Postal digits", ((int(row[0]), as_picture((row[1:].reshape(16, 16) + 1) / 2)) for row in rows)
    if options.strokes:
        yield from pen_parts(options)
    if options.semeion:
        yield from scan_parts(options, half)
    if options.fonts:
        fonts = sorted(options.fonts.rglob("*.[ot]tf"))[half]
        letters = (("?", picture) for _, picture in printed(UNLIKE_DIGITS, fonts))
        yield "letters", f"Letters in {len(fonts)} fonts", letters
        yield "letters", "Digits in those fonts", printed("0123456789", fonts)


def scan_parts(options, half):
    semeion, blurred = read_semeion(options.semeion), load_digits()
    scans = list(zip(semeion.labels, semeion.images.reshape(-1, 16, 16), strict=True))[half]
    yield "scans", "Semeion's scans", ((label, as_picture(image)) for label, image in scans)
    yield "scans", "The same, enlarged", ((label, as_picture(image, 96)) for label, image in scans[::3])
    small = list(zip(blurred.target, blurred.images / 16, strict=True))
    small = small[: len(small) // 2] if options.tuning else small[len(small) // 2 :]
    yield "scans", "8 × 8 blurred digits", ((label, as_picture(image)) for label, image in small)
    yield "scans", "The same, enlarged", ((label, as_picture(image, 96)) for label, image in small[::3])


def pen_parts(options):
    seed = 0 if options.tuning else 10_000
    with gzip.open(options.strokes) as lines:
        records = [record for record in map(json.loads, lines) if (record["writer"] <= 15) == options.tuning]
    pen = [(str(record["digit"]), Drawing(parse_strokes(record["strokes"]))) for record in records]
    random = np.random.default_rng(seed)
    some = [pen[index] for index in random.permutation(len(pen))[: options.count]]
    rows = [[pen[index] for index in random.integers(len(pen), size=random.integers(2, 6))] for _ in some]
    rows = [("".join(text for text, _ in row), [drawing.strokes for _, drawing in row]) for row in rows]

    yield "pen", "Pen strokes", pen
    for kind in ("plain", "ruled", "squared", "box", "underline"):
        sheets = ((text, sheet(kind, [drawing.strokes], seed + number)) for number, (text, drawing) in enumerate(some))
        yield "paper", f"Pen digits on paper: {kind}", sheets
    yield "numbers", "Numbers, drawn", ((text, Drawing(tuple(in_a_row(row, random)[0]))) for text, row in rows)
    sheets = ((text, sheet(KINDS[number % len(KINDS)], row, seed + number)) for number, (text, row) in enumerate(rows))
    yield "numbers", "Numbers, on any paper", sheets
    sheets = (("?", sheet(kind, [], seed + n)) for kind in KINDS for n in range(options.count // 4))
    yield "empty", "Empty paper", sheets


def arguments():
    parser = argparse.ArgumentParser()
    for name in ("--pictures", "--postal", "--strokes", "--semeion", "--fonts"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--count", type=int, default=300, help="pictures of each kind")
    parser.add_argument("parts", nargs="*")
    return parser.parse_args()


if __name__ == "__main__":
    options = arguments()
    for part, title, its_cases in parts(options):
        if part in (options.parts or [part]):
            report(title, its_cases)

"""The recogniser's accuracy and speed on outside data.

    python -m tests.benchmarks.recognition --strokes FILE.jsonl.gz --writers 16 30 --semeion FILE

A line of the first file holds "digit", "writer" and "strokes". Semeion's digits go through PNG files.
"""

import argparse
import gzip
import json
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from bvdesk.data.digits.collection import read_semeion
from bvdesk.data.digits.drawing import parse_strokes
from bvdesk.data.digits.pictures import drawings_in, read_picture
from bvdesk.data.digits.recogniser import Recogniser


def report(name, labels, cases):
    recogniser, readings, times = Recogniser(), [], []
    for drawings in cases:
        start = time.perf_counter()
        readings.append(recogniser.read(*drawings))
        times.append(time.perf_counter() - start)
    answers = np.array([-1 if reading.digit is None else reading.digit for reading in readings])
    right = answers == labels
    print(f"{name}: {right.mean():.1%} of {len(right)} right, {np.mean(answers < 0):.2%} turned away", end=", ")
    print(f"{1e3 * np.median(times):.0f} ms each")
    print("  by digit:", *(f"{digit}: {right[labels == digit].mean():.1%}" for digit in range(10)), flush=True)
    return readings


def as_files(images, scale=1, light=False):
    with tempfile.TemporaryDirectory() as folder:
        for image in images:
            Image.fromarray(255 * np.kron(image if light else 1 - image, np.ones((scale, scale), np.uint8))).save(
                f"{folder}/d.png"
            )
            yield drawings_in(read_picture(Path(folder, "d.png")))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--strokes", type=Path)
    parser.add_argument("--writers", type=int, nargs=2, default=(0, 10**9))
    parser.add_argument("--semeion", type=Path)
    given = parser.parse_args()
    if given.strokes:
        with gzip.open(given.strokes) as lines:
            records = [
                each for each in map(json.loads, lines) if given.writers[0] <= each["writer"] <= given.writers[1]
            ]
        report(
            "Pen strokes",
            np.array([each["digit"] for each in records]),
            ([parse_strokes(each["strokes"])] for each in records),
        )
    if given.semeion:
        digits = read_semeion(given.semeion)
        images = digits.images.reshape(-1, 16, 16)
        report("Semeion, 16 × 16, dark on light", digits.labels, as_files(images))
        report("Semeion, enlarged 6 times, light on dark", digits.labels, as_files(images, 6, light=True))


if __name__ == "__main__":
    main()

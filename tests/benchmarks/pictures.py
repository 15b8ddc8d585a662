"""How well pictures fill their frames: python -m tests.benchmarks.pictures [--sheets DIR] [--theme dark] [NAME ...]

It lays out every preset and lesson step with all its replicates, in every layout and medium, and lists the faults.
With --sheets it also writes contact sheets, since numbers do not show that a picture is good.
"""

import argparse
import math
import os
import statistics
import tempfile
from collections import defaultdict
from itertools import count
from pathlib import Path

from PIL import Image, ImageDraw

from bvdesk.gui.app import application
from bvdesk.gui.window.main_window import MainWindow
from tests.gui.layouts import MEDIA, NAMES, faults_of, pictures_of, scenes_of

CELL = (480, 270)  # a quarter of a slide's width
CAPTION = 14
COLUMNS = 4
PER_SHEET = 16


def write_sheets(cells, stem):
    for number, start in zip(count(1), range(0, len(cells), PER_SHEET)):
        on_sheet = cells[start : start + PER_SHEET]
        width, height = CELL[0] + 4, CELL[1] + CAPTION + 4
        sheet = Image.new("RGB", (COLUMNS * width, math.ceil(len(on_sheet) / COLUMNS) * height), "gray")
        for index, (caption, image) in enumerate(on_sheet):
            row, column = divmod(index, COLUMNS)
            ImageDraw.Draw(sheet).text((column * width + 2, row * height + 1), caption, "white")
            sheet.paste(image, (column * width, row * height + CAPTION))
        sheet.save(f"{stem}-{number:02}.png")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=NAMES)
    parser.add_argument("--sheets", type=Path)
    parser.add_argument("--theme", default="light")
    arguments = parser.parse_args()
    application()
    window = MainWindow()
    window.theme.choose(arguments.theme)
    window.show()
    shares = defaultdict(list)
    cells = defaultdict(list)
    for name in arguments.names:
        for picture in pictures_of(list(scenes_of(name)), window, arguments.theme):
            for fault in faults_of(picture):
                print(f"{picture.title}, {picture.medium}: {fault}", flush=True)
            if picture.charts:
                shares[picture.medium].append(picture.data_share)
            if arguments.sheets:
                image = picture.draw().convert("RGB")
                image.thumbnail(CELL, Image.Resampling.LANCZOS)
                cells[picture.medium].append((f"{picture.title}: {picture.data_share:.0%}", image))
    for medium in MEDIA:
        filled = shares[medium]
        median = statistics.median(filled)
        print(f"{medium}: {len(filled)} pages; the data fill {min(filled):.0%} at least, {median:.0%} in the median")
        if arguments.sheets:
            arguments.sheets.mkdir(parents=True, exist_ok=True)
            write_sheets(cells[medium], arguments.sheets / f"{medium}-{arguments.theme}")


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ.setdefault("QT_LOGGING_RULES", "default.warning=false")  # of all that a real screen would do
    with tempfile.TemporaryDirectory() as os.environ["BVDESK_DATA"]:
        main()

"""Model-made pictures of paper, with or without writing on it."""

import io
from itertools import pairwise

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

KINDS = ("plain", "ruled", "squared", "box", "comb", "underline", "dotted", "margin")
FINE = 2  # everything is drawn so much larger, and then reduced


def in_a_row(digits, random):
    """The strokes of several digits side by side, each about 100 high, and the left and right of each."""
    strokes, spans, left = [], [], 0
    for own in digits:
        points = np.concatenate(own)
        scale = random.uniform(90, 110) / max(np.ptp(points[:, 1]), 0.7 * np.ptp(points[:, 0]))
        corner = np.array([left, random.uniform(-6, 6)])
        strokes += [(stroke - points.min(axis=0)) * scale + corner for stroke in own]
        spans.append((left, left + scale * np.ptp(points[:, 0])))
        left = spans[-1][1] + random.uniform(12, 45)
    return strokes, spans


def sheet(kind, digits, seed, is_photo=None):
    """`digits` holds the strokes of each. A photo is tilted, unevenly lit, blurred, grainy and compressed."""
    random = np.random.default_rng(seed)
    strokes, spans = in_a_row(digits, random) if digits else ([], [(0, 70)])
    margin, scale = random.uniform(50, 130, 2), FINE * random.uniform(0.8, 1.8)
    size = np.array([spans[-1][1], 100]) + 2 * margin
    picture = Image.new("RGB", tuple((scale * size).astype(int)), (250, 248, 240))

    def line(points, colour, width):
        path = (scale * (np.array(points, float) + margin)).ravel().tolist()
        ImageDraw.Draw(picture).line(path, colour, max(FINE, round(scale * width)), joint="curve")

    ink = [(20, 20, 20), (25, 45, 150), (110, 110, 110)][random.integers(3)]
    pen, tilt, is_photo = (
        random.uniform(2.5, 8),
        random.uniform(-5, 5),
        random.random() < 0.6 if is_photo is None else is_photo,
    )
    _print(kind, line, spans, np.random.default_rng([seed, 1]))
    for stroke in strokes:
        line(stroke, ink, pen)
    if not is_photo:
        return picture.reduce(FINE)
    picture = picture.rotate(tilt, Image.Resampling.BILINEAR, fillcolor=(250, 248, 240)).reduce(FINE)
    y, x = np.mgrid[0 : 1 : picture.height * 1j, 0 : 1 : picture.width * 1j]
    shadow = random.uniform(0, 0.4) / (1 + np.exp((random.uniform(0.5, 1.5) - x - y) / 0.03))
    light = (0.95 - random.uniform(0, 0.3) * x) * (1 - shadow)
    pixels = np.asarray(picture.filter(ImageFilter.GaussianBlur(0.7))) * light[..., None] + random.normal(
        0, 3, (*x.shape, 1)
    )
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(file := io.BytesIO(), "JPEG", quality=80)
    return Image.open(file)


def _print(kind, line, spans, random):
    colour = [(140, 170, 220), (170, 170, 170), (90, 90, 90)][random.integers(3)]
    width, step, right = random.uniform(0.6, 1.8), random.uniform(30, 125), spans[-1][1]
    step = step / 1.7 if kind in ("squared", "dotted") else step
    rows, columns = (
        np.arange(-400, 400, step) + random.uniform(0, step),
        np.arange(-400, 1200, step) + random.uniform(0, step),
    )
    if kind in ("ruled", "squared", "margin"):
        for y in rows:
            line([(-400, y), (1200, y)], colour, width)
    for x in columns if kind == "squared" else [-30] if kind == "margin" else []:
        line([(x, -400), (x, 400)], (220, 90, 90) if kind == "margin" else colour, width)
    for x, y in ((x, y) for x in columns for y in rows) if kind == "dotted" else ():
        line([(x, y), (x + 1.5, y)], colour, 1.5)
    room, dark = random.uniform(8, 35), (30, 30, 30)
    if kind in ("box", "comb"):
        corners = [(-room, -room), (right + room, -room), (right + room, 105 + room), (-room, 105 + room)]
        line([*corners, corners[0]], dark, 1.3 * width)
    for (_, end), (start, _) in pairwise(spans) if kind == "comb" else ():
        line([((end + start) / 2, -room), ((end + start) / 2, 105 + room)], dark, 1.3 * width)
    if kind == "underline":
        y = random.uniform(98, 125)
        line([(-room - 12, y), (right + room + 12, y)], dark, 1.5 * width)

"""The charts of the drawing pad, arranged for the window, for figures and for animations."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from bvdesk.charts.axis import Axis
from bvdesk.charts.chart import Chart, Layer, Pen, Raster, Scale, Sheet, through, words_alone
from bvdesk.charts.pages import Page, alone
from bvdesk.charts.recognition.few_references import error_curves, votes_chart
from bvdesk.charts.recognition.matching import Morph, differing_pixels, nearest_chart
from bvdesk.recognition.pad import Pad, PadReading, Verdicts
from bvdesk.recognition.references import COUNTS

PAD_CHARTS = {"all": "Everything", "match": "The match", "references": "How many references"}
PAD_ANIMATIONS = {"bending": "The grid bending", "value": "The number of references"}
_MATCH = (("pixels", "grid", "nearest"),) * 3 + (("pixels", "grid", "hamming"),) * 3
_GRIDS = {
    "all": (*_MATCH, *(("curves", "votes", "votes"),) * 4),
    "match": (("pixels", "grid"),),
    "references": (("curves", "votes"),),
}
WRITING_SHARE = 0.25  # of the other charts' width
_WIDTHS = {"all": (4, 3.6, 2.6)}


def pad_sheet(reading: PadReading, with_votes: bool = True) -> Sheet:
    """The votes take a while, unless the reading has them already."""
    pad, grid = reading.pad, _GRIDS[reading.pad.charts]
    charts = {"curves": error_curves(pad.references)}
    charts["votes"] = votes_chart(reading.votes if with_votes and pad.charts != "match" else None)
    charts |= _match_charts(reading.chosen, pad) if reading.chosen else {}
    shown = {name: charts.get(name) or words_alone("") for row in grid for name in row}
    return Sheet(grid, shown, _WIDTHS.get(pad.charts, ()))


def writing_sheet(pad: Pad) -> Sheet:
    """What is on the pad, beside the error curves. It needs no reading."""
    charts = {"writing": _writing_chart(pad), "curves": error_curves(pad.references)}
    return Sheet((tuple(charts),), charts)


def pad_scene_page(reading: PadReading, is_slide: bool) -> Page:
    """A scene of the Draw tab: what is on the pad, beside the scene's charts. All of those are too many for a slide."""
    if is_slide and reading.pad.charts == "all":
        reading = reading.with_charts("match" if reading.chosen else "references")
    sheet = pad_sheet(reading)
    if reading.pad.is_empty:
        return Page("Reading digits", (sheet,), 8.0)
    widths = sheet.widths or (1,) * len(sheet.grid[0])
    grid = tuple(("writing", *row) for row in sheet.grid)
    charts = {"writing": replace(_writing_chart(reading.pad), title="On the pad"), **sheet.charts}
    return Page("Reading digits", (Sheet(grid, charts, (WRITING_SHARE * sum(widths), *widths)),), 8.0)


def _writing_chart(pad: Pad) -> Chart:
    if picture := pad.image:
        darkness = 1 - np.asarray(picture.convert("L"))[::-1] / 255
        layers: tuple[Layer, ...] = (Raster(darkness, (0, picture.width, 0, picture.height), Scale("ink", 0, 1)),)
        x, y = Axis("", 0, picture.width), Axis("", 0, picture.height)
    else:
        strokes = [np.array(stroke, float) * [1, -1] for stroke in pad.strokes]
        layers = tuple(through(stroke, Pen("text", 4)) for stroke in strokes)
        points = np.vstack(strokes or [[0, 0]])
        low, high = points.min(axis=0), points.max(axis=0)
        reach = 0.6 * max(*(high - low), 1)  # a square, with a margin
        x, y = (Axis("", middle - reach, middle + reach) for middle in (low + high) / 2)
    return Chart("", x, y, layers, equal=True, bare=True)


def grid_chart(verdicts: Verdicts, neighbour: int, bent: int) -> Chart:
    return _morph(verdicts, neighbour).chart(bent / 100)


def pad_pages(reading: PadReading) -> dict[str, Page]:
    """The arrangement in view comes first."""
    sheets = {name: pad_sheet(reading.with_charts(name)) for name in dict.fromkeys([reading.pad.charts, *PAD_CHARTS])}
    pages = {name: Page(PAD_CHARTS[name], (sheet,), 8.0) for name, sheet in sheets.items()}
    return pages | {name: alone(chart.title, chart) for name, chart in sheets["all"].charts.items() if chart.title}


def pad_frames(pad: Pad, over: str) -> list[Pad]:
    if over == "value":
        return [pad.with_(references=count) for count in COUNTS]
    return [pad.with_(bent=bent) for bent in range(0, 101, 5)]


def _match_charts(verdicts: Verdicts, pad: Pad) -> dict[str, Chart]:
    neighbour = min(pad.neighbour, len(verdicts.elastic.nearest) - 1)
    return {
        "pixels": differing_pixels(verdicts.comparison.image, verdicts.hamming.nearest[0]),
        "grid": grid_chart(verdicts, neighbour, pad.bent),
        "nearest": nearest_chart("Nearest, elastic", verdicts.elastic, 1, neighbour),
        "hamming": nearest_chart("Nearest, Hamming", verdicts.hamming, 0),
    }


@lru_cache(maxsize=2)
def _morph(verdicts: Verdicts, neighbour: int) -> Morph:
    nearest = verdicts.elastic.nearest
    return Morph(verdicts.comparison.image, nearest[min(neighbour, len(nearest) - 1)])

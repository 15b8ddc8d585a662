"""The charts of the drawing pad, arranged for the window, for figures and for animations."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from bvdesk.charts.axis import Axis
from bvdesk.charts.chart import Chart, Pen, line_through, message_chart
from bvdesk.charts.pages import WIDE_PAGE, Page, single_chart_page
from bvdesk.charts.raster import Raster, Scale
from bvdesk.charts.recognition.few_references import errors_chart, votes_chart
from bvdesk.charts.recognition.matching import Morph, differing_pixels, nearest_chart
from bvdesk.charts.sheet import Sheet
from bvdesk.recognition.pad import FULLY_BENT, DigitAnswers, Pad, PadReading
from bvdesk.recognition.references import COUNTS

PAD_CHARTS = {"all": "Everything", "match": "The match", "references": "How many references"}
PAD_ANIMATIONS = {"bending": "The grid bending", "value": "The number of references"}
_PANEL_TITLES = {  # which name the pages, where the charts need several
    "pixels": "The match",
    "grid": "The match",
    "nearest": "Nearest references",
    "hamming": "Nearest references",
    "curves": "Errors",
    "votes": "Votes",
}
_CHART_NAMES = {  # for each of PAD_CHARTS, in the order of their importance
    "all": ("pixels", "grid", "nearest", "curves", "votes", "hamming"),
    "match": ("pixels", "grid"),
    "references": ("curves", "votes"),
}


def pad_sheet(reading: PadReading, with_votes: bool = True) -> Sheet:
    """Arrange the charts that the pad has chosen. The votes take a while, unless the reading has them already."""
    pad = reading.pad
    charts = {
        "curves": errors_chart(pad.references),
        "votes": votes_chart(reading.votes if with_votes and pad.charts != "match" else None),
    }
    if reading.chosen:
        charts |= _match_charts(reading.chosen, pad)
    shown = {name: charts[name] for name in _CHART_NAMES[pad.charts] if name in charts}
    return Sheet.of(shown or {"pixels": message_chart("Write a digit to see its match")}, panel_titles=_PANEL_TITLES)


def writing_sheet(pad: Pad) -> Sheet:
    """Put what is on the pad beside the error curves. This needs no reading."""
    return Sheet.of({"writing": _writing_chart(pad), "curves": errors_chart(pad.references)})


def for_a_slide(reading: PadReading) -> PadReading:
    """Choose fewer charts than all, which are too many for a slide."""
    if reading.pad.charts != "all":
        return reading
    return reading.with_view(charts="match" if reading.chosen else "references")


def pad_scene_page(reading: PadReading, is_slide: bool) -> Page:
    """Put what is on a scene's pad beside its charts."""
    if is_slide:
        reading = for_a_slide(reading)
    sheet = pad_sheet(reading)
    if not reading.pad.is_empty:
        title = "Elastic reads {}; Hamming, {}".format(*reading.texts)
        sheet = replace(sheet, charts={"writing": replace(_writing_chart(reading.pad), title=title), **sheet.charts})
    return Page("Reading digits", (sheet,), WIDE_PAGE)


def pad_pages(reading: PadReading) -> dict[str, Page]:
    """Make a page of each arrangement, starting with the one in view, and then of each chart alone."""
    names = dict.fromkeys([reading.pad.charts, *PAD_CHARTS])
    sheets = {name: pad_sheet(reading.with_view(charts=name)) for name in names}
    pages = {name: Page(PAD_CHARTS[name], (sheet,), WIDE_PAGE) for name, sheet in sheets.items()}
    return pages | {
        name: single_chart_page(chart.title, chart) for name, chart in sheets["all"].charts.items() if chart.title
    }


def pad_frames(pad: Pad, over: str) -> list[Pad]:
    """List the pad's state in each frame of one of PAD_ANIMATIONS."""
    if over == "value":
        return [pad.with_(references=count) for count in COUNTS]
    return [pad.with_(bent=bent) for bent in range(0, FULLY_BENT + 1, 5)]


def grid_chart(answers: DigitAnswers, neighbour: int, bent: int) -> Chart:
    """Chart a digit `bent` percent of the way onto one of its nearest references."""
    return _cached_morph(answers, neighbour).chart(bent / FULLY_BENT)


@lru_cache(maxsize=2)
def _cached_morph(answers: DigitAnswers, neighbour: int) -> Morph:
    nearest = answers.elastic.nearest
    return Morph(answers.comparison.image, nearest[min(neighbour, len(nearest) - 1)])


def _match_charts(answers: DigitAnswers, pad: Pad) -> dict[str, Chart]:
    neighbour = min(pad.neighbour, len(answers.elastic.nearest) - 1)
    return {
        "pixels": differing_pixels(answers.comparison.image, answers.hamming.nearest[0]),
        "grid": grid_chart(answers, neighbour, pad.bent),
        "nearest": nearest_chart("Elastic: nearest (distance)", answers.elastic, decimals=1, chosen=neighbour),
        "hamming": nearest_chart("Hamming: nearest (distance)", answers.hamming, decimals=0),
    }


def _writing_chart(pad: Pad) -> Chart:
    """Chart what is on the pad: its picture, or its strokes in a square with a margin."""
    if picture := pad.image:
        darkness = 1 - np.asarray(picture.convert("L"))[::-1] / 255
        raster = Raster(darkness, (0, picture.width, 0, picture.height), Scale("ink", 0, 1))
        return Chart(
            "", Axis("", 0, picture.width), Axis("", 0, picture.height), (raster,), equal_aspect=True, hides_axes=True
        )
    strokes = [np.array(stroke, float) * [1, -1] for stroke in pad.strokes]  # y goes upward in a chart
    points = np.vstack(strokes or [[0, 0]])
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    reach = 0.6 * max(*np.ptp(points, axis=0), 1)
    x_axis, y_axis = (Axis("", middle - reach, middle + reach) for middle in centre)
    lines = tuple(line_through(stroke, Pen("text", 9)) for stroke in strokes)
    return Chart("", x_axis, y_axis, lines, equal_aspect=True, hides_axes=True)

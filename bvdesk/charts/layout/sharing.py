"""The legend and the subject that the charts of a sheet have in common, said once above them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from bvdesk.charts.chart import Chart, Legend
from bvdesk.charts.layout.blocks import Place
from bvdesk.charts.layout.boxes import Box
from bvdesk.charts.layout.header import measure_header
from bvdesk.charts.layout.legend import legend_entries, legend_height, min_legend_width, place_legend
from bvdesk.charts.layout.parts import LegendEntry
from bvdesk.charts.layout.text import Font, Metrics, TextBox, place_text, wrap

SUBJECT_SEPARATOR = ", "
MAX_OWN_ROWS = 1  # that a legend may add to the header of any chart but a map, since it is best read near its lines


class Common(NamedTuple):
    """What is said once for a whole sheet."""

    legend: Legend
    subject: tuple[str, ...]  # its phrases


class Banner(NamedTuple):
    """The common legend and subject, placed at the top of a frame."""

    legend: tuple[LegendEntry, ...]
    subject: tuple[TextBox, ...]
    height: float


def share(
    charts: Sequence[Chart], places: Sequence[Place], is_table: bool, frame: Box, metrics: Metrics
) -> tuple[Banner, list[Chart]]:
    """Make the banner of charts that go to about these places, and take what it says off them."""
    if len(charts) < 2:
        return Banner((), (), 0), list(charts)
    widths = [place.frame.width for place in places]
    legend = _common_legend(charts, widths, frame.width - 2 * _side_margin(metrics), metrics)
    if not _is_worth_a_line(legend, charts, widths, metrics):
        return Banner((), (), 0), list(charts)
    common = Common(legend, _common_subject(charts, places, is_table))
    owners = [place for chart, place in zip(charts, places, strict=True) if set(legend) & set(legend_entries(chart))]
    indent = min((place.frame.left for place in owners), default=0) - min(place.frame.left for place in places)
    return _place_banner(common, frame, indent, metrics), [_without_common(chart, common) for chart in charts]


def _is_worth_a_line(legend: Legend, charts: Sequence[Chart], widths: Sequence[float], metrics: Metrics) -> bool:
    """Tell whether to make a banner. A subject, or a single entry of maps, stays where it fits beside the titles."""
    owners = [chart for chart in charts if set(legend) & set(legend_entries(chart))]
    if len(legend) > 1 or not all(chart.is_map for chart in owners):
        return True
    headers = (
        measure_header(chart.title, legend_entries(chart), chart.subject, width, metrics)
        for chart, width in zip(charts, widths, strict=True)
        if chart.title
    )
    return any(header.n_rows > 1 or (header.subject_lines and header.subject_row is None) for header in headers)


def _phrases(text: str) -> list[str]:
    return text.split(SUBJECT_SEPARATOR) if text else []


@lru_cache(maxsize=16)
def _without_common(chart: Chart, common: Common) -> Chart:
    shared = set(common.legend).intersection(legend_entries(chart))
    legend = tuple(entry for entry in chart.legend if entry not in shared)
    phrases = [phrase for phrase in _phrases(chart.subject) if phrase not in common.subject]
    subject = SUBJECT_SEPARATOR.join(phrases)
    return replace(chart, legend=legend, subject=subject) if shared or subject != chart.subject else chart


@lru_cache(maxsize=16)
def _place_banner(common: Common, frame: Box, indent: float, metrics: Metrics) -> Banner:
    """Put the subject at the right, and the legend left of it or else above it. It is indented as far as room allows."""
    margin = _side_margin(metrics)
    room = Box(frame.left + margin, frame.top + metrics.padding, frame.width - 2 * margin, frame.height)
    height = legend_height(common.legend, room.width, metrics)
    legend = place_legend(common.legend, room._replace(height=height), metrics)
    lines = wrap(SUBJECT_SEPARATOR.join(common.subject), room.width, Font.SMALL, metrics)
    line_height = metrics.line_heights[Font.TITLE]
    legend_end = max((entry.label.box.right + line_height for entry in legend), default=room.left)
    is_beside = len(lines) == 1 and legend_end + metrics.text_width(lines[0], Font.SMALL) <= room.right
    spare = room.right - legend_end - (metrics.text_width(lines[0], Font.SMALL) if is_beside else 0)
    if indent and spare > 0 and height <= line_height:
        legend = place_legend(common.legend, room._replace(left=room.left + min(indent, spare)), metrics)
    top = room.top if is_beside else room.top + height
    subject = []
    for index, line in enumerate(lines):
        left = room.right - metrics.text_width(line, Font.SMALL)
        subject.append(place_text(line, left, top + (index + 0.5) * line_height, Font.SMALL, metrics, "muted"))
    height = max(height, top - room.top + len(lines) * line_height)
    return Banner(legend, tuple(subject), metrics.padding + height if height else 0)


def _side_margin(metrics: Metrics) -> float:
    return metrics.padding + metrics.gap


def _common_legend(charts: Sequence[Chart], widths: Sequence[float], max_width: float, metrics: Metrics) -> Legend:
    """Gather the legends that overlap with another, and then those that would take rows from their charts.

    A name that stands for two pens, or a pen that has two names, stays with its charts. So does what there is no room for.
    """
    legends = [legend_entries(chart) for chart in charts]
    counts = Counter(entry for legend in legends for entry in legend)
    n_pens = Counter(name for name, _ in counts)
    n_names = Counter(pen for _, pen in counts)
    overlapping = [legend for legend in legends if any(counts[entry] > 1 for entry in legend)]
    costly = [
        legend
        for chart, legend, width in zip(charts, legends, widths, strict=True)
        if _rows_taken(legend, chart.title, width, metrics) > (0 if chart.is_map else MAX_OWN_ROWS)
    ]
    common: Legend = ()
    for legend in overlapping + costly:
        unambiguous = [(name, pen) for name, pen in legend if n_pens[name] == n_names[pen] == 1]
        longer = tuple(dict.fromkeys([*common, *unambiguous]))
        if longer != common and min_legend_width(longer, metrics) <= max_width:
            common = longer
    return common


def _rows_taken(legend: Legend, title: str, width: float, metrics: Metrics) -> int:
    """Count the rows that a legend adds to a chart's header. One row is there anyway, for the neighbours' titles."""
    with_legend, without = (measure_header(title, entries, "", width, metrics).n_rows for entries in (legend, ()))
    return with_legend - max(without, 1)


def _common_subject(charts: Sequence[Chart], places: Sequence[Place], is_table: bool) -> tuple[str, ...]:
    """Find the phrases that several subjects have, of which one is right below the banner.

    A table may compare models, so there all subjects must have them.
    """
    top = min(place.frame.top for place in places)
    uppermost = [chart for chart, place in zip(charts, places, strict=True) if place.frame.top == top]
    near = {phrase for chart in uppermost for phrase in _phrases(chart.subject)}
    subjects = [_phrases(chart.subject) for chart in charts if chart.subject]
    counts = Counter(phrase for subject in subjects for phrase in dict.fromkeys(subject))
    min_count = max(len(subjects), 2) if is_table else 2
    return tuple(phrase for phrase, count in counts.items() if count >= min_count and phrase in near)

"""The legend and the subject that the charts of a sheet have in common, said once above them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from bvdesk.charts.chart import Chart, Legend
from bvdesk.charts.layout.boxes import Box
from bvdesk.charts.layout.chart import LegendEntry, legend_entries, legend_height, place_legend
from bvdesk.charts.layout.text import Font, Metrics, TextBox, place_text, wrap

SUBJECT_SEPARATOR = ", "
MAX_OWN_LEGEND_LINES = 1  # a longer legend goes above the sheet, where it has the whole width


class Common(NamedTuple):
    """What is said once for a whole sheet."""

    legend: Legend
    subject: tuple[str, ...]  # its phrases


class Banner(NamedTuple):
    """The common legend and subject, placed at the top of a frame."""

    legend: tuple[LegendEntry, ...]
    subject: tuple[TextBox, ...]
    height: float


def find_common(charts: Sequence[Chart], widths: Sequence[float], metrics: Metrics) -> Common:
    """Find what charts in frames of these widths leave to their sheet."""
    return (
        Common(_common_legend(charts, widths, metrics), _common_subject(charts)) if len(charts) > 1 else Common((), ())
    )


@lru_cache(maxsize=16)
def without_common(chart: Chart, common: Common) -> Chart:
    shared = set(common.legend).intersection(legend_entries(chart))
    legend = tuple(entry for entry in chart.legend if entry not in shared)
    phrases = [phrase for phrase in chart.subject.split(SUBJECT_SEPARATOR) if phrase not in common.subject]
    subject = SUBJECT_SEPARATOR.join(phrases)
    return replace(chart, legend=legend, subject=subject) if shared or subject != chart.subject else chart


@lru_cache(maxsize=16)
def place_banner(common: Common, frame: Box, metrics: Metrics) -> Banner:
    """Put the legend at the left and the subject at the right, or below the legend if there is no room beside it."""
    margin = metrics.padding + metrics.gap
    room = Box(frame.left + margin, frame.top + metrics.padding, frame.width - 2 * margin, frame.height)
    height = legend_height(common.legend, room.width, metrics)
    legend = place_legend(common.legend, room._replace(height=height), metrics)
    lines = wrap(SUBJECT_SEPARATOR.join(common.subject), room.width, Font.SMALL, metrics)
    line_height = metrics.line_heights[Font.TITLE]
    legend_end = max((entry.label.box.right + line_height for entry in legend), default=room.left)
    is_beside = len(lines) == 1 and legend_end + metrics.text_width(lines[0], Font.SMALL) <= room.right
    top = room.top if is_beside else room.top + height
    subject = []
    for index, line in enumerate(lines):
        left = room.right - metrics.text_width(line, Font.SMALL)
        subject.append(place_text(line, left, top + (index + 0.5) * line_height, Font.SMALL, metrics, "muted"))
    height = max(height, top - room.top + len(lines) * line_height)
    return Banner(legend, tuple(subject), metrics.padding + height if height else 0)


def _common_legend(charts: Sequence[Chart], widths: Sequence[float], metrics: Metrics) -> Legend:
    """Gather the legends that overlap with another, that are too long for their charts, or that belong to maps.

    A name that stands for two pens, or a pen that has two names, stays with its own charts.
    """
    legends = [legend_entries(chart) for chart in charts]
    counts = Counter(entry for legend in legends for entry in legend)
    n_pens = Counter(name for name, _ in counts)
    n_names = Counter(pen for _, pen in counts)
    max_height = MAX_OWN_LEGEND_LINES * metrics.line_heights[Font.TITLE]
    common = []
    for chart, legend, width in zip(charts, legends, widths, strict=True):
        overlaps = any(counts[entry] > 1 for entry in legend)
        if overlaps or chart.is_map or legend_height(legend, width, metrics) > max_height:
            common += [(name, pen) for name, pen in legend if n_pens[name] == n_names[pen] == 1]
    return tuple(dict.fromkeys(common))


def _common_subject(charts: Sequence[Chart]) -> tuple[str, ...]:
    """Find the phrases that are in every subject, if there are several."""
    subjects = [chart.subject.split(SUBJECT_SEPARATOR) for chart in charts if chart.subject]
    if len(subjects) < 2:
        return ()
    return tuple(phrase for phrase in subjects[0] if all(phrase in subject for subject in subjects))

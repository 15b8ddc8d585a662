"""The division of a sheet's charts among pages."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from bvdesk.charts.chart import Chart
from bvdesk.charts.layout.boxes import Box
from bvdesk.charts.layout.outline import Outline
from bvdesk.charts.layout.parts import Part
from bvdesk.charts.layout.placement import place_charts
from bvdesk.charts.layout.search import Room, arrange, consecutive_groups, fill_of, roominess
from bvdesk.charts.layout.text import Font, Metrics
from bvdesk.charts.sheet import with_column_titles

CHARTS_ON_PAGE = (4, 6)  # the most, or rows of a table: on a slide or in a small window, and in a large one
AREA_PER_CHART = 340  # square lines of text, which decides between those

# Divisions are compared by their cost, of which each page adds 1.
POOR_FILL_COST = 3  # of a page that is less full than it should be
SHORTFALL_PER_PAGE = 0.05  # beyond that, to fill this much less is as bad as one more page
PARTING_COST = 1.2  # of a break between two charts that are there to be compared
LATER_COST = 1.5  # if all charts but one were on later pages, where fewer readers look
CRUSH_COST = 100


@lru_cache(maxsize=128)
def page_lengths(
    stand_ins: tuple[Chart, ...],
    outlines: tuple[Outline, ...],
    n_columns: int,
    n_together: int,
    room: Room,
    metrics: Metrics,
) -> tuple[int, ...]:
    """Count the charts on each page. A table is cut between rows, and the first `n_together` charts are never parted."""
    step = n_columns or 1
    starts = range(0, len(outlines), step)
    frame = Box(0, 0, room.width, room.height)
    n_fitting = room.width * room.height // (AREA_PER_CHART * metrics.line_heights[Font.SMALL] ** 2)
    max_on_page = max(np.clip(n_fitting, *CHARTS_ON_PAGE), n_together)

    @cache
    def cost(page: Sequence[int]) -> float:
        on_page = slice(page[0], page[-1] + step)
        arrangement = arrange(outlines[on_page], n_columns, room, metrics)
        charts = with_column_titles(stand_ins[on_page], stand_ins[:n_columns] if page[0] else ())
        places = place_charts([charts], arrangement, frame, metrics).places
        shortfall = room.min_fill - fill_of(places, frame)
        is_needlessly_crushed = len(page) > 1 and roominess(outlines[on_page], places, room, metrics) < 1
        parts_a_pair = not n_columns and page[0] > 0 and _are_alike(outlines[page[0] - 1], outlines[page[0]])
        fill_cost = POOR_FILL_COST + shortfall / SHORTFALL_PER_PAGE if shortfall > 0 else 0
        return fill_cost + CRUSH_COST * is_needlessly_crushed + PARTING_COST * parts_a_pair

    best_cost = float("inf")
    best: Sequence[Sequence[int]] = [starts]
    for n_pages in range(1, len(starts) + 1):
        if n_pages >= best_cost:
            break
        divisions = [
            pages
            for pages in consecutive_groups(starts, n_pages)
            if step * len(pages[0]) >= n_together and max(map(len, pages)) <= max_on_page
        ]
        for pages in sorted(divisions, key=lambda pages: max(map(len, pages))):  # a tie goes to the most even
            total = n_pages + LATER_COST * (len(starts) - len(pages[0])) / max(len(starts) - 1, 1)
            for page in pages:
                if total < best_cost:  # most divisions lose before all their pages are tried
                    total += cost(page)
            if total < best_cost:
                best_cost = total
                best = pages
    return tuple(step * len(page) for page in best)


def _are_alike(first: Outline, second: Outline) -> bool:
    are_maps_of_one_shape = first.aspects == second.aspects and not first.aspects.is_free
    return are_maps_of_one_shape or first.shares(Part.X_AXIS, second)

"""The division of a sheet's charts among pages."""

from collections.abc import Sequence
from functools import lru_cache

from bvdesk.charts.layout.outline import Outline
from bvdesk.charts.layout.search import WANTED_FILL, Room, arrange, consecutive_groups
from bvdesk.charts.layout.text import Metrics

MAX_ON_PAGE = 6  # charts, or rows of a table

# Divisions are compared by their cost, of which each page adds 1.
SHORTFALL_PER_PAGE = 0.07  # to fill this much less is as bad as one more page
LATER_COST = 1.5  # if all charts but one were on later pages, where fewer readers look
CRUSH_COST = 100


@lru_cache(maxsize=128)
def page_lengths(
    outlines: tuple[Outline, ...], n_columns: int, n_together: int, room: Room, metrics: Metrics
) -> tuple[int, ...]:
    """Count the charts on each page. A table is cut between rows, and the first `n_together` charts are never parted."""
    step = n_columns or 1
    starts = range(0, len(outlines), step)

    def cost(page: Sequence[int]) -> float:
        arrangement = arrange(outlines[page[0] : page[-1] + step], n_columns, room, metrics)
        shortfall = max(WANTED_FILL - arrangement.fill, 0)
        is_needlessly_crushed = arrangement.is_crushed and len(page) > 1
        return 1 + shortfall / SHORTFALL_PER_PAGE + CRUSH_COST * is_needlessly_crushed

    best_cost = float("inf")
    best: Sequence[Sequence[int]] = [starts]
    for n_pages in range(1, len(starts) + 1):
        if n_pages >= best_cost:
            break
        divisions = [
            pages
            for pages in consecutive_groups(starts, n_pages)
            if step * len(pages[0]) >= n_together and max(map(len, pages)) <= MAX_ON_PAGE
        ]
        for pages in sorted(divisions, key=lambda pages: max(map(len, pages))):  # a tie goes to the most even
            total = sum(map(cost, pages)) + LATER_COST * (len(starts) - len(pages[0])) / max(len(starts) - 1, 1)
            if total < best_cost:
                best_cost = total
                best = pages
    return tuple(step * len(page) for page in best)

"""Rows among the data that are not data: repeated headers, totals and remarks."""

import re

import numpy as np

from bvdesk.samples import Array
from bvdesk.tables.grid import Grid
from bvdesk.tables.numbers import is_number, number

LOOK = 200
_TOTAL = r"(grand |sub-?)?(totals?|sums?|summe|gesamt|insgesamt|zwischensumme|somme|totaal|totale|合計|合计)"
_STATISTIC = (
    r"(overall|all|means?|averages?|avg|median|mittelwert|count|n|sd|std\.?( ?dev\.?)?|stdev|min(imum)?|max(imum)?)"
)
_SUMMARY = re.compile(rf"({_TOTAL}|{_STATISTIC})\W*(\(.*\))?|{_TOTAL} .*|.* {_TOTAL}", re.IGNORECASE)
_SUBTOTAL = re.compile(rf"{_TOTAL}\b.*|.* {_TOTAL}\W*", re.IGNORECASE)
_REMARK = re.compile(r"(notes?|sources?|remarks?|quelle|hinweis)\s*:.*|\*+ ?[^\W\d].*|#.*\s.*", re.IGNORECASE)


def strays(grid: Grid, rows: Array, labels: list[str]) -> dict[str, Array]:
    """By the reason for leaving them out."""
    cells, named = grid.cells, [place for place, label in enumerate(labels) if label]
    repeats = rows if named else rows[:0]
    for place in named:
        repeats = repeats[cells[repeats, place] == labels[place]]
    totals, remarks = _at_the_end(cells, rows)
    body = rows[: len(rows) - len(totals) - len(remarks)]
    remarks += body[np.strings.startswith(cells[body, 0], "#") & (grid.lengths[body] == 1)].tolist()
    last_totals = [row for row in totals if any(map(_SUBTOTAL.fullmatch, cells[row].tolist()))]
    totals = list({*totals, *_subtotals(cells, np.append(body, last_totals).astype(int))})
    return {
        "a repeat of the header": repeats,
        "totals": np.sort(np.array(totals, int)),
        "a remark": np.sort(np.array(remarks, int)),
    }


def _at_the_end(cells: Array, rows: Array) -> tuple[list[int], list[int]]:
    """Totals and remarks, from the last row upward. A label that other rows have too is a category."""
    totals: list[int] = []
    remarks: list[int] = []
    for end in range(len(rows), max(1, len(rows) - 15), -1):
        row = int(rows[end - 1])
        filled, place = [cell for cell in cells[row].tolist() if cell], int((cells[row] != "").argmax())
        words = not any(map(is_number, filled))
        alone = not is_number(filled[0]) and (cells[rows[:end], place] == filled[0]).sum() == 1
        if alone and _SUMMARY.fullmatch(filled[0]):
            totals.append(row)
        elif alone and (len(filled) == 1 or (_REMARK.fullmatch(filled[0]) and (words or ":" in filled[0]))):
            remarks.append(row)
        elif not totals and end > 5 and all(_add_up(cells, rows[end - 1 : end], rows[: end - 1], (1,)) or [False]):
            totals.append(row)
        else:
            break
    return totals, remarks


def _subtotals(cells: Array, rows: Array) -> list[int]:
    """Rows anywhere that are labelled as totals, if together they are the sum of the others."""
    marked = np.zeros(len(rows), bool)
    for place in range(min(3, cells.shape[1])):
        texts = cells[rows, place].tolist()
        if not all(map(is_number, filter(None, texts[:: -(-len(texts) // LOOK)]))) or "total" in "".join(texts).lower():
            labels = {text for text in set(texts) if _SUBTOTAL.fullmatch(text)}
            marked |= np.array([text in labels for text in texts]) if labels else False
    if (
        marked.any() and not marked.all() and any(_add_up(cells, rows[marked], rows[~marked], (1, 2)))
    ):  # twice, with a grand total
        return rows[marked].tolist()
    return []


def _add_up(cells: Array, summaries: Array, others: Array, times: tuple[int, ...]) -> list[bool]:
    """For columns in which the summaries have numbers: whether they sum to the others' sum, or to a multiple."""
    found = []
    for place in [place for place, cell in enumerate(cells[summaries[0]].tolist()) if is_number(cell)][:8]:

        def summed(rows: Array, mark: str, place: int = place) -> float:
            return sum(number(cell, mark) or 0 for cell in cells[rows, place].tolist())

        fits = False
        for mark in ".,":
            total, largest = (
                summed(summaries, mark),
                max(abs(number(cell, mark) or 0) for cell in cells[others[:LOOK], place]),
            )
            if total and (len(others) <= LOOK or abs(total) > largest):  # else a long table need not be added up
                fits |= any(abs(each * summed(others, mark) - total) <= 1e-4 * abs(total) for each in times)
        found.append(fits)
        if not fits and len(times) == 1:
            break
    return found

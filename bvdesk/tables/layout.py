"""From a grid to a header and a body: the columns' names, and the rows that are data and not totals, titles or remarks."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.samples import Array
from bvdesk.core.settings import shown, unknown
from bvdesk.tables.cells import Shape, shape_of
from bvdesk.tables.decisions import Decided, Decision, about_rows
from bvdesk.tables.grid import Grid
from bvdesk.tables.header import TOP_ROWS, Header, find_header, is_comment, same_name
from bvdesk.tables.numbers import MARKS, is_number, number
from bvdesk.tables.options import ReadingOptions
from bvdesk.tables.refusals import Remedy, TableError

MOST_SKIPPED = 30  # uneven rows that a remedy leaves out
FOOTER_ROWS = 15
ROUNDING = 0.02  # of a column's range, by which a statistic in the file may be off
_TOTAL = r"(grand |sub-?)?(totals?|sums?|summe|gesamt|insgesamt|zwischensumme|somme|totaal|totale|合計|合计)"
_STATISTICS: dict[str, Callable[..., Any]] = {  # by the labels that they go under
    r"overall|all|means?|averages?|avg|mittelwert": np.mean,
    r"median": np.median,
    r"count|n": len,
    r"sd|std\.?( ?dev\.?)?|stdev": partial(np.std, ddof=1),
    r"min(imum)?": np.min,
    r"max(imum)?": np.max,
}
_SUMMARY = re.compile(rf"({_TOTAL}|{'|'.join(_STATISTICS)})\W*(\(.*\))?|{_TOTAL} .*|.* {_TOTAL}", re.IGNORECASE)
_SUBTOTAL = re.compile(rf"{_TOTAL}\b.*|.* {_TOTAL}\W*", re.IGNORECASE)
_FOOTNOTE = re.compile(r"(notes?|sources?|remarks?|quelle|hinweis)\s*:.*|\*+ ?[^\W\d].*|#.*\s.*", re.IGNORECASE)


@dataclass(frozen=True)
class Heading:
    """What stands above one column."""

    place: int  # in the grid
    name: str  # like no other column's; "column 3" if the file gives none
    labels: tuple[str, ...]  # its cells in the header, by any of which it can be called


@dataclass(frozen=True, eq=False)
class Layout:
    headings: tuple[Heading, ...]
    rows: Array  # of the grid, that are data
    header_rows: tuple[int, ...]  # numbered as a spreadsheet shows them
    decisions: tuple[Decision, ...]
    if_garbled: str = ""  # advice, for names that may have been read in the wrong encoding

    @property
    def names(self) -> list[str]:
        return [heading.name for heading in self.headings]

    def index_of(self, name: str, setting: str) -> int:
        """The column that a user means by `name`, which they gave for `setting`."""
        if not name:
            raise SettingError(setting, f"is missing; name a column, such as {shown(self.names[-1])}.")
        wanted = same_name(name)
        exact = [index for index, each in enumerate(self.names) if each == name]
        alike = [index for index, each in enumerate(self.names) if same_name(each) == wanted]
        labelled = [index for index, each in enumerate(self.headings) if wanted in _spellings(each)]
        matches = exact or alike or labelled
        if not matches:
            raise SettingError(setting, f"{unknown('column', name, self.names[:60])} {self.if_garbled}".strip())
        if len(matches) > 1:
            both = " or ".join(shown(self.names[index]) for index in matches[:4])
            raise SettingError(setting, f"several columns are called {shown(name)}; write {both}.")
        return matches[0]


def find_layout(grid: Grid, options: ReadingOptions) -> Layout:
    header = find_header(grid, options)
    header_rows = sorted(grid.row_numbers[list(header.rows)].tolist())
    decisions = [] if header_rows == [1] else about_rows(Decided.HEADER, header_rows) or [Decision(Decided.NO_HEADER)]
    above = [] if header.rows else grid.row_numbers[: header.body_start].tolist()

    rows = np.arange(header.body_start, len(grid.cells))
    skipped = np.isin(grid.row_numbers[rows], options.skip_rows)
    decisions += about_rows(Decided.SKIPPED_ROWS, grid.row_numbers[rows[skipped]].tolist())
    rows = _some_rows(rows[~skipped])
    width = int(np.bincount(grid.lengths[rows]).argmax())
    labels, has_row_names = _aligned_labels(grid, header, rows, width)
    decisions += [Decision(Decided.ROW_NAMES)] * has_row_names

    for kind, strays in {} if grid.schema else find_strays(grid, rows, header, width).items():
        strays = strays[~np.isin(grid.row_numbers[strays], options.keep_rows)]
        decisions += about_rows(kind, above * (kind is Decided.REMARKS) + grid.row_numbers[strays].tolist())
        if kind is not Decided.POSSIBLE_TOTALS:
            rows = _some_rows(np.setdiff1d(rows, strays, assume_unique=True))
    headings = _headings(grid, labels, rows)
    named = max((heading.place + 1 for heading in headings if heading.labels), default=0)
    _check_lengths(grid, rows, width, named)
    is_legacy = grid.encoding and not grid.encoding.lower().startswith("utf")
    may_be_garbled = is_legacy and not all(heading.name.isascii() for heading in headings)
    advice = options.encoding_advice if may_be_garbled else ""
    return Layout(headings, rows, tuple(header_rows), tuple(decisions), advice)


def _some_rows(rows: Array) -> Array:
    if not len(rows):
        raise InputError("The table has a header but no rows.")
    return rows


def _spellings(heading: Heading) -> set[str]:
    joined = (" ".join(heading.labels), " ".join(reversed(heading.labels))) if len(heading.labels) > 1 else ()
    return set(map(same_name, (*heading.labels, *joined)))


def _aligned_labels(grid: Grid, header: Header, rows: Array, width: int) -> tuple[dict[int, list[str]], bool]:
    """Each header row's cells, above their own columns; and whether the first column holds R's row names."""
    labels = {row: [" ".join(cell.split()) for cell in grid.cells[row].tolist()] for row in header.rows}
    if not header.rows or not grid.separator:
        return labels, False
    main = header.rows[0]
    names, length = labels[main], int(grid.lengths[main])
    if names[0] == "#" and length == width + 1:  # as numpy writes it
        return labels | {main: [*names[1:], ""]}, False
    names[0] = re.sub(r"^# (?!of\b)(?=.)", "", names[0])
    if length >= width or not (grid.cells[rows[:TOP_ROWS], length:] != "").any():
        return labels, False
    firsts = grid.cells[rows[:TOP_ROWS], 0].tolist()
    rising = all(map(str.isdecimal, firsts)) and firsts[0] == "1" and all(np.diff(np.array(firsts, float)) > 0)
    if length == width - 1 and (rising or (len(set(firsts)) == len(firsts) and not any(map(is_number, firsts)))):
        return labels | {main: ["", *names[:-1]]}, True
    raise TableError(
        f"The header, row {grid.row_numbers[main]}, has {length} fields, but the rows have {width}. "
        "If the separator is also the decimal mark, save the file with another.",
        Remedy(("read it without a header",), skip_rows=(int(grid.row_numbers[main]),)),
    )


def _headings(grid: Grid, labels: dict[int, list[str]], rows: Array) -> tuple[Heading, ...]:
    """A column takes its name from the header's main row. If that is blank or shared, the other rows complete it."""
    blank = [""] * grid.cells.shape[1]
    main = next(iter(labels.values()), blank)
    stacked = _spread([labels[row] for row in sorted(labels)]) or [blank]
    if grid.schema:
        stacked.append([each.label for each in grid.schema[: len(blank)]])
    own_labels = [tuple(dict.fromkeys(filter(None, cells))) for cells in zip(*stacked, strict=True)]
    places = [place for place, own in enumerate(own_labels) if own or (grid.cells[:, place] != "")[rows].any()]
    times = Counter(main)
    spans = {label for place, label in enumerate(main[:-1]) if not main[place + 1] and label in own_labels[place + 1]}
    names = [
        main[place]
        if main[place] and times[main[place]] == 1 and main[place] not in spans
        else " ".join(own_labels[place])
        for place in places
    ]
    shared = Counter(names)
    names = [
        f"column {order}" if not name else f"{name} (column {order})" if shared[name] > 1 else name
        for order, name in enumerate(names, 1)
    ]
    return tuple(Heading(place, name, own_labels[place]) for place, name in zip(places, names, strict=True))


def _spread(header: list[list[str]]) -> list[list[str]]:
    """A label over several columns is written above the first alone. Repeat it above the others."""
    header = [list(row) for row in header]
    for upper, lower in pairwise(header):
        for place in range(1, len(upper)):
            if not upper[place] and lower[place] and lower[place - 1]:
                upper[place] = upper[place - 1]
    return header


def _check_lengths(grid: Grid, rows: Array, width: int, named: int) -> None:
    """A field too many or too few would shift the rest of its row into the wrong columns."""
    wrong = grid.lengths[rows] < min(width, named or width)
    for place in range(max(width, named), grid.cells.shape[1]):
        wrong |= grid.cells[rows, place] != ""
    if not wrong.any():
        return
    uneven = grid.row_numbers[rows[wrong]].tolist()
    cause = f"Row {uneven[0]} has {grid.lengths[rows[wrong.argmax()]]} fields, where the others have {width}."
    if len(uneven) > 1:
        cause += f" {len(uneven) - 1:,} more rows are uneven too: is the separator the {grid.separator}?"
    if len(uneven) > MOST_SKIPPED:
        raise InputError(cause)
    raise TableError(cause, Remedy(("leave out uneven rows",), skip_rows=tuple(uneven)))


def find_strays(grid: Grid, rows: Array, header: Header, width: int) -> dict[Decided, Array]:
    """Those of `rows` that are not data, or may not be, by what they are. `width` is the usual number of fields."""
    repeats = _repeated_headers(grid.cells, rows, header)
    rows = np.setdiff1d(rows, repeats, assume_unique=True)
    remarks = _remarks(grid, rows, width, repeats)
    rows = np.setdiff1d(rows, remarks, assume_unique=True)
    labelled, footnotes = _footer(grid.cells, rows)
    body = rows[: len(rows) - len(labelled) - len(footnotes)].tolist()
    namesakes: list[int] = []  # such as a person called Max
    while labelled and not _is_summary(grid.cells, labelled[-1], np.array(body + namesakes)):
        namesakes.append(labelled.pop())
    last_subtotals = [row for row in labelled if any(map(_SUBTOTAL.fullmatch, grid.cells[row].tolist()))]
    totals = labelled + _subtotals(grid.cells, np.array(body + namesakes + last_subtotals, int))
    return {
        Decided.REPEATED_HEADERS: repeats,
        Decided.TOTALS: np.unique(np.array(totals, int)),
        Decided.POSSIBLE_TOTALS: np.setdiff1d(np.array(namesakes, int), totals),
        Decided.REMARKS: np.unique(np.array(remarks + footnotes, int)),
    }


def _repeated_headers(cells: Array, rows: Array, header: Header) -> Array:
    found = rows[:0]
    for labels in cells[list(header.rows)].tolist():
        alike = rows
        for place, label in sorted(enumerate(labels), key=lambda pair: not pair[1])[:20]:
            texts = cells[alike, place]
            if len(alike) > TOP_ROWS:  # a first sieve, which is quick
                alike = alike[np.abs(np.strings.str_len(texts) - len(label)) <= 1]
                texts = cells[alike, place]
            spellings = [text for text in set(texts.tolist()) if text.lstrip("\ufeff").casefold() == label.casefold()]
            alike = alike[np.logical_or.reduce([texts == text for text in spellings])] if spellings else alike[:0]
        found = np.union1d(found, alike)
    return found


def _remarks(grid: Grid, rows: Array, width: int, repeats: Array) -> list[int]:
    """Comment lines, and the titles of sections: a few words alone in a row, where data would not be."""
    cells = grid.cells
    filled = cells.astype(bool).sum(axis=1)
    marked = np.logical_or.reduce([np.strings.startswith(cells[rows, 0], mark) for mark in ("#", "%", "//")])
    usual = [_usual_shape(cells, rows, place) for place in range(min(3, cells.shape[1]))]
    before_a_header = set((repeats - 1).tolist())
    found = []
    for row in rows[marked | (filled[rows] == 1)].tolist() if width > 1 else ():
        texts = cells[row].tolist()
        place = next(place for place, text in enumerate(texts) if text)
        if place >= len(usual) or shape_of(texts[place]) in (Shape.MISSING, Shape.NUMBER, usual[place]):
            is_text = place < len(usual) and usual[place] is Shape.WORD and shape_of(texts[place]) is Shape.WORD
            set_apart = row in before_a_header or grid.lengths[row] < width
            comment = texts[0].startswith("# ") and not any(map(is_number, texts))
            if is_text and (comment or (filled[row] == 1 and set_apart)):
                found.append(row)
        elif filled[row] == 1 or is_comment(texts, grid.lengths[row], width) or texts[0].startswith("# "):
            found.append(row)
    return found


def _usual_shape(cells: Array, rows: Array, place: int) -> Shape:
    shapes = [shape_of(text) for text in cells[rows[:TOP_ROWS], place].tolist() if text]
    return max(Shape, key=shapes.count)


def _footer(cells: Array, rows: Array) -> tuple[list[int], list[int]]:
    """Rows that look like totals, and footnotes, from the last row upward. A label that other rows have too is a category."""
    totals: list[int] = []
    footnotes: list[int] = []
    for end in range(len(rows), max(1, len(rows) - FOOTER_ROWS), -1):
        row, above = int(rows[end - 1]), rows[: end - 1]
        texts = [cell for cell in cells[row].tolist() if cell]
        label, place = texts[0], int((cells[row] != "").argmax())
        is_own_label = not is_number(label) and not (cells[above, place] == label).any()
        is_footnote = _FOOTNOTE.fullmatch(label) and (":" in label or not any(map(is_number, texts)))
        if is_own_label and len(texts) > 1 and _SUMMARY.fullmatch(same_name(label)):
            totals.append(row)
        elif is_own_label and (len(texts) == 1 or is_footnote):
            footnotes.append(row)
        elif not totals and len(above) > 4 and _is_bare_total(cells, row, above):
            totals.append(row)
        else:
            break
    return totals, footnotes


def _is_summary(cells: Array, row: int, above: Array) -> bool:
    """Whether a row that is labelled as a total or a statistic is one. Its label alone may be a name, such as Max."""
    place = int((cells[row] != "").argmax())
    label, names = same_name(cells[row, place]), cells[above[:TOP_ROWS], place].tolist()
    places = _number_places(cells, row)
    if not _SUMMARY.fullmatch(label) or _usual_shape(cells, above, place) is not Shape.WORD:
        return True  # where names do not stand
    if _SUBTOTAL.fullmatch(label) and (not places or 2 * len(set(names)) < len(names)):
        return True  # among categories, or with no number to check
    statistic = next((each for word, each in _STATISTICS.items() if re.match(rf"({word})\b", label)), np.sum)
    for mark in MARKS:
        columns = [(sum(_values(cells[[row], place], mark)), _values(cells[above, place], mark)) for place in places]
        columns = [(value, parts) for value, parts in columns if len(parts) > 1]
        is_sum = any(value > max(max(parts), 0.45 * np.abs(parts).sum()) for value, parts in columns)
        agrees = [abs(value - statistic(parts)) <= ROUNDING * np.ptp(parts) for value, parts in columns]
        if (is_sum and statistic in (np.sum, np.mean)) or 3 * sum(agrees) > 2 * len(places):
            return True
    return False


def _is_bare_total(cells: Array, row: int, above: Array) -> bool:
    """Whether each of the row's numbers is the sum of those above it."""
    places = _number_places(cells, row)
    return bool(places) and all(_adds_up(cells[[row], place], cells[above, place]) for place in places)


def _subtotals(cells: Array, rows: Array) -> list[int]:
    """Rows anywhere that are labelled as totals, if together they are the sum of the others."""
    labelled = np.zeros(len(rows), bool)
    for place in range(min(3, cells.shape[1])):
        texts = cells[rows, place].tolist()
        sample = filter(None, texts[:: len(texts) // TOP_ROWS + 1])
        if not all(map(is_number, sample)) or "total" in "".join(texts).lower():
            labels = set(filter(_SUBTOTAL.fullmatch, set(texts)))
            labelled |= np.array([text in labels for text in texts], bool)
    totals, others = rows[labelled], rows[~labelled]
    if not len(totals) or not len(others):
        return []
    columns = [(cells[totals, place], cells[others, place]) for place in _number_places(cells, totals[0])]
    # Subtotals and a grand total count each row twice.
    return totals.tolist() if any(_adds_up(*column, times) for column in columns for times in (1, 2)) else []


def _number_places(cells: Array, row: int) -> list[int]:
    return [place for place, cell in enumerate(cells[row, :100].tolist()) if is_number(cell)][:8]


def _adds_up(totals: Array, parts: Array, times: int = 1) -> bool:
    """Under either decimal mark."""
    for mark in MARKS:
        total = sum(_values(totals, mark))
        too_small = len(parts) > TOP_ROWS and abs(total) <= max(map(abs, _values(parts[:TOP_ROWS], mark)), default=0)
        if total and not too_small and abs(times * sum(_values(parts, mark)) - total) <= 1e-4 * abs(total):
            return True
    return False


def _values(texts: Array, mark: str) -> list[float]:
    return [value for text in texts.tolist() if (value := number(text, mark)) is not None]

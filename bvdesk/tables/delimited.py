"""Delimited text, split by the standard library's reader."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from bvdesk.core.errors import InputError
from bvdesk.tables.decisions import Decided, Decision, about_rows
from bvdesk.tables.grid import Grid, check_size, gather
from bvdesk.tables.numbers import is_number
from bvdesk.tables.options import ReadingOptions

# The first of equally even ones is taken, so the least likely inside a cell come first. "tabs" and "space" mean runs.
SEPARATORS = {"semicolon": ";", "tab": "\t", "tabs": "\t", "bar": "|", "comma": ",", "space": " "}
SAMPLED_LINES = 300
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?(?=[\r\n])')
_COMMENT = re.compile(r"\s*(#|%|//)")


@dataclass(frozen=True)
class _Evenness:
    width: int  # the commonest number of fields, above 1
    share: float  # of the rows that have it


def read_delimited(text: str, name: str, options: ReadingOptions) -> Grid:
    check_size(name, max(text.count("\n"), text.count("\r")) // 2, 1)  # every other line may be empty
    text, separator = text.removesuffix("\x1a"), str(options.separator)  # old systems end a file so
    decisions = []
    if hint := _EXCEL_HINT.match(text):
        text = text[hint.end() :]
    if separator == "auto":
        hinted = [each for each, mark in SEPARATORS.items() if hint and mark == hint[1]]
        separator = hinted[0] if hinted else _likeliest_separator(text)
        decisions += [Decision(Decided.SEPARATOR_RUNS)] * (separator == "tabs")
    if options.quotes == "line" or (options.quotes == "auto" and _quotes_swallow_rows(text, separator)):
        rows: Iterable[list[str]] = (_split_alone(line, separator) for line in _lines(text, separator))
        unclosed = [row for row, line in enumerate(_lines(text, separator), 1) if not _is_whole(line, separator)]
        decisions += about_rows(Decided.STRAY_QUOTES, unclosed)
    else:
        rows = _rows(text, separator, name)
    return replace(gather(rows, name), separator=separator, decisions=tuple(decisions))


def _lines(text: str, separator: str) -> Iterator[str]:
    lines = (match[0] for match in _LINE.finditer(text))
    if separator == "space":
        return (line.replace("\t", " ").strip(" \r\n") + "\n" for line in lines)
    if separator == "tabs":
        return (re.sub("\t+", "\t", line.strip("\t\r\n")) + "\n" for line in lines)
    return lines


def _reader(lines: Iterable[str], separator: str, strict: bool = True, quote: str | None = '"') -> Any:
    mark = SEPARATORS[separator]
    return csv.reader(lines, delimiter=mark, skipinitialspace=mark != "\t", strict=strict, quotechar=quote)


def _rows(text: str, separator: str, name: str) -> Iterator[list[str]]:
    done = 0
    try:
        for row in _reader(_lines(text, separator), separator):
            yield row
            done += 1
    except csv.Error as error:
        raise InputError(f"{name}, row {done + 1}: a quotation mark is misplaced or never closed ({error}).") from None


def _all_whole(lines: Iterable[str], separator: str) -> bool:
    """Whether each line closes the quoted cells that it opens."""
    reader = _reader(lines, separator)
    try:
        return sum(1 for _ in reader) == reader.line_num
    except csv.Error:
        return False


def _is_whole(line: str, separator: str) -> bool:
    return '"' not in line or _all_whole([line], separator)


def _split_alone(line: str, separator: str) -> list[str]:
    """A line as one row. If its quotation marks do not pair up, they are text."""
    try:
        return next(_reader([line], separator, strict=False, quote='"' if _is_whole(line, separator) else None), [])
    except csv.Error as error:
        raise InputError(f"A line cannot be split into cells: {error}.") from None


def _quotes_swallow_rows(text: str, separator: str) -> bool:
    """Whether the lines that leave a quotation mark open are whole rows, as with ditto marks and inches.

    The alternative is that they begin or end cells of several lines. Such a line has too few fields to be a row.
    """
    if '"' not in text or _all_whole((line for line in _lines(text, separator) if '"' in line), separator):
        return False
    open_lines = [line for line in _lines(text, separator) if not _is_whole(line, separator)]
    whole_lines = (line for line in _lines(text, separator) if _is_whole(line, separator))
    width = _evenness(islice(whole_lines, SAMPLED_LINES), separator).width
    rows = [_split_alone(line, separator) for line in open_lines if not _COMMENT.match(line)]
    if any(len(row) != width for row in rows):
        return False
    # With two columns, one comma in a cell of two lines makes both look like rows.
    return width > 2 or separator != "comma" or all('"' in row for row in rows)


def _evenness(lines: Iterable[str], separator: str) -> _Evenness:
    uncommented = (line for line in lines if not _COMMENT.match(line))
    counts: Counter[int] = Counter()
    try:
        for row in islice(_reader(uncommented, separator, strict=False), SAMPLED_LINES):
            counts[len(row)] += any(row)
    except csv.Error:  # a cell that never ends; the rows before it still count
        pass
    width = max((count for count in counts if count > 1), key=counts.__getitem__, default=1)
    return _Evenness(width, counts[width] / max(counts.total(), 1) if width > 1 else 0)


def _likeliest_separator(text: str) -> str:
    """The one under which most rows have the same number of fields."""
    shares = {name: _evenness(_lines(text, name), name).share for name in SEPARATORS}
    if shares["tab"] >= 0.5 and not _tabs_part_several_numbers(text):
        shares["space"] = 0  # then blanks are part of the cells
    elif shares["space"] >= shares["tab"]:
        shares["tab"] = shares["tabs"] = 0
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] >= (0.8 if best == "space" else 0.5) else "comma"


def _tabs_part_several_numbers(text: str) -> bool:
    """Whether most rows have a cell such as "17.0  28.2" between their tabs."""

    def is_several_numbers(cell: str) -> bool:
        return len(cell.split()) > 1 and not is_number(cell) and all(map(is_number, cell.split()))

    lines = [line for line in islice(_lines(text, "tab"), SAMPLED_LINES) if line.strip()]
    return 2 * sum(any(map(is_several_numbers, line.split("\t")[:20])) for line in lines) > len(lines)

"""Deciding what a column of text holds."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from bvdesk.samples import Array
from bvdesk.settings import shown
from bvdesk.tables.numbers import is_missing, is_number, marks_shown, number

Kind = Literal["number", "category", "ignore"]

MOST_CATEGORIES = 200  # more distinct texts than this are taken for free text
SAMPLED = 300
_MONTH = r"(jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_DATE = re.compile(
    rf"([a-z]+,? )?(\d{{1,4}}([-/.]) ?\d{{1,2}}\3 ?\d{{1,4}}|\d{{4}}-\d\d\b|\d{{1,2}}:\d\d|\d{{4}}年"
    rf"|(\d{{1,2}}(st|nd|rd|th|\.)?[- ]?{_MONTH}|{_MONTH}[- ](\d{{1,2}}(st|nd|rd|th)?)?),?[- ]*\d{{2,4}})",
    re.IGNORECASE,
)
_ID_NAME = re.compile(
    r"(?i:(^|[\s_.-])(id|uuid|key)$|^(id[\s_.-].*|index|idx|row|no\.?|nr\.?|#|unnamed: \d+)$)|[a-z]I[dD]$"
)
_SERIAL_NAME = re.compile(r"(?i:(\b|_)(no|nr|number)\.?$|#$|^column 1$)|[a-z](No|Nr|Number)$")
_QUANTITY = re.compile(r"[<>~≤≥]?=? ?[+-]?[\d.,]*\d ?([^\W\d]{1,8}|°[CF]?|\+)?")
_WITH_UNIT = re.compile(r"(.*\d) ([^\W\d]{1,8}|°[CF]?)")
_SENTINELS = (-99, -999, -9999, 999, 9999, 99999)
_DATE_NAME = re.compile(r"(^|[\s_.-])(date|datetime|timestamp|datum)($|[\s_.-])", re.IGNORECASE)
_WORDS_FOR_NOTHING = {"none", "nil", "missing", "unknown"}  # among categories, these are categories


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: Kind
    values: Array  # numbers, or places in `labels`; NaN where missing
    labels: tuple[str, ...] = ()  # empty for numbers
    reason: str = ""  # why it is ignored
    note: str = ""
    problem: str = ""  # why it cannot be used until its type is chosen


def typed(name: str, texts: list[str], lines: Array, mark: str, forced: bool, kind: Kind | None = None) -> Column:
    """`mark` is the file's decimal mark, or empty if that is unknown. Unless it is `forced`, a column may show its own."""
    sample = [text for text in texts[:: -(-len(texts) // SAMPLED)] if not is_missing(text)]
    sample = sample or [text for text in dict.fromkeys(texts) if not is_missing(text)][:SAMPLED]
    if not sample:
        return Column(name, "ignore", np.full(len(texts), np.nan), reason="empty")
    units = [_WITH_UNIT.fullmatch(text) for text in sample]
    if (
        kind != "category"
        and len(set(sample)) > 8
        and all(unit and is_number(unit[1]) and unit[2] == sample[0].split()[-1] for unit in units)
    ):
        bare = [text.removesuffix(" " + sample[0].split()[-1]) for text in texts]
        return typed(name, bare, lines, mark, forced, kind)
    if kind == "number" or (kind != "category" and np.mean([is_number(text) for text in sample]) >= 0.5):
        column = _numbers(name, texts, lines, mark, forced, lenient=kind == "number")
    else:
        column = _categories(name, texts)
        if kind is None and np.mean([bool(_DATE.match(text)) for text in sample]) > 0.8:
            return replace(column, kind="ignore", reason="a date")
    if kind == "ignore":
        return replace(column, kind="ignore", reason="as chosen", problem="")
    return column if kind else judged(_questioned(column))


def _questioned(column: Column) -> Column:
    """Categories that look like measurements, and numbers that look like a code for none."""
    quantities = [label for label in column.labels if _QUANTITY.fullmatch(label)]
    if len(quantities) >= max(3, 0.7 * len(column.labels)) and any(map(is_number, quantities)):
        odd = shown(next((label for label in column.labels if not is_number(label)), ""))
        if len(quantities) > 8:
            return replace(column, problem=f"Column {shown(column.name)} has numbers, and also {odd}. Choose its type.")
        return replace(column, note=f"{shown(column.name)} is read as categories, since {odd} is not a number.")
    for code in _SENTINELS if not column.labels else ():
        others = column.values[(column.values != code) & ~np.isnan(column.values)]
        if (column.values == code).any() and len(others) and np.abs(others).max() < abs(code) / 5:
            return replace(
                column,
                note=f"{shown(column.name)} has {code}, which is read as a number. If it means missing, empty those cells.",
            )
    return column


def judged(column: Column) -> Column:
    """Ignored if it says nothing, or would only name the rows."""
    present = column.values[~np.isnan(column.values)]
    distinct, whole = len(np.unique(present)), not column.labels and bool((present % 1 == 0).all())
    if distinct < 2 and not column.problem:
        reason = "constant" if distinct else "empty"
    elif (
        _ID_NAME.search(column.name) and (whole or column.labels) and (distinct > 12 or distinct == len(present))
    ) or (_SERIAL_NAME.search(column.name) and whole and distinct == len(present) > 19):
        reason = "an id"
    elif (
        _DATE_NAME.search(column.name)
        and (whole or _DATE_NAME.fullmatch(column.name))
        and len(present)
        and np.median(present) > 10_000
    ):
        reason = "a date"
    elif whole and len(present) > 9 and present[0] in (0, 1) and (np.diff(column.values) == 1).all():
        reason = "a row counter"
    elif column.labels and (distinct > MOST_CATEGORIES or distinct > max(8, 0.5 * len(present))):
        reason = "free text or an id"
    else:
        return column
    return replace(column, kind="ignore", reason=reason)


def _numbers(name: str, texts: list[str], lines: Array, mark: str, forced: bool, lenient: bool) -> Column:
    joined = "".join(texts)
    if not forced and ("," in joined or ("." in joined and mark != ".")):
        own = marks_shown(texts[:SAMPLED]) or marks_shown(texts)
        mark = min(own) if len(own) == 1 else "" if own else mark
    known: dict[str, float | None] = {}

    def read(text: str) -> float | None:
        if text not in known:
            readings = {number(text, each) for each in mark or ".,"} - {None}
            known[text] = np.nan if is_missing(text) else readings.pop() if len(readings) == 1 else None
        return known[text]

    def quickly(text: str) -> float | None:
        try:
            return float(text.replace(",", ".") if mark == "," else text)
        except ValueError:
            return read(text)

    plain = "_" not in joined and {".": ",", ",": ".", "": "."}[mark] not in joined
    found = list(map(quickly if plain else read, texts))
    values = np.array(found, float)
    wrong = np.flatnonzero(np.array([value is None for value in found]) | (np.abs(values) > 1e100))
    if "%" in joined and not len(wrong):
        bare = [row for row, text in enumerate(texts) if "%" not in text and abs(values[row]) > 1]
        if bare and not lenient:
            problem = (
                f"Column {shown(name)}, row {lines[bare[0]]}: {shown(texts[bare[0]])} lacks the % that the others have."
            )
            return Column(name, "number", values, problem=problem)
    if not len(wrong):
        return Column(name, "number", values)
    text, where = texts[wrong[0]], f"Column {shown(name)}, row {lines[wrong[0]]}"
    values[wrong] = np.nan
    if found[wrong[0]] is None and not mark and is_number(text):
        return Column(
            name,
            "number",
            values,
            problem=f"{where}: {shown(text)} may have a decimal mark or a thousands separator. Choose the decimal mark.",
        )
    if lenient:
        return Column(
            name,
            "number",
            values,
            note=f"{where}: {shown(text)} and {len(wrong) - 1} more are not finite numbers, and count as missing.",
        )
    if len(set(texts)) <= 12 and min(Counter(texts[row] for row in wrong).values()) > 1 and found[wrong[0]] is None:
        return _categories(name, texts)  # such as 1, 2, 3, 4+
    fault = "is not a number" if found[wrong[0]] is None else "is infinite, or too large"
    advice = "Correct it, or choose the column's type: as a number, such cells count as missing."
    return Column(name, "number", values, problem=f"{where}: {shown(text)} {fault}. {advice}")


def _categories(name: str, texts: list[str]) -> Column:
    """Spellings that differ only in case or spacing are one category."""
    spellings = Counter(texts)
    others = {text.upper() for text in spellings} - {"NA", ""}
    coded_na = len(others) > 1 and all(2 <= len(text) <= 5 for text in others) and not others & {"YES", "TRUE"}
    coded_na = coded_na and sum(map(str.isupper, spellings)) > 2  # among such codes, NA is North America
    keys = {
        text: repr(number(text, "."))
        if number(text, ".") in (0, 1)
        else " ".join(unicodedata.normalize("NFKC", text).split()).casefold()
        for text in spellings
        if not is_missing(text) or text.lower() in _WORDS_FOR_NOTHING or (coded_na and text == "NA")
    }
    if len(set(keys.values())) == 1 or (len(keys) > 8 and all(len(text) == 1 for text in keys)):
        keys = {text: text for text in keys}  # genotypes, or an alphabet: the case is the point
    labels: dict[str, str] = {}
    for text, _ in spellings.most_common():
        if text in keys:
            labels.setdefault(keys[text], text)
    places = {key: place for place, key in enumerate(sorted(labels, key=lambda key: (key.casefold(), key)))}
    merged = next((text for text, key in keys.items() if labels[key] != text), None)
    note = (
        f"In {shown(name)}, spellings such as {shown(merged)} and {shown(labels[keys[merged]])} count as one."
        if merged
        else ""
    )
    coded = {text: places[key] for text, key in keys.items()}
    return Column(
        name,
        "category",
        np.array([coded.get(text, np.nan) for text in texts], float),
        tuple(map(labels.__getitem__, places)),
        note=note,
    )

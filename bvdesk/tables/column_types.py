"""From a body's text to columns of numbers or categories, and which are left out: those that say nothing, or only name the rows."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import repeat
from typing import Literal

import numpy as np

from bvdesk.core.samples import Array
from bvdesk.core.settings import shown
from bvdesk.tables.cells import Shape, is_money, shape_of, split_unit
from bvdesk.tables.column import Column, RawColumn
from bvdesk.tables.decisions import Decided, Decision, Omission
from bvdesk.tables.grid import Declaration
from bvdesk.tables.numbers import is_number, number
from bvdesk.tables.options import ColumnType
from bvdesk.tables.quantities import as_days, as_durations, as_numbers, common_unit, with_codes_read
from bvdesk.tables.refusals import Remedy, TableError

FEW = 8  # distinct values, which serve as categories whatever they look like
_ZERO_PADDED = re.compile(r"0\d{2,}")
_CODE = re.compile(r"(?=.*\d)(?=.*[A-Z])[A-Za-z\d ./_-]+|[a-z]+[ _-]?\d+|\d{5}-\d{4}")
_BOUNDED = re.compile(r"[<>~≤≥]=? ?[+-]?[\d.,]*\d|[\d.,]*\d ?\+")
FEW_IDS, MANY_IDS = 12, 200  # distinct values
LONG_ID = 100_000
SERIAL_DATES = 36_526, 51_136  # the years 2000 to 2039, as spreadsheets count days
ID_NAME = re.compile(r"(?i:(^|[\s_.-])(id|uuid|key)$|^id[\s_.-])|[a-z]I[dD]$")
_SERIAL_NAME = re.compile(r"(?i:\w[\s_.-]+(no|nr|num|number)\.?$|#$|^row.?names$|^unnamed: 0$)|[a-z](No|Nr|Number)$")
_ROW_NAME = re.compile(
    r"(index|idx|rows?|row[\s_.]?names?|no|nr|n°|№|num|number|nummer|serial|obs|observation|case|record|entry|sample|"
    r"subject|participant|respondent|patient|person|student|unnamed: \d+|__index_level_\d+__|\.\.\.1)\.?",
    re.IGNORECASE,
)
_COUNTER_NAME = re.compile(r"^id|(id|nr|num|number)$", re.IGNORECASE)
_COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(\d{4}|\d{6})?")
_DATE_NAME = re.compile(r"(^|[\s_.-])(date|datetime|timestamp|datum)($|[\s_.-])", re.IGNORECASE)
FREQUENT = 5  # rows, at the least, for a spelling that is no slip
_WORDS_FOR_NOTHING = {"none", "nil", "missing", "unknown"}  # among categories, these are categories
_SIGNS = re.compile(r"[-+−–±/]+")

# Opposites in their usual spellings. A column that holds nothing else has two categories.
_YES_AND_NO = (("yes", "no"), ("y", "n"), ("true", "false"), ("t", "f"), ("1.0", "0.0"), ("ja", "nein"), ("oui", "non"))
_SEXES = (("male", "female"), ("m", "f"), ("man", "woman"))


def typed(raw: RawColumn, chosen: ColumnType | None = None) -> Column:
    """The column as the type that the user chose, or else as its cells suggest."""
    if chosen == "text":
        return as_categories(replace(raw, missing=frozenset()), "verbatim")
    if not raw.sample:
        return Column(raw.name, np.full(len(raw.texts), np.nan), omission=Omission.EMPTY)
    if chosen == "category":
        return as_categories(raw, "merged")
    if chosen == "number":
        return _as_chosen_numbers(raw)
    column = _as_it_looks(raw)
    if chosen == "ignore":
        return replace(column, omission=Omission.CHOSEN)
    return column if column.omission else judged(column, raw.unnamed)


def as_declared(raw: RawColumn, declared: Declaration, chosen: ColumnType | None) -> Column:
    """The column as its file declares it, unless the user chose a type. The type number reads labelled codes as such."""
    if declared.is_categorical and declared.value_labels and chosen != "number":
        labels = {code: label for code, label in declared.value_labels.items() if not raw.is_missing(code)}
        raw = replace(raw, texts=[labels.get(text, text) for text in raw.texts])
    as_written = replace(raw, missing=frozenset("?") if raw.missing is None else raw.missing)
    takes_categories = declared.is_categorical and not chosen and as_written.sample
    column = as_categories(as_written, "verbatim") if takes_categories else typed(raw, chosen)
    if declared.omission and not chosen and column.omission is not Omission.DATE:
        return column.omitted(declared.omission)
    return column


def _shares(raw: RawColumn) -> dict[Shape, float]:
    shapes = Counter(map(shape_of, raw.sample))
    return {shape: shapes[shape] / len(raw.sample) for shape in Shape}


def _as_chosen_numbers(raw: RawColumn) -> Column:
    """Whatever is not a number counts as missing."""
    shares = _shares(raw)
    if shares[Shape.DURATION] >= 0.5:
        column = as_durations(raw)
    elif shares[Shape.DATE] >= 0.5:
        column = as_days(raw)
    else:
        column = with_codes_read(as_numbers(raw, common_unit(raw.sample), lenient=True), raw, as_missing=False)
    if not len(column.present) and not column.refusal:
        cause = f"Column {shown(raw.name)} holds no numbers, only cells such as {shown(raw.sample[0])}."
        return replace(column, refusal=TableError(cause, Remedy.retyping(raw.name, "category", "use them")))
    return column


def _as_it_looks(raw: RawColumn) -> Column:
    shares = _shares(raw)
    if shares[Shape.DATE] > 0.8:
        return as_categories(raw).omitted(Omission.DATE)
    if shares[Shape.DURATION] > 0.8:
        return as_durations(raw)
    unit = common_unit(raw.sample)
    if not is_money(f"1 {unit}") and sum(map(bool, map(split_unit, set(raw.sample)))) <= FEW:
        unit = ""
    if not unit and (shares[Shape.NUMBER] < 0.5 or is_yes_or_no(raw.sample)):
        return _questioned(as_categories(raw))
    column = as_numbers(raw, unit, lenient=False)
    if not unit and (code := _example_of_a_code(raw, column)):
        return as_categories(raw).noting(raw.decision(Decided.CODES, code))
    if column.refusal and _is_a_scale_with_words(raw):
        return _noting_a_word(as_categories(raw))
    return column if raw.missing is not None else with_codes_read(column, raw, as_missing=True)


def _example_of_a_code(raw: RawColumn, numbers: Column) -> str:
    """A cell which shows that a column of digits holds codes: 00501, or KX 352115 among 569268 and the like."""
    if not all(text.isdecimal() or _CODE.fullmatch(text) or text.isupper() for text in raw.sample):
        return ""
    distinct = list(dict.fromkeys(raw.texts))
    if numbers.refusal:
        lettered = [text for text in distinct if _CODE.fullmatch(text) and not is_number(text)]
        return lettered[0] if len(lettered) > 1 else ""
    padded = next(filter(_ZERO_PADDED.fullmatch, distinct), "")
    is_measurement = len(padded) < 5 and len(distinct) > max(FEW, len(raw.texts) / 4)  # such as bearings, 005 to 355
    return "" if is_measurement else padded


def _is_a_scale_with_words(raw: RawColumn) -> bool:
    """Such as 1, 2, 3, 4+, or playing cards. A word that stands only once is more likely a slip."""
    times = Counter(text for text in raw.texts if not raw.is_missing(text))
    if len(times) > 30:
        return False
    repeated = [times[text] > 1 for text in times if not is_number(text)]
    return sum(repeated) > 1 or (len(times) <= 12 and repeated == [True])


def _noting_a_word(column: Column) -> Column:
    words = [label for label in column.labels if not is_number(label)]
    return column.noting(*(Decision(Decided.NOT_ALL_NUMBERS, column.name, word) for word in words[:1]))


def _questioned(column: Column) -> Column:
    """Categories that look like measurements."""
    labels = column.labels[:2000]
    measured = [label for label in labels if is_number(label) or _BOUNDED.fullmatch(label) or split_unit(label)]
    if len(measured) < max(3, 0.7 * len(labels)):
        return column
    odd = next((label for label in labels if not is_number(label)), "")
    has_bare_numbers = any(map(is_number, measured))
    if len(measured) <= FEW or any(map(_CODE.fullmatch, measured)):
        return _noting_a_word(column) if has_bare_numbers else column
    if len(column.labels) > len(column.present) / 2:  # too many for categories
        return column.omitted(Omission.UNREADABLE if has_bare_numbers else Omission.MIXED_UNITS)
    if not has_bare_numbers:
        return column
    refusal = TableError(
        f"Column {shown(column.name)} has numbers, and also {shown(odd)}.",
        Remedy.retyping(column.name, "number", "count such cells as missing"),
        Remedy.retyping(column.name, "category", "use numbers and words alike as categories"),
    )
    return replace(column, refusal=refusal)


def judged(column: Column, unnamed: bool) -> Column:
    """The column as an input: as it is, left out, or as categories if its numbers are ids that repeat."""
    present = column.present
    distinct = np.unique(present)
    if len(distinct) < 2 and not column.refusal:
        gaps = len(column.values) - len(present)
        is_ticked = min(len(present), gaps) >= max(3, 0.1 * len(column.values))  # either an x or a blank, say
        return column if is_ticked else column.omitted(Omission.CONSTANT if len(distinct) else Omission.EMPTY)
    mostly_distinct = len(distinct) > max(8, len(present) / 2)
    is_whole = not column.labels and bool((distinct % 1 == 0).all())
    if ID_NAME.search(column.name) and (is_whole or column.labels):
        in_blocks = len(distinct) > FEW_IDS and np.count_nonzero(np.diff(present)) < len(distinct)  # as in a panel
        if mostly_distinct or in_blocks or len(distinct) > MANY_IDS:
            return column.omitted(Omission.ID)
        if is_whole and len(distinct) > FEW_IDS:
            return _ids_as_categories(column, distinct)
    if column.labels:
        return column.omitted(Omission.FREE_TEXT) if mostly_distinct else column
    if _is_numeric_date(column, distinct, is_whole):
        return column.omitted(Omission.DATE)
    if is_whole and len(distinct) > 8 and SERIAL_DATES[0] <= distinct[0] < distinct[-1] <= SERIAL_DATES[1]:
        column = column.noting(Decision(Decided.POSSIBLE_DATES, column.name))
    if is_whole and len(distinct) == len(present) > 9:
        return _judged_serial(column, distinct, unnamed)
    return column


def _judged_serial(column: Column, distinct: Array, unnamed: bool) -> Column:
    """Whole numbers, no two alike. The more they look like the rows' numbers, the less their name has to say."""
    steps, name = np.diff(column.present), column.name
    counts_up = bool((steps == 1).all())
    counts_rows = counts_up and distinct[0] in (0, 1)
    if counts_rows and (unnamed or _COUNTER_NAME.search(name)):
        return column.omitted(Omission.ROW_COUNTER)
    leads = unnamed and name == "column 1"
    is_in_order = bool((steps > 0).all() or (np.diff(distinct) == 1).all())
    if is_in_order and (leads or _ROW_NAME.fullmatch(name)):
        return column.omitted(Omission.ROW_COUNTER if counts_up else Omission.ID)
    if _SERIAL_NAME.search(name) or (leads and np.median(distinct) >= LONG_ID):
        return column.omitted(Omission.ID)
    return column.noting(Decision(Decided.COUNTER_KEPT, name)) if counts_rows else column


def _is_numeric_date(column: Column, distinct: Array, is_whole: bool) -> bool:
    """Such as 20240105; or, if its name says so, a spreadsheet's serial number or seconds since 1970."""
    if is_whole and len(distinct) > 8 and all(_COMPACT_DATE.fullmatch(f"{value:.0f}") for value in distinct):
        return True
    named = _DATE_NAME.search(column.name) if is_whole else _DATE_NAME.fullmatch(column.name)
    return bool(named and len(column.present) and np.median(column.present) > 10_000)


def _ids_as_categories(column: Column, distinct: Array) -> Column:
    places = np.where(np.isnan(column.values), np.nan, np.searchsorted(distinct, column.values))
    labels = tuple(f"{value:.0f}" for value in distinct)
    return Column(column.name, places, labels, decisions=(Decision(Decided.CODES, column.name, labels[0]),))


def as_categories(raw: RawColumn, rule: Literal["auto", "merged", "verbatim"] = "auto") -> Column:
    """Spellings of one word are one category, under the commonest of them, unless letter case tells categories apart."""
    spellings = Counter(raw.texts)
    kept_markers = _markers_that_are_categories(spellings) if raw.missing is None else []
    decisions = [raw.decision(Decided.MARKER_AS_CATEGORY, marker) for marker in kept_markers[:1]]
    texts = [text for text in spellings if text in kept_markers or not raw.is_missing(text)]
    keys = {text: text for text in texts} if rule == "verbatim" else _keys(texts)
    if rule == "auto" and (pair := _told_apart_by_case(keys, spellings)):
        keys = {text: " ".join(text.split()) for text in texts}
        decisions.append(raw.decision(Decided.LETTER_CASE, " and ".join(map(shown, pair))))
    labels: dict[str, str] = {}
    for text, _ in spellings.most_common():
        if text in keys:
            labels.setdefault(keys[text], text)
    order = sorted(labels, key=lambda key: (key.casefold(), key))
    place_of_key = {key: place for place, key in enumerate(order)}
    places = {text: place_of_key[key] for text, key in keys.items()}
    values = np.fromiter(map(places.get, raw.texts, repeat(np.nan)), float, len(raw.texts))
    if merged := next((text for text, key in keys.items() if labels[key] != text), None):
        decisions.append(raw.decision(Decided.SPELLINGS, f"{shown(merged)} and {shown(labels[keys[merged]])}"))
    return Column(raw.name, values, tuple(labels[key] for key in order), decisions=tuple(decisions))


def is_yes_or_no(texts: Iterable[str]) -> bool:
    """Whether words such as yes and no are all that there is, beside 1 and 0."""
    keys = set(map(spelling_key, set(texts)))
    return bool(_opposites(keys, _YES_AND_NO)) and not keys <= {"0.0", "1.0"}


def spelling_key(text: str) -> str:
    """The same whatever the letter case and the spacing."""
    if text[:1] in "01" and (value := number(text, ".")) in (0, 1):
        return repr(value)
    return " ".join(unicodedata.normalize("NFKC", text).split()).casefold()


def _keys(texts: list[str]) -> dict[str, str]:
    """Texts with the same key are one category."""
    keys = {text: spelling_key(text) for text in texts}
    distinct = set(keys.values())
    if len(distinct) == 1 or (len(texts) > 8 and all(len(text) == 1 for text in texts)):
        return {text: text for text in texts}  # genotypes, or an alphabet: the case is the point
    if len(distinct) == 2:
        return keys
    without_full_stop = {key + ".": key for key in distinct}
    merged = _opposites(distinct, _YES_AND_NO) or _opposites(distinct, _SEXES) or without_full_stop
    return {text: merged.get(key, key) for text, key in keys.items()}


def _told_apart_by_case(keys: dict[str, str], spellings: Counter[str]) -> list[str]:
    """Two frequent spellings that differ only in letter case, such as Aa and AA, unless the case is a typist's habit."""
    least = max(FREQUENT, 0.02 * spellings.total())
    frequent = defaultdict(list)  # by the word, the commonest first
    for text, count in spellings.most_common():
        if text in keys and count >= least:
            frequent[text.casefold()].append(text)
    pairs = [texts[:2] for texts in frequent.values() if texts[1:] and 5 * spellings[texts[1]] >= spellings[texts[0]]]
    varied = [text for pair in pairs for text in pair]
    is_plain = all(text in (text.lower(), text.upper(), text.title(), text.capitalize()) for text in varied)
    words = set(keys.values())
    is_habit = (
        is_plain and any(len(text) > 2 for text in varied) and (len(pairs) > 1 or len(words) > 8)
    )  # red, Red, blue, Blue
    return pairs[0] if pairs and not (is_habit or _opposites(words, _YES_AND_NO) or _opposites(words, _SEXES)) else []


def _opposites(keys: set[str], pairs: tuple[tuple[str, str], ...]) -> dict[str, str]:
    """Each key's word in the first pair, if all the keys are of these pairs. Otherwise empty."""
    words = {key: word for pair in pairs for key, word in zip(pair, pairs[0], strict=True) if key in keys}
    # In T, F and N, the N may be a third answer. A letter needs its opposite beside it, or its own word.
    for pair in pairs:
        for letter in keys.intersection(pair) if len(pair[0]) == 1 and not keys.issuperset(pair) else ():
            if not any(len(key) > 1 and key.startswith(letter) for key in keys):
                return {}
    return words if len(words) == len(keys) and len(set(words.values())) == 2 else {}


def _markers_that_are_categories(spellings: Counter[str]) -> list[str]:
    """The usual marks of a missing value that look like the column's other categories."""
    found = [text for text in spellings if text.lower() in _WORDS_FOR_NOTHING]
    if any("+" in text and _SIGNS.fullmatch(text) for text in spellings):
        found += [text for text in spellings if _SIGNS.fullmatch(text) and "+" not in text]
    if any(re.fullmatch(r"\.[a-z]{2,}", text) for text in spellings):  # file types, and not Stata's .a to .z
        found += [text for text in spellings if re.fullmatch(r"\.[a-z]", text)]
    others = {text.upper() for text in spellings} - {"NA", ""}
    short_codes = len(others) > 1 and all(2 <= len(text) <= 5 for text in others) and not others & {"YES", "TRUE"}
    if "NA" in spellings and short_codes and sum(map(str.isupper, spellings)) > 2:
        found.append("NA")  # North America, or Namibia
    return found

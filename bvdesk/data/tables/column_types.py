"""From a body's text to typed columns."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from bvdesk.core.settings import shown
from bvdesk.data.tables.categories import as_categories, is_yes_or_no
from bvdesk.data.tables.cells import Shape, is_money, shape_of, split_unit
from bvdesk.data.tables.column import Column, RawColumn
from bvdesk.data.tables.decisions import Decided, Decision, Omission
from bvdesk.data.tables.grid import Declaration
from bvdesk.data.tables.missing_codes import with_codes_read
from bvdesk.data.tables.numbers import is_number
from bvdesk.data.tables.omissions import judged
from bvdesk.data.tables.options import ColumnType
from bvdesk.data.tables.quantities import as_days, as_durations, as_numbers, common_unit
from bvdesk.data.tables.refusals import Remedy, TableError

FEW = 8  # distinct values, which serve as categories whatever they look like
_ZERO_PADDED = re.compile(r"0\d{2,}")
_CODE = re.compile(r"(?=.*\d)(?=.*[A-Z])[A-Za-z\d ./_-]+|[a-z]+[ _-]?\d+|\d{5}-\d{4}")
_BOUNDED = re.compile(r"[<>~≤≥]=? ?[+-]?[\d.,]*\d|[\d.,]*\d ?\+")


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
    if declared.is_categorical and not chosen and any(raw.texts):
        column = as_categories(replace(raw, missing=frozenset("?") if raw.missing is None else raw.missing), "verbatim")
    else:
        column = typed(raw, chosen)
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

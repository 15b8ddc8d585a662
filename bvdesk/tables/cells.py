"""What the text of one cell looks like, and its value, as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Iterable
from enum import Enum, auto
from functools import lru_cache
from itertools import filterfalse

import numpy as np

DECIMAL_MARKS = ".,"
MAX_NUMBER_LENGTH = 400  # characters; a float's digits, written out, are fewer
SECONDS_PER_DAY = 86400
MISSING_MARKERS = frozenset(
    {"", "?", "-", "--", "---", "–", "—", ".", "..", "...", "…", ":", "\\n"}
    | {"na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "none", "nil", "missing", "unknown"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "#nv"}
)
STATA_MISSING = re.compile(r"\.[a-zA-Z_]")  # and SAS's

COMMENT_MARKS = ("#", "%", "//")
_CURRENCY_SIGNS = "$€£¥₹₽₩₺₪₫฿₱₦₴"
_NUMBER = re.compile(
    rf"(?P<bracket>\()?(?P<sign>[+-]? ?[{_CURRENCY_SIGNS}]? ?[+-]?)(?P<digits>[\d.,][\d.,' ’]*?)(?:e(?P<power>[+-]?\d{{1,6}}))?"
    rf" ?(?P<percent>%)?[{_CURRENCY_SIGNS}]?(?(bracket)\)|(?P<minus>(?<=[.,]\d\d)-|(?<=[.,]\d)-)?)"
)
_WELL_GROUPED = {  # by the decimal mark: digits whose thousands separators, if any, stand where they should
    mark: re.compile(rf"(?:\d*|[1-9]\d{{0,2}}(?:[{other}' ’]\d{{2,3}})*[{other}' ’]\d{{3}})(?:\{mark}\d*)?")
    for mark, other in ((".", ","), (",", "."))
}
# Numbers as programs write them. They are most cells of most tables, and so are recognised first.
_EXPONENT = r"(?:[eE][+-]?[0-9]{1,3})?"
_PLAIN_NUMBER = re.compile(rf"-?[0-9]{{1,30}}(?:(?P<mark>[.,])[0-9]{{1,30}})?{_EXPONENT}")
_PLAIN_DECIMAL = {  # by its mark, which cannot be a thousands separator
    mark: re.compile(rf"-?(?![1-9][0-9]{{0,2}}\{mark}[0-9]{{3}}(?![0-9]))[0-9]{{1,30}}\{mark}[0-9]{{1,30}}{_EXPONENT}")
    for mark in DECIMAL_MARKS
}
_INFINITE = re.compile(r"[+-]?(inf|infinity|∞)")
_MONTH = r"(jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_DAY = r"\d{1,2}(st|nd|rd|th|\.)?"
_DATE = re.compile(
    rf"([a-z]+,? )?(\d{{1,4}}([-/.]) ?\d{{1,2}}\3 ?\d{{1,4}}|\d{{4}}-\d\d\b|\d{{4}}年"
    rf"|(19|20)\d\d([01]\d[0-3]\d[T_ -][0-2]\d:?[0-5]\d|[- ]?(Q[1-4]|M[01]?\d|W[0-5]\d)$|-?{_MONTH}-?\d\d$|[- ]{_MONTH}$)"
    rf"|{_MONTH}(19|20)\d\d$"
    rf"|({_DAY}[- ]?{_MONTH}|{_MONTH}[- ]({_DAY})?),?[- ]*\d{{2,4}})",
    re.IGNORECASE,
)
_CLOCK = re.compile(
    r"(?P<sign>-)?(?:(?P<days>\d{1,6}) days?,? )?(?P<fields>\d{1,6}(?::[0-5]\d){1,2})(?P<fraction>[.,]\d{1,9})?"
    r" ?(?:(?P<half>[ap])\.?m\.?)?",
    re.IGNORECASE,
)
# Statistical offices flag a value as provisional, estimated and so on with these letters, or with a footnote's mark.
_FLAGGED = re.compile(r"(?P<value>.*[\d:])(?: [bcdefinprsuz]{1,3}| ?\([a-z]\)| ?\[\w{1,3}\]| ?[*†‡]{1,3})")
_CURRENCIES = (
    "USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|CNY|RMB|HKD|SGD|INR|KRW|SEK|NOK|DKK|PLN|CZK|HUF|RON|RUB|UAH|TRY|ILS|AED|SAR|BRL|MXN|"
    r"ARS|CLP|COP|ZAR|NGN|KES|EGP|IDR|MYR|THB|PHP|VND|PKR|BDT|TWD|[A-Z]{1,2}\$|(?:Rs|Rp|kr|Fr|zł|Kč|Ft|lei|TL|[Ee]uros?)\.?"
)
_MONEY = re.compile(rf"[{_CURRENCY_SIGNS}]|^(?:{_CURRENCIES}) ?\d|\d\s?(?:{_CURRENCIES})$")
_CURRENCY = re.compile(rf"[{_CURRENCY_SIGNS}]|^(?:{_CURRENCIES})$")
_UNIT_FIRST = re.compile(rf"(?P<unit>{_CURRENCIES})\s?(?P<value>.*\d)")
_UNIT_LAST = re.compile(
    r"(?P<value>[^a-zA-Z]*\d)\s?(?P<unit>(?:[^\W\d_]|[°′″'\"/])(?:[^\W\d_]|[°/. ^]){0,14}(?:(?<! )[23])?)"
)


class CellKind(Enum):
    """What a cell's text looks like."""

    MISSING = auto()
    NUMBER = auto()
    QUANTITY = auto()  # a number with a unit
    DURATION = auto()
    DATE = auto()
    WORD = auto()


@lru_cache(maxsize=4096)
def cell_kind(text: str) -> CellKind:
    if is_missing(text):
        return CellKind.MISSING
    if is_number(strip_flag(text)):
        return CellKind.NUMBER
    if _CLOCK.fullmatch(text):
        return CellKind.DURATION
    if _DATE.match(text):
        return CellKind.DATE
    return CellKind.QUANTITY if split_unit(text) else CellKind.WORD


def is_missing(text: str) -> bool:
    if text.lower() in MISSING_MARKERS:
        return True
    if text[0] == ":":
        return strip_flag(text) == ":"
    return text[0] == "." and bool(STATA_MISSING.fullmatch(text))


def is_number(text: str) -> bool:
    """Say whether the text is a number under either decimal mark."""
    return parse_number(text, ".") is not None or parse_number(text, ",") is not None


def are_plain_numbers(texts: Iterable[str]) -> bool:
    """Say whether all the texts are bare numbers, such as 12, -0.5 or 1,5e-3."""
    return all(map(_PLAIN_NUMBER.fullmatch, texts))


def is_currency(unit: str) -> bool:
    return bool(_CURRENCY.search(unit))


def is_money(text: str) -> bool:
    return bool(_MONEY.search(text))


def parse_number(text: str, decimal_mark: str) -> float | None:
    """Return the number that the text spells, or None. 12% is 0.12, (5) is −5, and 1.50- is −1.5."""
    if (plain := _PLAIN_NUMBER.fullmatch(text)) and plain["mark"] in (None, decimal_mark):
        return float(text.replace(",", "."))
    if len(text) > MAX_NUMBER_LENGTH:
        return None
    text = unicodedata.normalize("NFKC", text).strip().lstrip("'").lower().replace("−", "-").replace("–", "-")
    if _INFINITE.fullmatch(text):
        return np.inf
    parts = _NUMBER.fullmatch(text)
    if not parts or not _WELL_GROUPED[decimal_mark].fullmatch(parts["digits"]) or not parts["digits"].strip(".,"):
        return None
    sign = "-" if parts["bracket"] or parts["minus"] or "-" in parts["sign"] else ""
    digits = re.sub(rf"[^\d{decimal_mark}]", "", parts["digits"]).replace(",", ".")
    power = int(parts["power"] or 0) - (2 if parts["percent"] else 0)
    return float(f"{sign}{digits}e{power}")


def parse_seconds(text: str) -> float | None:
    """Return a duration or a time of day in seconds, or None. Two fields are minutes and seconds, unless am or pm follows."""
    parts = _CLOCK.fullmatch(text)
    if not parts:
        return None
    fields = [int(field) for field in parts["fields"].split(":")]
    if parts["half"]:
        hours = fields[0] % 12 + (12 if parts["half"].lower() == "p" else 0)
        fields = [hours, *fields[1:], 0][:3]
    hours, minutes, seconds = [0, *fields][-3:]
    fraction = float((parts["fraction"] or "0").replace(",", "."))
    total = SECONDS_PER_DAY * int(parts["days"] or 0) + 3600 * hours + 60 * minutes + seconds + fraction
    return -total if parts["sign"] else total


def implied_decimal_marks(texts: Iterable[str]) -> set[str]:
    """Find the marks that some text allows while it forbids the other: 1,5 implies a comma, and 1,500 nothing."""
    marked = [text for text in texts if "." in text or "," in text]
    implied = set()
    for mark, plain_decimal in _PLAIN_DECIMAL.items():
        others = list(filterfalse(plain_decimal.fullmatch, marked))
        if len(others) < len(marked):
            implied.add(mark)
        marked = others
    for text in filterfalse(_PLAIN_NUMBER.fullmatch, marked):  # a plain number that is left allows both
        allowed = [mark for mark in DECIMAL_MARKS if parse_number(text, mark) is not None]
        if len(allowed) == 1:
            implied.add(allowed[0])
    return implied


def strip_flag(text: str) -> str:
    """Remove a flag or a footnote's mark after a value: "5.76 p" gives "5.76"."""
    flagged = _FLAGGED.fullmatch(text)
    return flagged["value"] if flagged else text


def split_unit(text: str) -> tuple[str, str] | None:
    """Split "36.6kg" or "USD 509" into the number and the unit. Return None for a text that is not of this form."""
    if len(text) > MAX_NUMBER_LENGTH:
        return None
    parts = _UNIT_FIRST.fullmatch(text) or _UNIT_LAST.fullmatch(text)
    return (parts["value"], parts["unit"]) if parts and is_number(parts["value"]) else None

"""What a single cell looks like."""

import re
from enum import Enum, auto
from functools import lru_cache

from bvdesk.tables.numbers import CURRENCY_SIGNS, LONGEST, is_number

MISSING_MARKERS = frozenset(
    {"", "?", "-", "--", "---", "–", "—", ".", "..", "...", "…", ":", "\\n"}
    | {"na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "none", "nil", "missing", "unknown"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "#nv"}
)
STATA_MISSING = re.compile(r"\.[a-zA-Z_]")  # and SAS's

_MONTH = r"(jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_DAY = r"\d{1,2}(st|nd|rd|th|\.)?"
_DATE = re.compile(
    rf"([a-z]+,? )?(\d{{1,4}}([-/.]) ?\d{{1,2}}\3 ?\d{{1,4}}|\d{{4}}-\d\d\b|\d{{4}}年"
    rf"|(19|20)\d\d([01]\d[0-3]\d[T_ -][0-2]\d:?[0-5]\d|[- ]?(Q[1-4]|M[01]?\d|W[0-5]\d)$|-?{_MONTH}-?\d\d$)"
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
_MONEY = re.compile(rf"[{CURRENCY_SIGNS}]|^(?:{_CURRENCIES}) ?\d|\d\s?(?:{_CURRENCIES})$")
_UNIT_FIRST = re.compile(rf"(?P<unit>{_CURRENCIES})\s?(?P<value>.*\d)")
_UNIT_LAST = re.compile(
    r"(?P<value>[^a-zA-Z]*\d)\s?(?P<unit>(?:[^\W\d_]|[°′″'\"/])(?:[^\W\d_]|[°/. ^]){0,14}(?:(?<! )[23])?)"
)


class Shape(Enum):
    MISSING = auto()
    NUMBER = auto()
    QUANTITY = auto()  # a number with a unit
    DURATION = auto()
    DATE = auto()
    WORD = auto()


@lru_cache(maxsize=4096)
def shape_of(text: str) -> Shape:
    if is_missing(text):
        return Shape.MISSING
    if is_number(without_flag(text)):
        return Shape.NUMBER
    if _CLOCK.fullmatch(text):
        return Shape.DURATION
    if _DATE.match(text):
        return Shape.DATE
    return Shape.QUANTITY if split_unit(text) else Shape.WORD


def is_missing(text: str) -> bool:
    if text.lower() in MISSING_MARKERS:
        return True
    return without_flag(text) == ":" if text[0] == ":" else text[0] == "." and bool(STATA_MISSING.fullmatch(text))


def is_money(text: str) -> bool:
    return bool(_MONEY.search(text))


def without_flag(text: str) -> str:
    """ "5.76 p" gives "5.76"."""
    flagged = _FLAGGED.fullmatch(text)
    return flagged["value"] if flagged else text


def split_unit(text: str) -> tuple[str, str] | None:
    """The number and the unit of "36.6kg" or "USD 509"."""
    parts = _UNIT_FIRST.fullmatch(text) or _UNIT_LAST.fullmatch(text) if len(text) <= LONGEST else None
    return (parts["value"], parts["unit"]) if parts and is_number(parts["value"]) else None


def seconds(text: str) -> float | None:
    """Of a duration, or since midnight. Two fields are minutes and seconds, unless am or pm follows."""
    parts = _CLOCK.fullmatch(text)
    if not parts:
        return None
    fields = [int(field) for field in parts["fields"].split(":")]
    if parts["half"]:
        hours = fields[0] % 12 + (12 if parts["half"].lower() == "p" else 0)
        fields = [hours, *fields[1:], 0][:3]
    hours, minutes, whole = [0, *fields][-3:]
    fraction = float((parts["fraction"] or "0").replace(",", "."))
    total = 86400 * int(parts["days"] or 0) + 3600 * hours + 60 * minutes + whole + fraction
    return -total if parts["sign"] else total

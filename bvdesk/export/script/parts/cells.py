"""Functions that read one cell, be it text or a value that pandas has parsed already."""

import math
import re
from collections.abc import Collection, Mapping
from datetime import datetime, timedelta
from numbers import Real


def to_number(cell: object, thousands: str = ",", missing: Collection[float] = ()) -> float:
    """Read a number such as 1,234.5, 12 kg, 15% or (3). Other text, and the codes in `missing`, give NaN.

    A point or a comma is the decimal mark, unless it is among `thousands` and three digits follow it.
    """
    if isinstance(cell, Real):
        number = float(cell)
    else:
        text = re.sub("[−–]", "-", " ".join(str(cell).split()))
        parts = re.fullmatch(r"([^\d<>≤≥~#]{0,5}?)(\.?\d[\d.,'’ ]*(?:[eE][+-]?\d+)?)(\D*\d?\W*)", text)
        if not parts:
            return math.nan
        before, digits, after = parts.groups()
        digits = re.sub(rf"[{thousands}'’ ](?=(\d\d\D)*\d\d\d(\D|$))", "", digits)
        try:
            number = float(digits.replace(",", ".")) / (100 if "%" in after else 1)
        except ValueError:
            return math.nan
        if "-" in before or "(" in before or after == "-":
            number = -number
    return number if math.isfinite(number) and number not in missing else math.nan


def to_category(
    cell: object, missing: Collection[str] = (), merge: bool = False, synonyms: Mapping[str, str] | None = None
) -> str:
    """Read a category, which is "" if it is missing. With `merge`, letter case and spacing do not count."""
    text = str(cell).strip()
    if text.lower() in missing or (not isinstance(cell, str) and text in ("nan", "None", "<NA>", "NaT")):
        return ""
    if merge or isinstance(cell, float):
        text = text.removesuffix(".0")
    if merge:
        text = " ".join(text.split()).casefold().removesuffix(".") or text
    return synonyms.get(text, text) if synonyms else text


def to_seconds(cell: object) -> float:
    """Read a duration or a time of day. Two fields are minutes and seconds, unless am or pm follows."""
    if isinstance(cell, Real):
        return float(cell)
    if isinstance(cell, timedelta):
        return cell.total_seconds()
    pattern = r"(-)?(?:(\d+) days?,? )?(\d+(?::\d\d){1,2}(?:\.\d+)?) ?(?:([ap])\.?m\.?)?"
    parts = re.fullmatch(pattern, str(cell).strip().lower().replace(",", ".").replace(". ", " "))
    if not parts:
        return math.nan
    sign, days, clock, half = parts.groups()
    fields = [float(field) for field in clock.split(":")]
    if half:
        fields = [fields[0] % 12 + (12 if half == "p" else 0), *fields[1:], 0][:3]
    hours, minutes, seconds = [0, *fields][-3:]
    total = timedelta(days=int(days or 0), hours=hours, minutes=minutes, seconds=seconds).total_seconds()
    return -total if sign else total


def to_days(cell: object, pattern: str = "") -> float:
    """Read a date as days since 1970. Without a `pattern` for strptime, it is written as 2024-01-31, or is a count."""
    if isinstance(cell, Real):
        return float(cell)
    text = str(cell).strip()
    try:
        date = datetime.strptime(text, pattern) if pattern else datetime.fromisoformat(text)
    except ValueError:
        return float(text) if text.isdecimal() and not pattern else math.nan
    return (date.replace(tzinfo=None) - datetime(1970, 1, 1)) / timedelta(days=1)

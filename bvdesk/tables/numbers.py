"""Numbers as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np

MARKS = ".,"
CURRENCY_SIGNS = "$€£¥₹₽₩₺₪₫฿₱₦₴"
_DRESSED = re.compile(
    rf"(?P<bracket>\()?(?P<sign>[+-]? ?[{CURRENCY_SIGNS}]? ?[+-]?)(?P<digits>[\d.,][\d.,' ’]*?)(?:e(?P<power>[+-]?\d{{1,6}}))?"
    rf" ?(?P<percent>%)?[{CURRENCY_SIGNS}]?(?(bracket)\)|(?P<minus>(?<=[.,]\d\d)-|(?<=[.,]\d)-)?)"
)
_WELL_GROUPED = {
    mark: re.compile(rf"(?:\d*|[1-9]\d{{0,2}}(?:[{other}' ’]\d{{2,3}})*[{other}' ’]\d{{3}})(?:\{mark}\d*)?")
    for mark, other in ((".", ","), (",", "."))
}
_INFINITE = re.compile(r"[+-]?(inf|infinity|∞)")
LONGEST = 400  # characters; a float's digits, written out, are fewer


def number(text: str, mark: str) -> float | None:
    """With `mark` as the decimal mark; None if the text is not a number then. 12% is 0.12, (5) is −5, and 1.50- is −1.5."""
    if len(text) > LONGEST:
        return None
    text = unicodedata.normalize("NFKC", text).strip().lstrip("'").lower().replace("−", "-").replace("–", "-")
    if _INFINITE.fullmatch(text):
        return np.inf
    parts = _DRESSED.fullmatch(text)
    if not parts or not _WELL_GROUPED[mark].fullmatch(parts["digits"]) or not parts["digits"].strip(MARKS):
        return None
    sign = "-" if parts["bracket"] or parts["minus"] or "-" in parts["sign"] else ""
    digits = re.sub(rf"[^\d{mark}]", "", parts["digits"]).replace(",", ".")
    power = int(parts["power"] or 0) - (2 if parts["percent"] else 0)
    return float(f"{sign}{digits}e{power}")


def is_number(text: str) -> bool:
    return number(text, ".") is not None or number(text, ",") is not None


def marks_shown(texts: Iterable[str]) -> set[str]:
    """The decimal marks that some text allows while it forbids the other: 1,5 shows a comma, and 1,500 nothing."""
    found = set()
    for text in texts:
        if "." in text or "," in text:
            allowed = [mark for mark in MARKS if number(text, mark) is not None]
            found |= set(allowed) if len(allowed) == 1 else set()
    return found

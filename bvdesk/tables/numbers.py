"""Numbers as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np

MISSING = frozenset(
    {
        "",
        "?",
        "-",
        "--",
        "–",
        "—",
        ".",
        "..",
        "na",
        "n/a",
        "n.a.",
        "nan",
        "null",
        "none",
        "nil",
        "missing",
        "unknown",
        "<na>",
    }
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "#nv"}
)
_DRESSED = re.compile(r"(\()?([+-]?) ?[$€£¥]? ?([+-]?)([\d.,][\d.,' ’]*?)(e[+-]?\d+)? ?([%$€£¥]?)(?(1)\))")
_PLAIN = {
    mark: re.compile(rf"(?:\d*|[1-9]\d{{0,2}}(?:[{other}' ’]\d{{2,3}})*[{other}' ’]\d{{3}})(?:\{mark}\d*)?")
    for mark, other in ((".", ","), (",", "."))
}
_INFINITE = re.compile(r"[+-]?(inf|infinity|∞)")


def is_missing(text: str) -> bool:
    return text.lower() in MISSING


def number(text: str, mark: str) -> float | None:
    """With `mark` as the decimal mark; None if the text is not a number then. 12% is 0.12, and (5) is −5."""
    text = unicodedata.normalize("NFKC", text).strip().lstrip("'").lower().replace("−", "-").replace("–", "-")
    if _INFINITE.fullmatch(text):
        return np.inf
    parts = _DRESSED.fullmatch(text)
    if not parts or not _PLAIN[mark].fullmatch(parts[4]) or not parts[4].strip(".,"):
        return None
    digits = re.sub(rf"[^\d{mark}]", "", parts[4]).replace(",", ".")
    power = int((parts[5] or "e0")[1:8]) - 2 * (parts[6] == "%")
    return float(f"{'-' if parts[1] or '-' in parts[2] + parts[3] else ''}{digits}e{power}")


def is_number(text: str) -> bool:
    return number(text, ".") is not None or number(text, ",") is not None


def marks_shown(texts: Iterable[str]) -> set[str]:
    """The decimal marks that some text allows while it forbids the other: 1,5 shows a comma, and 1,500 nothing."""
    found = set()
    for text in texts:
        if "." in text or "," in text:
            allowed = [mark for mark in ".," if number(text, mark) is not None]
            found |= set(allowed) if len(allowed) == 1 else set()
    return found

"""Lists of numbers as people type them, where a comma may part two numbers or stand within one."""

import re
from itertools import pairwise

from bvdesk.core.errors import SettingError
from bvdesk.core.settings import shown

_JOINED = re.compile(r"[^\s;,]+(?:,[^\s;,]+)+")  # pieces with commas between them, and no space
_DECIMAL = re.compile(r"[+-]?\d+,\d+(?:e[+-]?\d+)?", re.IGNORECASE)
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(?:[,.]\d{3})*,\d{3}(?:\.\d+)?|[+-]?[1-9]\d{0,2}(?:\.\d{3})+,\d+")
_ROUND_PAIR = re.compile(r"10*,10+")  # "1,10": powers of ten, which are the usual values of a sweep
_FEW_THOUSANDS = re.compile(r"[1-9],\d{3}")  # "1,500"
_THOUSANDS_APART = re.compile(r"\d\s0\d\d(?!\d)")  # "1 000"
_LEADING_ZERO = re.compile(r"[+-]?0\d")


def number_groups(text: str, are_whole: bool = False) -> list[str]:
    """The parts of a list, with decimal commas turned into points. A part may be a range, or numbers between spaces.

    Where semicolons part the numbers, as in "0,5; 1,25", a comma within one is its decimal sign. Otherwise commas part
    them. A comma that can be read in both ways stays in its part, which then is no number: it is never guessed.

    Parameters
    ----------
    text : str
    are_whole : bool
        Whether only whole numbers can be meant, so that "1,5" is two of them.
    """
    text = text.replace("−", "-").strip()

    def resolved(match: re.Match[str]) -> str:
        joined = match[0]
        if ";" in text:
            is_decimal = _DECIMAL.fullmatch(joined) and not _THOUSANDS.fullmatch(joined)
            return joined.replace(",", ".") if is_decimal else joined
        return joined.replace(",", ";") if _is_a_list(joined, joined == text, are_whole) else joined

    parts = re.split(r";|,(?!\S)|\s,", _JOINED.sub(resolved, text))
    return [part.strip() for part in parts if part.strip()]


def check_one_reading(part: str, key: str) -> None:
    """Raise SettingError if a part from `number_groups` can be read as one number and as several."""
    if "," in part or _THOUSANDS_APART.search(part):
        raise SettingError(
            key,
            f"{shown(part)} can be read in two ways. Write decimals with a point, thousands with no sign, "
            'and a space after each comma: "0.5, 1.25, 1000".',
        )


def _is_a_list(joined: str, stands_alone: bool, are_whole: bool) -> bool:
    """Whether the commas in a text such as "1,2,5" can only be meant to part numbers."""
    pieces = joined.split(",")
    if any(map(_LEADING_ZERO.match, pieces)):  # "1,000" or "0,05"
        return False
    if _THOUSANDS.fullmatch(joined) and not (stands_alone and all(map(str.isdecimal, pieces))):  # "1,500 2,500"
        return False
    if _FEW_THOUSANDS.fullmatch(joined) and not _ROUND_PAIR.fullmatch(joined):
        return False
    if are_whole:
        return True
    if _DECIMAL.fullmatch(joined):
        return stands_alone and _ROUND_PAIR.fullmatch(joined) is not None
    if not all(map(str.isdecimal, pieces)):
        return not any(_DECIMAL.fullmatch(end) for end in re.split(r"\.\.+|…|to", joined))  # "0,5..2,5"
    steps = [int(second) - int(first) for first, second in pairwise(pieces)]
    return min(steps) > 0 or max(steps) < 0  # "0,5,1,25" is in no order


def at_least_two(given: object) -> object:
    """For a setting of two numbers or more, where a lone "0,1" can only be two. Anything else stays as it is."""
    if isinstance(given, list | tuple) and len(given) == 1 and isinstance(given[0], str):
        return given[0].split(",")
    return given

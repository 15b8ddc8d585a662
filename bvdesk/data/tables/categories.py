"""Columns of categories."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import repeat
from typing import Literal

import numpy as np

from bvdesk.core.settings import shown
from bvdesk.data.tables.column import Column, RawColumn
from bvdesk.data.tables.decisions import Decided
from bvdesk.data.tables.numbers import number

FREQUENT = 5  # rows, at the least, for a spelling that is no slip
_WORDS_FOR_NOTHING = {"none", "nil", "missing", "unknown"}  # among categories, these are categories
_SIGNS = re.compile(r"[-+−–±/]+")

# Opposites in their usual spellings. A column that holds nothing else has two categories.
_YES_AND_NO = (("yes", "no"), ("y", "n"), ("true", "false"), ("t", "f"), ("1.0", "0.0"), ("ja", "nein"), ("oui", "non"))
_SEXES = (("male", "female"), ("m", "f"), ("man", "woman"))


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

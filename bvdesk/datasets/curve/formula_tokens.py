"""The numbers, names and signs that a formula is made of."""

import difflib
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from bvdesk.core.errors import SettingError
from bvdesk.core.samples import Array


class FormulaError(SettingError):
    """`start` and `end` are the places of the mistake in the text; equal if it has no one place."""

    def __init__(self, problem: str, start: int = 0, end: int = 0) -> None:
        super().__init__("formula", problem + (f" (at character {start + 1})." if end > start else "."))
        self.args = (problem, start, end)  # what a copy is made from
        self.reason, self.start, self.end = problem, start, end


class Function(NamedTuple):
    apply: Callable[..., Array]
    arguments: int = 1


CONSTANTS = {"pi": math.pi, "tau": math.tau, "e": math.e}
_AS_IN_NUMPY = "sin cos tan arcsin arccos arctan sinh cosh tanh exp log log2 log10 sqrt cbrt abs sign floor ceil round"
_OTHER_NAMES = {"asin": np.arcsin, "acos": np.arccos, "atan": np.arctan, "ln": np.log, "sgn": np.sign}
_OF_TWO = {"min": np.minimum, "max": np.maximum, "mod": np.mod, "pow": np.power}
FUNCTIONS = (
    {name: Function(getattr(np, name)) for name in _AS_IN_NUMPY.split()}
    | {name: Function(apply) for name, apply in _OTHER_NAMES.items()}
    | {name: Function(apply, 2) for name, apply in _OF_TWO.items()}
)

_NAMES = "|".join(sorted(["x", *CONSTANTS, *FUNCTIONS], key=len, reverse=True))
_SPELLINGS = {"π": "pi", "τ": "tau", "√": "sqrt", "**": "^", "≤": "<=", "≥": ">=", "÷": "/"}
_SPELLINGS |= dict.fromkeys("−–", "-") | dict.fromkeys("×·⋅", "*")
_LOWERED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
_LEFT_SIDE = re.compile(r"\s*(?:y|[a-z]\s*\(\s*x\s*\))\s*=", re.IGNORECASE)
_TOKEN = re.compile(
    rf"""(?P<number> (?:[0-9]+\.?[0-9]* | \.[0-9]+) (?:e[-+]?[0-9]+)? )
       | (?P<name> (?a:{_NAMES}) | [πτ√] )
       | (?P<raised> ⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+ )
       | (?P<sign> \*\* | <= | >= | [-+*/%^<>,|()\[\]{{}}−–×·⋅÷≤≥] )
       | \s+""",
    re.VERBOSE | re.IGNORECASE,
)
_WORD = re.compile(r"[^\W\d²³¹⁰⁴-⁹]+")


class Kind(Enum):
    NUMBER = auto()
    NAME = auto()
    SIGN = auto()
    END = auto()


@dataclass(frozen=True)
class Token:
    kind: Kind
    text: str  # in its usual spelling
    start: int
    end: int
    is_raised: bool = False  # the ^ that a superscript stands for
    is_root: bool = False  # √, which takes one factor: √2x is x√2

    def error(self, problem: str) -> FormulaError:
        return FormulaError(problem, self.start, self.end)


def tokens_of(text: str) -> list[Token]:
    """Names may run together, as in 2pix. The formula may start with "y =" or "f(x) =". The last token is the end."""
    left_side = _LEFT_SIDE.match(text)
    tokens: list[Token] = []
    place = left_side.end() if left_side else 0
    while place < len(text):
        match = _TOKEN.match(text, place)
        if match is None:
            raise _unknown(text, place)
        tokens += _tokens_in(match)
        place = match.end()
    return [*tokens, Token(Kind.END, "", place, place)]


def _tokens_in(match: re.Match[str]) -> Iterator[Token]:
    written, (start, end) = match[0].lower(), match.span()
    if match.lastgroup == "raised":
        yield Token(Kind.SIGN, "^", start, end, is_raised=True)
        if written.startswith("⁻"):
            yield Token(Kind.SIGN, "-", start, end)
        yield Token(Kind.NUMBER, written.lstrip("⁻").translate(_LOWERED), start, end)
    elif match.lastgroup:
        kind = Kind[match.lastgroup.upper()]
        yield Token(kind, _SPELLINGS.get(written, written), start, end, is_root=written == "√")


def _unknown(text: str, place: int) -> FormulaError:
    word = next((word for word in _WORD.finditer(text) if word.start() <= place < word.end()), None)
    if word is None:
        return FormulaError(f"cannot hold {text[place]!r}", place, place + 1)
    close = difflib.get_close_matches(word[0].lower(), FUNCTIONS, n=1)
    hint = f'did you mean "{close[0]}"?' if close else "the variable is x"
    return FormulaError(f'has the unknown name "{word[0][:20]}"; {hint}', *word.span())

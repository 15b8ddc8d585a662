"""Typesetting a formula as outlines, by matplotlib's mathtext. matplotlib is loaded for the first formula."""

import re
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple

from bvdesk.prose.blocks import Block, Formula, Text, spans_of
from bvdesk.prose.terms import TERM

if TYPE_CHECKING:
    from matplotlib.path import Path

MAX_LENGTH = 1000  # characters
MAX_NESTING = 8  # of braces
MAX_EXTENT = 1000  # in units of the font size
DISPLAY_SCALE = 1.2  # a display formula is larger than the words, so that its indices and labels can be read
TYPESET_SIZE = 100  # points; mathtext rounds a formula's box to whole ones
MISSING_GLYPH = "¤"  # what mathtext draws for a character that its fonts lack
_SYNONYMS = {  # common commands of LaTeX's that mathtext knows by another name, or can do without
    "le": r"\leq",
    "ge": r"\geq",
    "tfrac": r"\frac",
    "textrm": r"\text",
    "textbf": r"\mathbf",
    "textit": r"\mathit",
    "bm": r"\boldsymbol",
    "lvert": r"\vert",
    "rvert": r"\vert",
    "lVert": r"\Vert",
    "rVert": r"\Vert",
    "argmin": r"\operatorname{argmin}",
    "argmax": r"\operatorname{argmax}",
    **dict.fromkeys(["displaystyle", "textstyle", "limits", "nolimits"], ""),
    **{size + side: "" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r")},
}
_COMMAND = re.compile(r"\\([a-zA-Z]+|.)")
_GROUP = r"\{" + r"(?:[^{}]|\{" * MAX_NESTING + r"[^{}]*" + r"\})*" * MAX_NESTING + r"\}"  # balanced braces
_UNDERBRACE = re.compile(rf"\\underbrace ?({_GROUP}) ?_ ?((?:\\[a-zA-Z]+)?{_GROUP})")  # it is drawn as a line
_PARSER_LOCK = threading.Lock()  # mathtext has one parser, which keeps state


class Shape(NamedTuple):
    """The part of a formula that has one colour. `ink` is None for that of the words around it."""

    ink: str | None
    path: "Path"  # to be filled by the non-zero winding rule


@dataclass(frozen=True, eq=False)
class Outline:
    """A typeset formula, in units of the font size. The origin is the left end of its baseline, and y points down."""

    shapes: tuple[Shape, ...]
    width: float
    ascent: float
    descent: float


class _FormulaError(Exception):
    """Why a formula cannot be typeset."""


def typeset(formula: Formula) -> Outline | Text:
    """Typeset a formula; or, if it has a mistake, give it back as it was typed."""
    outline = _outline_or_reason(formula.source, formula.is_display)
    return outline if isinstance(outline, Outline) else formula.as_typed


def formula_mistakes(blocks: Iterable[Block]) -> Iterator[str]:
    """Yield a message for the author about each formula that cannot be typeset."""
    for span in spans_of(blocks):
        if isinstance(span, Formula) and isinstance(reason := _outline_or_reason(span.source, span.is_display), str):
            opening = span.source if len(span.source) <= 40 else span.source[:40] + "…"
            yield f"The formula ${' '.join(opening.split())}$ is shown as typed: {reason}."


@lru_cache(maxsize=4096)
def _outline_or_reason(source: str, is_display: bool) -> Outline | str:
    try:
        _check_size(source)
        with _PARSER_LOCK:
            return _outline(_for_mathtext(source, is_display), DISPLAY_SCALE if is_display else 1)
    except _FormulaError as error:
        return str(error)


def _check_size(source: str) -> None:
    """Refuse what would keep the parser busy for long."""
    if len(source) > MAX_LENGTH:
        raise _FormulaError(f"it is longer than {MAX_LENGTH:,} characters")
    depths = list(accumulate({"{": 1, "}": -1}.get(char, 0) for char in _COMMAND.sub("", source)))
    if max(depths, default=0) > MAX_NESTING:
        raise _FormulaError(f"its braces are nested more than {MAX_NESTING} deep")


def _for_mathtext(source: str, is_display: bool) -> str:
    synonyms = _SYNONYMS | {"frac": r"\dfrac"} if is_display else _SYNONYMS
    source = re.sub(r"\\.|%", lambda match: r"\%" if match[0] == "%" else match[0], source)  # it starts no comment
    source = _COMMAND.sub(lambda command: synonyms.get(command[1], command[0]), " ".join(source.split()))
    return _UNDERBRACE.sub(r"\\underset{\2}{\\underline\1}", source)


def _outline(source: str, magnification: float) -> Outline:
    from matplotlib.ft2font import LoadFlags
    from matplotlib.path import Path
    from matplotlib.transforms import Affine2D

    width, height, depth, glyphs, rules = _parse(source)
    paths = defaultdict(list)
    for (font, size, _, glyph_index, x, y), ink in zip(glyphs, _inks(glyphs), strict=True):
        font.clear()
        font.set_size(size, 72)
        font.load_glyph(glyph_index, flags=LoadFlags.NO_HINTING)
        vertices, codes = font.get_path()
        if len(codes):
            paths[ink].append(Path(vertices + (x, y), codes))  # noqa: RUF005
    for x, y, rule_width, rule_height in rules:  # clockwise, as glyphs are, so that a root's sign joins its bar
        corners = [(x, y), (x, y + rule_height), (x + rule_width, y + rule_height), (x + rule_width, y), (x, y)]
        paths[None].append(Path(corners, closed=True))
    scale = magnification / TYPESET_SIZE
    to_font_size = Affine2D().scale(scale, -scale)
    shapes = (Shape(ink, Path.make_compound_path(*parts).transformed(to_font_size)) for ink, parts in paths.items())
    return Outline(tuple(shapes), *(scale * float(length) for length in (width, height - depth, depth)))


def _parse(source: str) -> Any:
    from matplotlib.font_manager import FontProperties
    from matplotlib.mathtext import MathTextParser

    font = FontProperties(family="DejaVu Sans", size=TYPESET_SIZE, math_fontfamily="dejavusans")
    try:
        parsed = MathTextParser("path").parse(f"${source}$", dpi=72, prop=font)
    except RecursionError:
        raise _FormulaError("it is nested too deeply") from None
    except (ValueError, ArithmeticError, LookupError, TypeError, RuntimeError) as error:
        raise _FormulaError(_reason(str(error), source)) from None
    if not max(parsed.width, parsed.height) < MAX_EXTENT * TYPESET_SIZE:
        raise _FormulaError("it is too large for any page")
    if MISSING_GLYPH not in source and any(chr(glyph[2]) == MISSING_GLYPH for glyph in parsed.glyphs):
        raise _FormulaError("the fonts for formulas lack one of its characters")
    return parsed


def _reason(message: str, source: str) -> str:
    """Put the parser's message into plainer words."""
    if {"\\", "begin"} & set(_COMMAND.findall(source)):
        return "a formula has one line, so write several formulas"
    if unknown := re.search(r"Unknown symbol: (\\[a-zA-Z]+|\\.)", message):
        return f"{unknown[1]} is not a command that bvdesk knows"
    if usage := re.search(r"Expected (\\\w+\{\S*\})", message):
        return f"it should read {usage[1]}"
    if double := re.search(r"Double (\w+script)", message):
        return f"a double {double[1]} needs braces"
    return r"a brace, a \left or a \right lacks its partner, or a sign such as ^ or _ has nothing after it"


def _inks(glyphs: Sequence[Any]) -> list[str | None]:
    """Give each glyph that spells the name of a term its ink, and likewise the exponent of bias²."""
    characters = []
    owners: list[int] = []  # the glyph of each character
    for index, (_, size, code, _, x, y) in enumerate(glyphs):
        _, last_size, _, _, last_x, last_y = glyphs[max(index - 1, 0)]
        is_square = chr(code) == "2" and y > last_y and size < last_size
        is_adjacent = y == last_y and 0 <= x - last_x < size
        if not (is_adjacent or is_square):
            characters.append(" ")
            owners.append(index)
        characters.append("²" if is_square else chr(code))
        owners.append(index)
    inks: list[str | None] = [None] * len(glyphs)
    for match in TERM.finditer("".join(characters)):
        for index in owners[match.start() : match.end()]:
            inks[index] = match.lastgroup
    return inks

"""Typesetting a formula as outlines, by matplotlib's mathtext. matplotlib is loaded for the first formula."""

import math
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from bvdesk.prose.blocks import Block, Formula, Text, spans_of
from bvdesk.prose.latex import BRACE_TIPS, UNPAIRED, Cell, FormulaError, Grid, translate
from bvdesk.prose.outlines import Outline, Shape, blank, horizontal_brace, merge_shapes, side_by_side, tabulate
from bvdesk.prose.terms import TERM

if TYPE_CHECKING:
    from matplotlib.path import Path

MAX_EXTENT = 1000  # in units of the font size
DISPLAY_SCALE = 1.2  # a display formula is larger than the words, so that its indices and labels can be read
TYPESET_SIZE = 100  # points; mathtext rounds a formula's box to whole ones
MISSING_GLYPH = "¤"  # what mathtext draws for a character that its fonts lack
MAX_QUOTED_LENGTH = 40  # characters of a formula, in a message about it

_TWO_BLANK_LINES = r"\genfrac{}{}{0}{0}{\phantom{|}}{\phantom{|}}"  # beside which mathtext draws a tall delimiter
_BARE_COMMAND = re.compile(r"\\[a-zA-Z]+(?=[{_^])")
_PARSER_LOCK = threading.Lock()  # mathtext has one parser, which keeps state
_Rule = tuple[float, float, float, float]  # its left, bottom, width and height


def typeset(formula: Formula) -> Outline | Text:
    """Typeset a formula; or, if it has a mistake, give it back as it was typed."""
    outline = _outline_or_reason(formula.source, formula.is_display)
    return outline if isinstance(outline, Outline) else formula.as_typed


def formula_mistakes(blocks: Iterable[Block]) -> Iterator[str]:
    """Yield a message for the author about each formula that cannot be typeset, and about LaTeX outside any formula."""
    for span in spans_of(blocks):
        if isinstance(span, Text):
            if not span.style.is_code and (command := _BARE_COMMAND.search(span.text)):
                yield f"{command[0]} is shown as typed: put its formula between dollar signs, with no space just inside them."
        elif isinstance(reason := _outline_or_reason(span.source, span.is_display), str):
            source = " ".join(span.source.split())
            opening = source if len(source) <= MAX_QUOTED_LENGTH else source[:MAX_QUOTED_LENGTH] + "…"
            yield f"The formula ${opening}$ is shown as typed: {reason}."


@lru_cache(maxsize=4096)
def _outline_or_reason(source: str, is_display: bool) -> Outline | str:
    try:
        with _PARSER_LOCK:
            outline = _typeset_grid(translate(source, is_display))
    except FormulaError as error:
        return str(error)
    except RecursionError:
        return "it is nested too deeply"
    return outline.transformed(DISPLAY_SCALE, DISPLAY_SCALE) if is_display else outline


def _typeset_grid(grid: Grid) -> Outline:
    rows = [[_typeset_cell(cell, grid.continues_at(column)) for column, cell in enumerate(row)] for row in grid.rows]
    body = tabulate(rows, grid.alignments, grid.column_gaps)
    return side_by_side([_delimiter(grid.left, body), body, _delimiter(grid.right, body)])


def _typeset_cell(cell: Cell, is_continuation: bool) -> Outline:
    """Typeset a cell's parts. A piece that continues another opens with an empty group, so that its first sign is spaced."""
    parts = []
    for part in cell:
        if isinstance(part, Grid):
            parts.append(_typeset_grid(part))
        elif part.strip():
            parts.append(_typeset_line("{}" + part if is_continuation or parts else part))
    return side_by_side(parts)


def _delimiter(symbol: str, body: Outline) -> Outline:
    if symbol == ".":
        return blank()
    is_straight = symbol in ("|", r"\|")  # a tall one would also be thick
    return _typeset_line(symbol if is_straight else rf"\left{symbol} {_TWO_BLANK_LINES}\right.").stretched_to(body)


@lru_cache(maxsize=1024)  # a changing number makes only its own line be typeset again
def _typeset_line(source: str) -> Outline:
    from matplotlib.ft2font import LoadFlags
    from matplotlib.path import Path
    from matplotlib.transforms import Affine2D

    width, height, depth, glyphs, rules = _parse(source)
    rules = list(rules)
    shapes = []
    for (font, size, code, glyph_index, x, y), ink in zip(glyphs, _inks(glyphs), strict=True):
        font.clear()
        font.set_size(size, 72)
        font.load_glyph(glyph_index, flags=LoadFlags.NO_HINTING)
        vertices, codes = font.get_path()
        if not len(codes):
            continue
        path = Path(vertices + (x, y), codes)  # noqa: RUF005
        if chr(code) in BRACE_TIPS.values() and rules:
            path = _brace_in_place_of_rule(path, rules)
        shapes.append(Shape(ink, path))
    for x, y, rule_width, rule_height in rules:  # clockwise, as glyphs are, so that a root's sign joins its bar
        corners = [(x, y), (x, y + rule_height), (x + rule_width, y + rule_height), (x + rule_width, y), (x, y)]
        shapes.append(Shape(None, Path(corners, closed=True)))
    scale = 1 / TYPESET_SIZE
    to_font_size = Affine2D().scale(scale, -scale)
    scaled = tuple(Shape(ink, path.transformed(to_font_size)) for ink, path in merge_shapes(shapes))
    return Outline(scaled, *(scale * float(length) for length in (width, height - depth, depth)))


def _brace_in_place_of_rule(tip: "Path", rules: list[_Rule]) -> "Path":
    """Take the rule that is nearest to a brace's tip out of the list, and draw the brace from that rule to the tip."""
    centre = np.asarray(tip.vertices).mean(axis=0)
    left, y, width, _ = rule = min(rules, key=lambda rule: math.dist(centre, (rule[0] + rule[2] / 2, rule[1])))
    rules.remove(rule)
    return horizontal_brace(left, width, ends=y, tip=centre[1])


def _parse(source: str) -> Any:
    from matplotlib.font_manager import FontProperties
    from matplotlib.mathtext import MathTextParser

    font = FontProperties(family="DejaVu Sans", size=TYPESET_SIZE, math_fontfamily="dejavusans")
    try:
        parsed = MathTextParser("path").parse(f"${source} $", dpi=72, prop=font)
    except RecursionError:  # which is a RuntimeError
        raise
    except (ValueError, ArithmeticError, LookupError, TypeError, RuntimeError) as error:
        raise FormulaError(_reason(str(error))) from None
    if not max(parsed.width, parsed.height) < MAX_EXTENT * TYPESET_SIZE:
        raise FormulaError("it is too large for any page")
    if MISSING_GLYPH not in source and any(chr(glyph[2]) == MISSING_GLYPH for glyph in parsed.glyphs):
        raise FormulaError("the fonts for formulas lack one of its characters")
    return parsed


def _reason(message: str) -> str:
    """Put the parser's message into plainer words."""
    if unknown := re.search(r"Unknown symbol: (\\[a-zA-Z]+|\\.)", message):
        return f"{unknown[1]} is not a command that bvdesk knows"
    if usage := re.search(r"Expected (\\\w+\{\S*\})", message):
        return f"it should read {usage[1]}"
    if double := re.search(r"Double (\w+script)", message):
        return f"a double {double[1]} needs braces"
    return UNPAIRED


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

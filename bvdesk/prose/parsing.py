"""Reading an author's Markdown: emphasis, code, lists, and formulas between dollar signs or LaTeX's brackets.

There are no headings, links, images or HTML, so their characters are text. Unlike in CommonMark, line breaks and blank lines stay
as they were typed, and the small rules at the end of this file keep ordinary sentences from turning into markup.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, list_block
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin

from bvdesk.prose.blocks import Block, Formula, ItemList, Paragraph, Span, Style, Text

MAX_LIST_LEVEL = 12  # a list and its item are a level each, so lists nest six deep
_SOURCE = r"""(?:
    (?! \$\$ | \\[][()] | \n\n )   # a formula's source ends at the next delimiter, or at a blank line
    (?: \\\\ | . | \n )
)++"""
_DISPLAY_LINES = re.compile(
    rf"(?: \$\$ (?P<in_dollars>{_SOURCE}) \$\$ | \\\[ (?P<in_brackets>{_SOURCE}) \\\] ) [ \t]*$",
    re.MULTILINE | re.VERBOSE,
)
_IN_BRACKETS = re.compile(rf"\\\( (?P<inline>{_SOURCE}) \\\) | \\\[ (?P<display>{_SOURCE}) \\\]", re.VERBOSE)
_LONG_NUMBER = re.compile(r"\d{3}")
_MARKUP = re.compile(
    r"""
      [*`$]
    | \\(?=[!-/:-@\[-`{-~]|\s|$)           # a backslash that would escape what follows it
    | (?<![^\W_])_ | _(?![^\W_])           # an underscore, unless it is inside a word
    """,
    re.VERBOSE,
)
_LIST_MARKER = re.compile(r"^([ \t]*(?:(?=[-+])|[0-9]{1,2}(?=[.)])))(?=.(?:[ \t]|$))", re.MULTILINE)


@lru_cache(maxsize=1024)
def parse(text: str) -> tuple[Block, ...]:
    """Parse a text of paragraphs, lists and display formulas. Any text parses."""
    return _blocks(_nest(_parser().parse(_tidy_lines(text))), first_line=0)


@lru_cache(maxsize=1024)
def parse_line(text: str) -> tuple[Block, ...]:
    """Parse a title or another short text as one paragraph, in which nothing begins a list and every formula is inline."""
    (inline,) = _parser().parseInline(text)
    spans = tuple(replace(span, is_display=False) if isinstance(span, Formula) else span for span in _spans(inline))
    return (Paragraph(spans),) if spans else ()


def escape(text: str) -> str:
    """Put backslashes into a plain text where `parse` could take it for markup."""
    return _LIST_MARKER.sub(r"\1\\", escape_line(_tidy_lines(text)))


def escape_line(text: str) -> str:
    """Put backslashes into a plain text where `parse_line` could take it for markup."""
    return _MARKUP.sub(r"\\\g<0>", text)


def _tidy_lines(text: str) -> str:
    """End lines with a newline alone, and empty those that only look blank."""
    return "\n".join(line if line.strip() else "" for line in re.split(r"\r\n?|\n", text))


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("zero", {"maxNesting": 2 * MAX_LIST_LEVEL}).enable(["list", "emphasis", "backticks", "escape"])
    # Without spaces inside its dollar signs or digits outside them, "$5 and $10" is no formula.
    parser.use(
        dollarmath_plugin,
        allow_space=False,
        allow_digits=False,
        double_inline=True,
    )
    parser.block.ruler.at("math_block", _display_formula)
    parser.inline.ruler.before("escape", "math_in_brackets", _formula_in_brackets)
    parser.block.ruler.at("list", _list_unless_a_year, {"alt": ["paragraph"]})
    parser.block.ruler.before("paragraph", "paragraph_end", _ends_paragraph, {"alt": ["paragraph"]})
    parser.inline.ruler.before("emphasis", "times_sign", _times_sign)
    return parser


def _nest(tokens: Sequence[Token]) -> list[SyntaxTreeNode]:
    """Make a tree of the blocks. Inline tokens stay flat, in `meta`, since emphasis may nest without limit."""
    return SyntaxTreeNode([token.copy(children=None, meta={"inline": token}) for token in tokens]).children


def _blocks(nodes: Sequence[SyntaxTreeNode], first_line: int) -> tuple[Block, ...]:
    blocks: list[Block] = []
    next_line = first_line
    for node in nodes:
        assert node.map
        start, end = node.map
        if node.type == "paragraph":
            keeps_blank_lines = not blocks or isinstance(blocks[-1], Paragraph)
            blocks += _split_at_displays(node.children[0].meta["inline"], start - next_line if keeps_blank_lines else 0)
        elif node.type == "math_block":
            blocks.append(Formula(node.content.strip(), is_display=True))
        else:
            items = tuple(_blocks(item.children, item.map[0] if item.map else start) for item in node.children)
            blocks.append(ItemList(items, int(node.attrs.get("start", 1)) if node.type == "ordered_list" else None))
        next_line = end
    return tuple(blocks)


def _split_at_displays(inline: Token, blank_lines: int) -> Iterator[Block]:
    """Yield a paragraph; or, if display formulas stand in it, those and the paragraphs between them."""
    groups = groupby(_spans(inline), key=lambda span: isinstance(span, Formula) and span.is_display)
    for index, (is_display, group) in enumerate(groups):
        spans = list(group)
        if is_display:
            yield from (span for span in spans if isinstance(span, Formula))
            continue
        if index and isinstance(spans[0], Text):
            spans[0] = replace(spans[0], text=spans[0].text.lstrip())
        if any(isinstance(span, Formula) or span.text.strip() for span in spans):
            yield Paragraph(tuple(spans), 0 if index else blank_lines)


def _spans(inline: Token) -> Iterator[Span]:
    depths = {"strong": 0, "em": 0}
    for token in inline.children or ():
        style = Style(is_bold=depths["strong"] > 0, is_italic=depths["em"] > 0)
        if token.tag in depths:
            depths[token.tag] += token.nesting
        elif token.tag == "math":
            yield Formula(token.content.strip(), style, is_display=token.markup == "$$")
        elif token.type == "hardbreak":
            yield Text("\n", style)
        elif token.content:
            yield Text(token.content, replace(style, is_code=token.type == "code_inline"))


# Rules for markdown-it. A `silent` call only asks whether the rule applies.


def _list_unless_a_year(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """Read a list, unless it would be nested too deeply, or the line begins as "1992. That was the year" does."""
    if state.level >= MAX_LIST_LEVEL or _LONG_NUMBER.match(state.src, _start_of(state, line)):
        return False
    return list_block(state, line, end_line, silent)


def _display_formula(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """Read a display formula that has its lines to itself. dollarmath's own rule would run on past a "$$" within a line."""
    start = _start_of(state, line)
    match = _DISPLAY_LINES.match(state.src, start, state.eMarks[end_line - 1])
    if match and not silent:
        state.line = line + match[0].count("\n") + 1
        token = state.push("math_block", "math", 0)
        token.content = match["in_dollars"] or match["in_brackets"]
        token.map = [line, state.line]
    return match is not None


def _formula_in_brackets(state: StateInline, silent: bool) -> bool:
    r"""Read a formula between \( and \), or between \[ and \]."""
    match = _IN_BRACKETS.match(state.src, state.pos, state.posMax)
    if match is None:
        return False
    if not silent:
        token = state.push("math_inline", "math", 0)
        token.content = match["inline"] or match["display"]
        token.markup = "$" if match["inline"] else "$$"
    state.pos = match.end()
    return True


def _ends_paragraph(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    """End a paragraph before a display formula, and an item of a list before a line that is not indented."""
    start = _start_of(state, line)
    opens_display = state.src.startswith(("$$", "\\["), start) and state.src.count("$$", 0, start) % 2 == 0
    return silent and (opens_display or state.sCount[line] < state.blkIndent)


def _times_sign(state: StateInline, silent: bool) -> bool:
    """Read an asterisk between two letters or digits, as in 2*3*4, as text."""
    before, at, after = (state.src[position : position + 1] for position in range(state.pos - 1, state.pos + 2))
    if not (at == "*" and before.isalnum() and after.isalnum()):
        return False
    if not silent:
        state.pending += at
    state.pos += 1
    return True


def _start_of(state: StateBlock, line: int) -> int:
    return state.bMarks[line] + state.tShift[line]

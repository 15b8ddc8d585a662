"""Blocks as HTML that loads nothing from outside. A formula is an inline SVG, labelled with its source.

An ink is the CSS variable of its name, such as `--variance`, which the page defines. Without that, it is the text's colour.
"""

from collections.abc import Iterable
from html import escape

from bvdesk.prose.blocks import PLAIN, Block, Formula, ItemList, Paragraph, Span, Text, spans_of
from bvdesk.prose.formulas import typeset
from bvdesk.prose.outlines import Outline, Shape

_SVG_COMMANDS = {1: "M", 2: "L", 3: "Q", 4: "C"}  # by matplotlib's codes
_SVG_UNITS = 1000  # to the font size, so that whole numbers are fine enough


class HtmlWriter:
    """Writes blocks for a browser. A subclass may draw formulas and name colours for a simpler viewer."""

    def blocks(self, blocks: Iterable[Block]) -> str:
        """Write blocks as paragraphs and lists."""
        return "".join(map(self._block, blocks))

    def inline(self, blocks: Iterable[Block]) -> str:
        """Write only the spans of blocks, for the inside of a heading or of another element."""
        return "".join(map(self._span, spans_of(blocks)))

    def formula(self, outline: Outline, source: str) -> str:
        return _svg(outline, source)

    def colour(self, ink: str) -> str:
        return _colour(ink)

    def _block(self, block: Block) -> str:
        match block:
            case Paragraph():
                return f"<p>{self.inline([block])}</p>"
            case Formula():
                return f'<p style="text-align: center">{self._span(block)}</p>'
            case ItemList(items, start):
                content = "".join(f"<li>{self._item(item)}</li>" for item in items)
                return f"<ul>{content}</ul>" if start is None else f'<ol start="{start}">{content}</ol>'

    def _item(self, blocks: tuple[Block, ...]) -> str:
        """Write an item's first paragraph bare, which keeps a list tight."""
        if blocks and isinstance(blocks[0], Paragraph):
            return self.inline(blocks[:1]) + self.blocks(blocks[1:])
        return self.blocks(blocks)

    def _span(self, span: Span) -> str:
        if isinstance(span, Text):
            html = escape(span.text).replace("\n", "<br>")
        elif isinstance(outline := typeset(span), Outline):
            html = self.formula(outline, span.source)
        else:
            return self._span(outline)
        style = span.style
        for tag, applies in (("code", style.is_code), ("em", style.is_italic), ("strong", style.is_bold)):
            if applies:
                html = f"<{tag}>{html}</{tag}>"
        return html if style.ink == PLAIN.ink else f'<span style="color: {self.colour(style.ink)}">{html}</span>'


def _colour(ink: str | None) -> str:
    return f"var(--{ink}, currentColor)" if ink else "currentColor"


def _svg(outline: Outline, label: str) -> str:
    height = outline.ascent + outline.descent
    view_box = " ".join(f"{_SVG_UNITS * length:.0f}" for length in (0, -outline.ascent, outline.width, height))
    size = f"width: {outline.width:.3f}em; height: {height:.3f}em; max-width: 100%"
    style = f"{size}; vertical-align: {-outline.descent:.3f}em; overflow: visible"
    paths = "".join(map(_svg_path, outline.shapes))
    return f'<svg role="img" aria-label="{escape(label)}" viewBox="{view_box}" style="{style}">{paths}</svg>'


def _svg_path(shape: Shape) -> str:
    commands = []
    for points, code in shape.path.iter_segments(simplify=False):
        coordinates = " ".join(f"{_SVG_UNITS * value:.0f}" for value in points)
        commands.append("Z" if code == shape.path.CLOSEPOLY else _SVG_COMMANDS[int(code)] + coordinates)
    return f'<path style="fill: {_colour(shape.ink)}" d="{"".join(commands)}"/>'

"""Parsed words: blocks, which stand one below the other, and the spans of which a paragraph consists."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from html.entities import html5

BULLETS = "•–"  # of a list, and of a list inside it

_ACCENTS = {"hat": "\u0302", "widehat": "\u0302", "bar": "\u0304", "tilde": "\u0303"}
_READABLE_LATEX = re.compile(
    r"""
      \{\\text\{(?P<value>(?:\\.|[^\\{}])+)\}\}(?!\{)
    | \\text\{(?P<words>(?:\\.|[^\\{}])+)\}
    | \\(?P<accent>hat|widehat|bar|tilde)\b\ ?(?P<brace>\{)?(?P<base>\\[a-zA-Z]+|\w)(?(brace)\})
    | \\(?:math[a-z]+|operatorname)\b\ ?(?:\{(?P<letters>\w+)\})?
    | \\(?:left|right|[bB]igg?[lr]?)\b
    | \\(?P<command>[a-zA-Z]+)   # HTML knows most symbols by LaTeX's names
    | (?P<square>\^2)
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class Style:
    """How a span is set. `ink` names a colour of the theme."""

    is_bold: bool = False
    is_italic: bool = False
    is_code: bool = False
    ink: str = "text"


PLAIN = Style()
BOLD = Style(is_bold=True)


@dataclass(frozen=True)
class Text:
    """Plain characters in one style. A newline among them breaks the line."""

    text: str
    style: Style = PLAIN


@dataclass(frozen=True)
class Formula:
    """Mathematics in LaTeX's notation, without its dollar signs. It is a span, or with `is_display` a centred block."""

    source: str
    style: Style = PLAIN
    is_display: bool = False

    @property
    def as_typed(self) -> Text:
        """What is shown if the formula cannot be typeset."""
        dollars = "$$" if self.is_display else "$"
        return Text(dollars + self.source + dollars, self.style)

    @property
    def text(self) -> str:
        r"""The source, made easier to read: "\sigma^2 = \text{noise}" gives "σ² = noise"."""

        def read(match: re.Match[str]) -> str:
            if words := match["value"] or match["words"]:
                return re.sub(r"\\(.)", r"\1", words)
            if match["accent"]:
                return _READABLE_LATEX.sub(read, match["base"]) + _ACCENTS[match["accent"]]
            if match["command"]:
                return html5.get(f"{match['command']};", match[0])
            return "²" if match["square"] else match["letters"] or ""

        return " ".join(_READABLE_LATEX.sub(read, self.source).split())


Span = Text | Formula


@dataclass(frozen=True)
class Paragraph:
    """Spans that are broken into lines together."""

    spans: tuple[Span, ...]
    blank_lines: int = 0  # that the author left above it, after another paragraph or at the very top


@dataclass(frozen=True)
class ItemList:
    """A list, each of whose items holds blocks. It is numbered from `start`, or has bullets if that is None."""

    items: tuple[tuple["Block", ...], ...]
    start: int | None = None

    def markers(self, depth: int) -> list[str]:
        """List what stands before each item, if the list lies inside `depth` others."""
        if self.start is None:
            return [BULLETS[depth % len(BULLETS)]] * len(self.items)
        return [f"{self.start + index}." for index in range(len(self.items))]


Block = Paragraph | ItemList | Formula


def plain(text: str, style: Style = PLAIN) -> tuple[Block, ...]:
    """Make a paragraph of a text that is no markup. An empty text gives no block."""
    return (Paragraph((Text(text, style),)),) if text else ()


def labelled(label: str, blocks: Sequence[Block]) -> tuple[Block, ...]:
    """Open the blocks with a bold label, such as "Try it:"."""
    if blocks and isinstance(first := blocks[0], Paragraph):
        return (Paragraph((Text(label, BOLD), Text(" "), *first.spans)), *blocks[1:])
    return (*plain(label, BOLD), *blocks)


def restyled(blocks: Iterable[Block], **changes: bool | str) -> tuple[Block, ...]:
    """Change the style of every span, as in `restyled(title, is_bold=True)`."""
    return map_spans(blocks, lambda span: [replace(span, style=replace(span.style, **changes))])  # type: ignore[arg-type]


def map_spans(blocks: Iterable[Block], change: Callable[[Span], Iterable[Span]]) -> tuple[Block, ...]:
    """Replace every span, and every display formula, by the spans that `change` gives for it."""
    changed: list[Block] = []
    for block in blocks:
        match block:
            case Paragraph(spans):
                changed.append(replace(block, spans=tuple(new for span in spans for new in change(span))))
            case ItemList(items):
                changed.append(replace(block, items=tuple(map_spans(item, change) for item in items)))
            case Formula():
                changed += [span if isinstance(span, Formula) else Paragraph((span,)) for span in change(block)]
    return tuple(changed)


def spans_of(blocks: Iterable[Block]) -> Iterator[Span]:
    """Yield every span and every display formula, in reading order."""
    for block in blocks:
        match block:
            case Paragraph(spans):
                yield from spans
            case ItemList(items):
                for item in items:
                    yield from spans_of(item)
            case Formula():
                yield block


def plain_text(blocks: Iterable[Block], depth: int = 0) -> str:
    """Write blocks without their styles, for a window's title or a screen reader."""
    lines = []
    for block in blocks:
        if isinstance(block, ItemList):
            for marker, item in zip(block.markers(depth), block.items, strict=True):
                lines.append(f"{'  ' * depth}{marker} {plain_text(item, depth + 1)}")
        else:
            blank_lines = block.blank_lines if isinstance(block, Paragraph) else 0
            words = (span.text for span in spans_of([block]))
            lines.append("\n" * blank_lines + "".join(words))
    return "\n".join(lines)

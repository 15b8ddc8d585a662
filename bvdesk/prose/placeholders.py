"""Putting values in the place of names in braces. This follows parsing, so a value is never read as markup."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from bvdesk.prose.blocks import Block, Paragraph, Span, Text, map_spans

ValueOf = Callable[[str], str | None]  # from what stands in the braces to its value; None if it is no placeholder

_BRACES = re.compile(r"\{(?P<name>[^{}]*)\}")
# In a formula, braces that directly follow a command, a script's sign or another argument are LaTeX's own.
_IN_FORMULA = re.compile(
    r"""
      \\text\{(?P<words>(?:[^{}]|\{[^{}]*\})*)\}(?:\{[^{}]*\})?
    | (?:\\[a-zA-Z]+\*?(?:\[[^][]*\])?|[_^]\s*|\})(?:\{[^{}]*\})+
    | \\.
    | \{(?P<name>[^{}]*)\}
    """,
    re.VERBOSE,
)


def fill(blocks: Iterable[Block], value_of: ValueOf) -> tuple[Block, ...]:
    """Replace the placeholders in text and in formulas."""

    def fill_span(span: Span) -> list[Span]:
        if isinstance(span, Text):
            return [replace(span, text=_BRACES.sub(lambda match: value_of(match["name"]) or match[0], span.text))]
        return [replace(span, source=_IN_FORMULA.sub(lambda match: _fill_in_formula(match, value_of), span.source))]

    return map_spans(blocks, fill_span)


def in_braces(span: Span) -> list[str]:
    """List what stands wherever a span could have a placeholder."""
    names: list[str] = []
    fill([Paragraph((span,))], names.append)
    return names


def _fill_in_formula(match: re.Match[str], value_of: ValueOf) -> str:
    if match["words"]:
        words = _BRACES.sub(lambda inner: _quote(value_of(inner["name"])) or inner[0], match["words"])
        return match[0].replace(match["words"], words, 1)
    value = _quote(value_of(match["name"])) if match["name"] else ""
    return rf"{{\text{{{value}}}}}" if value else match[0]


def _quote(value: str | None) -> str:
    r"""Escape a value for the inside of \text{}."""
    return re.sub(r"[\\{}$]", r"\\\g<0>", value or "")

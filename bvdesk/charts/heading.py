"""The words of an exported page."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Heading:
    """Plain text that is printed above a page's charts."""

    title: str = ""
    paragraphs: tuple[str, ...] = ()

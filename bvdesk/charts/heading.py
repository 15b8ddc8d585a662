"""What an author puts on an exported page, besides its charts."""

from dataclasses import dataclass
from typing import Protocol

from bvdesk.core.samples import Array
from bvdesk.prose.blocks import Block, plain_text

Blocks = tuple[Block, ...]


class Illustration(Protocol):
    """A picture that stands in place of charts."""

    @property
    def width(self) -> int: ...

    @property
    def height(self) -> int: ...

    @property
    def alt_text(self) -> str: ...

    def pixels(self) -> Array: ...


@dataclass(frozen=True)
class Heading:
    """A page's title and words, and its picture if it has no charts."""

    title: Blocks = ()
    words: Blocks = ()
    caption: Blocks = ()  # follows the words, but stays with the charts if those need a page of their own
    picture: Illustration | None = None
    is_title_page: bool = False  # it is only a title and a subtitle, which are set large and centred
    is_question: bool = False  # its words are the point of the page, and are set larger

    @property
    def text(self) -> str:
        return plain_text(self.title + self.words + self.caption)

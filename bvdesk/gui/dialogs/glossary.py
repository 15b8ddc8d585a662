"""Help ▸ Glossary, which shows the tables of the manual's glossary."""

import html
from dataclasses import dataclass
from itertools import groupby, takewhile

from PySide6.QtWidgets import QDialog, QLineEdit, QPushButton, QTextBrowser, QVBoxLayout, QWidget

from bvdesk.core.assets import GLOSSARY
from bvdesk.core.formatting import capitalise, format_value
from bvdesk.gui.dialogs.search import matches
from bvdesk.gui.widgets.factories import STRETCH, describe, fill_layout, make_row

WIDTH = 110  # characters
HEIGHT = 36  # lines


@dataclass(frozen=True)
class Definition:
    """One row of the glossary, as plain text."""

    section: str
    word: str
    meaning: str


def read_glossary() -> list[Definition]:
    """Read the rows of the glossary's tables. Those below its horizontal rule are for programmers, and are left out."""
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    def text_of(node: SyntaxTreeNode) -> str:
        return "".join(part.content for part in node.walk() if part.type in ("text", "code_inline"))

    page = SyntaxTreeNode(MarkdownIt().enable("table").parse(GLOSSARY.read_text(encoding="utf-8")))
    definitions = []
    section = ""
    for block in takewhile(lambda block: block.type != "hr", page.children):
        if block.type == "heading":
            section = text_of(block)
        elif block.type == "table":
            _, body = block.children
            definitions += [Definition(section, *map(text_of, row.children)) for row in body.children]
    return definitions


class GlossaryDialog(QDialog):
    """The definitions, which a search box narrows. It can stay open beside the window."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Glossary")
        self._definitions = read_glossary()
        self.search = describe(QLineEdit(placeholderText="Search for a word", clearButtonEnabled=True), "Search")
        self.search.textChanged.connect(self._show_matches)
        self.page = QTextBrowser()
        self.page.setAccessibleName("Definitions")
        close = QPushButton("Close", autoDefault=False)
        close.clicked.connect(self.reject)
        fill_layout(QVBoxLayout(self), self.search, self.page, make_row(STRETCH, close))
        metrics = self.fontMetrics()
        self.resize(
            min(WIDTH * metrics.averageCharWidth(), parent.width()),
            min(HEIGHT * metrics.lineSpacing(), parent.height()),
        )
        self._show_matches("")

    def bring_up(self) -> None:
        self.show()
        self.activateWindow()
        self.search.selectAll()
        self.search.setFocus()

    def _show_matches(self, search: str) -> None:
        """Show the words that match, and then those whose meanings do. Without a search, show every section."""
        if not search.strip():
            sections = {title: list(rows) for title, rows in groupby(self._definitions, lambda row: row.section)}
        else:
            found = [row for row in self._definitions if matches(search, f"{row.word} {row.meaning}")]
            named = sorted((row for row in found if matches(search, row.word)), key=lambda row: len(row.word))
            sections = {"": named, "Mentioned under": [row for row in found if row not in named]}
        page = "".join(_format_section(title, rows) for title, rows in sections.items() if rows)
        self.page.setHtml(page or f"<p>{html.escape(f'The glossary has nothing on {format_value(search)}.')}</p>")


def _format_section(title: str, definitions: list[Definition]) -> str:
    heading = f"<h3>{html.escape(title)}</h3>" if title else ""
    rows = (
        f'<tr><td width="24%"><b>{html.escape(row.word)}</b></td><td>{html.escape(capitalise(row.meaning))}.</td></tr>'
        for row in definitions
    )
    return f'{heading}<table width="100%" cellpadding="4">{"".join(rows)}</table>'

"""The lessons and presets that the gallery lists, and the search through them."""

import re
from dataclasses import dataclass

from bvdesk.document.lessons import lessons
from bvdesk.engine.study.presets import gallery, preset


@dataclass(frozen=True)
class Entry:
    """One lesson or preset in the gallery."""

    name: str
    section: str
    title: str
    summary: str
    keywords: str = ""  # searched, but not shown
    is_lesson: bool = False

    @property
    def command(self) -> str:
        """The command line that gives the same from a terminal."""
        return f"bvdesk export {self.name} {self.name}.pdf" if self.is_lesson else f"bvdesk run {self.name}"

    def matches(self, search: str) -> bool:
        """Return whether each word of a search starts some word of the entry."""
        text = _normalise(f"{self.name} {self.section} {self.title} {self.summary} {self.keywords}")
        return all(re.search(rf"\b{re.escape(word)}", text) for word in _normalise(search).split())


def list_entries() -> list[Entry]:
    """List the lessons, and then the presets by section."""
    entries = [
        Entry(name, "Lessons", lesson.title, lesson.summary, is_lesson=True) for name, lesson in lessons().items()
    ]
    for section, summaries in gallery().items():
        for name, summary in summaries.items():
            study = preset(name)
            keywords = [study.options.description]
            for series in study.series:
                keywords += [series.learner.kind, series.learner.describe(), series.dataset.describe()]
            entries.append(Entry(name, section, study.options.title, summary, " ".join(keywords)))
    return entries


def _normalise(text: str) -> str:
    return text.casefold().replace("²", "2")

"""The lessons and presets that the gallery lists, and the search through them."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

from bvdesk.core.assets import RESOURCES
from bvdesk.document.lessons import SECTIONS, lessons
from bvdesk.engine.study.presets import gallery, preset, preset_titles
from bvdesk.engine.study.series import Series
from bvdesk.engine.study.study import Study
from bvdesk.gui.dialogs.search import matches
from bvdesk.learners import LEARNERS, Learner


@dataclass(frozen=True)
class Topic:
    """Names for one subject, and what gives an entry that subject. `resources/topics.toml` declares them."""

    names: str  # separated by commas
    entries: frozenset[str] = frozenset()
    sections: frozenset[str] = frozenset()  # headings of the gallery
    learners: frozenset[str] = frozenset()  # kinds
    datasets: frozenset[str] = frozenset()  # kinds
    sweeps: frozenset[str] = frozenset()  # names of settings

    def applies_to(self, series: Series) -> bool:
        return (
            series.dataset.kind in self.datasets
            or any(learner.kind in self.learners for learner in _with_inner_learners(series.learner))
            or any(axis.spec.name in self.sweeps for axis in series.axes)
        )


@dataclass(frozen=True)
class Entry:
    """One lesson or preset in the gallery."""

    name: str
    section: str
    title: str
    summary: str
    is_lesson: bool = False

    @property
    def command(self) -> str:
        """The command line that gives the same from a terminal."""
        if self.section == SECTIONS["worksheet"]:
            return f"bvdesk export {self.name} {self.name}.html --interactive"
        return f"bvdesk export {self.name} {self.name}.pdf" if self.is_lesson else f"bvdesk run {self.name}"

    @cached_property
    def studies(self) -> list[Study]:
        if self.is_lesson:
            return [scene.study for scene in lessons()[self.name].document().scenes if scene.has_charts]
        return [preset(self.name)]

    @cached_property
    def topic_names(self) -> list[str]:
        all_series = [series for study in self.studies for series in study.series]
        own = (
            topic
            for topic in topics()
            if self.name in topic.entries or self.section in topic.sections or any(map(topic.applies_to, all_series))
        )
        return [name for topic in own for name in topic.names.split(",")]

    @cached_property
    def all_words(self) -> str:
        """All that the entry says, and what its studies are made of."""
        texts = [self.name, self.section, self.title, self.summary, *self.topic_names]
        if self.is_lesson:
            texts += [f"{script.title} {script.text}" for script in lessons()[self.name].scripts]
        for study in self.studies:
            texts.append(study.options.description)
            for series in study.series:
                texts += [series.label, series.dataset.title, series.dataset.describe()]
                texts += [f"{learner.title} {learner.describe()}" for learner in _with_inner_learners(series.learner)]
                texts += [axis.spec.title for axis in series.axes]
        return " ".join(texts)


@cache
def topics() -> list[Topic]:
    declared = tomllib.loads((RESOURCES / "topics.toml").read_text(encoding="utf-8"))
    return [
        Topic(names, **{key: frozenset(values) for key, values in rules.items()}) for names, rules in declared.items()
    ]


@cache
def list_entries() -> list[Entry]:
    """List the lessons, and then the presets by section."""
    entries = [
        Entry(name, lesson.section, lesson.title, lesson.summary, is_lesson=True) for name, lesson in lessons().items()
    ]
    titles = preset_titles()
    for section, summaries in gallery().items():
        entries += [Entry(name, section, titles[name], summary) for name, summary in summaries.items()]
    return entries


def find_entries(search: str) -> list[Entry]:
    """List the entries that match: by their titles, then their summaries, then a topic, and then any of their words.

    The words of a topic's name may be common ones, as in "learning curve". So if a search of several words names a topic,
    the entries that merely have each of them somewhere are left out.
    """
    entries = list_entries()
    if not search.strip():
        return entries
    by_title = [entry for entry in entries if matches(search, entry.title)]
    by_summary = [entry for entry in entries if matches(search, entry.summary)]
    by_topic = [entry for entry in entries if any(matches(search, name) for name in entry.topic_names)]
    names_a_topic = bool(by_topic) and len(search.split()) > 1
    by_any_word = [] if names_a_topic else [entry for entry in entries if matches(search, entry.all_words)]
    return list(dict.fromkeys([*by_title, *by_summary, *by_topic, *by_any_word]))


def find_learners(search: str) -> list[str]:
    """List the titles of the learners that match, by name or by topic. Some learners are in no entry."""
    titles = []
    for kind, cls in LEARNERS.items():
        topic_names = [name for topic in topics() if kind in topic.learners for name in topic.names.split(",")]
        if cls.offered_to_users and any(matches(search, name) for name in (kind, cls.title, *topic_names)):
            titles.append(cls.title)
    return titles


def _with_inner_learners(learner: Learner) -> Iterator[Learner]:
    yield learner
    if inner := getattr(learner, "learner", None):
        yield from _with_inner_learners(inner)

"""A document is a sequence of scenes."""

from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from pathlib import Path

from bvdesk.charts.view import View
from bvdesk.document.assignment import Assignment
from bvdesk.document.pictures import Picture
from bvdesk.document.script import Script
from bvdesk.engine.results.result import Result
from bvdesk.engine.study.series import Series
from bvdesk.engine.study.study import Saving, Study, is_same_run
from bvdesk.prose.blocks import plain_text
from bvdesk.prose.parsing import parse_line
from bvdesk.recognition.pad import Pad

MAX_SCENES = 200


class SceneKind(Enum):
    """What a scene shows with its words. Only a scene of charts runs its study."""

    CHARTS = auto()
    DRAWING = auto()  # the Draw tab
    WORDS = auto()  # nothing else
    PICTURE = auto()


_DEFAULT_TITLES = {SceneKind.DRAWING: "Reading digits", SceneKind.WORDS: "Words", SceneKind.PICTURE: "Picture"}


@dataclass(frozen=True)
class Scene:
    """A study, its result, and how that is looked at.

    Attributes
    ----------
    study : Study
        Every setting is valid by itself, but they need not fit together yet: `study.checked()` tells.
    result : Result or None
        It may be of an earlier study; see `stale`. Otherwise it has the study's title and labels. Results are compared by identity.
    view : View
        Its `series` is also the one that edits apply to.
    script : Script
        The author's words beside the plots, and the controls that a reader gets.
    one_dataset : bool
        Whether a change to one series' dataset goes to all of them.
    remembered : tuple of Scene
        For each kind of dataset that was left, the scene as it was then, without result or pins. These may hold
        a private table, so they play no part in equality, and only an autosave stores them.
    pad : Pad or None
        What is on the drawing pad, if the scene shows the Draw tab in place of its result.
    picture : Picture or None
        What the scene shows in place of its result.
    words_only : bool
        Whether it shows nothing in place of its result.
    response : str
        The reader's answer to its question: the text that was typed, or the letter that was chosen.
    posed_study : Study or None
        The study that its question asks a number of, while a reader has changed `study` to another.
    quoted_study : Study or None
        The study whose settings the words quote, if the scene has no charts. Its `Document` keeps this up to date.
    """

    study: Study
    result: Result | None = None
    view: View = field(default_factory=View)
    script: Script = field(default_factory=Script)
    one_dataset: bool = True
    remembered: tuple["Scene", ...] = field(default=(), compare=False, repr=False)
    pad: Pad | None = None
    picture: Picture | None = None
    words_only: bool = False
    response: str = ""
    posed_study: Study | None = None
    quoted_study: Study | None = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        result = self.result
        names = self.study.names
        if result and result.study.names != names and not self.stale:
            object.__setattr__(self, "result", replace(result, study=result.study.with_names(names)))

    @classmethod
    def of(cls, study: Study, result: Result | None = None, style: View | None = None) -> "Scene":
        """The scene that `study` opens on, with the palette, overlays and pins of `style`."""
        view = (style or View()).at_opening_of(study)
        return cls(study, result, view, one_dataset=len(set(study.datasets)) == 1)

    @property
    def kind(self) -> SceneKind:
        if self.pad:
            return SceneKind.DRAWING
        if self.picture:
            return SceneKind.PICTURE
        return SceneKind.WORDS if self.words_only else SceneKind.CHARTS

    @property
    def has_charts(self) -> bool:
        """Whether the scene shows its study's result. Any other scene's study is never run."""
        return self.kind is SceneKind.CHARTS

    @property
    def series_index(self) -> int:
        """The index of the series in view."""
        return min(self.view.series, len(self.study.series) - 1)

    @property
    def series(self) -> Series:
        return self.study.series[self.series_index]

    @property
    def default_title(self) -> str:
        """What the scene shows, for where its author gave it no title."""
        return _DEFAULT_TITLES.get(self.kind) or self.study.options.title or _describe(self.study)

    @cached_property
    def stale(self) -> bool:
        """Whether the result came from other settings than the study's."""
        return self.result is not None and not is_same_run(self.result.study, self.study)

    @property
    def is_finished(self) -> bool:
        """Whether the scene has the complete result of its study."""
        return self.result is not None and self.result.complete and not self.stale

    @property
    def exact_result(self) -> Result | None:
        """The result, unless that is a lesson's preview."""
        return None if self.result and self.result.is_rounded else self.result

    @property
    def has_words(self) -> bool:
        """Whether the scene holds anything of its author's other than a study."""
        return not (self.script.is_empty and self.has_charts)

    def with_result(self, result: Result) -> "Scene":
        """Replace the scene's result, unless it has a fuller one of the same study."""
        current = self.result
        if current and current.fullness > result.fullness and is_same_run(current.study, result.study):
            return self
        return replace(self, result=result)

    @property
    def results(self) -> list[Result]:
        """The scene's own result, then the pinned ones."""
        return [result for result in (self.result, *self.view.pinned) if result]


@dataclass(frozen=True)
class Document:
    """One or more scenes, and which of them is `current`, counted from 0."""

    scenes: tuple[Scene, ...]
    current: int = 0
    varies: tuple[str, ...] = ()  # between the students' variants, besides the seed: "noise = 0.1 to 0.3"
    assignment: Assignment | None = None  # if it is one such variant

    def __post_init__(self) -> None:
        if not 0 <= self.current < len(self.scenes):
            raise ValueError(f"there is no scene {self.current + 1} among {len(self.scenes)}")
        object.__setattr__(self, "scenes", tuple(map(self._with_quoted_study, range(len(self.scenes)))))

    def _with_quoted_study(self, index: int) -> Scene:
        """Let a scene without charts quote the settings of the next scene that has some, or else of the last."""
        scene = self.scenes[index]
        study = None
        if not scene.has_charts and scene.script.quotes_settings:
            nearest_first = (*self.scenes[index:], *reversed(self.scenes[:index]))
            study = next((other.posed_study or other.study for other in nearest_first if other.has_charts), None)
        return scene if scene.quoted_study is study else replace(scene, quoted_study=study)

    @property
    def scene(self) -> Scene:
        return self.scenes[self.current]

    def with_scene(self, scene: Scene) -> "Document":
        """Replace the current scene."""
        return replace(self, scenes=(*self.scenes[: self.current], scene, *self.scenes[self.current + 1 :]))

    def supplied_with(self, result: Result) -> "Document":
        """Give the result to every scene of its study whose own run has not come as far."""
        scenes = []
        for scene in self.scenes:
            has_equal_or_fuller = scene.result and not scene.stale and scene.result.fullness >= result.fullness
            needs_result = scene.has_charts and not has_equal_or_fuller and is_same_run(scene.study, result.study)
            scenes.append(replace(scene, result=result) if needs_result else scene)
        return replace(self, scenes=tuple(scenes))

    @property
    def is_lecture(self) -> bool:
        """Whether the document was written to be read, and is not just a saved experiment."""
        is_a_slide = self.scene.kind in (SceneKind.WORDS, SceneKind.PICTURE)
        return len(self.scenes) > 1 or is_a_slide or bool(self.scene.script.title and self.scene.view.panels)

    @property
    def title(self) -> str:
        """The first title that its author gave it, or else what its first scene shows."""
        titles = (plain_text(parse_line(scene.script.title)) for scene in self.scenes if scene.script.title)
        return next(titles, self.scenes[0].default_title)

    def without_results(self) -> "Document":
        """Keep only what edits make, to compare two documents by. Pins stay, since pinning is an edit."""
        return replace(self, scenes=tuple(replace(scene, result=None) for scene in self.scenes))

    def studies(self) -> list[Study]:
        """List every study in the document: those of its scenes, their results and pins, and the scenes that they remember."""
        studies: list[Study] = []
        for scene in self.scenes:
            studies += filter(None, (scene.study, scene.posed_study))
            studies += [result.study for result in scene.results]
            studies += [earlier.study for earlier in scene.remembered]
        return studies

    def inputs(self, saving: Saving | None = None) -> list[Path]:
        """List the files behind the document, which no output may replace. See `Study.inputs`."""
        return list(dict.fromkeys(path for study in self.studies() for path in study.inputs(saving)))


def _describe(study: Study) -> str:
    """Name a study in a way that is true of all its series, such as "Histogram on the two peaks"."""
    subject = study.labels[0] if len(study.series) == 1 else "A comparison"
    dataset, *others = {dataset.describe() for dataset in study.datasets}
    return subject if others else f"{subject} on {dataset}"

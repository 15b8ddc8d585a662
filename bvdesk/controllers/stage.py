"""Whether the document is being edited, read or presented, and how far the reader has come in it."""

from enum import Enum, auto

from bvdesk.controllers.signals import Signal
from bvdesk.controllers.workspace import Workspace
from bvdesk.document.script import Script

NO_CHOICE = 0  # in place of a choice, when the answer was shown without one
LAST_PAGE = -1


class Mode(Enum):
    """What the window is being used for."""

    LAB = auto()
    READING = auto()
    PRESENTING = auto()


class Stage:
    """The mode, the reader's choices, and the page of a scene's charts. None is in the document, so a lecture opens afresh.

    A scene's pages are those into which the screen divides the sheet that its view is turned to.
    """

    def __init__(self, workspace: Workspace) -> None:
        self.changed = Signal[()]()
        self.scene_changed = Signal[()]()  # after the stage has taken up a change of the document
        self.pages_counted = Signal[()]()
        self.mode = Mode.LAB
        self.shows_notes_on_slide = False  # where an audience sees them too
        self._workspace = workspace
        self._mode_before_presenting = Mode.LAB
        self._choices: dict[tuple[int, Script], int] = {}  # by the scene's index and words
        self._turned_scene = 0  # the index of the scene that `_page` is of
        self._page = 0
        self._n_pages = 1
        workspace.changed.connect(self._follow_scene)

    @property
    def is_on(self) -> bool:
        """Whether the document is being read or presented."""
        return self.mode is not Mode.LAB

    @property
    def prediction(self) -> int | None:
        """The reader's choice in the scene in view, counted from 1."""
        return self._choices.get(self._question)

    @property
    def is_asking(self) -> bool:
        """Whether the scene in view has a question that is still open."""
        return self.is_on and bool(self._workspace.scene.script.question) and self.prediction is None

    @property
    def page(self) -> int | None:
        """The page of the scene's charts, counted from 0, or LAST_PAGE. None in the laboratory, where the view chooses it."""
        return self._page if self.is_on else None

    @property
    def has_next_page(self) -> bool:
        return self._page_number < self._last_page_number

    @property
    def is_at_start(self) -> bool:
        return self._workspace.document.current == 0 and self._page_number == 0

    @property
    def is_at_end(self) -> bool:
        document = self._workspace.document
        return document.current == len(document.scenes) - 1 and not (self.is_asking or self.has_next_page)

    @property
    def _last_page_number(self) -> int:
        scene = self._workspace.scene
        return self._n_pages - 1 if scene.has_charts or scene.pad else 0

    @property
    def _page_number(self) -> int:
        return self._last_page_number if self._page == LAST_PAGE else min(self._page, self._last_page_number)

    @property
    def _question(self) -> tuple[int, Script]:
        return self._workspace.document.current, self._workspace.scene.script

    def enter(self, mode: Mode) -> None:
        if mode is self.mode:
            return
        if mode is Mode.PRESENTING:
            self._mode_before_presenting = self.mode
            self._choices = {}
        self.mode = mode
        self._page = 0
        self.shows_notes_on_slide = False
        self.changed.emit()

    def begin(self) -> None:
        """Start afresh on another document. A lecture opens for reading."""
        self._choices = {}
        self._page = 0
        if self.mode is not Mode.PRESENTING:
            self.mode = Mode.READING if self._workspace.document.is_lecture else Mode.LAB
        self.changed.emit()

    def toggle_presenting(self) -> None:
        self.enter(self._mode_before_presenting if self.mode is Mode.PRESENTING else Mode.PRESENTING)

    def toggle_reading(self) -> None:
        self.enter(Mode.LAB if self.is_on else Mode.READING)

    def toggle_notes_on_slide(self) -> None:
        self.shows_notes_on_slide = self.mode is Mode.PRESENTING and not self.shows_notes_on_slide
        self.changed.emit()

    def predict(self, choice: int) -> None:
        self._choices[self._question] = choice
        self.changed.emit()

    def choose(self, number: int) -> None:
        """Answer an open question with one of its choices, if it has that. Without choices, the first shows the answer."""
        n_choices = len(self._workspace.scene.script.choices)
        if self.is_asking and number <= max(n_choices, 1):
            self.predict(number if n_choices else NO_CHOICE)

    def set_page_count(self, count: int) -> None:
        """Note how many pages the screen has made of the scene's charts."""
        if count != self._n_pages:
            self._n_pages = count
            self.pages_counted.emit()

    def turn_to(self, page: int) -> None:
        self._page = page
        self.changed.emit()

    def go_forward(self) -> None:
        """Go to the answer of an open question, or else to the scene's next page, or else to the next scene."""
        if self.is_asking:
            self.predict(NO_CHOICE)
        elif self.has_next_page:
            self.turn_to(self._page_number + 1)
        else:
            self._workspace.go_to(self._workspace.document.current + 1)

    def go_back(self) -> None:
        """Go to the page before. A reader who comes back to a scene whose question they skipped is asked again."""
        index = self._workspace.document.current - 1
        if self._page_number > 0:
            self.turn_to(self._page_number - 1)
        elif index >= 0:
            if self.mode is Mode.READING:
                self._choices = {question: choice for question, choice in self._choices.items() if choice != NO_CHOICE}
            script = self._workspace.document.scenes[index].script
            is_unanswered = script.question and (index, script) not in self._choices
            self._open_scene(index, 0 if is_unanswered else LAST_PAGE)
            self._workspace.go_to(index)

    def go_to_start(self) -> None:
        self._workspace.go_to(0)
        self.turn_to(0)

    def go_to_last_scene(self) -> None:
        self._workspace.go_to(len(self._workspace.document.scenes) - 1)

    def _follow_scene(self) -> None:
        if self._turned_scene != self._workspace.document.current:
            self._open_scene(self._workspace.document.current, page=0)
        self.scene_changed.emit()

    def _open_scene(self, index: int, page: int) -> None:
        self._turned_scene = index
        self._page = page
        self._n_pages = 1  # until they are counted

"""Running the scenes that are not in view, so that they are ready when they come."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from bvdesk.charts.builders.own_digit import lacks_votes, voters_of
from bvdesk.charts.focus import Focus
from bvdesk.controllers.jobs import ignore
from bvdesk.controllers.session import Session
from bvdesk.core.cancel import checkpoint
from bvdesk.core.errors import InputError
from bvdesk.document import Document, Scene
from bvdesk.document.lessons import lessons
from bvdesk.document.narration import all_blocks_of
from bvdesk.document.storage.previews import find_preview
from bvdesk.engine.results.result import Result
from bvdesk.engine.study.study import Study
from bvdesk.engine.votes import Votes, count_votes
from bvdesk.prose.blocks import Formula, spans_of
from bvdesk.prose.formulas import typeset

QUIET_DELAY = 400  # milliseconds without a run or an edit
TYPESETTING_DELAY = 300  # milliseconds after a document opens, by when its first scene has been painted

_TOPIC = "prefetch"
_FORMULAS_TOPIC = "typeset formulas"
_LESSONS_TOPIC = "prepare lessons"


class Prefetcher:
    """Runs one other scene after another, while nothing else is running. Then it counts the votes that they show."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._workspace = session.workspace
        self._jobs = session.jobs
        self._failed: list[object] = []  # the cache keys of studies that cannot run
        self._are_lessons_prepared = False
        self._is_stopped = False
        self._quiet_timer = self._jobs.loop.make_timer(self._run_next)
        self._typesetting_timer = self._jobs.loop.make_timer(self._typeset_ahead)
        session.changed.connect(self._on_session_changed)
        session.opened.connect(self._on_opened)
        session.loaded.connect(self._resume)
        self._workspace.study_restored.connect(self._resume)

    @property
    def is_busy(self) -> bool:
        return self._jobs.is_busy_with(_TOPIC)

    def stop(self) -> None:
        """Stop until another scene comes into view."""
        self._is_stopped = True
        self._quiet_timer.stop()
        self._jobs.cancel(_TOPIC)

    def prepare_lessons(self) -> None:
        """Read the lessons' data and typeset their formulas, while the user is choosing one."""
        if not self._are_lessons_prepared:
            self._are_lessons_prepared = True
            self._jobs.call(_LESSONS_TOPIC, _prepare_lessons, ignore, ignore)

    def close(self) -> None:
        self._typesetting_timer.stop()

    def _on_opened(self) -> None:
        self.stop()  # what is under way was meant for the document that was left
        self._typesetting_timer.start(TYPESETTING_DELAY)

    def _typeset_ahead(self) -> None:
        """Typeset the formulas of a lecture in the background. The first one loads matplotlib, which takes a while."""
        if formulas := _formulas_of(self._workspace.document):
            self._jobs.call(_FORMULAS_TOPIC, partial(_typeset_all, formulas), ignore, ignore)

    def _resume(self) -> None:
        self._is_stopped = False
        self._on_session_changed()

    def _on_session_changed(self) -> None:
        if self._session.is_running:
            self._jobs.cancel(_TOPIC)
        elif len(self._workspace.document.scenes) > 1 and not self._is_stopped:
            self._quiet_timer.start(QUIET_DELAY)

    def _run_next(self) -> None:
        """Start the next scene that needs a run, unless the one in view is left unrun, as it is after a crash."""
        session = self._session
        document = self._workspace.document
        is_left_unrun = document.scene.has_charts and session.result is None
        if session.is_running or self.is_busy or not session.run_on_change or is_left_unrun:
            return
        others = document.scenes[document.current + 1 :] + document.scenes[: document.current]
        for scene in filter(session.needs_run, others):
            with suppress(InputError):
                if scene.study.cache_key not in self._failed:
                    run = partial(self._run, scene.study.checked(), self._workspace.origin.is_lesson)
                    self._jobs.call(_TOPIC, run, self._on_finished, partial(self._on_failed, scene.study))
                    return
        self._count_next(others)

    def _run(self, study: Study, is_lesson: bool) -> Result:
        preview = find_preview(study) if is_lesson else None
        return preview if preview and preview.complete else self._session.run_machine.run_quietly(study)

    def _count_next(self, scenes: Sequence[Scene]) -> None:
        for scene in scenes:
            if scene.has_charts and scene.result and scene.view.own_digit and scene.study.cache_key not in self._failed:
                focus = Focus(scene.result, scene.view)
                if lacks_votes(focus):
                    count = partial(count_votes, voters_of(focus), scene.view.own_digit.image)
                    self._jobs.call(_TOPIC, count, self._on_counted, partial(self._on_failed, scene.study))
                    return

    def _on_counted(self, _votes: Sequence[Votes]) -> None:
        self._workspace.votes_counted.emit()
        self._run_next()

    def _on_finished(self, result: Result) -> None:
        self._workspace.supply(result)
        self._run_next()

    def _on_failed(self, study: Study, _reason: str) -> None:
        """Pass over the study. Its scene will say why when it is in view."""
        self._failed.append(study.cache_key)
        self._run_next()


def _prepare_lessons() -> None:
    for lesson in lessons().values():
        checkpoint()
        _typeset_all(_formulas_of(lesson.document()))


def _formulas_of(document: Document) -> list[Formula]:
    spans = (span for scene in document.scenes for span in spans_of(all_blocks_of(scene.script)))
    return [span for span in spans if isinstance(span, Formula)]


def _typeset_all(formulas: list[Formula]) -> None:
    for formula in formulas:
        checkpoint()
        typeset(formula)

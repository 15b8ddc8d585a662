"""Running the scenes that are not in view, while nothing else is running, so that they are ready when they come."""

from contextlib import suppress
from functools import partial

from PySide6.QtCore import QObject, QTimer

from bvdesk.controllers.session import Session
from bvdesk.core.errors import InputError
from bvdesk.engine.results.result import Result
from bvdesk.engine.study.study import Study

TOPIC = "prepare"
QUIET = 400  # milliseconds without a run or an edit


class Preparer(QObject):
    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._workspace, self._jobs = session, session.workspace, session.jobs
        self._refused: list[object] = []  # the cache keys of studies that cannot run
        self._is_stopped = False
        self._quiet = QTimer(self, singleShot=True, interval=QUIET)
        self._quiet.timeout.connect(self._start)
        session.changed.connect(self._follow)
        self._workspace.study_restored.connect(self._resume)
        session.opened.connect(self.stop)  # what is under way was meant for the document that was left
        session.loaded.connect(self._resume)

    @property
    def is_busy(self) -> bool:
        return self._jobs.busy_with(TOPIC)

    def stop(self) -> None:
        """Until another scene comes into view."""
        self._is_stopped = True
        self._quiet.stop()
        self._jobs.cancel(TOPIC)

    def _resume(self) -> None:
        self._is_stopped = False
        self._follow()

    def _follow(self) -> None:
        if self._session.running:
            self._jobs.cancel(TOPIC)
        elif len(self._workspace.document.scenes) > 1 and not self._is_stopped:
            self._quiet.start()

    def _start(self) -> None:
        """The next scenes first. Not if the one in view is left unrun, as it is after a crash."""
        document, session = self._workspace.document, self._session
        if session.running or self.is_busy or not session.run_on_change or session.result is None:
            return
        others = document.scenes[document.current + 1 :] + document.scenes[: document.current]
        for study in (scene.study for scene in others if session.wants_run(scene)):
            with suppress(InputError):
                if study.cache_key not in self._refused:
                    work = self._jobs.work_of(study.checked())
                    self._jobs.call(TOPIC, work, self._take, partial(self._pass_over, study))
                    return

    def _take(self, result: Result) -> None:
        self._workspace.supply(result)
        self._start()

    def _pass_over(self, study: Study, _reason: str) -> None:
        """The scene will say why when it is in view."""
        self._refused.append(study.cache_key)
        self._start()

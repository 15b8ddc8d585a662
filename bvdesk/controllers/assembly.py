"""The controllers of one window, built and joined together."""

from pathlib import Path

from bvdesk.controllers.answers import Answers
from bvdesk.controllers.autosave import RECOVERY_MENU, Autosave
from bvdesk.controllers.jobs import Jobs
from bvdesk.controllers.opener import OPEN_TOPIC, Opener
from bvdesk.controllers.preferences import Preferences
from bvdesk.controllers.prefetcher import Prefetcher
from bvdesk.controllers.protocols import EventLoop, Prompts, SettingsStore
from bvdesk.controllers.provenance import RunLog
from bvdesk.controllers.saver import Saver
from bvdesk.controllers.session import Session
from bvdesk.controllers.stage import Stage
from bvdesk.controllers.voting import Voting
from bvdesk.controllers.workspace import Workspace
from bvdesk.document import Document, Scene
from bvdesk.document.lessons import lessons
from bvdesk.engine.study.presets import preset

FIRST_STUDY = "welcome"


class Controllers:
    """All of a window but its widgets. Each controller knows only those listed before it.

    Attributes
    ----------
    preferences : Preferences
        What is remembered between launches, besides the document.
    jobs : Jobs
        Background work.
    workspace : Workspace
        The document, and its history.
    stage : Stage
        Whether the document is being edited, read or presented.
    saver : Saver
        Saves and exports, and asks before work is lost.
    session : Session
        Runs the study in view. `run_states.py` has the states of a run.
    opener : Opener
        Opens files.
    autosave : Autosave
        Keeps the document for the next launch, and unsaved work for recovery.
    prefetcher : Prefetcher
        Runs the scenes that are not in view.
    voting : Voting
        Counts the votes on the user's own digit in the scene in view.
    answers : Answers
        Finds the key to the question in view, and hands in.
    """

    def __init__(self, loop: EventLoop, prompts: Prompts, settings: SettingsStore) -> None:
        self._prompts = prompts
        self.preferences = Preferences(settings)
        self.jobs = Jobs(loop)
        self.workspace = Workspace(Document((Scene.of(preset(FIRST_STUDY), style=self.preferences.default_view()),)))
        self.stage = Stage(self.workspace)
        log = RunLog()
        self.saver = Saver(self.workspace, self.jobs, log, prompts, self.preferences)
        self.session = Session(self.workspace, self.jobs, log, self.saver, self.stage)
        self.opener = Opener(self.session, self.saver, prompts, self.preferences)
        self.autosave = Autosave(self.session, self.saver)
        self.prefetcher = Prefetcher(self.session)
        self.voting = Voting(self.session)
        self.answers = Answers(self.session, self.saver, prompts)
        self.is_first_launch = self.preferences.is_empty and self.autosave.folder.is_empty()

    def start(self, file: Path | None = None) -> None:
        """Begin on a file, or where the last window left off, or the first time on the first lesson."""
        if file is not None:
            self.opener.open(file)
            if not self.jobs.is_busy_with(OPEN_TOPIC):  # a table or a picture, which leaves the first study in view
                self.session.run()
            self.autosave.take_up_leftovers()
        elif self.is_first_launch:
            self.session.load_lesson(next(iter(lessons().values())))
            self.workspace.history.clear()
        else:
            self.autosave.resume()

    def stop(self) -> None:
        """Stop the run in view, those of the other scenes and for a key, and the counting of votes."""
        self.prefetcher.stop()
        self.session.stop()
        self.voting.stop()
        self.answers.stop()

    def prepare_to_close(self) -> bool:
        """Write the autosave, and return whether the window may close.

        The next launch goes on from here, so the user is asked only about work that could not be written.
        """
        self._prompts.finish_typing()
        is_written = self.autosave.write_now()
        titles = [work.state.title for work in self.autosave.unwritten]
        if titles and not self._may_lose_replaced_work(titles):
            return False
        return is_written or self.saver.may_close_document()

    def shut_down(self) -> None:
        """End all background work, and wait for it."""
        self.stop()
        self.prefetcher.close()
        self.jobs.shut_down()
        self.session.run_machine.close_workers()
        self.autosave.release()

    def _may_lose_replaced_work(self, titles: list[str]) -> bool:
        others = f" and {len(titles) - 1} more" if len(titles) > 1 else ""
        return self._prompts.confirm(
            f"Earlier work that is not saved could not be kept: “{titles[0]}”{others}. Until the window closes, "
            f"it is under {RECOVERY_MENU}. Close, and lose it?"
        )

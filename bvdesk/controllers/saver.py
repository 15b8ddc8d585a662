"""Writing the user's files, and asking before work is lost or private rows come in."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from bvdesk.charts.focus import Focus
from bvdesk.controllers.jobs import Jobs, describe_error
from bvdesk.controllers.preferences import Preferences
from bvdesk.controllers.protocols import Prompts, SaveAnswer
from bvdesk.controllers.provenance import RunLog
from bvdesk.controllers.signals import Signal
from bvdesk.controllers.workspace import Workspace
from bvdesk.core.errors import InputError
from bvdesk.core.safe_write import check_writable
from bvdesk.core.windows_paths import openable_path
from bvdesk.diagnosis.study_tables import tables_of
from bvdesk.diagnosis.table import Table
from bvdesk.document import Document
from bvdesk.document.privacy.disclosure import (
    RowsInside,
    hides_a_diagnosis,
    redact_for_saving,
    rows_of,
    without_hidden_diagnoses,
    without_hidden_pins,
)
from bvdesk.document.storage.saved import holds_rows, save_document, unfinished_in_place_of_finished
from bvdesk.engine.results.result import Result
from bvdesk.engine.study.study import Saving, Study
from bvdesk.export.study_file import save_study

DOCUMENT_FORMATS = {".bvd": "bvdesk document"}
STUDY_FORMATS = {".toml": "Study"}


def export_topic(path: Path) -> str:
    """Name the topic of the job that exports to a file."""
    return f"export {path}"


class Saver:
    """Knows what is not saved, asks about it, and saves it. Each `may_` method asks the user only if something is at stake."""

    def __init__(
        self, workspace: Workspace, jobs: Jobs, log: RunLog, prompts: Prompts, preferences: Preferences
    ) -> None:
        self.said = Signal[str]()  # for the status bar
        self.told_of_rows = Signal[str]()  # which table went into a file
        self.failed = Signal[str]()
        self.study_accepted = Signal[()]()  # it can be saved, so an earlier refusal no longer holds

        self.opened_pictures: set[Path] = set()  # by the Draw tab; they are inputs too
        self._workspace = workspace
        self._jobs = jobs
        self._log = log
        self._prompts = prompts
        self._preferences = preferences
        self._left_out: list[Study] = []  # the hidden diagnoses that the last Save did not store

    @property
    def stem(self) -> str:
        """The start of the name that is offered for a new file."""
        return self._workspace.path.stem if self._workspace.path else "bvdesk"

    def inputs(self, saving: Saving | None = None) -> list[Path]:
        """List the files behind all that the window holds, which no output may replace."""
        return [*self._workspace.document.inputs(saving), *self.opened_pictures]

    # What would be lost

    @property
    def unsaved_long_runs(self) -> list[Result]:
        """The document's results that took long, and that no file, preset or lesson has."""
        origin = self._workspace.origin
        results = (result for scene in self._workspace.document.scenes for result in scene.results)
        long_runs = filter(self._log.is_worth_asking_about, results)
        return [result for result in long_runs if not (origin.is_lesson and origin.has_study(result.study))]

    @property
    def has_unsaved_work(self) -> bool:
        """Whether anything would be lost with the document."""
        return self._workspace.origin.has_unsaved_edits(self._workspace.document) or bool(self.unsaved_long_runs)

    def may_close_document(self) -> bool:
        """Offer to save any unsaved work, and return whether the document may go, with no way back by Undo."""
        self._prompts.finish_typing()
        if not self.has_unsaved_work:
            return True
        workspace = self._workspace
        name = workspace.path.name if workspace.path else f"“{workspace.document.title}”"
        if workspace.origin.has_changed_on_disk:
            return self._offer_to_save(f"{name} is gone or has changed since this window read it. Save this version?")
        return self._offer_to_save(f"{name} has changes that are not saved. Save them first?")

    def may_replace_document(self) -> bool:
        """Whether a lesson may come or go. Undo takes that back, so only the user's words or a long run are asked about."""
        if self._workspace.origin.has_authors_words(self._workspace.document):
            return self.may_close_document()
        return self.may_discard_result()

    def may_discard_result(self) -> bool:
        """Whether another result may take the place of the one in view. It may if a pin or another scene has it too."""
        result = self._workspace.scene.result
        if result is None:
            return True
        copies = sum(long_run.id is result.id for long_run in self.unsaved_long_runs)
        if copies != 1:
            return True
        question = f"This result took {self._log.seconds(result):.0f} seconds, and is not saved. Save it first?"
        if not self._offer_to_save(question):
            return False
        self._log.account_for(result)
        return True

    def may_read(self, table: Table) -> bool:
        """Whether the file that a received table names may be read, so that Save would store its rows."""
        if table.has_rows:
            otherwise = "the rows that came with it are used"
        else:
            otherwise = "it cannot be run, since it has no rows"
        return self._prompts.confirm(
            f"This document names a table, and may be someone else's. Read the one on this computer?\n\n{table.file}\n\n"
            f"If you do, Save puts those rows into the document. If not, {otherwise}."
        )

    def _offer_to_save(self, question: str) -> bool:
        """Ask Save, Discard or Cancel. Return whether the work was saved or given up."""
        if rows := rows_of(redact_for_saving(self._workspace.document)):
            question += f" The file would hold the rows of {rows.names}."
        answer = self._prompts.ask_to_save(question)
        if answer is SaveAnswer.SAVE:
            return self.save()
        return answer is SaveAnswer.DISCARD

    # Saving. Where a method returns a bool, that says whether the file was written.

    def save(self) -> bool:
        path = self._workspace.path
        if path is None:
            return self.save_as()
        if self._workspace.origin.has_changed_on_disk and openable_path(path).exists():
            question = f"{path.name} was changed by another window or program since this one read it. Replace it?"
            if not self._prompts.confirm(question):
                return False
        return self.save_to(path)

    def save_as(self) -> bool:
        path = self.ask_where("Save", self.stem, DOCUMENT_FORMATS, "result")
        return path is not None and self.save_to(path)

    def save_to(self, path: Path) -> bool:
        """Save the document as the window shows it."""
        self._prompts.finish_typing()
        if not (
            self._may_replace_finished_results(path) and self._may_replace_rows(path) and self._may_leave_out_hidden()
        ):
            return False
        document = self._workspace.document
        if not self._write_document(document, path, self.inputs("result"), with_rows=True):
            return False
        self._left_out = list(_unshown_diagnoses(document).values())
        for scene in without_hidden_pins(document).scenes:
            for result in scene.results:
                self._log.account_for(result)
        self._workspace.mark_saved(document, path.absolute())
        return True

    def save_without_rows(self) -> None:
        """Save a copy to share. It never replaces the window's own file, which may be the only one that has the rows."""
        self._prompts.finish_typing()
        if path := self.ask_where("Save a copy without rows", f"{self.stem}-without-rows", DOCUMENT_FORMATS):
            protected = self.inputs()
            if self._workspace.path:
                protected.append(self._workspace.path)
            self._write_document(self._workspace.document, path, protected, with_rows=False)

    def save_study(self) -> None:
        """Save the settings of the scene in view as a study file, which opens on the present view."""
        self._prompts.finish_typing()
        scene = self._workspace.scene
        try:
            study = scene.study.checked()
            if scene.result and not scene.stale and scene.view != scene.view.at_opening_of(study):
                study = replace(study, opening=Focus(scene.result, scene.view).study_opening_here().opening)
            self.study_accepted.emit()
            if path := self.ask_where("Save the study", self.stem, STUDY_FORMATS, "study"):
                self._jobs.loop.wait_for(partial(save_study, study, path, self.inputs("study")))
                self._preferences.note_recent(path)
        except InputError as error:
            self.failed.emit(describe_error(error))

    def export(self, path: Path, write: Callable[[], RowsInside]) -> None:
        """Write an export in the background. Closing the window waits for it."""

        def on_written(rows: RowsInside) -> None:
            self.said.emit(f"Wrote {path.name}.")
            if rows:
                self.told_of_rows.emit(rows.shown_in(path))

        def on_error(reason: str) -> None:
            self.said.emit(f"{path.name} was not written.")
            self.failed.emit(reason)

        self.said.emit(f"Writing {path.name}…")
        self._jobs.call(export_topic(path), write, on_written, on_error, must_finish=True)

    def ask_where(self, title: str, stem: str, formats: dict[str, str], saving: Saving | None = None) -> Path | None:
        """Ask for a file that may be written, and that the user agrees to replace if it exists."""
        path = self._prompts.choose_file_to_write(title, self._preferences.folder, stem, formats)
        if path is None:
            return None
        self._preferences.note_folder(path.parent)
        try:
            check_writable(path, self.inputs(saving))
        except InputError as error:
            self.failed.emit(str(error))
            return None
        if openable_path(path).exists() and not self._prompts.confirm(f"{path.name} already exists. Replace it?"):
            return None
        return path

    def _write_document(self, document: Document, path: Path, inputs: list[Path], with_rows: bool) -> bool:
        try:
            rows = self._jobs.loop.wait_for(partial(save_document, document, path, inputs, with_rows))
        except InputError as error:
            self.failed.emit(str(error))
            return False
        self._preferences.note_recent(path)
        self.said.emit(f"Saved {path.name}.")
        notes = []
        if rows:
            notes.append(f"{rows.stored_in(path)} To share it without them, use File ▸ Save a copy without rows.")
        shown = without_hidden_diagnoses(document)
        if without_hidden_pins(shown) != shown:
            notes.append("A pinned diagnosis that no scene shows was left out of the file.")
        self.told_of_rows.emit(" ".join(notes))
        return True

    def _may_replace_finished_results(self, path: Path) -> bool:
        scene = unfinished_in_place_of_finished(self._workspace.document, path)
        if scene is None:
            return True
        if scene.result and not scene.stale:
            total = scene.result.study.options.replicates
            shortfall = f"this one has only {scene.result.replicates} of its {total} replicates"
        else:
            shortfall = "this study has none yet"
        return self._prompts.confirm(f"{path.name} holds a finished result, and {shortfall}. Replace the finished one?")

    def _may_leave_out_hidden(self) -> bool:
        """Ask, once, about each diagnosis that only scenes without charts have, since the file will not hold it."""
        hidden = _unshown_diagnoses(self._workspace.document)
        numbers = [str(index + 1) for index, study in hidden.items() if study not in self._left_out]
        return not numbers or self._prompts.confirm(
            f"The diagnosis of your table is hidden in scene {' and scene '.join(numbers)}, so the file will hold neither "
            "its settings nor its result. To keep them, choose Charts under Words… first. Save without them?"
        )

    def _may_replace_rows(self, path: Path) -> bool:
        tables = (table for scene in self._workspace.document.scenes for table in tables_of(scene.study))
        if all(table.has_rows for table in tables) or not holds_rows(path):
            return True
        return self._prompts.confirm(
            f"{path.name} holds a table's rows, and this diagnosis has none until it is run again. Replace it?"
        )


def _unshown_diagnoses(document: Document) -> dict[int, Study]:
    """Map the index of each scene that hides a diagnosis, which no other scene shows, to its study."""
    shown = [scene.study for scene in document.scenes if scene.has_charts]
    scenes = enumerate(document.scenes)
    return {index: scene.study for index, scene in scenes if hides_a_diagnosis(scene) and scene.study not in shown}

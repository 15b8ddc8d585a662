"""Opening and saving, and not losing work on the way."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from bvdesk.charts.view import Focus
from bvdesk.controllers.autosave import RECOVER
from bvdesk.controllers.origin import Origin
from bvdesk.controllers.preferences import Preferences
from bvdesk.controllers.session import Session
from bvdesk.core.errors import InputError
from bvdesk.core.files import Stamp, file_stamp, stamp_of
from bvdesk.core.safe_write import check_writable
from bvdesk.core.windows_paths import reachable
from bvdesk.diagnosis.rereading import awaiting_consent, tables_of
from bvdesk.diagnosis.studies import table_study
from bvdesk.diagnosis.table import Table
from bvdesk.document import Document, edits
from bvdesk.document.privacy.disclosure import RowsInside, has_hidden_pins, rows_of, to_save
from bvdesk.document.scenes import Saving
from bvdesk.document.storage.archive import is_archive
from bvdesk.document.storage.saved import holds_rows, load_document, save_document, unfinished_in_place_of_finished
from bvdesk.engine.study.presets import read_study, without_preset_prose
from bvdesk.engine.study.study import Study
from bvdesk.export.study_file import save_study
from bvdesk.gui.dialogs.questions import BUTTON, agreed, file_to_open, file_to_write, save_or_discard
from bvdesk.gui.dialogs.table import TableDialog
from bvdesk.gui.widgets.editors import finish_typing
from bvdesk.recognition.pictures import SUFFIXES as PICTURES
from bvdesk.tables.formats import SUFFIXES

TABLES = f"Tables ({' '.join('*' + suffix for suffix in SUFFIXES)})"
DOCUMENTS = {".bvd": "bvdesk document"}
OPENABLE = f"Everything that bvdesk opens ({' '.join('*' + each for each in ('.bvd', '.toml', *SUFFIXES, *PICTURES))})"


class Documents(QObject):
    """Its dialogs open over its parent."""

    picture_opened = Signal(object)  # a path, for the Draw tab
    said = Signal(str)  # for the status bar
    told_of_rows = Signal(str)  # which table was read, or went into a file
    failed = Signal(str)

    def __init__(self, session: Session, preferences: Preferences, pictures: set[Path], parent: QWidget) -> None:
        """`pictures` is the Draw tab's set of those that it has opened."""
        super().__init__(parent)
        self._session, self._workspace, self._jobs = session, session.workspace, session.jobs
        self._preferences, self._pictures = preferences, pictures
        self._examined: Stamp | None = None  # of the table's file, when its dialog opened
        session.may_discard = self.may_discard_result
        session.may_leave = self.may_leave
        session.may_read = self.may_read

    @property
    def stem(self) -> str:
        return self._workspace.path.stem if self._workspace.path else "bvdesk"

    def inputs(self, saving: Saving | None = None) -> list[Path]:
        """The files behind all that the window holds."""
        return [*self._workspace.inputs(saving), *self._pictures]

    # Opening

    def ask_to_open(self) -> None:
        if path := file_to_open(self._owner, "Open", self._preferences.text("folder"), OPENABLE):
            self.open(path)

    def ask_for_table(self) -> None:
        if path := file_to_open(self._owner, "Diagnose a table", self._preferences.text("folder"), TABLES):
            self.open(path)

    def open(self, path: Path) -> None:
        """A .bvd file replaces the document. A study or a table goes into the scene in view, and can be undone."""
        suffix = path.suffix.lower()
        if suffix in PICTURES:
            self.picture_opened.emit(path)
        elif suffix == ".toml":
            self._jobs.call("open", partial(read_study, path), partial(self._take_study, path), self._not_opened)
        elif suffix == ".bvd" or is_archive(path):
            origin = Origin(path.absolute(), file_stamp(path))
            self._jobs.call(
                "open", partial(load_document, path), partial(self._take_document, origin), self._not_opened
            )
        else:
            self._examine(Table(file=path.absolute()))

    def examine_again(self) -> None:
        table = self._workspace.scene.series.dataset
        if isinstance(table, Table) and (not awaiting_consent([table]) or self.may_read(table)):
            self._examine(table.without_provenance())

    def may_read(self, table: Table) -> bool:
        """Whether the file that a received table names may be read."""
        otherwise = (
            "the rows that came with it are used" if table.has_rows else "it cannot be run, since it has no rows"
        )
        question = (
            f"This document names a table, and may be someone else's. Read the one on this computer?\n\n{table.file}\n\n"
            f"If you do, Save puts those rows into the document. If not, {otherwise}."
        )
        return agreed(self._owner, question)

    @cached_property
    def table_dialog(self) -> TableDialog:
        dialog = TableDialog(self._jobs, self._owner)
        dialog.chosen.connect(self._diagnose)
        return dialog

    def _examine(self, table: Table) -> None:
        self._examined = stamp_of(table.file)
        self.table_dialog.examine(table)
        self._jobs.expect_a_table()

    def _diagnose(self, table: Table) -> None:
        """The models stay if it is the same file, and the same kind of target."""
        assert table.file
        table.note_reading(self._examined)
        present, before = self._workspace.scene.study, self._workspace.scene.series.dataset
        same_file = isinstance(before, Table) and before.file == table.file
        if same_file and bool(before.domain.classes) == bool(table.domain.classes):
            self._workspace.edit(f"change how {table.file.name} is read", edits.use_dataset, table)
            self._session.run()
        else:
            study = table_study(table.changed("size", 0), (), None, {}).with_sweeps_proposed()
            if table.file in present.inputs():  # it is still the author's study
                prose = without_preset_prose(present.options).model_dump(include={"title", "description"})
                study = replace(study, options=study.options.model_copy(update=prose), sources=present.sources)
            self._session.load(study, table.file.name, modified=True)
        self._preferences.note_recent(table.file)

    def _take_study(self, path: Path, study: Study) -> None:
        if self._session.load(study, path.name):
            self._preferences.note_recent(path)
            if files := dict.fromkeys(map(str, study.data_files)):
                self.told_of_rows.emit(f"The data of {path.name} are those of {' and '.join(files)}.")

    def _take_document(self, origin: Origin, document: Document) -> None:
        assert origin.path
        if not self.may_leave():
            return
        if origin.changed_on_disk:  # the answer may have been to save over this very file
            self.open(origin.path)
            return
        scene = replace(document.scene, remembered=edits.remembering(self._workspace.scene))
        self._session.open(document.with_scene(scene), origin)
        self._preferences.note_recent(origin.path)
        if scene.result is None and not scene.series.dataset.is_blank:
            self._session.run()

    def _not_opened(self, reason: str) -> None:
        if self._session.result is None and not self._session.running:
            self._session.run()
        self.failed.emit(reason)

    # Asking before work is lost

    def may_leave(self) -> bool:
        """Whether another document may take this one's place."""
        finish_typing(self._owner)
        if not self._session.has_unsaved_work:
            return True
        name = self._workspace.path.name if self._workspace.path else f"“{self._workspace.document.title}”"
        if self._workspace.origin.changed_on_disk:
            return self._saved_or_given_up(
                f"{name} is gone or has changed since this window read it. Save this version?"
            )
        return self._saved_or_given_up(f"{name} has changes that are not saved. Save them first?")

    def may_discard_result(self) -> bool:
        """Whether another result may take the place of the one in view."""
        result = self._session.result
        if result is None or not self._session.is_last_copy_of_a_long_run:
            return True
        question = f"This result took {self._session.seconds:.0f} seconds, and is not saved. Save it first?"
        if not self._saved_or_given_up(question):
            return False
        self._session.log.account_for(result)
        return True

    def may_close_without(self, titles: list[str]) -> bool:
        """Whether the window may close on earlier work that could not be kept for recovery."""
        others = f" and {len(titles) - 1} more" if titles[1:] else ""
        question = (
            f"Earlier work that is not saved could not be kept: “{titles[0]}”{others}. Until the window closes, "
            f"it is under {RECOVER}. Close, and lose it?"
        )
        return agreed(self._owner, question)

    def _saved_or_given_up(self, question: str) -> bool:
        if rows := rows_of(to_save(self._workspace.document)):
            question += f" The file would hold the rows of {rows.names}."
        answer = save_or_discard(self._owner, question)
        return answer == BUTTON.Discard or (answer == BUTTON.Save and self.save())

    # Saving

    def save(self) -> bool:
        path, origin = self._workspace.path, self._workspace.origin
        if path is None:
            return self.save_as()
        if origin.changed_on_disk and reachable(path).exists():
            question = f"{path.name} was changed by another window or program since this one read it. Replace it?"
            if not agreed(self._owner, question):
                return False
        return self.save_to(path)

    def save_as(self) -> bool:
        path = self.ask_where("Save", self.stem, DOCUMENTS, "result")
        return path is not None and self.save_to(path)

    def save_to(self, path: Path) -> bool:
        """The document as the window shows it."""
        finish_typing(self._owner)
        if not (self._may_replace_finished_results(path) and self._may_replace_rows(path)):
            return False
        document = self._workspace.document
        if not self._save_document(document, path, self.inputs("result"), with_rows=True):
            return False
        for result in (result for scene in to_save(document).scenes for result in scene.results):
            self._session.log.account_for(result)
        self._workspace.saved(document, path.absolute())
        return True

    def save_without_rows(self) -> None:
        """A copy to share. It never replaces the window's own file, which may be the only one that has the rows."""
        finish_typing(self._owner)
        if path := self.ask_where("Save a copy without rows", f"{self.stem}-without-rows", DOCUMENTS):
            own_file = [self._workspace.path] if self._workspace.path else []
            self._save_document(self._workspace.document, path, [*self.inputs(), *own_file], with_rows=False)

    def _save_document(self, document: Document, path: Path, inputs: list[Path], with_rows: bool) -> bool:
        try:
            rows = self._jobs.wait_for(partial(save_document, document, path, inputs, with_rows))
        except InputError as error:
            self.failed.emit(str(error))
            return False
        self._preferences.note_recent(path)
        self.said.emit(f"Saved {path.name}.")
        notes = []
        if rows:
            notes.append(f"{rows.stored_in(path)} To share it without them, use File ▸ Save a copy without rows.")
        if has_hidden_pins(document):
            notes.append("A pinned diagnosis that no scene shows was left out of the file.")
        self.told_of_rows.emit(" ".join(notes))
        return True

    def save_study(self) -> None:
        finish_typing(self._owner)
        study, scene = self._session.checked(), self._workspace.scene
        if study and scene.result and not scene.stale and scene.view != scene.view.at_opening_of(study):
            study = replace(study, opening=Focus(scene.result, scene.view).study_opening_here().opening)
        if study and (path := self.ask_where("Save the study", self.stem, {".toml": "Study"}, "study")):
            try:
                self._jobs.wait_for(partial(save_study, study, path, self.inputs("study")))
            except InputError as error:
                self.failed.emit(str(error))
            else:
                self._preferences.note_recent(path)

    def write(self, path: Path, work: Callable[[], RowsInside]) -> None:
        """An export, in the background. Closing the window waits for it."""
        self.said.emit(f"Writing {path.name}…")

        def wrote(rows: RowsInside) -> None:
            self.said.emit(f"Wrote {path.name}.")
            if rows:
                self.told_of_rows.emit(rows.shown_in(path))

        def failed(reason: str) -> None:
            self.said.emit(f"{path.name} was not written.")
            self.failed.emit(reason)

        self._jobs.call(f"write {path}", work, wrote, failed)

    def ask_where(self, title: str, stem: str, formats: dict[str, str], saving: Saving | None = None) -> Path | None:
        """A file that may be written, and that the user agrees to replace if it exists."""
        path = file_to_write(self._owner, title, self._preferences.text("folder"), stem, formats)
        if path is None:
            return None
        self._preferences.setValue("folder", str(path.parent))
        try:
            check_writable(path, self.inputs(saving))
        except InputError as error:
            self.failed.emit(str(error))
            return None
        return (
            path
            if not reachable(path).exists() or agreed(self._owner, f"{path.name} already exists. Replace it?")
            else None
        )

    def _may_replace_finished_results(self, path: Path) -> bool:
        scene = unfinished_in_place_of_finished(self._workspace.document, path)
        if scene is None:
            return True
        result = None if scene.stale else scene.result
        if result:
            ours = f"this one has only {result.replicates} of its {result.study.options.replicates} replicates"
        else:
            ours = "this study has none yet"
        return agreed(self._owner, f"{path.name} holds a finished result, and {ours}. Replace the finished one?")

    def _may_replace_rows(self, path: Path) -> bool:
        tables = (table for scene in self._workspace.document.scenes for table in tables_of(scene.study))
        if all(table.has_rows for table in tables) or not holds_rows(path):
            return True
        question = f"{path.name} holds a table's rows, and this diagnosis has none until it is run again. Replace it?"
        return agreed(self._owner, question)

    @property
    def _owner(self) -> QWidget:
        owner = self.parent()
        assert isinstance(owner, QWidget)
        return owner

"""Starting a new document, and opening files: documents, studies, tables and pictures."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from bvdesk.controllers.preferences import Preferences
from bvdesk.controllers.protocols import Prompts
from bvdesk.controllers.provenance import Origin
from bvdesk.controllers.saver import Saver
from bvdesk.controllers.session import Session
from bvdesk.controllers.signals import Signal
from bvdesk.core.files import Stamp, file_stamp, stamp_of
from bvdesk.diagnosis.study_tables import awaiting_consent, read_afresh
from bvdesk.diagnosis.table import Table
from bvdesk.document import Document, Scene, edits
from bvdesk.document.metrics import with_suitable_metric
from bvdesk.document.other_splits import SplitChoice
from bvdesk.document.storage.archive import is_archive
from bvdesk.document.storage.saved import load_document
from bvdesk.engine.study.presets import preset, read_study, without_preset_prose
from bvdesk.engine.study.study import Study
from bvdesk.recognition.pictures import SUFFIXES as PICTURE_SUFFIXES
from bvdesk.tables.formats import SUFFIXES as TABLE_SUFFIXES

OPEN_TOPIC = "open"
NEW_STUDY = "polynomial-degree"  # the preset that a new document starts from: it is quick, and all of it can be touched


class Opener:
    """Reads a file in the background, and hands it to the session, or to the view that takes its kind."""

    def __init__(self, session: Session, saver: Saver, prompts: Prompts, preferences: Preferences) -> None:
        self.picture_opened = Signal[Path]()  # for the Draw tab
        self.table_opened = Signal[Table]()  # for its preview, which answers with `diagnose`
        self.told_of_rows = Signal[str]()  # which table was read
        self.failed = Signal[str]()

        self._session = session
        self._workspace = session.workspace
        self._jobs = session.jobs
        self._saver = saver
        self._prompts = prompts
        self._preferences = preferences
        self._table_stamp: Stamp | None = None  # of the table's file, when its preview opened

    def new_document(self) -> None:
        """Start again with one scene, no file and no remembered datasets. Unsaved work is asked about first."""
        if not self._saver.may_close_document():
            return
        self._jobs.cancel(OPEN_TOPIC)
        study = preset(NEW_STUDY)
        study = replace(study, options=without_preset_prose(study.options))
        self._replace_document(Document((Scene.of(study, style=self._preferences.default_view()),)), Origin())

    def ask_to_open(self) -> None:
        self._ask("Open", "Everything that bvdesk opens", [".bvd", ".toml", *TABLE_SUFFIXES, *PICTURE_SUFFIXES])

    def ask_for_table(self) -> None:
        self._ask("Diagnose a table", "Tables", list(TABLE_SUFFIXES))

    def open(self, path: Path) -> None:
        """Open any file. A .bvd file replaces the document; a study or a table goes into it, and can be undone."""
        suffix = path.suffix.lower()
        if suffix in PICTURE_SUFFIXES:
            self.picture_opened.emit(path)
        elif suffix == ".toml":
            self._jobs.call(OPEN_TOPIC, partial(read_study, path), partial(self._show_study, path), self._on_error)
        elif suffix == ".bvd" or is_archive(path):
            show = partial(self._show_document, Origin(path.absolute(), file_stamp(path)))
            self._jobs.call(OPEN_TOPIC, partial(load_document, path), show, self._on_error)
        else:
            self._preview_table(Table(file=path.absolute()))

    def reopen_table(self) -> None:
        """Open the preview of the table in view, to change how it is read."""
        table = self._workspace.scene.series.dataset
        if isinstance(table, Table) and self._may_read(table):
            self._preview_table(table.without_provenance())

    def split_table(self, choice: SplitChoice) -> None:
        """Read the table in view again, and diagnose it with other rows held out."""
        table = self._workspace.scene.series.dataset
        if not (isinstance(table, Table) and self._may_read(table)):
            return

        def use(fresh: Table) -> None:
            if self._workspace.scene.series.dataset == table:  # it may have been changed meanwhile
                self._workspace.edit(f"split {choice.title}", edits.use_dataset, fresh)
                self._session.run()

        read = partial(read_afresh, table.with_settings({"group": choice.group, "time": choice.time}))
        self._jobs.call(OPEN_TOPIC, read, use, self.failed.emit)

    def diagnose(self, table: Table) -> None:
        """Run a table that its preview has read. The models stay if it is the same file, and the same kind of target."""
        table.note_reading(self._table_stamp)
        scene = self._workspace.scene
        dataset = scene.series.dataset
        if isinstance(dataset, Table):
            table = with_suitable_metric(table, dataset)
        assert table.file
        is_same_file = isinstance(dataset, Table) and dataset.file == table.file
        if is_same_file and bool(dataset.domain.classes) == bool(table.domain.classes):
            self._workspace.edit(f"change how {table.file.name} is read", edits.use_dataset, table)
            self._session.run()
        else:
            from bvdesk.diagnosis.studies import table_study  # late, to keep the tables' readers out of the launch

            study = table_study(table.changed("size", 0), (), None, {}).with_sweeps_proposed()
            if table.file in scene.study.inputs():  # it is still the author's study
                prose = without_preset_prose(scene.study.options).model_dump(include={"title", "description"})
                study = replace(study, options=study.options.model_copy(update=prose), sources=scene.study.sources)
            self._session.load(study, table.file.name, modified=True)
        self._preferences.note_recent(table.file)

    def _may_read(self, table: Table) -> bool:
        return not awaiting_consent([table]) or self._saver.may_read(table)

    def _ask(self, title: str, kind: str, suffixes: list[str]) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in suffixes)
        if path := self._prompts.choose_file_to_open(title, self._preferences.folder, f"{kind} ({patterns})"):
            self.open(path)

    def _preview_table(self, table: Table) -> None:
        self._table_stamp = stamp_of(table.file)
        self.table_opened.emit(table)
        self._session.run_machine.start_workers()

    def _show_study(self, path: Path, study: Study) -> None:
        if self._session.load(study, path.name):
            self._preferences.note_recent(path)
            if files := dict.fromkeys(map(str, study.data_files)):
                self.told_of_rows.emit(f"The data of {path.name} are those of {' and '.join(files)}.")

    def _show_document(self, origin: Origin, document: Document) -> None:
        assert origin.path
        if not self._saver.may_close_document():
            return
        if origin.has_changed_on_disk:  # the answer may have been to save over this very file
            self.open(origin.path)
            return
        scene = replace(document.scene, remembered=edits.scenes_to_remember(self._workspace.scene))
        self._replace_document(document.with_scene(scene), origin)
        self._preferences.note_recent(origin.path)

    def _replace_document(self, document: Document, origin: Origin) -> None:
        scene = document.scene
        self._session.open(document, origin)
        if scene.result is None and not scene.series.dataset.is_blank:
            self._session.run()

    def _on_error(self, reason: str) -> None:
        self._session.run_if_empty()
        self.failed.emit(reason)

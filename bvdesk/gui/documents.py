"""Opening and saving, and not losing a long run."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import Qt
from PySide6.QtWidgets import QFileDialog, QMenu, QMessageBox

from bvdesk.api.diagnosing import table_study
from bvdesk.core.errors import InputError
from bvdesk.core.files import Stamp, stamp_of
from bvdesk.core.writing import check_writable
from bvdesk.data.tables.dataset import Table
from bvdesk.data.tables.formats import SUFFIXES
from bvdesk.gui.dialogs.table import TableDialog
from bvdesk.gui.widgets import add_action
from bvdesk.results.result import Result
from bvdesk.storage.saved import holds_finished_result, is_saved_result, load_result, save_result
from bvdesk.storage.studies import save_study
from bvdesk.study.presets import read_study, without_preset_prose
from bvdesk.study.rereading import note_reading
from bvdesk.study.study import Document, Study

if TYPE_CHECKING:
    from bvdesk.gui.main_window import MainWindow

LONG_RUN = 15  # seconds; a shorter one is quicker to repeat than to be asked about
RECENT = 10
PICTURES = (".png", ".jpg", ".jpeg")
ANY_FILE = ";;All files (*)"
TABLES = f"Tables ({' '.join('*' + suffix for suffix in SUFFIXES)})"
OPENABLE = f"Everything that bvdesk opens ({' '.join('*' + each for each in ('.bvd', '.toml', *SUFFIXES, *PICTURES))})"
BUTTON = QMessageBox.StandardButton


class Documents(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._session, self._preferences = window, window.session, window.preferences
        self.path: Path | None = None  # where Save writes
        self._settled: Result | None = None  # saved, or given up
        self._examined: Stamp | None = None  # of the table's file, when its dialog opened
        self.recent_menu = QMenu("Open &recent", window)
        self.recent_menu.aboutToShow.connect(self._list_recent)
        self._session.may_discard = self.may_discard
        self._session.loaded.connect(self._forget_path)

    @property
    def stem(self) -> str:
        return self.path.stem if self.path else "bvdesk"

    def inputs(self, saving: Document | None = None) -> list[Path]:
        """The files behind all that the window holds."""
        results = [self._session.result, *self._window.explore.view.pinned]
        studies = [self._session.draft.unchecked, *(result.study for result in results if result)]
        return [*(path for study in studies for path in study.inputs(saving)), *self._window.draw.opened]

    def ask_to_open(self) -> None:
        if path := QFileDialog.getOpenFileName(
            self._window, "Open", self._preferences.text("folder"), OPENABLE + ANY_FILE
        )[0]:
            self.open(Path(path))

    def ask_for_table(self) -> None:
        folder = self._preferences.text("folder")
        if path := QFileDialog.getOpenFileName(self._window, "Diagnose a table", folder, TABLES + ANY_FILE)[0]:
            self.open(Path(path))

    def examine_again(self) -> None:
        if isinstance(table := self._session.draft.series.dataset, Table):
            self._examine(table)

    @cached_property
    def table_dialog(self) -> TableDialog:
        dialog = TableDialog(self._session.jobs, self._window)
        dialog.chosen.connect(self._take_examined)
        return dialog

    def diagnose(self, table: Table) -> None:
        """The models stay if it is the same file, and the same kind of target."""
        draft, before = self._session.draft, self._session.draft.series.dataset
        if (
            isinstance(before, Table)
            and before.file == table.file
            and bool(before.frame.classes) == bool(table.frame.classes)
        ):
            draft.use_dataset(table)
            self._session.run()
        else:
            study = table_study(table.changed("size", 0), (), None, {}).with_sweeps_proposed()
            if table.file in draft.unchecked.inputs():  # it is still the author's study
                prose = without_preset_prose(draft.options).model_dump(include={"title", "description"})
                study = replace(study, options=study.options.model_copy(update=prose), sources=draft.sources)
            self._session.load(study)
            self._session.changed.emit()
        if table.file:
            self._remember(table.file)

    def open(self, path: Path) -> None:
        window, suffix = self._window, path.suffix.lower()
        if suffix in PICTURES:
            window.tabs.setCurrentWidget(window.draw)
            window.draw.open(path)
        elif suffix not in (".toml", ".bvd") and not is_saved_result(path):
            self._examine(Table(file=path.absolute()))
        else:
            read = read_study if suffix == ".toml" else load_result
            self._session.jobs.call("open", partial(read, path), partial(self._opened, path), self._not_opened)

    def save(self) -> bool:
        return self.save_to(self.path) if self.path else self.save_as()

    def save_as(self) -> bool:
        if self._session.result is None:
            self._window.messages.note("There is no result to save yet.")
            return False
        path = self.ask_where("Save the result", self.stem, {".bvd": "bvdesk result"}, "result")
        return path is not None and self.save_to(path)

    def save_to(self, path: Path) -> bool:
        """The file will open on the series and the value that are in view."""
        if not self._may_save_over(path):
            return False
        result, focus = self._session.result, self._window.explore.focus
        if result is None or focus is None:
            return False
        as_seen = replace(result, study=focus.study_opening_here())
        if not self._waited_for(path, partial(save_result, as_seen, path, self.inputs("result"))):
            return False
        self.path, self._settled = path, result
        self._session.changed.emit()
        self._window.status.state.setText(f"Saved {path.name}.")
        return True

    def save_study(self) -> None:
        study = self._session.checked()
        if study and (path := self.ask_where("Save the study", self.stem, {".toml": "Study"}, "study")):
            self._waited_for(path, partial(save_study, study, path, self.inputs("study")))

    def write(self, path: Path, work: Callable[[], None]) -> None:
        """In the background. Closing the window waits for it."""
        status = self._window.status.state
        status.setText(f"Writing {path.name}…")

        def failed(reason: str) -> None:
            status.setText(f"{path.name} was not written.")
            self._window.messages.error(reason)

        self._session.jobs.call(f"write {path}", work, lambda _: status.setText(f"Wrote {path.name}."), failed)

    def ask_where(self, title: str, stem: str, formats: dict[str, str], saving: Document | None = None) -> Path | None:
        """A name that ends in none of the suffixes gains the chosen one. Only then is it known what would be replaced."""
        dialog = QFileDialog(self._window, title, self._preferences.text("folder"))
        suffixes = {f"{name} (*{suffix})": suffix for suffix, name in formats.items()}
        usual = next(iter(formats))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        dialog.setNameFilters(list(suffixes))
        dialog.selectFile(stem + usual)
        accepted = dialog.exec()
        dialog.deleteLater()
        if not accepted:
            return None
        path = Path(dialog.selectedFiles()[0])
        if path.suffix.lower() not in formats:
            path = path.with_name(path.name + suffixes.get(dialog.selectedNameFilter(), usual))
        self._preferences.setValue("folder", str(path.parent))
        try:
            check_writable(path, self.inputs(saving))
        except InputError as error:
            self._window.messages.error(str(error))
            return None
        return path if not path.exists() or self._agreed(f"{path.name} already exists. Replace it?") else None

    def may_discard(self) -> bool:
        session = self._session
        if session.result is None or session.result is self._settled or session.seconds < LONG_RUN:
            return True
        question = f"This result took {session.seconds:.0f} seconds, and is not saved. Save it first?"
        answer = QMessageBox.question(
            self._window, "bvdesk", question, BUTTON.Save | BUTTON.Discard | BUTTON.Cancel, BUTTON.Save
        )
        if answer == BUTTON.Discard:
            self._settled = session.result
        return answer == BUTTON.Discard or (answer == BUTTON.Save and self.save_as())

    def _may_save_over(self, path: Path) -> bool:
        result = self._session.result
        if result is None or result.complete or not holds_finished_result(path):
            return True
        return self._agreed(
            f"{path.name} holds a finished result, and this one has only {result.replicates} of its "
            f"{result.study.options.replicates} replicates. Replace the finished one?"
        )

    def _agreed(self, question: str) -> bool:
        text = (
            Qt.convertFromPlainText(question, Qt.WhiteSpaceMode.WhiteSpaceNormal)
            if Qt.mightBeRichText(question)
            else question
        )
        return QMessageBox.question(self._window, "bvdesk", text, BUTTON.Yes | BUTTON.No, BUTTON.No) == BUTTON.Yes

    def _examine(self, table: Table) -> None:
        self._examined = stamp_of(table.file)
        self.table_dialog.examine(table)

    def _take_examined(self, table: Table) -> None:
        note_reading(table, self._examined)
        self.diagnose(table)

    def _waited_for(self, path: Path, work: Callable[[], None]) -> bool:
        try:
            self._session.jobs.wait_for(work)
        except InputError as error:
            self._window.messages.error(str(error))
            return False
        self._remember(path)
        return True

    def _opened(self, path: Path, content: Study | Result) -> None:
        if self._session.load(content):
            self.path = path if isinstance(content, Result) else None
            self._remember(path)
            self._session.changed.emit()

    def _not_opened(self, reason: str) -> None:
        if self._session.result is None and not self._session.running:
            self._session.run()
        self._window.messages.error(reason)

    def _forget_path(self) -> None:
        self.path = None

    def _recent(self) -> list[str]:
        return list(filter(None, self._preferences.text("recent").split("\n")))

    def _remember(self, path: Path) -> None:
        self._preferences.setValue(
            "recent", "\n".join(list(dict.fromkeys([str(path.absolute()), *self._recent()]))[:RECENT])
        )
        self._preferences.setValue("folder", str(path.absolute().parent))

    def _list_recent(self) -> None:
        self.recent_menu.clear()
        for path in self._recent():
            add_action(self.recent_menu, path.replace("&", "&&"), partial(self.open, Path(path)))
        if self.recent_menu.isEmpty():
            self.recent_menu.addAction("None yet").setEnabled(False)

"""Opening and saving, and not losing a long run."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QMenu, QMessageBox

from bvdesk.api.diagnosing import table_study
from bvdesk.datasets.table import Table
from bvdesk.errors import InputError
from bvdesk.experiment.presets import read_study
from bvdesk.experiment.result import Result
from bvdesk.experiment.study import Study
from bvdesk.gui.table_dialog import TableDialog
from bvdesk.gui.widgets import add_action
from bvdesk.storage.saved import load_result, save_result
from bvdesk.storage.studies import save_study
from bvdesk.tables.formats import SUFFIXES

if TYPE_CHECKING:
    from bvdesk.gui.main_window import MainWindow

LONG_RUN = 15  # seconds; a shorter one is quicker to repeat than to be asked about
RECENT = 10
PICTURES = (".png", ".jpg", ".jpeg")
OPENABLE = (
    "Everything that bvdesk opens (*.bvd *.toml *.csv *.tsv *.txt *.xlsx *.xls *.ods *.png *.jpg *.jpeg);;All files (*)"
)
BUTTON = QMessageBox.StandardButton


class Documents(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._session, self._preferences = window, window.session, window.preferences
        self.path: Path | None = None  # where Save writes
        self._settled: Result | None = None  # saved, or given up
        self.recent_menu = QMenu("Open &recent", window)
        self.recent_menu.aboutToShow.connect(self._list_recent)
        self._session.may_discard = self.may_discard
        self._session.loaded.connect(self._forget_path)

    @property
    def stem(self) -> str:
        return self.path.stem if self.path else "bvdesk"

    def ask_to_open(self) -> None:
        if path := QFileDialog.getOpenFileName(self._window, "Open", self._preferences.text("folder"), OPENABLE)[0]:
            self.open(Path(path))

    def ask_for_table(self) -> None:
        tables = f"Tables ({' '.join('*' + suffix for suffix in SUFFIXES)})"
        if path := QFileDialog.getOpenFileName(
            self._window, "Diagnose a table", self._preferences.text("folder"), tables
        )[0]:
            self.open(Path(path))

    def examine_again(self) -> None:
        if isinstance(table := self._session.draft.series.dataset, Table):
            self.table_dialog.examine(table)

    @cached_property
    def table_dialog(self) -> TableDialog:
        dialog = TableDialog(self._session.jobs, self._window)
        dialog.chosen.connect(self.diagnose)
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
            self._session.load(table_study(table.changed("size", 0), (), None, {}))
            self._session.changed.emit()
        if table.file:
            self._remember(table.file)

    def open(self, path: Path) -> None:
        window, suffix = self._window, path.suffix.lower()
        if suffix in PICTURES:
            window.tabs.setCurrentWidget(window.draw)
            window.draw.open(path)
        elif suffix in SUFFIXES:
            self.table_dialog.examine(Table(file=path.absolute()))
        else:
            read = read_study if suffix == ".toml" else load_result
            self._session.jobs.call("open", partial(read, path), partial(self._opened, path), self._not_opened)

    def save(self) -> bool:
        return self.save_to(self.path) if self.path else self.save_as()

    def save_as(self) -> bool:
        if self._session.result is None:
            self._window.messages.note("There is no result to save yet.")
            return False
        path = self.ask_where("Save the result", self.stem, {".bvd": "bvdesk result"})
        return path is not None and self.save_to(path)

    def save_to(self, path: Path) -> bool:
        """The file will open on the series and the value that are in view."""
        result, focus = self._session.result, self._window.explore.focus
        if result is None or focus is None:
            return False
        if not self._waited_for(path, partial(save_result, replace(result, study=focus.study_opening_here()), path)):
            return False
        self.path, self._settled = path, result
        self._session.changed.emit()
        self._window.status.state.setText(f"Saved {path.name}.")
        return True

    def save_study(self) -> None:
        study = self._session.checked()
        if study and (path := self.ask_where("Save the study", self.stem, {".toml": "Study"})):
            self._waited_for(path, partial(save_study, study, path))

    def write(self, path: Path, work: Callable[[], None]) -> None:
        """In the background. Closing the window waits for it."""
        status = self._window.status.state
        status.setText(f"Writing {path.name}…")

        def failed(reason: str) -> None:
            status.setText(f"{path.name} was not written.")
            self._window.messages.error(reason)

        self._session.jobs.call(f"write {path}", work, lambda _: status.setText(f"Wrote {path.name}."), failed)

    def ask_where(self, title: str, stem: str, formats: dict[str, str]) -> Path | None:
        """The chosen format's suffix is added before the dialog asks about replacing a file."""
        dialog = QFileDialog(self._window, title, self._preferences.text("folder"))
        suffixes = {f"{name} (*{suffix})": suffix[1:] for suffix, name in formats.items()}
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setNameFilters(list(suffixes))
        dialog.setDefaultSuffix(next(iter(suffixes.values())))
        dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes.get(chosen, "")))
        dialog.selectFile(stem + next(iter(formats)))
        path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
        dialog.deleteLater()
        if path:
            self._preferences.setValue("folder", str(path.parent))
        return path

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

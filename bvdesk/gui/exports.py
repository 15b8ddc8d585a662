"""Exporting from the window."""

import json
import re
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QCoreApplication, QEventLoop, QObject, QPoint
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QMenu

from bvdesk.api.exporting import FIGURES, MAPS, TABLES, Size, encoded, origin_of, write_data, write_page
from bvdesk.charts.pages import Page, pages
from bvdesk.gui.dialogs.export import ExportDialog, font_note
from bvdesk.gui.widgets import add_action
from bvdesk.version import __version__

if TYPE_CHECKING:
    from bvdesk.gui.main_window import MainWindow


class Exports(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._origin = window, ""
        self._dialog: ExportDialog | None = None
        self.menu = QMenu("&Export", window)
        add_action(self.menu, "&Figure…", self.ask_for_figure, "Ctrl+Shift+E")
        add_action(self.menu, "&Table…", partial(self.ask_for_data, TABLES, "table"))
        add_action(self.menu, "&Maps as arrays…", partial(self.ask_for_data, MAPS, "maps"))
        self.menu.addSeparator()
        add_action(self.menu, "&Copy the figure", self.copy_figure, "Ctrl+Shift+C")
        add_action(self.menu, "Copy the t&able", window.table.copy, "Ctrl+Shift+T")

    @property
    def dialog(self) -> ExportDialog:
        if self._dialog is None:
            self._dialog = ExportDialog(self._window.session.jobs, self._window)
            self._dialog.save_asked.connect(self._save_figure)
            self._dialog.copy_asked.connect(self._copy)
        return self._dialog

    def pages(self) -> dict[str, Page]:
        """What the current tab shows. Says so if there is nothing."""
        window, focus = self._window, self._window.explore.focus
        if window.tabs.currentWidget() is window.draw:
            self._await_reading()
            self._origin = json.dumps({"bvdesk": __version__, **window.draw.origin()})
            found = window.draw.pages()
        else:
            self._origin = origin_of(focus.result) if focus else ""
            window.explore.change()  # in case its charts are still arriving in stages
            found = pages(focus, window.explore.maps.visible_sheet()) if focus else {}
        if not found:
            window.messages.note("There is nothing to export yet.")
        return found

    def ask_for_figure(self, name: str = "") -> None:
        if found := self.pages():
            self.dialog.offer(found, name if name in found else next(iter(found)))

    def copy_figure(self, name: str = "") -> None:
        if found := self.pages():
            self._copy(found.get(name) or next(iter(found.values())), Size())

    def offer_at(self, name: str, position: QPoint) -> None:
        """The menu of a right click on a chart."""
        menu = QMenu(self._window)
        add_action(menu, "&Copy", partial(self.copy_figure, name))
        add_action(menu, "&Export…", partial(self.ask_for_figure, name))
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(position)

    def ask_for_data(self, formats: dict[str, str], name: str) -> None:
        documents, result = self._window.documents, self._window.session.result
        if result is None:
            self._window.messages.note("There is nothing to export yet.")
        elif path := documents.ask_where("Export", f"{documents.stem}-{name}", formats):
            documents.write(path, partial(write_data, result, path, documents.inputs()))

    def save_figure(self, page: Page, size: Size, path: Path) -> None:
        documents = self._window.documents
        documents.write(path, partial(write_page, page, path, size, self._origin, documents.inputs()))
        self._check_fonts(page)

    def _await_reading(self) -> None:
        """The pad or a slider may have changed a moment ago. Input waits meanwhile."""
        flags = QEventLoop.ProcessEventsFlag
        while any(map(self._window.session.jobs.busy_with, ("picture", "reading"))):
            QCoreApplication.processEvents(flags.ExcludeUserInputEvents | flags.WaitForMoreEvents)

    def _check_fonts(self, page: Page) -> None:
        messages = self._window.messages

        def tell(note: str) -> None:
            if note:
                messages.note(note)

        self._window.session.jobs.call("fonts", partial(font_note, page), tell, messages.error)

    def _save_figure(self, page: Page, size: Size, suffix: str) -> None:
        documents, name = (
            self._window.documents,
            "-".join(re.findall("[a-z0-9]+", page.title.lower().replace("²", "2"))[:4]),
        )
        if path := documents.ask_where("Export", f"{documents.stem}-{name}", {suffix: FIGURES[suffix]} | FIGURES):
            self.save_figure(page, size, path)

    def _copy(self, page: Page, size: Size) -> None:
        work = partial(encoded, page, ".png", size, self._origin)
        self._window.session.jobs.call(
            "copy", lambda: QImage.fromData(work()), self._copied, self._window.messages.error
        )
        self._check_fonts(page)

    def _copied(self, image: QImage) -> None:
        QGuiApplication.clipboard().setImage(image)
        self._window.status.state.setText("The figure is on the clipboard.")

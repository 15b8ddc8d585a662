"""Exporting from the window."""

import json
import re
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEventLoop, QObject, QPoint, Signal
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QMenu, QWidget

from bvdesk.api.exporting import FIGURES, MAPS, REPORTS, TABLES, write_data, write_page, write_report
from bvdesk.api.figures import Size, encoded, origin_of, pages_in_view
from bvdesk.charts.pages import Page
from bvdesk.gui.dialogs.export import ExportDialog, font_note
from bvdesk.gui.documents import Documents
from bvdesk.gui.drawing.panel import DrawPanel
from bvdesk.gui.models.session import Session
from bvdesk.gui.panels.table import TablePanel
from bvdesk.gui.widgets import add_action
from bvdesk.version import __version__

NOTHING = "There is nothing to export yet."


class Exports(QObject):
    said = Signal(str)  # for the status bar
    noted = Signal(str)
    failed = Signal(str)

    def __init__(
        self, session: Session, documents: Documents, table: TablePanel, draw: DrawPanel, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self._workspace, self._jobs, self._documents, self._draw = session.workspace, session.jobs, documents, draw
        self._origin = ""
        self.menu = QMenu("&Export", parent)
        add_action(self.menu, "&Figure…", self.ask_for_figure, "Ctrl+Shift+E")
        add_action(self.menu, "&Table…", partial(self.ask_for_data, TABLES, "table"))
        add_action(self.menu, "&Maps as arrays…", partial(self.ask_for_data, MAPS, "maps"))
        add_action(self.menu, "&Report…", self.ask_for_report)
        self.menu.addSeparator()
        self.copy_actions = [
            add_action(self.menu, "&Copy the figure", self.copy_figure, "Ctrl+Shift+C"),
            add_action(self.menu, "Copy the t&able", table.copy, "Ctrl+Shift+T"),
        ]

    @cached_property
    def dialog(self) -> ExportDialog:
        dialog = ExportDialog(self._jobs, self._draw.window())
        dialog.save_asked.connect(self._save_figure)
        dialog.copy_asked.connect(self._copy)
        return dialog

    def pages(self) -> dict[str, Page]:
        """What the current tab shows. Says so if there is nothing."""
        scene, found = self._workspace.scene, {}
        if not self._draw.isHidden():
            self._await_reading()
            self._origin = json.dumps({"bvdesk": __version__, **self._draw.origin()})
            found = self._draw.pages()
        elif scene.result:
            self._origin = origin_of(scene.result)
            found = pages_in_view(scene.result, scene.view)
        if not found:
            self.noted.emit(NOTHING)
        return found

    def ask_for_figure(self, name: str = "") -> None:
        if found := self.pages():
            self.dialog.offer(found, name if name in found else next(iter(found)))

    def copy_figure(self, name: str = "") -> None:
        if found := self.pages():
            self._copy(found.get(name) or next(iter(found.values())), Size())

    def offer_at(self, name: str, position: QPoint) -> None:
        """The menu of a right click on a chart."""
        menu = QMenu(self._draw.window())
        add_action(menu, "&Copy", partial(self.copy_figure, name))
        add_action(menu, "&Export…", partial(self.ask_for_figure, name))
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(position)

    def ask_for_data(self, formats: dict[str, str], name: str) -> None:
        documents, result = self._documents, self._workspace.scene.result
        if result is None:
            self.noted.emit(NOTHING)
        elif path := documents.ask_where("Export", f"{documents.stem}-{name}", formats):
            documents.write(path, partial(write_data, result, path, documents.inputs()))

    def ask_for_report(self) -> None:
        documents, scene = self._documents, self._workspace.scene
        if scene.result is None:
            self.noted.emit(NOTHING)
        elif path := documents.ask_where("Export", f"{documents.stem}-report", REPORTS):
            documents.write(path, partial(write_report, scene.result, path, scene.view, documents.inputs()))

    def save_figure(self, page: Page, size: Size, path: Path) -> None:
        documents = self._documents
        documents.write(path, partial(write_page, page, path, size, self._origin, documents.inputs()))
        self._check_fonts(page)

    def _await_reading(self) -> None:
        """The pad or a slider may have changed a moment ago. Input waits meanwhile."""
        flags = QEventLoop.ProcessEventsFlag
        while any(map(self._jobs.busy_with, ("recogniser", "picture", "reading"))):
            QCoreApplication.processEvents(flags.ExcludeUserInputEvents | flags.WaitForMoreEvents)

    def _check_fonts(self, page: Page) -> None:
        def tell(note: str) -> None:
            if note:
                self.noted.emit(note)

        self._jobs.call("fonts", partial(font_note, page), tell, self.failed.emit)

    def _save_figure(self, page: Page, size: Size, suffix: str) -> None:
        words = re.findall("[a-z0-9]+", page.title.lower().replace("²", "2"))
        documents, name = self._documents, "-".join(words[:4])
        if path := documents.ask_where("Export", f"{documents.stem}-{name}", {suffix: FIGURES[suffix]} | FIGURES):
            self.save_figure(page, size, path)

    def _copy(self, page: Page, size: Size) -> None:
        work = partial(encoded, page, ".png", size, self._origin)
        self._jobs.call("copy", lambda: QImage.fromData(work()), self._copied, self.failed.emit)
        self._check_fonts(page)

    def _copied(self, image: QImage) -> None:
        QGuiApplication.clipboard().setImage(image)
        self.said.emit("The figure is on the clipboard.")

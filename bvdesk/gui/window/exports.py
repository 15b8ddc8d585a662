"""Exporting from the window."""

import re
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEventLoop, QObject, QPoint, Signal
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QMenu, QWidget

from bvdesk.charts.animation import ANIMATIONS, animations
from bvdesk.charts.pages import Page
from bvdesk.charts.recognition.pages import PAD_ANIMATIONS, pad_pages
from bvdesk.charts.view import Focus
from bvdesk.controllers.session import Session
from bvdesk.document import Document
from bvdesk.document.privacy.disclosure import RowsInside
from bvdesk.document.script import Script
from bvdesk.export.figures import Size, encoded, pages_in_view
from bvdesk.export.formats import ANIMATED, FIGURES, MAPS, REPORTS, TABLES, write_data, write_report
from bvdesk.export.orders import ALL_SCENES, SCENE, Order
from bvdesk.export.scenes import Report, origin_of_scene, rows_drawn, unreported
from bvdesk.gui.dialogs.export import ExportDialog, font_note
from bvdesk.gui.dialogs.progress import Progress
from bvdesk.gui.draw.tab import DrawPanel
from bvdesk.gui.explore.table import TablePanel
from bvdesk.gui.widgets.basic import add_action
from bvdesk.gui.window.documents import Documents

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
        add_action(self.menu, "&Animation…", partial(self.ask_for_figure, SCENE, ".gif"))
        add_action(self.menu, "All &scenes as PDF…", partial(self.ask_for_figure, ALL_SCENES, ".pdf"))
        add_action(self.menu, "&Handout…", partial(self.ask_for_figure, ALL_SCENES, ".html"))
        add_action(self.menu, "&Table…", partial(self.ask_for_data, TABLES, "table"))
        add_action(self.menu, "&Maps as arrays…", partial(self.ask_for_data, MAPS, "maps"))
        add_action(self.menu, "&Report…", self.ask_for_report)
        self._with_rows = [
            add_action(self.menu, "Report, with the &worst rows…", partial(self.ask_for_report, with_rows=True)),
            add_action(self.menu, "Arrays of &every row…", partial(self.ask_for_data, MAPS, "rows", with_rows=True)),
        ]
        self.menu.aboutToShow.connect(self._offer_rows)
        self.menu.addSeparator()
        self.copy_actions = [
            add_action(self.menu, "&Copy the figure", self.copy_figure, "Ctrl+Shift+C"),
            add_action(self.menu, "Copy the t&able", table.copy, "Ctrl+Shift+T"),
        ]

    @cached_property
    def dialog(self) -> ExportDialog:
        dialog = ExportDialog(self._jobs, self._draw.window())
        dialog.save_asked.connect(self._save)
        dialog.copy_asked.connect(lambda order: self._copy(order.page, order.size))
        return dialog

    def pages(self) -> dict[str, Page]:
        """What the current tab shows. Says so if there is nothing."""
        scene, found = self._document_in_view().scene, {}
        self._origin = origin_of_scene(scene)
        if scene.pad:
            self._await_reading()
            reading = self._draw.model.reading
            found = pad_pages(replace(reading, pad=scene.pad)) if reading else {}
        elif scene.result:
            found = pages_in_view(scene.result, scene.view)
        if not found:
            self.noted.emit(NOTHING)
        return found

    def ask_for_figure(self, name: str = "", suffix: str = "") -> None:
        if name == ALL_SCENES and len(self._workspace.document.scenes) > 1:
            self.dialog.offer_all(self._workspace.document, suffix)
        elif found := self.pages():
            document = self._document_in_view()
            scene = document.scene
            of_result = animations(Focus(scene.result, scene.view)) if scene.result else []
            possible = PAD_ANIMATIONS if scene.pad else {each: ANIMATIONS[each] for each in of_result}
            first = SCENE if name in (SCENE, ALL_SCENES) else self._offered_first(found, name)
            self.dialog.offer(document, found, possible, first, suffix)

    def _document_in_view(self) -> Document:
        """The pad stands in for a scene while the Draw tab is in view, and a scene's result while that is."""
        document, pad = self._workspace.document, None if self._draw.isHidden() else self._draw.model.pad
        if pad is document.scene.pad:
            return document
        return Document((replace(document.scene, script=Script(), pad=pad),))

    def copy_figure(self, name: str = "") -> None:
        if found := self.pages():
            self._copy(found[self._offered_first(found, name)], Size())

    def offer_at(self, name: str, position: QPoint) -> None:
        """The menu of a right click on a chart."""
        menu = QMenu(self._draw.window())
        add_action(menu, "&Copy", partial(self.copy_figure, name))
        add_action(menu, "&Export…", partial(self.ask_for_figure, name))
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(position)

    def ask_for_data(self, formats: dict[str, str], name: str, with_rows: bool = False) -> None:
        documents, result = self._documents, self._workspace.scene.result
        if result is None:
            self.noted.emit(NOTHING)
        elif path := documents.ask_where("Export", f"{documents.stem}-{name}", formats):
            documents.write(path, partial(write_data, result, path, documents.inputs(), with_rows))

    def ask_for_report(self, with_rows: bool = False) -> None:
        documents, scene = self._documents, self._workspace.scene
        if scene.result is None:
            self.noted.emit(NOTHING)
        elif path := documents.ask_where("Export", f"{documents.stem}-report", REPORTS):
            documents.write(path, partial(write_report, scene.result, path, scene.view, documents.inputs(), with_rows))

    def _offer_rows(self) -> None:
        result = self._workspace.scene.result
        for action in self._with_rows:
            action.setVisible(bool(result and RowsInside.of([result.study])))

    def _offered_first(self, pages: dict[str, Page], name: str) -> str:
        """The chart that was asked for, or else the layout in view."""
        names = ("choices", "coefficients", "members") if name == "side" else (name,)
        return next(each for each in (*names, self._workspace.scene.view.layout, *pages) if each in pages)

    def _await_reading(self) -> None:
        """The pad or a slider may have changed a moment ago. Input waits meanwhile."""
        flags = QEventLoop.ProcessEventsFlag
        while self._draw.model.is_busy:
            QCoreApplication.processEvents(flags.ExcludeUserInputEvents | flags.WaitForMoreEvents)

    def _check_fonts(self, page: Page) -> None:
        def tell(note: str) -> None:
            if note:
                self.noted.emit(note)

        self._jobs.call("fonts", partial(font_note, page), tell, self.failed.emit)

    def _save(self, order: Order) -> None:
        title = order.named_page.title if order.named_page else order.name.removeprefix("this ")
        documents, words = self._documents, re.findall("[a-z0-9]+", title.lower().replace("²", "2"))
        formats = {order.suffix: (FIGURES | ANIMATED | REPORTS)[order.suffix]}
        formats |= FIGURES if order.suffix in FIGURES and not order.is_long else {}
        if path := documents.ask_where("Export", "-".join([documents.stem, *words[:4]]), formats):
            self.write(order, path)

    def write(self, order: Order, path: Path) -> None:
        """A long one shows its progress, and can be stopped. Nothing is written until it is whole."""
        report: Report = unreported
        if order.is_long:
            self.progress = Progress(self._jobs, f"write {path}", f"Exporting {path.name}", self._draw.window())
            self.progress.stopped.connect(lambda: self.said.emit(f"{path.name} was not written."))
            self.progress.show()
            report = self.progress.report
        self._documents.write(path, partial(order.write, path, self._documents.inputs(), report))
        if order.named_page:
            self._check_fonts(order.named_page)

    def _copy(self, page: Page, size: Size) -> None:
        work = partial(encoded, page, ".png", size, self._origin)
        rows = rows_drawn(self._workspace.scene, [page])
        self._jobs.call("copy", lambda: QImage.fromData(work()), partial(self._copied, rows), self.failed.emit)
        self._check_fonts(page)

    def _copied(self, rows: RowsInside, image: QImage) -> None:
        QGuiApplication.clipboard().setImage(image)
        self.said.emit("The figure is on the clipboard.")
        if rows:
            self._documents.told_of_rows.emit(f"The figure on the clipboard shows single rows of {rows.names}.")

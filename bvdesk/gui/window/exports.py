"""Exporting from the window."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEventLoop, QObject, Signal
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QMenu, QWidget

from bvdesk.charts.animation import ANIMATIONS, offered_animations
from bvdesk.charts.builders.changes.pairs import NO_PAIR, has_pair, pair_in_view
from bvdesk.charts.focus import Focus
from bvdesk.charts.heading import Heading
from bvdesk.charts.pages import Page
from bvdesk.charts.recognition.pages import PAD_ANIMATIONS, pad_pages
from bvdesk.controllers.saver import Saver, export_topic
from bvdesk.controllers.session import Session
from bvdesk.document import Document, Scene, SceneKind
from bvdesk.document.privacy.disclosure import RowsInside
from bvdesk.document.script import Script
from bvdesk.export.comparison import ModelComparison
from bvdesk.export.figures import lay_out, pages_in_view
from bvdesk.export.formats import (
    ANIMATION_FORMATS,
    ARRAY_FORMATS,
    FIGURE_FORMATS,
    SCRIPT_FORMATS,
    TABLE_FORMATS,
    WEB_FORMATS,
    write_data,
    write_report,
    write_script,
)
from bvdesk.export.request import ALL_SCENES, THIS_SCENE, ExportRequest
from bvdesk.export.scenes import ProgressCallback, ignore_progress, rows_drawn, scene_origin, scene_page
from bvdesk.export.size import Size
from bvdesk.gui.dialogs.export import SCRIPT, ExportDialog, font_note, models_with_scripts
from bvdesk.gui.dialogs.progress import ExportProgressDialog
from bvdesk.gui.draw.tab import DrawPanel
from bvdesk.gui.explore.table_tab import TableTab
from bvdesk.gui.widgets.factories import add_action

NOTHING_TO_EXPORT = "There is nothing to export yet."
MAX_NAME_WORDS = 4  # of a figure's title, in the name that is offered for its file
SCENE_TITLES = {THIS_SCENE: "scene", ALL_SCENES: "all scenes"}  # for the same name


class Exports(QObject):
    """The Export menu, and the commands behind it. They export what the tab in view shows."""

    noted = Signal(str)
    failed = Signal(str)

    def __init__(self, session: Session, saver: Saver, table: TableTab, draw: DrawPanel, parent: QWidget) -> None:
        super().__init__(parent)
        self._session = session
        self._workspace = session.workspace
        self._jobs = session.jobs
        self._saver = saver
        self._draw = draw
        self.menu = QMenu("&Export", parent)
        add_action(self.menu, "&Figure…", self.ask_for_figure, "Ctrl+Shift+E")
        add_action(self.menu, "&Animation…", partial(self.ask_for_figure, THIS_SCENE, ".gif"))
        add_action(self.menu, "All &scenes as PDF…", partial(self.ask_for_figure, ALL_SCENES, ".pdf"))
        add_action(self.menu, "&Handout…", partial(self.ask_for_figure, ALL_SCENES, ".html"))
        self.interactive_action = add_action(
            self.menu, "&Interactive page…", partial(self.ask_for_figure, ALL_SCENES, ".html", is_interactive=True)
        )
        add_action(self.menu, "&Table…", partial(self.ask_for_data, TABLE_FORMATS, "table"))
        add_action(self.menu, "Comparis&on of two models…", self.ask_for_comparison)
        add_action(self.menu, "&Maps as arrays…", partial(self.ask_for_data, ARRAY_FORMATS, "maps"))
        add_action(self.menu, "&Report…", self.ask_for_report)
        self._script_action = add_action(self.menu, "A model as a scri&pt…", self.ask_for_script)
        self._actions_with_rows = [
            add_action(self.menu, "Report, with the &worst rows…", partial(self.ask_for_report, with_rows=True)),
            add_action(
                self.menu, "Arrays of &every row…", partial(self.ask_for_data, ARRAY_FORMATS, "rows", with_rows=True)
            ),
        ]
        self.menu.aboutToShow.connect(self._update_actions_for_tables)
        self.menu.addSeparator()
        self.copy_actions = [
            add_action(self.menu, "&Copy the figure", self.copy_figure, "Ctrl+Shift+C"),
            add_action(self.menu, "Copy the t&able", table.copy, "Ctrl+Shift+T"),
        ]

    @cached_property
    def dialog(self) -> ExportDialog:
        dialog = ExportDialog(self._jobs, self._draw.window())
        dialog.save_requested.connect(self._ask_where_to_write)
        dialog.copy_requested.connect(self._copy_request)
        dialog.script_save_requested.connect(self._save_script)
        return dialog

    def pages(self) -> dict[str, Page]:
        """Return the pages of the tab in view by name, and tell the user if there are none."""
        scene = self._document_in_view().scene
        pages = {}
        if scene.pad:
            self._wait_for_reading()
            if reading := self._draw.model.reading:
                pages = pad_pages(replace(reading, pad=scene.pad))
        elif scene.result and scene.has_charts:
            pages = pages_in_view(scene.result, scene.view)
        if not pages:
            self.noted.emit(NOTHING_TO_EXPORT)
        return pages

    def add_chart_actions(self, name: str, menu: QMenu) -> None:
        """Add Copy and Export to the context menu of a chart."""
        add_action(menu, "&Copy", partial(self.copy_figure, name))
        add_action(menu, "&Export…", partial(self.ask_for_figure, name))

    def ask_for_figure(self, name: str = "", suffix: str = "", is_interactive: bool = False) -> None:
        """Open the export dialog on a chart's name, THIS_SCENE or ALL_SCENES."""
        if name == ALL_SCENES and len(self._workspace.document.scenes) > 1:
            self.dialog.offer_all(self._session.without_interrupted_results(), suffix, is_interactive)
        elif self._shows_no_charts():
            self.dialog.offer(self._document_in_view(), {}, {}, THIS_SCENE, suffix, is_interactive=is_interactive)
        elif pages := self.pages():
            document = self._document_in_view()
            is_whole_scene = name in (THIS_SCENE, ALL_SCENES) or (not name and self._is_turned())
            first = THIS_SCENE if is_whole_scene else self._choose_page(pages, name)
            self.dialog.offer(
                document, pages, _animations_of(document.scene), first, suffix, is_interactive=is_interactive
            )

    def ask_for_script(self, remedy: str | None = None) -> None:
        """Open the export dialog on the script of the remedy of this name, or else of the model in view."""
        document = self._document_in_view()
        if not models_with_scripts(document.scene):
            self.noted.emit(NOTHING_TO_EXPORT)
        elif pages := self.pages():
            self.dialog.offer(document, pages, _animations_of(document.scene), SCRIPT, remedy=remedy)

    def copy_figure(self, name: str = "") -> None:
        document = self._document_in_view()
        if self._shows_no_charts():
            self._copy_request(ExportRequest(document, THIS_SCENE, None, ".png", Size()))
        elif not name and self._is_turned():
            self._copy(partial(_page_without_words, document.scene), Size())
        elif pages := self.pages():
            name = self._choose_page(pages, name)
            self._copy_request(ExportRequest(document, name, pages[name], ".png", Size()))

    def ask_for_data(self, formats: dict[str, str], name: str, with_rows: bool = False) -> None:
        result = self._workspace.scene.exact_result
        if result is None:
            self.noted.emit(NOTHING_TO_EXPORT)
        elif path := self._ask_where([name], formats):
            self._saver.export(path, partial(write_data, result, path, self._saver.inputs(), with_rows))

    def ask_for_comparison(self) -> None:
        """Export the change in view. A CSV or LaTeX file has the examples needed instead, if the Table tab has those."""
        scene = self._workspace.scene
        focus = Focus(scene.exact_result, scene.view) if scene.exact_result else None
        if focus is None or not has_pair(focus):
            self.noted.emit(NO_PAIR if focus else NOTHING_TO_EXPORT)
        elif (pair := pair_in_view(focus)).problem:
            self.noted.emit(pair.problem)
        elif path := self._ask_where(["comparison"], TABLE_FORMATS):
            comparison = ModelComparison.of(pair)
            shows_examples = scene.view.table == "examples" and bool(comparison.examples)
            self._saver.export(path, partial(comparison.write, path, self._saver.inputs(), shows_examples))

    def ask_for_report(self, with_rows: bool = False) -> None:
        scene = self._workspace.scene
        if scene.exact_result is None:
            self.noted.emit(NOTHING_TO_EXPORT)
        elif path := self._ask_where(["report"], WEB_FORMATS):
            write = partial(write_report, scene.exact_result, path, scene.view, self._saver.inputs(), with_rows)
            self._saver.export(path, write)

    def write(self, request: ExportRequest, path: Path) -> None:
        """Export a figure. A long export shows its progress, and can be stopped. Nothing is written until it is whole."""
        report: ProgressCallback = ignore_progress
        if request.is_long:
            self.progress = ExportProgressDialog(
                self._jobs, export_topic(path), f"Exporting {path.name}", self._draw.window()
            )
            self.progress.stopped.connect(lambda: self._saver.said.emit(f"{path.name} was not written."))
            self.progress.show()
            report = self.progress.report
        self._saver.export(path, partial(request.write, path, self._saver.inputs(), report))
        if request.named_page:
            self._check_fonts(request.named_page)

    def _document_in_view(self) -> Document:
        """Return the document to export. The pad stands in for a scene while the Draw tab is in view, and otherwise its result."""
        document = self._session.without_interrupted_results(spared=self._workspace.scene)
        pad = None if self._draw.isHidden() else self._draw.model.pad
        if pad is document.scene.pad:
            return document
        return Document((replace(document.scene, script=Script(), pad=pad),))

    def _shows_no_charts(self) -> bool:
        return self._document_in_view().scene.kind in (SceneKind.WORDS, SceneKind.PICTURE)

    def _is_turned(self) -> bool:
        """Whether the window shows an enlarged chart, or a later page, of which no figure has the name."""
        scene = self._document_in_view().scene
        return bool(scene.has_charts and scene.result and (scene.view.enlarged or scene.view.turned_to))

    def _update_actions_for_tables(self) -> None:
        result = self._workspace.scene.result
        for action in self._actions_with_rows:
            action.setVisible(bool(result and RowsInside.of([result.study])))
        self._script_action.setVisible(bool(models_with_scripts(self._document_in_view().scene)))

    def _choose_page(self, pages: dict[str, Page], name: str) -> str:
        """Return the name of the page of the chart that was asked for, or else of the layout in view, or else the first."""
        candidates = (name, self._workspace.scene.view.layout, *pages)
        return next(candidate for candidate in candidates if candidate in pages)

    def _wait_for_reading(self) -> None:
        """Wait until the pad is read, since it or a slider may have changed a moment ago. Input waits meanwhile."""
        flags = QEventLoop.ProcessEventsFlag
        while self._draw.model.is_busy:
            QCoreApplication.processEvents(flags.ExcludeUserInputEvents | flags.WaitForMoreEvents)

    def _check_fonts(self, page: Page) -> None:
        def tell(note: str) -> None:
            if note:
                self.noted.emit(note)

        self._jobs.call("fonts", partial(font_note, page), tell, self.failed.emit)

    def _ask_where(self, name_words: list[str], formats: dict[str, str]) -> Path | None:
        return self._saver.ask_where("Export", "-".join([self._saver.stem, *name_words]), formats)

    def _ask_where_to_write(self, request: ExportRequest) -> None:
        title = request.named_page.title if request.named_page else SCENE_TITLES[request.name]
        words = re.findall("[a-z0-9]+", title.lower().replace("²", "2"))
        formats = {request.suffix: (FIGURE_FORMATS | ANIMATION_FORMATS | WEB_FORMATS)[request.suffix]}
        if request.suffix in FIGURE_FORMATS and not request.is_long:
            formats |= FIGURE_FORMATS
        if path := self._ask_where(words[:MAX_NAME_WORDS], formats):
            self.write(request, path)

    def _save_script(self, remedy: str | None) -> None:
        assert self.dialog.document
        scene = self.dialog.document.scene
        assert scene.result
        if path := self._ask_where(["remedy" if remedy else "model"], SCRIPT_FORMATS):
            self._saver.export(
                path, partial(write_script, scene.result, path, scene.view, self._saver.inputs(), remedy)
            )

    def _copy_request(self, request: ExportRequest) -> None:
        self._copy(lambda: request.page, request.size)

    def _copy(self, build_page: Callable[[], Page], size: Size) -> None:
        """Put a figure on the clipboard. Its page too is built in the background, since that may take training."""
        scene = self._document_in_view().scene

        def render() -> tuple[Page, QImage]:
            page = build_page()
            printout = lay_out(page, size)
            return page, QImage.fromData(printout.encode(printout.layout, ".png", scene_origin(scene)))

        self._jobs.call("copy", render, lambda rendered: self._put_on_clipboard(scene, *rendered), self.failed.emit)

    def _put_on_clipboard(self, scene: Scene, page: Page, image: QImage) -> None:
        QGuiApplication.clipboard().setImage(image)
        self._saver.said.emit("The figure is on the clipboard.")
        if rows := rows_drawn(scene, [page]):
            self._saver.told_of_rows.emit(f"The figure on the clipboard shows single rows of {rows.names}.")
        self._check_fonts(page)


def _page_without_words(scene: Scene) -> Page:
    return replace(scene_page(scene, Size(), is_brief=True), heading=Heading(), question=None)


def _animations_of(scene: Scene) -> dict[str, str]:
    """Return the titles of a scene's animations, by name."""
    if scene.pad:
        return PAD_ANIMATIONS
    if scene.result is None or not scene.has_charts:
        return {}
    return {name: ANIMATIONS[name] for name in offered_animations(Focus(scene.result, scene.view))}

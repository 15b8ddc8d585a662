"""The picture of a layout's sheets on the screen, one page at a time."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from bvdesk.charts.builders.truth import TRUTH_PANEL
from bvdesk.charts.chart import Chart
from bvdesk.charts.layout.boxes import Box
from bvdesk.charts.layout.sheet import SheetLayout
from bvdesk.charts.registry import panel_titles
from bvdesk.charts.sheet import Sheet
from bvdesk.charts.view import View
from bvdesk.gui.canvas.chart_painter import VEIL_OPACITY, ChartPainter, to_rect
from bvdesk.gui.canvas.page import Content, Page
from bvdesk.gui.canvas.pager import Pager
from bvdesk.gui.canvas.text_style import text_styles
from bvdesk.gui.widgets.theme import Theme

if TYPE_CHECKING:
    from bvdesk.gui.canvas.chart_view import ChartView

CHARTS_PER_BATCH = 2
MAX_NESTING = 8  # of the window's layouts
MIN_SIZE = QSize(240, 140)
PREFERRED_SIZE = QSize(640, 300)
WINDOW_REST_MS = 150  # for which a window that is being resized must hold still before its charts follow


class SheetPicture(QWidget):
    """A widget with a `ChartView` for each chart of the page in view, and a pager below them."""

    arranged = Signal()

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.page = Page()
        self.views: dict[str, ChartView] = {}
        self.pager = Pager(theme, self)
        self.pager.hide()
        self._theme = theme
        self._spare_views: list[ChartView] = []
        self._magnification = theme.magnification
        self._faded = False
        self._shared_parts: object = None  # as they were last painted
        self._is_outdated = False  # the room or the type has changed since the charts were arranged
        self._is_postponed = False  # even new content waits for the next arrangement
        self._window_rest = QTimer(self, singleShot=True, interval=WINDOW_REST_MS)
        self._window_rest.timeout.connect(self._arrange_if_outdated)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        theme.emphasis_changed.connect(self._follow_magnification)

    @property
    def view(self) -> View:
        return self.page.content.view

    @property
    def pages(self) -> tuple[Sheet, ...]:
        return self.page.pages

    @property
    def sheet(self) -> Sheet | None:
        return self.page.sheet

    @property
    def sheet_layout(self) -> SheetLayout | None:
        return self.page.layout

    @property
    def is_enlarged(self) -> bool:
        return self.page.is_enlarged

    def show_sheet(self, sheet: Sheet) -> None:
        self.show_content(self.page.content._replace(sheets=[sheet]))

    def show_content(self, content: Content) -> None:
        for _ in self.show_in_batches(content):
            pass

    def show_in_batches(self, content: Content) -> Iterator[bool]:
        """Show content, and yield after every few charts, so that the caller can let the event loop turn."""
        self.page.content = content
        if self._is_postponed:
            return
        self._is_outdated = False
        room = self.size().expandedTo(MIN_SIZE)
        styles = text_styles(self._magnification)
        self.page.fit(Box(0, 0, room.width(), room.height()), styles, self.pager.strip_height)
        self._show_pager()
        self.arranged.emit()
        yield from self._show_page()

    def show_charts(self, charts: Mapping[str, Chart]) -> None:
        """Replace some charts of the sheets, by name."""
        if self._is_postponed:
            self.page.content = self.page.content.with_charts(charts)
        elif self.page.is_reshaped_by(charts):
            self.show_content(self.page.content.with_charts(charts))
        else:
            self.page.replace_charts(charts)
            self._show_whole_page()

    def set_view(self, view: View) -> None:
        """Show the page, the enlarged chart and the zoom that a view has."""
        old = self.view
        self.page.content = self.page.content._replace(view=view)
        if (old.turned_to, old.enlarged) != (view.turned_to, view.enlarged):
            self.show_content(self.page.content)
        elif old.zoom != view.zoom and not self._is_postponed:
            self.page.place()
            self._show_whole_page()

    def set_faded(self, faded: bool) -> None:
        """Fade the charts that are out of date. The truth never is, since it is drawn from the study."""
        if faded != self._faded:
            self._faded = faded
            self.update()
        for name, view in self.views.items():
            view.set_faded(faded and name != TRUTH_PANEL.name)

    def postpone_arranging(self) -> None:
        """Arrange the charts only once before the next paint, however often they, their room and their type change."""
        self._is_postponed = True
        self._arrange_soon()

    # Qt's events

    def sizeHint(self) -> QSize:
        return PREFERRED_SIZE

    def minimumSizeHint(self) -> QSize:
        return MIN_SIZE

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange_soon()

    def showEvent(self, event: QShowEvent) -> None:
        self.window().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Wait for a window whose edge is being dragged, or which is about to fill the screen."""
        if event.type() in (QEvent.Type.Resize, QEvent.Type.WindowStateChange):
            if _will_be_resized(self.window(), event):
                self._window_rest.start()
            elif self._window_rest.isActive():
                self._window_rest.stop()
                self._arrange_soon()
        return False

    def customEvent(self, event: QEvent) -> None:
        if not self._window_rest.isActive():
            self._arrange_if_outdated()
        elif self.window().isFullScreen():  # the laboratory's charts may show the answer to a question
            self._assign_views([])

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.page.layout:
            with QPainter(self) as painter:
                painter.setOpacity(1 - VEIL_OPACITY if self._faded else 1)
                ChartPainter(painter, self.page.style, self._theme).paint_shared(self.page.layout)

    # Arranging

    def _follow_magnification(self) -> None:
        if self._magnification != self._theme.magnification:
            self._magnification = self._theme.magnification
            self._arrange_soon()

    def _arrange_soon(self) -> None:
        self._is_outdated = True
        QApplication.postEvent(self, QEvent(QEvent.Type.User), Qt.EventPriority.LowEventPriority.value)

    def _arrange_if_outdated(self) -> None:
        if self._is_outdated:
            for _ in range(
                MAX_NESTING
            ):  # Qt would lay out one level at each turn of its loop, and change the room again
                QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
            self._is_postponed = False
            self.show_content(self.page.content)

    def _show_pager(self) -> None:
        height = self.pager.strip_height
        titles = [page.title or f"Page {number}" for number, page in enumerate(self.pages, 1)]
        self.pager.show_pages(titles, self.page.number, self.is_enlarged)
        self.pager.setGeometry(0, self.height() - height, self.width(), height)
        self.pager.setVisible(self.page.has_pager)

    def _show_whole_page(self) -> None:
        for _ in self._show_page():
            pass

    def _show_page(self) -> Iterator[bool]:
        layout = self.page.layout
        charts = self.page.sheet.charts if self.page.sheet else {}
        shared_parts = (layout.legend, layout.titles) if layout else None
        if shared_parts != self._shared_parts:
            self._shared_parts = shared_parts
            self.update()
        self.pager.reset_zoom.setVisible(self.page.is_zoomed(*charts.values()))
        if list(charts) != list(self.views):
            self._assign_views(list(charts))
        for count, (name, chart) in enumerate(charts.items(), 1):
            if layout is None or self.page.layout is not layout:  # another came between two batches, and has been shown
                return
            view = self.views[name]
            view.zoom = self.view.zoom
            if chart is not view.chart or layout.charts[name] is not view.chart_layout:
                view.setGeometry(to_rect(layout.charts[name].frame))
                view.setAccessibleName(chart.title or panel_titles().get(name, "Chart"))
                view.show_placed(chart, layout.charts[name], self.page.style)
                view.show()
            if count % CHARTS_PER_BATCH == 0:
                yield True

    def _assign_views(self, names: list[str]) -> None:
        """Give each chart a view. One that stays keeps its view, and so its focus and its hold on the pointer."""
        leaving = [view for name, view in self.views.items() if name not in names]
        self.views = {name: self.views.get(name) or self._take_spare_view() for name in names}
        for view in leaving:
            if names and view.hasFocus():
                view.pass_focus_to(self.views[names[0]])
            view.clear()
            view.hide()
        self._spare_views += leaving
        self.set_faded(self._faded)
        # The last of these holds the sheet's place in the window's order, and the others are put before it.
        order: list[QWidget] = [*self.views.values(), self.pager.back, self.pager.tabs, self.pager.reset_zoom]
        for first, second in pairwise([order[-1], *order]):
            QWidget.setTabOrder(first, second)

    def _take_spare_view(self) -> "ChartView":
        return self._spare_views.pop() if self._spare_views else self._make_view()

    def _make_view(self) -> "ChartView":
        from bvdesk.gui.canvas.chart_view import ChartView  # late, since it loads pyqtgraph

        view = ChartView(self._theme)
        view.setParent(self)
        view.hide()
        return view


def _will_be_resized(window: QWidget, event: QEvent) -> bool:
    """Tell whether a change of a window's size or state is likely to be followed by another size."""
    whole_screen = window.screen().size()
    if isinstance(event, QResizeEvent):
        return event.spontaneous() and whole_screen not in (event.size(), event.oldSize())
    return window.isFullScreen() and window.size() != whole_screen

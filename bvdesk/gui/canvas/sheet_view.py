"""The sheets of a layout on the screen, one page at a time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPoint, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QMenu, QSizePolicy, QWidget

from bvdesk.charts.builders.truth import TRUTH_PANEL
from bvdesk.charts.chart import Chart
from bvdesk.charts.layout.boxes import Box
from bvdesk.charts.layout.reuse import SheetPlacer, differs_in_data_alone, with_new_data
from bvdesk.charts.layout.sheet import SheetLayout
from bvdesk.charts.question import HiddenAnswer
from bvdesk.charts.registry import panel_titles
from bvdesk.charts.sheet import Sheet
from bvdesk.charts.view import View
from bvdesk.charts.zoom import NO_ZOOM, Zoom, zoom_sheet
from bvdesk.gui.canvas.chart_painter import ChartPainter
from bvdesk.gui.canvas.chart_picture import VEIL_OPACITY, to_rect
from bvdesk.gui.canvas.chart_view import ChartView
from bvdesk.gui.canvas.page_fitter import FittedPage, PageFitter, replace_charts
from bvdesk.gui.canvas.pager import Pager
from bvdesk.gui.widgets.factories import add_action
from bvdesk.gui.widgets.theme import Theme

CHARTS_PER_STAGE = 2
MIN_SIZE = QSize(240, 140)
PREFERRED_SIZE = QSize(640, 300)


class _Press(NamedTuple):
    chart_name: str
    time: int  # in milliseconds, as Qt's events count them


class SheetView(QWidget):
    """A widget with a `ChartView` for each chart of the page in view, whose signals it passes on.

    It does not change its view itself. It asks by `view_asked`, and its owner answers with `set_view`.
    """

    hovered = Signal(str)
    picked = Signal(object)
    stepped = Signal(int)
    touched = Signal(object)
    view_asked = Signal(str, object)  # a text that completes "Undo …", and a dict of the View's fields to change
    pressed = Signal()  # the left button on a chart, before it has any effect
    click_withdrawn = Signal()  # that press began a double click, so all that it did must be taken back
    menu_opened = Signal(str, QMenu)  # for the chart of that name; the receiver may add entries

    def __init__(self, theme: Theme, n_spare_views: int = 0) -> None:
        """Make `n_spare_views` views now, which is quicker than in the middle of a run."""
        super().__init__()
        self.view = View()
        self.sheet: Sheet | None = None  # the page in view, or the enlarged chart
        self.sheet_layout: SheetLayout | None = None  # of `sheet`, in this widget's coordinates
        self.views: dict[str, ChartView] = {}
        self._theme = theme
        self._sheets: Sequence[Sheet] = ()
        self._hidden_answer: HiddenAnswer | None = None
        self._fitter = PageFitter()
        self._placer = SheetPlacer()
        self._fitted: FittedPage | None = None
        self._must_refit = False
        self._magnification = theme.magnification
        self._faded = False
        self._last_press: _Press | None = None

        self.pager = Pager(theme, self)
        self.pager.hide()
        self.pager.page_chosen.connect(self._turn_to)
        self.pager.back.clicked.connect(self._return_to_page)
        self.pager.reset_zoom.clicked.connect(self._reset_zoom)
        self._spare_views = [self._make_view() for _ in range(n_spare_views)]
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        theme.emphasis_changed.connect(self._follow_magnification)

    # What is shown

    @property
    def pages(self) -> tuple[Sheet, ...]:
        return self._fitted.in_view.pages if self._fitted else ()

    @property
    def is_enlarged(self) -> bool:
        return bool(self._fitted and self._fitted.in_view.is_enlarged)

    def show_sheets(self, sheets: Sequence[Sheet]) -> None:
        for _ in self.show_in_stages(sheets, self.view):
            pass

    def show_sheet(self, sheet: Sheet) -> None:
        self.show_sheets([sheet])

    def show_in_stages(
        self, sheets: Sequence[Sheet], view: View, hidden_answer: HiddenAnswer | None = None
    ) -> Iterator[bool]:
        """Show sheets, and yield after every few charts, so that the caller can let the event loop turn."""
        self._sheets = sheets
        self.view = view
        self._hidden_answer = hidden_answer
        self._fit_page()
        yield from self._place_in_stages()

    def show_charts(self, charts: Mapping[str, Chart]) -> None:
        """Replace some charts of the sheets, by name."""
        self._sheets = [replace_charts(sheet, charts) for sheet in self._sheets]
        if self._fitted is None or self.sheet_layout is None:
            return
        old = self._fitted.in_view.sheet.charts
        self._fitted = self._fitted.with_charts(charts)
        in_view = {name: chart for name, chart in charts.items() if name in old}
        is_plain = self._hidden_answer is None and not self._is_zoomed(*in_view.values())
        if not (is_plain and all(differs_in_data_alone(old[name], chart) for name, chart in in_view.items())):
            self._place()
            return
        layouts = dict(self.sheet_layout.charts)
        for name, chart in in_view.items():
            layouts[name] = with_new_data(layouts[name], chart, self._fitted.style.metrics)
        self.sheet = self._fitted.in_view.sheet
        self.sheet_layout = replace(self.sheet_layout, charts=layouts)
        for name in in_view:
            self._show_in_view(name)

    def show_chart(self, name: str, chart: Chart) -> None:
        self.show_charts({name: chart})

    def set_view(self, view: View) -> None:
        """Show the page, the enlarged chart and the zoom that a view has."""
        old = self.view
        self.view = view
        if (old.turned_to, old.enlarged) != (view.turned_to, view.enlarged):
            self._fit_page()
            self._place()
        elif old.zoom != view.zoom:
            self._place()

    def set_faded(self, faded: bool) -> None:
        """Fade the charts that are out of date. The truth never is, since it is drawn from the study."""
        if faded != self._faded:
            self._faded = faded
            self.update()
        for name, view in self.views.items():
            view.set_faded(faded and name != TRUTH_PANEL.name)

    # Qt's events

    def sizeHint(self) -> QSize:
        return PREFERRED_SIZE

    def minimumSizeHint(self) -> QSize:
        return MIN_SIZE

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refit_soon()

    def customEvent(self, event: QEvent) -> None:
        if self._must_refit:
            self._fit_page()
            self._place()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paint what the charts share."""
        if self.sheet_layout is None or self._fitted is None:
            return
        with QPainter(self) as painter:
            painter.setOpacity(1 - VEIL_OPACITY if self._faded else 1)
            chart_painter = ChartPainter(painter, self._fitted.style, self._theme)
            chart_painter.paint_legend(self.sheet_layout.legend)
            chart_painter.paint_texts(self.sheet_layout.titles)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Enlarge the chart of the first click, or return. That click may have moved the charts since."""
        press = self._last_press
        self._last_press = None
        is_recent = press is not None and event.timestamp() - press.time <= QApplication.doubleClickInterval()
        if press and is_recent and event.button() == Qt.MouseButton.LeftButton:
            self.click_withdrawn.emit()
            self._toggle_enlarged(press.chart_name)

    # Arranging

    def _follow_magnification(self) -> None:
        if self._magnification != self._theme.magnification:
            self._magnification = self._theme.magnification
            self._refit_soon()

    def _refit_soon(self) -> None:
        """Fit the page once before the next paint, however often the size and the type change until then."""
        if not self._must_refit:
            self._must_refit = True
            QApplication.postEvent(self, QEvent(QEvent.Type.User), Qt.EventPriority.LowEventPriority.value)

    def _fit_page(self) -> None:
        """Divide the sheets among pages, choose the one in view and its type, and have the pager follow."""
        self._must_refit = False
        self._fitted = None
        if self._sheets:
            room = Box(0, 0, max(self.width(), MIN_SIZE.width()), max(self.height(), MIN_SIZE.height()))
            height = self.pager.strip_height
            self._fitted = self._fitter.fit(self._sheets, self.view, room, height, self.font(), self._magnification)
            titles = [page.title or f"Page {number}" for number, page in enumerate(self.pages, 1)]
            self.pager.show_pages(titles, self._fitted.in_view.number, self.is_enlarged)
            self.pager.setGeometry(0, self.height() - height, self.width(), height)
        self.pager.setVisible(bool(self._fitted and self._fitted.has_pager))

    def _place(self) -> None:
        for _ in self._place_in_stages():
            pass

    def _place_in_stages(self) -> Iterator[bool]:
        shared_before = self._shared_parts()
        self._place_page()
        if self._shared_parts() != shared_before:
            self.update()
        names = list(self.sheet.charts) if self.sheet else []
        if names != list(self.views):
            self._assign_views(names)
        for count, name in enumerate(names, 1):
            self._show_in_view(name)
            if count % CHARTS_PER_STAGE == 0:
                yield True

    def _shared_parts(self) -> object:
        return (self.sheet_layout.legend, self.sheet_layout.titles) if self.sheet_layout else None

    def _place_page(self) -> None:
        if self._fitted is None:
            self.sheet = None
            self.sheet_layout = None
            return
        page = self._fitted.in_view.sheet
        metrics = self._fitted.style.metrics
        layout = self._placer.place(zoom_sheet(page, self.view.zoom), self._fitted.frame, metrics)
        if self._hidden_answer:
            page, layout = self._hidden_answer.conceal(page, layout, metrics)
        self.sheet = page
        self.sheet_layout = layout
        self.pager.reset_zoom.setVisible(self._is_zoomed(*page.charts.values()))

    def _is_zoomed(self, *charts: Chart) -> bool:
        return self.view.zoom != NO_ZOOM and any(chart.zoomable for chart in charts)

    def _assign_views(self, names: list[str]) -> None:
        """Give each chart a view. One that stays keeps its view, and so its focus and its hold on the pointer."""
        leaving = [view for name, view in self.views.items() if name not in names]
        self.views = {name: self.views.get(name) or self._take_spare_view() for name in names}
        if names and any(view.hasFocus() for view in leaving):
            self.views[names[0]].show()
            self.views[names[0]].setFocus()
        for view in leaving:
            view.clear()
            view.hide()
        self._spare_views += leaving
        self.set_faded(self._faded)
        # The last of these holds the sheet's place in the window's order, and the others are put before it.
        order: list[QWidget] = [*self.views.values(), self.pager.back, self.pager.tabs, self.pager.reset_zoom]
        for first, second in pairwise([order[-1], *order]):
            QWidget.setTabOrder(first, second)

    def _show_in_view(self, name: str) -> None:
        if not (self._fitted and self.sheet and self.sheet_layout and name in self.views):
            return  # another page came between two stages
        view = self.views[name]
        chart = self.sheet.charts[name]
        layout = self.sheet_layout.charts[name]
        view.zoom = self.view.zoom
        view.setGeometry(to_rect(layout.frame))
        view.setAccessibleName(chart.title or panel_titles().get(name, "Chart"))
        view.show_placed(chart, layout, self._fitted.style)
        view.show()

    def _take_spare_view(self) -> ChartView:
        return self._spare_views.pop() if self._spare_views else self._make_view()

    def _make_view(self) -> ChartView:
        view = ChartView(self._theme)
        view.setParent(self)
        view.hide()
        view.hovered.connect(self.hovered)
        view.picked.connect(self.picked)
        view.stepped.connect(self.stepped)
        view.touched.connect(self.touched)
        view.zoomed.connect(self._ask_for_zoom)
        view.pressed.connect(self._note_press)
        view.entered.connect(self._enter_chart)
        view.menu_asked.connect(self._show_menu)
        return view

    # What the user asks for

    def _name_of_sender(self) -> str:
        return next((name for name, view in self.views.items() if view is self.sender()), "")

    def _note_press(self, event: QMouseEvent) -> None:
        self._last_press = _Press(self._name_of_sender(), event.timestamp())
        self.pressed.emit()

    def _enter_chart(self) -> None:
        self._toggle_enlarged(self._name_of_sender())

    def _toggle_enlarged(self, name: str) -> None:
        if self.is_enlarged:
            self._return_to_page()
        else:
            self.view_asked.emit("enlarge a chart", {"enlarged": name})

    def _return_to_page(self) -> None:
        self.view_asked.emit("go back to all charts", {"enlarged": ""})

    def _turn_to(self, number: int) -> None:
        first_chart = next(iter(self.pages[number].charts)) if number else ""
        self.view_asked.emit("turn to other charts", {"turned_to": first_chart, "enlarged": ""})

    def _ask_for_zoom(self, zoom: Zoom) -> None:
        self.view_asked.emit("zoom or pan the maps", {"zoom": zoom})

    def _reset_zoom(self) -> None:
        self.view_asked.emit("reset the zoom", {"zoom": NO_ZOOM})

    def _show_menu(self, position: QPoint) -> None:
        name = self._name_of_sender()
        assert self.sheet
        menu = QMenu(self)
        add_action(
            menu, "&Back to all charts" if self.is_enlarged else "En&large", partial(self._toggle_enlarged, name)
        )
        if self._is_zoomed(self.sheet.charts[name]):
            add_action(menu, "Reset &zoom", self._reset_zoom)
        if self._hidden_answer is None:  # an export would show the answer
            menu.addSeparator()
            self.menu_opened.emit(name, menu)
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(position)

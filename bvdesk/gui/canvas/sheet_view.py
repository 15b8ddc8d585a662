"""The sheets of a layout, and what the user can ask of them: to turn the page, to enlarge a chart, and to zoom."""

from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QMenu

from bvdesk.charts.zoom import NO_ZOOM, Zoom
from bvdesk.gui.canvas.sheet_picture import SheetPicture
from bvdesk.gui.first_paint import after_first_paint
from bvdesk.gui.widgets.factories import add_action
from bvdesk.gui.widgets.theme import Theme

if TYPE_CHECKING:
    from bvdesk.gui.canvas.chart_view import ChartView


class _Press(NamedTuple):
    chart_name: str
    time: int  # in milliseconds, as Qt's events count them


class SheetView(SheetPicture):
    """A picture of sheets that can be worked on. It passes on the signals of its charts.

    It does not change its view itself. It asks by `view_asked`, and its owner answers with `set_view`.
    """

    hovered = Signal(str)
    picked = Signal(object)
    stepped = Signal(int)
    touched = Signal(object)
    view_asked = Signal(str, object)  # a text that completes "Undo …", and a dict of the View's fields to change
    page_asked = Signal(int)  # on the stage: a page of the view's sheet, counted from 0
    pressed = Signal()  # the left button on a chart, before it has any effect
    click_withdrawn = Signal()  # that press began a double click, so all that it did must be taken back
    menu_opened = Signal(str, QMenu)  # for the chart of that name; the receiver may add entries

    def __init__(self, theme: Theme, n_spare_views: int = 0) -> None:
        """Make `n_spare_views` views at the start, which is quicker than in the middle of a run."""
        super().__init__(theme)
        self._last_press: _Press | None = None
        self._add_spare_views(n_spare_views)
        self.pager.page_chosen.connect(self._turn_to)
        self.pager.back.clicked.connect(self._return_to_page)
        self.pager.reset_zoom.clicked.connect(self._reset_zoom)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Enlarge the chart of the first click, or return. That click may have moved the charts since."""
        press = self._last_press
        self._last_press = None
        is_recent = press is not None and event.timestamp() - press.time <= QApplication.doubleClickInterval()
        if press and is_recent and event.button() == Qt.MouseButton.LeftButton:
            self.click_withdrawn.emit()
            self._toggle_enlarged(press.chart_name)

    @after_first_paint
    def _add_spare_views(self, count: int) -> None:
        self._spare_views += [self._make_view() for _ in range(count)]

    def _make_view(self) -> "ChartView":
        view = super()._make_view()
        view.hovered.connect(self.hovered)
        view.picked.connect(self.picked)
        view.stepped.connect(self.stepped)
        view.touched.connect(self.touched)
        view.zoomed.connect(self._ask_for_zoom)
        view.pressed.connect(self._note_press)
        view.entered.connect(self._enter_chart)
        view.menu_asked.connect(self._show_menu)
        return view

    def _can_enlarge(self, name: str) -> bool:
        """Tell whether a chart shares its page with others, and is neither a hidden answer nor a stand-in for one."""
        hidden_answer = self.page.content.hidden_answer
        is_hidden = hidden_answer is not None and name in hidden_answer.names
        return len(self.views) > 1 and name in self.pages[self.page.number].charts and not is_hidden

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
        elif self._can_enlarge(name):
            self.view_asked.emit("enlarge a chart", {"enlarged": name})

    def _return_to_page(self) -> None:
        self.view_asked.emit("go back to all charts", {"enlarged": ""})

    def _turn_to(self, number: int) -> None:
        if self.page.content.page_of_sheet is None:
            self._ask_for_view_of(number)
            return
        first = self.page.pages_beside(number).start
        if self.is_enlarged or first != self.page.pages_beside(self.page.number).start:
            self._ask_for_view_of(first)
        self.page_asked.emit(number - first)

    def _ask_for_view_of(self, page_number: int) -> None:
        first_chart = next(iter(self.pages[page_number].charts)) if page_number else ""
        self.view_asked.emit("turn to other charts", {"turned_to": first_chart, "enlarged": ""})

    def _ask_for_zoom(self, zoom: Zoom) -> None:
        self.view_asked.emit("zoom or pan the maps", {"zoom": zoom})

    def _reset_zoom(self) -> None:
        self.view_asked.emit("reset the zoom", {"zoom": NO_ZOOM})

    def _show_menu(self, position: QPoint) -> None:
        name = self._name_of_sender()
        assert self.sheet
        menu = QMenu(self)
        if self.is_enlarged:
            add_action(menu, "&Back to all charts", self._return_to_page)
        elif self._can_enlarge(name):
            add_action(menu, "En&large", partial(self._toggle_enlarged, name))
        if self.page.is_zoomed(self.sheet.charts[name]):
            add_action(menu, "Reset &zoom", self._reset_zoom)
        if self.page.content.hidden_answer is None:  # an export would show the answer
            menu.addSeparator()
            self.menu_opened.emit(name, menu)
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(position)

"""A sheet of charts on the screen. Its maps zoom together."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from PySide6.QtCore import QPoint, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from bvdesk.charts.chart import Chart, Sheet
from bvdesk.charts.zoom import WHOLE, Zoom
from bvdesk.gui.canvas.chart_view import ChartView
from bvdesk.gui.widgets.theme import Theme


class SheetView(QWidget):
    hovered = Signal(str)
    picked = Signal(object)
    touched = Signal(object)
    zoomed = Signal(object)
    menu_asked = Signal(str, QPoint)

    def __init__(self, theme: Theme, ready: int = 0) -> None:
        """`ready` views are made now, which is quicker than in the middle of a run."""
        super().__init__()
        self._theme, self._faded, self._zoom = theme, False, WHOLE
        self.sheet: Sheet | None = None
        self.views: dict[str, ChartView] = {}
        self._spare = [self._new_view() for _ in range(ready)]
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(0)

    def show_sheet(self, sheet: Sheet) -> None:
        for _ in self.showing(sheet):
            pass

    def showing(self, sheet: Sheet) -> Iterator[bool]:
        """Pauses after every few charts."""
        if self.sheet is None or (sheet.grid, sheet.widths) != (self.sheet.grid, self.sheet.widths):
            self._lay_out(sheet)
            self.sheet = sheet
            yield True
        self.sheet = sheet
        for count, (name, chart) in enumerate(sheet.charts.items(), 1):
            self.views[name].setAccessibleName(chart.title)
            self.views[name].show_chart(chart)
            if count % 2 == 0:
                yield True

    def show_chart(self, name: str, chart: Chart) -> None:
        """In place of the sheet's own."""
        assert self.sheet
        self.sheet = replace(self.sheet, charts={**self.sheet.charts, name: chart})
        self.views[name].show_chart(chart)

    def clear(self, but: Collection[str] = ()) -> None:
        """A view that stays keeps its hold on the pointer."""
        for name, view in list(self.views.items()):
            self._grid.removeWidget(view)
            if name not in but:
                view.show_chart(None)
                view.hide()
                self._spare.append(self.views.pop(name))
        self.sheet = None

    def set_faded(self, faded: bool) -> None:
        """The truth is never out of date: it is drawn from the study."""
        self._faded = faded
        for name, view in self.views.items():
            view.set_faded(faded and name != "truth")

    def set_zoom(self, zoom: Zoom) -> None:
        self._zoom = zoom
        for view in self.views.values():
            view.set_zoom(zoom)

    def _lay_out(self, sheet: Sheet) -> None:
        self.clear(but=sheet.charts)
        self.views = {name: self.views.get(name) or self._spare_view() for name in sheet.charts}
        for name, view in self.views.items():
            self._grid.addWidget(view, *sheet.cell(name))
            view.show()
        widths = sheet.widths or (1,) * len(sheet.grid[0])
        for column in range(self._grid.columnCount()):
            self._grid.setColumnStretch(column, round(100 * widths[column]) if column < len(widths) else 0)
        for row in range(self._grid.rowCount()):
            self._grid.setRowStretch(row, int(row < len(sheet.grid)))
        self.set_zoom(self._zoom)
        self.set_faded(self._faded)

    def _spare_view(self) -> ChartView:
        return self._spare.pop() if self._spare else self._new_view()

    def _new_view(self) -> ChartView:
        view = ChartView(self._theme)
        view.setParent(self)
        view.hide()
        view.hovered.connect(self.hovered)
        view.picked.connect(self.picked)
        view.touched.connect(self.touched)
        view.zoomed.connect(self.zoomed)
        view.menu_asked.connect(self._ask_for_menu)
        return view

    def _ask_for_menu(self, position: QPoint) -> None:
        self.menu_asked.emit(next(name for name, view in self.views.items() if view is self.sender()), position)

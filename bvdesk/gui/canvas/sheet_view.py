"""A sheet of charts on the screen."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from PySide6.QtCore import QPoint, QSize, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from bvdesk.charts.builders.truth import TRUTH_PANEL
from bvdesk.charts.chart import Chart
from bvdesk.charts.layout.boxes import Box
from bvdesk.charts.layout.sheet import grid_cells
from bvdesk.charts.sheet import Sheet
from bvdesk.charts.zoom import NO_ZOOM, Zoom
from bvdesk.gui.canvas.chart_view import MIN_SIZE, PREFERRED_SIZE, ChartView
from bvdesk.gui.widgets.theme import Theme

CHARTS_PER_STAGE = 2


class SheetView(QWidget):
    """A widget with a `ChartView` for each chart of a sheet, whose signals it passes on. Its maps zoom together."""

    hovered = Signal(str)
    picked = Signal(object)
    touched = Signal(object)
    zoomed = Signal(object)
    menu_asked = Signal(str, QPoint)  # for the chart of that name

    def __init__(self, theme: Theme, n_spare_views: int = 0) -> None:
        """Make `n_spare_views` views now, which is quicker than in the middle of a run."""
        super().__init__()
        self.sheet: Sheet | None = None
        self.views: dict[str, ChartView] = {}
        self._theme = theme
        self._faded = False
        self._zoom = NO_ZOOM
        self._spare_views = [self._make_view() for _ in range(n_spare_views)]
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_sheet(self, sheet: Sheet) -> None:
        for _ in self.show_in_stages(sheet):
            pass

    def show_in_stages(self, sheet: Sheet) -> Iterator[bool]:
        """Show a sheet, and yield after every few charts, so that the caller can let the event loop turn."""
        is_same_grid = self.sheet and (sheet.grid, sheet.widths) == (self.sheet.grid, self.sheet.widths)
        if not is_same_grid:
            self._change_grid(sheet)
            yield True
        self.sheet = sheet
        for count, (name, chart) in enumerate(sheet.charts.items(), 1):
            self.views[name].setAccessibleName(chart.title)
            self.views[name].show_chart(chart)
            if count % CHARTS_PER_STAGE == 0:
                yield True

    def show_chart(self, name: str, chart: Chart) -> None:
        """Replace one chart of the sheet."""
        assert self.sheet
        self.sheet = replace(self.sheet, charts={**self.sheet.charts, name: chart})
        self.views[name].show_chart(chart)

    def clear(self, keep: Collection[str] = ()) -> None:
        """Take away the sheet. The views that are named in `keep` stay, and so keep their hold on the pointer."""
        for name, view in list(self.views.items()):
            if name not in keep:
                view.show_chart(None)
                view.hide()
                self._spare_views.append(self.views.pop(name))
        self.sheet = None
        self.updateGeometry()

    def set_faded(self, faded: bool) -> None:
        """Fade the charts that are out of date. The truth never is, since it is drawn from the study."""
        self._faded = faded
        for name, view in self.views.items():
            view.set_faded(faded and name != TRUTH_PANEL.name)

    def set_zoom(self, zoom: Zoom) -> None:
        self._zoom = zoom
        for view in self.views.values():
            view.set_zoom(zoom)

    def sizeHint(self) -> QSize:
        return self._size_for_charts_of(PREFERRED_SIZE)

    def minimumSizeHint(self) -> QSize:
        return self._size_for_charts_of(MIN_SIZE)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_views()

    def _size_for_charts_of(self, chart_size: QSize) -> QSize:
        if self.sheet is None:
            return QSize(0, 0)
        n_across = max(len(set(row)) for row in self.sheet.grid)
        n_down = max(len(set(column)) for column in zip(*self.sheet.grid, strict=True))
        return QSize(n_across * chart_size.width(), n_down * chart_size.height())

    def _change_grid(self, sheet: Sheet) -> None:
        self.clear(keep=sheet.charts)
        self.sheet = sheet
        self.views = {name: self.views.get(name) or self._take_spare_view() for name in sheet.charts}
        self._place_views()
        for view in self.views.values():
            view.show()
        self.set_zoom(self._zoom)
        self.set_faded(self._faded)
        self.updateGeometry()

    def _place_views(self) -> None:
        if self.sheet:
            for name, cell in grid_cells(self.sheet, Box(0, 0, self.width(), self.height())).items():
                left, top, right, bottom = map(round, (cell.left, cell.top, cell.right, cell.bottom))
                self.views[name].setGeometry(left, top, right - left, bottom - top)

    def _take_spare_view(self) -> ChartView:
        return self._spare_views.pop() if self._spare_views else self._make_view()

    def _make_view(self) -> ChartView:
        view = ChartView(self._theme)
        view.setParent(self)
        view.setMinimumSize(0, 0)  # it must fit its cell; the sheet as a whole has a minimum
        view.hide()
        view.hovered.connect(self.hovered)
        view.picked.connect(self.picked)
        view.touched.connect(self.touched)
        view.zoomed.connect(self.zoomed)
        view.menu_asked.connect(self._ask_for_menu)
        return view

    def _ask_for_menu(self, position: QPoint) -> None:
        name = next(name for name, view in self.views.items() if view is self.sender())
        self.menu_asked.emit(name, position)

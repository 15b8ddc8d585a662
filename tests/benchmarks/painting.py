"""What a slider step costs with pyqtgraph's own items, and with bvdesk's painter: python -m tests.benchmarks.painting

Both draw the same charts, which are built beforehand, in a widget of the same size. The times are of the CPU, and take in
the layout and the paint. pyqtgraph keeps its items from step to step, and is given only what has changed.
"""

import statistics
import time

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPen

import bvdesk
from bvdesk.charts.arrangements import sheets_of
from bvdesk.charts.chart import Band, Line
from bvdesk.charts.focus import Focus
from bvdesk.charts.raster import Raster
from bvdesk.charts.style import colour_table
from bvdesk.charts.view import View
from bvdesk.engine.study.presets import preset
from bvdesk.gui.app import application
from bvdesk.gui.canvas.layers import SYMBOLS
from bvdesk.gui.canvas.sheet_view import SheetView
from bvdesk.gui.widgets.theme import Theme

PRESETS = ("figure-04", "polynomial-degree")
SIZE = (1000, 520)
ROUNDS = 3


class NativePlot:
    """A chart as a PlotItem, with its AxisItems, a LegendItem and a ColorBarItem."""

    def __init__(self, plot, theme):
        self.plot, self.theme, self.chart = plot, theme, None
        self.items = {}  # by the layer's index and type
        self.legend = plot.addLegend()
        self.bar = None

    def show_chart(self, chart):
        old, self.chart = self.chart, chart
        if old is None or old.title != chart.title:
            self.plot.setTitle(chart.title)
        if old is None or (old.x, old.y) != (chart.x, chart.y):
            self.plot.setLabels(bottom=chart.x.label, left=chart.y.label)
            self.plot.setRange(xRange=(chart.x.low, chart.x.high), yRange=(chart.y.low, chart.y.high), padding=0)
        if old is None or old.legend != chart.legend:
            self.legend.clear()
            for name, pen in chart.legend:
                self.legend.addItem(pg.PlotDataItem(**self.style(pen)), name)
        if chart.colour_bar and self.bar is None:
            colours = pg.ColorMap(None, colour_table(chart.colour_bar.palette))
            self.bar = pg.ColorBarItem(
                (chart.colour_bar.low, chart.colour_bar.high), colorMap=colours, interactive=False
            )
            self.plot.layout.addItem(self.bar, 2, 5)
        old_layers = dict(enumerate(old.layers + old.pointers)) if old else {}
        for index, layer in enumerate(chart.layers + chart.pointers):
            if old_layers.get(index) != layer:
                self.show_layer(index, layer)

    def show_layer(self, index, layer):
        if isinstance(layer, Raster):
            left, right, bottom, top = layer.extent
            image = self.item(index, layer, lambda: pg.ImageItem(axisOrder="row-major"))
            image.setImage(layer.pixels(), autoLevels=False, rect=QRectF(left, bottom, right - left, top - bottom))
        elif isinstance(layer, Line):
            line = self.item(index, layer, lambda: pg.PlotDataItem(**self.style(layer.pen)))
            line.setData(layer.x, self.chart.y.clip_outliers(layer.y))
        elif isinstance(layer, Band):
            brush = self.theme.colour(layer.ink, layer.opacity)
            band = self.item(index, layer, lambda: pg.FillBetweenItem(pg.PlotCurveItem(), pg.PlotCurveItem(), brush))
            for curve, edge in zip(band.curves, (layer.low, layer.high), strict=True):
                curve.setData(layer.x, self.chart.y.clip_outliers(edge))

    def item(self, index, layer, make):
        key = (index, type(layer))
        if key not in self.items:
            self.items[key] = make()
            self.plot.addItem(self.items[key])
        return self.items[key]

    def style(self, pen):
        colour = self.theme.colour(pen.ink, pen.opacity)
        stroke = pg.mkPen(colour, width=pen.width, dash=pen.dash or None) if pen.width else QPen(Qt.PenStyle.NoPen)
        markers = {
            "symbol": SYMBOLS.get(pen.marker),
            "symbolSize": pen.size,
            "symbolPen": colour,
            "symbolBrush": colour,
        }
        return {"pen": stroke, "connect": "finite", "antialias": True} | (markers if pen.marker else {})


class NativeSheet(pg.GraphicsLayoutWidget):
    """The first chart above the others, in pyqtgraph's own layout."""

    def __init__(self, theme, names):
        super().__init__()
        self.setBackground(theme.colour("background"))
        first, *others = names
        plots = {first: self.addPlot(0, 0, colspan=len(others))}
        plots |= {name: self.addPlot(1, column) for column, name in enumerate(others)}
        self.plots = {name: NativePlot(plot, theme) for name, plot in plots.items()}

    def show_sheet(self, sheet):
        for name, chart in sheet.charts.items():
            self.plots[name].show_chart(chart)


def time_steps(app, widget, sheets):
    times = []
    for sheet in sheets:
        start = time.process_time()
        widget.show_sheet(sheet)
        app.processEvents()
        app.processEvents()
        times.append(1e3 * (time.process_time() - start))
    return times


def main():
    app = application()
    theme = Theme("light", app)
    print("| A step of the slider, median ms of CPU | pyqtgraph's items | bvdesk's painter |")
    for name in PRESETS:
        result = bvdesk.run(preset(name).mapping() | {"replicates": 30})

        def build_sheets(result=result):
            return [sheets_of(Focus(result, View(step=step)))[0] for step in range(len(result.steps[0]))]

        times = {NativeSheet(theme, build_sheets()[0].charts): [], SheetView(theme): []}
        for _ in range(ROUNDS):
            for widget, measured in times.items():
                widget.resize(*SIZE)
                widget.show()
                warm_up, *sheets = build_sheets()
                time_steps(app, widget, [warm_up] * 3)
                measured += time_steps(app, widget, sheets)
                widget.hide()
        print(f"| {name} |", *(f"{statistics.median(measured):.1f} |" for measured in times.values()))


if __name__ == "__main__":
    main()

"""Charts on the screen.

`SheetView` holds a `ChartView` for each chart, which handles the pointer. `bvdesk.charts.layout` places a chart's
parts, `chart_painter` paints those around the data, and `layers` paints the data.
"""

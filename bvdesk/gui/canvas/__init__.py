"""Charts, and an author's words, on the screen.

`SheetView` shows one page of a layout's sheets, as `bvdesk.charts.layout` places it, with a `ChartView` for each chart
and a `Pager` below. A `ChartView` answers the pointer and the keys, and is a `ChartPicture`, which paints:
`chart_painter` the parts around the data, and `layers` the data. A `ProseView` shows the words.
"""

"""Where everything goes around the data of a chart, and where the charts of a sheet go on a page.

A renderer says how it measures text, in `Metrics`, and paints the boxes that it gets back. Lengths are in the
renderer's unit: pixels on the screen, points in exports. The origin is at the top left, and y grows downwards.
"""

"""Results as charts. A chart is a description, free of Qt and matplotlib, that the window and the exports both draw.

A `view` says what the user chose to see, and a `focus` holds that to what a result has. The `builders` make a `chart` of a
focus, and declare it as a panel in the `registry`. `arrangements` and `catalogue` put panels together on sheets, and `layout`
gives every title, legend and plot its box.
"""

"""Results as charts. A chart is a description, free of Qt, that the window and the exports both draw."""

import bvdesk.charts.view  # noqa  # OBSOLETE: goes with the forwarder of Focus at the end of view.py

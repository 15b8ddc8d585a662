from bvdesk.charts.steady_scales import SteadyScales  # noqa  # FORWARD

SHARED = "y"  # OBSOLETE: ask `chart.y.quantity is Quantity.TARGET`

from bvdesk.charts.emphasis import highlight_term as lit  # noqa  # FORWARD
from bvdesk.charts.emphasis import magnify as magnified  # noqa  # FORWARD
from bvdesk.charts.emphasis import shows_term as shows  # noqa  # FORWARD

from bvdesk.charts.builders.error_curves import cursor_at  # noqa  # FORWARD
from bvdesk.charts.builders.error_curves import error_curves as curves  # noqa  # FORWARD

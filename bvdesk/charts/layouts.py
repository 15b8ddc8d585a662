from bvdesk.charts.arrangements import LAYOUT_TITLES  # noqa  # FORWARD
from bvdesk.charts.arrangements import hands_on_sheet as hands_on  # noqa  # FORWARD
from bvdesk.charts.arrangements import layout_sheet  # noqa  # FORWARD

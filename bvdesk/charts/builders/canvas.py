from bvdesk.charts.builders.truth import has_editable_truth as can_be_drawn  # noqa  # FORWARD
from bvdesk.charts.builders.truth import truth_chart as canvas  # noqa  # FORWARD

from bvdesk.charts.builders.geometries import dataset_preview as preview  # noqa  # FORWARD
from bvdesk.charts.builders.geometries import inspector_chart as inspector  # noqa  # FORWARD
from bvdesk.charts.builders.geometries import overview_sheet as panels  # noqa  # FORWARD
from bvdesk.charts.catalogue import side_chart  # noqa  # FORWARD
from bvdesk.charts.equation import caption  # noqa  # FORWARD

from bvdesk.export.formats import ALL_SCENES  # noqa  # FORWARD
from bvdesk.export.formats import THIS_SCENE as SCENE  # noqa  # FORWARD
from bvdesk.export.formats import ExportRequest as Order  # noqa  # FORWARD

from bvdesk.tables.frame import Outline  # noqa  # FORWARD
from bvdesk.tables.frame import placeholder_indices as unknown_places  # noqa  # FORWARD
from bvdesk.tables.frame import placeholder_values as unknown_values  # noqa  # FORWARD

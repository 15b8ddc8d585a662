from bvdesk.tables.options import TYPE_LABELS  # noqa  # FORWARD
from bvdesk.tables.options import TableError  # noqa  # FORWARD

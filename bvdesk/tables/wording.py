from bvdesk.tables.decisions import OMISSION_LABELS as OMISSIONS  # noqa  # FORWARD
from bvdesk.tables.decisions import describe_decisions as sentences  # noqa  # FORWARD

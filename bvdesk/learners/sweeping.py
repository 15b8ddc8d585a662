from bvdesk.learners.families import Family as Family  # FORWARD
from bvdesk.learners.families import group_into_families as families  # noqa  # FORWARD

from bvdesk.tables.columns import Column  # noqa  # FORWARD

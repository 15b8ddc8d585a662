from bvdesk.export.tables import to_terminal_text as result_text  # noqa  # FORWARD

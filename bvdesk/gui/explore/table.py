from bvdesk.gui.explore.table_tab import TableTab as TablePanel  # noqa  # FORWARD

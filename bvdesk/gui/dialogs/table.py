from bvdesk.gui.dialogs.table_preview import TableDialog as TableDialog  # FORWARD

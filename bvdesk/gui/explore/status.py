from bvdesk.gui.explore.status_bar import StatusBar as StatusBar  # FORWARD

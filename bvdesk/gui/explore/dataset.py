from bvdesk.gui.explore.dataset_panel import DatasetPanel as DatasetPanel  # FORWARD

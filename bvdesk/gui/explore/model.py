from bvdesk.gui.explore.model_panel import ModelPanel as ModelPanel  # FORWARD

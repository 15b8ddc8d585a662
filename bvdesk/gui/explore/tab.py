from bvdesk.gui.explore.explore_tab import ExploreTab as ExplorePanel  # noqa  # FORWARD

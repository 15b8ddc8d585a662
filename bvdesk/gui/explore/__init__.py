"""The laboratory: the Dataset and Model panels, the Explore and Table tabs, and the status bar."""

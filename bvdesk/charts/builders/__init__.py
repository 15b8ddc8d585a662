"""The charts of a result, by subject. A module lists the panels that it builds in `PANELS`; see `charts.registry`."""

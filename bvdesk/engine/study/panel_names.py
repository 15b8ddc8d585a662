"""OBSOLETE: use charts.registry.panel_titles."""

from pkgutil import resolve_name

PANELS: dict[str, str] = resolve_name("bvdesk.charts.registry:panel_titles")()  # OBSOLETE

"""Widgets, forms, shortcuts and the theme that every part of the window shares."""

"""Figures, tables, animations and pages, made of results and scenes."""

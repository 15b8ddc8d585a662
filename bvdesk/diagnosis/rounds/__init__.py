"""Judging fits on held-out rows, where the truth is not known."""

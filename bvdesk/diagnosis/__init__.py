"""Diagnosing a model on the user's own table."""

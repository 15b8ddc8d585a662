"""Evaluating fits against a truth that is known, on fresh training sets."""

"""Handwritten digits as 16 × 16 binary images."""

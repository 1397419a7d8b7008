"""Exact searches for the best thing to do from a position."""

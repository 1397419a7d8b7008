"""Paying for a route, dealing and scoring: compiled, and written once for all the layers above."""

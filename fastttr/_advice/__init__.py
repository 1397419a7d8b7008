"""Advice for one player: the advisor with its plans, hints and reviews."""

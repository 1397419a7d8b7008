"""Improving on a bot's move by playing re-dealt games on from each of its best few."""

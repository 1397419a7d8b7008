"""The bot that improves on the planner by playing games out."""

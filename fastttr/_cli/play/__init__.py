"""A game against the bots behind `fastttr play`, and games told move by move."""

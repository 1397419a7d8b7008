"""What a draw is worth: a small learned model on top of the exact queries."""

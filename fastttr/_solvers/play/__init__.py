"""The best play from a hand of cards."""

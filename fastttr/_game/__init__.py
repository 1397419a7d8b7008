"""Turns and hidden cards: the compiled rules of the whole game, and `Game` on top of them."""

"""For designers of maps: studies over many games, and decks of tickets."""

"""One player's companion for a game at the table."""

"""Studies of a board: what happens to its tickets, routes and seats over many games."""

"""The best network on a board: branch and bound over tickets, and then over routes."""

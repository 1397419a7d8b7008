"""The guess at tickets is in the game layer."""

from fastttr._game.guess import guess_tickets

__all__ = ["guess_tickets"]

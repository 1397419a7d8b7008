"""A game that starts from an advisor's table, for the advice that plays it out."""

from typing import Any, NamedTuple

from fastttr._advice.players import require_players
from fastttr._game.assumptions import fill_in
from fastttr._game.game import Game
from fastttr._game.observation import view_words
from fastttr._queries.view import View


class Start(NamedTuple):
    view: View
    """With every count filled in."""
    game: Game
    assumed: tuple[str, ...]


def start_from(view: View, **told: Any) -> Start:
    """`told` is as for `fill_in`. Counts that do not add up are refused."""
    players = require_players(view, "how the game goes on")
    filled, assumed = fill_in(view, **told)
    game = Game._from_view(filled.board, players, 0, view_words(filled, as_told=True))
    return Start(filled, game, assumed)

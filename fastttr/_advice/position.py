"""See `assumptions.py`."""

from dataclasses import replace
from types import SimpleNamespace
from typing import Any, NamedTuple

from fastttr._advice.assumptions import _likely_cards, fill_in, filled_words
from fastttr._queries.telling import with_trains


class StandIn(NamedTuple):
    table: Any
    view: Any
    assumed: Any
    has_all_routes: bool


def stand_in(view: Any, trains: Any = None, theirs: Any = None) -> StandIn:
    if trains is not None or theirs is not None:
        view = with_trains(view, trains, theirs)
    filled, assumed = fill_in(view)
    table = SimpleNamespace(**vars(filled), seats=filled.players, pile=filled._in_pile)
    return StandIn(table, filled_words(filled), assumed, filled._has_all_routes)


def table_from_game(game: Any, seat: int) -> Any:
    return game.view(seat)


def likely_cards(view: Any, trains: Any) -> list[int]:
    return _likely_cards(replace(view, trains=trains))

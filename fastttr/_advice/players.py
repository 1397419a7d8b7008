"""The number of players, and what turns on it: the last round and the scores. None is guessed."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastttr._base.errors import FastTTRError, errors_in
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._board.board import Board
from fastttr._board.constants import FREE
from fastttr._board.holdings import counts_on
from fastttr._map_rules._rule import Count
from fastttr._queries import inputs
from fastttr._queries.telling import with_route, with_station
from fastttr._queries.view import View
from fastttr._rules.standings import Score, Standings, score_seats

NO_PLAYERS = "the number of players is not known"
CLOSED_TWIN = "whether a claim has closed the other half of its double route"


class UnknownPlayersError(FastTTRError):
    """The commands and the prompt catch this, to say how each of them takes the number."""

    def __init__(self, what: str) -> None:
        super().__init__(what)
        self.reason = f"{what} depends on the number of players"

    def __str__(self) -> str:
        return f"{self.reason}; give players, or call set_players"


def require_players(view: View, what: str) -> int:
    if view.players is None:
        raise UnknownPlayersError(what)
    return view.players


def check_twins(view: View) -> None:
    """Refuse a question about the free routes, if nothing says which of them are closed."""
    if view.players is None and are_twins_in_doubt(view.board, view._owners, view.seat):
        raise UnknownPlayersError(CLOSED_TWIN)


def are_twins_in_doubt(board: Board, owners: ArrayLike, seat: int) -> bool:
    """Whether the queries need `players` for a position, or for any of a batch."""
    try:
        inputs.require_players(board, np.array(owners, np.int8, ndmin=2), inputs.SEAT_ROWS[seat])
    except FastTTRError:
        return True
    return False


def with_players(view: View, players: object) -> View:
    """Everything is built again, so that whatever contradicts the number is refused."""
    rules = view.board.rules
    count = whole_number(players, "players", rules.min_players, rules.max_players)
    with errors_in(f"this cannot be a game for {count}"):
        _check_seats(view, count)
        after = replace(view, players=count, routes=(), stations=(), unlisted_trains=0)
        for route, owner in view._claims:
            after = with_route(after, route, after._owner_of(owner))
        for city, owner in view._built:
            after = with_station(after, view.board.cities[city], after._owner_of(owner))
    return replace(
        after,
        unlisted_trains=view.unlisted_trains,
        card_counts=after._by_seat(view._told(view.card_counts)),
        ticket_counts=after._by_seat(view._told(view.ticket_counts)),
        seen_cards=after._by_seat(dict(enumerate(view.seen_cards or ())), {}),
        **{c.name: _for_seats(after, c) for c in counts_on(view.board) if c.by_seat},
    )


def _for_seats(view: View, count: Count) -> Any:
    items = dict(enumerate(getattr(view, count.name) or ()))
    return view._by_seat(items, {} if count.blank == 0 else None)


def _check_seats(view: View, count: int) -> None:
    if view._names and len(view._names) != count:
        raise FastTTRError(f"its players are {', '.join(view._names)}")
    last = max(replace(view, players=None)._seat_count - 1, view._acting)
    if last >= count:
        raise FastTTRError(f"seat {last} is in use, and seats count from 0")
    if view.players == 2 and count != 2 and set(view._builders) - {view.seat}:
        raise FastTTRError('what "someone" built went to your one opponent; take it back first')


def last_round_warning(view: View) -> str | None:
    """What "someone" has laid says more, the fewer opponents share it."""
    warning = warning_so_far(view)
    if view.players is not None:
        return warning
    fewest = max(2, view.board.rules.min_players, view._seat_count)
    if warning_so_far(replace(view, players=fewest)) != warning:
        raise UnknownPlayersError("how near the last round is")
    return warning


def fewest_trains(view: View) -> tuple[int, str]:
    """The fewest that a seat surely has left, going by those that I know of, and who has them."""
    rules = view.board.rules
    fewest, seat = min((view._trains_left(seat), seat) for seat in range(view._seat_count))
    who = f"{view._subject(seat, 'have', 'has')} {counted(fewest, 'train')} left"
    if view.players and view.players > 1:
        # However the unnamed claims are shared, some opponent has laid the average or more.
        theirs = sum(view._laid) - view._laid[view.seat]
        at_most = max(0, rules.trains + -theirs // (view.players - 1))
        if at_most < fewest:
            fewest, who = at_most, f"an opponent has at most {counted(at_most, 'train')} left"
    if view.their_trains is not None and view.their_trains < fewest:
        fewest = view.their_trains
        who = f"the opponents have at most {counted(fewest, 'train')} left"
    return fewest, who


def warning_so_far(view: View) -> str | None:
    """Of the last round, going by the seats that I know of."""
    rules, (fewest, who) = view.board.rules, fewest_trains(view)
    if fewest <= rules.last_round_trains:
        return f"This is the last round: {who}."
    free = view.board._compiled.graph.routes["length"][view._owners == FREE]
    if fewest - free.max(initial=0) <= rules.last_round_trains:
        return f"The last round is near: {who}."
    return None


def standings_of(view: View) -> Standings:
    require_players(view, "who leads")
    return _scored(view, _unknown_hands(view))


def score_of(view: View, seat: int) -> Score:
    unknown = _unknown_hands(view)
    if view.players is None:
        # Anybody may sit in the seats that I have not heard of.
        seats = max(view.board.rules.max_players, view._seat_count, seat + 1)
        unknown += range(view._seat_count, seats)
        view = replace(view, players=seats)
    return _scored(view, unknown).scores[seat]


def _unknown_hands(view: View) -> list[int]:
    """Only a count can show that the tickets which I was told of are all that a seat holds."""
    if not view.board.tickets:
        return []
    counts = view._told(view.ticket_counts)
    return [seat for seat in view._opponents if counts.get(seat) != len(view._tickets_of(seat))]


def _scored(view: View, unknown: list[int]) -> Standings:
    seats = range(view._seat_count)
    hands = [[card.ticket for card in view._tickets_of(seat)] for seat in seats]
    names = [view._name_of(seat) for seat in seats]
    stations, taken = view._station_owners, view._holdings
    return score_seats(view.board, view._owners, hands, stations, names, taken, unknown)

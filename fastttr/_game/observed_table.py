"""From what one seat knows to a VIEW record whose counts all add up.

The sampling kernel trusts its view completely, so nothing may get past these checks.
"""

from collections.abc import Collection, Mapping
from typing import Any

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, quoted
from fastttr._board.constants import FREE
from fastttr._board.names import suggestion
from fastttr._game import entries
from fastttr._game.knowledge import Knowledge
from fastttr._game.layout import (
    MIX,
    NOT_LAST_ROUND,
    OPENING,
    OPENING_MIX,
    OVER,
    PASSENGER,
    PAYING,
    PHASE_NAMES,
    TICKETS,
    TUNNEL,
    TURN,
)
from fastttr._game.observed import Observed
from fastttr._game.observed_cards import fill_cards
from fastttr._game.observed_claim import claim_fields, fill_claim
from fastttr._game.observed_passengers import fill_passengers
from fastttr._game.observed_tickets import fill_tickets
from fastttr._game.setup import board_words, checked_seed
from fastttr._game.turns import IDLE_ROUNDS
from fastttr._rules.worth import points_of

_MAX_TURN = 2**30


def view_words(
    known: Knowledge, details: Mapping[str, Any], seed: int = 0, unknown: Collection[str] = ()
) -> Ints:
    """The words of a VIEW. Every route and station in `known` must belong to a seat.

    `details` has the rest of a View's fields, such as the phase and the counts. `seed` picks what
    they leave out, and also my "tickets" and my "offer" if those are named in `unknown`.
    """
    layout = board_words(known.board, known.seats)
    seen = Observed(known, details, int(checked_seed(seed)))
    _fill_board(seen)
    _fill_phase(seen)
    fill_claim(seen)
    _fill_clocks(seen)
    entries.blank_seat(layout, seen.words, seen.seat)
    fill_cards(seen)
    fill_tickets(seen, unknown)
    fill_passengers(seen)
    return seen.words


def _fill_board(seen: Observed) -> None:
    table, known, board = seen.table, seen.known, seen.board
    table["owners"][:] = table["station_owners"][:] = FREE
    points = [0] * seen.players
    for route, seat in known.claims:
        table["owners"][route] = seat
        points[seat] += points_of(board.routes[route], board.rules)
    for city, seat in known.stations:
        table["station_owners"][city] = seat
        table["stations_built"][seat] += 1
    seen.settle("trains", [known.trains(seat) for seat in range(seen.players)], "the routes")
    seen.settle("route_points", points, "the routes")


def _fill_phase(seen: Observed) -> None:
    table = seen.table
    untouched = not (seen.known.claims or seen.known.stations)
    phase = TURN if seen.values["tunnel"] is None else TUNNEL
    if seen.known.offer:
        phase = OPENING if untouched and not seen.known.hand(seen.seat) else TICKETS
    if seen.values["claiming"] is not None:
        phase = PAYING if claim_fields(seen)["city"] is None else PASSENGER
    name = seen.get("phase", PHASE_NAMES[phase])
    if not isinstance(name, str) or name not in PHASE_NAMES:
        hint = suggestion(name, PHASE_NAMES) if isinstance(name, str) else ""
        raise FastTTRError(f"unknown phase {quoted(name)}{hint}")
    table["phase"] = PHASE_NAMES.index(name)
    table["player"] = seen.number("current_player", seen.seat, 0, seen.players - 1)
    if table["phase"] in (OPENING_MIX, MIX) and not seen.board.rules.mixed_tickets:
        raise FastTTRError(f"this board has one pile of tickets, so it has no phase {name!r}")
    if table["phase"] == PASSENGER and not seen.board.passengers:
        raise FastTTRError(f"this board has no passengers, so it has no phase {name!r}")
    if table["phase"] in (OPENING_MIX, OPENING) and not untouched:
        raise FastTTRError("in the opening there are no routes or stations yet")


def _fill_clocks(seen: Observed) -> None:
    table, players, rules = seen.table, seen.players, seen.board.rules
    over = int(table["phase"] == OVER)
    table["turn"] = seen.number("turn", 0, 0, _MAX_TURN)
    table["passes"] = seen.number("passes", 0, 0, players - 1 + over)
    table["idle_turns"] = seen.number("idle_turns", 0, 0, IDLE_ROUNDS * players - 1 + over)
    if seen.values["turns_left"] is not None:
        table["turns_left"] = seen.number("turns_left", 0, 1 - over, players)
        return
    trains = table["trains"].tolist()
    if seen.is_claiming:  # This claim can begin the last round only when the turn ends.
        trains[table["player"]] += seen.board.routes[table["claimed"]].trains
    # Whoever began the last round plays last. Others who are low have had their turn since.
    waits = [
        (seat - int(table["player"])) % players + 1
        for seat in range(players)
        if trains[seat] <= min(rules.last_round_trains, rules.trains - 1)
    ]
    table["turns_left"] = (0 if over else min(waits)) if waits else NOT_LAST_ROUND

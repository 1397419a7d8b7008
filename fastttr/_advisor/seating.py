"""Filling the gaps that a game cannot have: who built what, and how much each seat holds."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from fastttr._advisor.claims import obstacle
from fastttr._advisor.players import require_players
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._board.constants import OTHER
from fastttr._game.knowledge import Knowledge

Counts = Sequence[int | None] | None
"""A number for each seat. None, for one or for all, leaves it to be assumed."""
USUAL_MIX = "the opponents' share of long tickets is that of the unseen ones"


def seated(table: Knowledge, assumed: list[str]) -> Knowledge:
    """The table with no routes or stations of "someone"."""
    players = require_players(table, "how the game goes on")
    whole = _shared_out(table)
    if whole is None:
        raise FastTTRError('I cannot share out what "someone" built; say who owns each route')
    if players > 2 and any(who == OTHER for _, who in (*table.claims, *table.stations)):
        assumed.append('what "someone" built belongs to an opponent whose routes it meets')
    return whole


def _shared_out(table: Knowledge) -> Knowledge | None:
    routes, cities = table.board.routes, table.board.cities
    others = [seat for seat in range(table.seats) if seat != table.seat]
    whole = replace(
        table,
        claims=tuple(claim for claim in table.claims if claim[1] != OTHER),
        stations=tuple(built for built in table.stations if built[1] != OTHER),
    )

    def nearest(seats: list[int], *ends: object) -> int:
        met = {who for i, who in whole.claims if {routes[i].city_a, routes[i].city_b} & {*ends}}
        return max(seats, key=lambda seat: (seat in met, whole.trains(seat)))

    for i in (i for i, who in table.claims if who == OTHER):
        able = [s for s in others if whole.trains(s) >= routes[i].trains]
        if not (able := [seat for seat in able if not obstacle(whole, i, seat)]):
            return None
        seat = nearest(able, routes[i].city_a, routes[i].city_b)
        whole = replace(whole, claims=(*whole.claims, (i, seat)))
    for city in (city for city, who in table.stations if who == OTHER):
        if not (able := [seat for seat in others if whole.stations_left(seat)]):
            return None
        whole = replace(whole, stations=(*whole.stations, (city, nearest(able, cities[city]))))
    return whole


def told_counts(
    table: Knowledge, given: Counts, remembered: Mapping[int, int], what: str
) -> dict[int, int]:
    """The opponents' numbers of `what` that are known: as given now, or else as remembered."""
    given = [None] * table.seats if given is None else given
    if not isinstance(given, list | tuple) or len(given) != table.seats:
        raise FastTTRError(
            f"{what}_counts must be a list for all {table.seats} seats, not {quoted(given)}"
        )
    told = dict(remembered)
    for seat, count in enumerate(given):
        if count is not None and seat != table.seat:
            told[seat] = whole_number(count, f"{what}_counts[{seat}]", 0, 10_000)
    return told


def filled_in(
    table: Knowledge, told: Mapping[int, int], usual: list[int], what: str, assumed: list[str]
) -> list[int]:
    """How many of `what` each seat holds: as told, or else as usual. Mine is always as usual."""
    guesses = [
        f"{table.subject(seat, 'hold')} {counted(count, what)}"
        for seat, count in enumerate(usual)
        if seat not in told and seat != table.seat
    ]
    if guesses:
        assumed.append(", ".join(guesses))
    return [told.get(seat, count) for seat, count in enumerate(usual)]


def remembered_tickets(table: Knowledge) -> dict[int, int]:
    """An opponent's count, or the tickets that I was told of if they have become more."""
    return {seat: max(count, len(table.hand(seat))) for seat, count in table.ticket_counts}


def usual_ticket_counts(table: Knowledge) -> list[int]:
    """An opponent holds an opening deal's worth, or those that I was told of if they are more."""
    rules, known = table.board.rules, [len(table.hand(seat)) for seat in range(table.seats)]
    unseen = sum(rules.mixed_tickets or not table.board.tickets[i].long for i in table.unseen)
    usual = min(max(rules.first_keep, rules.first_tickets), unseen // max(1, table.seats - 1))
    return [count if seat == table.seat else max(count, usual) for seat, count in enumerate(known)]

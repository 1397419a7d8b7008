"""The tickets of an observation: mine by name, and everybody's by number."""

from typing import Any

import numpy as np

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._board.rows import fields_of
from fastttr._game.layout import OPENING, OUT, TICKET_SLOTS, TICKETS
from fastttr._game.observed import Observed

_TICKET_KEYS = ("city_a", "city_b", "points", "id")
_MAX_DEALT = 30_000
"""Leaves room in 16 bits for the rest of any game."""


def fill_tickets(seen: Observed) -> None:
    table, me = seen.table, seen.seat
    named = _Named(seen)
    held, offer, removed = (named.read(key) for key in ("tickets", "offer", "removed"))
    returned = named.read("returned")
    sizes = _offer_sizes(seen, offer)
    counts = _ticket_counts(seen, held)
    long_offered = seen.board.rules.first_long_tickets if _is_choosing(seen, me) else 0
    if seen.values["offer"] is None:
        offer = named.pick(long_offered, True) + named.pick(sizes[me] - long_offered, False)
    if seen.values["tickets"] is None:
        long_held = min(counts[me], seen.board.rules.first_long_tickets - named.long(removed))
        held = named.pick(max(0, long_held), True)
        held += named.pick(counts[me] - len(held), False)
    if (len(offer), named.long(offer)) != (sizes[me], long_offered):
        raise FastTTRError(
            f"offer must hold {counted(sizes[me], 'ticket')} now, {long_offered} of them long"
        )
    _check_put_back(seen, named, held, returned, removed)
    kept = _opening_kept(seen, counts, named.long(held))
    for key, values in (("ticket_counts", counts), ("opening_kept", kept)):
        table[key][: seen.players] = values
    table["pile_dealt"] = seen.number("pile_dealt", 0, 0, _MAX_DEALT)
    table["pile_size"] = _pile_size(seen, named, held, len(returned), removed)
    seen.mine["tickets"][: len(held)], seen.mine["offer"][: len(offer)] = held, offer
    seen.mine["ticket_places"][removed] = OUT
    _place_returned(seen, returned, named.depths)


class _Named:
    """Hands out each ticket of the deck once at most."""

    def __init__(self, seen: Observed) -> None:
        self._seen, self._tickets = seen, seen.board.tickets
        self.unseen = set(range(len(self._tickets)))
        self.depths: dict[int, Any] = {}

    def read(self, key: str) -> list[int]:
        keys = (*_TICKET_KEYS, "depth") if key == "returned" else _TICKET_KEYS
        return self._seen.rows(key, lambda row: self._take(row, keys), TICKET_SLOTS)

    def pick(self, count: int, long: bool) -> list[int]:
        choices = [i for i in sorted(self.unseen) if self._tickets[i].long == long]
        if count > len(choices):
            raise FastTTRError("the deck has too few tickets for your hand and your offer")
        picked = self._seen.shuffled(choices)[:count]
        self.unseen -= set(picked)
        return picked

    def long(self, tickets: Any) -> int:
        return sum(self._tickets[i].long for i in tickets)

    def _take(self, row: Any, keys: tuple[str, ...]) -> int:
        board = self._seen.board
        values = fields_of({"id": row} if isinstance(row, int | np.integer) else row, keys)
        ends, ids = (values["city_a"], values["city_b"]), list(range(len(self._tickets)))
        if values["id"] is None or ends[0] is not None:
            board.ticket_id(*ends)  # It refuses a ticket that is not in the deck.
            ids = board._tickets_by_pair[board._pair(*ends)]
        if values["id"] is not None:
            given = whole_number(values["id"], "a ticket's id", 0, len(self._tickets) - 1)
            ids = [i for i in ids if i == given]
        if values["points"] is not None:
            points = whole_number(values["points"], "a ticket's points", 0, 2**31)
            ids = [i for i in ids if self._tickets[i].points == points]
        if not ids:
            raise FastTTRError(f"the deck has no such ticket as {quoted(row)}")
        ticket = next((i for i in ids if i in self.unseen), None)
        if ticket is None:
            raise FastTTRError(f"the ticket {self._tickets[ids[0]]} is listed twice")
        self.unseen.remove(ticket)
        self.depths[ticket] = values.get("depth")
        return ticket


def _is_choosing(seen: Observed, seat: int) -> bool:
    """Whether a seat has still to make its opening choice."""
    return bool(seen.table["phase"] == OPENING and seat >= seen.table["player"])


def _offer_sizes(seen: Observed, offer: list[int]) -> list[int]:
    rules, player = seen.board.rules, int(seen.table["player"])
    dealt = rules.first_tickets + rules.first_long_tickets
    if seen.table["phase"] == OPENING and not dealt:
        raise FastTTRError("this board deals no tickets at the start, so it has no opening")
    sizes = [dealt * _is_choosing(seen, seat) for seat in range(seen.players)]
    if seen.table["phase"] == TICKETS:
        sizes[player] = len(offer) if offer and player == seen.seat else rules.later_tickets
        drawn = seen.by_seat("offer_sizes", sizes)[player]
        sizes[player] = whole_number(drawn, "the number of tickets drawn", 1, rules.later_tickets)
    seen.settle("offer_sizes", sizes, "the phase")
    return sizes


def _ticket_counts(seen: Observed, held: list[int]) -> list[int]:
    choosing = [_is_choosing(seen, seat) for seat in range(seen.players)]
    defaults = [0 if waits else seen.board.rules.first_keep for waits in choosing]
    exact = seen.values["tickets"] is not None
    if exact:
        defaults[seen.seat] = len(held)
    counts = seen.counts("ticket_counts", defaults, len(seen.board.tickets))
    if exact and counts[seen.seat] != len(held):
        raise FastTTRError(
            f"ticket_counts[{seen.seat}] is {counts[seen.seat]}, but tickets has {len(held)}"
        )
    for seat, count in enumerate(counts):
        if choosing[seat] and count:
            raise FastTTRError(f"seat {seat} cannot hold tickets before its opening choice")
    return counts


def _none_leave(seen: Observed) -> bool:
    return seen.board.rules.first_returns == seen.board.rules.later_returns == "under"


def _check_put_back(
    seen: Observed, named: _Named, held: list[int], returned: list[int], removed: list[int]
) -> None:
    most_long = seen.board.rules.first_long_tickets
    if _is_choosing(seen, seen.seat) and (returned or removed):
        raise FastTTRError("nothing is returned or removed before your opening choice")
    if named.long(returned):
        raise FastTTRError("a long ticket never goes under the pile; list it in removed")
    if _none_leave(seen) and len(removed) > named.long(removed):
        raise FastTTRError("on this board tickets go under the pile; list them in returned")
    if named.long(held + removed) > most_long:
        raise FastTTRError(f"a player is dealt only {counted(most_long, 'long ticket')}")


def _opening_kept(seen: Observed, counts: list[int], my_long: int) -> list[int]:
    rules = seen.board.rules
    most = [min(count, rules.first_tickets + rules.first_long_tickets) for count in counts]
    most[seen.seat] = min(counts[seen.seat], rules.first_tickets + my_long)
    kept = seen.counts("opening_kept", most, TICKET_SLOTS)
    for seat, count in enumerate(kept):
        fewest = my_long if seat == seen.seat else 0
        whole_number(count, f"opening_kept[{seat}]", fewest, most[seat])
        if seen.table["phase"] == OPENING and count != counts[seat]:
            raise FastTTRError(f"seat {seat} cannot hold {counts[seat]} tickets in the opening")
    return kept


def _pile_size(
    seen: Observed, named: _Named, held: list[int], returned: int, removed: list[int]
) -> int:
    """The pile has the regular tickets that nobody holds, less any that have left the game."""
    table, rules = seen.table, seen.board.rules
    largest = len(named.unseen) - named.long(named.unseen) + returned
    doubt = 0  # Opponents' tickets that are counted as long, and may not be.
    declined = named.long(removed) - len(removed)  # In the opening, and not listed.
    for seat in range(seen.players):
        kept, mine = int(table["opening_kept"][seat]), seat == seen.seat
        long = named.long(held) if mine else min(kept, rules.first_long_tickets)
        if _is_choosing(seen, seat):
            largest -= 0 if mine else rules.first_tickets
            continue
        declined += rules.first_tickets - (kept - long)
        if not mine:
            largest -= int(table["ticket_counts"][seat] + table["offer_sizes"][seat]) - long
            doubt += long - max(0, kept - rules.first_tickets)
    if largest < returned:
        raise FastTTRError(
            f"ticket_counts and the offers take {counted(returned - largest, 'ticket')} more "
            "than the deck has"
        )
    likely = largest - max(0, declined) * (rules.first_returns != "under")
    smallest = max(returned, largest - doubt if _none_leave(seen) else 0)
    return seen.number("pile_size", max(likely, smallest), smallest, largest)


def _place_returned(seen: Observed, returned: list[int], depths: dict[int, Any]) -> None:
    size, taken = int(seen.table["pile_size"]), set()
    for i, ticket in enumerate(returned):
        depth = size - len(returned) + i if depths[ticket] is None else depths[ticket]
        depth = whole_number(depth, f"the depth of returned[{i}]", 0, size - 1)
        if depth in taken:
            raise FastTTRError(f"returned has two tickets at depth {depth}")
        taken.add(depth)
        seen.mine["ticket_places"][ticket] = (int(seen.table["pile_dealt"]) + depth) % TICKET_SLOTS

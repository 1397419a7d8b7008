"""The tickets of an observation: mine by name, and everybody's by number."""

from collections.abc import Collection, Iterable

from fastttr._base.errors import FastTTRError
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._game.knowledge import Card
from fastttr._game.layout import OPENING, OUT, TICKET_SLOTS, TICKETS
from fastttr._game.observed import Observed
from fastttr._game.position import RETURNED_KEYS, ticket_fields

_MAX_DEALT = 30_000
"""Leaves room in 16 bits for the rest of any game."""


def fill_tickets(seen: Observed, unknown: Collection[str]) -> None:
    table, me, known, rules = seen.table, seen.seat, seen.known, seen.board.rules
    held, offer, removed = _ids(known.hand(me)), _ids(known.offer), known.removed
    # A view has no place for the tickets that an opponent is known to hold.
    unseen = set(range(len(seen.board.tickets))) - {*held, *offer, *removed, *known.returned}
    sizes = _offer_sizes(seen, offer)
    counts = _ticket_counts(seen, held, "tickets" not in unknown)
    long_offered = rules.first_long_tickets if _is_choosing(seen, me) else 0
    if "offer" in unknown:
        offer = _pick(seen, unseen, long_offered, sizes[me])
    if "tickets" in unknown:
        long_held = min(counts[me], rules.first_long_tickets - _long(seen, removed))
        held = _pick(seen, unseen, long_held, counts[me])
    if (len(offer), _long(seen, offer)) != (sizes[me], long_offered):
        raise FastTTRError(
            f"offer must hold {counted(sizes[me], 'ticket')} now, {long_offered} of them long"
        )
    if _is_choosing(seen, me) and (seen.values["returned"] or seen.values["removed"]):
        raise FastTTRError("nothing is returned or removed before your opening choice")
    kept = _opening_kept(seen, counts, _long(seen, held))
    _check_long_tickets(seen, kept, _long(seen, unseen))
    for key, values in (("ticket_counts", counts), ("opening_kept", kept)):
        table[key][: seen.players] = values
    table["pile_dealt"] = seen.number("pile_dealt", 0, 0, _MAX_DEALT)
    table["pile_size"] = _pile_size(seen, unseen, held, removed)
    seen.mine["tickets"][: len(held)], seen.mine["offer"][: len(offer)] = held, offer
    seen.mine["ticket_places"][removed] = OUT
    _place_returned(seen)


def _ids(cards: Iterable[Card]) -> list[int]:
    ids = []
    for card in cards:
        if card.id is None:
            raise FastTTRError(f"a hint needs tickets from the board's deck, not {card.ticket}")
        ids.append(card.id)
    return ids


def _long(seen: Observed, tickets: Iterable[int]) -> int:
    return sum(seen.board.tickets[i].long for i in tickets)


def _pick(seen: Observed, unseen: set[int], long: int, total: int) -> list[int]:
    """Take `total` tickets out of `unseen` by chance, of which the first `long` are long ones."""
    picked: list[int] = []
    for is_long, count in ((True, long), (False, total - long)):
        choices = [i for i in sorted(unseen) if seen.board.tickets[i].long == is_long]
        if count > len(choices):
            raise FastTTRError("the deck has too few tickets for your hand and your offer")
        picked += seen.shuffled(choices)[:count]
    unseen.difference_update(picked)
    return picked


def _is_choosing(seen: Observed, seat: int) -> bool:
    """Whether a seat has still to make its opening choice."""
    return bool(seen.table["phase"] == OPENING and seat >= seen.table["player"])


def _offer_sizes(seen: Observed, offer: list[int]) -> list[int]:
    rules, player = seen.board.rules, int(seen.table["player"])
    dealt = rules.first_tickets + rules.first_long_tickets
    if seen.table["phase"] == OPENING and not dealt:
        raise FastTTRError("this board deals no tickets at the start, so it has no opening")
    sizes = [dealt if _is_choosing(seen, seat) else 0 for seat in range(seen.players)]
    if seen.table["phase"] == TICKETS:
        sizes[player] = len(offer) if offer and player == seen.seat else rules.later_tickets
        drawn = seen.by_seat("offer_sizes", sizes)[player]
        sizes[player] = whole_number(drawn, "the number of tickets drawn", 1, rules.later_tickets)
    seen.settle("offer_sizes", sizes, "the phase")
    return sizes


def _ticket_counts(seen: Observed, held: list[int], exact: bool) -> list[int]:
    choosing = [_is_choosing(seen, seat) for seat in range(seen.players)]
    defaults = [0 if waits else seen.board.rules.first_keep for waits in choosing]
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


def _check_long_tickets(seen: Observed, kept: list[int], unseen: int) -> None:
    dealt, needed = seen.board.rules.first_long_tickets, 0
    for seat in range(seen.players):
        if seat != seen.seat:
            needed += dealt if _is_choosing(seen, seat) else min(dealt, kept[seat])
    if needed > unseen:
        raise FastTTRError(
            f"you have seen so many long tickets that only {unseen} of them can be with your "
            f"opponents, who were dealt {needed}"
        )


def _pile_size(seen: Observed, unseen: set[int], held: list[int], removed: list[int]) -> int:
    """The pile has the regular tickets that nobody holds, less any that have left the game."""
    table, rules, returned = seen.table, seen.board.rules, len(seen.known.returned)
    largest = len(unseen) - _long(seen, unseen) + returned
    doubt = 0  # Opponents' tickets that are counted as long, and may not be.
    declined = _long(seen, removed) - len(removed)  # In the opening, and not listed.
    for seat in range(seen.players):
        kept, mine = int(table["opening_kept"][seat]), seat == seen.seat
        long = _long(seen, held) if mine else min(kept, rules.first_long_tickets)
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
    likely, smallest = largest, returned
    if rules.first_returns == "out":
        likely -= max(0, declined)
    elif rules.later_returns == "under":  # No regular ticket ever leaves the game.
        smallest = max(returned, largest - doubt)
    return seen.number("pile_size", max(likely, smallest), smallest, largest)


def _place_returned(seen: Observed) -> None:
    size, returned, taken = int(seen.table["pile_size"]), seen.known.under_pile, set()
    rows = seen.rows("returned", lambda row: ticket_fields(row, RETURNED_KEYS), TICKET_SLOTS)
    depths = {i: row["depth"] for i, row in enumerate(rows) if row["depth"] is not None}
    for i, ticket in enumerate(returned):
        depth = depths.get(i, size - len(returned) + i)
        depth = whole_number(depth, f"the depth of returned[{i}]", 0, size - 1)
        if depth in taken:
            raise FastTTRError(f"returned has two tickets at depth {depth}")
        taken.add(depth)
        seen.mine["ticket_places"][ticket] = (int(seen.table["pile_dealt"]) + depth) % TICKET_SLOTS

"""The tickets of an observation: mine by name, and everybody's by number."""

from collections.abc import Collection, Iterable

from fastttr._base.errors import FastTTRError
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._game.knowledge import Card
from fastttr._game.layout import OPENING, OPENING_MIX, OUT, TICKET_SLOTS, TICKETS
from fastttr._game.observed import Observed
from fastttr._game.observed_piles import fill_long_counts, fill_piles
from fastttr._game.position import RETURNED_KEYS, ticket_fields
from fastttr._game.view import LONG_COUNTERS, LONG_PER_SEAT

_MAX_DEALT = 30_000
"""Leaves room in 16 bits for the rest of any game."""


def fill_tickets(seen: Observed, unknown: Collection[str]) -> None:
    table, me, known = seen.table, seen.seat, seen.known
    held, offer, removed = _ids(known.hand(me)), _ids(known.offer), known.removed
    # A view has no place for the tickets that an opponent is known to hold.
    unseen = set(range(len(seen.board.tickets))) - {*held, *offer, *removed, *known.returned}
    sizes = _offer_sizes(seen, offer)
    counts = _ticket_counts(seen, held, "tickets" not in unknown)
    table["ticket_counts"][: seen.players] = counts
    long_held, long_offered = _my_long(
        seen, unseen, None if "tickets" in unknown else held, None if "offer" in unknown else offer
    )
    if "offer" in unknown:
        offer = _pick(seen, unseen, long_offered, sizes[me])
    if "tickets" in unknown:
        held = _pick(seen, unseen, long_held, counts[me])
    if (len(offer), _long(seen, offer)) != (sizes[me], long_offered):
        long = "" if seen.board.rules.mixed_tickets else f", {long_offered} of them long"
        raise FastTTRError(f"offer must hold {counted(sizes[me], 'ticket')} now{long}")
    if seen.is_before_choice(me) and (seen.values["returned"] or seen.values["removed"]):
        raise FastTTRError("nothing is returned or removed before your opening choice")
    table["opening_kept"][: seen.players] = kept = _opening_kept(seen, counts, _long(seen, held))
    table["pile_dealt"] = seen.number("pile_dealt", 0, 0, _MAX_DEALT)
    if seen.board.rules.mixed_tickets:
        table["long_pile_dealt"] = seen.number("long_pile_dealt", 0, 0, _MAX_DEALT)
        fill_piles(seen, unseen)
    else:
        _check_long_tickets(seen, kept, _long(seen, unseen))
        table["pile_size"] = _pile_size(seen, unseen, held, removed)
    seen.mine["tickets"][: len(held)], seen.mine["offer"][: len(offer)] = held, offer
    seen.mine["ticket_places"][removed] = OUT
    _place_returned(seen)


def _my_long(
    seen: Observed, unseen: set[int], held: list[int] | None, offer: list[int] | None
) -> tuple[int, int]:
    """How many long tickets to deal into my hand, and how many my offer has."""
    table, me, rules = seen.table, seen.seat, seen.board.rules
    if rules.mixed_tickets:
        fill_long_counts(seen, unseen, {"long_counts": held, "long_offered": offer})
        return int(table["long_counts"][me]), int(table["long_offered"][me])
    seen.refuse((*LONG_COUNTERS, *LONG_PER_SEAT), "second pile of tickets")
    not_removed = rules.first_long_tickets - _long(seen, seen.known.removed)
    long_held = min(int(table["ticket_counts"][me]), not_removed, rules.most_long_kept)
    return long_held, rules.first_long_tickets if seen.is_before_choice(me) else 0


def _most_long(seen: Observed) -> int:
    """The long tickets that a seat can have from a deal that is not mixed."""
    return min(seen.board.rules.first_long_tickets, seen.board.rules.most_long_kept)


def _ids(cards: Iterable[Card]) -> list[int]:
    ids = []
    for card in cards:
        if card.id is None:
            raise FastTTRError(f"a hint needs tickets from the board's deck, not {card.ticket}")
        ids.append(card.id)
    return ids


def _long(seen: Observed, tickets: Iterable[int]) -> int:
    return len(seen.of_kind(tickets, True))


def _pick(seen: Observed, unseen: set[int], long: int, total: int) -> list[int]:
    """Take `total` tickets out of `unseen` by chance, of which the first `long` are long ones."""
    picked: list[int] = []
    for is_long, count in ((True, long), (False, total - long)):
        choices = seen.of_kind(sorted(unseen), is_long)
        if count > len(choices):
            raise FastTTRError("the deck has too few tickets for your hand and your offer")
        picked += seen.shuffled(choices)[:count]
    unseen.difference_update(picked)
    return picked


def _offer_sizes(seen: Observed, offer: list[int]) -> list[int]:
    rules, player = seen.board.rules, int(seen.table["player"])
    dealt = rules.first_tickets + rules.first_long_tickets
    if seen.table["phase"] in (OPENING_MIX, OPENING) and not dealt:
        raise FastTTRError("this board deals no tickets at the start, so it has no opening")
    sizes = [dealt if seen.is_before_choice(seat) else 0 for seat in range(seen.players)]
    if seen.table["phase"] == OPENING_MIX:
        sizes[player:] = [0] * (seen.players - player)
    if seen.table["phase"] == TICKETS:
        sizes[player] = len(offer) if offer and player == seen.seat else rules.later_tickets
        drawn = seen.by_seat("offer_sizes", sizes)[player]
        sizes[player] = whole_number(drawn, "the number of tickets drawn", 1, rules.later_tickets)
    seen.settle("offer_sizes", sizes, "the phase")
    return sizes


def _ticket_counts(seen: Observed, held: list[int], exact: bool) -> list[int]:
    choosing = [seen.is_before_choice(seat) for seat in range(seen.players)]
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
    most = [min(count, rules.first_tickets + _most_long(seen)) for count in counts]
    my_long = 0 if rules.mixed_tickets else my_long  # A later draw may have brought those.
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
            needed += dealt if seen.is_before_choice(seat) else min(_most_long(seen), kept[seat])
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
        long = _long(seen, held) if mine else min(kept, _most_long(seen))
        if seen.is_before_choice(seat):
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
    elif rules.later_returns != "out":  # No regular ticket ever leaves the game.
        smallest = max(returned, largest - doubt)
    return seen.number("pile_size", max(likely, smallest), smallest, largest)


def _place_returned(seen: Observed) -> None:
    table, returned = seen.table, seen.known.under_pile
    rows = seen.rows("returned", lambda row: ticket_fields(row, RETURNED_KEYS), TICKET_SLOTS)
    given = {returned[i]: row["depth"] for i, row in enumerate(rows) if row["depth"] is not None}
    for is_long, pile in ((False, "pile"), (True, "long_pile")):
        size, dealt = int(table[f"{pile}_size"]), int(table[f"{pile}_dealt"])
        tickets, taken = seen.of_kind(returned, is_long), set()
        for usual, ticket in enumerate(tickets, start=size - len(tickets)):
            name = f"the depth of returned[{returned.index(ticket)}]"
            depth = whole_number(given.get(ticket, usual), name, 0, size - 1)
            if depth in taken:
                raise FastTTRError(f"returned has two tickets at depth {depth}")
            taken.add(depth)
            seen.mine["ticket_places"][ticket] = (dealt + depth) % TICKET_SLOTS

"""What I am told once and remember: the face-up row, and how much each opponent holds."""

from collections import Counter
from dataclasses import replace
from typing import Any

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._board.constants import MAX_SEATS
from fastttr._game.knowledge import Knowledge, listed
from fastttr._game.layout import ROW
from fastttr._rules.cards import CARD_NAMES, card_kind, check_in_pack, hand_of, pack_of

Pairs = tuple[tuple[int, int], ...]


def with_face_up(table: Knowledge, cards: Any) -> Knowledge:
    """Near the end of the cards, the row may be short. None forgets it."""
    if cards is None:
        return replace(table, face_up=None)
    if not isinstance(cards, list | tuple) or len(cards) > ROW:
        raise FastTTRError(f"face_up must be a list of up to {ROW} cards, not {quoted(cards)}")
    row = tuple(CARD_NAMES[kind] for kind in listed("face_up", cards, card_kind, ROW))
    check_in_pack(table.board.rules, hand_of(Counter(row)))
    return replace(table, face_up=row)


def with_card_count(table: Knowledge, seat: int, count: Any) -> Knowledge:
    """None forgets the count."""
    most = _pack_size(table)
    return replace(table, card_counts=_told(table, table.card_counts, seat, count, "card", most))


def with_ticket_count(table: Knowledge, seat: int, count: Any) -> Knowledge:
    """None forgets the count."""
    counts = _told(table, table.ticket_counts, seat, count, "ticket", len(table.board.tickets))
    return replace(table, ticket_counts=counts)


def with_count_moved(table: Knowledge, owner: int, change: int) -> Knowledge:
    """Follow a payment, or its return, if I know how many cards that player holds."""
    count = dict(table.card_counts).get(owner)
    if count is None:
        return table
    # They may have drawn more since I was told, so paying more than the count is no mistake.
    return with_card_count(table, owner, min(max(count + change, 0), _pack_size(table)))


def by_seat(table: Knowledge, counts: Pairs) -> list[int | None]:
    return [dict(counts).get(seat) for seat in range(seats_known(table))]


def seats_known(table: Knowledge) -> int:
    """`table.seats`, where a seat that I know only by its counts is seen too."""
    told = (seat + 1 for seat, _ in (*table.card_counts, *table.ticket_counts))
    return max((table.seats, *told))


def with_sightings(table: Knowledge, values: dict[str, Any]) -> Knowledge:
    """From the keys of a position. My own counts follow from my hand, so they are passed over."""
    for key, note in (("card_counts", with_card_count), ("ticket_counts", with_ticket_count)):
        counts = listed(key, values[key], lambda count: count, table.players or MAX_SEATS)
        for seat, count in enumerate(counts):
            try:
                table = table if seat == table.seat else note(table, seat, count)
            except FastTTRError as error:
                raise FastTTRError(f"{key}[{seat}]: {error}") from None
    return with_face_up(table, values["face_up"])


def _told(table: Knowledge, counts: Pairs, seat: int, count: Any, noun: str, most: int) -> Pairs:
    if seat == table.seat:
        raise FastTTRError(f"your own {noun}s need no count; name an opponent")
    others = {who: number for who, number in counts if who != seat}
    if count is None:
        return tuple(others.items())
    name = table.name_of(seat)
    count = whole_number(count, f"{name}'s number of {noun}s", 0, 2**31)
    if count > most:
        raise FastTTRError(f"{name} cannot hold {counted(count, noun)}: the game has only {most}")
    return tuple(sorted((others | {seat: count}).items()))


def _pack_size(table: Knowledge) -> int:
    return int(pack_of(table.board.rules).sum())

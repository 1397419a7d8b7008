"""Tickets as kernels read them: each is a list of pairs of cities, and any one pair will do."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints, frozen
from fastttr._base.errors import FastTTRError, quoted
from fastttr._board.constants import MAX_PAIRS
from fastttr._board.pieces import Ticket, places_of, printed_points
from fastttr._board.places import PlaceIndex
from fastttr._board.rows import RowError

CHOICE = np.dtype([("city_a", np.int32), ("city_b", np.int32), ("extra", np.int32)])
"""Two cities, and what joining them scores beyond the ticket's `points`, which are its lowest."""


class Choices(NamedTuple):
    """A plain ticket has one pair. A country gives a pair for each of its border points."""

    first: Ints
    """Ticket t has the pairs from first[t] up to first[t + 1]."""
    pairs: NDArray[Any]
    """CHOICE records."""


def compile_choices(tickets: Sequence[Ticket], places: PlaceIndex) -> Choices:
    first = [0]
    pairs: list[tuple[int, int, int]] = []
    for i, ticket in enumerate(tickets):
        try:
            pairs += _pairs_of(ticket, places, MAX_PAIRS - len(pairs))
        except FastTTRError as error:
            raise RowError("tickets", i, str(error)) from None
        first.append(len(pairs))
    return Choices(frozen(np.array(first, np.int32)), frozen(np.array(pairs, CHOICE)))


def _pairs_of(ticket: Ticket, places: PlaceIndex, room: int) -> list[tuple[int, int, int]]:
    ends = places_of(ticket)
    if len(ends) == 1 and not any(place in places.countries for place in ends[0]):
        return [(places.city_ids(ticket.city_a)[0], places.city_ids(ticket.city_b)[0], 0)]
    if printed_points(ticket) is None:
        raise FastTTRError("a ticket to a country needs its points")
    pairs: list[tuple[int, int, int]] = []
    for start, end, points in ticket.choices:
        starts, finishes = places.city_ids(start), places.city_ids(end)
        if set(starts) & set(finishes):
            raise FastTTRError(f"{quoted(start)} and {quoted(end)} are the same place")
        if len(pairs) + len(starts) * len(finishes) > room:
            raise FastTTRError(f"the tickets may have at most {MAX_PAIRS:,} pairs of cities")
        pairs += [(a, b, points - ticket.points) for a in starts for b in finishes]
    return pairs

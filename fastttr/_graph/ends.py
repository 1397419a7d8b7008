"""Every ticket as two ends to join, for the kernels that find networks.

An end is a city, or an area: several cities of which any one will do. A country's border points
are an area, and so are all the destinations of a ticket with choices. An area joins nothing: two
trees may both reach it and still be apart.
"""

from itertools import chain
from typing import NamedTuple, TypeAlias

import numpy as np

from fastttr._base.arrays import Ints, frozen
from fastttr._board.board import Board
from fastttr._board.compiled import Compiled

Area: TypeAlias = tuple[int, ...]

NOWHERE = 255
"""An end that is absent. The lanes hold an end in a byte, so they need fewer ends than this."""
ANY_CHOICE = -1
"""The aim of a ticket that may be completed in whichever way is cheapest."""


class Ends(NamedTuple):
    """The cities keep their ids, and the areas are numbered after them."""

    of_ticket: Ints
    """Each ticket's two ends."""
    first_area: int
    first_city: Ints
    """End e has the `cities` from first_city[e] up to first_city[e + 1]."""
    cities: Ints


def compile_ends(compiled: Compiled) -> Ends:
    """All of a ticket's choices start at one place, so any of its starts goes with any finish."""
    number_of: dict[Area, int] = {(city,): city for city in range(compiled.cities)}
    first, pairs = compiled.choices
    of_ticket = compiled.tickets.copy()
    for ticket in np.flatnonzero(np.diff(first) > 1).tolist():
        own = pairs[first[ticket] : first[ticket + 1]]
        for side, field in enumerate(("city_a", "city_b")):
            cities = tuple(np.unique(own[field]).tolist())
            of_ticket[ticket, side] = number_of.setdefault(cities, len(number_of))
    first_city = np.cumsum([0, *map(len, number_of)]).astype(np.int32)
    members = np.fromiter(chain.from_iterable(number_of), np.int32)
    return Ends(frozen(of_ticket), compiled.cities, frozen(first_city), frozen(members))


def cities_in(ends: Ends, end: int) -> Ints:
    return ends.cities[ends.first_city[end] : ends.first_city[end + 1]]


def areas_of(ends: Ends) -> tuple[Area, ...]:
    areas = range(ends.first_area, len(ends.first_city) - 1)
    return tuple(tuple(cities_in(ends, area).tolist()) for area in areas)


class Aims(NamedTuple):
    """The choices that score more than their ticket's lowest, each as a ticket of its own.

    They are numbered on from the deck's end, so that a draw can hold one in place of its ticket.
    """

    first: Ints
    """Ticket t has the aims from first[t] up to first[t + 1], the highest first."""
    extra: Ints
    """What each ticket or aim scores beyond the ticket's lowest."""
    choice: Ints
    """Its place in the ticket's `choices`, or ANY_CHOICE."""
    ends: Ends


def compile_aims(board: Board, ends: Ends) -> Aims:
    """A destination that is no area yet has an aim for each city: areas slow every tree down."""
    number_of = {area: end for end, area in enumerate(areas_of(ends), ends.first_area)}
    rows = [(start, finish, 0, ANY_CHOICE) for start, finish in ends.of_ticket.tolist()]
    first = [len(rows)]
    for i, ticket in enumerate(board.tickets):
        aims = []
        for choice, (_, place, points) in enumerate(ticket._choices):
            if points > ticket.points:
                cities = tuple(sorted(board._places.city_ids(place)))
                finishes = (number_of[cities],) if cities in number_of else cities
                aims += [(rows[i][0], end, points - ticket.points, choice) for end in finishes]
        rows += sorted(aims, key=lambda aim: -aim[2])
        first.append(len(rows))
    table = np.array(rows, np.int32).reshape(-1, 4)
    of_aim, extra, choices = (frozen(part.copy()) for part in (table[:, :2], *table.T[2:]))
    return Aims(frozen(np.array(first, np.int32)), extra, choices, ends._replace(of_ticket=of_aim))

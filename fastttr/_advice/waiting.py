"""The passengers who wait on the board, and those whom a claim takes from there.

A view lists only those who are sure to be in a place. The routes say how many more there are.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from itertools import product
from operator import and_
from typing import Any, NamedTuple

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted
from fastttr._board.constants import PASSENGER_COLORS
from fastttr._board.names import City
from fastttr._board.passengers import (
    check_supply,
    named_passengers,
    passenger_colors,
    passengers_text,
    place_of,
    require_passengers,
    still_waiting,
    visits,
)
from fastttr._queries.telling import with_waiting
from fastttr._queries.view import View, Waiting


class Boarding(NamedTuple):
    """What a claim may have taken."""

    places: list[City]
    """Its ends where a passenger was waiting."""
    ways: list[tuple[int, ...]]
    """Each has a colour for each of the places."""

    def colors_at(self, place: City) -> list[int]:
        return sorted({way[self.places.index(place)] for way in self.ways})

    def given(self, place: City, color: int) -> "Boarding":
        end = self.places.index(place)
        return self._replace(ways=[way for way in self.ways if way[end] == color])

    @property
    def taken(self) -> list[int]:
        """The colours that it took whichever way it was."""
        return list(reduce(and_, map(Counter, self.ways)).elements())


def known_at(view: View, place: City) -> list[int]:
    rows = (there for there in view.waiting or () if there.place == place)
    return [color for there in rows for color in passenger_colors(there.passengers)]


def with_waiting_set(view: View, given: Any) -> View:
    """Say who waits in some places. The others stay as they are. None forgets them all."""
    require_passengers(view.board)
    if given is None:
        return replace(view, waiting=None)
    view, left = with_waiting(view, given), still_waiting(view.board, view._claims)
    known = {there.place: known_at(view, there.place) for there in view.waiting or ()}
    for place, colors in known.items():
        if len(colors) > left.get(place, 0):
            has = counted(left.get(place, 0), "passenger")
            raise FastTTRError(f"{place} has {has} left, not {len(colors)}")
    check_supply(view.board, view._known_passengers)
    return _with_known(view, known)


def boarding(view: View, route_id: int, told: Any) -> Boarding:
    """`told` is some of the colours taken, or those by place, or None. `view` lacks the claim."""
    route, left = view.board.routes[route_id], still_waiting(view.board, view._claims)
    places: list[City] = []
    for place, _ in visits(view.board, [(route_id, view.seat)]):
        places += [place] * (left[place] > places.count(place))

    def possible(place: City) -> list[int]:
        known = known_at(view, place)
        return sorted(set(known) if len(known) >= left[place] else range(len(PASSENGER_COLORS)))

    found = Boarding(places, list(product(*map(possible, places))))
    if told is None:
        return found
    require_passengers(view.board)
    by_place = _by_place(view, told)
    colors = [color for _, color in by_place] if by_place else passenger_colors(told)
    if len(colors) > len(places):
        raise FastTTRError(
            f"{route} takes at most {counted(len(places), 'passenger')}, "
            "one at each end where any still wait"
        )
    for place, color in by_place:
        if place not in places:
            raise FastTTRError(f"{route} takes no passenger in {place}")
        found = found.given(place, color)
    ways = [way for way in found.ways if Counter(colors) <= Counter(way)]
    if not ways:
        there = " and ".join(str(_waiting(p, known_at(view, p))) for p in places)
        taken = passengers_text(named_passengers(colors))
        raise FastTTRError(f"{route} cannot take {taken}: it takes one each from {there}")
    return Boarding(places, ways)


def without_boarded(view: View, boarded: Boarding) -> View:
    """A passenger who may have been taken is no longer sure to be there."""
    if view.waiting is None:
        return view
    known = {there.place: known_at(view, there.place) for there in view.waiting}
    for place in boarded.places:
        left = Counter(known.get(place, ())) - Counter(boarded.colors_at(place))
        known[place] = list(left.elements())
    return _with_known(view, known)


def _by_place(view: View, told: Any) -> list[tuple[City, int]]:
    """As in {"Ulm": ["red"]}. It is empty for colours alone."""
    if not (isinstance(told, Mapping) and any(isinstance(v, list | tuple) for v in told.values())):
        return []
    if not all(isinstance(colors, list | tuple) and len(colors) == 1 for colors in told.values()):
        raise FastTTRError(f"a claim takes one passenger in a place, not {quoted(told)}")
    places = (place_of(view.board, view.board._place(place)) for place in told)
    return list(zip(places, passenger_colors([color for (color,) in told.values()]), strict=True))


def _waiting(place: City, colors: list[int]) -> Waiting:
    return Waiting(place, named_passengers(colors))


def _with_known(view: View, known: Mapping[City, list[int]]) -> View:
    places = (place for place in view.board.passengers if known.get(place))
    return replace(view, waiting=tuple(_waiting(place, known[place]) for place in places))

"""The map in words, for the command `map` and for both prompts."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import fastttr as ttr
from fastttr._base.text import WIDTH
from fastttr._board.names import City, name_key

_WIDEST_NAME = 22


class Neighbours:
    """These places or else all, in order of name, each with the routes to its neighbours.

    A country stands for its border points.
    """

    def __init__(self, board: "ttr.Board", places: Iterable[City] = ()) -> None:
        country_of = board._places.country_of
        self._board = board
        self._states: dict[int, str] = {}
        """Of each route that is not free."""
        self._routes: dict[City, dict[City, list[int]]] = {
            country_of.get(city, city): {} for city in board.cities
        }
        for i, route in enumerate(board.routes):
            a, b = (country_of.get(city, city) for city in (route.city_a, route.city_b))
            for here, there in {(a, b), (b, a)}:
                self._routes[here].setdefault(there, []).append(i)
        wanted = dict.fromkeys(country_of.get(place, place) for place in places)
        self._places = list(wanted) or _in_order(self._routes)

    def mark(self, advisor: "ttr.Advisor", name_of: Callable[[int], str]) -> None:
        """Show the state of each route that is not free. `name_of` names an opponent."""
        for state in advisor.all_routes():
            if state.closed:
                self._states[state.id] = "closed"
            elif state.owner == advisor.seat:
                self._states[state.id] = "mine"
            elif state.owner is not None:
                self._states[state.id] = name_of(state.owner)

    def to_dict(self) -> dict[str, Any]:
        cities = [{"city": place, "routes": self._route_dicts(place)} for place in self._places]
        return {"board": self._board.name, "cities": cities}

    def __str__(self) -> str:
        margin = min(max(len(str(place)) for place in self._places), _WIDEST_NAME) + 2
        lines = []
        for place in self._places:
            items = [
                f"{other} ({' / '.join(map(self._route_text, ids))})"
                for other, ids in self._around(place)
            ]
            lines += _filled(str(place), items or ["no routes"], margin)
        return "\n".join(lines)

    def _around(self, place: City) -> Iterator[tuple[City, list[int]]]:
        return ((other, self._routes[place][other]) for other in _in_order(self._routes[place]))

    def _route_dicts(self, place: City) -> list[dict[str, Any]]:
        routes, states = self._board.routes, self._states
        return [
            {"to": other, "id": i, **routes[i].to_dict(), "state": states.get(i, "free")}
            for other, ids in self._around(place)
            for i in ids
        ]

    def _route_text(self, i: int) -> str:
        route = self._board.routes[i]
        text = str(route).removeprefix(f"{route.city_a}–{route.city_b} (").removesuffix(")")
        return f"{text}: {self._states[i]}" if i in self._states else text


def _in_order(places: Iterable[City]) -> list[City]:
    return sorted(
        places, key=lambda city: (city, "") if isinstance(city, int) else (0, name_key(city))
    )


def _filled(name: str, items: list[str], margin: int) -> list[str]:
    """Lines that break between the items, and never within one."""
    first, *others = [f"{item}," for item in items[:-1]] + items[-1:]
    lines = [f"{name + '  ':<{margin}}{first}"]
    for item in others:
        if len(lines[-1]) + 1 + len(item) <= WIDTH:
            lines[-1] += f" {item}"
        else:
            lines.append(" " * margin + item)
    return lines

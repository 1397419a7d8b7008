"""The map in words: each city, with the routes to its neighbours."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from fastttr._base.lines import WIDTH
from fastttr._board.names import City, name_key

if TYPE_CHECKING:
    from fastttr._board.board import Board
    from fastttr._board.pieces import Route

Neighbours = dict[City, dict[City, list[int]]]
"""For each place, the ids of its routes to each other place."""
_WIDEST_NAME = 22


def neighbours_of(board: "Board", places: Iterable[City] = ()) -> Neighbours:
    """Of these places or else of all, in order of name. A country stands for its border points."""
    country_of = board._places.country_of
    found: Neighbours = {country_of.get(city, city): {} for city in board.cities}
    for i, route in enumerate(board.routes):
        a, b = (country_of.get(city, city) for city in (route.city_a, route.city_b))
        for here, there in {(a, b), (b, a)}:
            found[here].setdefault(there, []).append(i)
    wanted = [country_of.get(place, place) for place in places] or _in_order(found)
    return {here: {to: found[here][to] for to in _in_order(found[here])} for here in wanted}


def neighbours_text(board: "Board", neighbours: Neighbours, notes: Mapping[int, str]) -> str:
    """`notes` says who has each route that is not free."""
    margin = min(max(len(str(place)) for place in neighbours), _WIDEST_NAME) + 2
    lines = []
    for place, around in neighbours.items():
        items = []
        for other, ids in around.items():
            ways = (_route_text(board.routes[i], notes.get(i)) for i in ids)
            items.append(f"{other} ({' / '.join(ways)})")
        lines += _filled(str(place), items or ["no routes"], margin)
    return "\n".join(lines)


def _in_order(places: Iterable[City]) -> list[City]:
    return sorted(
        places, key=lambda city: (city, "") if isinstance(city, int) else (0, name_key(city))
    )


def _route_text(route: "Route", note: str | None) -> str:
    text = str(route).removeprefix(f"{route.city_a}–{route.city_b} (").removesuffix(")")
    return f"{text}: {note}" if note else text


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

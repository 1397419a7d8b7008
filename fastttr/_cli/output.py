"""Printing: tables for people, JSON for programs. Users' text is never read as markup."""

import codecs
import io
import json
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import fastttr as ttr
from fastttr._base.text import WIDTH, counted, plain, text_table, wrapped
from fastttr._board.names import City, name_key
from fastttr._board.pieces import Route, Ticket, places_of

if TYPE_CHECKING:
    from fastttr._board.board import Board

Neighbours = dict[City, dict[City, list[int]]]
"""For each place, the ids of its routes to each other place."""
_WIDEST_NAME = 22
_STAND_INS = {"–": "-", "→": "->", "±": "+/-", "×": "x", "…": "..."}


def suit_the_console() -> None:
    """Have a character that the output's encoding lacks written with the nearest that it has."""
    codecs.register_error("fastttr", _stand_in)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="fastttr")


def _stand_in(error: UnicodeError) -> tuple[str, int]:
    """A letter only loses its accent, so that a name can still be typed back."""
    assert isinstance(error, UnicodeEncodeError)
    character = error.object[error.start]
    text = _STAND_INS.get(character) or name_key(character)
    if not text.isascii():
        text = ascii(character)[1:-1]
    elif character.isupper():
        text = text.capitalize()
    return text, error.start + 1


def say(line: object = "") -> None:
    print(plain(line))


def say_wrapped(paragraph: object) -> None:
    print(wrapped(paragraph))


def say_lines(result: object) -> None:
    for line in str(result).split("\n"):
        say(line)


def notice(line: object) -> None:
    """Tell the user something that is not part of the result."""
    print(f"fastttr: {plain(line)}", file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    print(json.dumps(value, allow_nan=False))


def print_result(result: Any, as_json: bool) -> None:
    """One of the library's results, as it prints itself."""
    if as_json:
        print_json(result.to_dict())
    else:
        say_lines(result)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table. A column whose header starts with ">" is aligned to the right."""
    print(text_table(headers, rows))


def print_routes(board: "ttr.Board", ids: Iterable[int], mine: Iterable[int] = ()) -> None:
    """Print a table of routes, marking those in `mine`."""
    owned = set(mine)
    rows = []
    for i in ids:
        route = board.routes[i]
        notes = ["mine"] if i in owned else []
        if route.tunnel:
            notes.append("tunnel")
        if route.locomotives:
            notes.append(f"ferry, {counted(route.locomotives, 'locomotive')}")
        if route.mountains:
            notes.append(f"{counted(route.length, 'card')}, {counted(route.mountains, 'mountain')}")
        if route.any_cards:
            notes.append(f"any {counted(route.any_cards, 'card')} for one")
        rows.append((between(route), route.trains, route.color, "; ".join(notes)))
    headers = ["Route", ">Cars", "Colour"]
    if any(row[-1] for row in rows):
        headers.append("Notes")
    print_table(headers, (row[: len(headers)] for row in rows))


def between(piece: Route | Ticket) -> str:
    """Its ends. The choices of a ticket are written as in Bern–France/Italia."""
    ends = [end for _, end in places_of(piece)] if isinstance(piece, Ticket) else [piece.city_b]
    return f"{piece.city_a}–{'/'.join(map(str, ends))}"


def points_text(ticket: Ticket) -> str:
    """The points of each choice, in the order of `between`."""
    return "/".join(str(points) for _, _, points in ticket.choices)


def cars_or_none(cost: Any) -> int | None:
    """A cost as JSON holds it: None if it is cut off."""
    return None if cost >= ttr.UNREACHABLE else int(cost)


def cars_text(cars: int | None) -> str:
    return "cut off" if cars is None else str(cars)


# The map in words: each city, with the routes to its neighbours.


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


def route_notes(advisor: "ttr.Advisor", name_of: Callable[[int], str]) -> dict[int, str]:
    """The state of each route that is not free. `name_of` names an opponent."""
    notes = {}
    for state in advisor.all_routes():
        if state.closed:
            notes[state.id] = "closed"
        elif state.owner is not None:
            notes[state.id] = "mine" if state.owner == advisor.seat else name_of(state.owner)
    return notes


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


def _route_text(route: Route, note: str | None) -> str:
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

"""Printing: tables for people, JSON for programs. Users' text is never read as markup."""

import codecs
import io
import json
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import fastttr as ttr
from fastttr._base.text import column_table, counted, plain, wrapped
from fastttr._board.names import name_key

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


def print_table(columns: Mapping[str, Iterable[object] | None]) -> None:
    print(column_table(columns))


def print_routes(board: "ttr.Board", ids: Sequence[int], mine: Collection[int] = ()) -> None:
    """Print a table of routes, marking those in `mine`."""
    routes = [board.routes[i] for i in ids]
    notes = [_notes(board.routes[i], i in mine) for i in ids]
    print_table(
        {
            "Route": map(between, routes),
            ">Cars": [route.trains for route in routes],
            "Colour": [route.color for route in routes],
            "Notes": notes if any(notes) else None,
        }
    )


def _notes(route: "ttr.Route", is_mine: bool) -> str:
    notes = ["mine"] if is_mine else []
    if route.tunnel:
        notes.append("tunnel")
    if route.locomotives:
        notes.append(f"ferry, {counted(route.locomotives, 'locomotive')}")
    if route.mountains:
        notes.append(f"{counted(route.length, 'card')}, {counted(route.mountains, 'mountain')}")
    if route.any_cards:
        notes.append(f"any {counted(route.any_cards, 'card')} for one")
    return "; ".join(notes)


def between(piece: "ttr.Route | ttr.Ticket") -> str:
    """Its ends. The choices of a ticket are written as in Bern–France/Italia."""
    from fastttr._board.pieces import Ticket, places_of

    ends = [end for _, end in places_of(piece)] if isinstance(piece, Ticket) else [piece.city_b]
    return f"{piece.city_a}–{'/'.join(map(str, ends))}"

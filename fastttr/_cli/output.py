"""Printing: tables for people, JSON for programs. Users' text is never read as markup."""

import codecs
import io
import json
import shutil
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import fastttr as ttr
from fastttr._base.lines import WIDTH, wrapped
from fastttr._base.text import counted, plain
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


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table. A column whose header starts with ">" is aligned to the right."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in headers:
        table.add_column(
            Text(plain(header.removeprefix(">"))),
            justify="right" if header.startswith(">") else "left",
            overflow="fold",
        )
    for row in rows:
        table.add_row(*(Text(plain(cell)) for cell in row))
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else WIDTH
    console = Console(width=min(width, WIDTH))
    with console.capture() as captured:
        console.print(table)
    for line in captured.get().splitlines():
        print(line.rstrip())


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


def between(piece: "ttr.Route | ttr.Ticket") -> str:
    """Its ends. The choices of a ticket are written as in Bern–France/Italia."""
    from fastttr._board.pieces import Ticket, places_of

    ends = [end for _, end in places_of(piece)] if isinstance(piece, Ticket) else [piece.city_b]
    return f"{piece.city_a}–{'/'.join(map(str, ends))}"


def points_text(ticket: "ttr.Ticket") -> str:
    """The points of each choice, in the order of `between`."""
    return "/".join(str(points) for _, _, points in ticket.choices)


def cars_or_none(cost: Any) -> int | None:
    """A cost as JSON holds it: None if it is cut off."""
    return None if cost >= ttr.UNREACHABLE else int(cost)


def cars_text(cars: int | None) -> str:
    return "cut off" if cars is None else str(cars)

"""Arguments that several commands share, and what they turn into."""

import argparse
import contextlib
import csv
import re
import sys
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import fastttr as ttr
from fastttr._base.errors import FastTTRError, errors_in, quoted
from fastttr._base.storage import file_path
from fastttr._board.names import City
from fastttr._cli import grammar, output
from fastttr._cli.rule_settings import RulesFlag, chosen_rules

Parser: TypeAlias = argparse._ActionsContainer
"""A command's parser, or a group of its arguments."""

MY_SEAT = 0
USUAL_BOARD = "usa"
STANDARD_INPUT = "-"
_LARGEST = 2**31 - 1
_COLUMNS_FLAG = re.compile("--(ticket-|city-)?columns")


# The kinds of flag


def add_switch(parser: Parser, flag: str, about: str) -> None:
    parser.add_argument(flag, action="store_true", help=about)


def add_value(parser: Parser, flag: str, metavar: str, about: str, **more: Any) -> None:
    parser.add_argument(flag, metavar=metavar, help=about, **more)


def add_repeated(parser: Parser, flag: str, about: str) -> None:
    """One that names a route or a ticket each time."""
    add_value(parser, flag, "A-B", about, action="append", default=[])


def add_number(
    parser: Parser, flag: str, about: str, low: int = 0, high: int = _LARGEST, **more: Any
) -> None:
    add_value(parser, flag, "N", about, type=whole_number(low, high), **more)


def whole_number(low: int, high: int = _LARGEST) -> Callable[[str], int]:
    """An argparse type for the integers from `low` to `high`."""

    def convert(text: str) -> int:
        with contextlib.suppress(ValueError):
            if low <= int(text) <= high:
                return int(text)
        raise argparse.ArgumentTypeError(
            f"expected a whole number from {low:,} to {high:,}, not {quoted(text)}"
        )

    return convert


def given(args: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Those of these arguments that have a value."""
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}


# The flags that commands share


def add_board(parser: argparse.ArgumentParser, default: str | None = None) -> None:
    about = "a built-in board, a board folder or a file of your own"
    if default is None:
        add_value(parser, "board", "BOARD", about)
    else:
        about += f" (default: {default})"
        add_value(parser, "board", "BOARD", about, nargs="?", default=default)
    about = "another of the board's decks, or a tickets file"
    add_value(parser, "--tickets", "DECK_OR_FILE", about)
    add_board_extras(parser)


def add_board_extras(parser: argparse.ArgumentParser) -> None:
    add_value(parser, "--cities", "FILE", "a file of the cities' coordinates")
    about = "changes, as in trains=24,frozen_row=no; or a board or folder whose rules to play by"
    add_value(parser, "--rules", "RULES", about, action=RulesFlag)
    parser.set_defaults(rule_changes={})
    group = parser.add_argument_group(
        "what your files mean",
        "Give columns by place, as in city_a,city_b,length,color,_ (where _ or - skips one), "
        "or by header, as in length=Wagen,color=Farbe.",
    )
    for flag, table in (("", "routes"), ("ticket-", "tickets"), ("city-", "cities")):
        add_value(group, f"--{flag}columns", "LIST", f"the columns of the {table}", type=_columns)
    add_value(group, "--colors", "LIST", "the file's own codes, as in 0=gray,B=black", type=_pairs)
    about = "the sheets or lists to read, as in routes=Strecken,tickets=Ziele"
    add_value(group, "--tables", "LIST", about, type=_tables)
    add_value(group, "--encoding", "NAME", "that of your text files, as in cp1250")


def with_skips_attached(words: list[str]) -> list[str]:
    """argparse takes a list of columns that starts with a dash for a flag, unless = joins them."""
    joined: list[str] = []
    for word in words:
        if word.startswith("-,") and joined and _COLUMNS_FLAG.fullmatch(joined[-1]):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


def _items(text: str) -> list[str]:
    """The parts between commas. Quotation marks let one hold a comma."""
    return [item.strip() for row in csv.reader(text.splitlines()) for item in row]


def _assignments(text: str) -> list[tuple[str, str]]:
    parts = [item.partition("=") for item in _items(text)]
    if not parts or not all(equals for _, equals, _ in parts):
        raise argparse.ArgumentTypeError(f"expected a list like a=b,c=d, not {quoted(text)}")
    return [(key.strip(), value.strip()) for key, _, value in parts]


def _pairs(text: str) -> dict[str, str]:
    pairs = _assignments(text)
    if len(dict(pairs)) < len(pairs):
        raise argparse.ArgumentTypeError(f"{quoted(text)} gives one name twice")
    return dict(pairs)


def _tables(text: str) -> dict[str, str | None]:
    return {kind: _unless_skipped(name) for kind, name in _pairs(text).items()}


def _columns(text: str) -> list[str | None] | dict[str, Any]:
    if "=" not in text:
        return list(map(_unless_skipped, _items(text)))
    headers: dict[str, list[str | None]] = {}
    for meaning, header in _assignments(text):
        headers.setdefault(meaning, []).append(_unless_skipped(header))
    return {meaning: names[0] if len(names) == 1 else names for meaning, names in headers.items()}


def _unless_skipped(name: str) -> str | None:
    return None if name.lower() in ("", "-", "_", "none") else name


def add_position(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "position", "Write a route as A-B, or as A-B:COLOUR where parallel routes differ."
    )
    for flag, whose in (("--mine", "my"), ("--taken", "an opponent's")):
        add_repeated(group, flag, f"{whose} route; repeat for more")
    about = "how many play; needed if a --taken route has a free twin"
    add_number(group, "--players", about, low=1)


def add_deals(parser: argparse.ArgumentParser) -> None:
    about = "games for each way that check the advice on draws; with 0, an offer counts only cars"
    add_number(parser, "--deals", about)


def add_styles(parser: argparse.ArgumentParser) -> None:
    about = (
        "how advice and hints take the opponents to play: expert, planner, hoarder or long-haul "
        "(default: all four, for which the chances are calibrated)"
    )
    add_value(parser, "--styles", "NAME,NAME", about, type=_styles)


def _styles(text: str) -> tuple[str, ...]:
    """Refuses at the start what the first hint would refuse in mid-game."""
    from fastttr._values.model import checked_styles

    try:
        return checked_styles([name.strip().lower() for name in text.split(",")])
    except FastTTRError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def add_seed(parser: argparse.ArgumentParser, about: str, default: int | None = None) -> None:
    about += "" if default is None else f" (default: {default})"
    add_number(parser, "--seed", about, high=2**64 - 1, default=default)


def add_threads(parser: argparse.ArgumentParser) -> None:
    add_number(parser, "--threads", "how many to use (default: every core)", low=1)


def add_json(parser: argparse.ArgumentParser) -> None:
    add_switch(parser, "--json", "print JSON, for programs")


def add_time_limit(parser: argparse.ArgumentParser, then: str) -> None:
    add_value(parser, "--time-limit", "SECONDS", f"{then} (default: 60)", type=_seconds, default=60)


def _seconds(text: str) -> float:
    with contextlib.suppress(ValueError):
        if float(text) >= 0:
            return float(text)
    raise argparse.ArgumentTypeError(f"expected a number of seconds, not {quoted(text)}")


def add_picture(parser: argparse.ArgumentParser, what: str) -> None:
    add_value(parser, "--picture", "FILE", f"draw {what}: .svg, .png or .dot", type=_picture_file)


def _picture_file(text: str) -> str:
    """Refuses before a long run what saving would refuse after it."""
    from fastttr._rendering.picture import picture_suffix

    try:
        picture_suffix(text)
    except FastTTRError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return text


# What they turn into


def board_files(args: argparse.Namespace) -> dict[str, Any]:
    files = {"tickets": args.tickets, "cities": args.cities, "rules": chosen_rules(args)}
    return files | meanings(args)


def meanings(args: argparse.Namespace) -> dict[str, Any]:
    """What the command says that its files mean, as `load_board` takes it."""
    return given(args, "columns", "ticket_columns", "city_columns", "colors", "tables", "encoding")


def read_board(args: argparse.Namespace) -> "ttr.Board":
    return ttr.load_board(args.board, **board_files(args))


def check_same_board(args: argparse.Namespace, saved: "ttr.Board") -> None:
    """That of `--resume` must be BOARD, if one was named."""
    if args.board is None and chosen_rules(args):
        raise FastTTRError(f"{args.resume} has its own rules; leave --rules out")
    if args.board is not None and read_board(args) != saved:
        raise FastTTRError(f"{args.resume} was played on another board; leave BOARD out")


def read_position(board: "ttr.Board", args: argparse.Namespace) -> "ttr.Position":
    """What `--mine`, `--taken` and `--players` say, if it leaves no doubt about closed routes."""
    owners: list[int] = [ttr.FREE] * len(board.routes)
    for flag, texts, owner in (("--mine", args.mine, MY_SEAT), ("--taken", args.taken, ttr.OTHER)):
        for text in texts:
            with errors_in(f"{flag} {quoted(text)}"):
                owners[_free_route(board, owners, text)] = owner
    if args.players is None and args.taken:
        from fastttr._advice.players import CLOSED_TWIN, are_twins_in_doubt

        if are_twins_in_doubt(board, owners, MY_SEAT):
            raise players_needed(CLOSED_TWIN)
    return ttr.Position(board, owners, player=MY_SEAT, players=args.players)


def _free_route(board: "ttr.Board", owners: list[int], text: str) -> int:
    from fastttr._board.pieces import kind_of

    a, b, _, ids = grammar.route(board, text)
    free = [i for i in ids if owners[i] == ttr.FREE]
    if not free:
        raise FastTTRError("that route is already claimed")
    if len({kind_of(board.routes[i]) for i in free}) > 1:
        choices = " or ".join(f"{board.routes[i].color} (id {i})" for i in free)
        raise FastTTRError(
            f"the routes between {a} and {b} differ; choose a colour or an id: {choices}"
        )
    return free[0]


def players_needed(what: str) -> FastTTRError:
    return FastTTRError(f"{what} depends on the number of players; give --players")


def read_advisor(board: "ttr.Board", args: argparse.Namespace) -> "ttr.Advisor":
    """One that has been told `read_position`."""
    advisor = ttr.Advisor(board, args.players, seat=MY_SEAT)
    for route, owner in enumerate(read_position(board, args).owners.tolist()):
        if owner != ttr.FREE:
            advisor.claim_route(route, player=owner)
    return advisor


def read_tickets(board: "ttr.Board", texts: Iterable[str]) -> tuple["ttr.Board", list[int]]:
    """The tickets' ids, and the board with any that its deck lacks and that came with points.

    Naming a ticket again takes its next copy, if the deck has another.
    """
    ids: list[int] = []
    for text in texts:
        a, b, points = grammar.ticket(board, text)
        between = board._tickets_between(a, b)
        fitting = [i for i in between if points is None or _pays(board.tickets[i], a, b) == points]
        if points is not None and not fitting:
            board = board.replace(tickets=[*board.tickets, (a, b, points)])
            fitting = [len(board.tickets) - 1]
        first = board.ticket_id(a, b)
        ticket = board.tickets[first if first in fitting else fitting[0]]
        copies = (i for i in fitting if _ends(board.tickets[i]) == _ends(ticket))
        if (unused := next((i for i in copies if i not in ids), None)) is None:
            raise FastTTRError(f"the ticket {output.between(ticket)} is named too often")
        ids.append(unused)
    return board, ids


def _pays(ticket: "ttr.Ticket", a: City, b: City) -> int:
    return next(points for start, end, points in ticket.choices if {start, end} == {a, b})


def _ends(ticket: "ttr.Ticket") -> set[frozenset[City]]:
    from fastttr._board.pieces import places_of

    return set(map(frozenset, places_of(ticket)))


def split_weights(word: str) -> tuple[str, str | None]:
    """BOT@FILE in its two parts. The path of a Python file may have an @ of its own."""
    bot, at, file = word.partition("@")
    is_code = word.rpartition(":")[0].endswith(".py")
    return (bot, file) if at and not is_code else (word, None)


def read_input(file: str) -> tuple[str, str]:
    """What to call a file or standard input in a message, and its text."""
    from fastttr._files.reading.text import MAX_FILE_BYTES, decode, read_text

    if file != STANDARD_INPUT:
        return file, read_text(file_path(file))[0]
    with errors_in("standard input"):
        if sys.stdin is None:
            raise FastTTRError("it is closed; name a file")
        return "standard input", decode(sys.stdin.buffer.read(MAX_FILE_BYTES + 1))[0]

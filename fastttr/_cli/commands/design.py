"""Commands for the designer of a map: `deck` and `study`."""

import argparse
import math
import os
from collections import Counter
from collections.abc import Iterator
from typing import Any

import fastttr as ttr
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.storage import file_path
from fastttr._base.text import counted
from fastttr._cli import destinations, options, output
from fastttr._cli.bots import add_lineup, read_lineup
from fastttr._cli.options import add_number, add_switch, add_value
from fastttr._cli.running import add_run_options, running

_JSON_FORMAT = 1
_DECK_FLAGS = ("count", "points", "long", "long_points")
_TUNING_FLAGS = ("rounds", "point_change")
_GAMES = 4_000
_TABLES = ("overall", "tickets", "routes", "colors", "chokepoints", "seats", "scores", "bonuses")
_STYLE_TABLES = ("styles", "ticket_styles", "disagreements")


def deck_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_board(parser)
    add_number(parser, "--count", "tickets, long ones included (default: 30)", low=1)
    about = "of the {} tickets (default: to suit the map)"
    add_value(parser, "--points", "LOW-HIGH", about.format("regular"), type=_span)
    add_number(parser, "--long", "long tickets (default: to suit the rules)")
    add_value(parser, "--long-points", "LOW-HIGH", about.format("long"), type=_span)
    about = "where to write the deck; - prints it (default: %(default)s)"
    add_value(parser, "--output", "FILE", about, default="tickets.csv")
    add_switch(parser, "--overwrite", "replace that file if it exists")
    add_switch(parser, "--tune", "even out the tickets' win rates")
    add_switch(parser, "--keep", "tune the board's own deck, and not a new one")
    for flag, about in (
        ("--rounds", "of swapping tickets for others of the same points (default: 12)"),
        ("--point-change", "the most that tuning may move a ticket's points (default: 2)"),
    ):
        add_number(parser, flag, about, high=1000)
    add_lineup(parser)
    add_run_options(parser, _GAMES)
    options.add_json(parser)


def _span(text: str) -> tuple[int, int]:
    low, dash, high = text.partition("-")
    try:
        return int(low), int(high if dash else low)
    except ValueError:
        message = f"expected points such as 4-22, not {quoted(text)}"
        raise argparse.ArgumentTypeError(message) from None


def run_deck(args: argparse.Namespace) -> None:
    """Generate a deck of tickets for a map, and write it as tickets.csv.

    With --tune, bots then play it, and it is changed until the tickets' holders win about as often.
    """
    from fastttr._check.report import short_deals
    from fastttr._files.save import tickets_table

    _check_deck_flags(args)
    board = options.read_board(args)
    if args.keep:
        tickets_table(board.tickets)  # A deck that cannot be written is refused before the games.
    else:
        board = ttr.generate_tickets(board, seed=args.seed, **options.given(args, *_DECK_FLAGS))
    lineup = read_lineup(args, board)
    _check_deck_file(args)
    tuning = None
    if args.tune:
        with running(args) as run:
            tuning = ttr.tune_tickets(board, **lineup, **run, **options.given(args, *_TUNING_FLAGS))
        board = tuning.board
    destinations.write_lines(args.output, [tickets_table(board.tickets)])
    if args.json:
        tickets = [ticket.to_dict() for ticket in board.tickets]
        figures = tuning and {k: v for k, v in tuning.to_dict().items() if k != "board"}
        output.print_json({"format": _JSON_FORMAT, "tickets": tickets, "tuning": figures})
    elif args.output != destinations.STANDARD_OUTPUT:
        _describe_deck(board, tuning, args.output)
    elif tuning:
        output.notice(str(tuning).partition("\n")[0])
    for message in short_deals(board):
        output.notice(message)


def _check_deck_flags(args: argparse.Namespace) -> None:
    """A flag that would have no effect is a misunderstanding, and is not ignored."""
    for_tuning = list(options.given(args, *_TUNING_FLAGS, "styles", "players", "scheduler"))
    usual = {"keep": False, "bots": None, "games": _GAMES}
    for_tuning += [name for name, value in usual.items() if vars(args)[name] not in (None, value)]
    if for_tuning and not args.tune:
        raise FastTTRError(f"--{for_tuning[0].replace('_', '-')} needs --tune")
    if args.keep and (for_new := list(options.given(args, *_DECK_FLAGS))):
        flag = for_new[0].replace("_", "-")
        raise FastTTRError(f"--{flag} is for a new deck, so it cannot go with --keep")
    if args.json and args.output == destinations.STANDARD_OUTPUT:
        raise FastTTRError("--json prints the deck, so --output needs a file")


def _check_deck_file(args: argparse.Namespace) -> None:
    destinations.check(args, args.output)
    if args.output == destinations.STANDARD_OUTPUT or args.overwrite:
        return
    if os.path.isfile(file_path(args.output)):
        raise FastTTRError(f"{args.output} already exists; give --overwrite, or another --output")


def _describe_deck(board: "ttr.Board", tuning: "ttr.Tuning | None", path: str) -> None:
    tickets = board.tickets
    points, long = [ticket.points for ticket in tickets], sum(ticket.long for ticket in tickets)
    of_them = f" ({long:,} long)" if long else ""
    output.say(
        f"Wrote {counted(len(tickets), 'ticket')}{of_them} of {min(points)} to {max(points)} "
        f"points to {path}."
    )
    named = Counter(place for ticket in tickets for place in (ticket.city_a, ticket.city_b))
    uses = [named[city] for city in board.cities if city not in board._places.country_of]
    how_many = f"{min(uses)} to {max(uses)}" if min(uses) < max(uses) else max(uses)
    output.say(f"Each city is on {how_many} of them.")
    rates = None
    if tuning:
        output.say_lines(f"\n{tuning}")
        rates = [f"{rate.value:.0%}" if rate else "never kept" for rate in tuning.after.win_rates]
    output.say()
    output.print_table(
        {
            "Ticket": map(output.between, tickets),
            ">Points": points,
            "Pile": ["long" if ticket.long else "regular" for ticket in tickets] if long else None,
            ">Holder wins": rates,
        }
    )


def study_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_board(parser, default=options.USUAL_BOARD)
    about = "the earlier version: show the changes from it to BOARD"
    add_value(parser, "--against", "BOARD", about)
    about = "the earlier version's tickets (default: its own, or else those of BOARD)"
    add_value(parser, "--against-tickets", "DECK_OR_FILE", about)
    add_lineup(parser)
    add_run_options(parser, 10_000)
    parser.add_argument(
        "--table", choices=(*_TABLES, *_STYLE_TABLES), help="give just this table, in full"
    )
    add_value(parser, "--csv", "FILE", "write --table (default: tickets) to this file; - prints it")
    options.add_picture(parser, "a heat map of the routes")
    parser.add_argument(
        "--heat",
        choices=("claimed", "claimed_by_winner"),
        default="claimed",
        help="what the picture shows (default: claimed)",
    )
    options.add_json(parser)


def run_study(args: argparse.Namespace) -> None:
    """Study a board over many games: its tickets, routes, colours, chokepoints, seats and bonuses.

    By default a field of four styles plays, and the study says which tickets they disagree about.
    With --against, it estimates what has changed since another version of the board.
    """
    _check_study_flags(args)
    result = _study(args)
    shown = getattr(result, args.table) if args.table else result
    if args.csv is not None:
        destinations.write_lines(args.csv, _csv_lines(getattr(result, args.table or "tickets")))
    if args.picture:
        destinations.write_picture(args.picture, result.heat_map(args.heat))
    if args.json:
        output.print_json({"format": _JSON_FORMAT} | shown.to_dict())
    elif args.csv != destinations.STANDARD_OUTPUT:
        output.say_lines(shown)
        for path in filter(None, (args.csv, args.picture)):
            output.say(f"Wrote {path}.")


def _check_study_flags(args: argparse.Namespace) -> None:
    is_comparison = args.against is not None or args.against_tickets is not None
    if is_comparison and args.table == "scores":
        raise FastTTRError("--against compares scores in the table overall, not in scores")
    if is_comparison and args.table in _STYLE_TABLES:
        raise FastTTRError(f"--against does not compare the table {args.table}; study each board")
    if args.json and args.csv == destinations.STANDARD_OUTPUT:
        raise FastTTRError("--json prints the study, so --csv needs a file")


def _study(args: argparse.Namespace) -> "ttr.Study | ttr.BoardComparison":
    board = options.read_board(args)
    before = _earlier_version(args, board)
    lineup = read_lineup(args, board)
    destinations.check(args, args.csv, args.picture)
    with running(args) as run:
        if before is None:
            return ttr.study(board, **lineup, **run)
        return ttr.compare_boards(before, board, **lineup, **run)


def _earlier_version(args: argparse.Namespace, board: "ttr.Board") -> "ttr.Board | None":
    from fastttr._files.catalog import locate
    from fastttr._files.reading.columns import TicketsAsRoutesError

    tickets = args.against_tickets
    if args.against is None and tickets is None:
        return None
    if args.against is None:
        return ttr.load_board(args.board, **options.board_files(args) | {"tickets": tickets})
    if locate(args.against).is_dir():
        return ttr.load_board(args.against, tickets)
    try:
        rules = options.board_files(args)["rules"]
        bare = ttr.load_board(args.against, tickets, rules=rules, **options.meanings(args))
    except TicketsAsRoutesError:
        raise FastTTRError(
            f"--against takes a board, and {args.against} holds tickets; "
            f"use --against-tickets {args.against}"
        ) from None
    return _completed(bare, board)


def _completed(bare: "ttr.Board", later: "ttr.Board") -> "ttr.Board":
    """What bare files say nothing of is as in the later version, or it would count as a change."""
    from fastttr._map_rules import TABLES

    own, theirs = bare._arguments(), later._arguments()
    tables = ("tickets", "countries", "districts", "attractions", *(table.name for table in TABLES))
    missing = {name: theirs[name] for name in tables if not own[name]}
    if bare.rules == ttr.Rules():
        missing["rules"] = later.rules
    try:
        return bare.replace(**missing)
    except FastTTRError as error:
        raise FastTTRError(
            f"--against: {bare.name} takes what it lacks from {later.name}, but {error}; "
            "name its tickets with --against-tickets, or give it a board folder"
        ) from None


def _csv_lines(table: Any) -> Iterator[str]:
    from fastttr._files.save import csv_cell

    columns = table.columns()
    for row in (columns, *zip(*columns.values(), strict=True)):
        cells = (None if isinstance(x, float) and not math.isfinite(x) else x for x in row)
        yield ",".join(map(csv_cell, cells)) + "\n"

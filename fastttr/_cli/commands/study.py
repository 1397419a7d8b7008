"""Study a board over many games: its tickets, routes, colours, chokepoints, seats and bonuses.

By default a field of four styles plays, and the study says which tickets they disagree about.
With --against, it estimates what has changed since another version of the board.
"""

import argparse
import math
from collections.abc import Iterator
from typing import Any

import fastttr as ttr
from fastttr._base.errors import FastTTRError
from fastttr._cli import destinations, options, output
from fastttr._cli.bots import add_lineup, add_run_options, check_outputs, read_lineup, running_bots
from fastttr._cli.cluster import cluster
from fastttr._cli.progress import progress_bar

_TABLES = ("overall", "tickets", "routes", "colors", "chokepoints", "seats", "scores", "bonuses")
_STYLE_TABLES = ("styles", "ticket_styles", "disagreements")
_JSON_FORMAT = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_board(parser, default="usa")
    parser.add_argument(
        "--against", metavar="BOARD", help="the earlier version: show the changes from it to BOARD"
    )
    parser.add_argument(
        "--against-tickets",
        metavar="DECK_OR_FILE",
        help="the earlier version's tickets (default: its own, or else those of BOARD)",
    )
    add_lineup(parser)
    add_run_options(parser, 10_000)
    parser.add_argument(
        "--table", choices=(*_TABLES, *_STYLE_TABLES), help="give just this table, in full"
    )
    parser.add_argument(
        "--csv", metavar="FILE", help="write --table (default: tickets) to this file; - prints it"
    )
    options.add_picture(parser, "a heat map of the routes")
    parser.add_argument(
        "--heat",
        choices=("claimed", "claimed_by_winner"),
        default="claimed",
        help="what the picture shows (default: claimed)",
    )
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    _check_output(args)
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


def _check_output(args: argparse.Namespace) -> None:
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
    run = read_lineup(args, board) | {"games": args.games, "seed": args.seed}
    check_outputs(args, args.csv, args.picture)
    with cluster(args.scheduler) as executor, running_bots(), progress_bar("games") as progress:
        run |= {"threads": args.threads, "executor": executor, "progress": progress}
        if before is None:
            return ttr.study(board, **run)
        return ttr.compare_boards(before, board, **run)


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
        bare = ttr.load_board(args.against, tickets, rules=args.rules, **options.meanings(args))
    except TicketsAsRoutesError:
        raise FastTTRError(
            f"--against takes a board, and {args.against} holds tickets; "
            f"use --against-tickets {args.against}"
        ) from None
    return _completed(bare, board)


def _completed(bare: "ttr.Board", later: "ttr.Board") -> "ttr.Board":
    """What bare files say nothing of is as in the later version, or it would count as a change."""
    own, theirs = bare._arguments(), later._arguments()
    tables = ("tickets", "countries", "districts", "attractions", "passengers")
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

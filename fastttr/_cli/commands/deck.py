"""Generate a deck of tickets for a map, and write it as tickets.csv.

With --tune, bots then play it, and it is changed until the tickets' holders win about as often.
"""

import argparse
import os
from collections import Counter
from typing import Any

import fastttr as ttr
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.storage import file_path
from fastttr._base.text import counted
from fastttr._cli import destinations, options, output
from fastttr._cli.bots import add_lineup, add_run_options, check_outputs, read_lineup, running_bots
from fastttr._cli.cluster import cluster
from fastttr._cli.progress import progress_bar

_JSON_FORMAT = 1
_DECK_FLAGS = ("count", "points", "long", "long_points")
_TUNING_FLAGS = ("rounds", "point_change")
_GAMES = 4_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_board(parser)
    for flag, kind, metavar, about in (
        ("--count", options.whole_number(1), "N", "tickets, long ones included (default: 30)"),
        ("--points", _span, "LOW-HIGH", "of the regular tickets (default: to suit the map)"),
        ("--long", options.whole_number(0), "N", "long tickets (default: to suit the rules)"),
        ("--long-points", _span, "LOW-HIGH", "of the long tickets (default: to suit the map)"),
    ):
        parser.add_argument(flag, type=kind, metavar=metavar, help=about)
    parser.add_argument(
        "--output",
        default="tickets.csv",
        metavar="FILE",
        help="where to write the deck; - prints it (default: %(default)s)",
    )
    parser.add_argument("--overwrite", action="store_true", help="replace that file if it exists")
    parser.add_argument("--tune", action="store_true", help="even out the tickets' win rates")
    parser.add_argument(
        "--keep", action="store_true", help="tune the board's own deck, and not a new one"
    )
    for flag, about in (
        ("--rounds", "of swapping tickets for others of the same points (default: 12)"),
        ("--point-change", "the most that tuning may move a ticket's points (default: 2)"),
    ):
        parser.add_argument(flag, type=options.whole_number(0, 1000), metavar="N", help=about)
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


def run(args: argparse.Namespace) -> None:
    from fastttr._files.save import tickets_table

    _check_flags(args)
    board = options.read_board(args)
    if args.keep:
        tickets_table(board.tickets)  # A deck that cannot be written is refused before the games.
    else:
        board = ttr.generate_tickets(board, seed=args.seed, **_given(args, _DECK_FLAGS))
    lineup = read_lineup(args, board)
    _check_output(args)
    tuning = _tune(board, lineup, args) if args.tune else None
    board = tuning.board if tuning else board
    destinations.write_lines(args.output, [tickets_table(board.tickets)])
    if args.json:
        tickets = [ticket.to_dict() for ticket in board.tickets]
        figures = tuning and {k: v for k, v in tuning.to_dict().items() if k != "board"}
        output.print_json({"format": _JSON_FORMAT, "tickets": tickets, "tuning": figures})
    elif args.output != destinations.STANDARD_OUTPUT:
        _describe(board, tuning, args.output)
    elif tuning:
        output.notice(str(tuning).partition("\n")[0])
    _warn_of_short_deals(board)


def _given(args: argparse.Namespace, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: vars(args)[name] for name in names if vars(args)[name] is not None}


def _check_flags(args: argparse.Namespace) -> None:
    """A flag that would have no effect is a misunderstanding, and is not ignored."""
    for_tuning = list(_given(args, (*_TUNING_FLAGS, "styles", "players", "scheduler")))
    usual = {"keep": False, "bots": "planner", "games": _GAMES}
    for_tuning += [name for name, value in usual.items() if vars(args)[name] not in (None, value)]
    if for_tuning and not args.tune:
        raise FastTTRError(f"--{for_tuning[0].replace('_', '-')} needs --tune")
    if args.keep and (for_new := list(_given(args, _DECK_FLAGS))):
        flag = for_new[0].replace("_", "-")
        raise FastTTRError(f"--{flag} is for a new deck, so it cannot go with --keep")
    if args.json and args.output == destinations.STANDARD_OUTPUT:
        raise FastTTRError("--json prints the deck, so --output needs a file")


def _check_output(args: argparse.Namespace) -> None:
    check_outputs(args, args.output)
    if args.output == destinations.STANDARD_OUTPUT or args.overwrite:
        return
    if os.path.isfile(file_path(args.output)):
        raise FastTTRError(f"{args.output} already exists; give --overwrite, or another --output")


def _tune(board: "ttr.Board", lineup: dict[str, Any], args: argparse.Namespace) -> "ttr.Tuning":
    run = lineup | _given(args, ("games", "seed", "threads", *_TUNING_FLAGS))
    with cluster(args.scheduler) as executor, running_bots(), progress_bar("games") as progress:
        return ttr.tune_tickets(board, executor=executor, progress=progress, **run)


def _describe(board: "ttr.Board", tuning: "ttr.Tuning | None", path: str) -> None:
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
    if tuning:
        output.say()
        output.say_lines(tuning)
    headers = ["Ticket", ">Points", "Pile"]
    rows = [[output.between(t), str(t.points), "long" if t.long else "regular"] for t in tickets]
    if not long:
        headers, rows = headers[:-1], [row[:-1] for row in rows]
    if tuning:
        headers.append(">Holder wins")
        for row, rate in zip(rows, tuning.after.win_rates, strict=True):
            row.append(f"{rate.value:.0%}" if rate else "never kept")
    output.say()
    output.print_table(headers, rows)


def _warn_of_short_deals(board: "ttr.Board") -> None:
    from fastttr._check.report import short_deals

    for message in short_deals(board):
        output.notice(message)

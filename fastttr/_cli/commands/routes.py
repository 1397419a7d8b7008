"""Commands that find routes to claim: `path`, `tickets`, `network` and `solve`."""

import argparse
import sys

import fastttr as ttr
from fastttr._base.errors import FastTTRError
from fastttr._base.text import wrapped_lines
from fastttr._base.values import whole_number
from fastttr._cli import destinations, grammar, options, output
from fastttr._cli.progress import status_line


def path_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_board(parser)
    parser.add_argument("start", metavar="A", help="the city or country to start from")
    parser.add_argument("end", metavar="B", help="the city or country to reach")
    parser.add_argument(
        "--by",
        choices=("cars", "routes"),
        default="cars",
        help="need the fewest cars (the default) or the fewest routes",
    )
    parser.add_argument(
        "--cards",
        metavar="CARDS",
        help='my cards, as in "3 red 1 loco": need the fewest cards beyond these',
    )
    options.add_position(parser)
    options.add_json(parser)


def run_path(args: argparse.Namespace) -> None:
    """Find the shortest path between two cities or countries.

    With --cards, it finds the one that needs the fewest further cards.
    """
    board = options.read_board(args)
    start, end = grammar.place(board, args.start), grammar.place(board, args.end)
    if args.cards is not None:
        _print_card_path(board, start, end, args)
        return
    path = ttr.shortest_path(board, start, end, options.read_position(board, args), by=args.by)
    if args.json:
        output.print_json(path.to_dict())
    elif not path.reachable:
        output.say(f"{start} is cut off from {end}.")
    else:
        output.say_lines(wrapped_lines(path))
        if path.routes:
            output.say()
            output.print_routes(board, path.routes, mine=set(path.routes) - set(path.to_claim))


def _print_card_path(
    board: "ttr.Board", start: str | int, end: str | int, args: argparse.Namespace
) -> None:
    if args.by == "routes":
        raise FastTTRError(
            "--cards finds the fewest further cards, so it cannot go with --by routes"
        )
    advisor = options.read_advisor(board, args)
    try:
        advisor.set_cards(grammar.cards(args.cards))
    except FastTTRError as error:
        raise FastTTRError(f"--cards: {error}") from None
    path = advisor.card_path(start, end)
    output.print_result(path, args.json)


def tickets_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_board(parser)
    options.add_position(parser)
    options.add_json(parser)


def run_tickets(args: argparse.Namespace) -> None:
    """Show the cars that each ticket still needs."""
    board = options.read_board(args)
    if not board.tickets:
        raise FastTTRError("this board has no tickets; name a file of them with --tickets")
    costs = ttr.ticket_costs(board, options.read_position(board, args))
    rows = list(zip(board.tickets, map(output.cars_or_none, costs), strict=True))
    if args.json:
        tickets = [{"id": i, **t.to_dict(), "cars": cars} for i, (t, cars) in enumerate(rows)]
        output.print_json({"board": board.name, "tickets": tickets})
        return
    output.print_table(
        ("Ticket", ">Points", ">Cars"),
        (
            (
                output.between(ticket),
                output.points_text(ticket),
                "done" if cars == 0 else output.cars_text(cars),
            )
            for ticket, cars in rows
        ),
    )


def network_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_board(parser, default="usa")
    parser.add_argument(
        "--trains",
        type=options.whole_number(0),
        metavar="N",
        help="those still to lay (default: the board's, less those on my routes)",
    )
    parser.add_argument(
        "--held",
        action="append",
        metavar="A-B",
        help="a ticket that counts; repeat for more (default: the whole deck)",
    )
    options.add_time_limit(parser, "after this, give the best found and an upper bound")
    options.add_threads(parser)
    options.add_picture(parser, "the network")
    options.add_json(parser)
    options.add_position(parser)


def run_network(args: argparse.Namespace) -> None:
    """Find the routes that score most, with the tickets that they connect.

    Cards, opponents' moves and the bonuses that depend on opponents are left out. At a terminal it
    shows its progress.
    """
    from fastttr._solvers.network.problem import MAX_TRAINS

    if args.trains is not None:
        whole_number(args.trains, "--trains", 0, MAX_TRAINS)
    board = options.read_board(args)
    destinations.check(args, args.picture)
    board, held = options.read_tickets(board, args.held or ())
    position = options.read_position(board, args)
    with status_line() as show:
        best = ttr.best_network(
            board,
            args.trains,
            args.time_limit,
            tickets=held or None,
            owners=position,
            threads=args.threads,
            progress=lambda score, bound: show(f"Best so far: {score:,}. At most: {bound:,}."),
        )
    output.print_result(best, args.json)
    if args.picture:
        title = f"{board.name}: {best.score} points"
        if not best.proven:
            title += " (not proven best)"
        names = ["Me"] if args.mine else None
        picture = ttr.render(board, position, plan=best.routes, names=names, title=title)
        destinations.write_picture(args.picture, picture)
        if not args.json:
            output.say(f"Wrote {args.picture}.")


def solve_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", default="-", metavar="FILE", help="the puzzle (default: standard input)"
    )
    parser.add_argument("--plan", action="store_true", help="show what to claim and how to pay")
    options.add_time_limit(parser, "then give the best play found")
    options.add_json(parser)


def run_solve(args: argparse.Namespace) -> None:
    """Find the highest score of a puzzle in CodinGame's format."""
    play = _read_puzzle(args.file).solve(args.time_limit)
    if args.json:
        output.print_json(play.to_dict())
    elif args.plan:
        output.say_lines(play)
    else:
        output.say(play.score)
        if not play.proven:
            output.notice(f"this is not proven best; no play scores over {play.upper_bound}")


def _read_puzzle(file: str) -> "ttr.Puzzle":
    if file == options.STANDARD_INPUT and sys.stdin is not None and sys.stdin.isatty():
        keys = "Ctrl-Z and Enter" if sys.platform == "win32" else "Ctrl-D"
        output.notice(f"type or paste a puzzle, then press {keys}")
    name, text = options.read_input(file)
    try:
        return ttr.Puzzle.from_text(text)
    except FastTTRError as error:
        raise FastTTRError(f"{name}: {error}") from None

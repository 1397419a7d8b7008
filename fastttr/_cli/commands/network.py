"""Find the routes that score most, with the tickets that they connect.

Cards, opponents' moves and the bonuses that depend on opponents are left out. At a terminal it
shows its progress.
"""

import argparse

import fastttr as ttr
from fastttr._base.values import whole_number
from fastttr._cli import destinations, options, output
from fastttr._cli.notation import parse_ticket
from fastttr._cli.position import read_position
from fastttr._cli.progress import status_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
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
    parser.add_argument(
        "--threads", type=options.whole_number(1), metavar="N", help="default: every core"
    )
    options.add_picture(parser, "the network")
    options.add_json(parser)
    options.add_position(parser)


def run(args: argparse.Namespace) -> None:
    from fastttr._solvers.network.problem import MAX_TRAINS

    if args.trains is not None:
        whole_number(args.trains, "--trains", 0, MAX_TRAINS)
    board = options.read_board(args)
    destinations.check(args, args.picture)
    owners = read_position(board, args)
    with status_line() as show:
        best = ttr.best_network(
            board,
            args.trains,
            args.time_limit,
            tickets=args.held and [parse_ticket(board, text) for text in args.held],
            owners=owners,
            player=options.MY_SEAT,
            players=args.players,
            threads=args.threads,
            progress=lambda score, bound: show(f"Best so far: {score:,}. At most: {bound:,}."),
        )
    if args.json:
        output.print_json(best.to_dict())
    else:
        output.say_lines(best)
    if args.picture:
        title = f"{board.name}: {best.score} points"
        if not best.proven:
            title += " (not proven best)"
        names = ["Me"] if args.mine else None
        picture = ttr.render(
            board,
            owners,
            plan=best.routes,
            names=names,
            title=title,
            player=options.MY_SEAT,
            players=args.players,
        )
        destinations.write_picture(args.picture, picture)
        if not args.json:
            output.say(f"Wrote {args.picture}.")

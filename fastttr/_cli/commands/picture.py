"""Draw a board and a position, as SVG, as PNG or as DOT for Graphviz."""

import argparse

import fastttr as ttr
from fastttr._cli import destinations, options, output
from fastttr._cli.notation import parse_ticket
from fastttr._cli.position import read_position


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_board(parser)
    parser.add_argument("file", metavar="FILE", help="the file to write: .svg, .png, .dot or .gv")
    parser.add_argument(
        "--plan",
        action="append",
        default=[],
        metavar="A-B",
        help="a ticket to mark, with the cheapest way to finish it; repeat for more",
    )
    parser.add_argument("--title", metavar="TEXT", help="a heading")
    parser.add_argument(
        "--only-mine", action="store_true", help="leave out every route but mine and the plan"
    )
    options.add_position(parser)


def run(args: argparse.Namespace) -> None:
    board = options.read_board(args)
    destinations.check(args, args.file)
    owners = read_position(board, args)
    tickets = [parse_ticket(board, text) for text in args.plan]
    plan: tuple[int, ...] = ()
    if tickets:
        network = ttr.cheapest_network(board, tickets, owners, options.MY_SEAT, args.players)
        plan = network.routes
        for ticket in network.cut_off:
            output.notice(f"warning: {output.between(board.tickets[ticket])} is cut off")
    names = ["Me"] if args.mine else None
    picture = ttr.render(
        board,
        owners,
        plan=plan,
        tickets=tickets,
        names=names,
        title=args.title,
        player=options.MY_SEAT if args.mine or tickets else None,
        players=args.players,
        only_mine=args.only_mine,
    )
    destinations.write_picture(args.file, picture)
    output.say(f"Wrote {args.file}.")

"""Find the shortest path between two cities or countries."""

import argparse

import fastttr as ttr
from fastttr._base.text import counted
from fastttr._cli import options, output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_board(parser)
    parser.add_argument("start", metavar="A", help="the city or country to start from")
    parser.add_argument("end", metavar="B", help="the city or country to reach")
    parser.add_argument(
        "--by",
        choices=("cars", "routes"),
        default="cars",
        help="need the fewest cars (the default) or the fewest routes",
    )
    options.add_position(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    board = options.read_board(args)
    start, end = board._place(args.start), board._place(args.end)
    owners = options.read_owners(board, args)
    path = ttr.shortest_path(board, start, end, owners, options.MY_SEAT, args.players, by=args.by)
    if args.json:
        output.print_json(path.to_dict())
    elif not path.reachable:
        output.say(f"{start} is cut off from {end}.")
    else:
        output.say(" → ".join(map(str, path.cities)))
        cars, routes = counted(path.cars, "car"), counted(len(path.to_claim), "route")
        output.say(f"{cars} to lay, on {routes}.")
        if path.routes:
            output.say()
            output.print_routes(board, path.routes, mine=set(path.routes) - set(path.to_claim))

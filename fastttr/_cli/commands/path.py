"""Find the shortest path between two cities or countries.

With --cards, it finds the one that needs the fewest further cards.
"""

import argparse

import fastttr as ttr
from fastttr._base.errors import FastTTRError
from fastttr._base.text import counted, wrapped_lines
from fastttr._cli import options, output
from fastttr._cli.notation import parse_place
from fastttr._cli.position import read_advisor, read_position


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
    parser.add_argument(
        "--cards",
        metavar="CARDS",
        help='my cards, as in "3 red 1 loco": need the fewest cards beyond these',
    )
    options.add_position(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    board = options.read_board(args)
    start, end = parse_place(board, args.start), parse_place(board, args.end)
    if args.cards is not None:
        _print_card_path(board, start, end, args)
        return
    owners = read_position(board, args)
    path = ttr.shortest_path(board, start, end, owners, options.MY_SEAT, args.players, by=args.by)
    if args.json:
        output.print_json(path.to_dict())
    elif not path.reachable:
        output.say(f"{start} is cut off from {end}.")
    else:
        output.say_lines(wrapped_lines(" → ".join(map(str, path.cities))))
        cars, routes = counted(path.cars, "car"), counted(len(path.to_claim), "route")
        output.say(f"{cars} to lay, on {routes}.")
        if path.routes:
            output.say()
            output.print_routes(board, path.routes, mine=set(path.routes) - set(path.to_claim))


def _print_card_path(
    board: "ttr.Board", start: str | int, end: str | int, args: argparse.Namespace
) -> None:
    from fastttr._cli.prompt.words import card_words

    if args.by == "routes":
        raise FastTTRError(
            "--cards finds the fewest further cards, so it cannot go with --by routes"
        )
    advisor = read_advisor(board, args)
    try:
        advisor.set_cards({} if args.cards.lower() == "none" else card_words(args.cards.split()))
    except FastTTRError as error:
        raise FastTTRError(f"--cards: {error}") from None
    path = advisor.card_path(start, end)
    if args.json:
        output.print_json(path.to_dict())
    else:
        output.say_lines(path)

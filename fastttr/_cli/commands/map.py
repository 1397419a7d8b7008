"""List each city's neighbours, with the routes that lead to them."""

import argparse

import fastttr as ttr
from fastttr._cli import options, output
from fastttr._cli.notation import parse_place
from fastttr._cli.position import read_advisor


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_board(parser)
    parser.add_argument(
        "places", nargs="*", default=[], metavar="CITY", help="only these cities or countries"
    )
    options.add_position(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from fastttr._cli.output import neighbours_of, neighbours_text

    board = options.read_board(args)
    neighbours = neighbours_of(board, [parse_place(board, text) for text in args.places])
    notes = _notes(board, args)
    if not args.json:
        output.say_lines(neighbours_text(board, neighbours, notes))
        return
    cities = []
    for place, around in neighbours.items():
        routes = [
            {"to": other, "id": i, **board.routes[i].to_dict(), "state": notes.get(i, "free")}
            for other, ids in around.items()
            for i in ids
        ]
        cities.append({"city": place, "routes": routes})
    output.print_json({"board": board.name, "cities": cities})


def _notes(board: "ttr.Board", args: argparse.Namespace) -> dict[int, str]:
    """The state of each route that is not free."""
    if not (args.mine or args.taken or args.players):
        return {}  # The advisor takes a while to load.
    notes = {}
    for state in read_advisor(board, args).all_routes():
        if state.closed:
            notes[state.id] = "closed"
        elif state.owner is not None:
            notes[state.id] = "mine" if state.owner == options.MY_SEAT else "taken"
    return notes

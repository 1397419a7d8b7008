"""Commands that show a board: `boards`, `check`, `map` and `picture`."""

import argparse
from typing import Any

import fastttr as ttr
from fastttr._cli import destinations, grammar, options, output
from fastttr._cli.neighbours import Neighbours
from fastttr._cli.options import add_repeated, add_switch, add_value


def boards_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_json(parser)


def run_boards(args: argparse.Namespace) -> None:
    """List the built-in boards and their ticket decks."""
    boards = [_counts_of(name, decks) for name, decks in ttr.list_boards().items()]
    if args.json:
        output.print_json({"boards": boards})
        return
    decks = [board["decks"].items() for board in boards]
    output.print_table(
        {
            "Board": [board["name"] for board in boards],
            ">Cities": [board["cities"] for board in boards],
            ">Routes": [board["routes"] for board in boards],
            "Decks (tickets)": [", ".join(f"{deck} ({n})" for deck, n in own) for own in decks],
        }
    )


def _counts_of(name: str, decks: tuple[str, ...]) -> dict[str, Any]:
    board = ttr.load_board(name)
    return {
        "name": name,
        "cities": len(board.cities),
        "routes": len(board.routes),
        "decks": {deck: len(ttr.load_board(name, tickets=deck).tickets) for deck in decks},
    }


def check_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_board(parser)
    about = "list what differs from a built-in board (default deck: the nearest)"
    add_value(parser, "--against", "BOARD[:DECK]", about)
    options.add_json(parser)


def run_check(args: argparse.Namespace) -> None:
    """Show how a board's files were read, and their likely mistakes."""
    report = ttr.check_board(args.board, **options.board_files(args), against=args.against)
    output.print_result(report, args.json)


def map_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_board(parser)
    add_value(parser, "places", "CITY", "only these cities or countries", nargs="*", default=[])
    options.add_position(parser)
    options.add_json(parser)


def run_map(args: argparse.Namespace) -> None:
    """List each city's neighbours, with the routes that lead to them."""
    board = options.read_board(args)
    neighbours = Neighbours(board, [grammar.place(board, text) for text in args.places])
    if args.mine or args.taken or args.players:  # The advisor takes a while to load.
        neighbours.mark(options.read_advisor(board, args), lambda _: "taken")
    output.print_result(neighbours, args.json)


def picture_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_board(parser)
    add_value(parser, "file", "FILE", "the file to write: .svg, .png, .dot or .gv")
    about = "a ticket to mark, with the cheapest way to finish it; repeat for more"
    add_repeated(parser, "--plan", about)
    add_value(parser, "--title", "TEXT", "a heading")
    add_switch(parser, "--only-mine", "leave out every route but mine and the plan")
    options.add_position(parser)


def run_picture(args: argparse.Namespace) -> None:
    """Draw a board and a position, as SVG, as PNG or as DOT for Graphviz."""
    board = options.read_board(args)
    destinations.check(args, args.file)
    board, tickets = options.read_tickets(board, args.plan)
    position = options.read_position(board, args)
    plan: tuple[int, ...] = ()
    if tickets:
        network = ttr.cheapest_network(board, tickets, position)
        plan = network.routes
        why = "has no way without a station" if board.rules.stations else "is cut off"
        for ticket in network.cut_off:
            output.notice(f"warning: {output.between(board.tickets[ticket])} {why}")
    picture = ttr.render(
        board,
        position.owners,
        plan=plan,
        tickets=tickets,
        names=["Me"] if args.mine else None,
        title=args.title,
        player=options.MY_SEAT if args.mine or tickets else None,
        players=args.players,
        only_mine=args.only_mine,
    )
    destinations.write_picture(args.file, picture)
    output.say(f"Wrote {args.file}.")

"""Commands that show a board: `boards`, `check`, `map` and `picture`."""

import argparse
from typing import Any

import fastttr as ttr
from fastttr._cli import destinations, grammar, options, output


def boards_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_json(parser)


def run_boards(args: argparse.Namespace) -> None:
    """List the built-in boards and their ticket decks."""
    boards = [_counts_of(name, decks) for name, decks in ttr.list_boards().items()]
    if args.json:
        output.print_json({"boards": boards})
        return
    output.print_table(
        ("Board", ">Cities", ">Routes", "Decks (tickets)"),
        (
            (
                board["name"],
                board["cities"],
                board["routes"],
                ", ".join(f"{deck} ({size})" for deck, size in board["decks"].items()),
            )
            for board in boards
        ),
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
    parser.add_argument(
        "--against",
        metavar="BOARD[:DECK]",
        help="list what differs from a built-in board (default deck: the nearest)",
    )
    options.add_json(parser)


def run_check(args: argparse.Namespace) -> None:
    """Show how a board's files were read, and their likely mistakes."""
    report = ttr.check_board(args.board, **options.board_files(args), against=args.against)
    output.print_result(report, args.json)


def map_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_board(parser)
    parser.add_argument(
        "places", nargs="*", default=[], metavar="CITY", help="only these cities or countries"
    )
    options.add_position(parser)
    options.add_json(parser)


def run_map(args: argparse.Namespace) -> None:
    """List each city's neighbours, with the routes that lead to them."""
    board = options.read_board(args)
    neighbours = output.neighbours_of(board, [grammar.place(board, text) for text in args.places])
    notes = {}
    if args.mine or args.taken or args.players:  # The advisor takes a while to load.
        notes = output.route_notes(options.read_advisor(board, args), lambda _: "taken")
    if not args.json:
        output.say_lines(output.neighbours_text(board, neighbours, notes))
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


def picture_arguments(parser: argparse.ArgumentParser) -> None:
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
        for ticket in network.cut_off:
            output.notice(f"warning: {output.between(board.tickets[ticket])} is cut off")
    names = ["Me"] if args.mine else None
    picture = ttr.render(
        board,
        position.owners,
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

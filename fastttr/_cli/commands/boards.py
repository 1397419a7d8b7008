"""List the built-in boards and their ticket decks."""

import argparse
from typing import Any

import fastttr as ttr
from fastttr._cli import options, output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    boards = [_describe(name, decks) for name, decks in ttr.list_boards().items()]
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


def _describe(name: str, decks: tuple[str, ...]) -> dict[str, Any]:
    board = ttr.load_board(name)
    return {
        "name": name,
        "cities": len(board.cities),
        "routes": len(board.routes),
        "decks": {deck: len(ttr.load_board(name, tickets=deck).tickets) for deck in decks},
    }

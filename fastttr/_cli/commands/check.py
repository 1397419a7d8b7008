"""Show how a board's files were read, and their likely mistakes."""

import argparse

import fastttr as ttr
from fastttr._cli import options, output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_board(parser)
    parser.add_argument(
        "--against",
        metavar="BOARD[:DECK]",
        help="list what differs from a built-in board (default deck: the nearest)",
    )
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    report = ttr.check_board(args.board, **options.board_files(args), against=args.against)
    if args.json:
        output.print_json(report.to_dict())
        return
    for line in report._lines():
        output.say(line)

"""Rate bots on the same deals, with seats rotated.

Prints each bot's win rate, score and tickets completed, with 95 percent intervals, and its rating.
With --against, it prints how much better one bot does than another against the same opponents.
"""

import argparse
from concurrent.futures import Executor

import fastttr as ttr
from fastttr._base.errors import FastTTRError
from fastttr._cli import options, output
from fastttr._cli.bots import add_bots, add_run_options, read_bots, running_bots
from fastttr._cli.cluster import cluster
from fastttr._cli.progress import progress_bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_board(parser, default="usa")
    add_bots(parser, default="greedy,random")
    tables = parser.add_mutually_exclusive_group()
    tables.add_argument(
        "--players",
        type=options.whole_number(0, 100),
        metavar="N",
        help="seats at a table; every combination of the bots meets (default: all at one table)",
    )
    tables.add_argument(
        "--against",
        metavar="BOT,BOT",
        help="compare the two --bots, each playing these opponents",
    )
    add_run_options(parser, 1000, "deals")
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    board = options.read_board(args)
    with cluster(args.scheduler) as executor, running_bots():
        result = _play(board, args, executor)
    if args.json:
        output.print_json(result.to_dict())
    else:
        output.say_lines(result)


def _play(
    board: "ttr.Board", args: argparse.Namespace, executor: Executor | None
) -> "ttr.Arena | ttr.BotComparison":
    bots, settings = read_bots(args.bots), (args.deals, args.seed, args.threads)
    if args.against is None:
        with progress_bar("deals") as progress:
            return ttr.arena(
                board, bots, *settings, players=args.players, executor=executor, progress=progress
            )
    if len(bots) != 2:
        raise FastTTRError(f"--against compares two bots, but --bots names {len(bots)}")
    field = read_bots(args.against, "--against")
    with progress_bar("deals") as progress:
        return ttr.compare_bots(
            board, bots[0], bots[1], field, *settings, executor=executor, progress=progress
        )

"""Commands in which bots play each other: `simulate` and `arena`."""

import argparse
from concurrent.futures import Executor
from typing import TYPE_CHECKING

import fastttr as ttr
from fastttr._base.errors import FastTTRError
from fastttr._cli import destinations, options, output
from fastttr._cli.bots import (
    add_bots,
    add_run_options,
    check_outputs,
    read_bots,
    running_bots,
    seated,
)
from fastttr._cli.cluster import cluster
from fastttr._cli.progress import progress_bar
from fastttr._runtime.watching import clock

if TYPE_CHECKING:
    from fastttr._simulation.match import Match

_USUAL_BOARD = "usa"
_FORMATS = {"csv": destinations.csv_lines, "json": destinations.json_lines}


def simulate_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_board(parser, default=_USUAL_BOARD)
    parser.set_defaults(board=None)  # A saved game brings its own.
    add_bots(parser, default="greedy")
    options.add_number(parser, "--players", "seats for a single bot (default: 2)", high=100)
    parser.add_argument(
        "--start", metavar="FILE", help="play on from this saved game, with the decks shuffled"
    )
    options.add_number(
        parser,
        "--seat",
        "with --start, deal again all that this seat cannot see; the first seat is 0",
        high=100,
    )
    add_run_options(parser, 1000)
    parser.add_argument(
        "--format", choices=_FORMATS, help="list every game, in place of the summary or in --output"
    )
    parser.add_argument(
        "--output", metavar="FILE", help="list every game in this file: JSON for .json, else CSV"
    )
    parser.add_argument(
        "--narrate",
        type=options.whole_number(0),
        metavar="I",
        help="play only game I, counting from 0, and tell it turn by turn",
    )
    options.add_json(parser)


def run_simulate(args: argparse.Namespace) -> None:
    """Play whole games between bots.

    Prints each seat's win rate and averages. It can also list every game as CSV or JSON, or tell
    one game turn by turn. With --start, the games play on from a saved game.
    """
    from fastttr._simulation.match import Match

    destination = _destination(args)
    start, board = _start_and_board(args)
    players = start.players if start and args.players is None else args.players
    with running_bots():
        named = read_bots(args.bots)
        bots = seated(board, named, players if len(named) == 1 else args.players)
        check_outputs(args, destination)
        match = Match(board, bots, args.seed)
    if args.narrate is not None:
        _narrate(match, args.narrate)
        return
    result, seconds = _timed_games(match, start, args)
    if destination is not None:
        guessed = "json" if destination.lower().endswith(".json") else "csv"
        destinations.write_lines(destination, _FORMATS[args.format or guessed](result))
    if args.json:
        output.print_json(result.summary().to_dict() | {"seconds": seconds})
    elif destination != destinations.STANDARD_OUTPUT:
        output.say_lines(result.summary())
        rate = result.games / seconds
        output.say(
            f"Played in {seconds:,.2f} s: {rate:,.{0 if rate >= 10 else 2}f} games a second."
        )


def _start_and_board(args: argparse.Namespace) -> tuple["ttr.Game | ttr.View | None", "ttr.Board"]:
    if args.start is None and args.seat is not None:
        raise FastTTRError("--seat needs a saved game: add --start FILE")
    if args.start is not None and args.narrate is not None:
        raise FastTTRError(
            "--narrate tells a game from its first deal, so it cannot go with --start"
        )
    game = None if args.start is None else ttr.Game.load(args.start)
    if game is None or args.board is not None or any(options.board_files(args).values()):
        args.board = _USUAL_BOARD if args.board is None else args.board
        board = options.read_board(args)
        if game is None:
            return None, board
        if board != game.board:
            raise FastTTRError(f"{args.start} has another board; leave out BOARD and its options")
    return (game if args.seat is None else game.view(args.seat)), game.board


def _destination(args: argparse.Namespace) -> str | None:
    """Where to list the games, if anywhere."""
    destination: str | None = args.output
    if destination is None and args.format:
        destination = destinations.STANDARD_OUTPUT
    if args.narrate is not None and (args.json or destination is not None):
        raise FastTTRError("--narrate cannot go with --format, --output or --json")
    if args.narrate is not None and args.scheduler is not None:
        raise FastTTRError("--narrate plays its one game here, so it cannot go with --scheduler")
    if args.json and destination == destinations.STANDARD_OUTPUT:
        raise FastTTRError("--json prints the summary, so the games need a file: add --output FILE")
    return destination


def _timed_games(
    match: "Match", start: "ttr.Game | ttr.View | None", args: argparse.Namespace
) -> tuple["ttr.Simulation", float]:
    from fastttr._runtime.threads import thread_count
    from fastttr._simulation.chunks import checked_games

    games, threads = checked_games(args.games), thread_count(args.threads)
    with cluster(args.scheduler) as executor, running_bots(), progress_bar("games") as progress:
        began = clock()
        result = ttr.simulate(
            match.board,
            match.bots,
            games,
            match.seed,
            threads,
            executor=executor,
            progress=progress,
            start=start,
        )
        return result, clock() - began


def _narrate(match: "Match", number: int) -> None:
    from fastttr._cli.narration import distinct_names, story

    with running_bots():
        finished = match.replay(number)
    names = distinct_names([bot.name for bot in match.bots])
    output.say_wrapped(
        f"Game {number} on {match.board.name}, seed {match.seed}: {', '.join(names)}."
    )
    output.say_lines("\n".join(story(finished, names)))


def arena_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_board(parser, default="usa")
    add_bots(parser, default="greedy,random")
    tables = parser.add_mutually_exclusive_group()
    options.add_number(
        tables,
        "--players",
        "seats at a table; every combination of the bots meets (default: all at one table)",
        high=100,
    )
    tables.add_argument(
        "--against",
        metavar="BOT,BOT",
        help="compare the two --bots, each playing these opponents",
    )
    add_run_options(parser, 1000, "deals")
    options.add_json(parser)


def run_arena(args: argparse.Namespace) -> None:
    """Rate bots on the same deals, with seats rotated.

    Prints each bot's win rate, score and tickets completed, with 95 percent intervals, and its
    rating. With --against, it prints how much better one bot does than another against the same
    opponents.
    """
    board = options.read_board(args)
    with cluster(args.scheduler) as executor, running_bots():
        result = _rated(board, args, executor)
    output.print_result(result, args.json)


def _rated(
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

"""Commands in which bots play each other: `simulate` and `arena`."""

import argparse
import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import fastttr as ttr
from fastttr._base.errors import FastTTRError
from fastttr._base.storage import read_json
from fastttr._cli import destinations, options, output
from fastttr._cli.bots import add_bots, read_bots, running_bots, seated
from fastttr._cli.options import add_number, add_value
from fastttr._cli.running import add_run_options, running
from fastttr._runtime.watching import clock

if TYPE_CHECKING:
    from fastttr._simulation.match import Match

_JSON_FORMAT = 1
_BLOCK = 1024
"""Games are listed this many at a time, to need no memory beyond the results."""


def simulate_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_board(parser, default=options.USUAL_BOARD)
    parser.set_defaults(board=None)  # A saved game brings its own.
    add_bots(parser, default="greedy")
    add_number(parser, "--players", "seats for a single bot (default: 2)", high=100)
    add_value(parser, "--start", "FILE", "play on from this saved game, with the decks shuffled")
    about = "with --start, deal again all that this seat cannot see; the first seat is 0"
    add_number(parser, "--seat", about, high=100)
    add_run_options(parser, 1000)
    parser.add_argument(
        "--format",
        choices=("csv", "json"),
        help="list every game, in place of the summary or in --output",
    )
    add_value(parser, "--output", "FILE", "list every game in this file: JSON for .json, else CSV")
    about = "play only game I, counting from 0, and tell it turn by turn"
    add_value(parser, "--narrate", "I", about, type=options.whole_number(0))
    options.add_json(parser)


def run_simulate(args: argparse.Namespace) -> None:
    """Play whole games between bots.

    Prints each seat's win rate and averages. It can also list every game as CSV or JSON, or tell
    one game turn by turn. With --start, the games play on from a saved game.
    """
    from fastttr._runtime.threads import thread_count
    from fastttr._simulation.chunks import checked_games
    from fastttr._simulation.match import Match

    destination = _destination(args)
    start, board = _start_and_board(args)
    players = start.players if start and args.players is None else args.players
    with running_bots():
        named = read_bots(args.bots)
        bots = seated(board, named, players if len(named) == 1 else args.players)
        destinations.check(args, destination)
        match = Match(board, bots, args.seed)
    if args.narrate is not None:
        _narrate(match, args.narrate)
        return
    # These are refused before any wait for a cluster.
    args.games, args.threads = checked_games(args.games), thread_count(args.threads)
    with running(args) as run:
        began = clock()
        result = ttr.simulate(board, bots, start=start, **run)
        seconds = clock() - began
    if destination is not None:
        guessed = "json" if destination.lower().endswith(".json") else "csv"
        lines = _json_lines if (args.format or guessed) == "json" else _csv_lines
        destinations.write_lines(destination, lines(result))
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
    game = None if args.start is None else _saved_start(args.start, args.seat)
    if game is None or args.board is not None or any(options.board_files(args).values()):
        args.board = options.USUAL_BOARD if args.board is None else args.board
        board = options.read_board(args)
        if game is None:
            return None, board
        if board != game.board:
            raise FastTTRError(f"{args.start} has another board; leave out BOARD and its options")
    return game, game.board


def _saved_start(path: str, seat: int | None) -> "ttr.Game | ttr.View":
    saved = read_json(path)
    if not (isinstance(saved, dict) and "position" in saved):
        game = ttr.Game.load(path)
        return game if seat is None else game.view(seat)
    view = ttr.Advisor.load(path).view()
    if seat not in (None, view.seat):
        raise FastTTRError(f"{path} has only what seat {view.seat} knows; leave out --seat")
    return view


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


def _csv_lines(result: "ttr.Simulation") -> Iterator[str]:
    """The table of `Simulation.columns`."""
    from fastttr._files.save import csv_cell
    from fastttr._simulation.simulate import BY_GAME, BY_SEAT

    names = [csv_cell(name) for name in result.bots]
    by_seat = (array.column for array in BY_SEAT.values())
    yield ",".join(("game", "seat", "bot", *by_seat, *BY_GAME)) + "\n"
    for game, *seats, turns, steps in _games(result, *BY_SEAT, *BY_GAME):
        for seat, row in enumerate(zip(names, *seats, strict=True)):
            yield f"{game},{seat},{','.join(map(str, row))},{turns},{steps}\n"


def _json_lines(result: "ttr.Simulation") -> Iterator[str]:
    """One object, whose `games` has a line for each."""
    from fastttr._simulation.simulate import BY_GAME, BY_SEAT

    head = json.dumps({"format": _JSON_FORMAT, "summary": result.summary().to_dict()})
    yield head.removesuffix("}") + ', "games": [\n'
    for number, row in enumerate(_games(result, *BY_SEAT, *BY_GAME), 1):
        ending = ",\n" if number < result.games else "\n"
        yield json.dumps(dict(zip(("game", *BY_SEAT, *BY_GAME), row, strict=True))) + ending
    yield "]}\n"


def _games(result: "ttr.Simulation", *names: str) -> Iterator[tuple[Any, ...]]:
    """Each game's number, and its row of each of these arrays."""
    for start in range(0, result.games, _BLOCK):
        rows = [getattr(result, name)[start : start + _BLOCK].tolist() for name in names]
        yield from zip(range(start, result.games), *rows, strict=False)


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
    options.add_board(parser, default=options.USUAL_BOARD)
    add_bots(parser, default="greedy,random")
    tables = parser.add_mutually_exclusive_group()
    about = "seats at a table; every combination of the bots meets (default: all at one table)"
    add_number(tables, "--players", about, high=100)
    about = "compare the two --bots, each playing these opponents"
    add_value(tables, "--against", "BOT,BOT", about)
    add_run_options(parser, 1000, "deals")
    options.add_json(parser)


def run_arena(args: argparse.Namespace) -> None:
    """Rate bots on the same deals, with seats rotated.

    Prints each bot's win rate, score and tickets completed, with 95 percent intervals, and its
    rating. With --against, it prints how much better one bot does than another against the same
    opponents.
    """
    board = options.read_board(args)
    result: ttr.Arena | ttr.BotComparison
    with running(args, "deals") as run:
        bots = read_bots(args.bots)
        if args.against is None:
            result = ttr.arena(board, bots, players=args.players, **run)
        elif len(bots) == 2:
            field = read_bots(args.against, "--against")
            result = ttr.compare_bots(board, bots[0], bots[1], field, **run)
        else:
            raise FastTTRError(f"--against compares two bots, but --bots names {len(bots)}")
    output.print_result(result, args.json)

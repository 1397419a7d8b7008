"""Review a finished game: the win chance at each turn, and the better moves.

Each turn is judged from what the seat could see then. The chances are estimates.
"""

import argparse

import fastttr as ttr
from fastttr._base.errors import FastTTRError
from fastttr._cli import destinations, options, output
from fastttr._cli.options import add_styles
from fastttr._cli.progress import progress_bar
from fastttr._cli.signals import tidy_ending

_USUAL_DEALS = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    # Under this name, `destinations` knows it for a file that must not be overwritten.
    parser.add_argument("resume", metavar="FILE", help="a game from 'fastttr play' or Game.save")
    parser.add_argument(
        "--seat",
        type=options.whole_number(0),
        metavar="N",
        help="whose turns, counting from 0 (default: mine, in a game from 'fastttr play')",
    )
    parser.add_argument(
        "--deals",
        type=options.whole_number(1),
        default=_USUAL_DEALS,
        metavar="N",
        help=f"more take longer, and find smaller mistakes (default: {_USUAL_DEALS})",
    )
    add_styles(parser)
    parser.add_argument(
        "--seed",
        type=options.whole_number(0, 2**64 - 1),
        default=0,
        metavar="N",
        help="fixes the deals (default: 0)",
    )
    parser.add_argument(
        "--threads", type=options.whole_number(1), metavar="N", help="default: every core"
    )
    parser.add_argument("--picture", metavar="FILE", help="plot the chances: .svg or .png")
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from fastttr._rendering.plot import plot_suffix

    if args.picture is not None:
        plot_suffix(args.picture)
        destinations.check(args, args.picture)
    game, seat = _game_and_seat(args.resume, args.seat)
    how = {name: getattr(args, name) for name in ("deals", "seed", "styles", "threads")}
    with progress_bar("turns") as progress:
        review = ttr.review(game, seat, **how, progress=progress)
    if args.picture is not None:
        with tidy_ending():
            review.plot().save(args.picture)
    if args.json:
        output.print_json(review.to_dict())
    else:
        output.say_lines(review)


def _game_and_seat(path: str, seat: int | None) -> tuple["ttr.Game", int]:
    from fastttr._base.storage import read_json
    from fastttr._cli.play.sitting import read_seating

    stored = read_json(path)
    try:
        game = ttr.Game.from_dict(stored)
        if seat is not None:
            return game, seat
        if "play" not in stored:
            raise FastTTRError(f"say whose turns to review, with --seat 0 to {game.players - 1}")
        return game, read_seating(stored, game.players)[0]
    except FastTTRError as error:
        raise FastTTRError(f"{path}: {error}") from None

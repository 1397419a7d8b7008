"""Commands for a person's own game: the prompts `advise` and `play`, and `review`."""

import argparse

import fastttr as ttr
from fastttr._base.errors import FastTTRError, errors_in
from fastttr._cli import destinations, options, output
from fastttr._cli.bots import FEWEST_PLAYERS, USUAL_OPPONENT
from fastttr._cli.options import add_number, add_switch, add_value
from fastttr._cli.progress import progress_bar

_USUAL_DEALS = 20


def advise_arguments(parser: argparse.ArgumentParser) -> None:
    add_value(parser, "board", "BOARD", "a built-in board, a folder or a routes file", nargs="?")
    add_value(parser, "deck", "TICKETS", "a deck or a tickets file", nargs="?")
    add_value(parser, "--tickets", "DECK_OR_FILE", "the same as TICKETS")
    options.add_board_extras(parser)
    add_number(parser, "--players", "by default, the prompt asks", low=1)
    add_value(parser, "--names", "ME,ANN,...", "the players, starting with me")
    options.add_seed(parser, "shuffles the tickets")
    options.add_deals(parser)
    options.add_styles(parser)
    _add_saving(parser)


def run_advise(args: argparse.Namespace) -> None:
    """Follow a game at the table and give advice, at a prompt.

    Choose from the numbered menu, or type one-line moves such as: ann par fra white
    """
    from fastttr._cli import advise

    advise.run(args)


def play_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_board(parser, default=options.USUAL_BOARD)
    parser.set_defaults(board=None)  # So that --resume can tell whether one was named.
    about = (
        f"my opponents: built-in bots, MODULE:FUNCTION or FILE.py:FUNCTION "
        f"(default: {USUAL_OPPONENT})"
    )
    add_value(parser, "--bots", "BOT,BOT", about)
    about = "how many play, with me; a single bot takes the other seats (default: 2)"
    add_number(parser, "--players", about, low=FEWEST_PLAYERS, high=100)
    add_number(parser, "--order", "I play Nth (default: 1, first)", low=1)
    options.add_seed(parser, "fixes the shuffles")
    options.add_styles(parser)
    _add_saving(parser)
    about = "with --resume, tell a finished game again with every hand and ticket shown"
    add_switch(parser, "--narrate", about)


def run_play(args: argparse.Namespace) -> None:
    """Play a whole game against the bots, at a prompt.

    You see only what your seat may see. Type help in the game for its moves and questions.
    """
    from fastttr._cli import play

    play.run(args)


def _add_saving(parser: argparse.ArgumentParser) -> None:
    add_value(parser, "--save", "FILE", "save to this new file after each move")
    add_value(parser, "--resume", "FILE", "go on with a saved game, and save to it")


def review_arguments(parser: argparse.ArgumentParser) -> None:
    # Under this name, `destinations` knows it for a file that must not be overwritten.
    add_value(parser, "resume", "FILE", "a game from 'fastttr play' or Game.save")
    about = "whose turns, counting from 0 (default: mine, in a game from 'fastttr play')"
    add_number(parser, "--seat", about)
    about = f"more take longer, and find smaller mistakes (default: {_USUAL_DEALS})"
    add_number(parser, "--deals", about, low=1, default=_USUAL_DEALS)
    options.add_styles(parser)
    options.add_seed(parser, "fixes the deals", default=0)
    options.add_threads(parser)
    add_value(parser, "--picture", "FILE", "plot the chances: .svg or .png")
    options.add_json(parser)


def run_review(args: argparse.Namespace) -> None:
    """Review a finished game: the win chance at each turn, and the better moves.

    Each turn is judged from what the seat could see then. The chances are estimates.
    """
    from fastttr._base.storage import read_json
    from fastttr._cli.against_bots import read_seating, stored_names
    from fastttr._rendering.plot import plot_suffix

    if args.picture is not None:
        plot_suffix(args.picture)
        destinations.check(args, args.picture)
    stored, seat, names = read_json(args.resume), args.seat, None
    with errors_in(args.resume):
        game = ttr.Game.from_dict(stored)
        if seat is None and "play" not in stored:
            raise FastTTRError(f"say whose turns to review, with --seat 0 to {game.players - 1}")
        if seat is None:
            seat, _ = read_seating(stored, game.players)
            names = stored_names(stored, game.players)
    how = options.given(args, "deals", "seed", "styles", "threads")
    with progress_bar("turns") as progress:
        review = ttr.review(game, seat, **how, names=names, progress=progress)
    if args.picture is not None:
        destinations.write_picture(args.picture, review.plot())
    output.print_result(review, args.json)

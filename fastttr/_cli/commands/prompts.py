"""Commands for a person's own game: the prompts `advise` and `play`, and `review`."""

import argparse
from typing import TYPE_CHECKING

import fastttr as ttr
from fastttr._base.errors import FastTTRError
from fastttr._base.text import counted
from fastttr._cli import destinations, grammar, options, output
from fastttr._cli.bots import read_bots, running_bots
from fastttr._cli.progress import progress_bar
from fastttr._cli.signals import tidy_ending

if TYPE_CHECKING:
    from fastttr._cli.against_bots import GameAgainstBots

_USUAL_BOARD, _USUAL_BOT = "usa", "planner"
_FEWEST_PLAYERS = 2
_USUAL_DEALS = 20


def advise_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "board", nargs="?", metavar="BOARD", help="a built-in board, a folder or a routes file"
    )
    parser.add_argument("deck", nargs="?", metavar="TICKETS", help="a deck or a tickets file")
    parser.add_argument("--tickets", metavar="DECK_OR_FILE", help="the same as TICKETS")
    options.add_board_extras(parser)
    options.add_number(parser, "--players", "by default, the prompt asks", low=1)
    parser.add_argument("--names", metavar="ME,ANN,...", help="the players, starting with me")
    options.add_seed(parser, "shuffles the tickets")
    options.add_deals(parser)
    _add_saving(parser)


def run_advise(args: argparse.Namespace) -> None:
    """Follow a game at the table and give advice, at a prompt.

    Choose from the numbered menu, or type one-line moves such as: ann par fra white
    """
    from fastttr._cli.advise import AdviseShell
    from fastttr._cli.saving import Autosave, chosen_file

    args.tickets = args.tickets or args.deck
    file = chosen_file(args.save, args.resume)
    advisor = _new_advisor(args) if args.resume is None else _resumed_advisor(args)
    advisor.deals = args.deals
    saved = advisor.to_dict()
    if args.players not in (None, advisor.players):
        advisor.set_players(args.players)
    AdviseShell(advisor, Autosave(advisor, file, saved), args).run(advisor.names)


def _new_advisor(args: argparse.Namespace) -> "ttr.Advisor":
    import secrets

    if args.board is None:
        raise FastTTRError("name a BOARD, or a saved game with --resume")
    names = args.names and args.names.split(",")
    seed = secrets.randbits(32) if args.seed is None else args.seed
    return ttr.Advisor(options.read_board(args), args.players, names=names, seed=seed)


def _resumed_advisor(args: argparse.Namespace) -> "ttr.Advisor":
    if args.names or args.seed is not None:
        raise FastTTRError("a saved game has its own names and seed")
    advisor = ttr.Advisor.load(args.resume)
    if args.players and advisor.players not in (None, args.players):
        raise FastTTRError(f"{args.resume} is a game for {advisor.players}; leave --players out")
    _check_same_board(args, advisor.board)
    return advisor


def play_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_board(parser, default=_USUAL_BOARD)
    parser.set_defaults(board=None)  # So that --resume can tell whether one was named.
    parser.add_argument(
        "--bots",
        metavar="BOT,BOT",
        help=f"my opponents: built-in bots, MODULE:FUNCTION or FILE.py:FUNCTION "
        f"(default: {_USUAL_BOT})",
    )
    options.add_number(
        parser,
        "--players",
        "how many play, with me; a single bot takes the other seats (default: 2)",
        low=_FEWEST_PLAYERS,
        high=100,
    )
    options.add_number(parser, "--order", "I play Nth (default: 1, first)", low=1)
    options.add_seed(parser, "fixes the shuffles")
    options.add_styles(parser)
    _add_saving(parser)
    parser.add_argument(
        "--narrate",
        action="store_true",
        help="with --resume, tell a finished game again with every hand and ticket shown",
    )


def run_play(args: argparse.Namespace) -> None:
    """Play a whole game against the bots, at a prompt.

    You see only what your seat may see. Type help in the game for its moves and questions.
    """
    from fastttr._cli.narration import story
    from fastttr._cli.play import PlayShell
    from fastttr._cli.saving import Autosave, chosen_file
    from fastttr._cli.shell import tell

    if args.narrate and (args.resume is None or args.save is not None):
        raise FastTTRError("--narrate tells a saved game, so it needs --resume and no --save")
    file = chosen_file(args.save, args.resume)
    match = _new_game(args) if args.resume is None else _resumed_game(args)
    if args.narrate and not match.game.is_over:
        raise FastTTRError("--narrate would give away the bots' secrets; finish the game first")
    autosave = Autosave(match, file, match.to_dict())
    tell(f"A game on {match.game.board.name}. In order of play: {', '.join(match.names)}.")
    if args.narrate:
        output.say_lines("\n".join(story(match.game, match.names)))
    else:
        PlayShell(match, autosave, args).run([grammar.DECK])


def _new_game(args: argparse.Namespace) -> "GameAgainstBots":
    import secrets

    from fastttr._cli.against_bots import GameAgainstBots

    args.board = args.board or _USUAL_BOARD
    board = options.read_board(args)
    bots, typed = _opponents(_USUAL_BOT if args.bots is None else args.bots)
    if len(bots) == 1:
        count = (args.players or max(_FEWEST_PLAYERS, board.rules.min_players)) - 1
        bots, typed = bots * count, typed * count
    players = len(bots) + 1
    if args.players not in (None, players):
        named = counted(len(bots), "opponent")
        raise FastTTRError(f"--players is {args.players}, but --bots names {named}")
    if (args.order or 1) > players:
        raise FastTTRError(f"--order is {args.order}, but only {players} play")
    seed = secrets.randbits(64) if args.seed is None else args.seed
    return GameAgainstBots(ttr.Game(board, players, seed), (args.order or 1) - 1, bots, typed)


def _resumed_game(args: argparse.Namespace) -> "GameAgainstBots":
    from fastttr._cli.against_bots import load_game

    if args.players or args.order or args.seed is not None:
        raise FastTTRError("a saved game has its own players, order and seed")
    bots, typed = (None, []) if args.bots is None else _opponents(args.bots)
    match = load_game(args.resume, bots, typed)
    _check_same_board(args, match.game.board)
    return match


def _opponents(text: str) -> tuple[list["ttr.Bot"], list[str]]:
    """The bots, and the words that name them."""
    with running_bots():
        return read_bots(text), [word.strip() for word in text.split(",")]


def _add_saving(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--save", metavar="FILE", help="save to this new file after each move")
    parser.add_argument("--resume", metavar="FILE", help="go on with a saved game, and save to it")


def _check_same_board(args: argparse.Namespace, saved: "ttr.Board") -> None:
    if args.board is not None and options.read_board(args) != saved:
        raise FastTTRError(f"{args.resume} was played on another board; leave BOARD out")


def review_arguments(parser: argparse.ArgumentParser) -> None:
    # Under this name, `destinations` knows it for a file that must not be overwritten.
    parser.add_argument("resume", metavar="FILE", help="a game from 'fastttr play' or Game.save")
    options.add_number(
        parser,
        "--seat",
        "whose turns, counting from 0 (default: mine, in a game from 'fastttr play')",
    )
    options.add_number(
        parser,
        "--deals",
        f"more take longer, and find smaller mistakes (default: {_USUAL_DEALS})",
        low=1,
        default=_USUAL_DEALS,
    )
    options.add_styles(parser)
    options.add_seed(parser, "fixes the deals", default=0)
    options.add_threads(parser)
    parser.add_argument("--picture", metavar="FILE", help="plot the chances: .svg or .png")
    options.add_json(parser)


def run_review(args: argparse.Namespace) -> None:
    """Review a finished game: the win chance at each turn, and the better moves.

    Each turn is judged from what the seat could see then. The chances are estimates.
    """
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
    output.print_result(review, args.json)


def _game_and_seat(path: str, seat: int | None) -> tuple["ttr.Game", int]:
    from fastttr._base.storage import read_json
    from fastttr._cli.against_bots import read_seating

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

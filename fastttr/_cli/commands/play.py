"""Play a whole game against the bots, at a prompt.

You see only what your seat may see. Type help in the game for its moves and questions.
"""

import argparse
from typing import TYPE_CHECKING

import fastttr as ttr
from fastttr._base.errors import FastTTRError
from fastttr._base.text import counted
from fastttr._cli import options, output
from fastttr._cli.bots import read_bots, running_bots
from fastttr._cli.options import add_styles

if TYPE_CHECKING:
    from fastttr._cli.play.sitting import Sitting

_USUAL_BOARD, _USUAL_BOT = "usa", "planner"
_FEWEST_PLAYERS = 2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_board(parser, default=_USUAL_BOARD)
    parser.set_defaults(board=None)  # So that --resume can tell whether one was named.
    parser.add_argument(
        "--bots",
        metavar="BOT,BOT",
        help=f"my opponents: built-in bots, MODULE:FUNCTION or FILE.py:FUNCTION "
        f"(default: {_USUAL_BOT})",
    )
    parser.add_argument(
        "--players",
        type=options.whole_number(_FEWEST_PLAYERS, 100),
        metavar="N",
        help="how many play, with me; a single bot takes the other seats (default: 2)",
    )
    parser.add_argument(
        "--order", type=options.whole_number(1), metavar="N", help="I play Nth (default: 1, first)"
    )
    parser.add_argument(
        "--seed", type=options.whole_number(0, 2**64 - 1), metavar="N", help="fixes the shuffles"
    )
    add_styles(parser)
    parser.add_argument("--save", metavar="FILE", help="save to this new file after each move")
    parser.add_argument("--resume", metavar="FILE", help="go on with a saved game, and save to it")
    parser.add_argument(
        "--narrate",
        action="store_true",
        help="with --resume, tell a finished game again with every hand and ticket shown",
    )


def run(args: argparse.Namespace) -> None:
    from fastttr._cli.play.session import Session
    from fastttr._cli.play.telling import story
    from fastttr._cli.prompt.saving import Keeper, chosen_file
    from fastttr._cli.prompt.terminal import tell

    if args.narrate and (args.resume is None or args.save is not None):
        raise FastTTRError("--narrate tells a saved game, so it needs --resume and no --save")
    file = chosen_file(args.save, args.resume)
    sitting = _new_game(args) if args.resume is None else _resumed(args)
    if args.narrate and not sitting.game.is_over:
        raise FastTTRError("--narrate would give away the bots' secrets; finish the game first")
    keeper = Keeper(sitting, file, sitting.to_dict())
    tell(f"A game on {sitting.game.board.name}. In order of play: {', '.join(sitting.names)}.")
    if args.narrate:
        output.say_lines("\n".join(story(sitting.game, sitting.names)))
    else:
        Session(sitting, keeper, args).run()


def _new_game(args: argparse.Namespace) -> "Sitting":
    import secrets

    from fastttr._cli.play.sitting import Sitting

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
    return Sitting(ttr.Game(board, players, seed), (args.order or 1) - 1, bots, typed)


def _resumed(args: argparse.Namespace) -> "Sitting":
    from fastttr._cli.play.sitting import load_sitting

    if args.players or args.order or args.seed is not None:
        raise FastTTRError("a saved game has its own players, order and seed")
    bots, typed = (None, []) if args.bots is None else _opponents(args.bots)
    sitting = load_sitting(args.resume, bots, typed)
    if args.board is not None and options.read_board(args) != sitting.game.board:
        raise FastTTRError(f"{args.resume} was played on another board; leave BOARD out")
    return sitting


def _opponents(text: str) -> tuple[list["ttr.Bot"], list[str]]:
    """The bots, and the words that name them."""
    with running_bots():
        return read_bots(text), [word.strip() for word in text.split(",")]

"""Follow a game at the table and give advice, at a prompt.

Choose from the numbered menu, or type one-line moves such as: ann par fra white
"""

import argparse

import fastttr as ttr
from fastttr._base.errors import FastTTRError
from fastttr._cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "board", nargs="?", metavar="BOARD", help="a built-in board, a folder or a routes file"
    )
    parser.add_argument("deck", nargs="?", metavar="TICKETS", help="a deck or a tickets file")
    parser.add_argument("--tickets", metavar="DECK_OR_FILE", help="the same as TICKETS")
    options.add_board_extras(parser)
    parser.add_argument(
        "--players", type=options.whole_number(1), metavar="N", help="by default, the prompt asks"
    )
    parser.add_argument("--names", metavar="ME,ANN,...", help="the players, starting with me")
    parser.add_argument(
        "--seed", type=options.whole_number(0, 2**64 - 1), metavar="N", help="shuffles the tickets"
    )
    options.add_deals(parser)
    parser.add_argument("--save", metavar="FILE", help="save to this new file after each move")
    parser.add_argument("--resume", metavar="FILE", help="go on with a saved game, and save to it")


def run(args: argparse.Namespace) -> None:
    from fastttr._cli.prompt.saving import Keeper, chosen_file
    from fastttr._cli.prompt.session import Session

    args.tickets = args.tickets or args.deck
    file = chosen_file(args.save, args.resume)
    advisor = _new_game(args) if args.resume is None else _resumed(args)
    advisor._usual_deals = args.deals
    saved = advisor.to_dict()
    if args.players not in (None, advisor.players):
        advisor.set_players(args.players)
    keeper = Keeper(advisor, file, saved)
    opening_draw = args.resume is None and bool(advisor.board.tickets)
    Session(advisor, keeper, args).run(opening_draw or bool(advisor._table.offer))


def _new_game(args: argparse.Namespace) -> "ttr.Advisor":
    import secrets

    if args.board is None:
        raise FastTTRError("name a BOARD, or a saved game with --resume")
    names = args.names and args.names.split(",")
    seed = secrets.randbits(32) if args.seed is None else args.seed
    return ttr.Advisor(options.read_board(args), args.players, names=names, seed=seed)


def _resumed(args: argparse.Namespace) -> "ttr.Advisor":
    if args.names or args.seed is not None:
        raise FastTTRError("a saved game has its own names and seed")
    advisor = ttr.Advisor.load(args.resume)
    if args.players and advisor.players not in (None, args.players):
        raise FastTTRError(f"{args.resume} is a game for {advisor.players}; leave --players out")
    if args.board is not None and options.read_board(args) != advisor.board:
        raise FastTTRError(f"{args.resume} was played on another board; leave BOARD out")
    return advisor

"""An advisor for the position that a command's `--mine`, `--taken` and `--players` describe."""

import argparse

from fastttr._advisor.advisor import Advisor
from fastttr._board.board import Board
from fastttr._board.constants import FREE
from fastttr._cli import options


def read_advisor(board: Board, args: argparse.Namespace) -> Advisor:
    advisor = Advisor(board, args.players, seat=options.MY_SEAT)
    for route, owner in enumerate(options.read_owners(board, args)):
        if owner != FREE:
            advisor.claim_route(route, player=owner)
    return advisor

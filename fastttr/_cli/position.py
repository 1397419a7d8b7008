"""The position that a command's `--mine`, `--taken` and `--players` describe."""

import argparse

import fastttr as ttr
from fastttr._base.errors import FastTTRError
from fastttr._cli import options


def read_position(board: "ttr.Board", args: argparse.Namespace) -> list[int]:
    """The owners of the routes, if they leave no doubt about which routes are closed."""
    owners = options.read_owners(board, args)
    if args.players is None and args.taken:
        from fastttr._advice.players import CLOSED_TWIN, are_twins_in_doubt

        if are_twins_in_doubt(board, owners, options.MY_SEAT):
            raise players_needed(CLOSED_TWIN)
    return owners


def players_needed(what: str) -> FastTTRError:
    return FastTTRError(f"{what} depends on the number of players; give --players")


def read_advisor(board: "ttr.Board", args: argparse.Namespace) -> "ttr.Advisor":
    advisor = ttr.Advisor(board, args.players, seat=options.MY_SEAT)
    for route, owner in enumerate(read_position(board, args)):
        if owner != ttr.FREE:
            advisor.claim_route(route, player=owner)
    return advisor

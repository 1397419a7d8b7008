"""Later seats start with some points, as on the Netherlands map."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from fastttr._base.errors import FastTTRError
from fastttr._board.constants import MAX_SEATS
from fastttr._map_rules._rule import EXPECTED, MapRule, Rates, Record, Setting

if TYPE_CHECKING:
    from fastttr._board.board import Board
    from fastttr._board.rules import Rules


class StartingPoints(MapRule):
    number = 4
    name = points = "starting_points"
    settings = (Setting("starting_points", ()),)
    prizes = {"starting_points": (np.int32, MAX_SEATS)}
    fits_any_board = solvers_leave_it_out = True

    def is_on(self, board: Board) -> bool:
        return any(board.rules.starting_points)

    def check_settings(self, rules: Rules) -> None:
        given, seats = len(rules.starting_points), rules.max_players
        if 0 < given < seats:
            raise FastTTRError(
                f"the rule starting_points lists {given} seats, and max_players is {seats}"
            )

    def fill_prizes(self, board: Board, prizes: Record) -> None:
        points = board.rules.starting_points[:MAX_SEATS]
        prizes["starting_points"][: len(points)] = points


def score(prizes: Record, held: Record, players: int, seat: int, score: Record) -> None:
    score.starting_points = prizes.starting_points[seat]


def rate(board: Record, table: Record, seat: int, rates: Rates) -> None:
    rates[EXPECTED] = board.bonuses[0]["starting_points"][seat]


RULE = StartingPoints()

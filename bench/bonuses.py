"""What the planner gains by knowing each bonus: `python -m bench.bonuses [BOARD...]`.

It plays a copy of itself that is shown the same board with one bonus wrong.
"""

import sys

import numba
import numpy as np

import fastttr as ttr
from bench.harness.report import markdown
from fastttr._game.layout import BOARD, board_in
from fastttr._game.setup import board_words
from fastttr._rules.worth import BONUS_NAMES, NO_CITY
from fastttr._runtime.records import record_of

SEED, DEALS = 2026, 1000
PLANNER = ttr.load_bot("planner")
CHOOSE, NOTES_SIZE = PLANNER.choose, len(PLANNER.memory)
CASES = (
    *(("nordic", "most_tickets_bonus"), ("germany", "most_tickets_bonus")),
    *(("germany", "passenger_points"), ("india", "mandala_points")),
    *(("asia", "most_cities_bonus"), ("asia", "mountain_points")),
    *(("newyork", "attraction_points"), ("london", "district_points")),
    *(("switzerland", "ticket_points"), ("london", "longest_path_bonus")),
    *(("pennsylvania", "share_points"), ("netherlands", "toll_points")),
    ("uk", "technology_points"),
)
"""For `ticket_points` the copy takes all choices as equal. It believes in a longest path bonus.
It takes shares without regard to what they pay, sees no tolls, and buys no technology."""


@numba.njit
def misled(board, view, memory, stream):
    """The planner, with the board that follows the notes in its memory."""
    return CHOOSE(board_in(memory[NOTES_SIZE:]), view, memory[:NOTES_SIZE], stream)


def wrong_board(board, bonus):
    words = board_words(board, 2).copy()
    record = record_of(words, BOARD)
    bonuses = record["bonuses"][0]
    bonuses["has_rare_measures"] = 1  # So that it keeps to the same set of weights.
    if bonus == "passenger_points":
        bonuses["passenger_points"] = 0
    elif bonus == "share_points":
        bonuses["payouts"] = 0
    elif bonus == "toll_points":
        record["toll"] = record["toll_per_car"] = 0
    elif bonus == "technology_points":
        record["purchase_count"] = 0
    elif bonus == "mandala_points":
        bonuses["has_mandala"] = bonuses["mandala"] = 0
    elif bonus == "mountain_points":
        record["route_points"] -= board.rules.mountain_points * (record["cars"] - record["length"])
    elif bonus == "attraction_points":
        record["places"]["attraction"] = 0
    elif bonus == "district_points":
        record["places"]["next_in_district"] = NO_CITY
    elif bonus == "ticket_points":
        record["pairs"]["extra"] = 0
    else:
        points = 10 if bonus == "longest_path_bonus" else 0
        bonuses["awards"]["points"][BONUS_NAMES.index(bonus)] = points
    return words


def earned(game, seat, bonus):
    if bonus == "mountain_points":
        mountains = sum(game.board.routes[i].mountains for i in np.flatnonzero(game.owners == seat))
        return mountains * game.board.rules.mountain_points
    return getattr(game.standings().scores[seat], bonus)


def copy_without(board, bonus):
    return ttr.Bot(misled, memory=np.concatenate([PLANNER.memory, wrong_board(board, bonus)]))


def row(name, bonus):
    board = ttr.load_board(name)
    copy, points = copy_without(board, bonus), []
    for seat, bots in enumerate(([PLANNER, copy], [copy, PLANNER])):
        games = ttr.simulate(board, bots, DEALS // 4, SEED)
        for game in map(games.replay, range(games.games)):
            points.append((earned(game, seat, bonus), earned(game, 1 - seat, bonus)))
    wins = ttr.arena(board, [PLANNER, copy], DEALS, SEED).entrants[0].win_rate
    return (name, bonus, *(f"{mean:.1f}" for mean in np.mean(points, axis=0)), str(wins))


if __name__ == "__main__":
    boards = sys.argv[1:] or ttr.list_boards()
    header = ("board", "bonus", "earned", "earned by the copy", "wins")
    print(markdown(header, [row(*case) for case in CASES if case[0] in boards]))

"""Seeded games are the same on every machine, and change only on purpose.

After a deliberate change to the rules or to a bot (whose VERSION must then go up), rewrite the
signature with `python -m tests.bots.test_signature`, and check that only the expected lines differ.
"""

import hashlib
import json
from itertools import product
from pathlib import Path

import pytest

import fastttr as ttr

SIGNATURE = Path(__file__).parents[1] / "signature.json"
SEED = 2004
BOARDS = ("usa", "europe")
PLAYERS = (2, 3, 4, 5)
GAMES = {"random": 100, "greedy": 100, "hoarder": 30, "long-haul": 30, "planner": 30}
GAMES |= {"expert": 4, "search:2": 1}
"""The bots that are signed, each with its number of games."""
CASES = {
    f"{board}, {players} x {bot}": (board, players, bot)
    for bot, board, players in product(GAMES, BOARDS, PLAYERS)
}


def sign(board, players, bot):
    """A digest of every score and of the last game's actions, and a figure that people can read."""
    games = ttr.simulate(ttr.load_board(board), [bot] * players, games=GAMES[bot], seed=SEED)
    actions = [int(action) for action in games.replay(GAMES[bot] - 1).history]
    digest = hashlib.sha256(json.dumps([games.scores.tolist(), actions]).encode()).hexdigest()
    return f"{digest[:16]}, {games.scores.sum()} points"


def signed():
    return json.loads(SIGNATURE.read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES)
def test_seeded_games_have_not_changed(case):
    assert sign(*CASES[case]) == signed()[case], __doc__


def test_the_signature_has_a_line_for_each_case_and_no_other():
    assert list(signed()) == list(CASES)


if __name__ == "__main__":
    lines = {case: sign(*arguments) for case, arguments in CASES.items()}
    SIGNATURE.write_text(json.dumps(lines, indent=2) + "\n", encoding="utf-8")

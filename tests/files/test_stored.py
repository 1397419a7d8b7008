"""What users stored with a release opens. The files in data/stored are never written again."""

import json

import fastttr as ttr
from tests.helpers import ROOT

STORED = ROOT / "tests" / "data" / "stored"


def test_stored_files_open():
    board = ttr.load_board(STORED / "board")
    assert (len(board.routes), board.rules.stations, board.tickets[0].points) == (6, 1, 5)

    advisor = ttr.Advisor.load(STORED / "advisor.json")
    assert advisor.board == board
    assert ([ticket.cars for ticket in advisor.status()], advisor.cards) == ([3], {"red": 2})

    game = ttr.Game.load(STORED / "game.json")
    expected = json.loads((STORED / "game-scores.json").read_text("utf-8"))
    assert (game.is_over, game.scores()) == (True, expected)

    deal = ttr.crew.Deal.from_dict(json.loads((STORED / "crew.json").read_text("utf-8")))
    assert (deal.players, deal.token_change, len(deal.tasks)) == (5, "swap", 5)

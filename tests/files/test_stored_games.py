"""A stored game replays by the rules that it was played under, though its map's have changed.

An earlier release wrote these records, so they are never written again.
"""

import pytest

import fastttr as ttr
from tests.helpers import ROOT

STORED = ROOT / "tests" / "data" / "stored"


def positions(game):
    """The game before each of its actions."""
    again = ttr.Game(game.board, game.players, game.seed)
    for action in game.history:
        yield again
        again.step(action)


@pytest.mark.parametrize(("name", "scores"), [("nordic", [29, -61]), ("london", [15, 3, -4, -3])])
def test_a_record_replays_to_its_scores_and_keeps_its_rules_when_saved_again(name, scores):
    game = ttr.Game.load(STORED / f"game-{name}.json")
    assert (game.is_over, game.scores()) == (True, scores)
    again = ttr.Game.from_dict(game.to_dict())
    assert again.scores() == scores
    assert again.board == game.board != ttr.load_board(name)


def test_the_london_record_has_a_frozen_row():
    game = ttr.Game.load(STORED / "game-london.json")
    turns = [now.legal_actions() for now in positions(game) if now.phase == "turn"]
    assert sum(min(legal) > game.action_id("draw blind") for legal in turns) == 2


def test_the_nordic_record_pays_with_sets_only_for_locomotives():
    game = ttr.Game.load(STORED / "game-nordic.json")
    assert any(now.phase == "paying" for now in positions(game))
    position = {"players": 2, "cards": {"orange": 1, "red": 2, "blue": 2, "black": 2}}
    with pytest.raises(ttr.FastTTRError, match="can stand for a locomotive"):
        ttr.Game.from_observation(game.board, position).step(
            "claim Kristiansand-Stavanger (orange) with any cards"
        )


def test_an_advisors_save_keeps_its_ferry_rule():
    advisor = ttr.Advisor.load(STORED / "advisor-nordic.json")
    with pytest.raises(ttr.FastTTRError, match="can stand for a locomotive"):
        advisor.claim("Kristiansand", "Stavanger", color="orange", pay=advisor.cards)

"""An advisor's saves of every released format open whole. They are never written again."""

import json

import pytest

import fastttr as ttr
from tests.helpers import ROOT

STORED = ROOT / "tests" / "data" / "stored"
SAVES = sorted(path.name for path in STORED.glob("advisor*.json"))


def faces(board, ids):
    """Equal copies of a ticket may swap their ids."""
    return [board.tickets[i] for i in ids]


def test_every_released_format_has_a_sample():
    assert {json.loads((STORED / name).read_bytes())["format"] for name in SAVES} == {1, 2, 3}


@pytest.mark.parametrize("name", SAVES)
def test_a_save_opens_whole_and_is_written_as_the_newest(name, tmp_path):
    stored = json.loads((STORED / name).read_bytes())
    advisor, old = ttr.Advisor.load(STORED / name), stored["position"]
    advisor.save(tmp_path / "game")
    written = json.loads((tmp_path / "game").read_bytes())
    board, new = advisor.board, written["position"]
    assert written["format"] == new["format"] == 4
    assert ttr.Board.from_dict(written["board"]) == ttr.Board.from_dict(stored["board"])
    assert ttr.Advisor.load(tmp_path / "game").to_dict() == advisor.to_dict() == new

    assert faces(board, new["pile"]) == faces(board, old.pop("pile"))
    assert sorted(row["id"] for row in new["returned"]) == old.pop("returned")
    for key in ("tickets", "offer"):
        rows = sorted(new[key], key=lambda row: row.get("player", 0))
        old_rows = sorted(old.pop(key), key=lambda row: row.get("player", 0))
        for row, old_row in zip(rows, old_rows, strict=True):
            assert old_row.items() <= row.items()
    for key in old.keys() & {"card_counts", "ticket_counts"}:
        assert getattr(advisor, key) == old.pop(key)
    del old["format"]
    assert {key: new[key] for key in old} == old


def test_the_tickets_that_an_old_pile_lacks_are_out_of_the_game():
    advisor = ttr.Advisor.load(STORED / "advisor-declined.json")
    view = advisor.view()
    assert [seen.id for seen in view.returned] == [6, 5]
    assert [str(seen) for seen in view.removed] == ["Bath–Cork (3)"]
    assert [str(ticket) for ticket in advisor.tickets("Ann")] == ["Bath–Cork (8)"]
    advisor.cancel_draw()
    drawn = [str(offered.ticket) for offered in advisor.draw(deals=0).tickets]
    assert drawn == ["Ayr–Bath (7)", "Ayr–Deal (8)", "Ayr–Cork (4)"]  # As the release drew them.


def test_a_record_with_an_observation_replays_and_is_written_with_its_board():
    stored = json.loads((STORED / "game-observed.json").read_bytes())
    game = ttr.Game.load(STORED / "game-observed.json")
    assert (game.is_over, game.scores()) == (True, [34, 35])
    record = game.to_dict()
    assert record["observation"]["board"]["name"] == game.board.name
    views = [ttr.View.from_dict(game.board, each["observation"]) for each in (stored, record)]
    assert views[0] == views[1]
    assert ttr.Game.from_dict(record).scores() == [34, 35]


def test_a_board_keeps_the_hash_that_positions_have_stored():
    view = ttr.View.from_dict(ttr.load_board(STORED / "board-2"), {})
    assert view.to_dict()["board"]["hash"] == "c6fddecc8c350b82"

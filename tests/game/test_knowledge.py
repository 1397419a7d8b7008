"""What a seat knows: the same for an advisor, for its hints, and for an observation."""

import copy
import json
import time
import tracemalloc

import pytest

import fastttr as ttr
from fastttr._advice.assumptions import fill_in, filled_game

TICKETS = [("Paris", "Wien"), ("Berlin", "Roma"), ("Budapest", "Sofia")]


def after_the_opening(board, players=3):
    """An advisor that kept its second and third tickets, and the ids of the two others."""
    advisor = ttr.Advisor(board, players, seed=5)
    dealt = [board.tickets.index(offered.ticket) for offered in advisor.draw().tickets]
    advisor.keep([1, 2])
    advisor.set_cards({"red": 4})
    return advisor, {dealt[0], dealt[3]}


def game_for_a_hint(advisor):
    return filled_game(fill_in(advisor.view())[0])


def reloaded(advisor, path, **changes):
    advisor.save(path)
    saved = json.loads(path.read_text())
    saved["position"] |= changes
    path.write_text(json.dumps(saved))
    return ttr.Advisor.load(path)


def test_a_discarded_ticket_is_never_dealt_again(europe, tmp_path):
    advisor, discarded = after_the_opening(europe)
    for each in (advisor, reloaded(advisor, tmp_path / "game.json")):
        game = game_for_a_hint(each)
        assert {ticket.id for ticket in game.view().removed} == discarded
        for seed in range(300):
            assert (game.redeal(seed=seed).ticket_owners[list(discarded)] == ttr.FREE).all()
    assert not discarded & {guess.id for guess in advisor.likely_tickets(count=99).guesses}


def test_a_long_ticket_leaves_the_game_where_others_go_under(europe, tmp_path):
    advisor, declined = after_the_opening(europe.replace(rules={"first_returns": "under"}))
    long, regular = sorted(declined, key=lambda i: not europe.tickets[i].long)
    position = advisor.to_dict()
    assert [ticket["id"] for ticket in position["returned"]] == [regular]
    assert long not in position["pile"]
    assert advisor.hint(0).deals == 1
    both_under = {"pile": [long, *position["pile"]], "returned": [long, regular]}
    both_under |= {"format": 3, "removed": None}
    assert reloaded(advisor, tmp_path / "game.json", **both_under).to_dict() == position


def test_a_hint_needs_a_long_ticket_for_each_opponent(europe):
    long = [i for i, ticket in enumerate(europe.tickets) if ticket.long]
    position = {"players": 5, "tickets": [], "is_opening": False, "cards": {}}
    assert ttr.Advisor.from_dict(europe, position | {"removed": long[:2]}).hint(0).deals == 1
    with pytest.raises(ttr.FastTTRError, match=r"only 3 of them .* dealt 4"):
        ttr.Advisor.from_dict(europe, position | {"removed": long[:3]}).hint(0)


@pytest.mark.parametrize("short", [False, True])
def test_an_advisor_and_a_game_read_the_same_position(europe, short):
    wien, roma, sofia = (europe.ticket_id(*ends) for ends in TICKETS)
    position = {
        "players": 3,
        "seat": 1,
        "routes": [{"city_a": "Paris", "city_b": "Zurich", "player": 2}],
        "stations": [{"city": "Zurich", "player": 1}],
        "tickets": [{"id": wien}],
        "returned": [{"city_a": "Budapest", "city_b": "Sofia"}],
        "removed": [{"city_a": "Berlin", "city_b": "Roma"}],
        "cards": {"red": 2},
    }
    if short:
        position |= {"routes": [("Paris", "Zurich", 2)], "stations": {"Zurich": 1}}
        position |= {"tickets": [wien], "returned": [sofia], "removed": [TICKETS[1]]}
    game = ttr.Game.from_observation(europe, position)
    advisor = ttr.Advisor.from_dict(europe, position)
    shown = {key: game.view().to_dict()[key] for key in ("face_up", "card_counts", "ticket_counts")}
    told_all = ttr.Advisor.from_dict(europe, position | shown)
    from_game = ttr.Advisor.from_game(game)
    from_game.set_cards({"red": 2})  # Any move drops what an advisor does not follow.
    assert told_all.to_dict() == from_game.to_dict()
    assert advisor.to_dict()["pile"][0] == sofia
    assert [ticket.id for ticket in game_for_a_hint(advisor).view().removed] == [roma]


def test_a_ticket_by_its_id(usa):
    advisor = ttr.Advisor(usa, 2)
    assert (advisor.hold(4), advisor.hold(usa.tickets[5], player=1)) == usa.tickets[4:6]
    position = {"players": 2, "tickets": [4, {"id": 5, "player": 1}]}
    assert ttr.Advisor.from_dict(usa, position).to_dict() == advisor.to_dict()
    offer = ttr.Advisor.from_dict(usa, {"offer": [7, {"id": 8}]}).pending
    assert tuple(offered.ticket for offered in offer.tickets) == usa.tickets[7:9]
    for bad, message in [(4, "already hold"), (30, "ticket id"), ("Denver", "city_b")]:
        with pytest.raises(ttr.FastTTRError, match=message):
            advisor.hold(bad)
    with pytest.raises(ttr.FastTTRError, match="you hold no ticket"):
        advisor.drop(5)
    advisor.drop(4)
    assert not advisor.status()


def test_an_ambiguous_route_in_a_position(usa):
    with pytest.raises(ttr.AmbiguousRouteError, match=r"^routes\[1\]: which route") as error:
        ttr.Advisor.from_dict(usa, {"routes": [("Denver", "Omaha"), ("Boston", "New York")]})
    assert error.value.routes == usa.route_ids("Boston", "New York")


def test_more_cards_than_the_game_has(usa, tmp_path):
    advisor = ttr.Advisor(usa)
    advisor.set_cards({"red": 12, "locomotive": 14})
    for attempt in (
        advisor.set_cards,
        lambda cards: ttr.Advisor.from_dict(usa, {"cards": cards}),
        lambda cards: ttr.Game.from_observation(usa, {"players": 2, "cards": cards}),
    ):
        with pytest.raises(ttr.FastTTRError, match="500 red cards: the game has only 12"):
            attempt({"red": 500})
    assert advisor.cards == {"red": 12, "locomotive": 14}
    assert reloaded(advisor, tmp_path / "game.json", cards={"red": 13}).cards == {"red": 13}


def test_a_move_does_not_copy_the_history(usa):
    advisor = ttr.Advisor(usa)
    for _ in range(5000):
        advisor.set_cards(None)
    peaks = []
    for _ in range(3):  # A list now and then needs more room.
        tracemalloc.start()
        advisor.set_cards(None)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert min(peaks) < 10_000  # The history's list alone takes 40,000 bytes.


def test_many_tickets_between_the_same_cities(usa):
    tickets = [("Denver", "Miami", points) for points in range(400)]
    began = time.process_time()
    with pytest.raises(ttr.FastTTRError, match=r"tickets\[400\]: you already hold"):
        ttr.Advisor.from_dict(usa, {"tickets": [*tickets, ("Miami", "Denver", 7)]})
    assert time.process_time() - began < 2


def test_a_copy_has_its_own_history(usa):
    advisor = ttr.Advisor(usa)
    advisor.hold(0)
    copy.copy(advisor).hold(1)
    assert advisor.undo() == f"Undid holding {usa.tickets[0]}."


def test_a_stored_escape_code_is_never_printed(usa):
    record = ttr.Game(usa, 2).to_dict()
    record["board"]["name"] = "USA\x1b[2J"
    game = ttr.Game.from_dict(record)
    for text in (str(game), repr(game), repr(ttr.Advisor.from_game(game))):
        assert "USA" in text and "\x1b" not in text

"""What a seat knows: one view, for a game, an advisor and its hints, and the queries."""

import copy
import json
import random
import time
import tracemalloc

import pytest

import fastttr as ttr
from fastttr._advice.guesses import start_from

TICKETS = [("Paris", "Wien"), ("Berlin", "Roma"), ("Budapest", "Sofia")]


def after_the_opening(board, players=3):
    """An advisor that kept its second and third tickets, and the ids of the two others."""
    advisor = ttr.Advisor(board, players, seed=5)
    dealt = [board.tickets.index(offered.ticket) for offered in advisor.draw().tickets]
    advisor.keep([1, 2])
    advisor.set_cards({"red": 4})
    return advisor, {dealt[0], dealt[3]}


def game_for_a_hint(advisor):
    return start_from(advisor.view()).game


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


def played(board, steps, players=3):
    game, rng = ttr.Game(board, players, 1), random.Random(steps)
    while len(game.history) < steps and not game.is_over:
        game.step(rng.choice(game.legal_actions()))
    return game


def as_json(thing):
    return json.loads(json.dumps(thing.to_dict()))


@pytest.mark.parametrize("name", ["usa", "europe", "germany", "nordic", "switzerland"])
@pytest.mark.parametrize("steps", [0, 2, 45, 120])
def test_a_game_an_advisor_and_the_queries_read_one_form(name, steps):
    board = ttr.load_board(name)
    view = played(board, steps).view(1)
    advisor = ttr.Advisor.from_dict(board, as_json(view))
    assert ttr.View.from_dict(board, as_json(view)) == advisor.view() == view
    assert ttr.Game.from_observation(board, as_json(advisor)).view(1) == view
    assert advisor.position() == view.position() == ttr.Position(board, as_json(advisor))


@pytest.mark.parametrize("steps", [2, 45, 120])
def test_a_view_and_its_dict_start_the_same_game(europe, steps):
    view = played(europe, steps).view()
    games = [ttr.Game.from_observation(europe, start, 5) for start in (view, as_json(view))]
    rng = random.Random(0)
    while not games[0].is_over:
        action = rng.choice(games[0].legal_actions())
        for game in games:
            game.step(action)
    assert [games[0].view(seat) for seat in range(3)] == [games[1].view(seat) for seat in range(3)]


def test_a_view_whose_cards_were_changed_is_read_again(usa):
    view = played(usa, 20).view()
    view.cards["red"] = view.cards.get("red", 0) + 1
    with pytest.raises(ttr.FastTTRError, match="card_counts"):
        ttr.Game.from_observation(usa, view)


def test_a_game_starts_from_what_an_advisor_was_told(europe):
    advisor, discarded = after_the_opening(europe)
    advisor.claim("Paris", "Zurich", player=ttr.OTHER)
    advisor.hold("Paris", "Wien", player=2)
    advisor.set_counts(1, cards=9)
    view = ttr.Game.from_observation(europe, as_json(advisor)).view(0)
    assert (view.cards, view.card_counts[1], view.routes[0].player) == ({"red": 4}, 9, 1)
    assert {seen.id for seen in view.removed} == discarded
    assert tuple(seen.ticket for seen in view.tickets) == advisor.tickets()
    with pytest.raises(ttr.FastTTRError, match="which opponent"):
        ttr.Game.from_observation(europe, {"players": 5, "routes": [("Paris", "Zurich", 5)]})


def test_an_advisors_lists_do_not_give_a_game_its_players(usa):
    advisor = ttr.Advisor(usa)
    advisor.set_counts(1, cards=9)
    with pytest.raises(ttr.FastTTRError, match="needs 'players'"):
        ttr.Game.from_observation(usa, advisor.to_dict())


@pytest.mark.parametrize(
    "read", [ttr.View.from_dict, ttr.Advisor.from_dict, ttr.Game.from_observation]
)
def test_another_boards_view_is_refused(usa, read):
    view = played(usa, 20).view()
    others = [
        usa.replace(rules={"longest_path_bonus": 11}),
        usa.replace(tickets=usa.tickets[::-1]),
        usa.replace(routes=[*usa.routes, ("Denver", "Miami", 6)]),
    ]
    for position in (view, as_json(view)):
        for other in others:
            with pytest.raises(ttr.FastTTRError, match="another board"):
                read(other, position)
        read(usa.replace(name="America", coordinates=None), position)
    read(others[0], as_json(view) | {"board": None})


def test_what_was_not_said_is_none_and_is_not_printed(usa):
    advisor = ttr.Advisor(usa)
    advisor.claim("Denver", "Omaha", player=ttr.OTHER)
    view = advisor.view()
    assert (view.players, view.cards, view.face_up, view.card_counts) == (None,) * 4
    assert "Someone's routes: Denver–Omaha." in str(view) and "None" not in str(view)


def test_a_move_drops_what_an_advisor_does_not_follow(usa):
    game = played(usa, 20)
    advisor = ttr.Advisor.from_game(game)
    advisor.add_cards({"red": 1})
    assert (advisor.view().deck_size, advisor.view().phase) == (None, None)
    advisor.view().cards.clear()
    assert sum(advisor.cards.values()) == sum(game.view().cards.values()) + 1
    advisor.undo()
    assert advisor.view() == game.view()


def test_hints_and_draws_make_the_same_guess_at_a_hand(usa):
    advisor = ttr.Advisor(usa, names=["Me", "Ann"])
    for ends in [("Seattle", "Helena"), ("Helena", "Duluth"), ("Duluth", "Toronto")]:
        advisor.claim(*ends)
    advisor.set_cards({"red": 2})
    # I have spent 3 turns on claims and 11 on cards, and Ann has only drawn.
    for advice in (advisor.hint(deals=1), advisor.should_draw(deals=2)):
        assert "Ann holds 25 cards" in advice.assumptions
        assert advisor.likely_tickets().assumptions[0] in advice.assumptions


def test_trains_that_are_told_follow_my_claims_and_are_saved(usa):
    advisor = ttr.Advisor(usa, 2)
    advisor.set_trains(5, theirs=9)
    advisor.claim("Denver", "Omaha")
    again = ttr.Advisor.from_dict(usa, as_json(advisor))
    assert (again.trains(), again.position().trains) == (1, 1)
    assert start_from(again.view()).view.trains == (1, 9)
    with pytest.raises(ttr.FastTTRError, match="1 train left"):
        again.claim("Denver", "Santa Fe")
    with pytest.raises(ttr.FastTTRError, match="list them all"):
        ttr.Game.from_observation(usa, advisor.to_dict())
    again.set_trains()
    assert again.trains() == 41

"""The Game facade: names, views, re-deals, observations and records."""

import copy
import functools
import json
import pickle
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import event, given, settings
from hypothesis import strategies as st

import fastttr as ttr
from fastttr._game import game as game_module
from fastttr._game.layout import BOARD, STATE
from fastttr._runtime.records import record_of
from tests.game.for_engine import odder_board
from tests.helpers import ROOT

TABLES = [("usa", 2), ("usa", 5), ("europe", 2), ("europe", 4), ("long under", 3), ("out", 3)]
TABLES += [("germany", 3), ("nordic", 2), ("switzerland", 3), ("london", 4), ("mega", 3)]
TABLES += [("pennsylvania", 2), ("netherlands", 3), ("uk", 3)]
TABLES += [(seed, odder_board(seed)[1]) for seed in range(8)]
BERLIN = ("Berlin", "Leipzig")
MURMANSK = ("Lieksa", "Murmansk")


@functools.cache
def board_named(name):
    changes = {
        "long under": {"first_returns": "under", "first_keep": 0},
        "out": {"later_returns": "out", "cards_per_color": 3, "locomotive_cards": 4},
    }
    if isinstance(name, int):
        return odder_board(name)[0]
    if name == "mega":
        return ttr.load_board("europe", "1912-mega")
    if name in changes:
        return ttr.load_board("europe").replace(rules=changes[name])
    return ttr.load_board(name)


def positions(game, seed=0):
    """The same game, after each random action."""
    rng = random.Random(seed)
    yield game
    while not game.is_over:
        game.step(rng.choice(game.legal_actions()))
        yield game


def played(board, steps, players=3, seed=1):
    return next(g for g in positions(ttr.Game(board, players, seed)) if len(g.history) == steps)


def same(a, b):
    return a.history == b.history and np.array_equal(a._state, b._state)


@functools.cache
def sample_views():
    """Views from every phase of every table."""
    views = []
    for name, players in TABLES:
        met = Counter()
        for step, game in enumerate(positions(ttr.Game(board_named(name), players, 2))):
            met[game.phase] += 1
            if met[game.phase] <= 3 or step % 61 == 0:
                views += [(name, game.view()), (name, game.view(step % players))]
    return views


def assert_nothing_is_lost(game):
    state, rules = record_of(game._state, STATE), record_of(game._words, BOARD)
    table, secrets = state["table"], state["secrets"][: game.players]
    places = [state["deck"], table["discards"], *secrets["hand"]]
    assert np.min(places) >= 0
    row = table["face_up"][table["face_up"] >= 0]
    assert (sum(places) + np.bincount(row, minlength=9) == rules["cards"]).all()
    assert (state["deck"].sum(), table["discards"].sum()) == (
        table["deck_size"],
        table["discard_size"],
    )
    tickets = state["pile"][: table["pile_size"]].tolist()
    long = state["long_pile"][: table["long_pile_size"]].tolist()
    is_long, mixed = [t.long for t in game.board.tickets], game.board.rules.mixed_tickets
    assert [is_long[i] for i in tickets + long] == [False] * len(tickets) + [True] * len(long)
    tickets += long
    for seat, secret in enumerate(secrets):
        assert secret["hand"].sum() == table["card_counts"][seat]
        held = secret["tickets"][: table["ticket_counts"][seat]].tolist()
        offer = secret["offer"][: table["offer_sizes"][seat]].tolist()
        assert table["long_counts"][seat] == mixed * sum(is_long[i] for i in held)
        assert table["long_offered"][seat] == mixed * sum(is_long[i] for i in offer)
        tickets += held + offer
    waiting = table["waiting"][: rules["passenger_count"]]
    passengers = game.passengers.sum(axis=0) + np.bincount(waiting[waiting >= 0], minlength=6)
    assert passengers.sum() == sum(game.board.passengers.values())
    assert passengers.max() <= game.board.rules.passengers_per_color
    assert len(set(tickets)) == len(tickets)
    assert set(tickets) <= set(range(len(game.board.tickets)))
    if "out" not in (game.board.rules.first_returns, game.board.rules.later_returns):
        assert all(i in tickets or (long and not mixed) for i, long in enumerate(is_long))


def test_a_whole_game(europe):
    for game in positions(ttr.Game(europe, 3, 5)):
        legal = game.legal_actions()
        assert np.flatnonzero(game.legal_mask()).tolist() == legal
        assert game.current_player == game.view().current_player
        for action in legal[:1] + legal[-1:]:
            assert game.describe(action).startswith(f"Seat {game.current_player} ")
    standings = game.standings()
    assert (game.phase, game.winners) == ("over", standings.winners)
    assert game.scores() == [score.final for score in standings.scores]
    assert len(game.station_owners) == len(europe.cities)
    assert "Final" in str(game)
    with pytest.raises(ttr.FastTTRError, match="the game is over"):
        game.step("draw blind")


@pytest.mark.parametrize("action", [True, 14.0, None, -1, 10**400, 2**63, "fly", b"pass", [5]])
def test_what_is_no_action_is_refused(usa, action):
    game = played(usa, 3)
    before = game.copy()
    with pytest.raises(ttr.FastTTRError, match="action"):
        game.step(action)
    assert same(game, before)


def test_illegal_actions_say_why_and_change_nothing(europe):
    reasons = set()
    for game in positions(ttr.Game(europe, 2, 3)):
        before, illegal = game.copy(), np.flatnonzero(~game.legal_mask())
        for action in (
            illegal[len(game.history) % 20],
            illegal[len(game.history) * 97 % len(illegal)],
        ):
            with pytest.raises(ttr.FastTTRError, match=f"action {action} .*(phase|over)") as error:
                game.step(action)
            reasons.add(str(error.value))
        assert same(game, before)
    for words in ("already owns", "already has a station", "holds", "must take a second card"):
        assert any(words in reason for reason in reasons), words


def test_an_interrupted_step_is_taken_back(usa, monkeypatch):
    game, step = played(usa, 9).redeal(1, 4), game_module._step
    before = game.copy()

    def interrupted(*args):
        monkeypatch.undo()
        step(*args)
        raise KeyboardInterrupt

    monkeypatch.setattr(game_module, "_step", interrupted)
    with pytest.raises(KeyboardInterrupt):
        game.step(game.legal_actions()[0])
    assert same(game, before)
    assert game.legal_actions() == before.legal_actions()


@pytest.mark.parametrize(
    "routes",
    [
        "usa",
        "europe",
        [("A-B", "C", 1), ("A", "B-C", 1), ("A", "C", 2, "red"), ("A", "C", 2, "red")],
        [("A", "B", 1), ("A", "B", 1), ("A", "B (route 0)", 1)],
        [(0, 1, 3), (1, 2, 1)],
    ],
)
def test_names_round_trip(routes):
    rules = ttr.Rules(first_tickets=0, first_keep=0, stations=2)
    board = board_named(routes) if isinstance(routes, str) else ttr.Board(routes, rules=rules)
    game = ttr.Game(board, 2)
    for action in range(game.action_count):
        assert game.action_id(game.action_name(action).swapcase()) == action


def observed_by_two(board, seen, seed=0):
    return ttr.Game.from_observation(board, {"players": 2} | seen, seed)


def test_the_number_of_players_is_never_guessed(usa):
    with pytest.raises(ttr.FastTTRError, match="needs 'players', a number from 2 to 5"):
        ttr.Game.from_observation(usa, {"routes": [("Dallas", "Houston", 1)]})
    assert ttr.Game.from_observation(usa, {"card_counts": [4, 4, 4]}).players == 3
    assert ttr.Game.from_observation(usa.replace(rules={"min_players": 5}), {}).players == 5


def test_descriptions_name_what_is_at_stake(europe):
    game = observed_by_two(
        europe,
        {"cards": {"red": 2, "loco": 1}, "stations": ["Wien"], "face_up": ["blue"]},
    )
    assert game.describe(0) == "Seat 0 takes a face-up blue card."
    assert game.describe("station at Paris with 1 red").endswith("with 1 red + 1 locomotive.")
    tunnel = {"route": ("Sarajevo", "Sofia"), "cards": {"red": 2}}
    seen = {"cards": {"red": 3}, "tunnel": tunnel, "turned": ["red", "blue", "pink"]}
    game = observed_by_two(europe, seen)
    names = [game.action_name(action) for action in game.legal_actions()]
    assert names == ["back out", "pay tunnel with 0 locomotives"]
    assert "extra 1 red" in game.describe(names[1])
    assert "red, blue, pink" in game.describe(names[0])


@pytest.mark.parametrize(
    "clone", [ttr.Game.copy, copy.copy, copy.deepcopy, lambda g: pickle.loads(pickle.dumps(g))]
)
def test_copies_play_on_alone(usa, clone):
    game = played(usa, 30)
    twin, legal = clone(game), game.legal_actions()
    *_, twin = positions(twin)
    assert (len(game.history), game.legal_actions()) == (30, legal)
    *_, game = positions(game)
    assert same(game, twin)


def test_a_redeal_depends_only_on_the_view_and_the_seed(europe):
    game = played(europe, 40)
    other = game.redeal(1, 7)
    assert other.view(1) == game.view(1)
    assert other.view(0).tickets != game.view(0).tickets
    assert same(other.redeal(1, 9), game.redeal(1, 9))
    assert not same(game.redeal(1, 8), game.redeal(1, 9))
    assert other.picture(1).svg == game.picture(1).svg
    assert str(other) == str(game)


@pytest.mark.slow
def test_views_round_trip_in_every_phase():
    assert len({view.phase for _, view in sample_views()}) == len(game_module.PHASE_NAMES)
    for name, view in sample_views():
        game = ttr.Game.from_observation(board_named(name), json.loads(json.dumps(view.to_dict())))
        assert game.view(view.seat) == view
        assert_nothing_is_lost(game)


def test_a_view_has_every_key_and_prints_only_its_own_rules(europe):
    view = ttr.Game(europe, 2).view()
    fields = {name for name in vars(view) if name[0] != "_"} - {"their_tickets"}
    assert view.to_dict().keys() == {"format", *fields} and view.to_dict()["waiting"] is None
    assert view.to_dict()["offer"][0]["choices"] == []
    assert "Long" not in str(view) and "Waiting" not in str(view)
    text = str(ttr.Game(board_named("germany"), 2).view())
    assert "Ticket piles: 55 short, 34 long." in text and "Waiting: Augsburg (1 " in text


def test_a_ticket_with_choices_is_named_by_its_start_and_any_end():
    swiss, france = board_named("switzerland"), ("France", "Italia")
    seen = {"tickets": [france, ("France", "Deutschland", 5), ("Italia", "France")]}
    tickets = observed_by_two(swiss, seen).view().tickets
    assert [ticket.city_a for ticket in tickets] == ["France", "France", "Italia"]
    assert tickets[0].id != tickets[1].id and tickets[0].choices == tickets[1].choices
    assert str(tickets[2]) == str(swiss.tickets[tickets[2].id])
    with pytest.raises(ttr.FastTTRError, match="already hold"):  # Not the card from Italia.
        observed_by_two(swiss, {"tickets": [france] * 3})


def test_a_returned_long_ticket_lies_under_the_long_pile():
    seen = {"phase": "mix", "tickets": [], "ticket_counts": [0, 5], "long_pile_size": 30}
    game = observed_by_two(board_named("germany"), seen)
    assert (game.view().long_counts, game.view().pile_size) == ((0, 4), 54)
    assert game.describe("draw 1 long") == "Seat 0 draws 3 short and 1 long ticket."
    game.step("draw 1 long")
    game.step("keep 1 2")
    assert [ticket.depth for ticket in game.view(0).returned] == [29, 51]


def test_passengers_that_are_left_out_follow_from_the_routes():
    seen = {"routes": [(*BERLIN, 1), ("Chemnitz", "Leipzig", 0), ("Chemnitz", "Dresden", 1)]}
    seen |= {"passengers": [["red"], None], "waiting": {"Berlin": {"blue": 4}}}
    view = observed_by_two(board_named("germany"), seen).view()
    waiting = {each.place: each.passengers for each in view.waiting}
    assert [sum(taken.values()) for taken in view.passengers] == [2, 3]
    assert "red" in view.passengers[0] and "Chemnitz" not in waiting
    assert (waiting["Berlin"], sum(waiting["Leipzig"].values())) == ({"blue": 4}, 1)


def test_a_passenger_is_picked_in_words():
    seen = {"routes": [BERLIN], "claiming": {"route": BERLIN, "city": "Berlin"}}
    seen["waiting"] = {"Berlin": {"red": 4, "white": 1}}
    game = observed_by_two(board_named("germany"), seen)
    assert game.describe("take red passenger") == "Seat 0 takes a red passenger from Berlin."
    with pytest.raises(ttr.FastTTRError, match=r"passengers in Berlin are 4 red \+ 1 white"):
        game.step("take blue passenger")


def test_a_payment_is_made_in_words():
    nordic, seen = board_named("nordic"), {"routes": [(*MURMANSK, 0)]}
    seen["claiming"] = {"route": MURMANSK, "laid": {"red": 8, "blue": 3}}
    game = observed_by_two(nordic, seen | {"cards": {"green": 1}})
    assert game.describe("lay green").endswith("which completes the payment.")
    with pytest.raises(ttr.FastTTRError, match=r"no payment for .* after 8 red \+ 3 blue"):
        game.step("lay red")
    seen["claiming"] = {"route": MURMANSK}
    for seat in (0, 1):  # A hand that is left out is one that can pay.
        game = observed_by_two(nordic, seen | {"seat": seat, "current_player": 0})
        assert game.action_name(game.legal_actions()[0]).startswith("lay")


def test_a_claim_begins_the_last_round_only_once_it_is_paid():
    short = board_named("nordic").replace(rules={"trains": 10})
    seen = {"routes": [MURMANSK], "claiming": {"route": MURMANSK}}
    assert observed_by_two(short, seen).view().turns_left is None


def picking(route, city, **more):
    return {"routes": [route], "claiming": {"route": route, "city": city}, **more}


def paying(route, laid, **more):
    return {"routes": [route], "claiming": {"route": route, "laid": laid}, **more}


@pytest.mark.parametrize(
    ("name", "seen", "message"),
    [
        ("usa", {"phase": "mix"}, "one pile"),
        ("usa", {"phase": "passenger"}, "no passengers"),
        ("usa", {"long_counts": [0, 0]}, "no second pile"),
        ("usa", {"waiting": {}}, "no passengers"),
        ("usa", paying(("Denver", "Omaha"), {}), "takes no sets"),
        ("nordic", {"phase": "paying"}, "claiming must be given"),
        ("nordic", {"claiming": {"route": MURMANSK}}, "routes must give"),
        ("nordic", paying(MURMANSK, {"red": 9}), "a whole payment"),
        ("nordic", paying(MURMANSK, {"red": 12, "blue": 12, "pink": 12, "loco": 1}), "no payment"),
        ("nordic", paying(MURMANSK, {"red": 2}, discards={}), "discards must include"),
        ("germany", picking(("Chemnitz", "Dresden"), "Dresden"), "two colours waiting"),
        ("germany", picking(BERLIN, "Berlin", waiting={"Berlin": ["red"] * 5}), "two colours"),
        ("germany", picking(BERLIN, "Ulm"), "not an end"),
        ("germany", {"passengers": [["red"], []]}, "its routes can take 0"),
        ("germany", {"waiting": {"Ulm": ["red", "red"]}}, "leave 1 passenger in Ulm"),
        ("germany", {"ticket_counts": [2, 40], "long_counts": [0, 35]}, "1 long ticket more"),
        ("germany", {"long_counts": [0, 5]}, r"long_counts\[1\] must be .* 4"),
        ("germany", {"phase": "mix", "ticket_counts": [2, 87]}, "both piles are empty"),
        ("mega", {"opening_kept": [3, 7], "ticket_counts": [3, 7]}, "0 to 6"),
        ("london", {"cards": {"red": 1}}, "no red cards"),
    ],
)
def test_observations_that_break_a_maps_rules_are_refused(name, seen, message):
    with pytest.raises(ttr.FastTTRError, match=message):
        observed_by_two(board_named(name), seen)


@pytest.mark.slow
def test_an_observation_gives_the_same_game_as_a_redeal(europe):
    for game in positions(ttr.Game(europe, 3, 4)):
        observed = ttr.Game.from_observation(europe, game.view(), 6)
        assert np.array_equal(observed._state, game.redeal(seed=6)._state)


def test_a_short_observation(usa):
    seen = {
        "seat": 1,
        "routes": [("Dallas", "Houston", 0), ("dallas", "houston"), ("Denver", "Omaha", 3)],
        "cards": {"red": 2},
        "tickets": [("El Paso", "Denver")],
        "card_counts": [9, None, 0, 5],
        "seen_cards": [{"blue": 3}, None, None, None],
    }
    game = ttr.Game.from_observation(usa, seen, seed=3)
    view = game.view()
    assert (view.players, view.seat, view.phase) == (4, 1, "turn")
    assert (view.trains, view.card_counts) == ((44, 44, 45, 41), (9, 2, 0, 5))
    assert (view.ticket_counts, view.pile_size, view.deck_size) == ((3, 1, 3, 3), 20, 89)
    assert game.view(0).cards["blue"] >= 3
    rows = {observed_by_two(usa, {}, seed).view().face_up for seed in range(300)}
    assert len(rows) > 250
    assert max(row.count("locomotive") for row in rows) == 2


def test_the_last_round_is_worked_out(usa):
    for game in positions(ttr.Game(usa, 4, 1)):
        if (view := game.view()).turns_left is not None:
            seen = view.to_dict() | {"turns_left": None}
            assert ttr.Game.from_observation(usa, seen).view(view.seat) == view
    assert view.turns_left == 0


@pytest.mark.parametrize(
    ("seen", "message"),
    [
        ({"card": {}}, "did you mean 'cards'"),
        ({"cards": {"red": 12}, "face_up": ["red"]}, "13 red cards"),
        ({"card_counts": [60, 60]}, "15 cards more"),
        ({"ticket_counts": [2, 29]}, "1 ticket more"),
        ({"pile_size": 3}, "pile_size must be .* 24"),
        ({"tickets": [4, 4]}, r"tickets\[1\].*already hold"),
        ({"routes": [("Dallas", "Houston", 0), ("Dallas", "Houston", 1)]}, "is closed"),
        ({"routes": [("Dallas", "Houston")], "trains": [45, 45]}, "routes leave 44"),
        ({"phase": "tunnel"}, "tunnel must be given"),
        ({"face_up": ["red"] * 6}, "up to 5"),
        ({"stations": ["Denver"]}, "no stations"),
    ],
)
def test_impossible_observations_are_refused(usa, seen, message):
    with pytest.raises(ttr.FastTTRError, match=message):
        observed_by_two(usa, seen)


JUNK = st.sampled_from([None, True, -1, 0, 1, 3, 127, 40_000, 2**70, 1.5, "", "red", [], {}, [[]]])


def damage(value, data):
    """Change one thing somewhere inside a JSON value, most often only a little."""
    how = data.draw(st.sampled_from(["inside"] * 5 + ["shorter", "longer", "junk"]))
    if how != "junk" and value and isinstance(value, dict | list):
        key = data.draw(
            st.sampled_from(list(value if isinstance(value, dict) else range(len(value))))
        )
        if how == "shorter":
            del value[key]
        elif how == "longer" and isinstance(value, list):
            value.append(data.draw(st.integers(0, 45) | st.just(copy.deepcopy(value[key]))))
        else:
            value[key] = damage(value[key], data)
        return value
    if how != "junk" and isinstance(value, int):
        return value + data.draw(st.sampled_from([-1, 1, -2, 2, 9, 30]))
    if how != "junk" and isinstance(value, str):
        return data.draw(st.sampled_from([*game_module.PHASE_NAMES, "locomotive", "blue"]))
    return copy.deepcopy(data.draw(JUNK))


@pytest.mark.slow
@settings(max_examples=400)
@given(st.data())
def test_an_observation_is_refused_or_adds_up(data):
    name, view = sample_views()[data.draw(st.integers(0, len(sample_views()) - 1))]
    seen, rng = view.to_dict(), random.Random(data.draw(st.integers(0, 2**32)))
    share = rng.choice([0, 0.2, 0.6])
    seen = {key: value for key, value in seen.items() if rng.random() >= share}
    for key in rng.sample(list(seen), min(len(seen), rng.randrange(3))):
        seen[key] = damage(seen[key], data)
    try:
        game = ttr.Game.from_observation(board_named(name), seen, rng.randrange(99))
    except ttr.FastTTRError:
        event("refused")
        return
    assert same(ttr.Game.from_dict(game.to_dict()), game)
    for seat in range(game.players):
        assert_nothing_is_lost(ttr.Game.from_observation(game.board, game.view(seat)))
    assert_nothing_is_lost(game)
    *_, game = positions(game)
    assert_nothing_is_lost(game)


def test_records_replay_exactly(europe, tmp_path):
    start = ttr.Game.from_observation(europe, {"players": 3}, 2**64 - 1)
    for game in (start, ttr.Game(europe, 3, 2**64 - 1)):
        for seat in (0, 2, 2):
            game = game.redeal(seat, 2**53 + 1)
            for _ in range(10 * seat):
                game.step(game.legal_actions()[-1])
        game = game.redeal()
        game.save(tmp_path / "game.json")
        assert same(ttr.Game.load(tmp_path / "game.json"), game)
        assert game.to_dict()["seed"] == "18446744073709551615"
    game = played(europe, 50)
    assert same(ttr.Game._replayed(europe, 3, 1, np.array(game.history)), game)


def test_records_replay_on_every_map():
    for name in ttr.list_boards():
        game = ttr.Game.from_observation(board_named(name), played(board_named(name), 30).view())
        *_, game = positions(game.redeal(1, 3))
        assert same(ttr.Game.from_dict(json.loads(json.dumps(game.to_dict()))), game)


def test_a_released_record_may_keep_both_long_tickets():
    game = ttr.Game.load(ROOT / "tests" / "data" / "stored" / "game-mega.json")
    assert (game.is_over, game.scores()) == (True, [-22, -49, -67])
    assert sum(game.board.tickets[ticket.id].long for ticket in game.view(0).tickets) == 2
    with pytest.raises(ttr.FastTTRError, match="at most 1 long one"):
        ttr.Game(board_named("mega"), game.players, game.seed).step(game.history[0])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 3}, "newer"),
        ({"seed": 1e3}, "seed must be decimal"),
        ({"seed": "9" * 20}, "seed must be a whole"),
        ({"actions": [20, 5]}, r"actions\[1\]: action 5 \(draw blind\)"),
        ({"actions": "pass"}, "actions must be a list"),
        ({"redeals": [{"after": 9, "seat": 0, "seed": "0"}]}, r"redeals\[0\]: after"),
        ({"observation": {"players": 2}}, "the observation has 2"),
        ({"observation": 4}, "observation: "),
        ({"board": {}}, "board: "),
    ],
)
def test_damaged_records_are_refused(usa, tmp_path, change, message):
    path = tmp_path / "game.json"
    path.write_text(json.dumps(played(usa, 5).to_dict() | change))
    with pytest.raises(ttr.FastTTRError, match=f"game.json: .*{message}"):
        ttr.Game.load(path)


@pytest.mark.parametrize("name", ["usa", "europe"])
def test_an_advisor_knows_what_its_seat_sees_and_no_more(name):
    offers = Counter()
    for game in positions(ttr.Game(board_named(name), 3, 8)):
        if len(game.history) > 40:
            break
        advisor, view = ttr.Advisor.from_game(game), game.view()
        position = advisor.to_dict()
        assert advisor.view() == view
        assert position == ttr.Advisor.from_game(game.redeal(seed=1)).to_dict()
        assert position == ttr.Advisor.from_dict(game.board, position).to_dict()
        assert (advisor.seat, advisor.cards) == (view.seat, view.cards)
        assert np.array_equal(advisor.owners, game.owners)
        assert advisor.score().total == game.standings().scores[view.seat].total
        if view.offer:
            after = game.copy()
            after.step("keep 0 2")
            advisor.keep([0, 2])
            # The opponents' tickets are counted once the last seat has chosen.
            later = ttr.Advisor.from_game(after, view.seat)
            later.set_cards(later.cards)  # Any move drops what an advisor does not follow.
            kept, read = advisor.to_dict(), later.to_dict()
            assert kept | {"ticket_counts": None} == read | {"ticket_counts": None}
            offers[view.phase] += 1
    assert offers["opening"] == 3
    assert offers["tickets"]


@pytest.mark.parametrize("players", [-1, 6, 10**7, "2", 2.5, True])
def test_a_bad_number_of_players_is_told_the_real_range(usa, players):
    with pytest.raises(ttr.FastTTRError, match="takes 2 to 5 players, not "):
        ttr.Game(usa, players)

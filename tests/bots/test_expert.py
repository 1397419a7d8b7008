"""The expert: its networks and what it tells them, against plain twins, and how it plays."""

import json
from itertools import islice, pairwise

import numba
import numpy as np
import pytest
from hypothesis import given, settings

import fastttr as ttr
from fastttr._bots.catalog import expert_bot
from fastttr._bots.expert.memory import CHOICE, MEMORY
from fastttr._bots.expert.network import (
    CRITIC_INPUTS,
    INPUTS,
    NETWORK,
    VERDICTS,
    WEIGHTS,
    WEIGHTS_FILE,
    judge,
)
from fastttr._runtime.networks import LARGEST_BIAS, LARGEST_VALUE, LARGEST_WEIGHT
from fastttr._runtime.records import record_of
from tests.bots.for_bots import MAPS, ask, play
from tests.helpers import ROOT, seeds
from tests.twins import network as twin
from tests.twins import paths

SHIPPED = json.loads(WEIGHTS_FILE.read_text("utf-8"))


def extreme_network(seed):
    """Every weight at its limit. Some units have one sign throughout, for the largest sums."""
    rng, network = np.random.default_rng(seed), np.zeros(1, NETWORK)
    for name in NETWORK.names:
        layer = network[name][0]
        limit = LARGEST_BIAS if name.endswith("_bias") else LARGEST_WEIGHT
        layer[:] = limit * rng.choice([-1, 1], layer.shape)
        layer[::2] = limit
    return network


def as_lists(network):
    return {name: network[name][0].tolist() for name in NETWORK.names}


def check_choice(weights, memory, action):
    choice = record_of(memory, MEMORY)["choice"]
    moves = choice["moves"][: choice["count"]].tolist()
    scores = twin.move_scores(weights, choice["inputs"][:INPUTS].tolist(), moves)
    assert choice["scores"][: len(moves)].tolist() == scores
    assert action == choice["actions"][scores.index(max(scores))]


def test_it_takes_the_move_that_the_weights_file_scores_best(usa):
    for _, _, action, memory in islice(play(usa, "expert", 2, seed=1), 0, None, 6):
        check_choice(SHIPPED, memory, action)


@settings(max_examples=4)
@given(seeds)
def test_no_weights_overflow_or_choose_an_illegal_move(usa, seed):
    network = extreme_network(seed)
    bot = expert_bot("extreme", network)
    for _, _, action, memory in islice(play(usa, bot, 2, seed), 0, 40, 8):
        check_choice(as_lists(network), memory, action)
    assert ttr.simulate(usa, [bot, "greedy"], 2, seed).replay(1).is_over


@numba.njit
def judged(networks, outlook, choices, verdicts):
    judge(networks[0], outlook, choices[0].units, verdicts)


@settings(max_examples=8)
@given(seeds)
def test_the_critic_agrees_with_its_twin(seed):
    usual = np.random.default_rng(seed).integers(-256, 512, CRITIC_INPUTS)
    largest = np.full(CRITIC_INPUTS, LARGEST_VALUE)
    for network, outlook in ((WEIGHTS.read(WEIGHTS_FILE), usual), (extreme_network(seed), largest)):
        verdicts = np.zeros(VERDICTS)
        judged(network, outlook.astype(np.int16), np.zeros(1, CHOICE), verdicts)
        assert verdicts.tolist() == twin.verdicts(as_lists(network), outlook.tolist())


def turns(board, seed):
    """Some turns of a two-player game: the game, the mover and the mover's analysis."""
    for game, _, _, memory in islice(play(board, "expert", 2, seed), 10, None, 7):
        if game.phase == "turn":
            yield game, game.current_player, record_of(memory, MEMORY)["analysis"]


@pytest.mark.slow
def test_what_a_claim_gains_and_how_it_harms_the_opponent(usa):
    harmful = 0
    for game, seat, analysis in turns(usa, seed=2):
        for route in np.flatnonzero(analysis["surveys"]["is_weighed"]):
            survey, owners = analysis["surveys"][route], game.owners.copy()
            owners[route] = seat
            before = ttr.final_scores(usa, game.owners, held_by(game, seat), 2)
            after = ttr.final_scores(usa, owners, held_by(game, seat), 2)
            assert survey["gain"] == after[seat] - before[seat]
            if survey["keenest_need"] >= 0.05:
                rival = analysis["rivals"][1 - seat]
                harm = expected_detour(usa, game.owners, owners, 1 - seat, rival)
                assert survey["harm_cars"] == pytest.approx(harm, abs=1e-4)
                harmful += harm > 0.1
    assert harmful > 2


def held_by(game, seat):
    return np.where(game.ticket_owners == seat, seat, ttr.FREE)


def expected_detour(board, before, after, seat, rival):
    was, now = (paths.open_routes(board, owners, seat, 2) for owners in (before, after))
    total = 0.0
    for aim in rival["aims"][: rival["aim_count"]]:
        a, b = board.cities[aim["city_a"]], board.cities[aim["city_b"]]
        total += aim["odds"] * min(15, paths.distance(now, a, b) - paths.distance(was, a, b))
    return total


def test_the_share_of_unseen_tickets_that_the_plan_completes(usa):
    shares = []
    for game, seat, analysis in turns(usa, seed=3):
        plan, owners = analysis["notes"]["plan"], game.owners.copy()
        owners[plan["routes"][: plan["size"]]] = seat
        costs = np.array(paths.ticket_costs(usa, owners, seat, 2))
        view = game.view(seat)
        unseen = np.delete(costs, [ticket.id for ticket in (*view.tickets, *view.returned)])
        assert analysis["draw"]["free"] == pytest.approx(np.mean(unseen == 0))
        shares.append(analysis["draw"]["free"])
    assert max(shares) > 0


@pytest.mark.parametrize("name", ["usa", *MAPS])
def test_hidden_cards_and_tickets_change_no_move_on_any_map(name):
    bot, differed = ttr.load_bot("expert"), 0
    moves = play(ttr.load_board(name), "expert", 2, seed=4)
    for number, (game, mind, action, _) in enumerate(islice(moves, 0, None, 3)):
        again = game.redeal(seed=number)
        differed += not np.array_equal(again.ticket_owners, game.ticket_owners)
        assert ask(bot, again, *mind) == action
    assert differed > 5


def test_it_beats_the_planner_by_cutting_it_off(usa):
    games = ttr.simulate(usa, ["planner", "expert"], games=200, seed=5)
    planner, expert = games.tickets_completed.sum(axis=0) / games.tickets_held.sum(axis=0)
    assert games.winners[:, 1].mean() > 0.6
    assert planner < 0.9 < expert


def test_the_weights_file_is_written_as_it_was_read(tmp_path):
    WEIGHTS.write(tmp_path / "again.json", WEIGHTS.read(WEIGHTS_FILE))
    assert (tmp_path / "again.json").read_text("utf-8") == WEIGHTS_FILE.read_text("utf-8")


def test_an_earlier_weights_file_gives_the_new_inputs_no_weight():
    path = ROOT / "tests" / "data" / "stored" / "expert-1.json"
    stored, network = json.loads(path.read_text("utf-8")), WEIGHTS.read(path)[0]
    old, standings = len(stored["inputs"]["position"]), CRITIC_INPUTS - INPUTS
    for layer in ("position", "move", "direct", "outlook"):
        assert network[layer][:, :old].tolist() == [row[:old] for row in stored[layer]]
        assert not network[layer][:, old:INPUTS].any()
    assert network["outlook"][:, -standings:].tolist() == [row[old:] for row in stored["outlook"]]
    assert not network["habits"].any()


def race(opponents_routes, **known):
    """A to C takes two long routes or four short ones. The opponent builds elsewhere."""
    routes = [("A", "B", 6), ("B", "C", 6), *[(a, b, 1) for a, b in pairwise("ADEFC")]]
    routes += [(a, b, 6) for a, b in pairwise("STUVWXYZ")]
    tickets = [("A", "C", 20), ("A", "B", 9), ("B", "C", 4), ("B", "D", 7)]
    board = ttr.Board(routes, tickets, rules={"first_tickets": 0, "first_keep": 0, "trains": 44})
    theirs = [{"id": 6 + i, "player": 1} for i in range(opponents_routes)]
    return ttr.Game.from_observation(board, {"players": 2, "routes": theirs, **known}, seed=0)


@pytest.mark.parametrize(("laid", "routes"), [(0, [0, 1]), (6, [2, 3, 4, 5])])
def test_it_takes_the_quick_way_when_time_is_short(laid, routes):
    game = race(laid, tickets=[0], cards={"red": 1, "blue": 1}, card_counts=[2, 6])
    bot = ttr.load_bot("expert")
    bot.act(game, memory=(memory := bot.memory))
    plan = record_of(memory, MEMORY)["analysis"]["notes"]["plan"]
    assert sorted(plan["routes"][: plan["size"]]) == routes


def test_it_finishes_a_ticket_that_slow_routes_would_miss(usa):
    bots = ["hoarder", "long-haul"] * 2
    game = ttr.simulate(usa, bots, 89).replay(88, turn=110)
    bots[2] = "expert"
    assert ttr.simulate(usa, bots, 40, start=game).scores[:, 2].mean() > 105


def test_on_its_last_turn_it_keeps_what_loses_least():
    game = race(7, offer=[1, 2, 3], turns_left=2)
    assert ttr.load_bot("expert").act(game) == ttr.jit.KEEP + 0b010

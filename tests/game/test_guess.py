"""The guess at opponents' tickets, and the re-deals that follow it."""

import functools
import json
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numba import njit

import fastttr as ttr
from bench.fair_views import BOTS, late_sums
from fastttr import jit
from fastttr._board.constants import FREE, MAX_SEATS
from fastttr._game.guess import (
    CLUES,
    OUT_OF_REACH,
    WEIGHTS,
    guess_tickets,
    plain_distances,
    read_clues,
)
from fastttr._game.layout import STATE, TICKET_SLOTS, board_in, view_in
from fastttr._game.sampling import complete_views
from fastttr._runtime.records import record_of
from tests.helpers import ROOT
from tests.twins import guess as twin

load_board = functools.cache(ttr.load_board)
SEEDS, SHARES = st.integers(0, 2**32), st.floats(0, 1)
BOARDS, PLAYERS = (
    st.sampled_from(["usa", "europe", "switzerland", "asia", "germany"]),
    st.integers(2, 5),
)
quick = settings(max_examples=25, deadline=None, derandomize=True)


@njit
def clues_of(board, view, seat, clues):
    read_clues(board_in(board), view_in(view).table, seat, plain_distances(board_in(board)), clues)


def random_position(name, players, seed, share):
    """Random players empty the ticket pile, which is the hardest case."""
    board, rng = load_board(name), random.Random(seed)
    game = ttr.Game(board, min(players, board.rules.max_players), seed)
    while len(game.history) < share * 400 and not game.is_over:
        game.step(rng.choice(game.legal_actions()))
    return game


def greedy_position(name, players, seed, share):
    whole = ttr.simulate(load_board(name), ["greedy"] * players, 1, seed=seed).replay(0)
    game = ttr.Game(whole.board, players, whole.seed)
    game._play_on(whole.history[: int(share * len(whole.history))])
    return game


def odds_of(game, seat=0):
    odds = np.full((MAX_SEATS, TICKET_SLOTS), np.nan)
    guess_tickets(game._words, game._view_words(seat), odds)
    return odds


@pytest.mark.slow
@quick
@given(BOARDS, PLAYERS, SEEDS, SHARES)
def test_clues_match_the_twin(name, players, seed, share):
    game = random_position(name, players, seed, share)
    clues = np.zeros((len(game.board.tickets), CLUES))
    clues_of(game._words, game._view_words(0), 1, clues)
    closes_twins = game.players < game.board.rules.double_routes_from
    assert np.allclose(clues, twin.clues(game.board, game.view(0), 1, closes_twins))


@pytest.mark.parametrize("taken", range(3))
def test_one_claim_closes_all_of_a_triple_route(taken):
    rules = ttr.Rules(first_tickets=0, first_keep=0, cards_per_color=0)
    game = ttr.Game(ttr.Board([("A", "B", 1)] * 3, [("A", "B", 1)], rules=rules), 2)
    game.step(ttr.jit.claim_action(ttr.jit.board_record(game.board, 2), taken, 0, 1))
    clues = np.zeros((1, CLUES))
    clues_of(game._words, game._view_words(0), 1, clues)
    assert clues[0, OUT_OF_REACH] == 1


@quick
@given(SEEDS, st.floats(0.05, 1))
def test_odds_match_the_twin(seed, share):
    game = greedy_position("usa", 2, seed, share)
    expected = twin.odds_against_one(game.board, game.view(0), WEIGHTS.values())
    assert odds_of(game)[1, list(expected)] == pytest.approx(list(expected.values()), abs=0.02)


@settings(quick, max_examples=100)
@given(BOARDS, PLAYERS, SEEDS, SHARES)
def test_odds_are_chances_that_add_up(name, players, seed, share):
    game = random_position(name, players, seed, share)
    odds, view = odds_of(game), game.view(0)
    seen = [ticket.id for ticket in (*view.tickets, *view.offer, *view.returned, *view.removed)]
    assert odds.min() >= 0
    assert odds.sum(axis=0).max() <= 1 + 1e-9
    assert not odds[:, seen].any()
    counts = [0, *view.ticket_counts[1:], *[0] * (MAX_SEATS - game.players)]
    assert odds.sum(axis=1) == pytest.approx(counts, rel=0.05)
    assert np.array_equal(odds, odds_of(game.redeal(0, seed)))


@pytest.mark.slow
@settings(quick, max_examples=100)
@given(BOARDS, PLAYERS, SEEDS, SHARES)
def test_a_redeal_keeps_the_view_and_every_ticket_once(name, players, seed, share):
    game = random_position(name, players, seed, share)
    other = game.redeal(0, seed)
    views = [other.view(seat) for seat in range(game.players)]
    state = record_of(other._state, STATE)
    assert views[0] == game.view(0)
    pile = state["pile"][: state["table"]["pile_size"]].tolist()
    long_pile = state["long_pile"][: state["table"]["long_pile_size"]].tolist()
    placed = [ticket.id for view in views for ticket in (*view.tickets, *view.offer)]
    placed += pile + long_pile
    assert len(set(placed)) == len(placed)
    assert not {ticket.id for ticket in views[0].removed} & set(placed)
    assert not any(game.board.tickets[i].long for i in pile)
    assert all(game.board.tickets[i].long for i in long_pile)
    for ticket in views[0].returned:
        its_pile = long_pile if game.board.tickets[ticket.id].long else pile
        assert its_pile[-1 - ticket.depth] == ticket.id
    owners = {ticket.id: view.seat for view in views for ticket in view.tickets}
    assert other.ticket_owners.tolist() == [
        owners.get(i, FREE) for i in range(len(game.board.tickets))
    ]


@quick
@given(BOARDS, PLAYERS, SEEDS, SHARES)
def test_every_way_to_complete_a_view_gives_one_game_and_its_record_replays(
    name, players, seed, share
):
    game = random_position(name, players, seed, share)
    other, view = game.redeal(1, seed), game.view(1)
    layout = jit.board_record(game.board, game.players)
    assert other.view(1) == view
    assert {
        complete_views(game._words, game._view_words(1), [seed + 1, seed])[1:].tobytes(),
        jit.redeal(layout, jit.view(jit.from_game(game), 1), seed)["state"].tobytes(),
        ttr.Game.from_dict(json.loads(json.dumps(other.to_dict())))._state.tobytes(),
    } == {other._state.tobytes()}
    if not game.is_over:
        observed = ttr.Game.from_observation(game.board, view, seed)
        assert observed.ticket_owners.tolist() == other.ticket_owners.tolist()
        assert ttr.Game.from_dict(observed.to_dict())._state.tobytes() == observed._state.tobytes()


def test_a_released_record_with_an_observation_and_redeals_replays_and_is_saved_whole():
    game = ttr.Game.load(ROOT / "tests" / "data" / "stored" / "game-redealt.json")
    for each in (game, ttr.Game.from_dict(game.to_dict())):
        assert (each.is_over, each.scores()) == (True, [-5, -31, -88])


def test_a_record_is_refused_if_its_redeal_gives_tickets_that_cannot_be_held():
    record = greedy_position("usa", 2, 1, 0.5).redeal(0, 1).to_dict()
    owners = record["redeals"][0]["ticket_owners"]
    mine, theirs, free = (owners.index(seat) for seat in (0, 1, FREE))
    changes = ({free: 1}, {theirs: FREE}, {mine: 1, theirs: 0}, {mine: FREE, free: 0}, {free: 2})
    wrong = [[change.get(i, owner) for i, owner in enumerate(owners)] for change in changes]
    for damaged in (*wrong, owners[1:], "none"):
        record["redeals"][0]["ticket_owners"] = damaged
        with pytest.raises(ttr.FastTTRError, match=r"redeals\[0\]: .*ticket_owners"):
            ttr.Game.from_dict(record)


@pytest.mark.parametrize("name", ["usa", "europe"])
def test_late_in_a_game_the_two_seats_chances_add_up_to_one(name):
    means = [late_sums(load_board(name), bot, 0.9, 30, games=8).mean() for bot in BOTS]
    assert np.mean(means) == pytest.approx(1, abs=0.1)
    assert means == pytest.approx([1] * len(BOTS), abs=0.3)  # One model serves every style.


def test_with_two_piles_the_guess_knows_how_many_tickets_are_long():
    game = greedy_position("germany", 3, 1, 0.7)
    long = np.flatnonzero([ticket.long for ticket in game.board.tickets])
    odds = odds_of(game)
    held = [(game.ticket_owners[long] == seat).sum() for seat in (1, 2)]
    assert odds[1:3, long].sum(axis=1) == pytest.approx(held, abs=0.05)
    for seed in range(5):
        owners = game.redeal(0, seed).ticket_owners[long]
        assert [(owners == seat).sum() for seat in (1, 2)] == held


@pytest.mark.parametrize("name", ["usa", "switzerland", "germany"])
def test_the_guess_beats_chance(name):
    hits = []
    for seed in range(30):
        game = greedy_position(name, 2, seed, 0.7)
        hits.append(game.ticket_owners[odds_of(game)[1].argmax()] == 1)
    assert np.mean(hits) > 0.4  # Chance gives under 0.2.

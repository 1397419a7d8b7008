"""Whole games, beside a referee that shares no code with the engine."""

from random import Random

import numpy as np
import pytest
from hypothesis import given, settings

import fastttr as ttr
from fastttr._game import layout
from fastttr._map_rules.passengers import NO_PASSENGER
from fastttr._runtime.records import record_of
from tests.game.for_engine import (
    DECKS,
    PLAYERS,
    any_odd_board,
    check_agreement,
    check_random_bot_is_uniform,
    check_result,
    choose,
    odd_board,
    oddest_board,
    referee_simulation,
    seat_tickets,
    state_of,
    view_of,
)
from tests.helpers import seeds
from tests.twins.referee import KINDS, Referee, numbered_moves
from tests.twins.scoring import COLORS

SEATS = {name: ttr.load_board(name).rules.max_players for name in ttr.list_boards()}
TABLES = [(name, deck, n) for name, deck in DECKS for n in PLAYERS if n <= SEATS[name]]


def check_cards(state, rules, players):
    table, hands = state["table"], state["secrets"]["hand"][:players]
    printed = [rules.cards_per_color * (color in rules.card_colors) for color in COLORS]
    row = np.bincount(table["face_up"][table["face_up"] >= 0], minlength=len(KINDS))
    everywhere = state["deck"] + table["discards"] + row + hands.sum(0)
    assert everywhere.tolist() == [*printed, rules.locomotive_cards]
    assert min(state["deck"].min(), table["discards"].min(), table["seen_cards"].min()) >= 0
    assert (table["seen_cards"][:players] <= hands).all()
    assert hands.sum(1).tolist() == table["card_counts"][:players].tolist()
    assert state["deck"].sum() == table["deck_size"]
    assert table["discards"].sum() == table["discard_size"]


def check_trains(table, board, players):
    trains = table["trains"][:players].tolist()
    assert min(trains) >= 0
    for route, owner in zip(board.routes, table["owners"].tolist(), strict=False):
        if owner != ttr.FREE:
            trains[owner] += route.length + route.mountains
    for route, owner, holders in zip(
        board.routes, table["owners"], table["route_holders"], strict=False
    ):
        for seat in range(players):
            trains[seat] += route.trains * int(seat != owner and holders >> seat & 1)
    assert trains == [board.rules.trains] * players


def tickets_in_play(state, board, players):
    """The tickets held, on offer or in the pile. None may be in two places."""
    held = seat_tickets(state, players, "tickets", "ticket_counts")
    offers = seat_tickets(state, players, "offer", "offer_sizes")
    pile = state["pile"][: state["table"]["pile_size"]].tolist()
    long_pile = state["long_pile"][: state["table"]["long_pile_size"]].tolist()
    assert all(board.tickets[ticket].long for ticket in long_pile)
    tickets = [ticket for place in (pile, long_pile, *held, *offers) for ticket in place]
    assert len(set(tickets) & set(range(len(board.tickets)))) == len(tickets)
    assert not any(board.tickets[ticket].long for ticket in pile)
    owners = {t: seat for t, seat in enumerate(state["ticket_owners"].tolist()) if seat != ttr.FREE}
    assert owners == {ticket: seat for seat, hand in enumerate(held) for ticket in hand}
    return tickets


def check_conservation(game, board, players):
    state, rules = state_of(game), board.rules
    check_cards(state, rules, players)
    check_trains(state["table"], board, players)
    tickets = tickets_in_play(state, board, players)
    if "out" not in (rules.first_returns, rules.later_returns):
        lasting = {i for i, t in enumerate(board.tickets) if rules.mixed_tickets or not t.long}
        assert lasting <= set(tickets)
    waiting = state["table"]["waiting"][: sum(board.passengers.values())]
    assert (waiting == NO_PASSENGER).sum() == game.passengers.sum()
    if "shares" in game.holdings:
        supply, dummy = [row["shares"] for row in board.companies], state["table"]["dummy_pile"]
        assert game.shares.min() >= 0 and (game.shares_taken <= supply).all()
        dummys = [part.sum() for part in np.split(dummy, np.cumsum(supply))[:-1]]
        assert (game.shares.sum(axis=0) + dummys == game.shares_taken).all()
        assert (game.shares.sum(axis=1) == game.share_counts).all()
    assert game.coins.min() >= 0


def check_secrets(game, seat):
    """The record that a bot gets, and the view that people read."""
    table, view = record_of(view_of(game, seat), layout.VIEW)["table"], game.view(seat)
    others = [other for other in range(game.players) if other != seat]
    for name in {"coins", "shares", "first_shares"} & game.holdings.keys():
        assert (table[name][others] == -1).all() and (table[name][seat] >= 0).all()
        assert [item is None for item in getattr(view, name)] == [
            s != seat for s in range(game.players)
        ]
    if "shares" in game.holdings:
        assert (table["dummy_pile"] == -1).all()


def check_refusals(game, board, rng):
    legal, size = game.legal_actions(), len(numbered_moves(board)[0])
    assert np.flatnonzero(game.legal_mask()).tolist() == legal
    assert len(game.legal_mask()) == size
    near = [action + step for action in rng.sample(legal, min(3, len(legal))) for step in (-1, 1)]
    before = game._state.tobytes()
    for action in {-1, size, *near, *rng.sample(range(24), 4), rng.randrange(size)} - set(legal):
        with pytest.raises(ttr.FastTTRError):
            game.step(action)
    assert game._state.tobytes() == before


def play_beside_referee(board, players, seed):
    game, referee = ttr.Game(board, players, seed), Referee(board, players, seed)
    rng, coins = Random(seed), game.coins.sum()
    while True:
        check_agreement(game, referee)
        check_conservation(game, board, players)
        assert game.coins.sum() + referee.bank == coins
        if game.is_over or rng.random() < 0.1:
            check_secrets(game, rng.randrange(players))
            check_refusals(game, board, rng)
        if game.is_over:
            return check_result(game, referee)
        action = choose(game, board, rng)
        game.step(action)
        referee.step(action)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "deck", "players"), TABLES)
def test_random_play_agrees_with_the_referee(name, deck, players):
    play_beside_referee(ttr.load_board(name, deck), players, 2**64 - players - 9 * len(deck))


@pytest.mark.slow
@settings(max_examples=40)
@given(seeds)
def test_odd_boards_agree_with_the_referee(seed):
    play_beside_referee(*any_odd_board(seed), seed)


@pytest.mark.slow
@settings(max_examples=20)
@given(seeds)
def test_any_mix_of_map_rules_agrees_with_the_referee(seed):
    play_beside_referee(*oddest_board(seed), seed)


@pytest.mark.slow
@settings(max_examples=15)
@given(seeds)
def test_any_mix_of_map_rules_survives_redeals_and_bots(seed):
    board, players = oddest_board(seed)
    play_through_redeals(board, players, seed)
    bots = Random(seed).choices(["random", "greedy", "hoarder", "planner"], k=players)
    referee_simulation(board, bots, seed)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "players"), [(m, n) for m, deck, n in TABLES if deck == "base"])
def test_simulated_games_agree_with_the_referee(name, players):
    bots = ["greedy", "random", "greedy", "greedy", "random"][:players]
    referee_simulation(ttr.load_board(name), bots, players)


@given(seeds)
def test_simulated_games_on_odd_boards_agree_with_the_referee(seed):
    board, players = odd_board(seed)
    referee_simulation(board, Random(seed).choices(["random", "greedy"], k=players), seed)


def check_laid_cards_are_held(state, board):
    route, color, locomotives = state["table"]["tunnel"].tolist()
    hand = state["secrets"]["hand"][state["table"]["player"]]
    assert hand[color] >= board.routes[route].length - locomotives
    assert hand[KINDS.index("locomotive")] >= locomotives


def play_through_redeals(board, players, seed):
    """Play on from one re-deal after another. Returns the phases in which hidden things moved."""
    game, rng, phases = ttr.Game(board, players, seed), Random(seed), set()
    while not game.is_over:
        if game.phase in ("opening", "tunnel") or rng.random() < 0.3:
            seat = rng.randrange(players)
            before, game = game, game.redeal(seat, rng.getrandbits(64))
            assert view_of(game, seat).tobytes() == view_of(before, seat).tobytes()
            assert game.view(seat).to_dict() == before.view(seat).to_dict()
            check_conservation(game, board, players)
            old, new = state_of(before), state_of(game)
            for derived in ("open_routes", "locked_routes", "barred_routes", "set_size"):
                assert (old["secrets"][derived] == new["secrets"][derived]).all()
            if board._map_rules and rng.random() < 0.2:
                again = ttr.Game.from_observation(board, game.view(seat).to_dict())
                assert again.view(seat) == game.view(seat)
            if seat == game.current_player:
                assert game.legal_actions() == before.legal_actions()
            if game.phase == "tunnel":
                check_laid_cards_are_held(new, board)
            if (old["secrets"]["hand"] != new["secrets"]["hand"]).any():
                phases.add(game.phase)
        game.step(choose(game, board, rng))
    check_conservation(game, board, players)
    return phases


@pytest.mark.slow
@pytest.mark.parametrize(("name", "deck"), DECKS)
def test_a_redeal_keeps_the_view_and_plays_on(name, deck):
    board = ttr.load_board(name, deck)
    phases = play_through_redeals(board, 2, 1) | play_through_redeals(board, SEATS[name], 2)
    assert phases >= {"opening", "turn", "second card", "tickets"}
    assert ("tunnel" in phases) == any(route.tunnel for route in board.routes)


@pytest.mark.slow
@settings(max_examples=40)
@given(seeds)
def test_a_redeal_on_an_odd_board_keeps_the_view_and_plays_on(seed):
    play_through_redeals(*any_odd_board(seed), seed)


def first_position(board, wanted):
    """The first game found whose legal moves are as wanted."""
    moves = numbered_moves(board)[0]
    for seed in range(50):
        game, rng = ttr.Game(board, 2, seed), Random(seed)
        while not game.is_over:
            if wanted([moves[action] for action in game.legal_actions()]):
                return game
            game.step(choose(game, board, rng))
    raise AssertionError("no such position")


def has_everything(board, moves):
    claims = {move[1] for move in moves if move[0] == "claim"}
    ferry = any(board.routes[route].locomotives for route in claims)
    dear_station = any(move[0] == "station" and move[3] == 2 for move in moves)
    return ferry and dear_station and min(claims) < 64 <= max(claims) and ("tickets",) in moves


POSITIONS = {
    "claims, ferries and stations": has_everything,
    "claims": lambda _, moves: len(moves) > 40 and all(move[0] != "station" for move in moves),
    "opening": lambda _, moves: ("keep", 0b1111) in moves,
    "second card": lambda _, moves: ("blind",) in moves and len(moves) < 6,
    "tunnel": lambda _, moves: ("back out",) in moves and len(moves) > 2,
}


@pytest.mark.slow
@pytest.mark.parametrize("position", POSITIONS)
def test_the_random_bot_is_uniform(europe, position):
    game = first_position(europe, lambda moves: POSITIONS[position](europe, moves))
    check_random_bot_is_uniform(game)

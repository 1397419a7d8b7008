"""Whole games, beside a referee that shares no code with the engine."""

import dataclasses
from collections import Counter
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings

import fastttr as ttr
from fastttr._board.rules import RETURNS, TIE_BREAKS
from fastttr._game import entries, layout, setup
from fastttr._runtime.records import new_words, record_of
from tests.helpers import seeds
from tests.twins.referee import KINDS, Referee, numbered_moves
from tests.twins.scoring import COLORS

DECKS = [(name, deck) for name, decks in ttr.list_boards().items() for deck in decks]
PLAYERS = [2, 3, 4, 5]
SEATS = {name: ttr.load_board(name).rules.max_players for name in ttr.list_boards()}
TABLES = [(name, deck, n) for name, deck in DECKS for n in PLAYERS if n <= SEATS[name]]


def odd_board(seed):
    """A board and a number of players, with rules that no published game has."""
    rng = Random(seed)
    players, pick = rng.choice(PLAYERS), rng.choice
    cities, size = pick([(4, 3), (7, 12), (12, 20), (40, 64), (40, 65), (64, 128)])
    colors = rng.sample(COLORS, pick([1, 2, 3, 6, 8]))
    routes = []
    while len(routes) < size:
        pair = rng.sample(range(cities), 2)
        for _ in range(pick([1, 1, 2, 3])):
            length = pick([1, 1, 2, 2, 3, 4, 6, 16])
            ferry = pick([0, 0, 0, 1, rng.randint(0, length)])
            routes.append((*pair, length, pick(["gray", pick(colors)]), ferry, rng.random() < 0.4))
    regular, long, later = pick([0, 1, 3, 4]), pick([0, 0, 1, 2]), rng.randint(1, 4)
    kinds = [False] * (players * regular + pick([0, 1, 5, 30, 98]))
    kinds += [True] * (players * long + pick([0, 3]))
    rng.shuffle(kinds)
    tickets = [(*rng.sample(range(cities), 2), rng.randint(1, 20), long) for long in kinds[:128]]
    per_color = pick([1, 2, 5, 12, 40])
    locomotives = max(pick([0, 3, 14, 60]), 5 - per_color * len(colors))
    spare = per_color * len(colors) + locomotives - 5
    rules = ttr.Rules(
        double_routes_from=rng.randint(1, 6),
        trains=pick([1, 3, 8, 17, 24]),
        last_round_trains=pick([0, 2, 2, 5]),
        card_colors=colors,
        cards_per_color=per_color,
        locomotive_cards=locomotives,
        starting_cards=min(pick([0, 4, 4, 40]), spare // players),
        first_tickets=regular,
        first_long_tickets=long,
        first_keep=rng.randint(0, regular + long),
        first_returns=pick(["under", "out"]),
        later_tickets=later,
        later_keep=rng.randint(1, later),
        later_returns=pick(["under", "out"]),
        stations=pick([0, 0, 1, 2, 3, 4, 5]),
        longest_path_bonus=pick([0, 10]),
        most_tickets_bonus=pick([0, 15]),
        tie_breaks=rng.sample(["most_tickets", "fewest_stations", "longest_path"], pick([0, 2, 3])),
        route_points={length: 2 * length - 1 for length in range(1, 17)},
    )
    return ttr.Board(routes[:size], tickets, cities=range(cities), rules=rules), players


def odder_board(seed):
    """As `odd_board`, with a mix of the rules and the pieces of the smaller maps."""
    (board, players), rng = odd_board(seed), Random(seed + 1)
    pick, inland, rules = rng.choice, len(board.cities), board.rules
    routes = [dataclasses.asdict(route) for route in board.routes]
    if inland == 64 and rng.random() < 0.5:  # Up to the limits of a game.
        inland = layout.CITY_SLOTS - 4
        routes += [
            {**r, "city_a": r["city_a"] + inland - 64, "city_b": i % 60}
            for i, r in enumerate(routes[4:])
        ]
    for route in routes:
        route["mountains"] = pick([0, 0, 1, route["length"]])
        route["tunnel"] &= not route["locomotives"]
        route["any_cards"] = (
            0 if route["tunnel"] or route["locomotives"] else pick([0, 0, 0, 1, 2, 4])
        )
    routes += [(rng.randrange(inland), inland + i, 1) for i in range(4)]
    countries = {"North": [inland, inland + 1], "South": [inland + 2], "West": [inland + 3]}
    tickets = list(board.tickets)
    for i in rng.sample(range(len(tickets)), len(tickets) // 3):
        start, *ends = rng.sample([*countries, 0, 1, 2], rng.randint(2, 4))
        choices = [(start, end, rng.randint(0, 9)) for end in ends]
        tickets[i] = ttr.Ticket.one_of(choices, tickets[i].long)
    changes = {
        "locomotive_takes_turn": pick([True, False]),
        "replace_row_at": pick([0, 1, 3, 5]),
        "locomotives_on": rng.sample(["plain", "tunnel", "ferry"], rng.randint(0, 3)),
        "cards_for_locomotive": pick([0, 2, 3]),
        "mountain_points": pick([0, 2]),
        "most_cities_bonus": pick([0, 10]),
        "mandala_points": pick([[], [5, 10], [3]]),
        "passengers_per_color": pick([2, 10]),
        "passenger_points": pick([[20, 10], [7, 5, 3]]),
        "tie_breaks": rng.sample(TIE_BREAKS, 3),
        "first_returns": pick(RETURNS),
        "later_returns": pick(RETURNS),
        "most_long_kept": max(pick([0, 1, 10]), rules.first_keep - rules.first_tickets),
    }
    changes |= {"frozen_row": seed % 3 == 0, "sets_for_colors": seed % 2 == 0}
    if "ferry" not in changes["locomotives_on"]:
        changes["cards_for_locomotive"] = 0
    if rng.random() < 0.5:
        dealt = rules.first_tickets + rules.first_long_tickets
        most = max(rules.first_keep, rules.later_keep)
        changes |= {"mixed_tickets": True, "first_tickets": dealt, "first_long_tickets": 0}
        changes["most_long_kept"] = pick([most, 10])
    return board.replace(
        cities=range(inland + 4),
        routes=routes,
        tickets=tickets,
        rules=changes,
        countries=countries,
        districts=pick([[], [("Old", 3, [1, 0]), ("New", 2, [2])]]),
        attractions=pick([{}, {0: 1, 3: 2}]),
        passengers=pick([{}, {0: 4, 1: 3, 2: 1, "North": 3}]),
    ), players


def any_odd_board(seed):
    return odder_board(seed) if seed % 3 else odd_board(seed)


def state_of(game):
    return record_of(game._state, layout.STATE)


def view_of(game, seat):
    view = new_words(layout.VIEW)
    entries.fill_view(game._state, seat, view)
    return view


def counts(cards):
    cards = Counter(cards)
    return [cards[kind] for kind in KINDS]


def choose(game, board, rng):
    """A kind of move first and then a move, so that hands grow and rare moves get played."""
    moves, kinds = numbered_moves(board)[0], {}
    for action in game.legal_actions():
        kinds.setdefault(moves[action][0], []).append(action)
    return rng.choice(rng.choice(list(kinds.values())))


def seat_tickets(state, players, field, sizes):
    rows, sizes = state["secrets"][field].tolist(), state["table"][sizes].tolist()
    return [rows[seat][: sizes[seat]] for seat in range(players)]


def check_agreement(game, referee):
    state, players = state_of(game), referee.players
    table = state["table"]
    assert game.legal_actions() == referee.legal_actions()
    assert (game.current_player, game.phase) == (referee.player, referee.phase)
    assert game.is_over == (referee.phase == "over")
    assert state["secrets"]["hand"][:players].tolist() == [counts(h) for h in referee.hands]
    assert [KINDS[kind] for kind in table["face_up"].tolist() if kind >= 0] == referee.row
    assert table["discards"].tolist() == counts(referee.discards)
    assert table["trains"][:players].tolist() == referee.trains
    assert game.owners.tolist() == referee.owners
    assert seat_tickets(state, players, "tickets", "ticket_counts") == referee.tickets
    assert seat_tickets(state, players, "offer", "offer_sizes") == referee.offers
    assert state["pile"][: table["pile_size"]].tolist() == referee.pile[::-1]
    assert state["long_pile"][: table["long_pile_size"]].tolist() == referee.long_pile[::-1]
    assert game.passengers.tolist() == referee.passenger_counts()


def check_result(game, referee):
    result = referee.result()
    assert (game.scores(), game.winners) == result
    assert game.standings().winners == result[1]
    assert [score.final for score in game.standings().scores] == result[0]
    position = game.owners, game.ticket_owners, game.players, game.station_owners
    assert ttr.final_scores(game.board, *position, passengers=game.passengers).tolist() == result[0]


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
    assert (waiting == layout.NO_PASSENGER).sum() == game.passengers.sum()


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
    rng = Random(seed)
    while True:
        check_agreement(game, referee)
        check_conservation(game, board, players)
        if game.is_over or rng.random() < 0.1:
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


def referee_simulation(board, bots, seed):
    simulation = ttr.simulate(board, bots, games=1, seed=seed)
    game = simulation.replay(0)
    referee = Referee(board, len(bots), game.seed)
    for action in game.history:
        assert action in referee.legal_actions()
        referee.step(action)
    check_agreement(game, referee)
    check_result(game, referee)
    assert simulation.scores[0].tolist() == game.scores()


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
            assert (old["secrets"]["open_routes"] == new["secrets"]["open_routes"]).all()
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


def check_random_bot_is_uniform(game):
    legal, bot = game.legal_actions(), ttr.load_bot("random").choose
    board = record_of(setup.board_words(game.board, 2), layout.BOARD)
    view = record_of(view_of(game, game.current_player), layout.VIEW)
    memory, stream = np.zeros(0, np.int64), np.ones(1, np.uint64)
    each = max(30, 5000 // len(legal))
    picks = Counter(bot(board, view, memory, stream) for _ in range(each * len(legal)))
    assert sorted(picks) == legal
    squares = [(count - each) ** 2 / each for count in picks.values()]
    # Five standard deviations: for any one action, and for chi-squared over them all.
    assert max(squares) < 5**2
    assert sum(squares) < len(legal) + 5 * (2 * len(legal)) ** 0.5

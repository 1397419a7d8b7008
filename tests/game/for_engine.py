"""What test_engine.py shares with other tests."""

import dataclasses
from collections import Counter
from random import Random

import numpy as np

import fastttr as ttr
from fastttr._board.rules import TIE_BREAKS
from fastttr._game import entries, layout, setup
from fastttr._runtime.records import new_words, record_of
from tests.twins.referee import KINDS, Referee, numbered_moves
from tests.twins.scoring import COLORS

DECKS = [(name, deck) for name, decks in ttr.list_boards().items() for deck in decks]
PLAYERS = [2, 3, 4, 5]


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
        "first_returns": pick(["under", "out", "shuffled"]),
        "later_returns": pick(["under", "out", "shuffled"]),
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


def oddest_board(seed):
    """As `odder_board`, with any mix of shares, tolls, technologies and their maps' settings."""
    (board, players), rng = odder_board(seed), Random(seed + 2)
    pick, routes, rules, tables = rng.choice, [r.to_dict() for r in board.routes], {}, {}
    if rng.random() < 0.6:
        tables["companies"] = [(c, c, pick([0, 1, 2, 9]), 9, 5, 3, 2, 1) for c in ("A", "B", "C")]
        rules["dummy_up_to"] = pick([0, 2, 4])
        for route in routes:
            route["shares"] = rng.sample("ABC", rng.randint(0, 3))
    if rng.random() < 0.6:
        tables["toll_bonus"] = pick([[], [(n, *[30, 20, 10, 5, 1][:n]) for n in PLAYERS]])
        rules |= {"starting_coins": pick([0, 3, 30]), "loan_points": pick([0, 5])}
        for route in routes:
            route["toll"] = pick([0, 1, 2, 4])
    if rng.random() < 0.5:
        rules |= {"first_returns": "face_up", "later_returns": "face_up"}
    rules["starting_points"] = pick([[], [0, 1, 2, 3, 4]])
    if board.rules.starting_cards and board.rules.locomotive_cards >= players:
        rules |= {"starting_locomotives": 1, "starting_cards": board.rules.starting_cards - 1}
    if rng.random() < 0.6:
        names = ["North/East Concession", "Mechanical Stoker", "Superheated Steam Boiler"]
        names += ["Propellers", "Boiler Lagging", "Steam Turbines", "Double Heading"]
        names = [*rng.sample(names, 5), *pick([[], ["Right of Way"], ["Right of Way"]])]
        if rng.random() < 0.5:
            rules |= {"cards_for_locomotive": pick([2, 4]), "sets_on": ["plain", "ferry"]}
            rules["locomotives_on"] = ["plain", "ferry"]
            names.append("Booster")
            for route in routes:
                route["any_cards"] = 0
        tables["technologies"] = [(name, pick([1, 1, 2]), pick([1, 5])) for name in names]
        if "North/East Concession" in names:
            tables["regions"] = {0: "North", 1: "East", 2: "Home"}
            rules["home_region"] = "Home"
        routes[0]["no_technology"] = True
    return board.replace(routes=routes, rules=rules, **tables), players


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
    assert (game.coins.tolist(), game.loans.tolist()) == (referee.coins, referee.loans)
    if referee.holders:
        held = [[held.count(seat) for held in referee.holders.values()] for seat in range(players)]
        assert game.shares.tolist() == held
    names = [row["name"] for row in game.board.technologies]
    assert game.technologies.tolist() == [[n in own for n in names] for own in referee.technologies]


def check_result(game, referee):
    result = referee.result()
    assert (game.scores(), game.winners) == result
    assert game.standings().winners == result[1]
    assert [score.final for score in game.standings().scores] == result[0]
    position = game.owners, game.ticket_owners, game.players, game.station_owners
    assert ttr.final_scores(game.board, *position, **game.holdings).tolist() == result[0]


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

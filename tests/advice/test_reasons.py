"""Every sentence of a reason is checked against the position, by plain means or by playing it."""

import random
import re
from dataclasses import replace
from functools import cached_property

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastttr as ttr
from fastttr._advice.facts import Facts
from fastttr._advice.prospects import Prospects
from fastttr._advice.reasons import Reasons
from fastttr._board.cards import CARD_NAMES, hand_of
from fastttr._game.actions import DRAW_BLIND
from fastttr._game.names import claim_parts, kept_places
from fastttr._queries.view import OwnedStation
from fastttr._rules.cards import price_of
from tests.twins.lacking import fewest_cards
from tests.twins.paths import open_routes
from tests.twins.stations import borrowings, fewest_cars

USA, EUROPE = ttr.load_board("usa"), ttr.load_board("europe")


def small_board(rng, **rules):
    pairs = [(a, b) for a in range(7) for b in range(a)]
    links = {(i + 1, i) for i in range(6)} | set(rng.sample(pairs, 4))
    routes = [(f"C{a}", f"C{b}", rng.randint(1, 3)) for a, b in sorted(links)]
    tickets = [(f"C{a}", f"C{b}") for a, b in rng.sample(pairs, 14)]
    return ttr.Board(routes, tickets, rules=ttr.Rules(**rules))


@given(st.integers(0, 10_000))
def test_a_ticket_is_lost_only_if_no_stations_can_save_it(seed):
    rng = random.Random(seed)
    board = small_board(rng, stations=3)
    owners = np.array([rng.choice([ttr.FREE, 0, 1, 1, 1]) for _ in board.routes], np.int8)
    stations = np.array(rng.sample([0, 0, 1, 1, 1, *[ttr.FREE] * 5], 7), np.int8)
    built = (OwnedStation(*each) for each in zip(board.cities, stations.tolist(), strict=True))
    view = replace(ttr.Advisor(board, 2).view(), stations=tuple(s for s in built if s.player >= 0))
    for route in np.flatnonzero(owners != ttr.FREE).tolist():
        view = view._with_claim(route, int(owners[route]))
    now = Prospects(view, trains=rng.randint(0, 4))
    for i, ticket in enumerate(board.tickets[:4]):
        counts = range(now.stations_left + 1)
        cars = [fewest_cars(board, ticket, owners, stations, 0, 2, new) for new in counts]
        fitting = [(new, need) for new, need in enumerate(cars) if need <= now.trains]
        lost = "cut off" if cars[-1] == ttr.UNREACHABLE else "out of trains"
        assert now.cars[i] == cars[0]
        assert now.obstacle(i) == (None if fitting else lost)
        assert not fitting or now.need(i) == fitting[0]
        assert now.takes_one_station(i) == (0 in cars[:2])


@given(st.sampled_from(["europe", "nordic"]), st.integers(0, 10_000))
def test_the_cards_that_are_named_are_the_fewest_that_would_do(name, seed):
    rng, board = random.Random(seed), ttr.load_board(name)
    facts = Facts(ttr.Game(board, 2).view(), False)
    routes = rng.sample(range(len(board.routes)), 2)
    hand = np.array([rng.randint(0, 2) for _ in CARD_NAMES])
    prices, named = (
        [price_of(board.routes[i], board.rules) for i in routes],
        facts.lacking(routes, hand),
    )
    assert sum(named.values()) == facts.lack(routes, hand) == fewest_cards(prices, hand.tolist())
    assert fewest_cards(prices, (hand + hand_of(named)).tolist()) == 0


class Checker:
    """A method for each kind of statement. Its docstring is the pattern, which it must bear out."""

    def __init__(self, game, action):
        self.game, self.action, self.board = game, action, game.board
        self.view, self.seat, self.route = game.view(), game.current_player, None
        layout, self.hand = game._layout, hand_of(self.view.cards)
        self.held = [seen.ticket for seen in self.view.tickets]
        self.after = game.copy()
        self.after.step(action)
        self.owners, self.stations = self.after.owners, self.after.station_owners
        if layout.first_claim[0] <= action < layout.first_set_claim:
            self.route = claim_parts(layout, action)[0]
        elif self.view.tunnel:
            self.route = self.view.tunnel.route.id
        elif (self.owners != game.owners).any():
            self.route = int((self.owners != game.owners).argmax())
        if self.route is not None:  # A tunnel is taken to go through.
            self.owners = game.owners.copy()
            self.owners[self.route] = self.seat
        laid = 0 if self.route is None else self.board.routes[self.route].trains
        self.trains = self.view.trains[self.seat] - laid
        self.more = self.hand.copy()
        if action < DRAW_BLIND:
            self.more[CARD_NAMES.index(self.view.face_up[action])] += 1

    @cached_property
    def plan(self):
        return ttr.Advisor.from_game(self.game).plan()

    def with_planned(self, stations):
        stations = stations.copy()
        if self.route is not None or self.action < DRAW_BLIND:
            stations[[self.board.city_id(each.city) for each in self.plan.stations]] = self.seat
        return stations

    def planned_cars(self, ticket, is_after):
        table = (self.game.owners, self.game.station_owners)
        owners, stations = (self.owners, self.stations) if is_after else table
        table = owners, self.with_planned(stations), self.seat, self.game.players
        return fewest_cars(self.board, ticket, *table)

    def cars(self, ticket, owners=None, seat=None):
        table = (self.game.owners, self.game.station_owners)
        table = table if owners is None else (owners, self.stations)
        seat = self.seat if seat is None else seat
        return fewest_cars(self.board, ticket, *table, seat, self.game.players)

    def network(self, owners, stations):
        """The cars for the tickets that are within reach before the move."""
        trains, stations = self.view.trains[self.seat], self.with_planned(stations)
        tickets = [t for t in self.held if self.planned_cars(t, False) <= trains]
        cities = [c for c, s in zip(self.board.cities, stations, strict=True) if s == self.seat]
        costs = []
        for routes in borrowings(self.board, owners, self.seat, self.game.players, cities):
            lent = owners.copy()
            lent[[i for i, (_, _, cars) in routes.items() if not cars]] = self.seat
            found = ttr.cheapest_network(self.board, tickets, lent, self.seat, self.game.players)
            costs += [] if found.cut_off else [found.cost]
        return min(costs)

    def named(self, words, pieces=None):
        found = [piece for piece in pieces or self.held if str(piece) in words]
        assert found
        return found

    def lack(self, route, hand):
        return fewest_cards([price_of(route, self.board.rules)], hand.tolist())

    def open(self):
        routes = open_routes(self.board, self.game.owners, self.seat, self.game.players)
        return [self.board.routes[i] for i, (*_, n) in routes.items() if 0 < n <= self.trains]

    def scores(self):
        hands = [self.held if seat == self.seat else [] for seat in range(self.game.players)]
        tables = (self.game.owners, self.game.station_owners), (self.owners, self.stations)
        return [ttr.standings(self.board, o, hands, s).scores[self.seat] for o, s in tables]

    def check_points(self, points):
        r"""scores (\d+) points?"""
        before, after = self.scores()
        assert after.route_points - before.route_points == int(points)

    def check_completion(self, words):
        r"""completes (?!no)(.+?\))(?=\.| and [a-z]|, [a-z]| in place)"""
        before, after = ({t.ticket for t in s.tickets if t.completed} for s in self.scores())
        assert set(self.named(words)) == after - before

    def check_bonus(self, points, what):
        r"""adds (\d+) points? for (?:the )?(district|attraction|mandala)"""
        before, after = (getattr(score, f"{what}_points") for score in self.scores())
        assert after - before == int(points)

    def check_longest(self):
        r"""puts you first for the longest path"""
        assert [bool(score.longest_path_bonus) for score in self.scores()] == [False, True]

    def check_nearer(self, words, cars):
        r"""(?:brings|,| and) ([^,]+?\)) within (\d+) car"""
        ticket = max(self.named(words), key=lambda ticket: words.rindex(str(ticket)))
        before, after = (self.planned_cars(ticket, is_after) for is_after in (False, True))
        assert before > after == int(cars) <= self.trains

    def check_shortening(self, cars):
        r"""takes (\d+) cars? off"""
        before = self.network(self.game.owners, self.game.station_owners)
        assert before - self.network(self.owners, self.stations) == int(cars)

    def check_last_round(self):
        r"""starts the last round"""
        assert self.view.turns_left is None and self.trains <= self.board.rules.last_round_trains

    def check_last_turn(self):
        r"""(?i:no turn is left|your last turn)"""
        assert self.view.turns_left

    def check_passengers(self, words):
        r"""picks up a passenger in (.+?)(?=\.| and starts)"""
        assert set(words.split(" and in ")) <= {each.place for each in self.view.waiting}

    def check_passenger_count(self, count, color):
        r"""You then have (\d+) (\w+) passenger"""
        assert self.view.passengers[self.seat].get(color, 0) + 1 == int(count)

    def check_loss(self, words):
        r"""If an opponent takes it: (.+?)\.(?: The tunnel|$)"""
        route = str(self.board.routes[self.route])
        assert words in [
            each.consequence() for each in self.plan.routes if str(each.route) == route
        ]

    def check_borrowing(self, words):
        r"""borrows (.+?\)) for your plan"""
        assert words in [str(self.board.routes[each.borrows]) for each in self.plan.stations]

    def check_block(self, seat, chance, words):
        r"""ticket that seat (\d) may hold \((\d+)%\): it (.+?\d\))(?=\.|,| beyond| in need)"""
        guesses = ttr.Advisor.from_game(self.game).likely_tickets(int(seat), count=3).guesses
        ticket = self.named(words, [guess.ticket for guess in guesses])[0]
        assert ticket not in self.held or self.board.tickets.count(ticket) > 1
        assert abs(100 * next(g.chance for g in guesses if g.ticket == ticket) - int(chance)) < 2
        extra = self.cars(ticket, self.owners, int(seat)) - self.cars(ticket, seat=int(seat))
        assert extra == int(words.split()[1]) if words.startswith("adds") else extra > 0

    def check_too_few_trains(self, words):
        r"""leaves too few trains for (.+)"""
        assert all(self.cars(ticket, self.owners) > self.trains for ticket in self.named(words))

    def check_card(self, words, lack):
        r"""goes towards (.+?\))(?:, [^;]*)?; (?:the route then lacks (\d+)|you can then pay)"""
        route = self.named(words, self.open())[0]
        assert self.lack(route, self.hand) > self.lack(route, self.more) == int(lack or 0)

    def check_served(self, words, tickets):
        r"""goes towards (.+?\)), (?:on a way|the last route) for (.+?\))[;.]"""
        routes = [i for i, route in enumerate(self.board.routes) if str(route) == words]
        owners = self.game.owners.copy()
        owners[next(i for i in routes if owners[i] == ttr.FREE)] = self.seat
        for ticket in self.named(tickets):
            table = owners, self.with_planned(self.stations), self.seat, self.game.players
            is_planned = words in [str(each.route) for each in self.plan.routes]
            is_nearer = fewest_cars(self.board, ticket, *table) < self.planned_cars(ticket, False)
            assert is_nearer or (is_planned and len(self.plan.routes) == 1)

    def check_useless_card(self):
        r"""No route that you can still claim lacks it"""
        assert all(self.lack(r, self.more) == self.lack(r, self.hand) for r in self.open())

    def check_saving_up(self, words, lack):
        r"""([^.]+\)) would score \d+ points?, and lacks (\d+)"""
        fitting = [route for route in self.open() if str(route).endswith(words.strip())]
        assert int(lack) in [self.lack(route, self.hand) for route in fitting]

    def check_lacking(self, lack):
        r"""plan(?: for [^;.]+\))? lacks (\d+) cards?(?!s| for)"""
        assert int(lack) == self.plan.missing_cards

    def check_kept(self, cars):
        r"""your plan then takes (\d+) car"""
        advisor = ttr.Advisor.from_game(self.game)
        advisor.keep(kept_places(self.action))
        assert int(cars) == advisor.plan().cars

    def check_all_complete(self):
        r"""Your tickets are complete"""
        assert all(item.completed for item in self.scores()[0].tickets)

    def check_outlook(self, cars, rest):
        r"""^Your plan.*? takes (\d+) cars?(.*)"""
        assert int(cars) == self.plan.cars
        assert all(str(station.city) in rest for station in self.plan.stations)

    def check(self, text):
        """The kinds of statement that were found."""
        checks = (getattr(self, name) for name in dir(self) if name.startswith("check_"))
        found = [(c, m) for c in checks for m in re.finditer(c.__doc__, text)]
        for check, match in found:
            try:
                check(*match.groups())
            except AssertionError as error:
                error.add_note(f"{self.game.describe(self.action)} {text}")
                raise
        return {check.__name__ for check, _ in found}


def check_game(board, seed, share):
    rng, rules, kinds = random.Random(seed), board.rules, set()
    players = rng.randint(rules.min_players, rules.max_players)
    bots = [rng.choice(["planner", "hoarder", "greedy"]) for _ in range(players)]
    whole = ttr.simulate(board, bots, 1, seed=seed).replay(0)
    game = ttr.Game(board, players, whole.seed)
    for played in whole.history:
        if rng.random() < share * (1 if game.phase in ("turn", "second card") else 3):
            reasons, legal = Reasons(game, game.view()), game.legal_actions()
            for action in {played, *rng.sample(legal, min(3, len(legal))), legal[0]}:
                reason = reasons.of(action)
                assert reason.endswith(".") and "None" not in reason
                kinds |= Checker(game, action).check(reason)
            kinds |= Checker(game, legal[0]).check(reasons.outlook())
            few = re.search(r"as few as (\d+)", reasons.outlook())
            if few and game.current_player != (whole.turn - 1) % players:  # It did not end it.
                assert int(few[1]) <= (whole.turn - game.turn - 1) // players + 1
        game.step(played)
    return kinds


@pytest.mark.slow
@pytest.mark.parametrize("name", ttr.list_boards())
def test_reasons_are_true_on_every_map(name):
    kinds = check_game(ttr.load_board(name), 1, 0.1) | check_game(ttr.load_board(name), 2, 0.1)
    assert {"check_points", "check_card", "check_outlook"} <= kinds


def position(board=USA, **seen):
    return ttr.Game.from_observation(board, {"players": 2, "tickets": []} | seen)


def why(game, name):
    return Reasons(game, game.view()).of(game.action_id(name))


def test_a_route_names_its_ticket_and_what_its_loss_would_cost():
    game = position(tickets=[("Denver", "El Paso")], cards={"red": 2})
    assert why(game, "claim Denver-Santa Fe with 2 red") == (
        "It brings Denver–El Paso (4) within 2 cars and scores 2 points. "
        f"If an opponent takes it: {ttr.Advisor.from_game(game).plan().routes[0].consequence()}."
    )
    assert "then lacks 2 more cards" in why(game, "claim Atlanta-Charleston with 2 red")


def test_a_card_is_for_the_twin_that_suits_my_hand():
    row = ["green", "blue", "red", "red", "white"]
    seen = {"routes": [("Madrid", "Pamplona", 0, "white"), ("Dieppe", "Paris", 0)], "face_up": row}
    seen["routes"] = [
        dict(zip(("city_a", "city_b", "player", "color"), r, strict=False)) for r in seen["routes"]
    ]
    game = position(EUROPE, tickets=[("Madrid", "Dieppe")], cards={"green": 2}, **seen)
    assert why(game, "take face-up 0") == (
        "It goes towards Pamplona–Paris (4 green), the last route for Dieppe–Madrid (8); "
        "the route then lacks 1 card."
    )


def test_a_ticket_that_a_station_can_save_is_not_called_cut_off():
    taken = {"city_a": "Edinburgh", "city_b": "London", "color": "black", "player": 1}
    game = position(EUROPE, tickets=[("Edinburgh", "Paris")], routes=[taken], cards={"red": 1})
    outlook = Reasons(game, game.view()).outlook()
    assert outlook.startswith("Your plan for Edinburgh–Paris (7) takes 3 cars, a station at ")
    reason = why(game, "station at London with 1 red")
    assert reason.startswith("It brings Edinburgh–Paris (7) within 3 cars")
    assert reason.endswith(", but gives up 4 points.")
    stations = [{"city": city, "player": 1} for city in ("London", "Edinburgh")]
    shut = position(EUROPE, tickets=[("Edinburgh", "Paris")], routes=[taken], stations=stations)
    assert Reasons(shut, shut.view()).outlook() == "Edinburgh–Paris (7) is cut off."


def test_reasons_follow_a_station_that_spares_a_detour():
    taken = [{"city_a": "Essen", "city_b": "København", "player": 1}]
    seen = {"cards": {"orange": 3}, "face_up": ["green", "pink", "red", "red", "red"]}
    game = position(EUROPE, tickets=[("Cadiz", "Stockholm")], routes=taken, **seen)
    plan = ttr.Advisor.from_game(game).plan()
    station = f"a station at {plan.stations[0].city}"
    assert f"takes {plan.cars} cars, {station} and about" in Reasons(game, game.view()).outlook()
    assert f"within 15 cars and {station}" in why(game, "claim Cádiz-Madrid with 3 orange")
    assert any(str(each.route) in why(game, "take face-up 0") for each in plan.routes)
    assert "for your plan" in why(game, f"station at {plan.stations[0].city} with 1 orange")


def test_the_reason_for_an_advised_card_does_not_argue_against_it():
    game = position(tickets=[("Denver", "El Paso")], cards={}, face_up=["red"] * 5)
    reasons = Reasons(game, game.view())
    assert "passes up" in reasons.of(DRAW_BLIND)
    assert "passes up" not in reasons.of(DRAW_BLIND, is_advised=True) + reasons.with_time(
        DRAW_BLIND
    )


@pytest.mark.parametrize("name", ["usa", "london"])
def test_only_a_near_end_is_warned_of(name):
    advisor = ttr.Advisor(ttr.load_board(name), 2)
    advisor.hold(0)
    advisor.set_cards({"blue": 2})
    assert "as few as" not in Facts(advisor.view(), False).time_text()


def test_what_a_table_was_not_told_is_no_reason():
    germany = ttr.load_board("germany")
    game = position(germany, cards={"red": 1})
    action = game.action_id("claim Augsburg-Ulm (route 3) with 1 red")
    assert "passenger in Augsburg" in Reasons(game, game.view()).of(action)
    assert Reasons(game, replace(game.view(), waiting=None)).of(action) == "It scores 1 point."

"""The queries on tickets to countries, tickets with choices, mountains, and two ticket piles."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import fastttr as ttr
from fastttr import jit
from tests.helpers import hands, positions, without_programs
from tests.twins import choices, forests, paths

X = ttr.UNREACHABLE


def border_board(seed, longest=6):
    """Five towns and two countries, with every kind of ticket between them."""
    rng = np.random.default_rng(seed)
    towns, countries = list("ABCDE"), {"North": ["n0", "n1", "n2"], "South": ["s0", "s1"]}
    points = [*countries["North"], *countries["South"]]
    pairs = [rng.choice(towns, 2, replace=False).tolist() for _ in range(rng.integers(4, 7))]
    pairs += [(str(rng.choice(towns)), point) for point in points]
    routes = [(a, b, int(rng.integers(1, longest + 1))) for a, b in pairs]
    tickets = [("North", "South", 7), ttr.Ticket("n0", "n1", 3, long=True)]
    for _ in range(7):
        start, *ends = rng.choice([*towns, *countries], rng.integers(2, 5), replace=False).tolist()
        options = [(start, end, int(rng.integers(1, 15))) for end in ends]
        tickets.append(ttr.Ticket.one_of(options, long=bool(rng.random() < 0.4)))
    cities = rng.permutation(towns + points).tolist()
    rules = {"most_long_kept": 1}
    return ttr.Board(routes, tickets, cities=cities, countries=countries, rules=rules)


def lengths_of(board):
    return np.array([route.trains for route in board.routes])


@pytest.fixture(scope="module")
def valley():
    """West lies 1 from A and 1 from C, and the long way from A to C is through B."""
    routes = [("A", "B", 4), ("B", "C", 4), ("A", "w1", 1), ("C", "w2", 1), ("B", "e1", 2)]
    either = ttr.Ticket.one_of([("A", "West", 2), ("A", "East", 9)])
    tickets = [("A", "West", 1), ("C", "West", 1), ("A", "C", 8), ("West", "East", 7), either]
    return ttr.Board(routes, tickets, countries={"West": ["w1", "w2"], "East": ["e1"]})


# Worked by hand


@pytest.mark.parametrize("copies", [1, 3], ids=["small hand", "tree program"])
def test_a_country_joins_nothing(valley, copies):
    # Merged at West, the first two would cost 9; crossing it, A–C would add nothing to them.
    assert ttr.draw_costs(valley, [2], held=[0, 1] * copies).tolist() == [2, 9]
    network = ttr.cheapest_network(valley, [0, 1] * copies)
    assert (network.cost, network.routes) == (2, (2, 3))


def test_my_routes_at_two_border_points_are_not_joined(valley):
    assert ttr.ticket_costs(valley, [-1, -1, 0, 0, -1]).tolist() == [0, 0, 8, 6, 0]


def test_a_ticket_is_cut_off_only_with_all_its_pairs(valley):
    assert ttr.ticket_costs(valley, [-1, -1, 1, -1, -1]).tolist() == [9, 1, 8, 7, 6]
    assert ttr.detour_costs(valley, [0]).tolist() == [1, 1, 9, 1, 1]
    assert ttr.detour_costs(valley, [0], [-1, -1, -1, 1, -1]).tolist() == [1, 1, X, 1, 1]
    assert ttr.cheapest_network(valley, [0, 4], [-1, -1, 1, 1, -1]).cut_off == (0,)


def test_a_hand_may_prefer_a_choice_that_is_dearer_alone(valley):
    board = valley.replace(tickets=[valley.tickets[4], ("A", "e1", 6)])
    assert ttr.draw_costs(board, [0, 1]).tolist() == [0, 1, 6, 6]


def test_many_trees_may_all_reach_one_country():
    """So many groups take the search, which keeps trees clear of each other's cities."""
    towns, points = [f"t{i}" for i in range(18)], [f"p{i}" for i in range(18)]
    routes = [(*pair, 9) for pair in pairwise(towns)]
    routes += [(*pair, 1) for pair in zip(towns, points, strict=True)]
    board = ttr.Board(routes, [(t, "North", 1) for t in towns], countries={"North": points})
    assert ttr.draw_costs(board, [0], held=range(1, 18)).tolist() == [17, 18]


def test_a_ticket_takes_the_best_choice_that_fits(valley):
    assert str(ttr.choose_tickets(valley, [4])) == "keep [0]: 9 points for 6 cars; aim [1]"
    assert str(ttr.choose_tickets(valley, [4], trains=5)) == "keep [0]: 2 points for 1 car"
    assert ttr.choose_tickets(valley, [4], trains=0).points == -2
    connected = ttr.choose_tickets(valley, [4], [0, -1, -1, -1, 0], trains=0)
    assert (connected.points, connected.aim.tolist(), connected.lower_bound) == (9, [1], False)
    # A held ticket is completed in the cheapest way, and its better choice is not counted.
    assert str(ttr.choose_tickets(valley, [1], held=[4])) == "keep [0]: 1 point for 2 cars"


def test_a_better_choice_can_be_worth_more_than_another_ticket():
    either = ttr.Ticket.one_of([("A", "B", 2), ("A", "C", 10)])
    board = ttr.Board([("A", "B", 3), ("A", "C", 3), ("A", "D", 3)], [either, ("A", "D", 3)])
    choice = ttr.choose_tickets(board, [0, 1], trains=3)
    assert (choice.keep.tolist(), choice.points, choice.cost) == ([True, False], 10, 3)
    gains = ttr.draw_gains(board, trains=3)
    assert (gains.points, gains.exact, gains.lower_bound) == (10, True, False)


@pytest.mark.slow
def test_ten_swiss_tickets_with_choices_are_exact():
    swiss = ttr.load_board("switzerland")
    draw = [i for i, ticket in enumerate(swiss.tickets) if len(ticket.choices) > 1][2:]
    choice = ttr.choose_tickets(swiss, draw, trains=[12, 20, 40])
    assert len(draw) == 10
    for build, aims, cost, points in zip(
        choice.build, choice.aim, choice.cost, choice.points, strict=True
    ):
        built = [(swiss.tickets[draw[i]], aims[i]) for i in np.flatnonzero(build)]
        aimed = [t if aim < 0 else ttr.Ticket(*t.choices[aim]) for t, aim in built]
        assert ttr.cheapest_network(swiss, aimed).cost == cost
        assert sum(ticket.points for ticket in aimed) == points
    assert points == sum(max(n for *_, n in swiss.tickets[i].choices) for i in draw)


@pytest.mark.slow
def test_a_search_past_its_limit_is_refused_or_flagged():
    """Points equal cars, and no track is shared, so the bounds are of little use."""
    spokes = [[(0, 1 + 3 * t + i, 2 + 2 * i) for i in range(3)] for t in range(10)]
    tickets = [ttr.Ticket.one_of(own) for own in spokes]
    board = ttr.Board([spoke for own in spokes for spoke in own], tickets)
    with pytest.raises(ttr.FastTTRError, match="row 0 has too many combinations"):
        ttr.choose_tickets(board, range(10), trains=39)
    choice = ttr.choose_tickets(board, range(10), trains=39, allow_bound=True)
    assert str(choice).count("at least 38 points for 38 cars") == 1


def test_paths_and_networks_take_countries(valley):
    assert ttr.shortest_path(valley, "west", "C").cities == ("w2", "C")
    assert not ttr.shortest_path(valley, "West", "C", [-1, -1, 1, 1, -1]).reachable
    pairs = [("C", "West"), ("East", "West"), ("West", "West"), ("B", "B"), ("A", "B")]
    for rows in (1, 70):
        assert ttr.distances(valley, pairs, player=[0] * rows)[-1].tolist() == [1, 7, 0, 0, 4]
    wanted = [("C", "West"), ttr.Ticket("B", "East"), valley.tickets[4]]
    assert ttr.cheapest_network(valley, wanted).cost == 4
    network = ttr.cheapest_network(valley, wanted, [-1, -1, -1, -1, 1])
    assert (network.cut_off, str(network).splitlines()[-1]) == ((5,), "  cut off: B–East (2)")


@pytest.mark.parametrize(
    ("tickets", "message"),
    [
        ([0, ("A", "Wes")], r"tickets\[1\]: unknown city or country 'Wes'"),
        ([0, ("w1", "West")], r"tickets\[1\]: .* the same place"),
        ([("A", "B", "C")], "expected two cities or countries"),
        ([5, ("A", "B")], "a ticket id is 0 to 4"),
    ],
)
def test_a_bad_ticket_for_a_network_is_named(valley, tickets, message):
    with pytest.raises(ttr.FastTTRError, match=message):
        ttr.cheapest_network(valley, tickets)


def test_costs_count_mountains():
    over, around = ttr.Route("A", "B", 3, mountains=2), [("A", "C", 2), ("C", "B", 2)]
    board = ttr.Board([over, *around], [("A", "B", 5), ("A", "C", 2)], rules={"trains": 6})
    assert ttr.cheapest_network(board, [0]).routes == (1, 2)
    path = ttr.shortest_path(board, "A", "B", by="routes")
    assert (path.cost, path.cars) == (1, 5)
    assert ttr.detour_costs(board, [0]).tolist() == [4, 5, 5]
    assert ttr.choose_tickets(board, [1], [0, -1, -1]).points == -2  # One train is left, not three.
    asia = ttr.load_board("asia")
    assert ttr.ticket_costs(asia).tolist() == [ticket.points for ticket in asia.tickets]


def test_no_more_long_tickets_are_kept_than_the_rules_allow():
    tickets = [("A", "B", 20, True), ("A", "B", 21, True), ("A", "C", 30)]
    board = ttr.Board([("A", "B", 1), ("B", "C", 9)], tickets, rules={"most_long_kept": 1})
    choice = ttr.choose_tickets(board, [0, 1, 2], trains=5, keep_at_least=2)
    assert (choice.keep.tolist(), choice.points) == ([False, True, True], -9)


# Against the twins


@pytest.mark.parametrize("seed", range(6))
def test_random_boards_with_countries(seed):
    board = border_board(seed, longest=300 if seed % 3 == 2 else 6)
    owners, draws, held = positions(board, 70, seed), hands(board, 70, 2, seed), hands(board, 70, 3)
    weights = np.arange(len(board.routes)) % 4 if seed % 3 == 1 else None
    prices = lengths_of(board) if weights is None else weights
    costs = ttr.draw_costs(board, draws, owners, held, players=4, weights=weights)
    for row in range(3):
        hand = board, draws[row], owners[row], held[row]
        assert costs[row].tolist() == forests.draw_costs(*hand, weights=weights)
        want = paths.ticket_costs(board, owners[row], weights=weights)
        assert ttr.ticket_costs(board, owners, players=4, weights=weights)[row].tolist() == want
        assert (
            ttr.cheapest_network(board, held[row], owners[row], players=4, weights=weights).cost
            == costs[row, 0]
        )
    # The other methods agree on every row.
    wide = without_programs(board)
    assert_array_equal(ttr.draw_costs(wide, draws, owners, held, players=4, weights=weights), costs)
    for query, arguments in [
        (ttr.ticket_costs, (owners,)),
        (ttr.draw_costs, (draws, owners, held[:, :2])),
        (ttr.draw_costs, (draws[:9], owners[:9], held[:9, :2])),
        (ttr.detour_costs, (held, owners)),
    ]:
        found = query(board, *arguments, players=4, weights=weights)
        assert_array_equal(found, query(wide, *arguments, players=4, weights=weights))
    for either in (board, wide):
        routes = ttr.network_routes(either, held, owners, players=4, weights=weights)
        assert_array_equal(routes @ prices, costs[:, 0])
        assert not ttr.draw_costs(board, [], np.where(routes, 0, owners), held, players=4).any()


@pytest.mark.parametrize("size", [3, 7])
@pytest.mark.parametrize("seed", range(6))
def test_choices_match_the_twin(seed, size):
    board, trains = border_board(seed, longest=300 if seed == 5 else 6), [2, 6, 9, 12, 16, 900]
    owners, draws, held = positions(board, 6, seed), hands(board, 6, size, seed), hands(board, 6, 1)
    owners[owners == 1] = 0
    rules = {"players": 4, "keep_at_least": seed % 3}
    choice = ttr.choose_tickets(board, draws, owners, held, trains=trains, **rules)
    for row in range(len(draws)):
        hand = board, draws[row], owners[row], held[row]
        best = choices.best_by_tracks(*hand, trains=trains[row], **rules)
        assert (choice.points[row], -choice.cost[row]) == best
        alone = ttr.choose_tickets(*hand, trains=trains[row], **rules)
        assert_array_equal(alone.aim, choice.aim[row])


@pytest.mark.parametrize("name", ["switzerland", "germany"])
def test_built_in_boards_with_countries(name):
    board = ttr.load_board(name)
    abroad = [i for i, ticket in enumerate(board.tickets) if ticket.city_b in board.countries]
    owners, draws = positions(board, 70), np.random.default_rng(0).choice(abroad, (70, 2))
    held, tables = hands(board, 70, 3), jit.tables(board)
    costs = ttr.draw_costs(board, draws, owners, held, players=2)
    wide = ttr.draw_costs(without_programs(board), draws[:20], owners[:20], held[:20], players=2)
    assert_array_equal(costs[:20], wide)
    assert_array_equal(jit.draw_costs(tables, draws[0], owners[0], held[0], 0, 2), costs[0])
    want = paths.ticket_costs(board, owners[0], 0, 2)
    assert ttr.ticket_costs(board, owners, players=2)[0].tolist() == want
    assert jit.ticket_costs(tables, owners[0], 0, 2).tolist() == want
    draw = [abroad[-1], 0]
    want = forests.draw_costs(board, draw, owners[0], players=2, solver=forests.by_recursion)
    assert ttr.draw_costs(board, draw, owners[0], held=[-1], players=2).tolist() == want


def test_too_many_choices_for_a_program_are_refused_or_flagged():
    line = [(city, city + 1, 1) for city in range(139)]
    tickets = [ttr.Ticket.one_of([(i, i + 70, 5), (i, i + 1, 5)]) for i in range(70)]
    board = ttr.Board(line, tickets)
    assert ttr.draw_costs(board, [0], held=range(2, 10, 2)).tolist() == [4, 5]
    with pytest.raises(ttr.FastTTRError, match="more than 16 distinct endpoints"):
        ttr.draw_costs(board, [0], held=range(2, 20, 2))
    network = ttr.cheapest_network(board, range(0, 20, 2), allow_bound=True)
    assert (network.cost, network.exact) == (10, False)


# Two piles, and fewer seats


def test_gains_take_the_best_mix_of_two_piles():
    board = border_board(1).replace(rules={"mixed_tickets": True, "most_long_kept": 2})
    owners, tables = positions(board, 1)[0], jit.tables(board)
    by_mix = {}
    for draw in combinations(range(1, len(board.tickets)), 3):
        by_mix.setdefault(sum(board.tickets[i].long for i in draw), []).append(draw)
    assert len(by_mix) > 2
    means = {}
    for mix, draws in by_mix.items():
        means[mix] = ttr.choose_tickets(
            board, draws, owners, [0], players=4, trains=12
        ).points.mean()
        gains = ttr.draw_gains(board, owners, [0], players=4, trains=12, long_tickets=mix)
        assert (gains.points, gains.exact) == (pytest.approx(means[mix]), True)
    best = ttr.draw_gains(board, owners, [0], players=4, trains=12)
    assert best.points == pytest.approx(max(means.values()))
    assert best.points == pytest.approx(means[int(best.long_tickets)])
    assert jit.draw_gains(tables, owners, np.array([0]), 0, 4, 12)[0] == best.points


def test_a_mix_needs_the_rule(valley):
    with pytest.raises(ttr.FastTTRError, match="mixed_tickets"):
        ttr.draw_gains(valley, long_tickets=1)


def test_sampled_draws_have_the_mix_that_was_asked_for():
    germany = ttr.load_board("germany")
    draws = ttr.random_draws(germany, 50, 4, long_tickets=3)
    assert all([germany.tickets[i].long for i in row] == [False, True, True, True] for row in draws)
    assert all(len(set(row)) == 4 for row in draws.tolist())
    short, long = (ttr.draw_gains(germany, trains=900, long_tickets=n).points for n in (0, 4))
    assert short <= 4 * 11 < 4 * 12 <= long


def test_random_positions_have_only_the_boards_seats():
    owners = ttr.random_positions(ttr.load_board("nordic"), 200)
    assert np.unique(owners).tolist() == [ttr.FREE, 0, 1, 2]
    assert (owners == ttr.FREE).mean() == pytest.approx(0.6, abs=0.02)

"""Public calls that between them start every kernel that Python calls, with every signature."""

import itertools
from collections.abc import Iterator
from typing import Any

import numba
import numpy as np

import fastttr as ttr
from fastttr._base.arrays import Ints, frozen

_DRAWS = (3, 6)
"""Sizes on either side of the largest draw that takes the lanes."""
_BATCH = 70


def paths() -> None:
    ttr.shortest_path(ttr.load_board("switzerland"), "Bern", "Italia")
    for board in _boards():
        for owners in _positions(board):
            ttr.ticket_costs(board, owners, players=4)
            ttr.distances(board, [(0, 1)], owners, players=4)
        ttr.ticket_costs(board, np.zeros(len(board.routes), np.int64))  # Is `players` needed?
        ttr.ticket_costs(board, ttr.random_positions(board, _BATCH), 0, 4, weights=_dear(board))
        ttr.shortest_path(board, 0, 1)
        ttr.shortest_path(board, 0, 1, by="routes")
        ttr.check_board(board)


def draws() -> None:
    swiss = ttr.load_board("switzerland")
    ttr.choose_tickets(swiss, [swiss.ticket_id("Bern", "Italia")])
    for board in _boards():
        for owners, size in itertools.product(_positions(board), _DRAWS):
            ttr.draw_costs(board, np.zeros(size, np.int64), owners, players=4)
        batch = ttr.random_positions(board, _BATCH)
        ttr.draw_costs(board, [0], batch, players=4, weights=_dear(board))
        ttr.draw_bounds(board, [0], held=list(range(len(board.tickets))))
        ttr.draw_gains(board, samples=2)
        ttr.choose_tickets(board, ttr.random_draws(board, _BATCH), batch, players=4)
        ttr.choose_tickets(board, [0, 1, 2], held=[3])


def values() -> None:
    for owners in _positions(board := ttr.load_board("europe")):
        ttr.draw_values(board, [0, 1], owners, players=4)


def networks() -> None:
    for board in _boards():
        ttr.detour_costs(board, [0, 1], players=4)
        ttr.network_routes(board, [0, 1])
        for size in _DRAWS:
            ttr.cheapest_network(board, range(size))


def scores() -> None:
    for board in _boards():
        batch = ttr.random_positions(board, _BATCH)
        ttr.longest_paths(board, batch, 5)
        ttr.final_scores(board, batch, np.full(len(board.tickets), ttr.FREE), 5)


def advisor() -> None:
    for name, ticket in (("india", ("Delhi", "Lahore")), ("switzerland", ("Zürich", "Italia"))):
        planner = ttr.Advisor(ttr.load_board(name), players=2)  # For loops, and for choices.
        planner.hold(*ticket)
        planner.plan()
    for board in _boards():
        table = _advisor(board)
        table.offer([1, 2, 3])
        table.status()
        table.plan()
        table.rescues()
        table.standings()
        table.affordable()
        table.card_path(0, 1)
        table.groups()
        table.out_of_reach()
        table.cancel_draw()
        table.should_draw()
        table.draw()
        table.keep([0, 1])
        table.draw()
        table.keep([0])


def advice() -> None:
    table = _advisor(ttr.load_board("usa"))
    table.should_draw(deals=2)
    str(table.draw(deals=2))


def games() -> None:
    game = ttr.Game(ttr.load_board("europe"), 2, seed=0)
    ttr.Game.from_observation(game.board, {"players": 2}, seed=0)
    while not game.is_over:
        game.step(game.legal_actions()[-1])
    game.redeal(0, seed=0).view(0)
    game.scores()
    game.standings()
    ttr.Game.from_dict(game.to_dict())


def simple_bots() -> None:
    board = ttr.load_board("usa")
    ttr.simulate(board, ["random", "greedy", "hoarder", "long-haul"], 1)
    in_python = ttr.load_bot("random").choose  # Only with a Python bot is the sampler a kernel.
    ttr.sample_positions(board, [lambda *given: in_python(*given), "random"], 1)
    ttr.study(board, ["greedy", "random"], 2)
    game = ttr.Game(board, 2, seed=0)
    for start in (game, game.view(0)):
        ttr.simulate(board, ["greedy", "random"], 1, start=start).replay(0)


def planner() -> None:
    ttr.simulate(ttr.load_board("usa"), ["planner", "random"], 1)


def expert() -> None:
    ttr.simulate(ttr.load_board("usa"), ["expert", "random"], 1)


def search() -> None:
    ttr.simulate(ttr.load_board("usa"), ["search:1", "random"], 1)


def hints() -> None:
    board = ttr.load_board("usa")
    game = ttr.Game(board, 2, seed=0)
    for _ in range(3):  # Both openings, and a turn.
        game.step(ttr.hint(game, time_limit=0.01, count=16).best.action)
    _advisor(board).likely_tickets(1, ticket_counts=[None, 2])


def best_network() -> None:
    ttr.best_network(ttr.load_board("europe"), trains=8, time_limit=1)
    ttr.best_network(ttr.load_board("london"), trains=4, time_limit=1)


def best_play() -> None:
    _advisor(ttr.load_board("europe")).best_play(turns=2, time_limit=1)
    ttr.Puzzle.from_text("3 1 1\n1 2 0 0 0 0 0 0 0\n1 A B\n1 0 Red A B").solve()


def crew() -> None:
    ttr.crew.solve(ttr.crew.deal(players=4, mission=1, seed=0))


def rl() -> None:
    board = ttr.load_board("usa")
    batch = ttr.rl.VectorEnv(board, 2, ["random"])
    batch.reset(seed=0)
    batch.step(batch.sample_actions())
    batch.view(0)
    table = ttr.rl.env(board, 2)
    table.reset(seed=0)
    while not table.game.is_over:
        table.last()
        table.step(table.game.legal_actions()[-1])


def jit_queries() -> None:
    """These kernels take arrays as they come, so only the usual kinds can be foreseen."""
    board = ttr.load_board("usa")
    tables, free = ttr.jit.tables(board), np.full(len(board.routes), ttr.FREE)
    for owners in (free, *_both_ways(free.astype(np.int8))):
        ttr.jit.ticket_costs(tables, owners, 0, 2)
        for tickets in _both_ways(np.arange(1)):
            ttr.jit.draw_costs(tables, tickets, owners, tickets, 0, 2)
        holders = np.full(len(board.tickets), ttr.FREE, owners.dtype)
        builders = np.full(len(board.cities), ttr.FREE, owners.dtype)
        ttr.jit.longest_paths(tables, owners, 2)
        ttr.jit.final_scores(tables, owners, holders, 2)
        ttr.jit.final_scores(tables, owners, holders, 2, builders)
    hand, owners = np.arange(1), free.astype(np.int8)
    ttr.jit.network_routes(tables, hand, owners, 0, 2)
    ttr.jit.detour_costs(tables, hand, owners, 0, 2)
    ttr.jit.draw_gains(tables, owners, hand, 0, 2, 10)
    ttr.jit.choose_tickets(tables, hand, owners, hand, 0, 2, 10)
    ttr.jit.draw_values(tables, hand, owners, hand, 0, 2)
    view = ttr.jit.view(ttr.jit.from_game(ttr.Game(board, 2, seed=0)), 0)
    ttr.jit.offer_costs(tables, view)
    ttr.jit.offer_values(tables, view)


def jit_games() -> None:
    kernels: Any = ttr.jit
    board, stream = kernels.board_record(ttr.load_board("europe"), 2), kernels.new_stream(0)
    game = kernels.new_game(board, 0)
    view = kernels.view(game, kernels.current_player(game))
    listed = kernels.legal_actions(board, view)[0]
    for action in (listed, int(listed)):
        kernels.is_legal(board, view, action)
        kernels.claim_of(board, action)
        kernels.step(board, kernels.copy_game(game), action)
    kernels.random_below(stream, 1)
    kernels.random_action(board, view, stream)
    kernels.special_action(board, view)
    kernels.thrifty_claim(board, view, 0)
    kernels.claim_action(board, 0, 0, 0)
    kernels.station_action(board, 0, 0, 0)
    for ticket in (0, view.mine.tickets.dtype.type(0)):
        kernels.ticket_path(board, view, ticket)
    for routes in (np.zeros(1, np.int64), np.zeros(board.route_count, np.bool_)):
        kernels.cards_lacking(board, view, routes)
        kernels.sparing_claim(board, view, 0, routes)
    numba.njit(lambda record: ttr.jit.tables(record))(board)
    kernels.is_over(kernels.redeal(board, view, 0))
    kernels.scores(board, game)
    kernels.places(board, game)
    kernels.passengers(game)
    kernels.holdings(game)


def _boards() -> Iterator["ttr.Board"]:
    """Boards that fit the lanes, and one that has too many cities for them."""
    yield ttr.load_board("europe")
    yield ttr.load_board("usa")
    pairs = list(itertools.pairwise(range(210)))
    yield ttr.Board([(a, b, 6) for a, b in pairs], [(a, b, 1) for a, b in pairs[::6]])


def _positions(board: "ttr.Board") -> tuple[Ints | None, ...]:
    batch = ttr.random_positions(board, _BATCH)
    return None, *_both_ways(batch), *_both_ways(batch[0])


def _dear(board: "ttr.Board") -> Ints:
    """Weights whose sums do not fit a byte."""
    return np.full(len(board.routes), 100)


def _both_ways(array: Ints) -> tuple[Ints, Ints]:
    """Numba compiles apart for arrays that are read-only."""
    return array.copy(), frozen(array.copy())


def _advisor(board: "ttr.Board") -> "ttr.Advisor":
    table = ttr.Advisor(board, players=2)
    table.hold(board.tickets[0].city_a, board.tickets[0].city_b)
    table.set_cards({"red": 4, "locomotive": 6})
    return table

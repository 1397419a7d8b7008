"""`best_network`: its result, and its rounds of search and polish."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.results import Result
from fastttr._base.text import counted, wrapped
from fastttr._base.values import checked_seconds, whole_number
from fastttr._board.board import Board
from fastttr._queries.inputs import single_query
from fastttr._queries.position import Owners, position_of, trains_left
from fastttr._queries.rows import Tickets, distinct_tickets, ticket_rows
from fastttr._rules.worth import points_of
from fastttr._runtime.records import new_words, record_of
from fastttr._runtime.threads import check_progress, run_rows, thread_count
from fastttr._runtime.watching import clock
from fastttr._solvers.network.problem import (
    HOPELESS,
    LANE,
    MAX_TRAINS,
    NO_GROUP,
    NODE,
    PROBLEM,
    REFUSED,
    ROUTE_SLOTS,
    SCALE,
    Problem,
    check_size,
    new_problem,
)
from fastttr._solvers.network.search import explore
from fastttr._solvers.objective import (
    Objective,
    check_rules,
    groups_of,
    left_out_lines,
    left_out_on,
    objective_on,
)

_Progress: TypeAlias = Callable[[int, int], None]
"""Takes the best score and an upper bound, both without what the position has earned already."""

_LANES = 8
_NODES_PER_LANE = 32
_MOST_VISITS = 256
_SECONDS_PER_VISIT = 1e-5
_CROWDED = 400_000
"""With more nodes than this, the deepest go first, which keeps their number from growing."""
_TRAINS_FOR_A_TRY = (6, 18)
_SECONDS_FOR_A_TRY = 0.5
_TRIES_WITHOUT_GAIN = 60
_SECONDS_BEFORE_POLISH = 5
_STAGE_STEP = 1.08
_SHARE_FOR_STAGES = 0.4
_VISITS_FOR_A_STAGE = 20_000
"""An earlier stage only supplies a bound, so it need not be finished."""


@dataclass(frozen=True)
class BestNetwork(Result):
    """The best network that was found.

    Attributes
    ----------
    score : int
        Route, ticket and bonus points, with those that the position had already.
    proven : bool
        Whether no network scores more.
    upper_bound : int
        No network scores more. It equals the score if that is proven.
    routes : tuple of int
        The ids of the routes to claim.
    completed : tuple of int
        The ids of the tickets that are then complete.
    trains : int
        The trains that those routes take.
    route_points, ticket_points : int
    left_out : tuple of str
        The bonuses of this board that the score does not count.
    bonus_points : int
        For districts, attractions and the mandala.

    Examples
    --------
    >>> board = ttr.Board([("A", "B", 2), ("B", "C", 3), ("C", "D", 4)], [("A", "C", 5)])
    >>> best = ttr.best_network(board, trains=5)
    >>> best.routes, best.completed, best.route_points, best.ticket_points
    ((0, 1), (0,), 6, 5)
    """

    score: int
    proven: bool
    upper_bound: int
    routes: tuple[int, ...]
    completed: tuple[int, ...]
    trains: int
    route_points: int
    ticket_points: int
    _board: Board = field(repr=False, compare=False)
    left_out: tuple[str, ...]
    bonus_points: int

    def __str__(self) -> str:
        verdict = "proven best" if self.proven else f"not proven; at most {self.upper_bound}"
        parts = f"{self.ticket_points} from {counted(len(self.completed), 'ticket')}"
        if self.bonus_points:
            parts += f", {self.bonus_points} from the map's own bonuses"
        parts += f" and {self.route_points} from routes"
        lines = [
            wrapped(f"{counted(self.score, 'point')} ({verdict}): {parts}."),
            f"Claim {counted(len(self.routes), 'route')} with {counted(self.trains, 'train')}:",
            *(wrapped(self._board.routes[i], "  ", "  ") for i in self.routes),
        ]
        if self.completed:
            lines.append("Tickets:")
            lines += [wrapped(self._board.tickets[i], "  ", "  ") for i in self.completed]
        return "\n".join([*lines, *map(wrapped, left_out_lines(self.left_out))])


def best_network(
    board: Board,
    trains: int | None = None,
    time_limit: float = 60,
    *,
    tickets: Tickets | None = None,
    owners: Owners | None = None,
    player: int | None = None,
    players: int | None = None,
    threads: int | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> BestNetwork:
    """The routes that score most, with the tickets that they connect. Cards are left out.

    Mountains, districts, attractions and the mandala count. Bonuses that depend on opponents do
    not, and the result names them in `left_out`.

    Parameters
    ----------
    board : Board
    trains : int, optional
        Those still to lay. By default the position's, or else the board's less those on the
        player's routes.
    time_limit : float
        In seconds, after compiling. If it passes, the result has `proven=False`.
    tickets : tickets, optional
        Those that count, as ids, `Ticket`s or a view's tickets. By default those that the position
        holds, or else the whole deck. One left open costs nothing.
    owners : Position, or array_like of int [routes], optional
        FREE, a seat or OTHER for each route. None is the empty board. One `Position`, a `View` or
        an `Advisor` brings the player, the players, the tickets and the trains.
    player : int, optional
        The seat that builds; by default 0.
    players : int, optional
        With too few players, a claim closes the routes parallel to it. It must be given if an
        opponent's route has a free twin.
    threads : int, optional
        None uses every core.
    progress : callable, optional
        It is called now and then with the best score so far and an upper bound.

    Returns
    -------
    BestNetwork

    Raises
    ------
    FastTTRError
        If the position or a ticket is wrong, or there are over 64 cities, 128 routes, 128
        tickets or 1,000 trains, or over 384 pairs of cities on tickets and districts.

    Examples
    --------
    >>> board = ttr.Board([("A", "B", 2), ("B", "C", 3), ("C", "D", 4)], [("A", "C", 5)])
    >>> best = ttr.best_network(board, trains=5)
    >>> best.score, best.proven
    (11, True)
    """
    position = position_of(board, owners, player, players)
    check_rules("best_network", board)
    weights = single_query(position).cars(0)
    if tickets is not None:
        hand = distinct_tickets(ticket_rows(board, tickets, "tickets"))
    elif position.held is not None:
        hand = distinct_tickets(position._hands())
    else:
        hand = np.arange(len(board.tickets))
    check_size(board, len(hand))
    seconds, threads = checked_seconds(time_limit), thread_count(threads)
    check_progress(progress)
    if trains is not None:
        trains = whole_number(trains, "trains", 0, MAX_TRAINS)
    else:
        trains = int(trains_left(position, 0, 1)[0])
    objective = objective_on(board, [board.tickets[ticket] for ticket in hand])
    problem = new_problem(board, weights, objective, trains)

    def report(score: int, bound: int) -> None:
        if progress is not None:
            progress(problem.earned + score, problem.earned + bound)

    search = _search(problem, seconds, threads, report)
    routes = np.sort(problem.route_ids[search.routes])
    return _result(board, weights, hand, objective, routes, problem.earned + search.upper_bound)


def _search(problem: Problem, seconds: float, threads: int, progress: _Progress) -> _Frontier:
    """Search for a while; if that proves nothing, polish the best network, and search on."""
    deadline = clock() + seconds
    first_try = min(seconds / 2, _SECONDS_BEFORE_POLISH)
    search = _by_stages(problem, _SHARE_FOR_STAGES * seconds, first_try, threads, progress)
    if search.upper_bound > search.best:
        _polish(problem, search, deadline, progress)
    while search.upper_bound > search.best and clock() < deadline:
        search.advance(threads)
        progress(search.best, search.upper_bound)
    return search


def _by_stages(
    problem: Problem, for_stages: float, seconds: float, threads: int, progress: _Progress
) -> _Frontier:
    """Solve for ever more trains, because no group but the first has more than half of them.

    The last stage ends after `seconds`. Those before it end after `for_stages` seconds.
    """
    lanes, record = [new_words(LANE) for _ in range(_LANES)], record_of(problem.words, PROBLEM)
    for lane in lanes:
        record_of(lane, LANE)["mandala"] = record["mandala"]
    began, trains = clock(), int(record["trains"])
    ceiling = problem.ceiling
    most = np.zeros(trains // 2 + 1, np.int64)
    search, solved = _Frontier(problem.words, lanes, 0, np.zeros(0, np.int64)), 0
    for stage in _stages(trains):
        record["trains"] = stage
        record["surplus"] = _surplus(most[: stage // 2 + 1], stage, record["prices"])
        deadline = began + (seconds if stage == trains else for_stages)
        search = _Frontier(problem.words, lanes, search.best, search.routes)
        while True:
            search.advance(threads)
            ceiling = search.upper_bound if stage == trains else ceiling
            progress(search.best, ceiling)
            has_had_enough = stage < trains and search.visited > _VISITS_FOR_A_STAGE
            if search.upper_bound == search.best or has_had_enough or clock() >= deadline:
                break
        most[solved + 1 : stage + 1], solved = search.upper_bound, stage
    return search


def _stages(trains: int) -> list[int]:
    stages = [0]
    while stages[-1] < trains // 2:
        stages.append(min(max(stages[-1] + 1, int(stages[-1] * _STAGE_STEP)), trains // 2))
    return [*stages[1:], trains]


def _surplus(most: Ints, trains: int, prices: Ints) -> Ints:
    """At each price, the most that small groups can gain, if k trains score at most `most[k]`."""
    together = np.zeros(trains + 1, np.int64)
    for total in range(1, trains + 1):
        sizes = np.arange(1, min(total + 1, len(most)))
        together[total] = (most[sizes] + together[total - sizes]).max(initial=0)
    gains: Ints = (SCALE * together - np.outer(prices, np.arange(trains + 1))).max(axis=1)
    return gains


def _result(
    board: Board, weights: Ints, hand: Ints, objective: Objective, routes: Ints, bound: int
) -> BestNetwork:
    mine = [board.routes[route] for route in (*np.flatnonzero(weights == 0), *routes)]
    groups = groups_of(mine)
    choices = {i: objective.best_choice(board.tickets[i], groups) for i in hand.tolist()}
    done = {ticket: points for ticket, points in choices.items() if points is not None}
    route_points = sum(points_of(route, board.rules) for route in mine)
    ticket_points, bonus_points = sum(done.values()), sum(objective.bonus_points(mine))
    score = route_points + ticket_points + bonus_points
    return BestNetwork(
        score=score,
        proven=score == bound,
        upper_bound=bound,
        routes=tuple(routes.tolist()),
        completed=tuple(done),
        trains=int(weights[routes].sum()),
        route_points=route_points,
        ticket_points=ticket_points,
        _board=board,
        left_out=left_out_on(board),
        bonus_points=bonus_points,
    )


class _Frontier:
    """The search for the best network with the trains that `problem` has now.

    In each round, lanes work through the best of its open nodes. They share nothing within a round,
    so the threads never change what it finds.
    """

    def __init__(self, problem: Ints, lanes: list[Ints], best: int, routes: Ints) -> None:
        self.best, self.routes, self.visited = best, routes, 0
        self._problem, self._lanes = problem, lanes
        self._stacks = np.zeros((_LANES, _NODES_PER_LANE + _MOST_VISITS + 1), NODE)
        self._nodes = np.zeros(1, NODE)
        self._bounds = np.full(1, -HOPELESS)
        self._visits = 1
        root, given = self._nodes[0], record_of(problem, PROBLEM)
        root["bound"], root["group_of"] = -HOPELESS, NO_GROUP
        root["routes"] = REFUSED * (given.length[:ROUTE_SLOTS] > given.trains)

    @property
    def upper_bound(self) -> int:
        return max(self.best, int(self._bounds.max()))

    def advance(self, threads: int | None) -> None:
        """One round, of about a tenth of a second at most."""
        chosen = self._most_urgent()
        lanes = [record_of(words, LANE) for words in self._lanes[: len(chosen)]]
        for index, lane in enumerate(lanes):
            share = chosen[index::_LANES][::-1]
            self._stacks[index, : len(share)] = self._nodes[share]
            lane["size"], lane["best"], lane["visited"] = len(share), self.best, 0

        def work(start: int, stop: int, _halt: Ints) -> None:
            for index in range(start, stop):
                explore(self._problem, self._lanes[index], self._stacks[index], self._visits)

        run_rows(work, len(lanes), self._visits * _SECONDS_PER_VISIT, threads)
        self._visits = min(4 * self._visits, _MOST_VISITS)
        for lane in lanes:
            self.visited += int(lane["visited"])
            if lane["best"] > self.best:
                self.best, self.routes = int(lane["best"]), np.flatnonzero(lane["best_routes"])
        self._bounds[chosen] = HOPELESS
        for stack, lane in zip(self._stacks, lanes, strict=False):
            self._add(stack[: lane["size"]])

    def _most_urgent(self) -> Ints:
        alive = np.flatnonzero(self._bounds > self.best)
        rank = self._nodes["depth"][alive] if len(alive) > _CROWDED else self._bounds[alive]
        # With the slot in it, no two keys tie, so every CPU picks the same nodes.
        keys = (rank.max() - rank.astype(np.int64)) * len(self._nodes) + alive
        count = min(len(keys), _LANES * _NODES_PER_LANE)
        chosen: Ints = np.sort(np.partition(keys, count - 1)[:count]) % len(self._nodes)
        return chosen

    def _add(self, nodes: Ints) -> None:
        nodes = nodes[nodes["bound"] > self.best]
        free = np.flatnonzero(self._bounds <= self.best)
        if len(free) < len(nodes):
            more = len(self._nodes) // 2 + len(nodes)
            self._nodes = np.concatenate([self._nodes, np.zeros(more, NODE)])
            self._bounds = np.concatenate([self._bounds, np.full(more, HOPELESS)])
            free = np.flatnonzero(self._bounds <= self.best)
        self._nodes[free[: len(nodes)]] = nodes
        self._bounds[free[: len(nodes)]] = nodes["bound"]


def _polish(problem: Problem, search: _Frontier, deadline: float, progress: _Progress) -> None:
    """Raise `search.best`, and change `search.routes` to match: lift some routes, and search anew.

    A search goes where its bound is highest, so on a hard board it finds good networks late.
    """
    rng, failures = np.random.default_rng(0), 0
    while failures < _TRIES_WITHOUT_GAIN and (left := deadline - clock()) > 0:
        trains = min(problem.trains, int(rng.integers(*_TRAINS_FOR_A_TRY)))
        shuffled = rng.permutation(problem.route_ids[search.routes])
        weights = problem.weights.copy()
        kept = shuffled[weights[shuffled].cumsum() <= problem.trains - trains]
        trains = min(problem.trains - int(weights[kept].sum()), max(_TRAINS_FOR_A_TRY))
        weights[kept] = 0
        rest = new_problem(problem.board, weights, problem.objective, trains)
        seconds = min(left, _SECONDS_FOR_A_TRY)
        found = _by_stages(rest, _SHARE_FOR_STAGES * seconds, seconds, 1, lambda *_: None)
        score = rest.earned + found.best - problem.earned
        failures = 0 if score > search.best else failures + 1
        if score > search.best:
            claims = [*kept, *rest.route_ids[found.routes]]
            search.best, search.routes = score, np.flatnonzero(np.isin(problem.route_ids, claims))
        progress(search.best, search.upper_bound)

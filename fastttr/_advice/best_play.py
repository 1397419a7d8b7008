"""The best play from my position, with the cards that I hold."""

import heapq
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

from fastttr._advice.hand import my_hand
from fastttr._advice.reach import Reach
from fastttr._advice.status import scoring_position
from fastttr._board.names import City
from fastttr._queries.view import View
from fastttr._runtime.watching import clock
from fastttr._solvers.objective import left_out_on, objective_on
from fastttr._solvers.play.problem import BestPlay, Problem, best_play


def best_play_from(reach: Reach, turns: int | None, seconds: float) -> BestPlay:
    play = _with_best_borrowing(reach, turns, seconds)
    return replace(play, left_out=left_out_on(reach.board))


def _with_best_borrowing(reach: Reach, turns: int | None, seconds: float) -> BestPlay:
    """Decide what my stations borrow one by one, the most promising choices first.

    A station that is still undecided borrows all its routes at once, which gives a bound.
    """
    problem = _problem(reach.view, turns)
    stations = _borrowable(reach.view, problem)
    if not stations:
        return best_play(problem, seconds)

    def search(borrowed: Iterable[int], seconds: float, to_beat: int | None) -> BestPlay:
        routes = [reach.board.routes[i] for i in borrowed]
        return best_play(replace(problem, borrowed=routes), seconds, to_beat)

    as_now = reach.borrowed(reach.borrowings[scoring_position(reach)])
    # With no time to search, this gives a first bound.
    ceiling = search(chain(*stations), 0, None).upper_bound
    deadline = clock() + seconds
    best = search(as_now, seconds / 2, None)
    bound = best.score
    waiting: list[tuple[int, tuple[int, ...]]] = [(-ceiling, ())]
    while waiting and -waiting[0][0] > best.score and (left := deadline - clock()) > 0:
        _, chosen = heapq.heappop(waiting)
        undecided = stations[len(chosen) :]
        play = search(chain(chosen, *undecided), left, best.score)
        if undecided:
            for route in undecided[0]:
                heapq.heappush(waiting, (-play.upper_bound, (*chosen, route)))
        else:
            bound = max(bound, play.upper_bound)
            best = play if play.score > best.score else best
    bound = max([bound, *(-key for key, _ in waiting)])
    return replace(best, upper_bound=bound, proven=best.score == bound)


def _problem(view: View, turns: int | None) -> Problem:
    routes = view.board.routes
    return Problem(
        routes={i: route for i, route in enumerate(routes) if not view._why_closed(i, view.seat)},
        objective=objective_on(view.board, [card.ticket for card in view._tickets_of(view.seat)]),
        hand=my_hand(view).tolist(),
        trains=view._trains_left(view.seat),
        turns=turns,
        one_of_twins=True,
        mine=[routes[i] for i, owner in view._claims if owner == view.seat],
        rules=view.board.rules,
    )


def _borrowable(view: View, problem: Problem) -> list[list[int]]:
    """For each of my stations that could serve a ticket, an opponent's route to each neighbour."""
    board = view.board
    mine = [station.city for station in view.stations if station.player == view.seat]
    stations: dict[City, dict[City, int]] = {city: {} for city in mine}
    for i, owner in view._claims:
        a, b = board.routes[i].city_a, board.routes[i].city_b
        for here, there in ((a, b), (b, a)):
            if owner != view.seat and here in stations:
                stations[here][there] = i
    # A borrowed route is a dead end unless something else meets it at the station.
    met = set(chain(*stations.values()))
    for route in (*problem.routes.values(), *problem.mine):
        met |= {route.city_a, route.city_b}
    for ticket in problem.objective.tickets:
        met.update(*(pair[:2] for pair in problem.objective.pairs_of(ticket)))
    return [list(ways.values()) for city, ways in stations.items() if ways and city in met]

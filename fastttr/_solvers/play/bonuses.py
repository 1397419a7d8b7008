"""Attractions and the mandala, which depend on all the routes of a play and not on its paths."""

from fastttr._runtime.compiler import inner
from fastttr._runtime.records import Records
from fastttr._solvers.mandala import close_links, count_circled, most_points, offer_link
from fastttr._solvers.play.layout import FrameRecord, RouteRecord, SearchRecord


@inner
def visited_points(
    search: SearchRecord, routes: Records[RouteRecord], frame: FrameRecord, route: int
) -> int:
    """The part of a route's points that is for attractions which the frame has visited."""
    points = 0
    for end in range(2):
        attraction, is_visited = routes[route].attractions[end], False
        for claim in range(frame.claimed if attraction else 0):
            others = routes[search.claims[claim]].attractions
            is_visited |= others[0] == attraction or others[1] == attraction
        if is_visited:
            points += search.attraction_points[attraction]
    return points


@inner
def is_mandala_open(frame: FrameRecord) -> bool:
    return frame.circled < frame.most_circled


@inner
def weigh_mandala(search: SearchRecord, routes: Records[RouteRecord], frame: FrameRecord) -> None:
    """Bring the mandala's parts of `won` and `open_gain` up to date, and with them the bound."""
    mandala = search.mandala
    close_links(mandala)
    for claim in range(frame.claimed):
        offer_link(mandala, routes[search.claims[claim]].link, 0)
    for i in range(search.route_count):
        if frame.is_free[i]:
            offer_link(mandala, routes[i].link, routes[i].length)
    frame.circled = count_circled(mandala, 0)
    frame.most_circled = count_circled(mandala, frame.cars)
    search.work += mandala.pair_count * mandala.link_count >> 1
    now = mandala.points[frame.circled]
    won = now - search.mandala_before
    still_open = most_points(mandala, frame.circled, frame.most_circled) - now
    frame.won += won - frame.mandala_won
    frame.open_gain += still_open - frame.mandala_open
    frame.mandala_won, frame.mandala_open = won, still_open
    frame.bound = min(frame.bound, frame.route_bound + frame.won + frame.open_gain)

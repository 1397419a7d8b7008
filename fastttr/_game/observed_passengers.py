"""The passengers of an observation. The routes say how many, and chance picks unknown colours."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from fastttr._base.errors import FastTTRError
from fastttr._base.text import counted
from fastttr._board.constants import MAX_CITIES
from fastttr._board.names import City
from fastttr._board.rows import fields_of
from fastttr._game.layout import NO_PASSENGER, PASSENGER
from fastttr._game.observed import Observed
from fastttr._game.position import listed
from fastttr._game.setup import waiting_slots
from fastttr._rules.boarding import (
    Visit,
    boardings,
    check_supply,
    most_taken,
    passenger_colors,
    place_of,
    visits,
)
from fastttr._rules.measures import PASSENGER_KINDS


def fill_passengers(seen: Observed) -> None:
    board = seen.board
    if not board.passengers:
        seen.refuse(("waiting",), "passengers")
        return
    made = _visits_made(seen)
    gone = Counter(place for place, _ in boardings(board, made))
    left = {place: count - gone[place] for place, count in board.passengers.items()}
    waiting = _listed_waiting(seen, left)
    taken = [seen.known.passengers_of(seat) for seat in range(seen.players)]
    bag = _bag(seen, [color for colors in (*taken, *waiting.values()) for color in colors])
    if seen.table["phase"] == PASSENGER:
        route = board.routes[seen.table["claimed"]]
        place = place_of(board, route.city_b if seen.table["claimed_end"] else route.city_a)
        _ensure_choice(place, waiting.get(place, []), left.get(place, 0), bag)
    for seat, count in enumerate(_taken_counts(seen, made, taken)):
        for color in _made_up(taken[seat], count, bag):
            seen.table["passengers"][seat, color] += 1
    for place, slots in waiting_slots(board).items():
        colors = sorted(_made_up(waiting[place], left[place], bag))
        seen.table["waiting"][slots] = colors + [NO_PASSENGER] * gone[place]


def _visits_made(seen: Observed) -> list[Visit]:
    """A claim that is half done has not yet visited both its ends."""
    board, table = seen.board, seen.table
    if not seen.is_claiming:
        return visits(board, seen.known.claims)
    made = visits(board, (claim for claim in seen.known.claims if claim[0] != table["claimed"]))
    first = place_of(board, board.routes[table["claimed"]].city_a)
    if table["claimed_end"] and first in board.passengers:
        made.append((first, int(table["player"])))
    return made


def _listed_waiting(seen: Observed, left: dict[City, int]) -> dict[City, list[int]]:
    waiting: dict[City, list[int]] = {place: [] for place in left}

    def add(row: Any) -> None:
        fields = fields_of(row, ("place", "passengers"))
        place = place_of(seen.board, seen.board._place(fields["place"]))
        colors = waiting.get(place, [])
        colors += passenger_colors(fields["passengers"])
        if len(colors) > left.get(place, 0):
            still = counted(left.get(place, 0), "passenger")
            raise FastTTRError(f"the routes leave {still} in {place}, not {len(colors)}")

    rows = seen.values["waiting"]
    listed("waiting", list(rows.items()) if isinstance(rows, Mapping) else rows, add, MAX_CITIES)
    return waiting


def _bag(seen: Observed, placed: list[int]) -> list[int]:
    """The passengers that the observation does not place, shuffled."""
    try:
        check_supply(seen.board, placed)
    except FastTTRError as error:
        raise FastTTRError(f"passengers and waiting: {error}") from None
    supply = Counter(dict.fromkeys(range(PASSENGER_KINDS), seen.board.rules.passengers_per_color))
    return seen.shuffled(list((supply - Counter(placed)).elements()))


def _ensure_choice(place: City, colors: list[int], room: int, bag: list[int]) -> None:
    """Add to `colors` until they are of two kinds, as the phase needs."""
    while len(set(colors)) < 2:
        other = next((color for color in bag if color not in colors), None)
        if other is None or len(colors) == room:
            raise FastTTRError(f"the phase 'passenger' needs two colours waiting in {place}")
        bag.remove(other)
        colors.append(other)


def _taken_counts(seen: Observed, made: list[Visit], taken: list[list[int]]) -> list[int]:
    """Who came first is not known, so any missing passengers go by the order of the routes."""
    counts, usual = list(map(len, taken)), Counter(s for _, s in boardings(seen.board, made))
    for seat, count in enumerate(counts):
        if count > (most := most_taken(seen.board, made, seat)):
            raise FastTTRError(f"passengers[{seat}] has {count}, but its routes can take {most}")
    missing = usual.total() - sum(counts)
    if missing < 0:
        raise FastTTRError(f"passengers has {sum(counts)}, but the routes take {usual.total()}")
    for seat in range(seen.players):
        more = min(missing, max(0, usual[seat] - counts[seat]))
        counts[seat] += more
        missing -= more
    return counts


def _made_up(colors: list[int], count: int, bag: list[int]) -> list[int]:
    return colors + [bag.pop() for _ in range(count - len(colors))]

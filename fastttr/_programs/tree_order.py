"""The order in which a tree program sweeps a board. A good one makes it many times shorter.

An order belongs to a graph, whatever the board's name, lengths and tickets. Those of the built-in
boards lie beside this file, written by `python -m bench.order_links`. Any other is searched for
once, and kept in the cache folder.
"""

import contextlib
import functools
import hashlib
import heapq
import json
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from fastttr._base.errors import FastTTRError
from fastttr._base.storage import read_json, write_atomically
from fastttr._programs.ends import Area
from fastttr._programs.tree_program import MAX_LINKS, TreeProgram, compile_trees
from fastttr._programs.tree_states import MAX_FRONTIER, Link
from fastttr._runtime.cache import cache_root

BUILT_IN_ORDERS = Path(__file__).with_name("tree_orders.json")
_CACHE_FOLDER = "orders-1"
_PROGRAMS_KEPT = 16

_STATES_PER_CITY = 3.5
"""Roughly how the states multiply with each city in the frontier."""
_STEPS_AHEAD = 3
"""A sweep is also judged by this many more steps at its present width."""
_SEARCH_EFFORT = 10_000
"""The sweeps kept at each step, times the cities."""
_MOVES_PER_SWEEP = 10
"""On average. Where cities have many more neighbours, only the better sweeps are extended."""


class _Sweep(NamedTuple):
    outlook: float
    work: float
    """An estimate of the steps so far."""
    reached: int
    """A bit for each city in `cities`."""
    frontier: tuple[int, ...]
    cities: tuple[int, ...]


@functools.lru_cache(maxsize=_PROGRAMS_KEPT)
def tree_program(
    links: tuple[Link, ...], areas: tuple[Area, ...], first_area: int
) -> TreeProgram | None:
    """The program for a graph and its tickets' areas; None if it is too wide."""
    if len(links) > MAX_LINKS:
        return None
    key = graph_key(links)
    order = read_json(BUILT_IN_ORDERS).get(key) or _cached_order(key, links)
    return compile_trees(links, order, dict(enumerate(areas, first_area))) if order else None


def graph_key(links: tuple[Link, ...]) -> str:
    return hashlib.sha256(json.dumps(links).encode()).hexdigest()[:16]


def _cached_order(key: str, links: tuple[Link, ...]) -> list[int]:
    path = cache_root() / _CACHE_FOLDER / f"{key}.json"
    with contextlib.suppress(FastTTRError, TypeError):
        stored = read_json(path)
        if sorted(stored) == list(range(len(links))):
            return [int(link) for link in stored]
    order = search_order(links)
    with contextlib.suppress(FastTTRError, OSError):  # A read-only cache only costs time.
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, json.dumps(order))
    return order


def search_order(links: tuple[Link, ...], effort: int = _SEARCH_EFFORT) -> list[int]:
    """A good order of the links, by a beam search over orders of the cities. Empty if too wide."""
    neighbours: dict[int, int] = {}
    for a, b in links:
        neighbours[a] = neighbours.get(a, 0) | 1 << b
        neighbours[b] = neighbours.get(b, 0) | 1 << a
    sweeps, width = [_Sweep(0, 0, 0, (), ())], effort // len(neighbours)
    for _ in neighbours:
        longer: dict[int, _Sweep] = {}
        moves = ((sweep, city) for sweep in sweeps for city in _next_cities(sweep, neighbours))
        for sweep, city in islice(moves, width * _MOVES_PER_SWEEP):
            extended = _extend(sweep, city, neighbours)
            longer[extended.reached] = min(extended, longer.get(extended.reached, extended))
        narrow = (sweep for sweep in longer.values() if len(sweep.frontier) < MAX_FRONTIER - 1)
        sweeps = heapq.nsmallest(width, narrow)
    return _links_in_order(links, sweeps[0].cities) if sweeps else []


def _next_cities(sweep: _Sweep, neighbours: dict[int, int]) -> list[int]:
    """Those next to the frontier. Any others would only widen it, unless it is empty."""
    wanted = 0 if sweep.frontier else -1
    for city in sweep.frontier:
        wanted |= neighbours[city]
    wanted &= ~sweep.reached
    return [city for city in neighbours if wanted >> city & 1]


def _extend(sweep: _Sweep, city: int, neighbours: dict[int, int]) -> _Sweep:
    reached = sweep.reached | 1 << city
    widest = (*sweep.frontier, city)
    frontier = tuple([other for other in widest if neighbours[other] & ~reached])
    further_links: float = max(0, (neighbours[city] & reached).bit_count() - 1)
    if len(frontier) < len(widest):
        further_links /= _STATES_PER_CITY  # They come after a city has left.
    work = sweep.work + _STATES_PER_CITY ** len(widest) * (1 + further_links)
    outlook = work + _STEPS_AHEAD * _STATES_PER_CITY ** (len(frontier) + 1)
    return _Sweep(outlook, work, reached, frontier, (*sweep.cities, city))


def _links_in_order(links: tuple[Link, ...], cities: tuple[int, ...]) -> list[int]:
    """A link comes with its later city. Those that let a city leave the frontier go first."""
    place = {city: i for i, city in enumerate(cities)}
    spans = [sorted((place[a], place[b])) for a, b in links]
    leaves_at: dict[int, int] = {}
    for earlier, later in spans:
        leaves_at[earlier] = max(later, leaves_at.get(earlier, 0))
    keys = [(later, leaves_at[earlier] != later, earlier) for earlier, later in spans]
    return sorted(range(len(links)), key=keys.__getitem__)

"""The cheapest tree through any cities: an order of links, a decision diagram, and fixed steps.

A step works out up to three nodes of the board's decision diagram, where the inner ones feed only
the next. Steps with the same events run together, so that their weights stay in registers.
"""

import contextlib
import functools
import hashlib
import heapq
import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints, frozen
from fastttr._base.errors import FastTTRError
from fastttr._base.storage import read_json, write_atomically
from fastttr._graph.ends import Area
from fastttr._runtime.cache import cache_root
from fastttr._runtime.vectors import LANES

# All the trees of a board, as a decision diagram. A sweep takes the links (pairs of neighbours) in
# some order. Its frontier is the cities that have links both behind and ahead. A state says which
# of those the tree uses, and which it has joined already. It also says which of the areas that are
# partly behind it has reached. Nothing else about the past matters, so a narrow board has few
# states, however many cities the tree must reach. docs/architecture.md explains the method.

Link: TypeAlias = tuple[int, int]

DEAD_END, COMPLETE = 0, 1
"""The two nodes that come before all others. They cost infinity and nothing."""
FIRST_NODE = 2

TREE_NODE = np.dtype([("free", np.uint32), ("paid", np.uint32), ("event", np.uint32)])
"""A node costs the lesser of the node `free`, and the node `paid` plus the weight of an event.

The events are the links, and then the cities and areas. A link weighs what it costs to lay. A city
or an area weighs what it costs to leave out: infinity for an endpoint, and otherwise nothing.
"""

# Past these sizes a program takes too long to compile, and its cells leave the processor's cache.
MAX_FRONTIER = 12
_MAX_STATES = 1_000_000
_MAX_AREAS = 63

# A state is a row with a column for each place in the frontier. A column holds _UNUSED, or one
# more than the first place of the piece that its city is in. The next column marks a finished tree,
# and then each area has one that says whether the tree has reached it.
_UNUSED = 0
_FINISHED = MAX_FRONTIER
_FIRST_AREA = _FINISHED + 1
_DIGITS = 16 ** np.arange(_FIRST_AREA, dtype=np.int64)
_NOWHERE = -1

MAX_LINKS = 448
MOST_TERMS = 3

TREE_STEP = np.dtype([("target", np.uint32), ("free", np.uint32), ("paid", np.uint32, MOST_TERMS)])
TREE_RUN = np.dtype(
    [
        ("start", np.uint32),
        ("stop", np.uint32),
        ("terms", np.uint32),
        ("events", np.uint32, MOST_TERMS),
    ]
)
_NO_EVENT = -1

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


class _Event(NamedTuple):
    number: int
    places: tuple[int, ...]
    """In the frontier: two for a link, one for a city that leaves, and none for an area."""
    areas: tuple[int, ...] = ()
    """The columns of the areas that the city lies in, or the column of the area that is over."""


class _Layer(NamedTuple):
    """For each state before an event, the state that follows for nothing and at its weight."""

    event: int
    free: Ints
    paid: Ints


def tree_nodes(
    links: Sequence[Link], order: Sequence[int], areas: Mapping[int, Area]
) -> NDArray[Any] | None:
    """The nodes from FIRST_NODE on, of which the last is the answer; None if there are too many."""
    if len(areas) > _MAX_AREAS:
        return None
    states = np.zeros((1, _FIRST_AREA + len(areas)), np.uint8)
    layers, seen = [], 0
    for event in _events(links, order, areas):
        seen += len(states)
        if seen > _MAX_STATES or max(event.places, default=0) >= MAX_FRONTIER:
            return None
        layer, states = _advance(states, event)
        layers.append(layer)
    return _merge_backwards(layers, np.where(states[:, _FINISHED], COMPLETE, DEAD_END))


def _events(
    links: Sequence[Link], order: Sequence[int], areas: Mapping[int, Area]
) -> Iterator[_Event]:
    """Each link in turn, then the cities for which it is the last, and the areas that they end."""
    last_link = {city: link for link in order for city in links[link]}
    ahead = {area: set(cities) & set(last_link) for area, cities in areas.items()}
    column_of = {area: column for column, area in enumerate(areas, start=_FIRST_AREA)}
    place_of: dict[int, int] = {}
    for link in order:
        for city in links[link]:
            if city not in place_of:
                place_of[city] = min(set(range(len(place_of) + 1)) - set(place_of.values()))
        yield _Event(link, tuple(place_of[city] for city in links[link]))
        for city in (city for city in links[link] if last_link[city] == link):
            around = [area for area in areas if city in ahead[area]]
            columns = tuple(column_of[area] for area in around)
            yield _Event(len(links) + city, (place_of.pop(city),), columns)
            for area in around:
                ahead[area].remove(city)
                if not ahead[area]:
                    yield _Event(len(links) + area, (), (column_of[area],))


def _advance(states: Ints, event: _Event) -> tuple[_Layer, Ints]:
    """The moves through one event, and the distinct states that they lead to."""
    if len(event.places) == 2:
        is_free = np.ones(len(states), np.bool_)
        is_paid, laid = _lay(states, *event.places)
        following = np.concatenate([states, laid])
    elif event.places:
        is_paid = states[:, event.places[0]] == _UNUSED
        is_free, left = _leave(states, event.places[0])
        left[:, list(event.areas)] = 1
        following = np.concatenate([left, states[is_paid]])
    else:
        is_free = states[:, event.areas[0]] == 1
        is_paid = ~is_free
        following = np.concatenate([states[is_free], states[is_paid]])
        following[:, event.areas[0]] = 0
    _, first, number = np.unique(_keys(following), return_index=True, return_inverse=True)
    free, paid = np.full((2, len(states)), _NOWHERE, np.int32)
    free[is_free], paid[is_paid] = np.split(number, [np.count_nonzero(is_free)])
    return _Layer(event.number, free, paid), following[first]


def _keys(states: Ints) -> Ints:
    """A number for each state, equal only for equal states."""
    keys: Ints = states[:, :_FIRST_AREA] @ _DIGITS
    if states.shape[1] > _FIRST_AREA:
        reached = states[:, _FIRST_AREA:] @ (1 << np.arange(states.shape[1] - _FIRST_AREA))
        # Together they would not fit a word, but their ranks do.
        ranks = [np.unique(part, return_inverse=True)[1] for part in (keys, reached)]
        keys = ranks[0] * len(states) + ranks[1]
    return keys


def _lay(states: Ints, a: int, b: int) -> tuple[Ints, Ints]:
    """Which states can take the link between two places without a loop, and what they become."""
    laid = states.copy()
    for place in (a, b):
        laid[laid[:, place] == _UNUSED, place] = place + 1
    is_possible = (laid[:, a] != laid[:, b]) & (laid[:, _FINISHED] == 0)
    laid = laid[is_possible]
    first, second = np.minimum(laid[:, [a]], laid[:, [b]]), np.maximum(laid[:, [a]], laid[:, [b]])
    frontier = laid[:, :MAX_FRONTIER]
    frontier[:] = np.where(frontier == second, first, frontier)
    return is_possible, laid


def _leave(states: Ints, place: int) -> tuple[Ints, Ints]:
    """Which states use a city and can let it go without stranding a piece, and what they become."""
    left = states.copy()
    left[:, place] = _UNUSED
    mates = left == states[:, [place]]
    mates[:, _FINISHED:] = False
    is_whole = ~left[:, :_FIRST_AREA].any(axis=1)
    is_possible = (states[:, place] != _UNUSED) & (mates.any(axis=1) | is_whole)
    left = np.where(mates, mates.argmax(axis=1, keepdims=True).astype(np.uint8) + 1, left)
    left[is_whole, _FINISHED] = 1
    return is_possible, left[is_possible]


def _merge_backwards(layers: list[_Layer], node_of: Ints) -> NDArray[Any]:
    """Give each state a node. As in a zero-suppressed decision diagram, a state that gains nothing
    from an event needs no node for it, and states with the same future share one."""
    parts, count = [], FIRST_NODE
    for layer in reversed(layers):
        node_of = np.append(node_of, DEAD_END)  # Where _NOWHERE leads.
        free, paid = node_of[layer.free], node_of[layer.paid]
        has_node = paid != DEAD_END
        pairs, number = np.unique(free[has_node] * count + paid[has_node], return_inverse=True)
        part = np.zeros(len(pairs), TREE_NODE)
        part["free"], part["paid"], part["event"] = pairs // count, pairs % count, layer.event
        parts.append(part)
        node_of = free
        node_of[has_node] = count + number
        count += len(part)
    return np.concatenate(parts)


# The cheapest tree through any set of cities, as a fixed list of min-plus steps.


class TreeProgram(NamedTuple):
    """Each step sets `target` to the least of `free`, and of each `paid` plus an event's weight."""

    cells: int
    """How many cells the steps use; 0 if the board has no program."""
    runs: NDArray[Any]
    """TREE_RUN records: some steps, and the events of the terms that they have."""
    steps: NDArray[Any]
    """TREE_STEP records, which name cells by their offset. The last one's target is the answer."""
    traced_steps: NDArray[Any]
    """The same, but step i has the cell FIRST_NODE + i to itself, so a tree can be traced back."""


def compile_trees(
    links: Sequence[Link], order: Sequence[int], areas: Mapping[int, Area]
) -> TreeProgram | None:
    """The program for a sweep of the links in this order; None if it would be too big."""
    nodes = tree_nodes(links, order, areas)
    if nodes is None:
        return None
    inputs, events = _fuse(nodes)
    starts = np.flatnonzero(np.diff(events, axis=0, prepend=_NO_EVENT).any(axis=1))
    runs = np.zeros(len(starts), TREE_RUN)
    runs["start"], runs["stop"] = starts, np.append(starts[1:], len(events))
    runs["terms"] = (events[starts] != _NO_EVENT).sum(axis=1)
    runs["events"] = np.maximum(events[starts], 0)
    shared, own = _reuse_cells(inputs), np.arange(FIRST_NODE + len(inputs))
    return TreeProgram(
        int(shared.max()) + 1, frozen(runs), _steps(inputs, shared), _steps(inputs, own)
    )


def no_tree_program() -> TreeProgram:
    """What a board that is too wide carries, so that all boards have one type."""
    no_steps = frozen(np.zeros(0, TREE_STEP))
    return TreeProgram(0, frozen(np.zeros(0, TREE_RUN)), no_steps, no_steps)


def _fuse(nodes: NDArray[Any]) -> tuple[Ints, Ints]:
    """For each step, in order: its free and paid inputs, as numbers of steps, and its events."""
    size = FIRST_NODE + len(nodes)
    readers = np.bincount(np.append(nodes["free"], nodes["paid"]), minlength=size)
    inputs, events = (
        np.full((size, 1 + MOST_TERMS), DEAD_END),
        np.full((size, MOST_TERMS), _NO_EVENT),
    )
    terms, layer_of = np.full(size, MOST_TERMS), np.zeros(size, np.int64)
    is_step = np.arange(size) >= FIRST_NODE
    layers = np.split(np.arange(len(nodes)), np.flatnonzero(np.diff(nodes["event"])) + 1)
    for number, layer in enumerate(layers):
        node, free = FIRST_NODE + layer, nodes["free"][layer]
        inputs[node, 0], terms[node], layer_of[node] = free, 0, number
        takes_over = (readers[free] == 1) & (terms[free] < MOST_TERMS)
        outer, inner = node[takes_over], free[takes_over]
        inputs[outer], events[outer], terms[outer] = inputs[inner], events[inner], terms[inner]
        is_step[inner] = False
        inputs[node, 1 + terms[node]] = nodes["paid"][layer]
        events[node, terms[node]] = nodes["event"][layer]
        terms[node] += 1
    kept = np.flatnonzero(is_step)
    kept = kept[np.lexsort((*events[kept].T, layer_of[kept]))]
    renumbered = np.arange(size)
    renumbered[kept] = FIRST_NODE + np.arange(len(kept))
    return renumbered[inputs[kept]], events[kept]


def _reuse_cells(inputs: Ints) -> Ints:
    """A cell for each step. The one that was read last is reused first, as it is in the cache."""
    last_read = np.zeros(FIRST_NODE + len(inputs), np.int64)
    np.maximum.at(last_read, inputs, np.arange(len(inputs))[:, np.newaxis])
    dead_after: list[list[int]] = [[] for _ in inputs]
    for value, reader in enumerate(last_read[FIRST_NODE:-1].tolist(), start=FIRST_NODE):
        dead_after[reader].append(value)
    cell_of, spare, cells = [DEAD_END, COMPLETE], list[int](), FIRST_NODE
    for dead in dead_after:
        spare += [cell_of[value] for value in dead]
        if not spare:
            spare.append(cells)
            cells += 1
        cell_of.append(spare.pop())
    return np.array(cell_of)


def _steps(inputs: Ints, cell_of: Ints) -> NDArray[Any]:
    steps, offsets = np.zeros(len(inputs), TREE_STEP), cell_of * LANES
    steps["target"] = offsets[FIRST_NODE:]
    steps["free"], steps["paid"] = offsets[inputs[:, 0]], offsets[inputs[:, 1:]]
    return frozen(steps)


# The order in which a tree program sweeps a board. A good one makes it many times shorter. An order
# belongs to a graph, whatever the board's name, lengths and tickets. Those of the built-in boards
# lie beside this file, written by `python -m bench.order_links`. Any other is searched for once,
# and kept in the cache folder.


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

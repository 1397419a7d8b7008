"""All the trees of a board, as a decision diagram.

A sweep takes the links (pairs of neighbours) in some order. Its frontier is the cities that have
links both behind and ahead. A state says which of those the tree uses, and which it has joined
already. It also says which of the areas that are partly behind it has reached. Nothing else about
the past matters, so a narrow board has few states, however many cities the tree must reach.
docs/architecture.md explains the method.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._programs.ends import Area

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

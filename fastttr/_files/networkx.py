"""Boards to and from NetworkX graphs."""

import math
import numbers
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from fastttr._base.errors import FastTTRError, quoted
from fastttr._board.board import Board, require_board
from fastttr._board.constants import MAX_TICKETS
from fastttr._board.names import City
from fastttr._board.rows import RowError, check_rows
from fastttr._board.rules import Rules

_Edge = tuple[Any, Any, Mapping[str, Any]]
_LENGTHS = ("length", "weight")
_EXTRAS = ("color", "locomotives", "tunnel")


def to_networkx(board: Board) -> Any:
    """A `networkx.MultiGraph` with an edge for each route, keyed by the route's id.

    Edges hold the fields of `Route`, `route_id`, and the length again as `weight`. Nodes hold `pos`
    if the board has coordinates. The name, tickets and rules are in `graph.graph`.
    """
    given = require_board(board)._arguments()
    try:
        import networkx
    except ImportError:
        raise FastTTRError("to_networkx needs NetworkX: pip install networkx") from None
    graph = networkx.MultiGraph(
        name=board.name,
        tickets=given["tickets"],
        rules=board.rules.to_dict(),
        geographic=board.geographic,
    )
    graph.add_nodes_from(board.cities)
    for city, point in zip(board.cities, board.coordinates or (), strict=False):
        graph.nodes[city]["pos"] = point
    for i, route in enumerate(board.routes):
        fields = route.to_dict()
        graph.add_edge(route.city_a, route.city_b, i, route_id=i, weight=route.length, **fields)
    return graph


def from_networkx(
    graph: Any,
    tickets: Iterable[Any] | None = None,
    *,
    length: str | None = None,
    rules: Rules | None = None,
    name: str | None = None,
) -> Board:
    """A board with a city for each node and a route for each edge of an undirected graph.

    Args:
        graph: a `Graph` or `MultiGraph`. Nodes that are all integers from 0 up stay integers;
            any others are named by `str(node)`.
        tickets: rows of (node, node, points, long), as `Board` takes them.
        length: the edge attribute that holds lengths; by default `length`, or else `weight`.
            In a graph whose edges hold no numbers, every route is 1 car long.
        rules, name: by default, like the tickets, what `graph.graph` holds.
    """
    if not all(hasattr(graph, part) for part in ("is_directed", "nodes", "edges", "graph")):
        raise FastTTRError(f"expected a NetworkX graph, not {quoted(graph)}")
    if graph.is_directed():
        raise FastTTRError("the graph is directed, and routes are not; pass graph.to_undirected()")
    nodes = list(graph.nodes)
    integers = all(isinstance(node, numbers.Integral) and int(node) >= 0 for node in nodes)

    def label(node: Any) -> Any:
        return str(node) if not integers and node in graph else node

    edges = sorted(graph.edges(data=True), key=_route_order)
    attributes = _length_attributes(edges) if length is None else (length,)
    tickets = graph.graph.get("tickets", ()) if tickets is None else tickets
    rules = graph.graph.get("rules") if rules is None else rules
    coordinates, geographic = _coordinates(graph)
    try:
        return Board(
            [_route(edge, attributes, label) for edge in edges],
            check_rows("tickets", tickets, lambda row: _ticket(row, label), MAX_TICKETS),
            cities=[label(node) for node in nodes],
            rules=Rules().replace(**rules) if isinstance(rules, Mapping) else rules,
            name=str(graph.graph.get("name", "board")) if name is None else name,
            coordinates=coordinates,
            geographic=geographic,
        )
    except RowError as error:
        if error.table == "tickets":
            raise
        is_edge = error.table == "routes"
        item = edges[error.index][:2] if is_edge else nodes[error.index]
        raise FastTTRError(
            f"the {'edge' if is_edge else 'node'} {quoted(item)}: {error.reason}"
        ) from None


def _route_order(edge: _Edge) -> float:
    """Edges that came from a board keep their order, and new ones follow."""
    route_id = edge[2].get("route_id")
    return int(route_id) if isinstance(route_id, numbers.Integral) else math.inf


def _length_attributes(edges: list[_Edge]) -> tuple[str, ...]:
    """Where lengths are; nowhere if no attribute could be one."""
    unweighted = not any(
        key in _LENGTHS or (isinstance(value, numbers.Real) and key not in (*_EXTRAS, "route_id"))
        for _, _, data in edges
        for key, value in data.items()
    )
    return () if unweighted else _LENGTHS


def _route(
    edge: _Edge, attributes: tuple[str, ...], label: Callable[[Any], City]
) -> dict[str, Any]:
    a, b, data = edge
    lengths = [data[key] for key in attributes if key in data]
    if attributes and not lengths:
        raise FastTTRError(
            f"the edge {quoted((a, b))} has no {' or '.join(map(quoted, attributes))}; "
            "name the attribute that holds lengths with length="
        )
    if data.get("city_a") == b:  # An undirected graph forgets which end came first.
        a, b = b, a
    extras = {key: data[key] for key in _EXTRAS if key in data}
    return {"city_a": label(a), "city_b": label(b), "length": next(iter(lengths), 1), **extras}


def _ticket(row: Any, label: Callable[[Any], City]) -> Any:
    if isinstance(row, Mapping):
        return {k: label(v) if k in ("city_a", "city_b") else v for k, v in row.items()}
    return (*map(label, row[:2]), *row[2:]) if isinstance(row, tuple | list) else row


def _coordinates(graph: Any) -> tuple[list[Any] | None, bool]:
    """The nodes' places, if every node has one, and whether they are longitude and latitude."""
    nodes = [data for _, data in graph.nodes(data=True)]
    for x, y, geographic in (("lon", "lat", True), ("x", "y", False)):
        if all(x in data and y in data for data in nodes):
            return [(data[x], data[y]) for data in nodes], geographic
    if all("pos" in data for data in nodes):
        return [data["pos"] for data in nodes], graph.graph.get("geographic", False)
    return None, False

"""Boards to and from NetworkX graphs."""

from __future__ import annotations

import json
import math
import numbers
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from fastttr._base.errors import FastTTRError, FastTTRWarning, RowError, quoted
from fastttr._base.results import plain_values
from fastttr._base.text import counted
from fastttr._board.board import Board, require_board
from fastttr._board.constants import MAX_TICKETS
from fastttr._board.names import City, name_key
from fastttr._board.pieces import RARE_ROUTE_FIELDS, Ticket, places_of
from fastttr._board.rows import check_rows
from fastttr._board.rules import Rules
from fastttr._map_rules import ROUTE_COLUMNS, TABLES

_Entries = dict[str, list[Any]]
_Edge = tuple[Any, Any, Mapping[str, Any]]
_LENGTHS = ("length", "weight")
_EXTRAS = ("color", "locomotives", "tunnel", *RARE_ROUTE_FIELDS, *(c.name for c in ROUTE_COLUMNS))
_BY_PLACE = [table for table in TABLES if table.by != "row"]
_BY_ROW = [table.name for table in TABLES if table.by == "row"]
# GEXF has no place for a graph's own attributes, so the nodes carry a copy, as JSON text.
_BOARD_COPY, _TICKETS_COPY = "fastttr_board", "fastttr_tickets"
_PLACES = "fastttr_places"
OWN_ATTRIBUTES = (
    *("name", "tickets", "rules", "geographic"),
    *("city_id", "label", "pos", "x", "y", "lon", "lat", _BOARD_COPY, _TICKETS_COPY, _PLACES),
    *("route_id", "city_a", "city_b", *_LENGTHS, *_EXTRAS),
)
"""What `from_networkx` reads of a graph that came from a board."""


def to_networkx(board: Board) -> Any:
    """A `networkx.MultiGraph` with an edge for each route, keyed by the route's id.

    Edges hold the fields of `Route`, `route_id`, and the trains that it takes as `weight`. Nodes
    hold `city_id`, and any coordinates as `lon` and `lat` or as `x` and `y`. `graph.graph` holds
    the name, and the tickets and rules as JSON text. So NetworkX can write the graph as GraphML,
    GEXF or GML, and `from_networkx` turns what it reads back into the same board.

    Raises
    ------
    FastTTRError
        If NetworkX is not installed.

    Examples
    --------
    >>> import networkx as nx
    >>> usa = ttr.load_board("usa")
    >>> graph = ttr.to_networkx(usa)
    >>> nx.dijkstra_path_length(graph, "Denver", "El Paso")
    4
    >>> nx.write_graphml(graph, "usa.graphml")
    >>> ttr.from_networkx(nx.read_graphml("usa.graphml")) == usa
    True
    """
    tickets = plain_values(require_board(board)._arguments()["tickets"])
    try:
        import networkx
    except ImportError:
        raise FastTTRError("to_networkx needs NetworkX: pip install networkx") from None
    graph = networkx.MultiGraph(
        name=board.name,
        tickets=json.dumps(tickets),
        rules=json.dumps(board.rules.to_dict()),
        geographic=board.geographic,
    )
    axes = ("lon", "lat") if board.geographic else ("x", "y")
    starting: dict[City, dict[int, Any]] = {city: {} for city in board.cities}
    for i, ticket in enumerate(tickets):
        for city in board._cities_at(board.tickets[i].city_a):
            starting[city][i] = ticket
    copy, entries = _board_copy(board), _entries_by_city(board)
    for i, city in enumerate(board.cities):
        copies = {_BOARD_COPY: copy, _TICKETS_COPY: json.dumps(starting[city])}
        graph.add_node(city, city_id=i, **copies)
        if entries[city]:
            graph.nodes[city][_PLACES] = json.dumps(entries[city])
        if board.coordinates:
            graph.nodes[city].update(zip(axes, board.coordinates[i], strict=True))
    for i, route in enumerate(board.routes):
        # A graph's file cannot hold a list.
        fields = {k: " ".join(v) if isinstance(v, list) else v for k, v in route.to_dict().items()}
        graph.add_edge(route.city_a, route.city_b, i, route_id=i, weight=route.trains, **fields)
    return graph


def from_networkx(
    graph: Any,
    tickets: Iterable[Any] | None = None,
    *,
    length: str | None = None,
    rules: Rules | Mapping[str, Any] | None = None,
    name: str | None = None,
) -> Board:
    """A board with a city for each node and a route for each edge of an undirected graph.

    Cities come in order of the nodes' `city_id`, and routes in order of the edges' `route_id`; or
    else in the graph's order. An edge may have `color`, `locomotives`, `tunnel`, `mountains` and
    `any_cards`. Coordinates are `lon` and `lat`, `x` and `y`, or `pos`, if every node has them.
    Countries, districts, attractions and the tables of the maps' rules come from the nodes, as
    `to_networkx` wrote them. A district is kept only if the graph holds all its cities.

    Parameters
    ----------
    graph : networkx.Graph or networkx.MultiGraph
        Nodes that are all integers from 0 up stay integers. Any others are named by `str(node)`.
    tickets : iterable, optional
        Rows of (node, node, points, long), as `Board` takes them. By default they are those in
        `graph.graph` that have both their cities in the graph, so a subgraph will do.
    length : str, optional
        The edge attribute that holds lengths: by default `length`, or else `weight`. In a graph
        whose edges hold no numbers, every route is 1 car long.
    rules, name : optional
        As `Board` takes them. By default they are those in `graph.graph`.

    Raises
    ------
    FastTTRError
        If the graph is directed, or an edge cannot be a route. The message names the edge.

    Examples
    --------
    >>> import networkx as nx
    >>> ttr.from_networkx(nx.path_graph(4), tickets=[(0, 3)])
    <Board 'board': 4 cities, 3 routes, 1 tickets>
    >>> graph = ttr.to_networkx(ttr.load_board("usa"))
    >>> ttr.from_networkx(graph.subgraph(["Denver", "Santa Fe", "El Paso"]))
    <Board 'USA': 3 cities, 2 routes, 1 tickets>
    """
    if not all(hasattr(graph, part) for part in ("is_directed", "nodes", "edges", "graph")):
        raise FastTTRError(f"expected a NetworkX graph, not {quoted(graph)}")
    if graph.is_directed():
        raise FastTTRError("the graph is directed, and routes are not; pass graph.to_undirected()")
    nodes = sorted(graph.nodes, key=lambda node: _order(graph.nodes[node], "city_id"))
    edges = sorted(graph.edges(data=True), key=lambda edge: _order(edge[2], "route_id"))
    details = _node_copies(graph) | dict(graph.graph)
    label = _labeller(graph, details.get("integer_cities", False))
    cities = [label(node) for node in nodes]
    own_tickets = _parsed(details.get("tickets", ()), "tickets") if tickets is None else tickets
    deck = check_rows("tickets", own_tickets, lambda row: _ticket(row, label), MAX_TICKETS)
    places = _node_places(graph, label)
    if tickets is None:
        whole_size = details.get("city_count")
        is_part = isinstance(whole_size, int) and len(cities) < whole_size
        deck = _tickets_within([*cities, *places["countries"]], deck, is_part)
    attributes = _length_attributes(edges) if length is None else (length,)
    points, geographic = _coordinates([graph.nodes[node] for node in nodes], details)
    try:
        return Board(
            [_route(edge, attributes, label) for edge in edges],
            deck,
            cities=cities,
            rules=_parsed(details.get("rules"), "rules") if rules is None else rules,
            name=str(details.get("name", "board")) if name is None else name,
            coordinates=points,
            geographic=geographic,
            **places,
            **{name: details[name] for name in _BY_ROW if name in details},
        )
    except RowError as error:
        if error.table == "routes":
            item = f"edge {quoted(edges[error.index][:2])}"
        elif error.table in ("cities", "coordinates"):
            item = f"node {quoted(nodes[error.index])}"
        else:
            raise
        raise FastTTRError(f"the {item}: {error.reason}") from None


def came_from_a_board(graph: Any) -> bool:
    return any(_BOARD_COPY in data for _, data in graph.nodes(data=True))


def _board_copy(board: Board) -> str:
    usual = Rules().to_dict()
    return json.dumps(
        {
            "name": board.name,
            "rules": {k: v for k, v in board.rules.to_dict().items() if v != usual.get(k)},
            "geographic": board.geographic,
            "integer_cities": isinstance(board.cities[0], int),
            "city_count": len(board.cities),
            **{
                name: rows for name, rows in board._table_rows().items() if rows and name in _BY_ROW
            },
        }
    )


def _node_copies(graph: Any) -> dict[str, Any]:
    """What the nodes say of the board that they came from, if they came from one."""
    nodes = [data for _, data in graph.nodes(data=True) if _BOARD_COPY in data]
    if not nodes:
        return {}
    try:
        tickets = {
            int(ticket_id): ticket
            for data in nodes
            for ticket_id, ticket in json.loads(data[_TICKETS_COPY]).items()
        }
        return {
            **json.loads(nodes[0][_BOARD_COPY]),
            "tickets": [tickets[i] for i in sorted(tickets)],
        }
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
        raise FastTTRError(f"a node's {_BOARD_COPY} or {_TICKETS_COPY} is damaged") from None


def _node_places(graph: Any, label: Callable[[Any], City]) -> dict[str, Any]:
    """The countries, districts and other tables by place that the nodes carry."""
    try:
        entries = {
            node: json.loads(data[_PLACES])
            for node, data in graph.nodes(data=True)
            if _PLACES in data
        }
        return _place_arguments(
            {
                label(node): own
                for node, own in entries.items()
                # A subgraph may hold a border point without its route. It then borders nothing.
                if graph.degree(node) or "country" not in own
            }
        )
    except (LookupError, RecursionError, TypeError, ValueError):
        raise FastTTRError(f"a node's {_PLACES} is damaged") from None


def _parsed(value: Any, what: str) -> Any:
    """A nested value, which comes back from a file as JSON text."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (RecursionError, ValueError):
        raise FastTTRError(f"the graph's {what} cannot be {quoted(value)}") from None


def _order(data: Mapping[str, Any], id_key: str) -> float:
    """Nodes and edges that came from a board keep their order, and new ones follow."""
    place = data.get(id_key)
    return int(place) if isinstance(place, numbers.Integral) else math.inf


def _labeller(graph: Any, were_integers: bool) -> Callable[[Any], Any]:
    """What to call each node's city. A file gives integer nodes back as text."""
    if all(isinstance(node, numbers.Integral) and int(node) >= 0 for node in graph):
        return lambda node: node
    if were_integers and all(str(node).isdecimal() and len(str(node)) < 20 for node in graph):
        return lambda node: int(node) if node in graph else node
    return lambda node: str(node) if node in graph else node


def _tickets_within(places: list[City], rows: list[Any], is_part: bool) -> list[Any]:
    """Without those that leave the graph, which only in a part of a board is no surprise."""
    keys = set(map(name_key, places))

    def leaves(row: Any) -> bool:
        return not keys.issuperset(map(name_key, _named_places(row)))

    lost = list(filter(leaves, rows))
    if lost and not is_part:
        warnings.warn(
            f"left out {counted(len(lost), 'ticket')} with a city that is not in the graph, "
            f"such as {quoted(lost[0])}",
            FastTTRWarning,
            stacklevel=3,
        )
    return [row for row in rows if not leaves(row)]


def _named_places(row: Any) -> list[Any]:
    """The cities and countries of a ticket's row. `Board` reports a row that is malformed."""
    if isinstance(row, Mapping) and "choices" in row:
        row = Ticket.one_of(row["choices"])
    if isinstance(row, Ticket):
        return [place for pair in places_of(row) for place in pair]
    if isinstance(row, Mapping) and "city_a" in row and "city_b" in row:
        return [row["city_a"], row["city_b"]]
    return list(row[:2]) if isinstance(row, tuple) else []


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
    # An undirected graph forgets which end came first.
    if "city_a" in data and str(data["city_a"]) == str(b):
        a, b = b, a
    extras = {key: data[key] for key in _EXTRAS if key in data}
    return {"city_a": label(a), "city_b": label(b), "length": next(iter(lengths), 1), **extras}


def _ticket(row: Any, label: Callable[[Any], City]) -> Any:
    if isinstance(row, Mapping):
        row = {k: label(v) if k in ("city_a", "city_b") else v for k, v in row.items()}
        if isinstance(row.get("choices"), tuple | list):
            row["choices"] = [_ticket(choice, label) for choice in row["choices"]]
        return row
    return (*map(label, row[:2]), *row[2:]) if isinstance(row, tuple | list) else row


def _coordinates(nodes: list[Any], details: dict[str, Any]) -> tuple[list[Any] | None, bool]:
    """The nodes' places, if every node has one, and whether they are longitude and latitude."""
    for x, y, geographic in (("lon", "lat", True), ("x", "y", False)):
        if all(x in data and y in data for data in nodes):
            return [(data[x], data[y]) for data in nodes], geographic
    if all("pos" in data for data in nodes):
        return [_parsed(data["pos"], "pos") for data in nodes], details.get("geographic", False)
    return None, False


def _entries_by_city(board: Board) -> dict[City, _Entries]:
    """Countries, districts and other tables by place, as the nodes of a graph carry them.

    Each node holds only what is true of its own city, so a subgraph keeps its share. An entry
    starts with its rank in its table, since a graph's file may reorder the nodes.
    """
    entries: dict[City, _Entries] = {city: {} for city in board.cities}
    for rank, (point, country) in enumerate(board._places.country_of.items()):
        entries[point]["country"] = [rank, country]
    members = ((city, district) for district in board.districts for city in district.cities)
    for rank, (city, district) in enumerate(members):
        entries[city]["district"] = [rank, district.name, district.points, len(district.cities)]
    for rank, (city, points) in enumerate(board.attractions.items()):
        entries[city]["attraction"] = [rank, points]
    for table in _BY_PLACE:
        for rank, (place, cell) in enumerate(getattr(board, table.name).items()):
            for city in board._cities_at(place):
                entries[city][table.name] = [rank, cell]
    return entries


def _place_arguments(entries: Mapping[City, _Entries]) -> dict[str, Any]:
    """The arguments of `Board` that these cities' entries stand for."""
    country_of = dict(_ranked(entries, "country"))
    countries: dict[str, list[City]] = {}
    for point, country in country_of.items():
        countries.setdefault(country, []).append(point)
    districts: dict[tuple[str, int, int], list[City]] = {}
    for city, name, points, size in _ranked(entries, "district"):
        districts.setdefault((name, points, size), []).append(city)
    return {
        "countries": countries,
        # Part of a district would score too easily.
        "districts": [
            (name, points, cities)
            for (name, points, size), cities in districts.items()
            if len(cities) == size
        ],
        "attractions": dict(_ranked(entries, "attraction")),
        **{
            table.name: {
                country_of.get(city, city) if table.by == "place" else city: cell
                for city, cell in _ranked(entries, table.name)
            }
            for table in _BY_PLACE
        },
    }


def _ranked(entries: Mapping[City, _Entries], key: str) -> list[Any]:
    """A row for each city with an entry under `key`: the city, and the entry without its rank."""
    found = [(city, own[key]) for city, own in entries.items() if key in own]
    found.sort(key=lambda pair: pair[1][0])
    return [(city, *entry[1:]) for city, entry in found]

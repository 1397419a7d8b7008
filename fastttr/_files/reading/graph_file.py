"""GraphML, GML and GEXF as a document: the edges are routes, and the nodes cities."""

import io
import re
from functools import partial
from typing import Any

from fastttr._base.errors import FastTTRError, quoted
from fastttr._files.networkx import came_from_a_board, from_networkx
from fastttr._files.reading.document import Document
from fastttr._files.reading.extras import needs
from fastttr._files.reading.headers import CITY_MEANINGS, meaning_of
from fastttr._files.reading.records import sheet_of
from fastttr._files.reading.sheet import Sheet
from fastttr._files.reading.text import text_of

GRAPH_FORMATS = {".graphml": "GraphML", ".gml": "GML", ".gexf": "GEXF"}
_MAX_DEFAULTS = 100
_DOUBLE_ROUTE = re.compile(r"edge #\d+ \(([^,]*)\) is duplicated")


def read_graph(blank: Sheet, data: bytes) -> Document:
    blank.layout = GRAPH_FORMATS[blank.path.suffix.lower()]
    graph = _parse(blank, data)
    names = _names(graph)
    if came_from_a_board(graph):
        named = needs("networkx", blank.path).relabel_nodes(graph, names)
        try:
            return Document(blank.path, {}, board=from_networkx(named.to_undirected()))
        except FastTTRError as error:
            raise blank.error(None, error) from None
    edges = [_edge(names[a], names[b], fields) for a, b, fields in graph.edges(data=True)]
    nodes = [_node(names[node], fields) for node, fields in graph.nodes(data=True)]
    if not edges:
        raise blank.error(None, "the graph has no edges")
    lists = {"edges": edges, "nodes": nodes}
    tables = {name: partial(sheet_of, blank, name, items) for name, items in lists.items()}
    return Document(blank.path, dict(tables))


def _parse(blank: Sheet, data: bytes) -> Any:
    networkx, safe_xml = needs("networkx", blank.path), needs("defusedxml.ElementTree", blank.path)
    text = text_of(blank.path, data)[0] if blank.layout == "GML" else ""
    try:
        if blank.layout == "GML":
            return networkx.parse_gml(text, label=None)
        root = safe_xml.fromstring(data)  # It refuses entities, which NetworkX would expand.
        read = networkx.read_graphml if blank.layout == "GraphML" else networkx.read_gexf
        return _with_defaults(read(io.BytesIO(data)), root)
    except needs("defusedxml", blank.path).DefusedXmlException:
        raise blank.error(None, "XML entities are not read") from None
    except Exception as error:  # These parsers fail in many ways.
        if blank.layout == "GML" and (twin := _DOUBLE_ROUTE.fullmatch(str(error))):
            reason = f"the nodes {quoted(twin[1])} have two edges; for double routes, add "
            raise blank.error(None, f"{reason}'multigraph 1' after 'graph ['") from None
        raise blank.error(
            None, f"the {blank.layout} is damaged: {quoted(str(error), 160)}"
        ) from None


def _with_defaults(graph: Any, root: Any) -> Any:
    """NetworkX keeps a file's default values apart, and drops those of a GraphML key for all."""
    for scope, items in (("node", graph.nodes(data=True)), ("edge", graph.edges(data=True))):
        defaults = dict(graph.graph.get(f"{scope}_default", {}))
        for key in root.iterfind("{*}key[@attr.name]"):
            if key.get("for", "all") == "all" and (text := key.findtext("{*}default")):
                defaults.setdefault(key.get("attr.name"), text)
        # NetworkX turns the empty default that yEd writes into the word None.
        defaults = {name: value for name, value in defaults.items() if value != "None"}
        if len(defaults) > _MAX_DEFAULTS:
            raise FastTTRError(f"over {_MAX_DEFAULTS} attributes have a default")
        for *_, fields in items:
            fields.update(defaults | fields)
    return graph


def _names(graph: Any) -> dict[Any, str]:
    """Editors number their nodes, and keep the names in an attribute."""
    for attribute in ("name", "Name", "label", "Label"):
        labels = dict(graph.nodes(data=attribute))
        if None not in labels.values() and len(set(map(str, labels.values()))) == len(labels):
            return {node: str(label) for node, label in labels.items()}
    return {node: str(node) for node in graph}


def _edge(a: str, b: str, fields: dict[Any, Any]) -> dict[Any, Any]:
    others = {k: v for k, v in fields.items() if meaning_of(str(k)) not in CITY_MEANINGS}
    return {"city_a": a, "city_b": b, **others}


def _node(name: str, fields: dict[Any, Any]) -> dict[Any, Any]:
    """GEXF and GML keep a node's place with its looks."""
    looks = fields.get("viz") or fields.get("graphics")
    place = looks.get("position", looks) if isinstance(looks, dict) else {}
    others = {k: v for k, v in fields.items() if meaning_of(str(k)) not in ("name", "city")}
    return {"name": name, **{axis: place[axis] for axis in "xy" if axis in place}, **others}

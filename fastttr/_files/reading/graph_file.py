"""GraphML, GML and GEXF as a document: the edges are routes, and the nodes cities."""

import io
import re
from collections import Counter
from typing import Any
from xml.etree.ElementTree import tostring

from fastttr._base.errors import FastTTRError, errors_in, quoted
from fastttr._board.names import name_key
from fastttr._files.networkx import OWN_ATTRIBUTES, came_from_a_board, from_networkx
from fastttr._files.reading.columns import CITY_MEANINGS, meaning_of
from fastttr._files.reading.records import named, sheets_of
from fastttr._files.reading.sheet import Document, Sheet
from fastttr._files.reading.text import needs

_FORMATS = {".graphml": "GraphML", ".gml": "GML", ".gexf": "GEXF"}
_PARSER_KEYS = ("node_default", "edge_default", "mode")
_MAX_DEFAULTS = 100
_DOUBLE_ROUTE = re.compile(r"edge #\d+ \(([^,]*)\) is duplicated")


def read_graph(blank: Sheet, data: bytes | str) -> Document:
    blank.layout = _FORMATS[blank.path.suffix.lower()]
    document = Document(blank.path)
    graph = _parse(blank, data, document)
    names = _names(graph, document)
    left = [field for field in graph.graph.items() if field[0] not in _PARSER_KEYS]
    if came_from_a_board(graph):
        for *_, fields in (*graph.nodes(data=True), *graph.edges(data=True)):
            left += fields.items()
        document.unread += named("attribute", (f for f in left if f[0] not in OWN_ATTRIBUTES))
        relabelled = needs("networkx", blank.path).relabel_nodes(graph, names)
        with errors_in(blank.path):
            document.board = from_networkx(relabelled.to_undirected())
        return document

    def own(fields: dict[Any, Any], taken: tuple[str, ...], said: list[Any]) -> dict[Any, Any]:
        """Without the attributes that would pass for the names, which the nodes have given."""
        clashing = {k: v for k, v in fields.items() if meaning_of(str(k)) in taken}
        left.extend((k, v) for k, v in clashing.items() if str(v) not in map(str, said))
        return {k: v for k, v in fields.items() if k not in clashing}

    edges, nodes = [], []
    for a, b, fields in graph.edges(data=True):
        others = own(fields, CITY_MEANINGS, [a, b, names[a], names[b]])
        edges.append({"city_a": names[a], "city_b": names[b], **others})
    for node, fields in graph.nodes(data=True):
        others = own(fields, ("name", "city"), [node, names[node].removesuffix(f" ({node})")])
        nodes.append({"name": names[node], **_place(fields), **others})
    if not edges:
        raise blank.error(None, "the graph has no edges")
    document.unread += named("attribute", left)
    document.tables = sheets_of(blank, {"edges": edges, "nodes": nodes})
    return document


def _parse(blank: Sheet, data: bytes | str, document: Document) -> Any:
    networkx, safe_xml = needs("networkx", blank.path), needs("defusedxml.ElementTree", blank.path)
    try:
        if blank.layout == "GML":
            return networkx.parse_gml(data, label=None)
        root = safe_xml.fromstring(data)  # It refuses entities, which NetworkX would expand.
        # NetworkX reads the first graph, and within it only the groups of yEd.
        groups = set(root.findall(".//{*}node[@yfiles.foldertype='group']/{*}graph"))
        for number, other in enumerate(root.findall(".//{*}graph")[1:], start=2):
            if other not in groups:
                document.unread.append(f"graph {number} of the file")
        _make_edges_plain(root.findall(".//{*}edge"))
        read = networkx.read_graphml if blank.layout == "GraphML" else networkx.read_gexf
        graph = read(io.BytesIO(tostring(root)))
        for *_, fields in graph.edges(data=True):
            for key in ("id", "networkx_key"):
                fields.pop(key, None)
        return _with_defaults(graph, root)
    except needs("defusedxml", blank.path).DefusedXmlException:
        raise blank.error(None, "XML entities are not read") from None
    except Exception as error:  # These parsers fail in many ways.
        if blank.layout == "GML" and (twin := _DOUBLE_ROUTE.fullmatch(str(error))):
            reason = f"the nodes {quoted(twin[1])} have two edges; for double routes, add "
            raise blank.error(None, f"{reason}'multigraph 1' after 'graph ['") from None
        reason = f"the {blank.layout} is damaged: {quoted(str(error), 160)}"
        raise blank.error(None, reason) from None


def _make_edges_plain(edges: list[Any]) -> None:
    """NetworkX merges parallel edges whose ids clash, and doubles a mutual one."""
    has_weights = any("weight" in edge.attrib for edge in edges)
    for number, edge in enumerate(edges):
        edge.set("id", str(number))
        for direction in ("type", "directed"):
            edge.attrib.pop(direction, None)
        if has_weights:
            edge.attrib.setdefault("weight", "1")  # GEXF leaves it out.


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


def _names(graph: Any, document: Document) -> dict[Any, str]:
    """Editors number their nodes, and keep the names in an attribute."""
    choices = [
        {node: str(label) for node, label in graph.nodes(data=attribute) if label not in (None, "")}
        for attribute in ("name", "Name", "label", "Label")
    ]
    labels = max(choices, key=lambda found: len(set(found.values())))
    names = {node: labels.get(node, str(node)) for node in graph}
    if came_from_a_board(graph):
        return names
    uses = Counter(map(name_key, names.values()))
    shared = {n: f"{name} ({n})" for n, name in names.items() if uses[name_key(name)] > 1}
    if shared:
        renamed = quoted(list(shared.values()), 200)
        document.notes.append(f"{document.path}: nodes that share a name were read as {renamed}")
    return names | shared


def _place(fields: dict[Any, Any]) -> dict[str, Any]:
    """GEXF and GML keep a node's place with its looks."""
    looks = fields.get("viz") or fields.get("graphics")
    place = looks.get("position", looks) if isinstance(looks, dict) else {}
    return {axis: place[axis] for axis in "xy" if isinstance(place, dict) and axis in place}

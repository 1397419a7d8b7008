"""A NetworkX graph that holds lists and dicts, and can still be written to a file.

GraphML, GEXF and GML take only numbers and text. Importing this module needs NetworkX.
"""

import json
import sys
from typing import Any

import networkx

from fastttr._base.results import plain_values

_NESTED = ("pos", "tickets", "rules")
_WRITERS = tuple(f"networkx.readwrite.{name}" for name in ("graphml", "gexf", "gml"))


class Attributes(dict[str, Any]):
    """A dict that shows those formats' writers its nested values as JSON.

    They read it through `items`, and have no hook for values. Everybody else who calls `items`
    expects the lists and dicts themselves, so it has to ask who is calling.
    """

    def items(self) -> Any:
        if sys._getframe(1).f_globals.get("__name__") not in _WRITERS:
            return super().items()
        flat = dict(self)
        for key in _NESTED:
            if key in flat and not isinstance(flat[key], str):
                flat[key] = json.dumps(plain_values(flat[key]))
        return flat.items()

    def copy(self) -> "Attributes":
        return Attributes(self)


class WritableGraph(networkx.MultiGraph):  # type: ignore[misc]
    """Its copies and subgraphs are of this class too, so they can be written as well."""

    graph_attr_dict_factory = node_attr_dict_factory = Attributes

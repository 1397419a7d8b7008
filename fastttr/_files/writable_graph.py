"""A NetworkX graph that holds lists and dicts, and can still be written to a file.

GraphML, GEXF and GML take only numbers and text. Importing this module needs NetworkX.
"""

import json
from typing import Any

import networkx

from fastttr._base.results import plain_values

_NESTED = ("pos", "tickets", "rules")


class Attributes(dict[str, Any]):
    """A dict whose `items`, which is all that the writers read, gives nested values as JSON."""

    def items(self) -> Any:
        flat = dict(self)
        for key in _NESTED:
            if key in flat and not isinstance(flat[key], str):
                flat[key] = json.dumps(plain_values(flat[key]))
        return flat.items()

    def copy(self) -> "Attributes":
        return Attributes(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Attributes, (dict(self),)  # Pickle and deepcopy would go through `items` too.


class WritableGraph(networkx.MultiGraph):  # type: ignore[misc]
    """Its copies and subgraphs are of this class too, so they can be written as well."""

    graph_attr_dict_factory = node_attr_dict_factory = Attributes

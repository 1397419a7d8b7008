"""What test_formats.py shares with other tests."""

import io
import json

import networkx as nx
import pandas as pd

import fastttr as ttr
from tests.files.for_reading import ROUTES

TICKETS = [("El Paso", "Denver", 7), ("St. Louis", "Santa Fé", 11)]
CITIES = [("El Paso", 0, 0), ("Santa Fé", 1.5, 2), ("Denver", 2, 5), ("St. Louis", 9, 4)]
WHOLE = ttr.Board(ROUTES, TICKETS, coordinates=[city[1:] for city in CITIES], name="map")
TABLES = {
    "cities": [("name", "x", "y"), *CITIES],
    "routes": [("from", "to", "length", "color"), *ROUTES],
    "tickets": [("from", "to", "points"), *TICKETS],
}
RECORDS = {
    kind: [dict(zip(header, row, strict=True)) for row in body]
    for kind, (header, *body) in TABLES.items()
}


def workbook(tables, engine="openpyxl"):
    data = io.BytesIO()
    with pd.ExcelWriter(data, engine=engine) as writer:
        for name, table in tables.items():
            padded = [[*row, *[None] * (4 - len(row))] for row in table]
            pd.DataFrame(padded).to_excel(writer, sheet_name=name, header=False, index=False)
    return data.getvalue()


def toml(records):
    return "".join(
        f"[[{kind}]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in row.items())
        for kind, table in records.items()
        for row in table
    )


WRITERS = {"graphml": nx.write_graphml, "gml": nx.write_gml, "gexf": nx.write_gexf}


def written(graph, suffix):
    data = io.BytesIO()
    WRITERS[suffix](graph, data)
    return data.getvalue()


def foreign_graph():
    graph, ids = nx.MultiGraph(), {name: i for i, (name, *_) in enumerate(CITIES)}
    for name, x, y in CITIES:
        graph.add_node(ids[name], name=name, x=float(x), y=float(y))
    for a, b, length, color in ROUTES:
        graph.add_edge(ids[a], ids[b], Wagen=length, km=70, color=color)
    return graph

"""Other libraries' ways to cost every ticket in many positions.

Each gets every advantage. Its graph is built once, with one edge for a double route; the weights
of all positions are ready in its own format; and Dijkstra starts from as few cities as will do.
Each function here does that set-up, and returns the job to time.
"""

from collections import Counter
from math import inf

import igraph
import networkx
import numpy as np
import rustworkx
from scipy.sparse import csgraph, csr_array

import fastttr as ttr
from bench.harness.workloads import ticket_ends


class Problem:
    """Seat 0's positions as plain weighted graphs, with both routes of a double open."""

    def __init__(self, board, owners):
        self.cities = len(board.cities)
        ends = [sorted(map(board.city_id, (r.city_a, r.city_b))) for r in board.routes]
        edges, edge_of_route = np.unique(ends, axis=0, return_inverse=True)
        self.edges = [tuple(edge) for edge in edges.tolist()]
        lengths = [route.length for route in board.routes]
        by_route = np.select([owners == 0, owners == ttr.FREE], [0.0, lengths], inf)
        self.weights = np.full((len(owners), len(edges)), inf)
        np.minimum.at(self.weights.T, edge_of_route.ravel(), by_route.T)

        self.tickets = _from_few_cities(ticket_ends(board).tolist())
        self.starts, self.goals = np.array(self.tickets).T
        self.sources, self.source_of_ticket = np.unique(self.starts, return_inverse=True)

    def matrices(self):
        a, b = np.array(self.edges, np.int32).T
        for weights in self.weights:
            is_open = weights < inf
            ends = np.r_[a[is_open], b[is_open]], np.r_[b[is_open], a[is_open]]
            yield csr_array((np.tile(weights[is_open], 2), ends), shape=(self.cities,) * 2)


def as_costs(distances):
    """A peer's answer in our terms."""
    return np.minimum(distances, ttr.UNREACHABLE).astype(np.int32)


def csgraph_floyd_warshall(problem):
    matrices = list(problem.matrices())
    return lambda: [csgraph.floyd_warshall(m)[problem.starts, problem.goals] for m in matrices]


def csgraph_dijkstra(problem):
    matrices, cells = list(problem.matrices()), (problem.source_of_ticket, problem.goals)
    return lambda: [csgraph.dijkstra(m, indices=problem.sources)[cells] for m in matrices]


def igraph_dijkstra(problem):
    graph = igraph.Graph(problem.cities, problem.edges)
    sources, positions = problem.sources.tolist(), problem.weights.tolist()
    cells = np.c_[problem.source_of_ticket, problem.goals].tolist()

    def costs(weights):
        rows = graph.distances(sources, weights=weights, algorithm="dijkstra")
        return [rows[source][goal] for source, goal in cells]

    return lambda: [costs(weights) for weights in positions]


def rustworkx_floyd_warshall(problem):
    graphs, cells = rustworkx_graphs(problem), (problem.starts, problem.goals)
    return lambda: [rustworkx.graph_floyd_warshall_numpy(graph, float)[cells] for graph in graphs]


def networkx_dijkstra(problem):
    graphs, sources = networkx_graphs(problem), problem.sources.tolist()

    def costs(graph):
        rows = {city: networkx.single_source_dijkstra_path_length(graph, city) for city in sources}
        return [rows[start].get(goal, inf) for start, goal in problem.tickets]

    return lambda: [costs(graph) for graph in graphs]


def networkx_floyd_warshall(problem):
    graphs, cells = networkx_graphs(problem), (problem.starts, problem.goals)
    return lambda: [networkx.floyd_warshall_numpy(graph)[cells] for graph in graphs]


def rustworkx_graphs(problem):
    graphs = [rustworkx.PyGraph() for _ in problem.weights]
    for graph, edges in zip(graphs, _open_edges(problem), strict=True):
        graph.add_nodes_from(range(problem.cities))
        graph.add_edges_from(edges)
    return graphs


def networkx_graphs(problem):
    graphs = [networkx.empty_graph(problem.cities) for _ in problem.weights]
    for graph, edges in zip(graphs, _open_edges(problem), strict=True):
        graph.add_weighted_edges_from(edges)
    return graphs


def _open_edges(problem):
    for weights in problem.weights.tolist():
        yield [(*edge, w) for edge, w in zip(problem.edges, weights, strict=True) if w < inf]


def _from_few_cities(tickets):
    """Turn tickets round so that they start from few cities: a greedy vertex cover."""
    starts = {}
    while left := [i for i in range(len(tickets)) if i not in starts]:
        [(busiest, _)] = Counter(city for i in left for city in tickets[i]).most_common(1)
        starts |= {i: busiest for i in left if busiest in tickets[i]}
    return [(a, b) if starts[i] == a else (b, a) for i, (a, b) in enumerate(tickets)]


TICKET_PEERS = {
    "csgraph floyd_warshall": csgraph_floyd_warshall,
    "csgraph dijkstra": csgraph_dijkstra,
    "rustworkx floyd_warshall_numpy": rustworkx_floyd_warshall,
    "igraph distances": igraph_dijkstra,
    "NetworkX dijkstra": networkx_dijkstra,
    "NetworkX floyd_warshall_numpy": networkx_floyd_warshall,
}


def expected_costs(board, owners):
    """Every ticket's cost according to csgraph."""
    return as_costs(csgraph_dijkstra(Problem(board, owners))())

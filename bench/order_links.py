"""Search hard for the order in which each built-in board's tree program sweeps its links.

    python -m bench.order_links [BOARD ...]

It takes a few minutes a board, and rewrites fastttr/_graph/tree_orders.json.
"""

import json
import random
import sys

import fastttr as ttr
from fastttr._graph.ends import areas_of
from fastttr._graph.programs import programs_of
from fastttr._graph.tree_program import BUILT_IN_ORDERS, graph_key, search_order, tree_nodes

EFFORT = 100_000
TRIALS = 6_000
FURTHEST_MOVE = 14
LONGEST_STRETCH = 4


def size(links, order, areas):
    nodes = tree_nodes(links, order, areas)
    return float("inf") if nodes is None else len(nodes)


def moved(order, rng):
    """The order with a short stretch moved a short way."""
    start = rng.randrange(len(order))
    stop = start + rng.randint(1, LONGEST_STRETCH)
    rest = order[:start] + order[stop:]
    place = max(0, start + rng.randint(-FURTHEST_MOVE, FURTHEST_MOVE))
    return rest[:place] + order[start:stop] + rest[place:]


def best_order(links, areas):
    """The library's own search with more effort, then a climb on the diagram's true size."""
    found = search_order(links, EFFORT)
    fewest, order = min((size(links, start, areas), start) for start in (found, found[::-1]))
    rng = random.Random(0)
    for _ in range(TRIALS):
        other = moved(order, rng)
        if (length := size(links, other, areas)) <= fewest:
            fewest, order = length, other
    return fewest, order


def main(names):
    orders = json.loads(BUILT_IN_ORDERS.read_text("utf-8"))
    for name in names or ttr.list_boards():
        programs = programs_of(ttr.load_board(name)._compiled)
        links, ends = programs.elimination.links, programs.ends
        areas = dict(enumerate(areas_of(ends), ends.first_area))
        length, orders[graph_key(links)] = best_order(links, areas)
        print(f"{name}: {length:,} nodes")
    lines = [f'  "{key}": {json.dumps(order)}' for key, order in orders.items()]
    BUILT_IN_ORDERS.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])

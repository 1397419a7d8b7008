"""The cheapest network as a mixed-integer program over flows, for hands too big for recursion.

This is the extended directed formulation. Tickets that share a city form a group, and the first
city of a group is its root. Every group joins the tree of one root, its own or an earlier group's.
Each tree has arcs of its own that point away from its root, and they carry a flow to each city of
the groups that join it. A route is paid for once, whichever tree uses it in whichever direction.
"""

from collections import defaultdict
from functools import partial
from math import inf

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import coo_array

from tests.twins.paths import UNREACHABLE


def by_flows(routes):
    """A function from pairs of cities to cars, like those of `forests`."""
    solver_for = flow_solvers(routes)
    return lambda pairs: solver_for(pairs)()


def flow_solvers(routes):
    """The same in two steps, so that a benchmark can build a program and time only its solving."""
    # Cities that free track joins count as one.
    free = _groups((a, b) for a, b, cars in routes.values() if cars == 0)
    merged = {city: group[0] for group in free for city in group}
    links = {}
    for a, b, cars in routes.values():
        a, b = merged.get(a, a), merged.get(b, b)
        if a != b:
            link = (b, a) if (b, a) in links else (a, b)
            links[link] = min(cars, links.get(link, inf))
    islands = _groups(links)

    def solver_for(pairs):
        pairs = [(merged.get(a, a), merged.get(b, b)) for a, b in pairs]
        groups = _groups((a, b) for a, b in pairs if a != b)
        if not all(any(set(group) <= set(island) for island in islands) for group in groups):
            return lambda: UNREACHABLE
        if not groups:
            return lambda: 0
        # Large groups first: the first group's cities need flows from one root only.
        return _program(links, sorted(groups, key=len, reverse=True)).solver()

    return solver_for


def _groups(pairs):
    """Lists of the cities that the pairs join."""
    groups = []
    for pair in pairs:
        touched = [group for group in groups if set(group) & set(pair)]
        groups = [group for group in groups if group not in touched]
        cities = [city for group in [*touched, pair] for city in group]
        groups.append(list(dict.fromkeys(cities)))
    return groups


def _program(links, groups):
    program = _Program()
    arcs = [*links, *((b, a) for a, b in links)]
    trees = [{arc: program.variable() for arc in arcs} for _ in groups]
    for (a, b), cars in links.items():
        uses = [tree[arc] for tree in trees for arc in ((a, b), (b, a))]
        program.require(uses, [program.variable(cost=cars, is_whole=True)], -inf, 0)

    # joins[g][r] is 1 if group g lies in the tree of group r's root.
    joins = [[program.variable(is_whole=True) for _ in range(g + 1)] for g in range(len(groups))]
    for g, group in enumerate(groups):
        program.require(joins[g], [], 1, 1)
        for r, joined in enumerate(joins[g]):
            if r < g:
                program.require([joined], [joins[r][r]], -inf, 0)
            for city in group:
                if city != groups[r][0]:
                    _require_flow(program, trees[r], groups[r][0], city, joined)
    _tighten(program, trees, groups, joins)
    return program


def _tighten(program, trees, groups, joins):
    """What holds of any cheapest forest, and rules out most fractions of one."""
    group_of = {city: g for g, group in enumerate(groups) for city in group}
    for r, tree in enumerate(trees):
        entering, leaving = defaultdict(list), defaultdict(list)
        for (a, b), is_used in tree.items():
            leaving[a].append(is_used)
            entering[b].append(is_used)
        for city, arcs in entering.items():
            if city in group_of:  # Only the tree that its group joins may enter it.
                program.require(arcs, joins[group_of[city]][r : r + 1], -inf, 0)
            else:  # It is no dead end.
                program.require(arcs, leaving[city], -inf, 0)


def _require_flow(program, tree, root, goal, amount):
    """`amount` flows from the root to the goal, within the arcs of the tree."""
    entering, leaving = defaultdict(list), defaultdict(list)
    entering[root].append(amount)
    leaving[goal].append(amount)
    for (a, b), is_used in tree.items():
        if a != goal and b != root:
            flow = program.variable()
            program.require([flow], [is_used], -inf, 0)
            leaving[a].append(flow)
            entering[b].append(flow)
    for city in entering | leaving:
        program.require(entering[city], leaving[city], 0, 0)


class _Program:
    """Variables from 0 to 1, known by their numbers, and linear constraints on them."""

    def __init__(self):
        self.costs, self.is_whole, self.terms, self.limits = [], [], [], []

    def variable(self, cost=0, is_whole=False):
        self.costs.append(cost)
        self.is_whole.append(is_whole)
        return len(self.costs) - 1

    def require(self, added, subtracted, low, high):
        row = len(self.limits)
        self.terms += [(1, row, variable) for variable in added]
        self.terms += [(-1, row, variable) for variable in subtracted]
        self.limits.append((low, high))

    def solver(self):
        signs, rows, columns = zip(*self.terms, strict=True)
        matrix = coo_array((signs, (rows, columns)), (len(self.limits), len(self.costs)))
        constraints = LinearConstraint(matrix.tocsc(), *zip(*self.limits, strict=True))
        return partial(_minimum, np.array(self.costs), constraints, np.array(self.is_whole))


def _minimum(costs, constraints, is_whole):
    solve = partial(
        milp, costs, constraints=constraints, bounds=Bounds(0, 1), options={"mip_rel_gap": 0}
    )
    # The relaxation is nearly always whole already, and is much quicker to solve.
    solution = solve()
    if not np.allclose(solution.x[is_whole], solution.x[is_whole].round()):
        solution = solve(integrality=is_whole)
    assert solution.success, solution.message
    return round(solution.fun)

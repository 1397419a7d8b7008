"""A board's programs, each compiled on its first use."""

import weakref
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import frozen
from fastttr._board.compiled import Compiled, Graph
from fastttr._graph.elimination import (
    Elimination,
    Pairs,
    SpreadProgram,
    TicketProgram,
    eliminate,
    no_spread_program,
    no_ticket_program,
)
from fastttr._graph.ends import NOWHERE, Ends, areas_of, compile_ends
from fastttr._graph.tree_program import TreeProgram, no_tree_program, tree_program
from fastttr._runtime.vectors import CUT_OFF, LANES

PAIR = np.dtype([("start", np.int32), ("end", np.int32), ("column", np.int32)])


class Programs(NamedTuple):
    """What the network kernels know of a board."""

    graph: Graph
    ends: Ends
    paths: SpreadProgram
    trees: TreeProgram


class BoardPrograms:
    """They are read-only, so threads can share them."""

    def __init__(self, compiled: Compiled) -> None:
        self.graph, self.ends = compiled.graph, compile_ends(compiled)
        first, pairs = compiled.choices
        cities = np.stack([pairs["city_a"], pairs["city_b"]], axis=1)
        self._pairs = Pairs(cities, first)

    @cached_property
    def fits_lanes(self) -> bool:
        """Whether networks can be found on the lanes."""
        return self.elimination is not None and len(self.ends.first_city) <= NOWHERE

    @cached_property
    def elimination(self) -> Elimination | None:
        """None unless this board's path programs are short."""
        return eliminate(self.graph)

    @cached_property
    def ticket_pairs(self) -> NDArray[Any]:
        return group_by_start(self._pairs)

    @cached_property
    def ticket_program(self) -> TicketProgram:
        program = self.elimination and self.elimination.ticket_program(self._pairs)
        return program or no_ticket_program()

    @cached_property
    def spread_program(self) -> SpreadProgram:
        return self.elimination.spread_program() if self.elimination else no_spread_program()

    @cached_property
    def with_trees(self) -> Programs:
        """With the tree program, which a board that is not built in takes a moment to compile."""
        if self.elimination is None or not self.fits_lanes:
            return self.without_trees
        trees = tree_program(self.elimination.links, areas_of(self.ends), self.ends.first_area)
        if trees is None:
            return self.without_trees
        return Programs(self.graph, self.ends, self.spread_program, trees)

    @cached_property
    def without_trees(self) -> Programs:
        return Programs(self.graph, self.ends, no_spread_program(), no_tree_program())


def group_by_start(pairs: Pairs) -> NDArray[Any]:
    """PAIR records, turned and sorted so that few searches cover them."""
    cities, first = pairs
    mentions = np.bincount(cities.ravel())[cities]
    turned = np.where(mentions[:, :1] < mentions[:, 1:], cities[:, ::-1], cities)
    order = np.argsort(turned[:, 0], kind="stable")
    records = np.zeros(len(cities), PAIR)
    records["start"], records["end"] = turned[order].T
    records["column"] = np.repeat(np.arange(len(first) - 1), np.diff(first))[order]
    return frozen(records)


def fits_a_cell(compiled: Compiled) -> bool:
    """Whether the distances from one city to all the others fit one cell."""
    return compiled.cities <= LANES and compiled.heaviest_forest < CUT_OFF


_known: dict[int, BoardPrograms] = {}
"""By the id of each living `Compiled`. A weak dictionary would take a twentieth of a lone query."""


def programs_of(compiled: Compiled) -> BoardPrograms:
    programs = _known.get(id(compiled))
    if programs is None:
        programs = _known.setdefault(id(compiled), BoardPrograms(compiled))
        weakref.finalize(compiled, _known.pop, id(compiled), None)
    return programs

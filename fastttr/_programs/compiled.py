"""A board's programs, each compiled on its first use."""

from functools import cached_property
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints, frozen
from fastttr._board.compiled import Compiled
from fastttr._board.graph import Graph
from fastttr._programs.elimination import (
    Elimination,
    SpreadProgram,
    TicketProgram,
    eliminate,
    no_spread_program,
    no_ticket_program,
)
from fastttr._programs.tree_order import tree_program
from fastttr._programs.tree_program import TreeProgram, no_tree_program
from fastttr._runtime.vectors import CUT_OFF, LANES

PAIR = np.dtype([("start", np.int32), ("end", np.int32), ("column", np.int32)])


class Programs(NamedTuple):
    """What the network kernels know of a board."""

    graph: Graph
    ends: Ints
    """Each ticket's two cities."""
    paths: SpreadProgram
    trees: TreeProgram


class BoardPrograms:
    """They are read-only, so threads can share them."""

    def __init__(self, graph: Graph, tickets: Ints) -> None:
        self.graph, self.tickets = graph, tickets

    @cached_property
    def elimination(self) -> Elimination | None:
        """None unless this board's path programs are short."""
        return eliminate(self.graph)

    @cached_property
    def ticket_pairs(self) -> NDArray[Any]:
        return group_by_start(self.tickets)

    @cached_property
    def ticket_program(self) -> TicketProgram:
        program = self.elimination and self.elimination.ticket_program(self.tickets)
        return program or no_ticket_program()

    @cached_property
    def spread_program(self) -> SpreadProgram:
        return self.elimination.spread_program() if self.elimination else no_spread_program()

    @cached_property
    def with_trees(self) -> Programs:
        """With the tree program, which a board that is not built in takes a moment to compile."""
        trees = tree_program(self.elimination.links) if self.elimination else None
        if trees is None:
            return self.without_trees
        return Programs(self.graph, self.tickets, self.spread_program, trees)

    @cached_property
    def without_trees(self) -> Programs:
        return Programs(self.graph, self.tickets, no_spread_program(), no_tree_program())


def group_by_start(ends: Ints) -> NDArray[Any]:
    """City pairs ([n, 2]) as PAIR records, turned and sorted so that few searches cover them."""
    mentions = np.bincount(ends.ravel())[ends]
    turned = np.where(mentions[:, :1] < mentions[:, 1:], ends[:, ::-1], ends)
    pairs = np.zeros(len(ends), PAIR)
    pairs["column"] = np.argsort(turned[:, 0], kind="stable")
    pairs["start"], pairs["end"] = turned[pairs["column"]].T
    return frozen(pairs)


def fits_a_cell(compiled: Compiled) -> bool:
    """Whether the distances from one city to all the others fit one cell."""
    return compiled.cities <= LANES and compiled.heaviest_forest < CUT_OFF


_known: WeakKeyDictionary[Compiled, BoardPrograms] = WeakKeyDictionary()


def programs_of(compiled: Compiled) -> BoardPrograms:
    return _known.get(compiled) or _known.setdefault(
        compiled, BoardPrograms(compiled.graph, compiled.tickets)
    )

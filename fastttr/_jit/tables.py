"""A compiled board as one flat tuple. Numba cannot pass a nested one into a `prange` loop."""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from fastttr._base.arrays import Ints, frozen
from fastttr._base.values import yes_or_no
from fastttr._board.board import Board, require_board
from fastttr._board.graph import Graph
from fastttr._game.setup import board_mark
from fastttr._kernels.keeping import Stakes
from fastttr._programs.compiled import Programs, programs_of
from fastttr._programs.elimination import Program, SpreadProgram, TicketProgram
from fastttr._programs.ends import Ends
from fastttr._programs.tree_program import TreeProgram
from fastttr._queries.choices import long_tickets_of
from fastttr._rules.points import points_table
from fastttr._runtime.compiler import allocating
from fastttr._runtime.vectors import CUT_OFF


class Tables(NamedTuple):
    """A compiled board. Its fields are private, and may change in any release.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> isinstance(jit.tables(usa), jit.Tables)
    True
    """

    # The Graph, and the tickets.
    first_arc: Ints
    arcs: NDArray[Any]
    routes: NDArray[Any]
    ends: Ints
    pairs: NDArray[Any]
    # The Choices.
    first_choice: Ints
    choices: NDArray[Any]
    # The Ends.
    ticket_ends: Ints
    first_area: int
    first_city: Ints
    end_cities: Ints
    # The TicketProgram.
    ticket_cell_bytes: int
    ticket_links: NDArray[Any]
    ticket_runs: NDArray[Any]
    ticket_steps: NDArray[Any]
    answers: Ints
    # The SpreadProgram.
    path_cell_bytes: int
    path_links: NDArray[Any]
    shortcut_runs: NDArray[Any]
    shortcut_steps: NDArray[Any]
    spread_runs: NDArray[Any]
    spread_steps: NDArray[Any]
    # The TreeProgram.
    tree_cells: int
    tree_runs: NDArray[Any]
    tree_steps: NDArray[Any]
    traced_steps: NDArray[Any]
    # The rules.
    scoring: Ints
    is_long: Ints
    fits_bytes: bool
    min_players: int
    max_players: int
    double_routes_from: int
    later_tickets: int
    later_keep: int
    mixed_tickets: bool
    most_long_kept: int
    has_passengers: bool
    board_mark: int


def tables(board: Board, *, large_hands: bool = True) -> Tables:
    """What the kernels need to know of a board. It is read-only, so threads can share it.

    Compiled code cannot stop to compile the board's tree program, so that is done here: once, in
    about half a second for a map of your own. `large_hands=False` leaves it out, for code that
    needs no networks, or only those of a few tickets.

    Parameters
    ----------
    board : Board
    large_hands : bool

    Returns
    -------
    Tables
        To pass to your own `@njit` function as an argument.

    Raises
    ------
    FastTTRError
        If `board` is not a Board.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> tables = jit.tables(usa)
    """
    compiled, rules = require_board(board)._compiled, board.rules
    with_trees = yes_or_no(large_hands, "large_hands")
    _, ends, paths, trees = (
        programs_of(compiled).with_trees if with_trees else programs_of(compiled).without_trees
    )
    tickets = programs_of(compiled).ticket_program
    fields: tuple[Any, ...] = (
        *compiled.graph,
        compiled.tickets,
        programs_of(compiled).ticket_pairs,
        *compiled.choices,
        *ends,
        *(tickets.cell_bytes, tickets.link_routes, *tickets.program, tickets.answers),
        *(paths.cell_bytes, paths.link_routes, *paths.shortcuts, *paths.spread),
        *trees,
        frozen(points_table(board).copy()),
        long_tickets_of(board),
        compiled.heaviest_forest < CUT_OFF,
        rules.min_players,
        rules.max_players,
        rules.double_routes_from,
        rules.later_tickets,
        rules.later_keep,
        rules.mixed_tickets,
        rules.most_long_kept,
        bool(board.passengers),
        board_mark(board),
    )
    return Tables(*fields)


@allocating
def graph_in(tables: Tables) -> Graph:
    return Graph(tables.first_arc, tables.arcs, tables.routes)


@allocating
def ticket_program_in(tables: Tables) -> TicketProgram:
    program = Program(tables.ticket_runs, tables.ticket_steps)
    return TicketProgram(tables.ticket_cell_bytes, tables.ticket_links, program, tables.answers)


@allocating
def programs_in(tables: Tables) -> Programs:
    shortcuts = Program(tables.shortcut_runs, tables.shortcut_steps)
    spread = Program(tables.spread_runs, tables.spread_steps)
    paths = SpreadProgram(tables.path_cell_bytes, tables.path_links, shortcuts, spread)
    trees = TreeProgram(tables.tree_cells, tables.tree_runs, tables.tree_steps, tables.traced_steps)
    ends = Ends(tables.ticket_ends, tables.first_area, tables.first_city, tables.end_cities)
    return Programs(graph_in(tables), ends, paths, trees)


@allocating
def stakes_in(tables: Tables, points: Ints) -> Stakes:
    first, pairs = tables.first_choice, tables.choices
    return Stakes(points, tables.is_long, first, pairs, tables.later_keep, tables.most_long_kept)

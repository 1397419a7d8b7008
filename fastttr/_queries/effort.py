"""Which method a hand takes, roughly how long that is, and where its limit lies."""

from typing import NamedTuple

from fastttr._board.compiled import Compiled
from fastttr._board.constants import MAX_ENDPOINTS, MAX_GROUPS
from fastttr._kernels.forests import MAX_BUNDLES, SMALL_HAND
from fastttr._programs.compiled import Programs, fits_a_cell, programs_of
from fastttr._programs.ends import areas_of
from fastttr._queries.costs import SECONDS_PER_ARC
from fastttr._runtime.masks import MASK_BITS
from fastttr._runtime.vectors import LANES

TOO_MANY_ENDPOINTS = f"more than {MAX_ENDPOINTS} distinct endpoints, the limit of exact networks"
TOO_MANY_WITH_AREAS = (
    f"more than {MAX_ENDPOINTS} distinct endpoints, or more than {MAX_BUNDLES} groups of tickets "
    "that share no city, which is too many for an exact network on this board"
)
TOO_MANY_GROUPS = (
    f"more than {MAX_GROUPS} groups of tickets that share no city, or more than {MASK_BITS} "
    "distinct endpoints, which is too many for an exact network on this board"
)

_SECONDS_PER_VECTOR_STEP = 1.5e-9
_SECONDS_PER_MERGED_CITY = 2e-10
_SECONDS_PER_ROW = 4e-6
_SECONDS_PER_SEARCH = 2.0
_WORD_SLOWDOWN = 5
_ROUNDS_OF_SPLITS = 3


class Effort(NamedTuple):
    """The seconds that a row takes."""

    usual: float
    worst: float


def programs_for(compiled: Compiled, tickets: int) -> Programs:
    """Small hands do without the tree program, and so never wait for it."""
    programs = programs_of(compiled)
    return programs.with_trees if tickets > SMALL_HAND else programs.without_trees


def limit_of(programs: Programs) -> str:
    """What a row that was refused has."""
    if programs.trees.cells:
        return TOO_MANY_GROUPS
    return TOO_MANY_WITH_AREAS if areas_of(programs.ends) else TOO_MANY_ENDPOINTS


def effort_of(compiled: Compiled, programs: Programs, tickets: int, drawn: int) -> Effort:
    """For a row of this many tickets, of which some are drawn."""
    if programs.trees.cells:
        tree = len(programs.trees.steps) * 2 * _SECONDS_PER_VECTOR_STEP / LANES
        usual = _SECONDS_PER_ROW + 2**drawn * tree
        if tickets > MAX_GROUPS:
            return Effort(usual, _SECONDS_PER_SEARCH)
        splits = 3.0**tickets * _SECONDS_PER_VECTOR_STEP * _ROUNDS_OF_SPLITS
        return Effort(usual, usual + 2**tickets * tree * _WORD_SLOWDOWN + splits)
    most_bundles = MAX_BUNDLES if compiled.has_choices else drawn + MAX_ENDPOINTS // 2
    splits = 3.0 ** min(tickets, most_bundles) * _SECONDS_PER_VECTOR_STEP
    wide = _SECONDS_PER_ROW + splits + wide_seconds(compiled, tickets)
    if not fits_a_cell(compiled):
        return Effort(wide, wide)
    return Effort(_SECONDS_PER_ROW + splits + _merges(tickets) * _SECONDS_PER_VECTOR_STEP, wide)


def lane_effort(compiled: Compiled, tickets: int) -> Effort:
    seconds = (_merges(tickets) + 100) * _SECONDS_PER_VECTOR_STEP * compiled.cities / LANES
    return Effort(seconds, seconds)


def wide_seconds(compiled: Compiled, tickets: int) -> float:
    """Roughly the longest that Dreyfus-Wagner takes without the help of byte lanes."""
    searches = 2.0 ** min(2 * tickets, MAX_ENDPOINTS)
    merging = _merges(tickets) * compiled.cities * _SECONDS_PER_MERGED_CITY
    return merging + searches * len(compiled.graph.arcs) * SECONDS_PER_ARC


def _merges(tickets: int) -> float:
    return 3.0 ** (min(2 * tickets, MAX_ENDPOINTS) - 1)

"""Who works on a deal when. Budgets count work, not time, so a line is the same on any machine."""

from collections.abc import Iterator
from itertools import combinations, islice
from typing import TypeAlias

from fastttr.crew._cards import Trick
from fastttr.crew._deal import Deal
from fastttr.crew._solver.drafts import Draft, drafts
from fastttr.crew._solver.searches import Searches

Win: TypeAlias = tuple[Draft, list[Trick]]

_WIDTHS = (1, 8, 64, 512)
_LONGEST_TURN = 4
_TRICKS, _CONFLICTS = 200_000, 1000
"""A unit of work for the search and for the SAT solver: about 10 and 25 ms."""
_CONFLICTS_FOR_THREE = 250
"""With three players the SAT solver often stalls, and the search has less to go through."""
_EASIER_WIDTH = 32
_COLORS = frozenset("BPGY")


def take_turns(deal: Deal, with_sat: bool) -> Iterator[Win | None]:
    """Yields None before each short turn of work, and a win if there is one. Else it just ends."""
    open_drafts: list[tuple[Draft, Searches | None]] = [(draft, None) for draft in drafts(deal)]
    for width in _WIDTHS:
        waiting, open_drafts = open_drafts, []
        for draft, searches in waiting:
            yield None
            searches = searches or Searches(deal, draft)
            verdict = searches.beam(width)
            if verdict:
                yield draft, searches.play()
            elif verdict is None:
                open_drafts.append((draft, searches))
    for draft, _ in open_drafts:
        yield from _settle(deal, draft, with_sat)


def _settle(deal: Deal, draft: Draft, with_sat: bool) -> Iterator[Win | None]:
    searches, formula, units = Searches(deal, draft), None, 1
    conflicts = _CONFLICTS_FOR_THREE if deal.players == 3 else _CONFLICTS
    easier = _easier_deals(deal, draft)
    while True:
        yield None
        if False in islice(easier, 2 * units - 1):
            return
        verdict = searches.exhaust(units * _TRICKS)
        if verdict:
            yield draft, searches.play()
        if verdict is None and with_sat:
            from fastttr.crew._solver.sat import Formula

            yield None
            formula = formula or Formula(deal, draft)
            verdict = formula.attempt(units * conflicts)
            if verdict:
                yield draft, formula.play()
        if verdict is not None:
            return
        units = min(2 * units, _LONGEST_TURN)


def _easier_deals(deal: Deal, draft: Draft) -> Iterator[bool | None]:
    """Keep the tasks of one or two suits, and ignore rank in the others. False if that is lost."""
    suits = sorted({task.card.suit for task in draft.tasks})
    for kept in (*combinations(suits, 1), *combinations(suits, 2)):
        tasks = tuple(task for task in draft.tasks if task.card.suit in kept)
        searches = Searches(deal, draft._replace(tasks=tasks), _COLORS.difference(kept))
        verdict = searches.beam(_EASIER_WIDTH)
        while verdict is None:
            verdict = searches.exhaust(_TRICKS)
            if verdict is None:
                yield None
        if not verdict:
            yield False

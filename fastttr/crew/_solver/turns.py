"""Who works on a puzzle when. Budgets count work, not time, so a line is the same anywhere."""

from collections.abc import Iterable, Iterator
from itertools import combinations, count, islice
from typing import NamedTuple, TypeAlias

from fastttr.crew._cards import Card, Trick
from fastttr.crew._solver.drafts import Draft, drafts
from fastttr.crew._solver.puzzle import Puzzle
from fastttr.crew._solver.searches import Searches
from fastttr.crew._tasks import Task


class Win(NamedTuple):
    draft: Draft
    play: list[Trick]
    # Cards that changed hands, in the order of the players who gave them.
    draw: tuple[Card, ...] = ()
    signal: tuple[Card, ...] = ()
    direction: int = 0

    def tasks(self) -> tuple[Task, ...]:
        """An open task goes to the player who takes it."""
        if not any(self.draft.quotas):
            return self.draft.tasks
        takers = {card: trick.winner for trick in self.play for card in trick}
        return tuple(
            Task(task.card, takers[task.card], task.token) if task.player is None else task
            for task in self.draft.tasks
        )


Turns: TypeAlias = Iterator[Win | None]
"""Yields None before each short turn of work, and a win if there is one. Else it just ends."""

_WIDTHS = (1, 8, 64, 512)
_LONGEST_TURN = 4
_TRICKS, _CONFLICTS = 200_000, 1000
"""A unit of work for the search and for the SAT solver: about 10 and 25 ms."""
_CONFLICTS_FOR_THREE = 250
"""With three players the SAT solver often stalls, and the search has less to go through."""
_EASIER_WIDTH = 32
_FIRST_SHARE, _GROWTH = 8, 6
"""The turns that a draft gets while others wait, and the factor by which those grow."""
_MOST_KEPT = 256
"""Tables are kept between beams for only so many drafts."""
_COLORS = frozenset("BPGY")


def take_turns(puzzle: Puzzle, with_sat: bool) -> Turns:
    if not puzzle.tricks:
        for draft in drafts(puzzle):
            if not draft.tasks and not any(rule.at_least for rule in draft.rules.counts):
                yield Win(draft, [])
        return
    in_turn: Iterable[tuple[Draft, Searches | None]] = ((draft, None) for draft in drafts(puzzle))
    for width in _WIDTHS:
        waiting: list[tuple[Draft, Searches | None]] = []
        for draft, searches in in_turn:
            yield None
            searches = searches or Searches(puzzle, draft)
            verdict = searches.beam(width)
            if verdict:
                yield _win(puzzle, draft, searches)
            elif verdict is None:
                waiting.append((draft, searches if len(waiting) < _MOST_KEPT else None))
        in_turn = waiting
    yield from _settle_all(puzzle, [draft for draft, _ in waiting], with_sat)


def glance(puzzle: Puzzle) -> Win | None:
    """A win that takes no effort to find. None proves nothing."""
    for draft in islice(drafts(puzzle), _MOST_KEPT):
        searches = Searches(puzzle, draft)
        for width in _WIDTHS[:2]:
            verdict = searches.beam(width)
            if verdict:
                return _win(puzzle, draft, searches)
            if verdict is not None:
                break
    return None


def _settle_all(puzzle: Puzzle, waiting: list[Draft], with_sat: bool) -> Turns:
    """A hard draft must not hold up an easy one. Each starts afresh, as its tables are large."""
    for level in count():
        in_turn, waiting = waiting, []
        if not in_turn:
            return
        for draft in in_turn:
            is_last = draft is in_turn[-1] and not waiting
            for turn, win in enumerate(_settle(puzzle, draft, with_sat)):
                yield win
                if turn >= _FIRST_SHARE * _GROWTH**level and not is_last:
                    waiting.append(draft)
                    break


def _settle(puzzle: Puzzle, draft: Draft, with_sat: bool) -> Turns:
    searches, formula, units = Searches(puzzle, draft), None, 1
    conflicts = _CONFLICTS_FOR_THREE if len(puzzle.hands) == 3 else _CONFLICTS
    easier = _easier_deals(puzzle, draft)
    while True:
        yield None
        if False in islice(easier, 2 * units - 1):
            return
        verdict = searches.exhaust(units * _TRICKS)
        if verdict:
            yield _win(puzzle, draft, searches)
        if verdict is None and with_sat:
            from fastttr.crew._solver.sat import Formula

            yield None
            formula = formula or Formula(puzzle, draft)
            verdict = formula.attempt(units * conflicts)
            if verdict:
                yield until_won(puzzle, draft, formula.play())
        if verdict is not None:
            return
        units = min(2 * units, _LONGEST_TURN)


def _win(puzzle: Puzzle, draft: Draft, searches: Searches) -> Win:
    play = searches.play()
    if not draft.aims:
        return Win(draft, play)
    return until_won(puzzle, draft, tuple(card for trick in play for card in trick))


def until_won(puzzle: Puzzle, draft: Draft, line: tuple[Card, ...]) -> Win:
    """A winning line, without the tricks that come after the mission is won."""
    replay = Searches(puzzle._replace(played=line), draft._replace(aims=()))
    replay.beam(1)
    return Win(draft, replay.play())


def _easier_deals(puzzle: Puzzle, draft: Draft) -> Iterator[bool | None]:
    """Keep what concerns one or two suits, and ignore rank in the others. False if that is lost."""
    suits = sorted({task.card.suit for task in draft.tasks + draft.aims})
    choices: list[tuple[str, ...]] = []
    if draft.rules.counts:
        suits, choices = sorted(_COLORS), [()]
    for kept in (*choices, *combinations(suits, 1), *combinations(suits, 2)):
        tasks = tuple(task for task in draft.tasks if task.card.suit in kept)
        aims = tuple(task for task in draft.aims if task.card.suit in kept)
        easier = draft._replace(tasks=tasks, aims=aims)
        searches = Searches(puzzle, easier, _COLORS.difference(kept))
        verdict = searches.beam(_EASIER_WIDTH)
        while verdict is None:
            verdict = searches.exhaust(_TRICKS)
            if verdict is None:
                yield None
        if not verdict:
            yield False

"""Who works on a puzzle when, also where cards change hands.

Budgets count work, not time, so a line is the same anywhere.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations, count, islice, product
from math import prod
from random import Random
from typing import Any, NamedTuple, TypeAlias

from fastttr.crew._cards import LEFT, RIGHT, ROCKETS, Card, Trick, best_of
from fastttr.crew._deal import Deal
from fastttr.crew._solver.puzzle import Draft, Puzzle, bits, drafts, order_of, puzzle_of
from fastttr.crew._solver.searches import Searches
from fastttr.crew._tasks import Task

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

_SCOUTED_PLANS, _SCOUTED_DRAWS, _IMAGINED_DRAWS = 12, 8, 40
_GLANCES = 2000
"""So many options get a glance before any gets full work."""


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


def _take_turns(puzzle: Puzzle, with_sat: bool) -> Turns:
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


def _glance(puzzle: Puzzle) -> Win | None:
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


# Cards that change hands: the random draw, and the distress signal.

Picks: TypeAlias = tuple[Card, ...]
Option: TypeAlias = tuple[Puzzle, dict[str, Any]] | None
"""A puzzle, with what its `Win` is to say of it. None only lets the clock be read."""


def turns_for(deal: Deal, played: Picks, draw: Picks, with_sat: bool) -> Turns:
    """If the draw is not given, the win may have any."""
    puzzle = puzzle_of(deal, played)
    if draw:
        return _take_turns(puzzle.passing(draw, LEFT), with_sat)
    if deal._draw_after is None:
        return _take_turns(puzzle, with_sat)
    return _first_win(lambda: _any_draw(puzzle), with_sat)


def some_signal(deal: Deal, with_sat: bool) -> Turns:
    puzzle = puzzle_of(deal)
    colors = [[card for card in hand if card.suit != ROCKETS] for hand in deal.hands]

    def options() -> Iterator[Option]:
        for picks in _shuffled_picks(colors, "signal"):
            for direction in (LEFT, RIGHT):
                signal = {"signal": picks, "direction": direction}
                for option in _any_draw(puzzle.passing(picks, direction)):
                    yield option and (option[0], option[1] | signal)

    return _first_win(options, with_sat)


def _first_win(options: Callable[[], Iterable[Option]], with_sat: bool) -> Turns:
    for option in islice(options(), _GLANCES):
        yield None
        if option and (win := _glance(option[0])):
            yield win._replace(**option[1])
    for option in options():
        yield None
        if option:
            for win in _take_turns(option[0], with_sat):
                yield win and win._replace(**option[1])


def _any_draw(puzzle: Puzzle) -> Iterator[Option]:
    after = puzzle.deal._draw_after
    if after is None or puzzle.tricks <= after:
        yield puzzle, {}
        return
    # One draw for every opening comes first, in case the first opening is a poor one.
    for start, stop in ((0, 1), (1, None)):
        for opening in _openings(puzzle) if after else [puzzle]:
            yield None
            if not (after and _loses_a_task(opening)):
                for drawn, picks in islice(_draws(opening, "any"), start, stop):
                    yield drawn, {"draw": picks}


def sample_of_draws(
    puzzle: Puzzle, most: int, with_sat: bool
) -> tuple[list[Callable[[], Turns]], int]:
    """The work on each of some draws, and how many draws are possible."""

    def after(picks: Picks) -> Turns:
        return _take_turns(puzzle.passing(picks, LEFT), with_sat)

    hands = _unplayed(puzzle)
    sample = islice(_shuffled_picks(hands, "sample"), most)
    return [partial(after, picks) for picks in sample], prod(map(len, hands))


def _unplayed(puzzle: Puzzle) -> list[list[Card]]:
    return [[card for card in hand if card not in puzzle.played] for hand in puzzle.hands]


def _draws(puzzle: Puzzle, purpose: str) -> Iterator[tuple[Puzzle, Picks]]:
    """Every draw after the cards played, in a random order."""
    for picks in _shuffled_picks(_unplayed(puzzle), purpose):
        yield puzzle.passing(picks, LEFT), picks


def _shuffled_picks(hands: Sequence[Sequence[Card]], purpose: str) -> Iterator[Picks]:
    """Every way to pick a card from each hand, in a random order that the hands fix."""
    # Of `Random`, only the seeding and `random` are sure to stay the same in every Python.
    chance = Random(f"{purpose} {[bits(hand) for hand in hands]}").random
    hands = [sorted(hand) for hand in hands]
    total, moved = prod(map(len, hands)), dict[int, int]()
    for place in range(total):
        other = place + int(chance() * (total - place))
        number, moved[other] = moved.get(other, other), moved.get(place, place)
        picks = []
        for hand in hands:
            number, index = divmod(number, len(hand))
            picks.append(hand[index])
        yield tuple(picks)


def good_opening(puzzle: Puzzle) -> Win | None:
    """Tries a few drafts and first tricks on a few draws. Returns a win with the best of them."""
    best, most = None, 0
    for plan in islice(_plans(puzzle), _SCOUTED_PLANS):
        wins, misses = [], 0
        for drawn, picks in islice(_draws(with_opening(puzzle, plan), "scout"), _SCOUTED_DRAWS):
            if win := _glance(drawn):
                wins.append(win._replace(draw=picks))
            elif (misses := misses + 1) >= _SCOUTED_DRAWS - most:
                break
        if len(wins) > most:
            # The wins are for the settled draft, which no longer shows a handover.
            best = wins[0]._replace(draft=plan.draft._replace(tasks=plan.tasks()))
            most = len(wins)
        if not misses:
            break
    return best


def _plans(puzzle: Puzzle) -> Iterator[Win]:
    """Wins as if nothing were drawn, and then as if some draw had come before the first trick."""
    after = puzzle.deal._draw_after
    leads = puzzle.hands[puzzle.deal.leader] if after and not puzzle.played else ()
    for start in (puzzle, *(puzzle._replace(played=(card,)) for card in leads)):
        if plan := _glance(start):
            yield plan
    for drawn, _ in islice(_draws(puzzle, "plan"), _IMAGINED_DRAWS):
        plan = _glance(drawn)
        if plan and (not after or _is_first_trick(puzzle, plan.play[0])):
            yield plan


def _is_first_trick(puzzle: Puzzle, cards: Picks) -> bool:
    hands = _from_the_leader(puzzle)
    return cards[0] in hands[0] and all(
        card in _following(hand, cards[0]) for card, hand in zip(cards, hands, strict=True)
    )


def _from_the_leader(puzzle: Puzzle) -> tuple[Picks, ...]:
    return puzzle.hands[puzzle.deal.leader :] + puzzle.hands[: puzzle.deal.leader]


def _following(hand: Picks, lead: Card) -> Sequence[Card]:
    return [card for card in hand if card.suit == lead.suit] or hand


def with_opening(puzzle: Puzzle, win: Win) -> Puzzle:
    """The draft and the first trick are as in this win, because they come before the draw."""
    deal = puzzle.deal.with_draft(win.tasks(), win.draft.roles)
    return Puzzle(deal, puzzle.hands, tuple(win.play[0]) if deal._draw_after else ())


def _openings(puzzle: Puzzle) -> Iterator[Puzzle]:
    """Every way to finish the first trick."""
    hands = _from_the_leader(puzzle)
    for lead in puzzle.played[:1] or hands[0]:
        played = puzzle.played or (lead,)
        for cards in product(*(_following(hand, lead) for hand in hands[len(played) :])):
            yield puzzle._replace(played=played + cards)


def _loses_a_task(opening: Puzzle) -> bool:
    """Whether the first trick is lost whatever is drawn, which spares trying each draw."""
    trick = opening.played
    best = best_of(trick)
    winner = next(seat for seat, hand in enumerate(opening.hands) if best in hand)
    for draft in drafts(opening):
        owners = [task.player for task in draft.tasks if task.card in trick]
        may_take = set(owners) <= {None, winner} and owners.count(None) <= draft.quotas[winner]
        pairs = order_of(draft.tasks)
        if may_take and not any(b.card in trick and a.card not in trick for a, b in pairs):
            return False
    return True

"""Tables for each suit alone, by the set of its cards that are still held.

`cost` solves an easier game in which anyone may lead the suit, or throw a card away, at any time.
It guesses at the work left; but where even that game is lost, the real one surely is.
"""

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._runtime.compiler import inlined, inner, kernel
from fastttr._runtime.records import Records
from fastttr.crew._solver.conditions import prepare_conditions
from fastttr.crew._solver.layout import (
    ALL_CARDS,
    DECK,
    LOST,
    ONE_SUIT,
    RANKS,
    ROCKETS,
    SEATS,
    SUITS,
    ProblemRecord,
    highest,
    lowest,
    of_suit,
)

_TRICK, _DISCARD, _HAND_OVER, _TRUMP = 10, 14, 24, 14
"""What each way to be rid of a card counts for."""
_LABELS = 16
"""Room for a label for each seat, and for each rank."""


@kernel
def prepare(problems: Records[ProblemRecord]) -> None:
    problem = problems[0]
    for seat in range(problem.players):
        others = 0
        for other in range(problem.players):
            if other != seat:
                others |= problem.takes[other]
        problem.must_win |= problem.hands[seat] & problem.tasks & ~others
        for card in range(DECK):
            if problem.hands[seat] >> card & 1:
                problem.holder[card] = seat
    if problem.has_conditions:
        prepare_conditions(problem)
    following = np.empty((ONE_SUIT + 1, _LABELS), np.int16)
    for suit in range(SUITS):
        held, cards = of_suit(problem.start & ALL_CARDS, suit), 0
        following[0] = 0
        while cards != held:
            cards = cards - held & held  # The next subset, in ascending order.
            _classify(problem, suit, cards, following)
            if problem.kind[suit, cards] != cards:
                problem.cost[suit, cards] = problem.cost[suit, problem.kind[suit, cards]]
            elif cards & of_suit(problem.tasks, suit):
                problem.cost[suit, cards] = _cost(problem, suit, cards << RANKS * suit)


@inlined
def _classify(problem: ProblemRecord, suit: int, cards: int, following: Ints) -> None:
    """Only the order of the cards matters, with who holds them and which are marked.

    So sets with the same sequence get one `kind`, and of a player's neighbouring cards that are
    not marked, only the lowest is `distinct`.
    """
    top = highest(cards)
    rest, label = cards ^ 1 << top, _label(problem, suit, top)
    is_alike = rest != 0 and _label(problem, suit, highest(rest)) == label
    if of_suit(problem.unranked, suit):
        is_alike = rest & of_suit(problem.hands[label], suit) != 0
    problem.distinct[suit, cards] = problem.distinct[suit, rest] | (0 if is_alike else 1 << top)
    shorter = problem.kind[suit, rest]
    if following[shorter, label] == 0:
        following[shorter, label] = cards
        for other in range(_LABELS):
            following[cards, other] = 0
    problem.kind[suit, cards] = following[shorter, label]


@inlined
def _label(problem: ProblemRecord, suit: int, rank: int) -> int:
    card = RANKS * suit + rank
    return SEATS + rank if problem.marked >> card & 1 else int(problem.holder[card])


@inner
def _cost(problem: ProblemRecord, suit: int, cards: int) -> int:
    best = _cost_by_trick(problem, suit, cards)
    rest = problem.distinct[suit, of_suit(cards, suit)] << RANKS * suit & ~problem.must_win
    while rest:
        card, rest = lowest(rest), rest & rest - 1
        if not problem.before[card] & cards:
            after = problem.cost[suit, of_suit(cards ^ 1 << card, suit)]
            best = min(best, after + _cost_to_shed(problem, card, cards))
    return best


@inlined
def _cost_to_shed(problem: ProblemRecord, card: int, cards: int) -> int:
    if not problem.tasks >> card & 1:
        return _DISCARD
    for seat in range(problem.players):
        hand = problem.hands[seat]
        if problem.takes[seat] >> card & 1 and hand & ROCKETS and not hand & cards:
            return _TRUMP
    return _HAND_OVER


@inlined
def _cost_by_trick(problem: ProblemRecord, suit: int, cards: int) -> int:
    followers = 0
    for seat in range(problem.players):
        problem.options[followers] = problem.hands[seat] & cards
        followers += problem.options[followers] != 0
    best, trick = LOST, first_trick(problem, followers)
    while trick:
        top = highest(trick)
        may_win = not problem.barred >> top & 1
        if may_win and is_in_order(problem, problem.holder[top], trick, cards ^ trick):
            best = min(best, _TRICK + problem.cost[suit, of_suit(cards ^ trick, suit)])
        trick = next_trick(problem, followers, trick)
    return best


@inlined
def is_in_order(problem: ProblemRecord, winner: int, trick: int, held: int) -> bool:
    """Whether the winner may take these cards now, while those are still held."""
    tasks = trick & problem.tasks
    if tasks & ~problem.takes[winner]:
        return False
    while tasks:
        if problem.before[lowest(tasks)] & held:
            return False
        tasks &= tasks - 1
    return True


@inlined
def first_trick(problem: ProblemRecord, players: int) -> int:
    """The lowest card of each of the first few `options`."""
    trick = 0
    for i in range(players):
        trick |= problem.options[i] & -problem.options[i]
    return trick


@inlined
def next_trick(problem: ProblemRecord, players: int, trick: int) -> int:
    """Step like an odometer over the `options`. 0 after the last."""
    for i in range(players):
        options = problem.options[i]
        card = trick & options
        higher = options & -(card << 1)
        if higher:
            return int(trick ^ card | higher & -higher)
        trick = trick ^ card | options & -options
    return 0

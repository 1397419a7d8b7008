"""The positions that one trick can lead to."""

from fastttr._base.arrays import Ints
from fastttr._runtime.compiler import inlined, inner
from fastttr._runtime.intrinsics import bit_count
from fastttr._runtime.records import Records
from fastttr.crew._solver.conditions import BROKEN, tally_after, work_left
from fastttr.crew._solver.layout import (
    ALL_CARDS,
    COLORS,
    LEADER_SHIFT,
    LOST,
    ONE_SUIT,
    QUOTA_BITS,
    QUOTA_SHIFT,
    RANKS,
    ROCKETS,
    SUITS,
    ChoiceRecord,
    ProblemRecord,
    highest,
    leader_in,
    lowest,
    of_suit,
)
from fastttr.crew._solver.suits import first_trick, is_in_order, next_trick

_HASH = 0x2545F4914F6CDD1D
_HASH_SHIFT = 32
_PROBES = 8


@inner
def list_choices(
    problem: ProblemRecord, now: ChoiceRecord, tricks: int, choices: Records[ChoiceRecord]
) -> int:
    """Fill `choices`, leaving out lost positions. `tricks` counts this one. Returns how many."""
    position, tally = now.position, now.tally
    held, leader = position & ALL_CARDS, leader_in(position)
    distinct = size = 0
    for suit in range(SUITS):
        distinct |= problem.distinct[suit, of_suit(held, suit)] << RANKS * suit
    distinct = distinct & ~problem.withheld[tricks] | problem.forced[tricks]
    for suit in range(SUITS):
        led = ONE_SUIT << RANKS * suit
        if problem.hands[leader] & distinct & led:
            for seat in range(problem.players):
                hand = problem.hands[seat] & distinct
                problem.options[seat] = hand & led if hand & led else hand
            trick = first_trick(problem, problem.players)
            while trick:
                winners = 1 << highest(trick & (led | ROCKETS))
                winners = trick & led if winners & problem.unranked else winners
                while winners:
                    card, winners = lowest(winners), winners & winners - 1
                    if is_in_order(problem, problem.holder[card], trick, held ^ trick):
                        choices[size].tally = tally
                        size += _add(problem, position, trick, card, tricks - 1, choices[size])
                trick = next_trick(problem, problem.players, trick)
    return size


@inlined
def _add(
    problem: ProblemRecord, position: int, trick: int, card: int, tricks: int, choice: ChoiceRecord
) -> bool:
    """`card` takes the trick, and `tricks` are left after it."""
    held, winner, cost = position & ALL_CARDS ^ trick, problem.holder[card], 0
    for suit in range(COLORS):
        cost += problem.cost[suit, of_suit(held, suit)]
    if cost >= LOST or (tricks > 0 and trick & problem.final) or (tricks == 0 and cost > 0):
        return False
    quotas, taken = position >> QUOTA_SHIFT, bit_count(trick & problem.open_tasks)
    if taken > quotas >> QUOTA_BITS * winner & (1 << QUOTA_BITS) - 1:
        return False
    quotas -= taken << QUOTA_BITS * winner
    if problem.has_conditions:
        choice.tally = tally_after(problem, choice.tally, trick, card, held, tricks)
        if choice.tally == BROKEN:
            return False
        cost += work_left(problem, choice.tally, held, tricks)
    choice.position = held | winner << LEADER_SHIFT | quotas << QUOTA_SHIFT
    choice.cost = cost and cost + _lack_of_room(problem, held)
    return int(bit_count(held & problem.must_win)) <= tricks


@inlined
def _lack_of_room(problem: ProblemRecord, held: int) -> int:
    """Rockets and suits that a player lacks give the crew room to move."""
    cost: int = 2 * (4 - bit_count(held & ROCKETS))
    for seat in range(problem.players):
        for suit in range(COLORS):
            cost += of_suit(problem.hands[seat] & held, suit) != 0
    return cost


@inlined
def is_new(problem: ProblemRecord, choice: ChoiceRecord, seen: Ints) -> bool:
    """Note a position. It may be called new twice, but is never wrongly called old.

    With rules, an entry takes two words, and the second is the tally.
    """
    key, tally = choice.position & ~ALL_CARDS, choice.tally
    for suit in range(SUITS):
        key |= problem.kind[suit, of_suit(choice.position & ALL_CARDS, suit)] << RANKS * suit
    mixed, words = key + tally * _HASH, 2 if problem.rule_count else 1
    slot = (mixed ^ mixed >> _HASH_SHIFT) * _HASH >> _HASH_SHIFT & len(seen) - words
    for probe in range(_PROBES):
        place = slot ^ probe * words
        if seen[place] == key and (words == 1 or seen[place + 1] == tally):
            return False
        if seen[place] == 0:
            slot = place
            break
    seen[slot + words - 1] = tally
    seen[slot] = key
    return True


@inlined
def copy_choice(target: ChoiceRecord, source: ChoiceRecord) -> None:
    target.position, target.tally = source.position, source.tally
    target.cost, target.parent = source.cost, source.parent

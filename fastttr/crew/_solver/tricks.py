"""The positions that one trick can lead to."""

from fastttr._base.arrays import Ints
from fastttr._runtime.compiler import inlined, inner
from fastttr._runtime.intrinsics import bit_count
from fastttr._runtime.records import Records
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
    problem: ProblemRecord, position: int, tricks: int, choices: Records[ChoiceRecord]
) -> int:
    """Fill `choices`, leaving out lost positions. `tricks` counts this one. Returns how many."""
    held, leader = position & ALL_CARDS, leader_in(position)
    distinct = size = 0
    for suit in range(SUITS):
        distinct |= problem.distinct[suit, of_suit(held, suit)] << RANKS * suit
    for suit in range(SUITS):
        led = ONE_SUIT << RANKS * suit
        if problem.hands[leader] & held & led:
            for seat in range(problem.players):
                hand = problem.hands[seat] & distinct
                problem.options[seat] = hand & led if hand & led else hand
            trick = first_trick(problem, problem.players)
            while trick:
                winners = 1 << highest(trick & (led | ROCKETS))
                winners = trick & led if winners & problem.unranked else winners
                while winners:
                    winner, winners = problem.holder[lowest(winners)], winners & winners - 1
                    if is_in_order(problem, winner, trick, held ^ trick):
                        size += _add(problem, position, trick, winner, tricks - 1, choices[size])
                trick = next_trick(problem, problem.players, trick)
    return size


@inlined
def _add(
    problem: ProblemRecord,
    position: int,
    trick: int,
    winner: int,
    tricks: int,
    choice: ChoiceRecord,
) -> bool:
    held, cost = position & ALL_CARDS ^ trick, 0
    for suit in range(COLORS):
        cost += problem.cost[suit, of_suit(held, suit)]
    if cost >= LOST or (tricks > 0 and trick & problem.final) or (tricks == 0 and cost > 0):
        return False
    quotas, taken = position >> QUOTA_SHIFT, bit_count(trick & problem.open_tasks)
    if taken > quotas >> QUOTA_BITS * winner & (1 << QUOTA_BITS) - 1:
        return False
    quotas -= taken << QUOTA_BITS * winner
    choice.position = held | winner << LEADER_SHIFT | quotas << QUOTA_SHIFT
    choice.cost = cost and cost + _lack_of_room(problem, held, winner)
    return int(bit_count(held & problem.must_win)) <= tricks


@inlined
def _lack_of_room(problem: ProblemRecord, held: int, leader: int) -> int:
    """Rockets and suits that a player lacks give the crew room to move."""
    cost: int = 2 * (4 - bit_count(held & ROCKETS))
    for seat in range(problem.players):
        for suit in range(COLORS):
            cost += of_suit(problem.hands[seat] & held, suit) != 0
    return cost


@inlined
def is_new(problem: ProblemRecord, position: int, seen: Ints) -> bool:
    """Note a position. It may be called new twice, but is never wrongly called old."""
    key = position & ~ALL_CARDS
    for suit in range(SUITS):
        key |= problem.kind[suit, of_suit(position & ALL_CARDS, suit)] << RANKS * suit
    slot = (key ^ key >> _HASH_SHIFT) * _HASH >> _HASH_SHIFT & len(seen) - 1
    for probe in range(_PROBES):
        if seen[slot ^ probe] == key:
            return False
        if seen[slot ^ probe] == 0:
            slot ^= probe
            break
    seen[slot] = key
    return True

"""What a trick does to the rules, and a guess at how hard the rest of them is to keep.

The guess shares the tricks that are left among the cards, by their strength. A colour card's
strength depends on its *tier*: how many higher cards of its suit the other players hold.
"""

from fastttr._runtime.compiler import inlined, inner
from fastttr._runtime.intrinsics import bit_count
from fastttr.crew._solver.layout import (
    ALL_CARDS,
    COLORS,
    NO_LIMIT,
    ONE_SUIT,
    RANKS,
    ROCKET_SETS,
    ROCKETS,
    TALLY_BITS,
    ProblemRecord,
    RuleRecord,
    highest,
    lowest,
    of_suit,
)

BROKEN = -1
"""In place of a tally."""
_TIERS = 3
_ROCKET, _TOP, _SECOND, _THIRD = 12, 8, 4, 2
"""The strength of a rocket, and of a card in each tier. Any other card has 1."""
_WRONG_TRICK, _OWED_TRICK = 24, 6
"""The cost of a trick that a rule is expected to be out by, and of one that it still needs."""


@inner
def prepare_conditions(problem: ProblemRecord) -> None:
    for suit in range(COLORS):
        held, cards = of_suit(problem.start & ALL_CARDS, suit), 0
        while cards != held:
            cards = cards - held & held  # The next subset, in ascending order.
            bottom = cards & -cards
            holder = problem.holder[RANKS * suit + lowest(cards)]
            tier = bit_count(cards & ~of_suit(problem.hands[holder], suit))
            placed = bottom << RANKS * tier if tier < _TIERS else 0
            problem.tiers[suit, cards] = problem.tiers[suit, cards ^ bottom] | placed
    for i in range(problem.rule_count):
        rule = problem.rules[i]
        for rockets in range(ROCKET_SETS if rule.containing == ALL_CARDS else 0):
            for seat in range(problem.players):
                rule.sure[rockets] += _sure_tricks(problem, rule, seat, rockets << RANKS * COLORS)


@inner
def _sure_tricks(problem: ProblemRecord, rule: RuleRecord, seat: int, rockets: int) -> int:
    """A rocket takes a trick, unless it falls under another player's higher one or is left over."""
    hand, covers, sure = problem.hands[seat], 0, 0
    while rockets:
        rocket = 1 << highest(rockets)
        rockets ^= rocket
        if not rocket & hand:
            covers += 1
        elif rocket & rule.winners:
            covers, sure = max(0, covers - 1), sure + (covers == 0)
    spare_cards: int = bit_count(hand) - problem.tricks
    return max(0, sure - spare_cards)


@inlined
def _count(tally: int, rule: int) -> int:
    return tally >> TALLY_BITS * rule & NO_LIMIT


@inlined
def _window(rule: RuleRecord, tricks: int) -> int:
    """How many of the tricks that are left may count."""
    return int(bit_count(rule.tricks & (1 << tricks) - 1))


@inlined
def _possible(rule: RuleRecord, held: int, tricks: int) -> int:
    cards = min(bit_count(rule.winners & held), bit_count(rule.containing & held))
    return min(_window(rule, tricks), int(cards))


@inner
def tally_after(
    problem: ProblemRecord, tally: int, trick: int, card: int, held: int, tricks: int
) -> int:
    """`card` takes the trick, and `held` and `tricks` are left. BROKEN if a rule cannot be kept."""
    waiting = trick & problem.ordered
    while waiting:
        if problem.waits_for[lowest(waiting)] & (held | trick):
            return BROKEN
        waiting &= waiting - 1
    for i in range(problem.rule_count):
        rule, count = problem.rules[i], _count(tally, i)
        fits = rule.winners >> card & rule.tricks >> tricks & 1 and rule.containing & trick
        if fits and count < rule.enough:
            count, tally = count + 1, tally + (1 << TALLY_BITS * i)
        sure = max(0, rule.sure[of_suit(held, COLORS)] - (tricks - _window(rule, tricks)))
        if count + sure > rule.at_most or count + _possible(rule, held, tricks) < rule.at_least:
            return BROKEN
    return tally if _is_balanced(problem, tally) else BROKEN


@inlined
def _is_balanced(problem: ProblemRecord, tally: int) -> bool:
    if not problem.gap:
        return True
    fewest = most = _count(tally, 0) + problem.rules[0].head_start
    for seat in range(1, problem.players):
        taken = _count(tally, seat) + problem.rules[seat].head_start
        fewest, most = min(fewest, taken), max(most, taken)
    return most - fewest <= problem.gap


@inner
def work_left(problem: ProblemRecord, tally: int, held: int, tricks: int) -> int:
    """0 just when every condition holds, however play goes on."""
    if not tricks:
        return 0
    top = second = third = 0
    for suit in range(COLORS):
        tiers = problem.tiers[suit, of_suit(held, suit)]
        top |= (tiers & ONE_SUIT) << RANKS * suit
        second |= (tiers >> RANKS & ONE_SUIT) << RANKS * suit
        third |= (tiers >> 2 * RANKS) << RANKS * suit
    per_strength = _WRONG_TRICK * tricks / _strength(held, top, second, third)
    cost = int(problem.gap > 0 or _is_waiting(problem, held))
    for i in range(problem.rule_count):
        rule, count = problem.rules[i], _count(tally, i)
        owed, room = max(0, rule.at_least - count), rule.at_most - count
        if owed or _possible(rule, held, tricks) > room:
            cost += 1 + _OWED_TRICK * owed
            if rule.containing == ALL_CARDS:
                expected = int(per_strength * _strength(held & rule.winners, top, second, third))
                room += tricks - _window(rule, tricks)
                cost += max(0, _WRONG_TRICK * owed - expected, expected - _WRONG_TRICK * room)
    return cost


@inlined
def _is_waiting(problem: ProblemRecord, held: int) -> bool:
    waiting = held & problem.ordered
    while waiting and not problem.waits_for[lowest(waiting)] & held:
        waiting &= waiting - 1
    return waiting != 0


@inlined
def _strength(cards: int, top: int, second: int, third: int) -> int:
    strength = bit_count(cards) + (_ROCKET - 1) * bit_count(cards & ROCKETS)
    strength += (_TOP - 1) * bit_count(cards & top) + (_SECOND - 1) * bit_count(cards & second)
    return int(strength + (_THIRD - 1) * bit_count(cards & third))

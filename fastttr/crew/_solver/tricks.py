"""A deal as the kernels read it, and the positions that one trick can lead to.

A set of cards is an integer with one bit for each card's number. A *position* is one integer too:
the cards still held, then the leader, then how many more open tasks each player may take.
Conditions become *rules*, and a second integer, the *tally*, has each rule's count of tricks.
"""

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from fastttr._base.arrays import Ints
from fastttr._runtime.compiler import inlined, inner, kernel, portable
from fastttr._runtime.intrinsics import bit_count
from fastttr._runtime.records import Record, Records, dtype_of, field
from fastttr.crew._cards import DECK_SIZE, RANKS

COLORS = 4
SUITS = COLORS + 1
SEATS = 5
MAX_TRICKS = 20
MAX_CHOICES = 8**5
"""The most ways to play one trick: five players with eight cards each."""

ONE_SUIT = (1 << RANKS) - 1
ALL_CARDS = (1 << DECK_SIZE) - 1
ROCKETS = ALL_CARDS & ONE_SUIT << COLORS * RANKS
LEADER_SHIFT, QUOTA_SHIFT, QUOTA_BITS = DECK_SIZE, DECK_SIZE + 3, 4
LOST = 10_000
"""The cost of a suit whose tasks can no longer be fulfilled."""
UNDECIDED, REFUTED = -1, 0
"""A search returns one of these, or the number of tricks in its winning line."""
MAX_RULES, TALLY_BITS = 15, 4
NO_LIMIT = (1 << TALLY_BITS) - 1
"""More tricks than a game has."""
ROCKET_SETS = 1 << DECK_SIZE - COLORS * RANKS

BROKEN = -1
"""In place of a tally."""
_TIERS = 3
_ROCKET, _TOP, _SECOND, _THIRD = 12, 8, 4, 2
"""The strength of a rocket, and of a card in each tier. Any other card has 1."""
_WRONG_TRICK, _OWED_TRICK = 24, 6
"""The cost of a trick that a rule is expected to be out by, and of one that it still needs."""

_TRICK, _DISCARD, _HAND_OVER, _TRUMP = 10, 14, 24, 14
"""What each way to be rid of a card counts for."""
_LABELS = 16
"""Room for a label for each seat, and for each rank."""

_HASH = 0x2545F4914F6CDD1D
_HASH_SHIFT = 32
_PROBES = 8


class RuleRecord(Record):
    """Limits on a count of tricks."""

    winners: int = field(np.int64)  # The cards with which a trick counts.
    containing: int = field(np.int64)  # One of these must fall in it.
    tricks: int = field(np.int64)  # Bit n is for the trick that has n more after it.
    at_least: int = field(np.int64)
    at_most: int = field(np.int64)
    enough: int = field(np.int64)  # The count stops here, so that more positions are alike.
    head_start: int = field(np.int64)  # In a balance, the tricks that this player has already.
    # Filled by `prepare`. By the set of rockets still held, how many must take a trick that counts.
    sure: Ints = field(np.int8, ROCKET_SETS)


RULE = dtype_of(RuleRecord)


class ProblemRecord(Record):
    players: int = field(np.int64)
    tricks: int = field(np.int64)
    start: int = field(np.int64)
    hands: Ints = field(np.int64, SEATS)
    takes: Ints = field(np.int64, SEATS)  # The task cards that each player may take.
    tasks: int = field(np.int64)
    open_tasks: int = field(np.int64)  # Those that go to whoever takes them, within the quotas.
    final: int = field(np.int64)  # A task card that must fall in the last trick.
    before: Ints = field(np.int64, DECK_SIZE)  # For a task card, those that may not fall after it.
    unranked: int = field(np.int64)  # In an easier deal, the suits in which any card may win.
    marked: int = field(np.int64)  # Cards that no neighbour in rank can stand in for.
    # By the tricks left: cards that are known to fall, and the other cards of their players.
    forced: Ints = field(np.int64, MAX_TRICKS)
    withheld: Ints = field(np.int64, MAX_TRICKS)
    # The conditions.
    has_conditions: int = field(np.int64)
    rules: Records[RuleRecord] = field(RULE, MAX_RULES)
    rule_count: int = field(np.int64)
    gap: int = field(np.int64)  # If not 0, the first rules count each seat's tricks, for a balance.
    barred: int = field(np.int64)  # Cards that may never take a trick.
    ordered: int = field(np.int64)  # Cards that wait for others.
    waits_for: Ints = field(np.int64, DECK_SIZE)
    # Filled by `prepare`.
    holder: Ints = field(np.int64, DECK_SIZE)
    must_win: int = field(np.int64)  # Task cards that only their own holder may take.
    # By suit, and by the set of its cards that are still held.
    cost: Ints = field(np.int16, (SUITS, ONE_SUIT + 1))
    distinct: Ints = field(np.int16, (SUITS, ONE_SUIT + 1))
    kind: Ints = field(np.int16, (SUITS, ONE_SUIT + 1))
    tiers: Ints = field(np.int32, (COLORS, ONE_SUIT + 1))  # The cards of each tier.
    # Working memory for going through the ways to play a trick.
    options: Ints = field(np.int64, SEATS)


class ChoiceRecord(Record):
    position: int = field(np.int64)
    tally: int = field(np.int64)
    cost: int = field(np.int32)  # A guess at the work left: 0 just when the mission is won.
    parent: int = field(np.int32)


PROBLEM, CHOICE = dtype_of(ProblemRecord), dtype_of(ChoiceRecord)


@inlined
def lowest(cards: int) -> int:
    return int(trailing_zeros(cards))  # type: ignore[call-arg]


@inlined
def highest(cards: int) -> int:
    return 63 - int(leading_zeros(cards))  # type: ignore[call-arg]


@inlined
def of_suit(cards: int, suit: int) -> int:
    """A suit's cards, moved down to the lowest bits."""
    return cards >> RANKS * suit & ONE_SUIT


@portable
def leader_in(position: int) -> int:
    return position >> LEADER_SHIFT & (1 << QUOTA_SHIFT - LEADER_SHIFT) - 1


# The positions that one trick can lead to.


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
            trick = _first_trick(problem, problem.players)
            while trick:
                winners = 1 << highest(trick & (led | ROCKETS))
                winners = trick & led if winners & problem.unranked else winners
                while winners:
                    card, winners = lowest(winners), winners & winners - 1
                    if _is_in_order(problem, problem.holder[card], trick, held ^ trick):
                        choices[size].tally = tally
                        size += _add(problem, position, trick, card, tricks - 1, choices[size])
                trick = _next_trick(problem, problem.players, trick)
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
        choice.tally = _tally_after(problem, choice.tally, trick, card, held, tricks)
        if choice.tally == BROKEN:
            return False
        cost += _work_left(problem, choice.tally, held, tricks)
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


# What a trick does to the rules, and a guess at how hard the rest of them is to keep. The guess
# shares the tricks that are left among the cards, by their strength. A colour card's strength
# depends on its *tier*: how many higher cards of its suit the other players hold.


@inner
def _prepare_conditions(problem: ProblemRecord) -> None:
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
        if rule.containing == ALL_CARDS:
            for rockets in range(ROCKET_SETS):
                for seat in range(problem.players):
                    rule.sure[rockets] += _sure_tricks(
                        problem, rule, seat, rockets << RANKS * COLORS
                    )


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
def _tally_after(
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
def _work_left(problem: ProblemRecord, tally: int, held: int, tricks: int) -> int:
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


# Tables for each suit alone, by the set of its cards that are still held. `cost` solves an easier
# game in which anyone may lead the suit, or throw a card away, at any time. It guesses at the work
# left; but where even that game is lost, the real one surely is.


@kernel
def prepare(problems: Records[ProblemRecord]) -> None:
    problem = problems[0]
    for seat in range(problem.players):
        others = 0
        for other in range(problem.players):
            if other != seat:
                others |= problem.takes[other]
        problem.must_win |= problem.hands[seat] & problem.tasks & ~others
        for card in range(DECK_SIZE):
            if problem.hands[seat] >> card & 1:
                problem.holder[card] = seat
    if problem.has_conditions:
        _prepare_conditions(problem)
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
    best, trick = LOST, _first_trick(problem, followers)
    while trick:
        top = highest(trick)
        may_win = not problem.barred >> top & 1
        if may_win and _is_in_order(problem, problem.holder[top], trick, cards ^ trick):
            best = min(best, _TRICK + problem.cost[suit, of_suit(cards ^ trick, suit)])
        trick = _next_trick(problem, followers, trick)
    return best


@inlined
def _is_in_order(problem: ProblemRecord, winner: int, trick: int, held: int) -> bool:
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
def _first_trick(problem: ProblemRecord, players: int) -> int:
    """The lowest card of each of the first few `options`."""
    trick = 0
    for i in range(players):
        trick |= problem.options[i] & -problem.options[i]
    return trick


@inlined
def _next_trick(problem: ProblemRecord, players: int, trick: int) -> int:
    """Step like an odometer over the `options`. 0 after the last."""
    for i in range(players):
        options = problem.options[i]
        card = trick & options
        higher = options & -(card << 1)
        if higher:
            return int(trick ^ card | higher & -higher)
        trick = trick ^ card | options & -options
    return 0

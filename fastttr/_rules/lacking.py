"""The fewest further cards with which one hand pays for several routes.

Each gray route takes one colour, so this is bin packing, by branch and bound. Coloured cards leave
*gaps*, which locomotives fill. Where a route takes no locomotives, its coloured cards are
*required*. Tunnels' extra cards are not counted.
"""

from collections.abc import Sequence

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._board.constants import CARD_KINDS, LOCOMOTIVE
from fastttr._rules.paying import (
    ANY_COLOR,
    PRICE,
    Price,
    after_sets,
    colored_spaces,
    required_colored,
)
from fastttr._runtime.compiler import inlined, inner, separate
from fastttr._runtime.records import Record, Records, dtype_of, field
from fastttr._runtime.stack import stack_maker

MOST_ROUTES = 256
_MOST_STEPS = 1_000_000
"""A few hundredths of a second. The first try takes a step a route, so there is an answer."""
_NO_PILE = -1
_TOO_MANY = 1 << 40


class _GrayRecord(Record):
    spaces: int = field(np.int32)
    required: int = field(np.int32)


class SharingRecord(Record):
    """Room for the search, and then the best way to share out the hand."""

    # The hand less the spaces of coloured routes, and of ferries' locomotives. It may be negative.
    spare: Ints = field(np.int64, CARD_KINDS)
    beyond_required: Ints = field(np.int64, CARD_KINDS)  # The hand less only required cards.
    steps: int = field(np.int64)
    gray_count: int = field(np.int64)
    grays: Records[_GrayRecord] = field(dtype_of(_GrayRecord), MOST_ROUTES)  # Longest first.
    colors: Ints = field(np.int8, MOST_ROUTES)  # For each of them.
    trial: Ints = field(np.int8, MOST_ROUTES + 1)


class _SetsRecord(Record):
    """By place in a list of routes."""

    places: Ints = field(np.int64, MOST_ROUTES)
    prices: Sequence[Price] = field(PRICE, MOST_ROUTES)  # What is left to pay beside the sets.
    sets: Ints = field(np.int64, MOST_ROUTES)
    best_sets: Ints = field(np.int64, MOST_ROUTES)


new_sharing = stack_maker(dtype_of(SharingRecord))
_new_sets = stack_maker(dtype_of(_SetsRecord))


@inner
def cards_lacking(prices: Sequence[Price], routes: Ints, hand: Ints) -> int:
    """For at most MOST_ROUTES route ids. It is an upper bound if `share_hand` gives up."""
    return share_hand(prices, routes, hand, new_sharing())


@inner
def share_hand(prices: Sequence[Price], routes: Ints, hand: Ints, sharing: SharingRecord) -> int:
    """`cards_lacking`, which leaves its way in `sharing`, for `is_exact` and `name_cards`."""
    sharing.steps = 0
    lacking, has_sets = _share_singly(prices, routes, hand, sharing)
    if has_sets and lacking:
        return _share_with_sets(prices, routes, hand, sharing, lacking)
    return lacking


@inlined
def is_exact(sharing: SharingRecord) -> bool:
    """False if the search gave up, which takes dozens of long gray routes and a huge hand."""
    return sharing.steps < _MOST_STEPS


@inner
def name_cards(sharing: SharingRecord, pack: Ints, count: int, cards: Ints) -> None:
    """Fill `cards` with `count` that would do, as `share_hand` has just found. Call it once."""
    commonest = 0
    for color in range(LOCOMOTIVE):
        commonest = color if pack[color] > pack[commonest] else commonest
    for i in range(sharing.gray_count):
        color = sharing.colors[i]
        _give(sharing, i, color if pack[color] else commonest, 1)
    for kind in range(CARD_KINDS):
        cards[kind] = max(0, -sharing.spare[kind])
    for _ in range(sharing.spare[LOCOMOTIVE]):
        # A spare locomotive stands for the colour that is lacking most.
        best, most = _NO_PILE, 0
        for color in range(LOCOMOTIVE):
            if cards[color] > max(most, -sharing.beyond_required[color]):
                best, most = color, cards[color]
        if best != _NO_PILE:
            cards[best] -= 1
    for kind in range(CARD_KINDS):
        count -= cards[kind]
    cards[commonest] += count  # These fill up sets, so any would do.


@inner
def _share_singly(
    prices: Sequence[Price], routes: Ints, hand: Ints, sharing: SharingRecord
) -> tuple[int, bool]:
    """The cards lacking if no sets are used, and whether a route would take some."""
    spare, grays = sharing.spare, sharing.grays
    for kind in range(CARD_KINDS):
        spare[kind] = sharing.beyond_required[kind] = hand[kind]
    count = ferries = required = sets = 0
    for i in range(len(routes)):
        # No branch: a gray route is taken from the locomotives' place, which is set afterwards.
        price = prices[routes[i]]
        spare[price.color] -= colored_spaces(price)
        sharing.beyond_required[price.color] -= required_colored(price)
        grays[count].spaces, grays[count].required = colored_spaces(price), required_colored(price)
        count += price.color == ANY_COLOR
        ferries += price.ferry
        required += required_colored(price)
        sets += price.sets
    spare[LOCOMOTIVE], sharing.gray_count = hand[LOCOMOTIVE] - ferries, count
    _sort_grays(sharing)
    # Unless some cards are required, the fewest gaps are best, however many locomotives there are.
    locomotives = max(0, spare[LOCOMOTIVE]) if required else 0
    lacking = _share_colors(sharing, locomotives)
    return max(0, lacking + locomotives - spare[LOCOMOTIVE]), sets > 0


@inlined
def _sort_grays(sharing: SharingRecord) -> None:
    grays = sharing.grays
    for i in range(1, sharing.gray_count):
        spaces, required, place = grays[i].spaces, grays[i].required, i
        while place and grays[place - 1].spaces < spaces:
            before = grays[place - 1]
            grays[place].spaces, grays[place].required = before.spaces, before.required
            place -= 1
        grays[place].spaces, grays[place].required = spaces, required


@inlined
def _share_colors(sharing: SharingRecord, locomotives: int) -> int:
    """Fill in `colors`, so that the fewest coloured cards are lacking beside some locomotives."""
    grays, count = sharing.grays, sharing.gray_count
    shortest = 1
    for i in range(count):
        shortest = grays[i].spaces if grays[i].spaces > 1 else shortest
    # Most hands need no search. The largest pile is best for a route that uses all of it. Single
    # spaces take any card, so it is best for the routes next in size too.
    settled = 0
    while settled < count and not locomotives:
        pile = _largest_pile(sharing)
        if shortest < grays[settled].spaces < sharing.spare[pile]:
            break
        sharing.colors[settled] = pile
        _give(sharing, settled, pile, 1)
        settled += 1
    if settled == count:
        lacking = _lacking(sharing, 0, locomotives)
    else:
        lacking = _search(sharing, settled, 0 if locomotives else shortest, locomotives)
    for i in range(settled):
        _give(sharing, i, sharing.colors[i], -1)
    return lacking


@inner
def _search(sharing: SharingRecord, first: int, no_choice: int, locomotives: int) -> int:
    """Try colours for the gray routes from `first` on. Short ones just take the largest pile."""
    trial, count = sharing.trial, sharing.gray_count
    route, best, floor = first, _TOO_MANY, _least_lacking(sharing, first, locomotives)
    trial[first] = _NO_PILE
    while route >= first:
        sharing.steps += 1
        pile = _NO_PILE
        if route == count:
            lacking = _lacking(sharing, 0, locomotives)
            if lacking < best:
                best = lacking
                for i in range(first, count):
                    sharing.colors[i] = trial[i]
        elif best == _TOO_MANY:
            pile = _next_pile(sharing, _NO_PILE, locomotives)
        elif best > floor and is_exact(sharing):
            last, spaces = trial[route], sharing.grays[route].spaces
            # A pile that the route uses up is better than any smaller one.
            has_choice = last == _NO_PILE or (
                spaces > no_choice and (locomotives > 0 or sharing.spare[last] > spaces)
            )
            if has_choice and _least_lacking(sharing, route, locomotives) < best:
                pile = _next_pile(sharing, last, locomotives)
        if pile != _NO_PILE:
            _give(sharing, route, pile, 1)
            trial[route], trial[route + 1] = pile, _NO_PILE
            route += 1
        else:
            route -= 1
            if route >= first:
                _give(sharing, route, trial[route], -1)
    return best


@inlined
def _give(sharing: SharingRecord, gray: int, pile: int, times: int) -> None:
    sharing.spare[pile] -= times * sharing.grays[gray].spaces
    sharing.beyond_required[pile] -= times * sharing.grays[gray].required


@inlined
def _lacking(sharing: SharingRecord, gaps: int, locomotives: int) -> int:
    """With some more `gaps` than the piles show. Locomotives fill any but a required one."""
    required = 0
    for color in range(LOCOMOTIVE):
        gaps += max(0, -sharing.spare[color])
        required += max(0, -sharing.beyond_required[color])
    return max(required, gaps - locomotives)


@inner
def _least_lacking(sharing: SharingRecord, first: int, locomotives: int) -> int:
    """A lower bound, which lets the gray routes from `first` on mix colours."""
    cards = most = unrequired = 0
    for color in range(LOCOMOTIVE):
        cards, most = cards + max(0, sharing.spare[color]), max(most, sharing.spare[color])
        unrequired += sharing.beyond_required[color]
    wanted = covered = 0
    for i in range(first, sharing.gray_count):
        gray = sharing.grays[i]
        wanted, covered = wanted + gray.spaces, covered + min(gray.spaces, most)
        unrequired -= gray.required
    return max(-unrequired, _lacking(sharing, wanted - min(covered, cards), locomotives))


@inlined
def _largest_pile(sharing: SharingRecord) -> int:
    best = -_TOO_MANY
    for color in range(LOCOMOTIVE):
        best = max(best, sharing.spare[color] * LOCOMOTIVE + color)
    return best % LOCOMOTIVE


@inlined
def _next_pile(sharing: SharingRecord, last: int, locomotives: int) -> int:
    """The largest pile that is smaller than the last one tried. Piles of equal size are alike."""
    limit = _TOO_MANY if last == _NO_PILE else _size(sharing, last, locomotives)
    choice, largest = _NO_PILE, -1
    for color in range(LOCOMOTIVE):
        size = _size(sharing, color, locomotives)
        if largest < size < limit:
            choice, largest = color, size
    return choice


@inlined
def _size(sharing: SharingRecord, color: int, locomotives: int) -> int:
    """A pile's spare cards and then, if it matters, those that are not required."""
    unrequired = max(0, sharing.beyond_required[color]) if locomotives else 0
    size: int = (max(0, sharing.spare[color]) << 20) + unrequired
    return size


@separate
@inner
def _share_with_sets(
    prices: Sequence[Price], routes: Ints, hand: Ints, sharing: SharingRecord, best: int
) -> int:
    """Try each number of sets on each route, to do better than the `best` without any."""
    room, count = _new_sets(), len(routes)
    short, smallest = 0, _TOO_MANY  # The cards that the routes take beyond the hand's size.
    for kind in range(CARD_KINDS):
        short -= hand[kind]
    for i in range(count):
        price = prices[routes[i]]
        short += price.length
        smallest = min(smallest, price.set_size) if price.sets else smallest
        room.places[i], room.sets[i], room.best_sets[i] = i, 0, 0
    floor = max(0, best - (best - short) // smallest)  # Only cards that are left over can help.
    if best == floor:
        return best
    place = 0
    while place < count and best > floor and is_exact(sharing):
        # The sets are counted up like the digits of a number.
        price = prices[routes[place]]
        if room.sets[place] == price.sets or short + price.set_size - 1 >= best:
            short -= room.sets[place] * (price.set_size - 1)
            room.sets[place] = 0
            place += 1
            continue
        room.sets[place] += 1
        short += price.set_size - 1
        lacking = max(short, _share_beside(prices, routes, hand, sharing, room, room.sets))
        if lacking < best:
            best = lacking
            for i in range(count):
                room.best_sets[i] = room.sets[i]
        place = 0
    steps, sharing.steps = sharing.steps, 0  # The best way is found again, for `name_cards`.
    _share_beside(prices, routes, hand, sharing, room, room.best_sets)
    sharing.steps = steps
    return best


@inner
def _share_beside(
    prices: Sequence[Price],
    routes: Ints,
    hand: Ints,
    sharing: SharingRecord,
    room: _SetsRecord,
    sets: Ints,
) -> int:
    """The cards lacking for the spaces that some sets leave."""
    for i in range(len(routes)):
        left, stored = after_sets(prices[routes[i]], sets[i]), room["prices"][i]
        stored.length, stored.color, stored.ferry = left.length, left.color, left.ferry
        stored.wilds, stored.sets = left.wilds, 0
    sharing.steps += len(routes)
    return _share_singly(room.prices, room.places[: len(routes)], hand, sharing)[0]

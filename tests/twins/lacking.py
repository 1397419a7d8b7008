"""The fewest further cards for some routes, by trying every way to pay for each of them."""

from itertools import product


def ways(price):
    """Each payment as (colour, coloured cards, locomotives, cards in sets)."""
    length, color, ferry, wilds, most_sets, set_size = price
    for sets, locomotives in product(range(most_sets + 1), range(wilds + 1)):
        colored = length - sets - locomotives
        if colored >= 0 and sets + locomotives >= ferry:
            for paid in range(8) if color == 8 else [color]:
                yield paid, colored, locomotives, sets * set_size


def fewest_cards(prices, hand):
    spent = {(0,) * 10}
    for price in prices:
        following = set()
        for before, (color, colored, locomotives, in_sets) in product(spent, set(ways(price))):
            after = list(before)
            after[color] += colored
            after[8] += locomotives
            after[9] += in_sets
            following.add(tuple(after))
        spent = following

    def lacking(cards):
        short = sum(max(0, cards[kind] - hand[kind]) for kind in range(9))
        left = sum(max(0, hand[kind] - cards[kind]) for kind in range(9))
        return short + max(0, cards[9] - left)

    return min(map(lacking, spent))


def fewest_gaps(spaces, piles):
    """For gray routes alone, and no locomotives. It reaches more routes than `fewest_cards`."""
    left = {tuple(sorted(piles))}
    for size in spaces:
        left = {
            tuple(sorted((*each[:i], max(0, each[i] - size), *each[i + 1 :])))
            for each in left
            for i in range(len(each))
        }
    return sum(spaces) - sum(piles) + min(map(sum, left))

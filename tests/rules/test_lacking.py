"""The cards that a hand lacks for several routes, against trying every payment."""

import random

import numpy as np
import pytest

from fastttr._rules.lacking import cards_lacking, is_exact, name_cards, new_sharing, share_hand
from fastttr._rules.paying import ANY_COLOR, PRICE
from fastttr._runtime.compiler import kernel
from tests.twins.lacking import fewest_cards, fewest_gaps


@kernel
def _shared(prices, routes, hand, pack, cards):
    sharing = new_sharing()
    count = share_hand(prices, routes, hand, sharing)
    name_cards(sharing, pack, count, cards)
    return count, cards_lacking(prices, routes, hand), is_exact(sharing)


def lacking(prices, hand, pack=(12,) * 9):
    cards = np.zeros(9, np.int64)
    given = np.array(prices, PRICE), np.arange(len(prices)), np.array(hand), np.array(pack)
    count, again, exact = _shared(*given, cards)
    assert count == again == cards.sum()
    assert cards.min() >= 0
    return cards, exact


def gray(length):
    return (length, ANY_COLOR, 0, length, 0, 0)


def random_price(chance, with_sets):
    length = chance.randint(1, 4)
    ferry = chance.choice([0, 0, chance.randint(0, length)])
    sets = chance.choice([0, ferry, length]) if with_sets else 0
    color, wilds = chance.choice([0, 1, ANY_COLOR]), chance.choice([length, length, ferry])
    return (length, color, ferry, wilds, sets, chance.randint(1, 4) if sets else 0)


@pytest.mark.slow
@pytest.mark.parametrize("with_sets", [False, True])
def test_the_cards_are_the_fewest_and_are_enough(with_sets):
    chance = random.Random(1)
    for _ in range(150):
        prices = [random_price(chance, with_sets) for _ in range(chance.randint(0, 4 - with_sets))]
        hand = [chance.choice([0, 0, 0, 1, 2, 3, 5]) for _ in range(9)]
        cards, exact = lacking(prices, hand)
        assert exact
        assert cards.sum() == fewest_cards(prices, hand), (prices, hand)
        assert lacking(prices, hand + cards)[0].sum() == 0, (prices, hand)


def test_many_gray_routes_are_packed_exactly():
    chance = random.Random(2)
    for _ in range(150):
        spaces = [chance.randint(1, 6) for _ in range(chance.randint(3, 8))]
        piles = [chance.randint(0, 9) for _ in range(4)]
        cards, exact = lacking(list(map(gray, spaces)), piles + [0] * 5)
        assert (cards.sum(), exact) == (fewest_gaps(spaces, piles), True), (spaces, piles)


def test_the_longest_gray_route_does_not_always_take_the_largest_pile():
    assert lacking([gray(3), gray(2), gray(2)], [4, 3, 0, 0, 0, 0, 0, 0, 0])[0].sum() == 0


def test_a_gray_route_asks_for_no_colour_that_the_pack_lacks():
    cards, _ = lacking([gray(3), gray(2)], [0] * 9, pack=[0, 0, 9, 0, 0, 0, 0, 0, 9])
    assert cards.tolist() == [0, 0, 5, 0, 0, 0, 0, 0, 0]


def test_a_search_that_gives_up_says_so():
    prices = [gray(length) for length in [4, 6, 8, 10, 12, 14, 16] * 6]
    cards, exact = lacking(prices, [45, 47, 49, 51, 53, 55, 59, 61, 0])
    assert not exact
    assert cards.sum() >= 4

"""How many turns things take, by rules of thumb."""

import numpy as np

from fastttr._runtime.compiler import portable

CARDS_PER_TURN = 1.8
"""Less than two, since a face-up locomotive takes a whole turn."""


@portable
def turns_for(claims: int, cards_to_draw: int) -> float:
    return float(claims + cards_to_draw / CARDS_PER_TURN)


@portable
def cars_in_a_claim(trains: int) -> float:
    """It is 4 if a game has 40 trains or more, and maps with fewer have shorter routes."""
    return float(min(4.0, 1.5 + trains / 16))


@portable
def turns_to_lay(cars: int, cards: int, trains: int) -> float:
    """With so many cards in hand, in a game of so many trains."""
    return float(np.ceil(cars / cars_in_a_claim(trains)) + max(0, cars - cards) / CARDS_PER_TURN)

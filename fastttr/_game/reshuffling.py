"""The same position with another future: the same hands, and a shuffled deck and piles."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._game.layout import STATE
from fastttr._runtime.chance import shuffle
from fastttr._runtime.records import record_of


def reshuffled(words: Ints, players: int, seeds: Ints) -> NDArray[Any]:
    """STATE[seeds]. A ticket that a seat put under a pile stays there, since that seat knows it."""
    state = record_of(words, STATE)
    states: NDArray[Any] = np.tile(words, len(seeds)).view(STATE)
    states["stream"][:, 0] = seeds  # The deck has no order: the stream picks each card.
    is_known = (state["secrets"]["ticket_places"][:players] >= 0).any(axis=0)
    for pile in ("pile", "long_pile"):
        tickets = state[pile][: state["table"][f"{pile}_size"]]
        places = np.flatnonzero(~is_known[tickets])
        orders = np.tile(places.astype(np.int64), (len(seeds), 1))
        for order, stream in zip(orders, states["stream"], strict=True):
            shuffle(order, stream)
        states[pile][:, places] = tickets[orders]
    return states

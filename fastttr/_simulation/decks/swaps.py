"""Swapping a deck's luckiest and unluckiest tickets for others of the same points."""

from collections.abc import Sequence

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray

from fastttr._board.board import Board
from fastttr._board.pieces import Ticket, places_of
from fastttr._simulation.decks.even import NO_PAIR, EvenDeck
from fastttr._simulation.decks.pairs import pairs_of
from fastttr._simulation.decks.spread import Edges

_SWAPPED_SHARE = 0.25
_UNFAIRNESS = 8.0
"""What an edge of `_USUAL_EDGE` weighs, in the units of `EvenDeck`'s crowding."""
_USUAL_EDGE = 0.05
_UNEXPLAINED = 0.03
"""The part of an edge that comes from the rest of the deck, and not from the ticket's own path."""
_PLACE_EFFECT, _LINK_EFFECT, _LENGTH_EFFECT = 0.02, 0.02, 0.05
"""How much each is expected to move an edge, before any game is seen."""


class Swapper:
    """It learns from every deck that is played which places and links make a holder win.

    The model is a ridge regression, so it can foretell the edge of a ticket that was never played.
    """

    def __init__(self, board: Board, chance: RandomState) -> None:
        self._pairs = pairs = pairs_of(board, board.rules.trains, len(board.tickets), chance)
        self._chance = chance
        self._ids = {
            frozenset((pairs.places[a], pairs.places[b])): pair
            for pair, (a, b) in enumerate(pairs.ends.tolist())
        }
        paths = pairs.paths.toarray()
        places = np.eye(len(pairs.places))[pairs.ends].sum(axis=1)
        lengths = np.stack([pairs.cars, paths.sum(axis=1), np.ones(len(paths))], axis=1)
        # Scaled like this, every feature's coefficient is expected to be about 1.
        lengths = lengths / np.maximum(lengths.sum(axis=0) / max(len(paths), 1), 1) * 4
        self._features = np.hstack(
            [places * _PLACE_EFFECT, paths * _LINK_EFFECT, lengths * _LENGTH_EFFECT]
        )
        self._precision = np.eye(self._features.shape[1])
        self._evidence = np.zeros(self._features.shape[1])

    def learn(self, tickets: Sequence[Ticket], edges: Edges) -> None:
        for ticket, edge, error in zip(tickets, *edges, strict=True):
            if (pair := self._pair_of(ticket)) != NO_PAIR:
                features, weight = self._features[pair], 1 / (error**2 + _UNEXPLAINED**2)
                self._precision += weight * np.outer(features, features)
                self._evidence += weight * edge * features

    def swap(self, tickets: Sequence[Ticket], edges: Edges) -> list[Ticket]:
        """The deck, with its clearest outliers chosen again. One stays if nothing looks better."""
        held = [self._pair_of(ticket) for ticket in tickets]
        deck = EvenDeck(self._pairs, [ticket.points for ticket in tickets], self._chance)
        for slot, pair in enumerate(held):
            deck.put(slot, pair)
        foretold = self._foretold()
        outliers = [slot for slot in edges.outliers() if held[slot] != NO_PAIR]
        for slot in outliers[: max(1, round(len(tickets) * _SWAPPED_SHARE))]:
            foretold[held[slot]] = edges.values[slot]
            penalties = _UNFAIRNESS * (foretold / _USUAL_EDGE) ** 2
            # A printed deck may hold a pair twice, and the other copy must stay taken.
            penalties[[p for p in deck.chosen if p not in (NO_PAIR, held[slot])]] = np.inf
            deck.choose(slot, penalties)
        return [
            ticket if new == old else self._pairs.ticket(new, ticket.long)
            for ticket, old, new in zip(tickets, held, deck.chosen, strict=True)
        ]

    def _foretold(self) -> NDArray[np.float64]:
        """Each pair's edge. It is rounded, as the last bits differ from one machine to the next."""
        effects = np.linalg.solve(self._precision, self._evidence)
        edges: NDArray[np.float64] = np.round(self._features @ effects, 4)
        return edges

    def _pair_of(self, ticket: Ticket) -> int:
        """A ticket with choices has none, and is never swapped."""
        first, *others = places_of(ticket)
        return NO_PAIR if others else self._ids.get(frozenset(first), NO_PAIR)

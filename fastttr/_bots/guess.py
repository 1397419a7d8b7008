"""Guessing the opponents' tickets, and dealing by that guess.

It uses only the arithmetic that IEEE 754 fixes, so that games are the same on every machine.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import FREE, MAX_SEATS
from fastttr._bots.clues import CLUES, plain_distances, read_clues
from fastttr._bots.guess_weights import WEIGHTS
from fastttr._game.layout import (
    TICKET_SLOTS,
    BoardRecord,
    StateRecord,
    TableRecord,
    ViewRecord,
    board_in,
    view_in,
)
from fastttr._game.sampling import sample_state, unseen_tickets
from fastttr._runtime.chance import below, shuffle
from fastttr._runtime.compiler import allocating, inner, kernel, separate

_WEIGHTS = np.array(WEIGHTS)
_SQUARINGS = 10
_STRONGEST = 20.0
ROUNDS = 40
"""Of fitting the odds to the sizes of the hands."""
_GRAIN = 1 << 30
_TINY = 1e-9


@kernel
def guess_tickets(board: Ints, view: Ints, odds: NDArray[Any]) -> None:
    """`ticket_odds`, from Python."""
    ticket_odds(board_in(board), view_in(view), odds, ROUNDS)


@separate
@allocating
def ticket_odds(board: BoardRecord, view: ViewRecord, odds: NDArray[Any], rounds: int) -> None:
    """Fill odds[seat, ticket] with the chance that an opponent holds a ticket, from 0 to 1."""
    table, plain = view.table, plain_distances(board)
    clues, appeal = np.empty((TICKET_SLOTS, CLUES)), np.zeros((MAX_SEATS, TICKET_SLOTS))
    regular, long = unseen_tickets(board, view, False), unseen_tickets(board, view, True)
    for seat in range(board.players):
        if seat != view.mine.seat and table.ticket_counts[seat]:
            read_clues(board, table, seat, plain, clues)
            progress = 1 - table.trains[seat] / board.trains
            for ticket in regular:
                appeal[seat, ticket] = _appeal(clues[ticket], progress)
            for ticket in long:
                appeal[seat, ticket] = _appeal(clues[ticket], progress)
    for seat in range(MAX_SEATS):
        for ticket in range(TICKET_SLOTS):
            odds[seat, ticket] = 0
    for _ in range(rounds):
        _share_out(board, appeal, odds)
        for seat in range(board.players):
            held = float(table.ticket_counts[seat])
            long_held = _long_held(board, table, seat, odds[seat], regular, long)
            _aim_at(long_held, odds[seat], long, appeal[seat])
            _aim_at(held - long_held, odds[seat], regular, appeal[seat])


@inner
def _long_held(
    board: BoardRecord, table: TableRecord, seat: int, odds: NDArray[Any], regular: Ints, long: Ints
) -> float:
    """How many of a seat's tickets should be long ones. With two piles, everybody knows."""
    if board.mixed_tickets:
        return float(table.long_counts[seat])
    held = float(table.ticket_counts[seat])
    most = min(board.first_long_tickets, board.most_long_kept, table.opening_kept[seat])
    long_held = max(min(_total(odds, long), most), held - len(regular))
    # Where the long tickets are within their limit, they grow or shrink with the others.
    growth = held / (_total(odds, long) + _total(odds, regular) + _TINY)
    return float(min(long_held * growth, most))


@inner
def _appeal(clues: NDArray[Any], progress: float) -> float:
    """The logistic model's odds. Each clue's weight slides from its first value to its last."""
    score = 0.0
    for clue in range(CLUES):
        score += clues[clue] * (_WEIGHTS[clue, 0] * (1 - progress) + _WEIGHTS[clue, 1] * progress)
    power = 1 + max(-_STRONGEST, min(_STRONGEST, score)) / (1 << _SQUARINGS)
    for _ in range(_SQUARINGS):  # (1 + x/n)**n is close to exp(x).
        power *= power
    return power


@inner
def _share_out(board: BoardRecord, appeal: NDArray[Any], odds: NDArray[Any]) -> None:
    """A ticket is with one seat at most. Being with none has an appeal of 1."""
    for ticket in range(board.ticket_count):
        total = 1.0
        for seat in range(board.players):
            total += appeal[seat, ticket]
        for seat in range(board.players):
            odds[seat, ticket] = appeal[seat, ticket] / total


@inner
def _total(odds: NDArray[Any], tickets: Ints) -> float:
    total = 0.0
    for ticket in tickets:
        total += odds[ticket]
    return total


@inner
def _aim_at(count: float, odds: NDArray[Any], tickets: Ints, appeal: NDArray[Any]) -> None:
    """Scale the tickets' appeal, to bring the sum of their odds closer to `count`."""
    total = _total(odds, tickets)
    scale = (count + _TINY) / (total + _TINY)
    if 0 < count < len(tickets):  # Odds near 1 hardly move, so push the harder for them.
        scale *= min(2.0, (len(tickets) - total + _TINY) / (len(tickets) - count))
    for ticket in tickets:
        appeal[ticket] *= scale


@allocating
def redeal(
    board: BoardRecord, view: ViewRecord, state: StateRecord, odds: NDArray[Any], seed: np.uint64
) -> None:
    """`sample_state`, with the opponents' tickets following `odds`.

    How many long tickets each holds is left as `sample_state` dealt it.
    """
    sample_state(board, view, state, seed)
    becomes, was = np.empty(TICKET_SLOTS, np.int8), np.empty(TICKET_SLOTS, np.int8)
    unclaimed = np.empty(TICKET_SLOTS)
    for ticket in range(board.ticket_count):
        becomes[ticket] = was[ticket] = ticket
        unclaimed[ticket] = 1 + _TINY
    for kind in range(2 if board.first_long_tickets or board.mixed_tickets else 1):
        long = kind == 1
        pool = unseen_tickets(board, view, long)
        shuffle(pool, state.stream[:])
        for seat in range(board.players):
            if seat != view.mine.seat:
                hand, count = state.secrets[seat].tickets[: state.table.ticket_counts[seat]], 0
                for ticket in hand:
                    count += board.ticket_is_long[ticket] == long
                _draw_to_front(pool, count, odds[seat], unclaimed, state.stream[:])
                for ticket in hand:
                    if board.ticket_is_long[ticket] == long:
                        _swap(ticket, pool[0], becomes, was)
                        pool = pool[1:]
    _rename(board, state, becomes)


@inner
def _draw_to_front(
    pool: Ints, count: int, odds: NDArray[Any], unclaimed: NDArray[Any], stream: Ints
) -> None:
    """Systematic sampling: lay the chances end to end, and take a ticket at every whole step.

    `unclaimed` is the chance that no earlier seat took a ticket, which this one makes up for.
    """
    total = 0.0
    for ticket in pool:
        total += odds[ticket] / unclaimed[ticket]
    scale, reach, drawn = count / (total + _TINY), below(stream, _GRAIN) / _GRAIN, 0
    for i in range(len(pool)):
        ticket = pool[i]
        reach += scale * odds[ticket] / unclaimed[ticket]
        unclaimed[ticket] = max(_TINY, unclaimed[ticket] - odds[ticket])
        if drawn < count and (reach >= drawn + 1 or len(pool) - i == count - drawn):
            pool[i], pool[drawn] = pool[drawn], ticket
            drawn += 1


@inner
def _swap(dealt: int, wanted: int, becomes: Ints, was: Ints) -> None:
    """Put `wanted` where `dealt` was dealt, and what is there now where `wanted` is."""
    ousted, other = becomes[dealt], was[wanted]
    becomes[other], was[ousted] = ousted, other
    becomes[dealt], was[wanted] = wanted, dealt


@inner
def _rename(board: BoardRecord, state: StateRecord, becomes: Ints) -> None:
    table = state.table
    for place in range(table.pile_size):
        state.pile[place] = becomes[state.pile[place]]
    for place in range(table.long_pile_size):
        state.long_pile[place] = becomes[state.long_pile[place]]
    for ticket in range(board.ticket_count):
        state.ticket_owners[ticket] = FREE
    for seat in range(board.players):
        secret = state.secrets[seat]
        for i in range(table.offer_sizes[seat]):
            secret.offer[i] = becomes[secret.offer[i]]
        for i in range(table.ticket_counts[seat]):
            secret.tickets[i] = becomes[secret.tickets[i]]
            state.ticket_owners[secret.tickets[i]] = seat

"""The records that a game is made of. Bots read BOARD and VIEW; only the engine sees STATE."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.compiled import ARC, CHOICE, ROUTE
from fastttr._board.constants import CARD_KINDS, LOCOMOTIVE, MAX_DRAW, MAX_SEATS, ROW, TUNNEL_CARDS
from fastttr._rules.paying import PRICE, Price
from fastttr._rules.scoring import PASSENGER_KINDS
from fastttr._rules.worth import BONUSES, PLACE
from fastttr._runtime.intrinsics import Mask
from fastttr._runtime.records import Record, Records, dtype_of, field, record_reader
from fastttr._runtime.vectors import LANES

# The limits of a whole game. Cities and routes come in whole vectors, and a ticket's id is a byte.
CITY_SLOTS = 2 * LANES
ROUTE_SLOTS = 4 * LANES
TICKET_SLOTS = 128
PAIR_SLOTS = 2048
"""Pairs of cities, in the choices of all the tickets."""
PASSENGER_SLOTS = 128
MAX_LENGTH = 16
"""With this, the ways to pay for a route fit a byte."""
PLAYER_BITS = 3
"""A mark tells games apart. Its lowest bits are the number of players, and the rest its board."""

OPENING, TURN, SECOND_CARD, TICKETS, TUNNEL, OVER = range(6)
OPENING_MIX, MIX, PAYING, PASSENGER = range(OVER + 1, OVER + 5)
"""These come up only under some maps' rules. All the phases are in the order of PHASE_NAMES."""
NO_PASSENGER = -1
NO_CARD = -1
NOT_LAST_ROUND = -1
UNSEEN, OUT = -1, -2
"""Values of `ticket_places` that are not places."""


class ClaimRecord(Record):
    """What a claim action means. Its colour is LOCOMOTIVE if it spends nothing else."""

    route: int = field(np.int16)
    color: int = field(np.int8)
    locomotives: int = field(np.int8)


CLAIM = dtype_of(ClaimRecord)


class BoardRecord(Record):
    # By route. These come first, so that their vectors are aligned.
    length: Ints = field(np.int8, ROUTE_SLOTS)  # The cards that it takes.
    cars: Ints = field(np.int8, ROUTE_SLOTS)  # The trains that it takes, with its mountains.
    # One past the most locomotives that can go with a coloured card.
    ceiling: Ints = field(np.uint8, ROUTE_SLOTS)
    # The locomotives that pay by themselves; more than a hand counts for, if they cannot.
    all_locomotives: Ints = field(np.uint8, ROUTE_SLOTS)
    # By colour: the fewest locomotives with any number of such cards. All, for a wrong colour.
    floor: Ints = field(np.uint8, (LOCOMOTIVE, ROUTE_SLOTS))
    color: Ints = field(np.int8, ROUTE_SLOTS)
    ferry: Ints = field(np.int8, ROUTE_SLOTS)
    tunnel: Ints = field(np.int8, ROUTE_SLOTS)
    route_points: Ints = field(np.int32, ROUTE_SLOTS)
    prices: Sequence[Price] = field(PRICE, ROUTE_SLOTS)
    # The graph.
    routes: NDArray[Any] = field(ROUTE, ROUTE_SLOTS)
    arcs: NDArray[Any] = field(ARC, 2 * ROUTE_SLOTS)
    first_arc: Ints = field(np.int32, CITY_SLOTS + 1)
    # By ticket. Its ends are its first pair of cities, and its points those of its lowest choice.
    ticket_ends: Ints = field(np.int32, (TICKET_SLOTS, 2))
    ticket_points: Ints = field(np.int32, TICKET_SLOTS)
    ticket_is_long: Ints = field(np.int8, TICKET_SLOTS)
    # Ticket t is completed by any of the pairs from first_pair[t] up to first_pair[t + 1].
    first_pair: Ints = field(np.int32, TICKET_SLOTS + 1)
    pairs: NDArray[Any] = field(CHOICE, PAIR_SLOTS)
    # By city. Its passengers are a stretch of the table's `waiting`. A country has one stretch.
    places: NDArray[Any] = field(PLACE, CITY_SLOTS)
    first_waiting: Ints = field(np.int16, CITY_SLOTS)
    waiting_stop: Ints = field(np.int16, CITY_SLOTS)
    # Sizes and rules.
    players: int = field(np.int64)
    city_count: int = field(np.int64)
    route_count: int = field(np.int64)
    ticket_count: int = field(np.int64)
    action_count: int = field(np.int64)
    closes_twins: bool = field(np.bool_)
    trains: int = field(np.int64)
    last_round_trains: int = field(np.int64)
    cards: Ints = field(np.int16, CARD_KINDS)
    starting_cards: int = field(np.int64)
    first_tickets: int = field(np.int64)
    first_long_tickets: int = field(np.int64)
    first_keep: int = field(np.int64)
    first_returns_under: bool = field(np.bool_)
    later_tickets: int = field(np.int64)
    later_keep: int = field(np.int64)
    later_returns_under: bool = field(np.bool_)
    stations: int = field(np.int64)
    first_returns_shuffled: bool = field(np.bool_)
    later_returns_shuffled: bool = field(np.bool_)
    mixed_tickets: bool = field(np.bool_)
    most_long_kept: int = field(np.int64)
    locomotive_takes_turn: bool = field(np.bool_)
    replace_row_at: int = field(np.int64)  # More than a row, if it is never replaced.
    frozen_row: bool = field(np.bool_)
    passenger_count: int = field(np.int64)
    passengers_per_color: int = field(np.int64)
    bonuses: NDArray[Any] = field(BONUSES, (1,))
    # The numbering of actions. A kind that the board has no use for takes no numbers.
    first_station: int = field(np.int64)
    first_set_claim: int = field(np.int64)
    first_lay: int = field(np.int64)
    first_mix: int = field(np.int64)
    first_passenger: int = field(np.int64)
    set_routes: Ints = field(np.int16, ROUTE_SLOTS)  # The route of each claim with sets.
    first_claim: Ints = field(np.int32, ROUTE_SLOTS + 1)
    claims: Records[ClaimRecord] = field(CLAIM, ROUTE_SLOTS * (LOCOMOTIVE * MAX_LENGTH + 1))
    mark: int = field(np.uint32)
    key: int = field(np.int64)  # By which bots find the board's tables: see keys.py.
    # Private. A driver sets it in the copy that it shows to bots: see halting.py.
    halt_address: Mask = field(np.uint64)


BOARD = dtype_of(BoardRecord)


class TableRecord(Record):
    """What every player sees."""

    owners: Ints = field(np.int8, ROUTE_SLOTS)
    station_owners: Ints = field(np.int8, CITY_SLOTS)
    player: int = field(np.int32)
    phase: int = field(np.int32)
    turn: int = field(np.int32)  # Turns finished, by all seats together.
    turns_left: int = field(np.int32)  # In the last round, with the present one.
    passes: int = field(np.int16)  # In a row.
    idle_turns: int = field(np.int16)  # Passes and tunnels given up, in a row.
    mark: int = field(np.uint32)  # That of the board's record.
    trains: Ints = field(np.int32, MAX_SEATS)
    route_points: Ints = field(np.int32, MAX_SEATS)
    card_counts: Ints = field(np.int16, MAX_SEATS)
    seen_cards: Ints = field(np.int16, (MAX_SEATS, CARD_KINDS))  # What each seat is known to hold.
    discards: Ints = field(np.int16, CARD_KINDS)
    discard_size: int = field(np.int16)
    deck_size: int = field(np.int16)
    ticket_counts: Ints = field(np.int16, MAX_SEATS)
    opening_kept: Ints = field(np.int16, MAX_SEATS)
    offer_sizes: Ints = field(np.int16, MAX_SEATS)
    pile_size: int = field(np.int16)
    pile_dealt: int = field(np.int16)  # Tickets taken off the pile so far.
    stations_built: Ints = field(np.int16, MAX_SEATS)
    face_up: Ints = field(np.int8, ROW)  # A short row ends in NO_CARD.
    # In the TUNNEL phase, the cards laid. They are still in the hand.
    tunnel: ClaimRecord = field(CLAIM)
    tunnel_extra: int = field(np.int8)
    turned: Ints = field(np.int8, TUNNEL_CARDS)  # For the latest tunnel.
    # The rest is used only on a board that has actions after its claims (see `look_again`).
    # With mixed tickets: the second pile, and how many of each seat's tickets came from it.
    long_pile_size: int = field(np.int16)
    long_pile_dealt: int = field(np.int16)
    long_counts: Ints = field(np.int16, MAX_SEATS)
    long_offered: Ints = field(np.int16, MAX_SEATS)
    # In the PAYING and PASSENGER phases, the route. It has its owner already.
    claimed: int = field(np.int16)
    claimed_end: int = field(np.int16)  # Where a passenger is to be picked: 0 for city_a, or 1.
    laid: Ints = field(np.int16, CARD_KINDS)  # The cards paid so far. They are among the discards.
    passengers: Ints = field(np.int8, (MAX_SEATS, PASSENGER_KINDS))
    waiting: Ints = field(np.int8, PASSENGER_SLOTS)  # A colour, or NO_PASSENGER once taken.


TABLE = dtype_of(TableRecord)


class SecretRecord(Record):
    """What one seat alone sees."""

    # 1 where this seat may claim, given cards and trains.
    open_routes: Ints = field(np.int8, ROUTE_SLOTS)
    tickets: Ints = field(np.int8, TICKET_SLOTS)  # In the order kept.
    # For a ticket that this seat put under a pile: the value that `pile_dealt` (or
    # `long_pile_dealt`) will have when it is on top, modulo TICKET_SLOTS.
    ticket_places: Ints = field(np.int8, TICKET_SLOTS)
    seat: int = field(np.int32)
    hand: Ints = field(np.int16, CARD_KINDS)
    offer: Ints = field(np.int8, MAX_DRAW)


SECRET = dtype_of(SecretRecord)


class ViewRecord(Record):
    table: TableRecord = field(TABLE)
    mine: SecretRecord = field(SECRET)


VIEW = dtype_of(ViewRecord)


class StateRecord(Record):
    table: TableRecord = field(TABLE)
    secrets: Records[SecretRecord] = field(SECRET, MAX_SEATS)
    stream: Ints = field(np.uint64, (1,))
    # The deck has no order. A card is picked by chance as it is drawn, which comes to the same.
    deck: Ints = field(np.int16, CARD_KINDS)
    pile: Ints = field(np.int8, TICKET_SLOTS)
    long_pile: Ints = field(np.int8, TICKET_SLOTS)
    ticket_owners: Ints = field(np.int8, TICKET_SLOTS)
    times_offered: Ints = field(np.int16, TICKET_SLOTS)
    completed: Ints = field(np.int8, TICKET_SLOTS)  # Filled in by scoring.


STATE = dtype_of(StateRecord)

board_in = record_reader(BOARD)
state_in = record_reader(STATE)
view_in = record_reader(VIEW)

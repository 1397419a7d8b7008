"""The records that a game is made of. Bots read BOARD and VIEW; only the engine sees STATE."""

import numpy as np

from fastttr._board.constants import MAX_DRAW, MAX_SEATS
from fastttr._board.graph import ARC, ROUTE
from fastttr._rules.paying import CARD_KINDS, LOCOMOTIVE
from fastttr._rules.scoring import BONUSES
from fastttr._runtime.records import record_reader, record_type

CITY_SLOTS = 64
ROUTE_SLOTS = 128
TICKET_SLOTS = 128
MAX_LENGTH = 16
"""With this, the ways to pay for a route fit a byte."""
ROW = 5
"""The face-up cards."""
TUNNEL_CARDS = 3

OPENING, TURN, SECOND_CARD, TICKETS, TUNNEL, OVER = range(6)
PHASE_NAMES = ("opening", "turn", "second card", "tickets", "tunnel", "over")
NO_CARD = -1
NOT_LAST_ROUND = -1
UNSEEN, OUT = -1, -2
"""Values of `ticket_places` that are not places."""

CLAIM = record_type(route=np.int8, color=np.int8, locomotives=np.int8)
"""What a claim action means. Its colour is LOCOMOTIVE if it spends nothing else."""

BOARD = record_type(
    # By route. These come first, so that their vectors are aligned.
    length=(np.int8, ROUTE_SLOTS),
    floor=(np.uint8, (LOCOMOTIVE, ROUTE_SLOTS)),  # The ferry's locomotives; 255 for a wrong colour.
    color=(np.int8, ROUTE_SLOTS),
    ferry=(np.int8, ROUTE_SLOTS),
    tunnel=(np.int8, ROUTE_SLOTS),
    route_points=(np.int32, ROUTE_SLOTS),
    # The graph.
    routes=(ROUTE, ROUTE_SLOTS),
    arcs=(ARC, 2 * ROUTE_SLOTS),
    first_arc=(np.int32, CITY_SLOTS + 1),
    # By ticket.
    ticket_ends=(np.int32, (TICKET_SLOTS, 2)),
    ticket_points=(np.int32, TICKET_SLOTS),
    ticket_is_long=(np.int8, TICKET_SLOTS),
    # Sizes and rules.
    players=np.int64,
    city_count=np.int64,
    route_count=np.int64,
    ticket_count=np.int64,
    action_count=np.int64,
    closes_twins=np.bool_,
    trains=np.int64,
    last_round_trains=np.int64,
    cards=(np.int16, CARD_KINDS),
    starting_cards=np.int64,
    first_tickets=np.int64,
    first_long_tickets=np.int64,
    first_keep=np.int64,
    first_returns_under=np.bool_,
    later_tickets=np.int64,
    later_keep=np.int64,
    later_returns_under=np.bool_,
    stations=np.int64,
    bonuses=(BONUSES, (1,)),
    # The numbering of actions.
    first_station=np.int64,
    first_claim=(np.int32, ROUTE_SLOTS + 1),
    claims=(CLAIM, ROUTE_SLOTS * (LOCOMOTIVE * MAX_LENGTH + 1)),
    # Private. A driver sets it in the copy that it shows to bots: see halting.py.
    halt_address=np.uint64,
)

TABLE = record_type(
    owners=(np.int8, ROUTE_SLOTS),
    station_owners=(np.int8, CITY_SLOTS),
    player=np.int32,
    phase=np.int32,
    turn=np.int32,  # Turns finished, by all seats together.
    turns_left=np.int32,  # In the last round, with the present one.
    passes=np.int32,  # In a row.
    idle_turns=np.int32,  # Passes and tunnels given up, in a row.
    trains=(np.int32, MAX_SEATS),
    route_points=(np.int32, MAX_SEATS),
    card_counts=(np.int16, MAX_SEATS),
    seen_cards=(np.int16, (MAX_SEATS, CARD_KINDS)),  # What each seat is known to hold.
    discards=(np.int16, CARD_KINDS),
    discard_size=np.int16,
    deck_size=np.int16,
    ticket_counts=(np.int16, MAX_SEATS),
    opening_kept=(np.int16, MAX_SEATS),
    offer_sizes=(np.int16, MAX_SEATS),
    pile_size=np.int16,
    pile_dealt=np.int16,  # Tickets taken off the pile so far.
    stations_built=(np.int16, MAX_SEATS),
    face_up=(np.int8, ROW),
    tunnel=CLAIM,  # In the TUNNEL phase, the cards laid. They are still in the hand.
    tunnel_extra=np.int8,
    turned=(np.int8, TUNNEL_CARDS),  # For the latest tunnel.
)
"""What every player sees."""

SECRET = record_type(
    open_routes=(np.int8, ROUTE_SLOTS),  # 1 where this seat may claim, given cards and trains.
    tickets=(np.int8, TICKET_SLOTS),  # In the order kept.
    # For a ticket that this seat put under the pile: the value that `pile_dealt` will have when it
    # is on top, modulo TICKET_SLOTS.
    ticket_places=(np.int8, TICKET_SLOTS),
    seat=np.int32,
    hand=(np.int16, CARD_KINDS),
    offer=(np.int8, MAX_DRAW),
)
"""What one seat alone sees."""

VIEW = record_type(table=TABLE, mine=SECRET)

STATE = record_type(
    table=TABLE,
    secrets=(SECRET, MAX_SEATS),
    stream=(np.uint64, (1,)),
    # The deck has no order. A card is picked by chance as it is drawn, which comes to the same.
    deck=(np.int16, CARD_KINDS),
    pile=(np.int8, TICKET_SLOTS),
    ticket_owners=(np.int8, TICKET_SLOTS),
    times_offered=(np.int16, TICKET_SLOTS),
    completed=(np.int8, TICKET_SLOTS),  # Filled in by scoring.
)

board_in = record_reader(BOARD)
state_in = record_reader(STATE)
view_in = record_reader(VIEW)

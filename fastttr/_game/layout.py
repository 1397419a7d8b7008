"""The records that a game is made of. Bots read BOARD and VIEW; only the engine sees STATE."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board import constants
from fastttr._board.compiled import ARC, CHOICE, ROUTE
from fastttr._board.constants import CARD_KINDS, LOCOMOTIVE, MAX_DRAW, MAX_SEATS, ROW, TUNNEL_CARDS
from fastttr._board.holdings import HOLDING_FIELDS, TERM_FIELDS
from fastttr._map_rules import MAP_RULES, PHASE_NAMES
from fastttr._map_rules._rule import RATE_SLOTS
from fastttr._rules.paying import PRICE, Price
from fastttr._rules.worth import BONUSES, PLACE
from fastttr._runtime.intrinsics import Mask
from fastttr._runtime.records import Record, Records, dtype_of, field, record_reader, record_type

# The limits of a whole game. A ticket's id is a byte.
CITY_SLOTS, ROUTE_SLOTS = constants.CITY_SLOTS, constants.ROUTE_SLOTS
TICKET_SLOTS = 128
PAIR_SLOTS = 2048
"""Pairs of cities, in the choices of all the tickets."""
RULE_ACTION_SLOTS = 1024
MAX_LENGTH = 16
"""With this, the ways to pay for a route fit a byte."""
PLAYER_BITS = 3
"""A mark tells games apart. Its lowest bits are the number of players, and the rest its board."""

OPENING, TURN, SECOND_CARD, TICKETS, TUNNEL, OVER = range(6)
OPENING_MIX, MIX, PAYING = range(OVER + 1, OVER + 4)
"""These come up only under some maps' rules, whose questions follow. All are as in PHASE_NAMES."""
LOCKED, SHAREABLE = 1, 2
"""Values of `locked_routes`."""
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


class RuleActionRecord(Record):
    """What an action of a map's rule means. `_map_rules/_rule.py` explains its fields."""

    price: Price = field(PRICE)  # Of its fee, with any route.
    route: int = field(np.int16)
    choice: int = field(np.int16)
    rule: int = field(np.int8)
    phase: int = field(np.int8)
    fee: int = field(np.int8)
    with_sets: bool = field(np.bool_)


class ShownRecord(Record):
    """What a view must copy for the maps' rules. A state has it too, to need no board for that."""

    rule_bits: int = field(np.int64)
    first_holding: int = field(np.int16)  # The bytes of the holdings that are in use.
    holding_stop: int = field(np.int16)
    locked_stop: int = field(np.int16)  # The number of routes, on a board with locks.
    sharers: int = field(np.int16)  # A bit for each seat that may hold a route beside its owner.


SHOWN = dtype_of(ShownRecord)


def _extended(kind: type[Record], declared: dict[str, Any]) -> np.dtype[Any]:
    """With the fields that the maps' rules declare."""
    own = dtype_of(kind)
    return record_type(**{name: own[name] for name in own.names or ()}, **declared)


def _padded(kind: np.dtype[Any], size: int = 64) -> np.dtype[Any]:
    """To a multiple of `size` bytes, so that no vector after it straddles two cache lines."""
    fields = {name: kind[name] for name in kind.names or ()}
    return record_type(**fields, padding=(np.int8, -kind.itemsize % size or size))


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
    # By city.
    places: NDArray[Any] = field(PLACE, CITY_SLOTS)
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
    returns_face_up: bool = field(np.bool_)
    starting_locomotives: int = field(np.int64)
    rule_bits: int = field(np.int64)  # One for each of the maps' rules that it plays by.
    has_locks: bool = field(np.bool_)  # Whether some rule bars routes, or lets them be shared.
    has_sets_anywhere: bool = field(np.bool_)  # Whether plain routes take sets of any cards.
    bonuses: NDArray[Any] = field(BONUSES, (1,))
    # The numbering of actions. A kind that the board has no use for takes no numbers.
    first_station: int = field(np.int64)
    first_set_claim: int = field(np.int64)
    first_lay: int = field(np.int64)
    first_mix: int = field(np.int64)
    first_rule_action: int = field(np.int64)
    set_routes: Ints = field(np.int16, ROUTE_SLOTS)  # The route of each claim with sets.
    first_claim: Ints = field(np.int32, ROUTE_SLOTS + 1)
    claims: Records[ClaimRecord] = field(CLAIM, ROUTE_SLOTS * (LOCOMOTIVE * MAX_LENGTH + 1))
    mark: int = field(np.uint32)
    key: int = field(np.int64)  # By which bots find the board's tables: see keys.py.
    # Private. A driver sets it in the copy that it shows to bots: see halting.py.
    halt_address: Mask = field(np.uint64)
    # The maps' rules. An action of 0 stands for none.
    set_claims: Ints = field(np.int32, ROUTE_SLOTS)  # By route, its claim with sets.
    set_cards: Ints = field(np.uint8, ROUTE_SLOTS)  # By route, its length if it takes sets, or 255.
    rule_claims: Ints = field(np.int32, ROUTE_SLOTS)  # By route, a rule's claim beside its owner.
    rule_actions: Records[RuleActionRecord] = field(dtype_of(RuleActionRecord), RULE_ACTION_SLOTS)
    phase_actions: Ints = field(np.int32, (len(PHASE_NAMES), 2))  # The first, and the stop.
    purchases: Ints = field(np.int32, RULE_ACTION_SLOTS)  # The actions that come before a move.
    purchase_count: int = field(np.int64)
    least_set_size: int = field(np.int64)  # 0 on a board without sets.
    least_fee: int = field(np.int64)  # Of the purchases.
    least_route_fee: int = field(np.int64)  # Of the rules' claims; 0 if there are none.
    shown: ShownRecord = field(SHOWN)
    usual_rates: NDArray[Any] = field(np.float64, (len(MAP_RULES), RATE_SLOTS))
    planner_weights: NDArray[Any] = field(np.float64, (len(MAP_RULES), 3))


_FIRST_ACTIONS = {rule.first_action: np.int64 for rule in MAP_RULES if rule.first_action}
BOARD = _extended(BoardRecord, _FIRST_ACTIONS | TERM_FIELDS)


class TableRecord(Record):
    """What every player sees. The counts of the maps' rules follow, and a view hides some."""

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
    # In the PAYING phase and in a rule's question, the route. It has its owner already.
    claimed: int = field(np.int16)
    claimed_end: int = field(np.int16)  # The end that a question is about: 0 for city_a, or 1.
    laid: Ints = field(np.int16, CARD_KINDS)  # The cards paid so far. They are among the discards.
    buying: int = field(np.int16)  # If they pay for a rule's action, 1 more than its place.

    if TYPE_CHECKING:

        def __getattr__(self, count: str) -> Any: ...


TABLE = _padded(_extended(TableRecord, HOLDING_FIELDS))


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
    set_size: int = field(np.int8)  # The cards that stand for one; 0 for the board's own number.
    # The rest is used only on a board with locks. A route that is not open may be LOCKED: free, but
    # barred for now. Or it is SHAREABLE: an opponent's, which a rule lets this seat claim too.
    locked_routes: Ints = field(np.int8, ROUTE_SLOTS)
    barred_routes: Ints = field(np.int8, ROUTE_SLOTS)


SECRET = _padded(dtype_of(SecretRecord), 32)


class ViewRecord(Record):
    table: TableRecord = field(TABLE)
    mine: SecretRecord = field(SECRET)


VIEW = dtype_of(ViewRecord)


class StateRecord(Record):
    table: TableRecord = field(TABLE)
    secrets: Records[SecretRecord] = field(SECRET, MAX_SEATS)
    stream: Ints = field(np.uint64, (1,))
    shown: ShownRecord = field(SHOWN)
    # The deck has no order. A card is picked by chance as it is drawn, which comes to the same.
    deck: Ints = field(np.int16, CARD_KINDS)
    pile: Ints = field(np.int8, TICKET_SLOTS)
    long_pile: Ints = field(np.int8, TICKET_SLOTS)
    ticket_owners: Ints = field(np.int8, TICKET_SLOTS)
    times_offered: Ints = field(np.int16, TICKET_SLOTS)
    completed: Ints = field(np.int8, TICKET_SLOTS)  # Filled in by scoring.


STATE = _padded(dtype_of(StateRecord))

board_in = record_reader(BOARD)
state_in = record_reader(STATE)
view_in = record_reader(VIEW)

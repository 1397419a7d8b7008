"""Kernels to call inside your own `@numba.njit` functions. Bad values raise `FastTTRError`.

The queries take a board's `tables`, and games take its `board_record`: see docs/numba.md. The
helpers for bots are in docs/bots.md.
"""

from fastttr._board.constants import LOCOMOTIVE
from fastttr._game.actions import (
    BACK_OUT,
    DRAW_BLIND,
    DRAW_TICKETS,
    KEEP,
    NO_ACTION,
    PASS,
    PAY_TUNNEL,
    TAKE_FACE_UP,
)
from fastttr._game.layout import (
    MIX,
    NOT_LAST_ROUND,
    OPENING,
    OPENING_MIX,
    OVER,
    PAYING,
    SECOND_CARD,
    TICKETS,
    TUNNEL,
    TURN,
)
from fastttr._jit.bots import (
    claim_action,
    claim_of,
    is_legal,
    legal_actions,
    random_action,
    random_below,
    special_action,
    station_action,
    thrifty_claim,
    ticket_path,
)
from fastttr._jit.cards import cards_lacking, sparing_claim
from fastttr._jit.games import (
    board_record,
    copy_game,
    current_player,
    from_game,
    holdings,
    is_over,
    new_game,
    new_stream,
    places,
    redeal,
    scores,
    step,
    view,
)
from fastttr._jit.lookup import tables
from fastttr._jit.parallel import raise_from_parallel_loops as _raise_from_parallel_loops
from fastttr._jit.queries import (
    choose_tickets,
    detour_costs,
    draw_costs,
    draw_gains,
    final_scores,
    longest_paths,
    network_routes,
    offer_costs,
    passengers,
    ticket_costs,
)
from fastttr._jit.tables import Tables
from fastttr._jit.values import draw_values, offer_values
from fastttr._map_rules import PHASE_NAMES as _PHASE_NAMES
from fastttr._rules.paying import ANY_COLOR

_raise_from_parallel_loops()

PASSENGER = _PHASE_NAMES.index("passenger")

__all__ = [
    "ANY_COLOR",
    "BACK_OUT",
    "DRAW_BLIND",
    "DRAW_TICKETS",
    "KEEP",
    "LOCOMOTIVE",
    "MIX",
    "NOT_LAST_ROUND",
    "NO_ACTION",
    "OPENING",
    "OPENING_MIX",
    "OVER",
    "PASS",
    "PASSENGER",
    "PAYING",
    "PAY_TUNNEL",
    "SECOND_CARD",
    "TAKE_FACE_UP",
    "TICKETS",
    "TUNNEL",
    "TURN",
    "Tables",
    "board_record",
    "cards_lacking",
    "choose_tickets",
    "claim_action",
    "claim_of",
    "copy_game",
    "current_player",
    "detour_costs",
    "draw_costs",
    "draw_gains",
    "draw_values",
    "final_scores",
    "from_game",
    "holdings",
    "is_legal",
    "is_over",
    "legal_actions",
    "longest_paths",
    "network_routes",
    "new_game",
    "new_stream",
    "offer_costs",
    "offer_values",
    "passengers",
    "places",
    "random_action",
    "random_below",
    "redeal",
    "scores",
    "sparing_claim",
    "special_action",
    "station_action",
    "step",
    "tables",
    "thrifty_claim",
    "ticket_costs",
    "ticket_path",
    "view",
]

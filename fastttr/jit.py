"""Kernels to call inside your own `@numba.njit` functions. Bad values raise `FastTTRError`.

The queries take a board's `tables`: see docs/queries.md. The rest is for writing bots, and takes
the records that a bot is given: see docs/bots.md.
"""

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
    NOT_LAST_ROUND,
    OPENING,
    OVER,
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
    station_action,
    thrifty_claim,
    ticket_path,
)
from fastttr._jit.queries import Tables, draw_costs, tables, ticket_costs
from fastttr._rules.paying import ANY_COLOR, LOCOMOTIVE

__all__ = [
    "ANY_COLOR",
    "BACK_OUT",
    "DRAW_BLIND",
    "DRAW_TICKETS",
    "KEEP",
    "LOCOMOTIVE",
    "NOT_LAST_ROUND",
    "NO_ACTION",
    "OPENING",
    "OVER",
    "PASS",
    "PAY_TUNNEL",
    "SECOND_CARD",
    "TAKE_FACE_UP",
    "TICKETS",
    "TUNNEL",
    "TURN",
    "Tables",
    "claim_action",
    "claim_of",
    "draw_costs",
    "is_legal",
    "legal_actions",
    "random_action",
    "random_below",
    "station_action",
    "tables",
    "thrifty_claim",
    "ticket_costs",
    "ticket_path",
]

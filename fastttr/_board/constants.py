"""Numbers that every layer agrees on."""

from typing import Final

FREE: Final = -1
"""The owner of a route that nobody has claimed."""
MAX_SEATS: Final = 5
OTHER: Final = MAX_SEATS
"""The owner of a route that some opponent has claimed, whatever their seat."""
UNREACHABLE: Final = 1_000_000
"""The cost of joining cities that are cut off from each other."""
NO_TICKET: Final = -1

COLORS: Final = ("red", "orange", "yellow", "green", "blue", "pink", "white", "black")
GRAY: Final = "gray"
LOCOMOTIVE: Final = len(COLORS)
"""A card's kind is its colour's place in COLORS, or this."""
CARD_KINDS: Final = LOCOMOTIVE + 1
ROW: Final = 5
"""The face-up cards."""
TUNNEL_CARDS: Final = 3
USUAL_PHASES: Final = (
    *("opening", "turn", "second card", "tickets", "tunnel", "over"),
    *("opening mix", "mix", "paying"),
)
"""The maps' rules add their questions to these."""
CITY_SLOTS: Final = 128
ROUTE_SLOTS: Final = 256
"""The limits of a whole game. Cities and routes come in whole vectors of 64."""

MAX_CITIES: Final = 20_000
MAX_ROUTES: Final = 200_000
MAX_TICKETS: Final = 20_000
MAX_PAIRS: Final = 200_000
"""Of cities, in the choices of all tickets together. A country counts for each border point."""
MAX_SCORE: Final = 10_000
"""For one route, bonus, district or attraction."""
MAX_POINTS: Final = 100_000_000
MAX_SET: Final = 10
"""The most cards that a rule may ask for in place of one."""
MAX_NAME_LENGTH: Final = 200

MAX_ENDPOINTS: Final = 16
"""On any board, networks are exact up to this many distinct endpoints."""
MAX_GROUPS: Final = 16
"""With a tree program, they are exact up to this many groups of held tickets and drawn tickets."""
MAX_DRAW: Final = 10

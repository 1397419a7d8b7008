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

MAX_CITIES: Final = 20_000
MAX_ROUTES: Final = 200_000
MAX_TICKETS: Final = 20_000
MAX_POINTS: Final = 100_000_000
MAX_NAME_LENGTH: Final = 200

MAX_ENDPOINTS: Final = 16
"""On any board, networks are exact up to this many distinct endpoints."""
MAX_GROUPS: Final = 16
"""With a tree program, they are exact up to this many groups of held tickets and drawn tickets."""
MAX_DRAW: Final = 10

"""How actions are numbered: the fixed ones, then keeping tickets, stations, and claims.

After those come the actions that only some maps have: claims with sets of any cards, laying a card
for one, naming a mix of tickets, and those of each map's rule. The board says where each kind
starts. Records of games and trained models depend on these numbers, so they never change.
"""

from fastttr._board.constants import LOCOMOTIVE, ROW, TUNNEL_CARDS
from fastttr._game.layout import BoardRecord, ClaimRecord
from fastttr._rules.paying import ANY_COLOR, locomotive_range
from fastttr._runtime.compiler import inlined, inner

NO_ACTION = -1
TAKE_FACE_UP = 0
"""Plus the card's place in the row."""
DRAW_BLIND, DRAW_TICKETS, PASS, BACK_OUT, PAY_TUNNEL = range(ROW, ROW + 5)
"""To PAY_TUNNEL, add the number of locomotives among the extra cards."""
KEEP = PAY_TUNNEL + TUNNEL_CARDS + 1
"""Plus a bit for each ticket of the offer that is kept."""


@inlined
def claim_action(board: BoardRecord, route: int, color: int, locomotives: int) -> int:
    """A route's actions go by colour, then by locomotives. Locomotives alone come last."""
    action: int = board.first_claim[route + 1] - 1
    price = board.prices[route]
    if locomotives < price.length:
        slot = color if price.color == ANY_COLOR else 0
        low, high = locomotive_range(price, color, price.length, price.length)
        action = board.first_claim[route] + slot * (high - low) + locomotives - low
    return action


@inner
def claim_of(board: BoardRecord, action: int) -> ClaimRecord:
    """The CLAIM that an action stands for."""
    claim: ClaimRecord = board.claims[action - board.first_claim[0]]
    return claim


@inner
def station_action(board: BoardRecord, city: int, color: int, cards: int) -> int:
    """A station paid with `cards` of a colour, which may be none, and the rest in locomotives."""
    all_locomotives = LOCOMOTIVE * board.stations
    way = color * board.stations + cards - 1 if cards else all_locomotives
    action: int = board.first_station + city * (all_locomotives + 1) + way
    return action


@inner
def station_of(board: BoardRecord, action: int) -> tuple[int, int, int]:
    """The city, colour and coloured cards of a station action."""
    city, way = divmod(action - board.first_station, LOCOMOTIVE * board.stations + 1)
    color = way // board.stations
    return city, color, 0 if color == LOCOMOTIVE else way % board.stations + 1

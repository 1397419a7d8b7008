"""Which of the actions that only some maps have are legal. They are numbered after the claims."""

from fastttr._game.layout import (
    MIX,
    OPENING_MIX,
    PASSENGER,
    PAYING,
    TURN,
    BoardRecord,
    SecretRecord,
    TableRecord,
)
from fastttr._game.passengers import boarding_city, colors_waiting
from fastttr._game.tickets import mix_range
from fastttr._rules.paying import CARD_KINDS, LOCOMOTIVE, best_color
from fastttr._rules.sets import can_lay, can_pay_with_sets
from fastttr._runtime.compiler import inner, separate


@separate
@inner
def is_legal_rare(board: BoardRecord, table: TableRecord, mine: SecretRecord, action: int) -> bool:
    if action >= board.first_passenger:
        if table.phase != PASSENGER:
            return False
        colors = colors_waiting(board, table, boarding_city(board, table))
        return bool(colors >> action - board.first_passenger & 1)
    if action >= board.first_mix:
        low, high = mix_range(board, table)
        return bool(table.phase in (OPENING_MIX, MIX) and low <= action - board.first_mix < high)
    if action >= board.first_lay:
        price, kind = board.prices[table.claimed], action - board.first_lay
        return bool(table.phase == PAYING and can_lay(price, table.laid, mine.hand, kind))
    route = board.set_routes[action - board.first_set_claim]
    return bool(table.phase == TURN and can_claim_with_sets(board, table, mine, route))


@inner
def rare_range(board: BoardRecord, table: TableRecord) -> tuple[int, int]:
    """The actions of a phase after OVER: the first, and one past the last."""
    if table.phase == PAYING:
        return board.first_lay, board.first_mix
    if table.phase == PASSENGER:
        return board.first_passenger, board.action_count
    return board.first_mix, board.first_passenger


@inner
def can_go_on_paying(board: BoardRecord, table: TableRecord, mine: SecretRecord) -> bool:
    """Always true, unless a re-deal has given the payer a hand that cannot finish."""
    for kind in range(CARD_KINDS):
        if can_lay(board.prices[table.claimed], table.laid, mine.hand, kind):
            return True
    return False


@inner
def can_claim_with_sets(
    board: BoardRecord, table: TableRecord, mine: SecretRecord, route: int
) -> bool:
    if not mine.open_routes[route] or board.cars[route] > table.trains[mine.seat]:
        return False
    price, hand = board.prices[route], mine.hand
    held = hand[best_color(price.color, hand)]
    return can_pay_with_sets(price, held, hand[LOCOMOTIVE], table.card_counts[mine.seat])


@inner
def has_set_claim(board: BoardRecord, table: TableRecord, mine: SecretRecord) -> bool:
    for action in range(board.first_set_claim, board.first_lay):
        if is_legal_rare(board, table, mine, action):
            return True
    return False

"""The train cards: the deck, the discards, the face-up row and the hands."""

from fastttr._base.arrays import Ints
from fastttr._game.layout import NO_CARD, ROW, BoardRecord, SecretRecord, StateRecord, TableRecord
from fastttr._rules.paying import CARD_KINDS, LOCOMOTIVE
from fastttr._runtime.chance import below
from fastttr._runtime.compiler import inlined, inner

_MAX_REPLACEMENTS = 1000
"""With hundreds of locomotives and three coloured cards, a good row might take for ever."""


@inner
def cards_left(table: TableRecord) -> int:
    """The cards that can still be drawn blind."""
    count: int = table.deck_size + table.discard_size
    return count


@inner
def row_size(table: TableRecord) -> int:
    size = 0
    for place in range(ROW):
        size += table.face_up[place] != NO_CARD
    return size


@inlined
def card_sources(board: BoardRecord, table: TableRecord) -> int:
    """How many places a card can come from: those of the row, in order, and then the deck."""
    if cards_left(table):
        return ROW + 1
    return 0 if board.frozen_row else row_size(table)


@inner
def has_second_card(board: BoardRecord, table: TableRecord) -> bool:
    if cards_left(table):
        return True
    for place in range(card_sources(board, table)):
        if table.face_up[place] != LOCOMOTIVE or not board.locomotive_takes_turn:
            return True
    return False


@inner
def take_unreplaced(table: TableRecord, place: int) -> int:
    """Take a card that nothing is left to replace. The row closes up."""
    card: int = table.face_up[place]
    for later in range(place + 1, ROW):
        table.face_up[later - 1] = table.face_up[later]
    table.face_up[ROW - 1] = NO_CARD
    return card


@inner
def pick_card(counts: Ints, size: int, stream: Ints) -> int:
    """Take a card by chance out of `size` cards, counted by kind."""
    place, kind = below(stream, size), 0
    for earlier in range(CARD_KINDS - 1):
        place -= counts[earlier]
        kind += place >= 0  # Arithmetic, because a branch on chance is mispredicted.
    counts[kind] -= 1
    return kind


@inlined
def draw_card(state: StateRecord) -> int:
    """The next card of the deck. There must be one, or one in the discards."""
    table = state.table
    if table.deck_size == 0:
        for kind in range(CARD_KINDS):
            state.deck[kind], table.discards[kind] = table.discards[kind], 0
        table.deck_size, table.discard_size = table.discard_size, 0
    table.deck_size -= 1
    return pick_card(state.deck, table.deck_size + 1, state.stream)


@inner
def discard(table: TableRecord, kind: int, count: int) -> None:
    table.discards[kind] += count
    table.discard_size += count


@inner
def spend(table: TableRecord, mine: SecretRecord, kind: int, count: int) -> None:
    mine.hand[kind] -= count
    table.card_counts[mine.seat] -= count
    table.seen_cards[mine.seat, kind] = max(0, table.seen_cards[mine.seat, kind] - count)
    discard(table, kind, count)


@inner
def _row_is_bad(board: BoardRecord, table: TableRecord) -> bool:
    locomotives = 0
    for place in range(ROW):
        locomotives += table.face_up[place] == LOCOMOTIVE
    return locomotives >= board.replace_row_at


@inner
def deal_row(state: StateRecord) -> None:
    for place in range(ROW):
        state.table.face_up[place] = draw_card(state)


@inlined
def tidy_row(board: BoardRecord, state: StateRecord) -> None:
    """Fill up a short row. Replace one with too many locomotives, if a better one is possible."""
    if state.table.face_up[ROW - 1] == NO_CARD:
        _fill_row(state)
    if _row_is_bad(board, state.table):
        _replace_row(board, state)


@inner
def _fill_row(state: StateRecord) -> None:
    table = state.table
    for place in range(row_size(table), ROW):
        if cards_left(table):
            table.face_up[place] = draw_card(state)


@inner
def _replace_row(board: BoardRecord, state: StateRecord) -> None:
    table = state.table
    colored = cards_left(table) - state.deck[LOCOMOTIVE] - table.discards[LOCOMOTIVE]
    for place in range(row_size(table)):
        colored += table.face_up[place] != LOCOMOTIVE
    if colored > ROW - board.replace_row_at:
        for _ in range(_MAX_REPLACEMENTS):
            for place in range(ROW):
                discard(table, table.face_up[place], 1)
            deal_row(state)
            if not _row_is_bad(board, table):
                return

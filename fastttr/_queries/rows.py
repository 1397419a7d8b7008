"""Callers' arrays and lists of tickets, as rows for the kernels. Nothing here loads Numba.

Shapes and types are checked at once. The range of a big array's values is checked by the kernel as
it reads them, and only after a failure does `Rows.check` look for the culprit.
"""

from __future__ import annotations

import functools
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, errors_in, quoted
from fastttr._board.board import Board
from fastttr._board.constants import NO_TICKET
from fastttr._board.pieces import Ticket, places_of
from fastttr._board.rows import check_ticket

INT8 = np.dtype(np.int8)
UINT8 = np.dtype(np.uint8)
INT16 = np.dtype(np.int16)
INT32 = np.dtype(np.int32)
INT64 = np.dtype(np.int64)
PADDING = NO_TICKET
"""It fills a short row, of tickets or of cards."""

Tickets: TypeAlias = ArrayLike | Sequence[Any]
"""Ids, `Ticket`s or a view's tickets: one list, or a list for each row."""


class Form(NamedTuple):
    """What one row of an argument is like."""

    shape: tuple[int | None, ...]
    """None in the first place stands for any length."""
    dtype: np.dtype[Any]
    low: int
    high: int
    meaning: str
    """What a message says of its values."""
    entry: str = ""
    """What it has an entry for."""


class Rows:
    """An argument that has a row for each item of a batch, or one row for them all."""

    __slots__ = ("array", "batched", "form", "name")

    def __init__(self, value: Any, name: str, form: Form) -> None:
        array, axes = integers(value, name), len(form.shape)
        if array.ndim - axes not in (0, 1):
            raise FastTTRError(
                f"{name} must have {axes} or {axes + 1} axes, not shape {array.shape}"
            )
        self.batched = array.ndim > axes
        self.array = array if self.batched else array[np.newaxis]
        self.name, self.form = name, form
        shape = form.shape
        if shape and shape[0] is None:
            shape = (self.array.shape[1], *shape[1:])
        if self.array.shape[1:] != shape:
            shapes = f"{shape} or (n, {', '.join(map(str, shape))})"
            raise FastTTRError(
                f"{name} must have shape {shapes}, one entry for each {form.entry}, "
                f"not {array.shape}"
            )

    @property
    def given(self) -> Ints:
        """The array, with a batch axis only if it came with one."""
        return self.array if self.batched else self.array[0, ...]

    def row(self, row: int) -> Ints:
        return self.array[row if self.batched else 0, ...]

    def part(self, start: int, stop: int, dtype: np.dtype[Any]) -> Ints:
        """Some rows in the layout that kernels are compiled for. No value wraps on the way."""
        rows = self.array[start:stop] if self.batched else self.array
        if rows.dtype == dtype and rows.flags.carray:
            return rows
        if not np.can_cast(rows.dtype, dtype):
            self.check(start, stop)
        return rows.astype(dtype, order="C")

    def check(self, start: int = 0, stop: int | None = None) -> None:
        """Raise for the first value of these rows that is out of range."""
        rows = self.array[start:stop] if self.batched else self.array
        low, high = self.form.low, self.form.high
        if rows.size == 0 or (rows.size == 1 and low <= rows.item() <= high):
            return
        if low <= rows.min() and rows.max() <= high:
            return
        row, *rest = np.argwhere((rows < low) | (rows > high))[0].tolist()
        place = self.place(start + row, *rest)
        raise FastTTRError(f"{place} is {rows[row, *rest]}, but {self.form.meaning}")

    def place(self, row: int, *rest: int) -> str:
        """An entry, as the caller would index it."""
        index = [row, *rest] if self.batched else list(rest)
        return f"{self.name}{index}" if index else self.name


def batch_size(arguments: Iterable[Rows]) -> int | None:
    """The rows that some arguments agree on; None if none has the batch axis."""
    first = None
    for rows in arguments:
        if not rows.batched:
            continue
        first = first or rows
        if len(rows.array) != len(first.array):
            raise FastTTRError(
                f"{first.name} has {len(first.array)} rows but {rows.name} has {len(rows.array)}"
            )
    return len(first.array) if first else None


def integers(value: Any, name: str) -> Ints:
    """`value` as an array of integers, copied only if it is not one already."""
    if hasattr(value, "filled") and np.ma.is_masked(value):
        raise FastTTRError(f"{name} has masked entries; fill them first")
    try:
        array = np.asarray(value)
    except (ValueError, TypeError):
        raise FastTTRError(f"{name} must be an array of integers with rows of one length") from None
    if array.dtype.kind in "iu":
        return array
    if array.size == 0:
        return np.empty(array.shape, np.int64)
    if array.dtype.kind == "O":
        for item in array.flat:
            if not isinstance(item, int | np.integer) or abs(int(item)) >= 2**63:
                raise FastTTRError(f"{name} must be a list of integers, not {quoted(item)}")
        return array.astype(np.int64)
    raise FastTTRError(
        f"{name} must hold integers, not dtype {array.dtype} ({quoted(array.flat[0])})"
    )


def is_list(value: object) -> bool:
    return isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) > 0


def padded(value: Any) -> Any:
    """A list of lists with its short rows filled up. Anything else stays as it is."""
    if not isinstance(value, list | tuple) or not all(map(is_list, value)):
        return value
    width = max(map(len, value), default=0)
    return [[*row, *[PADDING] * (width - len(row))] for row in value]


@functools.lru_cache(maxsize=64)
def ticket_form(deck: int) -> Form:
    ids = f"a ticket id is 0 to {deck - 1}" if deck else "the board has no tickets"
    return Form((None,), INT32, NO_TICKET, deck - 1, f"{ids}, and {NO_TICKET} is no ticket")


def ticket_rows(board: Board, value: Tickets | None, name: str) -> Rows:
    """Tickets of the deck, for an argument that cannot be left out."""
    if value is None:
        raise FastTTRError(f"{name} must be a list of tickets or of their ids, not None")
    return Rows(ticket_ids(board, value, name), name, ticket_form(len(board.tickets)))


def ticket_ids(board: Board, value: Any, name: str, extra: list[Ticket] | None = None) -> Ints:
    """`Tickets` as an array of ids, whose range is not checked yet.

    A ticket that is not in the deck is refused, unless there is a list of `extra` tickets. Then it
    is added to that, and numbered on from the deck's end.
    """
    try:
        return integers(value, name)
    except FastTTRError:
        if not is_list(value) or getattr(value, "dtype", np.dtype(object)).kind != "O":
            raise

    is_batch = all(map(is_list, value))
    hands = [list(hand) for hand in (value if is_batch else [value])]
    # The numbers are checked on their own, lest one be taken for an extra ticket's.
    numbers = padded([[PADDING if is_ticket(item) else item for item in hand] for hand in hands])
    Rows(numbers if is_batch else numbers[0], name, ticket_form(len(board.tickets))).check()
    for hand in hands:
        for i, item in enumerate(hand):
            if is_ticket(item):
                hand[i] = _id_of(board, item, name, hand[:i], extra)
    return integers(padded(hands) if is_batch else hands[0], name)


def _id_of(
    board: Board, given: Any, name: str, taken: list[Any], extra: list[Ticket] | None
) -> int:
    found = deck_id(board, given, taken)
    if found is not None:
        return found
    ticket = as_ticket(given)
    if extra is None or not hasattr(ticket, "points"):
        raise FastTTRError(not_in_deck(name, ticket))
    with errors_in(not_in_deck(name, ticket)):
        extra.append(check_ticket(ticket, board._places.place))
    return len(board.tickets) + len(extra) - 1


def not_in_deck(name: str, ticket: object) -> str:
    return f"{name} has the ticket {ticket}, which is not in this board's deck"


def is_ticket(item: object) -> bool:
    """Whether it is a `Ticket`, or a ticket of a view or of its dict."""
    if isinstance(item, Mapping):
        return item.keys() >= {"id", "city_a", "city_b", "points"}
    return hasattr(item, "city_a") and (isinstance(item, Ticket) or hasattr(item, "choices"))


def as_ticket(given: Any) -> Ticket:
    if isinstance(given, Ticket):
        return given
    face = given if isinstance(given, Mapping) else vars(given)
    return Ticket.one_of(face.get("choices") or [(face["city_a"], face["city_b"], face["points"])])


def deck_id(board: Board, given: Any, taken: Collection[Any] = ()) -> int | None:
    """The id of a ticket, if the deck has it. Of equal copies, one that is not `taken` is best."""
    ticket = as_ticket(given)
    try:
        copies = copies_of(board, ticket)
    except FastTTRError:
        return None  # It names a place of another board.
    for i in copies:
        if board.tickets[i] is given or getattr(given, "id", None) == i:
            return i
    copies.sort(key=lambda i: (i in taken, board.tickets[i].long != ticket.long))
    return copies[0] if copies else None


def copies_of(board: Board, ticket: Ticket) -> list[int]:
    """The ids of the deck's cards that are this ticket, which may leave out its points."""
    deck, between = board.tickets, board._tickets_between(ticket.city_a, ticket.city_b)
    if not hasattr(ticket, "points"):
        return [i for i in between if len(places_of(deck[i])) == 1]
    return [i for i in between if deck[i] is ticket or are_alike(board, deck[i], ticket)]


def are_alike(board: Board, one: Ticket, other: Ticket) -> bool:
    """Whether two tickets have the same choices, however their places are spelt and ordered."""

    def choices(ticket: Ticket) -> set[Any]:
        return {(frozenset(map(board._place, ends)), points) for *ends, points in ticket.choices}

    return choices(one) == choices(other)


def most_tickets(hands: Rows) -> int:
    """The most tickets in a row, without the padding."""
    rows, step = hands.array, 1 << 16
    parts = (rows[start : start + step] != NO_TICKET for start in range(0, len(rows), step))
    return max((int(part.sum(axis=1).max()) for part in parts if part.size), default=0)


def distinct_tickets(hand: Rows) -> Ints:
    """The ids in a single list of tickets, in order and once each."""
    if hand.batched:
        raise FastTTRError(f"{hand.name} must be one list of ids, not shape {hand.array.shape}")
    hand.check()
    return np.unique(hand.array[hand.array != NO_TICKET]).astype(np.int64)

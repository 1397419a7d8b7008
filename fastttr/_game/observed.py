"""A VIEW record while it is being filled, with the knowledge and the details that fill it."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.values import whole_number
from fastttr._board.constants import FREE
from fastttr._board.rows import fields_of
from fastttr._game.knowledge import Knowledge
from fastttr._game.layout import (
    BOARD,
    OPENING,
    OPENING_MIX,
    PASSENGER,
    PAYING,
    VIEW,
    SecretRecord,
    TableRecord,
)
from fastttr._game.position import listed, route_by_id, route_fields
from fastttr._game.setup import board_words
from fastttr._game.view import View
from fastttr._runtime.chance import shuffle
from fastttr._runtime.records import new_words, record_of

T = TypeVar("T")

KEYS = tuple(field.name for field in dataclasses.fields(View))
_OWN_STREAM = 0x5DEECE66D5DEECE6
"""Keeps these picks apart from those that the engine makes from the same seed."""


class Observed:
    """In the details, a value of None, for a key or for one seat, counts as left out."""

    def __init__(self, known: Knowledge, details: Mapping[str, Any], seed: int) -> None:
        self.known, self.values = known, fields_of(details, KEYS)
        self.board, self.players, self.seat = known.board, known.seats, known.seat
        self.words = new_words(VIEW)
        view = record_of(self.words, VIEW)
        self.table: TableRecord = view["table"]
        self.table["mark"] = record_of(board_words(self.board, self.players), BOARD).mark
        self.mine: SecretRecord = view["mine"]
        self._stream = np.array([seed ^ _OWN_STREAM], np.uint64)

    def get(self, key: str, default: Any) -> Any:
        return default if self.values[key] is None else self.values[key]

    def refuse(self, keys: Iterable[str], lacking: str) -> None:
        """These keys belong to a rule that the board does not have."""
        for key in keys:
            if self.values[key] is not None:
                raise FastTTRError(f"{key} is given, but this board has no {lacking}")

    @property
    def is_claiming(self) -> bool:
        """Whether the current player's newest route is still being paid for, or boarded."""
        return self.table["phase"] in (PAYING, PASSENGER)

    def is_before_choice(self, seat: int) -> bool:
        """Whether a seat has still to keep its opening tickets."""
        phase, player = self.table["phase"], self.table["player"]
        return bool(phase == OPENING_MIX or (phase == OPENING and seat >= player))

    def of_kind(self, tickets: Iterable[int], long: bool) -> list[int]:
        return [i for i in tickets if self.board.tickets[i].long == long]

    def rows(self, key: str, read: Callable[[Any], T], limit: int) -> list[T]:
        return listed(key, self.values[key], read, limit)

    def number(self, key: str, default: int, low: int, high: int) -> int:
        return whole_number(self.get(key, default), key, low, high)

    def by_seat(self, key: str, defaults: Sequence[Any]) -> list[Any]:
        given = self.get(key, defaults)
        if not isinstance(given, list | tuple) or len(given) != self.players:
            raise FastTTRError(
                f"{key} must be a list for all {self.players} seats, not {quoted(given)}"
            )
        return [b if a is None else a for a, b in zip(given, defaults, strict=True)]

    def counts(self, key: str, defaults: Sequence[int], high: int) -> list[int]:
        given = enumerate(self.by_seat(key, defaults))
        return [whole_number(count, f"{key}[{seat}]", 0, high) for seat, count in given]

    def settle(self, key: str, counts: list[int], source: str) -> None:
        """Store a number for each seat that follows from the rest. If given, it must agree."""
        for seat, given in enumerate(self.counts(key, counts, np.iinfo(np.int32).max)):
            if given != counts[seat]:
                raise FastTTRError(f"{key}[{seat}] is {given}, but {counts[seat]} by {source}")
        self.table[key][: self.players] = counts

    def shuffled(self, items: Any) -> list[int]:
        array = np.array(items, np.int64)
        shuffle(array, self._stream)
        return array.tolist()  # type: ignore[no-any-return]


def open_route(known: Knowledge, row: Any, default_seat: int) -> tuple[int, int]:
    """The route that a row names, and its seat, which must be able to claim it."""
    fields, board, owners = route_fields(row), known.board, known.owners
    seat = known.seat_of(default_seat if fields["player"] is None else fields["player"])
    route_id = _route_id(known, fields)
    route = board.routes[route_id]
    if owners[route_id] != FREE:
        raise FastTTRError(f"{route} is claimed twice")
    beside = {int(owners[i]) for i in board.route_ids(route.city_a, route.city_b)} - {FREE}
    if seat in beside:
        raise FastTTRError(f"seat {seat} cannot own both {route} and the route beside it")
    if beside and known.close_twins:
        raise FastTTRError(f"with {known.players} players, the route beside {route} closes it")
    if route.trains > known.trains(seat):
        raise FastTTRError(f"seat {seat} has too few trains left for {route}")
    return route_id, seat


def _route_id(known: Knowledge, fields: dict[str, Any]) -> int:
    board, ends = known.board, (fields["city_a"], fields["city_b"])
    if fields["id"] is not None:
        return route_by_id(board, fields)
    first = board.route_id(*ends, fields["color"])
    color = board.routes[first].color
    alike = (i for i in board.route_ids(*ends) if board.routes[i].color == color)
    return next((i for i in alike if known.owners[i] == FREE), first)

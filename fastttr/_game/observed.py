"""An observation while it is being read: its values, and the VIEW that they fill."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.values import whole_number
from fastttr._board.board import Board
from fastttr._board.colors import color_name
from fastttr._board.constants import FREE
from fastttr._board.rows import check_rows, fields_of
from fastttr._game.layout import VIEW, SecretRecord, TableRecord
from fastttr._queries.inputs import closes_twins
from fastttr._runtime.chance import shuffle
from fastttr._runtime.records import new_words, record_of

T = TypeVar("T")

_ROUTE_KEYS = ("city_a", "city_b", "color", "player", "id")
_OWN_STREAM = 0x5DEECE66D5DEECE6
"""Keeps these picks apart from those that the engine makes from the same seed."""


class Observed:
    """A value of None, for a key or for one seat, counts as left out."""

    def __init__(self, board: Board, players: int, values: dict[str, Any], seed: int) -> None:
        self.board, self.players, self.values = board, players, values
        self.seat = self.number("seat", 0, 0, players - 1)
        self.others = [seat for seat in range(players) if seat != self.seat]
        self.words = new_words(VIEW)
        view = record_of(self.words, VIEW)
        self.table: TableRecord = view["table"]
        self.mine: SecretRecord = view["mine"]
        self._stream = np.array([seed ^ _OWN_STREAM], np.uint64)

    def get(self, key: str, default: Any) -> Any:
        return default if self.values[key] is None else self.values[key]

    def has_items(self, key: str) -> bool:
        return isinstance(self.values[key], list | tuple) and bool(self.values[key])

    def rows(self, key: str, read: Callable[[Any], T], limit: int) -> list[T]:
        rows = self.get(key, ())
        if not isinstance(rows, list | tuple) or len(rows) > limit:
            raise FastTTRError(f"{key} must be a list of up to {limit} items, not {quoted(rows)}")
        return check_rows(key, rows, read, limit)

    def number(self, key: str, default: int, low: int, high: int) -> int:
        return whole_number(self.get(key, default), key, low, high)

    def seat_or(self, given: Any, default: int) -> int:
        return whole_number(default if given is None else given, "player", 0, self.players - 1)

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

    def open_route(self, row: Any, default_seat: int) -> tuple[int, int]:
        """The route that a row names, and its seat, for whom it must still be open."""
        if isinstance(row, list | tuple) and len(row) == 3 and not isinstance(row[2], str):
            row = (*row[:2], None, row[2])  # The colour is left out.
        values, board, owners = fields_of(row, _ROUTE_KEYS), self.board, self.table["owners"]
        seat, route_id = self.seat_or(values["player"], default_seat), self._route_id(values)
        route = board.routes[route_id]
        if owners[route_id] != FREE:
            raise FastTTRError(f"{route} is claimed twice")
        beside = {int(owners[i]) for i in board.route_ids(route.city_a, route.city_b)} - {FREE}
        if seat in beside:
            raise FastTTRError(f"seat {seat} cannot own both {route} and the route beside it")
        if beside and closes_twins(board, self.players):
            raise FastTTRError(f"with {self.players} players, the route beside {route} closes it")
        return route_id, seat

    def _route_id(self, values: dict[str, Any]) -> int:
        board, ends, color = self.board, (values["city_a"], values["city_b"]), values["color"]
        if values["id"] is not None:
            given = whole_number(values["id"], "a route's id", 0, len(board.routes) - 1)
            named = ends[0] is None or given in board.route_ids(*ends)
            if not named or (color is not None and color_name(color) != board.routes[given].color):
                raise FastTTRError(f"route {given} is {board.routes[given]}, not {quoted(ends)}")
            return given
        first = board.route_id(*ends, color)
        color = board.routes[first].color
        alike = (i for i in board.route_ids(*ends) if board.routes[i].color == color)
        return next((i for i in alike if self.table["owners"][i] == FREE), first)

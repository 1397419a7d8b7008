"""The record of a game: all that it takes to play it again, as plain JSON values."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.storage import stored_fields
from fastttr._base.values import whole_number
from fastttr._board.board import Board
from fastttr._game.setup import checked_players, checked_seed

RECORD_FORMAT = 1
_KEYS = ("board", "players", "seed", "observation", "actions", "redeals")
_DECIMAL = re.compile("[0-9]{1,20}")


class Redeal(NamedTuple):
    after: int
    """How many actions had been played."""
    seat: int | None
    """With None, every hand stays, and only the deck and the piles are shuffled."""
    seed: int


@dataclass(frozen=True)
class GameRecord:
    """The actions and the observation are checked only as they are replayed."""

    board: Board
    players: int
    seed: int
    observation: Mapping[str, Any] | None
    actions: tuple[Any, ...]
    redeals: tuple[Redeal, ...]

    def to_dict(self) -> dict[str, Any]:
        # Seeds are text, because JavaScript would round a number above 2**53.
        return {
            "format": RECORD_FORMAT,
            "players": self.players,
            "seed": str(self.seed),
            "observation": self.observation,
            "actions": list(self.actions),
            "redeals": [redeal._asdict() | {"seed": str(redeal.seed)} for redeal in self.redeals],
            "board": self.board.to_dict(),
        }


def read_record(stored: object) -> GameRecord:
    values = stored_fields(stored, "game record", RECORD_FORMAT, _KEYS)
    try:
        board = Board.from_dict(values["board"])
    except FastTTRError as error:
        raise FastTTRError(f"board: {error}") from None
    players = checked_players(board, values["players"])
    for key in ("actions", "redeals"):
        if not isinstance(values[key], list | tuple):
            raise FastTTRError(f"{key} must be a list, not {quoted(values[key])}")
    actions = tuple(values["actions"])
    redeals: list[Redeal] = []
    for i, row in enumerate(values["redeals"]):
        try:
            redeals.append(_redeal(row, players, redeals[-1].after if i else 0, len(actions)))
        except FastTTRError as error:
            raise FastTTRError(f"redeals[{i}]: {error}") from None
    seed = _seed(values["seed"])
    return GameRecord(board, players, seed, values["observation"], actions, tuple(redeals))


def _seed(text: object) -> int:
    if not isinstance(text, str) or not _DECIMAL.fullmatch(text):
        raise FastTTRError(f"seed must be decimal digits, as text, not {quoted(text)}")
    return int(checked_seed(int(text)))


def _redeal(row: object, players: int, earliest: int, latest: int) -> Redeal:
    if not isinstance(row, Mapping) or set(row) != set(Redeal._fields):
        raise FastTTRError(f"expected a dict of after, seat and seed, not {quoted(row)}")
    return Redeal(
        whole_number(row["after"], "after", earliest, latest),
        None if row["seat"] is None else whole_number(row["seat"], "seat", 0, players - 1),
        _seed(row["seed"]),
    )

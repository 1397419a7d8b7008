"""Where each thing lies in an observation and among the actions."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._base.text import text_table
from fastttr._base.values import yes_or_no
from fastttr._board.board import Board
from fastttr._board.constants import CARD_KINDS, PHASE_NAMES, ROW
from fastttr._game import actions
from fastttr._game.layout import BOARD, OVER, BoardRecord
from fastttr._game.names import action_names
from fastttr._game.setup import board_words, checked_players
from fastttr._queries import paths
from fastttr._rules.scoring import PASSENGER_KINDS
from fastttr._runtime.records import new_words, record_of
from fastttr.rl._instructions import LARGEST
from fastttr.rl._observation import PARTS, STARTS, price_words

_FLAGS = (
    *("routes", "open_routes", "stations", "returned", "removed", "tickets", "offer"),
    *("face_up", "seat", "current_player", "phase", "tunnel_route"),
    *("claimed_route", "passenger_city"),
)


class Layout:
    """The observations and actions of a board and a number of players. See docs/bots.md.

    Two layouts are equal if their boards, players and `ticket_costs` are.

    Parameters
    ----------
    board : Board
    players : int
    ticket_costs : bool
        Whether observations end with the cars still to lay for every ticket.

    Attributes
    ----------
    observation : dict of slices
        Where each named part of an observation lies. A part that only some maps' rules need, such
        as "passengers", is listed only where the board has that rule.
    shapes : dict of tuples
        The shape of each of those parts.
    actions : dict of slices
        Where each kind of action lies. The kinds after "claim" are listed likewise.
    observation_size, action_count : int

    Raises
    ------
    FastTTRError
        For a number of players that the board does not allow.

    Examples
    --------
    >>> layout = ttr.rl.Layout(ttr.load_board("usa"), 2)
    >>> layout.observation["cards"], layout.shapes["routes"]
    (slice(480, 489, None), (2, 100))
    """

    OBSERVATION_VERSION = 1
    ACTION_VERSION = 1

    def __init__(self, board: Board, players: int, *, ticket_costs: bool = False) -> None:
        self.board, self.players = board, checked_players(board, players)
        self.ticket_costs = yes_or_no(ticket_costs, "ticket_costs")
        self._words = board_words(board, players)
        record = record_of(self._words, BOARD)
        self.shapes = _shapes(record, self.ticket_costs)
        self.observation: dict[str, slice] = {}
        self.observation_size = 0
        self._starts = new_words(STARTS)
        for name in (part for part in PARTS if part in self.shapes):
            start = record_of(self._starts, STARTS)[name] = self.observation_size
            self.observation_size += math.prod(self.shapes[name])
            self.observation[name] = slice(start, self.observation_size)
        self.actions = _action_slices(record)
        self.action_count = int(record.action_count)
        self._prices = price_words(record)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._words = board_words(self.board, self.players)  # So that bots find their tables.

    @property
    def action_names(self) -> tuple[str, ...]:
        """Each action's name, as `Game.action_name` gives it."""
        return action_names(self.board, record_of(self._words, BOARD)).names

    def split(self, observation: ArrayLike) -> dict[str, NDArray[Any]]:
        """The parts of an observation, or of a batch of them, each in its shape."""
        array = np.asarray(observation)
        if array.shape[-1:] != (self.observation_size,):
            raise FastTTRError(
                f"expected observations of {self.observation_size} values, not shape {array.shape}"
            )
        return {
            name: array[..., part].reshape(array.shape[:-1] + self.shapes[name])
            for name, part in self.observation.items()
        }

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values, to store beside a trained model."""
        return {
            "board": self.board.name,
            "players": self.players,
            "observation_version": self.OBSERVATION_VERSION,
            "action_version": self.ACTION_VERSION,
            "observation": {name: [s.start, s.stop] for name, s in self.observation.items()},
            "actions": {name: [s.start, s.stop] for name, s in self.actions.items()},
        }

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Layout):
            return NotImplemented
        return self._settings() == other._settings()

    def __hash__(self) -> int:
        return hash(self._settings())

    def __repr__(self) -> str:
        sizes = f"{self.observation_size} bytes, {self.action_count} actions"
        return f"<Layout of {self.board.name!r} for {self.players} players: {sizes}>"

    def __str__(self) -> str:
        rows = [
            (name, part.start, part.stop, " × ".join(map(str, self.shapes[name])))
            for name, part in self.observation.items()
        ]
        return text_table(("Part", ">Start", ">Stop", "Shape"), rows)

    def _settings(self) -> tuple[Board, int, bool]:
        return self.board, self.players, self.ticket_costs

    def _space(self) -> spaces.Dict:
        high = np.full(self.observation_size, LARGEST, np.uint8)
        for name, part in self.observation.items():
            if name in _FLAGS:
                high[part] = 1
        return spaces.Dict(
            observation=spaces.Box(0, high, dtype=np.uint8),
            action_mask=spaces.Box(0, 1, (self.action_count,), np.int8),
        )

    def _add_costs(self, rows: Ints, owners: Ints, seats: Ints | int, threads: int | None) -> None:
        """Apart from the other parts, because costs are found for 64 positions at a time."""
        cars = paths.ticket_costs(self.board, owners, seats, self.players, threads)
        rows[..., self.observation["ticket_costs"]] = np.minimum(cars, LARGEST)


def _shapes(board: BoardRecord, ticket_costs: bool) -> dict[str, tuple[int, ...]]:
    players, routes, tickets = int(board.players), int(board.route_count), int(board.ticket_count)
    has_tunnels = bool(board.tunnel.any())
    has_rare_phases = board.first_set_claim < board.action_count
    largest_offer = int(board.first_station - actions.KEEP).bit_length() - 1
    return {
        "routes": (players, routes),
        "open_routes": (routes,),
        "stations": (players, int(board.city_count) if board.stations else 0),
        **dict.fromkeys(("returned", "removed", "tickets"), (tickets,)),
        "offer": (largest_offer, tickets),
        "cards": (CARD_KINDS,),
        "face_up": (ROW, CARD_KINDS),
        "discards": (CARD_KINDS,),
        "seen_cards": (players, CARD_KINDS),
        **dict.fromkeys(("trains", "route_points", "card_counts", "ticket_counts"), (players,)),
        **dict.fromkeys(("offer_sizes", "seat", "current_player"), (players,)),
        "phase": (len(PHASE_NAMES) if has_rare_phases else OVER + 1,),
        **dict.fromkeys(("deck_size", "pile_size", "turns_left", "idle_turns"), (1,)),
        "tunnel_route": (routes if has_tunnels else 0,),
        "tunnel_cards": (CARD_KINDS if has_tunnels else 0,),
        "tunnel_extra": (1 if has_tunnels else 0,),
        **_rare_shapes(board),
        "ticket_costs": (tickets if ticket_costs else 0,),
    }


def _rare_shapes(board: BoardRecord) -> dict[str, tuple[int, ...]]:
    """The parts that a board has only if it has their rule."""
    players, cities = int(board.players), int(board.city_count)
    has_sets = board.first_set_claim < board.first_lay
    shapes: dict[str, tuple[int, ...]] = {}
    if board.mixed_tickets:
        shapes["long_pile_size"] = (1,)
        shapes["long_counts"] = shapes["long_offered"] = (players,)
    if has_sets or board.passenger_count:
        shapes["claimed_route"] = (int(board.route_count),)
    if has_sets:
        shapes["laid_cards"] = (CARD_KINDS,)
    if board.passenger_count:
        shapes["passengers"] = (players, PASSENGER_KINDS)
        shapes["waiting"] = (cities, PASSENGER_KINDS)
        shapes["passenger_city"] = (cities,)
    return shapes


def _action_slices(board: BoardRecord) -> dict[str, slice]:
    starts = {
        "take_face_up": actions.TAKE_FACE_UP,
        "draw_blind": actions.DRAW_BLIND,
        "draw_tickets": actions.DRAW_TICKETS,
        "pass": actions.PASS,
        "back_out": actions.BACK_OUT,
        "pay_tunnel": actions.PAY_TUNNEL,
        "keep": actions.KEEP,
        "station": int(board.first_station),
        "claim": int(board.first_claim[0]),
    }
    rare_starts = {
        "claim_with_any_cards": int(board.first_set_claim),
        "lay": int(board.first_lay),
        "draw_mix": int(board.first_mix),
        "take_passenger": int(board.first_passenger),
    }
    starts |= rare_starts
    stops = [*list(starts.values())[1:], int(board.action_count)]
    return {
        name: slice(start, stop)
        for (name, start), stop in zip(starts.items(), stops, strict=True)
        if start < stop or name not in rare_starts
    }

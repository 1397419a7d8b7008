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
from fastttr._board.constants import CARD_KINDS, ROW
from fastttr._board.holdings import places_of_count, rule_actions
from fastttr._game import actions
from fastttr._game.layout import BOARD, OVER, PAYING, BoardRecord
from fastttr._game.names import action_names
from fastttr._game.setup import board_words, checked_players
from fastttr._map_rules import PHASE_NAMES
from fastttr._queries import paths
from fastttr._runtime.records import new_words, record_of
from fastttr.rl._instructions import LARGEST
from fastttr.rl._observation import PARTS, STARTS, price_words

_FLAGS = (
    *("routes", "open_routes", "stations", "returned", "removed", "tickets", "offer"),
    *("face_up", "seat", "current_player", "phase", "tunnel_route"),
    *("claimed_route", "paying_for", "barred_routes"),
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
        as "laid_cards", is listed only where the board has that rule.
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
        self.shapes = _shapes(board, record, self.ticket_costs)
        self.observation: dict[str, slice] = {}
        self.observation_size = 0
        for name, shape in self.shapes.items():
            start = self.observation_size
            self.observation_size += math.prod(shape)
            self.observation[name] = slice(start, self.observation_size)
        self._starts = _start_words(board, self.players, self.observation)
        self.actions = _action_slices(board, record)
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
        for rule in self.board._map_rules:
            for name, (_, most) in rule.observed(self.board).items():
                high[self.observation[name]] = most
        return spaces.Dict(
            observation=spaces.Box(0, high, dtype=np.uint8),
            action_mask=spaces.Box(0, 1, (self.action_count,), np.int8),
        )

    def _add_costs(self, rows: Ints, owners: Ints, seats: Ints | int, threads: int | None) -> None:
        """Apart from the other parts, because costs are found for 64 positions at a time."""
        cars = paths.ticket_costs(self.board, owners, seats, self.players, threads)
        rows[..., self.observation["ticket_costs"]] = np.minimum(cars, LARGEST)


def _shapes(whole: Board, board: BoardRecord, ticket_costs: bool) -> dict[str, tuple[int, ...]]:
    """In the order of PARTS. Those of the maps' rules come just before the last."""
    players, routes, tickets = int(board.players), int(board.route_count), int(board.ticket_count)
    has_tunnels = bool(board.tunnel.any())
    phases = OVER + 1
    if board.first_set_claim < board.action_count:
        asked = (PHASE_NAMES.index(q.phase) for rule in whole._map_rules for q in rule.questions)
        phases = max(asked, default=PAYING + 1) + 1  # The first question always has its place.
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
        "phase": (phases,),
        **dict.fromkeys(("deck_size", "pile_size", "turns_left", "idle_turns"), (1,)),
        "tunnel_route": (routes if has_tunnels else 0,),
        "tunnel_cards": (CARD_KINDS if has_tunnels else 0,),
        "tunnel_extra": (1 if has_tunnels else 0,),
        **_rare_shapes(whole, board),
        "ticket_costs": (tickets if ticket_costs else 0,),
    }


def _rare_shapes(whole: Board, board: BoardRecord) -> dict[str, tuple[int, ...]]:
    """The parts that a board has only if it has their rule."""
    players, has_sets = int(board.players), board.first_lay < board.first_mix
    shapes: dict[str, tuple[int, ...]] = {}
    if board.mixed_tickets:
        shapes["long_pile_size"] = (1,)
        shapes["long_counts"] = shapes["long_offered"] = (players,)
    if has_sets or any(rule.questions for rule in whole._map_rules):
        shapes["claimed_route"] = (int(board.route_count),)
    if has_sets:
        shapes["laid_cards"] = (CARD_KINDS,)
    if any(action.with_sets for action in rule_actions(whole)):
        shapes["paying_for"] = (int(board.purchase_count) + 1,)
    if board.has_locks:
        shapes["barred_routes"] = (int(board.route_count),)
    for rule in whole._map_rules:
        for count in (each for each in rule.counts if each.is_observed):
            shape = count.shape(whole, players)
            shapes[count.name] = shape[count.seen_by == "owner" :] or (1,)
        shapes |= {name: shape for name, (shape, _) in rule.observed(whole).items()}
    return shapes


def _start_words(board: Board, players: int, parts: dict[str, slice]) -> Ints:
    """The STARTS record. A count by seat starts with the learner's own, as all parts do."""
    words = new_words(STARTS)
    starts = record_of(words, STARTS)
    for name in parts.keys() & PARTS:
        starts[name] = parts[name].start
    for rule in board._map_rules:
        if observed := rule.observed(board):
            starts["of_rule"][rule.number] = parts[next(iter(observed))].start
        for count in (each for each in rule.counts if each.is_observed):
            part, first = parts[count.name], starts["holding_count"]
            taken = slice(first, first + part.stop - part.start)
            starts["holding_count"], starts["targets"][taken] = (
                taken.stop,
                range(part.start, part.stop),
            )
            places = places_of_count(board, count, players)
            for seat in range(players):
                rows = np.roll(places, -seat, axis=0) if count.by_seat else places
                seen = rows[0] if count.seen_by == "owner" else rows
                starts["sources"][seat, taken] = np.ravel(seen)
    return words


def _action_slices(whole: Board, board: BoardRecord) -> dict[str, slice]:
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
    }
    for number, (_, _, action, with_sets) in enumerate(
        rule_actions(whole), board.first_rule_action
    ):
        is_second_way = with_sets and action.route < 0
        rare_starts.setdefault(action.kind + "_with_any_cards" * is_second_way, int(number))
    starts |= rare_starts
    stops = [*list(starts.values())[1:], int(board.action_count)]
    return {
        name: slice(start, stop)
        for (name, start), stop in zip(starts.items(), stops, strict=True)
        if start < stop or name not in rare_starts
    }

"""The records that the maps' rules declare: what they hold in a game, and read of a board.

*Holdings* are all the rules' counts, as one array of int16. They end the engine's table.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from fastttr._base.arrays import Ints, frozen
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted
from fastttr._board.board import Board
from fastttr._board.compiled import ROUTE
from fastttr._board.constants import CITY_SLOTS, FREE, MAX_SEATS, ROUTE_SLOTS
from fastttr._board.names import suggestion
from fastttr._map_rules import ARRAY_COUNTS, COUNTS, MAP_RULES
from fastttr._map_rules._rule import MOST_COUNTED, NO_ROUTE, UNKNOWN, Action, Count, MapRule, Record

_OVERHANG = 32
"""They are copied by whole vectors."""


def _record_type(fields: Mapping[str, Any]) -> np.dtype[Any]:
    return np.dtype([(name, np.dtype(kind)) for name, kind in fields.items()], align=True)


def _declared(part: str) -> dict[str, np.dtype[Any]]:
    return {
        name: np.dtype(kind) for rule in MAP_RULES for name, kind in getattr(rule, part).items()
    }


HOLDING_FIELDS = {name: np.dtype((np.int16, count.room)) for name, count in COUNTS.items()}
HOLDING_FIELDS["overhang"] = np.dtype((np.int16, _OVERHANG))
HELD = _record_type(HOLDING_FIELDS)
HOLDINGS_SIZE = HELD.itemsize // np.dtype(np.int16).itemsize

PRIZE_FIELDS = {
    "rule_bits": np.dtype(np.int64),  # One for each rule that the board plays by.
    "learned_prize": np.dtype(np.int64),  # The first prize of the rule that the models know.
    **_declared("prizes"),
}
TERM_FIELDS = _declared("terms")

# Outside a game, these two stand for the engine's board and table.
TERMS = _record_type(
    {
        **dict.fromkeys(("players", "trains", "city_count", "route_count"), np.int64),
        "routes": (ROUTE, ROUTE_SLOTS),
        "bonuses": (_record_type(PRIZE_FIELDS), (1,)),
        "blank": (np.int16, HOLDINGS_SIZE),
        **TERM_FIELDS,
    }
)
BARE_TABLE = _record_type(
    {
        "owners": (np.int8, ROUTE_SLOTS),
        **dict.fromkeys(("trains", "ticket_counts"), (np.int32, MAX_SEATS)),
        **dict.fromkeys(("player", "claimed", "claimed_end"), np.int32),
        **HOLDING_FIELDS,
    }
)


def as_record(array: Any, kind: np.dtype[Any] = HELD) -> Record:
    """The first record in an array's memory, with its fields as attributes."""
    return np.frombuffer(array, (np.record, kind), 1)[0]


def holdings_of(table: Record) -> Ints:
    """The end of a table, or of each in an array of tables. It is not a copy."""
    records: Any = np.asarray(table)
    offset = records.dtype.fields[next(iter(HOLDING_FIELDS))][1]
    place: Any = {"names": ["all"], "formats": [(np.int16, HOLDINGS_SIZE)], "offsets": [offset]}
    holdings: Ints = records.view(np.dtype(place | {"itemsize": records.itemsize}))["all"]
    return holdings


def counts_on(board: Board) -> list[Count]:
    return [count for rule in board._map_rules for count in rule.counts]


def blank_holdings(board: Board, players: int = MAX_SEATS) -> Ints:
    """With nothing known."""
    holdings = np.zeros(HOLDINGS_SIZE, np.int16)
    for count in counts_on(board):
        count.part(board, as_record(holdings), players)[...] = count.blank
    return holdings


def _hidden_from(seat: int) -> Ints:
    hidden = np.zeros(HOLDINGS_SIZE, np.int16)
    for count in COUNTS.values():
        numbers = np.asarray(as_record(hidden))[count.name]
        if count.seen_by != "all":
            numbers[...] = UNKNOWN
        if count.seen_by == "owner":
            numbers[seat] = 0
    return hidden


HIDDEN = frozen(np.array(list(map(_hidden_from, range(MAX_SEATS)))))
"""By seat, holdings that are UNKNOWN where it may not look, and 0 elsewhere."""


def places_of_count(board: Board, count: Count, players: int) -> Ints:
    """Where each of its numbers lies among the holdings."""
    everywhere = np.arange(HOLDINGS_SIZE, dtype=np.int16)
    return np.array(count.part(board, as_record(everywhere), players), np.int64)


def rule_bits(board: Board) -> int:
    return sum(1 << rule.number for rule in board._map_rules)


def fill_prizes(board: Board, prizes: Record) -> None:
    prizes["rule_bits"] = rule_bits(board)
    for rule in board._map_rules:
        rule.fill_prizes(board, prizes)


def terms_of(board: Board, players: int) -> Any:
    """An array of one TERMS record. On a board too large for them, it has only the prizes."""
    array = np.zeros(1, TERMS)
    terms, routes = as_record(array, TERMS), board._compiled.graph.routes
    terms.players, terms.trains, terms.blank = players, board.rules.trains, blank_holdings(board)
    fill_prizes(board, terms.bonuses[0])
    if len(routes) <= ROUTE_SLOTS and len(board.cities) <= CITY_SLOTS:
        terms.city_count, terms.route_count = len(board.cities), len(routes)
        terms["routes"][: len(routes)] = routes
        for rule in board._map_rules:
            if not rule.fits_any_board:
                rule.fill_terms(board, terms)
    return array


def new_table(board: Board, holdings: Ints) -> Record:
    """A BARE_TABLE with nothing built."""
    table = as_record(np.zeros(1, BARE_TABLE), BARE_TABLE)
    table.owners, table.trains = FREE, board.rules.trains
    holdings_of(table)[:] = holdings
    return table


def run_hooks(board: Board, name: str, *arguments: Any) -> list[Any]:
    """In Python, for each rule that has the hook."""
    hooks = (rule.hook(name) for rule in board._map_rules)
    return [hook(*arguments) for hook in hooks if hook]


def owners_for(board: Board, owners: Ints, holdings: Ints, seat: int) -> Ints:
    """With each route that a seat holds together with others as its own."""
    own = np.array(owners, np.int8)
    run_hooks(board, "show_routes", as_record(holdings), seat, own)
    return own


def checked_names(given: Mapping[str, Any]) -> dict[str, Any]:
    """The arrays that a call takes by keyword, without those that are None."""
    for name in given:
        if name not in ARRAY_COUNTS:
            raise FastTTRError(f"unknown argument {quoted(name)}{suggestion(name, ARRAY_COUNTS)}")
    return {name: value for name, value in given.items() if value is not None}


def checked_array(board: Board, count: Count, given: Any, players: int) -> Ints:
    """A count as an array with a batch axis. One position gives one row."""
    shape = count.shape(board, players)
    try:
        numbers = np.asarray(given)
    except ValueError:
        numbers = np.empty(0)
    axes = numbers.ndim - len(shape)
    if numbers.dtype.kind not in "iu" or axes not in (0, 1) or numbers.shape[axes:] != shape:
        parts = ["a row for each seat"] * count.by_seat
        if count.noun:
            parts.append(f"a column for each of {', '.join(count.labels_on(board))}")
        layout = f", {' and '.join(parts)}" if parts else ""
        raise FastTTRError(
            f"{count.name} must be whole numbers of shape {shape}{layout}; not {quoted(given)}"
        )
    count.check_array(board, numbers)
    if numbers.size and not UNKNOWN <= numbers.min() <= numbers.max() <= MOST_COUNTED:
        raise FastTTRError(f"{count.name} must be 0 to {MOST_COUNTED:,}, or -1 where not known")
    return numbers.reshape(len(numbers) if axes else 1, *shape)


def holdings_from(board: Board, arrays: Mapping[str, Any], players: int) -> Ints:
    """Of one position."""
    holdings = blank_holdings(board, players)
    for name, given in arrays.items():
        rows = checked_array(board, COUNTS[name], given, players)
        if len(rows) != 1:
            raise FastTTRError(f"this call takes the {name} of one position, not a batch")
        COUNTS[name].part(board, as_record(holdings), players)[...] = rows[0]
    return holdings


class RuleAction(NamedTuple):
    """One of a board's actions, after those that every rule shares."""

    rule: MapRule
    choice: int
    action: Action
    with_sets: bool
    """Whether its fee is laid card by card."""


def rule_actions(board: Board) -> list[RuleAction]:
    """In order of number. A purchase that sets can pay for comes twice, as a claim does."""
    found = []
    for rule in board._map_rules:
        actions = list(enumerate(rule.actions(board)))
        ordinary = [(choice, action) for choice, action in actions if action.route == NO_ROUTE]
        found += [RuleAction(rule, *each, False) for each in ordinary]
        if board.rules.cards_for_locomotive:
            found += [RuleAction(rule, *each, True) for each in ordinary if each[1].fee]
        found += [RuleAction(rule, *each, True) for each in actions if each[1].route != NO_ROUTE]
    return found


def fee_text(action: Action) -> str:
    return counted(action.fee, "locomotive")

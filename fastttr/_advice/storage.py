"""All that an advisor keeps, and its saved form: a view's JSON, with three keys more."""

import copy
import json
import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from fastttr._advice.deck import Pile, shuffled_pile
from fastttr._advice.map_rules import from_the_start
from fastttr._advice.turns import SECOND_CARD
from fastttr._base.errors import FastTTRError, errors_in
from fastttr._base.storage import read_json, stored_fields, write_atomically
from fastttr._base.values import whole_number
from fastttr._board.board import Board, require_same_board
from fastttr._board.cards import hand_of, named_cards
from fastttr._board.constants import MAX_ROUTES
from fastttr._board.holdings import counts_on
from fastttr._board.rows import check_rows, fields_of
from fastttr._map_rules import SEEN_COUNTS
from fastttr._queries.inputs import closes_twins
from fastttr._queries.telling import position_fields, read_fields
from fastttr._queries.view import FORMAT, View

Piece = tuple[str, int]
"""("route", its id) or ("station", its city's id)."""

_SAVED_KEYS = (
    *("format", "players", "names", "seat", "routes", "tickets", "stations", "cards"),
    *("offer", "keep_at_least", "is_opening", "pile", "returned"),
)
"""Those that a saved position has in every format."""


class Notes(NamedTuple):
    view: View
    """Only the fields that an advisor follows."""
    pile: Pile
    receipts: Mapping[Piece, dict[str, int]]
    """The cards that each of my pieces took from my hand, to give back if it is taken back."""
    shown: View | None = None
    """The whole view that a game showed, until the first move outdates it."""


def notes_on(view: View, pile: Pile) -> Notes:
    return Notes(from_the_start(followed(view)), pile, {}, None if view.phase is None else view)


def followed(view: View) -> View:
    """A copy without the fields that no move keeps up to date, such as the turn and the deck."""
    is_choosing = view.phase in ("opening", "opening mix")  # So the counts are not final.
    is_mid_turn = view.phase == SECOND_CARD
    seen = {seat: dict(cards or {}) for seat, cards in enumerate(view.seen_cards or ())}
    return View(
        board=view.board,
        players=view.players,
        seat=view.seat,
        current_player=view.current_player if is_mid_turn else None,
        phase=view.phase if is_mid_turn else None,
        cards=None if view.cards is None else dict(view.cards),
        tickets=view.tickets or (),
        offer=view.offer or (),
        keep_at_least=view.keep_at_least,
        is_opening=view.is_opening,
        returned=tuple(replace(seen, depth=None) for seen in view.returned),
        removed=view.removed,
        their_tickets=view.their_tickets,
        routes=view.routes,
        stations=view.stations,
        face_up=view.face_up,
        card_counts=view._by_seat(view._told(view.card_counts)),
        seen_cards=view._by_seat(seen, {}),
        ticket_counts=None if is_choosing else view._by_seat(view._told(view.ticket_counts)),
        **_holdings(view),
        unlisted_trains=view.unlisted_trains,
        their_trains=view.their_trains,
        _names=view._names,
    )


def _holdings(view: View) -> dict[str, Any]:
    """Copies of the counts of the maps' rules. One that says nothing is None."""
    for rule in view.board._map_rules:
        view = rule.for_advisor(view)
    values = {}
    for count in (each for each in counts_on(view.board) if each.name in SEEN_COUNTS):
        value = copy.deepcopy(getattr(view, count.name))
        if count.by_seat:
            value = view._by_seat(dict(enumerate(value or ())), {} if count.blank == 0 else None)
        values[count.name] = value
    return values


def notes_to_dict(notes: Notes) -> dict[str, Any]:
    view = notes.shown or notes.view
    paid = [
        {kind: i if kind == "route" else view.board.cities[i], "cards": dict(cards)}
        for (kind, i), cards in notes.receipts.items()
    ]
    own = {"names": list(view._names) or None, "pile": list(notes.pile), "paid": paid}
    return view.to_dict() | own


def notes_from_dict(board: Board, position: Any) -> Notes:
    values = position_fields(board, position)
    view, pile = read_fields(board, values)
    shuffled = shuffled_pile(view, 0 if values["seed"] is None else values["seed"])
    rows = check_rows("paid", values["paid"] or (), lambda row: _receipt(view, row), MAX_ROUTES)
    return notes_on(view, shuffled if pile is None else tuple(pile))._replace(receipts=dict(rows))


def save_notes(notes: Notes, path: str | os.PathLike[str]) -> None:
    board = notes.view.board.to_dict()
    saved = {"format": FORMAT, "position": notes_to_dict(notes), "board": board}
    write_atomically(path, json.dumps(saved) + "\n")


def load_notes(path: str | os.PathLike[str]) -> Notes:
    data = read_json(path)
    if isinstance(data, dict) and "play" in data:
        raise FastTTRError(f"{path} is a game against bots; open it with fastttr play --resume")
    with errors_in(path):
        saved = stored_fields(data, "saved game", FORMAT, ("board", "position"))
        return _saved_notes(Board.from_dict(saved["board"]), saved["position"])


def _saved_notes(board: Board, position: Any) -> Notes:
    # Unlike a hand-written position, a saved one must be whole.
    cards = stored_fields(position, "position", FORMAT, _SAVED_KEYS)["cards"]
    if position["format"] >= FORMAT:
        stored_fields(position, "position", FORMAT, ("removed", "paid"))
        require_same_board(board, position.get("board"))
    # A save may hold more cards than the game has or, if it lacks the number of players, both
    # halves of a double on any board. Its game must not be lost for that.
    lenient = board
    if position["players"] is None and closes_twins(board, None):
        lenient = board.replace(rules={"double_routes_from": 1})
    notes = notes_from_dict(lenient, position | {"cards": None, "board": None})
    hand = None if cards is None else named_cards(hand_of(cards))
    view = replace(notes.shown or notes.view, board=board, cards=hand)
    return notes_on(view, notes.pile)._replace(receipts=notes.receipts)


def _receipt(view: View, row: Any) -> tuple[Piece, dict[str, int]]:
    board, fields = view.board, fields_of(row, ("route", "station", "cards"))
    cards = named_cards(hand_of(fields["cards"]))
    if fields["station"] is not None:
        city = board.city_id(fields["station"])
        if view._station_owners[city] != view.seat:
            raise FastTTRError(f"you have no station at {board.cities[city]}")
        return ("station", city), cards
    route = whole_number(fields["route"], "a route's id", 0, len(board.routes) - 1)
    if view._owners[route] != view.seat:
        raise FastTTRError(f"you do not own {board.routes[route]}")
    return ("route", route), cards

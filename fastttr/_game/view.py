"""From the engine's VIEW record to a `View`. `observation.py` goes the other way."""

from __future__ import annotations

from typing import Any

from fastttr._base.arrays import Ints
from fastttr._board.board import Board
from fastttr._board.cards import CARD_NAMES, keep_limits, named_cards
from fastttr._board.constants import FREE
from fastttr._board.holdings import counts_on, holdings_of, rule_actions
from fastttr._game.layout import (
    NO_CARD,
    NOT_LAST_ROUND,
    OUT,
    PAYING,
    TICKET_SLOTS,
    TUNNEL,
    VIEW,
    SecretRecord,
    TableRecord,
)
from fastttr._map_rules import PHASE_NAMES, QUESTIONS
from fastttr._map_rules._rule import NO_ROUTE
from fastttr._queries.view import (
    COUNTERS,
    LONG_COUNTERS,
    LONG_PER_SEAT,
    PER_SEAT,
    Claiming,
    OwnedRoute,
    OwnedStation,
    ReturnedTicket,
    SeenTicket,
    Tunnel,
    View,
    is_opening_in,
    shown_counts,
)
from fastttr._rules.cards import payment_cards
from fastttr._runtime.records import record_of


def read_view(board: Board, players: int, words: Ints) -> View:
    """The View of a VIEW record."""
    record = record_of(words, VIEW)
    table, mine = record["table"], record["mine"]
    counters, per_seat = [*COUNTERS], [*PER_SEAT]
    if board.rules.mixed_tickets:
        counters, per_seat = [*COUNTERS, *LONG_COUNTERS], [*PER_SEAT, *LONG_PER_SEAT]
    numbers: dict[str, Any] = {name: int(table[name]) for name in counters}
    numbers |= {name: tuple(table[name][:players].tolist()) for name in per_seat}
    phase, tickets = PHASE_NAMES[table["phase"]], _tickets(board, table, mine)
    drawn = [board.tickets[seen.id] for seen in tickets["offer"]]
    is_opening = is_opening_in(phase, drawn)
    counts = counts_on(board)
    view = View(
        board=board,
        players=players,
        seat=int(mine["seat"]),
        current_player=int(table["player"]),
        phase=phase,
        is_opening=is_opening,
        keep_at_least=keep_limits(board.rules, is_opening, drawn)[0],
        turns_left=None if table["turns_left"] == NOT_LAST_ROUND else int(table["turns_left"]),
        cards=named_cards(mine["hand"]),
        routes=tuple(OwnedRoute._of(board, i, seat) for i, seat in _owned(table["owners"])),
        stations=tuple(
            OwnedStation(board.cities[city], seat) for city, seat in _owned(table["station_owners"])
        ),
        face_up=tuple(CARD_NAMES[card] for card in table["face_up"] if card != NO_CARD),
        discards=named_cards(table["discards"]),
        tunnel=_tunnel(board, table) if table["phase"] == TUNNEL else None,
        turned=tuple(CARD_NAMES[card] for card in table["turned"] if card != NO_CARD),
        seen_cards=tuple(map(named_cards, table["seen_cards"][:players])),
        claiming=_claiming(board, table) if table["phase"] >= PAYING else None,
        **(shown_counts(board, counts, holdings_of(table), players) if counts else {}),
        **tickets,
        **numbers,
    )
    object.__setattr__(view, "_words", words.copy())
    return view


def _owned(owners: Ints) -> list[tuple[int, int]]:
    return [(i, seat) for i, seat in enumerate(owners.tolist()) if seat != FREE]


def _tunnel(board: Board, table: TableRecord) -> Tunnel:
    route_id, color, locomotives = table["tunnel"].tolist()
    laid = payment_cards(board.routes[route_id].length, color, locomotives)
    route = OwnedRoute._of(board, route_id, int(table["player"]))
    return Tunnel(route, laid, int(table["tunnel_extra"]))


def _claiming(board: Board, table: TableRecord) -> Claiming:
    route, city = OwnedRoute._of(board, int(table["claimed"]), int(table["player"])), None
    question, laid = QUESTIONS.get(PHASE_NAMES[table["phase"]]), named_cards(table["laid"])
    if question and question.is_at_city:
        city = route.city_b if table["claimed_end"] else route.city_a
    if not table["buying"]:
        return Claiming(route, laid, city)
    action = rule_actions(board)[table["buying"] - 1].action
    return Claiming(None if action.route == NO_ROUTE else route, laid, None, action.label)


def _tickets(board: Board, table: TableRecord, mine: SecretRecord) -> dict[str, Any]:
    def face(kind: type[SeenTicket], i: int, *depth: int) -> SeenTicket:
        return kind._of(board.tickets[i], i, *depth)

    def depth(i: int, place: int) -> int:
        dealt = table["long_pile_dealt" if board.tickets[i].long else "pile_dealt"]
        return (place - int(dealt)) % TICKET_SLOTS

    seat, places = mine["seat"], list(enumerate(mine["ticket_places"].tolist()))
    under = sorted((depth(i, place), i) for i, place in places if place >= 0)
    ids = {
        "tickets": mine["tickets"][: table["ticket_counts"][seat]].tolist(),
        "offer": mine["offer"][: table["offer_sizes"][seat]].tolist(),
        "removed": [i for i, place in places if place == OUT],
    }
    return {name: tuple(face(SeenTicket, i) for i in some) for name, some in ids.items()} | {
        "returned": tuple(face(ReturnedTicket, i, above) for above, i in under)
    }

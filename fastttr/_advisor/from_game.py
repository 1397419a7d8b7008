"""An advisor's table from one seat's view of a game."""

from collections.abc import Iterable

from fastttr._advisor.deck import shuffled_pile
from fastttr._board.board import Board
from fastttr._game.knowledge import Card, Knowledge
from fastttr._game.view import SeenTicket, View
from fastttr._rules.cards import hand_of
from fastttr._rules.dealing import draw_terms


def table_from_view(board: Board, view: View) -> Knowledge:
    """As at a real table, every ticket that the seat has not seen may still be in the pile."""

    def cards(tickets: Iterable[SeenTicket]) -> tuple[Card, ...]:
        return tuple(Card(board.tickets[ticket.id], ticket.id) for ticket in tickets)

    seen = {ticket.id for ticket in (*view.tickets, *view.offer, *view.returned, *view.removed)}
    under = [ticket.id for ticket in reversed(view.returned)]
    is_opening = view.phase == "opening" and bool(view.offer)
    return Knowledge(
        board,
        view.players,
        view.seat,
        names=(),
        claims=tuple((route.id, route.player) for route in view.routes),
        held=tuple((card, view.seat) for card in cards(view.tickets)),
        stations=tuple((board.city_id(built.city), built.player) for built in view.stations),
        cards=tuple(hand_of(view.cards).tolist()),
        pile=(*under, *(i for i in shuffled_pile(board, 0) if i not in seen)),
        returned=frozenset(under),
        offer=cards(view.offer),
        must_keep=min(draw_terms(board.rules, is_opening).keep, len(view.offer)),
        is_opening=is_opening,
    )

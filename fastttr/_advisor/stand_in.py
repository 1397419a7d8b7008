"""The game that stands in for the table when a draw is played out, and what it has to assume."""

from dataclasses import replace
from typing import NamedTuple

from fastttr._advisor.outlook import Outlook
from fastttr._advisor.pace import likely_cards, likely_trains
from fastttr._advisor.position import check_row, is_opening_deal, view_from
from fastttr._advisor.seating import seated
from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._base.text import counted
from fastttr._game.actions import KEEP
from fastttr._game.knowledge import Card, Knowledge
from fastttr._game.layout import BOARD, NOT_LAST_ROUND, TICKETS, UNSEEN, VIEW
from fastttr._game.setup import board_words
from fastttr._runtime.records import record_of


class StandIn(NamedTuple):
    table: Knowledge
    """Every seat is known, and every ticket is in its board's deck."""
    view: Ints
    assumed: list[str]
    has_all_routes: bool
    """Whether the listed routes explain every seat's trains. If not, a lead means nothing."""


def stand_in(table: Knowledge, trains: int | None = None, theirs: int | None = None) -> StandIn:
    """`trains` and `theirs` are mine and an opponent's at most, if the routes do not tell."""
    assumed: list[str] = []
    table = seated(_with_own_tickets_in_deck(table), assumed)
    table = _with_deal_that_fits(table)
    layout = record_of(board_words(table.board, table.seats), BOARD)
    if KEEP + 2 ** len(table.offer) > layout.first_station:
        raise FastTTRError(f"no draw in a game on this board has {len(table.offer)} tickets")
    left = likely_trains(table, trains, theirs, assumed)
    if min(left) < table.board.rules.trains:
        table = replace(table, is_opening=False)
    cards = likely_cards(table, left)
    if table.cards is None:
        assumed.append(f"you hold {counted(cards[table.seat], 'random card')}")
    else:
        check_row(table)
    if table.face_up is None:
        assumed.append("the face-up cards are random ones")
    if is_opening_deal(table):
        view = view_from(table, cards, assumed)
    else:
        view = view_from(replace(table, offer=()), cards, assumed)
        _open_offer(table, view)
    _set_trains(table, view, left)
    has_all_routes = left == [table.trains(seat) for seat in range(table.seats)]
    return StandIn(table, view, assumed, has_all_routes)


def _with_own_tickets_in_deck(table: Knowledge) -> Knowledge:
    outlook = Outlook(table)

    def in_deck(card: Card) -> Card:
        return Card(card.ticket, *outlook.ids([card]))

    held = tuple((in_deck(card) if seat == table.seat else card, seat) for card, seat in table.held)
    return replace(table, board=outlook.board, held=held, offer=tuple(map(in_deck, table.offer)))


def _with_deal_that_fits(table: Knowledge) -> Knowledge:
    """A small map's deck may not give every seat its opening tickets, which a game insists on."""
    board, rules = table.board, table.board.rules
    dealt = sum(rules.mixed_tickets or not ticket.long for ticket in board.tickets) // table.seats
    if dealt >= rules.first_tickets:
        return table
    smaller = {"first_tickets": dealt, "first_keep": min(dealt, rules.first_keep)}
    return replace(table, board=board.replace(rules=smaller))


def _open_offer(table: Knowledge, words: Ints) -> None:
    """An observation takes only what a later draw can deal, but I may name any tickets."""
    view, ids = record_of(words, VIEW), [card.id for card in table.offer]
    if ids:
        view.table.phase, view.table.offer_sizes[table.seat] = TICKETS, len(ids)
        view.mine.offer[: len(ids)], view.mine.ticket_places[ids] = ids, UNSEEN
    if table.board.rules.mixed_tickets:
        view.table.long_offered[table.seat] = sum(card.ticket.long for card in table.offer)


def _set_trains(table: Knowledge, words: Ints, trains: list[int]) -> None:
    """The view has counted the trains by the routes, which may not all be listed."""
    rules, shown = table.board.rules, record_of(words, VIEW).table
    shown.trains[: table.seats] = trains
    is_last_round = min(trains) <= min(rules.last_round_trains, rules.trains - 1)
    if is_last_round and shown.turns_left == NOT_LAST_ROUND:
        shown.turns_left = 1

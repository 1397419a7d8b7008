"""The game that stands in for the table when a draw is played out, and what it has to assume."""

from dataclasses import replace
from typing import NamedTuple

from fastttr._advisor.outlook import Outlook
from fastttr._advisor.position import check_row, is_opening_deal, view_from
from fastttr._advisor.seating import seated
from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._base.text import counted
from fastttr._game.actions import KEEP
from fastttr._game.knowledge import Card, Knowledge
from fastttr._game.layout import BOARD, TICKETS, UNSEEN, VIEW
from fastttr._game.setup import board_words
from fastttr._runtime.records import record_of


class StandIn(NamedTuple):
    table: Knowledge
    """Every seat is known, and every ticket is in its board's deck."""
    view: Ints
    assumed: list[str]


def stand_in(table: Knowledge, trains: int | None = None, theirs: int | None = None) -> StandIn:
    """`trains` and `theirs` are mine and an opponent's at most, if the routes do not tell."""
    assumed: list[str] = []
    table = seated(_with_own_tickets_in_deck(table), assumed, _likely_players(table))
    layout = record_of(board_words(table.board, table.seats), BOARD)
    if KEEP + 2 ** len(table.offer) > layout.first_station:
        raise FastTTRError(f"no draw in a game on this board has {len(table.offer)} tickets")
    is_midway = trains is not None or theirs is not None
    table = replace(table, is_opening=table.is_opening and not is_midway)
    if table.cards is None:
        # After the opening, players have mostly saved some cards up.
        mine = table.board.rules.starting_cards * (1 if table.is_opening else 2)
        assumed.append(f"you hold {counted(mine, 'random card')}")
    else:
        mine = sum(table.cards)
        check_row(table)
    if table.face_up is None:
        assumed.append("the face-up cards are random ones")
    if is_opening_deal(table):
        view = view_from(table, mine, assumed)
    else:
        view = view_from(replace(table, offer=()), mine, assumed)
        _open_offer(table, view)
    _set_trains(table, view, trains, theirs, assumed)
    return StandIn(table, view, assumed)


def _with_own_tickets_in_deck(table: Knowledge) -> Knowledge:
    outlook = Outlook(table)

    def in_deck(card: Card) -> Card:
        return Card(card.ticket, *outlook.ids([card]))

    held = tuple((in_deck(card) if seat == table.seat else card, seat) for card, seat in table.held)
    return replace(table, board=outlook.board, held=held, offer=tuple(map(in_deck, table.offer)))


def _likely_players(table: Knowledge) -> int:
    """Each opponent has built about as much as I have. One who had built it all would soon end."""
    rules, mine = table.board.rules, table.laid(table.seat)
    theirs = sum(table.board.routes[route].trains for route, _ in table.claims) - mine
    return min(rules.max_players, 1 + round(theirs / max(mine, rules.trains / 3, 1)))


def _open_offer(table: Knowledge, words: Ints) -> None:
    """An observation takes only what a later draw can deal, but I may name any tickets."""
    view, ids = record_of(words, VIEW), [card.id for card in table.offer]
    if ids:
        view.table.phase, view.table.offer_sizes[table.seat] = TICKETS, len(ids)
        view.mine.offer[: len(ids)], view.mine.ticket_places[ids] = ids, UNSEEN
    if table.board.rules.mixed_tickets:
        view.table.long_offered[table.seat] = sum(card.ticket.long for card in table.offer)


def _set_trains(
    table: Knowledge, words: Ints, trains: int | None, theirs: int | None, assumed: list[str]
) -> None:
    rules, shown = table.board.rules, record_of(words, VIEW).table
    mine = table.trains(table.seat) if trains is None else trains
    if mine > rules.trains:
        raise FastTTRError(f"a player in a game on this board has {counted(rules.trains, 'train')}")
    others = [seat for seat in range(table.seats) if seat != table.seat]
    is_untold = not table.card_counts and all(owner == table.seat for _, owner in table.claims)
    if theirs is None and is_untold and (trains is not None or 2 * mine <= rules.trains):
        theirs = mine
        assumed.append(f"each opponent has {counted(mine, 'train')} left, as you do")
    elif theirs is not None and len(others) > 1:
        assumed.append(f"no opponent has more than {counted(theirs, 'train')} left")
    shown.trains[table.seat] = mine
    if theirs is not None:
        shown.trains[others] = shown.trains[others].clip(max=min(theirs, rules.trains))
    is_told = trains is not None or theirs is not None
    if is_told and shown.trains[: table.seats].min() <= min(
        rules.last_round_trains, rules.trains - 1
    ):
        shown.turns_left = 1

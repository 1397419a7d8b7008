"""Guessing what an advisor was not told: a whole game that fits, and the opponents' tickets."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastttr._advice.players import require_players
from fastttr._base.errors import FastTTRError
from fastttr._base.results import Result
from fastttr._base.text import counted, text_table, wrapped_lines
from fastttr._base.values import whole_number
from fastttr._board.constants import MAX_SEATS
from fastttr._board.pieces import Ticket
from fastttr._game.assumptions import Counts, fill_in, most_long_dealt
from fastttr._game.game import Game
from fastttr._game.guess import guess_tickets
from fastttr._game.layout import TICKET_SLOTS, VIEW
from fastttr._game.observation import view_words
from fastttr._game.setup import board_words
from fastttr._queries.telling import with_declined
from fastttr._queries.view import Player, View
from fastttr._runtime.records import record_of


class Start(NamedTuple):
    view: View
    """With every count filled in."""
    game: Game
    assumed: tuple[str, ...]


def start_from(view: View, **told: Any) -> Start:
    """`told` is as for `fill_in`. Counts that do not add up are refused."""
    players = require_players(view, "how the game goes on")
    filled, assumed = fill_in(view, **told)
    game = Game._from_view(filled.board, players, 0, view_words(filled, as_told=True))
    return Start(filled, game, assumed)


@dataclass(frozen=True)
class TicketGuess(Result):
    """The chance, from 0 to 1, that one opponent holds one ticket.

    Examples
    --------
    >>> advisor = ttr.Advisor(ttr.load_board("usa"), names=["Me", "Ann"])
    >>> guess = advisor.likely_tickets().guesses[0]
    >>> guess.player, guess.name, 0 < guess.chance < 1
    (1, 'Ann', True)
    """

    player: int
    name: str
    id: int
    """The ticket's id."""
    ticket: Ticket
    chance: float


@dataclass(frozen=True)
class LikelyTickets(Result):
    """Guesses at opponents' tickets, by a model of how bots play.

    Tickets that the advisor knows to be in a hand, under the pile or out of the game are left out.

    Examples
    --------
    >>> advisor = ttr.Advisor(ttr.load_board("usa"), names=["Me", "Ann"])
    >>> likely = advisor.likely_tickets(count=2)
    >>> len(likely.guesses), likely.assumptions
    (2, ('Ann holds 3 tickets',))
    """

    guesses: tuple[TicketGuess, ...]
    """By opponent, and then likeliest first."""
    assumptions: tuple[str, ...]
    """What the advisor was not told, and had to assume."""

    def __str__(self) -> str:
        rows = [(g.name, g.ticket, f"{min(g.chance, 0.99):.0%}") for g in self.guesses]
        table = text_table(("Player", "Ticket", ">Chance"), rows)
        found = f"Guesses, from what each has built:\n{table}" if rows else "No ticket to guess."
        assumed = (f"Assumed: {line}." for line in self.assumptions)
        return wrapped_lines("\n".join([found, *assumed]))


def likely_tickets(view: View, player: Player, count: int, held: Counts) -> LikelyTickets:
    count = whole_number(count, "count", 1, 2**31)
    require_players(view, "who holds which tickets")
    view, assumed = fill_in(view, ticket_counts=held, only_tickets=True)
    seats = view._opponents
    if player is not None:
        seats = [view._seat_of(player)]
        if seats == [view.seat]:
            raise FastTTRError("your own tickets need no guess; name an opponent")
    odds = _odds(view)
    _join_copies(view, odds)
    guesses = (
        TicketGuess(seat, view._name_of(seat), i, view.board.tickets[i], float(odds[seat, i]))
        for seat in seats
        for i in np.argsort(-odds[seat], kind="stable")[:count].tolist()
        if odds[seat, i]
    )
    return LikelyTickets(tuple(guesses), assumed)


def _join_copies(view: View, odds: NDArray[np.float64]) -> None:
    """Give the first copy of a card the chance that a seat has any, and the others none."""
    firsts: dict[Ticket, int] = {}
    for i in view._unseen:
        first = firsts.setdefault(view.board.tickets[i], i)
        if first != i:
            odds[:, first] += odds[:, i] * (1 - odds[:, first])
            odds[:, i] = 0


def _odds(view: View) -> NDArray[np.float64]:
    board, odds = view.board, np.zeros((MAX_SEATS, TICKET_SLOTS))
    players, unseen, held = view.players, view._unseen, view.ticket_counts
    # Every ticket that I have seen counts as out of the game, so that it is never guessed.
    bare = View(board=board, players=players, seat=view.seat, tickets=(), offer=())
    bare = replace(bare, routes=view.routes, stations=view.stations, ticket_counts=(0,) * players)
    words = view_words(with_declined(bare, removed=set(range(len(board.tickets))) - set(unseen)))
    shown = record_of(words, VIEW)["table"]
    regular = sum(not board.tickets[i].long for i in unseen)
    long_share = 1 - regular / max(1, len(unseen)) if board.rules.mixed_tickets else 0
    for seat in view._opponents:
        known = view._tickets_of(seat)
        if held[seat] < len(known):
            holds = f"{view._subject(seat, 'hold')} at least {counted(len(known), 'ticket')}"
            raise FastTTRError(f"ticket_counts[{seat}] is {held[seat]}, but {holds}")
        shown["ticket_counts"][seat] = unknown = held[seat] - len(known)
        # In the guess, this only limits the long tickets.
        long_left = most_long_dealt(board.rules) - sum(card.ticket.long for card in known)
        shown["opening_kept"][seat] = max(0, min(unknown, long_left))
        shown["long_counts"][seat] = round(unknown * long_share)
    drawable = len(unseen) if board.rules.mixed_tickets else regular
    if (shown["ticket_counts"] - shown["opening_kept"]).sum() > drawable:
        raise FastTTRError("ticket_counts come to more tickets than the deck has")
    guess_tickets(board_words(board, players), words, odds)
    return odds

"""The lines of `advise` that follow the turns: `ann takes red`, `ann draws` and `ann keeps 2`.

`ann draws` is one card from the deck. Tickets are told by how many are kept.
"""

import copy
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from fastttr._advice.advisor import Advisor
from fastttr._advice.storage import Notes
from fastttr._advice.turns import mid_turn
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted
from fastttr._board.cards import cards_text, row_text
from fastttr._board.constants import ROW
from fastttr._cli import grammar
from fastttr._cli.questions import Player
from fastttr._game.assumptions import TURN_CARDS, has_short_row
from fastttr._queries.view import View

VERBS = ("takes", "draws", "keeps", "shows")
_NEW = "new"
_EXAMPLE = "ann takes red deck new blue"
_TICKETS = re.compile(r"(\d{1,6}\s*)?(new\s+)?tic[a-z]*")
_KEPT = re.compile(r"(\d{1,6})(\s+of\s+\d{1,6})?(\s*t[a-z]*)?")

Move = Callable[[], str]
"""A line that has been read. It tells the advisor, and gives the answer."""


class Turns:
    def __init__(self, advisor: Advisor) -> None:
        self._advisor = advisor
        self._after_draw: Notes | None = None
        """The position after a bare `ann draws`, which may yet turn out to mean tickets."""

    def move(self, player: Player, line: str) -> Move | None:
        """What a line after a player says. None if it is no turn of these, and may be a claim."""
        word, rest = grammar.first_word(line.lower())
        verb = next((verb for verb in VERBS if word and verb.startswith(word)), None)
        if verb is None:
            return None
        is_route = grammar.names_route(self._advisor.board, line)
        try:
            move = self._read(player, verb, rest)
        except FastTTRError:
            is_whole = word in (verb, verb.removesuffix("s"))
            if is_route or (not is_whole and grammar.starts_place(self._advisor.board, word)):
                return None
            raise
        if not is_route:
            return move
        return grammar.meant(quoted(line), {"a route": None, f"{verb} {rest}": move})

    def _read(self, player: Player, verb: str, rest: str) -> Move:
        if verb == "shows":
            return partial(self._show, player, grammar.cards(rest))
        if verb == "keeps":
            if not (kept := _KEPT.fullmatch(rest)):
                raise FastTTRError("say how many tickets were kept, as in: ann keeps 2")
            return partial(self._keep, player, int(kept[1]))
        if _TICKETS.fullmatch(rest):
            return partial(self._await_keep, player)
        is_mine = player == self._advisor.seat
        if is_mine and verb == "draws" and not rest:
            raise FastTTRError("name your cards, as in: me draws red blue. For tickets, type: draw")
        told = _read_cards(f"{verb} {rest}", is_mine)
        return partial(self._take, player, told, verb == "draws" and not rest)

    def _take(self, player: Player, told: dict[str, Any], is_bare: bool) -> str:
        advisor, before = self._advisor, self._advisor.view()
        seat = advisor.seat_of(player)
        advisor.take_cards(**told, player=seat)
        is_first = mid_turn(advisor.view()) == seat
        self._after_draw = advisor._notes if is_bare and is_first else None
        blind = told["blind"] if isinstance(told["blind"], int) else len(told["blind"])
        parts = [*told["face_up"], *([f"{counted(blind, 'card')} from the deck"] if blind else [])]
        took = f"{self._who(seat, 'take')} {' and '.join(parts)}{', with one to go' * is_first}."
        lines = [f"{took} {self._holding(seat)}".strip()]
        if advisor.face_up not in (None, before.face_up):
            lines.append(row_line(advisor))
        return "\n".join([*lines, *self._deal_note(before.card_counts)])

    def _await_keep(self, player: Player) -> str:
        if player == self._advisor.seat:
            raise FastTTRError("for your own tickets, type: draw, or offer A B, C D")
        return f"Then say how many, as in: {_word_for(self._advisor, player)} keeps 2"

    def _keep(self, player: Player, count: int) -> str:
        advisor, counts = self._advisor, self._advisor.view().card_counts
        seat, lines = advisor.seat_of(player), []
        # No turn has both a card and tickets, so the draw just before was of these tickets.
        if self._after_draw is advisor._notes and mid_turn(advisor.view()) == seat:
            trial = copy.copy(advisor)
            trial.undo()
            trial.keep_tickets(count, player=seat)
            advisor.undo()
            lines.append("So that draw was of tickets, and I have taken its card back.")
        is_first = advisor.ticket_counts[seat] is None
        advisor.keep_tickets(count, player=seat)
        kept = f"{self._who(seat, 'keep')} {counted(count, 'ticket')}"
        more = " of the opening deal" if is_first else f", and holds {advisor.ticket_counts[seat]}"
        lines.append(f"{kept}{more}.")
        return "\n".join([*lines, *self._deal_note(counts)])

    def _show(self, player: Player, cards: dict[str, int]) -> str:
        seat = self._advisor.seat_of(player)
        self._advisor.show_cards(cards, player=seat)
        return f"{self._who(seat, 'show')} {cards_text(cards)}. {self._holding(seat)}".strip()

    def _holding(self, seat: int) -> str:
        advisor = self._advisor
        if seat == advisor.seat:
            return "" if advisor.cards is None else f"You hold {cards_text(advisor.cards)}."
        count, seen = advisor.card_counts[seat], advisor.seen_cards[seat]
        held = "an unknown number of cards" if count is None else counted(count, "card")
        return f"{self._who(seat, 'hold')} {held}{f', with {cards_text(seen)}' if seen else ''}."

    def _deal_note(self, earlier_counts: object) -> list[str]:
        if earlier_counts or not self._advisor.view().card_counts:
            return []
        return ["I count cards from the deal. If the game is further on, correct me with counts."]

    def _who(self, seat: int, verb: str, third_person: str = "") -> str:
        subject = self._advisor.view()._subject(seat, verb, third_person)
        return subject[0].upper() + subject[1:]


def cut_short(advisor: Advisor, before: View, player: Player) -> str | None:
    """A reminder, if this player's move has come between another's two cards."""
    seat, mover = mid_turn(before), before._owner_of(player)
    if seat is None or seat in (mover, mid_turn(advisor.view())) or has_short_row(before):
        return None
    remedy = "+red" if seat == advisor.seat else f"counts {_word_for(advisor, seat)} +1"
    return f"I have only one card for the turn of {advisor.name_of(seat)}. To add one: {remedy}"


def _word_for(advisor: Advisor, player: Player) -> str:
    return advisor.name_of(player).lower().replace(" ", "")


def _read_cards(line: str, is_mine: bool) -> dict[str, Any]:
    """The arguments of `take_cards`, from parts that begin with takes, draws and new."""
    if re.search(r"\+\S", line):  # After row, it would mean a new card.
        raise FastTTRError(f"name the row's new cards with new, as in: {_EXAMPLE}")
    parts: list[tuple[str, list[str]]] = []
    for word in line.replace("/", f" {_NEW} ").replace(",", " ").split():
        verb = next((verb for verb in ("takes", "draws", _NEW) if verb.startswith(word)), None)
        # A lone d is the deck, unless the name of my own blind card can follow it.
        if verb and (word != "d" or is_mine):
            parts.append((verb, []))
        elif word != "and":
            parts[-1][1].append(word)
    taken: list[str] = []
    drawn: list[str] = []
    new: list[str] | None = None
    hidden = 0
    for verb, words in parts:
        text = " ".join(words)
        if verb == _NEW:
            new = [*(new or ()), *read_new(text)]
        elif verb == "draws" and (count := _blind_count(text)) is not None:
            hidden += count
        elif verb == "draws" and not is_mine:
            raise FastTTRError("write draws 2 for the deck, and takes red for a face-up card")
        else:
            cards = _listed(grammar.card_sources(text), TURN_CARDS)
            if not cards:
                raise FastTTRError(f"name the cards, as in: {_EXAMPLE}")
            hidden += cards.count(grammar.DECK)
            (drawn if verb == "draws" else taken).extend(c for c in cards if c != grammar.DECK)
    if hidden > TURN_CARDS:
        raise FastTTRError("a turn takes one or two cards; for tickets, say how many are kept")
    if hidden and drawn:
        raise FastTTRError("name both of your blind cards, as in: me draws red blue")
    return {"face_up": taken, "blind": drawn or hidden, "new": new}


def _blind_count(text: str) -> int | None:
    """As in `2`, `2 cards`, `a card`, `blind` or nothing at all."""
    found = re.fullmatch(r"(\d{1,6}|a|one|two)?\s*(blind|deck|d)?\s*(cards?)?\s*(blind)?", text)
    if not found:
        return None
    count = found[1] or ("two" if found[3] == "cards" else "one")
    return int(count) if count.isdecimal() else 1 + (count == "two")


def _listed(counted_cards: list[tuple[str, int]], most: int) -> list[str]:
    if (total := sum(count for _, count in counted_cards)) > most:
        raise FastTTRError(f"that is {total:,} cards, and there can be only {most}")
    return [card for card, count in counted_cards for _ in range(count)]


def read_new(text: str) -> list[str]:
    if not text:
        raise FastTTRError("name the row's new cards, as in: new red. If none came: new none")
    return _listed(list(grammar.cards(text).items()), ROW)


def refill(advisor: Advisor, line: str) -> str:
    advisor.refill_row(read_new(line))
    return row_line(advisor)


def row_line(advisor: Advisor) -> str:
    row = advisor.face_up
    if row is None:
        return "I do not know the face-up cards. Name them, as in: row 2 red 2 blue loco"
    text = f"Face up: {row_text(row)}."
    if row.count(None) == ROW:
        return f"{text} Name the new row, as in: new 2 red 2 blue loco"
    if None in row:
        return f"{text} Name what came, as in: new red"
    return (
        text if len(row) == ROW else f"{text} With fewer than {ROW}, I take the deck to be empty."
    )

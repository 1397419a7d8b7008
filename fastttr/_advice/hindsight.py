"""With a game's end known: when each failed ticket was lost, and which opponents' moves hurt."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, Literal

import numpy as np

from fastttr._advice.facts import Facts
from fastttr._advice.prospects import Prospects, harm
from fastttr._advice.spending import payments
from fastttr._base.arrays import Ints
from fastttr._base.results import Result
from fastttr._base.text import counted, listed, wrapped_lines
from fastttr._board.cards import hand_of
from fastttr._board.constants import LOCOMOTIVE
from fastttr._board.pieces import Ticket
from fastttr._game.actions import BACK_OUT, DRAW_BLIND, PASS
from fastttr._game.assumptions import TURN_CARDS
from fastttr._game.game import Game
from fastttr._queries.view import View
from fastttr._rules.cards import prices_of
from fastttr._solvers.network.effort import missing_together

Cause = Literal["cut off", "out of trains", "out of time", "station needed elsewhere"]
_OPENING = ("opening", "opening mix")


@dataclass(frozen=True)
class LostTicket(Result):
    """A ticket that failed, and the move after which the turns that were left could not save it.

    Examples
    --------
    >>> game = ttr.simulate(ttr.load_board("newyork"), ["random", "planner"], 1).replay(0)
    >>> lost = ttr.review(game, 0, deals=1).lost_tickets
    >>> len(lost) == sum(not item.completed for item in game.standings().scores[0].tickets)
    True
    """

    ticket: Ticket
    cause: Cause
    player: int | None
    """Who made that move. None, like `turn` and `step`, if it came before the record begins."""
    turn: int | None
    """That player's own turn, counted as in `ReviewedTurn`."""
    step: int | None
    """The place of that turn's first action in the game's `history`."""
    _move: str = field(repr=False)
    _fate: str = field(repr=False)
    """What befell it, with fields for the words that change if several tickets share it."""
    _need: str = field(repr=False)
    _at: float = field(repr=False, compare=False)
    """Its place among the reviewed seat's turns."""
    _DERIVED: ClassVar[tuple[str, ...]] = ("description",)

    @property
    def description(self) -> str:
        """That move, and what the ticket then lacked."""
        return f"{self._move} {fates([self])[0]}"

    def __str__(self) -> str:
        return wrapped_lines(self.description)


def fates(lost: Sequence[LostTicket]) -> list[str]:
    """A sentence for each set of these tickets that one move lost in the same way."""
    by_fate: dict[str, list[LostTicket]] = {}
    for each in lost:
        by_fate.setdefault(each._fate, []).append(each)
    return [_sentence(fate, alike) for fate, alike in by_fate.items()]


def _sentence(fate: str, alike: list[LostTicket]) -> str:
    first = alike[0]
    if len(alike) == 1:
        need = f": it needed {first._need}" if first._need else ""
        return f"{first.ticket} {fate.format(was='was', it='it')}{need}."
    fate = fate.format(was="were", it="them")
    if not first._need:
        return f"{listed([str(each.ticket) for each in alike])} {fate}."
    needs = "; ".join(f"{each.ticket} needed {each._need}" for each in alike)
    return f"{len(alike)} tickets {fate}: {needs}."


@dataclass(frozen=True)
class Setback(Result):
    """An opponent's move that hurt the seat's tickets, took its bonus, or began the last round.

    Examples
    --------
    >>> game = ttr.simulate(ttr.load_board("newyork"), ["random", "planner"], 1).replay(0)
    >>> {setback.player for setback in ttr.review(game, 0, deals=1).setbacks}
    {1}
    """

    player: int
    turn: int
    """That player's own turn, counted as in `ReviewedTurn`."""
    step: int
    """The place of its first action in the game's `history`."""
    tickets: tuple[Ticket, ...]
    """The seat's tickets that it made dearer, or impossible."""
    extra_cars: int | None
    """What it added to the seat's shortest network. None if routes no longer complete a ticket."""
    description: str
    _at: float = field(repr=False, compare=False)

    def __str__(self) -> str:
        return wrapped_lines(self.description)


@dataclass
class Turn:
    """Any seat's. The opening is turn 0, and each seat's own turns count from 1."""

    player: int
    number: int
    step: int
    actions: list[int]
    positions: list[Game]
    """Before each action."""
    after: Game


def turns_of(game: Game) -> list[Turn]:
    """In order. Where each seat first names its mix, that and its keep are two turns 0."""
    position, redeals = game.copy(), game._redeals
    position._deal()
    turns: list[Turn] = []
    counts, last = [0] * game.players, None
    for step, action in enumerate(game.history):
        for redeal in redeals:
            if redeal.after == step:
                position._repeat(redeal)
        player, is_opening = position.current_player, position.phase in _OPENING
        if last != (last := (player, is_opening, position.turn)):
            counts[player] += not is_opening
            turns.append(Turn(player, counts[player], step, [], [], position))
        turns[-1].actions.append(action)
        turns[-1].positions.append(position)
        turns[-1].after = position = position.copy()
        position.step(action)
    return turns


class _Moment:
    """A position between two turns, as one seat saw it."""

    def __init__(self, game: Game, seat: int, turns_left: int) -> None:
        self._game, self._seat = game, seat
        self.turns_left = turns_left
        """The seat's own, as the game really went."""

    @cached_property
    def view(self) -> View:
        return self._game.view(self._seat)

    @cached_property
    def prospects(self) -> Prospects:
        return Prospects.of(self.view, self._seat)

    @property
    def held(self) -> list[int]:
        return [seen.id for seen in self.view.tickets]

    def cause(self, ticket: int) -> Cause | None:
        """Why a held ticket can no longer be completed, even on its own."""
        if ticket not in self.held or self.prospects.cars[ticket] == 0:
            return None
        if obstacle := self.prospects.obstacle(ticket):
            return obstacle
        return None if self._has_time_for(ticket) else "out of time"

    def _has_time_for(self, ticket: int) -> bool:
        """False only if the luckiest cards would come too late. Time is counted in cards drawn."""
        now, view = self.prospects, self.view
        if self.turns_left <= 1:
            return bool(self.turns_left and self.last_chance(ticket))
        if 2 * now.cars[ticket] <= self.turns_left:
            return True
        held, price = view.card_counts[view.seat], view._station_price(view.seat)
        for new in range(now.stations_left + 1):
            time = TURN_CARDS * (self.turns_left - new)
            spare_cards = held - sum(range(price, price + new))
            # Two bounds: one ignores colours, and the other lets each route use the whole hand.
            if (
                now.least(ticket, TURN_CARDS + self._lengths, new) <= time + spare_cards
                and now.least(ticket, TURN_CARDS + self._lacks, new) <= time
            ):
                return True
        return False

    @cached_property
    def _lengths(self) -> Ints:
        return np.array([route.length for route in self.view.board.routes])

    @cached_property
    def _lacks(self) -> Ints:
        prices = prices_of(self.view.board, self.view._set_size(self.view.seat))
        hand = hand_of(self.view.cards)
        return np.array([missing_together(prices[[i]], hand) for i in range(len(prices))])

    def last_chance(self, ticket: int) -> str | None:
        """A move that the seat's cards allow, and that completes a ticket."""
        view, now, hand = self.view, self.prospects, hand_of(self.view.cards)
        for route in sorted(
            payments(view, hand).keys() & set(now.open_routes) - set(view._barred(view.seat))
        ):
            if now.with_claim(route, view.seat).cars[ticket] == 0:
                return str(view.board.routes[route])
        can_pay = hand[:LOCOMOTIVE].max() + hand[LOCOMOTIVE] >= view._station_price(view.seat)
        return "a station" if can_pay and now.takes_one_station(ticket) else None


class Hindsight:
    def __init__(self, game: Game, turns: list[Turn], seat: int, names: Sequence[str]) -> None:
        self._game, self._turns, self._seat, self._names = game, turns, seat, names
        start = turns[0].positions[0] if turns else game
        is_mine = [turn.player == seat and turn.number > 0 for turn in turns]
        positions = enumerate([start, *(turn.after for turn in turns)])
        self._moments = [_Moment(at, seat, sum(is_mine[i:])) for i, at in positions]
        """One before each turn, and one at the end."""

    @cached_property
    def lost_tickets(self) -> tuple[LostTicket, ...]:
        failed = [
            s.ticket for s in self._game.standings().scores[self._seat].tickets if not s.completed
        ]
        held = self._moments[-1].view.tickets
        lost = (self._loss(seen.id) for seen in held if seen.ticket in failed)
        return tuple(sorted(lost, key=lambda item: item.step or 0))

    def _loss(self, ticket: int) -> LostTicket:
        card, moments = self._game.board.tickets[ticket], self._moments
        # An opponent's claim can bring a ticket back, for a station. So the last loss counts.
        first = len(moments)
        while first and moments[first - 1].cause(ticket):
            first -= 1
        cause: Cause | None = None if first == len(moments) else moments[first].cause(ticket)
        if cause is None:
            cause, first = "station needed elsewhere", len(self._turns)
            fate = "failed, as your stations scored more by borrowing other routes", ""
        else:
            fate = _fate(ticket, cause, moments[max(0, first - 1)], moments[first])
        if first == 0:
            return LostTicket(card, cause, None, None, None, "Before the record begins:", *fate, 0)
        turn, before, after = self._turns[first - 1], moments[first - 1], moments[first]
        deed = self._deed(turn) if after.held == before.held else "kept new tickets"
        if after.view.phase == "over":
            deed += ", and the game ended"
        elif before.view.turns_left is None and after.view.turns_left is not None:
            deed += ", and started the last round"
        move = f"Turn {turn.number}: {self._who(turn)} {deed}."
        where = turn.player, turn.number, turn.step
        return LostTicket(card, cause, *where, move, *fate, self._at(first - 1))

    @cached_property
    def setbacks(self) -> tuple[Setback, ...]:
        theirs = (i for i, turn in enumerate(self._turns) if turn.player != self._seat)
        return tuple(filter(None, map(self._setback, theirs)))

    def _setback(self, index: int) -> Setback | None:
        turn, before, after = self._turns[index], *self._moments[index : index + 2]
        if not _built(turn):
            return None
        # With no turn left to build, a longer way no longer matters.
        alive = [t for t in before.held if before.turns_left != 0 and not before.cause(t)]
        found = harm(before.prospects, after.prospects, alive)
        effects = [found.past] if found else []
        if index == self._longest_path_lost:
            bonus = counted(self._game.board.rules.longest_path_bonus, "point")
            effects.append(f"took the longest path from you for good ({bonus})")
        if before.view.turns_left is None and after.view.turns_left is not None:
            effects.append(f"started the last round while you had {_in_hand(after.view)}")
        if not effects:
            return None
        told = f"Turn {turn.number}: {self._who(turn)} {self._deed(turn)}, which {listed(effects)}."
        tickets = tuple(self._game.board.tickets[i] for i in found.tickets) if found else ()
        extra = found.extra_cars if found else 0
        return Setback(turn.player, turn.number, turn.step, tickets, extra, told, self._at(index))

    @cached_property
    def _longest_path_lost(self) -> int | None:
        """The turn after which the seat never led again, if that is in its second half."""
        rules = self._game.board.rules
        for index in reversed(range(len(self._moments) if rules.longest_path_bonus else 0)):
            moment = self._moments[index]
            if 2 * moment.prospects.trains >= rules.trains:
                break
            if index == len(self._turns) or _built(self._turns[index]):
                standing = Facts(moment.view, False).standing_now
                if standing is None or standing.record["longest_path_bonus"]:
                    return None if standing is None else index
        return None

    def _at(self, index: int) -> float:
        mine = (turn.number for turn in self._turns[: index + 1] if turn.player == self._seat)
        return max(mine, default=0) + 0.5 * (self._turns[index].player != self._seat)

    def _who(self, turn: Turn) -> str:
        return "you" if turn.player == self._seat else self._names[turn.player]

    def _deed(self, turn: Turn) -> str:
        if built := _built(turn):
            return built
        if turn.actions[0] <= DRAW_BLIND:
            return "took cards"
        ends = {PASS: "passed", BACK_OUT: "backed out of a tunnel"}
        return ends.get(turn.actions[-1], "drew tickets")


def _built(turn: Turn) -> str | None:
    before, after = turn.positions[0], turn.after
    for route in np.flatnonzero(before.owners != after.owners):
        return f"claimed {after.board.routes[route]}"
    for city in np.flatnonzero(before.station_owners != after.station_owners):
        return f"built a station at {after.board.cities[city]}"
    return None


def _in_hand(view: View) -> str:
    trains, cards = view.trains[view.seat], view.card_counts[view.seat]
    return f"{counted(trains, 'train')} and {counted(cards, 'card')}"


def _fate(ticket: int, cause: Cause, before: _Moment, after: _Moment) -> tuple[str, str]:
    """What befell a ticket, and what it still needed."""
    now = after.prospects
    if (need := now.need(ticket)) is None:
        unsaved = ", and no station could save {it}" if now.board.rules.stations else ""
        return "{was} cut off" + unsaved, ""
    if cause == "out of trains":
        return f"ran out of trains, with {now.trains} left", counted(need.cars, "car")
    needed = str(need)
    was_last_turn = ticket in before.held and (before.turns_left, after.turns_left) == (1, 0)
    if was_last_turn and (move := before.last_chance(ticket)):
        needed = f"only {move}, which you could have paid for"
    turns = counted(after.turns_left, "turn") if after.turns_left else "no turn"
    return f"ran out of time, with {turns} of yours to come", needed

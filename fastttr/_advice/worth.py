"""What the ways to keep a draw are worth at my table: the value model, held to what is certain."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastttr._advice.map_rules import estimated_rules
from fastttr._advice.players import require_players, score_of
from fastttr._advice.reach import Reach
from fastttr._base.arrays import Ints
from fastttr._base.text import counted
from fastttr._board.constants import OTHER
from fastttr._game.assumptions import Counts, seated, usual_cards, usual_tickets, with_likely_trains
from fastttr._queries.draws import subset_members
from fastttr._queries.paths import ticket_costs
from fastttr._queries.view import View
from fastttr._values.draw_values import TRAINED_TRAINS, ValueQuery
from fastttr._values.model import checked_styles

Floats = NDArray[np.float64]

HOPELESS = 0.1
"""A ticket with a smaller chance is not worth a change of plan, so it only costs its points."""
_KEEP_ERROR, _DRAW_ERROR, _SCORE_ERROR = 0.5, 0.3, 0.85
"""The model's standard errors in one position, in mean tickets, against games played out there:
on the gap between two ways to keep, on what a draw gains, and on a whole score."""
_TURN = 0.17
"""What a turn scores, in mean tickets."""
_FEWEST_WEIGHED, _MOST_OPEN = 5, 12
"""With more open tickets than this, held and drawn, every way to keep them would take seconds."""


class Ways(NamedTuple):
    """Arrays [draws, 2^k], or [draws]. Bit i of a way's number stands for ticket i of the draw."""

    points: Floats
    lead: Floats
    finish: Floats
    finish_all: Floats
    turns_left: Floats


class Worth(NamedTuple):
    kept: Ways
    """Once the turn is spent on the draw. The points of a forbidden way are minus infinity."""
    undrawn: Ways
    """If the turn goes on something else."""
    wasted: tuple[Floats, Floats]
    """The points and the lead if I draw and keep nothing."""
    in_doubt: Ints
    """[draws, 2^k]: the part of each way that is neither complete nor hopeless."""
    is_sensible: NDArray[np.bool_]
    """False if a way is forbidden, or if another with the same part in doubt is surely better."""


class Judge:
    """One position, in which any draw can be judged."""

    def __init__(self, view: View, styles: Sequence[str] | None) -> None:
        require_players(view, "how the game goes on")
        self.styles, self.reach = checked_styles(styles), Reach(view)
        assumed: list[str] = []
        if view.players > 2 and OTHER in view._builders:
            assumed.append('what "someone" built belongs to an opponent whose routes it meets')
        # The model averages over untold cards and tickets, but the trains say when the game ends.
        self.view = with_likely_trains(seated(self.reach.view), assumed)
        if not view._builders and min(self.view.trains) == view.board.rules.trains:
            self.view = _with_usual_counts(self.view, assumed)
        self.assumed = (*assumed, *_left_to_the_model(self.view))
        self.knows_lead = self.view._has_all_routes
        board = self.view.board
        self.is_opening = view.is_opening and min(self.view.trains) == board.rules.trains
        self.mean_ticket = max(1, fmean(ticket.points for ticket in board.tickets))
        self.keep_error = _KEEP_ERROR * self.mean_ticket
        self.draw_error = _DRAW_ERROR * self.mean_ticket
        self.score_error = _SCORE_ERROR * self.mean_ticket
        self._position = self.view.position()

    def foretold(self, draws: Ints, styles: tuple[str, ...]) -> Ways:
        """The model's own figures, in which way 0 is not drawing."""
        query = _Query(self._position, draws, styles, keep_at_least=0)
        query.is_opening = self.is_opening
        ways = Ways(*np.empty((len(Ways._fields), len(draws), query.ways)))
        query.evaluate(ways._asdict(), threads=1)
        return ways

    def shortlist(self, draws: Ints, keep_at_least: int) -> Ints:
        """The places in each draw to weigh: all, or in a huge hand those that are best alone."""
        open_held = int(np.count_nonzero(self.reach.held_cars.min(axis=0)))
        size = max(_FEWEST_WEIGHED, _MOST_OPEN - open_held, keep_at_least)
        if size >= draws.shape[1]:
            return np.tile(np.arange(draws.shape[1]), (len(draws), 1))
        alone = self.worth(draws.reshape(-1, 1), keep_at_least=1).kept.points[:, 1]
        # No complete ticket is left out, though it may seem to gain less than an open one.
        is_done = self._facts(draws)[0] > 0
        size += int(is_done.sum(axis=1).max())
        merits = np.where(is_done, np.inf, alone.reshape(draws.shape))
        return np.sort(np.argsort(-merits, axis=1, kind="stable")[:, :size], axis=1)

    def worth(self, draws: Ints, keep_at_least: int) -> Worth:
        """A complete or a hopeless ticket adds just its own points, whatever the model's noise.

        The model does so only for what is certain. This also takes in tickets with a slim chance,
        and gives a figure for keeping nothing, which the last turn's exact scores are tied to.
        """
        ways, members = self.foretold(draws, self.styles), subset_members(draws.shape[1])
        undrawn = Ways(*(figures[:, 0].copy() for figures in ways))
        bits, numbers = 1 << np.arange(draws.shape[1]), np.arange(len(members))
        won, lowest, is_out_of_reach = self._facts(draws)
        is_done = won > 0
        chances = np.where(is_out_of_reach, 0.0, ways.finish[:, bits])
        is_settled = is_done | (chances < HOPELESS)
        stakes = np.where(is_done, won, (2 * chances - 1) * lowest) * is_settled
        done, doubtful = is_done @ bits, ~is_settled @ bits
        in_doubt = numbers & doubtful[:, np.newaxis]

        def settled(scores: Floats) -> Floats:
            bare = scores.copy()
            bare[:, 0] = self._keeping_nothing(scores[:, 0], scores[:, bits] - stakes, is_settled)
            found: Floats = _at(bare, in_doubt) + stakes @ members.T
            if self._has_ticket_bonuses():
                with_done = in_doubt | done[:, np.newaxis]
                bonus = np.fmax(0, _at(scores, with_done) - _at(found, with_done))
                found += bonus * _includes(numbers, done) * (done > 0)[:, np.newaxis]
            return found

        is_allowed = ~np.isnan(ways.points)  # The model knows the limit on long tickets.
        sizes = members.sum(axis=1)
        most = (is_allowed * sizes).max(axis=1, keepdims=True)
        is_allowed &= sizes >= np.minimum(keep_at_least, most)
        points, lead = settled(ways.points), settled(ways.lead)
        if not undrawn.turns_left.any():
            # After my last turn I have what I have now, and what I keep.
            error = points[:, 0] - score_of(self.view, self.view.seat).final
            points -= error[:, np.newaxis]
            undrawn = undrawn._replace(points=undrawn.points - error)
        wasted = points[:, 0], lead[:, 0]
        points = np.where(is_allowed, points, -np.inf)

        ways.finish[:, 0] = 1.0
        finish = _at(ways.finish, numbers & ~done[:, np.newaxis])
        finish[(is_out_of_reach & ~is_done) @ members.T] = 0.0
        finish_all = np.minimum(ways.finish_all, finish)
        kept = Ways(points, lead, finish, finish_all, ways.turns_left)
        is_sensible = is_allowed & _is_best_of_its_kind(points, in_doubt)
        return Worth(kept, undrawn, wasted, in_doubt, is_sensible)

    def _facts(self, draws: Ints) -> tuple[Ints, Ints, NDArray[np.bool_]]:
        """What each ticket wins as things stand, what it can lose, and whether it is too far."""
        reach, (unique, places) = self.reach, np.unique(draws, return_inverse=True)
        positions = reach.at(np.vstack([reach.best_borrowing, reach.borrowings]))
        cars = ticket_costs(reach.board, positions, threads=1)[:, unique]
        won, is_done = np.zeros(len(unique), np.int64), cars[0] == 0
        if is_done.any():
            won[is_done] = reach.scores(unique[is_done].tolist(), reach.best_borrowing)
        is_too_far = cars.min(axis=0) > reach.trains
        if self.view._stations_left(self.view.seat):
            # Looking for stations is slow, so with many draws the model's chances must do.
            for i in np.flatnonzero(is_too_far):
                is_too_far[i] = len(draws) == 1 and not reach.is_possible(int(unique[i]))
        places = places.reshape(draws.shape)
        return won[places], reach.points(unique.tolist())[places], is_too_far[places]

    def _keeping_nothing(self, undrawn: Floats, alone: Floats, is_settled: Ints) -> Floats:
        """The model has no figure for a wasted turn, but a settled ticket's shows what it is."""
        count = is_settled.sum(axis=1)
        shown = np.nansum(alone * is_settled, axis=1) / np.maximum(1, count)
        has_figure = (count > 0) & ~np.isnan(alone).any(axis=1)
        turn = 0.0 if self.is_opening else _TURN * self.mean_ticket
        return np.where(has_figure, shown, undrawn - turn)

    def _has_ticket_bonuses(self) -> bool:
        """Whether a complete ticket may yet win more than it does now."""
        board = self.view.board
        has_choices = any(ticket._choices for ticket in board.tickets)
        return bool(has_choices or board.rules.most_tickets_bonus or board.rules.mandala_points)


class _Query(ValueQuery):
    is_opening = False

    def arguments(self, start: int, stop: int) -> tuple[Any, ...]:
        """With no ticket and no route listed, the game may still be well under way."""
        model, batch, stations, seats, draws, held = super().arguments(start, stop)
        seats["is_opening"] &= self.is_opening
        return model, batch, stations, seats, draws, held


def _at(figures: Floats, ways: Ints) -> Floats:
    return np.take_along_axis(figures, ways, axis=1)


def _includes(ways: Ints, parts: Ints) -> Ints:
    """[parts, ways]."""
    return np.asarray(ways & parts[:, np.newaxis] == parts[:, np.newaxis])


def _is_best_of_its_kind(points: Floats, kinds: Ints) -> Ints:
    best = np.full(points.shape, -np.inf)
    np.maximum.at(best, (np.arange(len(points))[:, np.newaxis], kinds), points)
    return points >= _at(best, kinds)


def _with_usual_counts(view: View, assumed: list[str]) -> View:
    """Before anybody builds, the guess is good. The model would mix in hoarders' middle games."""

    def filled(counts: Counts, usual: list[int], noun: str) -> Any:
        told = view._told(counts)
        guessed = {seat: usual[seat] for seat in view._opponents if seat not in told}
        if guessed:
            holds = (f"{view._subject(s, 'hold')} {counted(n, noun)}" for s, n in guessed.items())
            assumed.append(", ".join(holds))
        return view._by_seat(told | guessed)

    view = replace(view, card_counts=filled(view.card_counts, usual_cards(view), "card"))
    if view.is_opening:  # The opponents may not have chosen their tickets yet.
        return view
    return replace(view, ticket_counts=filled(view.ticket_counts, usual_tickets(view), "ticket"))


def _left_to_the_model(view: View) -> list[str]:
    trains, others = view.board.rules.trains, view.players - 1
    gaps = {
        "your cards": view.cards is None,
        "the opponents' numbers of cards": len(view._told(view.card_counts)) < others,
        "the opponents' numbers of tickets": len(view._told(view.ticket_counts)) < others,
    }
    untold = [what for what, is_untold in gaps.items() if is_untold]
    assumed = [f"{' and '.join(untold)} are typical"] if untold else []
    if len(untold) == len(gaps):
        assumed = ["all hold typical cards, and the opponents a typical number of tickets"]
    for rule in view.board._map_rules:
        if rule in estimated_rules(view.board):
            assumed.append(f"{rule.name} count by a rule of thumb")
        elif rule.unknown(view.board, view._owners, view._held_counts, view.players)[0]:
            assumed.append(f"{rule.name} do not count, since some that were taken are not named")
    if trains not in TRAINED_TRAINS:
        known = f"{TRAINED_TRAINS[0]} to {TRAINED_TRAINS[-1]}"
        assumed.append(f"a game of {trains} trains goes like those of {known}")
    return assumed

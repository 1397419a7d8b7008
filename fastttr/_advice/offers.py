"""Advice on the open draw, by its exact cars and by games played out, and on a further one."""

from __future__ import annotations

from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from fastttr._advice.deck import mixes
from fastttr._advice.forecasts import (
    HEADERS,
    Forecast,
    cells,
    finishing,
    forecast_keeps,
    no_forecast,
    numbered,
)
from fastttr._advice.guesses import start_from
from fastttr._advice.plan import fitted, whole_hand
from fastttr._advice.players import NO_PLAYERS, require_players
from fastttr._advice.reach import Reach, or_none
from fastttr._advice.status import (
    Destination,
    destination_lines,
    destinations_of,
    find_rescues,
    why_impossible,
)
from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._base.results import Result, plain_values
from fastttr._base.text import counted, text_table, wrapped_lines
from fastttr._base.values import whole_number
from fastttr._board.cards import draw_terms
from fastttr._board.constants import UNREACHABLE
from fastttr._board.pieces import Ticket
from fastttr._graph.keeping import CHOICE_FIELDS, COST, KEPT, MAY_SCORE_MORE, POINTS, best_subsets
from fastttr._queries.choices import choose_tickets, stakes_of
from fastttr._queries.draws import DrawQuery, draw_bounds, subset_members
from fastttr._queries.inputs import Query
from fastttr._queries.paths import Path
from fastttr._queries.samples import distinct_draws, seeded
from fastttr._queries.view import View

_MAX_WEIGHED = 9
"""The most tickets, held and drawn, whose every subset is weighed against the others."""
_MAX_SAMPLES = 100_000
_MOST_SECONDS_PER_SAMPLE = 5e-5
_ADVICE = ("best", "give_up", "reason")
_SAFE = 0.9
"""A chance of finishing that needs no warning."""


@dataclass(frozen=True)
class OfferedTicket(Result):
    """One ticket of an open draw, judged on its own.

    Examples
    --------
    >>> advisor = ttr.Advisor(ttr.load_board("usa"), players=2)
    >>> offered = advisor.offer([("Denver", "El Paso")]).tickets[0]
    >>> offered.points, offered.possible, offered.cars
    (4, True, 4)
    """

    ticket: Ticket
    points: int
    """Of several choices, the best that I have connected, or else the lowest."""
    possible: bool
    """Whether, on its own, it can be done with the trains that I have."""
    cars: int | None
    """The fewest cars that it needs now; None if it is cut off."""
    fewest_cars: Path
    """The path of fewest cars now."""
    fewest_routes: Path
    """The path with the fewest routes still to claim."""
    fewest_routes_when_empty: Path
    """The same on an empty board."""
    reason: str | None
    """Why it is impossible, if it is."""
    destinations: tuple[Destination, ...] = ()
    """Its choices, if it has several. The paths are to the nearest."""
    _shows_long: bool = field(default=False, repr=False)

    def __str__(self) -> str:
        verdict = "already done" if self.cars == 0 else "possible"
        name, worth = f"{self.ticket.city_a}–{self.ticket.city_b}", counted(self.points, "point")
        if self.destinations:
            name, worth = str(self.ticket), f"at least {worth}"
        lines = [
            f"{name}: {'long, ' if self._shows_long else ''}{worth}, "
            + (verdict if self.possible else f"impossible ({self.reason})"),
            *destination_lines(self.destinations),
        ]
        paths = {"fewest routes on the empty board": self.fewest_routes_when_empty}
        if self.cars is not None:
            paths["fewest routes now"] = self.fewest_routes
            paths["fewest cars now"] = self.fewest_cars
            if len(set(map(str, paths.values()))) == 1:
                paths = {"fewest routes and cars": self.fewest_cars}
        lines += [f"  {title}: {path}" for title, path in paths.items()]
        return wrapped_lines("\n".join(lines))


@dataclass(frozen=True)
class Option(Result):
    """One subset of a draw that I may keep.

    Examples
    --------
    >>> advisor = ttr.Advisor(ttr.load_board("usa"), players=2)
    >>> advisor.offer([("Denver", "El Paso")]).options[0]
    Option(keep=(0,), points=4, cars=4, trains_left=41)
    """

    keep: tuple[int, ...]
    """Indices into the offer's tickets."""
    points: int
    cars: int | None
    """For these and my held tickets together; None if one of these is cut off."""
    trains_left: int | None
    """Negative if they do not all fit."""


@dataclass(frozen=True)
class Offer(Result):
    """An open ticket draw, with every way to keep some of it, and the best of those.

    The best has the highest expected score in the `forecast`. Its games are played when you first
    read `best`, `give_up`, `reason` or `forecast`, or print the offer. Without a forecast, the
    best has the most points that fit my trains.

    Attributes
    ----------
    tickets : tuple of OfferedTicket
    keep_at_least : int
    options : tuple of Option
        Each way to keep, with its points and the cars that it needs together with my held tickets.
    best : Option
        The recommended one.
    give_up : tuple of Ticket
        Held tickets that are best left undone, so that better ones fit my trains.
    reason : str
        Why `best` is best, in a few sentences.
    exact : bool
        False if the hand is too big to prove: the options' cars are then upper bounds.
    lower_bound : bool
        True if a ticket has a choice that is worth more than the options count for it.

    Examples
    --------
    >>> advisor = ttr.Advisor(ttr.load_board("usa"), players=2)
    >>> offer = advisor.offer([("Denver", "El Paso"), ("Boston", "Miami")], keep_at_least=1)
    >>> [option.keep for option in offer.options], offer.by_cars.best.keep
    ([(0,), (1,), (0, 1)], (0, 1))
    """

    tickets: tuple[OfferedTicket, ...]
    keep_at_least: int
    options: tuple[Option, ...]
    best: Option
    give_up: tuple[Ticket, ...]
    reason: str
    exact: bool
    lower_bound: bool = False

    @property
    def forecast(self) -> Forecast | None:
        """Each option's chance of finishing and expected score. None if no games are played."""
        return None

    @property
    def why_no_forecast(self) -> str | None:
        """Why no games could be played out, if they were wanted."""
        return None

    @property
    def by_cars(self) -> Offer:
        """The same draw, with the advice that counts only cars and points. It plays no games."""
        return self

    @property
    def advice(self) -> str:
        """The recommendation and the options, with the tickets numbered from 1."""
        return f"{wrapped_lines(self.reason)}\n{self._options_table()}"

    def _options_table(self) -> str:
        forecast = self.forecast
        rows = [
            (
                numbered(option.keep),
                option.points,
                "cut off" if option.cars is None else option.cars,
                "" if option.trains_left is None else option.trains_left,
                *(cells(forecast.options[i]) if forecast else ()),
                "best" if option == self.best else "",
            )
            for i, option in enumerate(self.options)
        ]
        cars = ">Cars with held" if self.exact else ">Cars with held, at most"
        points = ">Points, at least" if self.lower_bound else ">Points"
        headers = ("Keep", points, cars, ">Trains left", *(HEADERS if forecast else ()), "")
        table = text_table(headers, rows)
        return f"{table}\n{wrapped_lines(forecast.method)}" if forecast else table

    def __str__(self) -> str:
        tickets = (f"{i}. {ticket}" for i, ticket in enumerate(self.tickets, start=1))
        rule = f"Keep at least {self.keep_at_least}."
        return wrapped_lines("\n".join([self.reason, *tickets, rule, self._options_table()]))


def offer_at(view: View, deals: int | None) -> Offer:
    if deals:
        require_players(view, "how the game goes on")
    by_cars = _offer_by_cars(Reach(view))
    if deals == 0:
        return by_cars
    # Leaving the fields of the advice unset lets the properties below fill them in.
    offer = object.__new__(PlayedOffer)
    facts = (field.name for field in fields(Offer) if field.name not in _ADVICE)
    vars(offer).update({name: getattr(by_cars, name) for name in facts})
    vars(offer).update(_view=view, _deals=deals, _by_cars=by_cars)
    return offer


class PlayedOffer(Offer):
    """Its advice comes from games, which wait until it is read.

    So a program that only tracks a game neither plays any games out nor compiles the bots.
    """

    # `dataclasses.replace` makes one that has its advice, and no view to play from.
    _view: View | None = None
    _deals: int | None = None
    _by_cars: Offer | None = None

    @property
    def by_cars(self) -> Offer:
        return self._by_cars or self

    @cached_property
    def _played(self) -> tuple[Forecast | None, str | None]:
        if self._view is None:
            return None, None
        if self._view.players is None:
            return None, NO_PLAYERS
        try:
            start = start_from(self._view)
        except FastTTRError as error:
            return None, str(error)
        return forecast_keeps(start, [option.keep for option in self.options], self._deals), None

    @property
    def forecast(self) -> Forecast | None:
        return self._played[0]

    @property
    def why_no_forecast(self) -> str | None:
        return self._played[1]

    @cached_property
    def best(self) -> Option:
        keep = (self.forecast or self.by_cars).best.keep
        return next(option for option in self.options if option.keep == keep)

    @cached_property
    def give_up(self) -> tuple[Ticket, ...]:
        if self._view is None or self.best == self.by_cars.best:
            return self.by_cars.give_up
        kept = tuple(self._view.offer[i] for i in self.best.keep)
        forced = replace(self._view, offer=kept, keep_at_least=len(kept))
        return _offer_by_cars(Reach(forced)).give_up if kept else ()

    @cached_property
    def reason(self) -> str:
        if self.forecast is None:
            return f"{self.by_cars.reason} {no_forecast(str(self.why_no_forecast))}"
        kept = ", ".join(str(self.tickets[i].ticket) for i in self.best.keep) or "nothing"
        sentences = [f"Keep {kept}.", self.forecast.verdict]
        if self.give_up:
            sentences.append(f"Your trains will not also do {', '.join(map(str, self.give_up))}.")
        if self.best != self.by_cars.best:
            way = self.forecast.options[self.options.index(self.by_cars.best)]
            risk = f", but you {finishing(way)}" if way.finish.value < _SAFE else ""
            sentences.append(f"By cars alone, {numbered(way.keep)} would be best{risk}.")
        most_long = self._view.board.rules.most_long_kept if self._view else len(self.tickets)
        if sum(offered.ticket.long for offered in self.tickets) > most_long:
            sentences.append(f"At most {counted(most_long, 'long ticket')} may be kept.")
        return " ".join(sentences)

    def to_dict(self) -> dict[str, Any]:
        played = {"forecast": plain_values(self.forecast), "why_no_forecast": self.why_no_forecast}
        return super().to_dict() | played


def _offer_by_cars(reach: Reach) -> Offer:
    view, drawn = reach.view, reach.drawn
    positions, alive, exact = reach.candidates(drawn)
    bounds = draw_bounds(reach.board, drawn, reach.at(positions, alive), threads=1)
    exact = exact and bool(bounds.exact.all())
    row, choice = _best_choice(reach, drawn, positions, bounds.costs)
    given_up: tuple[Ticket, ...] = ()
    wanted = bounds.costs[row][bounds.costs[row] != UNREACHABLE]
    if wanted.max() > reach.trains and (better := _giving_up(reach, drawn, alive, positions[row])):
        choice, given_up = better[0], tuple(reach.board.tickets[t] for t in better[1])
    tickets = tuple(_describe(reach, ticket, positions) for ticket in drawn)
    points = np.array([offered.points for offered in tickets], np.int64)
    is_long = np.array([offered.ticket.long for offered in tickets], np.bool_)
    options = {}
    for subset, members in enumerate(subset_members(len(drawn))):
        too_many_long = is_long[members].sum() > view.board.rules.most_long_kept
        if members.sum() >= view.keep_at_least and not too_many_long:
            cars = or_none(bounds.costs[:, subset].min())
            keep = tuple(np.flatnonzero(members).tolist())
            left = None if cars is None else reach.trains - cars
            options[subset] = Option(keep, int(points[members].sum()), cars, left)
    in_order = tuple(sorted(options.values(), key=lambda option: (len(option.keep), option.keep)))
    reason = _reason(reach, choice, given_up, exact)
    best, is_bound = options[int(choice[KEPT])], bool(choice[MAY_SCORE_MORE])
    return Offer(tickets, view.keep_at_least, in_order, best, given_up, reason, exact, is_bound)


def _describe(reach: Reach, ticket_id: int, positions: Ints) -> OfferedTicket:
    ticket, rules = reach.board.tickets[ticket_id], reach.board.rules
    position = positions[reach.cars([ticket_id], positions).argmin()]
    path = reach.path(ticket_id, position)
    possible = path.cars <= reach.trains
    reason = why_impossible(path.cars, reach.trains)
    for rescue in [] if possible else find_rescues(reach, [ticket_id], position)[:1]:
        reason += f"; but {rescue.remedy()}"
    return OfferedTicket(
        ticket,
        max(ticket.points, int(reach.scores([ticket_id], position)[0])),
        possible,
        or_none(path.cars),
        path,
        reach.path(ticket_id, position, "routes"),
        reach.path(ticket_id, None, "routes"),
        None if possible else reason,
        destinations_of(reach, ticket_id, position),
        ticket.long and (rules.mixed_tickets or rules.most_long_kept < rules.first_long_tickets),
    )


def _best_choice(
    reach: Reach, drawn: list[int], positions: Ints, costs: Ints, stakes: Ints | int = 0
) -> tuple[int, Ints]:
    """The best row of `costs`, where each may win `stakes` besides, and the choice in it."""
    view, draws = reach.view, np.array([drawn], np.int64)
    choices = np.empty((len(costs), len(CHOICE_FIELDS)), np.int64)
    batch = Query(reach.at(positions)).part(0, len(positions))
    rules = reach.board._compiled.graph, stakes_of(reach.board, view.keep_at_least, draws)
    trains, no_aims = np.array([reach.trains], np.int64), np.empty((len(costs), 0), np.int32)
    best_subsets(*rules, batch, draws, costs, trains, choices, no_aims)
    row = int(np.lexsort((choices[:, COST], -choices[:, POINTS] - stakes))[0])
    return row, choices[row]


def _giving_up(
    reach: Reach, drawn: list[int], alive: list[int], position: Ints
) -> tuple[Ints, list[int]] | None:
    """The best choice if held tickets may be left undone, and which; None if nothing fits."""
    undone = [t for t, cars in zip(alive, reach.cars(alive, position), strict=True) if cars]
    undone.sort(key=lambda ticket: reach.board.tickets[ticket].points)
    room = _MAX_WEIGHED - len(drawn)
    count = len(undone) if len(undone) <= room else max(0, room - 2)
    weighed, fixed = undone[:count], undone[count:]
    costs = draw_bounds(reach.board, drawn + weighed, reach.at(position, fixed), threads=1).costs
    by_held = costs.reshape(-1, 1 << len(drawn))
    fits = by_held[:, 0] <= reach.trains
    if not fits.any():
        return None
    members = subset_members(count)[fits]
    # A held ticket that is completed wins its points, and also does not lose them.
    stakes = members @ (2 * reach.points(weighed))
    row, choice = _best_choice(reach, drawn, position[np.newaxis], by_held[fits], stakes)
    return choice, list(compress(weighed, ~members[row]))


def _reason(reach: Reach, choice: Ints, given_up: tuple[Ticket, ...], exact: bool) -> str:
    def names(subset: int) -> str:
        cards = enumerate(reach.view.offer)
        return ", ".join(str(card.ticket) for i, card in cards if subset >> i & 1) or "nothing"

    kept, built, cars, points, may_score_more = choice.tolist()
    trains = counted(reach.trains, "train")
    sentences = [f"Keep {names(kept)}."]
    if given_up:
        sentences.append(
            f"Give up {', '.join(map(str, given_up))} to make the most of your {trains}."
        )
    if cars > reach.trains:
        sentences.append(
            f"Your held tickets alone {'' if exact else 'may '}need more than {trains}."
        )
    elif built:
        sentences.append(
            f"The draw then gains {counted(points, 'point')}, the most that fits: your hand needs "
            f"{counted(cars, 'car')} of your {trains}."
        )
    if kept != built:
        sentences.append(
            f"You must also keep what you cannot do: {names(kept ^ built)} loses least."
        )
    most_long = reach.board.rules.most_long_kept
    if sum(card.ticket.long for card in reach.view.offer) > most_long:
        sentences.append(f"At most {counted(most_long, 'long ticket')} may be kept.")
    if may_score_more:
        sentences.append("This counts the least that each ticket wins; a further choice pays more.")
    if not exact:
        sentences.append("This hand is too big to solve exactly, so the cars are upper bounds.")
    return " ".join(sentences)


@dataclass(frozen=True)
class DrawValue(Result):
    """An estimate of what a further draw gains, if I then keep the best and complete my plan.

    Attributes
    ----------
    points : float
        The points that a draw gains on average, if only cars count.
    error : float
        The standard error of `points`.
    extra_cars : float
        The mean cars that the kept tickets add to my plan.
    chance_of_loss : float
        The share of draws that lose points.
    samples : int
    unseen : int
        How many tickets, that I have not seen, the draws were taken from.
    lower_bound : bool
        True if replanning my hand, giving up a ticket or a ticket's better choice might gain.
    long_tickets : int or None
        With two piles, how many tickets of the draw are long.

    Examples
    --------
    >>> value = ttr.Advisor(ttr.load_board("usa")).draw_value(samples=100)
    >>> value.unseen, value.chance_of_loss, value.points > 20
    (30, 0.0, True)
    """

    points: float
    error: float
    extra_cars: float
    chance_of_loss: float
    samples: int
    unseen: int
    lower_bound: bool
    long_tickets: int | None = None

    def __str__(self) -> str:
        about = "at least about" if self.lower_bound else "about"
        long = self.long_tickets
        mix = "" if long is None else f" with {counted(long, 'long ticket')}"
        return wrapped_lines(
            f"A further draw{mix} is worth {about} {self.points:.1f} ± "
            f"{self.error:.1f} points, for {self.extra_cars:.1f} more cars; it loses points "
            f"{self.chance_of_loss:.0%} of the time.\nEstimated from {self.samples:,} draws of the "
            f"{self.unseen} unseen tickets, with no allowance for turns or for blocking."
        )


def draw_value(
    reach: Reach, samples: int, seed: int, long_tickets: int | None, threads: int | None
) -> DrawValue:
    view, terms = reach.view, draw_terms(reach.board.rules, opening=False)
    samples = whole_number(samples, "samples", 2, _MAX_SAMPLES)
    drawable = [i for i in view._in_pile if terms.is_mixed or not view.board.tickets[i].long]
    if not drawable:
        raise FastTTRError("there are no tickets left to draw")
    sizes = mixes(view, terms, long_tickets)
    draws = [_sample(view, short, long, samples, seed) for short, long in sizes]

    whole = whole_hand(reach)
    held, position, network, exact = fitted(reach, whole)
    trains, before = reach.trains, network.cost
    work = DrawQuery(reach.at(position, held), draws[0])
    # Where exact networks would take too long, each draw is added to the plan as it stands.
    fixed = bool(held) and (not exact or work.effort.usual > _MOST_SECONDS_PER_SAMPLE)
    if fixed:
        position = position.copy()
        position[list(network.routes)] = view.seat
        held, trains, before = [], trains - before, 0
    mine = reach.at(position, held)
    choices = [
        choose_tickets(reach.board, rows, mine, threads=threads, trains=trains, allow_bound=True)
        for rows in draws
    ]
    best = int(np.argmax([choice.points.mean() for choice in choices]))
    choice = choices[best]
    is_rough = fixed or not exact or len(reach.borrowings) > 1
    return DrawValue(
        float(choice.points.mean()),
        float(choice.points.std(ddof=1) / np.sqrt(samples)),
        float(choice.cost.mean() - before),
        float((choice.points < 0).mean()),
        samples,
        len({*drawable} & {*view._unseen}),
        is_rough or bool(choice.lower_bound.any() or (whole.tickets and not choice.build.all())),
        sizes[best][1] if terms.is_mixed else None,
    )


def _sample(view: View, short: int, long: int, samples: int, seed: int) -> Ints:
    """[samples, tickets]. Those that I returned come up only when a pile's unseen ones run out."""
    generator, tickets, parts = seeded(seed), view.board.tickets, []
    for is_long, wanted in ((False, short), (True, long)):
        unseen = np.array([i for i in view._unseen if tickets[i].long == is_long], np.int64)
        under = np.array([t.id for t in view.returned if t.ticket.long == is_long], np.int64)
        size = min(wanted, len(unseen))
        parts.append(unseen[distinct_draws(generator, len(unseen), samples, size)])
        parts.append(np.tile(under[: wanted - size], (samples, 1)))
    return np.hstack(parts)

"""Advice on the open draw: the exact cars of each way to keep, and which of them is best."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from fastttr._advice.forecasts import Forecast, finishing, forecast_keeps, no_forecast, numbered
from fastttr._advice.players import NO_PLAYERS, require_players
from fastttr._advice.reach import Reach, or_none
from fastttr._advice.status import (
    Destination,
    Rescue,
    destination_lines,
    destinations_of,
    why_no_way,
)
from fastttr._advice.storage import followed
from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._base.results import Result
from fastttr._base.text import counted, listed, text_table, wrapped_lines
from fastttr._board.constants import MAX_DRAW, NO_TICKET, UNREACHABLE
from fastttr._board.pieces import Ticket
from fastttr._graph.keeping import CHOICE_FIELDS, COST, KEPT, POINTS, best_subsets
from fastttr._queries.choices import TicketChoice, choose_tickets, stakes_of
from fastttr._queries.draws import draw_bounds, subset_members
from fastttr._queries.inputs import Query
from fastttr._queries.paths import Path
from fastttr._queries.view import View
from fastttr._values.model import checked_styles

_MAX_WEIGHED = 9
"""The most tickets, held and drawn, whose every subset is weighed against the others."""
_MAX_AIMED = 5
"""The most tickets of a draw for which every option's best choices are worked out."""
_MAX_ROWS = 32
_MANY_CARS = 4
"""A station that saves a ticket this many is worth a word."""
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
    """Whether, on its own, it can be done with the trains and the stations that I have."""
    cars: int | None
    """The fewest cars that it needs with no further station; None if there is no such way."""
    fewest_cars: Path
    """The path of fewest cars now."""
    fewest_routes: Path
    """The path with the fewest routes still to claim."""
    fewest_routes_when_empty: Path
    """The same on an empty board."""
    reason: str | None
    """Why it is impossible, or else which stations it needs, if any."""
    destinations: tuple[Destination, ...] = ()
    """Its choices, if it has several. The paths are to the nearest."""
    _shows_long: bool = field(default=False, repr=False)

    def __str__(self) -> str:
        verdict = "already done" if self.cars == 0 else "possible"
        if self.reason:
            verdict = f"{'possible' if self.possible else 'impossible'} ({self.reason})"
        name, worth = f"{self.ticket.city_a}–{self.ticket.city_b}", counted(self.points, "point")
        if self.destinations:
            name, worth = str(self.ticket), f"at least {worth}"
        lines = [
            f"{name}: {'long, ' if self._shows_long else ''}{worth}, {verdict}",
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
    """With the best choices that fit my trains, where tickets have several."""
    cars: int | None
    """For these and my held tickets together, with no further station; None if there is no way."""
    trains_left: int | None
    """Negative if they do not all fit."""


@dataclass(frozen=True)
class Offer(Result):
    """An open ticket draw, with every way to keep some of it, and the best of those.

    The best has the highest expected score in the `forecast`. Without a forecast, it has the most
    points that fit my trains.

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
        True if the draw has too many choices to weigh, so that an option may be worth more.
    forecast : Forecast or None
        Each option's chance of finishing and expected score.
    why_no_forecast : str or None
        Why there is none, if one was wanted.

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
    forecast: Forecast | None = None
    why_no_forecast: str | None = None
    _by_cars: Offer | None = field(default=None, repr=False, compare=False)
    _savings: tuple[str, ...] = field(default=(), repr=False, compare=False)

    @property
    def by_cars(self) -> Offer:
        """The same draw, with the advice that counts only cars and points."""
        return self._by_cars or self

    @property
    def close(self) -> bool:
        """Whether, by the forecast, another option may well be as good as `best`."""
        return self.forecast is not None and self.forecast.close

    @property
    def advice(self) -> str:
        """The recommendation and the options, with the tickets numbered from 1."""
        return f"{wrapped_lines(self.reason)}\n{self._options_table()}"

    def _options_table(self) -> str:
        options, forecast = self.options, self.forecast
        if forecast:
            judged = {way.keep for way in forecast.options}
            options = tuple(option for option in options if option.keep in judged)
        points = ">Points, at least" if self.lower_bound else ">Points"
        cars = ">Cars with held" if self.exact else ">Cars with held, at most"
        left = ["" if option.trains_left is None else option.trains_left for option in options]
        columns: dict[str, Sequence[object]] = {
            "Keep": [numbered(option.keep) for option in options],
            points: [option.points for option in options],
            cars: [self._cars_text(option) for option in options],
            **(forecast._columns() if forecast else {">Trains left": left}),
            "": ["best" if option == self.best else "" for option in options],
        }
        rows, notes = list(zip(*columns.values(), strict=True)), []
        if forecast and len(rows) > _MAX_ROWS:
            merits = [(way is forecast.best, way.score.value) for way in forecast.options]
            ranked = sorted(range(len(rows)), key=merits.__getitem__, reverse=True)
            notes.append(f"These are the best {_MAX_ROWS} of {len(self.options):,} ways to keep.")
            rows = [rows[i] for i in sorted(ranked[:_MAX_ROWS])]
        notes.append(self._cars_note())
        notes += [forecast.method] if forecast else []
        return "\n".join([text_table(list(columns), rows), *map(wrapped_lines, notes)])

    def _cars_note(self) -> str:
        has_choices = any(offered.destinations for offered in self.tickets)
        aim = ", each to its best choice that fits" if has_choices else ""
        cars = f"The cars are the fewest for the tickets alone{aim}."
        plan = "The plan weighs points and cards too, so its cars may differ."
        return " ".join([cars, *self._savings, plan])

    def _cars_text(self, option: Option) -> str:
        if option.cars is not None:
            return str(option.cars)
        return "by station" if all(self.tickets[i].possible for i in option.keep) else "cut off"

    def __str__(self) -> str:
        tickets = (f"{i}. {ticket}" for i, ticket in enumerate(self.tickets, start=1))
        rule = f"Keep at least {self.keep_at_least}."
        return wrapped_lines("\n".join([self.reason, *tickets, rule, self._options_table()]))


def offer_at(view: View, styles: Sequence[str] | None = None, deals: int | None = None) -> Offer:
    """With 0 `deals` the advice goes by cars. With more, games check the model's."""
    view = followed(view)  # So a game and its advisor get the same advice.
    checked_styles(styles)
    if deals:
        require_players(view, "how the game goes on")
    by_cars = _offer_by_cars(Reach(view))
    if deals == 0:
        return by_cars
    try:
        forecast = forecast_keeps(view, [option.keep for option in by_cars.options], styles, deals)
    except FastTTRError as error:
        why = NO_PLAYERS if view.players is None else str(error)
        reason = f"{by_cars.reason} {no_forecast(why)}"
        return replace(by_cars, reason=reason, why_no_forecast=why, _by_cars=by_cars)
    best = next(option for option in by_cars.options if option.keep == forecast.best.keep)
    give_up = _given_up_for(view, best, by_cars)
    reason = _forecast_reason(view, by_cars, forecast, give_up)
    advice = replace(by_cars, best=best, give_up=give_up, reason=reason, forecast=forecast)
    return replace(advice, _by_cars=by_cars)


def _given_up_for(view: View, option: Option, by_cars: Offer) -> tuple[Ticket, ...]:
    if option == by_cars.best:
        return by_cars.give_up
    if not option.keep or (option.trains_left or -1) > 0:
        return ()
    kept = tuple(view.offer[i] for i in option.keep)
    return _offer_by_cars(Reach(replace(view, offer=kept, keep_at_least=len(kept)))).give_up


def _forecast_reason(
    view: View, by_cars: Offer, forecast: Forecast, give_up: tuple[Ticket, ...]
) -> str:
    kept = ", ".join(str(by_cars.tickets[i].ticket) for i in forecast.best.keep) or "nothing"
    sentences = [f"Keep {kept}.", forecast.verdict]
    if give_up:
        unless = ", unless stations help" if view._stations_left(view.seat) else ""
        sentences.append(f"Your trains will not also do {', '.join(map(str, give_up))}{unless}.")
    way = next((way for way in forecast.options if way.keep == by_cars.best.keep), None)
    if way is not None and way is not forecast.best:
        risk = f", but you {finishing(way)}" if way.finish.value < _SAFE else ""
        sentences.append(f"By cars alone, {numbered(way.keep)} would be best{risk}.")
    return " ".join([*sentences, *_long_limit(view)])


def _long_limit(view: View) -> list[str]:
    most = view.board.rules.most_long_kept
    is_over = sum(card.ticket.long for card in view.offer) > most
    return [f"At most {counted(most, 'long ticket')} may be kept."] if is_over else []


def _offer_by_cars(reach: Reach) -> Offer:
    view, drawn = reach.view, reach.drawn
    positions, alive, exact = reach.candidates(drawn)
    bounds = draw_bounds(reach.board, drawn, reach.at(positions, alive), threads=1)
    exact = exact and bool(bounds.exact.all())
    row, choice = _best_choice(reach, drawn, positions, bounds.costs)
    position = positions[row]
    given_up: list[int] = []
    wanted = bounds.costs[row][bounds.costs[row] != UNREACHABLE]
    if wanted.max() > reach.trains and (better := _giving_up(reach, drawn, alive, position)):
        choice, given_up = better
    tickets = tuple(_describe(reach, ticket) for ticket in drawn)
    options = _options(reach, tickets, bounds.costs.min(axis=0))
    is_bound = False
    if any(offered.destinations for offered in tickets):
        choice = _aimed_choice(reach, position, [t for t in alive if t not in given_up])
        is_bound = not _aim_options(reach, options, position, alive, int(choice[KEPT]))
    in_order = tuple(sorted(options.values(), key=lambda option: (len(option.keep), option.keep)))
    give_up = tuple(reach.board.tickets[ticket] for ticket in given_up)
    reason, best = _reason(reach, choice, give_up, exact), options[int(choice[KEPT])]
    offer = Offer(tickets, view.keep_at_least, in_order, best, give_up, reason, exact, is_bound)
    return replace(offer, _savings=_savings(reach))


def _savings(reach: Reach) -> tuple[str, ...]:
    """Where new stations would spare a ticket, held or drawn, a long way round."""
    view, tickets = reach.view, [*reach.held, *reach.drawn]
    if not reach.sites.left or all(owner == view.seat for _, owner in view._claims):
        return ()
    sentences, fewest = [], reach.cars(tickets, reach.borrowings).min(axis=0).tolist()
    for ticket, cars in zip(tickets, fewest, strict=True):
        if not _MANY_CARS <= cars < UNREACHABLE:
            continue
        card = reach.board.tickets[ticket]
        way = reach.paths.for_ticket(card, cars - _MANY_CARS)
        cities = [str(station.city) for station in reach.stations_on(way)] if way else []
        if way and cities and cars - way.cars >= _MANY_CARS * len(cities):
            stations = f"{'Stations' if cities[1:] else 'A station'} at {listed(cities)}"
            sentences.append(f"{stations} would save {cars - way.cars} cars on {card}.")
    return ("They count on no new station.", *sentences)


def _options(reach: Reach, tickets: tuple[OfferedTicket, ...], costs: Ints) -> dict[int, Option]:
    """The ways that the rules allow, by their numbers."""
    members = subset_members(len(tickets))
    points = members @ np.array([offered.points for offered in tickets], np.int64)
    long = members @ np.array([offered.ticket.long for offered in tickets], np.int64)
    is_allowed = members.sum(axis=1) >= reach.view.keep_at_least
    is_allowed &= long <= reach.board.rules.most_long_kept
    options = {}
    for way in np.flatnonzero(is_allowed).tolist():
        keep, cars = tuple(np.flatnonzero(members[way]).tolist()), or_none(costs[way])
        left = None if cars is None else reach.trains - cars
        options[way] = Option(keep, int(points[way]), cars, left)
    return options


def _choose(reach: Reach, draws: Ints, position: Ints, held: list[int], keep: int) -> TicketChoice:
    mine, trains = reach.at(position, held), reach.trains
    return choose_tickets(
        reach.board, draws, mine, threads=1, trains=trains, keep_at_least=keep, allow_bound=True
    )


def _aimed_choice(reach: Reach, position: Ints, held: list[int]) -> Ints:
    """As a row of `best_subsets`, with each ticket built to the choice that serves best."""
    found = _choose(reach, np.array(reach.drawn), position, held, reach.view.keep_at_least)
    bits = 1 << np.arange(len(reach.drawn))
    row = found.keep @ bits, found.build @ bits, found.cost, found.points, found.lower_bound
    return np.array(row, np.int64)


def _aim_options(
    reach: Reach, options: dict[int, Option], position: Ints, held: list[int], best: int
) -> bool:
    """Raise the options that fit to their best choices. False if some may be worth more still."""
    ways = [way for way, option in options.items() if (option.trains_left or 0) > 0]
    is_whole = len(reach.drawn) <= _MAX_AIMED
    ways = [way for way in ways if is_whole or way == best]
    if not ways:
        return is_whole
    members = subset_members(len(reach.drawn))[ways]
    found = _choose(reach, np.where(members, reach.drawn, NO_TICKET), position, held, MAX_DRAW)
    is_built = (found.build == members).all(axis=1)
    for way, is_all, points, cars in zip(ways, is_built, found.points, found.cost, strict=True):
        if is_all and points > options[way].points:
            left = reach.trains - int(cars)
            options[way] = Option(options[way].keep, int(points), int(cars), left)
    return is_whole and bool(is_built.all() and not found.lower_bound.any())


def _describe(reach: Reach, ticket_id: int) -> OfferedTicket:
    ticket, rules = reach.board.tickets[ticket_id], reach.board.rules
    position = reach.borrowings[reach.cars([ticket_id], reach.borrowings).argmin()]
    path = reach.path(ticket_id, position)
    possible, reason = path.cars <= reach.trains, None
    if not possible:
        way = reach.way(ticket_id)
        reason = why_no_way(way, reach.trains)
        if way is not None and way.cars <= reach.trains:
            possible, reason = True, Rescue(ticket, reach.stations_on(way), way.cars).remedy()
    return OfferedTicket(
        ticket,
        max(ticket.points, int(reach.scores([ticket_id], position)[0])),
        possible,
        or_none(path.cars),
        path,
        reach.path(ticket_id, position, "routes"),
        reach.path(ticket_id, None, "routes"),
        reason,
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
    """The best choice if held tickets may be left undone, and which; None if none can be."""
    undone = [t for t, cars in zip(alive, reach.cars(alive, position), strict=True) if cars]
    undone.sort(key=lambda ticket: reach.board.tickets[ticket].points)
    room = _MAX_WEIGHED - len(drawn)
    count = len(undone) if len(undone) <= room else max(0, room - 2)
    if not count:
        return None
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
    sentences += _long_limit(reach.view)
    if may_score_more:
        sentences.append("There are too many choices to weigh, so others may pay more.")
    if not exact:
        sentences.append("This hand is too big to solve exactly, so the cars are upper bounds.")
    return " ".join(sentences)

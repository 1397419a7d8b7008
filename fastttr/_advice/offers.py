"""The open draw and a further one, by their exact cars."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from fastttr._advice.deck import mixes
from fastttr._advice.forecasts import HEADERS, Forecast, cells, numbered
from fastttr._advice.outlook import Outlook, or_none
from fastttr._advice.plan import fitted, whole_hand
from fastttr._advice.status import (
    Destination,
    destination_lines,
    destinations_of,
    find_rescues,
    why_impossible,
)
from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._base.results import Result
from fastttr._base.text import counted, text_table, wrapped_lines
from fastttr._base.values import whole_number
from fastttr._board.constants import UNREACHABLE
from fastttr._board.pieces import Ticket
from fastttr._game.knowledge import Knowledge
from fastttr._graph.keeping import CHOICE_FIELDS, COST, KEPT, MAY_SCORE_MORE, POINTS, best_subsets
from fastttr._queries.choices import choose_tickets, stakes_of
from fastttr._queries.draws import Draws, draw_bounds, subset_members
from fastttr._queries.inputs import Positions
from fastttr._queries.paths import Path
from fastttr._queries.samples import distinct_draws, seeded
from fastttr._rules.cards import draw_terms

# The open draw: its exact cars, and the advice on what to keep that they alone give.

_MAX_WEIGHED = 9
"""The most tickets, held and drawn, whose every subset is weighed against the others."""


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
    """Held tickets that are best left undone, so that better ones fit my trains."""
    reason: str
    """Why `best` is best, in a few sentences."""
    exact: bool
    """False if the hand is too big to prove: the options' cars are then upper bounds."""
    lower_bound: bool = False
    """True if a ticket has a choice that is worth more than the options count for it."""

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


def advise_offer(outlook: Outlook) -> Offer:
    table = outlook.table
    drawn = outlook.ids(table.offer)
    positions, alive, exact = outlook.candidates(drawn)
    bounds = draw_bounds(outlook.board, drawn, positions, alive, table.seat, table.players, 1)
    exact = exact and bool(bounds.exact.all())
    row, choice = _best_choice(outlook, drawn, positions, bounds.costs)
    given_up: tuple[Ticket, ...] = ()
    wanted = bounds.costs[row][bounds.costs[row] != UNREACHABLE]
    if wanted.max() > outlook.trains and (
        better := _giving_up(outlook, drawn, alive, positions[row])
    ):
        choice, given_up = better[0], tuple(outlook.board.tickets[t] for t in better[1])
    tickets = tuple(_describe(outlook, ticket, positions) for ticket in drawn)
    points = np.array([offered.points for offered in tickets], np.int64)
    is_long = np.array([offered.ticket.long for offered in tickets], np.bool_)
    options = {}
    for subset, members in enumerate(subset_members(len(drawn))):
        too_many_long = is_long[members].sum() > table.board.rules.most_long_kept
        if members.sum() >= table.must_keep and not too_many_long:
            cars = or_none(bounds.costs[:, subset].min())
            keep = tuple(np.flatnonzero(members).tolist())
            left = None if cars is None else outlook.trains - cars
            options[subset] = Option(keep, int(points[members].sum()), cars, left)
    in_order = tuple(sorted(options.values(), key=lambda option: (len(option.keep), option.keep)))
    reason = _reason(outlook, choice, given_up, exact)
    best, is_bound = options[int(choice[KEPT])], bool(choice[MAY_SCORE_MORE])
    return Offer(tickets, table.must_keep, in_order, best, given_up, reason, exact, is_bound)


def _describe(outlook: Outlook, ticket_id: int, positions: Ints) -> OfferedTicket:
    ticket, rules = outlook.board.tickets[ticket_id], outlook.board.rules
    position = positions[outlook.cars([ticket_id], positions).argmin()]
    path = outlook.path(ticket_id, position)
    possible = path.cars <= outlook.trains
    reason = why_impossible(path.cars, outlook.trains)
    for rescue in [] if possible else find_rescues(outlook, [ticket_id], position)[:1]:
        reason += f"; but {rescue.remedy()}"
    return OfferedTicket(
        ticket,
        max(ticket.points, int(outlook.scores([ticket_id], position)[0])),
        possible,
        or_none(path.cars),
        path,
        outlook.path(ticket_id, position, "routes"),
        outlook.path(ticket_id, None, "routes"),
        None if possible else reason,
        destinations_of(outlook, ticket_id, position),
        ticket.long and (rules.mixed_tickets or rules.most_long_kept < rules.first_long_tickets),
    )


def _best_choice(
    outlook: Outlook, drawn: list[int], positions: Ints, costs: Ints, stakes: Ints | int = 0
) -> tuple[int, Ints]:
    """The best row of `costs`, where each may win `stakes` besides, and the choice in it."""
    table, draws = outlook.table, np.array([drawn], np.int64)
    choices = np.empty((len(costs), len(CHOICE_FIELDS)), np.int64)
    batch = Positions(outlook.board, positions, table.seat, table.players).part(0, len(positions))
    rules = outlook.board._compiled.graph, stakes_of(outlook.board, table.must_keep, draws)
    best_subsets(*rules, batch, draws, costs, np.array([outlook.trains], np.int64), choices)
    row = int(np.lexsort((choices[:, COST], -choices[:, POINTS] - stakes))[0])
    return row, choices[row]


def _giving_up(
    outlook: Outlook, drawn: list[int], alive: list[int], position: Ints
) -> tuple[Ints, list[int]] | None:
    """The best choice if held tickets may be left undone, and which; None if nothing fits."""
    undone = [t for t, cars in zip(alive, outlook.cars(alive, position), strict=True) if cars]
    undone.sort(key=lambda ticket: outlook.board.tickets[ticket].points)
    room = _MAX_WEIGHED - len(drawn)
    count = len(undone) if len(undone) <= room else max(0, room - 2)
    weighed, fixed = undone[:count], undone[count:]
    view = outlook.table.seat, outlook.table.players, 1
    costs = draw_bounds(outlook.board, drawn + weighed, position, fixed, *view).costs
    by_held = costs.reshape(-1, 1 << len(drawn))
    fits = by_held[:, 0] <= outlook.trains
    if not fits.any():
        return None
    members = subset_members(count)[fits]
    # A held ticket that is completed wins its points, and also does not lose them.
    stakes = members @ (2 * outlook.points(weighed))
    row, choice = _best_choice(outlook, drawn, position[np.newaxis], by_held[fits], stakes)
    return choice, list(compress(weighed, ~members[row]))


def _reason(outlook: Outlook, choice: Ints, given_up: tuple[Ticket, ...], exact: bool) -> str:
    def names(subset: int) -> str:
        cards = enumerate(outlook.table.offer)
        return ", ".join(str(card.ticket) for i, card in cards if subset >> i & 1) or "nothing"

    kept, built, cars, points, may_score_more = choice.tolist()
    trains = counted(outlook.trains, "train")
    sentences = [f"Keep {names(kept)}."]
    if given_up:
        sentences.append(
            f"Give up {', '.join(map(str, given_up))} to make the most of your {trains}."
        )
    if cars > outlook.trains:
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
    most_long = outlook.board.rules.most_long_kept
    if sum(card.ticket.long for card in outlook.table.offer) > most_long:
        sentences.append(f"At most {counted(most_long, 'long ticket')} may be kept.")
    if may_score_more:
        sentences.append("This counts the least that each ticket wins; a further choice pays more.")
    if not exact:
        sentences.append("This hand is too big to solve exactly, so the cars are upper bounds.")
    return " ".join(sentences)


# What a further ticket draw is worth.

_MAX_SAMPLES = 100_000
_MOST_SECONDS_PER_SAMPLE = 5e-5


@dataclass(frozen=True)
class DrawValue(Result):
    """An estimate of what a further draw gains, if I then keep the best and complete my plan.

    Examples
    --------
    >>> value = ttr.Advisor(ttr.load_board("usa")).draw_value(samples=100)
    >>> value.unseen, value.chance_of_loss, value.points > 20
    (30, 0.0, True)
    """

    points: float
    error: float
    """The standard error of `points`."""
    extra_cars: float
    """The mean cars that the kept tickets add to my plan."""
    chance_of_loss: float
    """The share of draws that lose points."""
    samples: int
    unseen: int
    """How many tickets, that I have not seen, the draws were taken from."""
    lower_bound: bool
    """True if replanning my hand, giving up a ticket or a ticket's better choice might gain."""
    long_tickets: int | None = None
    """With two piles, how many tickets of the draw are long."""

    def __str__(self) -> str:
        about = "at least about" if self.lower_bound else "about"
        mix = (
            ""
            if self.long_tickets is None
            else f" with {counted(self.long_tickets, 'long ticket')}"
        )
        return wrapped_lines(
            f"A further draw{mix} is worth {about} {self.points:.1f} ± "
            f"{self.error:.1f} points, for {self.extra_cars:.1f} more cars; it loses points "
            f"{self.chance_of_loss:.0%} of the time.\nEstimated from {self.samples:,} draws of the "
            f"{self.unseen} unseen tickets, with no allowance for turns or for blocking."
        )


def draw_value(
    outlook: Outlook, samples: int, seed: int, long_tickets: int | None, threads: int | None
) -> DrawValue:
    table, terms = outlook.table, draw_terms(outlook.board.rules, opening=False)
    samples = whole_number(samples, "samples", 2, _MAX_SAMPLES)
    drawable = [i for i in table.pile if terms.is_mixed or not table.board.tickets[i].long]
    if not drawable:
        raise FastTTRError("there are no tickets left to draw")
    sizes = mixes(table, terms, long_tickets)
    draws = [_sample(table, short, long, samples, seed) for short, long in sizes]

    whole = whole_hand(outlook)
    held, position, network, exact = fitted(outlook, whole)
    trains, before = outlook.trains, network.cost
    work = Draws(outlook.board, draws[0], position, held, table.seat, table.players)
    # Where exact networks would take too long, each draw is added to the plan as it stands.
    fixed = bool(held) and (not exact or work.effort.usual > _MOST_SECONDS_PER_SAMPLE)
    if fixed:
        position = position.copy()
        position[list(network.routes)] = table.seat
        held, trains, before = [], trains - before, 0
    view = position, held, table.seat, table.players, threads
    choices = [
        choose_tickets(outlook.board, rows, *view, trains=trains, allow_bound=True)
        for rows in draws
    ]
    best = int(np.argmax([choice.points.mean() for choice in choices]))
    choice = choices[best]
    is_rough = fixed or not exact or len(outlook.borrowings) > 1
    return DrawValue(
        float(choice.points.mean()),
        float(choice.points.std(ddof=1) / np.sqrt(samples)),
        float(choice.cost.mean() - before),
        float((choice.points < 0).mean()),
        samples,
        len(set(drawable) - table.returned),
        is_rough or bool(choice.lower_bound.any() or (whole.tickets and not choice.build.all())),
        sizes[best][1] if terms.is_mixed else None,
    )


def _sample(table: Knowledge, short: int, long: int, samples: int, seed: int) -> Ints:
    """[samples, tickets]. Those that I returned come up only when a pile's unseen ones run out."""
    generator, tickets, parts = seeded(seed), table.board.tickets, []
    for is_long, wanted in ((False, short), (True, long)):
        unseen = np.array([i for i in table.unseen if tickets[i].long == is_long], np.int64)
        under = np.array([i for i in table.under_pile if tickets[i].long == is_long], np.int64)
        size = min(wanted, len(unseen))
        parts.append(unseen[distinct_draws(generator, len(unseen), samples, size)])
        parts.append(np.tile(under[: wanted - size], (samples, 1)))
    return np.hstack(parts)

"""The best network for my hand, with its routes ranked by what losing each would cost."""

from __future__ import annotations

from dataclasses import dataclass, field

from fastttr._advice.best_plan import best_plan, objective_of, table_of
from fastttr._advice.clock import pace_of
from fastttr._advice.detours import detour_of
from fastttr._advice.losses import PlannedRoute, planned_routes
from fastttr._advice.map_rules import estimated_rules, purchases_for
from fastttr._advice.plan_points import Scorer, parts_of
from fastttr._advice.reach import Reach
from fastttr._base.results import Result
from fastttr._base.text import counted, listed, text_table, wrapped_lines
from fastttr._board.names import City
from fastttr._board.pieces import Route, Ticket
from fastttr._solvers.objective import Groups, Objective, left_out_lines, left_out_on

_CLEARLY_MORE = 1.2
"""Both counts of turns are rough, so a smaller shortfall goes unsaid."""


@dataclass(frozen=True)
class PlannedStation(Result):
    """A station to build, and the id of the opponent's route that it is to borrow.

    Examples
    --------
    >>> advisor = ttr.Advisor(ttr.load_board("europe"), players=2)
    >>> _ = advisor.hold("Edinburgh", "Athina")
    >>> _ = advisor.claim("Edinburgh", "London", "black", player=1)
    >>> print(advisor.plan().stations[0])
    Build a station at Edinburgh, to borrow Edinburgh–London (4 black).
    """

    city: City
    borrows: int
    _route: Route = field(repr=False, compare=False)

    def __str__(self) -> str:
        return f"Build a station at {self.city}, to borrow {self._route}."


@dataclass(frozen=True)
class Plan(Result):
    """The routes and stations that score most for the cars, claims and cards that they take.

    Attributes
    ----------
    cars : int
        The cars still to lay. They always fit my trains.
    trains : int
        The trains that I have left.
    routes : tuple of PlannedRoute
        The routes still to claim. The one that I can least spare comes first.
    stations : tuple of PlannedStation
        The stations still to build.
    borrowed : tuple of Route
        The routes that it counts on my built stations to borrow.
    points : int
        My final score once it is built, without the bonuses in `left_out`.
    missing_cards : int or None
        The further cards that it takes, without tunnels' extra ones. None if mine are not known.
    completes : tuple of Ticket
        My tickets that are then complete. One with choices is given as the choice that it scores.
    give_up : tuple of Ticket
        My tickets that are possible on their own, but are best left undone.
    impossible : tuple of Ticket
        Those that are cut off or beyond my trains, whatever stations do.
    exact : bool
        Whether it is proven that no network scores more with no more cars, claims and missing
        cards. A new station counts as a claim.
    left_out : tuple of str
        The bonuses of this board that depend on the opponents. It does not play for them,
        except that it allows for some maps' rules by an estimate. It is then not `exact`.
    fewest_cars : int or None
        The fewest that would complete the same tickets, by any choices, with the same stations.
        None in the last round, and for a hand that is too big to tell.
    gains : dict of str to int
        The points that the plan scores beyond that shortest network, by what gives them.
    cars_without_stations : int or None
        The fewest for the same tickets with no new station, if it builds any and they could be had.
    needs : tuple of str
        What I must buy first under a map's rule. `missing_cards` leaves its fees out.
    last_round : bool
        If so, it is the best that one more turn can do with my cards.

    Examples
    --------
    >>> advisor = ttr.Advisor(ttr.load_board("usa"), players=2)
    >>> _ = advisor.hold("Denver", "El Paso")
    >>> print(advisor.plan())
    The plan takes 4 cars on 2 routes; you have 45 trains.
    Claim, most urgent first   If an opponent takes it
    Denver–Santa Fe (2 gray)   4 more cars
    El Paso–Santa Fe (2 gray)  4 more cars
    You then have 8 points, with Denver–El Paso (4).
    Bonuses left out: longest path.
    """

    cars: int
    trains: int
    routes: tuple[PlannedRoute, ...]
    stations: tuple[PlannedStation, ...]
    borrowed: tuple[Route, ...]
    points: int
    missing_cards: int | None
    completes: tuple[Ticket, ...]
    give_up: tuple[Ticket, ...]
    impossible: tuple[Ticket, ...]
    exact: bool
    left_out: tuple[str, ...]
    fewest_cars: int | None
    gains: dict[str, int] = field(hash=False)
    cars_without_stations: int | None
    needs: tuple[str, ...]
    last_round: bool
    _fees: int = field(repr=False, compare=False)
    _estimated: tuple[str, ...] = field(repr=False, compare=False)
    _notes: tuple[str, ...] = field(repr=False, compare=False)
    _to_share: tuple[tuple[Ticket, str], ...] = field(repr=False, compare=False)
    _turns: int = field(repr=False, compare=False)
    _turns_left: int | None = field(repr=False, compare=False)

    def __str__(self) -> str:
        lines = [*self._last_round_lines(), *self._claim_lines(), *map(str, self.stations)]
        if self.needs:
            lines.append(
                f"Buy {listed(self.needs)} for it: {counted(self._fees, 'locomotive')} more."
            )
        lines += self._notes
        if self.cars_without_stations is not None:
            cars = counted(self.cars_without_stations, "car")
            lines.append(f"With no new station, these tickets would take {cars}.")
        if self.borrowed:
            lines.append(f"Your stations borrow {_listed(self.borrowed)}.")
        if self.routes or self.stations:
            tickets = f", with {_listed(self.completes)}" if self.completes else ""
            lines.append(f"You then have {counted(self.points, 'point')}{tickets}.")
            lines += [*self._detour_lines(), *self._time_lines(), *left_out_lines(self.left_out)]
        give_up = tuple(ticket for ticket in self.give_up if ticket not in dict(self._to_share))
        lines += [f"It leaves out {ticket}, which takes {how}." for ticket, how in self._to_share]
        if give_up and self.last_round:
            lines.append(f"That leaves no turn for {_listed(give_up)}.")
        elif give_up:
            lines.append(f"Give up {_listed(give_up)}: your trains score more elsewhere.")
        if self.impossible:
            lines.append(f"Impossible: {_listed(self.impossible)}.")
        if self._estimated and self.routes:
            lines.append(f"Its routes allow for {listed(self._estimated)}, by an estimate.")
        elif not self.exact:
            lines.append("This is the best plan that I found, but it is not proven best.")
        return wrapped_lines("\n".join(lines))

    def _last_round_lines(self) -> list[str]:
        if not self.last_round:
            return []
        cards = "if you have the cards" if self.missing_cards is None else "with your cards"
        return [f"This is the last round, so the plan is for one turn, {cards}."]

    def _detour_lines(self) -> list[str]:
        if self.fewest_cars is None or self.fewest_cars >= self.cars:
            return []
        gains = [f"{what} ({points:+})" for what, points in self.gains.items()]
        use = f"buy {', '.join(gains)}" if gains else "save cards or claims"
        fewest, extra = counted(self.fewest_cars, "car"), self.cars - self.fewest_cars
        if extra == 1:
            use = use.replace(" ", "s ", 1)
        return [f"{fewest} would do for the tickets. The other {extra} {use}."]

    def _time_lines(self) -> list[str]:
        left = self._turns_left
        if left is None or self._turns <= _CLEARLY_MORE * left + 1:
            return []
        return [f"Time is short: it takes about {self._turns} turns, and you may have only {left}."]

    def _claim_lines(self) -> list[str]:
        if not self.routes and self.last_round:
            return [] if self.stations else ["There is no route that you can claim."]
        if not self.routes:
            return ["There is nothing to claim for your tickets."]
        need = f"{counted(self.cars, 'car')} on {counted(len(self.routes), 'route')}"
        have = counted(self.trains, "train")
        if self.missing_cards is not None:
            have += f", and lack {counted(self.missing_cards, 'card')}"
        rows = [(item.route, item.consequence()) for item in self.routes]
        return [
            f"The plan takes {need}; you have {have}.",
            text_table(("Claim, most urgent first", "If an opponent takes it"), rows),
        ]


def _listed(pieces: tuple[object, ...]) -> str:
    return ", ".join(map(str, pieces))


def plan_hand(reach: Reach) -> Plan:
    board, table, objective = reach.board, table_of(reach), objective_of(reach, reach.held)
    routes, is_proven = best_plan(reach, table)
    claims, to_build, borrowed = parts_of(table, routes)
    groups = table.joined(routes)
    choices = [_choice_made(objective, ticket, groups) for ticket in objective.tickets]
    undone = [t for t, choice in zip(reach.held, choices, strict=True) if choice is None]
    impossible = [t for t in undone if not reach.is_possible(t)]
    completes = tuple(choice for choice in choices if choice is not None)
    last_round = table.may_lack is not None
    detour, lacking = detour_of(reach, table, routes), table.lacks(claims, len(to_build))
    needs, estimated = purchases_for(reach.view, claims), estimated_rules(board)
    notes = (rule.plan_note(reach.view, claims) for rule in board._map_rules)
    blocked = (t for t in undone if reach.cars([t], reach.view._owners)[0] > reach.trains)
    shared = ((board.tickets[t], reach.beside_owners(t)) for t in blocked)
    fees = sum(action.fee for action in needs)
    turns, turns_left = pace_of(reach.view, len(claims) + len(to_build), lacking + 2 * fees)
    return Plan(
        cars=table.cars(claims),
        trains=reach.trains,
        routes=tuple(planned_routes(reach, table, routes)),
        stations=tuple(
            PlannedStation(board.cities[city], route, board.routes[route])
            for city, route in to_build.items()
        ),
        borrowed=tuple(board.routes[route] for route in borrowed),
        points=Scorer(table, objective).final_points(table, routes),
        missing_cards=None if reach.view.cards is None else lacking,
        completes=completes,
        give_up=tuple(board.tickets[t] for t in undone if t not in impossible),
        impossible=tuple(board.tickets[t] for t in impossible),
        exact=is_proven and not estimated,
        left_out=tuple(name for name in left_out_on(board) if name != "unbuilt stations"),
        fewest_cars=detour.fewest_cars,
        gains=detour.gains,
        cars_without_stations=detour.cars_without_stations,
        needs=tuple(action.label for action in needs),
        last_round=last_round,
        _fees=fees,
        _estimated=tuple(rule.name for rule in estimated),
        _notes=tuple(filter(None, notes)),
        _to_share=tuple((ticket, way.text(board)) for ticket, way in shared if way),
        _turns=turns,
        _turns_left=turns_left,
    )


def pieces_to_build(reach: Reach) -> tuple[list[int], list[City]]:
    """The plan's routes, and the cities of its stations."""
    table = table_of(reach)
    claims, to_build, _ = parts_of(table, best_plan(reach, table).routes)
    return claims, [reach.board.cities[city] for city in to_build]


def _choice_made(objective: Objective, ticket: Ticket, groups: Groups) -> Ticket | None:
    choices = sorted(ticket.choices, key=lambda choice: -choice[2])
    plain = [ticket] if len(choices) == 1 else [Ticket(*choice) for choice in choices]
    return next((t for t in plain if objective.best_choice(t, groups) is not None), None)

"""Where a ticket with several choices can go, and what each of them would score."""

from collections.abc import Sequence
from dataclasses import dataclass

from fastttr._advisor.outlook import Outlook, or_none
from fastttr._base.arrays import Ints
from fastttr._base.results import Result
from fastttr._base.text import counted
from fastttr._board.names import City
from fastttr._board.pieces import Ticket


@dataclass(frozen=True)
class Destination(Result):
    """One of a ticket's several choices, taken on its own.

    Examples
    --------
    >>> advisor = ttr.Advisor(ttr.load_board("switzerland"))
    >>> _ = advisor.hold("Bern", "Italia")
    >>> advisor.status()[0].destinations[0]
    Destination(place='France', points=5, cars=5)
    """

    place: City
    points: int
    cars: int | None
    """The fewest cars still to lay: 0 if it is connected, None if it is cut off."""

    def __str__(self) -> str:
        if self.cars is None:
            return f"{self.place} is cut off"
        return f"{self.place} {'takes ' + counted(self.cars, 'car') if self.cars else 'is reached'}"


@dataclass(frozen=True)
class Upgrade(Result):
    """A better choice of a ticket, which my trains can reach once the plan is built.

    Examples
    --------
    >>> advisor = ttr.Advisor(ttr.load_board("switzerland"))
    >>> _ = advisor.hold("Bern", "Italia")
    >>> [upgrade.extra_points for upgrade in advisor.plan().upgrades]
    [1, 6, 3]
    """

    ticket: Ticket
    place: City
    extra_points: int
    """For all the copies of the ticket that I hold."""
    extra_cars: int
    """Beyond the plan as it stands. Planning again for this choice may take fewer."""

    def __str__(self) -> str:
        gain = counted(self.extra_points, "more point")
        cost = counted(self.extra_cars, "more car")
        return f"Joining {self.ticket.city_a} to {self.place} as well scores {gain}, for {cost}."


def destinations_of(outlook: Outlook, ticket_id: int, position: Ints) -> tuple[Destination, ...]:
    """Empty for a ticket with just one choice."""
    choices = outlook.board.tickets[ticket_id].choices
    if len(choices) == 1:
        return ()
    cars = outlook.choice_cars([ticket_id], position).tolist()
    return tuple(
        Destination(end, points, or_none(needed))
        for (_, end, points), needed in zip(choices, cars, strict=True)
    )


def destination_lines(destinations: Sequence[Destination]) -> list[str]:
    return [f"  {', '.join(map(str, destinations))}"] if destinations else []


def upgrades_of(outlook: Outlook, built: Ints, spare: int) -> tuple[Upgrade, ...]:
    """For the held tickets that are done in the position `built`, with `spare` trains left."""
    copies: dict[Ticket, list[int]] = {}
    for ticket_id in outlook.held:
        copies.setdefault(outlook.board.tickets[ticket_id], []).append(ticket_id)
    found = []
    for ticket, ids in copies.items():
        ends = destinations_of(outlook, ids[0], built)
        if reached := [end.points for end in ends if end.cars == 0]:
            found += [
                Upgrade(ticket, end.place, len(ids) * (end.points - max(reached)), end.cars)
                for end in ends
                if end.points > max(reached) and end.cars is not None and end.cars <= spare
            ]
    return tuple(found)

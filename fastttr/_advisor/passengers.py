"""The passengers that I am told of. Opponents' routes may be missing, so routes set no limit."""

from dataclasses import replace

from fastttr._base.errors import FastTTRError
from fastttr._base.text import counted
from fastttr._board.constants import OTHER
from fastttr._game.knowledge import Knowledge
from fastttr._rules.boarding import (
    boardings,
    check_supply,
    most_taken,
    passenger_colors,
    require_passengers,
    visits,
)


def with_more_passengers(table: Knowledge, given: object, seat: int) -> Knowledge:
    require_passengers(table.board)
    taken = [*table.passengers, *((color, seat) for color in passenger_colors(given))]
    check_supply(table.board, (color for color, _ in taken))
    return replace(table, passengers=tuple(taken))


def without_passengers(table: Knowledge, seat: int) -> Knowledge:
    return replace(table, passengers=tuple(pair for pair in table.passengers if pair[1] != seat))


def with_passengers_of_claim(table: Knowledge, route_id: int, given: object) -> Knowledge:
    """`table` has the claim already."""
    board, owner = table.board, int(table.owners[route_id])
    if owner == OTHER:
        raise FastTTRError("passengers score for a player, so say which opponent took them")
    after = with_more_passengers(table, given, owner)
    most = passengers_due(table)
    if len(after.passengers) - len(table.passengers) > most:
        raise FastTTRError(
            f"{board.routes[route_id]} takes at most {counted(most, 'passenger')}, "
            "one at each end where any still wait"
        )
    return after


def check_passengers_left(before: Knowledge, after: Knowledge, owner: int) -> None:
    """A claim that is taken back must not leave its passengers behind, to score."""
    could, can = (most_taken(t.board, visits(t.board, t.claims), owner) for t in (before, after))
    if can < min(could, len(after.passengers_of(owner))):
        raise FastTTRError(
            f"without that route {after.subject(owner, 'have', 'has')} at most "
            f"{counted(can, 'passenger')}; set the passengers first"
        )


def passengers_due(table: Knowledge) -> int:
    """How many passengers the latest claim found waiting."""
    board, claims = table.board, table.claims
    before, after = (boardings(board, visits(board, some)) for some in (claims[:-1], claims))
    return len(after) - len(before)


def fitted_passengers(table: Knowledge, assumed: list[str]) -> Knowledge:
    """A game has no room for passengers that the routes cannot have taken."""
    made, kept = visits(table.board, table.claims), list[tuple[int, int]]()
    for seat in range(table.seats):
        most = most_taken(table.board, made, seat)
        kept += [(color, seat) for color in table.passengers_of(seat)[:most]]
    fitted = replace(table, passengers=tuple(kept[: len(boardings(table.board, made))]))
    if surplus := len(table.passengers) - len(fitted.passengers):
        many = counted(surplus, "passenger")
        assumed.append(f"the claimed routes cannot have taken {many} that you named, left out here")
    if unknown := fitted.unknown_passengers:
        assumed.append(f"the {counted(unknown, 'passenger')} taken but not named are random ones")
    return fitted

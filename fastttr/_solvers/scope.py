"""What the solvers leave out on a board, and what they refuse."""

from fastttr._base.errors import FastTTRError
from fastttr._board.board import Board


def left_out_on(board: Board) -> tuple[str, ...]:
    """The board's bonuses that depend on what opponents do, and the one for stations."""
    rules = board.rules
    is_scored = {
        "longest path": rules.longest_path_bonus,
        "most tickets": rules.most_tickets_bonus,
        "most cities": rules.most_cities_bonus,
        "passengers": board.passengers and any(rules.passenger_points),
        "unbuilt stations": rules.stations and rules.station_points,
    }
    return tuple(name for name, counts in is_scored.items() if counts)


def left_out_lines(left_out: tuple[str, ...]) -> list[str]:
    return [f"Bonuses left out: {', '.join(left_out)}."] if left_out else []


def check_limit(solver: str, size: int, limit: int, what: str) -> None:
    if size > limit:
        raise FastTTRError(f"{solver} is limited to {limit:,} {what}, and here are {size:,}")

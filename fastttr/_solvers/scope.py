"""What the solvers' scores leave out on a board."""

from fastttr._base.errors import FastTTRError
from fastttr._board.board import Board


def left_out_on(board: Board) -> tuple[str, ...]:
    """The board's bonuses that depend on what opponents do, and those for stations."""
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


def refuse_unmodelled(solver: str, board: Board, with_cards: bool) -> None:
    rules = board.rules
    is_used = {
        "mountains": any(route.mountains for route in board.routes),
        "tickets with choices or countries": board._compiled.has_choices or board.countries,
        "the mandala": rules.mandala_points,
        "districts": board.districts,
        "attractions": board.attractions,
        "locomotives on some routes only": with_cards and len(rules.locomotives_on) < 3,
        "sets of any cards": with_cards
        and (rules.cards_for_locomotive or any(route.any_cards for route in board.routes)),
    }
    if names := [name for name, used in is_used.items() if used]:
        raise FastTTRError(f"{solver} does not model {' or '.join(names)}, which this board has")

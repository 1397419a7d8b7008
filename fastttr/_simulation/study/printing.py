"""How a study's tables print: in the players' words, with the main figure first."""

from collections.abc import Sequence
from typing import Any

from fastttr._base.results import text_table
from fastttr._simulation.intervals import Estimate
from fastttr._simulation.study import rows
from fastttr._simulation.wording import brief_column, turn_order, value_text

# For each kind of row: the heading of its names, and the fields that follow. A table that is too
# wide for one line comes in two parts, of which a summary shows only the first.
_LAYOUTS: dict[type, tuple[str, list[tuple[str, ...]]]] = {
    rows.TicketRow: (
        "Ticket",
        [("holder_win_rate", "completed", "kept"), ("offered", "held_by_winner", "id")],
    ),
    rows.RouteRow: ("Route", [("claimed", "claimed_by_winner", "id")]),
    rows.ColorRow: ("Colour", [("use", "supply", "claimed", "routes", "cars")]),
    rows.ChokepointRow: (
        "Between",
        [
            ("tickets_cut_off", "cars_lost", "closed", "claimed"),
            ("routes", "tickets_detoured", "detour_cars"),
        ],
    ),
    rows.SeatRow: ("Seat", [("win_rate", "advantage", "score")]),
    rows.BonusRow: ("Bonus", [("points", "winner_points", "earned", "earner_win_rate")]),
    rows.ScoreRow: (">Score", [("share", "players", "games_won")]),
    rows.StyleRow: ("Style", [("win_rate", "score", "tickets_held", "completed")]),
    rows.TicketStyleRow: ("Ticket", [("style", "holder_win_rate", "edge", "completed")]),
    rows.DisagreementRow: ("Ticket", [("better_for", "better_edge", "worse_for", "worse_edge")]),
}
# The fields and bonuses whose names are not plain words already.
_WORDS = {
    "win_rate": "wins",
    "holder_win_rate": "holder wins",
    "earner_win_rate": "earner wins",
    "better_edge": "edge",
    "worse_edge": "edge",
    "winner_points": "winner's points",
    "longest_path_bonus": "longest path",
    "most_tickets_bonus": "most tickets",
    "most_cities_bonus": "most cities",
    "station_points": "unbuilt stations",
    "mandala_points": "mandala",
    "district_points": "districts",
    "attraction_points": "attractions",
    "passenger_points": "passengers",
    "mountain_points": "mountains",
}
_STYLE_NAMES = ("style", "better_for", "worse_for")
_OVERALL = ("score", "winning_score", "turns", "tickets_held", "completed")


def table_parts(kind: type, table: Sequence[Any]) -> list[str]:
    if kind is rows.ChangeRow:
        return [_changes(table)]
    if kind is rows.OverallRow:
        means = brief_column([getattr(row, field) for row in table for field in _OVERALL])
        return [text_table(("Overall", ">Mean"), zip(map(words, _OVERALL), means, strict=False))]
    heading, parts = _LAYOUTS[kind]
    names = [name_of(row) for row in table]
    return [
        text_table(
            (heading, *map(_heading, fields)),
            zip(names, *(_column(table, field) for field in fields), strict=True),
        )
        for fields in parts
    ]


def words(field: str) -> str:
    return _WORDS.get(field) or field.replace("_", " ")


def name_of(row: Any) -> str:
    """What a row is about."""
    match row:
        case rows.TicketRow() | rows.TicketStyleRow() | rows.DisagreementRow():
            choices = row.choices or [(row.city_a, row.city_b, row.points)]
            return f"{row.city_a}–{' or '.join(f'{end} ({points})' for _, end, points in choices)}"
        case rows.RouteRow():
            cars = f"{row.length}+{row.mountains}" if row.mountains else row.length
            return f"{row.city_a}–{row.city_b} ({cars} {row.color})"
        case rows.ChokepointRow():
            return f"{row.city_a}–{row.city_b}"
        case rows.ColorRow():
            return row.color
        case rows.StyleRow():
            return row.style
        case rows.SeatRow():
            return turn_order(row.seat)
        case rows.BonusRow():
            return words(row.bonus)
        case rows.ChangeRow():
            return _item(row.item)
    return str(row.score)


def _heading(field: str) -> str:
    alignment = "" if field in _STYLE_NAMES else ">"
    return alignment + words(field).capitalize()


def _item(item: str) -> str:
    """A change's item is the name of a seat or a bonus, or is in the board's own words."""
    seat = item.removeprefix("seat ")
    if seat != item and seat.isdecimal():
        return f"{turn_order(int(seat))} seat"
    return _WORDS.get(item, item)


def _column(table: Sequence[Any], field: str) -> Sequence[object]:
    cells = [getattr(row, field) for row in table]
    if all(isinstance(cell, Estimate | None) for cell in cells):
        return brief_column(cells)
    # The only plain fractions in a table are shares.
    return [f"{cell:.1%}" if isinstance(cell, float) else cell for cell in cells]


def _changes(table: Sequence[rows.ChangeRow]) -> str:
    changes = brief_column([row.change for row in table])
    return text_table(
        ("Item", "Measure", ">Change", ">Before", ">After"),
        (
            (name_of(row), words(row.measure), change, *map(value_text, (row.before, row.after)))
            for row, change in zip(table, changes, strict=True)
        ),
    )

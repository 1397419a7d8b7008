"""The routes in a table, each with the line that it came from."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.values import whole_number
from fastttr._board.constants import COLORS, GRAY, MAX_ROUTES
from fastttr._board.names import name_key
from fastttr._board.pieces import RARE_ROUTE_FIELDS
from fastttr._files.reading import cells
from fastttr._files.reading.columns import find_columns
from fastttr._files.reading.document import kind_named
from fastttr._files.reading.matrix import unfold_matrix
from fastttr._files.reading.meanings import ColorCodes, Meanings, how_to_say
from fastttr._files.reading.reading import (
    FileReading,
    convert_rows,
    reading_of,
    refuse_past,
    refuse_thousands,
)
from fastttr._files.reading.sheet import Row, Sheet
from fastttr._files.reading.table import Columns

_MAX_TRACKS = 5
_MOST_COLORS = 50
_PLAIN_ROUTE = ("normal", "regular", "standard", "land", "plain", "ferry", "road", "rail", "train")
_SHARED_LETTERS = {"b": ("blue", "black"), "g": ("green", GRAY)}
"""What each usually means, and what else it could."""


def read_routes(sheet: Sheet, meanings: Meanings, exact: bool) -> FileReading:
    """`exact` is for board folders, whose rows are taken as they stand."""
    codes = meanings.colors
    may_be_matrix = not sheet.has_field_names and not meanings.columns["routes"]
    cities = unfold_matrix(sheet) if may_be_matrix else None
    _check_sections(sheet)
    columns = find_columns(sheet, "routes", meanings, lambda _: False)
    refuse_past(sheet, "routes", len(columns.rows), MAX_ROUTES)
    refuse_thousands(sheet, columns, "length")
    if not exact:
        _refuse_source_code(sheet, columns)
    _check_color_codes(sheet, columns, codes)
    none_is_gray = _none_is_gray(sheet, columns)
    sides = columns.of["city_a"], columns.of["city_b"]
    listings = Counter(frozenset(map(row.cell, sides)) for row in columns.rows)

    def routes(row: Row) -> Iterator[tuple[Any, ...]]:
        value = columns.getter(row)
        ends = columns.ends(row)
        length = cells.number(value("length"), "the length")
        tunnel = cells.flag(value("tunnel"), "the tunnel", "tunnel", _PLAIN_ROUTE)
        colors = _colors(row, columns, codes, none_is_gray)
        if len(colors) == 1 and listings[frozenset(ends)] == 1:
            colors *= _tracks(value("double"), value("tracks"))
        locomotives = _count(value("locomotives"), "the number of locomotives")
        rare = [_count(value(name), f"the {name} cell") for name in RARE_ROUTE_FIELDS]
        return ((*ends, length, color, locomotives, tunnel, *rare) for color in colors)

    items, lines = convert_rows(sheet, columns, routes)
    if not exact:
        items, lines = _one_direction(sheet, items, lines)
    return reading_of(sheet, "routes", columns, items, lines, cities)


def _check_sections(sheet: Sheet) -> None:
    """Below a heading such as Tickets, the rows are not routes, though they may look like them."""
    data = (
        row for row in sheet.rows if len(row.cells) > 2 and any(map(cells.is_number, row.cells))
    )
    first = next(data, None)
    if first is None or sheet.has_field_names:
        return
    for row in (row for row in sheet.rows if row.line > first.line and len(row.cells) == 1):
        if (kind := _heading_of(row)) in ("tickets", "cities"):
            advice = f"Put the {kind} in a file of their own, and pass it as {how_to_say(kind)}"
            raise sheet.error(row.line, f"this heading starts a second table, of {kind}", advice)
    for row in sheet.comments:
        if first.line < row.line < sheet.rows[-1].line and _heading_of(row) == "tickets":
            advice = f"Pass them in a file of their own as {how_to_say('tickets')}, or reword it"
            raise sheet.error(row.line, "this comment says that tickets follow", advice)


def _heading_of(row: Row) -> str:
    return kind_named(" ".join(row.cells).strip("#/[]=*: ")) or ""


def _refuse_source_code(sheet: Sheet, columns: Columns) -> None:
    """The bullets and brackets of a list would pass for parts of the cities' names."""
    first = min(columns.of["city_a"], columns.of["city_b"])

    def is_in_a_list(name: str) -> bool:
        opened = sum(map(name.count, "([{")) - sum(map(name.count, ")]}"))
        return name.startswith(("- ", "* ")) or opened > 0

    if sheet.text and columns.mostly(first, is_in_a_list):
        advice = "If the file is YAML, end its name in .yaml; otherwise take those marks out"
        raise sheet.error(columns.rows[0].line, "the rows start with bullets or brackets", advice)


def _check_color_codes(sheet: Sheet, columns: Columns, codes: ColorCodes) -> None:
    """A file that spells out Blue, and has no other word for black, hardly means blue by B."""
    if codes and not columns.colors:
        raise sheet.error(columns.rows[0].line, "colors are given, but no column holds colours")
    first_line: dict[str, int] = {}
    for row in columns.rows:
        for column in columns.colors:
            first_line.setdefault(row.cell(column), row.line)
    _refuse_unknown_colors(sheet, first_line, codes)
    spellings = {w: n for cell, n in first_line.items() for w in cells.color_words(cell)}
    words = {word.lower(): line for word, line in spellings.items()}
    found = {color for word in words if codes.is_color(word) for color in codes.colors(word)}
    for letter, (usual, other) in _SHARED_LETTERS.items():
        if letter not in words or other in found or codes.given(letter):
            continue
        code, advice = letter.upper(), f"Say which it is with {how_to_say('colors')}, as in"
        if usual in words:
            reason = f"{code} could be {other}, since {usual} is spelt out on another row"
            raise sheet.error(words[letter], reason, f"{advice} {code}={other}")
        if code in spellings and letter in spellings:
            reason = f"the file has both {code} and {letter}, so one could be {other}"
            raise sheet.error(words[letter], reason, f"{advice} {code}={other},{letter}={usual}")


def _refuse_unknown_colors(sheet: Sheet, first_line: dict[str, int], codes: ColorCodes) -> None:
    """All at once, so that one `colors=` settles them. #N/A is an error, not an empty cell."""
    unknown: dict[str, int] = {}
    for cell, line in first_line.items():
        is_empty = cells.is_nothing(cell) and cell != "#N/A"
        if not (is_empty or codes.is_color(cell) or cells.is_error(cell)):
            words = [cell] if " " in cell or cell == "#N/A" else cells.color_words(cell) or [cell]
            unknown |= {w: line for w in words if w not in unknown and not codes.is_color(w)}
    if unknown:
        reason = f"unknown colour {', '.join(map(quoted, list(unknown)[:_MOST_COLORS]))}"
        advice = f"To say what the file's own codes mean, use {how_to_say('colors')}"
        known = f"{', '.join(COLORS)} or {GRAY}"
        raise sheet.error(min(unknown.values()), f"{reason}; use {known}", advice)


def _none_is_gray(sheet: Sheet, columns: Columns) -> bool:
    """Whether `None` as a second colour is a gray twin, rather than no twin."""
    if len(columns.colors) < 2:
        return False
    first, second = ([row.cell(c).lower() for row in columns.rows] for c in columns.colors[:2])
    if "none" not in first or "none" not in second:
        return False
    if not any(map(cells.is_nothing, second)):
        line = columns.rows[second.index("none")].line
        raise sheet.error(line, "a second colour of None could be gray or no route; say 'gray'", "")
    return True


def _colors(row: Row, columns: Columns, codes: ColorCodes, none_is_gray: bool) -> list[str]:
    """One colour for each route that the row stands for."""
    first, *others = [row.cell(column) for column in columns.colors] or [""]
    firsts = codes.colors(first)
    twins = [cell for cell in others if none_is_gray or cell.lower() != "none"]
    seconds = [color for cell in twins for color in codes.colors(cell)]
    if seconds and not firsts:
        raise FastTTRError("there is a second colour but no first; write gray if it is a double")
    return (firsts or [GRAY]) + seconds


def _count(cell: str, what: str) -> int | float:
    if cells.is_nothing(cell) or (cells.is_flag(cell) and not cells.flag(cell, "", "")):
        return 0
    return cells.number(cell, what)


def _tracks(double: str, count: str) -> int:
    """How many routes a row stands for, by a column that says double or counts them."""
    if not cells.is_nothing(count):
        return whole_number(cells.number(count, "the tracks"), "the tracks", 1, _MAX_TRACKS)
    return 2 if cells.flag(double, "the double", "double", ("single",)) else 1


def _one_direction(
    sheet: Sheet, routes: list[tuple[Any, ...]], lines: list[int]
) -> tuple[list[tuple[Any, ...]], list[int]]:
    """If the file lists every route from both its ends, keep each only as it first comes."""
    key = cache(name_key)
    ends = [(key(a), key(b)) for a, b, *_ in routes]
    directed = set(ends)
    mirrored = sum((b, a) in directed for a, b in directed if a != b)
    # Doubles may be typed from opposite ends, but no board is mostly doubles.
    if 4 * mirrored <= 3 * len(directed):
        return routes, lines
    waiting: dict[tuple[Any, ...], list[int]] = {}
    kept = []
    for i, ((a, b), route) in enumerate(zip(ends, routes, strict=True)):
        if waiting.get((b, a, *route[2:])):
            waiting[b, a, *route[2:]].pop()
        else:
            waiting.setdefault((a, b, *route[2:]), []).append(i)
            kept.append(i)
    if unmatched := [i for rest in waiting.values() for i in rest]:
        if mirrored <= 4 and len(unmatched) == len(routes):
            return routes, lines
        a, b, *_ = routes[min(unmatched)]
        raise sheet.error(
            lines[min(unmatched)],
            f"the file lists its routes in both directions, but {quoted(a)} to {quoted(b)} has no "
            "equal row the other way; mend it, or list each route once",
            "",
        )
    sheet.note(None, "every route is listed in both directions, so each was read as a single route")
    return [routes[i] for i in kept], [lines[i] for i in kept]

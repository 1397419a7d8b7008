"""The routes, tickets and cities in a sheet, which for routes may be a matrix of lengths."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.values import whole_number
from fastttr._board.constants import COLORS, GRAY, MAX_CITIES, MAX_ROUTES, MAX_TICKETS
from fastttr._board.names import name_key
from fastttr._board.pieces import RARE_ROUTE_FIELDS
from fastttr._files.reading.columns import find_columns, is_header
from fastttr._files.reading.meanings import (
    ColorCodes,
    Meanings,
    color_words,
    coordinate,
    flag,
    how_to_say,
    is_error,
    is_flag,
    is_long,
    is_nothing,
    is_number,
    number,
    worth,
)
from fastttr._files.reading.sheet import Row, Sheet, Table, kind_named

_MAX_TRACKS = 5
_MOST_COLORS = 50
_PLAIN_ROUTE = ("normal", "regular", "standard", "land", "plain", "ferry", "road", "rail", "train")
_SHARED_LETTERS = {"b": ("blue", "black"), "g": ("green", GRAY)}
"""What each usually means, and what else it could."""
_NO_ROUTE = frozenset(("inf", "infinity", "∞", "x", "none"))


def read_table(
    sheet: Sheet, kind: str, meanings: Meanings, exact: bool, is_city: Callable[[str], bool]
) -> Table:
    """`exact` is for board folders, whose rows are taken as they stand."""
    if kind == "routes":
        return _read_routes(sheet, meanings, exact)
    if kind == "tickets":
        return _read_tickets(sheet, meanings, exact, is_city)
    return _read_cities(sheet, meanings)


def _read_routes(sheet: Sheet, meanings: Meanings, exact: bool) -> Table:
    codes = meanings.colors
    may_be_matrix = not sheet.has_field_names and not meanings.columns["routes"]
    cities = _unfold_matrix(sheet) if may_be_matrix else None
    _check_sections(sheet)
    table = find_columns(sheet, "routes", meanings)
    table.cities = cities
    table.refuse_past(MAX_ROUTES)
    table.refuse_thousands("length")
    if not exact:
        _refuse_source_code(table)
    _check_color_codes(table, codes)
    none_is_gray = _none_is_gray(table)
    sides = table.of["city_a"], table.of["city_b"]
    listings = Counter(frozenset(map(row.cell, sides)) for row in table.rows)

    def routes(row: Row) -> Iterator[tuple[Any, ...]]:
        value = table.getter(row)
        ends = table.ends(row)
        length = number(value("length"), "the length")
        tunnel = flag(value("tunnel"), "the tunnel", "tunnel", _PLAIN_ROUTE)
        colors = _colors(row, table, codes, none_is_gray)
        if len(colors) == 1 and listings[frozenset(ends)] == 1:
            colors *= _tracks(value("double"), value("tracks"))
        locomotives = _count(value("locomotives"), "the number of locomotives")
        rare = [_count(value(name), f"the {name} cell") for name in RARE_ROUTE_FIELDS]
        return ((*ends, length, color, locomotives, tunnel, *rare) for color in colors)

    table.convert(routes)
    if not exact:
        _keep_one_direction(table)
    return table


def _check_sections(sheet: Sheet) -> None:
    """Below a heading such as Tickets, the rows are not routes, though they may look like them."""
    data = (row for row in sheet.rows if len(row.cells) > 2 and any(map(is_number, row.cells)))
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


def _refuse_source_code(table: Table) -> None:
    """The bullets and brackets of a list would pass for parts of the cities' names."""
    first = min(table.of["city_a"], table.of["city_b"])

    def is_in_a_list(name: str) -> bool:
        opened = sum(map(name.count, "([{")) - sum(map(name.count, ")]}"))
        return name.startswith(("- ", "* ")) or opened > 0

    if table.sheet.text and table.mostly(first, is_in_a_list):
        advice = "If the file is YAML, end its name in .yaml; otherwise take those marks out"
        raise table.error(table.rows[0].line, "the rows start with bullets or brackets", advice)


def _check_color_codes(table: Table, codes: ColorCodes) -> None:
    """A file that spells out Blue, and has no other word for black, hardly means blue by B."""
    if codes and not table.colors:
        raise table.error(table.rows[0].line, "colors are given, but no column holds colours")
    first_line: dict[str, int] = {}
    for row in table.rows:
        for column in table.colors:
            first_line.setdefault(row.cell(column), row.line)
    _refuse_unknown_colors(table, first_line, codes)
    spellings = {w: n for cell, n in first_line.items() for w in color_words(cell)}
    words = {word.lower(): line for word, line in spellings.items()}
    found = {color for word in words if codes.is_color(word) for color in codes.colors(word)}
    for letter, (usual, other) in _SHARED_LETTERS.items():
        if letter not in words or other in found or codes.given(letter):
            continue
        code, advice = letter.upper(), f"Say which it is with {how_to_say('colors')}, as in"
        if usual in words:
            reason = f"{code} could be {other}, since {usual} is spelt out on another row"
            raise table.error(words[letter], reason, f"{advice} {code}={other}")
        if code in spellings and letter in spellings:
            reason = f"the file has both {code} and {letter}, so one could be {other}"
            raise table.error(words[letter], reason, f"{advice} {code}={other},{letter}={usual}")


def _refuse_unknown_colors(table: Table, first_line: dict[str, int], codes: ColorCodes) -> None:
    """All at once, so that one `colors=` settles them. #N/A is an error, not an empty cell."""
    unknown: dict[str, int] = {}
    for cell, line in first_line.items():
        is_empty = is_nothing(cell) and cell != "#N/A"
        if not (is_empty or codes.is_color(cell) or is_error(cell)):
            words = [cell] if " " in cell or cell == "#N/A" else color_words(cell) or [cell]
            unknown |= {w: line for w in words if w not in unknown and not codes.is_color(w)}
    if unknown:
        reason = f"unknown colour {', '.join(map(quoted, list(unknown)[:_MOST_COLORS]))}"
        advice = f"To say what the file's own codes mean, use {how_to_say('colors')}"
        known = f"{', '.join(COLORS)} or {GRAY}"
        raise table.error(min(unknown.values()), f"{reason}; use {known}", advice)


def _none_is_gray(table: Table) -> bool:
    """Whether `None` as a second colour is a gray twin, rather than no twin."""
    if len(table.colors) < 2:
        return False
    first, second = ([row.cell(c).lower() for row in table.rows] for c in table.colors[:2])
    if "none" not in first or "none" not in second:
        return False
    if not any(map(is_nothing, second)):
        line = table.rows[second.index("none")].line
        raise table.error(line, "a second colour of None could be gray or no route; say 'gray'", "")
    return True


def _colors(row: Row, table: Table, codes: ColorCodes, none_is_gray: bool) -> list[str]:
    """One colour for each route that the row stands for."""
    first, *others = [row.cell(column) for column in table.colors] or [""]
    firsts = codes.colors(first)
    twins = [cell for cell in others if none_is_gray or cell.lower() != "none"]
    seconds = [color for cell in twins for color in codes.colors(cell)]
    if seconds and not firsts:
        raise FastTTRError("there is a second colour but no first; write gray if it is a double")
    return (firsts or [GRAY]) + seconds


def _count(cell: str, what: str) -> int | float:
    if is_nothing(cell) or (is_flag(cell) and not flag(cell, "", "")):
        return 0
    return number(cell, what)


def _tracks(double: str, count: str) -> int:
    """How many routes a row stands for, by a column that says double or counts them."""
    if not is_nothing(count):
        return whole_number(number(count, "the tracks"), "the tracks", 1, _MAX_TRACKS)
    return 2 if flag(double, "the double", "double", ("single",)) else 1


def _keep_one_direction(table: Table) -> None:
    """If the file lists every route from both its ends, keep each only as it first comes."""
    key, routes = cache(name_key), [item.row for item in table.items]
    ends = [(key(a), key(b)) for a, b, *_ in routes]
    directed = set(ends)
    mirrored = sum((b, a) in directed for a, b in directed if a != b)
    # Doubles may be typed from opposite ends, but no board is mostly doubles.
    if 4 * mirrored <= 3 * len(directed):
        return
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
            return
        a, b, *_ = routes[min(unmatched)]
        raise table.error(
            table.items[min(unmatched)].line,
            f"the file lists its routes in both directions, but {quoted(a)} to {quoted(b)} has no "
            "equal row the other way; mend it, or list each route once",
            "",
        )
    remark = "every route is listed in both directions, so each was read as a single route"
    table.sheet.note(None, remark)
    table.items = [table.items[i] for i in kept]


def _read_tickets(
    sheet: Sheet, meanings: Meanings, exact: bool, is_city: Callable[[str], bool]
) -> Table:
    if len(sheet.rows) == 1 and is_header(sheet.rows[0].cells) and (exact or not sheet.text):
        return Table(sheet, "tickets", [], sheet.rows[0])
    table = find_columns(sheet, "tickets", meanings, is_city)
    table.refuse_past(MAX_TICKETS)
    table.refuse_thousands("points")

    def ticket(row: Row) -> Iterator[tuple[Any, ...]]:
        value = table.getter(row)
        yield *table.ends(row), worth(value("points")), is_long(value("long"))

    table.convert(ticket)
    blank = [item.line for item in table.items if item.row[2] is None]
    if 0 < len(blank) < len(table.items) and not exact:
        sheet.note(blank[0], "this ticket has no points, so it is worth its shortest path")
    return table


def _read_cities(sheet: Sheet, meanings: Meanings) -> Table:
    table = find_columns(sheet, "cities", meanings)
    table.refuse_past(MAX_CITIES)
    _, *axes = table.of

    def city(row: Row) -> Iterator[tuple[Any, ...]]:
        value = table.getter(row)
        yield value("name"), *(coordinate(value(axis), axis) for axis in axes)

    table.convert(city)
    return table


def _unfold_matrix(sheet: Sheet) -> list[str] | None:
    """If the table is a matrix, give it one row for each route, and return its cities."""
    found = _labelled(sheet) or _unlabelled(sheet)
    if found is None:
        return None
    cities, rows = found
    lengths: dict[tuple[int, int], tuple[int, str]] = {}
    for a, row in enumerate(rows):
        if len(row.cells) > len(cities):
            raise sheet.error(row.line, f"the row is longer than the matrix's {len(cities)} cities")
        for b, cell in enumerate(row.cells):
            if cell == "0" or _is_gap(cell):
                continue
            if a == b:
                sheet.note(row.line, f"ignored {cell} on the diagonal, from {cities[a]} to itself")
            else:
                lengths[a, b] = row.line, cell
    mirrored = any((b, a) in lengths for a, b in lengths)
    sheet.rows = [Row(rows[0].line, ["from", "to", "length"])]
    for (a, b), (line, cell) in lengths.items():
        back = lengths.get((b, a), (line, ""))[1]
        if mirrored and _value(back) != _value(cell):
            raise sheet.error(
                line,
                f"the matrix has {cell} from {cities[a]} to {cities[b]}, but {back or 'nothing'} "
                "the other way; make it symmetric, or fill one triangle only",
            )
        if a < b or not mirrored:
            sheet.rows.append(Row(line, [cities[a], cities[b], cell]))
    sheet.layout += ", a matrix of lengths"
    sheet.has_field_names = True
    return cities


def _value(cell: str) -> object:
    return number(cell, "") if is_number(cell) else cell


def _is_gap(cell: str) -> bool:
    return is_nothing(cell) or cell.lower() in _NO_ROUTE or _value(cell) == 0


def _holds_lengths(row: list[str]) -> bool:
    return all(is_number(cell) or _is_gap(cell) for cell in row)


def _labelled(sheet: Sheet) -> tuple[list[str], list[Row]] | None:
    """The cities and the rows of lengths, if a row of names has a square below it."""
    for start, header in enumerate(sheet.rows[:20]):
        body = sheet.rows[start + 1 :]
        if not 2 <= len(body) <= 2 * len(header.cells) or len(header.cells) < 2:
            continue
        indent = next(i for i, cell in enumerate([*body[0].cells, "end"]) if cell)
        across = header.cells[-len(body) :]
        corner = header.cells[: -len(body)]
        square = len(across) == len(body) and len(corner) in (0, 1, indent, indent + 1)
        if square and not any(map(is_number, corner)):
            by_key = {name_key(row.cell(indent)): row for row in body}
            if set(by_key) == set(map(name_key, across)) and len(by_key) == len(body):
                ordered = [by_key[name_key(city)] for city in across]
                rows = [Row(row.line, row.cells[indent + 1 :]) for row in ordered]
                if _is_gap(rows[0].cell(0)) or not is_number(body[0].cell(indent)):
                    return across, rows
        named = not any(map(is_number, header.cells))
        if named and len(header.cells) == len(body) and _has_empty_diagonal(body):
            return header.cells, body
        _refuse_near_matrix(sheet, header, body, indent)
    return None


def _refuse_near_matrix(sheet: Sheet, header: Row, body: list[Row], indent: int) -> None:
    """A matrix with a misspelt, missing or extra row must not pass for a list of routes."""
    across = {name_key(cell): cell for cell in header.cells if cell and not is_number(cell)}
    if len(across) < 3 or len(body) > 2 * len(across):
        return
    if not all(_holds_lengths(row.cells[indent + 1 :]) for row in body[:3]):
        return
    down = {name_key(row.cell(indent)): row for row in body}
    if 2 * len(across.keys() & down.keys()) > len(across):
        stray = next((row for key, row in down.items() if key not in across), None)
        spare = [name for key, name in across.items() if key not in down]
        if stray:
            likely = f"; did you mean {spare[-1]!r}?" if spare else ""
            raise sheet.error(
                stray.line, f"the matrix has no column {stray.cell(indent)!r}{likely}"
            )
        raise sheet.error(header.line, "the matrix needs exactly one row for each of these columns")


def _unlabelled(sheet: Sheet) -> tuple[list[str], list[Row]] | None:
    last = sheet.rows[-1].cells
    named = not _holds_lengths(last[:1])
    size = len(last) - named
    body = sheet.rows[-size:]
    rows = [Row(row.line, row.cells[named:]) for row in body]
    if size < 2 or len(body) != size or any(len(r.cells) > 1 for r in sheet.rows[:-size]):
        return None
    if not _has_empty_diagonal(rows):
        return None
    return [row.cell(0) if named else str(i) for i, row in enumerate(body)], rows


def _has_empty_diagonal(rows: list[Row]) -> bool:
    return all(_is_gap(row.cell(i)) and _holds_lengths(row.cells) for i, row in enumerate(rows))

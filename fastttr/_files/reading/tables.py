"""The routes, tickets and cities in a table, each with the line that it came from."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.values import whole_number
from fastttr._board.constants import COLORS, GRAY, MAX_CITIES, MAX_ROUTES, MAX_TICKETS
from fastttr._board.names import name_key
from fastttr._board.pieces import RARE_ROUTE_FIELDS
from fastttr._files.reading.columns import (
    columns_by_header,
    columns_by_place,
    find_columns,
    is_cities_header,
    is_header,
    meaning_of,
)
from fastttr._files.reading.meanings import (
    ColorCodes,
    GivenColumns,
    Meanings,
    advice_for,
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
)
from fastttr._files.reading.sheet import (
    Columns,
    FileReading,
    Row,
    Sheet,
    convert_rows,
    kind_named,
    reading_of,
    refuse_past,
    refuse_thousands,
)

_MAX_TRACKS = 5
_MOST_COLORS = 50
_PLAIN_ROUTE = ("normal", "regular", "standard", "land", "plain", "ferry", "road", "rail", "train")
_SHARED_LETTERS = {"b": ("blue", "black"), "g": ("green", GRAY)}
"""What each usually means, and what else it could."""

_AXES = (("lon", "lat"), ("x", "y"))
_WITHOUT_HEADER = GivenColumns(("name", "x", "y"))

_NO_ROUTE = frozenset(("inf", "infinity", "∞", "x", "none"))


def read_routes(sheet: Sheet, meanings: Meanings, exact: bool) -> FileReading:
    """`exact` is for board folders, whose rows are taken as they stand."""
    codes = meanings.colors
    may_be_matrix = not sheet.has_field_names and not meanings.columns["routes"]
    cities = _unfold_matrix(sheet) if may_be_matrix else None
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
        length = number(value("length"), "the length")
        tunnel = flag(value("tunnel"), "the tunnel", "tunnel", _PLAIN_ROUTE)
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
    spellings = {w: n for cell, n in first_line.items() for w in color_words(cell)}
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
        is_empty = is_nothing(cell) and cell != "#N/A"
        if not (is_empty or codes.is_color(cell) or is_error(cell)):
            words = [cell] if " " in cell or cell == "#N/A" else color_words(cell) or [cell]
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
    if not any(map(is_nothing, second)):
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
    if is_nothing(cell) or (is_flag(cell) and not flag(cell, "", "")):
        return 0
    return number(cell, what)


def _tracks(double: str, count: str) -> int:
    """How many routes a row stands for, by a column that says double or counts them."""
    if not is_nothing(count):
        return whole_number(number(count, "the tracks"), "the tracks", 1, _MAX_TRACKS)
    return 2 if flag(double, "the double", "double", ("single",)) else 1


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


def read_tickets(
    sheet: Sheet, meanings: Meanings, exact: bool, is_city: Callable[[str], bool]
) -> FileReading:
    if len(sheet.rows) == 1 and is_header(sheet.rows[0].cells) and (exact or not sheet.text):
        return reading_of(sheet, "tickets", Columns([], sheet.rows[0]), [], [])
    columns = find_columns(sheet, "tickets", meanings, is_city)
    refuse_past(sheet, "tickets", len(columns.rows), MAX_TICKETS)
    refuse_thousands(sheet, columns, "points")

    def ticket(row: Row) -> Iterator[tuple[Any, ...]]:
        value = columns.getter(row)
        ends = columns.ends(row)
        worth = value("points")
        points = None if is_nothing(worth) else number(worth, "the ticket's worth")
        yield *ends, points, is_long(value("long"))

    items, lines = convert_rows(sheet, columns, ticket)
    blank = [line for item, line in zip(items, lines, strict=True) if item[2] is None]
    if 0 < len(blank) < len(items) and not exact:
        sheet.note(blank[0], "this ticket has no points, so it is worth its shortest path")
    return reading_of(sheet, "tickets", columns, items, lines)


def read_cities(sheet: Sheet, meanings: Meanings) -> FileReading:
    sheet.advice = advice_for("cities")
    columns = _find_columns(sheet, meanings.columns["cities"])
    refuse_past(sheet, "cities", len(columns.rows), MAX_CITIES)
    axes = next((pair for pair in _AXES if set(pair) <= set(columns.of)), ())
    if not axes and len(columns.of) > 1:
        line = (columns.header or columns.rows[0]).line
        raise sheet.error(line, "coordinates need both lon and lat, or both x and y")
    columns.of = {meaning: columns.of[meaning] for meaning in ("name", *axes)}
    sheet.understood = columns.labels()

    def city(row: Row) -> Iterator[tuple[Any, ...]]:
        value = columns.getter(row)
        yield value("name"), *(coordinate(value(axis), axis) for axis in axes)

    return reading_of(sheet, "cities", columns, *convert_rows(sheet, columns, city))


def _find_columns(sheet: Sheet, given: GivenColumns) -> Columns:
    at = sheet.header_place(is_cities_header)
    if any(given.by_header.values()):
        columns = columns_by_header(sheet, "cities", given)[1]
    elif at is not None and not given.by_place:
        columns = Columns(sheet.rows[at + 1 :], sheet.rows[at])
    else:
        return _by_place(sheet, given)
    assert columns.header
    named = {_meaning(cell): column for column, cell in enumerate(columns.header.cells)}
    columns.of.setdefault("name", named.get("city", named.get("name", 0)))
    for axis in (axis for pair in _AXES for axis in pair):
        if axis in named and axis not in given.by_header and named[axis] not in columns.of.values():
            columns.of[axis] = named[axis]
    return columns


def _meaning(header: str) -> str | None:
    return "lon" if name_key(header) == "long" else meaning_of(header)


def _by_place(sheet: Sheet, given: GivenColumns) -> Columns:
    """With no header and no word from the caller, only a name and two numbers will do."""
    listed = given if given.by_place else _WITHOUT_HEADER
    if sheet.layout == "space-separated" and listed.by_place[0] == "name":
        sheet.rows = [_with_whole_name(row) for row in sheet.rows]
    if not given.by_place and (sheet.has_field_names or len(sheet.rows[-1].cells) != 3):
        reason = "expected a name and two coordinates, or a header: name,lon,lat or name,x,y"
        raise sheet.error(sheet.rows[-1].line, reason)
    above, columns = columns_by_place(sheet, "cities", listed, lambda _: False)
    if above and columns.header and not given.by_place:
        raise sheet.error(above[-1].line, "this is neither a city nor a header that we know")
    return columns


def _with_whole_name(row: Row) -> Row:
    end = next((i for i, cell in enumerate(row.cells) if i and is_number(cell)), 1)
    return Row(row.line, [" ".join(row.cells[:end]), *row.cells[end:]])


# A square matrix of lengths, as the rows of an ordinary table.


def _unfold_matrix(sheet: Sheet) -> list[str] | None:
    """If the table is a matrix, give it one row for each route, and return its cities."""
    found = _labelled(sheet) or _unlabelled(sheet)
    if found is None:
        return None
    cities, rows = found
    lengths: dict[tuple[int, int], tuple[int, str]] = {}
    for a, row in enumerate(rows):
        if len(row.cells) > len(cities):
            raise sheet.error(
                row.line, f"the row is longer than the matrix's {len(cities)} cities", ""
            )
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
                "",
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
                stray.line, f"the matrix has no column {stray.cell(indent)!r}{likely}", ""
            )
        raise sheet.error(
            header.line, "the matrix needs exactly one row for each of these columns", ""
        )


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

"""Where a table's data starts, and what each of its columns means."""

import difflib
import re
from collections.abc import Callable, Container, Sequence
from itertools import pairwise

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted
from fastttr._board.names import name_key, suggestion
from fastttr._files.reading.meanings import (
    ARGUMENTS,
    ColorCodes,
    GivenColumns,
    Meanings,
    form_advice,
    how_to_say,
    is_color,
    is_flag,
    is_nothing,
    is_number,
    no_city,
    number,
)
from fastttr._files.reading.sheet import MOST_TITLE_ROWS, Row, Sheet, Table

CITY_MEANINGS = ("city_a", "city_b", "city")

_PLACE = "(city|node|station|town|location|place|stop|vertex|endpoint|point|end|dest|destination)"
_OF = "(line|route|track|edge|ticket|card|train|path|is|noof|num|numof|numberof|n|required)?"
_AXIS = "(coord|coordinate|pos|position)?"
_PATTERNS = {
    "city_a": f"{_PLACE}(name)?(a|1|one|from)(name)?|{_PLACE}?(from|source|src|start|starting"
    f"|origin|first|departure|begin){_PLACE}?(name|id)?",
    "city_b": f"{_PLACE}(name)?(b|2|two|to)(name)?|{_PLACE}?(to|target|dst|dest|destination|end"
    f"|ending|second|arrival|finish){_PLACE}?(name|id)?",
    "city": r"(city|cities|node|nodes|station|town|location|place|endpoints)(name)?\d?",
    "length": f"{_OF}(length|len|carriages|cars|trains|spaces|segments|wagons)",
    # These are the length only if nothing plainer is.
    "weight": f"{_OF}(distance|dist|weight|cost|size)",
    "points": f"{_OF}(points|pts|value|score|reward|worth|pointvalue|victorypoints|vp)",
    "color": rf"({_OF}|first|second|other|alt|double)colou?rs?(\d|a|b|one|two)?",
    "locomotives": f"{_OF}(locomotives?|locos?|engines?|ferry|ferries|wilds?|jokers?)"
    "(required|needed|count)?",
    "tunnel": f"{_OF}(tunnels?|underground|mountain)",
    "mountains": f"{_OF}(mountains|crossedspaces|crosses)",
    "any_cards": "anycards",
    "double": f"{_OF}(double|doubled|doubleroute|doubletrack|dual|parallel)",
    "tracks": f"{_OF}(tracks|lanes|slots)",
    "long": f"{_OF}(deck|long|longroute|longticket|longdeck)",
    "type": f"{_OF}(type|kind)",
    "id": f"{_OF}(id|index|idx|no|nr|number|#|row|key)|unnamed:0",
    "name": "name|label",
    "lon": "lon|lng|longitude",
    "lat": "lat|latitude",
    "x": f"{_AXIS}x{_AXIS}",
    "y": f"{_AXIS}y{_AXIS}",
}
_COMPILED = {meaning: re.compile(pattern) for meaning, pattern in _PATTERNS.items()}
_LETTERS = {"a": "city_a", "u": "city_a", "b": "city_b", "v": "city_b"}
_DECORATION = re.compile(r"\s*[(\[][^()\[\]]*[)\]]$|[?*:]$|^[#/]+\s*(?=\w)")
_LONGEST_NAME = 40
# A row of data can hold these words too.
_WEAK = ("id", "name", "type", "x", "y", "long", "tunnel", "mountains", "double", "locomotives")

_MAX_COLUMNS = 100
_SAMPLE_ROWS = 200
_MEANINGS = {
    "routes": ("length", "locomotives", "tunnel", "double", "tracks", "mountains", "any_cards"),
    "tickets": ("points", "long"),
}
_EXPECTED = {"routes": "two cities and a length", "tickets": "two of the board's cities"}
_AXES = (("lon", "lat"), ("x", "y"))
_CITIES_WITHOUT_HEADER = GivenColumns(("name", "x", "y"))
_ANY_SEPARATOR = re.compile(r"[,;:|\t]")
_NUMBERS = ("length", "points", "x", "y", "lon", "lat")


def meaning_of(cell: str) -> str | None:
    if not cell or len(cell) > _LONGEST_NAME:
        return None
    key = name_key(_DECORATION.sub("", cell))
    found = (meaning for meaning, pattern in _COMPILED.items() if pattern.fullmatch(key))
    return next(found, _LETTERS.get(key))


def is_header(cells: Sequence[str]) -> bool:
    """Whether these cells name the columns of routes or tickets."""
    if any(map(is_number, cells)) or sum(map(bool, cells)) < 2:
        return False
    meanings = [meaning_of(cell) for cell in cells if cell.lower() not in _LETTERS]
    strong = [meaning for meaning in meanings if meaning and meaning not in _WEAK]
    measured = any(meaning in ("length", "weight", "points") for meaning in strong)
    return len(strong) >= 2 or (measured and sum(map(bool, cells)) >= 3)


def is_cities_header(cells: Sequence[str]) -> bool:
    return any(meaning_of(cell) in ("name", "city") for cell in cells)


class TicketsAsRoutesError(FastTTRError):
    """A file of tickets was passed for the routes. A command may have its own flag for it."""


def find_columns(
    sheet: Sheet, kind: str, meanings: Meanings, is_city: Callable[[str], bool] = no_city
) -> Table:
    """Map a sheet of routes, tickets or cities. `is_city` knows the board's cities."""
    given = meanings.columns[kind]
    advice = f"To say what each column holds, use {how_to_say(ARGUMENTS[kind])}"
    table = Table(sheet, kind, advice=advice)
    if kind == "cities":
        _map_cities(table, given)
        return table
    if not (given or _is_a_table(sheet, kind)):
        table.is_foreign, table.advice = True, form_advice(kind)
    if given.by_place:
        above = _find_by_place(table, given, is_city)
    elif any(given.by_header.values()):
        above = _find_by_header(table, given)
    else:
        above = _find_data(table, is_city)
    widest = max(table.rows, key=lambda row: len(row.cells))
    if len(widest.cells) > _MAX_COLUMNS:
        raise table.error(widest.line, f"over {_MAX_COLUMNS} columns, and not a square matrix", "")
    if not given.by_place:
        _map_the_rest(table, given, meanings.colors)
    table.is_foreign = False
    if table.label(0) == "column 1" and _counts_rows(table, 0):
        table.skipped.add(0)
    _check_title(table, above, is_city)
    if not given:
        table.mistyped = _mistyped_lines(table)
    return table


def _is_a_table(sheet: Sheet, kind: str) -> bool:
    """Whether some meaning of the columns would fit the rows."""
    rows = [[cell for cell in row.cells if cell] for row in sheet.rows[-_SAMPLE_ROWS:]]
    if kind == "tickets":
        return any(
            len(row) > 2 or (len(row) == 2 and len(set(map(is_number, row))) == 1) for row in rows
        )
    measured = [row for row in rows if len(row) > 2 and len(row) - sum(map(is_number, row)) != 1]
    if not any(cell.removesuffix(".0").isdecimal() for row in measured for cell in row):
        return False
    # Numbers among colours show that cells have slipped into other columns.
    table = Table(sheet, kind, sheet.rows[-_SAMPLE_ROWS:])
    return not any(
        table.mostly(column, is_color) and any(map(is_number, table.values(column)))
        for column in range(2, min(len(sheet.rows[-1].cells), _MAX_COLUMNS))
    )


def _mistyped_lines(table: Table) -> frozenset[int]:
    """The rows with a wrong length or worth, if no other column could hold those."""
    measure = _MEANINGS[table.kind][0]
    others = [table.of["city_a"], table.of["city_b"], *table.unused()]
    if measure not in table.of or any(table.mostly(column, is_number) for column in others):
        return frozenset()
    values = ((row.line, row.cell(table.of[measure])) for row in table.rows)
    return frozenset(line for line, cell in values if cell and not cell.lstrip("0").isdecimal())


def _map_the_rest(table: Table, given: GivenColumns, codes: ColorCodes) -> None:
    """What the caller has not said, the header says, or else what the columns hold."""
    spare = _map_header(table, table.header, given) if table.header else table.unused()
    spare = _guess_cities(table, spare)
    if _MEANINGS[table.kind][0] not in given.by_header:
        spare = _guess_measure(table, spare)
    _guess_extras(table, spare, codes)
    for meaning in (meaning for meaning, headers in given.by_header.items() if not headers):
        header = table.header.cells if table.header else []
        table.skipped.update(i for i, cell in enumerate(header) if meaning_of(cell) == meaning)
        if meaning in table.of:
            table.skipped.add(table.of.pop(meaning))
        if meaning == "color":
            table.skipped.update(table.colors)
            table.colors.clear()


def _find_data(table: Table, is_city: Callable[[str], bool]) -> list[Row]:
    """Find the header and the rows by what they hold. Returns the rows above them."""
    sheet, rows = table.sheet, table.sheet.rows
    at = 0 if sheet.has_field_names else sheet.header_place(is_header)
    if at is not None and (sheet.has_field_names or sum(map(is_city, rows[at].cells)) < 2):
        header, *body = rows[at:]
        if not sheet.has_field_names:
            body = [row for row in body if row.cells != header.cells]
        _take_rows(table, header, body)
        return rows[:at]

    numbered = all(map(is_number, rows[-1].cells[:2])) and is_number(rows[-1].cell(2) or "0")

    def is_data(row: Row) -> bool:
        filled = [cell for cell in row.cells if cell]
        numbers = sum(map(is_number, filled))
        if numbers and len(filled) > 2 and (numbered or len(filled) - numbers > 1):
            return True
        return len(filled) > 1 and any(map(is_city, filled)) and (numbered or not numbers)

    start = next((i for i, row in enumerate(rows) if is_data(row)), None)
    if start is None:
        raise table.error(rows[-1].line, f"expected {_EXPECTED[table.kind]}")
    # NumPy, and some people, write the header as a comment.
    if remarks := [row for row in sheet.comments if row.line < rows[start].line]:
        remark = remarks[-1]
        cells = remark.cells[1:] if remark.cell(0) in ("#", "//") else remark.cells
        if is_header(cells) and len(cells) >= len(rows[start].cells):
            table.header = Row(remark.line, cells)
    table.rows = rows[start:]
    return rows[:start]


def _take_rows(table: Table, header: Row, rows: list[Row]) -> None:
    if not rows:
        raise table.error(header.line, f"there are no {table.kind} below the header", "")
    table.header, table.rows = header, rows


def _map_header(table: Table, header: Row, given: GivenColumns) -> list[int]:
    """Take what the header says. Returns the columns whose names say nothing."""
    kind, line = table.kind, header.line
    named: dict[str | None, list[int]] = {}
    taken = {*table.of.values(), *table.colors}
    for column, cell in enumerate(header.cells):
        if column not in taken and meaning_of(cell) not in given.by_header:
            named.setdefault(meaning_of(cell), []).append(column)
    if not given:
        _refuse_wrong_kind(table, line, named)
    measure = _MEANINGS[kind][0]
    named[measure] = named.get(measure) or named.get("length") or named.get("weight") or []

    def choose(meaning: str, candidates: list[int]) -> None:
        if len({tuple(row.cell(c) for row in table.rows) for c in candidates}) > 1:
            names = " and ".join(quoted(table.label(column)) for column in candidates)
            mend = ""
            if "mountain" in (name_key(table.label(column)) for column in candidates):
                mend = "; did you mean 'mountains'?"
            raise table.error(line, f"{names} could each be the {meaning}{mend}")
        if candidates:
            table.of[meaning] = candidates[0]

    cities = [column for meaning in CITY_MEANINGS for column in named.get(meaning, [])]
    sides = [side for side in ("city_a", "city_b") if side not in table.of]
    if len(sides) < 2:
        for side in sides:
            choose(side, cities)
    elif len(cities) == 2:
        # "Destination 1" and "Destination 2" have no sides, so their order decides.
        table.of["city_a"], table.of["city_b"] = sorted(cities) if "city" in named else cities
    elif len(cities) > 2:
        choose("city_a", named.get("city_a", []))
        choose("city_b", named.get("city_b", []))
    for meaning in _MEANINGS[kind]:
        if meaning not in given.by_header:
            choose(meaning, named.get(meaning, []))
    if "double" in table.of and {"2"} <= set(table.values(table.of["double"])) <= {*"123"}:
        table.of["tracks"] = table.of.pop("double")
    if kind == "routes":
        table.colors += named.get("color", [])
    mute = [*named.get(None, []), *named.get("type", []), *cities]
    return [c for c in table.unused() if c in mute or c >= len(header.cells)]


def _refuse_wrong_kind(table: Table, line: int, named: Container[str | None]) -> None:
    kind = table.kind
    has_length = "length" in named or "weight" in named
    if kind == "routes" and "points" in named and not has_length and "color" not in named:
        reason = "this file has points and no lengths: it holds tickets, not routes"
        advice = (
            f"Pass it as {how_to_say('tickets')}. "
            f"If the points are lengths, say so with {how_to_say('columns')}"
        )
        raise TicketsAsRoutesError(*table.error(line, reason, advice).args)
    if kind == "tickets" and "points" not in named and ("color" in named or "tunnel" in named):
        raise table.error(line, "this file has colours or tunnels: it holds routes, not tickets")


def _guess_cities(table: Table, spare: list[int]) -> list[int]:
    if "city_a" in table.of and "city_b" in table.of:
        return spare
    known = [table.of.pop(side) for side in ("city_a", "city_b") if side in table.of]
    spare = sorted(spare + known)
    words = [column for column in spare if not table.mostly(column, is_number)]
    # Cities called B and G are not colours, unless other columns can be the cities.
    plain = [c for c in words if not table.mostly(c, lambda v: is_color(v) or is_flag(v))]
    candidates = plain if len(plain) > 1 else words
    if len(candidates) < 2 and not (plain and plain[0] < 2):
        candidates = [column for column in spare if column not in words]
        if len(candidates) > 3 and _counts_rows(table, candidates[0]):
            candidates.pop(0)
        candidates = candidates[:2]
    pairs = list(pairwise(candidates))
    if not pairs:
        raise table.error(table.rows[0].line, "expected two columns of city names")
    shared = (pair for pair in pairs if set(table.values(pair[0])) & set(table.values(pair[1])))
    pair = table.of["city_a"], table.of["city_b"] = next(shared, pairs[0])
    return [column for column in spare if column not in pair]


def _counts_rows(table: Table, column: int) -> bool:
    cells = [row.cell(column) for row in table.rows]
    return any(cells == [str(first + i) for i in range(len(cells))] for first in (0, 1))


def _guess_measure(table: Table, spare: list[int]) -> list[int]:
    """Find the length or the points among the unnamed columns."""
    kind, line = table.kind, table.rows[0].line
    measure = _MEANINGS[kind][0]
    if measure in table.of:
        return spare
    numbers = [column for column in spare if table.mostly(column, is_number)]
    if numbers and numbers[0] < table.of["city_a"] and _counts_rows(table, numbers[0]):
        if len(numbers) > 1:
            spare = [column for column in spare if column != numbers[0]]
            numbers.pop(0)
        elif len(table.rows) > 2:
            raise table.error(line, f"the first column may be {measure} or row numbers")
    if kind == "routes" and not table.header and _has_standard_order(table, numbers):
        table.of["locomotives"], table.of["tunnel"] = numbers[1:]
        table.sheet.note(
            line, "with no header, the last two columns were read as locomotives, tunnel"
        )
        numbers = numbers[:1]
    if len(numbers) > 1 and table.sheet.layout == "space-separated":
        rare = [column for column in numbers if 2 * len(table.values(column)) < len(table.rows)]
        for column in rare:
            _check_unnamed(table, column)
    if len(numbers) > 1:
        names = " or ".join(table.label(column) for column in numbers)
        raise table.error(line, f"the {measure} could be {names}")
    if numbers:
        table.of[measure] = numbers[0]
        if table.header:
            table.sheet.note(line, f"{quoted(table.label(numbers[0]))} was read as the {measure}")
    elif kind == "routes":
        raise table.error(line, "no column holds the lengths")
    return [column for column in spare if column not in table.of.values()]


def _has_standard_order(table: Table, numbers: list[int]) -> bool:
    """Whether the columns are those of a board folder: length, color, locomotives, tunnel."""
    first = table.of["city_b"] + 1
    return (
        numbers == [first, first + 2, first + 3]
        and table.mostly(first + 1, is_color)
        and all(is_number(v) and number(v, "") in (0, 1) for v in table.values(first + 3))
    )


def _guess_extras(table: Table, spare: list[int], codes: ColorCodes) -> None:
    """Colours, tunnels and long tickets show by their words. Anything else is ignored."""
    kind = table.kind
    for column in spare:
        words = {value.lower() for value in table.values(column)}
        has_name = bool(table.header and table.header.cell(column))
        if has_name:
            may_be_colors = not (table.colors or all(map(is_flag, words)))
            has_colors = may_be_colors and table.mostly(column, codes.is_color)
        else:
            has_colors = any(map(codes.is_color, words))
        if kind == "routes" and has_colors:
            table.colors.append(column)
        elif kind == "routes" and "tunnel" in words and "tunnel" not in table.of:
            table.of["tunnel"] = column
        elif kind == "tickets" and words & {"long", "regular"} and "long" not in table.of:
            table.of["long"] = column
        elif words and not has_name and not _counts_rows(table, column):
            _check_unnamed(table, column)
        if kind == "routes" and "ferry" in words and "locomotives" not in table.of:
            row = next(row for row in table.rows if row.cell(column).lower() == "ferry")
            advice = "Add a 'locomotives' column that says how many each route needs"
            raise table.error(row.line, "a ferry has no number of locomotives", advice)


def _check_unnamed(table: Table, column: int) -> None:
    """An unnamed column is a remark, unless it shows that a row's cells have slipped."""
    row = next(row for row in table.rows if not is_nothing(row.cell(column)))
    past_header = table.header is not None and column >= len(table.header.cells)
    spaced = table.sheet.layout == "space-separated"
    if spaced and len(table.values(column)) == len(table.values(table.of["city_a"])):
        reason = f"column {column + 1} ({quoted(row.cell(column))}) has no known meaning"
        raise table.error(row.line, reason)
    if spaced or (past_header and is_number(row.cell(column))):
        hint = "names with spaces need commas between them" if spaced else "quote such a name"
        raise table.error(row.line, f"{quoted(row.cell(column))} is one cell too many; {hint}")
    if table.kind == "tickets" and table.mostly(column, is_color):
        raise table.error(row.line, "this file has colours: it holds routes, not tickets")
    if table.kind == "tickets" and "points" not in table.of:
        raise table.error(row.line, f"the points are {quoted(row.cell(column))}, not a number")


def _is_year(cell: str) -> bool:
    return len(cell) == 4 and cell.isdecimal()


def _check_title(table: Table, above: list[Row], is_city: Callable[[str], bool]) -> None:
    """What was skipped above the table must not be a damaged row of it."""
    ends = [{row.cell(table.of[side]) for side in ("city_a", "city_b")} for row in table.rows]
    if (
        (len(ends) > 10 or (len(ends) > 2 and any(map(_is_year, table.rows[0].cells))))
        and not table.header
        and not any(map(is_city, ends[0]))
        and not any(ends[0] & other for other in ends[1:])
        and any(ends[1] & other for other in ends[2:])
    ):
        table.sheet.note(table.rows[0].line, "read as data; if it is a title, start it with #")
    if not above:
        return
    keys = {name_key(name): name for name in sorted(set().union(*ends)) if not is_number(name)}
    for row in above:
        text = ", ".join(cell for cell in row.cells if cell)
        parts = [part.strip() for part in _ANY_SEPARATOR.split(text) if part.strip()]
        if len(parts) == 1 and name_key(text) in keys:
            continue  # Some files list their cities first.
        words = text.split()[:12]
        numbered = len(parts) == 1 and any(map(is_number, words))
        starts = [" ".join(words[:n]) for n in range(1, len(words))] if numbered else []
        if len(parts) + len(starts) > 1 and any(
            name_key(part) in keys or (is_city(part) and not is_number(part))
            for part in parts + starts
        ):
            raise table.error(
                row.line,
                f"{quoted(text)} names a city but is not like the rows below; "
                "mend it, or start it with # if it is a title",
            )
        if not table.header and len(row.cells) > 1 and not all(map(is_number, parts)):
            if len(above) < 10:
                _refuse_misspelt_city(table, row, parts[:2], keys)
            table.sheet.note(
                row.line, f"{quoted(text)} was skipped as a title or an unknown header"
            )


def _refuse_misspelt_city(table: Table, row: Row, cells: list[str], names: dict[str, str]) -> None:
    """`names` has the table's cities, by their keys."""
    for cell in cells:
        if near := difflib.get_close_matches(name_key(cell[:80]), names, 1, cutoff=0.85):
            hint = f"did you mean {names[near[0]]!r}? If this is a title, start it with #"
            raise table.error(row.line, f"unknown city {quoted(cell)}; {hint}")


def _find_by_place(table: Table, given: GivenColumns, is_city: Callable[[str], bool]) -> list[Row]:
    """The table starts at the first row that fits the caller's list. Returns the rows above it."""
    sheet, kind = table.sheet, table.kind
    table.is_by_place = True
    for column, meaning in enumerate(given.by_place):
        if meaning:
            table.assign(meaning, column)
        else:
            table.skipped.add(column)
    numbers = [meaning for meaning in _NUMBERS if meaning in table.of]

    def is_data(row: Row) -> bool:
        value = table.getter(row)
        if kind == "tickets" and is_city(value("city_a")) and is_city(value("city_b")):
            return True
        if numbers:
            return all(is_number(value(meaning)) for meaning in numbers)
        if kind == "cities":
            return not is_cities_header(row.cells)
        return not is_header(row.cells) and any(map(is_city, row.cells))

    fitting = (i for i, row in enumerate(sheet.rows) if is_data(row))
    start = 1 if sheet.has_field_names else next(fitting, None)
    if start is None:
        wanted = f"a number for {' and '.join(numbers)}" if numbers else f"the board's {kind}"
        raise table.error(sheet.rows[-1].line, f"no row has {wanted} where the list says")
    above, table.rows = sheet.rows[:start], sheet.rows[start:]
    if above and len(above[-1].cells) > 1:
        table.header = above[-1]
    _check_width(table, len(given.by_place))
    return [] if sheet.has_field_names else above


def _check_width(table: Table, listed: int) -> None:
    wide = [row for row in table.rows if not all(map(is_nothing, row.cells[listed:]))]
    if not wide:
        return
    argument = how_to_say(ARGUMENTS[table.kind])
    reason = f"the row has {counted(len(wide[0].cells), 'cell')}, and {argument} lists {listed}"
    if table.sheet.layout == "space-separated" and len({len(row.cells) for row in table.rows}) > 1:
        raise table.error(wide[0].line, reason, "Names with spaces need commas between them")


def _find_by_header(table: Table, given: GivenColumns) -> list[Row]:
    """Find the header with the caller's names, and map just those. Returns the rows above it."""
    sheet, argument = table.sheet, how_to_say(ARGUMENTS[table.kind])
    rows = sheet.rows[: 1 if sheet.has_field_names else MOST_TITLE_ROWS]
    header = min(rows, key=lambda row: (len(given.missing_from(row.cells)), -len(row.cells)))
    if missing := given.missing_from(header.cells):
        name = missing[0]
        reason = f"no header is {quoted(name)}{suggestion(name, filter(None, header.cells))}"
        advice = f"If the file has no header, give {argument} as a list"
        raise table.error(header.line, reason, advice)
    at = rows.index(header)
    _take_rows(table, header, sheet.rows[at + 1 :])
    keys = list(map(name_key, header.cells))
    for meaning, names in given.by_header.items():
        for name in names:
            if keys.count(name_key(name)) > 1:
                advice = f"Give {argument} as a list, by place"
                raise table.error(header.line, f"two columns are named {quoted(name)}", advice)
            table.assign(meaning, keys.index(name_key(name)))
    return sheet.rows[:at]


def _map_cities(table: Table, given: GivenColumns) -> None:
    """A name, and either no coordinates or one pair of them."""
    sheet = table.sheet
    at = sheet.header_place(is_cities_header)
    if any(given.by_header.values()):
        _find_by_header(table, given)
        _map_cities_header(table, given)
    elif at is not None and not given.by_place:
        table.header, *table.rows = sheet.rows[at:]
        _map_cities_header(table, given)
    else:
        _find_cities_by_place(table, given)
    axes = next((pair for pair in _AXES if set(pair) <= set(table.of)), ())
    if not axes and len(table.of) > 1:
        line = (table.header or table.rows[0]).line
        raise table.error(line, "coordinates need both lon and lat, or both x and y")
    table.of = {meaning: table.of[meaning] for meaning in ("name", *axes)}


def _map_cities_header(table: Table, given: GivenColumns) -> None:
    assert table.header
    named = {
        "lon" if name_key(cell) == "long" else meaning_of(cell): column
        for column, cell in enumerate(table.header.cells)
    }
    table.of.setdefault("name", named.get("city", named.get("name", 0)))
    for axis in (axis for pair in _AXES for axis in pair):
        if axis in named and axis not in given.by_header and named[axis] not in table.of.values():
            table.of[axis] = named[axis]


def _find_cities_by_place(table: Table, given: GivenColumns) -> None:
    """With no header and no word from the caller, only a name and two numbers will do."""
    sheet, listed = table.sheet, given if given.by_place else _CITIES_WITHOUT_HEADER
    if sheet.layout == "space-separated" and listed.by_place[0] == "name":
        sheet.rows = [_with_whole_name(row) for row in sheet.rows]
    if not given.by_place and (sheet.has_field_names or len(sheet.rows[-1].cells) != 3):
        reason = "expected a name and two coordinates, or a header: name,lon,lat or name,x,y"
        raise table.error(sheet.rows[-1].line, reason)
    above = _find_by_place(table, listed, no_city)
    if above and table.header and not given.by_place:
        raise table.error(above[-1].line, "this is neither a city nor a header that we know")


def _with_whole_name(row: Row) -> Row:
    end = next((i for i, cell in enumerate(row.cells) if i and is_number(cell)), 1)
    return Row(row.line, [" ".join(row.cells[:end]), *row.cells[end:]])

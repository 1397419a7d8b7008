"""Where a table's data starts, and what each of its columns means."""

import difflib
import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted
from fastttr._board.names import name_key, suggestion
from fastttr._files.reading.meanings import (
    ARGUMENTS,
    ColorCodes,
    GivenColumns,
    Meanings,
    advice_for,
    form_advice,
    how_to_say,
    is_color,
    is_flag,
    is_nothing,
    is_number,
    number,
)
from fastttr._files.reading.sheet import MOST_TITLE_ROWS, Columns, Row, Sheet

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
    sheet: Sheet, kind: str, meanings: Meanings, is_city: Callable[[str], bool]
) -> Columns:
    """Map a table of routes or tickets. `is_city` knows the board's cities, if there is one yet."""
    given = meanings.columns[kind]
    is_table = bool(given) or _is_a_table(sheet, kind)
    sheet.advice = advice_for(kind) if is_table else form_advice(kind)
    sheet.is_foreign = not is_table
    if given.by_place:
        above, columns = columns_by_place(sheet, kind, given, is_city)
    elif any(given.by_header.values()):
        above, columns = columns_by_header(sheet, kind, given)
    else:
        above, columns = _find_data(sheet, kind, is_city)
    widest = max(columns.rows, key=lambda row: len(row.cells))
    if len(widest.cells) > _MAX_COLUMNS:
        raise sheet.error(widest.line, f"over {_MAX_COLUMNS} columns, and not a square matrix", "")
    if not given.by_place:
        _map_the_rest(sheet, columns, kind, given, meanings.colors)
    sheet.is_foreign = False
    if columns.label(0) == "column 1" and _counts_rows(columns, 0):
        columns.skipped.add(0)
    _check_title(sheet, columns, above, is_city)
    if not given:
        sheet.mistyped = _mistyped_lines(columns, _MEANINGS[kind][0])
    return columns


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
    table = Columns(sheet.rows[-_SAMPLE_ROWS:], None)
    return not any(
        table.mostly(column, is_color) and any(map(is_number, table.values(column)))
        for column in range(2, min(len(sheet.rows[-1].cells), _MAX_COLUMNS))
    )


def _mistyped_lines(columns: Columns, measure: str) -> frozenset[int]:
    """The rows with a wrong length or worth, if no other column could hold those."""
    others = [columns.of["city_a"], columns.of["city_b"], *columns.unused()]
    if measure not in columns.of or any(columns.mostly(column, is_number) for column in others):
        return frozenset()
    values = ((row.line, row.cell(columns.of[measure])) for row in columns.rows)
    return frozenset(line for line, cell in values if cell and not cell.lstrip("0").isdecimal())


def _map_the_rest(
    sheet: Sheet, columns: Columns, kind: str, given: GivenColumns, codes: ColorCodes
) -> None:
    """What the caller has not said, the header says, or else what the columns hold."""
    spare = _map_header(sheet, columns, kind, given) if columns.header else columns.unused()
    sheet.understood = columns.labels()
    spare = _guess_cities(sheet, columns, spare)
    sheet.understood = columns.labels()
    if _MEANINGS[kind][0] not in given.by_header:
        spare = _guess_measure(sheet, columns, kind, spare)
    sheet.understood = columns.labels()
    _guess_extras(sheet, columns, kind, spare, codes)
    for meaning in (meaning for meaning, headers in given.by_header.items() if not headers):
        header = columns.header.cells if columns.header else []
        columns.skipped.update(i for i, cell in enumerate(header) if meaning_of(cell) == meaning)
        if meaning in columns.of:
            columns.skipped.add(columns.of.pop(meaning))
        if meaning == "color":
            columns.skipped.update(columns.colors)
            columns.colors.clear()
    sheet.understood = columns.labels()


def _find_data(
    sheet: Sheet, kind: str, is_city: Callable[[str], bool]
) -> tuple[list[Row], Columns]:
    """The rows above the table, and the table itself."""
    rows = sheet.rows
    at = 0 if sheet.has_field_names else sheet.header_place(is_header)
    if at is not None and (sheet.has_field_names or sum(map(is_city, rows[at].cells)) < 2):
        header = rows[at]
        body = rows[at + 1 :]
        if not sheet.has_field_names:
            body = [row for row in body if row.cells != header.cells]
        if not body:
            raise sheet.error(header.line, f"there are no {kind} below the header", "")
        return rows[:at], Columns(body, header)

    numbered = all(map(is_number, rows[-1].cells[:2])) and is_number(rows[-1].cell(2) or "0")

    def is_data(row: Row) -> bool:
        filled = [cell for cell in row.cells if cell]
        numbers = sum(map(is_number, filled))
        if numbers and len(filled) > 2 and (numbered or len(filled) - numbers > 1):
            return True
        return len(filled) > 1 and any(map(is_city, filled)) and (numbered or not numbers)

    start = next((i for i, row in enumerate(rows) if is_data(row)), None)
    if start is None:
        wanted = "two cities and a length" if kind == "routes" else "two of the board's cities"
        raise sheet.error(rows[-1].line, f"expected {wanted}")
    # NumPy, and some people, write the header as a comment.
    if remarks := [row for row in sheet.comments if row.line < rows[start].line]:
        remark = remarks[-1]
        cells = remark.cells[1:] if remark.cell(0) in ("#", "//") else remark.cells
        if is_header(cells) and len(cells) >= len(rows[start].cells):
            return rows[:start], Columns(rows[start:], Row(remark.line, cells))
    return rows[:start], Columns(rows[start:], None)


def _map_header(sheet: Sheet, columns: Columns, kind: str, given: GivenColumns) -> list[int]:
    """Take what the header says. Returns the columns whose names say nothing."""
    assert columns.header
    line = columns.header.line
    named: dict[str | None, list[int]] = {}
    taken = {*columns.of.values(), *columns.colors}
    for column, cell in enumerate(columns.header.cells):
        if column not in taken and meaning_of(cell) not in given.by_header:
            named.setdefault(meaning_of(cell), []).append(column)
    if not given:
        _refuse_wrong_kind(sheet, line, named, kind)
    measure = _MEANINGS[kind][0]
    named[measure] = named.get(measure) or named.get("length") or named.get("weight") or []

    def choose(meaning: str, candidates: list[int]) -> None:
        if len({tuple(row.cell(c) for row in columns.rows) for c in candidates}) > 1:
            names = " and ".join(quoted(columns.label(column)) for column in candidates)
            mend = ""
            if "mountain" in (name_key(columns.label(column)) for column in candidates):
                mend = "; did you mean 'mountains'?"
            raise sheet.error(line, f"{names} could each be the {meaning}{mend}")
        if candidates:
            columns.of[meaning] = candidates[0]

    cities = [column for meaning in CITY_MEANINGS for column in named.get(meaning, [])]
    sides = [side for side in ("city_a", "city_b") if side not in columns.of]
    if len(sides) < 2:
        for side in sides:
            choose(side, cities)
    elif len(cities) == 2:
        # "Destination 1" and "Destination 2" have no sides, so their order decides.
        columns.of["city_a"], columns.of["city_b"] = sorted(cities) if "city" in named else cities
    elif len(cities) > 2:
        choose("city_a", named.get("city_a", []))
        choose("city_b", named.get("city_b", []))
    for meaning in _MEANINGS[kind]:
        if meaning not in given.by_header:
            choose(meaning, named.get(meaning, []))
    if "double" in columns.of and {"2"} <= set(columns.values(columns.of["double"])) <= {*"123"}:
        columns.of["tracks"] = columns.of.pop("double")
    if kind == "routes":
        columns.colors += named.get("color", [])
    unused = columns.unused()
    mute = [*named.get(None, []), *named.get("type", []), *cities]
    return [c for c in unused if c in mute or c >= len(columns.header.cells)]


def _refuse_wrong_kind(
    sheet: Sheet, line: int, named: dict[str | None, list[int]], kind: str
) -> None:
    has_length = "length" in named or "weight" in named
    if kind == "routes" and "points" in named and not has_length and "color" not in named:
        reason = "this file has points and no lengths: it holds tickets, not routes"
        advice = (
            f"Pass it as {how_to_say('tickets')}. "
            f"If the points are lengths, say so with {how_to_say('columns')}"
        )
        raise TicketsAsRoutesError(*sheet.error(line, reason, advice).args)
    if kind == "tickets" and "points" not in named and ("color" in named or "tunnel" in named):
        raise sheet.error(line, "this file has colours or tunnels: it holds routes, not tickets")


def _guess_cities(sheet: Sheet, columns: Columns, spare: list[int]) -> list[int]:
    if "city_a" in columns.of and "city_b" in columns.of:
        return spare
    known = [columns.of.pop(side) for side in ("city_a", "city_b") if side in columns.of]
    spare = sorted(spare + known)
    words = [column for column in spare if not columns.mostly(column, is_number)]
    # Cities called B and G are not colours, unless other columns can be the cities.
    plain = [c for c in words if not columns.mostly(c, lambda v: is_color(v) or is_flag(v))]
    candidates = plain if len(plain) > 1 else words
    if len(candidates) < 2:
        if (plain and plain[0] < 2) or len(spare) < 2:
            raise sheet.error(columns.rows[0].line, "expected two columns of city names")
        candidates = [column for column in spare if column not in words]
        if len(candidates) > 3 and _counts_rows(columns, candidates[0]):
            candidates.pop(0)
        candidates = candidates[:2]
    pairs = list(pairwise(candidates))
    if not pairs:
        raise sheet.error(columns.rows[0].line, "expected two columns of city names")
    shared = (pair for pair in pairs if set(columns.values(pair[0])) & set(columns.values(pair[1])))
    pair = columns.of["city_a"], columns.of["city_b"] = next(shared, pairs[0])
    return [column for column in spare if column not in pair]


def _counts_rows(columns: Columns, column: int) -> bool:
    cells = [row.cell(column) for row in columns.rows]
    return any(cells == [str(first + i) for i in range(len(cells))] for first in (0, 1))


def _guess_measure(sheet: Sheet, columns: Columns, kind: str, spare: list[int]) -> list[int]:
    """Find the length or the points among the unnamed columns."""
    measure, line = _MEANINGS[kind][0], columns.rows[0].line
    if measure in columns.of:
        return spare
    numbers = [column for column in spare if columns.mostly(column, is_number)]
    if numbers and numbers[0] < columns.of["city_a"] and _counts_rows(columns, numbers[0]):
        if len(numbers) > 1:
            spare = [column for column in spare if column != numbers[0]]
            numbers.pop(0)
        elif len(columns.rows) > 2:
            raise sheet.error(line, f"the first column may be {measure} or row numbers")
    if kind == "routes" and not columns.header and _has_standard_order(columns, numbers):
        columns.of["locomotives"], columns.of["tunnel"] = numbers[1:]
        sheet.note(line, "with no header, the last two columns were read as locomotives, tunnel")
        numbers = numbers[:1]
    if len(numbers) > 1 and sheet.layout == "space-separated":
        rare = [column for column in numbers if 2 * len(columns.values(column)) < len(columns.rows)]
        for column in rare:
            _check_unnamed(sheet, columns, column, kind)
    if len(numbers) > 1:
        names = " or ".join(columns.label(column) for column in numbers)
        raise sheet.error(line, f"the {measure} could be {names}")
    if numbers:
        columns.of[measure] = numbers[0]
        if columns.header:
            sheet.note(line, f"{quoted(columns.label(numbers[0]))} was read as the {measure}")
    elif kind == "routes":
        raise sheet.error(line, "no column holds the lengths")
    return [column for column in spare if column not in columns.of.values()]


def _has_standard_order(columns: Columns, numbers: list[int]) -> bool:
    """Whether the columns are those of a board folder: length, color, locomotives, tunnel."""
    first = columns.of["city_b"] + 1
    return (
        numbers == [first, first + 2, first + 3]
        and columns.mostly(first + 1, is_color)
        and all(is_number(v) and number(v, "") in (0, 1) for v in columns.values(first + 3))
    )


def _guess_extras(
    sheet: Sheet, columns: Columns, kind: str, spare: list[int], codes: ColorCodes
) -> None:
    """Colours, tunnels and long tickets show by their words. Anything else is ignored."""
    for column in spare:
        words = {value.lower() for value in columns.values(column)}
        has_name = bool(columns.header and columns.header.cell(column))
        if kind == "routes" and _holds_colors(columns, column, words, has_name, codes):
            columns.colors.append(column)
        elif kind == "routes" and "tunnel" in words and "tunnel" not in columns.of:
            columns.of["tunnel"] = column
        elif kind == "tickets" and words & {"long", "regular"} and "long" not in columns.of:
            columns.of["long"] = column
        elif words and not has_name and not _counts_rows(columns, column):
            _check_unnamed(sheet, columns, column, kind)
        if kind == "routes" and "ferry" in words and "locomotives" not in columns.of:
            row = next(row for row in columns.rows if row.cell(column).lower() == "ferry")
            advice = "Add a 'locomotives' column that says how many each route needs"
            raise sheet.error(row.line, "a ferry has no number of locomotives", advice)


def _holds_colors(
    columns: Columns, column: int, words: set[str], has_name: bool, codes: ColorCodes
) -> bool:
    if not has_name:
        return any(map(codes.is_color, words))
    flags = all(map(is_flag, words))
    return not columns.colors and not flags and columns.mostly(column, codes.is_color)


def _check_unnamed(sheet: Sheet, columns: Columns, column: int, kind: str) -> None:
    """An unnamed column is a remark, unless it shows that a row's cells have slipped."""
    row = next(row for row in columns.rows if not is_nothing(row.cell(column)))
    past_header = columns.header is not None and column >= len(columns.header.cells)
    spaced = sheet.layout == "space-separated"
    if spaced and len(columns.values(column)) == len(columns.values(columns.of["city_a"])):
        reason = f"column {column + 1} ({quoted(row.cell(column))}) has no known meaning"
        raise sheet.error(row.line, reason)
    if spaced or (past_header and is_number(row.cell(column))):
        hint = "names with spaces need commas between them" if spaced else "quote such a name"
        raise sheet.error(row.line, f"{quoted(row.cell(column))} is one cell too many; {hint}")
    if kind == "tickets" and columns.mostly(column, is_color):
        raise sheet.error(row.line, "this file has colours: it holds routes, not tickets")
    if kind == "tickets" and "points" not in columns.of:
        raise sheet.error(row.line, f"the points are {quoted(row.cell(column))}, not a number")


def _is_year(cell: str) -> bool:
    return len(cell) == 4 and cell.isdecimal()


def _check_title(
    sheet: Sheet, columns: Columns, above: list[Row], is_city: Callable[[str], bool]
) -> None:
    """What was skipped above the table must not be a damaged row of it."""
    ends = [{row.cell(columns.of[side]) for side in ("city_a", "city_b")} for row in columns.rows]
    if (
        (len(ends) > 10 or (len(ends) > 2 and any(map(_is_year, columns.rows[0].cells))))
        and not columns.header
        and not any(map(is_city, ends[0]))
        and not any(ends[0] & other for other in ends[1:])
        and any(ends[1] & other for other in ends[2:])
    ):
        sheet.note(columns.rows[0].line, "read as data; if it is a title, start it with #")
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
            raise sheet.error(
                row.line,
                f"{quoted(text)} names a city but is not like the rows below; "
                "mend it, or start it with # if it is a title",
            )
        if not columns.header and len(row.cells) > 1 and not all(map(is_number, parts)):
            if len(above) < 10:
                _refuse_misspelt_city(sheet, row, parts[:2], keys)
            sheet.note(row.line, f"{quoted(text)} was skipped as a title or an unknown header")


def _refuse_misspelt_city(sheet: Sheet, row: Row, cells: list[str], names: dict[str, str]) -> None:
    """`names` has the table's cities, by their keys."""
    for cell in cells:
        if near := difflib.get_close_matches(name_key(cell[:80]), names, 1, cutoff=0.85):
            hint = f"did you mean {names[near[0]]!r}? If this is a title, start it with #"
            raise sheet.error(row.line, f"unknown city {quoted(cell)}; {hint}")


def columns_by_place(
    sheet: Sheet, kind: str, given: GivenColumns, is_city: Callable[[str], bool]
) -> tuple[list[Row], Columns]:
    """The rows above the table, and the table: it starts at the first row that fits the list."""
    columns = Columns([], None)
    for column, meaning in enumerate(given.by_place):
        if meaning:
            columns.assign(meaning, column)
        else:
            columns.skipped.add(column)
    sheet.understood = columns.labels()
    numbers = [meaning for meaning in _NUMBERS if meaning in columns.of]

    def is_data(row: Row) -> bool:
        value = columns.getter(row)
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
        raise sheet.error(sheet.rows[-1].line, f"no row has {wanted} where the list says")
    above, columns.rows = sheet.rows[:start], sheet.rows[start:]
    if above and len(above[-1].cells) > 1:
        columns.header = above[-1]
    _check_width(sheet, kind, columns, len(given.by_place))
    return [] if sheet.has_field_names else above, columns


def _check_width(sheet: Sheet, kind: str, columns: Columns, listed: int) -> None:
    wide = [row for row in columns.rows if not all(map(is_nothing, row.cells[listed:]))]
    if not wide:
        return
    argument = how_to_say(ARGUMENTS[kind])
    reason = f"the row has {counted(len(wide[0].cells), 'cell')}, and {argument} lists {listed}"
    if sheet.layout == "space-separated" and len({len(row.cells) for row in columns.rows}) > 1:
        raise sheet.error(wide[0].line, reason, "Names with spaces need commas between them")


def columns_by_header(sheet: Sheet, kind: str, given: GivenColumns) -> tuple[list[Row], Columns]:
    """The rows above the header that has the given names, and the table with just those mapped."""
    rows = sheet.rows[: 1 if sheet.has_field_names else MOST_TITLE_ROWS]
    header = min(rows, key=lambda row: (len(given.missing_from(row.cells)), -len(row.cells)))
    if missing := given.missing_from(header.cells):
        name = missing[0]
        reason = f"no header is {quoted(name)}{suggestion(name, filter(None, header.cells))}"
        advice = f"If the file has no header, give {how_to_say(ARGUMENTS[kind])} as a list"
        raise sheet.error(header.line, reason, advice)
    at = rows.index(header)
    columns = Columns(sheet.rows[at + 1 :], header)
    if not columns.rows:
        raise sheet.error(header.line, f"there are no {kind} below the header", "")
    keys = list(map(name_key, header.cells))
    for meaning, names in given.by_header.items():
        for name in names:
            if keys.count(name_key(name)) > 1:
                advice = f"Give {how_to_say(ARGUMENTS[kind])} as a list, by place"
                raise sheet.error(header.line, f"two columns are named {quoted(name)}", advice)
            columns.assign(meaning, keys.index(name_key(name)))
    return sheet.rows[:at], columns

"""Columns whose meanings the caller has given."""

from collections.abc import Callable

from fastttr._base.errors import quoted
from fastttr._base.text import counted
from fastttr._board.names import name_key, suggestion
from fastttr._files.reading.cells import is_nothing, is_number
from fastttr._files.reading.headers import is_cities_header, is_header
from fastttr._files.reading.meanings import ARGUMENTS, GivenColumns, how_to_say
from fastttr._files.reading.sheet import MOST_TITLE_ROWS, Row, Sheet
from fastttr._files.reading.table import Columns

_NUMBERS = ("length", "points", "x", "y", "lon", "lat")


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
    for name in given.missing_from(header.cells):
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

"""Checking what was skipped above a table."""

import difflib
import re
from collections.abc import Callable

from fastttr._base.errors import quoted
from fastttr._board.names import name_key
from fastttr._files.reading.cells import is_number
from fastttr._files.reading.sheet import Row, Sheet
from fastttr._files.reading.table import Columns

_ANY_SEPARATOR = re.compile(r"[,;:|\t]")


def _is_year(cell: str) -> bool:
    return len(cell) == 4 and cell.isdecimal()


def check_title(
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
            for part in parts[:2] if len(above) < 10 else ():
                for key in difflib.get_close_matches(name_key(part[:80]), keys, 1, cutoff=0.85):
                    hint = f"did you mean {keys[key]!r}? If this is a title, start it with #"
                    raise sheet.error(row.line, f"unknown city {quoted(part)}; {hint}")
            sheet.note(row.line, f"{quoted(text)} was skipped as a title or an unknown header")

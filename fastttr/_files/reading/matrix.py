"""A square matrix of lengths, as the rows of an ordinary table."""

from fastttr._board.names import name_key
from fastttr._files.reading.cells import is_nothing, is_number, number
from fastttr._files.reading.sheet import Row, Sheet

_NO_ROUTE = frozenset(("inf", "infinity", "∞", "x", "none"))


def unfold_matrix(sheet: Sheet) -> list[str] | None:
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


def _holds_lengths(cells: list[str]) -> bool:
    return all(is_number(cell) or _is_gap(cell) for cell in cells)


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

"""A file's text as rows of cells, whatever separates them."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

from fastttr._base.errors import quoted
from fastttr._board.constants import MAX_ROUTES
from fastttr._board.names import name_key
from fastttr._files.reading.meanings import is_color, is_flag, is_number, unescaped
from fastttr._files.reading.sheet import MAX_COLUMNS, MAX_ROWS, Row, Sheet

_Lines = list[tuple[int, str]]
_Split = tuple[str, str]

_SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", ":": "colon"}
_SAMPLE_LINES = 50
_LONGEST_LINE = 1 << 20
_COMMENT = re.compile(r"\s*(#|//)")
_TRAILING_COMMENT = re.compile(r'(?<=\S)[ \t]{1,80}(#|//)(\s|(?!N/A)[^\W\d])[^"]{0,500}$')
_RULE = re.compile(r"[\s|:+,;]*[-=_]{3}[-=_\s|:+,;]*")
_WORD = re.compile(r'"([^"]*)"|(\S+)')
_GAP = re.compile(r"\s{2,}")
_QUOTE_PAIRS = ("''", "“”", "‘’", "„“")

# For lines that join their two cities with a dash, such as `El Paso-Dallas (4) red`.
_LONGEST_PAIR_LINE = 500
_BETWEEN = r",;:|\t"
_LINE = re.compile(
    rf"(?P<pair>[^{_BETWEEN}\"]*?[^{_BETWEEN}\"\s])"
    rf"(?:[\s{_BETWEEN}]*(?P<bracket>[(\[])(?P<enclosed>\d+)[)\]]"
    rf"|[\s{_BETWEEN}]+(?P<bare>\d+)(?![^\s{_BETWEEN}])(?!.*[(\[]\d)(?!\s*[-–—])"
    r"|$)(?P<rest>.*)"
)
_QUOTED_CELL = re.compile(rf'"[^"]*"(?:[{_BETWEEN}]|$)')
_CELL = re.compile(rf"[^\s{_BETWEEN}]+")
_CLEAR_DASH = re.compile(r"\s*(?:<?-{1,2}>|--|[–—→↔])\s*|\s+-\s+")
_TO = re.compile(r"(?<=\S) to (?=[^()]*\(\d+\))")
"""Without a number in brackets, the line could be the title Ticket to Ride."""
_HYPHEN = re.compile(r"\s*-\s*")


def split_text(
    sheet: Sheet,
    is_header: Callable[[Sequence[str]], bool],
    exact: bool,
    *,
    number_between: bool = True,
    is_city: Callable[[str], bool] | None = None,
) -> None:
    """Fill the rows of `sheet` from its text.

    `exact` takes names as they stand, as a folder needs. `number_between` allows the form
    `El Paso 4 Dallas`. With `is_city`, which knows any cities so far, `A-B` may be two cities.
    """
    lines, comments = _lines(sheet, exact)
    if not lines:
        raise sheet.error(None, "the file is empty, apart from comments and separators")
    texts = [line for _, line in lines]
    separator = _separator(texts, is_header)
    if separator == "\t" and _mixes_tabs_and_spaces(texts):
        separator = None
    if is_city and _has_pairs(texts[-_SAMPLE_LINES:]):
        sheet.layout = "pairs of cities joined by a dash"
        rows, remarks = _split_pairs(sheet, lines, is_city), []
    elif separator:
        sheet.layout = f"{_SEPARATORS[separator]}-separated"
        rows = _split_at(sheet, lines, separator)
        remarks = [Row(n, _split_line(line, separator)) for n, line in comments]
    else:
        sheet.layout = "space-separated"
        rows = _split_at_spaces(sheet, lines, number_between)
        remarks = [Row(n, line.split()) for n, line in comments]
    rows = [_tidy(sheet, row, exact) for row in rows]
    # A line like `#1 Depot,Docks,3` is no comment if other rows know that name.
    known = {cell for row in rows for cell in row.cells if _COMMENT.match(cell) and len(cell) > 2}
    for row in (_tidy(sheet, row, exact) for row in remarks):
        (rows if row.cell(0) in known else sheet.comments).append(row)
    sheet.rows = sorted(row for row in rows if row.cells)
    if not sheet.rows:
        raise sheet.error(None, "the file is empty, apart from separators")


def _lines(sheet: Sheet, exact: bool) -> tuple[_Lines, _Lines]:
    """The numbered lines that hold data, and those that are comments."""
    lines: _Lines = []
    comments: _Lines = []
    if sheet.text.count("\n") > 5 * MAX_ROWS:
        raise sheet.error(None, f"too many lines; a board has at most {MAX_ROUTES:,} routes")
    for number, line in enumerate(sheet.text.split("\n"), start=1):
        if len(line) > _LONGEST_LINE:
            raise sheet.error(number, f"the line is over {_LONGEST_LINE:,} characters long")
        if _COMMENT.match(line) and not re.match(r"#[,;\t|]", line):
            comments.append((number, line))
        elif line.strip().strip(",;") and not (len(line) < 1000 and _RULE.fullmatch(line)):
            has_comment = not exact and ("#" in line or "//" in line)
            lines.append((number, _TRAILING_COMMENT.sub("", line) if has_comment else line))
        if len(lines) > MAX_ROWS:
            raise sheet.error(None, f"too many rows; a board has at most {MAX_ROUTES:,} routes")
    return lines, comments


def _separator(lines: list[str], is_header: Callable[[Sequence[str]], bool]) -> str | None:
    """The separator that gives a header or, failing that, the most table-like last lines."""
    sample = lines[-_SAMPLE_LINES:]

    def fitness(separator: str) -> int:
        rows = [[c for c in _split_line(line, separator) if c.strip()] for line in sample]
        rows = [cells for cells in rows if len(cells) > 1]
        if 3 * len(rows) < len(sample):
            return 0
        return sum(min(len(cells), 3) + any(is_number(c.strip()) for c in cells) for cells in rows)

    scores = {separator: fitness(separator) for separator in _SEPARATORS}
    for line in lines[:_SAMPLE_LINES]:
        for separator in (s for s, score in scores.items() if score and s in line):
            if is_header([cell.strip() for cell in _split_line(line, separator)]):
                return separator
    if is_header([lines[0].strip().strip('"')]):
        return ","  # A single column.
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] else None


def _mixes_tabs_and_spaces(lines: list[str]) -> bool:
    """Whether the numbers stand in one column only if a space separates cells as a tab does."""

    def number_places(separator: str | None) -> set[int | None]:
        rows = (line.split(separator, 10) for line in lines if any(map(str.isdecimal, line)))
        return {
            next((i for i, cell in enumerate(row) if is_number(cell.strip())), None) for row in rows
        }

    by_tabs, by_spaces = number_places("\t"), number_places(None)
    return by_spaces == {2} and bool(by_tabs & {None, 1})


def _split_line(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return []


def _split_at(sheet: Sheet, lines: _Lines, separator: str) -> list[Row]:
    after_quote = re.compile(f'(?<!")" {{1,80}}(?={re.escape(separator)}|$)')
    texts = (after_quote.sub('"', line) + "\n" for _, line in lines)
    reader = csv.reader(texts, delimiter=separator, skipinitialspace=True, strict=True)
    rows, start = [], 0
    try:
        for cells in reader:
            rows.append(Row(lines[start][0], cells))
            start = reader.line_num
    except csv.Error:
        reason = "a quotation mark is not closed or is out of place, or a cell is far too long"
        raise sheet.error(lines[start][0], reason) from None
    return rows


def _split_at_spaces(sheet: Sheet, lines: _Lines, number_between: bool) -> list[Row]:
    widths = {len(_GAP.split(line.strip())) for _, line in lines[len(lines) // 2 :]}
    single_words = all(len(line.split()) in widths for _, line in lines[len(lines) // 2 :])
    if min(widths) > 1 and len(widths) == 1 and not single_words:
        # Aligned columns, whose names hold single spaces.
        return [Row(n, [c.strip('"') for c in _GAP.split(line.strip())]) for n, line in lines]
    rows = [
        Row(n, [word[1] or word[2] or "" for word in islice(_WORD.finditer(line), MAX_COLUMNS + 1)])
        for n, line in lines
    ]
    splits = [(row.cells[:at], row.cells[at + 1 :]) for row in rows if (at := _middle_number(row))]
    if not number_between or not _has_number_between_names(sheet, rows, splits):
        return rows
    sheet.layout = "space-separated, with the number between the names"
    names = {" ".join(left).lower() for left, _ in splits}
    # `3 Green Bay` may or may not hold a colour: the names on the left tell, or else the majority.
    tinted = [right for _, right in splits if len(right) > 1 and is_color(right[0])]
    tints = Counter(name for _, name in {(r[0].lower(), " ".join(r[1:]).lower()) for r in tinted})
    names |= {name for name, colors in tints.items() if colors > 1}
    usual = 2 * len(tinted) > len(splits) > 5 and len({right[0].lower() for right in tinted}) > 2
    usual = usual or sum(" ".join(r[1:]).lower() in names for r in tinted) > len(splits) / 2

    def has_color(right: list[str]) -> bool:
        if len(right) < 2 or not is_color(right[0]) or " ".join(right).lower() in names:
            return False
        return usual or " ".join(right[1:]).lower() in names

    return [_around_number(sheet, row, has_color) for row in rows]


def _middle_number(row: Row) -> int:
    """The place of the first number that stands between words; 0 if there is none."""
    return next((i for i in range(1, len(row.cells) - 1) if is_number(row.cells[i])), 0)


def _has_number_between_names(sheet: Sheet, rows: list[Row], splits: list[Any]) -> bool:
    """`splits` has the words to the left and to the right of each middle number."""
    named = [
        (left, right)
        for left, right in splits
        if not is_number(left[0]) and not all(is_color(w) or is_number(w) for w in right)
    ]
    if 2 * len(named) <= sum(any(map(is_number, row.cells)) for row in rows):
        return False
    if any(len(left) == 1 for left, _ in named):
        return True
    # `A B 3 note` and `Los Angeles 21 New York` look alike, but only names turn up on both sides.
    lefts = {" ".join(left).lower() for left, _ in named}
    if any(" ".join(right[skip:]).lower() in lefts for _, right in named for skip in (0, 1)):
        return True
    firsts, seconds = ({left[i] for left, _ in named} for i in (0, 1))
    if firsts & seconds or all(is_flag(right[-1]) for _, right in named):
        return False
    if all(len(left) == 2 for left, _ in named) and all(len(right) == 1 for _, right in named):
        raise sheet.error(rows[-1].line, "cannot tell where the names end; use commas between them")
    return True


def _around_number(sheet: Sheet, row: Row, has_color: Callable[[list[str]], bool]) -> Row:
    at = _middle_number(row)
    if not at:
        return Row(row.line, [" ".join(row.cells)])
    if sum(map(is_number, row.cells)) > 1:
        raise sheet.error(row.line, "cannot tell which number is part of a name; use commas")
    left, right = row.cells[:at], row.cells[at + 1 :]
    color = right.pop(0) if has_color(right) else ""
    return Row(row.line, [" ".join(left), row.cells[at], " ".join(right), color])


def _tidy(sheet: Sheet, row: Row, exact: bool) -> Row:
    if len(row.cells) > MAX_COLUMNS:
        raise sheet.error(row.line, f"the row has over {MAX_COLUMNS:,} columns")
    cells = [cell if cell.isalnum() else _unwrap(cell.strip(), exact) for cell in row.cells]
    while cells and not cells[-1]:
        cells.pop()
    return Row(row.line, cells)


def _unwrap(cell: str, exact: bool) -> str:
    """A cell without the marks that spreadsheets and word processors put round text."""
    if unescaped(cell) != cell:
        return unescaped(cell)
    if exact or len(cell) < 2:
        return cell
    if cell[0] + cell[-1] in _QUOTE_PAIRS:
        return cell[1:-1].strip()
    if cell.startswith('="') and cell.endswith('"'):
        return cell[2:-1]
    return cell[1:] if cell[0] == "'" and is_number(cell[1:]) else cell


def _has_pairs(lines: list[str]) -> bool:
    likely = [parts for parts in map(_pair_parts, lines) if parts and _may_be_a_pair(parts)]
    return 2 * len(likely) > len(lines) and 5 * sum(map(_is_surely_a_pair, likely)) > len(likely)


def _pair_parts(line: str) -> re.Match[str] | None:
    if len(line) > _LONGEST_PAIR_LINE:
        return None
    if _QUOTED_CELL.match(line):
        line = line.replace('"', "")
    if not _CLEAR_DASH.search(line):
        line = _TO.sub(" -> ", line)
    return _LINE.fullmatch(line.strip())


def _may_be_a_pair(parts: re.Match[str]) -> bool:
    """`Saint-Malo 3 Rennes`, and names in aligned columns, are two cities of the usual kind."""
    splits = _splits(parts["pair"])
    if not splits or parts["bracket"]:
        return bool(splits)
    rest = _CELL.findall(parts["rest"])
    if not all(is_color(cell) or is_flag(cell) or is_number(cell) for cell in rest):
        return False
    return not any(map(is_number, parts["pair"].split())) and "  " not in "|".join(splits[0])


def _is_surely_a_pair(parts: re.Match[str]) -> bool:
    """`Winston-Salem Raleigh 3` and `El Paso-Dallas 4` look alike."""
    words = parts["pair"].split()
    if parts["bracket"] or len(words) == 1:
        return True
    is_clear = _CLEAR_DASH.search(parts["pair"]) is not None
    return len(_splits(parts["pair"])) == 1 and (is_clear or len(words) > 2)


def _splits(pair: str) -> list[_Split]:
    """Every way to read two cities. Beside a clearer dash, a hyphen is part of a name."""
    dashes = list(_CLEAR_DASH.finditer(pair)) or list(_HYPHEN.finditer(pair))
    sides = ((pair[: dash.start()], pair[dash.end() :]) for dash in dashes)
    return [(a, b) for a, b in sides if a and b]


def _split_pairs(sheet: Sheet, lines: _Lines, is_city: Callable[[str], bool]) -> list[Row]:
    """Rows of two cities, the number and whatever follows. Titles above them are skipped."""
    parts = {number: _pair_parts(line) for number, line in lines}
    choices = {number: _splits(found["pair"]) for number, found in parts.items() if found}
    ends = _settled(sheet, {number: ways for number, ways in choices.items() if ways}, is_city)
    names = {name_key(name.split()[0]) for pair in ends.values() for name in pair}
    rows = []
    for number, line in lines:
        found = parts[number]
        if found and number in ends:
            measure = found["enclosed"] or found["bare"] or ""
            rows.append(Row(number, [*ends[number], measure, *_CELL.findall(found["rest"])]))
        elif rows or _names_a_city(line, names):
            reason = "expected two cities with a dash between them, as on the other lines"
            raise sheet.error(number, reason, "Mend it, or start it with # if it is a title")
    return rows


def _names_a_city(line: str, first_words: set[str]) -> bool:
    """A damaged first row must not pass for a title."""
    words = set(map(name_key, re.findall(r"\w+", line[:_LONGEST_PAIR_LINE])))
    return any(map(str.isdecimal, line)) and not words.isdisjoint(first_words)


def _settled(
    sheet: Sheet, choices: dict[int, list[_Split]], is_city: Callable[[str], bool]
) -> dict[int, _Split]:
    """Of several hyphens in a line, the names on other lines tell which one parts its cities."""
    ends = {number: ways[0] for number, ways in choices.items() if len(ways) == 1}
    known = {name_key(name) for pair in ends.values() for name in pair}

    def likeliest(ways: list[_Split]) -> list[_Split]:
        counts = [sum(is_city(name) or name_key(name) in known for name in way) for way in ways]
        return [way for way, count in zip(ways, counts, strict=True) if count == max(counts)]

    waiting = [number for number in choices if number not in ends]
    # Down the file and up again, since a name can be learnt from either side.
    for number in (*waiting, *reversed(waiting), *waiting):
        if number not in ends and len(best := likeliest(choices[number])) == 1:
            ends[number] = best[0]
            known.update(map(name_key, best[0]))
    for number in waiting:
        if len(best := likeliest(choices[number])) > 1:
            ways = " or ".join(f"{quoted(a)} to {quoted(b)}" for a, b in best[:2])
            advice = "Put spaces round the dash between the two cities"
            raise sheet.error(number, f"this could be {ways}", advice)
    return ends

"""Lines that join their two cities with a dash, such as `El Paso-Dallas (4) red`."""

import re
from collections.abc import Callable

from fastttr._base.errors import quoted
from fastttr._board.names import name_key
from fastttr._files.reading.meanings import is_color, is_flag, is_number
from fastttr._files.reading.sheet import Row, Sheet

_LONGEST_LINE = 500
_SEPARATORS = r",;:|\t"
_LINE = re.compile(
    rf"(?P<pair>[^{_SEPARATORS}\"]*?[^{_SEPARATORS}\"\s])"
    rf"(?:[\s{_SEPARATORS}]*(?P<bracket>[(\[])(?P<enclosed>\d+)[)\]]"
    rf"|[\s{_SEPARATORS}]+(?P<bare>\d+)(?![^\s{_SEPARATORS}])(?!.*[(\[]\d)(?!\s*[-–—])"
    r"|$)(?P<rest>.*)"
)
_QUOTED_CELL = re.compile(rf'"[^"]*"(?:[{_SEPARATORS}]|$)')
_CELL = re.compile(rf"[^\s{_SEPARATORS}]+")
_CLEAR_DASH = re.compile(r"\s*(?:<?-{1,2}>|--|[–—→↔])\s*|\s+-\s+")
_TO = re.compile(r"(?<=\S) to (?=[^()]*\(\d+\))")
"""Without a number in brackets, the line could be the title Ticket to Ride."""
_HYPHEN = re.compile(r"\s*-\s*")

_Split = tuple[str, str]


def has_pairs(lines: list[str]) -> bool:
    likely = [parts for parts in map(_parts, lines) if parts and _may_be_a_pair(parts)]
    return 2 * len(likely) > len(lines) and 5 * sum(map(_is_surely_a_pair, likely)) > len(likely)


def _parts(line: str) -> re.Match[str] | None:
    if len(line) > _LONGEST_LINE:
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


def split_pairs(
    sheet: Sheet, lines: list[tuple[int, str]], is_city: Callable[[str], bool]
) -> list[Row]:
    """Rows of two cities, the number and whatever follows. Titles above them are skipped."""
    parts = {number: _parts(line) for number, line in lines}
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
    words = set(map(name_key, re.findall(r"\w+", line[:_LONGEST_LINE])))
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

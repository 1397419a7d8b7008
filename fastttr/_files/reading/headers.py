"""The names that people give their columns."""

import re
from collections.abc import Sequence

from fastttr._board.names import name_key
from fastttr._files.reading.cells import is_number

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

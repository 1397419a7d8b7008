"""What the text of one cell can be: a number, a yes or no, colours, or nothing."""

import re

from fastttr._base.errors import FastTTRError, quoted
from fastttr._board.colors import color_name, known_color
from fastttr._board.constants import GRAY

_NUMBER = re.compile(r"[+\-−]?(\d{1,30}([.,]\d{0,30})?|\.\d{1,30})([eE][+\-]\d\d)?")
_GROUPED = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_NOTHING = frozenset(("", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "\\n"))
_YES = frozenset(("1", "true", "t", "yes", "y", "x", "✓", "wahr", "vrai", "ja", "oui"))
_NO = frozenset(("0", "false", "f", "no", "n", "none", "falsch", "faux", "nein", "non"))
_ALSO_GRAY = frozenset(
    ("neutral", "unspecified", "colorless", "colourless", "uncolored", "uncoloured")
)
_SPREADSHEET_ESCAPE = re.compile(r"'+[=+\-@]")
_ERROR = "<error: "
_BETWEEN_COLORS = re.compile(r"[\s/,;+&|]+")


def error_cell(error: str) -> str:
    """What stands for a workbook's error, which must not pass for an empty cell or a name."""
    return f"{_ERROR}{error}>"


def is_error(cell: str) -> bool:
    return cell.startswith(_ERROR)


def is_nothing(cell: str) -> bool:
    return cell.lower() in _NOTHING


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_flag(cell: str) -> bool:
    return cell.lower() in _YES or cell.lower() in _NO


def is_color(cell: str) -> bool:
    words = _BETWEEN_COLORS.split(cell)
    return bool(cell) and all(known_color(word) or word.lower() in _ALSO_GRAY for word in words)


def unescaped(cell: str) -> str:
    """A cell without the apostrophe that keeps a spreadsheet from running it as a formula."""
    return cell[1:] if _SPREADSHEET_ESCAPE.match(cell) else cell


def number(cell: str, what: str) -> int | float:
    """The number in a cell; an int if it is whole."""
    if not is_number(cell):
        found = f"{quoted(cell)}, not a number" if cell else "missing"
        raise FastTTRError(f"{what} is {found}")
    if cell.isdecimal():
        return int(cell)
    value = float(cell.replace(",", ".").replace("−", "-"))
    return int(value) if value.is_integer() else value


def coordinate(cell: str, axis: str) -> float:
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        raise FastTTRError(f"{axis} is {quoted(cell)}, not a number") from None


def may_be_thousands(cell: str) -> bool:
    """Whether the cell is like 1.000, which is one to some and a thousand to others."""
    return _GROUPED.fullmatch(cell) is not None


def flag(cell: str, what: str, yes: str, no: tuple[str, ...] = ()) -> bool:
    """A yes or no. `yes` and `no` are the further words that this column may use."""
    word = str(number(cell, what)) if is_number(cell) else cell.lower()
    if word in _YES or word == yes:
        return True
    if word in _NO or word in _NOTHING or word in no:
        return False
    raise FastTTRError(f"{what} is {quoted(cell)}; write {yes!r}, yes or no")


def color_words(cell: str) -> list[str]:
    return [word for word in _BETWEEN_COLORS.split(cell) if word]


def color_of(word: str) -> str:
    return GRAY if word.lower() in _ALSO_GRAY else color_name(word)

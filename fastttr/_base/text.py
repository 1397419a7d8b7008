"""How all results and commands print: their wording, and their layout by Rich in 80 columns.

Users' text is never read as markup. Rich is imported only when something is printed.
"""

import functools
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

WIDTH = 80
_NOTE = re.compile(r" \([^()]{1,32}\)")
_GLUE = "\u2800"
"""A blank at which Rich does not break a line."""
_NARROWEST_TEXT = 12
# Control characters, line separators, overrides of the text's direction, and what is no character.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if abs(number) == 1 else plural or noun + 's'}"


def listed(words: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def plain(value: object) -> str:
    """`value` as one line that cannot steer a terminal: such codes are spelt out as escapes."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], str(value))


def wrapped(text: object, indent: str = "", hanging: str = "") -> str:
    """A paragraph. Every line starts with `indent`, and all but the first with `hanging` too.

    A short note, as in "Denver–Omaha (4 pink)", stays whole and beside its word.
    """
    from rich.text import Text

    paragraph = Text(plain(text))
    if len(indent) + paragraph.cell_len <= WIDTH:
        return indent + paragraph.plain
    paragraph.plain = _NOTE.sub(lambda note: note[0].replace(" ", _GLUE), paragraph.plain)
    lines = paragraph.wrap(_console(), WIDTH - len(indent + hanging), overflow="fold")
    joined = f"\n{indent}{hanging}".join(line.plain.rstrip() for line in lines)
    return indent + joined.replace(_GLUE, " ")


def wrapped_lines(text: object) -> str:
    """Each line as a paragraph of its own, which goes on indented."""
    lines = [(line, line.lstrip(" ")) for line in str(text).split("\n")]
    return "\n".join(wrapped(words, line.removesuffix(words), "  ") for line, words in lines)


def text_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Aligned columns that fit a line. One whose header starts with ">" is aligned to the right."""
    from rich.table import Table
    from rich.text import Text

    body = [[Text(plain(cell)) for cell in row] for row in rows]
    table = Table(box=None, padding=(0, 2, 0, 0), pad_edge=False)
    for header in headers:
        side: Any = "right" if header.startswith(">") else "left"
        table.add_column(Text(plain(header.removeprefix(">"))), justify=side, overflow="fold")
    for row in body:
        table.add_row(*row)
    _narrow_to_fit(table)
    lines = _console().render_lines(table, pad=False)
    return "\n".join("".join(piece.text for piece in line).rstrip() for line in lines)


def column_table(columns: Mapping[str, Iterable[object] | None]) -> str:
    """A `text_table` from each header's cells. A column that is None is left out."""
    shown = {header: cells for header, cells in columns.items() if cells is not None}
    return text_table(list(shown), zip(*shown.values(), strict=True))


def _narrow_to_fit(table: Any) -> None:
    """Headings wrap first, and then text. Left alone, Rich would fold numbers as readily."""
    whole_cells, whole_numbers = [], []
    for column in table.columns:
        unbroken = [*column.header.split(" "), *column.cells]
        needed = min(max((text.cell_len for text in unbroken), default=0), WIDTH)
        column.width = max(1, needed, min(column.header.cell_len, WIDTH))
        whole_cells.append(needed)
        whole_numbers.append(needed if column.justify == "right" else min(needed, _NARROWEST_TEXT))
    room = WIDTH - 2 * (len(table.columns) - 1)
    for least in (whole_cells, whole_numbers, [2] * len(whole_cells)):
        while sum(column.width for column in table.columns) > room:
            spare = [each.width - floor for each, floor in zip(table.columns, least, strict=True)]
            if max(spare) <= 0:
                break
            table.columns[spare.index(max(spare))].width -= 1


@functools.cache
def _console() -> Any:
    from rich.console import Console

    return Console(width=WIDTH, color_system=None, force_jupyter=False, legacy_windows=False)

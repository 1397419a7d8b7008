"""Bots' performances as tables: for people, and for pandas."""

from collections.abc import Sequence
from typing import Any

from fastttr._base.results import text_table
from fastttr._simulation.intervals import estimate_columns
from fastttr._simulation.schedule import Performance
from fastttr._simulation.wording import MARGIN_NOTE, brief_column

FOOTNOTE = f"{MARGIN_NOTE} A tie for first place shares the win."


def table(bots: Sequence[Performance], ratings: Sequence[int] = ()) -> str:
    """A row for each bot."""
    cells: dict[str, Sequence[object]] = {
        "Bot": [bot.bot for bot in bots],
        ">Wins": brief_column([bot.win_rate for bot in bots]),
        ">Rating": ratings,
        ">Score": brief_column([bot.mean_score for bot in bots]),
        ">Tickets completed": brief_column([bot.completion_rate for bot in bots]),
        ">Version": ["" if bot.version is None else bot.version for bot in bots],
    }
    if not ratings:
        del cells[">Rating"]
    return text_table(list(cells), zip(*cells.values(), strict=True))


def columns(bots: Sequence[Performance]) -> dict[str, list[Any]]:
    """A row for each bot."""
    found = {name: [getattr(bot, name) for bot in bots] for name in ("bot", "version", "games")}
    for name in ("win_rate", "mean_score", "completion_rate"):
        found |= estimate_columns(name, [getattr(bot, name) for bot in bots], None)
    return found

"""Bots' performances as tables: for people, and for pandas."""

from collections.abc import Sequence
from typing import Any

from fastttr._simulation.intervals import estimate_columns
from fastttr._simulation.schedule import Performance

HEADERS = ("Bot", ">Version", ">Wins", ">Score", ">Tickets completed")
FOOTNOTE = "In brackets: 95% intervals, over deals. A tie for first place shares the win."


def cells(bot: Performance) -> tuple[object, ...]:
    """A row under HEADERS."""
    row = bot.bot, bot.version, bot.win_rate, bot.mean_score, bot.completion_rate
    return tuple("" if cell is None else cell for cell in row)


def columns(bots: Sequence[Performance]) -> dict[str, list[Any]]:
    """A row for each bot."""
    table = {name: [getattr(bot, name) for bot in bots] for name in ("bot", "version", "games")}
    for name in ("win_rate", "mean_score", "completion_rate"):
        table |= estimate_columns(name, [getattr(bot, name) for bot in bots], None)
    return table

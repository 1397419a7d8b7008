"""`compare_boards`, and its result.

Game i has one seed on both boards. Where that gives like deals, the luck of the deal cancels, so
the interval of a change allows for the measured correlation between the two.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.results import Result
from fastttr._base.text import counted, wrapped
from fastttr._base.values import Z
from fastttr._board.board import Board
from fastttr._board.names import name_key
from fastttr._board.pieces import Route, kind_of
from fastttr._bots.catalog import BotLike
from fastttr._design.counts import Setup, StudyTally, bonus_names, colors_of, tournament_of
from fastttr._design.study import SHOWN_ROWS, Study, heat_title, seed_and_bots, study_of
from fastttr._design.tables import ChangeRow, Table, name_of, words
from fastttr._rendering.picture import Picture, render
from fastttr._simulation.chunks import Progress, Workers
from fastttr._simulation.intervals import ShareSums, brief, difference, products
from fastttr._simulation.tournament import Figure, add_sums

_NOT_COMPARED = {("seats", "tickets_held"), ("seats", "completed"), ("seats", "holder_win_rate")}
"""A study's table of seats does not show them."""


@dataclass(frozen=True, repr=False)
class BoardComparison(Result):
    """Two studies, and tables of their changes, with a row for each item and measure.

    Attributes
    ----------
    before, after : Study
    overall, tickets, routes, colors, chokepoints, seats, bonuses : Table of ChangeRow
        An item that only one board has gets no `change`.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> edited = usa.replace(routes=usa.routes[1:])
    >>> comparison = ttr.compare_boards(usa, edited, ["greedy", "greedy"], games=10)
    >>> len(comparison.before.routes), len(comparison.after.routes)
    (100, 99)
    """

    before: Study
    after: Study
    overall: Table[ChangeRow]
    tickets: Table[ChangeRow]
    routes: Table[ChangeRow]
    colors: Table[ChangeRow]
    chokepoints: Table[ChangeRow]
    seats: Table[ChangeRow]
    bonuses: Table[ChangeRow]

    def heat_map(self, measure: str = "claimed", title: str | None = None) -> Picture:
        """The later board, shaded by the change in percentage points. New routes have no value.

        Parameters
        ----------
        measure : "claimed" or "claimed_by_winner"
            Any other raises `FastTTRError`.
        title : str, optional
            By default, it says what is shown.
        """
        what, heat = heat_title(measure), np.full(len(self.after.routes), np.nan)
        for row in self.routes:
            if row.measure == measure and row.change:
                heat[row.id_after] = 100 * row.change.value
        if title is None:
            title = f"{self.after.board}: change in the % of games in which a route is {what}"
        return render(self.after._board, heat=heat, title=title)

    def __str__(self) -> str:
        sections = [
            "\n".join(wrapped(line, hanging="  ") for line in self._findings()),
            wrapped(f"{counted(self.after.games, 'game')} on each, {seed_and_bots(self.after)}"),
            f"Overall\n{self.overall}",
            f"Seats\n{self.seats}",
            f"Bonuses\n{self.bonuses}" if self.bonuses else "",
            _significant_changes("Tickets", self.tickets),
            _significant_changes("Routes", self.routes),
            _significant_changes("Colours", self.colors),
            _significant_changes("Chokepoints", self.chokepoints),
            "By chance alone, up to 1 in 20 of the figures that did not change will seem to.",
        ]
        return "\n\n".join(filter(None, sections))

    def _findings(self) -> Iterator[str]:
        tables = self.overall, self.seats, self.bonuses, self.tickets, self.routes, self.colors
        compared = [row for table in (*tables, self.chokepoints) for row in table if row.change]
        clear = [row for row in compared if _significance(row) > 1]
        yield (
            f"From {self.before.board} to {self.after.board}, "
            f"{len(clear):,} of {len(compared):,} figures change clearly."
        )
        if clear:
            row = max(clear, key=_significance)
            assert row.change
            yield f"The clearest: {name_of(row)}, {words(row.measure)}, {brief(row.change)}."
        yield from self.before._style_findings("Styles before")
        yield from self.after._style_findings("Styles after")

    def __repr__(self) -> str:
        return f"<BoardComparison from {self.before.board} to {self.after.board}>"


class _Pair(NamedTuple):
    """An item, and its row on each board that has it."""

    label: str
    before: int | None
    after: int | None


class _Item(NamedTuple):
    label: str
    key: tuple[Hashable, ...]
    """What it is, and then details, of which the last are the first to be overlooked."""


@dataclass
class _Tallies:
    before: StudyTally = field(default_factory=StudyTally)
    after: StudyTally = field(default_factory=StudyTally)
    crossed: dict[Figure, Any] = field(default_factory=dict)
    """The sums of products: [hits or trials before, hits or trials after, pairs]."""

    def add(self, other: _Tallies) -> None:
        self.before.add(other.before)
        self.after.add(other.after)
        add_sums(self.crossed, other.crossed)


def compare_boards(
    before: Board,
    after: Board,
    bots: Sequence[BotLike] | None = None,
    games: int = 10_000,
    seed: int = 0,
    threads: int | None = None,
    executor: Executor | None = None,
    *,
    progress: Progress | None = None,
    styles: Sequence[BotLike] | None = None,
    players: int | None = None,
) -> BoardComparison:
    """Study two versions of a board, and estimate every change.

    Parameters
    ----------
    before, after : Board
        Their routes and tickets are matched by their places, whatever the ids.
    games : int
        How many to play on each board.
    bots, seed, threads, executor, progress, styles, players
        As for `study`.

    Returns
    -------
    BoardComparison
        Each change is `after` less `before`.

    Raises
    ------
    FastTTRError, BotError
        As for `simulate`.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> edited = usa.replace(routes=usa.routes[1:])
    >>> comparison = ttr.compare_boards(usa, edited, ["greedy", "greedy"], games=10)
    >>> [row.measure for row in comparison.overall]
    ['score', 'winning_score', 'turns', 'tickets_held', 'completed']
    """
    workers = Workers(threads, executor, progress)
    tournament = tournament_of(after, bots, styles, players, seed)
    old, new = (Setup.of(replace(tournament, board=board), games) for board in (before, after))
    old_items, new_items = _items(old), _items(new)
    pairs = {table: _pair(old_items[table], new_items[table]) for table in old_items}
    shared = {table: _shared_rows(pairs[table]) for table in pairs}
    total = tournament.run(workers, partial(_tally_both, old, new, shared), new.games)
    tables = {t: Table("changes", tuple(_changes(t, pairs[t], total))) for t in pairs}
    return BoardComparison(study_of(old, total.before), study_of(new, total.after), **tables)


def _pair(old: list[_Item], new: list[_Item]) -> list[_Pair]:
    """The old items in order, and then those that are new. Ids play no part."""
    found: dict[int, int] = {}
    left = dict(enumerate(new))
    # The closest likenesses go first, so that a double route's unchanged half finds itself.
    for depth in range(max((len(item.key) for item in old), default=0), 0, -1):
        for i, item in enumerate(old):
            alike = (j for j, other in left.items() if other.key[:depth] == item.key[:depth])
            if i not in found and (j := next(alike, None)) is not None:
                found[i] = j
                del left[j]
    pairs = [_Pair(item.label, i, found.get(i)) for i, item in enumerate(old)]
    return pairs + [_Pair(item.label, None, j) for j, item in left.items()]


def _items(setup: Setup) -> dict[str, list[_Item]]:
    board = setup.board
    return {
        "overall": [_Item("all", ("all",))],
        "tickets": list(_tickets(board)),
        "routes": [_between(r, f" ({r.color})", *kind_of(r)) for r in board.routes],
        "colors": [_Item(color, (color,)) for color in colors_of(board)],
        "chokepoints": [_between(board.routes[ids[0]], "") for ids in setup.links.routes],
        "seats": [_Item(f"seat {seat}", (seat,)) for seat in range(setup.tournament.players)],
        "bonuses": [_Item(name, (name,)) for name in bonus_names(board)],
    }


def _tickets(board: Board) -> Iterator[_Item]:
    """Copies of a card are numbered, and are matched in order."""
    copies: Counter[Hashable] = Counter()
    for ticket in board.tickets:
        # It is known by the places of all its choices, since new points can change the lowest.
        points = {frozenset(map(name_key, (a, b))): worth for a, b, worth in ticket.choices}
        spellings = frozenset(frozenset((a, b)) for a, b, _ in ticket.choices)
        key = frozenset(points), ticket.long, frozenset(points.items()), spellings
        label = f"{ticket.city_a}–{' or '.join(str(end) for _, end, _ in ticket.choices)}"
        copies[key] += 1
        yield _Item(f"{label} (copy {copies[key]})" if copies[key] > 1 else label, key)


def _between(route: Route, note: str, *details: Hashable) -> _Item:
    cities = route.city_a, route.city_b
    # Exact spellings come last, for a board on which two cities differ only by an accent.
    key = frozenset(map(name_key, cities)), *details, frozenset(cities)
    return _Item(f"{route.city_a}–{route.city_b}{note}", key)


def _shared_rows(pairs: list[_Pair]) -> Ints:
    """[2, pairs]: the rows of the items that both boards have."""
    rows = [(pair.before, pair.after) for pair in pairs if None not in pair]
    return np.array(rows, np.int64).reshape(-1, 2).T


def _tally_both(
    old: Setup, new: Setup, shared: dict[str, Ints], start: int, stop: int, halt: Ints
) -> _Tallies:
    part = _Tallies()
    blocks = zip(old.play(start, stop, halt), new.play(start, stop, halt), strict=False)
    for (before, old_scores), (after, new_scores) in blocks:
        part.before.count_games(before, old_scores)
        part.after.count_games(after, new_scores)
        for figure in (f for f in before if f[0] in shared and f not in _NOT_COMPARED):
            old_rows, new_rows = shared[figure[0]]
            xs = [x[:, old_rows] for x in before[figure]]
            ys = [y[:, new_rows] for y in after[figure]]
            add_sums(part.crossed, {figure: np.array([[products(x, y) for y in ys] for x in xs])})
    return part


def _changes(table: str, pairs: list[_Pair], total: _Tallies) -> Iterator[ChangeRow]:
    figures = [figure for figure in total.crossed if figure[0] == table]
    has_ids, shared = table in ("tickets", "routes"), 0
    for label, i, j in pairs:
        for figure in figures:
            before = None if i is None else total.before.estimate(figure, i)
            after = None if j is None else total.after.estimate(figure, j)
            change = None
            if before and after and i is not None and j is not None:
                sums = total.before.sums_of(figure, i), total.after.sums_of(figure, j)
                correlation = _correlation(*sums, total.crossed[figure][:, :, shared])
                change = difference(after, before, correlation)
            ids = (i, j) if has_ids else (None, None)
            yield ChangeRow(label, figure[1], *ids, before, after, change)
        if i is not None and j is not None:
            shared += 1


def _correlation(first: ShareSums, second: ShareSums, crossed: Any) -> float:
    """Of the two figures' errors, game by game. Few games pull it towards 0."""
    spread = math.sqrt(first.residuals) * math.sqrt(second.residuals)
    if not spread:
        return 0.0
    weights = [np.array([sums.trials, -sums.hits], object) for sums in (first, second)]
    covariance, games = int(weights[0] @ crossed @ weights[1]), min(first.groups, second.groups)
    return covariance / spread * games / (games + Z**2)


def _significance(row: ChangeRow) -> float:
    """Over 1 if the change's interval leaves out 0."""
    change = row.change
    if change is None or not change.value:
        return 0.0
    margin = change.value - change.low if change.value > 0 else change.high - change.value
    return abs(change.value) / margin if margin else math.inf


def _significant_changes(title: str, table: Table[ChangeRow]) -> str:
    clear = sorted(
        (row for row in table if _significance(row) > 1), key=_significance, reverse=True
    )
    lines = [f"{title}: the intervals of {len(clear)} of {len(table)} changes leave out 0."]
    added = [row.item for row in table if row.id_before is None and row.id_after is not None]
    removed = [row.item for row in table if row.id_after is None and row.id_before is not None]
    for word, items in (("Added", added), ("Removed", removed)):
        if items:
            lines.append(wrapped(f"{word}: {_first_few(items)}.", hanging="  "))
    if clear:
        lines.append(str(table._with(clear[:SHOWN_ROWS])))
    return "\n".join(lines)


def _first_few(items: list[str]) -> str:
    distinct = list(dict.fromkeys(items))
    shown, rest = ", ".join(distinct[:SHOWN_ROWS]), len(distinct) - SHOWN_ROWS
    return f"{shown}, and {rest:,} more" if rest > 0 else shown

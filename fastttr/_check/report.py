"""What was read from a board's files, and what in them is likely a mistake."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fastttr._base.errors import FastTTRError
from fastttr._base.results import Result
from fastttr._base.text import WIDTH, counted, plain, wrapped_lines
from fastttr._board.board import Board
from fastttr._board.cards import pack_of
from fastttr._board.constants import GRAY, ROW, UNREACHABLE
from fastttr._board.names import City, near_duplicates
from fastttr._board.pieces import places_of, printed_points
from fastttr._board.rules import Rules
from fastttr._check.comparison import Comparison, Costs, choice_costs, compare, references
from fastttr._files.catalog import Source, built_in_root
from fastttr._files.load import Reading, read_board
from fastttr._files.reading.meanings import ColumnNames, checked_meanings
from fastttr._files.reading.sheet import Table
from fastttr._map_rules import MAP_RULES
from fastttr._queries.inputs import closes_twins

_FULLEST = 0.9
"""The share of the track that the players' trains may fill. No printed map is above 0.76."""
_SHOWN = 20
_SHOWN_DIFFERENCES = 200
_HEADINGS = {
    "misspelt": "Tickets that name an unknown city, and are left out",
    "near_duplicate": "Names that may be one city",
    "cut_off": "Cities cut off from the rest",
    "impossible_ticket": "Tickets that cannot be completed",
    "repeated_ticket": "Repeated tickets",
    "points": "Points that differ from the shortest path (some printed cards do)",
    "unscored_length": "Lengths with no score in the rules",
    "missing_color": "Colours that no train card has",
    "unfit_rule": "Rules that do not fit the map",
    "too_small": "The map is too small for its players and trains",
    "short_deal": "Too few tickets or cards to deal",
}


@dataclass(frozen=True)
class Finding(Result):
    """A likely mistake that `check_board` found.

    Attributes
    ----------
    kind : str
        - "misspelt": a ticket names an unknown city. It is left out here; `load_board` refuses it.
        - "near_duplicate": two names may be one city, and no coordinates set them apart.
        - "cut_off": cities have no path to the largest part of the board.
        - "impossible_ticket": a ticket or one of its choices has no path, or needs more trains
          than a player has.
        - "repeated_ticket": two tickets join the same places. Tickets with several choices may
          have copies.
        - "points": points differ from the shortest path, as they do on a few printed cards. Each
          choice is checked, and mountains count as trains.
        - "unscored_length": the rules give no score for a route's length.
        - "missing_color": routes have a colour that no train card has.
        - "unfit_rule": a ferry takes more locomotives than the game has, or a tie-break counts
          something that the map lacks.
        - "too_small": the players' trains would fill over 90% of the track that they can claim.
        - "short_deal": there are too few tickets or cards to deal.
    message : str
        What is wrong, and where.

    Examples
    --------
    >>> board = ttr.Board([("Ayr", "Bath", 2), ("Bath", "Cork", 12)])
    >>> ttr.check_board(board).findings[0]
    Finding(kind='unscored_length', message='length 12 is not in the rule route_points')
    """

    kind: str
    message: str

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True, repr=False)
class BoardReport:
    """What `check_board` found. Printing shortens long lists; `to_dict` has them whole.

    Attributes
    ----------
    board : Board
        The board as it was read, without any tickets that name an unknown city.
    files : tuple of dict
        For each file, its encoding, its layout, and the column that each meaning was read from.
    notes : tuple of str
        What was read by a guess. `load_board` gives these as warnings.
    findings : tuple of Finding
        The likely mistakes.
    comparison : Comparison or None
        What differs from the board named by `against`.

    Examples
    --------
    >>> report = ttr.check_board("london")
    >>> report.counts["total_length"], report.findings
    (95, ())
    """

    board: Board
    files: tuple[dict[str, Any], ...]
    notes: tuple[str, ...]
    findings: tuple[Finding, ...]
    comparison: Comparison | None

    @property
    def counts(self) -> dict[str, int]:
        """The board's totals, by name. `ticket_points` adds up printed points only.

        `mountains`, `border_points`, `districts`, `attractions` and the pieces of the maps' rules
        are there only on a board that has some.
        """
        board = self.board
        return {
            "cities": len(board.cities),
            "routes": len(board.routes),
            "pairs": len(board._routes_by_pair),
            "total_length": sum(route.length for route in board.routes),
            "tickets": len(board.tickets),
            "ticket_points": sum(printed_points(ticket) or 0 for ticket in board.tickets),
            **_rare_counts(board),
        }

    def to_dict(self) -> dict[str, Any]:
        """The whole report as plain JSON values."""
        return {
            "board": self.board.name,
            "counts": self.counts,
            "files": [dict(file) for file in self.files],
            "notes": list(self.notes),
            "findings": [finding.to_dict() for finding in self.findings],
            "comparison": self.comparison and self.comparison.to_dict(),
        }

    def __repr__(self) -> str:
        paragraphs = map(plain, map(_with_short_paths, self._paragraphs()))
        return wrapped_lines("\n".join(paragraphs))

    def _paragraphs(self) -> Iterator[str]:
        n = self.counts
        points = f" worth {counted(n['ticket_points'], 'point')}" if n["ticket_points"] else ""
        yield (
            f"{self.board.name}: {n['cities']:,} cities, {counted(n['routes'], 'route')} "
            f"({counted(n['pairs'], 'pair')} of cities, {counted(n['total_length'], 'car')}), "
            f"{counted(n['tickets'], 'ticket')}{points}"
        )
        if rare := _rare_counts(self.board):
            plurals = {name.replace("_", " "): count for name, count in rare.items()}
            pieces = (
                counted(n, re.sub("ies$", "y", name).removesuffix("s"), name)
                for name, n in plurals.items()
            )
            yield f"It has {', '.join(pieces)}."
        for file in self.files:
            yield from _file_lines(file)
        yield from _section("Notes", self.notes)
        for kind, heading in _HEADINGS.items():
            yield from _section(heading, [f for f in self.findings if f.kind == kind])
        if self.comparison:
            yield from _comparison_lines(self.comparison)
        elif not self.findings:
            yield from ("", "No likely mistakes.")


def check_board(
    source: Board | Source,
    tickets: Source | None = None,
    *,
    cities: Source | None = None,
    rules: Rules | Mapping[str, Any] | Source | None = None,
    against: Board | str | None = None,
    columns: ColumnNames | None = None,
    ticket_columns: ColumnNames | None = None,
    city_columns: ColumnNames | None = None,
    colors: Mapping[Any, str] | None = None,
    tables: Mapping[str, str | None] | None = None,
    encoding: str | None = None,
) -> BoardReport:
    """Report how a board was read, and its likely mistakes.

    Parameters
    ----------
    source : Board, str or path
        A board, or whatever `load_board` takes.
    tickets, cities, rules, columns, ticket_columns, city_columns, colors, tables : optional
        As in `load_board`. They cannot go with a `Board`.
    encoding : str, optional
        As in `load_board`.
    against : Board or str, optional
        A board to compare with, or a built-in one such as "usa" or "usa:mega". If no deck is
        named, the tickets are compared with the nearest deck. A city that it lacks is compared as
        its likely match, and a border point as its country. Colours, double routes, tunnels,
        ferries, mountains, `any_cards`, points, long tickets, districts, attractions and what the
        maps' rules add are compared only if the files record some.

    Raises
    ------
    FastTTRError
        If the files cannot be read at all. Lesser faults are findings in the report.

    Examples
    --------
    >>> print(ttr.check_board(ttr.Board([("Ayr", "Bath", 2)], cities=["Ayr", "Bath", "Cork"])))
    board: 3 cities, 1 route (1 pair of cities, 2 cars), 0 tickets
    <BLANKLINE>
    Cities cut off from the rest:
      Cork has no route
    <BLANKLINE>
    The map is too small for its players and trains:
      2 players have 90 trains, and can claim only 2 cars of track; add routes
    """
    decks = None if against is None else references(against)
    meanings = columns, ticket_columns, city_columns, colors, tables, encoding
    if isinstance(source, Board):
        if any(given is not None for given in (tickets, cities, rules, *meanings)):
            raise FastTTRError("a Board has its own tickets, cities and rules; use board.replace")
        reading = Reading(source)
    else:
        reading = read_board(source, tickets, cities, rules, checked_meanings(*meanings))
    costs = choice_costs(reading.board)
    notes = list(reading.notes)
    if reading.misspelt and decks:
        notes.append("tickets that are left out count as missing in the comparison")
    return BoardReport(
        reading.board,
        tuple(map(_file_facts, reading.files)),
        tuple(notes),
        tuple(_findings(reading, costs)),
        compare(reading, decks, costs) if decks else None,
    )


def _file_facts(table: Table) -> dict[str, Any]:
    sheet = table.sheet
    header = ", with a header" if table.header else ", with no header"
    return {
        "path": str(sheet.path),
        "kind": table.kind,
        "encoding": sheet.encoding,
        "layout": sheet.layout + ("" if sheet.has_field_names else header),
        "rows": len(table.rows),
        "columns": table.labels(),
        "ignored": list(map(table.label, table.unused())),
    }


def _findings(reading: Reading, costs: Costs) -> Iterator[Finding]:
    board = reading.board
    yield from (Finding("misspelt", message) for message in reading.misspelt)
    yield from _similar_names(board)
    yield from _cut_off(board)
    yield from _ticket_findings(board, reading.ticket_places, costs)
    yield from _unfit_rules(board)
    yield from (Finding("too_small", message) for message in _crowding(board))
    yield from (Finding("short_deal", message) for message in short_deals(board))


def _similar_names(board: Board) -> Iterator[Finding]:
    # A country's border points are bound to have similar names.
    cities = [city for city in board.cities if city not in board._places.country_of]
    points = dict(zip(board.cities, board.coordinates or (), strict=False))
    for a, b in near_duplicates([*cities, *board.countries]):
        # Jaipur and Raipur are two cities, and their coordinates say so.
        are_apart = a in points and b in points and points[a] != points[b]
        if not are_apart:
            yield Finding("near_duplicate", f"{a!r} and {b!r}")


def _cut_off(board: Board) -> Iterator[Finding]:
    labels = board._compiled.components
    islands: dict[int, list[City]] = {}
    for city_id in np.flatnonzero(labels != np.bincount(labels).argmax()).tolist():
        islands.setdefault(int(labels[city_id]), []).append(board.cities[city_id])
    for island in islands.values():
        names = ", ".join(map(str, island[:_SHOWN]))
        more = f" and {len(island) - _SHOWN:,} more" if len(island) > _SHOWN else ""
        state = "has no route" if len(island) == 1 else "are joined only to each other"
        yield Finding("cut_off", f"{names}{more} {state}")


def _ticket_findings(board: Board, places: Sequence[str], all_costs: Costs) -> Iterator[Finding]:
    trains = board.rules.trains
    may_be_more = any(rule.makes_paths_dearer for rule in board._map_rules)
    seen: set[frozenset[City]] = set()
    for i, (ticket, costs) in enumerate(zip(board.tickets, all_costs, strict=True)):
        place = f"{places[i]}: " if places else ""
        ends = places_of(ticket)
        # Printed decks do hold copies of tickets with several choices.
        if len(ends) == 1:
            if frozenset(ends[0]) in seen:
                name = f"{place}{ticket.city_a}–{ticket.city_b}"
                yield Finding("repeated_ticket", f"{name} is already in the deck")
            seen.add(frozenset(ends[0]))
        for choice, ((start, end), cars) in enumerate(zip(ends, costs, strict=True)):
            name = f"{place}{start}–{end}"
            if cars >= UNREACHABLE:
                yield Finding("impossible_ticket", f"{name} has no path")
                continue
            if cars > trains:
                message = f"{name} needs {cars} trains; a player has {trains}"
                yield Finding("impossible_ticket", message)
            points = None if printed_points(ticket) is None else ticket.choices[choice][2]
            if points is not None and (points < cars or (points > cars and not may_be_more)):
                yield Finding("points", f"{name} is worth {points}; its shortest path is {cars}")


def _unfit_rules(board: Board) -> Iterator[Finding]:
    rules = board.rules
    for length in sorted({route.length for route in board.routes} - set(dict(rules.route_points))):
        yield Finding("unscored_length", f"length {length} is not in the rule route_points")
    for color, count in Counter(route.color for route in board.routes).items():
        if color not in (GRAY, *rules.card_colors):
            what = f"{color}, the colour of {counted(count, 'route')}"
            yield Finding("missing_color", f"{what}, is not in the rule card_colors")
    unpayable = sum(route.locomotives > rules.locomotive_cards for route in board.routes)
    if unpayable and not rules.cards_for_locomotive:
        ferries = "1 ferry takes" if unpayable == 1 else f"{unpayable:,} ferries take"
        message = f"{ferries} more locomotives than the rule locomotive_cards gives"
        yield Finding("unfit_rule", message)
    for piece in ("mountains", *(rule.name for rule in MAP_RULES)):
        if f"most_{piece}" in rules.tie_breaks and piece not in _rare_counts(board):
            message = f"the tie-break most_{piece} decides nothing, as the map has no {piece}"
            yield Finding("unfit_rule", message)


def _crowding(board: Board) -> Iterator[str]:
    """A message for each run of player counts whose trains would all but fill the map."""
    trains, was_crowded = board.rules.trains, False
    for players in _player_counts(board):
        track = _track(board, players)
        is_crowded = players * trains > _FULLEST * track
        if is_crowded and not was_crowded:
            has_twins = len(board._routes_by_pair) < len(board.routes)
            are_closed = has_twins and closes_twins(board, players)
            why = " while double routes are closed" if are_closed else ""
            yield (
                f"{players} players have {counted(players * trains, 'train')}, and can claim only "
                f"{counted(track, 'car')} of track{why}; {_remedy(board)}"
            )
        was_crowded = is_crowded


def short_deals(board: Board) -> Iterator[str]:
    """A line for each pile that runs out in the deal, with the fewest players that empty it."""
    rules, long = board.rules, sum(ticket.long for ticket in board.tickets)
    piles = [("train card", int(pack_of(rules).sum()), rules.starting_hand, ROW)]
    if board.tickets:  # Routes are often checked before there is a deck.
        regular = len(board.tickets) - (0 if rules.mixed_tickets else long)
        piles.append(("ticket", regular, rules.first_tickets, 0))
        piles.append(("long ticket", long, rules.first_long_tickets, 0))
    for noun, present, each, laid_out in piles:
        for players in _player_counts(board):
            if (needed := players * each + laid_out) > present:
                yield (
                    f"the deal for {players} players takes {counted(needed, noun)}, and the "
                    f"pile has {present:,}"
                )
                break


def _player_counts(board: Board) -> range:
    return range(max(2, board.rules.min_players), board.rules.max_players + 1)


def _track(board: Board, players: int) -> int:
    """The most cars that can be laid. No player may claim two routes between the same cities."""
    most = 1 if closes_twins(board, players) else players
    return sum(
        sum(sorted(board.routes[i].trains for i in ids)[-most:])
        for ids in board._routes_by_pair.values()
    )


def _remedy(board: Board) -> str:
    fitting = min(int(_FULLEST * _track(board, n) / n) for n in _player_counts(board))
    if fitting <= board.rules.last_round_trains:
        return "add routes"
    return f"add routes, or set the rule trains to {fitting:,} or fewer"


def _rare_counts(board: Board) -> dict[str, int]:
    """The totals that most boards have none of. Only those that are not 0 are given."""
    counts = {
        "mountains": sum(route.mountains for route in board.routes),
        "border_points": len(board._places.country_of),
        "districts": len(board.districts),
        "attractions": len(board.attractions),
    }
    for rule in board._map_rules:
        counts |= rule.pieces(board)
    return {name: count for name, count in counts.items() if count}


def _with_short_paths(text: str) -> str:
    """Where the built-in boards are installed is of no interest."""
    return text.replace(f"{built_in_root()}{os.sep}", "")


def _file_lines(file: dict[str, Any]) -> Iterator[str]:
    yield ""
    path = _with_short_paths(file["path"])
    rows = f"{counted(file['rows'], 'row')} of {file['kind']}"
    heading = f"{path}: {rows}"
    yield from [heading] if len(heading) <= WIDTH else [path, f"  {rows}"]
    yield "  " + ", ".join(filter(None, (file["encoding"], file["layout"])))
    if file["columns"]:
        yield "  " + ", ".join(f"{meaning} = {label}" for meaning, label in file["columns"].items())
    if file["ignored"]:
        yield "  ignored: " + ", ".join(_shortened(file["ignored"], _SHOWN))


def _comparison_lines(comparison: Comparison) -> Iterator[str]:
    name = comparison.board + (f":{comparison.deck}" if comparison.deck else "")
    count = len(comparison.differences)
    yield ""
    yield f"Against {name}: {counted(count, 'difference') if count else 'no differences'}"
    renamed = [f"{a!r} is compared as {b!r}" for a, b in comparison.renamed.items()]
    for line in (
        *_shortened(comparison.differences, _SHOWN_DIFFERENCES),
        *(f"note: {note}" for note in (*_shortened(renamed, _SHOWN), *comparison.notes)),
    ):
        yield f"  {line}"


def _section(heading: str, items: Sequence[object]) -> Iterator[str]:
    if items:
        yield from ("", f"{heading}:", *(f"  {line}" for line in _shortened(items, _SHOWN)))


def _shortened(items: Sequence[object], limit: int) -> list[str]:
    more = [f"... and {len(items) - limit:,} more"] if len(items) > limit else []
    return [*map(str, items[:limit]), *more]

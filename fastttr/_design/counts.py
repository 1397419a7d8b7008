"""What a study counts in each game, and the running sums of those counts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, quoted
from fastttr._board.board import Board, require_board
from fastttr._board.constants import COLORS, FREE, GRAY, OTHER, UNREACHABLE
from fastttr._bots.catalog import BotLike, load_bot
from fastttr._bots.contract import Bot
from fastttr._game.setup import checked_players
from fastttr._queries.inputs import closes_twins
from fastttr._queries.paths import ticket_costs
from fastttr._simulation.chunks import checked_games
from fastttr._simulation.match import WIN, Played, load_bots, parts_of_win
from fastttr._simulation.tournament import Counts, Tally, Tournament, count_of, seat_counts
from fastttr._values.model import MOST_STYLES, STYLES

_USUAL_PLAYERS = 2
_BLOCK = 512
"""Games are counted this many at a time, to bound the memory."""
_MOUNTAINS = "mountain_points"
"""A score counts these among its routes, so it has no field for them."""


class _Links(NamedTuple):
    """A link is all the routes between two cities: a single route, a double or a triple."""

    routes: tuple[tuple[int, ...], ...]
    detours: Ints
    """[links, tickets]: the extra cars needed without the link, on an otherwise empty board."""
    cut_off: Ints
    """[links, tickets]: 1 where no way is left. The detour is then 0."""


@dataclass(frozen=True)
class Setup:
    """The games of a study."""

    tournament: Tournament
    games: int
    links: _Links
    styles: list[Bot]
    """The bots that differ."""
    style_of: list[int]
    """Which of those each bot of the tournament is."""

    @classmethod
    def of(cls, tournament: Tournament, games: int) -> Self:
        keys = [(id(bot.choose), bot.name, bot.memory.tobytes()) for bot in tournament.bots]
        distinct = list(dict.fromkeys(keys))
        styles = [tournament.bots[keys.index(key)] for key in distinct]
        style_of = list(map(distinct.index, keys))
        return cls(tournament, checked_games(games), _links_of(tournament.board), styles, style_of)

    @property
    def board(self) -> Board:
        return self.tournament.board

    def play(self, start: int, stop: int, halt: Ints) -> Iterator[tuple[Counts, Ints]]:
        """The counts and the scores of these games, a block at a time."""
        for seating, games in self.tournament.share_games(self.games, start, stop):
            match, seat_styles = self.tournament.match(seating), [self.style_of[i] for i in seating]
            for first in games[::_BLOCK]:
                played = match.play(first, min(first + _BLOCK, games.stop), halt, finals=True)
                if halt[0]:
                    return
                yield _count(self, played, seat_styles), played.scores["total"]

    def tally(self, start: int, stop: int, halt: Ints) -> "StudyTally":
        tally = StudyTally()
        for counts, scores in self.play(start, stop, halt):
            tally.count_games(counts, scores)
        return tally


@dataclass
class StudyTally(Tally):
    """With how often each score occurred."""

    MEANS = Tally.MEANS | {"winning_score", "turns", "cars_lost", "points", "winner_points"}

    scores: Counter[int] = field(default_factory=Counter)
    """How many players ended on each score."""
    score_squares: Counter[int] = field(default_factory=Counter)
    """For each score, the sum over games of the square of that number."""
    winning_scores: Counter[int] = field(default_factory=Counter)

    def count_games(self, counts: Counts, scores: Ints) -> None:
        self.count(counts)
        self.scores.update(scores.ravel().tolist())
        self.winning_scores.update(scores.max(axis=1).tolist())
        for column in scores.T:
            self.score_squares.update(scores[scores == column[:, None]].tolist())

    def add(self, other: Self) -> None:
        super().add(other)
        self.scores.update(other.scores)
        self.score_squares.update(other.score_squares)
        self.winning_scores.update(other.winning_scores)


def tournament_of(
    board: Board,
    bots: Sequence[BotLike] | None,
    styles: Sequence[BotLike] | None,
    players: int | None,
    seed: int,
) -> Tournament:
    """Either a bot for each seat, which take the seats in turn; or a field, met in every mix."""
    if players is not None:
        players = checked_players(board, players)
    if bots is None:
        usual = max(_USUAL_PLAYERS, require_board(board).rules.min_players)
        loaded = _load_field(STYLES if styles is None else styles)
        return Tournament(board, loaded, players or usual, seed)
    if styles is not None:
        raise FastTTRError("give either bots, one for each seat, or the styles of a field")
    seated = load_bots(bots)
    if players not in (None, len(seated)):
        raise FastTTRError(f"players is {players}, but bots names {len(seated)}")
    return Tournament(board, seated, len(seated), seed, [tuple(range(len(seated)))])


def colors_of(board: Board) -> list[str]:
    """Those of its routes and those of its cards."""
    present = {route.color for route in board.routes} | set(board.rules.card_colors)
    return [color for color in (*COLORS, GRAY) if color in present]


def bonus_names(board: Board) -> list[str]:
    """Those that can score on this board, named as the fields of a `Score` are."""
    rules = board.rules
    can_score = {
        "longest_path_bonus": rules.longest_path_bonus,
        "most_tickets_bonus": rules.most_tickets_bonus,
        "station_points": rules.stations and rules.station_points,
        "most_cities_bonus": rules.most_cities_bonus,
        "mandala_points": any(rules.mandala_points),
        "district_points": any(district.points for district in board.districts),
        "attraction_points": any(board.attractions.values()),
        **{rule.points: True for rule in board._map_rules},
        _MOUNTAINS: rules.mountain_points and any(route.mountains for route in board.routes),
    }
    return [name for name, scores in can_score.items() if scores]


def _load_field(styles: object) -> tuple[Bot, ...]:
    if isinstance(styles, str):
        styles = [styles]
    if not isinstance(styles, list | tuple) or not 1 <= len(styles) <= MOST_STYLES:
        raise FastTTRError(
            f"styles must be a list of 1 to {MOST_STYLES} bots, such as ['expert', 'planner'], "
            f"not {quoted(styles)}"
        )
    return tuple(map(load_bot, styles))


def _links_of(board: Board) -> _Links:
    routes = tuple(dict.fromkeys(board.route_ids(r.city_a, r.city_b) for r in board.routes))
    owners = np.full((len(routes), len(board.routes)), FREE, np.int8)
    for link, ids in enumerate(routes):
        owners[link, list(ids)] = OTHER
    before, after = ticket_costs(board), ticket_costs(board, owners, threads=1)
    lost = after == UNREACHABLE
    detours = np.where(lost, 0, after - before).astype(np.int64)
    return _Links(routes, detours, (lost & (before != UNREACHABLE)).astype(np.int64))


def _count(setup: Setup, played: Played, seat_styles: list[int]) -> Counts:
    board, links = setup.board, setup.links
    wins = parts_of_win(played.scores["place"])
    owners = played.finals["table"]["owners"][:, : len(board.routes)]
    holders = played.finals["ticket_owners"][:, : len(board.tickets)]
    seats = seat_counts(played.scores)
    tables: dict[str, dict[str, Any]] = {
        "overall": _overall(played),
        "tickets": _tickets(played, holders, wins),
        "routes": {
            "claimed": (owners != FREE, 1),
            "claimed_by_winner": (_wins_of(owners, wins) > 0, 1),
        },
        "colors": _colors(board, owners),
        "chokepoints": _chokepoints(board, links, owners, holders, wins.shape[1]),
        "seats": seats,
        "bonuses": _bonuses(board, played, owners, wins),
    }
    if len(setup.styles) > 1:
        # [seats, styles]: 1 where that style takes the seat.
        sits = np.equal.outer(seat_styles, range(len(setup.styles))).astype(np.int64)
        tables["styles"] = {name: (x @ sits, y @ sits) for name, (x, y) in seats.items()}
        tables["ticket_styles"] = _ticket_styles(played, holders, wins, sits)
    return {
        (table, column): count_of(*pair)
        for table, columns in tables.items()
        for column, pair in columns.items()
    }


def _wins_of(owners: Ints, wins: Ints) -> Ints:
    """Each piece's owner's part of the win."""
    return np.where(owners == FREE, 0, np.take_along_axis(wins, np.maximum(owners, 0), axis=1))


def _overall(played: Played) -> dict[str, Any]:
    scores, players = played.scores, played.scores.shape[1]
    points, held, completed = (
        scores[name].sum(axis=1, keepdims=True)
        for name in ("total", "tickets_held", "tickets_completed")
    )
    return {
        "score": (points, players),
        "winning_score": (scores["total"].max(axis=1, keepdims=True), 1),
        "turns": (played.lengths["turns"][:, None], 1),
        "tickets_held": (held, players),
        "completed": (completed, held),
    }


def _tickets(played: Played, holders: Ints, wins: Ints) -> dict[str, Any]:
    offered = played.finals["times_offered"][:, : holders.shape[1]] > 0
    kept, holder_wins = holders != FREE, _wins_of(holders, wins)
    return {
        "offered": (offered, 1),
        "kept": (kept, offered),
        "completed": (played.finals["completed"][:, : holders.shape[1]], kept),
        "held_by_winner": (holder_wins > 0, 1),
        "holder_win_rate": (holder_wins, kept * WIN),
    }


def _ticket_styles(played: Played, holders: Ints, wins: Ints, sits: Ints) -> dict[str, Any]:
    """A row for each ticket and style, with those of one ticket together."""
    styles = sits.shape[1]
    kept = (sits[np.maximum(holders, 0)] * (holders != FREE)[:, :, None]).reshape(len(holders), -1)
    completed = played.finals["completed"][:, : holders.shape[1]].repeat(styles, axis=1)
    holder_wins = _wins_of(holders, wins).repeat(styles, axis=1)
    return {
        "completed": (completed * kept, kept),
        "holder_win_rate": (holder_wins * kept, kept * WIN),
    }


def _bonuses(board: Board, played: Played, owners: Ints, wins: Ints) -> dict[str, Any]:
    names, (games, players) = bonus_names(board), wins.shape
    points = np.empty((games, players, len(names)), np.int64)
    for i, name in enumerate(names):
        if name == _MOUNTAINS:
            worth = [route.mountains * board.rules.mountain_points for route in board.routes]
            points[:, :, i] = np.stack([(owners == seat) @ worth for seat in range(players)], 1)
        else:
            points[:, :, i] = played.scores[name]
    earned, shares = points > 0, wins[:, :, None]
    earners = earned.sum(axis=1)
    return {
        "points": (points.sum(axis=1), players),
        "winner_points": ((points * shares).sum(axis=1), WIN),
        "earned": (earners, players),
        "earner_win_rate": ((earned * shares).sum(axis=1), earners * WIN),
    }


def _colors(board: Board, owners: Ints) -> dict[str, Any]:
    cars = np.array([[r.trains * (r.color == c) for c in colors_of(board)] for r in board.routes])
    laid = (owners != FREE) @ cars
    return {"use": (laid, laid.sum(axis=1, keepdims=True)), "claimed": (laid, cars.sum(axis=0))}


def _chokepoints(
    board: Board, links: _Links, owners: Ints, holders: Ints, players: int
) -> dict[str, Any]:
    # Every link is padded to the widest with repeats of its own routes.
    width = max(map(len, links.routes))
    sides = [owners[:, [ids[i % len(ids)] for ids in links.routes]] for i in range(width)]
    claimed = np.any([side != FREE for side in sides], axis=0)
    full = np.all([side != FREE for side in sides], axis=0)
    closed = claimed if closes_twins(board, players) else full
    cars_lost = np.zeros(closed.shape, np.int64)
    for seat in range(players):
        shut_out = closed & np.all([side != seat for side in sides], axis=0)
        cars_lost += shut_out * ((holders == seat) @ links.detours.T)
    return {"claimed": (claimed, 1), "closed": (closed, 1), "cars_lost": (cars_lost, 1)}

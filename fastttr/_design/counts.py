"""What a study counts in each game, and the running sums of those counts.

All are Python integers, so the way that games fall into chunks cannot change a bit of the result.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, quoted
from fastttr._board.board import Board, require_board
from fastttr._board.constants import COLORS, FREE, GRAY, OTHER, UNREACHABLE
from fastttr._bots.catalog import BotLike, load_bot
from fastttr._bots.contract import Bot
from fastttr._bots.search.rollouts import MOST_STYLES
from fastttr._bots.styles import STYLES
from fastttr._game.setup import checked_players
from fastttr._queries.inputs import closes_twins
from fastttr._queries.paths import ticket_costs
from fastttr._simulation.chunks import Task, Workers, checked_games
from fastttr._simulation.intervals import (
    Estimate,
    ShareSums,
    Sums,
    grouped_mean,
    grouped_share,
    mean,
)
from fastttr._simulation.match import WIN, Match, Played, load_bots, parts_of_win

# Pairs of neighbouring cities, and what the tickets lose when a pair is closed.


class Links(NamedTuple):
    """A link is all the routes between two cities: a single route, a double or a triple."""

    routes: tuple[tuple[int, ...], ...]
    detours: Ints
    """[links, tickets]: the extra cars needed without the link, on an otherwise empty board."""
    cut_off: Ints
    """[links, tickets]: 1 where no way is left. The detour is then 0."""


def links_of(board: Board) -> Links:
    routes = tuple(dict.fromkeys(board.route_ids(r.city_a, r.city_b) for r in board.routes))
    owners = np.full((len(routes), len(board.routes)), FREE, np.int8)
    for link, ids in enumerate(routes):
        owners[link, list(ids)] = OTHER
    before, after = ticket_costs(board), ticket_costs(board, owners, threads=1)
    lost = after == UNREACHABLE
    detours = np.where(lost, 0, after - before).astype(np.int64)
    return Links(routes, detours, (lost & (before != UNREACHABLE)).astype(np.int64))


# The bonuses that a board has, and what each seat scored for them.

_MOUNTAINS = "mountain_points"
"""A score counts these among its routes, so it has no field for them."""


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
        "passenger_points": any(board.passengers.values()) and any(rules.passenger_points),
        _MOUNTAINS: rules.mountain_points and any(route.mountains for route in board.routes),
    }
    return [name for name, scores in can_score.items() if scores]


def bonus_points(board: Board, played: Played, owners: Ints) -> Ints:
    """[games, seats, bonuses]. `owners` is [games, routes]."""
    names, (games, players) = bonus_names(board), played.scores.shape
    points = np.empty((games, players, len(names)), np.int64)
    for i, name in enumerate(names):
        if name == _MOUNTAINS:
            points[:, :, i] = _mountain_points(board, owners, players)
        else:
            points[:, :, i] = played.scores[name]
    return points


def _mountain_points(board: Board, owners: Ints, players: int) -> Ints:
    worth = np.array([route.mountains * board.rules.mountain_points for route in board.routes])
    return np.stack([(owners == seat) @ worth for seat in range(players)], axis=1)


# Who plays a study's games, and in which seats.

_USUAL_PLAYERS = 2


@dataclass(frozen=True)
class Lineup:
    """Either a bot for each seat, which take the seats in turn; or a field, met in every mix."""

    bots: tuple[Bot, ...]
    players: int
    is_field: bool

    @classmethod
    def of(
        cls,
        board: Board,
        bots: Sequence[BotLike] | None,
        styles: Sequence[BotLike] | None,
        players: int | None,
    ) -> "Lineup":
        if players is not None:
            players = checked_players(require_board(board), players)
        if bots is None:
            usual = max(_USUAL_PLAYERS, require_board(board).rules.min_players)
            return cls(_load_field(styles), usual if players is None else players, True)
        if styles is not None:
            raise FastTTRError("give either bots, one for each seat, or the styles of a field")
        seated = load_bots(bots)
        if players not in (None, len(seated)):
            raise FastTTRError(f"players is {players}, but bots names {len(seated)}")
        return cls(seated, len(seated), False)

    def match(self, board: Board, seating: int, seed: int) -> Match:
        """It checks the board, the number of players and the seed."""
        return Match(board, tuple(self.bots[i] for i in self.seating(seating)), seed)

    def seatings(self, games: int) -> int:
        """How many different ones those games use."""
        if self.is_field:
            return min(games, int(len(self.bots) ** self.players))
        return self.players

    def seating(self, number: int) -> list[int]:
        """For each seat, a place in `bots`. Any run of len(bots) seatings is fair to each seat."""
        count = len(self.bots)
        if not self.is_field:
            return [(number + seat) % count for seat in range(count)]
        # Each digit says how many bots to skip, so the first seatings are the most mixed.
        places, place = [], -1
        for _ in range(self.players):
            number, skipped = divmod(number, count)
            place = (place + 1 + skipped) % count
            places.append(place)
        return places

    def styles(self) -> tuple[list[Bot], list[int]]:
        """The bots that differ, and which of those each of `bots` is."""
        firsts = [
            next(i for i, other in enumerate(self.bots) if _is_same(bot, other))
            for bot in self.bots
        ]
        distinct = sorted(set(firsts))
        return [self.bots[i] for i in distinct], [distinct.index(i) for i in firsts]


def _load_field(styles: object) -> tuple[Bot, ...]:
    if styles is None:
        styles = STYLES
    if isinstance(styles, str):
        styles = [styles]
    if not isinstance(styles, list | tuple) or not 1 <= len(styles) <= MOST_STYLES:
        raise FastTTRError(
            f"styles must be a list of 1 to {MOST_STYLES} bots, such as ['expert', 'planner'], "
            f"not {quoted(styles)}"
        )
    return tuple(map(load_bot, styles))


def _is_same(bot: Bot, other: Bot) -> bool:
    is_alike = bot.choose is other.choose and bot.name == other.name
    return is_alike and bot.memory.tobytes() == other.memory.tobytes()


# What a study counts in each game.

T = TypeVar("T")

_BLOCK = 512
"""Games are counted this many at a time, to bound the memory."""

Figure: TypeAlias = tuple[str, str]
"""The name of a table, and of a column in it."""


class Count(NamedTuple):
    """A figure is its hits divided by its trials, over all games. Both are [games, rows]."""

    hits: Ints
    trials: Ints


Counts: TypeAlias = dict[Figure, Count]
MEANS = {
    ("overall", "score"),
    ("overall", "winning_score"),
    ("overall", "turns"),
    ("overall", "tickets_held"),
    ("chokepoints", "cars_lost"),
    ("seats", "score"),
    ("bonuses", "points"),
    ("bonuses", "winner_points"),
}
"""These have the same trials in every game."""
STYLE_MEANS = {("styles", "score"), ("styles", "tickets_held")}
"""These have a trial for each seat that the style takes. All other figures are shares."""


def colors_of(board: Board) -> list[str]:
    """Those of its routes and those of its cards."""
    present = {route.color for route in board.routes} | set(board.rules.card_colors)
    return [color for color in (*COLORS, GRAY) if color in present]


@dataclass(frozen=True)
class Setup:
    """The games of a study. They fall into equal runs, one for each seating of the bots."""

    board: Board
    lineup: Lineup
    games: int
    seed: int
    links: Links
    styles: list[Bot]
    """The bots that differ."""
    style_of: list[int]
    """Which of those each bot of the lineup is."""

    @classmethod
    def of(cls, board: Board, lineup: Lineup, games: int, seed: int) -> "Setup":
        seed = lineup.match(board, 0, seed).seed
        return cls(board, lineup, checked_games(games), seed, links_of(board), *lineup.styles())

    def run(self, workers: Workers, task: Task[T]) -> Iterator[T]:
        """What the task makes of each chunk of the games."""
        players = self.lineup.players
        matches = [Match(self.board, (bot,) * players, self.seed) for bot in self.styles]
        return (part for _, _, part in workers.run_all(task, self.games, matches))

    def play(self, start: int, stop: int, halt: Ints) -> Iterator[tuple[Counts, Ints]]:
        """The counts and the scores of these games, a block at a time."""
        runs = self.lineup.seatings(self.games)
        while start < stop:
            run = start * runs // self.games
            end_of_run = -(-(run + 1) * self.games // runs)
            end = min(stop, start + _BLOCK, end_of_run)
            match = self.lineup.match(self.board, run, self.seed)
            played = match.play(start, end, halt, finals=True)
            if halt[0]:
                return
            seat_styles = [self.style_of[i] for i in self.lineup.seating(run)]
            yield _count(self, played, seat_styles), played.scores["total"]
            start = end


def _count(setup: Setup, played: Played, seat_styles: list[int]) -> Counts:
    board, links = setup.board, setup.links
    wins = parts_of_win(played.scores["place"])
    owners = played.finals["table"]["owners"][:, : len(board.routes)]
    holders = played.finals["ticket_owners"][:, : len(board.tickets)]
    tables = {
        "overall": _overall(played),
        "tickets": _tickets(played, holders, wins),
        "routes": {
            "claimed": (owners != FREE, 1),
            "claimed_by_winner": (_wins_of(owners, wins) > 0, 1),
        },
        "colors": _colors(board, owners),
        "chokepoints": _chokepoints(board, links, owners, holders, wins.shape[1]),
        "seats": {"win_rate": (wins, WIN), "score": (played.scores["total"], 1)},
        "bonuses": _bonuses(bonus_points(board, played, owners), wins),
    }
    if len(setup.styles) > 1:
        sits = np.equal.outer(seat_styles, range(len(setup.styles))).astype(np.int64)
        tables["styles"] = _styles(played, wins, sits)
        tables["ticket_styles"] = _ticket_styles(played, holders, wins, sits)
    return {
        (table, column): Count(*np.broadcast_arrays(*(np.asarray(x, np.int64) for x in pair)))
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


def _styles(played: Played, wins: Ints, sits: Ints) -> dict[str, Any]:
    """`sits` is [seats, styles]: 1 where that style takes the seat."""
    scores, seats = played.scores, sits.sum(axis=0)
    held = scores["tickets_held"] @ sits
    return {
        "win_rate": (wins @ sits, seats * WIN),
        "score": (scores["total"] @ sits, seats),
        "tickets_held": (held, seats),
        "completed": (scores["tickets_completed"] @ sits, held),
        "holder_win_rate": ((wins * scores["tickets_held"]) @ sits, held * WIN),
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


def _bonuses(points: Ints, wins: Ints) -> dict[str, Any]:
    players, earned, shares = wins.shape[1], points > 0, wins[:, :, None]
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
    board: Board, links: Links, owners: Ints, holders: Ints, players: int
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


# Running sums of a study's counts, and the estimates that they give.

K = TypeVar("K")


@dataclass
class Tally:
    games: int = 0
    sums: dict[Figure, Any] = field(default_factory=dict)
    """For each figure, [the fields of ShareSums, rows]."""
    scores: Counter[int] = field(default_factory=Counter)
    """How many players ended on each score."""
    score_squares: Counter[int] = field(default_factory=Counter)
    """For each score, the sum over games of the square of that number."""
    winning_scores: Counter[int] = field(default_factory=Counter)

    def count(self, counts: Counts, scores: Ints) -> None:
        """Take in a block of games."""
        sums = {
            figure: np.array([_sums(x), _sums(y), products(x, x), products(y, y), products(x, y)])
            for figure, (x, y) in counts.items()
        }
        add_sums(self.sums, sums)
        self.games += len(scores)
        self.scores.update(scores.ravel().tolist())
        self.winning_scores.update(scores.max(axis=1).tolist())
        for column in scores.T:
            self.score_squares.update(scores[scores == column[:, None]].tolist())

    def add(self, other: "Tally") -> None:
        self.games += other.games
        add_sums(self.sums, other.sums)
        self.scores.update(other.scores)
        self.score_squares.update(other.score_squares)
        self.winning_scores.update(other.winning_scores)

    def sums_of(self, figure: Figure, row: int) -> ShareSums:
        return ShareSums(*self.sums[figure][:, row])

    def estimate(self, figure: Figure, row: int) -> Estimate | None:
        """None if there was no trial, as for the completion of a ticket that nobody kept."""
        sums = self.sums_of(figure, row)
        if figure in MEANS:
            return mean(Sums(self.games, sums.hits, sums.hit_squares), sums.trials // self.games)
        if not sums.trials:
            return None
        return grouped_mean(sums) if figure in STYLE_MEANS else grouped_share(sums)

    def estimates(self, table: str, row: int) -> dict[str, Any]:
        """Those of a row, by column."""
        return {f[1]: self.estimate(f, row) for f in self.sums if f[0] == table}


def tally_games(setup: Setup, start: int, stop: int, halt: Ints) -> Tally:
    tally = Tally()
    for counts, scores in setup.play(start, stop, halt):
        tally.count(counts, scores)
    return tally


def add_sums(totals: dict[K, Any], more: dict[K, Any]) -> None:
    for key, sums in more.items():
        totals[key] = totals.get(key, 0) + sums


def products(x: Ints, y: Ints) -> Any:
    """The sum of x * y down each column."""
    if len(x) * _largest(x) * _largest(y) < 2**63:
        return np.einsum("gr,gr->r", x, y).astype(object)
    return (x.astype(object) * y.astype(object)).sum(axis=0)


def _sums(x: Ints) -> Any:
    return x.sum(axis=0).astype(object)


def _largest(x: Ints) -> int:
    return max(int(x.max(initial=0)), -int(x.min(initial=0)))

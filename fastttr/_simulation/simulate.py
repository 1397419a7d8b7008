"""`simulate`, and its result."""

from __future__ import annotations

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._base.results import Result, plain_values
from fastttr._base.text import column_table, counted, wrapped
from fastttr._base.values import whole_number, yes_or_no
from fastttr._board.board import Board
from fastttr._board.constants import MAX_DRAW, NO_TICKET
from fastttr._board.holdings import counts_on
from fastttr._bots.catalog import BotLike
from fastttr._game.game import Game
from fastttr._map_rules import ARRAY_COUNTS
from fastttr._simulation.chunks import MAX_GAMES, Progress, Workers, checked_games
from fastttr._simulation.intervals import turn_order
from fastttr._simulation.match import DEAL_PHASES, Match, load_bots
from fastttr._simulation.start import Start, StartLike, read_starts
from fastttr._simulation.tournament import Figure, Performance, Tally, seat_counts


class SeatArray(NamedTuple):
    field: str
    """Of a SCORE."""
    column: str
    dtype: type[np.integer[Any]]


BY_SEAT = {
    "scores": SeatArray("total", "score", np.int32),
    "places": SeatArray("place", "place", np.int8),
    "tickets_held": SeatArray("tickets_held", "tickets_held", np.int16),
    "tickets_completed": SeatArray("tickets_completed", "tickets_completed", np.int16),
    "longest_paths": SeatArray("longest_path", "longest_path", np.int16),
}
BY_GAME = ("turns", "steps")
_POSITIONS = ("owners", "ticket_owners", "station_owners")
_OPENINGS = ("opening_offers", "opening_keeps")
_PLAYED_AT_ONCE = 2048
"""Games are played this many at a time, to bound the memory of their first and last states."""
_SUMMED_AT_ONCE = 1 << 16
"""Summaries take this many games at a time, to need no memory beyond the results."""


@dataclass(frozen=True)
class Summary(Result):
    """The averages of a simulation, with a `Performance` for each seat.

    Attributes
    ----------
    seats : tuple of Performance
        Their rates and means are plain floats.
    mean_turns, mean_steps : float
        With those before a start.
    starts : int
        How many positions the games played on from. It is 0 for new deals.
    start_turn : int or None
        The turns that were finished at the start, if all the games share that.
    start_seat : int or None
        The seat whose view was the start, if all the games share that.
    assumed : tuple of str
        What was assumed for the things that a start left out.
    board : str
    games, seed : int

    Examples
    --------
    >>> result = ttr.simulate(ttr.load_board("usa"), ["greedy", "random"], games=10)
    >>> summary = result.summary()
    >>> summary.games, len(summary.seats)
    (10, 2)
    """

    board: str
    games: int
    seed: int
    mean_turns: float
    mean_steps: float
    seats: tuple[Performance[float], ...]
    starts: int
    start_turn: int | None
    start_seat: int | None
    assumed: tuple[str, ...]

    def __str__(self) -> str:
        seats, best = self.seats, max(self.seats, key=lambda seat: seat.win_rate)
        answer = (
            f"{best.bot}, playing {turn_order(seats.index(best))}, wins {best.win_rate:.1%} of "
            f"{counted(self.games, 'game')} on {self.board}."
        )
        rates = [seat.completion_rate for seat in seats]
        table = column_table(
            {
                "Bot": [seat.bot for seat in seats],
                "Plays": map(turn_order, range(len(seats))),
                ">Wins": [f"{seat.win_rate:.1%}" for seat in seats],
                ">Score": [f"{seat.mean_score:.1f}" for seat in seats],
                ">Deviation": [f"{seat.score_deviation:.1f}" for seat in seats],
                ">Tickets": [f"{seat.tickets_held:.1f}" for seat in seats],
                ">Completed": ["" if rate is None else f"{rate:.1%}" for rate in rates],
            }
        )
        lines = [wrapped(answer), table, wrapped(f"Seed {self.seed}. {self._lengths()}")]
        if self.assumed:
            lines.append(wrapped(f"Assumed: {'; '.join(self.assumed)}.", hanging="  "))
        return "\n".join(lines)

    def _lengths(self) -> str:
        if self.starts > 1:
            return (
                f"These are {counted(self.games // self.starts, 'game')} from each of "
                f"{self.starts:,} starts. They end after {self.mean_turns:.1f} turns on average."
            )
        if self.start_turn is None:
            return f"A game takes {self.mean_turns:.1f} turns on average."
        chance = "The hands stay as they are, and the decks are shuffled for each game."
        if self.start_seat is not None:
            player = f"the {turn_order(self.start_seat)} player"
            chance = f"All that {player} cannot see is dealt again for each game."
        return (
            f"The games start after {counted(self.start_turn, 'turn')}, and take "
            f"{self.mean_turns - self.start_turn:.1f} more on average. {chance}"
        )


@dataclass(frozen=True, eq=False, repr=False)
class Simulation(Result):
    """The results of many games.

    The arrays have a row for each game. Two simulations are equal if these attributes are,
    whatever else was kept.

    Attributes
    ----------
    scores : int32[games, seats]
        The final scores, including bonuses.
    places : int8[games, seats]
        1 for a winner. Players whom no tie-break separates share a place.
    tickets_held, tickets_completed : int16[games, seats]
    longest_paths : int16[games, seats]
        In spaces: mountains add nothing.
    turns : int32[games]
        Of all seats together, with those before a start.
    steps : int32[games]
        The number of actions, with the earlier ones of a `Game` that was the start. Taking two
        cards is one turn and two steps.
    bots, versions : tuple
        The name and the version of each seat's bot.
    seed : int

    Examples
    --------
    >>> result = ttr.simulate(ttr.load_board("usa"), ["greedy", "random"], games=10)
    >>> result.scores.shape, result.turns.shape
    ((10, 2), (10,))
    >>> result.replay(3).scores() == result.scores[3].tolist()
    True
    """

    bots: tuple[str, ...]
    versions: tuple[int | None, ...]
    seed: int
    scores: NDArray[np.int32]
    places: NDArray[np.int8]
    tickets_held: NDArray[np.int16]
    tickets_completed: NDArray[np.int16]
    longest_paths: NDArray[np.int16]
    turns: NDArray[np.int32]
    steps: NDArray[np.int32]
    _match: Match = field(repr=False)
    _kept: dict[str, NDArray[np.int8]] = field(repr=False)
    _is_listed: bool = field(repr=False)
    """Whether the starts came as a list."""

    @property
    def games(self) -> int:
        """How many games were played, from all the starts together."""
        return len(self.scores)

    @property
    def starts(self) -> NDArray[np.int32]:
        """[games]: the place of each game's start in the list. Without a list, all are 0."""
        return np.arange(self.games, dtype=np.int32) // self._match.period

    @property
    def assumed(self) -> tuple[tuple[str, ...], ...]:
        """For each start, what was assumed for the things that it left out."""
        return tuple(start.assumed for start in self._match.starts)

    @property
    def winners(self) -> NDArray[np.bool_]:
        """[games, seats]: who came first, after tie-breaks."""
        return np.equal(self.places, 1)

    @property
    def owners(self) -> NDArray[np.int8]:
        """[games, routes]: FREE or a seat, at the end. It needs `keep_positions=True`."""
        return self._kept_array("owners")

    @property
    def ticket_owners(self) -> NDArray[np.int8]:
        """[games, tickets]: FREE or a seat, at the end. It needs `keep_positions=True`."""
        return self._kept_array("ticket_owners")

    @property
    def station_owners(self) -> NDArray[np.int8]:
        """[games, cities]: FREE or a seat, at the end. It needs `keep_positions=True`."""
        return self._kept_array("station_owners")

    @property
    def holdings(self) -> dict[str, Ints]:
        """As `Game.holdings` at the end, with games along a first axis. Each is an attribute too.

        It needs `keep_positions=True`.
        """
        names = (count.name for count in counts_on(self._match.board))
        return {name: self._holding(name) for name in names if name in ARRAY_COUNTS}

    def _holding(self, name: str) -> Ints:
        board, count = self._match.board, ARRAY_COUNTS[name]
        if "owners" in self._kept and count not in counts_on(board):
            return np.zeros((self.games, *count.shape(board, len(self.bots))), count.kind)
        return self._kept_array(name)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    @property
    def opening_offers(self) -> NDArray[np.int8]:
        """[games, seats, tickets dealt]: ticket ids. It needs `keep_openings=True`.

        A seat that had made its choice before the start has only -1.
        """
        return self._kept_array("opening_offers")

    @property
    def opening_keeps(self) -> NDArray[np.int8]:
        """Those of `opening_offers` that were kept, in that order and padded with -1."""
        return self._kept_array("opening_keeps")

    def replay(self, game: int, turn: int | None = None) -> Game:
        """That game, played again to its end or to the start of a turn.

        Parameters
        ----------
        game : int
            The game's row, from 0.
        turn : int, optional
            Stop when this many turns are finished, by all seats together. Turn 0 starts after the
            opening choice of tickets, and `turns[game]` is the end. After a `start`, the earliest
            is that position's own turn, which gives the position as this game dealt it.

        Returns
        -------
        Game
            With its history up to there.

        Raises
        ------
        FastTTRError
            If there is no such game or turn, or a bot plays differently this time.
        """
        match, number = self._match, whole_number(game, "a game's number", 0, self.games - 1)
        if turn is not None:
            first = match.starts[number // match.period].turn if match.starts else 0
            turn = whole_number(turn, f"a turn of game {number}", first, int(self.turns[number]))
        ((_, _, replayed),) = Workers().run(partial(_replay, match, number), 1, match.bots)
        same_length = len(replayed.history) == self.steps[number]
        if not same_length or replayed.scores() != self.scores[number].tolist():
            raise FastTTRError(
                f"game {number} went differently this time: a bot uses something besides its "
                "view, memory and stream"
            )
        return replayed if turn is None else _play_to(turn, match.opening(number), replayed)

    def summary(self, start: int | None = None) -> Summary:
        """Each seat's win rate and averages.

        Parameters
        ----------
        start : int, optional
            A place in the list of starts, to sum up only its games.
        """
        starts, period, rows = self._match.starts, self._match.period, slice(None)
        if start is not None:
            start = whole_number(start, "start", 0, self.games // period - 1)
            starts, rows = starts[start : start + 1], slice(start * period, (start + 1) * period)
        scores = {array.field: getattr(self, name)[rows] for name, array in BY_SEAT.items()}
        return Summary(
            self._match.board.name,
            len(scores["total"]),
            self.seed,
            float(self.turns[rows].mean()),
            float(self.steps[rows].mean()),
            _seat_rows(self._match, scores),
            len(starts),
            _shared({one.turn for one in starts}),
            _shared({one.seat for one in starts}),
            _assumed_in(starts),
        )

    def columns(self) -> dict[str, NDArray[Any]]:
        """A table with a row for each game and seat, as `pandas.DataFrame` takes it.

        A list of starts adds the column "start". `keep_openings=True` adds one for each ticket
        dealt: "opening_offer_0", "opening_offer_1" and so on, and likewise "opening_keep_0".
        """
        seats = len(self.bots)
        columns = {
            "game": np.repeat(np.arange(self.games), seats),
            "seat": np.tile(np.arange(seats), self.games),
            "bot": np.tile(np.array(self.bots, object), self.games),
            **{array.column: getattr(self, name).ravel() for name, array in BY_SEAT.items()},
            **{name: np.repeat(getattr(self, name), seats) for name in BY_GAME},
        }
        if self._is_listed:
            columns["start"] = np.repeat(self.starts, seats)
        for name in (name for name in _OPENINGS if name in self._kept):
            for i in range(self._kept[name].shape[2]):
                columns[f"{name.removesuffix('s')}_{i}"] = self._kept[name][:, :, i].ravel()
        return columns

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values, with whatever was kept.

        Any start adds "assumed", and a list of them adds "starts".
        """
        more: dict[str, Any] = dict(self._kept)
        if self._match.starts:
            more["assumed"] = self.assumed
        if self._is_listed:
            more["starts"] = self.starts
        return super().to_dict() | {name: plain_values(value) for name, value in more.items()}

    def __str__(self) -> str:
        return str(self.summary())

    def __repr__(self) -> str:
        return f"<Simulation of {counted(self.games, 'game')}: {', '.join(self.bots)}>"

    def _kept_array(self, name: str) -> NDArray[np.int8]:
        # None would not do: to a query, that is the empty board.
        if name not in self._kept:
            option = "keep_openings" if name in _OPENINGS else "keep_positions"
            raise FastTTRError(f"{name} was not kept; call simulate with {option}=True")
        return self._kept[name]


for _name in ARRAY_COUNTS:
    _reader = partial(Simulation._holding, name=_name)
    setattr(Simulation, _name, property(_reader, doc="One of the `holdings`."))


def simulate(
    board: Board,
    bots: Sequence[BotLike],
    games: int = 1000,
    seed: int = 0,
    threads: int | None = None,
    executor: Executor | None = None,
    *,
    progress: Progress | None = None,
    keep_positions: bool = False,
    keep_openings: bool = False,
    start: StartLike | Sequence[StartLike] | None = None,
) -> Simulation:
    """Play many games. Game i depends only on the board, the bots, the start, the seed and i.

    Parameters
    ----------
    board : Board
    bots : sequence
        One for each seat: a built-in bot's name, a function, a class or a `Bot`. Seat 0 starts.
    games : int
        How many to play from each start. There may be up to 10**9 in all.
    seed : int
        From 0 to 2**64 - 1.
    threads : int, optional
        By default, every core. With a Python bot, games run in the calling thread.
    executor : concurrent.futures.Executor, optional
        Runs the games in place of this process's threads.
    progress : callable, optional
        Is called now and then with the games done, and the games in all.
    keep_positions : bool
        Gives the result each game's final `owners`, `ticket_owners`, `station_owners` and
        `holdings`, as `final_scores` takes them.
    keep_openings : bool
        Gives the result each seat's `opening_offers` and `opening_keeps`.
    start : Game, View, dict or Advisor, or a list of them, optional
        A position to play on from, in place of a new deal. From a `Game` or its record, every hand
        stays as it is, and each game shuffles the deck and the ticket piles. From a view, each game
        also deals again all the cards and tickets that its seat has not seen, as `Game.redeal`
        does. What a dict or an advisor leaves out is filled in, and listed in the result's
        `assumed`. What you pass is not changed.

        Each start of a list gives the games that it gives alone, the first start's rows first. So
        all the starts use the same seeds.

    Returns
    -------
    Simulation
        Its `scores` and `places` are [games, seats].

    Raises
    ------
    FastTTRError
        For a bad argument, bots that cannot play on this board, or a lost executor. A `start` must
        be unfinished, on this board, and have a seat for each bot.
    BotError
        If a bot raises, or chooses an illegal action.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> result = ttr.simulate(usa, ["greedy", "random"], games=10, keep_positions=True)
    >>> result.scores.shape, result.owners.shape
    ((10, 2), (10, 100))
    >>> game = result.replay(0, turn=20)
    >>> ttr.simulate(usa, ["greedy", "greedy"], games=10, start=game).summary().start_turn
    20
    >>> views = [game.view(0), game.view(1)]
    >>> ttr.simulate(usa, ["greedy", "greedy"], games=3, start=views).starts.tolist()
    [0, 0, 0, 1, 1, 1]
    """
    seated, period = load_bots(bots), checked_games(games)
    starts = () if start is None else read_starts(board, len(seated), start)
    match, games = Match(board, seated, seed, starts, period), period * max(1, len(starts))
    if games > MAX_GAMES:
        raise FastTTRError(
            f"{period:,} games from each of {len(starts):,} starts are over {MAX_GAMES:,} in all"
        )
    workers = Workers(threads, executor, progress)
    shapes = _position_shapes(match) if yes_or_no(keep_positions, "keep_positions") else {}
    if yes_or_no(keep_openings, "keep_openings"):
        dealt = min(board.rules.first_tickets + board.rules.first_long_tickets, MAX_DRAW)
        shapes |= dict.fromkeys(_OPENINGS, (len(seated), dealt))
    try:
        kinds = {name: count.kind for name, count in ARRAY_COUNTS.items()}
        kept = {n: np.empty((games, *shape), kinds.get(n, np.int8)) for n, shape in shapes.items()}
        arrays: dict[str, Any] = {name: np.empty(games, np.int32) for name in BY_GAME}
        for name, array in BY_SEAT.items():
            arrays[name] = np.empty((games, len(seated)), array.dtype)
    except MemoryError:
        raise FastTTRError(f"the results of {games:,} games do not fit in memory") from None
    results = arrays | kept
    for first, stop, columns in workers.run(partial(_play, match, shapes), games, seated):
        for name, column in columns.items():
            results[name][first:stop] = column
    if starts:
        arrays["steps"].reshape(-1, period)[:] += [[one.steps] for one in starts]
    names, versions = zip(*((bot.name, bot.version) for bot in seated), strict=True)
    is_listed = isinstance(start, list | tuple)
    return Simulation(
        names, versions, match.seed, **arrays, _match=match, _kept=kept, _is_listed=is_listed
    )


def _seat_rows(match: Match, scores: dict[str, Ints]) -> tuple[Performance[float], ...]:
    """`scores` has the fields of SCORE[games, seats]."""
    tally, rows = _Averages(), []
    for first in range(0, len(scores["total"]), _SUMMED_AT_ONCE):
        block = {name: array[first : first + _SUMMED_AT_ONCE] for name, array in scores.items()}
        tally.count({("seats", name): count for name, count in seat_counts(block).items()})
    for seat, bot in enumerate(match.bots):
        sums = tally.sums_of(("seats", "score"), seat)
        deviation = math.sqrt(sums.residuals / sums.trials**3)
        rows.append(replace(tally.performance("seats", seat, bot, seat), score_deviation=deviation))
    return tuple(rows)


def _shared(values: set[int | None]) -> int | None:
    return values.pop() if len(values) == 1 else None


def _assumed_in(starts: Sequence[Start]) -> tuple[str, ...]:
    if len(starts) == 1:
        return starts[0].assumed
    if count := sum(bool(start.assumed) for start in starts):
        return (f"what {counted(count, 'start')} left out, as the result's `assumed` lists",)
    return ()


class _Averages(Tally):
    """Plain values, with no intervals: the games of several starts are not independent."""

    def estimate(self, figure: Figure, row: int) -> Any:
        sums = self.sums_of(figure, row)
        return sums.hits / sums.trials if sums.trials else None


def _position_shapes(match: Match) -> dict[str, tuple[int, ...]]:
    board = match.board
    shapes: dict[str, tuple[int, ...]] = {
        "owners": (len(board.routes),),
        "ticket_owners": (len(board.tickets),),
        "station_owners": (len(board.cities),),
    }
    for count in (each for each in counts_on(board) if each.name in ARRAY_COUNTS):
        shapes[count.name] = count.shape(board, len(match.bots))
    return shapes


def _play(
    match: Match, shapes: dict[str, tuple[int, ...]], start: int, stop: int, halt: Ints
) -> dict[str, Ints]:
    """`shapes` names the arrays that are wanted of the final positions and the openings."""
    blocks = [
        _play_block(match, shapes, first, min(first + _PLAYED_AT_ONCE, stop), halt)
        for first in range(start, stop, _PLAYED_AT_ONCE)
    ]
    return {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}


def _play_block(
    match: Match, shapes: dict[str, tuple[int, ...]], start: int, stop: int, halt: Ints
) -> dict[str, Ints]:
    finals, openings = "owners" in shapes, "opening_offers" in shapes
    played = match.play(start, stop, halt, finals, openings=openings)
    columns = {name: played.scores[a.field].astype(a.dtype) for name, a in BY_SEAT.items()}
    for name in shapes.keys() & _POSITIONS:
        record = played.finals if name == "ticket_owners" else played.finals["table"]
        columns[name] = record[name][:, : shapes[name][0]].copy()
    for name in shapes.keys() & ARRAY_COUNTS:
        held = ARRAY_COUNTS[name].part(match.board, played.finals["table"], len(match.bots))
        columns[name] = held.copy()
    if openings:
        columns |= _opening_arrays(played.openings, shapes["opening_offers"][1])
    return columns | {name: played.lengths[name] for name in BY_GAME}


def _opening_arrays(choices: NDArray[Any], dealt: int) -> dict[str, Ints]:
    offers = choices["offer"][:, :, :dealt]
    is_kept = (choices["kept"][:, :, None] >> np.arange(dealt)) & 1
    kept_first = np.argsort(-is_kept, axis=2, kind="stable")
    keeps = np.take_along_axis(np.where(is_kept, offers, NO_TICKET), kept_first, axis=2)
    return {"opening_offers": offers, "opening_keeps": keeps}


def _replay(match: Match, number: int, _start: int, _stop: int, halt: Ints) -> Game:
    return match.replay(number, halt)


def _play_to(turn: int, game: Game, finished: Game) -> Game:
    actions = iter(finished.history[len(game.history) :])
    while game.turn < turn or game.phase in DEAL_PHASES:
        game.step(next(actions))
    return game

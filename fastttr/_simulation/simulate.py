"""`simulate`, and its result."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._base.results import Result
from fastttr._base.text import counted, text_table, wrapped
from fastttr._base.values import whole_number, yes_or_no
from fastttr._board.board import Board
from fastttr._bots.catalog import BotLike
from fastttr._game.game import Game
from fastttr._game.view import View
from fastttr._rules.scoring import PASSENGER_KINDS
from fastttr._simulation.chunks import Progress, Workers, checked_games
from fastttr._simulation.intervals import turn_order
from fastttr._simulation.match import DEAL_PHASES, Match, Start, load_bots
from fastttr._simulation.tournament import Figure, Performance, Tally, seat_counts

_PLAYED_AT_ONCE = 2048
"""Games are played this many at a time, to bound the memory of their first and last states."""
_FROM_SCORE = {
    "scores": ("total", np.int32),
    "places": ("place", np.int8),
    "tickets_held": ("tickets_held", np.int16),
    "tickets_completed": ("tickets_completed", np.int16),
    "longest_paths": ("longest_path", np.int16),
}
_LENGTHS = ("turns", "steps")
_SUMMED_AT_ONCE = 1 << 16
"""Summaries take this many games at a time, to need no memory beyond the results."""


SeatSummary = Performance


@dataclass(frozen=True)
class Summary(Result):
    """The averages of a simulation, with a `Performance` for each seat.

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
    start_turn: int | None
    """The turns that were finished at the `start`, if the games had one."""
    start_seat: int | None
    """The seat whose view was the `start`, if it was a view."""

    def __str__(self) -> str:
        headers = ("Bot", "Plays", ">Wins", ">Score", ">Deviation", ">Tickets", ">Completed")
        rows = [
            (
                *(s.bot, turn_order(s.seat), f"{s.win_rate:.1%}"),
                *(f"{mean:.1f}" for mean in (s.mean_score, s.score_deviation, s.tickets_held)),
                "" if s.completion_rate is None else f"{s.completion_rate:.1%}",
            )
            for s in self.seats
        ]
        best = max(self.seats, key=lambda seat: seat.win_rate)
        answer = (
            f"{best.bot}, playing {turn_order(best.seat)}, wins {best.win_rate:.1%} of "
            f"{counted(self.games, 'game')} on {self.board}."
        )
        note = f"Seed {self.seed}. {self._lengths()}"
        return "\n".join([wrapped(answer), text_table(headers, rows), wrapped(note)])

    def _lengths(self) -> str:
        if self.start_turn is None:
            return f"A game takes {self.mean_turns:.1f} turns on average."
        chance = "The hands stay as they are, and the decks are shuffled for each game."
        if self.start_seat is not None:
            player = f"the {turn_order(self.start_seat)} player"
            chance = (
                f"All that {player} cannot see is dealt by chance for each game, so the others' "
                "tickets need not fit their routes."
            )
        return (
            f"The games start after {counted(self.start_turn, 'turn')}, and take "
            f"{self.mean_turns - self.start_turn:.1f} more on average. {chance}"
        )


@dataclass(frozen=True, eq=False, repr=False)
class Simulation(Result):
    """The results of many games.

    The arrays are [games, seats], but for `turns` and `steps`, which are [games]. Two simulations
    are equal if these fields are, whether or not their final positions were kept.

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
    """1 for a winner. Players whom no tie-break separates share a place."""
    tickets_held: NDArray[np.int16]
    tickets_completed: NDArray[np.int16]
    longest_paths: NDArray[np.int16]
    turns: NDArray[np.int32]
    """As `Game.turn` at the end, so with those before a `start`."""
    steps: NDArray[np.int32]
    """The length of `Game.history` at the end. Taking two cards is one turn and two steps."""
    _match: Match = field(repr=False)
    _positions: dict[str, NDArray[np.int8]] | None = field(repr=False)

    @property
    def games(self) -> int:
        """How many games were played."""
        return len(self.scores)

    @property
    def winners(self) -> NDArray[np.bool_]:
        """[games, seats]: who came first, after tie-breaks."""
        return np.equal(self.places, 1)

    @property
    def owners(self) -> NDArray[np.int8]:
        """[games, routes]: FREE or a seat, at the end. It needs `keep_positions=True`."""
        return self._final("owners")

    @property
    def ticket_owners(self) -> NDArray[np.int8]:
        """[games, tickets]: FREE or a seat, at the end. It needs `keep_positions=True`."""
        return self._final("ticket_owners")

    @property
    def station_owners(self) -> NDArray[np.int8]:
        """[games, cities]: FREE or a seat, at the end. It needs `keep_positions=True`."""
        return self._final("station_owners")

    @property
    def passengers(self) -> NDArray[np.int8]:
        """[games, seats, 6]: as `Game.passengers`, at the end. It needs `keep_positions=True`."""
        if self._positions is not None and not self._match.board.passengers:
            return np.zeros((*self.scores.shape, PASSENGER_KINDS), np.int8)
        return self._final("passengers")

    def replay(self, game: int, turn: int | None = None) -> Game:
        """That game, played again to its end or to the start of a turn.

        Parameters
        ----------
        game : int
            The game's number, from 0.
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
        number = whole_number(game, "a game's number", 0, self.games - 1)
        if turn is not None:
            first = self._match.start.position.turn if self._match.start else 0
            turn = whole_number(turn, f"a turn of game {number}", first, int(self.turns[number]))
        ((_, _, replayed),) = Workers().run(partial(_replay, self._match, number), 1, self._match)
        same_length = len(replayed.history) == self.steps[number]
        if not same_length or replayed.scores() != self.scores[number].tolist():
            raise FastTTRError(
                f"game {number} went differently this time: a bot uses something besides its "
                "view, memory and stream"
            )
        return replayed if turn is None else _play_to(turn, self._match.opening(number), replayed)

    def summary(self) -> Summary:
        """Each seat's win rate and averages."""
        means, tally = self.scores.mean(axis=0), _Averages()
        squares = np.zeros(len(self.bots))
        for first in range(0, self.games, _SUMMED_AT_ONCE):
            block = slice(first, first + _SUMMED_AT_ONCE)
            scores = {
                source: getattr(self, name)[block] for name, (source, _) in _FROM_SCORE.items()
            }
            tally.count({("seats", name): count for name, count in seat_counts(scores).items()})
            squares += ((scores["total"] - means) ** 2).sum(axis=0)
        deviations = np.sqrt(squares / self.games).tolist()
        seats = (
            replace(tally.performance("seats", seat, bot, seat), score_deviation=deviations[seat])
            for seat, bot in enumerate(self._match.bots)
        )
        lengths = float(self.turns.mean()), float(self.steps.mean())
        board, origin = self._match.board.name, self._match.start
        begun = (origin.position.turn, origin.seat) if origin else (None, None)
        return Summary(board, self.games, self.seed, *lengths, tuple(seats), *begun)

    def columns(self) -> dict[str, NDArray[Any]]:
        """A table with a row for each game and seat, as `pandas.DataFrame` takes it."""
        seats = len(self.bots)
        return {
            "game": np.repeat(np.arange(self.games), seats),
            "seat": np.tile(np.arange(seats), self.games),
            "bot": np.tile(np.array(self.bots, object), self.games),
            "score": self.scores.ravel(),
            "place": self.places.ravel(),
            "tickets_held": self.tickets_held.ravel(),
            "tickets_completed": self.tickets_completed.ravel(),
            "longest_path": self.longest_paths.ravel(),
            **{name: np.repeat(getattr(self, name), seats) for name in _LENGTHS},
        }

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values, with the final positions if they were kept."""
        positions = self._positions or {}
        return super().to_dict() | {name: array.tolist() for name, array in positions.items()}

    def __str__(self) -> str:
        return str(self.summary())

    def __repr__(self) -> str:
        return f"<Simulation of {counted(self.games, 'game')}: {', '.join(self.bots)}>"

    def _final(self, name: str) -> NDArray[np.int8]:
        # None would not do: to a query, that is the empty board.
        if self._positions is None:
            raise FastTTRError(f"{name} was not kept; call simulate with keep_positions=True")
        return self._positions[name]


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
    start: Game | View | Mapping[str, Any] | None = None,
) -> Simulation:
    """Play many games. Game i depends only on the board, the bots, the start, the seed and i.

    Parameters
    ----------
    board : Board
    bots : sequence
        One for each seat: a built-in bot's name, a function, a class or a `Bot`. Seat 0 starts.
    games : int
        From 1 to 10**9.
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
        `passengers`, as `final_scores` takes them.
    start : Game, View or dict, optional
        A position to play on from, in place of a new deal. From a `Game`, every hand stays as it
        is, and each game shuffles the deck and the ticket piles. From `game.view(seat)`, each game
        also deals again all the cards and tickets that this seat has not seen. A dict is a view as
        `Game.from_observation` takes it. What you pass is not changed.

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
    """
    seated = load_bots(bots)
    origin = None if start is None else Start.of(board, len(seated), start)
    match, games = Match(board, seated, seed, origin), checked_games(games)
    workers = Workers(threads, executor, progress)
    shapes = _position_shapes(match) if yes_or_no(keep_positions, "keep_positions") else {}
    try:
        positions = {name: np.empty((games, *shape), np.int8) for name, shape in shapes.items()}
        arrays = {name: np.empty(games, np.int32) for name in _LENGTHS}
        for name, (_, kind) in _FROM_SCORE.items():
            arrays[name] = np.empty((games, len(match.bots)), kind)
    except MemoryError:
        raise FastTTRError(f"the results of {games:,} games do not fit in memory") from None
    results = arrays | positions
    for first, stop, columns in workers.run(partial(_play, match, shapes), games, match):
        for name, column in columns.items():
            results[name][first:stop] = column
    if origin:
        arrays["steps"] += len(origin.position.history)
    names, versions = zip(*((bot.name, bot.version) for bot in match.bots), strict=True)
    kept = positions or None
    return Simulation(names, versions, match.seed, **arrays, _match=match, _positions=kept)  # type: ignore[arg-type]


class _Averages(Tally):
    """Plain values: games from different starts are no sample of one thing."""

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
    if board.passengers:
        shapes["passengers"] = (len(match.bots), PASSENGER_KINDS)
    return shapes


def _play(
    match: Match, shapes: dict[str, tuple[int, ...]], start: int, stop: int, halt: Ints
) -> dict[str, Ints]:
    """`shapes` names the arrays that are wanted of the final positions."""
    blocks = [
        _play_block(match, shapes, first, min(first + _PLAYED_AT_ONCE, stop), halt)
        for first in range(start, stop, _PLAYED_AT_ONCE)
    ]
    return {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}


def _play_block(
    match: Match, shapes: dict[str, tuple[int, ...]], start: int, stop: int, halt: Ints
) -> dict[str, Ints]:
    scores, lengths, finals, _ = match.play(start, stop, halt, finals=bool(shapes))
    columns = {name: scores[source].astype(kind) for name, (source, kind) in _FROM_SCORE.items()}
    for name, shape in shapes.items():
        record = finals if name == "ticket_owners" else finals["table"]
        columns[name] = record[name][:, : shape[0]].copy()
    return columns | {name: lengths[name] for name in _LENGTHS}


def _replay(match: Match, number: int, _start: int, _stop: int, halt: Ints) -> Game:
    return match.replay(number, halt)


def _play_to(turn: int, game: Game, finished: Game) -> Game:
    actions = iter(finished.history[len(game.history) :])
    while game.turn < turn or game.phase in DEAL_PHASES:
        game.step(next(actions))
    return game

"""`tune_tickets`: swapping a deck's luckiest and unluckiest tickets, and the result."""

from __future__ import annotations

import math
import statistics
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray

from fastttr._base.errors import FastTTRError
from fastttr._base.results import Result
from fastttr._base.text import counted, text_table, wrapped
from fastttr._base.values import Z, whole_number
from fastttr._board.board import Board
from fastttr._board.pieces import Ticket, places_of
from fastttr._bots.catalog import BotLike
from fastttr._design.counts import tournament_of
from fastttr._design.generate import NO_PAIR, EvenDeck, chance_of, pairs_of
from fastttr._design.study import Study, disagreement_section, study, who_played
from fastttr._design.tables import DisagreementRow, Table
from fastttr._runtime.threads import check_progress
from fastttr._simulation.chunks import Progress, checked_games
from fastttr._simulation.intervals import Estimate

_MAX_ROUNDS = 1000
_MAX_POINT_CHANGE = 20
_SWAPPED_SHARE = 0.25
_UNFAIRNESS = 8.0
"""What an edge of `_USUAL_EDGE` weighs, in the units of `EvenDeck`'s crowding."""
_USUAL_EDGE = 0.05
_UNEXPLAINED = 0.03
"""The part of an edge that comes from the rest of the deck, and not from the ticket's own path."""
_PLACE_EFFECT, _LINK_EFFECT, _LENGTH_EFFECT = 0.02, 0.02, 0.05
"""How much each is expected to move an edge, before any game is seen."""


@dataclass(frozen=True)
class Spread(Result):
    """How much the win rates of the tickets' holders differ. All figures are shares of 1.

    Attributes
    ----------
    deviation : float
        The standard deviation of the win rates, over the tickets that were ever kept.
    noise : float
        About the deviation that perfectly fair tickets would show in this many games.
    beyond_noise : float
        An estimate of the deviation in endless games: the root of `deviation**2 - noise**2`.
    lowest, highest : float
        The extreme win rates. Noise pushes them apart too.
    win_rates : tuple of Estimate or None
        For each ticket, how often its holder wins. It is None if nobody kept the ticket.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> spread = ttr.tune_tickets(usa, ["greedy", "greedy"], games=50, rounds=1).before
    >>> spread.beyond_noise <= spread.deviation, len(spread.win_rates)
    (True, 30)
    """

    deviation: float
    noise: float
    beyond_noise: float
    lowest: float
    highest: float
    win_rates: tuple[Estimate | None, ...]


@dataclass(frozen=True, repr=False)
class Tuning(Result):
    """A tuned deck, and its spread of win rates before and after, in games that tuning never saw.

    Attributes
    ----------
    board : Board
        The board with the tuned deck. A swapped ticket has the id of the one that it replaces.
    before, after : Spread
        For the deck that was given, and for the tuned one.
    swapped, repriced : tuple of int
        The ids of the tickets that join other places now, and of those with other points.
    bots : tuple of str
        Who played: one for each seat, or the styles of a field. The deck is tuned for them, and
        for that many players.
    games, seed : int
        `study` with these and the same players gives the win rates of `before` and `after` again.
    disagreements : Table of DisagreementRow
        The tickets of the tuned deck that suit one style better than another.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> tuning = ttr.tune_tickets(usa, ["greedy", "greedy"], games=50, rounds=1)
    >>> tuning
    <Tuning of 30 tickets on USA: greedy, greedy>
    """

    board: Board
    before: Spread
    after: Spread
    swapped: tuple[int, ...]
    repriced: tuple[int, ...]
    bots: tuple[str, ...]
    games: int
    seed: int
    disagreements: Table[DisagreementRow]
    _players: str = field(repr=False)

    def __str__(self) -> str:
        before, after = self.before, self.after
        headers = ["Holders' win rate", ">Lowest", ">Highest", ">Spread", ">Noise", ">Beyond noise"]
        rows = [["Before", *_percentages(before)], ["After", *_percentages(after)]]
        lines = [
            f"The spread of the tickets' win rates went from {before.deviation:.1%} to "
            f"{after.deviation:.1%}.",
            f"Of {counted(len(self.board.tickets), 'ticket')}, tuning swapped {len(self.swapped)} "
            f"and changed the points of {len(self.repriced)}.",
            "",
            text_table(headers, rows),
            "",
            "Spread is the standard deviation. Noise is what a fair deck would show.",
            f"Each row is from {counted(self.games, 'game')} that the tuning never saw.",
            wrapped(f"Seed {self.seed}: {self._players}."),
        ]
        if unkept := after.win_rates.count(None):
            lines.append(f"The last row leaves out {counted(unkept, 'ticket')} that nobody kept.")
        if before.beyond_noise < before.noise:
            lines.append("Most of the first spread is noise, so tune with more games.")
        if self.disagreements:
            lines += ["", disagreement_section(self.disagreements)]
        return "\n".join(lines)

    def __repr__(self) -> str:
        tickets = counted(len(self.board.tickets), "ticket")
        return f"<Tuning of {tickets} on {self.board.name}: {', '.join(self.bots)}>"


def tune_tickets(
    board: Board,
    bots: Sequence[BotLike] | None = None,
    games: int = 4_000,
    seed: int = 0,
    threads: int | None = None,
    executor: Executor | None = None,
    *,
    rounds: int = 12,
    point_change: int = 2,
    progress: Progress | None = None,
    styles: Sequence[BotLike] | None = None,
    players: int | None = None,
) -> Tuning:
    """Change a deck so that no ticket's holder wins far more often than another's.

    In each round, bots play the deck, and its outliers are swapped for other tickets of the same
    points that keep the map evenly used. Further rounds then move the remaining outliers' points,
    one point at a time. The fairest deck that was seen is kept, and measured in fresh games.

    Parameters
    ----------
    board : Board
        Its deck is the start: a generated one, or any other.
    games : int
        For each round, and for each of the two final measurements.
    rounds : int
        How many rounds of swaps. With 0, every ticket keeps its cities.
    point_change : int
        The most that a ticket's points may move. With 0, the deck keeps its points exactly.
    bots, seed, threads, executor, progress, styles, players
        As for `study`. `progress` counts the games of all rounds together.

    Returns
    -------
    Tuning
        Its `board` has the tuned deck.

    Raises
    ------
    FastTTRError
        For a bad argument, or a board on which these bots cannot play.
    BotError
        If a bot raises, or chooses an illegal action.

    Examples
    --------
    >>> board = ttr.generate_tickets(ttr.load_board("usa"))
    >>> tuning = ttr.tune_tickets(board, ["greedy", "greedy"], games=50, rounds=2)
    >>> len(tuning.board.tickets)
    30
    """
    tournament = tournament_of(board, bots, styles, players, seed)
    games, seed = checked_games(games), tournament.seed
    rounds = whole_number(rounds, "rounds", 0, _MAX_ROUNDS)
    point_change = whole_number(point_change, "point_change", 0, _MAX_POINT_CHANGE)
    if not rounds and not point_change:
        raise FastTTRError("with 0 rounds and a point change of 0, there is nothing to tune")
    check_progress(progress)
    # The first deck, one more for each round, and the two final measurements.
    all_games, played = (1 + rounds + point_change + 2) * games, count(0, games)
    chance = chance_of(seed)

    def measure(tickets: Sequence[Ticket], seed: int) -> Study:
        earlier = next(played)
        report = progress and (lambda done, _: progress(earlier + done, all_games))
        deck = board.replace(tickets=tickets)
        run = games, seed, threads, executor
        if not tournament.tables:
            return study(deck, None, *run, progress=report, styles=tournament.bots, players=players)
        return study(deck, tournament.bots, *run, progress=report)

    def trial(tickets: Sequence[Ticket]) -> _Trial:
        # Tuning has seeds of its own, which leaves the caller's seed fresh for the verdict.
        return _Trial(tickets, _spread_of(measure(tickets, int.from_bytes(chance.bytes(8)))))

    best = latest = trial(board.tickets)
    swapper = _Swapper(board, chance)
    for _ in range(rounds):
        edges = _edges_of(latest.spread)
        swapper.learn(latest.tickets, edges)
        latest = trial(swapper.swap(latest.tickets, edges))
        best = min(best, latest, key=_unfairness)
    unpriced = latest = best
    for _ in range(point_change):
        latest = trial(_repriced(latest.tickets, _edges_of(latest.spread)))
        best = min(best, latest, key=_unfairness)

    before, after = measure(board.tickets, seed), measure(best.tickets, seed)
    return Tuning(
        board.replace(tickets=best.tickets),
        _spread_of(before),
        _spread_of(after),
        _changed(board.tickets, unpriced.tickets),
        _changed(unpriced.tickets, best.tickets),
        after.bots,
        games,
        seed,
        after.disagreements,
        who_played(after),
    )


class _Trial(NamedTuple):
    tickets: Sequence[Ticket]
    spread: Spread


class _Edges(NamedTuple):
    """For each ticket, its holder's win rate less the deck's mean, and the standard error."""

    values: NDArray[np.float64]
    errors: NDArray[np.float64]

    def outliers(self) -> list[int]:
        """The tickets whose edge is more than chance, the surest first."""
        margins = np.abs(self.values) - Z * self.errors
        return [i for i in np.argsort(-margins, kind="stable").tolist() if margins[i] > 0]


def _spread_of(study: Study) -> Spread:
    rates = tuple(row.holder_win_rate for row in study.tickets)
    known = [rate for rate in rates if rate is not None]
    if len(known) < 2:
        raise FastTTRError(
            f"the bots kept {counted(len(known), 'ticket')} in {counted(study.games, 'game')}, "
            "so there are no win rates to compare"
        )
    values = [rate.value for rate in known]
    deviation = statistics.stdev(values)
    noise = math.sqrt(statistics.fmean(_error(rate) ** 2 for rate in known))
    beyond_noise = math.sqrt(max(deviation**2 - noise**2, 0))
    return Spread(deviation, noise, beyond_noise, min(values), max(values), rates)


def _edges_of(spread: Spread) -> _Edges:
    """A ticket that nobody kept has no edge, and an infinite error."""
    mean = statistics.fmean(rate.value for rate in spread.win_rates if rate)
    values = [rate.value - mean if rate else 0 for rate in spread.win_rates]
    errors = [_error(rate) if rate else math.inf for rate in spread.win_rates]
    return _Edges(np.array(values), np.array(errors))


def _error(rate: Estimate) -> float:
    return (rate.high - rate.low) / (2 * Z)


class _Swapper:
    """It learns from every deck that is played which places and links make a holder win.

    The model is a ridge regression, so it can predict the edge of a ticket that was never played.
    """

    def __init__(self, board: Board, chance: RandomState) -> None:
        self._pairs = pairs = pairs_of(board, board.rules.trains, len(board.tickets), chance)
        self._chance = chance
        self._ids = {
            frozenset((pairs.places[a], pairs.places[b])): pair
            for pair, (a, b) in enumerate(pairs.ends.tolist())
        }
        paths = pairs.paths.toarray()
        places = np.eye(len(pairs.places))[pairs.ends].sum(axis=1)
        lengths = np.stack([pairs.cars, paths.sum(axis=1), np.ones(len(paths))], axis=1)
        # Scaled like this, every feature's coefficient is expected to be about 1.
        lengths = lengths / np.maximum(lengths.sum(axis=0) / max(len(paths), 1), 1) * 4
        self._features = np.hstack(
            [places * _PLACE_EFFECT, paths * _LINK_EFFECT, lengths * _LENGTH_EFFECT]
        )
        self._precision = np.eye(self._features.shape[1])
        self._evidence = np.zeros(self._features.shape[1])

    def learn(self, tickets: Sequence[Ticket], edges: _Edges) -> None:
        for ticket, edge, error in zip(tickets, *edges, strict=True):
            if (pair := self._pair_of(ticket)) != NO_PAIR:
                features, weight = self._features[pair], 1 / (error**2 + _UNEXPLAINED**2)
                self._precision += weight * np.outer(features, features)
                self._evidence += weight * edge * features

    def swap(self, tickets: Sequence[Ticket], edges: _Edges) -> list[Ticket]:
        """The deck, with its clearest outliers chosen again. One stays if nothing looks better."""
        held = [self._pair_of(ticket) for ticket in tickets]
        deck = EvenDeck(self._pairs, [ticket.points for ticket in tickets], self._chance)
        for slot, pair in enumerate(held):
            deck.put(slot, pair)
        predicted = self._predicted()
        outliers = [slot for slot in edges.outliers() if held[slot] != NO_PAIR]
        for slot in outliers[: max(1, round(len(tickets) * _SWAPPED_SHARE))]:
            predicted[held[slot]] = edges.values[slot]
            penalties = _UNFAIRNESS * (predicted / _USUAL_EDGE) ** 2
            # A printed deck may hold a pair twice, and the other copy must stay taken.
            penalties[[p for p in deck.chosen if p not in (NO_PAIR, held[slot])]] = np.inf
            deck.choose(slot, penalties)
        return [
            ticket if new == old else self._pairs.ticket(new, ticket.long)
            for ticket, old, new in zip(tickets, held, deck.chosen, strict=True)
        ]

    def _predicted(self) -> NDArray[np.float64]:
        """Each pair's edge. It is rounded, as the last bits differ from one machine to the next."""
        effects = np.linalg.solve(self._precision, self._evidence)
        edges: NDArray[np.float64] = np.round(self._features @ effects, 4)
        return edges

    def _pair_of(self, ticket: Ticket) -> int:
        """A ticket with choices has none, and is never swapped."""
        first, *others = places_of(ticket)
        return NO_PAIR if others else self._ids.get(frozenset(first), NO_PAIR)


def _unfairness(trial: _Trial) -> tuple[int, float]:
    """A deck must not look fair because nobody keeps its worst tickets."""
    return trial.spread.win_rates.count(None), trial.spread.deviation


def _repriced(tickets: Sequence[Ticket], edges: _Edges) -> list[Ticket]:
    """A point less for each ticket that clearly wins too often, and a point more for each loser."""
    repriced = list(tickets)
    for i in edges.outliers():
        step, ticket = -1 if edges.values[i] > 0 else 1, tickets[i]
        if ticket.points + step >= 1:
            choices = [(start, end, points + step) for start, end, points in ticket.choices]
            repriced[i] = Ticket.one_of(choices, ticket.long)
    return repriced


def _percentages(spread: Spread) -> list[str]:
    shares = spread.lowest, spread.highest, spread.deviation, spread.noise, spread.beyond_noise
    return [f"{share:.1%}" for share in shares]


def _changed(old: Sequence[Ticket], new: Sequence[Ticket]) -> tuple[int, ...]:
    return tuple(i for i in range(len(old)) if old[i] != new[i])

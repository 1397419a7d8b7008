"""`Game`: a game in play, one step of the compiled engine at a time, and its record."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, errors_in, quoted
from fastttr._base.storage import read_json, stored_fields, write_atomically
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._board.board import Board
from fastttr._board.constants import FREE
from fastttr._board.holdings import counts_on, holdings_of
from fastttr._board.names import seat_names
from fastttr._game import entries
from fastttr._game.layout import BOARD, STATE, VIEW, BoardRecord, TableRecord
from fastttr._game.names import action_names, objection, sentence
from fastttr._game.observation import observed_words
from fastttr._game.sampling import complete_views, repeat_deal, reshuffled
from fastttr._game.setup import board_words, checked_players, checked_seed
from fastttr._game.view import read_view
from fastttr._map_rules import ARRAY_COUNTS, PHASE_NAMES
from fastttr._queries.view import HasView, View
from fastttr._rules.scoring import run_scoring
from fastttr._rules.standings import Standings, score_seats
from fastttr._rules.worth import SCORE
from fastttr._runtime.compiler import direct
from fastttr._runtime.records import new_words, record_of

if TYPE_CHECKING:
    from fastttr._rendering.picture import Picture

RECORD_FORMAT = 2
_KEYS = ("board", "players", "seed", "observation", "actions", "redeals")
_DECIMAL = re.compile("[0-9]{1,20}")
_step = direct(entries.step)
_PLAYER = STATE.fields["table"][1] + STATE["table"].fields["player"][1]  # type: ignore[index]
"""Where the current player lies in a state, in bytes."""


class Redeal(NamedTuple):
    after: int
    """How many actions had been played."""
    seat: int | None
    """With None, every hand stays, and only the deck and the piles are shuffled."""
    seed: int
    ticket_owners: tuple[int, ...] = ()
    """Who was given each ticket. Empty if chance alone dealt them, as it always did in format 1."""

    def to_dict(self) -> dict[str, Any]:
        owners = list(self.ticket_owners) or None
        return self._asdict() | {"seed": str(self.seed), "ticket_owners": owners}


class Game:
    """A whole game, played by its board's rules one action at a time.

    It knows every secret, so give a player only a `view`. Wherever a `seat` may be left out, it is
    the current player.

    Parameters
    ----------
    board : Board
    players : int
        How many there are. Seat 0 starts.
    seed : int
        From 0 to 2**64 - 1. The same seed and actions give the same game.

    Raises
    ------
    FastTTRError
        If the board does not take that many players, is too large for a game, or has too few
        tickets or cards for the deal.

    Examples
    --------
    >>> game = ttr.Game(ttr.load_board("usa"), players=2, seed=1)
    >>> while not game.is_over:
    ...     game.step(game.legal_actions()[0])
    >>> game.scores(), game.winners
    ([-110, -85], (1,))
    """

    __slots__ = (
        *("_board", "_players", "_seed", "_words", "_layout", "_action_count"),
        *("_state", "_legal", "_legal_count", "_actions", "_observed", "_redeals"),
    )

    def __init__(self, board: Board, players: int, seed: int = 0) -> None:
        self._begin(board, players, seed, None)

    @classmethod
    def from_observation(
        cls, board: Board, observation: View | HasView | Mapping[str, Any], seed: int = 0
    ) -> Game:
        """Start from what one player has seen, and deal the rest as `redeal` does.

        Parameters
        ----------
        board : Board
        observation : View, Advisor or dict
            A dict may have any of a `View`'s fields as its keys. It needs "players", unless a
            list by seat shows the number.
        seed : int
            Picks all that the observation leaves out, and the cards to come.

        Raises
        ------
        FastTTRError
            If the observation breaks a rule, or its counts do not add up.

        Examples
        --------
        >>> position = {"players": 3, "cards": {"red": 2}, "card_counts": [None, 6, 5]}
        >>> ttr.Game.from_observation(ttr.load_board("usa"), position).view().card_counts
        (2, 6, 5)
        """
        players, observed = observed_words(board, observation, seed)
        game = cls._from_view(board, players, seed, observed)
        game._deal_again(Redeal(0, int(record_of(observed, VIEW)["mine"]["seat"]), game.seed))
        return game

    @property
    def board(self) -> Board:
        """The board that the game is played on."""
        return self._board

    @property
    def players(self) -> int:
        """The number of players."""
        return self._players

    @property
    def seed(self) -> int:
        """The seed that the game began with."""
        return self._seed

    @property
    def is_over(self) -> bool:
        """Whether the game has ended."""
        return not self._legal_count

    @property
    def current_player(self) -> int:
        """The seat that acts next."""
        return int(self._state.view(np.int32)[_PLAYER // np.int32().itemsize])

    @property
    def phase(self) -> str:
        """One of "opening", "turn", "second card", "tickets", "tunnel" and "over".

        Some maps' rules add "opening mix", "mix", "paying" and questions of their own.
        """
        return PHASE_NAMES[int(self._table["phase"])]

    @property
    def turn(self) -> int:
        """The turns finished, by all seats together."""
        return int(self._table["turn"])

    @property
    def action_count(self) -> int:
        """How many actions this board has, legal or not. They are numbered from 0."""
        return self._action_count

    @property
    def history(self) -> tuple[int, ...]:
        """The actions played."""
        return tuple(self._actions)

    @property
    def owners(self) -> NDArray[np.int8]:
        """int8[routes]: `FREE` or a seat for each route, as the queries take it."""
        return np.array(self._table["owners"][: len(self._board.routes)])

    @property
    def ticket_owners(self) -> NDArray[np.int8]:
        """int8[tickets]: `FREE` or a seat for each ticket."""
        return np.array(record_of(self._state, STATE).ticket_owners[: len(self._board.tickets)])

    @property
    def station_owners(self) -> NDArray[np.int8]:
        """int8[cities]: `FREE` or a seat for each city."""
        return np.array(self._table["station_owners"][: len(self._board.cities)])

    @property
    def holdings(self) -> dict[str, Ints]:
        """What is held under the map's rules, secrets and all, as the scoring calls take it.

        Each array is an attribute too. docs/boards.md lists them.

        Examples
        --------
        >>> game = ttr.Game(ttr.load_board("uk"), players=2)
        >>> position = game.board, game.owners, game.ticket_owners, 2
        >>> ttr.final_scores(*position, **game.holdings).tolist() == game.scores()
        True
        """
        names = (count.name for count in counts_on(self._board) if count.name in ARRAY_COUNTS)
        return {name: self._holding(name) for name in names}

    def _holding(self, name: str) -> Ints:
        count = ARRAY_COUNTS[name]
        numbers = np.array(count.part(self._board, self._table, self._players), count.kind)
        return numbers if count in counts_on(self._board) else np.zeros_like(numbers)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    @property
    def winners(self) -> tuple[int, ...]:
        """The seats that won: more than one if no tie-break separates them.

        Raises
        ------
        FastTTRError
            If the game is not over.
        """
        if not self.is_over:
            raise FastTTRError("the game is not over; standings() says who leads")
        return tuple(np.flatnonzero(self._score()["place"] == 1).tolist())

    def legal_actions(self) -> list[int]:
        """What the current player may do, in ascending order. Empty when the game is over."""
        return self._legal[: self._legal_count].tolist()  # type: ignore[no-any-return]

    def legal_mask(self) -> NDArray[np.bool_]:
        """bool[action_count]: whether each action is legal."""
        mask = np.zeros(self._action_count, np.bool_)
        mask[self._legal[: self._legal_count]] = True
        return mask

    def step(self, action: int | str) -> None:
        """Play an action for the current player, given by its number or its name.

        Raises
        ------
        FastTTRError
            If the action is unknown or illegal. The message says why, and nothing changes.

        Examples
        --------
        >>> game = ttr.Game(ttr.load_board("usa"), players=2, seed=1)
        >>> game.step("keep 0 2")
        >>> game.current_player, len(game.view(0).tickets)
        (1, 2)
        """
        if type(action) is not int or not 0 <= action < self._action_count:
            action = self._checked_action(action)
        try:
            count = _step(self._words, self._state, action, self._legal)
            if count < 0:
                raise self._refusal(action)
            self._legal_count = count
            self._actions.append(action)
        except KeyboardInterrupt:
            # The state may be one action ahead of the history.
            self._replay(self.history, self._redeals)
            raise

    def action_name(self, action: int) -> str:
        """An action's name, which is the same in every position."""
        return action_names(self._board, self._layout).names[self._checked_action(action)]

    def action_id(self, name: str) -> int:
        """The number of the action with this name, whatever its case and spacing.

        Raises
        ------
        FastTTRError
            If there is no such action. The message gives the nearest name.
        """
        return action_names(self._board, self._layout).id_of(name)

    def describe(self, action: int | str) -> str:
        """A sentence on what an action would do now. It tells only what the player knows.

        Raises
        ------
        FastTTRError
            If the action is unknown or illegal.
        """
        action = self._checked_action(action)
        if action not in self.legal_actions():
            raise self._refusal(action)
        return sentence(self._board, self._layout, self.view(), action)

    def copy(self) -> Self:
        """The same game, with the same cards to come, to play on by itself."""
        twin = object.__new__(type(self))
        for name in Game.__slots__:
            setattr(twin, name, getattr(self, name))
        twin._state, twin._legal = self._state.copy(), self._legal.copy()
        twin._actions = self._actions.copy()
        return twin

    def view(self, seat: int | None = None) -> View:
        """All that a seat may see."""
        return read_view(self._board, self._players, self._view_words(self._checked_seat(seat)))

    def redeal(self, seat: int | None = None, seed: int = 0) -> Game:
        """A new game that looks the same to a seat, with all that it cannot see dealt again.

        The deal depends only on that seat's view and on `seed`. Each opponent gets tickets that
        fit the routes that it has built, and any of the cards that the seat cannot see.

        Examples
        --------
        >>> game = ttr.Game(ttr.load_board("usa"), players=2, seed=1)
        >>> other = game.redeal(0, seed=7)
        >>> other.view(0) == game.view(0), other.view(1) == game.view(1)
        (True, False)
        """
        redeal = Redeal(len(self._actions), self._checked_seat(seat), int(checked_seed(seed)))
        game = self.copy()
        game._deal_again(redeal)
        return game

    def scores(self) -> list[int]:
        """Each seat's score, with bonuses, if the game ended now."""
        return self._score()["total"].tolist()  # type: ignore[no-any-return]

    def standings(self) -> Standings:
        """The scores, itemised and ranked."""
        seats, tickets = range(self._players), self._board.tickets
        hands = [[tickets[i] for i in self._tickets_of(seat)] for seat in seats]
        names = seat_names(None, self._players)
        holdings = holdings_of(self._table)
        return score_seats(self._board, self.owners, hands, self.station_owners, names, holdings)

    def picture(self, seat: int | None = None) -> Picture:
        """The board with its routes and stations, and the tickets of one seat alone."""
        from fastttr._rendering.picture import render

        seat = self._checked_seat(seat)
        held, scored = self._tickets_of(seat), self.standings().scores[seat].tickets
        done = [ticket for ticket, score in zip(held, scored, strict=True) if score.completed]
        return render(
            self._board,
            self.view(seat) if self._board._map_rules else self.owners,
            stations=self.station_owners,
            tickets=held,
            names=seat_names(None, self._players),
            player=seat,
            players=self._players,
            done=done,
            failed=[ticket for ticket in held if self.is_over and ticket not in done],
        )

    # Storage

    def to_dict(self) -> dict[str, Any]:
        """The game's record, as plain JSON values. It gives away every secret."""
        # Seeds are text, because JavaScript would round a number above 2**53.
        return {
            "format": RECORD_FORMAT,
            "players": self._players,
            "seed": str(self._seed),
            "observation": self._observation(),
            "actions": list(self._actions),
            "redeals": [redeal.to_dict() for redeal in self._redeals],
            "board": self._board.to_dict(),
        }

    @classmethod
    def from_dict(cls, record: Mapping[str, Any], /) -> Game:
        """Replay the record that `to_dict` gave.

        Raises
        ------
        FastTTRError
            If the record is damaged, or has a newer format.
        """
        values = stored_fields(record, "game record", RECORD_FORMAT, _KEYS)
        with errors_in("board"):
            board = Board.from_dict(values["board"])
        players = checked_players(board, values["players"])
        for key in ("actions", "redeals"):
            if not isinstance(values[key], list | tuple):
                raise FastTTRError(f"{key} must be a list, not {quoted(values[key])}")
        actions, redeals = values["actions"], list[Redeal]()
        for i, row in enumerate(values["redeals"]):
            earliest = redeals[-1].after if redeals else 0
            with errors_in(f"redeals[{i}]"):
                redeals.append(_redeal(row, board, players, earliest, len(actions)))
        seed = _seed(values["seed"])
        return cls._replayed(board, players, seed, actions, redeals, values["observation"])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the game's record to a JSON file.

        Raises
        ------
        FastTTRError
            If the file cannot be written. It then holds what it held before.
        """
        write_atomically(path, json.dumps(self.to_dict()) + "\n")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Game:
        """Replay a game that `save` wrote.

        Raises
        ------
        FastTTRError
            If the file cannot be read, is damaged, or has a newer format.
        """
        record = read_json(path)
        with errors_in(path):
            return cls.from_dict(record)

    def __copy__(self) -> Game:
        return self.copy()

    def __deepcopy__(self, _memo: object) -> Game:
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        start = self._board, self._players, self._seed
        return self._replayed, (*start, self.history, self._redeals, self._observation())

    def __repr__(self) -> str:
        now = "over" if self.is_over else f"seat {self.current_player} to act ({self.phase})"
        played = counted(self.turn, "turn")
        return f"<Game on {self._board.name!r}: {self._players} players, {played} played, {now}>"

    def __str__(self) -> str:
        """Only what everybody may see."""
        view = self.view()
        table = self.standings() if self.is_over else view._seats()
        return f"A game on {self._board.name}. {view._progress()}\n{table}"

    @classmethod
    def _from_view(cls, board: Board, players: int, seed: int, view: Ints) -> Game:
        game = cls.__new__(cls)
        game._begin(board, players, seed, view)
        return game

    @classmethod
    def _replayed(
        cls,
        board: Board,
        players: int,
        seed: int,
        actions: Iterable[Any],
        redeals: Iterable[Redeal] = (),
        observation: Mapping[str, Any] | None = None,
    ) -> Game:
        """The actions and the observation are checked only here, as they are replayed."""
        if observation is None:
            game = cls(board, players, seed)
        else:
            with errors_in("observation"):
                seats, observed = observed_words(board, observation, seed)
                game = cls._from_view(board, seats, seed, observed)
            if seats != players:
                raise FastTTRError(f"players is {players}, but the observation has {seats}")
        game._replay(tuple(actions), redeals)
        return game

    def _observation(self) -> dict[str, Any] | None:
        if self._observed is None:
            return None
        return read_view(self._board, self._players, self._observed).to_dict()

    def _begin(self, board: Board, players: int, seed: int, observed: Ints | None) -> None:
        self._board, self._players = board, checked_players(board, players)
        self._seed, self._observed = int(checked_seed(seed)), observed
        self._words = board_words(board, players)
        self._layout: BoardRecord = record_of(self._words, BOARD)
        self._action_count = int(self._layout["action_count"])
        self._state = new_words(STATE)
        self._legal = np.empty(self._action_count + 1, np.int32)
        self._deal()

    def _deal(self) -> None:
        if self._observed is None:
            entries.start(self._words, self._state, np.uint64(self._seed))
        else:
            self._deal_from(self._observed, self._seed, ())
        self._legal_count = entries.legal_now(self._words, self._state, self._legal)
        self._actions: list[int] = []
        self._redeals: tuple[Redeal, ...] = ()

    def _deal_again(self, redeal: Redeal) -> None:
        """Make a new re-deal, and note who was given which tickets."""
        if redeal.seat is None:
            self._repeat(redeal)
            return
        seeds = np.array([redeal.seed], np.uint64)
        dealt = complete_views(self._words, self._known_to(redeal.seat), seeds)
        self._state[:] = dealt.view(np.int64)
        owners = dealt["ticket_owners"][0, : len(self._board.tickets)].tolist()
        self._note(redeal._replace(ticket_owners=tuple(owners)))

    def _repeat(self, redeal: Redeal) -> None:
        """Make a re-deal as it was noted."""
        if redeal.seat is None:
            seeds = np.array([redeal.seed], np.uint64)
            self._state[:] = reshuffled(self._state, self._players, seeds).view(np.int64)
        else:
            self._deal_from(self._known_to(redeal.seat), redeal.seed, redeal.ticket_owners)
        self._note(redeal)

    def _known_to(self, seat: int) -> Ints:
        """Its view. The first deal of an observation also keeps any secrets that were told."""
        words = self._view_words(seat)
        if self._observed is not None and not (self._redeals or self._actions):
            told = holdings_of(record_of(self._observed, VIEW)["table"])
            holdings_of(record_of(words, VIEW)["table"])[:] = told
        return words

    def _deal_from(self, view: Ints, seed: int, ticket_owners: tuple[int, ...]) -> None:
        owners = np.array(ticket_owners, np.int8)
        if not repeat_deal(self._words, view, self._state, np.uint64(seed), owners):
            raise FastTTRError("ticket_owners does not agree with what the seat had seen")

    def _note(self, redeal: Redeal) -> None:
        self._legal_count = entries.legal_now(self._words, self._state, self._legal)
        self._redeals += (redeal,)

    def _replay(self, actions: tuple[Any, ...], redeals: Iterable[Redeal]) -> None:
        self._deal()
        for redeal in redeals:
            self._play_on(actions[len(self._actions) : redeal.after])
            with errors_in(f"redeals[{len(self._redeals)}]"):
                self._repeat(redeal)
        self._play_on(actions[len(self._actions) :])

    def _play_on(self, actions: tuple[Any, ...]) -> None:
        try:
            for action in actions:
                self.step(action)
        except FastTTRError as error:
            raise FastTTRError(f"actions[{len(self._actions)}]: {error}") from None

    @property
    def _table(self) -> TableRecord:
        table: TableRecord = record_of(self._state, STATE)["table"]
        return table

    def _view_words(self, seat: int) -> Ints:
        words = new_words(VIEW)
        entries.fill_view(self._state, seat, words)
        return words

    def _checked_seat(self, seat: int | None) -> int:
        if seat is None:
            return self.current_player
        return whole_number(seat, "seat", 0, self._players - 1)

    def _checked_action(self, action: object) -> int:
        if isinstance(action, str):
            return self.action_id(action)
        return whole_number(action, "an action that is not a name", 0, self._action_count - 1)

    def _refusal(self, action: int) -> FastTTRError:
        reason = objection(self._board, self._layout, self.view(), action)
        return FastTTRError(f"action {action} ({self.action_name(action)}) is illegal: {reason}")

    def _tickets_of(self, seat: int) -> list[int]:
        held = record_of(self._state, STATE)["secrets"][seat]["tickets"]
        return held[: self._table["ticket_counts"][seat]].tolist()  # type: ignore[no-any-return]

    def _score(self) -> NDArray[Any]:
        # Scoring writes to the state, and after Ctrl-C its thread may outlast this call.
        scores, state = np.zeros(self._players, SCORE), self._state.copy()
        run_scoring(lambda halt: entries.score(self._words, state, scores, halt))
        return scores


for _name in ARRAY_COUNTS:
    _reader = partial(Game._holding, name=_name)
    setattr(Game, _name, property(_reader, doc="One of the `holdings`. It is 0 without its rule."))


def require_game(game: object) -> Game:
    if not isinstance(game, Game):
        raise FastTTRError(f"expected a Game, not {quoted(game)}")
    return game


def _seed(text: object) -> int:
    if not isinstance(text, str) or not _DECIMAL.fullmatch(text):
        raise FastTTRError(f"seed must be decimal digits, as text, not {quoted(text)}")
    return int(checked_seed(int(text)))


def _redeal(row: object, board: Board, players: int, earliest: int, latest: int) -> Redeal:
    if not isinstance(row, Mapping) or {*row, "ticket_owners"} != set(Redeal._fields):
        raise FastTTRError(
            f"expected a dict of after, seat, seed and ticket_owners, not {quoted(row)}"
        )
    after = whole_number(row["after"], "after", earliest, latest)
    seat = None if row["seat"] is None else whole_number(row["seat"], "seat", 0, players - 1)
    seed, owners = _seed(row["seed"]), row.get("ticket_owners")
    if owners is None:
        return Redeal(after, seat, seed)
    if seat is None or not isinstance(owners, list | tuple) or len(owners) != len(board.tickets):
        raise FastTTRError("ticket_owners needs a seat's re-deal, and an owner for each ticket")
    checked = (whole_number(owner, "each of ticket_owners", FREE, players - 1) for owner in owners)
    return Redeal(after, seat, seed, tuple(checked))

"""Whole games inside users' own kernels. All of it works from Python too.

A `board` is the record that bots are given. A `game` is an opaque array.
"""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numba import types
from numba.extending import overload
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError
from fastttr._board.board import Board
from fastttr._game.entries import score_state, tally_for
from fastttr._game.game import Game, require_game
from fastttr._game.hands import evidence_in
from fastttr._game.layout import BOARD, OVER, STATE, VIEW, BoardRecord, StateRecord, ViewRecord
from fastttr._game.legal import is_legal
from fastttr._game.sampling import complete_view
from fastttr._game.setup import board_words
from fastttr._game.turns import look, play, start_game
from fastttr._jit.held import held_maker
from fastttr._jit.tables import check_view, checked_seed
from fastttr._rules.hooks import holdings_in
from fastttr._rules.worth import SCORE
from fastttr._runtime.chance import branch
from fastttr._runtime.compiler import allocating, exported, inner, kernel
from fastttr._runtime.records import Record, copy_record, dtype_of, field, new_words, record_of


class _GameRecord(Record):
    state: StateRecord = field(STATE)
    players: int = field(np.int64)


_GAME = dtype_of(_GameRecord)
GameArray: TypeAlias = NDArray[Any]
"""One _GAME record."""
_STREAMS = 1 << 20
"""The branch of a seed for `new_stream`, so that it is independent of a game with that seed."""
_new_view = held_maker(VIEW)


class _WordsWithBoard(np.ndarray[Any, np.dtype[np.int64]]):
    """They keep a record's Board alive, for `jit.tables`."""

    board: Board


def board_record(board: Board, players: int) -> BoardRecord:
    """A board and a number of players, as the game kernels and bots take them.

    Parameters
    ----------
    board : Board
    players : int

    Returns
    -------
    record
        docs/bots.md lists its fields.

    Raises
    ------
    FastTTRError
        If the board cannot hold a game of this many players.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> int(jit.board_record(usa, 2).route_count)
    100
    """
    words = board_words(board, players).view(_WordsWithBoard).copy()
    words.board = board
    record: BoardRecord = record_of(words, BOARD)
    return record


def from_game(game: Game) -> GameArray:
    """A copy of a `Game`'s position, with the same cards to come.

    Parameters
    ----------
    game : Game

    Returns
    -------
    array
        A game for the other calls here.

    Raises
    ------
    FastTTRError
        If `game` is not a `Game`.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> jit.is_over(jit.from_game(ttr.Game(usa, 2, seed=0)))
    False
    """
    require_game(game)
    array = new_game(board_record(game.board, game.players), 0)
    array["state"] = record_of(game._state, STATE)
    return array


@allocating
def _blank_game(board: BoardRecord) -> GameArray:
    game = np.empty(1, _GAME)
    game[0].players = board.players
    return game


@inner
def _state_of(game: GameArray) -> StateRecord:
    if len(game) != 1:
        raise FastTTRError("a game must come from new_game, from_game, copy_game or redeal")
    state: StateRecord = game[0].state
    return state


@inner
def _state_on(board: BoardRecord, game: GameArray) -> StateRecord:
    state = _state_of(game)
    if state.table.mark != board.mark:
        raise FastTTRError("this game is of another board, deck, rules or number of players")
    return state


@kernel
def new_game(board: BoardRecord, seed: int) -> GameArray:
    """The same deal as `Game(board, players, seed)`.

    Parameters
    ----------
    board : record
        From `board_record`.
    seed : int

    Returns
    -------
    array
        The game. Its contents are private.

    Raises
    ------
    FastTTRError
        If the seed is negative.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> board = jit.board_record(usa, 2)
    >>> game = jit.new_game(board, 0)
    >>> jit.current_player(game)
    0
    """
    game = _blank_game(board)
    start_game(board, game[0].state, checked_seed(seed))
    return game


@kernel
def new_stream(seed: int) -> Ints:
    """Random numbers, as a bot is given them.

    Parameters
    ----------
    seed : int

    Returns
    -------
    uint64[1]

    Raises
    ------
    FastTTRError
        If the seed is negative.

    Examples
    --------
    >>> 0 <= jit.random_below(jit.new_stream(0), 6) < 6
    True
    """
    stream = np.empty(1, np.uint64)
    stream[0] = branch(checked_seed(seed), _STREAMS)
    return stream


@kernel
def copy_game(game: GameArray) -> GameArray:
    """A copy of a game, to play on by itself.

    `game` is as for `jit.step`.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> board = jit.board_record(usa, 2)
    >>> game = jit.new_game(board, 0)
    >>> jit.step(board, jit.copy_game(game), jit.KEEP + 0b111)
    >>> jit.current_player(game)
    0
    """
    _state_of(game)
    twin = np.empty(1, _GAME)
    copy_record(twin[0], game[0])
    return twin


@kernel
def redeal(board: BoardRecord, view: ViewRecord, seed: int) -> GameArray:
    """A game that agrees with a view, with all that the seat cannot see dealt again.

    It is the deal of `Game.redeal`: the opponents' tickets fit the routes that they have built.

    Parameters
    ----------
    board : record
        From `board_record`.
    view : record
        From `view`, or as a bot is given it.
    seed : int

    Returns
    -------
    array
        A game.

    Raises
    ------
    FastTTRError
        If the seed is negative, or the view is of another board, deck, rules or number of players.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> board = jit.board_record(usa, 2)
    >>> game = jit.new_game(board, 0)
    >>> jit.is_over(jit.redeal(board, jit.view(game, 0), 7))
    False
    """
    check_view(board, view)
    game = _blank_game(board)
    complete_view(board, view, game[0].state, evidence_in(board, view), checked_seed(seed))
    return game


@kernel
def current_player(game: GameArray) -> int:
    """The seat that acts next.

    `game` is as for `jit.step`.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> board = jit.board_record(usa, 2)
    >>> game = jit.new_game(board, 0)
    >>> jit.current_player(game)
    0
    """
    return int(_state_of(game).table.player)


@kernel
def is_over(game: GameArray) -> bool:
    """Whether the game has ended.

    `game` is as for `jit.step`.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> board = jit.board_record(usa, 2)
    >>> game = jit.new_game(board, 0)
    >>> jit.is_over(game)
    False
    """
    return bool(_state_of(game).table.phase == OVER)


@exported
@kernel
def step(board: BoardRecord, game: GameArray, action: int) -> None:
    """Play an action for the current player.

    Parameters
    ----------
    board : record
        From `board_record`.
    game : array
        From `new_game`, `from_game`, `copy_game` or `redeal`.
    action : int

    Raises
    ------
    FastTTRError
        If `game` is not a game, or is of another board, deck, rules or number of players. Also if
        the action is not legal now. The game is then unchanged.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> board = jit.board_record(usa, 2)
    >>> game = jit.new_game(board, 0)
    >>> jit.step(board, game, jit.KEEP + 0b111)  # Keep all three tickets.
    >>> jit.current_player(game)
    1
    """
    state = _state_on(board, game)
    if not is_legal(board, state.table, state.secrets[state.table.player], action):
        raise FastTTRError("this action is not legal now")
    play(board, state, action)


@exported
@kernel
def scores(board: BoardRecord, game: GameArray) -> NDArray[np.int64]:
    """Each seat's score, with bonuses, if the game ended now: int64[players].

    `board` and `game` are as for `jit.step`.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> board = jit.board_record(usa, 2)
    >>> game = jit.new_game(board, 0)
    >>> jit.scores(board, game).tolist()
    [0, 0]
    """
    return _score_field(board, game, False)


@exported
@kernel
def places(board: BoardRecord, game: GameArray) -> NDArray[np.int64]:
    """Each seat's place after tie-breaks, if the game ended now: int64[players]. A winner has 1.

    `board` and `game` are as for `jit.step`.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> board = jit.board_record(usa, 2)
    >>> game = jit.new_game(board, 0)
    >>> jit.places(board, game).tolist()
    [1, 1]
    """
    return _score_field(board, game, True)


@kernel
def holdings(game: GameArray) -> NDArray[np.int16]:
    """All that is held under the map's rules, secrets too, for `jit.final_scores`.

    It is one array, whose layout is private. A view's table has each count by name.

    Examples
    --------
    >>> board = jit.board_record(ttr.load_board("netherlands"), 2)
    >>> owners, tickets = np.full(97, ttr.FREE, np.int8), np.full(44, ttr.FREE, np.int8)
    >>> held = jit.holdings(jit.new_game(board, 0))
    >>> jit.final_scores(jit.tables(board), owners, tickets, 2, holdings=held).tolist()
    [35, 36]
    """
    held = holdings_in(_state_of(game).table)
    copy = np.empty(len(held), np.int16)
    for i in range(len(held)):
        copy[i] = held[i]
    return copy


@allocating
def _score_field(board: BoardRecord, game: GameArray, is_place: bool) -> NDArray[np.int64]:
    records, values = np.empty(board.players, SCORE), np.empty(board.players, np.int64)
    score_state(board, _state_on(board, game), records, tally_for(board), np.zeros(1, np.uint8))
    for seat in range(board.players):
        values[seat] = records[seat].place if is_place else records[seat].total
    return values


@kernel
def _fill_view(game: GameArray, seat: int, shown: ViewRecord) -> None:
    state = _state_of(game)
    if not 0 <= seat < game[0].players:
        raise FastTTRError("this game has no such seat")
    look(state, seat, shown)


def view(game: GameArray, seat: int) -> ViewRecord:
    """A copy of what a seat may see, as a bot is given it.

    It is a value, in compiled code too: no later call changes it, or any part of it.

    Parameters
    ----------
    game : array
        From `new_game`, `from_game`, `copy_game` or `redeal`.
    seat : int

    Returns
    -------
    record
        docs/bots.md lists its fields.

    Raises
    ------
    FastTTRError
        If the game has no such seat.

    Examples
    --------
    >>> usa = ttr.load_board("usa")
    >>> board = jit.board_record(usa, 2)
    >>> game = jit.new_game(board, 0)
    >>> int(jit.view(game, 0).mine.hand.sum())
    4
    """
    shown: ViewRecord = record_of(new_words(VIEW), VIEW)
    _fill_view(game, seat, shown)
    return shown


# Unless it is inlined, Numba takes `jit.view` for NumPy's method of that name, and refuses it.
@overload(view, inline="always")
def _compiled_view(game: Any, seat: Any) -> Any:
    def held_view(game: Any, seat: Any) -> Any:
        shown = _new_view()
        _fill_view(game, seat, shown)
        return shown

    return held_view if isinstance(seat, types.Integer) else None

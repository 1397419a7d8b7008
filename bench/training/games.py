"""Games in which the learner tries its moves by their odds, and notes every decision."""

from typing import NamedTuple

import numba
import numpy as np

from fastttr._board.constants import MAX_SEATS
from fastttr._bots import sparring
from fastttr._bots.expert import turn as expert
from fastttr._bots.expert.inputs import INPUTS, OUTLOOK_INPUTS
from fastttr._bots.expert.mind import CHOICE, MIND, MOST_MOVES
from fastttr._bots.expert.network import ONE
from fastttr._bots.expert.outlook import judge_state, result_of
from fastttr._bots.planner import turn as planner
from fastttr._game.layout import OVER, STATE, VIEW, board_in
from fastttr._game.score import score_state, tally_for
from fastttr._game.turns import look, play, start_game
from fastttr._rules.worth import SCORE
from fastttr._runtime.chance import below, branch
from fastttr._runtime.records import copy_record, new_words

LEARNER, PAST, PLANNER, HOARDER, LONG_HAUL = range(5)
"""Who can sit in a seat. PAST is an earlier version of the learner."""
TRACE = 0.85
"""How far back a surprise counts, for each decision in between."""
_GRAIN = 1 << 30
_SPARRING_WORDS = len(new_words(sparring.MEMORY))


class Decisions(NamedTuple):
    """A row for each decision, but for `moves`, where each has `counts` rows."""

    outlooks: np.ndarray
    moves: np.ndarray
    counts: np.ndarray
    chosen: np.ndarray
    seats: np.ndarray
    values: np.ndarray
    advantages: np.ndarray
    filled: np.ndarray
    """The decisions and the moves so far."""

    @classmethod
    def with_room(cls, rows):
        return cls(
            np.zeros((rows, OUTLOOK_INPUTS), np.int16),
            np.zeros((rows * MOST_MOVES, INPUTS), np.int16),
            *np.zeros((3, rows), np.int64),
            *np.zeros((2, rows), np.float32),
            np.zeros(2, np.int64),
        )


@numba.njit(nogil=True)
def play_games(words, kinds, networks, blank, seed, decisions, results):
    """A game for each row of `results`. `networks` holds the learner's, and then the past one."""
    board = board_in(words)
    states, views, choices = np.zeros(1, STATE), np.zeros(2, VIEW), np.zeros(1, CHOICE)
    state, view, choice = states[0], views[0], choices[0]
    minds, scores = np.zeros(MAX_SEATS, MIND), np.zeros(board.players, SCORE)
    memories = np.zeros((MAX_SEATS, _SPARRING_WORDS), np.int64)
    tally, halt, stream = tally_for(board), np.zeros(1, np.uint8), np.zeros(1, np.uint64)
    racers = (kinds == PLANNER).astype(np.int64)
    for game in range(len(results)):
        stream[0], first = branch(seed, 2 * game), decisions.filled[0]
        start_game(board, state, branch(seed, 2 * game + 1))
        memories[:] = 0
        for seat in range(board.players):
            copy_record(minds[seat], blank[0])
        while state.table.phase != OVER:
            seat = state.table.player
            look(state, seat, view)
            kind = kinds[seat]
            if kind == PLANNER:
                action = planner.choose(board, view, minds[seat].notes, stream)
            elif kind == HOARDER:
                action = sparring.hoarder(board, view, memories[seat], stream)
            elif kind == LONG_HAUL:
                action = sparring.long_haul(board, view, memories[seat], stream)
            else:
                action = expert.choose(board, view, networks[kind], minds[seat], choice, stream)
            if kind == LEARNER and choice.count > 1:
                move = _sample(choice, stream)
                action = choice.actions[move]
                score_state(board, state, scores, tally, halt)
                network = networks[LEARNER]
                value = judge_state(board, state, scores, network, minds, racers, choice, views[1])
                _note(decisions, choice, move, seat, value)
            play(board, state, action)
        score_state(board, state, scores, tally, halt)
        for seat in range(board.players):
            results[game, seat] = scores[seat].place == 1
            _credit(decisions, first, seat, result_of(board, scores, seat))
    return len(states) + len(views) + len(choices)  # So that their records outlive the games.


@numba.njit
def _sample(choice, stream):
    best, most = 0, -np.inf
    for i in range(choice.count):
        noise = -np.log(-np.log((below(stream, _GRAIN) + 0.5) / _GRAIN))
        if choice.scores[i] / ONE + noise > most:
            best, most = i, choice.scores[i] / ONE + noise
    return best


@numba.njit
def _note(decisions, choice, move, seat, value):
    row, start = decisions.filled
    if row == len(decisions.counts):
        return
    for i in range(OUTLOOK_INPUTS):
        decisions.outlooks[row, i] = choice.outlook[i]
    for other in range(choice.count):
        for i in range(INPUTS):
            decisions.moves[start + other, i] = choice.moves[other, i]
    decisions.counts[row], decisions.chosen[row] = choice.count, start + move
    decisions.seats[row], decisions.values[row] = seat, value
    decisions.filled[0], decisions.filled[1] = row + 1, start + choice.count


@numba.njit
def _credit(decisions, first, seat, result):
    """How much better than expected things went after each of a seat's decisions."""
    later, advantage = result, 0.0
    for row in range(decisions.filled[0] - 1, first - 1, -1):
        if decisions.seats[row] == seat:
            advantage = later - decisions.values[row] + TRACE * advantage
            decisions.advantages[row], later = advantage, decisions.values[row]

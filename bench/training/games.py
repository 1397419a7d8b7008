"""Games in which the learner tries its moves by their odds, and notes every decision."""

from typing import NamedTuple

import numba
import numpy as np

from fastttr._bots.expert.memory import CHOICE, MOST_MOVES
from fastttr._bots.expert.network import CRITIC_INPUTS, INPUTS, VERDICTS
from fastttr._bots.planner.notes import NOTES, measure_traits
from fastttr._bots.search.rollouts import EXPERT, SEAT, choose_in_style, foresee, read_scores
from fastttr._game.entries import score_state, tally_for
from fastttr._game.layout import OVER, STATE, VIEW, board_in
from fastttr._game.turns import look, play, start_game
from fastttr._rules.worth import SCORE
from fastttr._runtime.chance import below, branch
from fastttr._runtime.networks import ONE
from fastttr._runtime.records import copy_record
from fastttr._values.model import STYLES

LEARNER, PAST = EXPERT, len(STYLES)
"""A seat holds one of the styles, or an earlier version of the learner."""
TRACE = 0.85
"""How far back a surprise counts, for each decision in between."""
TRAITS = NOTES["traits"]
_GRAIN = 1 << 30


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
            np.zeros((rows, CRITIC_INPUTS), np.int16),
            np.zeros((rows * MOST_MOVES, INPUTS), np.int16),
            *np.zeros((3, rows), np.int64),
            *np.zeros((2, rows, VERDICTS), np.float32),
            np.zeros(2, np.int64),
        )


@numba.njit(nogil=True)
def play_games(words, kinds, networks, blank, seed, decisions, results):
    """A game for each row of `results`, which gets each seat's verdicts.

    `networks` holds the learner's, and then the past one.
    """
    board = board_in(words)
    states, views, choices = np.zeros(1, STATE), np.zeros(2, VIEW), np.zeros(1, CHOICE)
    state, view, choice = states[0], views[0], choices[0]
    seats, scores = np.zeros(board.players, SEAT), np.zeros(board.players, SCORE)
    tally, halt, stream = tally_for(board), np.zeros(1, np.uint8), np.zeros(1, np.uint64)
    verdicts = np.zeros(VERDICTS)
    for game in range(len(results)):
        stream[0], first = branch(seed, 2 * game), decisions.filled[0]
        start_game(board, state, branch(seed, 2 * game + 1))
        for seat in range(board.players):
            copy_record(seats[seat], blank[0])
            seats[seat].style = EXPERT if kinds[seat] == PAST else kinds[seat]
        while state.table.phase != OVER:
            seat = state.table.player
            look(state, seat, view)
            network = networks[1 if kinds[seat] == PAST else 0]
            action = choose_in_style(board, view, seats[seat], network, choice, stream)
            if kinds[seat] == LEARNER and choice.count > 1:
                move = _sample(choice, stream)
                action = choice.actions[move]
                score_state(board, state, scores, tally, halt)
                foresee(board, state, scores, network, seats, choice, views[1], verdicts)
                _note(decisions, choice, move, seat, verdicts)
            play(board, state, action)
        score_state(board, state, scores, tally, halt)
        for seat in range(board.players):
            read_scores(board, scores, seat, verdicts)
            for verdict in range(VERDICTS):
                results[game, seat, verdict] = verdicts[verdict]
            _credit(decisions, first, seat, verdicts)
    return len(states) + len(views) + len(choices)  # So that their records outlive the games.


@numba.njit
def is_classic(words):
    traits = np.zeros(1, TRAITS)
    measure_traits(board_in(words), traits[0])
    return traits[0].is_classic


@numba.njit
def _sample(choice, stream):
    best, most = 0, -np.inf
    for i in range(choice.count):
        noise = -np.log(-np.log((below(stream, _GRAIN) + 0.5) / _GRAIN))
        if choice.scores[i] / ONE + noise > most:
            best, most = i, choice.scores[i] / ONE + noise
    return best


@numba.njit
def _note(decisions, choice, move, seat, verdicts):
    row, start = decisions.filled
    if row == len(decisions.counts):
        return
    for i in range(CRITIC_INPUTS):
        decisions.outlooks[row, i] = choice.inputs[i]
    for other in range(choice.count):
        for i in range(INPUTS):
            decisions.moves[start + other, i] = choice.moves[other, i]
    decisions.counts[row], decisions.chosen[row] = choice.count, start + move
    decisions.seats[row] = seat
    for i in range(VERDICTS):
        decisions.values[row, i] = verdicts[i]
    decisions.filled[0], decisions.filled[1] = row + 1, start + choice.count


@numba.njit
def _credit(decisions, first, seat, verdicts):
    """How much better than expected things went after each of a seat's decisions."""
    for verdict in range(VERDICTS):
        later, advantage = verdicts[verdict], 0.0
        for row in range(decisions.filled[0] - 1, first - 1, -1):
            if decisions.seats[row] == seat:
                expected = decisions.values[row, verdict]
                advantage = later - expected + TRACE * advantage
                decisions.advantages[row, verdict], later = advantage, expected

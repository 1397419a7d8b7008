"""Forced ticket draws in games between bots, with each way to keep played out by the expert."""

import functools
from typing import NamedTuple

import numba
import numpy as np

import fastttr as ttr
from bench.harness.made_up import made_up_map
from fastttr._board.constants import MAX_DRAW
from fastttr._bots.catalog import rollout_memory
from fastttr._bots.expert.network import LEAD
from fastttr._bots.search.rollouts import EXPERT, LEAD_POINTS, choose_in_style, memory_in, roll_out
from fastttr._game.actions import DRAW_TICKETS, KEEP, PASS
from fastttr._game.entries import tally_for
from fastttr._game.layout import MIX, OPENING, OVER, STATE, TURN, board_in
from fastttr._game.piles import may_keep, mix_range, tickets_left
from fastttr._game.setup import board_words
from fastttr._game.turns import look, play, start_game
from fastttr._runtime.chance import below, branch, shuffle
from fastttr._runtime.records import copy_record, record_type
from fastttr._simulation.turn_starts import TURN_START, copy_position
from fastttr._values.model import STYLES

MOST_WAYS = 8
"""Of a larger draw, only so many ways are played. Not drawing is one of them."""
WAY = record_type(
    column=np.int16,
    points=np.int32,
    lead=np.int32,
    turns=np.int16,  # Mine, after the present one.
    finished=np.bool_,  # The kept tickets, or in column 0 the held ones.
    finished_all=np.bool_,
)
DRAW = record_type(
    position=TURN_START,
    passengers=STATE["table"]["passengers"],
    tickets=(np.int8, MAX_DRAW),
    is_opening=np.bool_,
    shares=(np.float32, len(STYLES)),
    way_count=np.int8,
    ways=(WAY, MOST_WAYS),
)

MAPS = {"usa": 19, "usa:1910": 2, "usa:mega": 3, "usa:big-cities": 1, "europe": 15}
MAPS |= {
    "europe:1912-mega": 2,
    "europe:1912-expanded": 1,
    "nordic": 4,
    "switzerland": 5,
    "india": 4,
}
MAPS |= {"asia": 3, "germany": 4, "newyork": 6, "london": 6}
"""How often each is played. Made-up maps share what is left of 100."""
PLAYERS = {2: 42, 3: 20, 4: 30, 5: 8}
_OPENINGS = 0.45
"""The chance that a game gives one of its openings."""
_DRAWS_IN_A_GAME = 2
_GRAIN = 1 << 20


class Table(NamedTuple):
    """A map's name, or the seed of a made-up one: as a number, it gets other rules too."""

    name: str | int
    players: int

    @property
    def board(self):
        return _board(self.name)


@functools.cache
def _board(name):
    if isinstance(name, int):
        return _with_other_rules(made_up_map(name), np.random.default_rng(name))
    if name.isdecimal():
        return made_up_map(int(name))
    name, _, deck = name.partition(":")
    return ttr.load_board(name, tickets=deck or None)


def _with_other_rules(board, rng):
    """Designers change the rules too, and mix those that no printed map has together."""
    changes = {
        "trains": round(board.rules.trains * rng.uniform(0.5, 1.25)),
        "later_tickets": int(rng.choice([2, 4])),
        "double_routes_from": 3,
        "most_tickets_bonus": int(rng.choice([5, 15, 20])),
        "longest_path_bonus": int(rng.choice([5, 20])),
        "most_cities_bonus": 10,
        "mandala_points": (5, 10, 20, 30),
    }
    return board.replace(rules={rule: new for rule, new in changes.items() if rng.random() < 0.2})


def pick(rng, shares):
    totals = np.cumsum(list(shares.values()))
    return list(shares)[np.searchsorted(totals, rng.random() * totals[-1])]


def random_table(rng, made_up):
    """`made_up` has the seeds of the made-up maps."""
    name = pick(rng, MAPS | dict.fromkeys(made_up, (100 - sum(MAPS.values())) / len(made_up)))
    return Table(name, min(pick(rng, PLAYERS), _board(name).rules.max_players))


def random_field(rng):
    """The share of each style among the opponents."""
    kind, alone = rng.random(), np.eye(len(STYLES))
    if kind < 0.35:
        return alone.mean(axis=0)
    if kind < 0.8:
        return alone[EXPERT if kind < 0.5 else rng.integers(len(STYLES))]
    return rng.dirichlet(np.full(len(STYLES), 0.5))


@functools.cache
def _memory():
    return rollout_memory(STYLES)


def play_draws(table, shares, rng):
    """The DRAW records of one game."""
    styles = rng.choice(len(STYLES), table.players, p=shares)
    # People ask about positions that other players have made, and often hold more tickets.
    earlier = styles if rng.random() < 0.5 else rng.choice(len(STYLES), table.players)
    eagerness = rng.choice([0, 0, 0, 0.02, 0.05])
    draws, seed = np.zeros(1 + _DRAWS_IN_A_GAME, DRAW), np.uint64(rng.integers(1 << 62))
    # Two threads may each make a board, of which the cache keeps one. The words need theirs.
    board = table.board
    words, has_opening = board_words(board, table.players), rng.random() < _OPENINGS
    _play_game(words, _memory().copy(), earlier, styles, eagerness, has_opening, seed, draws)
    draws["shares"] = shares
    return draws[draws["way_count"] > 0]


@numba.njit(nogil=True)
def _play_game(board_words, words, earlier, styles, eagerness, has_opening, seed, draws):
    """Play a game in the `earlier` styles, and branch off at its opening and at random turns."""
    board, memory = board_in(board_words), memory_in(words)
    states, stream = np.zeros(1 + len(draws), STATE), np.full(1, branch(seed, 0))
    state, opener, turns = states[0], below(stream, board.players), 0
    start_game(board, state, branch(seed, 1))
    _seat(board, memory, memory.seats, earlier)
    while state.table.phase != OVER:
        table = state.table
        if table.phase == OPENING and table.player == opener and has_opening:
            copy_record(states[1], state)
        can_draw = table.phase == TURN and tickets_left(table) > 0
        if can_draw:  # Each turn is as likely as any other to be among those kept.
            turns += 1
            place = turns - 1 if turns <= _DRAWS_IN_A_GAME else below(stream, turns)
            if place < _DRAWS_IN_A_GAME:
                copy_record(states[2 + place], state)
        is_eager = can_draw and below(stream, _GRAIN) < eagerness * _GRAIN
        action = DRAW_TICKETS if is_eager else _choose(board, memory, state, stream)
        play(board, state, action)
    for i in range(len(draws)):
        if states[1 + i].table.mark:
            _play_ways(board, memory, states[1 + i], styles, stream, draws[i])
    return len(states)  # So that its records outlive the game.


@numba.njit
def _seat(board, memory, seats, styles):
    for seat in range(board.players):
        copy_record(seats[seat], memory.blank)
        seats[seat].style = styles[seat]


@numba.njit
def _choose(board, memory, state, stream):
    seat = state.table.player
    look(state, seat, memory.shown)
    mover = memory.seats[seat]
    return choose_in_style(board, memory.shown, mover, memory.network, memory.choice, stream)


@numba.njit
def _play_ways(board, memory, state, styles, stream, draw):
    dealt, me, tally = memory.dealt, state.table.player, tally_for(board)
    copy_position(state, draw.position)
    draw.passengers[:] = state.table.passengers
    copy_record(dealt, state)
    _seat(board, memory, memory.dealt_seats, styles)
    memory.dealt_seats[me].style = EXPERT
    draw.is_opening = state.table.phase == OPENING
    if not draw.is_opening:
        _play_way(board, memory, _best_other(board, memory, stream), 0, tally, draw)
        play(board, dealt, DRAW_TICKETS)
    if dealt.table.phase == MIX:
        fewest, too_many = mix_range(board, dealt.table)
        play(board, dealt, board.first_mix + fewest + below(stream, too_many - fewest))
    for i in range(MAX_DRAW):
        draw.tickets[i] = dealt.secrets[me].offer[i]
    columns = np.arange(1, 1 << dealt.table.offer_sizes[me])
    shuffle(columns, stream)
    for column in columns:
        if draw.way_count < MOST_WAYS and may_keep(board, dealt.table, dealt.secrets[me], column):
            _play_way(board, memory, KEEP + column, column, tally, draw)


@numba.njit
def _best_other(board, memory, stream):
    me, choice = memory.dealt.table.player, memory.choice
    copy_record(memory.seats[me], memory.dealt_seats[me])
    best, most = _choose(board, memory, memory.dealt, stream), -np.inf
    if best == DRAW_TICKETS:
        best = PASS
        for i in range(choice.count):
            if choice.actions[i] != DRAW_TICKETS and choice.scores[i] > most:
                best, most = choice.actions[i], choice.scores[i]
    return best


@numba.njit
def _play_way(board, memory, action, column, tally, draw):
    roll_out(board, memory, action, tally, np.ones(1, np.uint8))
    before, after, way = memory.dealt.table, memory.state, draw.ways[draw.way_count]
    me, draw.way_count = before.player, draw.way_count + 1
    way.column, way.points = column, memory.scores[me].total
    way.lead = round(LEAD_POINTS * memory.verdicts[LEAD])
    my_next = me if draw.is_opening else before.turn + board.players
    way.turns = max(0, -(-(after.table.turn - my_next) // board.players))
    has_held = has_kept = True
    for i in range(before.ticket_counts[me]):
        has_held &= after.completed[after.secrets[me].tickets[i]] == 1
    for i in range(MAX_DRAW):
        if column >> i & 1:
            has_kept &= after.completed[draw.tickets[i]] == 1
    way.finished, way.finished_all = has_kept if column else has_held, has_kept and has_held

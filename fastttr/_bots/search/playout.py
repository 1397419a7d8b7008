"""`Playout`: trying actions on many deals of a view, for hints, reviews and the advice on draws.

It plays each deal as the search does, with `deal` and `roll_out`.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._board.constants import CARD_KINDS, ROW
from fastttr._bots.catalog import rollout_memory
from fastttr._bots.expert import turn as expert
from fastttr._bots.expert.network import LEAD, RESULT, WIN
from fastttr._bots.moves import is_among
from fastttr._bots.needs import can_claim_beside, claim_target
from fastttr._bots.planner import turn as planner
from fastttr._bots.search.rollouts import (
    EXPERT,
    LEAD_POINTS,
    MEMORY,
    MOST_CANDIDATES,
    TO_THE_END,
    SearchMemory,
    deal,
    memory_in,
    roll_out,
)
from fastttr._bots.search.turn import rank_moves
from fastttr._game.actions import (
    BACK_OUT,
    DRAW_BLIND,
    DRAW_TICKETS,
    KEEP,
    NO_ACTION,
    PASS,
    TAKE_FACE_UP,
)
from fastttr._game.entries import scoring_of, tally_for
from fastttr._game.game import Game
from fastttr._game.halting import show_halt
from fastttr._game.hands import read_evidence
from fastttr._game.layout import (
    OVER,
    TUNNEL,
    BoardRecord,
    StateRecord,
    ViewRecord,
    board_in,
    view_in,
)
from fastttr._game.legal import is_legal, rare_range
from fastttr._game.piles import pick_card, row_size
from fastttr._game.turns import look
from fastttr._rules.scoring import QUICKLY
from fastttr._runtime.chance import branch
from fastttr._runtime.compiler import allocating, inner, kernel, separate
from fastttr._runtime.records import copy_record, record_of, record_type
from fastttr._runtime.watching import clock

BEST_OTHER = NO_ACTION
"""In place of an action: the expert's best move, other than drawing tickets."""

OUTCOME = record_type(
    has_ended=np.bool_,  # If not, the critic foresaw the next three.
    win=np.float64,  # My share of it.
    result=np.float64,  # From -1 to 1: what the expert plays for.
    lead=np.float64,  # In points, over the best opponent.
    points=np.int64,
    turns=np.int64,  # Of all seats together, with the present one.
    offer_done=np.int64,  # A bit for each ticket of the offer that I hold and have completed.
    held_failed=np.int64,  # How many of the tickets that I held before are not completed.
    all_failed=np.int64,  # The same for all that I hold at the end.
    is_exact=np.bool_,  # Whether the scoring ran to its end.
)
Outcomes: TypeAlias = NDArray[Any]
"""OUTCOME records, by deal and then by action."""

_CHUNK_SECONDS = 0.05
_EXPERT_MOVES = 6


class Playout:
    """The position of a game's current player. It serves one thread at a time.

    A deal's number fixes it, whatever is played on it. Each deal gives each opponent one of
    `styles`. After `horizon` rounds, the critic judges a game that is not over. With `any_hand` or
    `any_row`, the player's own cards or the face-up ones are dealt afresh too.
    """

    def __init__(
        self,
        game: Game,
        styles: tuple[str, ...],
        seed: np.uint64,
        *,
        horizon: int = TO_THE_END,
        any_hand: bool = False,
        any_row: bool = False,
    ) -> None:
        self.game, self.styles, self.horizon = game, styles, horizon
        self._dealing = seed, any_hand, any_row
        self._memory = rollout_memory(styles, horizon)
        record_of(self._memory, MEMORY).me.style = EXPERT
        # The board is a copy, since it passes the halt flag on to the expert.
        self._position = game._words.copy(), game._view_words(game.current_player), self._memory
        room = np.zeros(MOST_CANDIDATES, np.int64)
        # Rough scores will do for choosing what to try, and exact ones can take hours.
        count = _list_candidates(*self._position, room, QUICKLY)
        self.candidates: list[int] = room[:count].tolist()
        """The most promising actions, with the expert's own choice first."""

    def play(self, actions: Sequence[int], deals: range, halt: Ints) -> Outcomes:
        """A set `halt` cuts long scoring short, and stops nothing else."""
        return np.vstack(list(self.chunks(actions, deals, halt)))

    def chunks(
        self, actions: Sequence[int], deals: range, halt: Ints, seconds: float = math.inf
    ) -> Iterator[Outcomes]:
        """The same, in parts that are sized by the pace so far: to hear Ctrl-C, and end in time."""
        tried = np.array(actions, np.int64)
        began, done, size = clock(), 0, min(1, len(deals))
        while True:
            outcomes = np.zeros((size, len(tried)), OUTCOME)
            _play_deals(*self._position, *self._dealing, deals.start + done, tried, outcomes, halt)
            yield outcomes
            done, spent = done + size, max(clock() - began, 1e-9)
            pace = done / spent
            in_time = min(max(1.0, _CHUNK_SECONDS * pace), (seconds - spent) * pace / 2)
            size = min(math.floor(in_time), done, len(deals) - done) if done else 0
            if size <= 0:
                return


def race(
    actions: list[int], places: Iterable[int], rate: Callable[[list[int], int], dict[int, float]]
) -> list[int]:
    """The actions that are left after some rounds, best first. Each round has so many `places`.

    `rate` takes those in the race and the round's number, and gives the merits of those that may
    go on. Of equals, the first that it lists leads.
    """
    for number, most in enumerate(places):
        if actions:
            merits = rate(actions, number)
            actions = sorted(merits, key=merits.__getitem__, reverse=True)[:most]
    return actions


@kernel
def _play_deals(
    board_words: Ints,
    view_words: Ints,
    words: Ints,
    seed: np.uint64,
    any_hand: bool,
    any_row: bool,
    first: int,
    actions: Ints,
    outcomes: Outcomes,
    halt: Ints,
) -> None:
    """Fill `outcomes`, for the deals that are numbered from `first`."""
    board, view, memory = board_in(board_words), view_in(view_words), memory_in(words)
    tally = tally_for(board)
    show_halt(board, halt)
    read_evidence(board, view, memory.evidence[:])
    for row in range(len(outcomes)):
        deal(board, view, memory, branch(seed, first + row))
        if any_hand:
            _deal_hand_again(memory.dealt, view.mine.seat)
        if any_row:
            _deal_row_again(memory.dealt)
        for i in range(len(actions)):
            outcome, action = outcomes[row, i], actions[i]
            if action == BEST_OTHER:
                action = _best_other(board, memory)
            outcome.is_exact = roll_out(board, memory, action, tally, halt)
            _note_outcome(view, memory, outcome)


@inner
def _deal_hand_again(state: StateRecord, seat: int) -> None:
    hand = state.secrets[seat].hand
    for kind in range(CARD_KINDS):
        state.deck[kind] += hand[kind]
        hand[kind] = 0
    for owed in range(state.table.card_counts[seat], 0, -1):
        hand[pick_card(state.deck, state.table.deck_size + owed, state.stream)] += 1


@inner
def _deal_row_again(state: StateRecord) -> None:
    for place in range(row_size(state.table)):
        state.deck[state.table.face_up[place]] += 1
        state.table.face_up[place] = pick_card(state.deck, state.table.deck_size + 1, state.stream)


@separate
@allocating
def _best_other(board: BoardRecord, memory: SearchMemory) -> int:
    me, choice = memory.dealt.table.player, memory.choice
    look(memory.dealt, me, memory.shown)
    # Thinking in the seat that rollouts overwrite leaves the deal the same for every action.
    seat = memory.seats[me]
    copy_record(seat, memory.dealt_seats[me])
    stream = np.full(1, memory.dealt.stream[0])
    best = expert.choose(board, memory.shown, memory.network, seat.analysis, choice, stream)
    if best != DRAW_TICKETS:
        return best
    best, most = PASS, -np.inf
    for i in range(choice.count):
        if choice.actions[i] != DRAW_TICKETS and choice.scores[i] > most:
            best, most = choice.actions[i], choice.scores[i]
    return best


@inner
def _note_outcome(view: ViewRecord, memory: SearchMemory, outcome: Any) -> None:
    me, state = view.mine.seat, memory.state
    outcome.points = memory.scores[me].total
    outcome.has_ended, outcome.lead = state.table.phase == OVER, LEAD_POINTS * memory.verdicts[LEAD]
    outcome.win, outcome.result = memory.verdicts[WIN], memory.verdicts[RESULT]
    outcome.turns = state.table.turn - view.table.turn
    outcome.offer_done = outcome.held_failed = outcome.all_failed = 0
    for i in range(view.table.offer_sizes[me]):
        ticket = view.mine.offer[i]
        if state.ticket_owners[ticket] == me and state.completed[ticket]:
            outcome.offer_done |= 1 << i
    for i in range(state.table.ticket_counts[me]):
        if not state.completed[state.secrets[me].tickets[i]]:
            outcome.all_failed += 1
            outcome.held_failed += i < view.table.ticket_counts[me]


# The actions that are worth trying.


@kernel
def _list_candidates(
    board_words: Ints, view_words: Ints, words: Ints, actions: Ints, halt: Ints
) -> int:
    """Fill `actions`, with the expert's choice first, and return their number."""
    board, view, memory = board_in(board_words), view_in(view_words), memory_in(words)
    table, stream = view.table, np.zeros(1, np.uint64)
    show_halt(board, halt)
    if table.phase == TUNNEL or table.phase > OVER:  # The expert leaves these to the planner.
        memory.count = 0
        _add_action(
            board, view, memory, planner.choose(board, view, memory.me.analysis.notes, stream)
        )
        first, stop = (BACK_OUT, KEEP) if table.phase == TUNNEL else rare_range(board, table)
        for action in range(first, stop):
            _add_action(board, view, memory, action)
    else:
        rank_moves(board, view, memory, _EXPERT_MOVES, stream)
        if memory.actions[0] >= board.first_rule_action:
            _add_moves_without_buying(board, view, memory)
        if board.has_locks:
            _add_claims_beside_owners(board, view, memory)
        _add_action(board, view, memory, DRAW_TICKETS)
    _add_action(board, view, memory, DRAW_BLIND)
    for place in range(ROW):
        if not is_among(table.face_up[place], table.face_up, place):
            _add_action(board, view, memory, TAKE_FACE_UP + place)
    for i in range(memory.count):
        actions[i] = memory.actions[i]
    return int(memory.count)


@inner
def _add_moves_without_buying(board: BoardRecord, view: ViewRecord, memory: SearchMemory) -> None:
    needs = memory.me.analysis.notes.needs
    for place in range(min(needs.size, _EXPERT_MOVES)):
        _add_action(board, view, memory, claim_target(board, view, needs, place))


@separate
@allocating
def _add_claims_beside_owners(board: BoardRecord, view: ViewRecord, memory: SearchMemory) -> None:
    """Those that close a gap between my routes and the cities of my tickets."""
    is_mine, seat = np.zeros(board.city_count, np.bool_), view.mine.seat
    for route in range(board.route_count):
        if view.table.owners[route] == seat:
            is_mine[board.routes[route].city_a] = is_mine[board.routes[route].city_b] = True
    choices = scoring_of(board).choices
    for ticket in view.mine.tickets[: view.table.ticket_counts[seat]]:
        for k in range(choices.first[ticket], choices.first[ticket + 1]):
            is_mine[choices.pairs[k].city_a] = is_mine[choices.pairs[k].city_b] = True
    for route in range(board.route_count):
        is_gap = is_mine[board.routes[route].city_a] and is_mine[board.routes[route].city_b]
        if is_gap and can_claim_beside(board, view, route):
            _add_action(board, view, memory, board.rule_claims[route])


@inner
def _add_action(board: BoardRecord, view: ViewRecord, memory: SearchMemory, action: int) -> None:
    is_new = memory.count < MOST_CANDIDATES and not is_among(action, memory.actions, memory.count)
    if is_new and is_legal(board, view.table, view.mine, action):
        memory.actions[memory.count] = action
        memory.count += 1

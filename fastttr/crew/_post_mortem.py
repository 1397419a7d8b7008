"""Which cards keep a mission alive, and which card lost it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from fastttr._base.errors import FastTTRError
from fastttr._base.values import whole_number
from fastttr.crew._cards import DECK_SIZE, Card, Play, Printed
from fastttr.crew._check import Turn, check, turns_of
from fastttr.crew._deal import Deal, read_deal
from fastttr.crew._solution import Solution, solution_of
from fastttr.crew._solve import MOST_DRAWS, USUAL_DRAWS, Engine, solve_from
from fastttr.crew._tasks import MAX_OPEN_TASKS, Role, Task


@dataclass(frozen=True)
class Marks(Printed):
    """Each legal card of the player whose turn it is.

    Attributes
    ----------
    player : int
    winning : tuple[Card, ...]
        The mission can still be won after these.
    losing : tuple[Card, ...]
        It is proven that it cannot after these.
    undecided : tuple[Card, ...]
        Time ran out for these.
    note : str
        What the marks assume, and what would help with undecided cards.

    Examples
    --------
    >>> print(ttr.crew.Marks(2, winning=("B1",), losing=("B8", "B9")))
    Player 2 is to play.
    Winning: B1
    Losing: B8 B9
    """

    player: int
    winning: tuple[Card, ...] = ()
    losing: tuple[Card, ...] = ()
    undecided: tuple[Card, ...] = ()
    note: str = ""

    def _lines(self) -> list[str]:
        groups = {"Winning": self.winning, "Losing": self.losing, "Undecided": self.undecided}
        lines = [f"{name}: {' '.join(cards)}" for name, cards in groups.items() if cards]
        if not lines:
            return ["Play has ended."]
        return [f"Player {self.player} is to play.", *lines, *[self.note] * bool(self.note)]


def mark_cards(
    deal: Deal | Mapping[str, Any],
    play: Play = (),
    time_limit: float = 60,
    *,
    draw: Iterable[str] | None = None,
) -> Marks:
    """Mark each legal card as winning, losing or undecided.

    Parameters
    ----------
    deal : Deal or dict
        If tasks or roles are open, a card wins if it does with some draft.
    play : sequence of tricks
        Those played since the deal, each from the lead on. The last may be unfinished.
    time_limit : float
        In seconds, for all the cards together.
    draw : cards, optional
        Once the `Draw` has come, the card that each player lost.

    Returns
    -------
    Marks

    Raises
    ------
    FastTTRError
        For a bad deal, an illegal card, or a draw that is due but not given.

    Examples
    --------
    >>> deal = ttr.crew.Deal(["B5 P1", "B1 B9", "B2 P3"], 0, [ttr.crew.Task("B2", 0)])
    >>> marks = ttr.crew.mark_cards(deal, ["B5"])
    >>> marks.player, marks.winning, marks.losing
    (1, ('B1',), ('B9',))
    """
    deal = read_deal(deal)
    turn = turns_of(deal, play, draw)[-1]
    if turn.is_draw_due:
        raise FastTTRError("the players must draw their cards first: give the draw")
    return _marks_of(Engine(time_limit), deal, turn, turn.legal)


def _marks_of(engine: Engine, deal: Deal, turn: Turn, cards: Sequence[Card]) -> Marks:
    questions = [partial(engine.turns, deal, (*turn.played, card), turn.draw) for card in cards]
    verdicts = dict(zip(cards, engine.decide_all(questions), strict=True))
    undecided = tuple([card for card in cards if verdicts[card] is None])
    return Marks(
        turn.player,
        tuple([card for card in cards if verdicts[card]]),
        tuple([card for card in cards if verdicts[card] is False]),
        undecided,
        _note_on(engine, deal, turn, bool(undecided)),
    )


def _is_draft_open(deal: Deal) -> bool:
    players = [task.player for task in deal.tasks] + [role.player for role in deal.roles]
    return None in players or bool(deal.tasks and (deal.handover or deal.token_change))


def _note_on(engine: Engine, deal: Deal, turn: Turn, is_undecided: bool) -> str:
    notes = []
    if _is_draft_open(deal):
        notes.append("The draft is not settled, so a card wins if it does with any draft.")
    if deal._draw_after is not None and not turn.draw:
        notes.append("Before the draw, a card wins if it does with any draw.")
    if is_undecided:
        notes.append(f"Undecided: {engine.advice}.")
    return " ".join(notes)


@dataclass(frozen=True)
class PostMortem(Printed):
    """What lost a mission, if anything did.

    Attributes
    ----------
    lost_by : str | None
        "card", "draw", "draft" or "deal". None if the mission is won or still can be, or if time
        ran out before any loss was proven.
    trick : int | None
        Counted from 0, while printed text and errors count from 1. Like `player` and `card`, it is
        None unless a card lost the mission.
    player : int | None
    card : Card | None
        The first card after which the mission could not be won.
    better : tuple[Card, ...]
        The cards with which that player would have kept it alive.
    undecided : tuple[Card, ...]
        That player's other cards for which time ran out.
    draft : Solution | None
        If the draft lost the mission: one that wins, with its line.
    exact : bool
        False if time ran out. The mission may then have been lost earlier, or by something else.
    note : str
    won : bool
        Whether the play has already won the mission.
    solution : Solution | None
        If the mission is not yet won but still can be: a winning line that begins with the play.

    Examples
    --------
    >>> print(ttr.crew.PostMortem("card", trick=0, player=1, card="B9", better=("B1",)))
    The mission was lost in trick 1, when player 1 played B9.
    It could still have been won with: B1
    """

    lost_by: str | None = None
    trick: int | None = None
    player: int | None = None
    card: Card | None = None
    better: tuple[Card, ...] = ()
    undecided: tuple[Card, ...] = ()
    draft: Solution | None = None
    exact: bool = True
    note: str = ""
    won: bool = False
    solution: Solution | None = None

    def _lines(self) -> list[str]:
        return [*self._findings(), *[self.note] * bool(self.note)]

    def _findings(self) -> list[str]:
        if self.trick is not None:
            when = f"in trick {self.trick + 1}, when player {self.player} played {self.card}"
            lines = [f"The mission was lost {when}{'' if self.exact else ', or earlier'}."]
            if self.better:
                lines.append(f"It could still have been won with: {' '.join(self.better)}")
            return lines + [f"Undecided: {' '.join(self.undecided)}"] * bool(self.undecided)
        if self.draft:
            tasks = [f"Tasks: {', '.join(map(str, self.draft.tasks))}"] * bool(self.draft.tasks)
            return [
                "The draft had lost the mission already. This one wins:",
                *tasks,
                *self.draft._lines(),
            ]
        if self.lost_by == "draw":
            return [f"The mission was lost by the draw{'' if self.exact else ', or earlier'}."]
        if self.lost_by == "deal":
            return ["The mission was lost before the first card, however the crew had drafted."]
        if self.lost_by:
            return ["The mission was lost before the first card."]
        if self.won:
            return ["The mission is won."]
        if self.exact:
            line = self.solution._lines() if self.solution else []
            return ["No card has lost the mission: it can still be won.", *line]
        return ["It is not known whether the mission is lost."]


def post_mortem(
    deal: Deal | Mapping[str, Any],
    play: Play,
    tasks: Sequence[Task | Mapping[str, Any]] | None = None,
    *,
    roles: Sequence[Role | Mapping[str, Any]] | Mapping[str, int] | None = None,
    draw: Iterable[str] | None = None,
    draws: int = USUAL_DRAWS,
    time_limit: float = 60,
) -> PostMortem:
    """Find the first card after which the mission could not be won.

    Parameters
    ----------
    deal : Deal or dict
    play : sequence of tricks
        Each lists its cards from the lead on. The last may be unfinished.
    tasks, roles : optional
        As the crew settled them, as for `check`. If they stay open, the card named is the first
        after which no draft could have won.
    draw : cards, optional
        For a deal with a `Draw`, the card that each player lost, unless the play shows them.
    draws : int
        As for `solve`, if the draw is still to come.
    time_limit : float
        In seconds, after compiling.

    Returns
    -------
    PostMortem

    Raises
    ------
    FastTTRError
        For an illegal draft, or a card that is played twice, is not held or does not follow suit.

    Examples
    --------
    >>> deal = ttr.crew.Deal(["B5 P1", "B1 B9", "B2 P3"], 0, [ttr.crew.Task("B2", 0)])
    >>> found = ttr.crew.post_mortem(deal, ["B5 B9 B2"])
    >>> found.trick, found.player, found.card, found.better
    (0, 1, 'B9', ('B1',))
    """
    dealt, draws = read_deal(deal), whole_number(draws, "draws", 1, MOST_DRAWS)
    deal, engine = dealt.with_draft(tasks, roles), Engine(time_limit)
    if _is_won(deal, play, draw):
        return PostMortem(won=True)
    moments = _moments(turns_of(deal, play, draw))
    alive, lost = _last_alive_and_first_lost(engine, deal, moments)
    exact = lost == alive + 1
    if lost == len(moments):
        return _not_lost(engine, deal, moments[-1], exact, draws)
    if lost == 0:
        found = _before_play(engine, dealt, deal)
        return replace(found, note=" ".join(filter(None, [found.note, *_caveats(dealt, found)])))
    turn, played = moments[lost - 1], moments[lost].played
    if played == turn.played:
        return PostMortem("draw", exact=exact, note="" if exact else f"Undecided: {engine.advice}.")
    marks = _marks_of(engine, deal, turn, [card for card in turn.legal if card != played[-1]])
    exact = exact or bool(marks.winning)
    note = _note_on(engine, deal, turn, not exact or bool(marks.undecided))
    found = PostMortem("card", turn.trick, turn.player, played[-1], marks.winning, marks.undecided)
    return replace(found, exact=exact, note=note)


def _is_won(deal: Deal, play: Play, draw: Iterable[str] | None) -> bool:
    """A line that wins needs no solver, and no more of its draw than it shows."""
    try:
        check(deal, play, draw=draw)
    except FastTTRError:
        return False
    return True


def _moments(turns: list[Turn]) -> list[Turn]:
    """The turns, and the moment before the draw. One card or the draw leads to the next."""
    moments: list[Turn] = []
    for turn in turns:
        if turn.draw and not (moments and moments[-1].draw):
            moments.append(turn._replace(draw=()))
        moments.append(turn)
    return moments


def _last_alive_and_first_lost(engine: Engine, deal: Deal, moments: list[Turn]) -> tuple[int, int]:
    """As far as they are proven. Either may lie just outside the game.

    A win is cheap to find and a loss is dear to prove, so this goes forward and stops at a loss.
    """
    alive, lost = -1, len(moments)
    for seconds in engine.allowances():
        now = alive + 1
        while now < lost:
            turns = engine.turns(deal, moments[now].played, moments[now].draw)
            verdict = engine.decide(turns, seconds if lost > alive + 2 else math.inf)
            if verdict:
                alive = now
            elif verdict is False:
                lost = now
            now += 1
        if lost == alive + 1:
            break
    return alive, lost


def _not_lost(engine: Engine, deal: Deal, turn: Turn, is_proven: bool, draws: int) -> PostMortem:
    found = PostMortem(exact=is_proven, note=_note_on(engine, deal, turn, not is_proven))
    if not is_proven:
        return found
    solution = solve_from(engine, deal, turn.played, turn.draw, draws)
    return replace(found, solution=solution if solution.solvable else None)


def _caveats(deal: Deal, found: PostMortem) -> Iterator[str]:
    """A deal does not know its mission, or its past."""
    if sum(map(len, deal.hands)) < DECK_SIZE:
        yield "The hands lack cards: if any were played before, one of those may have lost it."
    if found.lost_by == "deal" and not deal.token_change and any(task.token for task in deal.tasks):
        yield "This deal allows no change of tokens, so none was tried."
    if found.lost_by == "deal" and deal.tasks and deal.players == 5 and not deal.handover:
        yield "This deal allows no handover, so none was tried."


def _before_play(engine: Engine, dealt: Deal, drafted: Deal) -> PostMortem:
    """Tasks or roles that the deal has all assigned are taken to be the crew's draft."""
    if all(task.player is not None for task in dealt.tasks):
        if len(dealt.tasks) > MAX_OPEN_TASKS:
            note = f"Other drafts are tried for at most {MAX_OPEN_TASKS} tasks."
            return PostMortem("draft", exact=False, note=note)
        dealt = replace(dealt, tasks=tuple([replace(task, player=None) for task in dealt.tasks]))
    if all(role.player is not None for role in dealt.roles):
        dealt = replace(dealt, roles=tuple([replace(role, player=None) for role in dealt.roles]))
    verdict = dealt != drafted and engine.decide(engine.turns(dealt))
    if verdict is None:
        note = f"Whether another draft wins is undecided: {engine.advice}."
        return PostMortem("draft", exact=False, note=note)
    return PostMortem("draft", draft=solution_of(dealt, verdict)) if verdict else PostMortem("deal")

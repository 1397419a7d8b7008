"""Which of a player's legal cards keep the mission alive."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from fastttr._base.errors import FastTTRError
from fastttr._base.results import Result
from fastttr.crew._cards import Card
from fastttr.crew._deal import Deal, read_deal
from fastttr.crew._engine import Engine
from fastttr.crew._history import Turn, tricks_before_draw, turns_of
from fastttr.crew._table import Play
from fastttr.crew._text import Printed


@dataclass(frozen=True)
class Marks(Printed, Result):
    """Each legal card of the player whose turn it is.

    Examples
    --------
    >>> print(ttr.crew.Marks(2, winning=("B1",), losing=("B8", "B9")))
    Player 2 is to play.
    Winning: B1
    Losing: B8 B9
    """

    player: int
    winning: tuple[Card, ...] = ()
    """The mission can still be won after these."""
    losing: tuple[Card, ...] = ()
    """It is proven that it cannot after these."""
    undecided: tuple[Card, ...] = ()
    note: str = ""
    """What the marks assume, and what would help with undecided cards."""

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
    return marks_of(Engine(time_limit), deal, turn, turn.legal)


def marks_of(engine: Engine, deal: Deal, turn: Turn, cards: Sequence[Card]) -> Marks:
    questions = [partial(engine.turns, deal, (*turn.played, card), turn.draw) for card in cards]
    verdicts = dict(zip(cards, engine.decide_all(questions), strict=True))
    undecided = tuple([card for card in cards if verdicts[card] is None])
    return Marks(
        turn.player,
        tuple([card for card in cards if verdicts[card]]),
        tuple([card for card in cards if verdicts[card] is False]),
        undecided,
        note_on(engine, deal, turn, bool(undecided)),
    )


def _is_draft_open(deal: Deal) -> bool:
    players = [task.player for task in deal.tasks] + [role.player for role in deal.roles]
    return None in players or bool(deal.tasks and (deal.handover or deal.token_change))


def note_on(engine: Engine, deal: Deal, turn: Turn, is_undecided: bool) -> str:
    notes = []
    if _is_draft_open(deal):
        notes.append("The draft is not settled, so a card wins if it does with any draft.")
    if tricks_before_draw(deal) is not None and not turn.draw:
        notes.append("Before the draw, a card wins if it does with any draw.")
    if is_undecided:
        notes.append(f"Undecided: {engine.advice}.")
    return " ".join(notes)

"""The move that a hint starts from. On tickets it is the advisor's, so that the two agree."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from fastttr._advice.drawing import DrawAdvice, draw_advice
from fastttr._advice.offers import offer_at
from fastttr._base.errors import FastTTRError
from fastttr._game.actions import DRAW_TICKETS, KEEP
from fastttr._game.game import Game
from fastttr._queries.view import View

_EXPERT = "the expert bot's choice"
_ON_DRAWING = "the advice on whether to draw tickets"


class FirstChoice(NamedTuple):
    action: int
    source: str
    """Whose choice it is."""
    advice: str = ""
    """What the advisor says, if it has a say."""
    agreeing: Container[int] = ()
    """The actions that follow that advice."""

    def is_overruled_by(self, action: int) -> bool:
        return bool(self.advice) and action not in self.agreeing


def first_choice(
    game: Game, known: View, candidates: list[int], styles: Sequence[str]
) -> FirstChoice:
    """`candidates` start with those that the expert likes best."""
    experts = FirstChoice(candidates[0], _EXPERT)
    if game.phase in ("opening", "tickets"):
        keep = KEEP + sum(1 << place for place in offer_at(known, styles).best.keep)
        return _only(game, keep, "the advice on which tickets to keep") or experts
    if game.phase == "mix" and (advice := _on_drawing(known, styles)):
        mix = int(game._layout.first_mix) + (advice.long_tickets or 0)
        return _only(game, mix, "the advice on how many long tickets to draw") or experts
    if game.phase != "turn" or DRAW_TICKETS not in game.legal_actions():
        return experts
    if (advice := _on_drawing(known, styles)) is None:
        return experts
    if advice.draw:
        return FirstChoice(DRAW_TICKETS, _ON_DRAWING, "the advice to draw tickets", [DRAW_TICKETS])
    others = [action for action in candidates if action != DRAW_TICKETS]
    if not others:
        return experts
    source = _EXPERT if others[0] == candidates[0] else f"{_EXPERT}, short of a ticket draw"
    said = (
        f"{_ON_DRAWING}, which calls it close" if advice.close else "the advice not to draw tickets"
    )
    return FirstChoice(others[0], source, said, others)


def _only(game: Game, action: int, advice: str) -> FirstChoice | None:
    """A real table may allow a move that no game does."""
    return FirstChoice(action, advice, advice, [action]) if action in game.legal_actions() else None


def _on_drawing(known: View, styles: Sequence[str]) -> DrawAdvice | None:
    try:
        return draw_advice(known, styles)
    except FastTTRError:  # It has no answer either, so there is nothing to agree with.
        return None

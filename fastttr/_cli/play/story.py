"""A finished game, told move by move with every secret shown."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from fastttr._advisor.advisor import Advisor
from fastttr._base.arrays import Ints
from fastttr._base.text import counted
from fastttr._base.wrapping import wrapped_lines, wrapped_whole
from fastttr._board.constants import UNREACHABLE
from fastttr._cli.play.telling import CHOOSING_PHASES, result_lines, told_step
from fastttr._game.game import Game
from fastttr._queries.costs import ticket_costs
from fastttr._rules.cards import cards_text
from fastttr._simulation.match import DEAL_PHASES

_MARGIN = 10


def story(finished: Game, names: Sequence[str]) -> Iterator[str]:
    """Its paragraphs. The game must have run from its first deal."""
    game, seats = Game(finished.board, finished.players, finished.seed), range(finished.players)
    for seat in seats:
        yield _labelled("Hand", f"{names[seat]}: {cards_text(game.view(seat).cards)}.")
    yield _labelled("Face up", f"{', '.join(game.view().face_up)}.")
    for action in finished.history:
        view, owners = game.view(), game.owners
        label = "Deal" if view.phase in DEAL_PHASES else f"Turn {game.turn + 1}"
        if view.phase in CHOOSING_PHASES:
            yield _labelled("Offer", f"{names[view.seat]}: {_listed(view.offer)}.")
        yield _labelled(label, told_step(game, action, names, seats))
        if view.phase in CHOOSING_PHASES:
            yield _labelled("Aim", f"{names[view.seat]}: {_aim(game, view.seat)}")
        if (game.owners != owners).any():
            for line in _effects(game, owners, names):
                yield _labelled("", line)
    yield ""
    yield from map(wrapped_lines, result_lines(game, names))


def _labelled(label: str, text: str) -> str:
    return f"{label:<{_MARGIN}}{wrapped_whole(text, indent=' ' * _MARGIN).lstrip()}"


def _listed(pieces: Iterable[object]) -> str:
    return ", ".join(map(str, pieces))


def _aim(game: Game, seat: int) -> str:
    """A seat's open tickets, and their cheapest network. A bot may well choose another."""
    advisor = Advisor.from_game(game, seat)
    tickets = [status.ticket for status in advisor.status() if status.state == "open"]
    if not tickets:
        return "no ticket is left to work for."
    plan = advisor.plan()
    routes = _listed(f"{step.route.city_a}–{step.route.city_b}" for step in plan.routes)
    cars, trains = counted(plan.cars, "car"), counted(plan.trains, "train")
    way = "The cheapest way" if plan.exact else "One way"
    return f"{_listed(tickets)}. {way} takes {cars}, with {trains} left: {routes}."


def _effects(game: Game, owners: Ints, names: Sequence[str]) -> Iterator[str]:
    """What the latest claim did to everybody's tickets, not counting stations."""
    board, positions = game.board, np.stack([owners, game.owners])
    for seat in range(game.players):
        held = np.flatnonzero(game.ticket_owners == seat).tolist()
        if not held:
            continue
        before, after = ticket_costs(board, positions, seat, game.players)
        changes = {
            "Done": (after == 0) & (before > 0),
            "Closer": (after > 0) & (after < before),
            "Cut off": (after == UNREACHABLE) & (before < UNREACHABLE),
        }
        for word, has_changed in changes.items():
            if tickets := [board.tickets[i] for i in held if has_changed[i]]:
                yield f"{word} for {names[seat]}: {_listed(tickets)}."

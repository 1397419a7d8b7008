"""Moves, positions and whole games in words, with only the secrets that the listener may know."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from fastttr._advice.advisor import Advisor
from fastttr._advice.reach import Reach
from fastttr._base.arrays import Ints
from fastttr._base.text import counted, wrapped, wrapped_lines
from fastttr._board.cards import cards_text
from fastttr._board.constants import UNREACHABLE
from fastttr._game.actions import DRAW_BLIND
from fastttr._game.game import Game
from fastttr._game.names import command, kept_places, rule_action, sentence
from fastttr._queries.paths import ticket_costs
from fastttr._simulation.match import DEAL_PHASES

YOU = "You"
CHOOSING_PHASES = ("opening", "tickets")
_MARGIN = 10


def distinct_names(names: Sequence[str]) -> tuple[str, ...]:
    """Bots that share a name are numbered, from 1."""
    uses = Counter(name.casefold() for name in (*names, YOU))
    return tuple(
        name if uses[name.casefold()] == 1 else f"{name} {number}"
        for number, name in enumerate(names, start=1)
    )


def told_step(game: Game, action: int, names: Sequence[str], open_seats: Collection[int]) -> str:
    """Play an action, and say what it did. Only `open_seats` show their cards and tickets."""
    before, owners = game.view(), game.owners
    name, is_open = names[before.seat], before.seat in open_seats
    if before.phase in CHOOSING_PHASES and not is_open:
        told = f"{name} keeps {len(kept_places(action))} of {counted(len(before.offer), 'ticket')}."
    elif name == YOU:
        told = f"{YOU} {command(game.board, game._layout, before, action)}."
    else:
        told = sentence(game.board, game._layout, before, action, name)
    game.step(action)
    if action == DRAW_BLIND and is_open:
        (card,) = Counter(game.view(before.seat).cards) - Counter(before.cards)
        told = f"{told.removesuffix('.')}: {card}."
    # A tunnel that costs nothing extra has no second action to tell how the try ended.
    for claimed in (game.owners != owners).nonzero()[0]:
        if game.board.routes[claimed].tunnel and before.phase == "turn":
            turned = ", ".join(game.view().turned) or "no cards"
            told += f" It turns up {turned}, and is claimed at no extra cost."
    own = rule_action(game.board, game._layout, action)
    for rule in game.board._map_rules:
        after = replace(
            game.view(before.seat), _names=tuple(n.lower() if n == YOU else n for n in names)
        )
        told = f"{told} {rule.unasked(before, after, own.action if own else None)}".rstrip()
    return told


def result_lines(game: Game, names: Sequence[str]) -> Iterator[str]:
    """Who won, the standings, and how everybody's tickets ended."""
    standings = game.standings()
    scores = tuple(replace(score, name=names[score.player]) for score in standings.scores)
    winners = [names[seat] for seat in standings.winners]
    verb = "wins" if len(winners) == 1 and winners != [YOU] else "win"
    rounds = counted(-(-game.turn // game.players), "round")
    yield f"The game is over after {rounds}. {' and '.join(winners)} {verb}."
    yield str(replace(standings, scores=scores))
    for score in sorted(scores, key=lambda score: score.place or 0):
        if done := [str(item.ticket) for item in score.tickets if item.completed]:
            yield f"{score.name} completed {', '.join(done)}."
        if failed := [item for item in score.tickets if not item.completed]:
            lost = counted(-sum(item.points for item in failed), "point")
            tickets = ", ".join(str(item.ticket) for item in failed)
            yield f"{score.name} failed {tickets}, and lost {lost}."


# A finished game, told move by move with every secret shown.


def story(finished: Game, names: Sequence[str]) -> Iterator[str]:
    """Its paragraphs. The game must have run from its first deal."""
    game, seats = Game(finished.board, finished.players, finished.seed), range(finished.players)
    for seat in seats:
        yield _labelled("Hand", f"{names[seat]}: {cards_text(game.view(seat).cards)}.")
    yield _labelled("Face up", f"{', '.join(game.view().face_up)}.")
    for action in finished.history:
        view, owners = game.view(), game.owners
        label = "Deal" if view.phase in DEAL_PHASES else f"Turn {game.turn // game.players + 1}"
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
    return f"{label:<{_MARGIN}}{wrapped(text, indent=' ' * _MARGIN).lstrip()}"


def _listed(pieces: Iterable[object]) -> str:
    return ", ".join(map(str, pieces))


def _aim(game: Game, seat: int) -> str:
    """A seat's open tickets, and the plan for them. A bot may well choose another."""
    advisor = Advisor.from_game(game, seat)
    tickets = [status.ticket for status in advisor.status() if status.state == "open"]
    if not tickets:
        return "no ticket is left to work for."
    plan = advisor.plan()
    steps = [f"{step.route.city_a}–{step.route.city_b}" for step in plan.routes]
    steps += [f"a station at {station.city}" for station in plan.stations]
    if plan.last_round:
        return f"{_listed(tickets)}. One turn is left."
    if not steps:
        return f"{_listed(tickets)}. The trains score more elsewhere."
    cars, trains = counted(plan.cars, "car"), counted(plan.trains, "train")
    way = "The best way" if plan.exact else "One way"
    return f"{_listed(tickets)}. {way} takes {cars}, with {trains} left: {_listed(steps)}."


def _effects(game: Game, owners: Ints, names: Sequence[str]) -> Iterator[str]:
    """What the latest claim did to everybody's tickets."""
    board, positions = game.board, np.stack([owners, game.owners])
    for seat in range(game.players):
        held = np.flatnonzero(game.ticket_owners == seat).tolist()
        if not held:
            continue
        before, after = ticket_costs(board, positions, seat, game.players)
        is_blocked, is_lost = (after == UNREACHABLE) & (before < UNREACHABLE), after == UNREACHABLE
        if board.rules.stations and is_blocked[held].any():
            reach = Reach(game.view(seat))
            is_lost[held] = [not reach.is_possible(ticket) for ticket in held]
        changes = {
            "Done": (after == 0) & (before > 0),
            "Closer": (after > 0) & (after < before),
            "Cut off": is_blocked & is_lost,
            "Only by a station": is_blocked & ~is_lost,
        }
        for word, has_changed in changes.items():
            if tickets := [board.tickets[i] for i in held if has_changed[i]]:
                yield f"{word} for {names[seat]}: {_listed(tickets)}."

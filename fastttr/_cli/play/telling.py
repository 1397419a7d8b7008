"""Moves and results in words, by name, and with only the secrets that the listener may know."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from fastttr._base.text import counted
from fastttr._board.constants import PASSENGER_COLORS
from fastttr._game.actions import DRAW_BLIND
from fastttr._game.game import Game
from fastttr._game.names import kept_places
from fastttr._game.narration import command, sentence

YOU = "You"
CHOOSING_PHASES = ("opening", "tickets")


def distinct_names(names: Sequence[str]) -> tuple[str, ...]:
    """Bots that share a name are numbered, from 1."""
    uses = Counter(name.casefold() for name in (*names, YOU))
    return tuple(
        name if uses[name.casefold()] == 1 else f"{name} {number}"
        for number, name in enumerate(names, start=1)
    )


def told_step(game: Game, action: int, names: Sequence[str], open_seats: Collection[int]) -> str:
    """Play an action, and say what it did. Only `open_seats` show their cards and tickets."""
    before, owners, passengers = game.view(), game.owners, game.passengers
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
    # Nor has a passenger, where only one colour is waiting.
    counts = (game.passengers - passengers).sum(axis=0).tolist()
    taken = [color for color, n in zip(PASSENGER_COLORS, counts, strict=True) for _ in range(n)]
    if before.phase == "passenger":
        taken.remove(PASSENGER_COLORS[action - game._layout.first_passenger])
    if taken:
        told += f" With no choice, it takes {' and '.join(f'a {c} passenger' for c in taken)}."
    return told


def result_lines(game: Game, names: Sequence[str]) -> Iterator[str]:
    """Who won, the standings, and how everybody's tickets ended."""
    table = game.standings()
    scores = tuple(replace(score, name=names[score.player]) for score in table.scores)
    winners = [names[seat] for seat in table.winners]
    verb = "wins" if len(winners) == 1 and winners != [YOU] else "win"
    yield f"The game is over after {counted(game.turn, 'turn')}. {' and '.join(winners)} {verb}."
    yield str(replace(table, scores=scores))
    for score in sorted(scores, key=lambda score: score.place or 0):
        if done := [str(item.ticket) for item in score.tickets if item.completed]:
            yield f"{score.name} completed {', '.join(done)}."
        if failed := [item for item in score.tickets if not item.completed]:
            lost = counted(-sum(item.points for item in failed), "point")
            tickets = ", ".join(str(item.ticket) for item in failed)
            yield f"{score.name} failed {tickets}, and lost {lost}."

"""Seeded deals."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from hashlib import sha256
from typing import TypeVar

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.values import whole_number
from fastttr.crew._cards import CARDS, COMMANDER_CARD, ROCKETS
from fastttr.crew._deal import Deal
from fastttr.crew._missions import FIRST_WITH_HANDOVER, Mission, find_mission
from fastttr.crew._tasks import Task, read_token

T = TypeVar("T")
MAX_SEED = 2**63 - 1
_TASK_CARDS = tuple(card for card in CARDS if card.suit != ROCKETS)


def deal(
    players: int = 4,
    tasks: int | None = None,
    seed: int = 0,
    *,
    tokens: Sequence[str] = (),
    mission: int | None = None,
    assigned: bool = False,
) -> Deal:
    """Deal all cards, and draw tasks. A seed gives the same deal on every machine.

    Parameters
    ----------
    players : int
        3, 4 or 5.
    tasks : int, optional
        How many to draw. The default is 3.
    seed : int
        From 0 to 2**63 - 1.
    tokens : sequence of str
        These go on the first tasks drawn.
    mission : int, optional
        One of `MISSIONS`. It sets the tasks and the tokens, so give neither with it.
    assigned : bool
        Share the tasks at random, as the draft allows, in place of leaving them open. The crew
        then has no handover or change of tokens either.

    Returns
    -------
    Deal

    Raises
    ------
    FastTTRError
        If a number is out of range, the tokens clash, or the mission is not supported.

    Examples
    --------
    >>> deal = ttr.crew.deal(players=4, mission=3)
    >>> len(deal.hands[0]), [task.token for task in deal.tasks]
    (10, ['1', '2'])
    """
    players = whole_number(players, "the number of players", 3, 5)
    seed = whole_number(seed, "the seed", 0, MAX_SEED)
    rules = _rules(tasks, tokens, mission)
    deck = _shuffled(CARDS, seed, "cards")
    seats = _shuffled(range(players), seed, "seats")  # Decides who of three gets the long hand.
    hands = [sorted(deck[seat::players], key=lambda card: card.number) for seat in seats]
    commander = next(player for player, hand in enumerate(hands) if COMMANDER_CARD in hand)
    cards = _shuffled(_TASK_CARDS, seed, "tasks")[: rules.tasks]
    placed = dict(zip(cards, rules.tokens.split(), strict=False))
    owners = {}
    if assigned:
        turns = _turns(rules.draft, players, commander, seed)
        picks = _shuffled(cards, seed, "picks")
        owners = {card: turns[pick % len(turns)] for pick, card in enumerate(picks)}
    return Deal(
        hands,
        commander,
        [Task(card, owners.get(card), placed.get(card)) for card in cards],
        rules.draft,
        handover=not assigned and players == 5 and int(mission or 0) >= FIRST_WITH_HANDOVER,
        token_change=None if assigned else rules.token_change,
        last_in_final_trick=rules.last_in_final_trick,
    )


def _rules(tasks: int | None, tokens: object, mission: int | None) -> Mission:
    if isinstance(tokens, str):
        tokens = tokens.replace(",", " ").split()
    if not isinstance(tokens, (list, tuple)):
        raise FastTTRError(f"tokens must be a list, not {quoted(tokens)}")
    if mission is not None:
        if tasks is not None or tokens:
            raise FastTTRError("a mission sets its own tasks and tokens: give one or the other")
        return find_mission(mission)
    count = whole_number(3 if tasks is None else tasks, "the number of tasks", 1, len(_TASK_CARDS))
    if len(tokens) > count:
        raise FastTTRError(f"there are more tokens ({len(tokens)}) than tasks ({count})")
    return Mission(count, " ".join(map(read_token, tokens)))


def _turns(draft: str, players: int, commander: int, seed: int) -> list[int]:
    """The players who receive tasks, in turn."""
    clockwise = [(commander + seat) % players for seat in range(players)]
    if draft == "decision":
        return _shuffled(clockwise[1:], seed, "turns")[:1]
    return _shuffled(clockwise, seed, "turns") if draft == "distribution" else clockwise


def _shuffled(items: Iterable[T], seed: int, purpose: str) -> list[T]:
    """Sorted by a hash, because `random.shuffle` may change between versions of Python."""
    return sorted(items, key=lambda item: sha256(f"{seed} {purpose} {item}".encode()).digest())

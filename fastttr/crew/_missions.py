"""The fifty missions, and deals of them: seeded, or with hands that you give.

Limits on communication are left out: they mean nothing with open hands.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from hashlib import sha256
from typing import Any, NamedTuple, TypeVar

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr.crew._cards import CARDS, COMMANDER_CARD, DECK_SIZE, ROCKETS, Card
from fastttr.crew._conditions import Balance, Condition, Draw, InOrder, Takes
from fastttr.crew._deal import Deal
from fastttr.crew._tasks import Role, Task, read_tasks, read_token

_FIRST_WITH_HANDOVER = 25
MISSIONS = tuple(range(1, 51))

_ONES, _NINES, _ROCKETS = "B1 P1 G1 Y1", "B9 P9 G9 Y9", "R1 R2 R3 R4"
_PINK = [card for card in CARDS if card.suit == "P"]
_FIRST, _FINAL = 0, -1

T = TypeVar("T")
MAX_SEED = 2**63 - 1
_TASK_CARDS = tuple(card for card in CARDS if card.suit != ROCKETS)


class Mission(NamedTuple):
    tasks: int = 0
    tokens: str = ""
    draft: str = "normal"
    token_change: str | None = None
    last_in_final_trick: bool = False


_WITH_TASKS = {
    1: Mission(1),
    2: Mission(2),
    3: Mission(2, "1 2"),
    4: Mission(3),
    6: Mission(3, "> >>"),
    7: Mission(3, "last"),
    8: Mission(3, "1 2 3"),
    10: Mission(4),
    11: Mission(4, "1"),
    12: Mission(4, "last"),
    14: Mission(4, "> >> >>>"),
    15: Mission(4, "1 2 3 4"),
    17: Mission(2),
    18: Mission(5),
    19: Mission(5, "1"),
    20: Mission(2, draft="decision"),
    21: Mission(5, "1 2"),
    22: Mission(5, "> >> >>> >>>>"),
    23: Mission(5, "1 2 3 4 5", token_change="swap"),
    24: Mission(6, draft="distribution"),
    25: Mission(6, "> >>"),
    27: Mission(3, draft="decision"),
    28: Mission(6, "1 last"),
    30: Mission(6, "> >> >>>"),
    31: Mission(6, "1 2 3"),
    32: Mission(7, draft="distribution"),
    35: Mission(7, "> >> >>>"),
    36: Mission(7, "1 2", draft="distribution"),
    37: Mission(4, draft="decision"),
    38: Mission(8),
    39: Mission(8, "> >> >>>"),
    40: Mission(8, "1 2 3", token_change="move"),
    42: Mission(9),
    43: Mission(9, draft="distribution"),
    45: Mission(9, "> >> >>>"),
    47: Mission(10),
    48: Mission(3, "last", last_in_final_trick=True),
    49: Mission(10, "> >> >>>"),
}


def _mission_number(number: object) -> int:
    return whole_number(number, "the mission", 1, len(MISSIONS))


def _tasks_of(mission: int) -> Mission:
    return _WITH_TASKS.get(mission, Mission())


def _roles_of(mission: int, players: int, commander: int) -> list[Role]:
    others = [seat for seat in range(players) if seat != commander]
    if mission in (5, 33, 41):
        return [Role("chosen", among=others)]
    if mission == 50:
        return [Role("opening"), Role("closing")]
    return []


def _conditions_of(
    mission: int, hands: Sequence[Sequence[Card]], commander: int
) -> list[Condition]:
    tricks = min(map(len, hands))
    match mission:
        case 5:
            return [Takes("chosen", at_most=0)]
        case 9:
            return [Takes(using=_ONES, at_least=1)]
        case 12:
            return [Draw()]
        case 13:
            return [Takes(using=_ROCKETS, at_least=4)]
        case 16 | 17:
            return [Takes(using=_NINES, at_most=0)]
        case 26:
            return [Takes(using=_ONES, at_least=2)]
        case 29:
            return [Balance()]
        case 33:
            return [
                Takes("chosen", at_least=1, at_most=1),
                Takes("chosen", using=_ROCKETS, at_most=0),
            ]
        case 34:
            return [Balance(), Takes(commander, tricks=[_FIRST, _FINAL], at_least=2)]
        case 41:
            return [
                Takes("chosen", tricks=[_FIRST, _FINAL], at_least=2),
                *_takes_none("chosen", range(1, tricks - 1)),
                Takes("chosen", using=_ROCKETS, at_most=0),
            ]
        case 44:
            return [Takes(using=_ROCKETS, at_least=4), InOrder(_ROCKETS)]
        case 46:
            collector = _left_of_pink_nine(hands)
            others = [seat for seat in range(len(hands)) if seat != collector]
            return [Takes(others, containing=_PINK, at_most=0)]
        case 50:
            return [
                Takes("opening", tricks=range(4), at_least=4),
                *_takes_none("opening", range(4, tricks)),
                Takes("closing", tricks=_FINAL, at_least=1),
                *_takes_none("closing", range(tricks - 1)),
            ]
    return []


def _takes_none(role: str, tricks: range) -> list[Takes]:
    """Short hands may have no such tricks."""
    return [Takes(role, tricks=tricks, at_most=0)] if tricks else []


def _left_of_pink_nine(hands: Sequence[Sequence[Card]]) -> int:
    for seat, hand in enumerate(hands):
        if "P9" in hand:
            return (seat + 1) % len(hands)
    raise FastTTRError("mission 46 needs a player who holds P9, the pink 9")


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
        From 1 to 50. It sets the tasks and the tokens, so give neither with it.
    assigned : bool
        Share the tasks and roles at random, as the rules allow, in place of leaving them open.
        The crew then has no handover or change of tokens either.

    Returns
    -------
    Deal

    Raises
    ------
    FastTTRError
        If a number is out of range, or the tokens clash.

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
    drawn = [Task(card, owners.get(card), placed.get(card)) for card in cards]
    if mission is None:
        return Deal(hands, commander, drawn)
    dealt = _with_rules(Deal(hands, commander), _mission_number(mission), drawn)
    if not assigned:
        return dealt
    roles, free = [], _shuffled(range(players), seed, "roles")
    for role in dealt.roles:
        player = next(seat for seat in free if seat in (role.among or free))
        free.remove(player)
        roles.append(replace(role, player=player))
    return replace(dealt, handover=False, token_change=None, roles=tuple(roles))


def mission_deal(
    mission: int,
    hands: Sequence[Iterable[str]],
    tasks: Sequence[Task | Mapping[str, Any] | str] = (),
    leader: int | None = None,
) -> Deal:
    """A mission with the hands and the task cards that you hold.

    Parameters
    ----------
    mission : int
        From 1 to 50.
    hands : sequence
        As for `Deal`. Hands that lack cards are taken for a short game, from its first trick.
    tasks : sequence
        As many as the mission has. If none has a token, the first ones get the mission's.
    leader : int, optional
        The default is the holder of R4.

    Returns
    -------
    Deal

    Raises
    ------
    FastTTRError
        For what `Deal` refuses, or tasks, tokens or a draft that are not the mission's.

    Examples
    --------
    >>> deal = ttr.crew.mission_deal(3, ["B9 P1", "B1 P5", "B2 P3"], ["B1", "P3"], leader=0)
    >>> [task.token for task in deal.tasks]
    ['1', '2']
    """
    mission, bare, drawn = _mission_number(mission), Deal(hands, leader), read_tasks(tasks)
    rules = _tasks_of(mission)
    tokens, given = rules.tokens.split(), [task.token for task in drawn if task.token]
    is_short = sum(map(len, bare.hands)) < DECK_SIZE
    if len(drawn) != rules.tasks and not (is_short and 0 < len(drawn) < rules.tasks):
        raise FastTTRError(
            f"mission {mission} has {counted(rules.tasks, 'task')}, not {len(drawn)}"
        )
    if not given:
        placed = dict(enumerate(tokens))
        drawn = tuple([replace(task, token=placed.get(i)) for i, task in enumerate(drawn)])
    elif not set(given) <= set(tokens) or (len(given) < len(tokens) and not is_short):
        wanted = f"the tokens {rules.tokens}" if tokens else "no tokens"
        raise FastTTRError(f"mission {mission} has {wanted}, not {' '.join(given)}")
    if bare.leader != bare.commander:
        raise FastTTRError(f"player {bare.commander} holds R4, and so leads the first trick")
    dealt = _with_rules(bare, mission, drawn)
    return dealt if any(task.player is None for task in drawn) else _as_drafted(dealt)


def _as_drafted(dealt: Deal) -> Deal:
    """Refuses a draft that the mission forbids. One that needed the handover has used it up."""
    opened = replace(dealt, tasks=tuple([replace(task, player=None) for task in dealt.tasks]))
    opened.with_draft(dealt.tasks)
    try:
        replace(opened, handover=False).with_draft(dealt.tasks)
    except FastTTRError:
        return replace(dealt, handover=False)
    return dealt


def _with_rules(bare: Deal, mission: int, tasks: Sequence[Task]) -> Deal:
    rules = _tasks_of(mission)
    return Deal(
        bare.hands,
        bare.leader,
        tasks,
        rules.draft,
        handover=bool(tasks) and bare.players == 5 and mission >= _FIRST_WITH_HANDOVER,
        token_change=rules.token_change,
        last_in_final_trick=rules.last_in_final_trick,
        conditions=_conditions_of(mission, bare.hands, bare.commander),
        roles=_roles_of(mission, bare.players, bare.commander),
    )


def _rules(tasks: int | None, tokens: object, mission: int | None) -> Mission:
    if isinstance(tokens, str):
        tokens = tokens.replace(",", " ").split()
    if not isinstance(tokens, (list, tuple)):
        raise FastTTRError(f"tokens must be a list, not {quoted(tokens)}")
    if mission is not None:
        if tasks is not None or tokens:
            raise FastTTRError("a mission sets its own tasks and tokens: give one or the other")
        return _tasks_of(_mission_number(mission))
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

"""The fifty missions. Limits on communication are left out: they mean nothing with open hands."""

from collections.abc import Sequence
from typing import NamedTuple

from fastttr._base.errors import FastTTRError
from fastttr._base.values import whole_number
from fastttr.crew._cards import CARDS, Card
from fastttr.crew._conditions import Balance, Condition, Draw, InOrder, Takes
from fastttr.crew._roles import Role

FIRST_WITH_HANDOVER = 25
MISSIONS = tuple(range(1, 51))

_ONES, _NINES, _ROCKETS = "B1 P1 G1 Y1", "B9 P9 G9 Y9", "R1 R2 R3 R4"
_PINK = [card for card in CARDS if card.suit == "P"]
_FIRST, _FINAL = 0, -1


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


def mission_number(number: object) -> int:
    return whole_number(number, "the mission", 1, len(MISSIONS))


def tasks_of(mission: int) -> Mission:
    return _WITH_TASKS.get(mission, Mission())


def roles_of(mission: int, players: int, commander: int) -> list[Role]:
    others = [seat for seat in range(players) if seat != commander]
    if mission in (5, 33, 41):
        return [Role("chosen", among=others)]
    if mission == 50:
        return [Role("opening"), Role("closing")]
    return []


def conditions_of(mission: int, hands: Sequence[Sequence[Card]], commander: int) -> list[Condition]:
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

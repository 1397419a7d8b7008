"""The fifty missions. Limits on communication are left out: they mean nothing with open hands."""

from typing import NamedTuple

from fastttr._base.errors import FastTTRError
from fastttr._base.values import whole_number

FIRST_WITH_HANDOVER = 25


class Mission(NamedTuple):
    tasks: int
    tokens: str = ""
    draft: str = "normal"
    token_change: str | None = None
    last_in_final_trick: bool = False


SUPPORTED = {
    1: Mission(1),
    2: Mission(2),
    3: Mission(2, "1 2"),
    4: Mission(3),
    6: Mission(3, "> >>"),
    7: Mission(3, "last"),
    8: Mission(3, "1 2 3"),
    10: Mission(4),
    11: Mission(4, "1"),
    14: Mission(4, "> >> >>>"),
    15: Mission(4, "1 2 3 4"),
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
REFUSED = {
    5: "a chosen player takes no trick",
    9: "a colour 1 takes a trick",
    12: "players draw a random card from a neighbour after the first trick",
    13: "each rocket takes a trick",
    16: "no 9 takes a trick",
    17: "no 9 takes a trick, besides two tasks",
    26: "colour 1s take two tricks",
    29: "nobody gets two tricks ahead of another player",
    33: "a chosen player takes exactly one trick, without a rocket",
    34: "nobody gets two tricks ahead, and the commander takes the first and the final trick",
    41: "a chosen player takes only the first and the final trick, without rockets",
    44: "the rockets take tricks in rising order",
    46: "one player takes every pink card",
    50: "the first four tricks, the final one and the rest go to set players",
}
MISSIONS = tuple(SUPPORTED)


def find_mission(number: int) -> Mission:
    number = whole_number(number, "the mission", 1, len(SUPPORTED) + len(REFUSED))
    if number in REFUSED:
        raise FastTTRError(
            f"mission {number} is not supported, because of its condition: {REFUSED[number]}"
        )
    return SUPPORTED[number]

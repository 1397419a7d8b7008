"""The Crew: The Quest for Planet Nine, solved with all hands known. Unofficial."""

from fastttr.crew._cards import CARDS, Card, Trick
from fastttr.crew._check import check
from fastttr.crew._conditions import Balance, Draw, InOrder, Takes
from fastttr.crew._deal import Deal
from fastttr.crew._estimate import Verdicts, estimate
from fastttr.crew._missions import MISSIONS, deal, mission_deal
from fastttr.crew._post_mortem import Marks, PostMortem, mark_cards, post_mortem
from fastttr.crew._solution import Chance, Solution
from fastttr.crew._solve import Rescue, distress_signal, solve
from fastttr.crew._tasks import Role, Task

__all__ = [
    "CARDS",
    "MISSIONS",
    "Balance",
    "Card",
    "Chance",
    "Deal",
    "Draw",
    "InOrder",
    "Marks",
    "PostMortem",
    "Rescue",
    "Role",
    "Solution",
    "Takes",
    "Task",
    "Trick",
    "Verdicts",
    "check",
    "deal",
    "distress_signal",
    "estimate",
    "mark_cards",
    "mission_deal",
    "post_mortem",
    "solve",
]

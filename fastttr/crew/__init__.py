"""The Crew: The Quest for Planet Nine, solved with all hands known. Unofficial."""

from fastttr.crew._cards import CARDS, Card, Trick
from fastttr.crew._check import check
from fastttr.crew._deal import Deal
from fastttr.crew._dealing import deal
from fastttr.crew._estimate import Verdicts, estimate
from fastttr.crew._missions import MISSIONS
from fastttr.crew._solve import Solution, solve
from fastttr.crew._tasks import Task

__all__ = [
    "CARDS",
    "MISSIONS",
    "Card",
    "Deal",
    "Solution",
    "Task",
    "Trick",
    "Verdicts",
    "check",
    "deal",
    "estimate",
    "solve",
]

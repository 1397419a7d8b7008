"""The result of `solve`, with the share of random draws after which a mission can be won."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from fastttr._base.text import counted
from fastttr._base.values import wilson
from fastttr.crew._cards import Card, Printed, Trick
from fastttr.crew._deal import Deal
from fastttr.crew._tasks import Role, Task

if TYPE_CHECKING:
    from fastttr.crew._solver.puzzle import Handover
    from fastttr.crew._solver.turns import Win


@dataclass(frozen=True)
class Chance(Printed):
    """The verdicts after random draws: after all that are `possible`, or after a sample of them.

    Attributes
    ----------
    won : int
        The draws after which the mission can be won.
    lost : int
        Those after which it is proven lost.
    undecided : int
        Those for which time ran out.
    possible : int
        All the draws that there are.

    Examples
    --------
    >>> print(ttr.crew.Chance(won=6, lost=2, undecided=0, possible=8))
    Exactly 6 of the 8 draws can be won (75.0%).
    """

    won: int
    lost: int
    undecided: int
    possible: int

    _DERIVED = ("share", "exact", "interval")

    @property
    def tried(self) -> int:
        """How many draws were solved, or ran out of time."""
        return self.won + self.lost + self.undecided

    @property
    def exact(self) -> bool:
        """Whether every possible draw has a verdict."""
        return self.won + self.lost == self.possible

    @property
    def share(self) -> float | None:
        """The share of the decided draws that can be won, if any is decided."""
        return self.won / (self.won + self.lost) if self.won + self.lost else None

    @property
    def interval(self) -> tuple[float, float]:
        """For a sample, Wilson's 95% interval. It holds however undecided draws would turn out."""
        if self.tried == self.possible:
            return self.won / self.possible, (self.won + self.undecided) / self.possible
        return widened_interval(self.won, self.lost, self.tried)

    def _lines(self) -> list[str]:
        if self.exact:
            won = f"{self.won:,} of the {self.possible:,} draws"
            return [f"Exactly {won} can be won ({self.share:.1%})."]
        low, high = self.interval
        undecided = f", and {self.undecided:,} are undecided" if self.undecided else ""
        if self.tried == self.possible:
            tried, share = f"all {self.possible:,} draws", f"between {low:.1%} and {high:.1%}"
        else:
            tried = f"a sample of {self.tried:,} of the {self.possible:,} draws"
            share = f"95% interval: {low:.1%} to {high:.1%}"
        return [f"Of {tried}, {self.won:,} can be won{undecided} ({share})."]


def widened_interval(won: int, lost: int, trials: int) -> tuple[float, float]:
    """Wilson's, widened to hold however the other trials would turn out."""
    low = wilson(won / trials, trials)[0] if won else 0.0
    high = wilson(1 - lost / trials, trials)[1] if lost else 1.0
    return low, high


@dataclass(frozen=True)
class Solution(Printed):
    """The verdict on a deal, with a winning line if one was found.

    Attributes
    ----------
    solvable : bool | None
        None if time ran out. False is proven. With a `Draw`, True means that some draw wins.
    play : tuple[Trick, ...]
        A winning line in whole tricks, up to the one that wins the mission.
    tasks : tuple[Task, ...]
        For that line: every task with its player, and with its token as finally placed.
    note : str
        If the deal or a sampled draw is undecided, what would help.
    roles : tuple[Role, ...]
        For that line: every role with its player.
    exchanged : tuple[Card, ...]
        The two tasks between which tokens were swapped or moved, if any.
    handover : Task | None
        A task that is handed over after the draft, with the player who gives it away.
    draw : tuple[Card, ...]
        With a `Draw`, the card that each player loses in that line.
    chance : Chance | None
        With a `Draw`, the share of draws that can be won after that line's draft and first trick.

    Examples
    --------
    >>> deal = ttr.crew.Deal(["B9 P1", "B1 P5", "B2 P3"], 0, [ttr.crew.Task("B1", 0)])
    >>> print(ttr.crew.solve(deal))
    Solvable in 1 trick.
     1. Player 0 leads B9, player 1 plays B1, player 2 plays B2; player 0 takes it,
        fulfilling B1
    """

    solvable: bool | None
    play: tuple[Trick, ...] = ()
    tasks: tuple[Task, ...] = ()
    note: str = ""
    roles: tuple[Role, ...] = ()
    exchanged: tuple[Card, ...] = ()
    handover: Task | None = None
    draw: tuple[Card, ...] = ()
    chance: Chance | None = None

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values. The fields after `note` are left out if they are empty."""
        usual = ("solvable", "play", "tasks", "note")
        return {name: value for name, value in super().to_dict().items() if value or name in usual}

    def _lines(self) -> list[str]:
        if self.solvable is None:
            return [f"Undecided: {self.note}."]
        if not self.solvable:
            return ["Unsolvable: no line of play wins the mission."]
        lines = [f"Solvable in {counted(len(self.play), 'trick')}."]
        if self.chance:
            first = "Solvable, if the draw allows. Keep to this draft and line until the draw."
            lines = [first, *self.chance._lines()]
        if self.draw:
            lines.append(f"This line is for the draw in which {handed_on(self.draw, 'loses')}.")
        lines += self._choices()
        for number, trick in enumerate(self.play, 1):
            lines.append(f"{number:>2}. {self._in_words(trick)}")
        return lines

    def _choices(self) -> list[str]:
        lines = [f"The {role.name} player is player {role.player}." for role in self.roles]
        changed = [task for task in self.tasks if task.card in self.exchanged]
        if changed and all(task.token for task in changed):
            gets = " and ".join(f"{task.card} gets {task.token}" for task in changed)
            lines.append(f"First swap two tokens: {gets}.")
        elif changed:
            source, target = sorted(changed, key=lambda task: task.token is not None)
            lines.append(
                f"First move the token {target.token} from {source.card} to {target.card}."
            )
        if self.handover:
            card, giver = self.handover.card, self.handover.player
            taker = next(task.player for task in self.tasks if task.card == card)
            lines.append(f"Player {giver} drafts {card}, and hands it over to player {taker}.")
        return lines

    def _in_words(self, trick: Trick) -> str:
        seats = [(trick.leader + turn) % len(trick) for turn in range(len(trick))]
        plays = [f"player {seat} plays {card}" for seat, card in zip(seats, trick, strict=True)]
        line = ", ".join([f"Player {trick.leader} leads {trick[0]}", *plays[1:]])
        line += f"; player {trick.winner} takes it"
        done = [str(Task(task.card, None, task.token)) for task in self.tasks if task.card in trick]
        return f"{line}, fulfilling {', '.join(done)}" if done else line


def handed_on(cards: tuple[Card, ...], verb: str) -> str:
    return ", ".join(f"player {seat} {verb} {card}" for seat, card in enumerate(cards))


def solution_of(deal: Deal, win: Win) -> Solution:
    tasks, exchanged = win.tasks(), list[Card]()
    if deal.token_change:
        exchanged = [a.card for a, b in zip(deal.tasks, tasks, strict=True) if a.token != b.token]
    choices = win.draft.roles, tuple(exchanged), _handed_over(deal, tasks, win.draft.handover)
    return Solution(True, tuple(win.play), tasks, "", *choices, win.draw)


def _handed_over(deal: Deal, tasks: tuple[Task, ...], handover: Handover) -> Task | None:
    if not handover:
        return None
    giver, taker = handover
    pairs = zip(deal.tasks, tasks, strict=True)
    arrived = [(old, new) for old, new in pairs if new.player == taker != old.player]
    # One that was assigned to the giver; or else any open one will do.
    _, task = max(arrived, key=lambda pair: pair[0].player == giver)
    return Task(task.card, giver, task.token)

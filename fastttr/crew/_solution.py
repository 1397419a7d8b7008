"""The result of `solve`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from fastttr._base.text import counted
from fastttr.crew._cards import Card, Trick
from fastttr.crew._chance import Chance
from fastttr.crew._deal import Deal
from fastttr.crew._roles import Role
from fastttr.crew._tasks import Task
from fastttr.crew._text import Printed

if TYPE_CHECKING:
    from fastttr.crew._solver.drafts import Handover
    from fastttr.crew._solver.turns import Win


@dataclass(frozen=True)
class Solution(Printed):
    """The verdict on a deal, with a winning line if one was found.

    Examples
    --------
    >>> deal = ttr.crew.Deal(["B9 P1", "B1 P5", "B2 P3"], 0, [ttr.crew.Task("B1", 0)])
    >>> print(ttr.crew.solve(deal))
    Solvable in 1 trick.
     1. Player 0 leads B9, player 1 plays B1, player 2 plays B2; player 0 takes it,
        fulfilling B1
    """

    solvable: bool | None
    """None if time ran out. False is proven. With a `Draw`, True means that some draw wins."""
    play: tuple[Trick, ...] = ()
    """A winning line in whole tricks, up to the one that wins the mission."""
    tasks: tuple[Task, ...] = ()
    """For that line: every task with its player, and with its token as finally placed."""
    note: str = ""
    """If the deal or a sampled draw is undecided, what would help."""
    roles: tuple[Role, ...] = ()
    """For that line: every role with its player."""
    exchanged: tuple[Card, ...] = ()
    """The two tasks between which tokens were swapped or moved, if any."""
    handover: Task | None = None
    """A task that is handed over after the draft, with the player who gives it away."""
    draw: tuple[Card, ...] = ()
    """With a `Draw`, the card that each player loses in that line."""
    chance: Chance | None = None
    """With a `Draw`, the share of draws that can be won after that line's draft and first trick."""

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values. The fields after `note` are left out if they are empty."""
        rare = {
            "roles": [role.to_dict() for role in self.roles],
            "exchanged": [str(card) for card in self.exchanged],
            "handover": self.handover and self.handover.to_dict(),
            "draw": [str(card) for card in self.draw],
            "chance": self.chance and self.chance.to_dict(),
        }
        return {
            "solvable": self.solvable,
            "play": [[str(card) for card in trick] for trick in self.play],
            "tasks": [task.to_dict() for task in self.tasks],
            "note": self.note,
            **{name: value for name, value in rare.items() if value},
        }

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

"""Tasks, their order tokens, and the ways in which a crew may share them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.values import whole_number
from fastttr.crew._cards import ROCKETS, Card

NUMBERS = ("1", "2", "3", "4", "5")
ARROWS = (">", ">>", ">>>", ">>>>")
LAST = "last"
TOKENS = (*NUMBERS, LAST, *ARROWS)
DRAFTS = ("normal", "decision", "distribution")
MAX_OPEN_TASKS = 15
_TASK_KEYS = frozenset(("card", "player", "token"))


def read_token(token: object) -> str:
    if isinstance(token, str) and token.strip().lower() in TOKENS:
        return token.strip().lower()
    if type(token) is int and 1 <= token <= len(NUMBERS):
        return str(token)
    raise FastTTRError(f"unknown token {quoted(token)}: tokens are {', '.join(TOKENS)}")


@dataclass(frozen=True, init=False)
class Task:
    """`player` must take the trick in which `card` falls. Without a player the task is open.

    `token` orders the tasks: it is "1" to "5", ">" to ">>>>", or "last". A rocket, or an unknown
    card or token, raises `FastTTRError`.

    Examples
    --------
    >>> print(ttr.crew.Task("p8", player=2, token="last"))
    P8 (last) for player 2
    """

    card: Card
    player: int | None
    token: str | None

    def __init__(self, card: str, player: int | None = None, token: str | None = None) -> None:
        card = Card(card)
        if card.suit == ROCKETS:
            raise FastTTRError(f"{card} is a rocket, and a rocket cannot be a task")
        if player is not None and not (type(player) is int and 0 <= player <= 4):
            player = whole_number(player, f"the player of task {card}", 0, 4)
        if token is not None:
            token = read_token(token)
        fields = self.__dict__  # Much quicker than a frozen class's own way to set them.
        fields["card"], fields["player"], fields["token"] = card, player, token

    def __str__(self) -> str:
        token = f" ({self.token})" if self.token else ""
        return f"{self.card}{token}" + ("" if self.player is None else f" for player {self.player}")

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values."""
        return {"card": str(self.card), "player": self.player, "token": self.token}


def read_tasks(tasks: object) -> tuple[Task, ...]:
    """Tasks from a list of tasks, of their dicts, or of card names."""
    if not isinstance(tasks, (list, tuple)):
        raise FastTTRError(f"tasks must be a list, not {quoted(tasks)}")
    return tuple([_read_task(task) for task in tasks])


def _read_task(task: object) -> Task:
    if isinstance(task, Task):
        return task
    if isinstance(task, (dict, Mapping)) and "card" in task and _TASK_KEYS.issuperset(task):
        return Task(task["card"], task.get("player"), task.get("token"))
    if isinstance(task, str):
        return Task(task)
    raise FastTTRError(f"a task has a card, and may have a player and a token, not {quoted(task)}")


def check_tokens(tokens: Sequence[str], mid_game: bool) -> None:
    """In mid-game the first numbers and arrows may be gone, because their tasks are done."""
    for token in tokens:
        if tokens.count(token) > 1:
            raise FastTTRError(f"clashing tokens: two tasks have the token '{token}'")
    for series in (NUMBERS, ARROWS):
        used = [place for place, token in enumerate(series) if token in tokens]
        if not used:
            continue
        for place in range(used[0] if mid_game else 0, used[-1]):
            if place not in used:
                raise FastTTRError(
                    f"clashing tokens: a task has '{series[used[-1]]}' "
                    f"but none has '{series[place]}'"
                )


def check_open_draft(tasks: Sequence[Task], players: int, commander: int, draft: str) -> None:
    """Refuse assignments that no way of sharing the open tasks makes into a legal draft."""
    owners = [task.player for task in tasks]
    if owners.count(None) > MAX_OPEN_TASKS:
        raise FastTTRError(f"at most {MAX_OPEN_TASKS} tasks may be open, not {owners.count(None)}")
    counts = [owners.count((commander + seat) % players) for seat in range(players)]
    each, extra = divmod(len(tasks), players)
    if draft == "decision":
        if counts[0] or counts.count(0) < players - 1:
            raise FastTTRError(
                "the commander's decision gives all tasks to one player, "
                f"who is not the commander (player {commander})"
            )
    elif draft == "distribution":
        if max(counts) > each + 1 or counts.count(each + 1) > extra:
            raise FastTTRError(
                "in the commander's distribution, players' numbers of tasks differ by at most one"
            )
    else:
        for seat, count in enumerate(counts):
            if count > each + (seat < extra):
                raise FastTTRError(
                    f"player {(commander + seat) % players} has too many tasks: the draft "
                    f"gives that player {each + (seat < extra)}, not {count}"
                )

"""Tasks with their order tokens, and roles."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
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

_MAX_NAME = 40
_ROLE_KEYS = frozenset(("name", "player", "among"))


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
    owners = [task.player for task in tasks]
    if owners.count(None) > MAX_OPEN_TASKS:
        raise FastTTRError(f"at most {MAX_OPEN_TASKS} tasks may be open, not {owners.count(None)}")
    if reason := why_not_a_draft(owners, players, commander, draft):
        raise FastTTRError(reason)


def why_not_a_draft(owners: Sequence[int | None], players: int, commander: int, draft: str) -> str:
    """Empty if some way of sharing the open tasks, whose owner is None, makes a legal draft."""
    counts = [owners.count((commander + seat) % players) for seat in range(players)]
    each, extra = divmod(len(owners), players)
    if draft == "decision":
        if counts[0] or counts.count(0) < players - 1:
            return (
                "the commander's decision gives all tasks to one player, "
                f"who is not the commander (player {commander})"
            )
    elif draft == "distribution":
        if max(counts) > each + 1 or counts.count(each + 1) > extra:
            return (
                "in the commander's distribution, players' numbers of tasks differ by at most one"
            )
    else:
        for seat, count in enumerate(counts):
            if count > each + (seat < extra):
                return (
                    f"player {(commander + seat) % players} has too many tasks: the draft "
                    f"gives that player {each + (seat < extra)}, not {count}"
                )
    return ""


# Roles: parts in a mission that the crew gives to players before play.


def read_name(name: object) -> str:
    if not isinstance(name, str) or not 0 < len(name.strip()) <= _MAX_NAME:
        raise FastTTRError(f"a role's name has 1 to {_MAX_NAME} characters, not {quoted(name)}")
    if name.strip().isdecimal():
        raise FastTTRError(f"{quoted(name)} is text: write a player as a number, a role as a word")
    return name.strip()


@dataclass(frozen=True, init=False)
class Role:
    """A part that conditions refer to by `name`. Without a `player`, the solver chooses one.

    `among` lists the players who may have it, and the default is all. No player has two roles.

    Examples
    --------
    >>> print(ttr.crew.Role("sick", among=[1, 2]))
    sick: player 1 or player 2
    """

    name: str
    player: int | None
    among: tuple[int, ...] | None

    def __init__(
        self, name: str, player: int | None = None, among: Collection[int] | None = None
    ) -> None:
        name = read_name(name)
        what = f"the player of the role {quoted(name)}"
        if among is not None:
            if not isinstance(among, (list, tuple, set, frozenset, range)) or not among:
                raise FastTTRError(f"among must list one player or more, not {quoted(among)}")
            among = tuple(sorted({whole_number(seat, what, 0, 4) for seat in among}))
        if player is not None:
            player = whole_number(player, what, 0, 4)
            if among is not None and player not in among:
                raise FastTTRError(f"the role {quoted(name)} cannot go to player {player}")
        vars(self).update(name=name, player=player, among=among)

    def __str__(self) -> str:
        seats = self.among if self.player is None else (self.player,)
        who = " or ".join(f"player {seat}" for seat in seats) if seats else "any player"
        return f"{self.name}: {who}"

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values."""
        among = None if self.among is None else list(self.among)
        return {"name": self.name, "player": self.player, "among": among}


def read_roles(roles: object) -> tuple[Role, ...]:
    """Roles from a list of roles, of their dicts or of names; or from {name: player}."""
    if isinstance(roles, Mapping):
        return tuple([Role(name, player) for name, player in roles.items()])
    if not isinstance(roles, (list, tuple)):
        raise FastTTRError(f"roles must be a list, not {quoted(roles)}")
    return tuple([_read_role(role) for role in roles])


def choices_of_roles(roles: Sequence[Role], players: int) -> Iterator[tuple[Role, ...]]:
    """Every way to give the open roles to players, so that nobody has two."""
    options = [r.among or range(players) if r.player is None else [r.player] for r in roles]
    for seats in product(*options):
        if len(set(seats)) == len(seats):
            yield tuple(Role(r.name, seat, r.among) for r, seat in zip(roles, seats, strict=True))


def _read_role(role: object) -> Role:
    if isinstance(role, Role):
        return role
    if isinstance(role, str):
        return Role(role)
    if isinstance(role, Mapping) and "name" in role and _ROLE_KEYS.issuperset(role):
        return Role(**role)
    raise FastTTRError(f"a role has a name, and may have a player and among, not {quoted(role)}")

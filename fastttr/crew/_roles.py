"""Roles: parts in a mission that the crew gives to players before play."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.values import whole_number

MAX_NAME = 40
_ROLE_KEYS = frozenset(("name", "player", "among"))


def read_name(name: object) -> str:
    if not isinstance(name, str) or not 0 < len(name.strip()) <= MAX_NAME:
        raise FastTTRError(f"a role's name has 1 to {MAX_NAME} characters, not {quoted(name)}")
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


def _read_role(role: object) -> Role:
    if isinstance(role, Role):
        return role
    if isinstance(role, str):
        return Role(role)
    if isinstance(role, Mapping) and "name" in role and _ROLE_KEYS.issuperset(role):
        return Role(**role)
    raise FastTTRError(f"a role has a name, and may have a player and among, not {quoted(role)}")

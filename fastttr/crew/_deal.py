"""A deal: the hands, the tasks and the rules that apply, at the start or between two tricks."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.lines import wrapped
from fastttr._base.values import whole_number
from fastttr.crew._cards import COMMANDER_CARD, DECK_SIZE, Card, read_cards
from fastttr.crew._referee import Referee
from fastttr.crew._tasks import DRAFTS, LAST, Task, check_open_draft, check_tokens, read_tasks

_OPTIONS = {
    "draft": "normal",
    "handover": False,
    "token_change": None,
    "last_in_final_trick": False,
}
_KEYS = frozenset(("format", "hands", "leader", "tasks", "solvable", *_OPTIONS))
_FORMAT = 1


@dataclass(frozen=True, init=False)
class Deal:
    """The hands, and the tasks still to fulfil, at the start of a game or between two tricks.

    Parameters
    ----------
    hands : sequence
        The cards of 3 to 5 players, in clockwise order.
    leader : int or None
        Who leads next. None means the holder of R4.
    tasks : sequence
        `Task`s, their dicts, or the names of their cards.
    draft : "normal", "decision" or "distribution"
        How open tasks may be shared.
    handover : bool
        Lets five players pass one task on after the draft.
    token_change : "swap" or "move", optional
        Lets the crew swap two tokens, or move one to a task that has none.
    last_in_final_trick : bool
        Ties the task with the token "last" to the final trick.

    Raises
    ------
    FastTTRError
        If the hands are uneven, a card is repeated, or the tasks break the rules.

    Examples
    --------
    >>> deal = ttr.crew.Deal(["B9 P1", "B1 P5", "B2 P3"], 0, [ttr.crew.Task("B1", 0)])
    >>> deal.after("B9 B1 B2").hands
    (('P1',), ('P5',), ('P3',))
    >>> ttr.crew.Deal.from_dict(deal.to_dict()) == deal
    True
    """

    hands: tuple[tuple[Card, ...], ...]
    leader: int
    tasks: tuple[Task, ...]
    draft: str
    handover: bool
    token_change: str | None
    last_in_final_trick: bool

    def __init__(
        self,
        hands: Sequence[Iterable[str]],
        leader: int | None,
        tasks: Sequence[Task | Mapping[str, Any] | str],
        draft: str = "normal",
        handover: bool = False,
        token_change: str | None = None,
        last_in_final_trick: bool = False,
    ) -> None:
        cards, held = _read_hands(hands)
        if leader is None:
            if COMMANDER_CARD not in held:
                raise FastTTRError("nobody holds R4, so the deal must name its leader")
            leader = _holder(cards, COMMANDER_CARD)
        vars(self).update(
            hands=cards,
            leader=whole_number(leader, "the leader", 0, len(cards) - 1),
            tasks=read_tasks(tasks),
            draft=draft,
            handover=handover,
            token_change=token_change,
            last_in_final_trick=last_in_final_trick,
        )
        self._check_options()
        self._check_tasks(held)

    @property
    def players(self) -> int:
        """How many hands there are."""
        return len(self.hands)

    @property
    def commander(self) -> int:
        """The holder of R4 in a full deal, and otherwise the leader."""
        if sum(map(len, self.hands)) == DECK_SIZE:
            return _holder(self.hands, COMMANDER_CARD)
        return self.leader

    def after(self, trick: Iterable[str]) -> Deal:
        """The position after a trick, given lead first. An illegal or losing trick is refused."""
        referee = Referee(self.hands, self.leader, self.tasks, self.last_in_final_trick)
        referee.play(trick, "the trick")
        final = self.last_in_final_trick and any(task.token == LAST for task in referee.tasks)
        return Deal(referee.hands, referee.leader, referee.tasks, last_in_final_trick=final)

    @classmethod
    def from_dict(cls, data: Mapping[str, Any], /) -> Deal:
        """Read what `to_dict` writes. Only "hands" and "tasks" are required."""
        if not isinstance(data, (dict, Mapping)):
            raise FastTTRError(f"a deal is an object with hands and tasks, not {quoted(data)}")
        if not _KEYS.issuperset(data):
            unknown = next(key for key in data if key not in _KEYS)
            raise FastTTRError(f"the deal has the unknown key {quoted(unknown)}")
        if data.get("format", _FORMAT) != _FORMAT:
            raise FastTTRError(f"cannot read a deal of format {quoted(data['format'])}, only 1")
        for key in ("hands", "tasks"):
            if key not in data:
                raise FastTTRError(f"the deal has no '{key}'")
        options = {key: data[key] for key in _OPTIONS if key in data}
        return cls(data["hands"], data.get("leader"), data["tasks"], **options)

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values. Options that have their defaults are left out."""
        options = {key: getattr(self, key) for key in _OPTIONS}
        return {
            "format": _FORMAT,
            "hands": [[str(card) for card in hand] for hand in self.hands],
            "leader": self.leader,
            "tasks": [task.to_dict() for task in self.tasks],
            **{key: value for key, value in options.items() if value != _OPTIONS[key]},
        }

    def __str__(self) -> str:
        lines = [
            f"Player {player}: {' '.join(hand)}" + ("  (leads)" if player == self.leader else "")
            for player, hand in enumerate(self.hands)
        ]
        lines.append(f"Tasks: {', '.join(map(str, self.tasks)) or 'none'}")
        return "\n".join(wrapped(line, hanging="  ") for line in lines)

    def _check_options(self) -> None:
        if self.draft not in DRAFTS:
            raise FastTTRError(f"draft is one of {', '.join(DRAFTS)}, not {quoted(self.draft)}")
        if self.token_change not in (None, "swap", "move"):
            raise FastTTRError(f"token_change is swap or move, not {quoted(self.token_change)}")
        for name in ("handover", "last_in_final_trick"):
            if not isinstance(value := getattr(self, name), bool):
                raise FastTTRError(f"{name} is true or false, not {quoted(value)}")
        if self.handover and self.players != 5:
            raise FastTTRError(f"a handover needs five players, not {self.players}")

    def _check_tasks(self, held: set[Card]) -> None:
        players, seen, tokens, some_open = self.players, set(), [], False
        for task in self.tasks:
            card, player = task.card, task.player
            if card not in held:
                raise FastTTRError(f"nobody holds the card of task {card}")
            if card in seen:
                raise FastTTRError(f"{card} is a task twice")
            seen.add(card)
            if player is None:
                some_open = True
            elif player >= players:
                whole_number(player, f"the player of task {card}", 0, players - 1)
            if task.token:
                tokens.append(task.token)
        if tokens:
            check_tokens(tokens, mid_game=len(held) < DECK_SIZE)
        if self.last_in_final_trick and LAST not in tokens:
            raise FastTTRError("last_in_final_trick needs a task with the token 'last'")
        if some_open:
            check_open_draft(self.tasks, players, self.commander, self.draft)


def _holder(hands: Sequence[Sequence[Card]], card: Card) -> int:
    return next(player for player, hand in enumerate(hands) if card in hand)


def _read_hands(hands: object) -> tuple[tuple[tuple[Card, ...], ...], set[Card]]:
    """The hands, and the set of all their cards."""
    if not isinstance(hands, (list, tuple)):
        raise FastTTRError(f"hands must be a list with one hand a player, not {quoted(hands)}")
    if not 3 <= len(hands) <= 5:
        raise FastTTRError(f"a deal has 3, 4 or 5 hands, not {len(hands)}")
    cards = tuple([read_cards(hand, f"hand {player}") for player, hand in enumerate(hands)])
    sizes = list(map(len, cards))
    held: set[Card] = set().union(*cards)
    if len(held) < sum(sizes):
        holders: dict[Card, int] = {}
        for player, hand in enumerate(cards):
            for card in hand:
                if card in holders:
                    raise FastTTRError(
                        f"{card} is repeated: in hand {holders[card]} and again in hand {player}"
                    )
                holders[card] = player
    spare_cards = 1 if len(cards) == 3 else 0
    if sum(sizes) > min(sizes) * len(cards) + spare_cards:
        raise FastTTRError(
            f"uneven hands of {', '.join(map(str, sizes))} cards: all must be equal, "
            "except that one of three players may hold one more"
        )
    return cards, held

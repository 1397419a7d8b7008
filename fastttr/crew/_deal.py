"""A deal: the hands, the tasks and the rules that apply, at any point in a game."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, permutations, product
from typing import Any, NamedTuple

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr.crew._cards import (
    COMMANDER_CARD,
    DECK_SIZE,
    LEFT,
    LEGEND,
    Card,
    Printed,
    Table,
    read_cards,
)
from fastttr.crew._conditions import Balance, Condition, Draw, InOrder, Takes, read_conditions
from fastttr.crew._referee import Referee, must_precede
from fastttr.crew._tasks import (
    DRAFTS,
    LAST,
    Role,
    Task,
    check_open_draft,
    check_tokens,
    choices_of_roles,
    read_roles,
    read_tasks,
    why_not_a_draft,
)

_FORMAT = 2
_OPTIONS = {
    "draft": "normal",
    "handover": False,
    "token_change": None,
    "last_in_final_trick": False,
}
_LISTS = ("conditions", "roles", "table")
_KEYS = frozenset(("format", "hands", "leader", "tasks", "solvable", *_OPTIONS, *_LISTS))

_MOST_OF_A_KIND = {Takes: 10, InOrder: 10, Balance: 1, Draw: 1}


@dataclass(frozen=True, init=False)
class Deal(Printed):
    """The hands, and what the mission still asks, at any point in a game.

    Parameters
    ----------
    hands : sequence
        The cards of 3 to 5 players, in clockwise order.
    leader : int or None
        Who leads this trick. None means the holder of R4.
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
    conditions : sequence
        `Takes`, `Balance`, `InOrder` and `Draw`, or their dicts.
    roles : sequence
        The `Role`s that the conditions name, their dicts, or their names.
    table : cards
        Those already played to this trick, from the lead on. They are no longer in `hands`.

    Raises
    ------
    FastTTRError
        If the hands are uneven, a card is repeated, the tasks break the rules, or the
        conditions contradict each other.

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
    conditions: tuple[Condition, ...] = ()
    roles: tuple[Role, ...] = ()
    table: tuple[Card, ...] = ()

    def __init__(
        self,
        hands: Sequence[Iterable[str]],
        leader: int | None,
        tasks: Sequence[Task | Mapping[str, Any] | str] = (),
        draft: str = "normal",
        handover: bool = False,
        token_change: str | None = None,
        last_in_final_trick: bool = False,
        *,
        conditions: Sequence[Condition | Mapping[str, Any]] = (),
        roles: Sequence[Role | Mapping[str, Any] | str] = (),
        table: Iterable[str] = (),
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
        if table != ():
            vars(self)["table"] = read_cards(table, "the table")
            self._check_table(held)
            held.update(self.table)
        _check_sizes(self._whole_hands)
        self._check_options()
        self._check_tasks(held)
        if conditions != () or roles != ():
            vars(self).update(conditions=read_conditions(conditions), roles=read_roles(roles))
            _check_conditions(self)

    @property
    def players(self) -> int:
        """How many hands there are."""
        return len(self.hands)

    @property
    def commander(self) -> int:
        """The holder of R4 in a full deal, and otherwise the leader."""
        if sum(map(len, self.hands)) + len(self.table) == DECK_SIZE:
            return _holder(self._whole_hands, COMMANDER_CARD)
        return self.leader

    @property
    def tricks_left(self) -> int:
        """How many tricks are still to be taken."""
        return min(map(len, self._whole_hands))

    def after(self, trick: Iterable[str]) -> Deal:
        """The position after a trick, or after its first few cards.

        An illegal card is refused, and so is a whole trick that plainly loses the mission.
        """
        referee = self._referee()
        referee.play(trick, "the trick", is_whole=False)
        table = referee.table
        final = self.last_in_final_trick and any(task.token == LAST for task in referee.tasks)
        position = Deal(
            table.hands, table.leader, referee.tasks, last_in_final_trick=final, table=table.cards
        )
        try:
            return replace(position, conditions=tuple(referee.conditions), roles=self.roles)
        except FastTTRError as error:
            raise FastTTRError(f"the trick loses the mission, as it leaves {error}") from None

    def after_draw(self, cards: Iterable[str]) -> Deal:
        """The position after the `Draw` that is due, from the card that each player lost."""
        if Draw(0) not in self.conditions:
            raise FastTTRError("no draw is due")
        table = Table(self.hands, self.leader)
        table.pass_on(cards, LEFT, "the draw")
        others = [condition for condition in self.conditions if condition != Draw(0)]
        return replace(self, hands=table.hands, conditions=others)  # type: ignore[arg-type]

    def with_draft(
        self,
        tasks: Sequence[Task | Mapping[str, Any]] | None = None,
        roles: Sequence[Role | Mapping[str, Any]] | Mapping[str, int] | None = None,
    ) -> Deal:
        """The deal once the crew has settled its tasks, its roles or both, as a solution has them.

        A draft that the rules do not allow is refused.
        """
        deal = self
        if tasks is not None:
            settled = _settled_tasks(self, read_tasks(tasks))
            deal = replace(deal, tasks=settled, handover=False, token_change=None)
        if roles is not None:
            deal = replace(deal, roles=_settled_roles(self, read_roles(roles)))
        return deal

    @classmethod
    def from_dict(cls, data: Mapping[str, Any], /) -> Deal:
        """Read what `to_dict` writes. It needs "hands", and "tasks" or "conditions"."""
        if not isinstance(data, (dict, Mapping)):
            raise FastTTRError(f"a deal is an object with hands and tasks, not {quoted(data)}")
        if not _KEYS.issuperset(data):
            unknown = next(key for key in data if key not in _KEYS)
            raise FastTTRError(f"the deal has the unknown key {quoted(unknown)}")
        if data.get("format", 1) not in (1, _FORMAT):
            version = quoted(data["format"])
            raise FastTTRError(f"cannot read a deal of format {version}, only 1 and {_FORMAT}")
        for key in ("hands",) if "conditions" in data else ("hands", "tasks"):
            if key not in data:
                raise FastTTRError(f"the deal has no '{key}'")
        options = {key: data[key] for key in data if key in _OPTIONS or key in _LISTS}
        return cls(data["hands"], data.get("leader"), data.get("tasks", ()), **options)

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values, which `from_dict` takes back. Defaults are left out."""
        options = {key: getattr(self, key) for key in _OPTIONS}
        lists: dict[str, list[Any]] = {
            "conditions": [condition.to_dict() for condition in self.conditions],
            "roles": [role.to_dict() for role in self.roles],
            "table": [str(card) for card in self.table],
        }
        return {
            "format": _FORMAT,
            "hands": [[str(card) for card in hand] for hand in self.hands],
            "leader": self.leader,
            "tasks": [task.to_dict() for task in self.tasks],
            **{key: value for key, value in options.items() if value != _OPTIONS[key]},
            **{key: value for key, value in lists.items() if value},
        }

    def _referee(self) -> Referee:
        table = Table(self.hands, self.leader, self.table)
        return Referee(table, self.tasks, self.conditions, self.roles, self.last_in_final_trick)

    def _lines(self) -> list[str]:
        lines = [
            f"Player {player}: {' '.join(hand)}" + ("  (leads)" if player == self.leader else "")
            for player, hand in enumerate(self.hands)
        ]
        if self.table:
            lines.append(f"On the table: {' '.join(self.table)}")
        if self.tasks or not self.conditions:
            lines.append(f"Tasks: {', '.join(map(str, self.tasks)) or 'none'}")
        lines += [f"Condition: {condition}" for condition in self.conditions]
        if self.roles:
            lines.append(f"Roles: {'; '.join(map(str, self.roles))}")
        return [*lines, LEGEND]

    @property
    def _whole_hands(self) -> tuple[tuple[Card, ...], ...]:
        """The hands as they were before this trick."""
        if not self.table:
            return self.hands
        turns = [(seat - self.leader) % self.players for seat in range(self.players)]
        return tuple(
            [hand + self.table[t : t + 1] for hand, t in zip(self.hands, turns, strict=True)]
        )

    @property
    def _draw_after(self) -> int | None:
        """The tricks that come before the `Draw`, if there is one."""
        return next((c.after for c in self.conditions if isinstance(c, Draw)), None)

    def _check_table(self, held: set[Card]) -> None:
        if len(self.table) >= self.players:
            raise FastTTRError(
                f"the table holds a part of a trick: at most {self.players - 1} cards"
            )
        for card in self.table:
            if card in held:
                raise FastTTRError(
                    f"{card} is on the table and in hand {_holder(self.hands, card)}"
                )
        _check_sizes(self._whole_hands)
        replay = Table(self._whole_hands, self.leader)
        for card in self.table:
            replay.play(card, "the table")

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


def read_deal(deal: Deal | Mapping[str, Any]) -> Deal:
    return deal if isinstance(deal, Deal) else Deal.from_dict(deal)


def _holder(hands: Sequence[Sequence[Card]], card: Card) -> int:
    return next(player for player, hand in enumerate(hands) if card in hand)


def _read_hands(hands: object) -> tuple[tuple[tuple[Card, ...], ...], set[Card]]:
    """The hands, and the set of all their cards."""
    if not isinstance(hands, (list, tuple)):
        raise FastTTRError(f"hands must be a list with one hand a player, not {quoted(hands)}")
    if not 3 <= len(hands) <= 5:
        raise FastTTRError(f"a deal has 3, 4 or 5 hands, not {len(hands)}")
    cards = tuple([read_cards(hand, f"hand {player}") for player, hand in enumerate(hands)])
    held: set[Card] = set().union(*cards)
    if len(held) < sum(map(len, cards)):
        holders: dict[Card, int] = {}
        for player, hand in enumerate(cards):
            for card in hand:
                if card in holders:
                    raise FastTTRError(
                        f"{card} is repeated: in hand {holders[card]} and again in hand {player}"
                    )
                holders[card] = player
    return cards, held


def _check_sizes(hands: Sequence[Sequence[Card]]) -> None:
    sizes = list(map(len, hands))
    spare_cards = 1 if len(hands) == 3 else 0
    if sum(sizes) > min(sizes) * len(hands) + spare_cards:
        raise FastTTRError(
            f"uneven hands of {', '.join(map(str, sizes))} cards: all must be equal, "
            "except that one of three players may hold one more"
        )


# Whether the rules allow the way in which a crew has shared its tasks and roles.


def _settled_tasks(deal: Deal, settled: tuple[Task, ...]) -> tuple[Task, ...]:
    """They come back in the deal's order."""
    for task in settled:
        if task.player is None:
            raise FastTTRError(f"task {task.card} has no player: assign it before play")
    if sorted(task.card for task in settled) != sorted(task.card for task in deal.tasks):
        wanted = " ".join(task.card for task in deal.tasks) or "none"
        raise FastTTRError(f"the tasks must be those of the deal: {wanted}")
    by_card = {task.card: task for task in settled}
    pairs = [(task, by_card[task.card]) for task in deal.tasks]
    _check_token_change(pairs, deal.token_change)
    _check_owners(pairs, deal)
    return tuple([new for _, new in pairs])


def _settled_roles(deal: Deal, settled: tuple[Role, ...]) -> tuple[Role, ...]:
    if sorted(role.name for role in settled) != sorted(role.name for role in deal.roles):
        wanted = ", ".join(role.name for role in deal.roles) or "none"
        raise FastTTRError(f"the roles must be those of the deal: {wanted}")
    players = {role.name: role.player for role in settled}
    for role in deal.roles:
        if role.player not in (None, players[role.name]):
            raise FastTTRError(f"the role {quoted(role.name)} belongs to player {role.player}")
    return tuple([Role(role.name, players[role.name], role.among) for role in deal.roles])


def _check_token_change(pairs: list[tuple[Task, Task]], change: str | None) -> None:
    changed = [(old, new) for old, new in pairs if old.token != new.token]
    if not changed:
        return
    before, after = [old.token for old, _ in changed], [new.token for _, new in changed]
    exchanged = len(changed) == 2 and before == after[::-1]
    if not exchanged or change != ("move" if None in before else "swap"):
        allowed = f"one {change} of tokens" if change else "no change of tokens"
        cards = " ".join(old.card for old, _ in changed)
        raise FastTTRError(f"the deal allows {allowed}, but the tokens differ on {cards}")


def _check_owners(pairs: list[tuple[Task, Task]], deal: Deal) -> None:
    for _, new in pairs:
        if new.player not in range(deal.players):
            raise FastTTRError(f"task {new}: the deal has only {deal.players} players")
    given = [old.player for old, _ in pairs]
    final = [new.player for _, new in pairs]
    for owners in _before_handover(final, deal):
        kept = all(old in (None, new) for old, new in zip(given, owners, strict=True))
        if kept and (
            None not in given
            or not why_not_a_draft(owners, deal.players, deal.commander, deal.draft)
        ):
            return
    moved = [(old, new) for old, new in pairs if old.player not in (None, new.player)]
    if len(moved) > deal.handover:
        old, new = moved[-1]
        raise FastTTRError(f"task {old.card} belongs to player {old.player}, not {new.player}")
    counts = ", ".join(str(final.count(player)) for player in range(deal.players))
    raise FastTTRError(
        f"no {deal.draft} draft gives the players these tasks ({counts} each), "
        f"with player {deal.commander} as commander"
    )


def _before_handover(final: list[int | None], deal: Deal) -> Iterator[list[int | None]]:
    yield final
    if deal.handover:
        for place in range(len(final)):
            for giver in range(deal.players):
                yield [*final[:place], giver, *final[place + 1 :]]


# Refusing conditions that do not fit their deal, or that no hands could meet together. Not every
# contradiction is caught. The solver proves a deal with any other one unsolvable.


class _Counted(NamedTuple):
    """What a `Takes` counts, with settled roles as players and tricks from the start."""

    condition: Takes
    by: set[int | str]
    tricks: set[int]
    source: object
    """The condition or the task, for a message."""


def _check_conditions(deal: Deal) -> None:
    for kind, most in _MOST_OF_A_KIND.items():
        if sum(isinstance(condition, kind) for condition in deal.conditions) > most:
            limit = counted(most, f"{kind.__name__} condition")
            raise FastTTRError(f"a deal may have at most {limit}")
    _check_roles(deal)
    for condition in deal.conditions:
        if isinstance(condition, Balance) and len(condition.taken or deal.hands) != deal.players:
            raise FastTTRError(f"taken needs a number for each of the {deal.players} players")
        if isinstance(condition, Draw) and not condition.after and deal.table:
            raise FastTTRError("no card may be on the table while the draw is due")
    counts = [_counted(c, deal) for c in deal.conditions if isinstance(c, Takes)]
    counts += [
        _as_counted(t, deal) for t in deal.tasks if t.player is not None and not deal.handover
    ]
    for first, second in permutations(counts, 2):
        if isinstance(first.source, str) and isinstance(second.source, str):
            continue  # Tasks alone are never refused for want of tricks.
        if _needs_more_than_allowed(first, second, deal) or _need_the_same(first, second):
            raise _contradiction(first.source, second.source)
    _check_orders(deal)


def _contradiction(first: object, second: object) -> FastTTRError:
    return FastTTRError(f"contradictory conditions: '{first}', but '{second}'")


def _check_roles(deal: Deal) -> None:
    if len(deal.roles) > deal.players:
        raise FastTTRError(f"there are more roles ({len(deal.roles)}) than players")
    for role in deal.roles:
        for seat in (role.player or 0, *(role.among or ())):
            whole_number(seat, f"the player of the role {quoted(role.name)}", 0, deal.players - 1)
    for first, second in combinations(deal.roles, 2):
        if first.name == second.name:
            raise FastTTRError(f"two roles have the name {quoted(first.name)}")
        if first.player is not None and first.player == second.player:
            raise FastTTRError(f"player {first.player} cannot have two roles")
    if next(choices_of_roles(deal.roles, deal.players), None) is None:
        raise FastTTRError("contradictory roles: some player would need two of them")


def _counted(condition: Takes, deal: Deal) -> _Counted:
    roles, total = {role.name: role.player for role in deal.roles}, deal.tricks_left
    by: set[int | str] = set()
    for taker in condition.by or range(deal.players):
        if isinstance(taker, int) and taker >= deal.players:
            raise FastTTRError(f"'{condition}': the deal has only {deal.players} players")
        if isinstance(taker, str) and taker not in roles:
            raise FastTTRError(f"'{condition}': the deal's roles do not include {quoted(taker)}")
        player = roles[taker] if isinstance(taker, str) else taker
        by.add(taker if player is None else player)
    if any(not -total <= trick < total for trick in condition.tricks or ()):
        raise FastTTRError(f"'{condition}': the deal has only {counted(total, 'trick')}")
    tricks = {trick % total for trick in condition.tricks or range(total)}
    if condition.at_least > len(tricks):
        possible = counted(len(tricks), "trick")
        raise FastTTRError(f"contradictory condition: '{condition}', but only {possible} can count")
    return _Counted(condition, by, tricks, condition)


def _as_counted(task: Task, deal: Deal) -> _Counted:
    takes = Takes(task.player, containing=[task.card], at_least=1)
    return _Counted(takes, set(takes.by or ()), set(range(deal.tricks_left)), f"task {task}")


def _check_orders(deal: Deal) -> None:
    held = {card for hand in deal._whole_hands for card in hand}
    reasons: dict[tuple[Card, Card], InOrder] = {}
    for order in deal.conditions:
        if isinstance(order, InOrder):
            cards = [card for card in order.cards if card in held]
            reasons.update(dict.fromkeys(combinations(cards, 2), order))
    cards = list(dict.fromkeys(card for pair in reasons for card in pair))
    for middle, first, last in product(cards, repeat=3):
        if (first, middle) in reasons and (middle, last) in reasons:
            if first == last:
                raise _contradiction(reasons[first, middle], reasons[middle, last])
            reasons.setdefault((first, last), reasons[first, middle])
    for early, late in permutations(() if deal.token_change else deal.tasks, 2):
        if (late.card, early.card) in reasons and must_precede(early, late):
            raise _contradiction(reasons[late.card, early.card], f"task {early} is before {late}")


def _needs_more_than_allowed(needs: _Counted, allows: _Counted, deal: Deal) -> bool:
    most = allows.condition.at_most
    if most is None or needs.condition.at_least <= most:
        return False
    is_anyone = allows.by.issuperset(range(deal.players))
    return (
        (is_anyone or needs.by <= allows.by)
        and min(len(needs.tricks), needs.condition.at_least) - len(needs.tricks - allows.tricks)
        > most
        and _is_within(needs.condition.using, allows.condition.using)
        and _is_within(needs.condition.containing, allows.condition.containing)
    )


def _need_the_same(first: _Counted, second: _Counted) -> bool:
    """Whether no trick can count for both, and there are too few tricks or cards to go round."""
    mine, theirs = first.condition, second.condition
    # An open role may turn out to be any player, but never another role.
    is_comparable = len({type(taker) for taker in first.by | second.by}) == 1
    is_apart = (
        (is_comparable and first.by.isdisjoint(second.by))
        or first.tricks.isdisjoint(second.tricks)
        or bool(mine.using and theirs.using and set(mine.using).isdisjoint(theirs.using))
    )
    if not (is_apart and mine.at_least and theirs.at_least):
        return False
    room = len(first.tricks | second.tricks)
    cards, others = mine.containing or mine.using, theirs.containing or theirs.using
    if cards and others:
        room = min(room, len({*cards, *others}))
    return mine.at_least + theirs.at_least > room


def _is_within(some: Collection[Any] | None, others: Collection[Any] | None) -> bool:
    """None stands for every card."""
    return others is None or (some is not None and set(some) <= set(others))

"""What a mission may ask besides its tasks. These are only data: the referee judges them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar, TypeAlias

from fastttr._base.errors import FastTTRError, errors_in, quoted
from fastttr._base.results import plain_values
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr.crew._cards import RANKS, Card, read_cards
from fastttr.crew._tasks import read_name

_MOST_TRICKS = 13
_COLLECTIONS = (list, tuple, set, frozenset, range)
_SUIT_NAMES = {"B": "blue", "P": "pink", "G": "green", "Y": "yellow"}


class _Stored:
    _kind: ClassVar[str]

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}  # type: ignore[arg-type]
        given = {name: value for name, value in values.items() if value is not None}
        for name in given.keys() & {"using", "containing", "cards"}:
            given[name] = [str(card) for card in given[name]]
        return {"kind": self._kind, **plain_values(given)}


@dataclass(frozen=True, init=False)
class Takes(_Stored):
    """Limits on the number of tricks of some kind. A trick counts if it fits all that is given.

    Parameters
    ----------
    by : int, str, or a list of those
        It is taken by one of these players or roles.
    tricks : int or list of int
        It is one of these. 0 is the next trick to be completed, and -1 is the final one.
    using : cards
        The card that takes it is one of these.
    containing : cards
        At least one of these falls in it.
    at_least, at_most : int
        The limits. Give one or both.

    Raises
    ------
    FastTTRError
        If the limits contradict each other, or ask for more tricks than can count.

    Examples
    --------
    >>> print(ttr.crew.Takes(using="B9 P9 G9 Y9", at_most=0))
    No trick is taken with B9, P9, G9 or Y9
    >>> print(ttr.crew.Takes(by=2, tricks=[0, -1], at_least=2))
    Player 2 takes trick 1 and the final trick
    """

    _kind = "takes"
    by: tuple[int | str, ...] | None
    tricks: tuple[int, ...] | None
    using: tuple[Card, ...] | None
    containing: tuple[Card, ...] | None
    at_least: int
    at_most: int | None

    def __init__(
        self,
        by: int | str | Collection[int | str] | None = None,
        *,
        tricks: int | Collection[int] | None = None,
        using: Iterable[str] | None = None,
        containing: Iterable[str] | None = None,
        at_least: int = 0,
        at_most: int | None = None,
    ) -> None:
        if at_most is not None:
            at_most = whole_number(at_most, "at_most", 0, _MOST_TRICKS)
        vars(self).update(
            by=None if by is None else _read_takers(by),
            tricks=None if tricks is None else _read_tricks(tricks),
            using=None if using is None else _read_set(using, "using"),
            containing=None if containing is None else _read_set(containing, "containing"),
            at_least=whole_number(at_least, "at_least", 0, _MOST_TRICKS),
            at_most=at_most,
        )
        if at_most is None and not self.at_least:
            raise FastTTRError("a condition on tricks needs at_least or at_most")
        if at_most is not None and self.at_least > at_most:
            raise FastTTRError(f"contradictory condition: {self}")
        for named in (self.tricks, self.using, self.containing):
            if named is not None and self.at_least > len(named):
                raise FastTTRError(f"contradictory condition, as too few tricks can count: {self}")

    def __str__(self) -> str:
        how = f" with {_either(self.using)}" if self.using else ""
        what = self._tricks_in_words()
        if self.containing:
            what += f" containing {_either(self.containing)}"
        if self.by:
            takers = (f"player {t}" if isinstance(t, int) else f"the {t} player" for t in self.by)
            text = f"{_listed(list(takers), 'and')} take{'s' * (len(self.by) == 1)} {what}{how}"
        else:
            is_one = max(self.at_least, self.at_most or 0) <= 1
            text = f"{what} {'is' if is_one else 'are'} taken{how}"
        return text[0].upper() + text[1:]

    def _tricks_in_words(self) -> str:
        least, most = self.at_least, self.at_most
        if self.tricks and least == len(self.tricks) and (most is None or most >= least):
            return _tricks_named(self.tricks)
        if most is None:
            amount = f"at least {counted(least, 'trick')}"
        elif not least:
            amount = f"at most {counted(most, 'trick')}" if most else "no trick"
        elif least == most:
            amount = f"exactly {counted(most, 'trick')}"
        else:
            amount = f"at least {least} and at most {counted(most, 'trick')}"
        return f"{amount} among {_tricks_named(self.tricks)}" if self.tricks else amount


@dataclass(frozen=True, init=False)
class Balance(_Stored):
    """No player may ever have taken more than `gap` tricks more than another.

    In mid-game, `taken` has each player's tricks so far.

    Examples
    --------
    >>> print(ttr.crew.Balance())
    Nobody is ever 2 tricks ahead of another player
    """

    _kind = "balance"
    gap: int
    taken: tuple[int, ...] | None

    def __init__(self, gap: int = 1, taken: Sequence[int] | None = None) -> None:
        gap = whole_number(gap, "the gap", 1, _MOST_TRICKS)
        if taken is not None:
            if not isinstance(taken, (list, tuple)) or not 3 <= len(taken) <= 5:
                raise FastTTRError(f"taken needs a number for each player, not {quoted(taken)}")
            taken = tuple([whole_number(n, "a player's tricks", 0, 99) for n in taken])
            if max(taken) - min(taken) > gap:
                raise FastTTRError(
                    f"contradictory condition: player {taken.index(max(taken))} is already "
                    f"{max(taken) - min(taken)} tricks ahead, and the gap is {gap}"
                )
        vars(self).update(gap=gap, taken=taken)

    def __str__(self) -> str:
        so_far = f" (taken so far: {', '.join(map(str, self.taken))})" if self.taken else ""
        return f"Nobody is ever {self.gap + 1} tricks ahead of another player{so_far}"


@dataclass(frozen=True, init=False)
class InOrder(_Stored):
    """Each of these cards may fall only when those before it have fallen in earlier tricks.

    Examples
    --------
    >>> print(ttr.crew.InOrder("R1 R2 R3"))
    R1, R2 and R3 fall in that order
    """

    _kind = "in order"
    cards: tuple[Card, ...]

    def __init__(self, cards: Iterable[str]) -> None:
        if isinstance(cards, (set, frozenset)):
            raise FastTTRError("an order must be a list of cards, because a set has none")
        cards = read_cards(cards, "the order")
        if len(cards) < 2:
            raise FastTTRError("an order needs two cards or more")
        for place, card in enumerate(cards):
            if card in cards[:place]:
                raise FastTTRError(f"contradictory condition: {card} is in the order twice")
        vars(self).update(cards=cards)

    def __str__(self) -> str:
        return f"{_listed(self.cards, 'and')} fall in that order"


@dataclass(frozen=True, init=False)
class Draw(_Stored):
    """All players at once draw a random card from the player on the right, who plays before them.

    They do so after one trick, or now if `after` is 0.

    Examples
    --------
    >>> print(ttr.crew.Draw())
    After trick 1, each player draws a random card from the right
    """

    _kind = "draw"
    after: int

    def __init__(self, after: int = 1) -> None:
        vars(self).update(after=whole_number(after, "the tricks before the draw", 0, 1))

    def __str__(self) -> str:
        when = "After trick 1," if self.after else "Now"
        return f"{when} each player draws a random card from the right"


Condition: TypeAlias = Takes | Balance | InOrder | Draw
_KINDS: dict[str, Any] = {kind._kind: kind for kind in (Takes, Balance, InOrder, Draw)}


def read_conditions(conditions: object) -> tuple[Condition, ...]:
    """Conditions from a list of conditions, or of their dicts."""
    if not isinstance(conditions, (list, tuple)):
        raise FastTTRError(f"conditions must be a list, not {quoted(conditions)}")
    read = []
    for number, condition in enumerate(conditions, 1):
        with errors_in(f"condition {number}"):
            read.append(condition if isinstance(condition, Condition) else _from_dict(condition))
    return tuple(read)


def _from_dict(data: object) -> Condition:
    name = data.get("kind") if isinstance(data, Mapping) else None
    if not isinstance(data, Mapping) or not isinstance(name, str) or name not in _KINDS:
        raise FastTTRError(f"its kind must be one of {', '.join(_KINDS)}, in {quoted(data)}")
    kind, arguments = _KINDS[name], {key: data[key] for key in data if key != "kind"}
    for key in arguments:
        if key not in [field.name for field in fields(kind)]:
            raise FastTTRError(f"unknown key {quoted(key)}")
    if kind is InOrder:
        arguments.setdefault("cards", ())
    condition: Condition = kind(**arguments)
    return condition


def _one_or_more(values: Any, what: str) -> Any:
    values = values if isinstance(values, _COLLECTIONS) else [values]
    if not values:
        raise FastTTRError(f"{what} is empty, so no trick can count: leave it out to count all")
    return values


def _read_takers(by: object) -> tuple[int | str, ...]:
    takers: set[int | str] = {
        read_name(taker) if isinstance(taker, str) else whole_number(taker, "a player", 0, 4)
        for taker in _one_or_more(by, "by")
    }
    return tuple(sorted(takers, key=str))


def _read_tricks(tricks: object) -> tuple[int, ...]:
    given = _one_or_more(tricks, "tricks")
    numbers = {whole_number(n, "a trick", -_MOST_TRICKS, _MOST_TRICKS - 1) for n in given}
    return tuple(sorted(numbers, key=lambda number: (number < 0, number)))


def _read_set(cards: Iterable[str], what: str) -> tuple[Card, ...]:
    read = _one_or_more(read_cards(cards, what), what)
    return tuple(sorted(set(read), key=lambda card: card.number))


def _listed(words: Sequence[str], link: str) -> str:
    return f"{', '.join(words[:-1])} {link} {words[-1]}" if len(words) > 1 else words[0]


def _either(cards: Sequence[Card]) -> str:
    if len(cards) == RANKS and cards[0].suit == cards[-1].suit:
        return f"a {_SUIT_NAMES[cards[0].suit]} card"
    return _listed(cards, "or")


def _tricks_named(tricks: Sequence[int]) -> str:
    """Text counts tricks from 1, as players do."""
    if len(tricks) > 2 and tricks[0] >= 0 and list(tricks) == [*range(tricks[0], tricks[-1] + 1)]:
        return f"tricks {tricks[0] + 1} to {tricks[-1] + 1}"
    names = [f"trick {n + 1}" if n >= 0 else f"trick {-n} from the end" for n in tricks]
    if tricks[-1] == -1:
        names[-1] = "the final trick"
    return _listed(names, "and")

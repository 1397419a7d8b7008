"""The settings that differ from one board or deck to the next."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.values import whole_number, yes_or_no
from fastttr._board.constants import COLORS, MAX_DRAW, MAX_SCORE, MAX_SEATS, MAX_SET, UNREACHABLE
from fastttr._board.names import city_label, suggestion
from fastttr._map_rules import MAP_RULES, SETTINGS, with_fields
from fastttr._map_rules._rule import Setting

TIE_BREAKS = (
    *("most_tickets", "fewest_stations", "longest_path"),
    *("longer_path", "most_mountains"),
    *(name for rule in MAP_RULES for name in rule.tie_breaks),
)
RETURNS = ("under", "out", "shuffled", "face_up")
ROUTE_KINDS = ("plain", "tunnel", "ferry")
MAX_LADDER = 10
"""The most entries in a list of scores, such as `mandala_points`."""
_RANGES = {
    "min_players": (1, MAX_SEATS),
    "max_players": (1, MAX_SEATS),
    "double_routes_from": (1, MAX_SEATS + 1),
    "trains": (1, UNREACHABLE - 1),
    "last_round_trains": (0, UNREACHABLE - 1),
    "cards_per_color": (0, 1000),
    "locomotive_cards": (0, 1000),
    "starting_cards": (0, 1000),
    "first_tickets": (0, 10),
    "first_long_tickets": (0, 10),
    "first_keep": (0, 10),
    "later_tickets": (1, 10),
    "later_keep": (1, 10),
    "stations": (0, 5),
    "station_points": (0, MAX_SCORE),
    "longest_path_bonus": (0, MAX_SCORE),
    "most_tickets_bonus": (0, MAX_SCORE),
    "replace_row_at": (0, 5),
    "cards_for_locomotive": (0, MAX_SET),
    "mountain_points": (0, MAX_SCORE),
    "most_long_kept": (0, MAX_DRAW),
    "most_cities_bonus": (0, MAX_SCORE),
    "starting_locomotives": (0, 1000),
}


@dataclass(frozen=True, kw_only=True)
@with_fields((setting.name, setting.default) for setting in SETTINGS)
class Rules:
    """A board's rule settings. The defaults are those of the USA board.

    Give any of them by keyword. docs/boards.md has a table of what each one means.

    Raises
    ------
    FastTTRError
        If a setting is out of its range, or two settings contradict each other.

    Examples
    --------
    >>> rules = ttr.Rules(trains=30, stations=3)
    >>> rules.replace(trains=20).trains, rules.points_for(4)
    (20, 7)
    """

    min_players: int = 2
    max_players: int = 5
    double_routes_from: int = 4
    """With fewer players than this, claiming a route closes those parallel to it."""
    trains: int = 45
    last_round_trains: int = 2
    """The last round starts when a player ends a turn with this many trains or fewer."""
    card_colors: tuple[str, ...] = COLORS
    cards_per_color: int = 12
    locomotive_cards: int = 14
    starting_cards: int = 4
    first_tickets: int = 3
    first_long_tickets: int = 0
    first_keep: int = 2
    first_returns: str = "under"
    """Where returned tickets go: "under" the deck, "out" of the game, "shuffled" back in, or
    "face_up" beside the deck, to be shuffled when it runs out."""
    later_tickets: int = 3
    later_keep: int = 1
    later_returns: str = "under"
    stations: int = 0
    station_points: int = 4
    """What each station that was not built scores."""
    longest_path_bonus: int = 10
    most_tickets_bonus: int = 0
    tie_breaks: tuple[str, ...] = ("most_tickets", "longest_path")
    route_points: tuple[tuple[int, int], ...] = tuple(
        enumerate((1, 2, 4, 7, 10, 15, 18, 21, 27), start=1)
    )
    """(length, points) pairs. A mapping is accepted too."""
    locomotive_takes_turn: bool = True
    """Whether a face-up locomotive is the only card of its turn, or is taken like any other."""
    replace_row_at: int = 3
    """The face-up cards are replaced when this many are locomotives. 0 means never."""
    locomotives_on: tuple[str, ...] = ROUTE_KINDS
    """The kinds of route on which a locomotive can stand for a coloured card."""
    cards_for_locomotive: int = 0
    """If not 0, any this many cards can stand for a locomotive, on the routes of `sets_on`."""
    mountain_points: int = 2
    """What each crossed space of a route scores."""
    mixed_tickets: bool = False
    """Whether long tickets form a second pile, and players name the mix of each draw."""
    most_long_kept: int = MAX_DRAW
    """Of the tickets of one deal or draw."""
    most_cities_bonus: int = 0
    """For the network that links the most cities."""
    mandala_points: tuple[int, ...] = ()
    """In all, for one, two or more tickets that are completed by two paths sharing no route."""
    frozen_row: bool = True
    """Whether the face-up cards cannot be taken while the deck and the discards are empty."""
    sets_for_colors: bool = False
    """Whether the cards that stand for a locomotive can also pay for a route's other spaces."""
    sets_on: tuple[str, ...] = ("ferry",)
    """The kinds of route that `cards_for_locomotive` applies to."""
    starting_locomotives: int = 0
    """Each player gets these openly, beside the `starting_cards`."""

    if TYPE_CHECKING:  # The maps' rules add their own settings.

        def __init__(self, **settings: Any) -> None: ...
        def __getattr__(self, name: str) -> Any: ...

    def __post_init__(self) -> None:
        checked: dict[str, object] = {
            name: whole_number(getattr(self, name), f"the rule {name}", low, high)
            for name, (low, high) in _RANGES.items()
        }
        checked["card_colors"] = _words(self.card_colors, "card_colors", COLORS)
        checked["tie_breaks"] = _words(self.tie_breaks, "tie_breaks", TIE_BREAKS)
        checked["route_points"] = _score_table(self.route_points)
        checked["locomotives_on"] = _words(self.locomotives_on, "locomotives_on", ROUTE_KINDS)
        for name in ("locomotive_takes_turn", "mixed_tickets", "frozen_row", "sets_for_colors"):
            checked[name] = yes_or_no(getattr(self, name), f"the rule {name}")
        checked["sets_on"] = _words(self.sets_on, "sets_on", ROUTE_KINDS)
        checked["mandala_points"] = _scores(self.mandala_points, "mandala_points")
        checked |= {each.name: _setting(each, getattr(self, each.name)) for each in SETTINGS}
        for name in ("first_returns", "later_returns"):
            _words([getattr(self, name)], name, RETURNS)
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        self._check_agreement()

    def _check_agreement(self) -> None:
        dealt = self.first_tickets + self.first_long_tickets
        for small, large, message in (
            (self.min_players, self.max_players, "min_players is more than max_players"),
            (self.first_keep, dealt, "first_keep is more than the tickets dealt"),
            (self.later_keep, self.later_tickets, "later_keep is more than later_tickets"),
            (dealt, _RANGES["first_tickets"][1], "first deal is too large"),
        ):
            if small > large:
                raise FastTTRError(f"the rule {message} ({small} against {large})")
        if self.mixed_tickets and self.first_long_tickets:
            raise FastTTRError(
                "the rule first_long_tickets contradicts mixed_tickets, where players name the "
                "mix; count the whole deal in first_tickets"
            )
        for kind in self.sets_on if self.cards_for_locomotive else ():
            if kind not in self.locomotives_on:
                raise FastTTRError(
                    f"the rule cards_for_locomotive contradicts locomotives_on: list {kind} there"
                )
        if (self.first_returns == "face_up") != (self.later_returns == "face_up"):
            raise FastTTRError(
                "the rule first_returns contradicts later_returns: both are face_up, or neither"
            )
        self._check_long_limit()
        for rule in MAP_RULES:
            rule.check_settings(self)

    def _check_long_limit(self) -> None:
        """Whatever is dealt, there must be a way to keep enough of it."""
        for name, needed in (
            ("first_keep", self.first_keep - self.first_tickets * (not self.mixed_tickets)),
            ("later_keep", self.later_keep * self.mixed_tickets),
        ):
            if needed > self.most_long_kept:
                raise FastTTRError(
                    f"the rule most_long_kept contradicts {name}: a player could have to keep "
                    f"{needed} long tickets, and may keep {self.most_long_kept}"
                )

    def replace(self, /, **changes: Any) -> Rules:
        """These rules with some settings changed."""
        names = [field.name for field in dataclasses.fields(self)]
        for name in changes:
            if name not in names:
                raise FastTTRError(f"unknown rule {quoted(name)}{suggestion(name, names)}")
        return dataclasses.replace(self, **changes)

    @property
    def starting_hand(self) -> int:
        """All the cards that a player starts with."""
        return self.starting_cards + self.starting_locomotives

    def points_for(self, length: int) -> int:
        """What a route of this length scores."""
        points = dict(self.route_points).get(length)
        if points is None:
            raise FastTTRError(
                f"the rules give no score for a route of length {length}; add it to route_points"
            )
        return points

    def to_dict(self) -> dict[str, Any]:
        """Every setting as plain JSON values, which `Rules(**values)` takes back."""
        settings = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        values = {k: list(v) if isinstance(v, tuple) else v for k, v in settings.items()}
        return values | {"route_points": {str(n): points for n, points in self.route_points}}


def changed_rules(rules: Rules, changes: object) -> Rules:
    """What a `rules` argument stands for: whole rules, or a dict of changes to these."""
    if isinstance(changes, Rules):
        return changes
    if not isinstance(changes, Mapping):
        raise FastTTRError(f"rules must be a Rules or a dict of settings, not {quoted(changes)}")
    return rules.replace(**{str(name): value for name, value in changes.items()})


def _setting(setting: Setting, value: object) -> object:
    what = f"the rule {setting.name}"
    if isinstance(setting.default, bool):
        return yes_or_no(value, what)
    if isinstance(setting.default, int):
        return whole_number(value, what, 0, setting.most)
    if isinstance(setting.default, tuple):
        return _scores(value, setting.name)
    if not isinstance(value, str):
        raise FastTTRError(f"{what} must be text, not {quoted(value)}")
    return value and city_label(value)


def _words(values: object, rule: str, allowed: tuple[str, ...]) -> tuple[str, ...]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise FastTTRError(f"the rule {rule} must be a list, not {quoted(values)}")
    words = tuple(values)
    for word in words:
        if not isinstance(word, str) or word not in allowed:
            raise FastTTRError(f"the rule {rule} takes {', '.join(allowed)}; not {quoted(word)}")
        if words.count(word) > 1:
            raise FastTTRError(f"the rule {rule} lists {word} twice")
    return words


def _scores(values: object, rule: str) -> tuple[int, ...]:
    if not isinstance(values, list | tuple) or len(values) > MAX_LADDER:
        raise FastTTRError(
            f"the rule {rule} must be a list of up to {MAX_LADDER} scores, not {quoted(values)}"
        )
    return tuple(whole_number(points, f"a score in {rule}", 0, MAX_SCORE) for points in values)


def _score_table(table: Any) -> tuple[tuple[int, int], ...]:
    try:
        pairs = table.items() if isinstance(table, Mapping) else table
        scores = {int(n) if isinstance(n, str) else n: points for n, points in pairs}
    except (TypeError, ValueError):
        raise FastTTRError("the rule route_points must map lengths to points") from None
    return tuple(
        sorted(
            (
                whole_number(length, "a length in route_points", 1, UNREACHABLE - 1),
                whole_number(points, "a score in route_points", 0, MAX_SCORE),
            )
            for length, points in scores.items()
        )
    )

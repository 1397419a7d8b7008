"""What a map's rule can declare, and the helpers that its hooks may call.

A rule's file has a `RULE`, of a subclass of `MapRule`, and any of the hooks below. A hook is a
plain function, which is compiled on its first use together with the functions that it calls. The
advisor runs the same function in Python. So keep to loops, numbers and arrays.

`board` has the rule's `terms`, and `players`, `trains`, `route_count` and `routes`. `table` has its
`counts`, and `owners`, `trains`, `ticket_counts`, `player`, `claimed` and `claimed_end`. `held` has
the counts alone. A count that the seat cannot see is UNKNOWN.

set_up(board, table, stream)
    Start a game. Every count is 0 before.
bar_routes(board, table, seat, barred)
    Set `barred` to 1 for each route that a seat may not claim yet. It may read only the seat's own
    row of the count that has the rule's name.
set_size(board, table, seat) -> int
    How many cards stand for a locomotive when this seat pays. 0 leaves the board's price.
after_claim(board, table) -> int
    `table.player` has paid for `table.claimed`. Return DONE, or the place of a question to ask.
is_legal(board, table, choice) -> bool
    A choice is a place in the rule's `actions`. The engine has checked the phase and any fee.
play(board, table, choice) -> int
    Carry it out. After a question, return as `after_claim` does.
end_turn(board, table, stream, is_over)
show_routes(held, seat, owners)
    Write the seat in `owners` for each route that it holds together with others.
score(prizes, held, players, seat, score)
    Fill the rule's `points` and `tie_breaks`. Leave out what rests on unknown counts.
guess(board, table, stream)
    Give every unknown count a value that fits the rest. This hook alone may make arrays.
rate(board, table, seat, rates)
    Note what the rule's pieces are worth to a seat just now, for the next two hooks. At EXPECTED
    go the points that the seat should have by the rule in the end.
claim_worth(board, table, seat, route, rates) -> float
    The points that a claim should gain or lose by the rule. Bots, plans and draw values ask this.
action_worth(board, table, choice, rates, wanted) -> float
    Bots give the answer that is worth most, and buy what is worth more than 0. `wanted` is 1 for
    each route that the bot means to claim, and READY if it has the cards too.
observe(board, table, row, is_asking)
    Write the rule's `observed` parts, for a learner. `is_asking` is true in its own phases.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, TypeAlias

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.values import whole_number
from fastttr._board.constants import MAX_SCORE, MAX_SEATS
from fastttr._board.names import City, name_key, suggestion

if TYPE_CHECKING:
    from fastttr._board.board import Board
    from fastttr._board.rules import Rules
    from fastttr._queries.view import View

Record: TypeAlias = Any
"""A record whose fields come from the rules' declarations."""
Rates: TypeAlias = Any
Verb: TypeAlias = Callable[[str], str]
"""Gives a verb the form that its subject needs."""

DONE = UNKNOWN = NO_ROUTE = -1
READY = 2
RATE_SLOTS = 40
EXPECTED = RATE_SLOTS - 1
PLACES = ("first", "second", "third", "fourth", "fifth")
"""The columns of a table of payouts."""
MOST_COUNTED = 15_000
"""A count is 16 bits, and this leaves room for the rest of a game."""
_SURE = 0.3
"""The doubt that is left about a lead when nothing more can be taken."""


class Setting(NamedTuple):
    """A field of `Rules`. It is of its default's type: bool, int, str, or a tuple of scores."""

    name: str
    default: Any
    most: int = MAX_SCORE


class Column(NamedTuple):
    """A column of a table. It is of its default's type: bool, int, str, or a tuple of names.

    With None it holds a number or nothing.
    """

    name: str
    default: Any
    most: int = MAX_SCORE


class Table(NamedTuple):
    """An argument and an attribute of `Board`, and a file of its folder."""

    name: str
    columns: tuple[Column, ...]
    required: int
    """How many of the first columns a row must give."""
    by: Literal["row", "place", "city"] = "row"
    """A table by place or by city is a dict of one column. One by city lies in cities.csv."""
    most_rows: int = 0
    first_format: int = 3
    """In a folder of an earlier format, a file of this name is the user's own."""

    @property
    def file(self) -> str:
        return "cities.csv" if self.by == "city" else f"{self.name.replace('_', '-')}.csv"


class Question(NamedTuple):
    """A phase that may follow a claim."""

    phase: str
    duty: str
    """As in "must pick a share"."""
    is_at_city: bool = False
    """Whether it is about one end of the route, which `table.claimed_end` says."""


class Action(NamedTuple):
    name: str
    """It starts with a verb. "{route}" stands for its route."""
    kind: str
    """Its part of a learner's actions."""
    label: str
    """What players call it, as in `take PRR`."""
    phase: str = "turn"
    """A question's. In a turn it comes before the move, unless it has a route."""
    fee: int = 0
    """In locomotives. Sets of any cards pay it too, where the board has them."""
    route: int = NO_ROUTE
    """If it has one, it claims that route beside an opponent, for the usual cards and the fee."""


class Badge(NamedTuple):
    """A mark beside a city's name, or on a route."""

    text: str
    note: str
    """The same in words."""
    figure: str = ""
    """An SVG path, within 7 of the origin."""


class Marks(NamedTuple):
    """What a picture shows of a rule."""

    cities: Mapping[City, Badge]
    routes: Mapping[int, Badge]
    legend: Sequence[Badge]


class Noted(NamedTuple):
    """What an advisor makes of a claim."""

    view: View
    notes: Sequence[str] = ()
    fields: Mapping[str, Any] = {}
    """Of the `Claim`, as the rule's `claim_fields` lists them."""
    details: Any = None
    """For the prompt to ask about."""


@dataclass(frozen=True)
class Count:
    """A piece of a game's state: a number, or a row of them, for each seat or for the table.

    It becomes a field of the engine's table and of a `View`, an array of a `Position`, a `Game` and
    a `Simulation`, and a part of a learner's observation. In a view, a row is a dict by label.
    """

    name: str
    by_seat: bool = True
    slots: int = 0
    """The most labels that a board can have. 0 is a single number."""
    labels: Callable[[Board], Sequence[str]] | None = None
    noun: str = ""
    """What a label names."""
    seen_by: Literal["all", "owner", "nobody"] = "all"
    is_scored: bool = False
    is_by_chance: bool = False
    """If so, an advisor knows it only when told."""
    heading: str = ""
    """If it has one, views and prompts print it."""

    has_array: ClassVar[bool] = True
    kind: ClassVar[type[np.signedinteger[Any]]] = np.int16
    blank: ClassVar[int] = UNKNOWN
    """Its value where nobody gives one."""

    @property
    def is_observed(self) -> bool:
        """Whether it is a part of a learner's observation."""
        return self.has_array and self.seen_by != "nobody"

    @property
    def room(self) -> tuple[int, ...]:
        """Its shape in a record."""
        return (MAX_SEATS,) * self.by_seat + (self.slots,) * bool(self.slots)

    def shape(self, board: Board, players: Any) -> tuple[Any, ...]:
        size = len(self.labels(board)) if self.labels else self.slots
        return (players,) * self.by_seat + (size,) * bool(self.slots)

    def part(self, board: Board, held: Record, players: int) -> Any:
        """The stretch of a record, or of an array of records, that this board and table use."""
        index: Any = ..., *map(slice, self.shape(board, players))
        return np.asarray(held)[self.name][index]

    def labels_on(self, board: Board) -> Sequence[str]:
        return self.labels(board) if self.labels else ()

    def place_of(self, board: Board, label: object) -> int:
        labels = self.labels_on(board)
        keys = list(map(name_key, labels))
        if not isinstance(label, str) or name_key(label) not in keys:
            near = suggestion(str(label), labels) or f"; use {', '.join(labels)}"
            raise FastTTRError(f"unknown {self.noun} {quoted(label)}{near}")
        return keys.index(name_key(label))

    # An *item* is what a view has for one seat, or for the table. None is an unknown one.

    def item(self, board: Board, numbers: Ints) -> Any:
        if (numbers < 0).any():
            return None
        if not self.slots:
            return int(numbers)
        return {
            label: n for label, n in zip(self.labels_on(board), numbers.tolist(), strict=False) if n
        }

    def numbers(self, board: Board, item: Any) -> Any:
        """The other way. It checks the item, so it may come from a user."""
        if not self.slots:
            return whole_number(item, "the count", 0, MOST_COUNTED)
        if not isinstance(item, Mapping | list | tuple):
            raise FastTTRError(f"expected a list of names or a dict of counts, not {quoted(item)}")
        row = np.zeros(self.slots, np.int16)
        for label, count in item.items() if isinstance(item, Mapping) else ((i, 1) for i in item):
            place = self.place_of(board, label)
            row[place] += whole_number(
                count, f"the number of {label}", 0, MOST_COUNTED - row[place]
            )
        return row

    def read(self, board: Board, given: Any) -> Any:
        """An item as a user gives it, in its usual form."""
        return self.item(board, np.asarray(self.numbers(board, given)))

    def check_array(self, board: Board, numbers: Ints) -> None:
        """Refuse an array, or a batch of them, that no game can give."""

    def text(self, item: Any) -> str:
        if not self.slots:
            return str(item)
        return " + ".join(f"{count} {label}" for label, count in item.items()) or "none"

    def array(self, view: View, numbers: Ints) -> Ints | None:
        """What a view's position gets of it."""
        return None if (numbers < 0).all() and numbers.size else numbers


class MapRule:
    """What a rule declares, and what it does in Python. All but the first four are optional."""

    number: ClassVar[int]
    """The next that is free. Actions and phases are numbered in this order, so it never changes."""
    name: ClassVar[str]
    """If a setting has this name, it turns the rule off."""
    points: ClassVar[str]
    """Its field of a `Score`."""

    def is_on(self, board: Board) -> bool:
        """Whether a board has what the rule is about."""
        raise NotImplementedError

    # The board.

    settings: ClassVar[tuple[Setting, ...]] = ()
    tables: ClassVar[tuple[Table, ...]] = ()
    route_columns: ClassVar[tuple[Column, ...]] = ()
    terms: ClassVar[Mapping[str, Any]] = {}
    """What hooks read of a board: a NumPy type, or (type, shape), by name."""
    prizes: ClassVar[Mapping[str, Any]] = {}
    """Likewise for `score`. Other hooks find them in `board.bonuses[0]`."""
    fits_any_board: ClassVar[bool] = False
    """If so, its `terms` are filled only in games. Otherwise a board must fit in them."""

    makes_paths_dearer: ClassVar[bool] = False
    """If so, `check` lets a ticket be worth more than the cars of its shortest path."""

    def check_settings(self, rules: Rules) -> None:
        """Refuse settings that contradict each other."""

    def check(self, board: Board) -> None:
        """Refuse a board whose tables disagree. A `RowError` gets its file and its line."""

    def check_for_games(self, board: Board) -> None:
        """Refuse a board that is too large for `terms` or `counts`."""

    def fill_terms(self, board: Board, terms: Record) -> None:
        pass

    def fill_prizes(self, board: Board, prizes: Record) -> None:
        pass

    def pieces(self, board: Board) -> dict[str, int]:
        """What `check` counts of it, by plural noun."""
        return {}

    def marks(self, board: Board, owners: Sequence[int], view: View | None) -> Marks:
        return Marks({}, {}, ())

    # A game.

    counts: ClassVar[tuple[Count, ...]] = ()
    questions: ClassVar[tuple[Question, ...]] = ()
    first_action: ClassVar[str] = ""
    """A field of the board's record, for the number of the rule's first action."""

    def actions(self, board: Board) -> list[Action]:
        return []

    def observed(self, board: Board) -> dict[str, tuple[tuple[int, ...], int]]:
        """A learner's parts beyond the counts: a shape and the highest value for each."""
        return {}

    def check_view(self, view: View) -> None:
        """Refuse counts that no game can have. `guess` and the other hooks trust the rest."""

    def complete(self, view: View, table: Record, shuffled: Callable[[Any], list[int]]) -> None:
        """Fill in what a view leaves out, if `guess` cannot. `table` has what the view says."""

    def for_play(self, view: View) -> tuple[View, list[str]]:
        """An advisor's view as a game can take it, and what completing it will assume."""
        unknown = [c.heading.lower() for c in self.counts if c.heading and not view._knows(c)]
        return view, [f"the {what} that you did not give are guessed" for what in unknown]

    # Scores.

    tie_breaks: ClassVar[tuple[str, ...]] = ()
    solvers_leave_it_out: ClassVar[bool] = False
    """If so, the exact solvers name it in `left_out`. Otherwise they refuse the board."""

    def scored(self, board: Board, players: int) -> list[Count]:
        return [count for count in self.counts if count.is_scored]

    def unknown(self, board: Board, owners: Ints, held: Record, players: int) -> tuple[int, str]:
        """How much that scores is not known, and the same as words that follow "leaves out"."""
        missing = [
            count.name
            for count in self.scored(board, players)
            if (count.part(board, held, players) < 0).any()
        ]
        return len(missing), f"what rests on the unknown {', '.join(missing).replace('_', ' ')}"

    def itemised(self, board: Board, held: Record, names: Sequence[str]) -> list[str]:
        """Lines that say how its points came about, once all is known."""
        return []

    # Bots.

    planner_weights: ClassVar[tuple[float, float, float]] = (1.0, 1.0, 0.0)
    """What `claim_worth` counts for: in a plan, in a spare route, and in the urge to claim now."""
    is_learned: ClassVar[bool] = False
    """Whether the planner's tuned weights and the model of draws allow for it already."""

    def usual_rates(self, board: Board) -> Sequence[float] | None:
        """For the simple bots. None is those of `rate` at the start."""
        return None

    # Words.

    def deed(self, view: View, action: Action, verb: Verb) -> str:
        """What a legal action does."""
        first, rest = action.name.split(" ", 1)
        return f"{verb(first)} {rest}"

    def obstacle(self, view: View, action: Action) -> str:
        """Why `is_legal` refuses one."""
        return f"{action.label} is not to be had now"

    def reason(self, view: View, action: Action) -> str:
        """A sentence on what speaks for one, to the view's seat."""
        return ""

    def unasked(self, before: View, view: View, action: Action | None) -> str:
        """A sentence on what a step did without a question, that all at the table would see."""
        return ""

    def claim_gains(self, view: View, route: int) -> list[str]:
        """What a claim by the view's seat would do, as words that follow "it"."""
        return []

    # An advisor.

    claim_fields: ClassVar[Mapping[str, Any]] = {}
    """Its fields of a `Claim`, with their defaults."""

    def note_claim(
        self, before: View, view: View, route: int, owner: int, told: Any
    ) -> Noted | None:
        """With None, the hooks say what a claim did. `told` is the argument of the rule's name."""
        return None

    def note_unanswered(self, table: Record, question: int) -> str:
        """Keep count of an answer that the advisor was not told. Returns what it took, or ""."""
        return ""

    def owed(self, view: View, seat: int) -> list[int]:
        """The questions of the seat's claims whose answers are still to be told."""
        return []

    def note_answer(self, view: View, table: Record, action: Action) -> None:
        """Such an answer has just been played on `table`, later than its claim."""

    def corrected(self, before: View, view: View, name: str, seat: int) -> View:
        """After a user has set one count: bring the others into line."""
        return view

    def plan_note(self, view: View, routes: Sequence[int]) -> str:
        """A sentence on what the view's seat would pay or get for a plan's routes."""
        return ""

    def lacks(self, view: View, route: int, seat: int, is_sure: bool) -> list[Action]:
        """What a seat must still buy for a route. With `is_sure`, only what it is known to lack."""
        return []

    def without_claim(self, before: View, view: View, route: int, owner: int) -> View | None:
        """With None, the hooks say what taking a claim back does."""
        return None

    def for_advisor(self, view: View) -> View:
        """A game's view, without what a claim that is half done puts in doubt."""
        return view

    def hook(self, name: str) -> Any:
        return getattr(sys.modules[type(self).__module__], name, None)

    def is_used(self, board: Board) -> bool:
        return getattr(board.rules, self.name, True) is not False and self.is_on(board)


# For hooks.


def roll(stream: Ints, count: int) -> int:
    """A random number from 0 to count - 1. Compiled hooks get the engine's own in its place."""
    chance = np.random.default_rng(int(stream[0]))
    stream[0] = chance.integers(2**63)
    return int(chance.integers(count))


def chance_to_lead(lead: float, doubt: float) -> float:
    """A smooth step from 0 to 1, as wide as `doubt`. A tie counts as a lead."""
    margin = lead + 0.5
    return float(0.5 + 0.5 * margin / np.sqrt(margin * margin + (_SURE + doubt) ** 2))


def prize_at(ladder: Ints, rank: float) -> float:
    """Between the prizes for two places. `rank` is how many seats are expected to be ahead."""
    place = min(int(rank), len(ladder) - 2)
    return float(ladder[place] + (rank - place) * (ladder[place + 1] - ladder[place]))


def trains_to_come(board: Record, table: Record) -> int:
    """The fewest that a seat has left, which is about what each will still lay."""
    trains: int = board.trains
    for seat in range(board.players):
        trains = min(trains, table.trains[seat])
    return trains

"""Passengers, as on the Germany map: a claim takes one from each end, and most of a colour scores.

A view lists only the passengers whose colours are known. The routes say how many more there are.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import product
from operator import and_
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, RowError, errors_in, quoted
from fastttr._base.results import Result
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._board.constants import CITY_SLOTS, FREE, MAX_SEATS, OTHER
from fastttr._board.names import City, known_color
from fastttr._map_rules._rule import (
    DONE,
    Action,
    Badge,
    Column,
    Count,
    MapRule,
    Marks,
    Noted,
    Question,
    Rates,
    Record,
    Setting,
    Table,
    Verb,
    chance_to_lead,
    prize_at,
    roll,
    trains_to_come,
)

if TYPE_CHECKING:
    from fastttr._board.board import Board
    from fastttr._queries.view import View

PASSENGER_COLORS = ("red", "black", "green", "yellow", "blue", "white")
PASSENGER_KINDS = len(PASSENGER_COLORS)
PASSENGER_SLOTS = 128
NO_PASSENGER = -1

Visit = tuple[City, int]
"""An end of a claimed route where passengers started: the city or country, and the owner."""

_MAX_COUNT = 1000
_ENDS = 2
_PICK = 0
"""The question."""
_FIGURE = "M0-7a2.8 2.8 0 1 1 0 5.6a2.8 2.8 0 1 1 0-5.6M-4.6 6.5v-3a4.6 4.6 0 0 1 9.2 0v3z"


@dataclass(frozen=True)
class Waiting(Result):
    """The passengers who are still in a city or a country, counted by colour.

    Examples
    --------
    >>> position = {"players": 2, "waiting": {"Augsburg": ["red"]}}
    >>> ttr.Game.from_observation(ttr.load_board("germany"), position).view().waiting[0]
    Waiting(place='Augsburg', passengers={'red': 1})
    """

    place: City
    passengers: dict[str, int]

    def __str__(self) -> str:
        return f"{self.place} ({passengers_text(self.passengers)})"


@dataclass(frozen=True)
class _Taken(Count):
    """A seat's item may list only some of them. A position has them only if all are known."""

    kind = np.int8
    blank = 0

    def numbers(self, board: Board, item: Any) -> Any:
        return np.bincount(np.array(passenger_colors(item), int), minlength=PASSENGER_KINDS)

    def array(self, view: View, numbers: Ints) -> Ints | None:
        return None if unnamed_passengers(view.board, view._claims, numbers.sum()) else numbers

    def check_array(self, board: Board, taken: Ints) -> None:
        most = min(sum(board.passengers.values()), board.rules.passengers_per_color)
        if len(wrong := np.argwhere((taken < 0) | (taken > most))):
            place = wrong[0].tolist()
            raise FastTTRError(
                f"passengers{place} is {taken[tuple(place)]}, and this board allows 0 to {most}"
            )
        if len(wrong := np.argwhere(taken.sum(axis=-2) > most)):
            color = PASSENGER_COLORS[wrong[0, -1]]
            raise FastTTRError(f"the seats have more {color} passengers than this board's {most}")


@dataclass(frozen=True)
class _Waiting(Count):
    """In a table, each place has a stretch of slots, with a colour or NO_PASSENGER in each."""

    has_array = False

    def item(self, board: Board, numbers: Ints) -> Any:
        found, everywhere = [], numbers.tolist()
        for place, slots in _slots(board).items():
            if colors := [color for color in everywhere[slots] if color != NO_PASSENGER]:
                found.append(_waiting(place, colors))
        return tuple(found)

    def numbers(self, board: Board, item: Any) -> Any:
        return NO_PASSENGER  # `complete` places them.

    def read(self, board: Board, given: Any) -> Any:
        """From rows of a place and its passengers, or as in {"Ulm": ["red"]}."""
        rows, found = list(given.items()) if isinstance(given, Mapping) else given, []
        if not isinstance(rows, list | tuple) or len(rows) > len(board.cities) + _MAX_COUNT:
            raise FastTTRError(f"expected a list of places, not {quoted(given)}")
        for row in rows:
            if isinstance(row, Mapping) and row.keys() == {"place", "passengers"}:
                row = row["place"], row["passengers"]
            if not isinstance(row, list | tuple) or len(row) != 2:
                raise FastTTRError(f"expected a place and its passengers, not {quoted(row)}")
            found.append(_waiting(place_of(board, board._place(row[0])), passenger_colors(row[1])))
        return tuple(found)

    def text(self, item: Any) -> str:
        return ", ".join(map(str, item))


_TAKEN = _Taken(
    "passengers",
    slots=PASSENGER_KINDS,
    labels=lambda _: PASSENGER_COLORS,
    noun="colour",
    is_scored=True,
    heading="Passengers",
)
_WAITING = _Waiting(
    "waiting", by_seat=False, slots=PASSENGER_SLOTS, is_by_chance=True, heading="Waiting"
)


class Passengers(MapRule):
    number = 0
    name = "passengers"
    settings = (
        Setting("passengers_per_color", 10, most=100),
        Setting("passenger_points", (20, 10)),
    )
    tables = (
        Table("passengers", (Column("passengers", 0),), required=1, by="place", first_format=2),
    )
    terms = {
        # By city. Its passengers are a stretch of the table's `waiting`. A country has one stretch.
        "first_waiting": (np.int16, CITY_SLOTS),
        "waiting_stop": (np.int16, CITY_SLOTS),
        "passenger_count": np.int64,
        "passengers_per_color": np.int64,
    }
    prizes = {"passenger_points": (np.int64, MAX_SEATS)}  # By the seats that have more of a colour.
    counts = (_TAKEN, _WAITING)
    questions = (Question("passenger", "must pick a passenger", is_at_city=True),)
    first_action = "first_passenger"
    points = "passenger_points"
    tie_breaks = ("most_passengers",)
    claim_fields = {"passengers": {}, "unknown_passengers": 0}
    fits_any_board = solvers_leave_it_out = is_learned = True

    def is_on(self, board: Board) -> bool:
        return bool(board.passengers)

    def check(self, board: Board) -> None:
        placed = sum(board.passengers.values())
        supply = PASSENGER_KINDS * board.rules.passengers_per_color
        if placed > supply:
            raise RowError(
                "passengers",
                len(board.passengers) - 1,
                f"{placed:,} passengers are placed in all, and the rule passengers_per_color gives "
                f"only {supply}",
            )

    def check_for_games(self, board: Board) -> None:
        if (placed := sum(board.passengers.values())) > PASSENGER_SLOTS:
            raise FastTTRError(
                f"games take boards of up to {PASSENGER_SLOTS} passengers, and "
                f"{quoted(board.name)} has {placed:,}"
            )

    def fill_terms(self, board: Board, terms: Record) -> None:
        terms["passenger_count"] = sum(board.passengers.values())
        terms["passengers_per_color"] = board.rules.passengers_per_color
        for place, slots in _slots(board).items():
            cities = board._places.city_ids(place)
            terms["first_waiting"][cities], terms["waiting_stop"][cities] = slots.start, slots.stop

    def fill_prizes(self, board: Board, prizes: Record) -> None:
        points = board.rules.passenger_points[:MAX_SEATS]
        prizes["passenger_points"][: len(points)] = points
        prizes["learned_prize"] = prizes["passenger_points"][0] * any(board.passengers.values())

    def pieces(self, board: Board) -> dict[str, int]:
        return {"passengers": sum(board.passengers.values())}

    def marks(self, board: Board, owners: Sequence[int], view: View | None) -> Marks:
        left = still_waiting(board, (claim for claim in enumerate(owners) if claim[1] != FREE))
        for there in (view and view.waiting) or ():
            left[there.place] = sum(there.passengers.values())
        cities = {
            city: Badge(str(count), counted(count, "passenger"), _FIGURE)
            for place, count in left.items()
            for city in board._cities_at(place)
            if count
        }
        words = "Passengers waiting"
        if any(left.get(country) for country in board.countries):
            words += "; a country's borders share theirs"
        return Marks(cities, {}, [Badge("1", words, _FIGURE)] if cities else [])

    def actions(self, board: Board) -> list[Action]:
        return [
            Action(f"take {color} passenger", "take_passenger", color, "passenger")
            for color in PASSENGER_COLORS
        ]

    def observed(self, board: Board) -> dict[str, tuple[tuple[int, ...], int]]:
        cities = len(board.cities)
        return {"waiting": ((cities, PASSENGER_KINDS), 255), "passenger_city": ((cities,), 1)}

    def check_view(self, view: View) -> None:
        with errors_in("passengers and waiting" if view.waiting else "passengers"):
            check_supply(view.board, _known(view))

    def complete(self, view: View, table: Record, shuffled: Callable[[Any], list[int]]) -> None:
        """The routes say how many are taken and how many wait, and chance picks their colours."""
        board, made = view.board, _visits_made(view)
        gone = Counter(place for place, _ in boardings(board, made))
        left = {place: count - gone[place] for place, count in board.passengers.items()}
        waiting = _listed_waiting(view, left)
        taken = [taken_by(view, seat) for seat in range(view.players)]
        supply = Counter(dict.fromkeys(range(PASSENGER_KINDS), board.rules.passengers_per_color))
        bag = shuffled(list((supply - Counter(_known(view))).elements()))
        if view.claiming and view.claiming.city is not None:
            place = place_of(board, view.claiming.city)
            _ensure_choice(place, waiting.get(place, []), left.get(place, 0), bag)
        table["passengers"][:] = table["waiting"][:] = 0
        for seat, count in enumerate(_taken_counts(board, made, taken)):
            for color in _made_up(taken[seat], count, bag):
                table["passengers"][seat, color] += 1
        for place, slots in _slots(board).items():
            colors = sorted(_made_up(waiting[place], left[place], bag))
            table["waiting"][slots] = colors + [NO_PASSENGER] * gone[place]

    def for_play(self, view: View) -> tuple[View, list[str]]:
        """A game has no room for passengers that the routes cannot have taken."""
        made, assumed = visits(view.board, view._claims), []
        room, surplus, kept = len(boardings(view.board, made)), 0, {}
        for seat in range(view.players):
            named = taken_by(view, seat)
            fitting = named[: min(room, most_taken(view.board, made, seat))]
            kept[seat] = named_passengers(fitting)
            room -= len(fitting)
            surplus += len(named) - len(fitting)
        if surplus:
            many = counted(surplus, "passenger")
            assumed.append(
                f"the claimed routes cannot have taken {many} that you named, left out here"
            )
        if room:
            assumed.append(f"the {counted(room, 'passenger')} taken but not named are random ones")
        listed = sum(sum(there.passengers.values()) for there in view.waiting or ())
        if listed < sum(still_waiting(view.board, view._claims).values()):
            assumed.append("the waiting passengers that you did not list are random ones")
        return view._with(passengers=view._by_seat(kept, {})), assumed

    def unknown(self, board: Board, owners: Ints, held: Record, players: int) -> tuple[int, str]:
        claims = [claim for claim in enumerate(owners.tolist()) if claim[1] != FREE]
        count = unnamed_passengers(board, claims, int(held.passengers.sum()))
        return count, f"{counted(count, 'passenger')} of unknown colour"

    def usual_rates(self, board: Board) -> Sequence[float]:
        """The passengers of a colour share its two best prizes."""
        prizes, rules = sum(board.rules.passenger_points[:2]), board.rules
        return [prizes // max(1, rules.passengers_per_color)] * PASSENGER_KINDS

    def deed(self, view: View, action: Action, verb: Verb) -> str:
        return f"{verb('take')} a {action.label} passenger from {_picking_in(view)}"

    def obstacle(self, view: View, action: Action) -> str:
        there = named_passengers(known_at(view, _picking_in(view)))
        return f"the passengers in {_picking_in(view)} are {passengers_text(there)}"

    def reason(self, view: View, action: Action) -> str:
        color = PASSENGER_COLORS.index(action.label)
        counts = view._held_counts.passengers[:, color].tolist()
        mine = counted(counts.pop(view.seat) + 1, f"{action.label} passenger")
        return f"You then have {mine}, and the most that an opponent has is {max(counts)}."

    def claim_gains(self, view: View, route: int) -> list[str]:
        ends = [place for place, _ in visits(view.board, [(route, view.seat)])]
        waiting = (each for each in view.waiting or () if each.passengers)
        places = [str(each.place) for each in waiting if each.place in ends]
        return [f"picks up a passenger in {' and in '.join(places)}"] if places else []

    def note_claim(self, before: View, view: View, route: int, owner: int, told: Any) -> Noted:
        if owner == OTHER and told is not None:
            raise FastTTRError("passengers score for a player, so say which opponent took them")
        boarded, notes = boarding(before, route, told), []
        view, taken = without_boarded(view, boarded), [] if owner == OTHER else boarded.taken
        if taken:
            view = with_taken(view, owner, [*taken_by(view, owner), *taken])
            notes.append(f"Passengers taken: {passengers_text(named_passengers(taken))}.")
        if unknown := len(boarded.places) - len(taken):
            notes.append(f"It takes {counted(unknown, 'passenger')} that you have not named.")
        fields = {"passengers": named_passengers(taken), "unknown_passengers": unknown}
        return Noted(view, notes, fields, boarded)

    def without_claim(self, before: View, view: View, route: int, owner: int) -> View:
        """A claim that is taken back must not leave its passengers behind, to score."""
        could, can = (
            most_taken(v.board, visits(v.board, v._claims), owner) for v in (before, view)
        )
        if can < min(could, len(taken_by(view, owner))):
            raise FastTTRError(
                f"without that route {view._subject(owner, 'have', 'has')} at most "
                f"{counted(can, 'passenger')}; set the passengers first"
            )
        return view

    def unasked(self, before: View, view: View, action: Action | None) -> str:
        gained = Counter(view.passengers[before.seat]) - Counter(before.passengers[before.seat])
        if action and action in self.actions(view.board):
            gained[action.label] -= 1
        taken = " and ".join(f"a {color} passenger" for color in gained.elements())
        return taken and f"With no choice, it takes {taken}."

    def for_advisor(self, view: View) -> View:
        if view.waiting is None:
            return view
        ends = (
            [(view.claiming.route.id, view.seat)] if view.claiming and view.claiming.route else []
        )
        unsure = {place for place, _ in visits(view.board, ends)}
        sure = (there for there in view.waiting if there.place not in unsure)
        return view._with(waiting=tuple(Waiting(w.place, dict(w.passengers)) for w in sure))


# The hooks.


def set_up(board: Record, table: Record, stream: Ints) -> None:
    """Draw them from a bag, city by city. The first seat's counts serve as that bag."""
    bag, size = table.passengers[0], PASSENGER_KINDS * board.passengers_per_color
    for color in range(PASSENGER_KINDS):
        bag[color] = board.passengers_per_color
    for slot in range(board.passenger_count):
        place, color = roll(stream, size - slot), 0
        for earlier in range(PASSENGER_KINDS - 1):
            place -= bag[earlier]
            color += place >= 0
        bag[color] -= 1
        table.waiting[slot] = color
    for color in range(PASSENGER_KINDS):
        bag[color] = 0


def after_claim(board: Record, table: Record) -> int:
    """Go on through the claimed route's ends, until the player has to pick a colour."""
    while table.claimed_end < _ENDS:
        colors = _colors_waiting(board, table)
        if colors & (colors - 1):
            return _PICK
        if colors:
            color = 0
            while colors >> color != 1:
                color += 1
            _take(board, table, color)
        else:
            table.claimed_end += 1
    return DONE


def is_legal(board: Record, table: Record, choice: int) -> bool:
    return bool(_colors_waiting(board, table) >> choice & 1)


def play(board: Record, table: Record, choice: int) -> int:
    _take(board, table, choice)
    return after_claim(board, table)


def _boarding_city(board: Record, table: Record) -> int:
    route = board.routes[table.claimed]
    return int(route["city_b"] if table.claimed_end else route["city_a"])


def _colors_waiting(board: Record, table: Record) -> int:
    """A bit for each colour that is still in the boarding city."""
    colors, city = 0, _boarding_city(board, table)
    for slot in range(board.first_waiting[city], board.waiting_stop[city]):
        if table.waiting[slot] != NO_PASSENGER:
            colors |= 1 << table.waiting[slot]
    return colors


def _take(board: Record, table: Record, color: int) -> None:
    slot = board.first_waiting[_boarding_city(board, table)]
    while table.waiting[slot] != color:
        slot += 1
    table.waiting[slot] = NO_PASSENGER
    table.passengers[table.player, color] += 1
    table.claimed_end += 1


def score(prizes: Record, held: Record, players: int, seat: int, score: Record) -> None:
    """Seats that tie share a rank, and use up those after it. With none of a colour, no rank."""
    for color in range(PASSENGER_KINDS):
        rank, taken = 0, held.passengers[seat, color]
        for other in range(players):
            rank += held.passengers[other, color] > taken
        score.most_passengers += taken
        score.passenger_points += prizes.passenger_points[rank] if taken else 0


def rate(board: Record, table: Record, seat: int, rates: Rates) -> None:
    """The points that one more of each colour should bring."""
    for color in range(PASSENGER_KINDS):
        waiting, held = 0, table.passengers[seat, color]
        for slot in range(board.passenger_count):
            waiting += table.waiting[slot] == color
        to_come = waiting * trains_to_come(board, table) / board.trains / board.players
        with_it = _prize(board, table, seat, color, held + 1, to_come)
        rates[color] = with_it - _prize(board, table, seat, color, held, to_come)


def _prize(board: Record, table: Record, seat: int, color: int, held: int, to_come: float) -> float:
    """What a colour should pay a seat, if each has about `to_come` more of it to take."""
    rank = 0.0
    for other in range(board.players):
        if other != seat:
            rank += 1 - chance_to_lead(held - table.passengers[other, color], np.sqrt(to_come))
    chance_of_any = 1.0 if held else to_come / (1 + to_come)
    return prize_at(board.bonuses[0]["passenger_points"], rank) * chance_of_any


def claim_worth(board: Record, table: Record, seat: int, route: int, rates: Rates) -> float:
    """That of the best passenger at each end."""
    total = 0.0
    for city in (board.routes[route]["city_a"], board.routes[route]["city_b"]):
        best = 0.0
        for slot in range(board.first_waiting[city], board.waiting_stop[city]):
            if table.waiting[slot] != NO_PASSENGER:
                best = max(best, rates[table.waiting[slot]])
        total += best
    return total


def action_worth(board: Record, table: Record, choice: int, rates: Rates, wanted: Ints) -> float:
    return float(rates[choice])


def observe(board: Record, table: Record, row: Ints, is_asking: bool) -> None:
    for city in range(board.city_count):
        for slot in range(board.first_waiting[city], board.waiting_stop[city]):
            if table.waiting[slot] != NO_PASSENGER:
                row[city * PASSENGER_KINDS + table.waiting[slot]] += 1
    if is_asking:
        row[board.city_count * PASSENGER_KINDS + _boarding_city(board, table)] = 1


# Passengers as players name them, and how many the routes have taken.


def passenger_color(name: object) -> int:
    color = known_color(name) if isinstance(name, str) else None
    if color not in PASSENGER_COLORS:
        raise FastTTRError(f"unknown passenger {quoted(name)}; use {', '.join(PASSENGER_COLORS)}")
    return PASSENGER_COLORS.index(color)


def passenger_colors(given: Any) -> list[int]:
    """A colour for each passenger, from ["red", "red"] or {"red": 2}."""
    if isinstance(given, list | tuple):
        return [passenger_color(name) for name in given]
    if not isinstance(given, Mapping):
        raise FastTTRError(
            f"passengers must be like ['red', 'blue'] or {{'red': 2}}, not {quoted(given)}"
        )
    colors = []
    for name, count in given.items():
        color = passenger_color(name)
        colors += [color] * whole_number(count, f"the number of {name} passengers", 0, _MAX_COUNT)
    return colors


def named_passengers(colors: Iterable[int]) -> dict[str, int]:
    return {PASSENGER_COLORS[color]: count for color, count in sorted(Counter(colors).items())}


def passengers_text(passengers: Mapping[str, int]) -> str:
    return " + ".join(f"{count} {color}" for color, count in passengers.items()) or "none"


def require_passengers(board: Board) -> None:
    if not board.passengers:
        raise FastTTRError("this board has no passengers")


def check_supply(board: Board, colors: Iterable[int]) -> None:
    most = board.rules.passengers_per_color
    for name, count in named_passengers(colors).items():
        if count > most:
            many = counted(count, f"{name} passenger")
            raise FastTTRError(f"that makes {many}, and the game has only {most}")


def place_of(board: Board, city: City) -> City:
    """A border point's country, which is where its passengers wait; or else the city."""
    return board._places.country_of.get(city, city)


def visits(board: Board, claims: Iterable[tuple[int, int]]) -> list[Visit]:
    """The visits of some (route, owner) pairs, in their order."""
    found = []
    for route, owner in claims:
        for city in (board.routes[route].city_a, board.routes[route].city_b):
            if place_of(board, city) in board.passengers:
                found.append((place_of(board, city), owner))
    return found


def boardings(board: Board, made: Sequence[Visit]) -> list[Visit]:
    """The visits that found a passenger still waiting."""
    left, found = dict(board.passengers), []
    for place, owner in made:
        if left[place]:
            left[place] -= 1
            found.append((place, owner))
    return found


def still_waiting(board: Board, claims: Iterable[tuple[int, int]]) -> dict[City, int]:
    """How many passengers these claims have left in each place."""
    gone = Counter(place for place, _ in visits(board, claims))
    return {place: max(0, count - gone[place]) for place, count in board.passengers.items()}


def unnamed_passengers(board: Board, claims: Iterable[tuple[int, int]], named: int) -> int:
    """How many passengers these claims have taken, beyond the `named` ones."""
    return max(0, len(boardings(board, visits(board, claims))) - named)


def most_taken(board: Board, made: Sequence[Visit], *owners: int) -> int:
    """The passengers that some owners would have, if they had come first everywhere."""
    return len(boardings(board, [visit for visit in made if visit[1] in owners]))


def taken_by(view: View, seat: int) -> list[int]:
    """A colour for each that a seat is known to have taken."""
    return passenger_colors(dict(enumerate(view.passengers or ())).get(seat) or {})


def with_taken(view: View, seat: int, colors: Iterable[int]) -> View:
    """Say all the passengers that a seat has. Routes may be missing, so they set no limit."""
    require_passengers(view.board)
    taken = {other: taken_by(view, other) for other in range(view._seat_count)}
    taken[seat] = list(colors)
    named = {other: named_passengers(some) for other, some in taken.items()}
    view = view._with(passengers=view._by_seat(named, {}))
    check_supply(view.board, _known(view))
    return view


def _known(view: View) -> list[int]:
    """A colour for each that is known, whether it is taken or waiting."""
    groups = [*(view.passengers or ()), *(there.passengers for there in view.waiting or ())]
    return [color for group in groups for color in passenger_colors(group or {})]


def _slots(board: Board) -> dict[City, slice]:
    """Each place's stretch of a table's `waiting`."""
    slots, first = {}, 0
    for place, count in board.passengers.items():
        slots[place] = slice(first, first + count)
        first += count
    return slots


def _picking_in(view: View) -> City:
    assert view.claiming and view.claiming.city is not None
    return place_of(view.board, view.claiming.city)


# Completing a view.


def _visits_made(view: View) -> list[Visit]:
    """A claim that is half done has not yet visited both its ends, unless a later rule asks."""
    board, claiming = view.board, view.claiming
    claims = [*view._claims, *view._second_claims]
    if not (claiming and claiming.route) or view.phase not in (None, "paying", "passenger"):
        return visits(board, claims)
    made = visits(board, (c for c in claims if c != (claiming.route.id, view._acting)))
    first = place_of(board, claiming.route.city_a)
    if claiming.city == claiming.route.city_b and first in board.passengers:
        made.append((first, view._acting))
    return made


def _listed_waiting(view: View, left: dict[City, int]) -> dict[City, list[int]]:
    waiting: dict[City, list[int]] = {place: [] for place in left}
    for i, there in enumerate(view.waiting or ()):
        colors, room = waiting.get(there.place, []), left.get(there.place, 0)
        colors += passenger_colors(there.passengers)
        if len(colors) > room:
            still = counted(room, "passenger")
            raise FastTTRError(
                f"waiting[{i}]: the routes leave {still} in {there.place}, not {len(colors)}"
            )
    return waiting


def _ensure_choice(place: City, colors: list[int], room: int, bag: list[int]) -> None:
    """Add to `colors` until they are of two kinds, as the phase needs."""
    while len(set(colors)) < 2:
        other = next((color for color in bag if color not in colors), None)
        if other is None or len(colors) == room:
            raise FastTTRError(f"the phase 'passenger' needs two colours waiting in {place}")
        bag.remove(other)
        colors.append(other)


def _taken_counts(board: Board, made: list[Visit], taken: list[list[int]]) -> list[int]:
    """Who came first is not known, so any missing passengers go by the order of the routes."""
    counts, usual = list(map(len, taken)), Counter(s for _, s in boardings(board, made))
    for seat, count in enumerate(counts):
        if count > (most := most_taken(board, made, seat)):
            raise FastTTRError(f"passengers[{seat}] has {count}, but its routes can take {most}")
    missing = usual.total() - sum(counts)
    if missing < 0:
        raise FastTTRError(f"passengers has {sum(counts)}, but the routes take {usual.total()}")
    for seat in range(len(taken)):
        more = min(missing, max(0, usual[seat] - counts[seat]))
        counts[seat] += more
        missing -= more
    return counts


def _made_up(colors: list[int], count: int, bag: list[int]) -> list[int]:
    return colors + [bag.pop() for _ in range(count - len(colors))]


# For an advisor: who waits, and whom a claim takes.


class Boarding(NamedTuple):
    """What a claim may have taken."""

    places: list[City]
    """Its ends where a passenger was waiting."""
    ways: list[tuple[int, ...]]
    """Each has a colour for each of the places."""

    def colors_at(self, place: City) -> list[int]:
        return sorted({way[self.places.index(place)] for way in self.ways})

    def given(self, place: City, color: int) -> Boarding:
        end = self.places.index(place)
        return self._replace(ways=[way for way in self.ways if way[end] == color])

    @property
    def taken(self) -> list[int]:
        """The colours that it took whichever way it was."""
        return list(reduce(and_, map(Counter, self.ways)).elements())


def known_at(view: View, place: City) -> list[int]:
    rows = (there for there in view.waiting or () if there.place == place)
    return [color for there in rows for color in passenger_colors(there.passengers)]


def with_waiting(view: View, given: Any) -> View:
    """The other places keep theirs."""
    if not view.board.passengers:
        raise FastTTRError("waiting is given, but this board has no passengers")
    with errors_in("waiting"):
        told = _WAITING.read(view.board, given)
    others = (there for there in view.waiting or () if all(there.place != t.place for t in told))
    return view._with(waiting=(*others, *told))


def with_waiting_set(view: View, given: Any) -> View:
    """Say who waits in some places. The others stay as they are. None forgets them all."""
    require_passengers(view.board)
    if given is None:
        return view._with(waiting=None)
    view, left = with_waiting(view, given), still_waiting(view.board, view._claims)
    known = {there.place: known_at(view, there.place) for there in view.waiting or ()}
    for place, colors in known.items():
        if len(colors) > left.get(place, 0):
            has = counted(left.get(place, 0), "passenger")
            raise FastTTRError(f"{place} has {has} left, not {len(colors)}")
    check_supply(view.board, _known(view))
    return _with_known(view, known)


def boarding(view: View, route_id: int, told: Any) -> Boarding:
    """`told` is some of the colours taken, or those by place, or None. `view` lacks the claim."""
    route, left = view.board.routes[route_id], still_waiting(view.board, view._claims)
    places: list[City] = []
    for place, _ in visits(view.board, [(route_id, view.seat)]):
        places += [place] * (left[place] > places.count(place))

    def possible(place: City) -> list[int]:
        known = known_at(view, place)
        return sorted(set(known) if len(known) >= left[place] else range(len(PASSENGER_COLORS)))

    found = Boarding(places, list(product(*map(possible, places))))
    if told is None:
        return found
    require_passengers(view.board)
    by_place = _by_place(view, told)
    colors = [color for _, color in by_place] if by_place else passenger_colors(told)
    if len(colors) > len(places):
        raise FastTTRError(
            f"{route} takes at most {counted(len(places), 'passenger')}, "
            "one at each end where any still wait"
        )
    for place, color in by_place:
        if place not in places:
            raise FastTTRError(f"{route} takes no passenger in {place}")
        found = found.given(place, color)
    ways = [way for way in found.ways if Counter(colors) <= Counter(way)]
    if not ways:
        there = " and ".join(str(_waiting(p, known_at(view, p))) for p in places)
        taken = passengers_text(named_passengers(colors))
        raise FastTTRError(f"{route} cannot take {taken}: it takes one each from {there}")
    return Boarding(places, ways)


def without_boarded(view: View, boarded: Boarding) -> View:
    """A passenger who may have been taken is no longer sure to be there."""
    if view.waiting is None:
        return view
    known = {there.place: known_at(view, there.place) for there in view.waiting}
    for place in boarded.places:
        left = Counter(known.get(place, ())) - Counter(boarded.colors_at(place))
        known[place] = list(left.elements())
    return _with_known(view, known)


def _by_place(view: View, told: Any) -> list[tuple[City, int]]:
    """As in {"Ulm": ["red"]}. It is empty for colours alone."""
    if not (isinstance(told, Mapping) and any(isinstance(v, list | tuple) for v in told.values())):
        return []
    if not all(isinstance(colors, list | tuple) and len(colors) == 1 for colors in told.values()):
        raise FastTTRError(f"a claim takes one passenger in a place, not {quoted(told)}")
    places = (place_of(view.board, view.board._place(place)) for place in told)
    return list(zip(places, passenger_colors([color for (color,) in told.values()]), strict=True))


def _waiting(place: City, colors: list[int]) -> Waiting:
    return Waiting(place, named_passengers(colors))


def _with_known(view: View, known: Mapping[City, list[int]]) -> View:
    places = (place for place in view.board.passengers if known.get(place))
    return view._with(waiting=tuple(_waiting(place, known[place]) for place in places))


RULE = Passengers()

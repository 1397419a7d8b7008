"""Technologies, as on the United Kingdom map: one may be bought for locomotives before each move.

Most open some routes, which nobody may claim without them. A technology is known by its name. One
that the board does not list is not needed, so a board without Propellers has its ferries open.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, RowError, quoted
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._board.constants import MAX_SEATS, MAX_SET, ROUTE_SLOTS
from fastttr._board.names import name_key, suggestion
from fastttr._map_rules._rule import (
    DONE,
    EXPECTED,
    READY,
    UNKNOWN,
    Action,
    Badge,
    Column,
    Count,
    MapRule,
    Marks,
    Rates,
    Record,
    Setting,
    Table,
    trains_to_come,
)

if TYPE_CHECKING:
    from fastttr._board.board import Board
    from fastttr._queries.view import View

KIND_SLOTS = 24
_EFFECTS = (
    *("Mechanical Stoker", "Superheated Steam Boiler", "Propellers", "Booster"),
    *("Boiler Lagging", "Steam Turbines", "Double Heading", "Right of Way"),
)
_STOKER, _BOILER, _PROPELLERS, _BOOSTER, _LAGGING, _TURBINES, _HEADING, _RIGHT_OF_WAY = range(8)
_CONCESSION = " concession"
"""After one region, or several with slashes between them."""
_ABSENT = -1
_STOKERS_LENGTH = 3
_BOOSTED_SET = 3
_LAGGING_POINTS, _TURBINE_POINTS, _HEADING_POINTS = 1, 2, 2

# For bots.
_LOCOMOTIVE_POINTS = 3.0
_ROUTES_SERVED = 3
"""A technology's price is spread over this many routes."""
_CARS_PER_CLAIM = 2.4
_NEEDED = 100.0


def _names(board: Board) -> list[str]:
    return [row["name"] for row in board.technologies]


def _regions_of(name: str) -> list[str]:
    is_concession = name.lower().endswith(_CONCESSION)
    return name[: -len(_CONCESSION)].split("/") if is_concession else []


def _kind_of(board: Board, effect: int) -> int:
    keys, key = list(map(name_key, _names(board))), name_key(_EFFECTS[effect])
    return keys.index(key) if key in keys else _ABSENT


def _shareable(board: Board) -> list[int]:
    """The routes for Right of Way. A tunnel's extra cards could not be laid one by one."""
    has_way = _kind_of(board, _RIGHT_OF_WAY) != _ABSENT
    return [i for i, route in enumerate(board.routes) if has_way and not route.tunnel]


def _concessions(board: Board) -> dict[str, int]:
    """By region."""
    named = ((kind, _regions_of(name)) for kind, name in enumerate(_names(board)))
    return {name_key(region.strip()): kind for kind, regions in named for region in regions}


def _needs(board: Board) -> list[set[int]]:
    """By route."""
    concessions, needs = _concessions(board), []
    stoker, boiler, propellers = (_kind_of(board, e) for e in (_STOKER, _BOILER, _PROPELLERS))
    for route in board.routes:
        regions = (board.regions.get(city, "") for city in (route.city_a, route.city_b))
        kinds = {concessions.get(name_key(region), _ABSENT) for region in regions}
        if route.length >= _STOKERS_LENGTH:
            kinds.add(stoker if route.length == _STOKERS_LENGTH else boiler)
        if route.locomotives:
            kinds.add(propellers)
        needs.append(set() if route.no_technology else kinds - {_ABSENT})
    return needs


@dataclass(frozen=True)
class _Owned(Count):
    def text(self, item: Any) -> str:
        return ", ".join(item) or "none"


@dataclass(frozen=True)
class _Holders(Count):
    """A bit for each seat that holds a route, if several do. A view has their seats by route id."""

    is_observed = False  # A learner's planes of routes show them.

    def item(self, board: Board, numbers: Ints) -> Any:
        if (numbers < 0).any():
            return None
        shared = ((i, int(numbers[i])) for i in np.flatnonzero(numbers).tolist())
        return {i: tuple(s for s in range(MAX_SEATS) if bits >> s & 1) for i, bits in shared}

    def numbers(self, board: Board, item: Any) -> Any:
        if not isinstance(item, dict) or not all(
            isinstance(v, list | tuple) for v in item.values()
        ):
            raise FastTTRError(
                f"expected the seats by route id, as in {{7: [0, 1]}}, not {quoted(item)}"
            )
        row = np.zeros(self.slots, np.int16)
        for key, seats in item.items():
            is_text = isinstance(key, str) and key.isdecimal() and len(key) < 9  # As JSON has it.
            route = whole_number(int(key) if is_text else key, "a route", 0, len(board.routes) - 1)
            for seat in seats:
                row[route] |= 1 << whole_number(seat, "a seat", 0, MAX_SEATS - 1)
        return row


class Technologies(MapRule):
    number = 3
    name = "technologies"
    settings = (Setting("technologies", True), Setting("home_region", ""))
    route_columns = (Column("no_technology", False),)
    tables = (
        Table(
            "technologies",
            (Column("name", ""), Column("cost", 0, MAX_SET), Column("copies", MAX_SEATS, 100)),
            required=2,
            most_rows=KIND_SLOTS,
        ),
        Table("regions", (Column("region", ""),), required=1, by="city"),
    )
    terms = {
        "route_needs": (np.int32, ROUTE_SLOTS),  # A bit for each kind.
        "is_ferry": (np.int8, ROUTE_SLOTS),
        "technology_costs": (np.int8, KIND_SLOTS),
        "technology_copies": (np.int8, KIND_SLOTS),
        "kind_count": np.int16,
        "kinds_on_sale": (np.int8, KIND_SLOTS),  # By choice. The routes' choices follow.
        "sale_count": np.int16,
        "shareable": (np.int16, ROUTE_SLOTS),
    }
    prizes = {"kind_with": (np.int8, len(_EFFECTS))}  # By effect.
    counts = (
        _Owned(
            "technologies",
            slots=KIND_SLOTS,
            labels=_names,
            noun="technology",
            is_scored=True,
            heading="Technologies",
        ),
        # What Boiler Lagging and Steam Turbines have earned.
        Count("claim_bonuses", is_scored=True),
        Count("has_bought", by_seat=False),
        _Holders(
            "route_holders",
            by_seat=False,
            slots=ROUTE_SLOTS,
            labels=lambda board: list(map(str, range(len(board.routes)))),
            is_scored=True,
        ),
    )
    makes_paths_dearer = True
    first_action = "first_technology"
    points = "technology_points"
    planner_weights = (2.0, 1.0, 0.0)

    def is_on(self, board: Board) -> bool:
        return bool(board.technologies)

    def check(self, board: Board) -> None:
        names, regions = _names(board), set(map(name_key, board.regions.values()))
        keys = list(map(name_key, names))
        for i, row in enumerate(board.technologies):
            if reason := self._fault(board, row, regions):
                raise RowError("technologies", i, reason)
            if keys.index(keys[i]) < i:
                raise RowError("technologies", i, f"{quoted(names[i])} is listed twice")
        known = [board.rules.home_region, *(r for name in names for r in _regions_of(name))]
        for i, region in enumerate(board.regions.values() if names else ()):
            if name_key(region) not in (name_key(each.strip()) for each in known):
                near = suggestion(region, known) or "; it has no concession, and is not home_region"
                raise RowError("regions", i, f"unknown region {quoted(region)}{near}")

    def _fault(self, board: Board, row: Any, regions: set[str]) -> str:
        name = row["name"]
        for region in _regions_of(name):
            if name_key(region.strip()) not in regions:
                near = suggestion(region, set(board.regions.values())) or ": no city lies in it"
                return f"unknown region {quoted(region)}{near}"
        if not _regions_of(name) and name_key(name) not in map(name_key, _EFFECTS):
            near = suggestion(name, _EFFECTS) or f"; use a concession, or {', '.join(_EFFECTS)}"
            return f"unknown technology {quoted(name)}{near}"
        if not row["cost"]:
            return f"the cost of {name} must be at least 1 locomotive"
        if name_key(name) == name_key(_EFFECTS[_BOOSTER]) and not board.rules.cards_for_locomotive:
            return "Booster needs the rule cards_for_locomotive"
        return ""

    def fill_terms(self, board: Board, terms: Record) -> None:
        for route, needs in enumerate(_needs(board)):
            terms["route_needs"][route] = sum(1 << kind for kind in needs)
            terms["is_ferry"][route] = board.routes[route].locomotives > 0
        for kind, row in enumerate(board.technologies):
            terms["technology_costs"][kind] = row["cost"]
            terms["technology_copies"][kind] = row["copies"]
        kinds = [k for k in range(len(board.technologies)) if k != _kind_of(board, _RIGHT_OF_WAY)]
        terms["kinds_on_sale"][: len(kinds)] = kinds
        terms["shareable"][: len(_shareable(board))] = _shareable(board)
        terms["kind_count"], terms["sale_count"] = len(board.technologies), len(kinds)

    def fill_prizes(self, board: Board, prizes: Record) -> None:
        prizes["kind_with"] = [_kind_of(board, effect) for effect in range(len(_EFFECTS))]

    def pieces(self, board: Board) -> dict[str, int]:
        return {"technologies": len(board.technologies)}

    def marks(self, board: Board, owners: Sequence[int], view: View | None) -> Marks:
        concessions = _concessions(board)
        # A file may spell one region in several ways.
        keys = {city: name_key(region) for city, region in board.regions.items()}
        spelling = {key: board.regions[city] for city, key in reversed(keys.items())}
        abroad = [spelling[key] for key in dict.fromkeys(keys.values()) if key in concessions]
        size = 1 if len({region[0] for region in abroad}) == len(abroad) else 3
        cities = {
            city: Badge(spelling[key][:size], spelling[key])
            for city, key in keys.items()
            if key in concessions
        }
        legend = [Badge(region[:size], f"{region}: needs its concession") for region in abroad]
        routes = {}
        for route, seats in ((view and view.route_holders) or {}).items():
            names = ", ".join(map(view._name_of, seats)) if view else ""
            routes[route] = Badge(f"×{len(seats)}", f"held by {names}")
        if routes:
            legend.append(Badge("×2", "Held by two, through Right of Way"))
        return Marks(cities, routes, legend)

    def actions(self, board: Board) -> list[Action]:
        """Right of Way must be used at once, so it is bought together with its route."""
        way, actions = _kind_of(board, _RIGHT_OF_WAY), []
        for kind, row in enumerate(board.technologies):
            if kind != way:
                name = row["name"]
                actions.append(Action(f"buy {name}", "buy_technology", name, fee=row["cost"]))
        for route in _shareable(board):
            row = board.technologies[way]
            name = f"claim {{route}} by {row['name']}"
            actions.append(Action(name, "right_of_way", row["name"], fee=row["cost"], route=route))
        return actions

    def check_view(self, view: View) -> None:
        held, way = view._held_counts, _kind_of(view.board, _RIGHT_OF_WAY)
        for kind, row in enumerate(view.board.technologies):
            owned = held.technologies[:, kind].clip(0)
            if kind == way and owned.any():
                raise FastTTRError(f"nobody keeps {row['name']}; list its routes in route_holders")
            if owned.max() > 1:
                raise FastTTRError(f"a player has {row['name']} only once")
            if owned.sum() > row["copies"]:
                raise FastTTRError(
                    f"the game has {counted(row['copies'], 'card')} of {row['name']}"
                )
        for route, seats in (view.route_holders or {}).items():
            is_seated = max(seats) < (view.players or MAX_SEATS)
            if (
                way == _ABSENT
                or len(seats) < 2
                or view._owners[route] not in seats
                or not is_seated
            ):
                raise FastTTRError(
                    f"route_holders must list the owner of {view.board.routes[route]} and another "
                    "seat, on a board with Right of Way"
                )

    def obstacle(self, view: View, action: Action) -> str:
        if view.has_bought:
            return "only one technology may be bought in a turn"
        if action.label in (dict(enumerate(view.technologies or ())).get(view._acting) or ()):
            return f"{view._subject(view._acting, 'have', 'has')} {action.label} already"
        return f"no {action.label} is left"

    def reason(self, view: View, action: Action) -> str:
        kind = _names(view.board).index(action.label)
        effects = {_kind_of(view.board, effect): effect for effect in range(len(_EFFECTS))}
        needs = enumerate(_needs(view.board))
        needing = sum(kind in kinds and not view._why_closed(i, view.seat) for i, kinds in needs)
        return {
            _BOOSTER: f"Any {_BOOSTED_SET} cards then count as a locomotive.",
            _LAGGING: f"Each later claim scores {_LAGGING_POINTS} more.",
            _TURBINES: f"Each later ferry scores {_TURBINE_POINTS} more.",
            _HEADING: f"Each ticket that you complete scores {_HEADING_POINTS} more.",
            _RIGHT_OF_WAY: "",
        }.get(effects.get(kind, _ABSENT), f"It is needed for {counted(needing, 'free route')}.")

    def lacks(self, view: View, route: int, seat: int, is_sure: bool) -> list[Action]:
        owned = (view._held_counts if is_sure else view._likely_table).technologies[seat]
        needs, names = int(view._terms.route_needs[route]), _names(view.board)
        missing = {name for i, name in enumerate(names) if needs >> i & 1 and owned[i] == 0}
        return [action for action in self.actions(view.board) if action.label in missing]

    def claim_gains(self, view: View, route: int) -> list[str]:
        bonus = _claim_bonus(view._terms, view._likely_table, view.seat, route)
        return [f"earns {bonus} more by your technologies"] if bonus else []

    def for_advisor(self, view: View) -> View:
        """An advisor advises on my own turn."""
        return view._with(has_bought=0) if view.has_bought and view._acting != view.seat else view

    def without_claim(self, before: View, view: View, route: int, owner: int) -> View | None:
        if route in (view.route_holders or {}):
            raise FastTTRError(
                f"several hold {view.board.routes[route]}; undo their claims instead"
            )
        if owner >= MAX_SEATS:
            return view
        holdings, bonuses = view._holdings.copy(), _possible_bonuses(before, route, owner)
        earned = view._record_of(holdings).claim_bonuses
        earned[owner] = earned[owner] - bonuses.pop() if len(bonuses) == 1 else UNKNOWN
        return view._with_holdings(holdings, self)


def _possible_bonuses(view: View, route: int, seat: int) -> set[int]:
    """What a claim may have earned. All claims after each purchase did, and the sum is known."""
    claims = [i for i, owner in (*view._claims, *view._second_claims) if owner == seat]
    prizes, held = view._terms.bonuses[0], view._held_counts
    starts = (
        range(len(claims) + 1) if _has(prizes, held, seat, effect) else [len(claims)]
        for effect in (_LAGGING, _TURBINES)
    )
    places, is_ferry, found = np.arange(len(claims)), view._terms.is_ferry[claims], set()
    for lagging, turbines in product(*starts):
        earned = _LAGGING_POINTS * (places >= lagging)
        earned += _TURBINE_POINTS * (places >= turbines) * is_ferry
        if earned.sum() == held.claim_bonuses[seat]:
            found.add(int(earned[claims.index(route)]))
    return found


def _has(prizes: Record, held: Record, seat: int, effect: int) -> bool:
    kind = prizes["kind_with"][effect]
    return bool(kind != _ABSENT and held.technologies[seat, kind] > 0)


def _owned(board: Record, table: Record, seat: int) -> int:
    """A bit for each kind."""
    owned = 0
    for kind in range(board.kind_count):
        owned |= int(table.technologies[seat, kind] > 0) << kind
    return owned


def bar_routes(board: Record, table: Record, seat: int, barred: Ints) -> None:
    lacking = np.int32(~_owned(board, table, seat))
    for route in range(board.route_count):
        barred[route] |= board.route_needs[route] & lacking != 0


def set_size(board: Record, table: Record, seat: int) -> int:
    return _BOOSTED_SET if _has(board.bonuses[0], table, seat, _BOOSTER) else 0


def after_claim(board: Record, table: Record) -> int:
    table.claim_bonuses[table.player] += _claim_bonus(board, table, table.player, table.claimed)
    return DONE


def _claim_bonus(board: Record, table: Record, seat: int, route: int) -> int:
    bonus = _LAGGING_POINTS * _has(board.bonuses[0], table, seat, _LAGGING)
    if board.is_ferry[route]:
        bonus += _TURBINE_POINTS * _has(board.bonuses[0], table, seat, _TURBINES)
    return bonus


def is_legal(board: Record, table: Record, choice: int) -> bool:
    if table.has_bought:
        return False
    if choice >= board.sale_count:
        return bool(board.technology_copies[board.bonuses[0]["kind_with"][_RIGHT_OF_WAY]])
    return _is_on_sale(board, table, table.player, board.kinds_on_sale[choice])


def _is_on_sale(board: Record, table: Record, seat: int, kind: int) -> bool:
    sold = 0
    for other in range(board.players):
        sold += table.technologies[other, kind] > 0
    return bool(table.technologies[seat, kind] <= 0 and sold < board.technology_copies[kind])


def play(board: Record, table: Record, choice: int) -> int:
    table.has_bought = 1
    if choice < board.sale_count:
        table.technologies[table.player, board.kinds_on_sale[choice]] = 1
    else:
        route = board.shareable[choice - board.sale_count]
        table.route_holders[route] |= 1 << table.owners[route] | 1 << table.player
    return DONE


def end_turn(board: Record, table: Record, stream: Ints, is_over: bool) -> None:
    table.has_bought = 0


def show_routes(held: Record, seat: int, owners: Ints) -> None:
    mine, bit = np.int8(seat), np.int16(1 << seat)
    for route in range(min(len(owners), ROUTE_SLOTS)):
        holders = held.route_holders[route]
        owners[route] = mine if (holders > 0) & (holders & bit != 0) else owners[route]


def score(prizes: Record, held: Record, players: int, seat: int, score: Record) -> None:
    score.technology_points = max(0, held.claim_bonuses[seat])
    if _has(prizes, held, seat, _HEADING):
        score.technology_points += _HEADING_POINTS * score.tickets_completed


def guess(board: Record, table: Record, stream: Ints) -> None:
    """A seat has what its routes needed, and no more."""
    table.has_bought = max(0, table.has_bought)
    for route in range(board.route_count):
        table.route_holders[route] = max(0, table.route_holders[route])
    for seat in range(board.players):
        table.claim_bonuses[seat] = max(0, table.claim_bonuses[seat])
        if table.technologies[seat, 0] == UNKNOWN:
            needed = 0
            for route in range(board.route_count):
                if table.owners[route] == seat or table.route_holders[route] >> seat & 1:
                    needed |= int(board.route_needs[route])
            for kind in range(board.kind_count):
                table.technologies[seat, kind] = needed >> kind & 1


# What they are worth. The rates are what each kind's price adds to a route that needs it.


def rate(board: Record, table: Record, seat: int, rates: Rates) -> None:
    served = max(1.0, min(_ROUTES_SERVED, trains_to_come(board, table) / _CARS_PER_CLAIM / 3))
    for kind in range(board.kind_count):
        price = _LOCOMOTIVE_POINTS * board.technology_costs[kind] / served
        rates[kind] = price if _is_on_sale(board, table, seat, kind) else _NEEDED
    lagging = _has(board.bonuses[0], table, seat, _LAGGING) * _claims_left(board, table, seat)
    heading = _has(board.bonuses[0], table, seat, _HEADING) * max(0, table.ticket_counts[seat])
    rates[EXPECTED] = max(0, table.claim_bonuses[seat]) + _LAGGING_POINTS * lagging
    rates[EXPECTED] += _HEADING_POINTS * heading


def _claims_left(board: Record, table: Record, seat: int) -> float:
    return float(min(table.trains[seat], trains_to_come(board, table) + 4) / _CARS_PER_CLAIM)


def claim_worth(board: Record, table: Record, seat: int, route: int, rates: Rates) -> float:
    worth = float(_claim_bonus(board, table, seat, route))
    for kind in range(board.kind_count if board.route_needs[route] else 0):
        if board.route_needs[route] >> kind & 1 and table.technologies[seat, kind] <= 0:
            worth -= rates[kind]
    return worth


def action_worth(board: Record, table: Record, choice: int, rates: Rates, wanted: Ints) -> float:
    """First what opens a route that I could pay for, then what the plan needs, then the points."""
    kind, seat, prizes = board.kinds_on_sale[choice], table.player, board.bonuses[0]
    if not _is_on_sale(board, table, seat, kind):
        return 0.0
    worth, ferries = 0.0, 0
    for route in range(board.route_count):
        ferries += wanted[route] and board.is_ferry[route]
        if wanted[route] and board.route_needs[route] >> kind & 1:
            worth = max(worth, _NEEDED) + (_NEEDED if wanted[route] == READY else 1)
    if worth:
        return worth
    if kind == prizes["kind_with"][_LAGGING]:
        worth = _LAGGING_POINTS * _claims_left(board, table, seat)
    elif kind == prizes["kind_with"][_TURBINES]:
        worth = _TURBINE_POINTS * float(ferries)
    elif kind == prizes["kind_with"][_HEADING]:
        worth = _HEADING_POINTS * 0.9 * table.ticket_counts[seat]
    return float(worth - _LOCOMOTIVE_POINTS * board.technology_costs[kind])


RULE = Technologies()

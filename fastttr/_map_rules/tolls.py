"""Tolls, as on the Netherlands map: a claim costs coins, and those who keep most of them score.

The toll goes to whoever owns the route beside, or else to the bank. A player who is short pays
nothing and takes a loan, which costs points and takes them out of the ranking.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.errors import RowError
from fastttr._base.text import counted
from fastttr._board.constants import FREE, MAX_SEATS, ROUTE_SLOTS
from fastttr._map_rules._rule import (
    DONE,
    EXPECTED,
    PLACES,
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
    chance_to_lead,
    prize_at,
    roll,
    trains_to_come,
)

if TYPE_CHECKING:
    from fastttr._board.board import Board
    from fastttr._queries.view import View

_DEAREST_TOLL = 50
_COIN = "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0M-2.5 0a2.5 2.5 0 1 1 5 0a2.5 2.5 0 1 1-5 0"
_ORDERS_TRIED = 12

_MY_COIN, _THEIR_COIN, _LOAN, _REFUND = range(4)
"""The rates: the points of a coin that I keep, of one that an opponent gets, and of one more loan;
and the chance that a toll comes back because somebody builds beside me."""
_LEAST_COIN = 0.3
_REFUND_PER_OPPONENT = 0.15


class Tolls(MapRule):
    number = 2
    name = "tolls"
    settings = (
        Setting("tolls", True),
        Setting("starting_coins", 30, most=1000),
        Setting("loan_points", 5),
    )
    route_columns = (Column("toll", 0, most=_DEAREST_TOLL),)
    tables = (
        Table(
            "toll_bonus",
            (Column("players", 0, most=MAX_SEATS), *(Column(place, 0) for place in PLACES)),
            required=2,
            most_rows=MAX_SEATS,
        ),
    )
    terms = {
        "toll": (np.int16, ROUTE_SLOTS),
        "starting_coins": np.int16,
        "toll_per_car": np.float64,
    }
    prizes = {"toll_bonus": (np.int32, (MAX_SEATS + 1, MAX_SEATS)), "loan_points": np.int32}
    counts = (
        Count("coins", seen_by="owner", is_scored=True, heading="Coins"),
        Count("loans", is_scored=True, heading="Loans"),
    )
    makes_paths_dearer = True
    points = "toll_points"
    planner_weights = (1.0, 1.0, 0.0)

    def is_on(self, board: Board) -> bool:
        return any(route.toll for route in board.routes)

    def check(self, board: Board) -> None:
        rows, listed = board.toll_bonus, set[int]()
        for i, row in enumerate(rows):
            players = row["players"]
            if players in listed:
                raise RowError("toll_bonus", i, f"players is {players} in an earlier row too")
            listed.add(players)
            for place in PLACES[players:]:
                if row[place]:
                    few = counted(players, "player")
                    raise RowError("toll_bonus", i, f"{place} pays {row[place]}, with only {few}")
        for players in range(max(2, board.rules.min_players), board.rules.max_players + 1):
            if rows and players not in listed:
                reason = f"no row has players = {players}, and the board takes that many"
                raise RowError("toll_bonus", len(rows) - 1, reason)

    def fill_terms(self, board: Board, terms: Record) -> None:
        tolls = [route.toll for route in board.routes]
        terms["toll"][: len(tolls)] = tolls
        terms["starting_coins"] = board.rules.starting_coins
        terms["toll_per_car"] = sum(tolls) / sum(route.trains for route in board.routes)

    def fill_prizes(self, board: Board, prizes: Record) -> None:
        prizes["loan_points"] = board.rules.loan_points
        for row in board.toll_bonus:
            prizes["toll_bonus"][row["players"]] = [row[place] for place in PLACES]

    def pieces(self, board: Board) -> dict[str, int]:
        return {"tolls": sum(route.toll > 0 for route in board.routes)}

    def marks(self, board: Board, owners: Sequence[int], view: View | None) -> Marks:
        tolls = {i: route.toll for i, route in enumerate(board.routes) if route.toll}
        routes = {i: Badge(str(toll), f"toll {toll}", _COIN) for i, toll in tolls.items()}
        return Marks({}, routes, [Badge("2", "Toll, in coins", _COIN)])

    def unasked(self, before: View, view: View, action: Action | None) -> str:
        """Said when the claim is over, by which time the toll is paid."""
        claimed = [route.id for route in view.routes if before._owners[route.id] == FREE]
        route = before.claiming.route if before.claiming else None
        if route and before.phase == "paying":
            claimed = [route.id]
        if not claimed or view.phase == "paying" or not view.board.routes[claimed[0]].toll:
            return ""
        coins = counted(view.board.routes[claimed[0]].toll, "coin")
        if view.loans != before.loans:
            return f"The toll of {coins} takes a loan."
        payee = _payee(view._terms, view._likely_table, claimed[0], before.seat)
        return f"The toll is {coins}, to {'the bank' if payee == FREE else view._name_of(payee)}."

    def claim_gains(self, view: View, route: int) -> list[str]:
        toll, table = int(view.board.routes[route].toll), view._likely_table
        if toll > table.coins[view.seat]:
            return [f"takes a loan, since its toll is {counted(toll, 'coin')}"]
        payee = _payee(view._terms, table, route, view.seat)
        to = "the bank" if payee == FREE else view._name_of(payee)
        return [f"pays {counted(toll, 'coin')} to {to}"] if toll else []

    def plan_note(self, view: View, routes: Sequence[int]) -> str:
        tolls = sum(view.board.routes[route].toll for route in routes)
        coins = int(view._likely_table.coins[view.seat])
        note = f"Its tolls come to {counted(tolls, 'coin')}, and you have {coins}."
        warning = " It takes a loan, unless others pay you first." * (tolls > coins)
        return note + warning if tolls else ""

    def itemised(self, board: Board, held: Record, names: Sequence[str]) -> list[str]:
        def purse(seat: int) -> str:
            loans, coins = int(held.loans[seat]), int(held.coins[seat])
            return f"{names[seat]} {counted(loans, 'loan') if loans else counted(coins, 'coin')}"

        return [f"Tolls: {', '.join(map(purse, range(len(names))))}."]


def set_up(board: Record, table: Record, stream: Ints) -> None:
    for seat in range(board.players):
        table.coins[seat] = board.starting_coins


def after_claim(board: Record, table: Record) -> int:
    payee = _payee(board, table, table.claimed, table.player)
    _pay(table.coins, table.loans, table.player, payee, board.toll[table.claimed])
    return DONE


def _payee(board: Record, table: Record, route: int, seat: int) -> int:
    """The owner of a route beside this one. FREE stands for the bank."""
    twin = board.routes[route]["twin"]
    while twin != route:
        if 0 <= table.owners[twin] < board.players and table.owners[twin] != seat:
            return int(table.owners[twin])
        twin = board.routes[twin]["twin"]
    return FREE


def _pay(coins: Ints, loans: Ints, seat: int, payee: int, toll: int) -> None:
    if coins[seat] < toll:
        loans[seat] += 1
    else:
        coins[seat] -= toll
    if payee != FREE:
        coins[payee] += toll  # From the bank, if need be.


def score(prizes: Record, held: Record, players: int, seat: int, score: Record) -> None:
    """Seats that tie share a place, and use up those after it."""
    score.toll_points = -prizes.loan_points * max(0, held.loans[seat])
    place, is_known = 0, True
    for other in range(players):
        is_known &= held.loans[other] > 0 or (held.loans[other] == 0 and held.coins[other] >= 0)
        place += held.loans[other] == 0 and held.coins[other] > held.coins[seat]
    if is_known and held.loans[seat] == 0:
        score.toll_points += prizes.toll_bonus[players, place]


def guess(board: Record, table: Record, stream: Ints) -> None:
    """The coins follow from the order of the claims. Take the one that best fits what is known."""
    order, count = np.empty(board.route_count, np.int64), 0
    for route in range(board.route_count):
        order[count] = route
        count += 0 <= table.owners[route] < board.players
    best, trial = np.zeros((2, MAX_SEATS), np.int64), np.zeros((2, MAX_SEATS), np.int64)
    is_built, least = np.zeros(board.route_count, np.int8), 1 << 30
    for _ in range(_ORDERS_TRIED):
        for last in range(count - 1, 0, -1):
            other = roll(stream, last + 1)
            order[last], order[other] = order[other], order[last]
        _replay(board, table, order[:count], is_built, trial[0], trial[1])
        misfit = 0
        for seat in range(board.players):
            misfit += (table.coins[seat] != UNKNOWN) * abs(trial[0, seat] - table.coins[seat])
            misfit += (table.loans[seat] != UNKNOWN) * abs(trial[1, seat] - table.loans[seat]) * 4
        if misfit < least:
            best, trial, least = trial, best, misfit
        if least == 0:
            break
    for seat in range(board.players):
        if table.coins[seat] == UNKNOWN:
            table.coins[seat] = best[0, seat]
        if table.loans[seat] == UNKNOWN:
            table.loans[seat] = best[1, seat]


def _replay(
    board: Record, table: Record, order: Ints, is_built: Ints, coins: Ints, loans: Ints
) -> None:
    for seat in range(board.players):
        coins[seat], loans[seat] = board.starting_coins, 0
    for i in range(len(order)):
        is_built[order[i]] = 0
    for i in range(len(order)):
        route = order[i]
        twin = board.routes[route]["twin"]
        while twin != route and not is_built[twin]:
            twin = board.routes[twin]["twin"]
        payee = FREE if twin == route else int(table.owners[twin])
        _pay(coins, loans, int(table.owners[route]), payee, board.toll[route])
        is_built[route] = 1


def rate(board: Record, table: Record, seat: int, rates: Rates) -> None:
    """A coin is worth what it adds to my chances in the ranking, and to that of needing no loan."""
    to_lay = trains_to_come(board, table)
    doubt = 2 + np.sqrt(to_lay * board.toll_per_car)
    mine = _final_coins(board, table, seat, to_lay)
    prize = _prize(board, table, seat, mine, to_lay, doubt)
    rates[EXPECTED] = prize - board.bonuses[0]["loan_points"] * max(0, table.loans[seat])
    rates[_LOAN] = board.bonuses[0]["loan_points"] + prize
    rates[_THEIR_COIN] = (prize - _prize(board, table, seat, mine - 2, to_lay, doubt)) / 2
    solvent = chance_to_lead(mine, doubt) - chance_to_lead(mine - 1, doubt)
    if table.loans[seat] > 0 or mine < 0:
        solvent = 1 / 3  # A loan then comes with every few coins that are lacking.
    rates[_MY_COIN] = max(
        _LEAST_COIN, rates[_THEIR_COIN] + solvent * board.bonuses[0]["loan_points"]
    )
    rates[_THEIR_COIN] /= board.players - 1
    rates[_REFUND] = _REFUND_PER_OPPONENT * (board.players - 1) * to_lay / board.trains


def _final_coins(board: Record, table: Record, seat: int, to_lay: int) -> float:
    """Where both routes of a double are built, each owner was first half of the time."""
    coins = float(table.coins[seat])
    if table.coins[seat] == UNKNOWN:
        coins = float(board.starting_coins)
        for route in range(board.route_count):
            if table.owners[route] == seat:
                is_shared = _payee(board, table, route, seat) != FREE
                coins -= board.toll[route] * (0.5 if is_shared else 1.0)
    return float(coins - min(table.trains[seat], to_lay + 5) * board.toll_per_car * 0.75)


def _prize(
    board: Record, table: Record, seat: int, coins: float, to_lay: int, doubt: float
) -> float:
    if table.loans[seat] > 0:
        return 0.0
    rank = 0.0
    for other in range(board.players):
        if other != seat and table.loans[other] <= 0:
            theirs = _final_coins(board, table, other, to_lay)
            rank += (1 - chance_to_lead(coins - theirs, doubt)) * chance_to_lead(theirs, doubt)
    ladder = board.bonuses[0]["toll_bonus"][board.players]
    return prize_at(ladder, rank) * chance_to_lead(coins, doubt)


def claim_worth(board: Record, table: Record, seat: int, route: int, rates: Rates) -> float:
    toll = board.toll[route]
    worth = -toll * rates[_MY_COIN]
    if 0 <= table.coins[seat] < toll:
        worth = -rates[_LOAN]
    if _payee(board, table, route, seat) != FREE:
        worth -= toll * rates[_THEIR_COIN]
    elif board.routes[route]["twin"] != route:
        worth += toll * rates[_MY_COIN] * rates[_REFUND]
    return float(worth)


RULE = Tolls()

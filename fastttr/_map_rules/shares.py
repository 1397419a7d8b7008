"""Shares, as on the Pennsylvania map: a claim may take one, and each company pays its holders.

Holdings are secret. Shares are numbered, and of two equal holdings the earlier ranks higher.
With few players a dummy gets a share for each that is taken, and half of them count in the end.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, RowError, quoted
from fastttr._base.text import counted
from fastttr._board.constants import MAX_SEATS, ROUTE_SLOTS
from fastttr._board.names import name_key, suggestion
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

COMPANY_SLOTS, SHARE_SLOTS = 16, 128
_MINE, _DUMMYS = range(2)
"""The questions."""
_DUMMY = MAX_SEATS
"""In place of a seat."""
_NONE = -1
_SHARES_PER_CAR = 0.28


def _companies(board: Board) -> list[str]:
    return [row["company"] for row in board.companies]


def _by_company(name: str, **more: object) -> Count:
    return Count(name, slots=COMPANY_SLOTS, labels=_companies, noun="company", **more)  # type: ignore[arg-type]


def _on_route(board: Board, route: int) -> list[int]:
    keys = list(map(name_key, _companies(board)))
    return [keys.index(name_key(company)) for company in board.routes[route].shares]


class Shares(MapRule):
    number = 1
    name = "shares"
    settings = (Setting("shares", True), Setting("dummy_up_to", 2, most=MAX_SEATS - 1))
    route_columns = (Column("shares", ()),)
    tables = (
        Table(
            "companies",
            (
                *(Column("company", ""), Column("name", ""), Column("shares", 0, SHARE_SLOTS)),
                *(Column(place, None) for place in PLACES),
            ),
            required=4,
            most_rows=COMPANY_SLOTS,
        ),
    )
    terms = {
        "route_companies": (np.int32, ROUTE_SLOTS),  # A bit for each.
        "share_supply": (np.int16, COMPANY_SLOTS),
        "first_share_slot": (np.int16, COMPANY_SLOTS),
        "company_count": np.int16,
        "dummy_up_to": np.int16,
    }
    prizes = {"payouts": (np.int32, (COMPANY_SLOTS, MAX_SEATS + 1))}
    counts = (
        _by_company("shares", seen_by="owner", is_scored=True, heading="Shares"),
        # The number of the seat's earliest share, or 0.
        _by_company("first_shares", seen_by="owner", is_scored=True),
        Count("share_counts", heading="Shares held"),
        _by_company("shares_taken", by_seat=False, heading="Shares taken"),
        # The half of the dummy's that counts. It is drawn when the game ends.
        _by_company("dummy_shares", by_seat=False, is_scored=True, is_by_chance=True),
        _by_company("dummy_first_shares", by_seat=False, is_scored=True, is_by_chance=True),
        Count("dummy_pile", by_seat=False, slots=SHARE_SLOTS, seen_by="nobody"),
    )
    questions = (
        Question("share", "must take a share or none"),
        Question("dummy share", "must pick a share for the dummy"),
    )
    first_action = "first_share"
    points = "share_points"
    planner_weights = (0.6, 1.0, 0.1)

    def is_on(self, board: Board) -> bool:
        return bool(board.companies)

    def check(self, board: Board) -> None:
        names, rules, supply = _companies(board), board.rules, 0
        keys = list(map(name_key, names))
        ranked = max(rules.max_players, min(rules.dummy_up_to, rules.max_players) + 1)
        for i, row in enumerate(board.companies):
            if keys.index(keys[i]) < i:
                raise RowError("companies", i, f"the company {quoted(names[i])} is listed twice")
            if len(names[i].split()) != 1:
                reason = f"company must be one word, as routes list it, not {quoted(names[i])}"
                raise RowError("companies", i, reason)
            if (supply := supply + row["shares"]) > SHARE_SLOTS:
                raise RowError("companies", i, f"a board may have at most {SHARE_SLOTS} shares")
            for place in PLACES[: min(ranked, row["shares"])]:
                if row[place] is None:
                    reason = f"{names[i]} has no payout for {place}, and {ranked} can hold shares"
                    raise RowError("companies", i, f"{reason}; write 0 if it pays nothing")
        for i, route in enumerate(board.routes):
            for company in route.shares:
                if name_key(company) not in keys:
                    near = suggestion(company, names)
                    raise RowError("routes", i, f"shares: unknown company {quoted(company)}{near}")

    def fill_terms(self, board: Board, terms: Record) -> None:
        supply = [row["shares"] for row in board.companies]
        terms["company_count"], terms["share_supply"][: len(supply)] = len(supply), supply
        terms["first_share_slot"][: len(supply)] = np.cumsum(supply) - supply
        terms["dummy_up_to"] = board.rules.dummy_up_to
        for route in range(len(board.routes)):
            terms["route_companies"][route] = sum(1 << i for i in set(_on_route(board, route)))

    def fill_prizes(self, board: Board, prizes: Record) -> None:
        for i, row in enumerate(board.companies):
            prizes["payouts"][i, :MAX_SEATS] = [row[place] or 0 for place in PLACES]

    def pieces(self, board: Board) -> dict[str, int]:
        return {"shares": sum(row["shares"] for row in board.companies)}

    def marks(self, board: Board, owners: Sequence[int], view: View | None) -> Marks:
        """A letter for each company, since their names would hide the routes."""
        letters, names, routes = "abcdefghijklmnop", _companies(board), {}
        for route in range(len(board.routes)):
            if companies := sorted(set(_on_route(board, route))):
                note = " ".join(names[company] for company in companies)
                routes[route] = Badge("".join(letters[company] for company in companies), note)
        legend = [
            Badge(letter, f"{row['company']}: {counted(row['shares'], 'share')}")
            for letter, row in zip(letters, board.companies, strict=False)
        ]
        return Marks({}, routes, legend)

    def actions(self, board: Board) -> list[Action]:
        names = _companies(board)
        return [
            *(Action(f"take {name} share", "take_share", name, "share") for name in names),
            Action("take no share", "take_share", "none", "share"),
            *(Action(f"give dummy {n} share", "give_share", n, "dummy share") for n in names),
        ]

    def check_view(self, view: View) -> None:
        held, names = view._held_counts, _companies(view.board)
        for i, row in enumerate(view.board.companies):
            known, taken = int(held.shares[:, i].clip(0).sum()), int(held.shares_taken[i])
            most = row["shares"] if taken == UNKNOWN else taken
            needed = max(known + max(0, held.dummy_shares[i]), held.first_shares[:, i].max())
            if max(needed, taken) > row["shares"]:
                raise FastTTRError(f"{names[i]} has only {counted(row['shares'], 'share')}")
            if needed > most:
                raise FastTTRError(f"shares_taken has {taken} of {names[i]}, and {needed} are held")
        for seat, count in enumerate(held.share_counts.tolist()):
            if 0 <= count < held.shares[seat].clip(0).sum() or count > SHARE_SLOTS:
                raise FastTTRError(f"share_counts[{seat}] is {count}, which its shares do not fit")

    def scored(self, board: Board, players: int) -> list[Count]:
        has_dummy = players <= board.rules.dummy_up_to
        return [c for c in super().scored(board, players) if c.by_seat or has_dummy]

    def unknown(self, board: Board, owners: Ints, held: Record, players: int) -> tuple[int, str]:
        missing, words = super().unknown(board, owners, held, players)
        unnamed = int((held.share_counts - held.shares.clip(0).sum(axis=1))[:players].clip(0).sum())
        if missing and (held.first_shares[:players, 0] >= 0).all():
            words = "the dummy's shares, which are drawn in the end"
        if missing or not unnamed:
            return missing, words
        return unnamed, f"{counted(unnamed, 'share')} whose company is not known"

    def itemised(self, board: Board, held: Record, names: Sequence[str]) -> list[str]:
        lines, players = [], len(names)
        for i, row in enumerate(board.companies):
            holders = [
                (_place(held, players, seat, i), names[seat], int(held.shares[seat, i]))
                for seat in range(players)
                if held.shares[seat, i] > 0
            ]
            paid = [
                f"{row[PLACES[place]] or 0} to {name} ({counted(count, 'share')})"
                for place, name, count in sorted(holders)
            ]
            dummy = f" The dummy has {held.dummy_shares[i]}." * bool(held.dummy_shares[i] > 0)
            lines += [f"{row['company']} pays {', '.join(paid)}.{dummy}"] if paid else []
        return lines

    def deed(self, view: View, action: Action, verb: Verb) -> str:
        if action.phase == "dummy share":
            return f"{verb('give')} the dummy a share of {action.label}"
        is_none = action.name == "take no share"
        return f"{verb('take')} {'no share' if is_none else f'a share of {action.label}'}"

    def obstacle(self, view: View, action: Action) -> str:
        route = view.claiming.route.id if view.claiming else 0
        left = self._left_on(view, route)
        return f"the shares that are left on {view.board.routes[route]} are {', '.join(left)}"

    def reason(self, view: View, action: Action) -> str:
        if action.name == "take no share":
            return "The dummy then gets none either."
        company, table = _companies(view.board).index(action.label), view._likely_table
        row, mine = view.board.companies[company], int(table.shares[view.seat, company])
        others = int(table.shares_taken[company]) - mine
        pays = ", ".join(str(row[place]) for place in PLACES if row[place])
        left = row["shares"] - mine - others
        return f"It pays {pays}. You hold {mine} and all others {others}, with {left} left."

    def claim_gains(self, view: View, route: int) -> list[str]:
        left = self._left_on(view, route)
        return [f"brings a share of {' or '.join(left)}"] if left else []

    def _left_on(self, view: View, route: int) -> list[str]:
        terms, table, names = view._terms, view._likely_table, _companies(view.board)
        return [names[i] for i in _on_route(view.board, route) if _is_left(terms, table, route, i)]

    def note_unanswered(self, table: Record, question: int) -> str:
        table.share_counts[table.player] += question == _MINE
        return "a share" if question == _MINE else "a share for the dummy"

    def owed(self, view: View, seat: int) -> list[int]:
        held, players = view._held_counts, view._seat_count
        counts, named = held.share_counts[:players], held.shares[:players].clip(0).sum(axis=1)
        dummys = held.shares_taken.clip(0).sum() - named.sum()
        is_owed = {
            _MINE: not 0 <= counts[seat] <= named[seat],
            _DUMMYS: _has_dummy(view._terms) and (dummys < counts.sum() or counts.min() < 0),
        }
        return [question for question in is_owed if is_owed[question]]

    def note_answer(self, view: View, table: Record, action: Action) -> None:
        """The share was counted with its claim, and comes before those of later claims."""
        seat = table.player
        if action.phase != "share":
            return
        table.share_counts[seat] -= 1
        if action.name == "take no share":
            return
        company = _companies(view.board).index(action.label)
        sources = [claim for claim in view._claims if company in _on_route(view.board, claim[0])]
        earlier = {owner for _, owner in sources[: sources.index((table.claimed, seat)) + 1]}
        numbers = table.first_shares[:, company]
        later = [n for other, n in enumerate(numbers.tolist()) if n > 0 and other not in earlier]
        if later and table.shares[seat, company] == 1:
            numbers[numbers >= min(later)] += 1
            numbers[seat] = min(later)

    def corrected(self, before: View, view: View, name: str, seat: int) -> View:
        """A share that is added is taken to be its company's latest."""
        holdings = view._holdings.copy()
        held, count = view._record_of(holdings), len(view.board.companies)
        was, now = before._held_counts.shares[seat, :count], held.shares[seat, :count]
        if name != "shares" or (now < 0).any():
            return view
        held.share_counts[seat], taken = now.sum(), held.shares_taken[:count]
        if (was >= 0).all() and (taken >= 0).all():
            taken += now - was
            firsts = held.first_shares[:, :count]
            firsts[...] = np.minimum(firsts, taken)
            if (firsts[seat] >= 0).all():
                firsts[seat] = np.where(firsts[seat] > 0, firsts[seat], taken - now + 1) * (now > 0)
        return view._with_holdings(holdings, self)

    def without_claim(self, before: View, view: View, route: int, owner: int) -> View | None:
        """A share that was never named goes back. A named one must not be left behind, to score."""
        if owner >= MAX_SEATS or not view.board.routes[route].shares:
            return view
        holdings = view._holdings.copy()
        held = view._record_of(holdings)
        most = sum(bool(view.board.routes[i].shares) for i, seat in view._claims if seat == owner)
        if held.shares[owner].sum() > most:
            raise FastTTRError(
                f"without that route {view._subject(owner, 'have', 'has')} at most "
                f"{counted(most, 'share')}; set the shares first"
            )
        held.share_counts[owner] = min(most, held.share_counts[owner])
        return view._with_holdings(holdings, self)


def after_claim(board: Record, table: Record) -> int:
    return _MINE if _any_left(board, table) else DONE


def _has_dummy(board: Record) -> bool:
    return bool(board.players <= board.dummy_up_to)


def _is_left(board: Record, table: Record, route: int, company: int) -> bool:
    is_on_route = board.route_companies[route] >> company & 1
    return bool(is_on_route and table.shares_taken[company] < board.share_supply[company])


def _any_left(board: Record, table: Record) -> bool:
    is_left = False
    for company in range(board.company_count):
        is_left |= _is_left(board, table, table.claimed, company)
    return is_left


def is_legal(board: Record, table: Record, choice: int) -> bool:
    company = choice % (board.company_count + 1)
    return company == board.company_count or _is_left(board, table, table.claimed, company)


def play(board: Record, table: Record, choice: int) -> int:
    company, seat = choice % (board.company_count + 1), table.player
    if company == board.company_count:
        return DONE
    table.shares_taken[company] += 1
    number = table.shares_taken[company]
    if choice > board.company_count:
        table.dummy_pile[board.first_share_slot[company] + number - 1] = 1
        return DONE
    if table.shares[seat, company] == 0:
        table.first_shares[seat, company] = number
    table.shares[seat, company] += 1
    table.share_counts[seat] += 1
    return _DUMMYS if _has_dummy(board) and _any_left(board, table) else DONE


def end_turn(board: Record, table: Record, stream: Ints, is_over: bool) -> None:
    """In the end, draw half of the dummy's shares, rounded up, from all companies together."""
    if not (is_over and _has_dummy(board)):
        return
    left = 0
    for slot in range(SHARE_SLOTS):
        left += table.dummy_pile[slot]
    wanted = (left + 1) // 2
    for company in range(board.company_count):
        table.dummy_shares[company] = table.dummy_first_shares[company] = 0
        for number in range(1, board.share_supply[company] + 1):
            if table.dummy_pile[board.first_share_slot[company] + number - 1]:
                if roll(stream, left) < wanted:
                    wanted -= 1
                    table.dummy_shares[company] += 1
                    if table.dummy_shares[company] == 1:
                        table.dummy_first_shares[company] = number
                left -= 1


def score(prizes: Record, held: Record, players: int, seat: int, score: Record) -> None:
    for company in range(COMPANY_SLOTS):
        is_known = held.shares[seat, company] > 0
        for other in range(players):
            is_known &= held.shares[other, company] != UNKNOWN
        if is_known:
            score.share_points += prizes.payouts[company, _place(held, players, seat, company)]


def _place(held: Record, players: int, seat: int, company: int) -> int:
    """How many holders rank above a seat."""
    count, first = held.shares[seat, company], held.first_shares[seat, company]
    place = int(_beats(held.dummy_shares[company], held.dummy_first_shares[company], count, first))
    for other in range(players):
        place += _beats(
            held.shares[other, company], held.first_shares[other, company], count, first
        )
    return place


def _beats(count: int, first: int, other_count: int, other_first: int) -> bool:
    return count > other_count or (count == other_count and 0 < first < other_first)


# Dealing the shares that are not known. Each comes from a route of its holder, if that can be.


def guess(board: Record, table: Record, stream: Ints) -> None:
    held = np.zeros((_DUMMY + 1, COMPANY_SLOTS), np.int64)
    lacking, spare = np.zeros(_DUMMY + 1, np.int64), np.zeros(COMPANY_SLOTS, np.int64)
    _take_stock(board, table, held, lacking, spare)
    start = roll(stream, board.route_count)
    for step in range(board.route_count):
        route = (start + step) % board.route_count
        if 0 <= table.owners[route] < board.players:
            companies = int(board.route_companies[route])
            _deal_one(
                board, table, int(table.owners[route]), companies, held, lacking, spare, stream
            )
            _deal_one(board, table, _DUMMY, companies, held, lacking, spare, stream)
    for holder in range(_DUMMY + 1):
        for _ in range(lacking[holder]):
            _deal_one(board, table, holder, -1, held, lacking, spare, stream)
    for seat in range(board.players):
        table.share_counts[seat] -= lacking[seat]  # The companies have no more.
    for slot in range(SHARE_SLOTS):
        table.dummy_pile[slot] = 0
    for company in range(board.company_count):
        held[_DUMMY, company] += spare[company] * _has_dummy(board)
        _number_shares(board, table, company, held, stream)


def _take_stock(board: Record, table: Record, held: Ints, lacking: Ints, spare: Ints) -> None:
    """Note the shares that each holder is known to have and to lack, and those without a holder."""
    total = 0
    for seat in range(board.players):
        known = 0
        for company in range(board.company_count):
            held[seat, company] = max(0, table.shares[seat, company])
            known += held[seat, company]
        if table.share_counts[seat] == UNKNOWN:
            table.share_counts[seat] = known
            for route in range(board.route_count if table.shares[seat, 0] == UNKNOWN else 0):
                is_mine = table.owners[route] == seat
                table.share_counts[seat] += is_mine and board.route_companies[route] != 0
        lacking[seat] = max(0, table.share_counts[seat] - known)
        total += table.share_counts[seat]
    taken = counted_in = 0
    is_told = table.shares_taken[0] != UNKNOWN
    for company in range(board.company_count):
        table.dummy_shares[company] = held[_DUMMY, company] = max(0, table.dummy_shares[company])
        table.dummy_first_shares[company] = max(0, table.dummy_first_shares[company])
        known = 0
        for holder in range(_DUMMY + 1):
            known += held[holder, company]
        table.shares_taken[company] = max(known, table.shares_taken[company])
        spare[company] = table.shares_taken[company] - known
        taken += table.shares_taken[company]
        counted_in += held[_DUMMY, company]
    if _has_dummy(board):
        lacking[_DUMMY] = max(0, (taken - total if is_told else total) - counted_in)


def _deal_one(
    board: Record,
    table: Record,
    holder: int,
    companies: int,
    held: Ints,
    lacking: Ints,
    spare: Ints,
    stream: Ints,
) -> None:
    """A share that has no holder yet or, if too few of those are left for all, a new one."""
    if lacking[holder] == 0:
        return
    excess = 0
    for other in range(_DUMMY + 1):
        excess += lacking[other]
    for company in range(board.company_count):
        excess -= spare[company]
    chosen, seen = _NONE, 0
    for company in range(board.company_count):
        is_left = excess > 0 and table.shares_taken[company] < board.share_supply[company]
        if companies >> company & 1 and (spare[company] > 0 or is_left):
            seen += max(1, spare[company])
            chosen = company if roll(stream, seen) < max(1, spare[company]) else chosen
    if chosen == _NONE:
        return
    if spare[chosen]:
        spare[chosen] -= 1
    else:
        table.shares_taken[chosen] += 1
    held[holder, chosen] += 1
    lacking[holder] -= 1


def _number_shares(board: Record, table: Record, company: int, held: Ints, stream: Ints) -> None:
    """Give out a company's numbers in a random order that keeps each first share that is known."""
    for seat in range(board.players):
        table.shares[seat, company] = held[seat, company]
        first = table.first_shares[seat, company] if held[seat, company] else 0
        table.first_shares[seat, company] = max(0, first)
    for number in range(1, table.shares_taken[company] + 1):
        chosen, seen = _NONE, 0
        for holder in range(_DUMMY + 1):
            first = table.first_shares[holder, company] if holder < board.players else 0
            if first == number:
                chosen = holder
                break
            if first < number and held[holder, company] > 0:
                seen += held[holder, company]
                chosen = holder if roll(stream, seen) < held[holder, company] else chosen
        if chosen == _DUMMY:
            table.dummy_pile[board.first_share_slot[company] + number - 1] = 1
        elif chosen != _NONE and table.first_shares[chosen, company] == 0:
            table.first_shares[chosen, company] = number
        if chosen != _NONE:
            held[chosen, company] -= 1
    for seat in range(board.players):
        if table.shares[seat, company] and table.first_shares[seat, company] == 0:
            table.first_shares[seat, company] = table.shares_taken[company]


# What they are worth. The rates are those of one more share for me, and then for the dummy.


def rate(board: Record, table: Record, seat: int, rates: Rates) -> None:
    supply = 0
    for company in range(board.company_count):
        supply += board.share_supply[company]
    takings, rates[EXPECTED] = _SHARES_PER_CAR * trains_to_come(board, table), 0.0
    for company in range(board.company_count):
        mine = max(0, table.shares[seat, company])
        others = max(0, table.shares_taken[company] - mine)
        left = board.share_supply[company] - mine - others
        to_come = takings * board.share_supply[company] / max(1, supply)
        pay, lead = _outlook(board, company, mine, others, 0.0, left, to_come)
        rates[EXPECTED] += pay
        rates[company] = (
            _outlook(board, company, mine + 1, others, 0.0, left - 1, to_come)[1] - lead
        )
        with_dummy = _outlook(board, company, mine, others, 0.5, left - 1, to_come)[1]
        rates[COMPANY_SLOTS + company] = with_dummy - lead


def _outlook(
    board: Record, company: int, mine: int, others: int, dummy: float, left: int, to_come: float
) -> tuple[float, float]:
    """What a company should pay me, and that less what it should pay an opponent."""
    opponents, payouts = board.players - 1, board.bonuses[0]["payouts"][company]
    holders = board.players * (2 if _has_dummy(board) else 1)
    to_come = max(0.0, min(to_come, left / holders))
    dummys = min(float(others), (others + mine) / 2) if _has_dummy(board) else 0.0
    theirs = (others - dummys) / opponents
    dummy += dummys / 2
    doubt = np.sqrt(2 * to_come + theirs / 2)
    am_ahead = chance_to_lead(mine - theirs - 0.5, doubt)
    my_rank, their_rank = opponents * (1 - am_ahead), am_ahead + (opponents - 1) / 2
    if _has_dummy(board):
        my_rank += 1 - chance_to_lead(mine - dummy - 0.5, doubt)
        their_rank += 1 - chance_to_lead(theirs - dummy - 0.5, doubt)
    mine_pays = prize_at(payouts, my_rank) * (1.0 if mine else to_come / (0.5 + to_come))
    theirs_pay = prize_at(payouts, their_rank) * (theirs + to_come) / (0.5 + theirs + to_come)
    return float(mine_pays), float(mine_pays - theirs_pay)


def claim_worth(board: Record, table: Record, seat: int, route: int, rates: Rates) -> float:
    best = 0.0
    for company in range(board.company_count):
        if _is_left(board, table, route, company):
            best = max(best, rates[company])
    return best


def action_worth(board: Record, table: Record, choice: int, rates: Rates, wanted: Ints) -> float:
    if choice == board.company_count:
        return -1.0  # A share never does harm.
    if choice < board.company_count:
        return float(max(0.0, rates[choice]))
    return float(rates[COMPANY_SLOTS + choice - board.company_count - 1])


RULE = Shares()

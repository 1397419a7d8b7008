"""Following the maps' rules at a real table. Their hooks run in Python, on a copy of the counts.

What an advisor knows, it keeps up to date. A count that it does not know stays unknown.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from fastttr._advice.spending import payment_for
from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.text import listed
from fastttr._board.board import Board
from fastttr._board.cards import hand_of
from fastttr._board.constants import FREE, MAX_SEATS, OTHER
from fastttr._board.holdings import (
    HOLDINGS_SIZE,
    RuleAction,
    as_record,
    holdings_of,
    places_of_count,
    rule_actions,
)
from fastttr._board.names import name_key, suggestion
from fastttr._map_rules._rule import (
    DONE,
    NO_ROUTE,
    RATE_SLOTS,
    UNKNOWN,
    Action,
    MapRule,
    Noted,
    Record,
)
from fastttr._queries.telling import checked_holdings, with_holding
from fastttr._queries.view import View
from fastttr._rules.cards import price_of_action
from fastttr._rules.paying import own_price
from fastttr._rules.worth import SCORE


def from_the_start(view: View) -> View:
    """Before any claim, the rules alone say most counts."""
    if view.routes:
        return view
    for rule in view.board._map_rules:
        counts = [c for c in rule.counts if c.blank == UNKNOWN and not c.is_by_chance]
        if counts:
            table, holdings = (
                view._bare_table(np.zeros(HOLDINGS_SIZE, np.int16)),
                view._holdings.copy(),
            )
            if set_up := rule.hook("set_up"):
                set_up(view._terms, table, np.zeros(1, np.uint64))
            for count in counts:
                told, seats = as_record(holdings), view.players or view.board.rules.max_players
                part = count.part(view.board, told, seats)
                part[...] = np.where(part == UNKNOWN, count.part(view.board, table, seats), part)
            view = view._with_holdings(holdings, rule)
    return view


def noted_claim(
    before: View, view: View, route: int, owner: int, take: Sequence[str], told: Mapping[str, Any]
) -> tuple[View, list[Noted]]:
    """Tell each rule of a claim. `view` has the route already, and `take` has the answers."""
    answers, all_noted = list(take), []
    for rule in view.board._map_rules:
        noted = rule.note_claim(before, view, route, owner, told.get(rule.name))
        if noted is None and rule.hook("after_claim"):
            noted = _by_hooks(rule, view, route, owner, answers)
        if noted is not None:
            view = noted.view
            all_noted.append(noted)
    if answers:
        raise FastTTRError(f"{view.board.routes[route]} does not give {quoted(answers[0])} here")
    return view, all_noted


def _by_hooks(rule: MapRule, view: View, route: int, owner: int, answers: list[str]) -> Noted:
    """It takes the answers that it uses off the list. The details are the first open question."""
    table, notes, choices = _table_for(view, owner), [], list[str]()
    table.claimed, actions = route, list(enumerate(rule.actions(view.board)))
    question = rule.hook("after_claim")(view._terms, table)
    while question != DONE:
        phase = rule.questions[question].phase
        legal = {
            name_key(action.label): (choice, action.label)
            for choice, action in actions
            if action.phase == phase and rule.hook("is_legal")(view._terms, table, choice)
        }
        answer = next((each for each in answers if name_key(each) in legal), None)
        if answer is None:
            choices = [label for _, label in legal.values()]
            unnamed = rule.note_unanswered(table, question)
            notes.append(f"It may take {unnamed} that you have not named: {listed(choices, 'or')}.")
            break
        answers.remove(answer)
        question = rule.hook("play")(view._terms, table, legal[name_key(answer)][0])
    after = _with_table(view, rule, table, owner)
    return Noted(after, [*_changes(view, after, rule), *notes], details=choices)


def _table_for(view: View, owner: int) -> Record:
    """Any opponent will do for an unnamed one, since only my own counts are kept afterwards."""
    table = view._bare_table(holdings_of(view._likely_table))
    table.player = int(view.seat == 0) if owner == OTHER else owner
    return table


def _with_table(view: View, rule: MapRule, table: Record, owner: int) -> View:
    holdings = np.where(view._holdings == UNKNOWN, UNKNOWN, holdings_of(table)).astype(np.int16)
    for count in (each for each in rule.counts if each.by_seat and owner == OTHER):
        others = np.arange(MAX_SEATS) != view.seat
        count.part(view.board, as_record(holdings), MAX_SEATS)[others] = UNKNOWN
    return view._with_holdings(holdings, rule)


def _changes(before: View, after: View, rule: MapRule) -> list[str]:
    """A sentence for each of the seats' counts that changed."""
    sentences = []
    for count in (each for each in rule.counts if each.heading and each.by_seat):
        old, new = (getattr(view, count.name) or () for view in (before, after))
        pairs = enumerate(zip(old, new, strict=False))
        changed = [(seat, now) for seat, (was, now) in pairs if now is not None and now != was]
        if changed:
            items = (f"{after._name_of(seat)} {count.text(now)}" for seat, now in changed)
            sentences.append(f"{count.heading} now: {', '.join(items)}.")
    return sentences


def without_claim(before: View, view: View, route: int, owner: int) -> View:
    """`view` lacks the route. By default, what claiming it again would do is taken back."""
    for rule in view.board._map_rules:
        after = rule.without_claim(before, view, route, owner)
        if after is None and rule.hook("after_claim") and owner != OTHER:
            after = _taken_back(rule, before, view, owner)
        view = after or view
    return view


def _taken_back(rule: MapRule, before: View, view: View, owner: int) -> View:
    """The claims are replayed in their order, with the route and without.

    After corrections the replay may have gone another way. The owner's counts are then forgotten.
    """
    table, with_it = _table_for(view, owner), _replayed(rule, before)
    change = _replayed(rule, view) - with_it
    holdings_of(table)[:] = np.maximum(holdings_of(table) + change, 0)
    by_seat = (count for count in rule.counts if count.by_seat and rule.hook("set_up"))
    own = [i for c in by_seat for i in places_of_count(view.board, c, MAX_SEATS)[owner].flat]
    if any(change[i] == 0 and view._holdings[i] not in (UNKNOWN, with_it[i]) for i in own):
        holdings_of(table)[own] = UNKNOWN if change[own].any() else holdings_of(table)[own]
    return _with_table(view, rule, table, owner)


def _replayed(rule: MapRule, view: View) -> Ints:
    """From the start, for a rule with a `set_up`. Any other goes on from the counts as they are."""
    table = _table_for(view, view.seat)
    table.owners[:] = FREE
    if set_up := rule.hook("set_up"):
        holdings_of(table)[:] = 0
        set_up(view._terms, table, np.zeros(1, np.uint64))
    for route, owner in view._claims:
        table.player = table.owners[route] = int(view.seat == 0) if owner == OTHER else owner
        table.claimed = route
        rule.hook("after_claim")(view._terms, table)
    return holdings_of(table)


def action_named(board: Board, label: object, route: int = NO_ROUTE) -> RuleAction:
    """A purchase or, with a route, a way to claim that beside its owner."""
    actions = (each for each in rule_actions(board) if each.action.phase == "turn")
    found = {each.action.label: each for each in actions if each.action.route == route}
    for name, action in found.items():
        if isinstance(label, str) and name_key(label) == name_key(name):
            return action
    if not found:
        what = "nothing to buy" if route == NO_ROUTE else "no way to claim a route beside its owner"
        raise FastTTRError(f"this board has {what}")
    near = suggestion(str(label), found) or f"; use {', '.join(found)}"
    raise FastTTRError(f"{quoted(label)} is not on offer{near}")


def with_action(view: View, own: RuleAction, seat: int) -> View:
    """A purchase, or a claim beside an owner. An advisor follows no turns, so each has its own."""
    table, end_turn = _table_for(view, seat), own.rule.hook("end_turn")
    if end_turn:
        end_turn(view._terms, table, np.zeros(1, np.uint64), False)
    if own.rule.hook("is_legal") and not own.rule.hook("is_legal")(view._terms, table, own.choice):
        in_turn = _with_table(view, own.rule, table, seat)._with(current_player=seat)
        raise FastTTRError(own.rule.obstacle(in_turn, own.action))
    own.rule.hook("play")(view._terms, table, own.choice)
    # What I do myself, I know; so a hint in the same turn offers no second purchase.
    if end_turn and (seat != view.seat or own.action.route != NO_ROUTE):
        end_turn(view._terms, table, np.zeros(1, np.uint64), False)
    changed = holdings_of(table) != holdings_of(view._likely_table)
    if (view._holdings[changed] == UNKNOWN).any():
        raise FastTTRError(f"I have lost track of the {own.rule.name}; set them first")
    return checked_holdings(_with_table(view, own.rule, table, seat))


def after_turn(view: View) -> View:
    """Once a move is made."""
    for rule in (each for each in view.board._map_rules if each.hook("end_turn")):
        table = _table_for(view, view.seat)
        rule.hook("end_turn")(view._terms, table, np.zeros(1, np.uint64), False)
        view = _with_table(view, rule, table, view.seat)
    return view


def with_answer(view: View, label: str, seat: int) -> View:
    """An answer that is told after its claim, to the first question that is still open."""
    for rule in view.board._map_rules:
        actions = enumerate(rule.actions(view.board) if rule.hook("guess") else ())
        named = {a.phase: (i, a) for i, a in actions if name_key(a.label) == name_key(label)}
        for question in rule.owed(view, seat):
            if found := named.get(rule.questions[question].phase):
                return _answered(view, rule, *found, seat)
        if named.keys() - {"turn"}:
            raise FastTTRError(
                f"all that the claims of {view._name_of(seat)} took is named already; "
                f"to correct it, set the {rule.name}"
            )
    labels = {each.action.label for each in rule_actions(view.board) if each.action.phase != "turn"}
    raise FastTTRError(f"no claim on this board gives {quoted(label)}{suggestion(label, labels)}")


def _answered(view: View, rule: MapRule, choice: int, action: Action, seat: int) -> View:
    table = _table_for(view, seat)
    for route in (route for route, owner in view._claims[::-1] if owner == seat):
        table.claimed = route
        if rule.hook("is_legal")(view._terms, table, choice):
            rule.hook("play")(view._terms, table, choice)
            rule.note_answer(view, table, action)
            return checked_holdings(_with_table(view, rule, table, seat))
    raise FastTTRError(f"no route of {view._name_of(seat)} gives {action.label} now")


def with_needs_met(view: View, route: int, owner: int) -> tuple[View, list[str]]:
    """A claim shows that its owner has bought whatever the route needs."""
    needs = [] if owner == OTHER else purchases_for(view, [route], owner, is_sure=True)
    for action in needs:
        view = with_action(view, action_named(view.board, action.label), owner)
    if not needs:
        return view, []
    bought = listed([action.label for action in needs])
    return view, [
        f"That needs {bought}, so I take it that {view._subject(owner, 'have', 'has')} bought it."
    ]


def purchases_for(
    view: View, routes: Iterable[int], seat: int | None = None, is_sure: bool = False
) -> list[Action]:
    """What a seat lacks for these routes: surely, or by a guess where I do not know."""
    seat = view.seat if seat is None else seat
    rules = view.board._map_rules
    lacking = (a for i in routes for rule in rules for a in rule.lacks(view, i, seat, is_sure))
    return list(dict.fromkeys(lacking))


def estimated_rules(board: Board) -> list[MapRule]:
    """Those whose `claim_worth` a plan goes by."""
    return [rule for rule in board._map_rules if rule.hook("claim_worth") and not rule.is_learned]


def claim_worths(view: View, is_last_turn: bool) -> Ints:
    """By route, the points that my claim should gain under those rules."""
    worths, free = np.zeros(len(view.board.routes)), np.flatnonzero(view._owners == FREE).tolist()
    for rule in estimated_rules(view.board):
        if is_last_turn and rule.hook("after_claim") and not rule.questions:
            now = _points_after(view, rule, NO_ROUTE)
            worths[free] += [_points_after(view, rule, route) - now for route in free]
            continue
        terms, table, rates = view._terms, view._likely_table, np.zeros(RATE_SLOTS)
        if rule.hook("rate"):
            rule.hook("rate")(terms, table, view.seat, rates)
        for route in free:
            worth = rule.hook("claim_worth")(terms, table, view.seat, route, rates)
            worths[route] += rule.planner_weights[0] * worth
    return np.rint(worths).astype(np.int64)


def _points_after(view: View, rule: MapRule, route: int) -> int:
    """Mine by a rule, if the game ended with my claim of this route."""
    table, score = _table_for(view, view.seat), as_record(np.zeros(1, SCORE), SCORE)
    if route != NO_ROUTE:
        table.claimed, table.owners[route] = route, view.seat
        rule.hook("after_claim")(view._terms, table)
    rule.hook("score")(view._terms.bonuses[0], table, view._terms.players, view.seat, score)
    return int(score[rule.points])


def barred_in_last_turn(view: View) -> list[int]:
    """Without the routes that one purchase opens, if my cards pay for it and for the route."""
    barred, set_size = [], view._set_size(view.seat)
    for route in view._barred(view.seat):
        needs = purchases_for(view, [route])
        is_open = len(needs) == 1 and view._allows(action_named(view.board, needs[0].label))
        if is_open and view.cards is not None:
            price = price_of_action(view.board, needs[0]._replace(route=route))
            is_open = payment_for(own_price(price, set_size), hand_of(view.cards)) is not None
        if not is_open:
            barred.append(route)
    return barred


def corrected(view: View, name: str, seat: int, value: object) -> View:
    """With a count as a user gives it."""
    after = with_holding(view, name, seat, value)
    for rule in view.board._map_rules:
        after = rule.corrected(view, after, name, seat)
    return after

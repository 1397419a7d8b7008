"""The lines of the prompts that follow from what the maps' rules declare."""

from typing import Any

from fastttr._advice.advisor import Advisor
from fastttr._advice.claims import Claim
from fastttr._base.errors import FastTTRError
from fastttr._base.text import column_table, listed, text_table
from fastttr._board.board import Board
from fastttr._board.cards import cards_text
from fastttr._board.holdings import RuleAction, counts_on, rule_actions
from fastttr._board.names import name_key
from fastttr._cli import grammar
from fastttr._cli.questions import Player, player_named
from fastttr._cli.shell import ask, for_advisor, is_interactive
from fastttr._map_rules import ARRAY_COUNTS, MAP_RULES
from fastttr._map_rules._rule import NO_ROUTE, Count
from fastttr._queries.view import View


def purchases(board: Board) -> list[RuleAction]:
    return [
        a for a in rule_actions(board) if a.action.phase == "turn" and a.action.route == NO_ROUTE
    ]


def _answers(board: Board) -> list[str]:
    """Without those of a rule that reads what a claim took in its own way."""
    asked = (each for each in rule_actions(board) if each.action.phase != "turn")
    return list(dict.fromkeys(each.action.label for each in asked if not each.rule.claim_fields))


def _ways_to_share(board: Board) -> list[str]:
    return list({a.action.label: None for a in rule_actions(board) if a.action.route != NO_ROUTE})


def _settable(board: Board) -> dict[str, Count]:
    return {
        c.name: c for c in counts_on(board) if c.name in ARRAY_COUNTS and c.blank and c.is_observed
    }


def tips(board: Board) -> list[str]:
    found = []
    if answers := _answers(board):
        found.append(f"End a claim with what it took, as in: take {answers[0]}")
    if ways := _ways_to_share(board):
        found.append(f"To claim a route beside its owner, end with: by {ways[0].lower()}")
    return found


def answers(board: Board, text: str) -> tuple[list[str], str]:
    """Those among the words after a claim's `take`, and the other words."""
    labels = {name_key(label): label for label in _answers(board)}
    if not labels:
        return [], text
    words = text.replace(",", " ").split()
    others = [word for word in words if name_key(word) not in labels]
    if not any(rule.claim_fields for rule in board._map_rules):
        return [grammar.label(word, labels.values(), "choice") for word in words], ""
    return [labels[name_key(word)] for word in words if word not in others], " ".join(others)


def way_to_share(board: Board, text: str) -> str:
    if not (ways := _ways_to_share(board)):
        raise FastTTRError("this board has no way to claim a route beside its owner")
    return grammar.label(text, ways, "way to claim it")


def with_answers_asked(advisor: Advisor, made: Claim, told: dict[str, Any]) -> Claim:
    """Make the latest claim again, for as long as it leaves a question open that gets an answer."""
    while is_interactive():
        choices = next((each for each in made._details if isinstance(each, list) and each), None)
        whose = "for the dummy" if told["take"] else "taken"
        if not choices or not (
            answer := ask(f"Which was {whose}: {listed(choices, 'or')} (Enter if not seen)? ")
        ):
            break
        told["take"] = [*told["take"], grammar.label(answer, choices, "choice")]
        advisor.undo()
        made = advisor.claim_route(made.route, **told)
    return made


def holdings_text(view: View, names: list[str]) -> str:
    table = column_table({"Player": names, **view._seat_counts()})
    return "\n".join([table, *view._table_counts()])


def on_offer(view: View) -> str:
    """What the view's seat may still buy."""
    offered = (each for each in purchases(view.board) if not each.with_sets)
    rows = [
        (a.action.label, a.action.fee, a.rule.reason(view, a.action))
        for a in offered
        if view._allows(a)
    ]
    return (
        text_table(("To buy", ">Locomotives", "Use"), rows)
        if rows
        else "Nothing can be bought now."
    )


def _everybodys(advisor: Advisor) -> str:
    view = advisor.view()
    return holdings_text(view, [view._name_of(seat) for seat in range(view._seat_count)])


def _show(advisor: Advisor, _: str) -> str:
    return _everybodys(advisor)


def _player_and_rest(advisor: Advisor, line: str) -> tuple[Player | None, str]:
    first, rest = grammar.first_word(line)
    player = player_named(advisor, first, by_prefix=False) if first else None
    return player, line if player is None else rest


def _buy(advisor: Advisor, line: str) -> str:
    player, text = _player_and_rest(advisor, line)
    if not text:
        return on_offer(advisor.view())
    text, after = grammar.clauses(text, "pay")
    name = grammar.label(text, (each.action.label for each in purchases(advisor.board)), "purchase")
    advisor.buy(name, player=player, pay=grammar.payment(after))
    is_mine = advisor.seat_of(player) == advisor.seat and advisor.cards is not None
    hand = f" You hold {cards_text(advisor.cards or {})}." if is_mine else ""
    return f"Bought by {advisor.name_of(player)}: {name}.{hand}"


def _got(advisor: Advisor, line: str) -> str:
    player, text = _player_and_rest(advisor, line)
    labels = _answers(advisor.board)
    advisor.take([grammar.label(word, labels, "choice") for word in text.split()], player=player)
    return _everybodys(advisor)


def _set(advisor: Advisor, line: str) -> str:
    """As in `set ann coins 12`, `set shares 2 prr, bo` or `set technologies booster, wales`."""
    player, text = _player_and_rest(advisor, line)
    if text:
        word, rest = grammar.first_word(text)
        counts = _settable(advisor.board)
        count = counts[grammar.label(word, counts, "holding")]
        advisor.set_holdings(player=player, **{count.name: _value(advisor.board, count, rest)})
    return _everybodys(advisor)


def _value(board: Board, count: Count, text: str) -> object:
    if not count.slots:
        return int(text) if text.isdecimal() and len(text) < 9 else text
    found: dict[str, int] = {}
    for part in [] if text.strip().lower() == "none" else text.replace("+", ",").split(","):
        first, rest = grammar.first_word(part)
        number, name = (int(first), rest) if first.isdecimal() and len(first) < 9 else (1, part)
        label = grammar.label(name, count.labels_on(board), count.noun)
        found[label] = found.get(label, 0) + number
    return found


ENTRIES = (
    for_advisor(
        "buy",
        "[WHO] NAME [pay CARDS]",
        "buy before a move, or list the offer",
        _buy,
        needs=purchases,
    ),
    for_advisor("got", "[WHO] NAMES", "name what an earlier claim took", _got, needs=_answers),
    for_advisor(
        "set", "[WHO] WHAT VALUE", "correct or show what players hold", _set, needs=_settable
    ),
    *(
        for_advisor(rule.name, "", f"show the {rule.name}", _show, needs=rule.is_used)
        for rule in MAP_RULES
        if not rule.claim_fields and any(count.heading for count in rule.counts)
    ),
)

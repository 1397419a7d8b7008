"""The hooks of the maps' rules, compiled. `_map_rules/_rule.py` says what each is for.

Each hook here takes a rule's number first. A rule's own function is `separate`, so it is compiled
only when a board that plays by the rule first reaches it.
"""

import functools
from collections.abc import Callable
from types import FunctionType
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.np.arrayobj import populate_array

from fastttr._board.holdings import HELD, HOLDING_FIELDS, HOLDINGS_SIZE
from fastttr._map_rules import MAP_RULES, _rule
from fastttr._map_rules._rule import DONE, MapRule, Rates, Record
from fastttr._runtime.chance import below
from fastttr._runtime.compiler import allocating, hot, inlined, inner, separate
from fastttr._runtime.intrinsics import instruction
from fastttr._runtime.records import record_reader

RULE_COUNT = len(MAP_RULES)
LEARNED = sum(rule.is_learned << rule.number for rule in MAP_RULES)
"""A bit for each rule that the built-in weights were trained on."""
_OVER_ALL_ROUTES = ("bar_routes", "show_routes")
_FIRST_HOLDING = next(iter(HOLDING_FIELDS))

held_in = record_reader(HELD)


@instruction
def holdings_in(_: Any, table: Any) -> Any:
    """The counts that end a table, as one array. It is not a copy."""
    kind = types.Array(types.int16, 1, "C")

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array, word = context.make_array(kind)(context, builder), ir.IntType(64)
        offset = table.offset(_FIRST_HOLDING)
        start = cgutils.pointer_add(builder, args[0], offset, array.data.type)  # type: ignore[no-untyped-call]
        populate_array(array, start, [word(HOLDINGS_SIZE)], [word(2)], word(2), None)  # type: ignore[no-untyped-call]
        return array._getvalue()

    return kind(table), emit


def with_hook(name: str) -> int:
    """A bit for each rule that has it."""
    return sum(1 << rule.number for rule in MAP_RULES if rule.hook(name))


@functools.cache
def compiled(helper: Any) -> Any:
    """A plain function that a hook calls, for use in kernels."""
    return below if helper is _rule.roll else inlined(_calling_compiled(helper))


def _calling_compiled(function: Any) -> Any:
    """A copy, for which the functions of its file are compiled ones."""
    names = dict(function.__globals__)
    for name in function.__code__.co_names:
        if isinstance(names.get(name), FunctionType) and names[name] is not function:
            names[name] = compiled(names[name])
    return FunctionType(function.__code__, names, function.__name__)


def _separate(rule: MapRule, name: str, returns: Any) -> Any:
    function = _calling_compiled(rule.hook(name))
    function.__annotations__ = {"return": returns}
    # A caller's cached code finds it by its name, which must be one of this module.
    function.__module__ = __name__
    function.__name__ = function.__qualname__ = f"{rule.name}_{name}"
    hook = separate((allocating if name == "guess" else inner)(function))
    globals()[function.__name__] = hot(hook) if name in _OVER_ALL_ROUTES else hook
    return hook


def _for_any_rule(name: str, default: Any = None) -> Callable[..., Any]:
    """`default` is the result for a rule that does not have the hook."""

    @inlined
    def without(rule: int, *arguments: Any) -> Any:
        return default

    def either(number: int, hook: Any, otherwise: Any) -> Any:
        @inlined
        def call(rule: int, *arguments: Any) -> Any:
            if rule == number:
                return hook(*arguments)
            return otherwise(rule, *arguments)

        return call

    found, returns = without, None if default is None else type(default)
    for rule in MAP_RULES:
        if rule.hook(name):
            found = either(rule.number, _separate(rule, name, returns), found)
    return found


set_up = _for_any_rule("set_up")
bar_routes = _for_any_rule("bar_routes")
set_size = _for_any_rule("set_size", 0)
after_claim = _for_any_rule("after_claim", DONE)
is_legal = _for_any_rule("is_legal", True)
play = _for_any_rule("play", DONE)
end_turn = _for_any_rule("end_turn")
show_routes = _for_any_rule("show_routes")
score = _for_any_rule("score")
guess = _for_any_rule("guess")
rate = _for_any_rule("rate")
claim_worth = _for_any_rule("claim_worth", 0.0)
action_worth = _for_any_rule("action_worth", 0.0)
observe = _for_any_rule("observe")

SHOWS_ROUTES = with_hook("show_routes")
chance_to_lead: Callable[[float, float], float] = compiled(_rule.chance_to_lead)


@inlined
def plays_by(bits: int, rule: int) -> bool:
    return bool(bits >> rule & 1)


@separate
@inner
def show_all_routes(bits: int, holdings: Any, seat: int, owners: Any) -> None:
    for rule in range(RULE_COUNT):
        if plays_by(bits, rule):
            show_routes(rule, held_in(holdings), seat, owners)


@separate
@inner
def rate_all(bits: int, board: Record, table: Record, seat: int, rates: Rates) -> None:
    """Fill a row of `rates` for each rule."""
    for rule in range(RULE_COUNT):
        if plays_by(bits, rule):
            rate(rule, board, table, seat, rates[rule])


@separate
@inner
def worth_of_claim(
    bits: int, board: Record, table: Record, seat: int, route: int, rates: Rates, weights: Any
) -> float:
    """The points that a claim should gain by the rules whose bits are set, each at its weight."""
    worth = 0.0
    for rule in range(RULE_COUNT):
        if plays_by(bits, rule):
            worth += weights[rule] * claim_worth(rule, board, table, seat, route, rates[rule])
    return worth

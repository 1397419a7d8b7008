"""The built-in bots, by name."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from numpy.typing import NDArray

from fastttr._base.arrays import Ints
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.values import whole_number
from fastttr._board.names import suggestion
from fastttr._bots import greedy, random, sparring
from fastttr._bots.contract import Bot, Player
from fastttr._bots.expert import turn as expert
from fastttr._bots.expert.memory import MEMORY as EXPERT_MEMORY
from fastttr._bots.expert.network import WEIGHTS, WEIGHTS_FILE
from fastttr._bots.named_weights import ExpertWeights, PlannerWeights
from fastttr._bots.planner import turn as planner
from fastttr._bots.planner.notes import NOTES, new_notes, tuned_weights
from fastttr._bots.search import turn as search
from fastttr._bots.search.rollouts import EXPERT, TO_THE_END
from fastttr._bots.search.rollouts import MEMORY as SEARCH_MEMORY
from fastttr._runtime.records import new_words, record_of
from fastttr._values.model import STYLES

BotLike: TypeAlias = str | Bot | Callable[..., Any] | Player

_PLANNER_NOTES = new_notes(tuned_weights())


@functools.cache
def _network() -> NDArray[Any]:
    """Read at its first use, so that the other bots neither wait for the file nor depend on it."""
    return WEIGHTS.read(WEIGHTS_FILE)


def rollout_memory(styles: Sequence[str], horizon: int = TO_THE_END) -> Ints:
    """For the search, hints and advice, against opponents of these styles."""
    words = new_words(SEARCH_MEMORY)
    memory, notes = record_of(words, SEARCH_MEMORY), record_of(_PLANNER_NOTES, NOTES)
    memory["network"], memory["horizon"], memory["me"]["style"] = _network()[0], horizon, EXPERT
    memory["styles"][: len(styles)] = [STYLES.index(style) for style in styles]
    memory["style_count"] = len(styles)
    memory["me"]["analysis"]["notes"] = memory["blank"]["analysis"]["notes"] = notes
    return words


def expert_bot(name: str, network: Any) -> Bot:
    words = new_words(EXPERT_MEMORY)
    memory = record_of(words, EXPERT_MEMORY)
    memory["network"], memory["analysis"]["notes"] = network[0], record_of(_PLANNER_NOTES, NOTES)
    bot = Bot(expert.expert, name, memory=words, version=expert.VERSION)
    return bot._with(_weights=ExpertWeights(EXPERT_MEMORY))


def _search_bot(name: str, rollouts: int = search.DEFAULT_ROLLOUTS) -> Bot:
    words = rollout_memory(["expert", "planner"])
    memory = record_of(words, SEARCH_MEMORY)
    memory["rollouts"], memory["most_work"] = rollouts, rollouts * search.WORK_PER_ROLLOUT
    bot = Bot(search.search, name, memory=words, version=search.VERSION)
    return bot._with(_weights=ExpertWeights(SEARCH_MEMORY))


def _planner_bot() -> Bot:
    bot = Bot(planner.planner, memory=_PLANNER_NOTES, version=planner.VERSION)
    return bot._with(_weights=PlannerWeights())


def _sparring_bot(choose: Callable[..., Any], name: str) -> Bot:
    return Bot(choose, name, memory=new_words(sparring.MEMORY), version=sparring.VERSION)


_BUILT_IN: dict[str, Callable[[], Bot]] = {
    "random": lambda: Bot(random.random, memory=0, version=random.VERSION),
    "greedy": lambda: Bot(greedy.greedy, memory=new_words(greedy.MEMORY), version=greedy.VERSION),
    "hoarder": lambda: _sparring_bot(sparring.hoarder, "hoarder"),
    "long-haul": lambda: _sparring_bot(sparring.long_haul, "long-haul"),
    "planner": _planner_bot,
    "expert": lambda: expert_bot("expert", _network()),
    "search": lambda: _search_bot("search"),
}


@functools.cache
def _built_in(name: str) -> Bot:
    return _BUILT_IN[name]()


def plain_name(typed: str) -> str:
    return typed.strip().lower().replace("_", "-")


def list_bots() -> tuple[str, ...]:
    """The names of the built-in bots, weakest first.

    Returns
    -------
    tuple of str

    Examples
    --------
    >>> ttr.list_bots()[:2]
    ('random', 'greedy')
    """
    return tuple(_BUILT_IN)


def load_bot(bot: BotLike) -> Bot:
    """A built-in bot by its name. A function, a class or an object becomes a `Bot`.

    "search:400" is the search bot with a budget of 400 rollouts a move.

    Parameters
    ----------
    bot : str, callable or Bot

    Returns
    -------
    Bot

    Raises
    ------
    FastTTRError
        If no bot has this name, a search's budget is not from 1 to 100,000, or the bot's weights
        file is damaged.

    Examples
    --------
    >>> ttr.load_bot("search:400").name
    'search:400'
    """
    if not isinstance(bot, str):
        return bot if isinstance(bot, Bot) else Bot(bot)
    name = plain_name(bot)
    kind, colon, budget = name.partition(":")
    if colon and kind == "search":
        budget = budget.strip()
        rollouts = int(budget) if budget.isdecimal() and len(budget) < 20 else budget
        rollouts = whole_number(rollouts, "a search's rollouts", 1, search.MOST_ROLLOUTS)
        return _search_bot(name, rollouts)
    if name not in _BUILT_IN:
        hint = suggestion(name, _BUILT_IN) or f"; the bots are {', '.join(_BUILT_IN)}"
        raise FastTTRError(f"unknown bot {quoted(bot)}{hint}")
    return _built_in(name)

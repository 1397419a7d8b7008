"""What has been released keeps working: the public names, the flags, and stored files.

`python -m tests.test_released` adds new names to the list. No line may be taken out of it, and the
files in data/stored are never written again.
"""

import dataclasses
import inspect
import json
import re

import fastttr as ttr
from fastttr._cli.main import _parsers
from tests.helpers import ROOT

LIST = ROOT / "tests" / "data" / "public.txt"
MODULES = (ttr, ttr.crew, ttr.jit, ttr.rl, ttr.types)
STORED = ROOT / "tests" / "data" / "stored"


def parameters(name, function):
    """A line for each, so that a new optional one takes no line away."""
    try:
        found = inspect.signature(getattr(function, "py_func", function)).parameters.values()
    except ValueError:
        return
    for place, given in enumerate(p for p in found if p.name != "self"):
        label = "*" if given.kind == given.KEYWORD_ONLY else place
        is_plain = isinstance(given.default, bool | int | float | str | tuple | None)
        default = "" if given.default is given.empty else f"={given.default!r}" if is_plain else "="
        if given.name[0] != "_":
            yield f"{name}({label}: {given.name}{default})"


def members(name, kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("fastttr")]
    fields = [f.name for f in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    for member in {*fields, *(member for base in ours for member in vars(base))}:
        if member[0] != "_":
            yield f"{name}.{member}"
            if callable(getattr(kind, member, None)):
                yield from parameters(f"{name}.{member}", getattr(kind, member))


def public():
    for module in MODULES:
        for word in module.__all__:
            name, value = f"{module.__name__}.{word}", getattr(module, word)
            yield f"{name} = {value}" if isinstance(value, int) else name
            if word != "Tables" and callable(value):
                yield from parameters(name, value)
                yield from members(name, value) if inspect.isclass(value) else ()
    for command, parser in _parsers()[1].items():
        for action in parser._actions:
            yield from (f"fastttr {command} {flag}" for flag in action.option_strings)


def released():
    return set(LIST.read_text("utf-8").splitlines()) if LIST.exists() else set()


def test_no_public_name_argument_or_flag_has_gone():
    now = set(public())
    # An argument that was required may become optional.
    now |= {re.sub(r"=.*\)$", ")", line) for line in now}
    assert released() - now == set()


def test_each_new_one_is_deliberate():
    assert set(public()) - released() == set(), __doc__


def test_the_reference_has_every_name():
    page = (ROOT / "docs" / "reference.md").read_text("utf-8")
    assert [name for name in ttr.__all__ if f"`{name}`" not in page] == []


def test_stored_files_open():
    board = ttr.load_board(STORED / "board")
    assert (len(board.routes), board.rules.stations, board.tickets[0].points) == (6, 1, 5)

    advisor = ttr.Advisor.load(STORED / "advisor.json")
    assert advisor.board == board
    assert ([ticket.cars for ticket in advisor.status()], advisor.cards) == ([3], {"red": 2})

    game = ttr.Game.load(STORED / "game.json")
    expected = json.loads((STORED / "game-scores.json").read_text("utf-8"))
    assert (game.is_over, game.scores()) == (True, expected)

    deal = ttr.crew.Deal.from_dict(json.loads((STORED / "crew.json").read_text("utf-8")))
    assert (deal.players, deal.token_change, len(deal.tasks)) == (5, "swap", 5)


if __name__ == "__main__":
    LIST.write_text("".join(f"{line}\n" for line in sorted(released() | set(public()))), "utf-8")

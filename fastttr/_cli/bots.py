"""Bots on the command line: finding them by name, and reporting their faults."""

import argparse
import contextlib
import importlib
import importlib.util
import json
import sys
import uuid
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import fastttr as ttr
from fastttr._base.errors import BotError, FastTTRError, quoted
from fastttr._base.storage import file_path
from fastttr._cli import destinations
from fastttr._cli.options import add_number, add_value, split_weights

FEWEST_PLAYERS = 2
USUAL_OPPONENT = "planner"


def add_bots(parser: argparse.ArgumentParser, default: str | None, usual: str = "") -> None:
    """`usual` says in words what happens with no default."""
    about = (
        "each a built-in bot, BOT@WEIGHTS.json, or a function or class as MODULE:NAME or "
        f"FILE.py:NAME (default: {default or usual})"
    )
    add_value(parser, "--bots", "BOT,BOT", about, default=default)


def add_lineup(parser: argparse.ArgumentParser) -> None:
    """Who plays a study: a bot for each seat, or a field of styles."""
    add_bots(parser, None, "a field of --styles")
    about = (
        "in place of --bots, a field that fills the seats in every mix "
        "(default: expert,planner,hoarder,long-haul)"
    )
    add_value(parser, "--styles", "BOT,BOT", about)
    about = "seats for the field, or for a single bot (default: 2)"
    add_number(parser, "--players", about, high=100)


def read_lineup(args: argparse.Namespace, board: "ttr.Board") -> dict[str, Any]:
    """The arguments for `study` that the flags of `add_lineup` stand for."""
    if args.bots is not None and args.styles is not None:
        raise FastTTRError("--bots names a bot for each seat, so it cannot go with --styles")
    with running_bots():
        if args.bots is not None:
            return {"bots": seated(board, read_bots(args.bots), args.players)}
        styles = None if args.styles is None else read_bots(args.styles, "--styles")
    return {"styles": styles, "players": args.players}


def read_bots(text: str, flag: str = "--bots") -> list["ttr.Bot"]:
    """The bots of a list with commas between."""
    words = [word.strip() for word in text.split(",")]
    if not all(words):
        raise FastTTRError(f"{flag} takes names such as greedy,random, not {quoted(text)}")
    bots = {word: _read_bot(word) for word in dict.fromkeys(words)}
    return [bots[word] for word in words]


def seated(board: "ttr.Board", bots: list["ttr.Bot"], players: int | None) -> tuple["ttr.Bot", ...]:
    """One bot for each seat. A single bot takes them all."""
    if len(bots) == 1:
        fewest = max(FEWEST_PLAYERS, board.rules.min_players)
        return tuple(bots * (fewest if players is None else players))
    if players not in (None, len(bots)):
        raise FastTTRError(
            f"--players is {players}, but --bots names {len(bots)}; name one bot, or one a seat"
        )
    return tuple(bots)


@contextlib.contextmanager
def running_bots() -> Iterator[None]:
    """Keep what bots print out of the results, and save the game in which one fails."""
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    except BotError as error:
        raise FastTTRError(f"{error}; {_save_record(error)}") from None


def _save_record(error: BotError) -> str:
    from fastttr._cli.saving import spare_path

    path = spare_path().with_name(f"bot-error-{uuid.uuid4().hex[:8]}.json")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        destinations.write_lines(path, [json.dumps(error.record)])
    except (OSError, FastTTRError) as failure:
        return f"its record could not be saved: {failure}"
    return f"the game up to there is saved in {path}"


def _read_bot(word: str) -> "ttr.Bot":
    from fastttr._board.constants import MAX_NAME_LENGTH
    from fastttr._bots.catalog import plain_name

    word, weights = split_weights(word)
    if weights is not None:
        bot = _read_bot(word)
        return bot.with_weights(weights, name=f"{bot.name}@{Path(weights).stem}"[:MAX_NAME_LENGTH])
    source, colon, name = word.rpartition(":")
    if word.endswith(".py") or (colon and not (source and name)):
        raise FastTTRError(
            f"write a bot as MODULE:FUNCTION or FILE.py:FUNCTION, not {quoted(word)}"
        )
    has_budget = name.isdecimal() or (plain_name(source) == "search" and not name.isidentifier())
    if not colon or has_budget:
        return ttr.load_bot(word)
    try:
        found = getattr(_imported(source), name)
    except (Exception, SystemExit) as error:
        reason = f"{type(error).__name__}: {error}"
        raise FastTTRError(f"cannot load the bot {quoted(word, 200)}: {reason}") from None
    return ttr.load_bot(found)


def _imported(source: str) -> ModuleType:
    from numba import cloudpickle

    if not source.endswith(".py"):
        _search_also(Path.cwd())
        return importlib.import_module(source)
    module = _import_file(source)
    # A cluster's workers do not have this file, so its functions must travel as code.
    cloudpickle.register_pickle_by_value(module)  # type: ignore[no-untyped-call]
    return module


def _import_file(source: str) -> ModuleType:
    path = file_path(source).resolve()
    _search_also(path.parent)
    # Under its own name where that leads to it, so that pickles and Numba's cache can find it.
    name = path.stem
    known = importlib.util.find_spec(name) if name.isidentifier() and name != "__main__" else None
    if known and known.origin and Path(known.origin).resolve() == path:
        return importlib.import_module(name)
    name = f"_bot_{uuid.uuid5(uuid.NAMESPACE_URL, path.as_uri()).hex}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader  # Every .py path has a loader.
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _search_also(folder: Path) -> None:
    """It goes last, so that a file such as random.py hides nothing that the program needs."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    importlib.invalidate_caches()

"""One person's game against bots: who sits where, and its file."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fastttr._advice.advisor import Advisor
from fastttr._base.errors import FastTTRError, quoted
from fastttr._base.storage import read_json, stored_fields, write_atomically
from fastttr._base.values import whole_number
from fastttr._bots.catalog import load_bot, plain_name
from fastttr._bots.contract import Bot
from fastttr._cli.bots import running_bots
from fastttr._cli.narration import YOU, distinct_names
from fastttr._game.game import Game
from fastttr._queries.view import View

FORMAT = 1
"""Of the key "play". The rest of the file is a game's record, which has its own."""


class GameAgainstBots:
    """`game` knows every secret. What the person is shown comes from `view` and `advisor`."""

    def __init__(self, game: Game, seat: int, bots: Sequence[Bot], typed: Sequence[str]) -> None:
        """`bots` are the opponents in order of seat, and `typed` is how each was asked for."""
        self.game, self.seat, self._typed = game, seat, list(typed)
        seats = [other for other in range(game.players) if other != seat]
        self._bots = dict(zip(seats, bots, strict=True))
        self._memories = {other: bot.memory for other, bot in self._bots.items()}
        names = list(distinct_names([bot.name for bot in bots]))
        names.insert(seat, YOU)
        self.names = tuple(names)

    def view(self) -> View:
        return self.game.view(self.seat)

    def advisor(self) -> Advisor:
        """A new one, that knows what the person knows. Its moves do not reach the game."""
        return Advisor.from_game(self.game, self.seat, names=self.names)

    def bot_action(self) -> int:
        """What the bot whose turn it is chooses."""
        game, seat = self.game, self.game.current_player
        # With the game's own seed, a bot's random numbers could be those that shuffle the cards.
        seed = (game.seed + 1) % 2**64
        bot = self._bots[seat]
        with running_bots():
            try:
                return bot.act(game, seed=seed, memory=self._memories[seat])
            except FastTTRError:
                raise
            except (Exception, SystemExit) as error:
                fault = f"{type(error).__name__}: {error}"
                raise FastTTRError(f"the bot {quoted(bot.name)} raised {fault}") from None

    def to_dict(self) -> dict[str, Any]:
        seating = {"format": FORMAT, "seat": self.seat, "bots": self._typed}
        return self.game.to_dict() | {"play": seating}

    def save(self, path: Path) -> None:
        write_atomically(path, json.dumps(self.to_dict()) + "\n")


def load_game(path: str, bots: Sequence[Bot] | None, typed: Sequence[str]) -> GameAgainstBots:
    """With `bots`, they take the places of those that the file names."""
    stored = read_json(path)
    try:
        if not isinstance(stored, dict) or "play" not in stored:
            raise FastTTRError("this is not a game that 'fastttr play' saved")
        played = Game.from_dict(stored)
        if stored["observation"] is not None or stored["redeals"]:
            raise FastTTRError("this game did not run from its first deal")
        seat, named = read_seating(stored, played.players)
        if bots is None:
            bots = _built_in(named)
            typed = [bot.name for bot in bots]
        if len(bots) == 1:
            bots, typed = [*bots] * (played.players - 1), [*typed] * (played.players - 1)
        if len(bots) != played.players - 1:
            raise FastTTRError(f"this game needs {played.players - 1} bots, not {len(bots)}")
    except FastTTRError as error:
        raise FastTTRError(f"{path}: {error}") from None
    resumed = GameAgainstBots(Game(played.board, played.players, played.seed), seat, bots, typed)
    for action in played.history:
        # Thinking each move through again gives a bot back its plans.
        if resumed.game.current_player != seat and not played.is_over:
            resumed.bot_action()
        resumed.game.step(action)
    return resumed


def read_seating(stored: dict[str, Any], players: int) -> tuple[int, Any]:
    """The person's seat, and the bots as the file has them."""
    seating = stored_fields(stored["play"], "seating", FORMAT, ("seat", "bots"))
    return whole_number(seating["seat"], "seat", 0, players - 1), seating["bots"]


def _built_in(names: object) -> list[Bot]:
    """A file must never make this program run code that it names."""
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise FastTTRError(f"bots must be a list of names, not {quoted(names)}")
    try:
        # A save may name planner-search, whose place the search has taken.
        return [load_bot(plain_name(name).replace("planner-search", "search")) for name in names]
    except FastTTRError:
        listed = quoted(",".join(names), 200)
        raise FastTTRError(f"its bots, {listed}, are not all built in; give --bots") from None

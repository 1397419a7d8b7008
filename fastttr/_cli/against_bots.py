"""One person's game against bots: who sits where, and how it is begun, saved and resumed."""

import argparse
import json
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from fastttr._advice.advisor import Advisor
from fastttr._base.errors import FastTTRError, errors_in, quoted
from fastttr._base.storage import read_json, stored_fields, write_atomically
from fastttr._base.text import counted
from fastttr._base.values import whole_number
from fastttr._bots.catalog import load_bot, plain_name
from fastttr._bots.contract import Bot
from fastttr._cli import options
from fastttr._cli.bots import FEWEST_PLAYERS, USUAL_OPPONENT, read_bots, running_bots
from fastttr._cli.narration import YOU, distinct_names
from fastttr._game.game import Game
from fastttr._queries.view import View
from fastttr._simulation.match import raised

_FORMAT = 1
"""Of the key "play". The rest of the file is a game's record, which has its own."""


class _Opponent(NamedTuple):
    typed: str
    """How the bot was asked for."""
    bot: Bot


class GameAgainstBots:
    """`game` knows every secret. What the person is shown comes from `view` and `advisor`."""

    def __init__(self, game: Game, seat: int, opponents: Sequence[_Opponent]) -> None:
        """`opponents` are in order of seat."""
        self.game, self.seat, self._typed = game, seat, [typed for typed, _ in opponents]
        seats = [other for other in range(game.players) if other != seat]
        self._bots = {other: bot for other, (_, bot) in zip(seats, opponents, strict=True)}
        self._memories = {other: bot.memory for other, bot in self._bots.items()}
        self.names = _names(seat, [bot.name for _, bot in opponents])
        self.styles: Sequence[str] | None = None
        """How all advice takes the opponents to play."""

    def view(self) -> View:
        return self.game.view(self.seat)

    def advisor(self) -> Advisor:
        """A new one, that knows what the person knows. Its moves do not reach the game."""
        advisor = Advisor.from_game(self.game, self.seat, names=self.names)
        advisor.styles = self.styles
        return advisor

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
                raise FastTTRError(f"the bot {quoted(bot.name)} {raised(error)}") from None

    def to_dict(self) -> dict[str, Any]:
        seating = {"format": _FORMAT, "seat": self.seat, "bots": self._typed}
        return self.game.to_dict() | {"play": seating}

    def save(self, path: Path) -> None:
        write_atomically(path, json.dumps(self.to_dict()) + "\n")


def new_game(args: argparse.Namespace) -> GameAgainstBots:
    args.board = args.board or options.USUAL_BOARD
    board = options.read_board(args)
    opponents = _typed_opponents(USUAL_OPPONENT if args.bots is None else args.bots)
    if len(opponents) == 1:
        opponents *= (args.players or max(FEWEST_PLAYERS, board.rules.min_players)) - 1
    players = len(opponents) + 1
    if args.players not in (None, players):
        named = counted(len(opponents), "opponent")
        raise FastTTRError(f"--players is {args.players}, but --bots names {named}")
    if (args.order or 1) > players:
        raise FastTTRError(f"--order is {args.order}, but only {players} play")
    seed = secrets.randbits(64) if args.seed is None else args.seed
    return GameAgainstBots(Game(board, players, seed), (args.order or 1) - 1, opponents)


def resumed_game(args: argparse.Namespace) -> GameAgainstBots:
    """Any `--bots` take the places of those that the file names."""
    if args.players or args.order or args.seed is not None:
        raise FastTTRError("a saved game has its own players, order and seed")
    typed = None if args.bots is None else _typed_opponents(args.bots)
    stored = read_json(args.resume)
    with errors_in(args.resume):
        if not isinstance(stored, dict) or "play" not in stored:
            raise FastTTRError("this is not a game that 'fastttr play' saved")
        played = Game.from_dict(stored)
        if stored["observation"] is not None or stored["redeals"]:
            raise FastTTRError("this game did not run from its first deal")
        seat, named = read_seating(stored, played.players)
        opponents = typed or _stored_opponents(named)
        if len(opponents) == 1:
            opponents *= played.players - 1
        if len(opponents) != played.players - 1:
            raise FastTTRError(f"this game needs {played.players - 1} bots, not {len(opponents)}")
    options.check_same_board(args, played.board)
    resumed = GameAgainstBots(Game(played.board, played.players, played.seed), seat, opponents)
    for action in played.history:
        # Thinking each move through again gives a bot back its plans.
        if resumed.game.current_player != seat and not played.is_over:
            resumed.bot_action()
        resumed.game.step(action)
    return resumed


def read_seating(stored: dict[str, Any], players: int) -> tuple[int, Any]:
    """The person's seat, and the bots as the file has them."""
    seating = stored_fields(stored["play"], "seating", _FORMAT, ("seat", "bots"))
    return whole_number(seating["seat"], "seat", 0, players - 1), seating["bots"]


def stored_names(stored: dict[str, Any], players: int) -> tuple[str, ...]:
    """What `play` called the seats. A bot that is not built in is just "bot"."""
    seat, named = read_seating(stored, players)
    try:
        names = [bot.name for _, bot in _stored_opponents(named)]
    except FastTTRError:
        names = []
    return _names(seat, names if len(names) == players - 1 else ["bot"] * (players - 1))


def _names(seat: int, bots: Sequence[str]) -> tuple[str, ...]:
    names = distinct_names(bots)
    return (*names[:seat], YOU, *names[seat:])


def _typed_opponents(text: str) -> list[_Opponent]:
    with running_bots():
        return list(map(_Opponent, map(str.strip, text.split(",")), read_bots(text)))


def _stored_opponents(names: object) -> list[_Opponent]:
    """A file must never make this program run code that it names."""
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise FastTTRError(f"bots must be a list of names, not {quoted(names)}")
    try:
        # A save may name planner-search, whose place the search has taken.
        bots = [load_bot(plain_name(name).replace("planner-search", "search")) for name in names]
    except FastTTRError:
        listed = quoted(",".join(names), 200)
        raise FastTTRError(f"its bots, {listed}, are not all built in; give --bots") from None
    return [_Opponent(bot.name, bot) for bot in bots]

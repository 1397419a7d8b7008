"""Who plays a study's games, and in which seats."""

from collections.abc import Sequence
from dataclasses import dataclass

from fastttr._base.errors import FastTTRError, quoted
from fastttr._board.board import Board, require_board
from fastttr._bots.catalog import BotLike, load_bot
from fastttr._bots.contract import Bot
from fastttr._bots.search.memory import MOST_STYLES
from fastttr._bots.styles import STYLES
from fastttr._game.setup import checked_players
from fastttr._simulation.match import Match, load_bots

_USUAL_PLAYERS = 2


@dataclass(frozen=True)
class Lineup:
    """Either a bot for each seat, which take the seats in turn; or a field, met in every mix."""

    bots: tuple[Bot, ...]
    players: int
    is_field: bool

    @classmethod
    def of(
        cls,
        board: Board,
        bots: Sequence[BotLike] | None,
        styles: Sequence[BotLike] | None,
        players: int | None,
    ) -> "Lineup":
        if players is not None:
            players = checked_players(require_board(board), players)
        if bots is None:
            usual = max(_USUAL_PLAYERS, require_board(board).rules.min_players)
            return cls(_load_field(styles), usual if players is None else players, True)
        if styles is not None:
            raise FastTTRError("give either bots, one for each seat, or the styles of a field")
        seated = load_bots(bots)
        if players not in (None, len(seated)):
            raise FastTTRError(f"players is {players}, but bots names {len(seated)}")
        return cls(seated, len(seated), False)

    def match(self, board: Board, seating: int, seed: int) -> Match:
        """It checks the board, the number of players and the seed."""
        return Match(board, tuple(self.bots[i] for i in self.seating(seating)), seed)

    def seatings(self, games: int) -> int:
        """How many different ones those games use."""
        if self.is_field:
            return min(games, int(len(self.bots) ** self.players))
        return self.players

    def seating(self, number: int) -> list[int]:
        """For each seat, a place in `bots`. Any run of len(bots) seatings is fair to each seat."""
        count = len(self.bots)
        if not self.is_field:
            return [(number + seat) % count for seat in range(count)]
        # Each digit says how many bots to skip, so the first seatings are the most mixed.
        places, place = [], -1
        for _ in range(self.players):
            number, skipped = divmod(number, count)
            place = (place + 1 + skipped) % count
            places.append(place)
        return places

    def styles(self) -> tuple[list[Bot], list[int]]:
        """The bots that differ, and which of those each of `bots` is."""
        firsts = [
            next(i for i, other in enumerate(self.bots) if _is_same(bot, other))
            for bot in self.bots
        ]
        distinct = sorted(set(firsts))
        return [self.bots[i] for i in distinct], [distinct.index(i) for i in firsts]


def _load_field(styles: object) -> tuple[Bot, ...]:
    if styles is None:
        styles = STYLES
    if isinstance(styles, str):
        styles = [styles]
    if not isinstance(styles, list | tuple) or not 1 <= len(styles) <= MOST_STYLES:
        raise FastTTRError(
            f"styles must be a list of 1 to {MOST_STYLES} bots, such as ['expert', 'planner'], "
            f"not {quoted(styles)}"
        )
    return tuple(map(load_bot, styles))


def _is_same(bot: Bot, other: Bot) -> bool:
    is_alike = bot.choose is other.choose and bot.name == other.name
    return is_alike and bot.memory.tobytes() == other.memory.tobytes()

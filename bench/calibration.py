"""Whether hints' win chances come true, in games that the fit never saw.

Run `python -m bench.calibration`. It fails if a tenth of the scale is over 8 points out, or if the
fit is for other weights than the expert has.
"""

import sys
from typing import NamedTuple

import numpy as np

from bench.fit_hints import FIT_SEED, for_each_game, games_asked_for, looks
from fastttr._advice.chances import read_calibration
from fastttr._advice.hint import hint_among
from fastttr._base.text import text_table
from fastttr._game.names import command
from fastttr._simulation.intervals import ShareSums, grouped_share

UNSEEN_SEED = 2 * FIT_SEED
PLAYERS = (2, 2, 3, 4)
"""High chances are rare in a crowd, so it takes more games of two to test them."""
ALLOWED = 0.08
DEALS = 16
CANDIDATES = 3
"""Of a hint's usual actions. The rest are seldom best, and would treble the time."""
TENTHS = 10
_WHOLE_WIN = 60


class Forecast(NamedTuple):
    game: int
    board: str
    players: int
    share: float
    best: float
    """What the hint says of its best move. The bot in the seat may have made another."""
    played: float
    """What the same hint says of the move that was made."""


def forecasts(seed):
    return [forecast(look, seed) for look in looks(seed, PLAYERS)]


def forecast(look, seed):
    game, action = look.game, look.action
    hint = hint_among(
        game, game.view(), lambda usual: [action, *usual[:CANDIDATES]], 600, 99, seed, DEALS
    )
    # Of two moves that are said alike, such as the halves of a double route, a hint lists one.
    words = command(game.board, game._layout, game.view(), action)
    played = next(rated for rated in hint.actions if rated._command == words)
    chances = (rated.win_chance.value for rated in (hint.best, played))
    return Forecast(seed - UNSEEN_SEED, game.board.name, game.players, look.share, *chances)


def band(name, games, shares, chances):
    """Its row of the table, and its error. Positions of one game count as one sample."""
    if not len(games):
        return (name, 0, "", "", ""), 0.0
    wins = np.bincount(games, np.rint(shares * _WHOLE_WIN))
    real = grouped_share(ShareSums.of(wins, np.bincount(games) * _WHOLE_WIN))
    error = chances.mean() - real.value
    return (name, len(games), f"{chances.mean():.1%}", real, f"{100 * error:+.1f}"), abs(error)


def print_bands(heading, groups, found, chances):
    """`groups` has a mask of positions for each name. Returns the worst error."""
    bands = [band(name, found.game[i], found.share[i], chances[i]) for name, i in groups.items()]
    headers = (heading, ">Positions", ">Mean stated", ">Won", ">Error")
    print(text_table(headers, (row for row, _ in bands)))
    return max(error for _, error in bands)


def print_tenths(title, found, chances):
    print(f"\n{title}. Brier score {np.mean((chances - found.share) ** 2):.4f}.")
    tenths = np.minimum((chances * TENTHS).astype(int), TENTHS - 1)
    groups = {f"{i / TENTHS:.0%} to {(i + 1) / TENTHS:.0%}": tenths == i for i in range(TENTHS)}
    worst = print_bands("Stated", groups, found, chances)
    print(f"At worst {100 * worst:.1f} points out.")
    return worst


def report(count):
    """The worst error of the default hints."""
    rows = [row for game in for_each_game(forecasts, UNSEEN_SEED, count) for row in game]
    found = Forecast(*map(np.array, zip(*rows, strict=True)))
    print(f"{len(rows):,} positions of {count:,} games, with 95% intervals.")
    best = print_tenths("The best move of a hint", found, found.best)
    played = print_tenths("The move that was made", found, found.played)
    print("\nThe best move, by kind of game.")
    groups = {name: found.board == name for name in np.unique(found.board)}
    groups |= {
        f"{players} players": found.players == players for players in np.unique(found.players)
    }
    print_bands("Games", groups, found, found.best)
    return max(best, played)


if __name__ == "__main__":
    games = games_asked_for(__doc__, 2200)
    if not read_calibration().is_current:
        sys.exit("The expert has changed since the fit. Run `python -m bench.fit_hints` first.")
    if report(games) > ALLOWED:
        sys.exit(f"Missed: a tenth of the scale is over {100 * ALLOWED:.0f} points out.")

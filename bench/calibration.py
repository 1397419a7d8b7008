"""Whether hints' win chances come true, in games that the fit never saw.

Run `python -m bench.calibration`. It fails if a tenth of the scale is over 8 points out.
"""

import sys

import numpy as np

from bench.fit_hints import FIT_SEED, for_each_game, games_asked_for, looks
from fastttr._base.results import text_table
from fastttr._simulation.hint import hint_among
from fastttr._simulation.intervals import ShareSums, grouped_share

UNSEEN_SEED = 2 * FIT_SEED
ALLOWED = 0.08
HINTS = {"The default hints": (None, 20), 'styles="planner"': ("planner", 40)}
"""The styles and the deals of each."""
TENTHS = [(tenth / 10, (tenth + 1) / 10) for tenth in range(10)]
NEAR_CERTAIN = (0.95, 1.0)
_WHOLE_WIN = 60


def stated(look, seed, styles, deals):
    """The chance of the move that was made, since only that one has a real result."""
    hint = hint_among(look.game, lambda _: [look.action], 600, 1, seed, deals, styles)
    return hint.best.win_chance.value


def forecasts(seed):
    return [
        (seed - UNSEEN_SEED, look.share, *(stated(look, seed, *how) for how in HINTS.values()))
        for look in looks(seed)
    ]


def band(games, shares, chances, low, high):
    """Its row of the table, and its error. Positions of one game count as one sample."""
    inside = (chances >= low) & ((chances < high) | (high == 1))
    name = f"{low:.0%} to {high:.0%}"
    if not inside.any():
        return (name, 0, "", "", ""), 0.0
    wins = np.bincount(games[inside], np.rint(shares[inside] * _WHOLE_WIN))
    real = grouped_share(ShareSums.of(wins, np.bincount(games[inside]) * _WHOLE_WIN))
    said = chances[inside].mean()
    error = said - real.value
    return (name, inside.sum(), f"{said:.1%}", real, f"{100 * error:+.1f}"), abs(error)


def report(count):
    """The worst error of the default hints."""
    rows = [row for found in for_each_game(forecasts, UNSEEN_SEED, count) for row in found]
    games, shares, *columns = map(np.array, zip(*rows, strict=True))
    print(f"{len(rows):,} positions of {count:,} games, with 95% intervals.")
    worst = []
    for name, chances in zip(HINTS, columns, strict=True):
        bands = [band(games, shares, chances, *ends) for ends in (*TENTHS, NEAR_CERTAIN)]
        worst.append(max(error for _, error in bands[: len(TENTHS)]))
        brier = np.mean((chances - shares) ** 2)
        print(f"\n{name}: at worst {100 * worst[-1]:.1f} points out. Brier score {brier:.4f}.")
        headers = ("Stated", ">Positions", ">Mean stated", ">Won", ">Error")
        print(text_table(headers, (row for row, _ in bands)))
    return worst[0]


if __name__ == "__main__":
    sys.exit(int(report(games_asked_for(__doc__, 3000)) > ALLOWED))

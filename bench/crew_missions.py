"""How often each mission of The Crew can be won: `python -m bench.crew_missions [--deals N]`."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from bench.harness.report import markdown
from fastttr import crew

PLAYERS = (3, 4, 5)


def cell(verdicts):
    low, high = verdicts.interval
    undecided = f", {verdicts.undecided} undecided" if verdicts.undecided else ""
    return f"{100 * verdicts.rate:.2f} ({100 * low:.2f} to {100 * high:.2f}){undecided}"


def row(deals, mission):
    estimates = (crew.estimate(players, mission=mission, deals=deals) for players in PLAYERS)
    return (str(mission), *map(cell, estimates))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, default=2000, help="for each cell")
    with ProcessPoolExecutor() as pool:
        rows = list(pool.map(partial(row, parser.parse_args().deals), crew.MISSIONS))
    print(markdown(("mission", *(f"{players} players" for players in PLAYERS)), rows))

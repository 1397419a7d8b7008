"""The bots' strength, beside their targets: `python -m bench.strength`. It takes some minutes."""

import time

import fastttr as ttr
from bench.harness.report import markdown

SEED = 2026
"""Below the seeds that tuning and fitting use."""
GAMES, SEARCH_GAMES = 4000, 400
MAP_GAMES, MAP_SEARCH_GAMES, MAP_TICKETS = 1000, 100, 0.9
MAPS = ("nordic", "switzerland", "india", "asia", "germany", "newyork", "london")
SPARRING = ["hoarder", "long-haul"]
MATCHES = (
    # A board, the bots, and the first one's targets for wins, score and tickets.
    *(("usa", [name, "greedy"], (0.5, None, None)) for name in SPARRING),
    *(("usa", ["planner", name], (0.65, None, None)) for name in SPARRING),
    ("usa", ["planner", "greedy"], (0.85, None, None)),
    ("usa", ["planner", *SPARRING, "greedy"], (0.4, None, None)),
    ("usa", ["planner", "greedy", *SPARRING[::-1]], (0.4, None, None)),
    ("usa", ["planner"] * 2, (None, 110, 0.92)),
    ("usa", ["planner"] * 4, (None, 100, 0.88)),
    ("europe", ["planner"] * 2, (None, None, 0.88)),
    ("europe", ["planner"] * 4, (None, None, 0.88)),
    ("usa", ["search", "planner"], (0.6, None, None)),
)


def row(board, entrant, opponents, targets):
    figures = entrant.win_rate, entrant.mean_score, entrant.completion_rate
    checked = [(f, target) for f, target in zip(figures, targets, strict=True) if target]
    wanted = ", ".join(f"{t:.0%}" if t < 1 else str(t) for _, t in checked)
    verdict = "met" if all(figure.low >= target for figure, target in checked) else "MISSED"
    return (board, entrant.bot, opponents, *map(str, figures), f"{wanted}: {verdict}")


def rows():
    field = ttr.arena(ttr.load_board("usa"), [*SPARRING, "greedy"], GAMES // 2, SEED, players=2)
    for entrant in field.entrants[:2]:
        yield row("usa", entrant, "the other, and greedy, in turn", (None, 95, None))
    for board, bots, targets in MATCHES:
        games = SEARCH_GAMES if "search" in bots else GAMES
        # Rotating equal bots would only repeat each game.
        deals = games // len(set(bots))
        result = ttr.arena(ttr.load_board(board), bots, deals, SEED)
        yield row(board, result.entrants[0], ", ".join(bots[1:]), targets)


def map_rows():
    """Two players. The planner meets itself, and then each other bot."""
    for name in MAPS:
        board = ttr.load_board(name)
        alone = ttr.arena(board, ["planner"] * 2, MAP_GAMES, SEED).entrants[0]
        verdict = "met" if alone.completion_rate.low >= MAP_TICKETS else "MISSED"
        wins = [
            ttr.arena(board, ["planner", other], MAP_GAMES // 2, SEED).entrants[0].win_rate
            for other in ("greedy", *SPARRING)
        ]
        search = ttr.arena(board, ["search:20", "planner"], MAP_SEARCH_GAMES // 2, SEED)
        wins.append(search.entrants[0].win_rate)
        tickets = f"{alone.completion_rate}: {verdict}"
        yield (name, str(alone.mean_score), tickets, *map(str, wins))


def seconds_for_a_search():
    board = ttr.load_board("usa")
    began = time.perf_counter()
    turns = ttr.simulate(board, ["search"] * 2, 5, SEED, threads=1).turns.sum()
    return (time.perf_counter() - began) / turns


if __name__ == "__main__":
    print(markdown(("board", "bot", "against", "wins", "score", "tickets", "target"), list(rows())))
    beaten = [f"wins against {name}" for name in ("greedy", *SPARRING)]
    print(markdown(("board", "score", "tickets", *beaten, "search:20 wins"), list(map_rows())))
    print(f"search takes {1000 * seconds_for_a_search():.0f} ms a turn; the limit is 50.")

"""The bots' strength, beside their targets: `python -m bench.strength [planner expert search]`.

The search's part takes about 15 minutes on two cores, and each other part a minute or two.
"""

import argparse
import time

import fastttr as ttr
from bench.harness.made_up import made_up_map
from bench.harness.report import markdown
from bench.harness.workloads import WITH_OWN_RULES

SEED = 2026
"""Below the seeds that tuning, fitting and training use. So are those of the made-up maps."""
MADE_UP = (1, 2)
GAMES, SEARCH_GAMES, HABIT_GAMES = 4000, 400, 300
MAP_GAMES, MAP_TICKETS = 1000, 0.9
EXPERT_MAP_GAMES, EXPERT_MAP_WINS, EXPERT_MADE_UP_WINS = 2000, 0.6, 0.65
MAPS = ("nordic", "switzerland", "india", "asia", "germany", "newyork", "london", *WITH_OWN_RULES)
SPARRING = ["hoarder", "long-haul"]
COLUMNS = ("board", "bot", "against", "wins", "score", "tickets", "target")
PLANNER_MATCHES = (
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
)
EXPERT_WINS = (
    (["planner"], 0.8),
    (["hoarder"], 0.85),
    (["long-haul"], 0.85),
    (["planner"] * 3, 0.35),
)
SEARCH_WINS = {"expert": 0.6, "planner": 0.85}
TURN_MILLISECONDS = 40


def row(board, entrant, opponents, targets):
    figures = entrant.win_rate, entrant.mean_score, entrant.completion_rate
    checked = [(f, target) for f, target in zip(figures, targets, strict=True) if target]
    wanted = ", ".join(f"{t:.0%}" if t < 1 else str(t) for _, t in checked)
    verdict = "met" if all(figure.low >= target for figure, target in checked) else "MISSED"
    return (board, entrant.bot, opponents, *map(str, figures), f"{wanted}: {verdict}")


def match(board, bots, games, targets):
    # Rotating equal bots would only repeat each game.
    deals = games if len(set(bots)) == 1 else games // len(bots)
    entrant = ttr.arena(board, bots, deals, SEED).entrants[0]
    return row(board.name, entrant, ", ".join(bots[1:]), targets)


def planner_on(name):
    """Two players. The planner meets itself, and then each simpler bot."""
    board = ttr.load_board(name)
    alone = ttr.arena(board, ["planner"] * 2, MAP_GAMES, SEED).entrants[0]
    verdict = "met" if alone.completion_rate.low >= MAP_TICKETS else "MISSED"
    wins = [
        ttr.arena(board, ["planner", other], MAP_GAMES // 2, SEED).entrants[0].win_rate
        for other in ("greedy", *SPARRING)
    ]
    return (name, str(alone.mean_score), f"{alone.completion_rate}: {verdict}", *map(str, wins))


def planner():
    field = ttr.arena(ttr.load_board("usa"), [*SPARRING, "greedy"], GAMES // 2, SEED, players=2)
    rows = [row("USA", bot, "the other two", (None, 95, None)) for bot in field.entrants[:2]]
    for name, bots, targets in PLANNER_MATCHES:
        rows.append(match(ttr.load_board(name), bots, GAMES, targets))
    print(markdown(COLUMNS, rows))
    beaten = [f"wins against {name}" for name in ("greedy", *SPARRING)]
    print(markdown(("board", "score", "tickets", *beaten), list(map(planner_on, MAPS))))


def expert():
    rows, classics = [], [ttr.load_board("usa"), ttr.load_board("europe")]
    for board in classics:
        for others, wins in EXPERT_WINS:
            rows.append(match(board, ["expert", *others], GAMES, (wins, None, None)))
    for board in (*map(ttr.load_board, MAPS), *map(made_up_map, MADE_UP)):
        is_made_up = board.name.startswith("made-up")
        targets = EXPERT_MADE_UP_WINS if is_made_up else EXPERT_MAP_WINS, None, None
        rows.append(match(board, ["expert", "planner"], EXPERT_MAP_GAMES, targets))
    print(markdown(COLUMNS, rows))
    boards = (*classics, *map(ttr.load_board, ("switzerland", "germany")))
    rows = [ticket_habits(board, players) for board in boards for players in (2, 3)]
    print(markdown(("board", "experts", "draws a game, each", "tickets held", "completed"), rows))


def ticket_habits(board, players):
    games = ttr.simulate(board, ["expert"] * players, HABIT_GAMES, SEED)
    draw = games.replay(0).action_id("draw tickets")
    draws = sum(list(games.replay(i).history).count(draw) for i in range(HABIT_GAMES))
    held, completed = games.tickets_held, games.tickets_completed.sum()
    figures = f"{draws / held.size:.2f}", f"{held.mean():.1f}", f"{completed / held.sum():.0%}"
    return (board.name, str(players), *figures)


def search():
    board, rows = ttr.load_board("usa"), []
    began = time.perf_counter()
    turns = ttr.simulate(board, ["search"] * 2, 5, SEED, threads=1).turns.sum()
    milliseconds = 1000 * (time.perf_counter() - began) / turns
    for other, wins in SEARCH_WINS.items():
        rows.append(match(board, ["search", other], SEARCH_GAMES, (wins, None, None)))
    print(markdown(COLUMNS, rows))
    verdict = "met" if milliseconds <= TURN_MILLISECONDS else "MISSED"
    print(f"search takes {milliseconds:.0f} ms a turn. At most {TURN_MILLISECONDS}: {verdict}.")


PARTS = {part.__name__: part for part in (planner, expert, search)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    for name in parser.parse_args().parts:
        PARTS[name]()

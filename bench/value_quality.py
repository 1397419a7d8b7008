"""How good `draw_values` is, on seeds and maps that training never saw.

Run `python -m bench.value_quality`. The part `keeps` follows `best`, and the advisor of a release,
at forced draws. The part `chances` holds `finish` against how often the expert does finish.
"""

import argparse
import json
import random
import subprocess
from collections import defaultdict

import numpy as np

import fastttr as ttr
from bench.harness import release_advice
from bench.harness.workloads import WITH_OWN_RULES
from bench.release import RELEASE, installed
from bench.training.draws import PLAYERS, Table, play_draws
from bench.training.values import by_kind, position_of, tickets_of
from fastttr._base.text import text_table
from fastttr._game.actions import DRAW_TICKETS, KEEP
from fastttr._simulation.intervals import ShareSums, Sums, grouped_share, paired_difference
from fastttr._values.model import STYLES, shares_of

UNSEEN_MAPS = ("1", "2")
"""The seeds of two made-up maps."""
MAPS = {"usa": 7, "europe": 7, **dict.fromkeys(UNSEEN_MAPS, 3)}
MAPS |= {name: 1 for name in ttr.list_boards() if name not in (*MAPS, *WITH_OWN_RULES)}
FIELDS = {"the default field": STYLES, "expert alone": ("expert",)}
GAMES_FOR_A_KEEP = 12
_OPENINGS = 0.2


def pick_table(rng):
    [name] = rng.choices(list(MAPS), list(MAPS.values()))
    [players] = rng.choices(list(PLAYERS), list(PLAYERS.values()))
    return name, min(players, release_advice.board_named(name).rules.max_players)


def group_of(name):
    return "unseen maps" if name in UNSEEN_MAPS else name if MAPS[name] > 1 else "other maps"


def forced_draw(seed):
    """A map's name, the bots, and a game in which the expert has just drawn."""
    rng = random.Random(seed)
    name, players = pick_table(rng)
    bots, seat = rng.choices(STYLES, k=players), rng.randrange(players)
    bots[seat] = "expert"
    whole = ttr.simulate(release_advice.board_named(name), bots, 1, seed, threads=1).replay(0)
    game, moments = ttr.Game(whole.board, players, whole.seed), []
    phase = "opening" if rng.random() < _OPENINGS else "turn"
    for action in whole.history:
        can_draw = game.phase == "opening" or DRAW_TICKETS in game.legal_actions()
        if (game.current_player, game.phase) == (seat, phase) and can_draw:
            moments.append(len(game.history))
        game.step(action)
    game = ttr.Game(whole.board, players, whole.seed)
    for action in whole.history[: rng.choice(moments)]:
        game.step(action)
    if phase == "turn":
        game.step(DRAW_TICKETS)
    if game.phase == "mix":
        game.step(rng.choice(list(game.legal_actions())))
    return name, bots, game


def points_after(game, bots, column):
    kept = game.copy()
    kept.step(KEEP + column)
    if kept.is_over:
        return kept.scores()[game.current_player]
    games = ttr.simulate(game.board, bots, GAMES_FOR_A_KEEP, game.seed, start=kept, threads=1)
    return games.scores[:, game.current_player].mean()


def keeps(count):
    release, gains = installed(RELEASE), defaultdict(list)
    command = [release.python, "-P", release_advice.__file__]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen(command, env=release.environment(None), **pipes) as advisor:
        for seed in range(count):
            name, bots, game = forced_draw(seed)
            history = [int(action) for action in game.history]
            print(json.dumps([name, game.players, game.seed, history]), file=advisor.stdin)
            theirs = int(advisor.stdout.readline())
            if theirs < 0:
                continue
            ours, gain = int(ttr.draw_values(game.board, None, game.view()).best), 0.0
            if ours != theirs:
                gain = points_after(game, bots, ours) - points_after(game, bots, theirs)
            for group in ("all", group_of(name)):
                gains[group].append(gain)
    rows = [(name, len(some), paired_difference(Sums.of(some))) for name, some in gains.items()]
    print(text_table(("Draws on", ">Draws", ">Points over the release's advisor"), rows))
    is_met = paired_difference(Sums.of(gains["all"])).low > -1
    print(f"Within 1 point a draw, or better: {'met' if is_met else 'MISSED'}.\n")


def foretold(styles, games):
    """For each group of maps: each way's chance, outcome and error in points, by draw."""
    rng, generator, played = random.Random(0), np.random.default_rng(0), defaultdict(list)
    for _ in range(games):
        table = Table(*pick_table(rng))
        played[table].append(play_draws(table, shares_of(styles), generator))
    groups = defaultdict(list)
    for table, draws in by_kind({table: np.concatenate(some) for table, some in played.items()}):
        values = ttr.draw_values(table.board, tickets_of(draws), position_of(table, draws), styles)
        ways = draws["ways"]
        finish, points = (
            np.take_along_axis(v, ways["column"], 1) for v in (values.finish, values.points)
        )
        finish[np.arange(ways.shape[1]) >= draws["way_count"][:, np.newaxis]] = np.nan
        for group in ("all", group_of(table.name)):
            groups[group].append((finish, ways["finished"], points - ways["points"]))
    return {
        name: [*map(np.concatenate, zip(*parts, strict=True))] for name, parts in groups.items()
    }


def tenths(finish, finished):
    """The ways in each tenth of the scale, their mean chance, and the real rate."""
    for tenth in range(10):
        is_in = np.minimum(np.floor(10 * finish), 9) == tenth
        hits, sizes = (finished & is_in).sum(axis=1), is_in.sum(axis=1)
        if np.count_nonzero(sizes) > 1:  # The ways of one draw share their luck.
            rate = grouped_share(ShareSums.of(hits[sizes > 0], sizes[sizes > 0]))
            yield sizes.sum(), finish[is_in].mean(), rate


def chances(count):
    for field, styles in FIELDS.items():
        groups = foretold(styles, count)
        rows = [
            (f"{said:.1%}", ways, f"{rate.value:.1%}", f"{rate.low:.1%} to {rate.high:.1%}")
            for ways, said, rate in tenths(*groups["all"][:2])
        ]
        print(f"Against {field}:\n{text_table(('>Foretold', '>Ways', '>Finished', ''), rows)}")
        for name, (finish, finished, errors) in groups.items():
            worst = max(abs(said - rate.value) for _, said, rate in tenths(finish, finished))
            verdict = "" if name != "all" else ": met" if worst <= 0.05 else ": MISSED"
            bias = errors[~np.isnan(finish)].mean()
            print(f"{name}: scores {bias:+.1f}, and the worst tenth is {worst:.1%} out{verdict}")


PARTS = {"keeps": (keeps, 1000), "chances": (chances, 1500)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--count", type=int, help="draws for keeps, and games for chances")
    args = parser.parse_args()
    for part, usual in map(PARTS.get, args.parts):
        part(args.count or usual)

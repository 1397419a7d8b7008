"""Commands about this computer: `warm-up` compiles for it, and `demo` times it."""

import argparse
from functools import partial
from typing import Any

import fastttr as ttr
from fastttr._base.text import counted
from fastttr._cli import options, output
from fastttr._cli.options import add_number, add_value
from fastttr._runtime.watching import clock
from fastttr._warm_up.warm_up import FEATURES

_DEMO_BOTS = ("hoarder", "long-haul", "hoarder", "long-haul")
"""These bots never change, so neither does the job. As many play as the board allows."""
_REAL_HANDS = 100_000
_LARGE_HAND = 7
"""Hands of this many tickets or more are too few to time one size at a time."""
_HANDS_FOR_A_VALUE = 10
_RUNS = 3
_UNTIMED_ROWS = 256
_MOST_ROWS = 10_000_000


def warm_up_arguments(parser: argparse.ArgumentParser) -> None:
    about = f"any of {', '.join(FEATURES)} (default: all that are installed)"
    add_value(parser, "features", "FEATURE", about, nargs="*")
    add_value(parser, "--cache", "DIR", "the folder to fill (default: the usual cache folder)")
    options.add_json(parser)


def run_warm_up(args: argparse.Namespace) -> None:
    """Compile ahead of time, into a cache folder.

    Run it when you build an image. The folder can then be read-only, and be read by any user.
    """
    output.print_result(ttr.warm_up(args.features or None, cache=args.cache), args.json)


def demo_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_board(parser, default=options.USUAL_BOARD)
    about = f"draws on real hands (default: {_REAL_HANDS:,})"
    add_number(parser, "--hands", about, low=1, high=_MOST_ROWS, default=_REAL_HANDS)
    options.add_threads(parser)
    add_number(parser, "--seed", "default: 0", default=0)
    options.add_json(parser)


def run_demo(args: argparse.Namespace) -> None:
    """Evaluate ticket draws from real games, and time it: their exact cars, and their values.

    Each draw of three tickets is solved in a position of its own, on top of the tickets that the
    mover holds there. The values are timed on a tenth of them. The times cover the public calls,
    with their checks and allocation, after a first call has loaded the kernels.
    """
    board = options.read_board(args)
    players = max(min(len(_DEMO_BOTS), board.rules.max_players), board.rules.min_players)
    sample = ttr.sample_positions(
        board, (_DEMO_BOTS * 2)[:players], args.hands, args.seed, args.threads
    )
    hands = _real_hands(sample, args.seed, args.threads)
    result: dict[str, Any] = {
        "board": board.name,
        "players": players,
        "threads": args.threads,
        "real_hands": hands,
    }
    some = sample[::_HANDS_FOR_A_VALUE]
    _, result["values"] = _timed(
        ttr.draw_values, some.random_draws(seed=args.seed), some, args.threads
    )
    if args.json:
        output.print_json(result)
    else:
        _report(result)


def _real_hands(sample: "ttr.PositionSample", seed: int, threads: int | None) -> dict[str, Any]:
    draws = sample.random_draws(seed=seed)
    costs, timing = _timed(ttr.draw_costs, draws, sample, threads)
    held = (sample.held >= 0).sum(axis=1)
    sizes = held.clip(max=_LARGE_HAND)
    by_held = []
    for size in sorted(set(sizes.tolist())):
        _, part = _timed(ttr.draw_costs, draws[sizes == size], sample[sizes == size], threads)
        by_held.append({"held": size, "or_more": size == _LARGE_HAND, **part})
    reachable = costs[costs[:, -1] < ttr.UNREACHABLE, -1]
    return {
        **timing,
        "games": int(sample.game[-1]) + 1,
        "mean_held": float(held.mean()),
        "reachable": len(reachable) / len(costs),
        "mean_cars": float(reachable.mean()) if len(reachable) else None,
        "by_held": by_held,
    }


def _timed(
    query: Any, draws: Any, positions: "ttr.Position", threads: int | None
) -> tuple[Any, dict[str, Any]]:
    """The median of a few runs: on a virtual machine, the first use of memory can be slow."""
    solve = partial(query, positions.board, threads=threads)
    costs = solve(draws[:_UNTIMED_ROWS], positions[:_UNTIMED_ROWS])
    count, times = len(draws), []
    for _ in range(_RUNS):
        del costs
        start = clock()
        costs = solve(draws, positions)
        times.append(clock() - start)
    seconds = sorted(times)[_RUNS // 2]
    return costs, {"count": count, "seconds": seconds, "per_second": count / seconds}


def _report(result: dict[str, Any]) -> None:
    hands = result["real_hands"]
    threads = counted(result["threads"], "thread") if result["threads"] else "every core"
    output.say(f"{hands['per_second']:,.0f} exact ticket draws a second, on real hands.")
    rate = result["values"]["per_second"]
    output.say(f"{rate:,.0f} a second with estimates of their points, chances and turns.")
    output.say()
    output.say_wrapped(
        f"{result['board']}, {result['players']} players, median of {_RUNS} runs, {threads}."
    )
    output.say(
        f"The hands come from {counted(hands['games'], 'game')}, "
        f"and hold {hands['mean_held']:.1f} tickets on average."
    )
    output.say("A draw costs every subset of 3 new tickets, together with those held.")
    output.say()
    parts, jobs = hands["by_held"], [*hands["by_held"], hands]
    sizes = [f"{part['held']} or more" if part["or_more"] else part["held"] for part in parts]
    output.print_table(
        {
            "Tickets held": [*sizes, "Any"],
            ">Count": [f"{job['count']:,}" for job in jobs],
            ">Seconds": [f"{job['seconds']:.3f}" for job in jobs],
            ">Per second": [f"{job['per_second']:,.0f}" for job in jobs],
        }
    )

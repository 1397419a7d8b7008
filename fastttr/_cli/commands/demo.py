"""Evaluate a million USA positions and ticket draws, and time it.

Each draw of three tickets is solved exactly in a position of its own. The times cover the public
calls, with their checks and allocation, after a first call has loaded the kernels.
"""

import argparse
import time
from collections.abc import Callable
from typing import Any, TypeVar

import fastttr as ttr
from fastttr._cli import options, output
from fastttr._text import counted

T = TypeVar("T")

_PLAYERS = 4
_RUNS = 3
_WARM_UP_ROWS = 256
_MOST_ROWS = 10_000_000
_TICKETS_SHOWN = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for flag in ("--positions", "--draws"):
        parser.add_argument(
            flag,
            type=options.whole_number(1, _MOST_ROWS),
            default=1_000_000,
            metavar="N",
            help="how many (default: a million)",
        )
    parser.add_argument(
        "--threads", type=options.whole_number(1), metavar="N", help="default: every core"
    )
    parser.add_argument(
        "--seed", type=options.whole_number(0), default=0, metavar="N", help="default: 0"
    )
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    board = ttr.load_board("usa")
    owners = ttr.random_positions(board, max(args.positions, args.draws), seed=args.seed)
    result = {
        "board": board.name,
        "threads": args.threads,
        "positions": _positions(board, owners[: args.positions], args.threads),
        "draws": _draws(board, owners[: args.draws], args.seed, args.threads),
    }
    if args.json:
        output.print_json(result)
    else:
        _report(result)


def _timed(count: int, job: Callable[[slice], T]) -> tuple[T, dict[str, Any]]:
    """The median of a few runs: on a virtual machine, the first use of memory can be slow."""
    answer, times = job(slice(_WARM_UP_ROWS)), []
    for _ in range(_RUNS):
        del answer
        start = time.perf_counter()
        answer = job(slice(count))
        times.append(time.perf_counter() - start)
    seconds = sorted(times)[_RUNS // 2]
    return answer, {"count": count, "seconds": seconds, "per_second": count / seconds}


def _summary(costs: Any) -> dict[str, Any]:
    """How often a column of costs is within reach, and its mean where it is."""
    reachable = costs[costs < ttr.UNREACHABLE]
    return {
        "reachable": len(reachable) / len(costs),
        "mean_cars": float(reachable.mean()) if len(reachable) else None,
    }


def _positions(board: "ttr.Board", owners: Any, threads: int | None) -> dict[str, Any]:
    costs, timing = _timed(
        len(owners),
        lambda rows: ttr.ticket_costs(board, owners[rows], players=_PLAYERS, threads=threads),
    )
    tickets = [{**t.to_dict(), **_summary(costs[:, i])} for i, t in enumerate(board.tickets)]
    return {**timing, "tickets": tickets}


def _draws(board: "ttr.Board", owners: Any, seed: int, threads: int | None) -> dict[str, Any]:
    draws = ttr.random_draws(board, len(owners), seed=seed)
    costs, timing = _timed(
        len(owners),
        lambda rows: ttr.draw_costs(
            board, draws[rows], owners[rows], players=_PLAYERS, threads=threads
        ),
    )
    whole = costs[costs[:, -1] < ttr.UNREACHABLE]
    separately = sum(whole[:, 1 << bit] for bit in range(draws.shape[1]))
    saved = float((separately - whole[:, -1]).mean()) if len(whole) else None
    return {**timing, **_summary(costs[:, -1]), "mean_cars_saved": saved}


def _report(result: dict[str, Any]) -> None:
    positions, draws = result["positions"], result["draws"]
    threads = counted(result["threads"], "thread") if result["threads"] else "every core"
    output.say(
        f"{result['board']}, {_PLAYERS} players, random mid-game positions, "
        f"median of {_RUNS} runs, {threads}."
    )
    output.say()
    jobs = {
        f"Positions: all {len(positions['tickets'])} tickets in each": positions,
        "Draws: all subsets of 3 tickets": draws,
    }
    output.print_table(
        ("Job", ">Count", ">Seconds", ">Per second"),
        (
            (name, f"{job['count']:,}", f"{job['seconds']:.3f}", f"{job['per_second']:,.0f}")
            for name, job in jobs.items()
        ),
    )
    output.say()
    output.print_table(
        ("Tickets most often cut off", ">Points", ">Cut off", ">Mean cars otherwise"),
        (
            (
                f"{ticket['city_a']}–{ticket['city_b']}",
                ticket["points"],
                f"{1 - ticket['reachable']:.1%}",
                "" if ticket["mean_cars"] is None else f"{ticket['mean_cars']:.1f}",
            )
            for ticket in sorted(positions["tickets"], key=lambda t: t["reachable"])[
                :_TICKETS_SHOWN
            ]
        ),
    )
    output.say()
    output.say(f"All three tickets can be completed in {draws['reachable']:.1%} of the draws.")
    if draws["mean_cars"] is not None:
        output.say(
            f"They then need {draws['mean_cars']:.1f} cars on average: "
            f"{draws['mean_cars_saved']:.1f} fewer than their shortest paths add up to."
        )
